"""Mazes listed as x1 y1 x2 y2, under a few shorter lines such as a count, a start and a goal."""

import re

import numpy as np

from sweep.model.features import Features, Source
from sweep.model.numbers import WHOLE_LIMIT, misreadings_of
from sweep.reading.formats.maze.listed import are_numbers, fields_of, read_rows
from sweep.reading.text.numbers import by_line

_MAX_HEADER_LINES = 10


def looks_like_wall_list(lines: list[str]) -> bool:
    header: list[int] = []
    for fields in filter(None, map(fields_of, lines)):
        if not are_numbers(fields):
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


def read_wall_list(lines: list[str], name: str) -> Features:
    rows = read_rows(lines, name, "wall", "x1 y1 x2 y2")
    places, typed = list(rows), list(rows.values())
    walls = np.array(typed, np.float64)
    large = np.argwhere(np.abs(walls) >= WHOLE_LIMIT).tolist()
    words = ((places[row] - 1, typed[row][column]) for row, column in large)
    misreadings = misreadings_of(words, by_line(name))
    return Features.of_rows(walls, Source(np.array(places), name), "decimal", misreadings)
