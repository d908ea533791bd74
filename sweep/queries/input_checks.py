"""Warnings and refusals for input whose exact answer is probably not the one that was meant."""

from collections.abc import Sequence

import numpy as np

from sweep.crs.names import degrees_per_unit, in_degrees, is_projected, kind_of, short_name
from sweep.model.arrays import Ints, offsets_of
from sweep.model.errors import InputError, warn
from sweep.model.features import Source
from sweep.model.messages import counted
from sweep.model.segments import Box, Segments, bounds_of
from sweep.queries.groups import Repeated, Same, terms_of


def refuse_degrees_beside_metres(layers: Sequence[Segments]) -> None:
    """Refuse GeoJSON that names no CRS beside projected input, if the two lie apart.

    Such a file is in degrees by its standard. But many are saved in a projected CRS without saying
    so, and one that overlaps the projected input is taken for one of those.
    """
    sources = [source for layer in layers for source in layer.sources]
    if not any(s.implied_degrees and not s.crs for s in sources):
        return
    if not any(is_projected(source.crs) for source in sources):
        return
    boxes = [pair for layer in layers for pair in _boxes_by_source(layer)]
    projected = [(source, box) for source, box in boxes if is_projected(source.crs)]
    for source, box in boxes:
        unnamed = source.implied_degrees and not source.crs
        if unnamed and projected and all(_apart(box, other) for _, other in projected):
            other = projected[0][0]
            raise InputError(
                f"{source.name or 'an input'} names no coordinate system, so it is in degrees, but "
                f"{other.name or 'another'} is in {short_name(other.crs)} and they lie apart; "
                "bring them into one CRS with --crs"
            )


def warn_if_layers_apart(first: Segments, second: Segments) -> None:
    """Only for files and maps. Plain arrays, such as a game's car and walls, often lie apart."""
    if all(any(s.name or s.crs for s in layer.sources) for layer in (first, second)):
        one, other = first.bounds, second.bounds
        if one and other and _apart(one, other):
            warn(
                f"{_extent(first, one)} and {_extent(second, other)} lie wholly apart, so nothing "
                "can meet; are they in one coordinate system?"
            )


def warn_if_no_shared_group(first: Ints, second: Ints) -> None:
    if len(first) and len(second) and not np.isin(first, second).any():
        warn("the two layers share no value of the attribute, so nothing can meet")


def check_for_sphere(segments: Segments) -> None:
    """Refuse a CRS that is not in degrees, and warn of edges that are no great circles."""
    for source in segments.sources:
        crs, name = source.crs, source.name or "an input"
        if crs and (kind_of(crs) in ("projected", "other") or degrees_per_unit(crs) != 1):
            raise InputError(
                f"--sphere takes longitude and latitude in degrees, but {name} is in "
                f"{short_name(crs)}; leave out --sphere, or add --crs EPSG:4326"
            )
        if source.ellipsoidal_edges:
            warn(
                f"{name} has edges that follow the ellipsoid, taken as great circles; those stray "
                "from them by up to 0.7 m on an edge of 100 km, and 70 m on one of 1,000 km"
            )


def warn_if_not_planar(layer: Segments) -> None:
    """Warn of edges that are declared spherical, and of segments across the date line."""
    sources = layer.sources
    way_out = "find and check follow great circles with --sphere"
    for source in sources:
        if source.spherical_edges:
            warn(f"{source.name or 'an input'} has spherical edges, taken as straight; {way_out}")
    # A file that says nothing of its units may be a game level. It gets the warning only if it
    # looks just like a map: within ±180, and with a jump from one side nearly to the other.
    unknown = all(s.name and not (s.crs or s.y_down or s.grid or s.notes) for s in sources)
    widest = 180 if in_degrees(sources) else 340 if unknown else np.inf
    if widest == np.inf or not (bounds := layer.bounds):
        return
    unit = degrees_per_unit(layer.crs)
    west, south, east, north = bounds
    longitude, latitude = max(-west, east) * unit, max(-south, north) * unit
    if longitude > (360 if widest == 180 else 180) or latitude > 90.001:
        return
    if len(wide := layer.wide):
        x1, y1, x2, y2 = layer.coordinates[wide].T * unit
        along_a_pole = (np.minimum(y1, y2) > 89.99) | (np.maximum(y1, y2) < -89.99)
        if len(jumps := wide[(np.abs(x2 - x1) > widest) & ~along_a_pole]):
            label = layer.label_values[layer.features[jumps[0]]]
            warn(
                f"the longitude jumps by more than 180° in {counted(len(jumps), 'segment')}, first "
                f'in feature "{label}", and in the plane those run the long way round; {way_out}'
            )


def _boxes_by_source(layer: Segments) -> list[tuple[Source, Box]]:
    sources = layer.sources
    firsts = offsets_of(np.array([len(source.labels) for source in sources]))[1:-1]
    parts = np.split(layer.coordinates, np.searchsorted(layer.features, firsts))
    boxes = [bounds_of(part) for part in parts]
    return [(source, box) for source, box in zip(sources, boxes, strict=True) if box]


def _apart(a: Box, b: Box) -> bool:
    return a[2] < b[0] or b[2] < a[0] or a[3] < b[1] or b[3] < a[1]


def _extent(layer: Segments, box: Box) -> str:
    name = ", ".join(source.name or "an input" for source in layer.sources)
    return f"{name} (x {box[0]:g} to {box[2]:g}, y {box[1]:g} to {box[3]:g})"


def warn_if_same_varies(segments: Segments, same: Same | None) -> None:
    if isinstance(same, str | Repeated):
        for name, _ in terms_of(same, segments.attribute_names):
            if segments.has_vertex_column(name):
                warn(f'"{name}" changes along a path, and --same goes by its first row alone')
