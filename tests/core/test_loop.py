import gc
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from checking.strategies import any_paths
from hypothesis import given
from hypothesis import strategies as st
from sortedcontainers import SortedList

import sweep
from sweep.core import COMPILED, Sweep, junction, loop
from sweep.core.events import CrossingQueue
from sweep.core.loop import Visitor
from sweep.engine.finding import job_for, whole_job
from sweep.geometry import cases
from sweep.model.kinds import KINDS
from sweep.queries.query import Query, build_scene
from sweep.testing import oracle

interpreted_only = pytest.mark.skipif(COMPILED, reason="compiled calls cannot be patched")


def sweep_of(source, numbers=None):
    return Sweep(job_for(build_scene(source, None, Query(numbers=numbers))))


def in_use(engine):
    return [slot.segment for slot in engine.loop.status.slots if slot.segment][1:-1]


def heights(bundles, numbers):
    """Each bundle's segments as an exact line, but for verticals."""
    for bundle in bundles:
        members = bundle.members()
        ends = [[oracle.exact(v, numbers) for v in (s.x1, s.y1, s.x2, s.y2)] for s in members]
        assert max(end[2:] for end in ends) == ends[0][2:], "the leader reaches farthest"
        if ends[0][0] != ends[0][2]:
            slopes = {(y2 - y1) / (x2 - x1) for x1, y1, x2, y2 in ends}
            (line,) = {(y1 - slope * x1, slope) for x1, y1, _, _ in ends for slope in slopes}
            yield line


def assert_order_between_events(paths, numbers):
    """Once every event on a vertical line is past, the status is in order just right of it."""
    segments = oracle.segments_of(paths, numbers)
    hits = oracle.intersections(paths, numbers)
    events = sorted({end for s in segments for end in s[:2]} | {hit.point for hit in hits})
    engine = sweep_of(sweep.Segments.from_lines(paths), numbers)
    status = engine.loop.status
    status.slots._reset(4)
    for (x, _), (next_x, _) in pairwise(events):
        engine.advance(1)
        status.slots._check()
        bundles = in_use(engine)
        for below, above in pairwise([status.floor, *bundles, status.ceiling]):
            assert below.above is above and above.below is below
        if x != next_x:
            middle = (x + next_x) / 2
            ys = [base + slope * middle for base, slope in heights(bundles, numbers)]
            cut = [(a, b) for a, b, *_ in segments if min(a, b)[0] < middle < max(a, b)[0]]
            expected = {a[1] + (b[1] - a[1]) * (middle - a[0]) / (b[0] - a[0]) for a, b in cut}
            assert ys == sorted(expected)


@given(any_paths, st.sampled_from(["decimal", "binary"]))
def test_the_status_is_in_order_between_events(paths, numbers):
    assert_order_between_events(paths, numbers)


def test_the_status_is_in_order_across_many_sublists():
    paths = np.random.default_rng(4).integers(0, 9, (50, 2, 2)).tolist()
    assert_order_between_events(paths, "binary")


def test_the_status_is_in_order_after_vacant_slots_are_purged():
    crowd = [[(0, y), (2, y)] for y in range(100, 190)]
    lasting = [[(0, 1), (1.5, 1), (3, 40)], [(1, 0), (9, 0)], [(2.5, 150), (4, -9)]]
    assert_order_between_events([*crowd, *lasting], "binary")


def test_a_status_taller_than_one_real_sublist():
    random = np.random.default_rng(6)
    y = random.permutation(5000)
    left, right = random.random(5000) * 10, random.integers(20, 30, 5000)
    rows = np.column_stack([left, y, right, y + random.integers(-2, 3, 5000)])
    engine = sweep_of(rows)
    slots, sublists = engine.loop.status.slots, 0
    while not engine.finished:
        engine.advance(500)
        sublists = max(sublists, len(slots._lists))
    assert sublists > 2 and not in_use(engine) and len(slots) < 100
    expected = oracle.intersections(rows.reshape(-1, 2, 2)[y < 150].tolist(), "binary")
    found = [(hit.kind, hit.exact_point) for hit in sweep.intersections(rows) if hit.point[1] < 140]
    assert found == [(hit.kind, hit.point) for hit in expected if hit.point[1] < 140]


@pytest.mark.parametrize("method", ["add", "irange"])
def test_the_list_may_compare_whatever_it_likes(method, monkeypatch):
    # Tall, and most in one band of the plane, so that most searches are the list's.
    random = np.random.default_rng(5)
    y = random.permutation(150)
    rows = np.column_stack([random.integers(0, 30, 150), y, random.integers(30, 60, 150), y])
    rows[:, 3] += random.integers(-3, 4, 150)
    rows[:40, 3] = 10**6 + y[:40]
    rows[:40, 1] += 10**6
    expected = list(sweep.intersections(rows))
    real, calls = getattr(SortedList, method), []

    def nosy(items, value):
        before = [(item < value, value < item) for item in items]
        result = real(items, value)
        after = [(item < value, value < item) for item in items if item is not value]
        assert before == after == sorted(after, reverse=True)
        assert set(after) == {(True, False), (False, True)}
        calls.append(value)
        return result

    monkeypatch.setattr(SortedList, method, nosy)
    assert list(sweep.intersections(rows)) == expected
    assert len(calls) > 20


def test_results_come_as_the_sweep_goes():
    rows = [row for x in range(0, 300, 3) for row in ((x, 0, x + 2, 2), (x, 2, x + 2, 0))]
    engine = sweep_of(rows)
    engine.advance(50)
    assert engine.findings.take().columns.points[0].tolist() == [1, 1]
    assert engine.progress() < Fraction(1, 10)


@interpreted_only
def test_crossings_and_overlaps_are_learnt_from_the_five_cases(monkeypatch):
    rows = [(0, 0, 4, 4), (0, 3, 4, 0), (9, 0, 12, 0), (9, 0, 12, 0)]
    assert len(sweep.intersections(rows, kinds="crossing,overlap")) == 2
    monkeypatch.setattr(junction, "case_of", lambda a, b: cases.PARALLEL)
    assert len(sweep.intersections(rows[2:], kinds="overlap")) == 0
    monkeypatch.setattr(loop, "five_cases", lambda a, b: (cases.PARALLEL, cases.NO_CROSSING))
    assert len(sweep.intersections(rows[:2])) == 0


@interpreted_only
def test_the_five_cases_alone_schedule_a_crossing(monkeypatch):
    """Told that two segments cross, the sweep believes it, though only their lines do."""
    rows = [(0, 0, 4, 3), (1, 2, 2, 2)]
    monkeypatch.setattr(loop, "five_cases", lambda a, b: (cases.INTERSECTING, cases.RISES))
    engine = sweep_of(rows)
    engine.advance(2)
    assert engine.loop.crossings.points() == [(8 / 3, 2)]


@interpreted_only
def test_the_five_cases_are_asked_once_of_each_pair_that_become_neighbours(monkeypatch):
    engine = sweep_of(np.random.default_rng(8).random((60, 4)))
    asked = []

    def spy(lower, upper):
        asked.append((lower.row, upper.row))
        return cases.five_cases(lower, upper)

    monkeypatch.setattr(loop, "five_cases", spy)
    before, total = set(), 0
    while not engine.finished:
        engine.advance(1)
        neighbours = set(pairwise(bundle.row for bundle in in_use(engine)))
        assert len(set(asked)) == len(asked) and set(asked) <= neighbours - before
        before, total = neighbours, total + len(asked)
        asked.clear()
    assert total > 400


@interpreted_only
@pytest.mark.parametrize("layered", [False, True])
def test_an_event_does_not_walk_a_bundle_that_it_does_not_report(layered):
    def lines_run(size):
        nested = [(i, 0, 2 * size - i, 0) for i in range(size)]
        cutting = [(i + 0.5, -1, i + 0.5, 1) for i in range(size)]
        against = [(0, -2, 2 * size, 2 * size)] if layered else None
        job = whole_job(build_scene(nested + cutting, against, Query()), KINDS if layered else ())
        count = 0

        def trace(frame, event, _):
            nonlocal count
            count += frame.f_globals["__name__"].startswith("sweep.core")
            return trace

        before = sys.gettrace()
        sys.settrace(trace)
        try:
            Sweep(job).advance(10**9)
        finally:
            sys.settrace(before)
        return count

    assert lines_run(300) < 13 * lines_run(30)


@interpreted_only
def test_many_groups_do_not_each_pass_over_many_buckets(monkeypatch):
    rows = [(0, 0, 999, 9), (0, 9, 999, 0)] * 200
    passed, real = [], CrossingQueue._open_next

    def spy(queue, last):
        before = queue._reached
        real(queue, last)
        passed.append(queue._reached - before)

    monkeypatch.setattr(CrossingQueue, "_open_next", spy)
    assert len(sweep.intersections(rows, same=np.arange(400) // 2)) == 200
    assert 200 < sum(passed) < 40 * len(rows)


@pytest.mark.parametrize("enabled", [False, True])
def test_the_garbage_collector_is_left_as_it_was(enabled):
    (gc.enable if enabled else gc.disable)()
    try:
        sweep.intersections([(0, 0, 1, 1), (0, 1, 1, 0)])
        assert gc.isenabled() == enabled
    finally:
        gc.enable()


def test_a_sweep_in_a_thread_leaves_the_collector_alone():
    seen = []

    class Watching(Visitor):
        def before_event(self, *_):
            seen.append(gc.isenabled())

    job = job_for(build_scene([(0, 0, 2, 2), (0, 2, 2, 0)], None, Query()))
    with ThreadPoolExecutor(1) as pool:
        pool.submit(Sweep(job, Watching()).advance, 100).result()
    assert seen and all(seen)
