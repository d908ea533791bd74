"""Mazes listed in rows of numbers: wall by wall, or cell by cell as in Micromouse's .num files."""

import re
from dataclasses import replace

import numpy as np

from sweep.model.arrays import Floats
from sweep.model.errors import error_at
from sweep.model.features import Features, Skipped, Source
from sweep.model.messages import counted
from sweep.model.numbers import WHOLE_LIMIT, misreadings_of
from sweep.reading.formats.maze.grid import Grid
from sweep.reading.formats.text import by_line, quoted, refuse_long_numbers

TEXT_LINES = "line of text", "lines of text"

_NUMBER = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
_COMMENT = re.compile(r"#(?![A-Z/0]{3,12}[!?]|N/A).*")  # but not a spreadsheet's #VALUE!
_FORMS = {4: "wall; give x1 y1 x2 y2", 6: "cell; give x y north east south west"}


def fields_of(line: str) -> list[str]:
    return _COMMENT.sub("", line).replace(",", " ").replace(";", " ").split()


def numbers_in(fields: list[str]) -> int:
    return sum(map(bool, map(_NUMBER.fullmatch, fields)))


def is_list(lines: list[str]) -> bool:
    """Cells from the walled corner on; or walls, under up to ten lines such as a count."""
    rows = list(filter(None, map(fields_of, lines[:100])))
    if len(rows) >= 4 and all(len(row) == 6 and {*row[2:]} <= {"0", "1"} for row in rows[:4]):
        return rows[0][:2] + rows[0][4:] == ["0", "0", "1", "1"]
    header: list[int] = []
    for row in rows:
        if numbers_in(row) < len(row):
            # Words below the header, or four of them, may name a table's columns.
            if header or (len(row) == 4 and re.search(r"(?i)x.*y|y.*x|lat", "".join(row))):
                break
        elif len(row) >= 4:
            return len(row) == 4 and min(header, default=3) < 3 and len(header) <= 10
        else:
            header.append(len(row))
    return False


def read_listed(lines: list[str], name: str, corridors: bool) -> Features | None:
    filled = {line: fields for line, fields in enumerate(map(fields_of, lines), 1) if fields}
    counts = {line: numbers_in(row) for line, row in filled.items()}
    if not (first := next((at for at in filled if len(filled[at]) == counts[at] in _FORMS), 0)):
        return None
    refuse_long_numbers("\n".join(lines), by_line(name))
    width = counts[first]
    # A title or a caption starts with a word, and has fewer numbers than a row that lost one.
    numeric = [at for at, row in filled.items() if numbers_in(row[:1]) or counts[at] >= width - 1]
    header = [line for line in numeric if line < first]
    rows = [line for line in filled if first <= line <= numeric[-1]]
    # Under the right count, even a line of three numbers is a start, and no row that is cut short.
    is_counted = any(filled[line] == [str(len(rows))] for line in header)
    for line in header + rows:
        size, is_plain = len(filled[line]), len(filled[line]) == counts[line]
        is_header = line < first and (size < width - 1 or (is_counted and is_plain))
        if not is_header and not (size == width and is_plain):
            cause = f"{quoted(' '.join(filled[line]))} is not a {_FORMS[width]}"
            raise error_at(name, line, cause)
    table = np.array([filled[line] for line in rows], np.float64)
    if (huge := np.isinf(table).any(axis=1)).any():
        raise error_at(name, rows[huge.argmax()], "a number is too large for a float64; scale it")
    doubt = f"no line counts the {counted(len(rows), 'row')}, so one may be lost or cut short"
    unread = tuple(f"{name}, line {at}: {doubt}; give the count" for at in header if not is_counted)
    skipped = (Skipped(len(filled) - len(rows) - len(header), *TEXT_LINES),)
    source = Source(np.array(rows), name, skipped=skipped, unread=unread)
    if width == 6:
        return _read_cells(table, source, corridors)
    if corridors:
        raise error_at(name, None, "--corridors needs a grid, and a list of walls has none")
    large = np.argwhere(np.abs(table) >= WHOLE_LIMIT).tolist()
    words = ((rows[row] - 1, filled[rows[row]][column]) for row, column in large)
    return Features.of_rows(table, source, "decimal", misreadings_of(words, by_line(name)))


def _read_cells(table: Floats, source: Source, corridors: bool) -> Features:
    name, lines, unread = source.name, source.labels, source.unread
    if not (has_flags := np.isin(table[:, 2:], (0, 1)).all(axis=1)).all():
        raise error_at(name, lines[has_flags.argmin()], "after x and y, each wall is 0 or 1")
    order = np.lexsort(table[:, :2].T)
    width, height = (int(side) + 1 for side in table[:, :2].max(axis=0).clip(0, len(table)))
    places = np.column_stack(np.divmod(np.arange(len(table)), width)[::-1])
    if len(table) != width * height or (table[order, :2] != places).any():
        raise error_at(name, None, "a cell is missing or listed twice; is the file cut short?")
    cells = order.reshape(height, width)[::-1]
    north, east, south, west = (table[cells, 2:] == 1).transpose(2, 0, 1)
    # Each inner wall is given twice. It stands if either cell has it.
    across = np.pad(north, ((0, 1), (0, 0))) | np.pad(south, ((1, 0), (0, 0)))
    down = np.pad(west, ((0, 0), (0, 1))) | np.pad(east, ((0, 0), (1, 0)))
    walls = np.dstack([across[:-1], down[:, 1:], across[1:], down[:, :-1]])
    if len(lacking := lines[cells[(walls > table[cells, 2:]).any(axis=2)]]):
        unread += (
            f"{name}, line {lacking.min()}: this cell lacks a wall of its neighbour; add it",
        )
    if not (north[0].all() and east[:, -1].all()):
        unread += (f"{name}: the maze is open to the north or east, as if cut short; close it",)
    grid = Grid.of_walls(across, down, np.arange(height + 1), np.arange(width + 1))
    return grid.features(replace(source, unread=unread), corridors, placed=False)
