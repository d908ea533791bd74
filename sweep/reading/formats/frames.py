"""The tables and geometries that a caller passes: of pandas, Arrow, GeoPandas and Shapely."""

import re
from collections.abc import Sequence
from functools import lru_cache
from numbers import Number
from typing import Any

import numpy as np

from sweep.crs.names import crs_name_of
from sweep.model.arrays import Values
from sweep.model.errors import InputError, require
from sweep.model.features import Deferred, Features, Geometries, Source, feature_error
from sweep.model.segments import has_m
from sweep.reading.formats import column_roles, geoarrow, wkb
from sweep.reading.formats.geojson import FeatureParser, is_collection
from sweep.reading.formats.table import TableOptions, find_features, parse_cells, tracks_among

_FROM_PYTHON = TableOptions(numbers="binary")
_AXIS = re.compile(r"(?<![a-z])(?:(x[se]?|lon|lng|longitude)|y[se]?|lat|latitude)(?![a-z])")


def from_geo(items: Sequence[Any]) -> Features:
    """One feature for each geometry."""
    kinds = {(kind.__module__[:7], kind.__name__) for kind in set(map(type, items))}
    # WKB is the faster way to read these. It has no LinearRing, and takes a NaN point as empty.
    if all(home == "shapely" and name.endswith(("LineString", "Polygon")) for home, name in kinds):
        parsed = wkb.parse([item.wkb for item in items], feature_error)
        return Features.of(parsed, Source(np.arange(len(items))), "binary")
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


def from_geopandas(frame: Any) -> Features:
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


def as_arrow(table: Any) -> Any:
    return require("pyarrow", "gis", "reading an Arrow table").table(table)


def from_table(frame: Any) -> Features:
    if not hasattr(frame, "iloc"):
        return geoarrow.from_arrow(as_arrow(frame))
    # The index of pandas is a column too if it has a name, or repeats as that of paths does.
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


def goes_by_position(table: Any) -> bool:
    """Four columns of numbers do, if their names say no more than that, and nothing against it."""
    names = tuple(map(str, getattr(table, "column_names", None) or table.columns))
    if len(names) != 4 or not _allow_x_y_x_y(names):
        return False
    return all(isinstance(cell, Number) for cell in np.asarray(table)[:1].flat)


@lru_cache
def _allow_x_y_x_y(names: tuple[str, ...]) -> bool:
    for roles in column_roles.by_header(names, None):
        return roles.coordinates == (0, 1, 2, 3) and not column_roles.are_degrees(names, roles)
    axes = ["x" if found[1] else "y" for name in names if (found := _AXIS.search(name.lower()))]
    return len(axes) < 4 or axes == [*"xyxy"]
