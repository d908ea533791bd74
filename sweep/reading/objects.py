"""Whatever a caller passes as segments, and the reading that a run will use."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from importlib.util import find_spec
from numbers import Number
from typing import Any

import numpy as np

from sweep.crs.names import crs_name_of
from sweep.model.arrays import Values
from sweep.model.errors import InputError, require
from sweep.model.features import Deferred, Features, Geometries, Source, feature_error, z_and_m
from sweep.model.numbers import Misreadings, Reading, check_reading, refuse_misread, to_floats
from sweep.model.segments import Segments, has_m, segments_of
from sweep.reading.formats import column_roles, wkb
from sweep.reading.formats.geoarrow import from_arrow
from sweep.reading.formats.geojson import FeatureParser
from sweep.reading.formats.table import TableOptions, find_features, parse_cells, tracks_among

_FROM_PYTHON = TableOptions(numbers="binary")


def is_geo(source: Any) -> bool:
    """Whether this is a geo object, or a sequence or array of them, or of WKT or WKB."""
    if _is_one(source):
        return True
    holds_objects = _holds_objects(source)
    is_geometry_array = hasattr(source, "crs") and hasattr(source, "dtype")
    if isinstance(source, Sequence) or holds_objects or is_geometry_array:
        first = next((item for item in source if item is not None and item is not np.nan), None)
        return _is_one(first) or column_roles.is_geometry(first)
    return False


def from_geo(source: Any) -> Features:
    """One geo object, or a sequence of them, with one feature for each geometry."""
    if hasattr(source, "index") and hasattr(source, "crs"):
        table, parsed = _frame_source(source), _frame_geometries(source.geometry)
        tracks = tracks_among(table, parsed, feature_error, _FROM_PYTHON)
        return tracks or Features.of(parsed, table, "binary")
    items = [source] if _is_one(source) else source
    if not {str, np.str_, bytes}.isdisjoint(map(type, items)):
        cells = [None if item != item else item for item in np.asarray(items, object).tolist()]
        parsed = parse_cells(cells, feature_error, "binary")
        table = Source(np.arange(len(cells)), crs=crs_name_of(parsed.crs))
        return find_features(table, feature_error, _FROM_PYTHON, parsed)
    if all(map(_is_shapely_line_or_area, set(map(type, items)))):
        with suppress(InputError):  # The parser below says more of a coordinate that is at fault.
            parsed = wkb.parse((item.wkb for item in items), feature_error)
            return Features.of(parsed, Source(np.arange(len(items))), "binary")
    parser = FeatureParser(feature_error, from_text=False)
    for item in items:
        parser.add(item)
    if parser.unread:
        raise InputError(parser.unread[0])
    table = Source(np.arange(parser.count), "", parser.attributes(), parser.crs)
    return find_features(table, feature_error, _FROM_PYTHON, parser.geometries())


def _holds_objects(source: Any) -> bool:
    """Whether this is a flat array or series of objects or of text."""
    return getattr(getattr(source, "dtype", None), "kind", "f") in "OUT" and source.ndim == 1


def _is_shapely_line_or_area(kind: type) -> bool:
    """WKB is the faster way to read these. It has no LinearRing, and takes a NaN point as empty."""
    name = kind.__name__.removeprefix("Multi")
    return kind.__module__.startswith("shapely.") and name in ("LineString", "Polygon")


def _is_one(source: Any) -> bool:
    # Asking the type spares a GeoDataFrame the work of building its mapping.
    return (
        hasattr(type(source), "__geo_interface__")
        or "__geo_interface__" in getattr(source, "__dict__", ())
        or isinstance(source, Mapping)
    )


def _frame_geometries(series: Any) -> Geometries:
    """Lines with only x and y come as one array, and other geometry by way of WKB."""
    is_flat = not series.has_z.any() and not has_m(series)
    if not (is_flat and (series.array.geom_type == "LineString").all()):
        return wkb.parse(series.to_wkb().to_numpy(object, na_value=None), feature_error)
    return Geometries.of_lines(
        series.reset_index(drop=True).get_coordinates().to_numpy(np.float64),
        np.asarray(series.count_coordinates(), np.int64),
        np.arange(len(series)),
    ).checked(feature_error)


def _frame_source(frame: Any) -> Source:
    """The index, other columns and coordinate system of a GeoDataFrame or GeoSeries."""
    columns = {
        str(name): column.copy()
        for name, column in (frame.items() if frame.ndim == 2 else ())
        if column.dtype.name != "geometry"
    }
    labels = frame.index.to_numpy()
    if labels.dtype != np.int64:
        labels = np.array([str(label) for label in frame.index], object)
    return Source(labels, "", Deferred(columns, _values), crs_name_of(frame.crs))


def _from_frame(frame: Any) -> Features:
    """A DataFrame. Its index is a column too if it has a name, or repeats as that of paths does."""
    columns = {str(name): _copied(frame[name]) for name in frame.columns}
    if hasattr(frame, "iloc") and (any(frame.index.names) or not frame.index.is_unique):
        for at, name in enumerate(frame.index.names):
            columns.setdefault(str(name or at + 1), frame.index.get_level_values(at))
    table = Source(np.arange(len(frame)), "", Deferred(columns, _values))
    return find_features(table, feature_error, _FROM_PYTHON)


def _copied(column: Any) -> Any:
    if getattr(column, "ndim", 1) > 1:
        raise InputError(f"several columns are called {column.columns[0]}; rename them")
    return column.copy() if hasattr(column, "isna") else np.array(column)


def _values(column: Any) -> Values:
    values: Values = np.asarray(column)
    if not hasattr(column, "isna") or (values.dtype.kind in "iuf" and not column.isna().any()):
        return values
    return np.where(column.isna(), np.array(None), column.to_numpy(object))


_SHAPES = "segments are shaped (n, 4) or (n, 2, 2); for polylines, use Segments.from_lines"
_AXES = {
    "x": r"(?<![a-z])(x[se]?|lon|lng|longitude)(?![a-z])",
    "y": r"(?<![a-z])(y[se]?|lat|latitude)(?![a-z])",
}


def as_segments(source: Any) -> Segments:
    return source if isinstance(source, Segments) else segments_of(_as_features(source))


def _as_features(source: Any) -> Features:
    # The commonest inputs are spared the questions below, which cost more than a small query.
    if (type(source) is np.ndarray and source.dtype.kind == "f") or (
        type(source) is list and source and type(source[0]) is tuple
    ):
        return _from_numbers(source)
    if isinstance(source, str | os.PathLike):
        raise InputError(f"{source!s:.80} is a name or text, not segments; open it with sweep.read")
    if source is None:
        raise InputError(f"got None, but {_SHAPES}")
    # An Arrow table needs pyarrow, unless NumPy can take it, as it can a frame of Polars.
    is_arrow = hasattr(type(source), "__arrow_c_stream__") and not hasattr(source, "iloc")
    if (
        is_arrow
        and not _is_one(source)
        and (find_spec("pyarrow") or not hasattr(source, "__array__"))
    ):
        source = require("pyarrow", "gis", "reading an Arrow table").table(source)
        if not _goes_by_position(source.column_names, source):
            return from_arrow(source)
    elif hasattr(source, "columns") and not _is_one(source):
        if not _goes_by_position([str(name) for name in source.columns], source):
            return _from_frame(source)
    elif not is_geo(source) and _needs_listing(source):
        source = list(source)
    return from_geo(source) if is_geo(source) else _from_numbers(source)


def _from_numbers(source: Any) -> Features:
    misreadings: Misreadings = {}
    rows = to_floats(source, misreadings, _SHAPES)
    columns = {}
    if rows.shape[1:] in ((2, 3), (2, 4)):
        rows, columns = rows[:, :, :2], z_and_m(rows.reshape(-1, rows.shape[2]))
    if rows.shape[1:] not in ((4,), (2, 2)) and rows.shape != (0,):
        raise InputError(f"got the shape {rows.shape}, but {_SHAPES}")
    return Features.of_rows(
        rows.reshape(-1, 4), Source(np.arange(len(rows))), "binary", misreadings, columns
    )


def _needs_listing(source: Any) -> bool:
    """Whether NumPy would take this collection, or each row of it, for a single object."""
    if hasattr(source, "__array__"):
        return _holds_objects(source)
    return isinstance(source, Iterable) and not isinstance(source, Sequence | Mapping)


def _goes_by_position(names: list[str], table: Any) -> bool:
    """Four columns of numbers do, if their names say no more than that, and nothing against it."""
    if len(names) != 4:
        return False
    for roles in column_roles.by_header(names, None):
        if roles.coordinates != (0, 1, 2, 3) or column_roles.are_degrees(names, roles):
            return False
    if len(table) and not all(isinstance(cell, Number) for cell in np.asarray(table)[0]):
        return False
    axes = "".join(
        axis for name in names for axis, word in _AXES.items() if re.search(word, name.lower())
    )
    if len(axes) == 4 and axes != "xyxy":
        raise InputError(
            f"the columns are {', '.join(names)}; select them in the order x1, y1, x2, y2"
        )
    return True


def reading_for(segments: Segments, numbers: Reading | None) -> Reading:
    reading = segments.numbers if numbers is None else check_reading(numbers)
    refuse_misread(segments.misreadings, reading)
    return reading
