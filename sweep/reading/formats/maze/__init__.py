"""Mazes. Each style gives a `Grid` of walls, and the grid gives the lines."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from sweep.model.errors import InputError, error_at
from sweep.model.features import Features, Skipped, Source
from sweep.reading.formats.maze import arrays, listed
from sweep.reading.formats.maze.drawn import plain_lines, read_drawn
from sweep.reading.formats.maze.grid import Found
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
    if arrays.MOVING_AI.match(text) or looks_like_grid(text, walls):
        return True
    if listed.looks_like_wall_list(lines) or listed.looks_like_cell_list(lines):
        return True
    if _BOXED_CELL.search(text, 0, 20_000):
        return False
    try:
        drawn = read_drawn("", lines, "", walls)
    except InputError:
        return not _is_table(lines)  # A maze with a fault, which read_maze names.
    if not drawn:
        return False
    inside = lines[drawn.lines.start : drawn.lines.stop]
    outside = _outside(lines, drawn.lines)
    is_boxed_table = drawn.grid.is_ruled and any(re.search(r"\d", line) for line in inside)
    is_ornament = drawn.grid.is_frame and len(inside) <= len(outside)
    return not (is_boxed_table or is_ornament or _is_table(outside))


def looks_like_grid(text: str, walls: str | None = None) -> bool:
    """Whether the start of a text is a grid of digits, and no table of coordinates."""
    lines = text.splitlines()[:_GRID_LINES]
    return arrays.looks_like_digits(lines, needs_outer_wall=not walls)


def _outside(lines: list[str], maze: range) -> list[str]:
    return list(filter(None, lines[: maze.start] + lines[maze.stop :]))


def _is_table(lines: list[str]) -> bool:
    """Whether there are three lines of three numbers, or one of mostly numbers."""
    rows = 0
    for fields in (listed.fields_of(line) for line in lines if not _RULER.match(line)):
        numbers = sum(1 for field in fields if listed.NUMBER.fullmatch(field))
        rows += numbers >= 3
        if rows == 3 or numbers >= max(4, len(fields) - 1):
            return True
    return False


def read_maze(text: str, name: str, walls: str | None, corridors: bool) -> Features:
    source = Source(np.arange(0), name)
    if arrays.MOVING_AI.match(text):
        return arrays.read_moving_ai(text, name, walls).features(source, corridors)
    lines = plain_lines(text)
    found: Found | None = None
    if arrays.has_digit_rows(lines[:_GRID_LINES]):
        found = arrays.read_digits(lines, name, walls)
    elif not listed.looks_like_wall_list(lines):
        found = read_drawn(text, lines, name, walls)
    if found:
        titles = Skipped(len(_outside(lines, found.lines)), *listed.TEXT_LINES)
        source = replace(source, skipped=(titles,), unread=found.unread)
        return found.grid.features(source, corridors)
    if (features := listed.read_listed(lines, name, corridors)) is not None:
        return features
    common = [sign for sign, _ in Counter("".join(text[:HEAD_CHARACTERS].split())).most_common(3)]
    way_out = f"if its walls are blocks, such as {' or '.join(common)}, name them with --walls"
    raise error_at(name, None, f"found no maze; {way_out}")


def read_npy(data: bytes, name: str, walls: str | None, corridors: bool) -> Features:
    if not (grid := arrays.read_npy(data, name, walls)):
        raise error_at(name, None, "found no maze; name the digit of its walls with --walls")
    return grid.features(Source(np.arange(0), name), corridors)


def read_png(data: bytes, name: str, corridors: bool) -> Features:
    return arrays.read_png(data, name).features(Source(np.arange(0), name), corridors)
