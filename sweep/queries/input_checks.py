"""Where the layers of a query lie: in which coordinates, and in the plane or on the sphere."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from sweep.crs.distances import is_geographic
from sweep.crs.names import degrees_per_unit, in_degrees, kind_of, refuse_mixed_crs, short_name
from sweep.crs.reprojecting import in_own_crs, may_be_degrees
from sweep.model.arrays import Floats, Ints, offsets_of
from sweep.model.errors import InputError, warn
from sweep.model.features import Source
from sweep.model.segments import Box, Segments, bounds_of

# Over so many degrees of longitude, a great circle strays up to 490 m from the straight line.
_LONG_STEP = 2


def place(
    layers: Sequence[Segments], *, sphere: bool, plane: bool, has_sphere: bool, moves_answer: bool
) -> tuple[Sequence[Segments], bool]:
    """The layers as they are to be swept, and whether on the sphere. See `Query` for the flags.

    Layers that `--crs` took from one coordinate system go back to it, unless only the new one can
    do what is asked: be a sphere, or join the two sides of the date line.
    """
    if sphere and plane:
        raise InputError("give --sphere or --plane, but not both")
    _refuse_misfits(layers)
    own = in_own_crs(layers)
    cause = (
        None if plane or sphere else next(filter(None, map(_why_on_sphere, own or layers)), None)
    )
    if cause and not has_sphere:
        way_out = "add --plane to take segments as straight"
        raise InputError(f"{cause}, but this run has no sphere; {way_out}")
    if sphere or cause:
        if own and (cause or (moves_answer and all(map(_is_in_degrees, own)))):
            layers = own
        for source in (source for layer in layers for source in layer.sources):
            _refuse_for_sphere(source, asked=sphere)
        return layers, True
    if own and moves_answer and not any(len(_jumps(layer)) for layer in own):
        layers = own
    for layer in () if plane else layers:
        if len(jumps := _jumps(layer)):
            way_out = "--sphere to go the short way round, or " if has_sphere else ""
            instead = "" if has_sphere else ", as this run has no --sphere; or add --crs utm"
            raise InputError(
                f"{_feature_of(layer, jumps[0])}: the longitude jumps by more than 180°; "
                f"add {way_out}--plane to go the long way{instead}"
            )
    if len(layers) == 2:
        _warn_if_apart(*layers)
    return layers, False


def deciding_segments(layer: Segments) -> Ints:
    """The few segments that `place` looks at. It decides the same from them and the bounds."""
    if not is_geographic(layer):
        return np.arange(0)
    return np.union1d(_long_steps(layer)[:1], layer.wide)


# ---- Plane or sphere


def _why_on_sphere(layer: Segments) -> str | None:
    for source in layer.sources:
        if source.spherical_edges:
            return f"{_name(source)} says that its edges follow the globe"
    if len(long := _long_steps(layer)):
        return (
            f"{_feature_of(layer, long[0])}: a step of over {_LONG_STEP}° of longitude follows "
            "a great circle"
        )
    return None


def _long_steps(layer: Segments) -> Ints:
    """Those in a table or a track, which gives places and does not say what lies between them."""
    if not (any(source.lon_lat for source in layer.sources) and _is_in_degrees(layer)):
        return np.arange(0)
    if not (bounds := layer.bounds) or bounds[2] - bounds[0] <= _LONG_STEP:
        return np.arange(0)
    # Rounding keeps a step from 2.4 to 4.4 at two degrees.
    steps = np.abs(layer.coordinates[:, 2] - layer.coordinates[:, 0]).round(12)
    long = np.flatnonzero(steps > _LONG_STEP)
    in_table = np.array([source.lon_lat for source in layer.sources])
    chosen: Ints = long[in_table[_sources_at(layer, long)]]
    return chosen


def _jumps(layer: Segments) -> Ints:
    """The segments that span over 180° of longitude, other than the map's top and bottom edge."""
    if not (in_degrees(layer.sources) and len(wide := layer.wide) and (bounds := layer.bounds)):
        return np.arange(0)
    unit = degrees_per_unit(layer.crs)
    if not may_be_degrees(np.array([bounds]) * unit):
        return np.arange(0)
    x1, y1, x2, y2 = layer.coordinates[wide].T
    span, low, high = np.abs(x2 - x1) * unit, np.minimum(y1, y2), np.maximum(y1, y2)
    along_a_pole = (low * unit > 89.99) | (high * unit < -89.99)
    along_the_frame = (span > 359.99) & ((high == bounds[1]) | (low == bounds[3]))
    jumps: Ints = wide[(span > 180) & ~along_a_pole & ~along_the_frame]
    return jumps


def _is_in_degrees(layer: Segments) -> bool:
    return is_geographic(layer) and degrees_per_unit(layer.crs) == 1


def _refuse_for_sphere(source: Source, asked: bool) -> None:
    crs = source.crs
    if crs and (kind_of(crs) in ("projected", "other") or degrees_per_unit(crs) != 1):
        raise InputError(
            f"--sphere takes longitude and latitude in degrees, but {_name(source)} is in "
            f"{short_name(crs)}; use --plane, or add --crs EPSG:4326"
        )
    if source.ellipsoidal_edges and not asked:
        raise InputError(
            f"{_name(source)} has edges that follow the ellipsoid; add --sphere for great circles, "
            "which stray by up to 70 m in 1,000 km, or --plane for straight lines"
        )


# ---- Inputs that do not fit together


def _refuse_misfits(layers: Sequence[Segments]) -> None:
    sources = [source for layer in layers for source in layer.sources]
    if len(sources) < 2:
        return
    refuse_mixed_crs(sources)
    drawings = [(one.name, one.sheet.unit) for one in sources if one.sheet and one.sheet.unit]
    for name, unit in drawings[1:]:
        first, first_unit = drawings[0]
        if not math.isclose(unit, first_unit, rel_tol=1e-4):
            raise InputError(
                f"{first} has {first_unit:g} mm to a unit, and {name} has {unit:g}; "
                "export both in one unit"
            )
    # An array is taken to be in the CRS of what it is used with.
    unnamed = [one for one in sources if not one.crs and (one.name or one.implied_degrees)]
    if unnamed and (named := next((one for one in sources if one.crs), None)):
        boxes = [pair for layer in layers for pair in _boxes(layer)]
        others = [box for source, box in boxes if source.crs]
        for source, box in boxes:
            is_unnamed = any(source is one for one in unnamed)
            if is_unnamed and others and all(_apart(box, other) for other in others):
                _refuse_another_kind(source, may_be_degrees(np.array([box])), named)


def _refuse_another_kind(unnamed: Source, degrees: bool, named: Source) -> None:
    """Refuse what looks like degrees beside a projected map, and the other way round."""
    if kind_of(str(named.crs)) == ("projected" if degrees else "geographic"):
        assume = "" if unnamed.implied_degrees else "name its own with --assume-crs, and "
        raise InputError(
            f"{_name(unnamed)} names no coordinate system, and "
            f"{'seems to be' if degrees else 'is not'} in degrees, but {_name(named)} is in "
            f"{short_name(named.crs)}; {assume}choose one for both with --crs"
        )


def _warn_if_apart(first: Segments, second: Segments) -> None:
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


def _boxes(layer: Segments) -> Iterator[tuple[Source, Box]]:
    starts = np.searchsorted(layer.features, _first_features(layer))
    parts: list[Floats] = np.split(layer.coordinates, starts[1:])
    for source, part in zip(layer.sources, parts, strict=True):
        if box := bounds_of(part):
            yield source, box


def _first_features(layer: Segments) -> Ints:
    return offsets_of(np.array([len(source.labels) for source in layer.sources]))[:-1]


def _sources_at(layer: Segments, ids: Ints) -> Ints:
    """The position among the sources of each segment's."""
    return np.searchsorted(_first_features(layer), layer.features[ids], "right") - 1


def _feature_of(layer: Segments, segment: int) -> str:
    ids = np.array([segment])
    source = layer.sources[_sources_at(layer, ids)[0]]
    return f'{_name(source)}, feature "{layer.labels_at(layer.features[ids], False)[0]}"'


def _name(source: Source) -> str:
    return source.name or "an input"


def _apart(a: Box, b: Box) -> bool:
    return a[2] < b[0] or b[2] < a[0] or a[3] < b[1] or b[3] < a[1]


def _extent(layer: Segments, box: Box) -> str:
    names = ", ".join(map(_name, layer.sources))
    return f"{names} (x {box[0]:g} to {box[2]:g}, y {box[1]:g} to {box[3]:g})"
