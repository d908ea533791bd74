"""`--crs` and `--assume-crs`: every input in one coordinate system, through pyproj."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from sweep.crs.names import (
    WGS84,
    crs_name_of,
    degrees_per_unit,
    offline,
    same_plane,
    short_name,
    to_pyproj,
)
from sweep.model.arrays import Bools, Floats, Ints
from sweep.model.errors import InputError, error_at, warn
from sweep.model.features import UNPROJECTED, Features, Geometries, Source
from sweep.model.messages import counted
from sweep.model.summed_warnings import Summable

# Where a projection tears the map: along its seam, and at a pole that it sends to infinity.
#
# The sizes here tell a tear from a stretch. They decide a warning or a refusal, never an answer.


Projection: TypeAlias = Callable[[Floats], Floats]

_TEAR = 1000  # in the projection's metres or feet
_HALVINGS = 32  # These leave a centimetre of the equator.


def at_infinity(degrees: Floats, images: Floats, project: Projection) -> Bools:
    """Which points are poles that the projection sends to infinity, as Mercator does.

    Rounding gives such a pole a finite image, but a step of a centimetre moves that image far.
    """
    polar: Bools = np.abs(degrees[:, 1]) == 90
    beside = project(degrees[polar] * (1, 1 - 1e-9))
    polar[polar] = _apart(images[polar], beside) > 1000 * _TEAR
    return polar


def across_seam(rows: Floats, images: Floats, project: Projection, in_degrees: bool) -> Ints:
    """The segments that the projection tears in two.

    Each is halved again and again, keeping the half whose image is longer. If the image of the last
    tiny piece is still long, the piece spans the seam. `rows` and `images` hold each segment's
    ends, before and after projection. Longitudes go the short way round.
    """
    long = _apart(images[:, :2], images[:, 2:]) > _TEAR
    if in_degrees:
        long |= np.abs(rows[:, 2] - rows[:, 0]) > 180
        long &= np.abs(rows[:, 1] + rows[:, 3]) < 179.98  # A pole is one point, however drawn.
    ids = np.flatnonzero(long)
    rows, images = rows[ids], images[ids]
    if in_degrees:
        rows[:, 2] -= 360 * np.round((rows[:, 2] - rows[:, 0]) / 360)
    for _ in range(_HALVINGS):
        middles = (rows[:, :2] + rows[:, 2:]) / 2
        seen = project(middles)
        first, second = _apart(images[:, :2], seen), _apart(seen, images[:, 2:])
        longer = np.maximum(first, second)
        # Where both halves have images of about one length, the segment is only stretched.
        left = np.isfinite(longer) & (longer > _TEAR) & (longer > 1.1 * np.minimum(first, second))
        moves = np.repeat(np.column_stack([first <= second, first > second]), 2, axis=1)
        rows = np.where(moves, np.tile(middles, 2), rows)[left]
        images, ids = np.where(moves, np.tile(seen, 2), images)[left], ids[left]
    return ids


def _apart(one: Floats, other: Floats) -> Floats:
    distances: Floats = np.hypot(*(one - other).T)
    return distances


_SAMPLE = 2000  # points at which the datum shift is examined


class Transformation:
    """Each point's image depends on that point alone, so equal points stay equal."""

    def __init__(self, pyproj: Any, origin: Any, target: Any) -> None:
        self._target, self._refusal = target, pyproj.exceptions.ProjError
        self._make = partial(pyproj.Transformer.from_crs, origin, target, always_xy=True)
        self._transformer = self._make()

    def __call__(self, points: Floats) -> Floats:
        """A point that has no image gives infinity."""
        return np.column_stack(self._transformer.transform(*points.T))

    def is_ballpark(self, points: Floats) -> bool:
        """Whether PROJ knows no shift between the datums at some of these points, and applies none.

        It chooses an operation for each point, by the boxes in which they are valid. So the points
        at the edges of the data are tried, and an even sample of the rest.
        """
        if not len(points):
            return False
        edges = [*points.argmin(axis=0), *points.argmax(axis=0)]
        sample = np.vstack([points[edges], points[:: len(points) // _SAMPLE + 1]])
        try:
            strict = self._make(allow_ballpark=False)
        except self._refusal:
            return True
        # The tolerance is a millimetre on the Earth, in any unit. It decides only a warning.
        images = np.column_stack(strict.transform(*sample.T))
        millimetre = 1.6e-10 if self._target.is_geographic else 1e-3
        unit = self._target.axis_info[0].unit_conversion_factor
        return not np.allclose(self(sample), images, rtol=0, atol=millimetre / unit)


@contextmanager
def transformation(from_crs: str, to_crs: str, name: str) -> Iterator[Transformation]:
    """In x and y alone. `name` is the input to name in an error."""
    target = to_pyproj(to_crs).to_2d()
    with offline() as pyproj:
        try:
            made = Transformation(pyproj, to_pyproj(from_crs).to_2d(), target)
        except (InputError, pyproj.exceptions.ProjError) as error:
            raise error_at(name, None, f"cannot be reprojected: {error!s:.200}") from None
        yield made


UTM = "utm"

# This far from its central meridian, at the equator, UTM stretches lengths by 1%.
_UTM_REACH = 8.3


def checked_crs(crs: object, option: str) -> str | None:
    """An option's value as text. It may be anything that pyproj takes for a CRS."""
    if crs is None:
        return None
    text = str(crs.to_wkt() if hasattr(crs, "to_wkt") else crs).strip()
    if option == "--crs" and text.lower() == UTM:
        return UTM
    try:
        known = to_pyproj(text)
    except InputError as error:
        raise InputError(f"{option}: {error}") from None
    if not (known.is_geographic or known.is_projected):
        raise InputError(f"{option}: {text:.60} is a {known.type_name}, which has no x and y")
    return text


def may_be_degrees(coordinates: Floats) -> bool:
    """Longitudes may run to 360, and rounding may carry a vertex just past a pole."""
    x, y = coordinates[:, 0::2], coordinates[:, 1::2]
    return not len(x) or (max(x.max(), -x.min()) < 361 and max(y.max(), -y.min()) < 91)


def with_assumed_crs(features: Features, assumed: str | None, reprojecting: bool) -> Features:
    """Give a file that names no CRS the one that its format implies, or the assumed one."""
    source = features.source
    if source.crs or not (assumed or reprojecting):
        return features
    if source.implied_degrees:
        crs: str | None = WGS84
    elif assumed:
        crs = _name(assumed)
    elif len(features.geometries.vertices):
        cause = "it names no coordinate system to reproject from; give one with --assume-crs"
        raise error_at(source.name, None, cause)
    else:
        return features
    return replace(features, source=replace(source, crs=crs, implied_degrees=False))


def warn_if_not_assumed(assumed: str | None, sources: Sequence[Source]) -> None:
    named = [source for source in sources if source.crs]
    if assumed and named and not any(same_plane(str(each.crs), assumed) for each in named):
        warn(
            "--assume-crs is for inputs with no CRS, and is not used: "
            f"{named[0].name} is in {short_name(named[0].crs)}"
        )


def _name(crs: str) -> str:
    return crs_name_of(to_pyproj(crs)) or crs


def reproject(features: Features, crs: str) -> Features:
    """Each vertex's image depends on that vertex alone, so equal vertices stay equal."""
    source = features.source
    name = _name(crs)
    note = f"in {crs if '[' in name else name:.40}"
    known = replace(source, crs=name, lon_lat=False, notes=(*source.notes, note))
    if not source.crs or same_plane(source.crs, crs):
        return replace(features, source=known)
    parsed = features.geometries
    with transformation(source.crs, crs, source.name) as project:
        # `split` cuts where lines meet before they move, so the former coordinates are kept.
        columns = ChainMap({UNPROJECTED: parsed.vertices}, parsed.columns)  # type: ignore[arg-type]
        moved = replace(
            parsed, vertices=_transformed(source, parsed, crs, project), columns=columns
        )
        warnings = [_of_ballpark(source, name)] if project.is_ballpark(parsed.vertices) else []
        if to_pyproj(crs).is_projected:  # In degrees, a query warns of the jump if it matters.
            warnings += _seam_warnings(source, name, parsed, moved, project)
    for message in warnings:
        warn(message)
    # A maze's rows and a drawing's page say nothing of the new coordinates.
    known = replace(known, grid=None, sheet=None, y_down=False)
    known = replace(known, warnings=(*known.warnings, *warnings), reprojected_from=source.crs)
    return Features.of(moved, known, features.numbers)


def reproject_points(points: Floats, from_crs: str, to_crs: str) -> Floats:
    """As `reproject`, for bare points that lie among features which it has accepted."""
    with transformation(from_crs, to_crs, "the input") as project:
        moved = project(points)
    if (lost := ~np.isfinite(moved).all(axis=1)).any():
        x, y = points[lost.argmax()]
        raise InputError(f"({x:.15g}, {y:.15g}) {_no_image(from_crs, to_crs)}")
    return moved


def _no_image(from_crs: str, to_crs: str) -> str:
    return f"cannot be projected from {short_name(from_crs)} to {short_name(to_crs)}"


def _of_ballpark(source: Source, crs: str) -> str:
    return (
        f"{source.name}: PROJ knows no datum shift here from {short_name(source.crs)} to "
        f"{short_name(crs)}, and applies none, so places may be off by hundreds of metres; "
        "name both by their EPSG codes, or install PROJ's grid for the area"
    )


def _seam_warnings(
    source: Source, crs: str, parsed: Geometries, moved: Geometries, project: Transformation
) -> list[str]:
    """One warning if the projection tears any segment, or else none."""
    starts = np.delete(np.arange(len(parsed.vertices)), np.cumsum(parsed.counts) - 1)
    rows, images = (
        np.hstack([s.vertices[starts], s.vertices[starts + 1]]) for s in (parsed, moved)
    )
    unit, geographic = degrees_per_unit(source.crs), to_pyproj(str(source.crs)).is_geographic
    torn = across_seam(rows * unit, images, lambda at: project(at / unit), geographic)
    if not len(torn):
        return []
    label = source.labels[parsed.owner_of(starts[torn[0]])]
    return [Summable(partial(_of_seam, source.name, short_name(crs), label=label), len(torn))]


def _of_seam(name: str, crs: str, count: int, label: object) -> str:
    return (
        f"{name}: the seam of {crs} cuts {counted(count, 'segment')}, first in "
        f'feature "{label}", and those now run across the whole map; '
        "choose a CRS that is centred on the data, such as --crs utm"
    )


def extent(features: Features) -> Floats:
    """In WGS 84, the least and the greatest of: longitude, longitude from 0 to 360, latitude."""
    if not len(features.geometries.vertices):
        return np.empty((0, 3))
    source = features.source
    with transformation(str(source.crs), WGS84, source.name) as project:
        longitudes, latitudes = _transformed(source, features.geometries, WGS84, project).T
    columns = (longitudes + 180) % 360 - 180, longitudes % 360, latitudes
    return np.array([list(map(np.min, columns)), list(map(np.max, columns))])


def utm_zone(extents: Iterable[Floats]) -> str:
    """The zone of the middle of all the inputs, which may lie across the date line."""
    rows = np.concatenate([np.empty((0, 3)), *extents])
    if not len(rows):
        return "EPSG:32631"  # With nothing to project, any zone will do.
    middles, spans = (rows.max(axis=0) + rows.min(axis=0)) / 2, np.ptp(rows, axis=0)
    # Longitudes from 0 to 360 span less if the data lies across the date line.
    way = int(spans[1] < spans[0] - 1)
    zone = int((middles[way] + 180) // 6) % 60 + 1
    off_centre = abs((middles[way] - (6 * zone - 183) + 180) % 360 - 180)
    lowest = max(rows[:, 2].min(), -rows[:, 2].max(), 0)
    if (off_centre + spans[way] / 2) * np.cos(np.radians(lowest)) > _UTM_REACH:
        warn(
            f"the input spans {spans[way]:.0f}° of longitude, so UTM zone {zone} stretches lengths "
            "by over 1% at its edges; name a CRS for the whole area with --crs"
        )
    return f"EPSG:{(32600 if middles[2] >= 0 else 32700) + zone}"


def _transformed(source: Source, parsed: Geometries, crs: str, project: Transformation) -> Floats:
    """The images of the vertices, if each has one."""
    moved, origin = project(parsed.vertices), str(source.crs)
    lost, cause = ~np.isfinite(moved).all(axis=1), _no_image(origin, crs)
    if to_pyproj(origin).is_geographic:
        unit = degrees_per_unit(origin)
        degrees = parsed.vertices * unit
        if not may_be_degrees(degrees):
            lost = (np.abs(degrees) >= (361, 91)).any(axis=1)
            cause = f"is no longitude and latitude, as {short_name(origin)} requires"
        elif not lost.any():
            lost = at_infinity(degrees, moved, lambda at: project(at / unit))
    if lost.any():
        vertex = int(lost.argmax())
        label, (x, y) = source.labels[parsed.owner_of(vertex)], parsed.vertices[vertex]
        raise InputError(f'{source.name}, feature "{label}": ({x:.15g}, {y:.15g}) {cause}')
    return moved
