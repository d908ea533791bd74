"""The shapes to draw: of the input and of a result, fitted to a frame or bent into arcs."""

import numpy as np

from sweep.model.arrays import Floats, Ints, Lists, offsets_of, ranges
from sweep.model.features import Geometries
from sweep.model.segments import Segments
from sweep.model.table import Multipart, Table, latitude_at, within_the_map


def polylines(segments: Segments) -> Lists:
    """The vertices of each path. A zero-length segment has its one vertex twice."""
    offsets = segments.path_offsets
    coordinates = segments.coordinates
    counts = np.diff(offsets)
    vertex_offsets = offsets_of(counts + 1)
    vertices = np.empty((vertex_offsets[-1], 2))
    vertices[ranges(vertex_offsets[:-1], counts)] = coordinates[:, :2]
    vertices[vertex_offsets[1:] - 1] = coordinates[offsets[1:] - 1, 2:]
    return Lists(vertices, vertex_offsets)


def path_features(segments: Segments) -> Ints:
    """The feature of each path."""
    return segments.features[segments.path_offsets[:-1]]


def drawn_shapes(table: Table) -> Multipart:
    """The rows' shapes, in the form that tells lines from polygons."""
    shapes = table.shapes
    if isinstance(shapes, Multipart):
        return shapes
    lines = Geometries.of_lines(shapes.values, shapes.counts, np.arange(len(shapes)))
    return Multipart.of(lines, len(shapes))


def fit(points: Floats, size: tuple[float, float], y_down: bool) -> Floats:
    """Move and scale points to fill a frame in width or height. Its top left corner is (0, 0)."""
    if not len(points):
        return points
    # Differences of huge coordinates overflow, so halve those. Halving tiny ones would erase them.
    factor = 0.5 if np.abs(points).max() > 1e307 else 1.0
    fitted: Floats = points * (factor, factor if y_down else -factor)
    fitted -= fitted.min(axis=0)
    if fitted.any():
        fitted /= fitted.max()
        fitted /= (fitted.max(axis=0) / size).max()
    return fitted


# ---- Arcs as curves on a plain grid of longitude and latitude. The page has the same method in
# arcs.js, since it must refine the curves as it zooms.

# Each round cuts a bent step in three. The sharpest turn, beside a pole, needs about 25.
_MOST_ROUNDS = 40


def wrapped(longitudes: Floats) -> Floats:
    """From -180 to 180. Those in that range stay as they are."""
    return np.where(np.abs(longitudes) > 180, (longitudes + 180) % 360 - 180, longitudes)


def curves(lines: Lists, tolerance: float) -> Lists:
    """One polyline within `tolerance` degrees of each arc, or two where the map parts it."""
    tails = np.flatnonzero(np.diff(lines.rows) == 0)
    arcs = np.hstack([lines.values[tails], lines.values[tails + 1]])
    arcs[:, ::2] = wrapped(arcs[:, ::2])
    steps, _ = within_the_map(arcs)
    owners = np.arange(len(steps))
    for _ in range(_MOST_ROUNDS):
        finer = _refined(steps, owners, tolerance)
        if len(finer[0]) == len(steps):
            break
        steps, owners = finer
    counts = np.bincount(owners)
    offsets = offsets_of(counts + 1)
    vertices = np.empty((offsets[-1], 2))
    vertices[ranges(offsets[:-1], counts)] = steps[:, :2]
    vertices[offsets[1:] - 1] = steps[np.cumsum(counts) - 1, 2:]
    return Lists(vertices, offsets)


def _refined(steps: Floats, owners: Ints, tolerance: float) -> tuple[Floats, Ints]:
    """Cut in three each step that is too far from its arc.

    Two points are tested, since an arc that crosses the equator may be an S whose midpoint lies
    on the step.
    """
    wide = np.flatnonzero(np.abs(steps[:, 2] - steps[:, 0]) > tolerance)
    x1, y1, x2, y2 = steps[wide].T
    shares = np.array([[1 / 3], [2 / 3]])
    x = x1 + shares * (x2 - x1)
    y = latitude_at(x1, y1, x2, y2, x)
    off_chord = np.abs((y - y1 - shares * (y2 - y1)) * (x2 - x1)) / np.hypot(x2 - x1, y2 - y1)
    bent = off_chord.max(axis=0) > tolerance / 2
    counts = np.ones(len(steps), np.int64)
    counts[wide[bent]] = 3
    firsts = offsets_of(counts)[wide[bent]]
    steps = np.repeat(steps, counts, axis=0)
    for i, points in enumerate(np.stack([x, y], axis=-1)[:, bent]):
        steps[firsts + i, 2:] = steps[firsts + i + 1, :2] = points
    return steps, np.repeat(owners, counts)
