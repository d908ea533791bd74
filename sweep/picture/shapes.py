"""The shapes to draw: the input's lines, fitted to a frame or bent into arcs."""

import numpy as np

from sweep.model.arrays import Floats, Ints, Lists, offsets_of
from sweep.model.segments import Segments
from sweep.model.table import latitude_at, within_the_map


def polylines(segments: Segments) -> Lists:
    """The vertices of each path. A zero-length segment has its one vertex twice."""
    return _chained(segments.coordinates, segments.path_offsets)


def _chained(segments: Floats, offsets: Ints) -> Lists:
    """Rows x1, y1, x2, y2 as polylines, each of the rows from one offset up to the next."""
    vertices = np.insert(segments[:, :2], offsets[1:], segments[offsets[1:] - 1, 2:], axis=0)
    return Lists(vertices, offsets + np.arange(len(offsets)))


def path_features(segments: Segments) -> Ints:
    """The feature of each path."""
    return segments.features[segments.path_offsets[:-1]]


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
    offsets = np.arange(len(steps) + 1)
    for _ in range(_MOST_ROUNDS):
        bent, thirds = _bent(steps, tolerance)
        if not len(bent):
            break
        counts = 1 + 2 * np.bincount(bent, minlength=len(steps))
        steps, moved = np.repeat(steps, counts, axis=0), offsets_of(counts)
        for i, points in enumerate(thirds):
            steps[moved[bent] + i, 2:] = steps[moved[bent] + i + 1, :2] = points
        offsets = moved[offsets]
    return _chained(steps, offsets)


def _bent(steps: Floats, tolerance: float) -> tuple[Ints, Floats]:
    """The steps that are too far from their arcs, and the points that cut those arcs in three.

    Both are tested, since an arc that crosses the equator may be an S whose midpoint lies on the
    step.
    """
    wide = np.flatnonzero(np.abs(steps[:, 2] - steps[:, 0]) > tolerance)
    x1, y1, x2, y2 = steps[wide].T
    shares = np.array([[1 / 3], [2 / 3]])
    x = x1 + shares * (x2 - x1)
    y = latitude_at(x1, y1, x2, y2, x)
    off_chord = np.abs((y - y1 - shares * (y2 - y1)) * (x2 - x1)) / np.hypot(x2 - x1, y2 - y1)
    bent = off_chord.max(axis=0) > tolerance / 2
    return wide[bent], np.stack([x, y], axis=-1)[:, bent]
