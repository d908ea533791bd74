"""Whatever a caller passes as segments, and the reading that a run will use."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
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
from sweep.reading.formats.geojson import FeatureParser, is_collection
from sweep.reading.formats.table import TableOptions, find_features, parse_cells, tracks_among

_FROM_PYTHON = TableOptions(numbers="binary")
_SHAPES = "segments are shaped (n, 4) or (n, 2, 2); for polylines, use Segments.from_lines"
_AXIS = re.compile(r"(?<![a-z])(?:(x[se]?|lon|lng|longitude)|y[se]?|lat|latitude)(?![a-z])")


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
    return _is_one(source) or _is_one(first) or column_roles.is_geometry(first)


def _is_one(source: Any) -> bool:
    # Asking the type spares a GeoDataFrame the work of building its mapping.
    has_own = "__geo_interface__" in getattr(source, "__dict__", ())
    return has_own or hasattr(type(source), "__geo_interface__") or isinstance(source, Mapping)


def _as_features(source: Any) -> Features:
    # The commonest inputs are spared the questions below, which cost more than a small query.
    is_tuples = type(source) is list and source and type(source[0]) is tuple
    if is_tuples or (type(source) is np.ndarray and source.dtype.kind == "f"):
        return _from_numbers(source)
    if isinstance(source, str | os.PathLike):
        raise InputError(f"{source!s:.80} is a name or text, not segments; open it with sweep.read")
    if hasattr(source, "index") and hasattr(source, "crs"):
        return _from_geopandas(source)
    if _is_one(source):
        return _from_geo([source])
    if hasattr(type(source), "__arrow_c_stream__") and not hasattr(source, "__array__"):
        source = require("pyarrow", "gis", "reading an Arrow table").table(source)
    if hasattr(source, "columns") and not _goes_by_position(source):
        return _from_pandas(source) if hasattr(source, "iloc") else from_arrow(source)
    # NumPy would take an iterator, or each row of a series of objects, for a single object.
    is_array = hasattr(source, "__array__") and getattr(source, "ndim", 2) != 1
    if isinstance(source, Iterable) and not (is_array or isinstance(source, Sequence)):
        source = list(source)
    return _from_geo(source) if is_geo(source) else _from_numbers(source)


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


def _from_geo(items: Sequence[Any]) -> Features:
    """One feature for each geometry."""
    kinds = {(kind.__module__[:7], kind.__name__) for kind in set(map(type, items))}
    # WKB is the faster way to read these. It has no LinearRing, and takes a NaN point as empty.
    if all(home == "shapely" and name.endswith(("LineString", "Polygon")) for home, name in kinds):
        items = [item.wkb for item in items]
    if any(isinstance(item, str | bytes) for item in items):
        cells = np.fromiter((item if item == item else None for item in items), object)
        parsed = parse_cells(cells, feature_error)
        table = Source(np.arange(len(cells)), crs=crs_name_of(parsed.crs))
        return find_features(table, feature_error, _FROM_PYTHON, parsed)
    # Shapely's geometries stay objects, since their mappings do not tell M from Z.
    items = [
        it if hasattr(it, "geom_type") else getattr(it, "__geo_interface__", it) for it in items
    ]
    parser = FeatureParser(feature_error)
    parser.add([one for it in items for one in (it["features"] if is_collection(it) else [it])])
    if parser.unread:
        raise InputError(parser.unread[0])
    parsed = parser.geometries(list(filter(is_collection, items)))
    table = Source(np.arange(parser.count), "", parser.attributes.columns(), parsed.crs)
    return find_features(table, feature_error, _FROM_PYTHON, parsed)


def _from_geopandas(frame: Any) -> Features:
    """A GeoDataFrame or GeoSeries. Its index gives the labels."""
    series, labels = frame.geometry, frame.index.to_numpy()
    if labels.dtype != np.int64:
        labels = np.array([str(label) for label in frame.index], object)
    table = Source(labels, "", _columns(frame), crs_name_of(frame.crs))
    # Lines with only x and y come as one array, and other geometry by way of WKB.
    if not (series.has_z.any() or has_m(series)) and (series.array.geom_type == "LineString").all():
        vertices = series.reset_index(drop=True).get_coordinates().to_numpy(np.float64)
        counts = np.asarray(series.count_coordinates(), np.int64)
        parsed = Geometries.of_lines(vertices, counts, np.arange(len(series))).checked(
            feature_error
        )
    else:
        parsed = wkb.parse(series.to_wkb().to_numpy(object, na_value=None), feature_error)
    tracks = tracks_among(table, parsed, feature_error, _FROM_PYTHON)
    return tracks or Features.of(parsed, table, "binary")


def _from_pandas(frame: Any) -> Features:
    """Its index is a column too if it has a name, or repeats as that of paths does."""
    if any(frame.index.names) or not frame.index.is_unique:
        names = [name or str(at + 1) for at, name in enumerate(frame.index.names)]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    table = Source(np.arange(len(frame)), "", _columns(frame))
    return find_features(table, feature_error, _FROM_PYTHON)


def _columns(frame: Any) -> Deferred:
    """Copies, since the frame may change."""
    named = frame.items() if frame.ndim == 2 else ()
    left_out = "geometry" if hasattr(frame, "crs") else None
    return Deferred({str(k): v.copy() for k, v in named if v.dtype.name != left_out}, _values)


def _values(column: Any) -> Values:
    values: Values = np.asarray(column)
    if values.dtype.kind in "iuf" and not column.isna().any():
        return values
    return np.where(column.isna(), np.array(None), column.to_numpy(object))


def _goes_by_position(table: Any) -> bool:
    """Four columns of numbers do, if their names say no more than that, and nothing against it."""
    names = [str(name) for name in getattr(table, "column_names", None) or table.columns]
    if len(names) != 4 or not all(isinstance(cell, Number) for cell in np.asarray(table)[:1].flat):
        return False
    for roles in column_roles.by_header(names, None):
        return roles.coordinates == (0, 1, 2, 3) and not column_roles.are_degrees(names, roles)
    axes = ["x" if found[1] else "y" for name in names if (found := _AXIS.search(name.lower()))]
    return len(axes) < 4 or axes == [*"xyxy"]
