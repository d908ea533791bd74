import io
import math
from fractions import Fraction

import pytest

import sweep

lines = sweep.Segments.from_lines


@pytest.mark.parametrize(
    ("largest", "numbers", "grid"),
    [
        (9.9, "decimal", 1e-13),
        (10, "decimal", 1e-12),
        (1e23, "decimal", 1e10),
        (0.001, "decimal", 1e-16),
        (180, "binary", 2.0**-37),
        (1e15, "binary", 64),
        (5e-324, "binary", 5e-324),
    ],
)
def test_the_default_grid(largest, numbers, grid):
    assert sweep.split([(0, 0, -float(largest), 0)], numbers=numbers).grid == grid


@pytest.mark.parametrize(
    ("grid", "numbers"),
    [(0.1, "binary"), (1e-15, "decimal"), (2.0**-50, "binary"), (Fraction(1, 3), "decimal")],
)
def test_a_grid_that_the_reading_cannot_hold(grid, numbers):
    with pytest.raises(sweep.InputError, match=f"the {numbers} reading cannot hold"):
        sweep.split([(0, 0, 100, 100)], grid=grid, numbers=numbers)


def test_a_grid_of_zero():
    with pytest.raises(sweep.InputError, match="greater than zero"):
        sweep.split([(0, 0, 1, 1)], grid=0)


def test_cells_are_half_open():
    (piece,) = sweep.split([(-0.5, 0.5, 1.5, math.nextafter(2.5, 0))], grid=1)
    assert piece.tolist() == [[0, 1], [2, 2]]


def test_a_decimal_on_a_cells_border_rounds_up_wherever_its_float_lies():
    points = [(float(f"{10 * k + 5}e-2"), 0) * 2 for k in range(200)]
    pieces = sweep.split(points, grid=0.1, numbers="decimal")
    assert [piece[0, 0] for piece in pieces] == [(k + 1) / 10 for k in range(200)]


def test_doubled_pieces_stay_unless_merged():
    rows = [(0, 0, 6, 8), (9, 12, 3, 4), (3, 4, 6, 8)]
    kept, merged = sweep.split(rows), sweep.split(rows, merge=True)
    assert kept.features.tolist() == [0, 0, 1, 1, 2]
    assert merged.features.tolist() == [0, 0, 1]
    assert merged[2].tolist() == [[9, 12], [6, 8]]
    assert kept.doubled_length == merged.doubled_length == 10


def test_merging_keeps_one_of_equal_points():
    pieces = sweep.split([(1, 1, 1, 1), (1, 1, 1, 1), (1, 1, 2, 2)], merge=True)
    assert [piece.tolist() for piece in pieces[:]] == [[[1, 1]], [[1, 1], [2, 2]]]
    assert not pieces[0].flags.writeable


def test_a_line_within_one_cell_is_counted_and_a_point_is_kept():
    pieces = sweep.split([(0, 0, 0.1, 0.1), (5, 5, 5, 5)], grid=1)
    assert ([piece.tolist() for piece in pieces], pieces.collapsed) == ([[[5, 5]]], 1)


def test_pieces_keep_labels_and_attributes():
    source = sweep.read(io.StringIO("name,x1,y1,x2,y2,lanes\nA,0,0,2,2,1\nB,0,2,2,0,4\n"))
    columns = sweep.split(source).columns()
    assert columns["feature"].tolist() == ["A", "A", "B", "B"]
    assert list(map(str, columns["lanes"])) == ["1", "1", "4", "4"]
