"""Segments as polylines, and polylines fitted to a frame."""

import numpy as np

from sweep.model.arrays import Floats, Ints, Lists, offsets_of, ranges
from sweep.model.segments import Segments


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
