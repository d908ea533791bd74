"""Whatever a caller passes as segments, and the reading that a run will use."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from sweep.crs.names import crs_name_of
from sweep.model.arrays import Values
from sweep.model.errors import InputError, require
from sweep.model.features import Deferred, Features, Geometries, Source, feature_error, z_and_m
from sweep.model.numbers import Misreadings, Reading, check_reading, refuse_misread, to_floats
from sweep.model.segments import Segments, has_m, segments_of
from sweep.reading.formats import wkb
from sweep.reading.formats.geoarrow import from_arrow
from sweep.reading.formats.geojson.objects import FeatureParser
from sweep.reading.labels import labelled


def is_geo(source: Any) -> bool:
    """Whether this is a geo object, or a sequence or array of them."""
    if _is_one(source):
        return True
    holds_objects = getattr(source, "dtype", None) == np.dtype(object) and source.ndim == 1
    is_geometry_array = hasattr(source, "crs") and hasattr(source, "dtype")
    if isinstance(source, Sequence) or holds_objects or is_geometry_array:
        return _is_one(next((item for item in source if item is not None), None))
    return False


def from_geo(source: Any) -> Features:
    """One geo object, or a sequence of them, with one feature for each geometry."""
    if hasattr(source, "index") and hasattr(source, "crs"):
        return Features.of(_frame_geometries(source.geometry), _frame_source(source), "binary")
    items = [source] if _is_one(source) else source
    if all(map(_is_shapely_line_or_area, set(map(type, items)))):
        with suppress(InputError):  # The parser below says more of a coordinate that is at fault.
            parsed = wkb.parse((item.wkb for item in items), feature_error)
            return Features.of(parsed, Source(np.arange(len(items))), "binary")
    parser = FeatureParser(feature_error, from_text=False)
    for item in items:
        parser.add(item)
    known = Source(np.arange(len(parser)), "", parser.attributes(), parser.crs)
    return Features.of(parser.geometries(), labelled(known), "binary")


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


def _values(column: Any) -> Values:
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
    if _is_arrow(source):
        table = require("pyarrow", "gis", "reading an Arrow table").table(source)
        if (features := from_arrow(table)) is not None:
            return features
        _refuse_other_order(table.column_names)
        source = np.asarray(table)
    if not is_geo(source) and _needs_listing(source):
        source = list(source)
    if is_geo(source):
        return from_geo(source)
    _refuse_other_order([str(name) for name in getattr(source, "columns", ())])
    return _from_numbers(source)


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


def _is_arrow(source: Any) -> bool:
    """Whether this is a table that offers itself through Arrow, and may hold geometry."""
    if not hasattr(type(source), "__arrow_c_stream__") or hasattr(source, "iloc"):
        return False
    if not hasattr(source, "__array__"):
        return True
    # What NumPy can take needs no pyarrow, unless a column holds more than a number.
    return bool(re.search("binary|list|struct|extension", str(getattr(source, "schema", "")), re.I))


def _needs_listing(source: Any) -> bool:
    """Whether NumPy would take this collection, or each row of it, for a single object."""
    if hasattr(source, "__array__"):
        return getattr(source, "dtype", None) == np.dtype(object) and source.ndim == 1
    return isinstance(source, Iterable) and not isinstance(source, Sequence | Mapping)


def _refuse_other_order(names: list[str]) -> None:
    """A table's columns go by position, which must not contradict their names."""
    axes = "".join(
        axis for name in names for axis, word in _AXES.items() if re.search(word, name.lower())
    )
    if len(names) == len(axes) == 4 and axes != "xyxy":
        raise InputError(
            f"the columns are {', '.join(names)}; select them in the order x1, y1, x2, y2"
        )


def reading_for(segments: Segments, numbers: Reading | None) -> Reading:
    reading = segments.numbers if numbers is None else check_reading(numbers)
    refuse_misread(segments.misreadings, reading)
    return reading
