"""Mazes listed as x1 y1 x2 y2, under a few shorter lines such as a count, a start and a goal."""

import math
import re

import numpy as np

from sweep.model.errors import error_at
from sweep.model.segments import Segments, from_rows
from sweep.model.source import Source

FIELD = re.compile(r"[^\s,;]+")
NUMBER = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")

_MAX_HEADER_LINES = 10


def looks_like_wall_list(lines: list[str]) -> bool:
    header: list[int] = []
    for fields in filter(None, map(_fields, lines)):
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


def read_wall_list(lines: list[str], name: str) -> Segments:
    rows = [(line, fields) for line, fields in enumerate(map(_fields, lines), 1) if fields]
    first = next((i for i, (_, row) in enumerate(rows) if len(row) == 4 and _are_numbers(row)), -1)
    if first < 0:
        cause = "found no maze; draw it with +--+, #, _ and | or box drawing, or list x1 y1 x2 y2"
        raise error_at(name, None, cause)
    while not NUMBER.fullmatch(rows[-1][1][0]):
        rows.pop()  # a caption
    rows = rows[first:]
    for line, fields in rows:
        if len(fields) != 4 or not _are_numbers(fields):
            cause = f'"{" ".join(fields):.60}" is not a wall; give four numbers, x1 y1 x2 y2'
            raise error_at(name, line, cause)
        if any(math.isinf(float(field)) for field in fields):
            raise error_at(name, line, "a number is too large for a float64; scale the maze down")
    walls = np.array([fields for _, fields in rows], np.float64)
    return from_rows(walls, Source(np.array([line for line, _ in rows]), name), "decimal")


def _fields(line: str) -> list[str]:
    return FIELD.findall(line.partition("#")[0])


def _are_numbers(fields: list[str]) -> bool:
    return all(map(NUMBER.fullmatch, fields))
