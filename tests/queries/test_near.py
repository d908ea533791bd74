import math
from fractions import Fraction

import numpy as np
import pytest
from checking import oracle, questions
from checking.strategies import any_paths
from hypothesis import given, settings
from hypothesis import strategies as st

import sweep

lines = sweep.Segments.from_lines


def described(misses):
    return [(m.exact_point, m.segment, m.nearest_segment, m.exact_nearest) for m in misses]


@settings(max_examples=500)
@given(any_paths, st.sampled_from(["decimal", "binary"]), st.data())
def test_agrees_with_the_brute_force(paths, numbers, data):
    values = sorted({value for path in paths for point in path for value in point})
    steps = [abs(a / 2 - b / 2) for a in values[:6] for b in values[-6:]]
    within = data.draw(st.sampled_from([*steps, 0.0, 1e-15, 0.1, 1.0, 1e308]))
    expected = questions.near_misses(paths, numbers, oracle.exact(within, numbers))
    assert described(sweep.near(lines(paths), within, numbers=numbers)) == expected


@pytest.mark.parametrize("within", [0.5, 2, 1000])
def test_a_crowded_scene(within):
    random = np.random.default_rng(3)
    paths = (random.integers(0, 60, (60, 1, 2)) + random.integers(-9, 10, (60, 3, 2))).tolist()
    expected = questions.near_misses(paths, "binary", Fraction(within))
    assert described(sweep.near(lines(paths), within)) == expected != []


def test_the_comparison_is_exact():
    rows = [(0, 0, 0, 1), (0.1, 0.5, 1, 0.5)]
    assert [miss.gap for miss in sweep.near(rows, 0.1, numbers="decimal")] == [0.1]
    assert not sweep.near(rows, math.nextafter(0.1, 0), numbers="decimal")
    assert not sweep.near(rows, Fraction(1, 10), numbers="binary")


def test_an_outline_that_almost_closes():
    outline = [(0, 0), (0.001, 0), (5, 0), (5, 5), (0, 5), (0, 0.002)]
    misses = sweep.near(lines([outline]), 0.01)
    assert [(m.point, m.nearest) for m in misses] == [((0, 0), (0, 0.002)), ((0, 0.002), (0, 0))]


def test_a_gap_beyond_the_floats_is_refused_or_measured():
    assert not sweep.near([(-1.7e308, 0, -1.7e308, 1), (1.7e308, 0, 1.7e308, 1)], 1.7e308)
    for within in (-1, math.nan, math.inf, "1"):
        with pytest.raises(sweep.InputError, match="within"):
            sweep.near([], within)


def test_a_large_distance_does_not_pair_everything():
    x, y = np.divmod(np.arange(2500), 50)
    assert len(sweep.near(np.column_stack([x, y, x + 0.5, y + 0.25]), 1e9, limit=100_000)) == 5000


def test_close_long_lines_do_not_pair_everything():
    i = np.arange(1000.0)
    rows = np.column_stack([i * 10_000, i, i * 10_000 + 2e7, i])
    gaps = [miss.gap for miss in sweep.near(rows, 5000, limit=20_000)]
    assert gaps == [1] * 1998


def test_its_own_path_does_not_hide_the_line_beyond_it():
    hook = [(0, 0), (-1, 0), (-1, 0.001), (1, 0.001)]
    misses = sweep.near(lines([hook, [(-50, 3), (50, 3)]]), 4)
    assert [miss.nearest for miss in misses] == [(0, 3), (1, 3)]


def test_the_nearest_line_may_cut_the_vertical_beyond_another():
    rows = [(0, 0, 0, 0), (-50, -1, 50, -1), (-1, -50, -1, 50), (-50, 46.3, 50, -43.7)]
    for within in np.linspace(1, 9, 33):
        assert [miss.nearest_segment for miss in sweep.near(rows, within)] == [3]


def test_a_numpy_integer_is_a_distance():
    rows = [(0, 0, 0, 1), (0.1, 0.5, 9, 0.5)]
    assert sweep.near(rows, np.int64(1)) == sweep.near(rows, 1) != sweep.near(rows, 0)
