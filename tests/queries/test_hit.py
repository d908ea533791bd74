from fractions import Fraction

import pytest
from checking import questions
from checking.strategies import any_paths
from hypothesis import given, settings
from hypothesis import strategies as st

import sweep

lines = sweep.Segments.from_lines
WALLS = lines([[(0, 0), (4, 0), (4, 4)], [(8, 0), (8, 4)]])


@settings(max_examples=500)
@given(any_paths, st.sampled_from(["decimal", "binary"]))
def test_agrees_with_the_brute_force(both, numbers):
    walls, paths = both[::2], both[1::2]
    found = sweep.hit(lines(walls), lines(paths), numbers=numbers)
    assert [
        (c.segment, c.t, c.wall_segment, c.case, c.exact_point) for c in found
    ] == questions.contacts(walls, paths, numbers)


@pytest.mark.parametrize(
    ("path", "point", "wall", "case", "t", "distance"),
    [
        ([(12, 5), (9, 1), (3, 1)], (8, 1), 1, 4, Fraction(1, 6), 6),
        ([(1, 8), (7, 0)], (4, 4), 0, 4, Fraction(1, 2), 5),
        ([(8, 6), (8, 2)], (8, 4), 1, 1, Fraction(1, 2), 2),
        ([(2, 0), (2, 3)], (2, 0), 0, 4, 0, 0),
    ],
    ids=["leftwards", "grazing", "sliding", "starting on a wall"],
)
def test_contacts(path, point, wall, case, t, distance):
    (contact,) = sweep.hit(WALLS, lines([[(20, 0), (21, 0)], path]))
    assert (contact.path, contact.point, contact.wall) == (1, point, wall)
    assert (contact.case, contact.t, contact.distance) == (case, t, distance)


def test_columns():
    columns = sweep.hit(WALLS, [(9, 1, 6, 2)]).columns(exact=True)
    assert {name: values.tolist() for name, values in columns.items()} == {
        "x": ["8"],
        "y": ["4/3"],
        "path": [0],
        "wall": [1],
        "case": ["INTERSECTING"],
        "segment": [0],
        "wall_segment": [2],
        "t": ["1/3"],
        "distance": [pytest.approx(10**0.5 / 3)],
    }


def test_many_paths_that_start_where_many_walls_meet():
    walls, paths = ([(0, 0, side, i) for i in range(4000)] for side in (-1, 1))
    assert [(c.wall, c.t) for c in sweep.hit(walls, paths)] == [(0, 0)] * 4000


def test_sliding_backwards_along_a_wall_meets_its_far_end_first():
    (contact,) = sweep.hit([(2, -1, 2, 1), (0, 0, 4, 0)], [(9, 0, -1, 0)])
    assert (contact.point, contact.wall) == ((4, 0), 1)


def test_equal_runs_give_equal_results():
    assert (
        sweep.hit(WALLS, [(9, 1, 6, 2)]) == sweep.hit(WALLS, [(9, 1, 6, 2)]) != sweep.hit(WALLS, [])
    )


def test_no_paths_is_an_error():
    with pytest.raises(sweep.InputError, match="got None"):
        sweep.hit(WALLS, None)
