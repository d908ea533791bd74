"""Shapely as a second opinion, in the binary reading and on inputs where it is sound."""

import numpy as np
import pytest
import shapely
from benchmarking import peers, workloads
from checking.shapely_too import shared_by_shapely
from checking.strategies import FAMILIES
from hypothesis import given
from hypothesis import strategies as st

import sweep
from sweep.testing import oracle


@st.composite
def sound_paths(draw):
    """Whole numbers close together, whose differences multiply exactly in floats."""
    x0, y0 = draw(st.tuples(*[st.integers(-(2**31), 2**31)] * 2))
    step = draw(st.integers(1, 1000))
    return [[(x0 + step * x, y0 + step * y) for x, y in path] for path in draw(FAMILIES["grid"])]


def both(paths):
    segments = sweep.Segments.from_lines(paths)
    rows = segments.coordinates.reshape(-1, 2, 2).tolist()
    following = [segment.following for segment in oracle.segments_of(paths, "binary")]
    return sweep.intersections(segments, numbers="binary"), shared_by_shapely(rows, following)


@given(sound_paths())
def test_the_same_pairs_meet(paths):
    found, shared = both(paths)
    assert [tuple(pair) for pair in found.pairs().tolist()] == sorted(shared)


@given(FAMILIES["grid"])
def test_the_points_are_those_that_shapely_gives_its_pairs(paths):
    found, shared = both(paths)
    theirs = {tuple(np.round(points[0], 9)) for points in shared.values() if len(points) == 1}
    assert {tuple(np.round(hit.point, 9)) for hit in found if not hit.end} == theirs


@given(FAMILIES["grid"])
def test_a_pairs_overlaps_add_up_to_shapelys_stretch(paths):
    found, shared = both(paths)
    for pair, points in shared.items():
        pieces = [hit for hit in found if hit.end and set(pair) <= set(hit.segments)]
        if len(points) == 1:
            assert not pieces
        else:
            starts, ends = [hit.point for hit in pieces], [hit.end for hit in pieces]
            assert [*starts, points[1]] == [points[0], *ends]


@pytest.mark.parametrize(("name", "size"), [("short", 3000), ("dense", 120), ("maze", 2500)])
def test_larger_inputs(name, size):
    workload = workloads.WORKLOADS[name](size)
    lines, i, j = peers.shapely_pairs(workload.rows(), peers.following(workload))
    found = sweep.intersections(workload.rows())
    assert found.pairs().tolist() == sorted(np.column_stack([i, j]).tolist())
    theirs = np.unique(shapely.get_coordinates(shapely.intersection(lines[i], lines[j])), axis=0)
    np.testing.assert_allclose([hit.point for hit in found], theirs, rtol=0, atol=1e-9)
