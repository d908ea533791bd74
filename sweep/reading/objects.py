"""Whatever a caller passes as segments, and the reading that a run will use."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from sweep.model.errors import InputError
from sweep.model.features import Features, Source, z_and_m
from sweep.model.numbers import Misreadings, Reading, check_reading, refuse_misread, to_floats
from sweep.model.segments import Segments, segments_of

_SHAPES = "segments are shaped (n, 4) or (n, 2, 2); for polylines, use Segments.from_lines"


def as_segments(source: Any) -> Segments:
    return source if isinstance(source, Segments) else segments_of(_as_features(source))


def reading_for(segments: Segments, numbers: Reading | None) -> Reading:
    reading = segments.numbers if numbers is None else check_reading(numbers)
    refuse_misread(segments.misreadings, reading)
    return reading


def is_geo(source: Any) -> bool:
    """Whether this is a geo object, or a sequence of them, or of WKT or WKB."""
    items = source if isinstance(source, Sequence) else ()
    first = next((item for item in items if item is not None and item is not np.nan), None)
    return _is_one(source) or _is_one(first) or isinstance(first, str | bytes)


def _is_one(source: Any) -> bool:
    # Asking the type spares a GeoDataFrame the work of building its mapping.
    has_own = "__geo_interface__" in getattr(source, "__dict__", ())
    return has_own or hasattr(type(source), "__geo_interface__") or isinstance(source, Mapping)


def _as_features(source: Any) -> Features:
    # The commonest inputs are spared the questions below, which cost more than a small query.
    is_rows = type(source) in (list, tuple) and (not source or type(source[0]) in (tuple, list))
    if is_rows or (type(source) is np.ndarray and source.dtype.kind in "fiu"):
        return _from_numbers(source)
    if isinstance(source, str | os.PathLike):
        raise InputError(f"{source!s:.80} is a name or text, not segments; open it with sweep.read")
    is_frame = hasattr(source, "index") and hasattr(source, "crs")
    is_stream = hasattr(type(source), "__arrow_c_stream__") and not hasattr(source, "__array__")
    is_table = is_frame or is_stream or hasattr(source, "columns")
    # NumPy would take an iterator, or each row of a series of objects, for a single object.
    is_array = hasattr(source, "__array__") and getattr(source, "ndim", 2) != 1
    if not is_frame and _is_one(source):
        source, is_table = [source], False
    elif isinstance(source, Iterable) and not (is_table or is_array):
        source = list(source)
    if not (is_table or is_geo(source)):
        return _from_numbers(source)
    from sweep.reading.formats import frames  # Plain numbers need none of the readers.

    if not is_table:
        return frames.from_geo(source)
    if is_frame:
        return frames.from_geopandas(source)
    table = frames.as_arrow(source) if is_stream else source
    return _from_numbers(table) if frames.goes_by_position(table) else frames.from_table(table)


def _from_numbers(source: Any) -> Features:
    misreadings: Misreadings = {}
    rows = to_floats(source, misreadings, _SHAPES)
    columns = {}
    if rows.shape[1:] in ((2, 3), (2, 4)):
        rows, columns = rows[:, :, :2], z_and_m(rows.reshape(-1, rows.shape[2]))
    if rows.shape[1:] not in ((4,), (2, 2)) and rows.shape != (0,):
        raise InputError(f"got the shape {rows.shape}, but {_SHAPES}")
    places = Source(np.arange(len(rows)))
    return Features.of_rows(rows.reshape(-1, 4), places, "binary", misreadings, columns)
