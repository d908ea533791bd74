"""`--crs` and `--assume-crs`, through pyproj.

Reading reprojects every vertex, and keeps the former coordinates. That bends a map slightly: a
vertex that lay on a segment now lies beside it. So a query takes inputs of one CRS back to it with
`in_own_crs`, sweeps them there, and has its answer `moved`.
"""

from collections import ChainMap
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sweep.crs import names
from sweep.crs.names import WGS84, degrees_per_unit, kind_of, same_plane, short_name, to_pyproj
from sweep.model.arrays import Floats, Values
from sweep.model.errors import InputError, error_at, warn
from sweep.model.features import UNPROJECTED, Features, Geometries, Source, Z
from sweep.model.segments import Segments, concatenate, segments_of

UTM, NO_CRS = "utm", "none"

# ---- The options


def checked_crs(crs: object, option: str) -> str | None:
    """An option's value as text. It may be anything that pyproj takes for a CRS."""
    if crs is None:
        return None
    text = str(crs.to_wkt() if hasattr(crs, "to_wkt") else crs).strip()
    if (option, text.lower()) in (("--crs", UTM), ("--assume-crs", NO_CRS)):
        return text.lower()
    if not ((known := to_pyproj(text, f"{option}: ")).is_geographic or known.is_projected):
        raise InputError(f"{option}: {text:.60} is a {known.type_name}, which has no x and y")
    return text


def may_be_degrees(coordinates: Floats) -> bool:
    """Longitudes may run to 360, and rounding may carry a vertex just past a pole."""
    x, y = coordinates[:, 0::2], coordinates[:, 1::2]
    return not len(x) or (max(x.max(), -x.min()) < 361 and max(y.max(), -y.min()) < 91)


def with_assumed_crs(
    features: Features, assumed: str | None, reprojecting: bool, only_geojson: bool
) -> Features:
    """Give a file that names no CRS the assumed one, or else the one that its format implies.

    Beside a file of another format, a projected CRS is meant for that one: GeoJSON whose numbers
    can be degrees then stays in WGS 84.
    """
    source, implied = features.source, features.source.implied_degrees
    if source.crs:  # A bare SRID is read as EPSG's, but it may be ESRI's.
        source = source if "[" in source.crs else replace(source, crs=names.crs_name(source.crs))
    elif assumed == NO_CRS:
        source = replace(source, implied_degrees=False, lon_lat=False)
    elif assumed and (only_geojson or not implied or kind_of(assumed) != "projected"):
        source = replace(source, crs=_name(assumed), implied_degrees=False)
    elif implied and (assumed or reprojecting):
        source = replace(source, crs=WGS84, implied_degrees=False)
    if reprojecting and not source.crs and len(features.geometries.vertices):
        cause = "it names no coordinate system to reproject from; give one with --assume-crs"
        raise error_at(source.name, None, cause)
    return replace(features, source=source)


def warn_if_not_assumed(assumed: str | None, sources: Sequence[Source]) -> None:
    if not assumed or not all(source.crs for source in sources):
        return
    if assumed == NO_CRS or not any(same_plane(str(each.crs), assumed) for each in sources):
        cause = f"{sources[0].name} is in {short_name(sources[0].crs)}"
        warn(f"--assume-crs is for inputs with no CRS, and is not used: {cause}")


def _name(crs: str) -> str:
    return names.crs_name_of(to_pyproj(crs)) or crs


# ---- Moving points


def _images(points: Floats, from_crs: str, to_crs: str, guess: bool = True) -> Floats:
    """Infinity where a point has none. Equal points have equal images."""
    if (transformer := names.transformer(from_crs, to_crs, guess, points.shape[1] > 2)) is None:
        return points + np.inf
    with names.offline():
        images: Floats = np.column_stack(transformer.transform(*points.T))
    return images + 0.0


def transformed(points: Floats, from_crs: str, to_crs: str) -> Floats:
    """Rows x, y and any further columns, which stay as they are. So do rows of NaN."""
    images, given = points.astype(float), ~np.isnan(points[:, 0])
    images[given, :2] = _images(points[given, :2], from_crs, to_crs)
    if (lost := given & ~np.isfinite(images[:, :2]).all(axis=1)).any():
        raise InputError(_no_image(points[lost.argmax()], from_crs, to_crs))
    return images


def plane_steps(starts: Floats, ends: Floats, unit: float = 1) -> Floats:
    with np.errstate(over="ignore"):
        lengths: Floats = np.hypot(ends[:, 0] - starts[:, 0], ends[:, 1] - starts[:, 1]) * unit
    return lengths


def outermost(points: Floats) -> Floats:
    return points[[*points.argmin(axis=0), *points.argmax(axis=0)] if len(points) else []]


def _no_image(point: Floats, from_crs: str, to_crs: str) -> str:
    way = f"from {short_name(from_crs)} to {short_name(to_crs)}"
    return f"({point[0]:.15g}, {point[1]:.15g}) cannot be projected {way}"


# ---- Sweeping in the input's own CRS


def in_own_crs(layers: Sequence[Segments]) -> list[Segments] | None:
    """The layers as they were before `--crs`, if it took them all from one other CRS."""
    if not any(source.reprojected_from for layer in layers for source in layer.sources):
        return None
    origins = {
        source.reprojected_from
        for layer in layers
        for source, geometries in zip(layer.sources, layer.geometries, strict=True)
        if len(geometries.vertices)
    }
    origin, target = next(iter(origins), None), str(layers[0].crs)
    is_shared = origin and all(other and same_plane(other, origin) for other in origins)
    if not (origin and is_shared) or same_plane(origin, target):
        return None
    return [layer.unprojected or _unprojected(layer, origin, target) for layer in layers]


def _unprojected(layer: Segments, origin: str, target: str) -> Segments:
    vertices = [lines.columns.get(UNPROJECTED, lines.vertices) for lines in layer.geometries]
    own = _redrawn(layer, vertices, crs=origin, reprojected_from=None, answer_crs=target)
    own.reprojected = layer
    return own


def _redrawn(layer: Segments, vertices: Sequence[Floats], **known: Any) -> Segments:
    """The layer with other vertices for each of its files, and these fields in their sources."""
    files = (
        Features(replace(lines, vertices=own), replace(source, **known), layer.numbers)
        for source, lines, own in zip(layer.sources, layer.geometries, vertices, strict=True)
    )
    return concatenate(list(map(segments_of, files)))


def answer_crs(segments: Segments) -> str | None:
    """The CRS that an answer about these segments is moved to, if it is moved."""
    return segments.sources[0].answer_crs


def moved(segments: Segments, points: Floats) -> Floats:
    """Points among the swept segments, as the answer gives them. See `transformed`."""
    crs = answer_crs(segments)
    return transformed(points, str(segments.crs), crs) if crs else points


def as_answered(segments: Segments) -> Segments:
    """The same features in the answer's coordinates."""
    if not (crs := answer_crs(segments)):
        return segments
    if len(segments.layers) == 2:
        return Segments.of_layers(*map(as_answered, segments.layers))
    if segments.reprojected is None:
        vertices = [moved(segments, lines.vertices) for lines in segments.geometries]
        segments.reprojected = _redrawn(segments, vertices, crs=crs, answer_crs=None)
    return segments.reprojected


# ---- Reprojecting a file


def reproject(features: Features, crs: str) -> Features:
    source, parsed, name = features.source, features.geometries, _name(crs)
    note = f"in {crs if '[' in name else name:.40}"
    known = replace(source, crs=name, notes=(*source.notes, note))
    if not source.crs:
        return replace(features, source=known)
    columns: dict[str, Values] = {UNPROJECTED: parsed.vertices}
    if Z in parsed.columns and names.height_axis(source.crs) and names.height_axis(name):
        columns[Z] = _heights(source, parsed, name)
    lines = replace(parsed, columns=ChainMap(columns, parsed.columns))  # type: ignore[arg-type]
    if not same_plane(source.crs, name):
        lines = replace(lines, vertices=_vertices_in(source, parsed, name))
        _refuse_unknown_shift(source, parsed.vertices, name)
        if kind_of(name) == "projected":  # In degrees, a query refuses the jump if it matters.
            _refuse_seam(source, parsed, lines.vertices, name)
        # A maze's rows and a drawing's page say nothing of the new coordinates.
        known = replace(known, grid=None, sheet=None, y_down=False)
    return Features(lines, replace(known, reprojected_from=source.crs), features.numbers)


def _vertices_in(source: Source, parsed: Geometries, crs: str) -> Floats:
    """The images of the vertices, if each has one."""
    origin, points = str(source.crs), parsed.vertices
    images = _images(points, origin, crs)
    lost = ~np.isfinite(images)
    if kind_of(origin) == "geographic":
        degrees = np.abs(points) * degrees_per_unit(origin)
        # Mercator sends a pole to infinity, but rounding leaves it a finite, if distant, image.
        lost[:, 1] |= (degrees[:, 1] == 90) & (np.abs(images[:, 1]) > 2e8)
        lost |= degrees >= (361, 91)
    if lost.any():
        cause = _no_image(points[vertex := int(lost.argmax()) // 2], origin, crs)
        raise InputError(f"{feature_at(source, parsed, vertex)}: {cause}")
    return images


def feature_at(source: Source, parsed: Geometries, vertex: int) -> str:
    """For a message."""
    return f'{source.name or "an input"}, feature "{source.labels[parsed.owner_of(vertex)]}"'


def _heights(source: Source, parsed: Geometries, crs: str) -> Floats:
    """Z in the new CRS, where both say how they measure heights."""
    points = np.column_stack([parsed.vertices, np.nan_to_num(z := parsed.column(Z))])
    if np.isinf(heights := _images(points, str(source.crs), crs, guess=False)[:, 2]).any():
        cause = f"PROJ cannot convert its heights to those of {short_name(crs)}"
        raise error_at(source.name, None, f"{cause}; give --crs a system with no heights")
    return np.where(np.isnan(z), z, heights)


def _refuse_unknown_shift(source: Source, points: Floats, crs: str) -> None:
    """PROJ chooses a shift for each point, by the boxes in which they are valid, or applies none.

    So the points at the edges of the data are tried, and an even sample of the rest.
    """
    sample = np.vstack([outermost(points), points[:: len(points) // 2000 + 1]])
    strict, lenient = (_images(sample, str(source.crs), crs, guess) for guess in (False, True))
    if not np.allclose(strict, lenient, rtol=1e-9):
        raise InputError(
            f"{source.name}: PROJ knows no datum shift here from {short_name(source.crs)} to "
            f"{short_name(crs)}, and without one places may be off by hundreds of metres; name "
            "both by their EPSG codes, give --crs on the input's own datum, or install PROJ's grid"
        )


_TEAR = 1000  # in the projection's metres or feet. It decides a refusal, and never an answer.
_HALVINGS = 32  # These leave a centimetre of the equator.


def _refuse_seam(source: Source, parsed: Geometries, images: Floats, crs: str) -> None:
    """Refuse a segment that the projection tears in two. Longitudes go the short way round.

    Each is halved again and again, keeping the half whose image is longer. If the image of the last
    tiny piece is still long, the piece spans the seam.
    """
    origin, unit = str(source.crs), degrees_per_unit(source.crs)
    ids = np.delete(np.arange(len(images)), np.cumsum(parsed.counts) - 1)
    # Each row is x and y, and then their image.
    tails, heads = (np.hstack([parsed.vertices[at], images[at]]) for at in (ids, ids + 1))
    left = plane_steps(tails[:, 2:], heads[:, 2:]) > _TEAR
    if kind_of(origin) == "geographic":
        turns = np.round((heads[:, 0] - tails[:, 0]) * unit / 360)
        heads[:, 0] -= turns * 360 / unit
        at_a_pole = np.abs(tails[:, 1] + heads[:, 1]) * unit > 179.98  # one point, however drawn
        left = (left | (turns != 0)) & ~at_a_pole
    for _ in range(_HALVINGS):
        if not left.any():
            return
        middles = ((tails := tails[left]) + (heads := heads[left])) / 2
        middles[:, 2:], ids = _images(middles[:, :2], origin, crs), ids[left]
        first, second = (plane_steps(ends[:, 2:], middles[:, 2:]) for ends in (tails, heads))
        longer = np.maximum(first, second)
        # Where both halves have images of about one length, the segment is only stretched.
        left = np.isfinite(longer) & (longer > _TEAR) & (longer > 1.1 * np.minimum(first, second))
        tails, heads = np.where((first > second)[:, None], tails, heads), middles
    for vertex in ids[left][:1]:
        cause = f"it crosses the seam of {short_name(crs)}; choose a CRS centred on the data"
        raise InputError(f"{feature_at(source, parsed, vertex)}: {cause}, such as --crs utm")


# ---- Choosing a UTM zone

# This far from its central meridian, at the equator, UTM stretches lengths by 1%.
_UTM_REACH = 8.3


def extent(features: Features) -> Floats:
    """In WGS 84, the outermost rows of longitude, longitude from 0 to 360, and latitude."""
    if not len(features.geometries.vertices):
        return np.empty((0, 3))
    longitudes, latitudes = _vertices_in(features.source, features.geometries, WGS84).T
    return outermost(np.column_stack([(longitudes + 180) % 360 - 180, longitudes % 360, latitudes]))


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
