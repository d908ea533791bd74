"""Whatever a caller passes as segments, and the reading that a run will use."""

import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from sweep.model.errors import InputError
from sweep.model.geo import from_geo, is_geo
from sweep.model.numbers import Misreadings, Reading, check_reading, refuse_misread, to_floats
from sweep.model.segments import Segments, from_rows
from sweep.model.source import Source

_SHAPES = "segments are shaped (n, 4) or (n, 2, 2); for polylines, use Segments.from_lines"


def as_segments(source: Any) -> Segments:
    if isinstance(source, Segments):
        return source
    if isinstance(source, str | os.PathLike):
        raise InputError(f"{source!s:.80} is a name or text, not segments; open it with sweep.read")
    if isinstance(source, Iterator | set | frozenset):
        source = list(source)
    if is_geo(source):
        return from_geo(source)
    misreadings: Misreadings = {}
    rows = to_floats(source, misreadings, _SHAPES)
    if rows.shape[1:] not in ((4,), (2, 2)) and rows.shape != (0,):
        raise InputError(f"got the shape {rows.shape}, but {_SHAPES}")
    return from_rows(rows.reshape(-1, 4), Source(np.arange(len(rows))), "binary", misreadings)


def reading_for(segments: Segments, numbers: Reading | None) -> Reading:
    reading = segments.numbers if numbers is None else check_reading(numbers)
    refuse_misread(segments._misreadings, reading)
    return reading
