from unittest import mock

import numpy as np
import pytest
from checking import questions
from checking.strategies import any_paths
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import sweep
from sweep.testing import oracle

lines = sweep.Segments.from_lines
NAMES = ["crossing", "touch", "endpoint", "overlap", "self"]
small_paths = st.lists(st.tuples(*[st.integers(0, 4)] * 2), min_size=1, max_size=5)


@settings(max_examples=300)
@given(
    any_paths,
    st.sampled_from(["decimal", "binary"]),
    st.none() | st.sets(st.sampled_from(NAMES)),
    st.sampled_from(["plain", "layers", "groups", "through"]),
    st.sampled_from([1, 7, 1000]),
)
def test_names_the_first_fault_of_the_brute_force(paths, numbers, kinds, mode, batch):
    first, second = (paths[::2], paths[1::2]) if mode == "layers" else (paths, None)
    groups = [position % 2 for position in range(len(paths))] if mode == "groups" else None
    segments = oracle.segments_of(first + (second or []), numbers)
    default = NAMES if mode == "through" else ["crossing", "touch", "overlap", "self"]
    forbidden = default if kinds is None else kinds
    faults = [
        hit
        for hit in oracle.intersections(first, numbers, against=second, groups=groups)
        if hit.kind in forbidden
        or ("self" in forbidden and second is None and questions.meets_itself(segments, hit))
        if mode != "through" or questions.passes_through(segments, hit)
    ]
    against = None if second is None else lines(second)
    impossible = {"layers": {"self"}, "through": {"overlap"}}.get(mode, set())
    assume(set(forbidden) - impossible and first and second != [])
    with mock.patch("sweep.engine.finding.BATCH", batch):
        hit = sweep.check(lines(first), against, kinds, groups, numbers, through=mode == "through")
    found = hit and (hit.kind, hit.exact_point, hit.exact_end, hit.segments)
    assert found == next(iter(faults), None)


@settings(max_examples=60)
@given(
    st.lists(small_paths, min_size=1, max_size=5),
    st.sets(st.sampled_from(NAMES[:3])),
)
def test_lists_the_paths_that_meet_themselves_as_the_brute_force_does(paths, others):
    segments = oracle.segments_of(paths, "binary")
    expected = [
        hit
        for hit in oracle.intersections(paths, "binary")
        if hit.kind in others or questions.meets_itself(segments, hit)
    ]
    kinds = {"self", *others}
    streamed = [hit for part in sweep.iter_intersections(lines(paths), kinds=kinds) for hit in part]
    for found in (sweep.check(lines(paths), kinds=kinds, all=True), streamed):
        assert [(f.kind, f.exact_point, f.exact_end, f.segments) for f in found] == expected


def test_self_does_not_list_the_nested_overlaps_of_other_paths():
    nested = [[(i, 0), (600 - i, 0)] for i in range(300)]
    bow = [(290, 1), (292, 3), (292, 1), (290, 3)]
    source = lines([*nested, bow])
    for kinds in ("self", "self,crossing"):
        faults = sweep.check(source, kinds=kinds, all=True, limit=100)
        found = sweep.intersections(source, kinds=kinds, limit=100)
        (batch,) = sweep.iter_intersections(source, kinds=kinds, limit=100)
        assert [[hit.point for hit in each] for each in (faults, found, batch)] == [[(291, 2)]] * 3


def test_a_ring_pinched_at_a_vertex():
    ring = [(0, 0), (1, 1), (2, 0), (2, 2), (1, 1), (0, 2), (0, 0)]
    fault = sweep.check(lines([ring]))
    assert str(fault) == 'endpoint at (1.0, 1.0), between feature "0" and itself'
    assert sweep.check(lines([ring]), kinds="crossing,touch,overlap") is None


def test_a_path_that_turns_back_first_meets_itself_at_a_point():
    fault = sweep.check(lines([[(2, 1), (0, 0), (2, 0), (0, 0)]]), kinds="self")
    assert (fault.kind, fault.segments) == ("endpoint", (0, 1, 2))


def test_paths_that_share_an_end_are_clean():
    assert sweep.check([(0, 0, 1, 1), (1, 1, 2, 0)]) is None


def test_a_crowd_is_named_in_brief():
    assert str(sweep.check([(0, 0, 1, 0)] * 9)).endswith('"4", "5" and 3 more')


@pytest.mark.parametrize("same", [None, np.arange(64_002) % 4 // 2])
def test_stops_long_before_a_billion_crossings(same):
    at = np.arange(1.0, 32_001)
    across = np.column_stack([0 * at, at, 0 * at + 40_000, at])
    doubled = [(-1, 0, 40_000, 0), (-1, 0, 50_000, 0)]
    fault = sweep.check(np.vstack([doubled, across, across[:, [1, 0, 3, 2]]]), same=same)
    assert (fault.kind, fault.point, fault.end) == ("overlap", (-1, 0), (40_000, 0))


@pytest.mark.parametrize(
    "options",
    [
        {"kinds": []},
        {"kinds": "self", "against": [(0, 0, 1, 1)]},
        {"kinds": "overlap", "through": True},
    ],
)
def test_a_check_that_could_never_fail_is_refused(options):
    with pytest.raises(sweep.InputError, match="could never fail"):
        sweep.check([(0, 0, 1, 0)] * 2, **options)


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("x1,y1,x2,y2\n", "a.csv", "a.csv"),
        ("id,WKT\n1,LINESTRING EMPTY\n", "a.csv", "no feature has a geometry"),
        ("road,x1,y1,x2,y2\nmain,0,0,1,1\n", "a.csv --where road=side", "--where"),
        ("x1,y1,x2,y2\n", "data/parcels.wkt --against a.csv", "a.csv"),
        ("x1,y1,x2,y2\n0,0,1,1\n", "a.csv --polygons", "no polygon"),
        ("x1,y1,x2,y2\n0,0,1,1\n", "data/parcels.wkt --against a.csv --gaps 1", "no polygon"),
    ],
)
def test_a_check_of_nothing_is_refused(command, scratch, text, flags, cause):
    (scratch / "a.csv").write_text(text)
    done = command("check", *flags.split())
    assert done.returncode == 2 and cause in done.stderr.splitlines()[-1]


def test_first_gives_a_result_with_at_most_one_fault():
    grid = [(0, 1, 3, 1), (0, 2, 3, 2), (1, 0, 1, 3)]
    assert [fault.point for fault in sweep.check(grid, all="first")] == [(1, 1)]
    assert len(sweep.check(grid[:2], all="first")) == 0
