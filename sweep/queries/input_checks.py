"""Where the layers of a query lie: in which coordinates, and in the plane or on the sphere."""

import math
from collections.abc import Sequence
from itertools import compress, pairwise

import numpy as np

from sweep.crs.distances import is_geographic
from sweep.crs.names import degrees_per_unit, in_degrees, kind_of, refuse_mixed_crs, short_name
from sweep.crs.reprojecting import feature_at, in_own_crs, may_be_degrees
from sweep.model.arrays import Ints
from sweep.model.errors import InputError, warn
from sweep.model.features import UNPROJECTED, Source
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
    cause = "" if plane or sphere else max(map(_why_on_sphere, own or layers))
    if cause and not has_sphere:
        way_out = "add --plane to take segments as straight"
        raise InputError(f"{cause}, but this run has no sphere; {way_out}")
    if sphere or cause:
        if own and (cause or (moves_answer and _counts_degrees(own[0].crs))):
            layers = own
        for source in (source for layer in layers for source in layer.sources):
            _refuse_for_sphere(source, cause)
        return layers, True
    if own and moves_answer and not any(len(_jumps(layer)) for layer in own):
        layers = own
    for layer in () if plane else layers:
        for feature in layer.labels_at(layer.features[_jumps(layer)[:1]]):
            way_out = "--sphere to go the short way round, or " if has_sphere else ""
            instead = "" if has_sphere else ", as this run has no --sphere; or add --crs utm"
            raise InputError(
                f'{_names(layer)}, feature "{feature}": the longitude jumps by more than 180°; '
                f"add {way_out}--plane to go the long way{instead}"
            )
    # Plain arrays, such as a game's car and walls, often lie apart.
    if len(layers) == 2 and all(any(s.name or s.crs for s in one.sources) for one in layers):
        _warn_if_apart(*layers)
    return layers, False


def deciding_segments(layer: Segments) -> Ints:
    """The few segments from which, with the bounds, `place` decides as it does from all."""
    if not (len(layer) and is_geographic(layer)):
        return np.arange(0)
    return np.union1d(np.abs(np.diff(layer.coordinates[:, ::2])).argmax(), layer.wide)


# ---- Plane or sphere


def _why_on_sphere(layer: Segments) -> str:
    """A table or a track gives places, and does not say what lies between them."""
    for source, lines in zip(layer.sources, layer.geometries, strict=True):
        if source.spherical_edges:
            return f"{_name(source)} says that its edges follow the globe"
        if not (source.lon_lat and (box := layer.bounds)):
            continue
        if not (origin := source.reprojected_from) and box[2] - box[0] <= _LONG_STEP:
            continue
        if _counts_degrees(origin or layer.crs) and (origin or is_geographic(layer)):
            # Rounding keeps a step from 2.4 to 4.4 at two degrees.
            longitudes = lines.columns.get(UNPROJECTED, lines.vertices)[:, 0]
            is_long = np.abs(np.diff(longitudes)).round(12) > _LONG_STEP
            is_long[np.cumsum(lines.counts)[:-1] - 1] = False  # from one path to the next
            if is_long.any():
                feature = feature_at(source, lines, int(is_long.argmax()))
                return (
                    f"{feature}: a step of over {_LONG_STEP}° of longitude follows a great circle"
                )
    return ""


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


def _counts_degrees(crs: str | None) -> bool:
    """As far as its name tells."""
    return not crs or (kind_of(crs) in ("geographic", None) and degrees_per_unit(crs) == 1)


def _refuse_for_sphere(source: Source, cause: str) -> None:
    """`cause` says why the sphere was chosen, unless the user asked for it."""
    if not _counts_degrees(source.crs):
        raise InputError(
            f"{cause and f'{cause}, and '}the sphere needs degrees, but {_name(source)} is in "
            f"{short_name(source.crs)}; use --crs EPSG:4326, or --plane for straight lines"
        )
    if source.ellipsoidal_edges and cause:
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
    units = [(one.name, one.sheet.unit) for one in sources if one.sheet and one.sheet.unit]
    for (first, unit), (second, other) in pairwise(units):
        if not math.isclose(unit, other, rel_tol=1e-4):
            cause = f"{first} has {unit:g} mm to a unit, and {second} has {other:g}"
            raise InputError(f"{cause}; export both in one unit")
    # An array is taken to be in the CRS of what it is used with.
    unnamed = [not one.crs and bool(one.name or one.implied_degrees) for one in sources]
    if not (any(unnamed) and (named := next((one for one in sources if one.crs), None))):
        return
    boxes = [bounds_of(lines.vertices) for layer in layers for lines in layer.geometries]
    others = [box for source, box in zip(sources, boxes, strict=True) if source.crs and box]
    for source, box in compress(zip(sources, boxes, strict=True), unnamed):
        if box and others and all(_apart(box, other) for other in others):
            degrees = may_be_degrees(np.array([box]))
            if kind_of(str(named.crs)) == ("projected" if degrees else "geographic"):
                assume = "" if source.implied_degrees else "name its own with --assume-crs, and "
                raise InputError(
                    f"{_name(source)} names no coordinate system, and "
                    f"{'seems to be' if degrees else 'is not'} in degrees, but {_name(named)} is "
                    f"in {short_name(named.crs)}; {assume}choose one for both with --crs"
                )


def _warn_if_apart(first: Segments, second: Segments) -> None:
    if first.bounds and second.bounds and _apart(first.bounds, second.bounds):
        extent = "{0} (x {1:g} to {3:g}, y {2:g} to {4:g})".format
        warn(
            f"{extent(_names(first), *first.bounds)} and {extent(_names(second), *second.bounds)} "
            "lie wholly apart, so nothing can meet; are they in one coordinate system?"
        )


def warn_if_no_shared_group(first: Ints, second: Ints) -> None:
    if len(first) and len(second) and not np.isin(first, second).any():
        warn("the two layers share no value of the attribute, so nothing can meet")


def _apart(a: Box, b: Box) -> bool:
    return a[2] < b[0] or b[2] < a[0] or a[3] < b[1] or b[3] < a[1]


def _name(source: Source) -> str:
    return source.name or "an input"


def _names(layer: Segments) -> str:
    return f"{', '.join(map(_name, layer.sources)):.200}"
