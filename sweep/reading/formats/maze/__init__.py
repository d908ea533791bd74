"""Mazes. Each style gives a `Grid` of walls, and the grid gives the lines."""

import re
from collections import Counter

import numpy as np

from sweep.model.errors import InputError, error_at
from sweep.model.features import Features, Skipped, Source
from sweep.reading.formats.maze import arrays, listed
from sweep.reading.formats.maze.drawn import plain_lines, read_drawn
from sweep.reading.formats.text import WKT

# How much of a file is looked at to tell whether it is a maze.
HEAD_CHARACTERS, _HEAD_LINES, _GRID_LINES = 200_000, 1000, 50

# The numbers of a maze's columns, written above or below it.
_RULER = re.compile(r"\s*+(?:0\s++)?1\s++2\s++3\s")
# A database's shell draws a table with a maze's characters. This finds a cell of geometry in one.
_BOXED_CELL = re.compile(rf"[|│] ++(?:{WKT}|[xX]_?[012] ++[|│])")


def looks_like_maze(text: str, walls: str | None = None) -> bool:
    if len(text) > HEAD_CHARACTERS:
        text = text[: text.rfind("\n", 0, HEAD_CHARACTERS) + 1]
    lines = plain_lines(text)[:_HEAD_LINES]
    if arrays.MOVING_AI.match(text) or looks_like_grid(text, walls) or listed.is_list(lines):
        return True
    if _BOXED_CELL.search(text, 0, 20_000):
        return False
    try:
        if not (found := read_drawn("", lines, "", walls)):
            return False
    except InputError:
        return not _is_table(lines)  # A maze with a fault, which read_maze names.
    grid, rows = found
    outside = list(filter(None, lines[: rows.start] + lines[rows.stop :]))
    is_boxed_table = grid.is_ruled and any(re.search(r"\d", lines[row]) for row in rows)
    is_ornament = grid.is_frame and len(rows) <= len(outside)
    return not (is_boxed_table or is_ornament or _is_table(outside))


def looks_like_grid(text: str, walls: str | None = None) -> bool:
    """Whether a text starts with a grid of digits, one of which runs along its top and sides."""
    rows = list(arrays.digit_rows(text.splitlines()[:_GRID_LINES])[0].values())
    rows = rows[: max(len(rows) - 1, 3)]  # The last line may be cut short.
    if len(set(map(len, rows))) != 1 or len(set("".join(rows))) == 1:
        return False
    edge = np.array(list(rows[0] + "".join(row[0] + row[-1] for row in rows[1:])))
    return bool(walls) or any(arrays.is_outer_wall(edge == digit) for digit in "01")


def _is_table(lines: list[str]) -> bool:
    """Whether there are three lines of three numbers, or one of mostly numbers."""
    rows = [listed.fields_of(line) for line in lines if not _RULER.match(line)]
    is_row = (listed.numbers_in(row) >= max(4, len(row) - 1) for row in rows)
    return any(is_row) or sum(listed.numbers_in(row) >= 3 for row in rows) >= 3


def read_maze(text: str, name: str, walls: str | None, corridors: bool) -> Features:
    if header := arrays.MOVING_AI.match(text):
        grid = arrays.read_moving_ai(header, name, walls)
        return grid.features(Source(np.arange(0), name), corridors)
    lines = plain_lines(text)
    if arrays.digit_rows(lines[:_GRID_LINES])[0]:
        found = arrays.read_digits(lines, name, walls)
    else:
        found = None if listed.is_list(lines) else read_drawn(text, lines, name, walls)
    if found:
        grid, rows = found
        titles = sum(map(bool, lines[: rows.start] + lines[rows.stop :]))
        unread = tuple(
            f"{name}, line {row + 1}: no wall lies beyond these bars, as if cut short; mend it"
            for row in (rows[0], rows[-1])
            if not grid.rows[0] <= row <= grid.rows[-1] and "|" in lines[row]
        )
        skipped = (Skipped(titles, *listed.TEXT_LINES),)
        return grid.features(Source(np.arange(0), name, skipped=skipped, unread=unread), corridors)
    if (features := listed.read_listed(lines, name, corridors)) is not None:
        return features
    common = [sign for sign, _ in Counter("".join(text[:HEAD_CHARACTERS].split())).most_common(3)]
    way_out = f"if its walls are blocks, such as {' or '.join(common)}, name them with --walls"
    raise error_at(name, None, f"found no maze; {way_out}")
