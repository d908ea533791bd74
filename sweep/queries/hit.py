"""Each path's first contact with a wall, in its direction of travel."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby
from typing import Any

import numpy as np

from sweep.model.arrays import Ints, Lists, changes, distinct_pairs
from sweep.model.columns import Columns
from sweep.model.inputs import as_segments
from sweep.model.kinds import KINDS, Case
from sweep.model.numbers import ExactPoint, Point, Reading, exact_point, rounded
from sweep.model.segments import Segments
from sweep.model.table import Column, Table
from sweep.queries.find import find
from sweep.queries.pair import pair_of
from sweep.queries.records import Records
from sweep.queries.run import LIMIT, Progress
from sweep.queries.scene import Scene, set_scene
from sweep.queries.tables import coordinate_columns, make_table


@dataclass(frozen=True)
class Contact:
    """Where a path first meets a wall. Paths and walls are each numbered in their own input."""

    path: int
    """The position of the path's feature."""
    segment: int
    wall: int
    """The position of the wall's feature."""
    wall_segment: int
    case: Case
    exact_point: ExactPoint
    t: Fraction
    """How far along `segment` the point is, from 0 to 1."""
    distance: float
    """The length of the path up to the point."""

    @property
    def point(self) -> Point:
        return rounded(self.exact_point)


class Contacts(Records[Contact]):
    """One `Contact` for each path that has one, in the order of the paths."""

    def __init__(self, _records: list[Contact], _segments: Segments, _first_path: int) -> None:
        super().__init__(_records, _segments)
        self._first_path = _first_path  # its segment in _segments, where the walls come first

    def _table(self, keep: Sequence[str] = (), exact: bool = False) -> Table:
        segments = self._segments
        numbers = np.array([(c.segment, c.wall_segment) for c in self], np.int64).reshape(-1, 2)
        features = segments.features[numbers + np.array([self._first_path, 0])]
        points = np.array([c.point for c in self]).reshape(-1, 2)
        # Each column names its own input, so one file a side needs no file names.
        labels = np.concatenate([source.labels.astype(object) for source in segments._sources])
        if len(segments._sources) > 2:
            labels = segments._labels
        columns: dict[str, Column] = {
            **coordinate_columns(points, [[c.exact_point] for c in self] if exact else None),
            "path": labels[features[:, 0]],
            "wall": labels[features[:, 1]],
            "case": np.array([c.case.name for c in self], object),
            "segment": numbers[:, 0],
            "wall_segment": numbers[:, 1],
            "t": np.array([str(c.t) for c in self], object)
            if exact
            else np.array([float(c.t) for c in self]),
            "distance": np.array([c.distance for c in self]),
        }
        rows = np.arange(len(self) + 1)
        shapes, owners = Lists(points, rows), Lists(features.ravel(), 2 * rows)
        return make_table("contacts", columns, shapes, "contact", owners, segments, keep, exact)


def hit(
    walls: Any,
    paths: Any,
    *,
    numbers: Reading | None = None,
    workers: int | Executor = 1,
    limit: int | None = LIMIT,
    progress: Progress | None = None,
) -> Contacts:
    """Each path's first contact with a wall. Grazing, sliding along and starting on one count.

    Where a path meets several walls at once, the contact names the first of them in the input.
    """
    walls = as_segments(walls)
    scene = set_scene(walls, numbers, against=as_segments(paths))
    suspects = _suspects(scene, find(scene, KINDS, workers, limit, progress), len(walls))
    contacts = []
    for segment, pairs in groupby(suspects.tolist(), lambda pair: pair[0]):
        t, wall, case, point = min(_meeting(scene, segment, wall) for _, wall in pairs)
        contacts.append(
            Contact(
                int(scene.segments.features[segment]) - walls._feature_count,
                segment - len(walls),
                int(walls.features[wall]),
                wall,
                case,
                point,
                t,
                _distance(scene.segments, segment, rounded(point)),
            )
        )
    return Contacts(contacts, scene.segments, len(walls))


def _suspects(scene: Scene, found: Columns, wall_count: int) -> Ints:
    """Pairs of a path's first segment to meet a wall, and the walls that it may meet first."""
    moving = found.members.values >= wall_count
    members, rows = found.members.values[moving], found.members.rows[moving]
    coordinates = scene.segments.coordinates[members]
    heading = np.where(coordinates[:, :2] <= coordinates[:, 2:], 1.0, -1.0)
    # Along a segment both of these grow, and rounding keeps their order.
    progress = np.fmin(found.points[rows] * heading, found.ends[rows] * heading)
    order = np.lexsort((*progress.T, members))
    members, rows, progress = members[order], rows[order], progress[order]
    first = np.flatnonzero(changes(scene.segments.paths[members]))
    place = np.cumsum(changes(members, *progress.T))
    earliest = np.isin(place, place[first])
    # The walls in one result are met at once, and the first of them leads its row.
    walls = found.members.values[found.members.offsets[rows[earliest]]]
    return distinct_pairs(members[earliest], walls)


def _meeting(scene: Scene, segment: int, wall: int) -> tuple[Fraction, int, Case, ExactPoint]:
    """Where a segment first meets a wall: t comes first, so that the earliest sorts first."""
    x1, y1, x2, y2 = row = scene.segments.coordinates[segment].tolist()
    pair = pair_of(row, scene.segments.coordinates[wall].tolist(), scene.numbers)
    start, end = exact_point((x1, y1), scene.numbers), exact_point((x2, y2), scene.numbers)
    point = pair.exact_end if pair.exact_end and end < start else pair.exact_point
    assert point is not None
    axis = 0 if x1 != x2 else 1
    return (point[axis] - start[axis]) / (end[axis] - start[axis] or 1), wall, pair.case, point


def _distance(segments: Segments, segment: int, point: Point) -> float:
    first = segments._path_offsets[segments.paths[segment]]
    corners = [*segments.coordinates[first : segment + 1, :2].tolist(), point]
    return sum(map(math.dist, corners, corners[1:]))
