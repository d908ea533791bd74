"""Mazes listed in rows of numbers: wall by wall, or cell by cell as in Micromouse's .num files."""

import math
import re
from itertools import islice, product

import numpy as np

from sweep.model.errors import error_at
from sweep.model.features import Features, Skipped, Source
from sweep.model.messages import counted
from sweep.model.numbers import WHOLE_LIMIT, misreadings_of
from sweep.reading.formats.maze.grid import Grid
from sweep.reading.formats.text import by_line, quoted, refuse_long_numbers

NUMBER = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
TEXT_LINES = "line of text", "lines of text"

_COMMENT = re.compile(r"#(?![A-Z/0]{3,12}[!?]|N/A).*")  # but not a spreadsheet's #VALUE!
_FORMS = {
    4: "wall; give 4 numbers, x1 y1 x2 y2",
    6: "cell; give 6 numbers, x y north east south west",
}
_MAX_HEADER_LINES = 10
_HEAD_LINES = 100  # with comments


def fields_of(line: str) -> list[str]:
    return _COMMENT.sub("", line).replace(",", " ").replace(";", " ").split()


def _are_numbers(fields: list[str]) -> bool:
    return all(map(NUMBER.fullmatch, fields))


def looks_like_wall_list(lines: list[str]) -> bool:
    """Rows of four numbers, under a few shorter lines such as a count, a start and a goal."""
    header: list[int] = []
    for fields in filter(None, map(fields_of, lines[:_HEAD_LINES])):
        if not _are_numbers(fields):
            # Words below the header, or four of them, may name a table's columns.
            if header or (len(fields) == 4 and re.search(r"(?i)x.*y|y.*x|lat", "".join(fields))):
                return False
        elif len(fields) >= 4:
            return len(fields) == 4 and min(header, default=3) < 3
        elif len(header) == _MAX_HEADER_LINES:
            return False
        else:
            header.append(len(fields))
    return False


def looks_like_cell_list(lines: list[str]) -> bool:
    """The first cell is the walled corner, and the next ones have flags too."""
    rows = list(islice(filter(None, map(fields_of, lines)), 4))
    has_flags = all(len(row) == 6 and {*row[2:]} <= {"0", "1"} for row in rows)
    return has_flags and len(rows) == 4 and rows[0][:2] + rows[0][4:] == ["0", "0", "1", "1"]


def read_listed(lines: list[str], name: str, corridors: bool) -> Features | None:
    filled = {line: fields for line, fields in enumerate(map(fields_of, lines), 1) if fields}
    data = (line for line, row in filled.items() if len(row) in _FORMS and _are_numbers(row))
    if not (first := next(data, 0)):
        return None
    refuse_long_numbers("\n".join(lines), by_line(name))
    width = len(filled[first])
    # A title or a caption starts with a word, and has fewer numbers than a row that lost one.
    numeric = [
        line
        for line, row in filled.items()
        if NUMBER.fullmatch(row[0]) or sum(map(bool, map(NUMBER.fullmatch, row))) >= width - 1
    ]
    rows = {line: row for line, row in filled.items() if first <= line <= numeric[-1]}
    header = {line: filled[line] for line in numeric if line < first}
    # Under the right count, even a line of three numbers is a start, and no row that is cut short.
    is_counted = [str(len(rows))] in header.values()
    for line, row in (header | rows).items():
        is_header = line in header and (len(row) < width - 1 or (is_counted and _are_numbers(row)))
        if not is_header and (len(row) != width or not _are_numbers(row)):
            raise error_at(name, line, f"{quoted(' '.join(row))} is not a {_FORMS[width]}")
        if not is_header and any(math.isinf(float(field)) for field in row):
            raise error_at(name, line, "a number is too large for a float64; scale the maze down")
    doubt = f"no line counts the {counted(len(rows), 'row')}, so one may be lost or cut short"
    unread = [f"{name}, line {line}: {doubt}; give the count" for line in header if not is_counted]
    skipped = (Skipped(len(filled) - len(rows) - len(header), *TEXT_LINES),)
    places, typed = list(rows), list(rows.values())
    if width == 6:
        grid = _grid_of_cells(rows, name, unread)
        source = Source(np.arange(0), name, skipped=skipped, unread=tuple(unread))
        return grid.features(source, corridors, placed=False)
    if corridors:
        raise error_at(name, None, "--corridors needs a grid, and a list of walls has none")
    walls = np.array(typed, np.float64)
    large = np.argwhere(np.abs(walls) >= WHOLE_LIMIT).tolist()
    words = ((places[row] - 1, typed[row][column]) for row, column in large)
    source = Source(np.array(places), name, skipped=skipped, unread=tuple(unread))
    return Features.of_rows(walls, source, "decimal", misreadings_of(words, by_line(name)))


def _grid_of_cells(rows: dict[int, list[str]], name: str, unread: list[str]) -> Grid:
    cells: dict[tuple[int, int], int] = {}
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
    if lacking.any():
        line = np.array(places)[lacking].min()
        unread.append(f"{name}, line {line}: this cell lacks a wall that its neighbour has; add it")
    if not (north[0].all() and east[:, -1].all()):
        unread.append(f"{name}: the maze is open to the north or east, as if cut short; close it")
    return Grid.of_walls(across, down, np.arange(height + 1), np.arange(width + 1))
