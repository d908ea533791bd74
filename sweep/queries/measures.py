"""Where a point is along a feature, and the angle between two segments. These decide nothing."""

from functools import cached_property

import numpy as np
from librt.vecs import vec
from mypy_extensions import i64

from sweep.crs.distances import degree_lengths, ground_steps, is_geographic, plane_steps
from sweep.crs.names import WGS84, degrees_per_unit
from sweep.crs.reprojecting import as_answered, moved
from sweep.engine.sphere import unit_vectors
from sweep.geometry.runs import running_sums
from sweep.model.arrays import Floats, Ints, Lists, changes, offsets_of, ranges
from sweep.model.scene import Scene
from sweep.model.segments import Segments
from sweep.queries.interpolation import parameters_of, safe_scale
from sweep.queries.through import ends_of, tangents

_WGS84_ECCENTRICITY_SQUARED = 0.0066943799901413165


def step_lengths(starts: Floats, ends: Floats, segments: Segments, sphere: bool = False) -> Floats:
    """From each start to its end, which lie among `segments`, in the units of the answer.

    In longitude and latitude, which `sphere` implies, a step is the geodesic of the ellipsoid.
    """
    shown, starts, ends = as_answered(segments), moved(segments, starts), moved(segments, ends)
    if len(starts) and (is_geographic(shown) or (sphere and shown is segments)):
        return ground_steps(shown.crs or WGS84, starts, ends)
    return plane_steps(starts, ends)


def lengths_of(lines: Lists, segments: Segments | None = None) -> Floats:
    """The length of each line: by `step_lengths`, or with no segments in the plane."""
    ends = lines.values[:-1], lines.values[1:]
    steps = np.append(plane_steps(*ends) if segments is None else step_lengths(*ends, segments), 0)
    steps[lines.offsets[1:] - 1] = 0.0  # the step from one line's end to the next one's start
    with np.errstate(over="ignore"):
        return np.add.reduceat(steps, lines.offsets[:-1])


class Measures:
    """One serves all the batches of an answer, so that no feature is measured twice."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene

    def parameters(self, ids: Ints, points: Floats) -> Floats:
        """How far along its segment each point is, from 0 to 1."""
        coordinates = ends_of(self.scene, ids)
        if not self.scene.sphere:
            return parameters_of(coordinates, points)
        # Half the angle to each end, seen from the globe's centre.
        at, *ends = map(unit_vectors, (points, *np.hsplit(coordinates, 2)))
        before, after = (np.arctan2(*np.linalg.norm([at - end, at + end], axis=1)) for end in ends)
        t: Floats = np.divide(before, before + after, out=np.zeros(len(ids)), where=before > 0)
        return t

    def angles(self, a: Ints, b: Ints, points: Floats) -> Floats:
        """From 0 to 90 degrees, on the ground. NaN where a segment has length zero."""
        (rx, ry), (sx, sy) = self._directions(a, points), self._directions(b, points)
        cross, dot = np.abs(rx * sy - ry * sx), np.abs(rx * sx + ry * sy)
        return np.where(cross + dot > 0, np.degrees(np.arctan2(cross, dot)), np.nan)

    def along(self, ids: Ints, points: Floats) -> Floats:
        """The length of each segment's feature, from its start to a point on that segment."""
        segments = self.scene.segments
        features = np.sort(segments.features[ids[np.isnan(self._before[ids])]])
        self._measure(features[changes(features)])
        starts = segments.coordinates.take(ids, axis=0)[:, :2]
        with np.errstate(over="ignore"):
            return self._before[ids] + step_lengths(starts, points, segments, self.scene.sphere)

    @cached_property
    def _before(self) -> Floats:
        """The length of each segment's feature up to its start; NaN until that is measured."""
        return np.full(len(self.scene.segments), np.nan)

    def _measure(self, features: Ints) -> None:
        segments = self.scene.segments
        starts, stops = segments.features.searchsorted([features, features + 1])
        self._before[starts] = 0
        counts = stops - starts - 1
        ids = ranges(starts, counts)
        tails, heads = np.hsplit(segments.coordinates.take(ids, axis=0), 2)
        steps = step_lengths(tails, heads, segments, self.scene.sphere)
        self._before[ids + 1] = running_sums(vec[float](steps), vec[i64](offsets_of(counts)))

    def _directions(self, ids: Ints, points: Floats) -> Floats:
        """East and north, scaled so that their products neither overflow nor vanish."""
        coordinates = ends_of(self.scene, ids)
        if self.scene.sphere:
            steps = tangents(coordinates, points)
        else:
            steps = np.subtract(*np.hsplit(coordinates * safe_scale(coordinates), 2))
            if is_geographic(segments := self.scene.segments):
                # The Earth's ellipsoids differ too little to matter to an angle.
                latitudes = points[:, 1] * degrees_per_unit(segments.crs)
                steps[:, 0] *= np.divide(*degree_lengths(1, _WGS84_ECCENTRICITY_SQUARED, latitudes))
        _, exponents = np.frexp(np.maximum(*np.abs(steps).T))
        scaled: Floats = np.ldexp(steps.T, -exponents)
        return scaled
