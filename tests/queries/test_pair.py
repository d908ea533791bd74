from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import pytest
from checking.strategies import any_paths
from hypothesis import given, settings
from hypothesis import strategies as st

from sweep import Case, InputError, Segments, classify, classify_many
from sweep.testing import oracle


def described(pair):
    return pair.case, pair.exact_point, pair.exact_end, pair.t, pair.u


@settings(max_examples=200)
@given(any_paths, st.sampled_from(["decimal", "binary"]))
def test_agrees_with_the_brute_force_whichever_way_round(paths, numbers):
    for a, b in pairwise((path[0], path[-1]) for path in paths):
        exact = [[oracle.exact_point(point, numbers) for point in ends] for ends in (a, b)]
        expected = oracle.classify(*exact)
        assert described(classify(a, b, numbers)) == expected
        assert classify(a, b, numbers).meets == (expected[1] is not None)
        assert classify_many([a], [b], numbers).tolist() == [expected[0]]
        for first, second in ((b, a), (a[::-1], b), (a, b[::-1])):
            assert described(classify(first, second, numbers))[:3] == expected[:3]


def test_every_pair_on_a_small_grid():
    segments = list(product(product(range(3), range(2)), repeat=2))
    for a, b in product(segments, repeat=2):
        assert described(classify(a, b)) == oracle.classify(a, b)


def test_vertical_segments():
    assert classify((1, 0, 1, 4), (0, 1, 2, 1)).point == (1, 1)
    assert classify((1, 0, 1, 4), (1, 5, 1, 6)).case is Case.COLLINEAR_DISJOINT
    assert classify((1, 0, 1, 4), (1, 6, 1, 3)).end == (1, 4)


def test_whole_numbers_are_not_truncated():
    pair = classify((0, 0, 1, 1), (0, 1, 2, 0))
    assert (pair.t, pair.u, pair.point) == (Fraction(2, 3), Fraction(1, 3), (2 / 3, 2 / 3))


def test_32_bit_coordinates_do_not_overflow():
    low, high = -(2**31), 2**31 - 1
    assert classify((low, low, high, high), (low, high, high, low)).point == (-0.5, -0.5)


@pytest.mark.parametrize("inner", [(2, 2, 3, 3), (3, 3, 2, 2)])
def test_a_segment_inside_another_overlaps_it(inner):
    for pair in (classify((0, 0, 9, 9), inner), classify(inner, (0, 0, 9, 9))):
        assert (pair.case, pair.point, pair.end) == (1, (2, 2), (3, 3))


def test_the_two_readings():
    a, b = (0, 0, 0.3, 0.9), (0.1, 0.3, 0.1, 0.3)
    assert classify(a, b, numbers="decimal").case is Case.COLLINEAR_OVERLAPPING
    assert classify(a, b).case is Case.PARALLEL


@pytest.mark.parametrize("bad", [(0, 0, 1), [(0, 0), (1,)], [(0, 0, 0), (1, 1, 1)]])
def test_a_segment_of_the_wrong_shape(bad):
    with pytest.raises(InputError, match="a segment is two points"):
        classify(bad, (0, 0, 1, 1))


def test_many_pairs_over_several_batches():
    segments = list(product(product(range(3), range(2)), repeat=2))
    pairs = list(product(segments, repeat=2))
    first, second = np.array(pairs * 7, float).swapaxes(0, 1)
    assert classify_many(first, second).tolist() == [oracle.classify(*p)[0] for p in pairs] * 7


@pytest.mark.parametrize("one", [(0, 0, 2, 2), [(0, 0), (2, 2)], np.array([[0.0, 0, 2, 2]])])
def test_one_against_many(one):
    many = [(1, 1, 3, 3), (3, 3, 4, 4), (0, 1, 2, 3), (0, 2, 2, 0), (9, 0, 8, 1)]
    for count in range(6):
        expected = list(range(1, count + 1))
        assert classify_many(one, many[:count]).tolist() == expected
        assert classify_many(many[:count], one).tolist() == expected


def test_many_pairs_take_the_reading_and_refuse_what_classify_does():
    a, b = Segments.from_lines([[(0, 0), (0.3, 0.9)]]), (0.1, 0.3, 0.1, 0.3)
    assert (classify_many(a, b, "decimal"), classify_many(a, b)) == ([1], [3])
    for bad, message in [
        ([b, b, b], "2 segments on one side and 3"),
        (np.array([[0, 0, 1, np.nan]]), "finite"),
        ((0, 0, 1, 2**60 + 1), "would change"),
        ((0, 0, 1), "shape"),
    ]:
        with pytest.raises(InputError, match=message):
            classify_many([b, b], bad)
