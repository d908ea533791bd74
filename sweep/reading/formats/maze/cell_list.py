"""Micromouse mazes in the .num format: a row for each cell, with a flag for each of its walls."""

from itertools import islice, product

import numpy as np

from sweep.model.errors import error_at, warn
from sweep.model.features import Features, Source
from sweep.reading.formats.maze.listed import are_numbers, fields_of, read_rows
from sweep.reading.formats.maze.plan import from_bottom_left, in_reading_order, merge_walls
from sweep.reading.text.notes import warn_of_lines


def is_cell_list(lines: list[str]) -> bool:
    """Whether a listed maze has cells in its rows, and not walls."""
    rows = (row for row in map(fields_of, lines) if len(row) in (4, 6) and are_numbers(row))
    return len(next(rows, ())) == 6


def looks_like_cell_list(lines: list[str]) -> bool:
    """The first cell is the walled corner, and the next ones have flags too."""
    rows = list(islice(filter(None, map(fields_of, lines)), 4))
    has_flags = all(len(row) == 6 and {*row[2:]} <= {"0", "1"} for row in rows)
    return has_flags and len(rows) == 4 and rows[0][:2] + rows[0][4:] == ["0", "0", "1", "1"]


def read_cell_list(lines: list[str], name: str) -> Features:
    cells: dict[tuple[int, int], int] = {}
    rows = read_rows(lines, name, "cell", "x y north east south west")
    for line, (x, y, *flags) in rows.items():
        if not (x.isdecimal() and y.isdecimal() and {*flags} <= {"0", "1"}):
            raise error_at(name, line, "a cell's x and y count from 0, and each wall is 0 or 1")
        if (first := cells.setdefault((int(x), int(y)), line)) != line:
            raise error_at(name, line, f"the cell {x:.20} {y:.20} is on line {first} too")
    # With n cells, one of any n + 1 places is missing, so a huge x or y need not be searched to.
    width, height = (min(max(axis), len(cells)) + 1 for axis in zip(*cells, strict=True))
    for place in product(range(width), range(height)):
        if place not in cells:
            cause = f"the cell {place[0]} {place[1]} is missing; is the file cut short?"
            raise error_at(name, None, cause)

    places = [[cells[x, y] for x in range(width)] for y in reversed(range(height))]
    walled = np.array([[rows[line][2:] for line in row] for row in places]) == "1"
    north, east, south, west = walled.transpose(2, 0, 1)
    # Each inner wall is given twice. It stands if either cell has it.
    across = np.pad(north, ((0, 1), (0, 0))) | np.pad(south, ((1, 0), (0, 0)))
    down = np.pad(west, ((0, 0), (0, 1))) | np.pad(east, ((0, 0), (1, 0)))
    lacking = (across[:-1] > north) | (across[1:] > south) | (down[:, :-1] > west)
    lacking |= down[:, 1:] > east
    wall = "a wall that its neighbour has; the wall was kept"
    disputed = sorted(np.array(places)[lacking].tolist())
    warn_of_lines(name, disputed, "cell", f"lacks {wall}", f"each lack {wall}")
    if not (north[0].all() and east[:, -1].all()):
        warn(f"{name}: the maze is open to the north or east; is the file cut short?")

    walls = from_bottom_left(in_reading_order(merge_walls(across, down)), height)
    labels = np.array([f"x{a}y{b}-x{c}y{d}" for a, b, c, d in walls.tolist()], object)
    return Features.of_rows(walls.astype(np.float64), Source(labels, name, is_maze=True))
