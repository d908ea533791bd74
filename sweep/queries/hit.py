"""Each path's first contact with a wall, in its direction of travel."""

import math
from concurrent.futures import Executor
from fractions import Fraction
from itertools import groupby
from typing import Any

import numpy as np

from sweep.engine.finding import find
from sweep.engine.run import Progress
from sweep.model.arrays import Ints, changes, distinct_pairs
from sweep.model.columns import Columns
from sweep.model.inputs import as_segments
from sweep.model.kinds import KINDS, Case
from sweep.model.limits import LIMIT
from sweep.model.numbers import ExactPoint, Point, Reading, exact_point, rounded
from sweep.model.scene import Scene
from sweep.model.segments import Segments, catalog_of, paths_of
from sweep.queries.pair import pair_of
from sweep.queries.scene import set_scene
from sweep.results.contacts import Contact, Contacts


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
                int(scene.segments.features[segment]) - catalog_of(walls).feature_count,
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
    first = paths_of(segments).offsets[segments.paths[segment]]
    corners = [*segments.coordinates[first : segment + 1, :2].tolist(), point]
    return sum(map(math.dist, corners, corners[1:]))
