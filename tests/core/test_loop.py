import math
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from checking import oracle
from checking.strategies import any_paths
from hypothesis import given
from hypothesis import strategies as st
from sortedcontainers import SortedList

import sweep
from sweep.core import COMPILED, front, loop
from sweep.engine.jobs import job_for
from sweep.geometry import cases
from sweep.queries.scene import set_scene

interpreted_only = pytest.mark.skipif(COMPILED, reason="compiled calls cannot be patched")


def bundle(segment):
    return [segment, *bundle(segment.twin)] if segment else []


def in_use(engine):
    return [slot for slot in engine.front.status.slots if not slot.retired]


def heights(slots, numbers):
    """Each slot's segments as exact lines, but for verticals."""
    for slot in slots:
        members = bundle(slot.segment)
        ends = [[oracle.exact(v, numbers) for v in (s.x1, s.y1, s.x2, s.y2)] for s in members]
        assert max(end[2:] for end in ends) == ends[0][2:], "the leader reaches farthest"
        if ends[0][0] != ends[0][2]:
            slopes = {(y2 - y1) / (x2 - x1) for x1, y1, x2, y2 in ends}
            (line,) = {(y1 - slope * x1, slope) for x1, y1, _, _ in ends for slope in slopes}
            yield line


def assert_order_between_events(paths, numbers, load=None, work=1):
    """Once every event on a vertical line is past, the status is in order just right of it."""
    segments = oracle.segments_of(paths, numbers)
    hits = oracle.intersections(paths, numbers)
    events = sorted({end for s in segments for end in s[:2]} | {hit.point for hit in hits})
    engine = loop.Sweep(job_for(set_scene(sweep.Segments.from_lines(paths), numbers)))
    assert isinstance(engine.front.status.slots, SortedList)
    if load:
        engine.front.status.slots._reset(load)
    for (x, _), (next_x, _) in pairwise(events):
        engine.advance(work)
        slots = in_use(engine)
        assert [slot.above for slot in slots] == [*slots[1:], None][: len(slots)]
        assert [slot.below for slot in slots] == [None, *slots[:-1]][: len(slots)]
        if x != next_x:
            middle = (x + next_x) / 2
            ys = [base + slope * middle for base, slope in heights(slots, numbers)]
            cut = [(a, b) for a, b, *_ in segments if min(a, b)[0] < middle < max(a, b)[0]]
            expected = {a[1] + (b[1] - a[1]) * (middle - a[0]) / (b[0] - a[0]) for a, b in cut}
            assert ys == sorted(expected)


@given(any_paths, st.sampled_from(["decimal", "binary"]))
def test_the_status_is_in_order_between_events(paths, numbers):
    assert_order_between_events(paths, numbers)


def test_the_status_is_in_order_across_tiny_sublists():
    paths = np.random.default_rng(4).integers(0, 9, (50, 2, 2)).tolist()
    assert_order_between_events(paths, "binary", load=4)


def test_the_status_is_in_order_after_retired_slots_are_purged():
    """The last slot to be added outlives the purge, and its neighbour has turned since."""
    crowd = [[(0, y), (2, y)] for y in range(100, 190)]
    lasting = [[(0, 1), (1.5, 1), (3, 40)], [(1, 0), (9, 0)]]
    assert_order_between_events([*crowd, *lasting], "binary")


def test_a_status_taller_than_one_real_sublist():
    random = np.random.default_rng(6)
    y = random.permutation(5000)
    left, right = random.integers(0, 10, 5000), random.integers(20, 30, 5000)
    rows = np.column_stack([left, y, right, y + random.integers(-2, 3, 5000)])
    engine = loop.Sweep(job_for(set_scene(rows, None)))
    sublists = 0
    while not engine.finished:
        engine.advance(500)
        sublists = max(sublists, len(engine.front.status.slots._lists))
    assert sublists > 2 and not in_use(engine) and len(engine.front.status.slots) < 100
    expected = oracle.intersections(rows.reshape(-1, 2, 2)[y < 700].tolist(), "binary")
    found = [(hit.kind, hit.exact_point) for hit in sweep.intersections(rows) if hit.point[1] < 690]
    assert found == [(hit.kind, hit.point) for hit in expected if hit.point[1] < 690]


def test_results_come_as_the_sweep_goes():
    rows = [row for x in range(0, 300, 3) for row in ((x, 0, x + 2, 2), (x, 2, x + 2, 0))]
    engine = loop.Sweep(job_for(set_scene(rows, None)))
    first = engine.advance(50).columns()
    assert first.points[0].tolist() == [1, 1]
    assert engine.progress() < Fraction(1, 10)


@interpreted_only
def test_crossings_and_overlaps_are_learnt_from_the_five_cases(monkeypatch):
    rows = [(0, 0, 4, 4), (0, 3, 4, 0), (9, 0, 12, 0), (9, 0, 12, 0)]
    assert len(sweep.intersections(rows, kinds="crossing,overlap")) == 2
    for module in (front, loop):
        monkeypatch.setattr(module, "five_cases", lambda a, b: cases.NON_INTERSECTING)
    assert len(sweep.intersections(rows[2:], kinds="overlap")) == 0
    engine = loop.Sweep(job_for(set_scene(rows[:2], None)))
    for _ in range(3):  # both left ends, and then what would be the crossing
        assert len(engine.advance(1).columns()) == 0


@interpreted_only
def test_the_five_cases_are_asked_of_neighbours_only(monkeypatch):
    rows = np.random.default_rng(8).random((120, 4))
    engine = loop.Sweep(job_for(set_scene(rows, None)))
    calls = []

    def spy(lower, upper):
        assert (lower, upper) in pairwise(slot.segment for slot in in_use(engine))
        calls.append(lower)
        return cases.five_cases(lower, upper)

    monkeypatch.setattr(front, "five_cases", spy)
    crossings = len(engine.advance(math.inf).columns())
    assert crossings <= len(calls) <= 2 * crossings + 3 * len(rows)
