import gzip
import pickle
import re
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import pytest
from checking.strategies import any_paths
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from sweep import Case, InputError, Segments, classify, classify_many
from sweep.cli.main import main
from sweep.testing import oracle


def described(pair):
    return pair.case, pair.exact_point, pair.exact_end, pair.t, pair.u


@settings(max_examples=60)
@given(any_paths, st.sampled_from(["decimal", "binary"]))
def test_agrees_with_the_brute_force_whichever_way_round(paths, numbers):
    for a, b in pairwise((path[0], path[-1]) for path in paths):
        exact = [[oracle.exact_point(point, numbers) for point in ends] for ends in (a, b)]
        expected = oracle.classify(*exact)
        assert described(classify(a, b, numbers)) == expected
        rounded = [point and tuple(map(float, point)) for point in expected[1:3]]
        assert [classify(a, b, numbers).point, classify(a, b, numbers).end] == rounded
        assert classify(a, b, numbers).meets == (expected[1] is not None)
        assert classify_many([a], [b], numbers).tolist() == [expected[0]]
        for first, second in ((b, a), (a[::-1], b), (a, b[::-1])):
            assert described(classify(first, second, numbers))[:3] == expected[:3]


def test_every_pair_on_a_small_grid():
    segments = list(product(product(range(3), range(2)), repeat=2))
    for a, b in product(segments, repeat=2):
        assert described(classify(a, b)) == oracle.classify(a, b)


EXACT = st.builds(Fraction, st.integers(-3, 3), st.sampled_from([1, 3]))


@settings(max_examples=60)
@given(st.lists(st.tuples(EXACT, EXACT), min_size=4, max_size=4), st.sampled_from([0, 10**400]))
def test_fractions_of_any_size_are_exact(points, offset):
    a, b = (
        [(x + offset, x / 7 + y - offset) for x, y in ends] for ends in (points[:2], points[2:])
    )
    assert described(classify(a, b)) == oracle.classify(a, b)


def test_its_own_exact_point_lies_on_both_segments():
    a, b = (0, 0, 1, 1), (0, 1, 2, 0)
    point = classify(a, b).exact_point
    assert [classify(each, (point, point)).case for each in (a, b)] == [1, 1]


@pytest.mark.parametrize("kind", [int, np.int64, Decimal])
def test_whole_numbers_that_no_float_holds(kind):
    near = kind(10**18 - 1)
    assert classify((0.0, 0.0, near, 0.0), (1e18, 0, 1e18, 5)).case is Case.NON_INTERSECTING


def test_a_point_beyond_the_floats_rounds_to_infinity():
    assert classify((0, 0, -(10**400), 0), (-(10**400), 0, 0, 1)).point == (-np.inf, 0)


@pytest.mark.parametrize("bad", [np.nan, np.inf, "1", None, Decimal("nan"), Decimal("1e999999999")])
def test_what_is_no_coordinate(bad):
    with pytest.raises(InputError):
        classify((0, 0, 1, bad), (0, 0, 1, 1))


def pair_command(*words, text=""):
    done = CliRunner().invoke(main, ["pair", *words], input=text)
    return done.stdout if done.exit_code == 0 else done.stderr


def test_the_command_takes_fractions_and_long_numbers():
    assert "point: 0.6666666666666666 -2.0 (exactly 2/3 -2)" in pair_command("2/3 -6/3 " * 4)
    assert pair_command(f"0 0 {10**18} 0 {10**18 + 1} 0 {10**18 + 1} 5").startswith("case 5")
    long = [f"{n}/{10**1500 + n}" for n in (1, 3, 7, 9, 13, 17, 19, 29)]
    assert len(pair_command(*long).partition("t: ")[2]) > 4300


@pytest.mark.parametrize(
    "text",
    [
        "2\n0 0 6 6 0 6 6 0\n0 0 1 0 0 1 1 1\n",
        "0 0 6 6\n0 6 6 0\n\n0 0 1 0\n0 1 1 1",
        "My pairs\r\nx1,y1,x2,y2,x3,y3,x4,y4\r\n0,0,6,6,0,6,6,0\r\n0,0,1,0,0,1,1,1\r\n",
    ],
)
def test_a_file_of_pairs(text, tmp_path):
    expected = (
        "pair 1\ncase 4: INTERSECTING\npoint: 3.0 3.0\nt: 1/2\nu: 1/2\n\npair 2\ncase 3: PARALLEL\n"
    )
    (tmp_path / "a.txt").write_bytes(text.encode())
    assert pair_command(text=text) == pair_command(str(tmp_path / "a.txt")) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3\n" + "0 0 6 6 0 6 6 0\n" * 2, "line 1: the count is 3, but the input has 2 pairs"),
        ("0 0 6 6 0 6 6\n0 0 6 6 0 6 6 0 1\n", "line 1: expected 8 numbers, .* but got 7"),
        ("1 0 0 6 6 0 6 6 0\n" * 8, "line 1: expected 8 numbers, .* but got 9"),
        ("0 0 6 6 0 6 6 0\n1 2\n", "line 2: expected 8 numbers, .* but got 2"),
        ("1\n0 0 6 6 0 6 6\n", "line 2: expected 8 numbers, .* but got 7"),
        ("0 0 6 6 0 6 6 0".encode("utf-16"), "not UTF-8 text"),
        ("0 0 6 6 0 6 6 1/0", 'line 1: "1/0" divides by zero'),
    ],
)
def test_a_file_that_is_not_all_pairs(text, message):
    assert re.search(message, pair_command(text=text))


@pytest.mark.parametrize(
    "text",
    [
        "x1,x2,y1,y2,x3,x4,y3,y4\n0,4,1,1,3,3,0,2\n",
        "Pairs\nAY AX BY BX\n1 0 1 4\n0 3 2 3\n",
        "x1 y1 x2 y2\n0 1 4 1\n3 0 3 2\n",
    ],
)
def test_a_header_tells_x_from_y(text):
    assert "point: 3.0 1.0\nt: 3/4" in pair_command(text=text)


def test_a_file_is_decoded_as_any_other(tmp_path):
    (tmp_path / "a.gz").write_bytes(
        gzip.compress("Paires à voir\r0 0 6 6 0 6 6 0".encode("utf-16"))
    )
    assert "point: 3.0 3.0" in pair_command(str(tmp_path / "a.gz"), "--encoding", "utf-16")


def test_a_pair_is_a_value_however_its_segments_were_given():
    b = (0, 1, 2, 0)
    given = [(0, 0, 1, 1), [[-0.0, 0], [1, 1.0]], np.array([(0, 0), (1, 1)])]
    pairs = [classify(a, b) for a in [*given, (0, 0, Fraction(1), Decimal(1))]]
    assert len({*pairs, pickle.loads(pickle.dumps(pairs[0]))}) == 1
    assert {pair.point for pair in pairs} == {(2 / 3, 2 / 3)}
    assert pairs[0] != classify(b, given[0])
    assert repr(pairs[0]) == f"Pair(case=<Case.INTERSECTING: 4>, point={(2 / 3, 2 / 3)}, end=None)"
    with pytest.raises(AttributeError):
        pairs[0].case = Case.PARALLEL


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


@pytest.mark.parametrize(
    "bad", [(0, 0, 1), [(0, 0), (1,)], [(0,), (0, 1, 1)], [(0, 0, 0), (1, 1, 1)]]
)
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
