"""A caller's geo objects as segments: Shapely geometries, mappings and GeoPandas frames."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sweep.model.crs import system_name
from sweep.model.features import Features
from sweep.model.labels import choose_labels
from sweep.model.segments import Segments
from sweep.model.source import Source


def is_geo(source: Any) -> bool:
    """Whether this is a geo object, or a sequence or array of them."""
    if _is_one(source):
        return True
    holds_objects = getattr(source, "dtype", None) == np.dtype(object) and source.ndim == 1
    is_geometry_array = hasattr(source, "crs") and hasattr(source, "dtype")
    if isinstance(source, Sequence) or holds_objects or is_geometry_array:
        return _is_one(next((item for item in source if item is not None), None))
    return False


def from_geo(source: Any) -> Segments:
    """One geo object, or a sequence of them, with one feature for each geometry."""
    features = Features(lambda position: f"feature {position}")
    if hasattr(source, "index") and hasattr(source, "crs"):
        for geometry in source.geometry:
            features.add(geometry)
        return features.segments(_frame_source(source), "binary")
    for item in [source] if _is_one(source) else source:
        features.add(item)
    attributes = features.attributes()
    labels = choose_labels(attributes, np.arange(len(features)))
    return features.segments(Source(labels, "", attributes, features.crs), "binary")


def _is_one(source: Any) -> bool:
    # Asking the type spares a GeoDataFrame the work of building its mapping.
    return (
        hasattr(type(source), "__geo_interface__")
        or "__geo_interface__" in getattr(source, "__dict__", ())
        or isinstance(source, Mapping)
    )


def _frame_source(frame: Any) -> Source:
    """The index, other columns and coordinate system of a GeoDataFrame or GeoSeries."""
    attributes = {
        str(name): np.where(column.isna(), None, column.to_numpy(object))
        for name, column in (frame.items() if frame.ndim == 2 else ())
        if column.dtype.name != "geometry"
    }
    labels = frame.index.to_numpy()
    if labels.dtype != np.int64:
        labels = np.array([str(label) for label in frame.index], object)
    return Source(labels, "", attributes, None if frame.crs is None else _frame_system(frame.crs))


def _frame_system(crs: Any) -> str | None:
    if code := crs.to_authority():
        return system_name(":".join(code))
    try:
        # The form in which files give a system that has no code.
        return system_name(crs.to_wkt("WKT1_GDAL"))
    except RuntimeError:
        return system_name(crs.to_wkt())
