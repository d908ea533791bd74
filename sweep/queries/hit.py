"""Each path's first contact with a wall, in its direction of travel."""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import count, groupby
from typing import Any
from weakref import WeakSet

import numpy as np
from librt.vecs import vec
from mypy_extensions import i64

from sweep.crs.names import in_degrees
from sweep.crs.reprojecting import answer_crs, as_answered, moved
from sweep.engine.finding import find
from sweep.engine.run import BATCH, Progress
from sweep.engine.strips import check_workers
from sweep.index.layers import prepared_tree, rows_that_meet, tree_over, work_budget_for
from sweep.index.probes import FirstContacts, Found, first_contact
from sweep.model.arrays import Floats, Ints, Lists, changes, distinct_pairs
from sweep.model.cells import Cells
from sweep.model.columns import Columns
from sweep.model.errors import LIMIT, InputError, refuse_past
from sweep.model.kinds import KINDS, Case
from sweep.model.messages import counted
from sweep.model.numbers import ExactPoint, Misreadings, Point, Reading, exact_point, to_floats
from sweep.model.scene import Scene
from sweep.model.segments import Segments
from sweep.model.table import Table
from sweep.queries.pair import pair_of
from sweep.queries.query import Query, Same, build_scene
from sweep.queries.report import Records, coordinate_columns
from sweep.reading.objects import as_segments, reading_for

# With this many walls for each segment of the paths, most walls are not worth indexing.
_MANY_WALLS = 100
_BATCH = 1024  # a segment among tangled walls may take a millisecond
_EVENTS_FOR_A_SEGMENT = 4  # enough to sweep a scene with few crossings
_STEPS_FOR_AN_EVENT = 50  # a probe takes so many steps in the time of one event
_WORTH_WORKERS = 1_000_000  # events
_SECONDS_FOR_AN_EVENT = 2e-6
_CASES = {int(case): case for case in Case}
# Prepared walls that `build_scene` has not refused, so a game need not ask in each frame.
_passed_checks: WeakSet[Segments] = WeakSet()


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
        return float(self.exact_point[0]), float(self.exact_point[1])


class Contacts(Records[Contact]):
    """One `Contact` for each path that has one, in the order of the paths."""

    _name, _title = "contacts", "First contacts"

    def _table(self, keep: Sequence[str] = (), exact: bool = False) -> Table:
        segments = self._scene.segments
        numbers = np.array([(c.segment, c.wall_segment) for c in self], np.int64).reshape(-1, 2)
        ids = numbers + np.array([self._scene.second_layer, 0])
        features = segments.features_at(ids)
        points = np.array([c.point for c in self]).reshape(-1, 2)
        # Each column names its own input, so one file a side needs no file names.
        labels = segments.labels_at(features.ravel(), len(segments.sources) > 2).reshape(-1, 2)
        columns: dict[str, Cells] = {
            **coordinate_columns(points, [[c.exact_point] for c in self] if exact else None),
            "path": labels[:, 0],
            "wall": labels[:, 1],
            "case": np.array([c.case.name for c in self], object),
            "segment": numbers[:, 0],
            "wall_segment": numbers[:, 1],
            "t": np.array([str(c.t) if exact else c.t for c in self], object if exact else float),
            "distance": np.array([c.distance for c in self]),
        }
        rows = np.arange(len(self) + 1)
        shapes, owners = Lists(points, rows), Lists(features.ravel(), 2 * rows)
        varying = self._varying(keep, ids.ravel(), points.repeat(2, axis=0))
        return self._tabulate(columns, shapes, "contact", owners, keep, exact, varying)

    def _summary(self) -> str:
        segments = self._scene.segments
        total = counted(segments.layers[1].path_count, "path")
        unit = "; distances are in degrees" if in_degrees(segments.sources) else ""
        return f"{len(self):,} of {total} hit a wall{unit}"


def hit(
    walls: Any,
    paths: Any,
    *,
    same: Same | None = None,
    numbers: Reading | None = None,
    workers: int | Executor = 1,
    plane: bool = False,
    limit: int | None = LIMIT,
    progress: Progress | None = None,
) -> Contacts:
    """Each path's first contact with a wall. Grazing, sliding along and starting on one count.

    Where a path meets several walls at once, the contact names the first of them in the input.
    With `same`, a path meets only the walls of its own value; a list has the walls' values first.
    To ask often, `prepare` the walls.
    """
    walls = as_segments(walls)
    check_workers(workers)
    if same is None and progress is None and not plane:
        quick = _few_against_prepared(walls, paths, numbers, limit)
        if quick is not None:
            return quick
    query = Query(same=same, numbers=numbers, plane=plane, moves_answer=True)
    scene = build_scene(walls, as_segments(paths), query)
    found = _by_turns(scene, workers, progress or (lambda _done: None))
    refuse_past(limit, 2 * len(found))
    walls, paths = scene.segments.layers
    contacts = [_on_a_path(walls, paths, each, scene.numbers) for each in found]
    return Contacts(contacts, replace(scene, segments=as_answered(scene.segments)))


def _by_turns(scene: Scene, workers: int | Executor, progress: Progress) -> list[Found]:
    """The index is slow where many walls are met at once, and the sweep where many lines cross.

    So they take turns, each longer than the last, until one finishes. The index goes on from where
    it stopped, and the sweep starts again.
    """
    (walls, paths), size, groups = scene.segments.layers, len(scene.segments), scene.groups
    if groups is not None or not (tree := prepared_tree(walls)):
        few = len(walls) > _MANY_WALLS * len(paths) and rows_that_meet(walls, paths, scene.decimal)
        tree = tree_over(walls.coordinates, few[0] if few else np.arange(len(walls)), groups)
    probe = FirstContacts(tree, scene.decimal, *work_budget_for(size))
    found, events = [], _EVENTS_FOR_A_SEGMENT * size
    while probe.sent < len(paths):
        if probe.gave_up:
            waiting = partial(progress, probe.sent / len(paths))
            if (swept := by_sweep(scene, events, workers, waiting)) is not None:
                progress(1.0)
                return swept
            events *= 4
            probe.budget = _STEPS_FOR_AN_EVENT * events
        batch = slice(probe.sent, probe.sent + _BATCH)
        found += probe.follow(
            vec[float](paths.coordinates[batch].ravel()),
            vec[i64](paths.paths[batch]),
            vec[i64](() if groups is None else groups[len(walls) :][batch]),
        )
        progress(probe.sent / len(paths))
    return found


class _TooLongError(Exception):
    pass


def by_sweep(
    scene: Scene, events: int, workers: int | Executor, waiting: Callable[[], object]
) -> list[Found] | None:
    """None if it takes more than about so many events.

    Workers do not report their events, so their turn is measured by the clock and by how much
    they list. That limit is not the user's, which counts only the contacts.
    """
    workers = workers if events >= _WORTH_WORKERS else 1
    pauses, deadline = count(1), time.monotonic() + events * _SECONDS_FOR_AN_EVENT

    def pause(done: float) -> None:
        over = next(pauses) * BATCH > events if workers == 1 else time.monotonic() > deadline
        if over and done < 1:
            raise _TooLongError
        waiting()

    try:
        found = find(scene, KINDS, workers, min(2 * (events + BATCH), LIMIT), pause)
    except (_TooLongError, InputError):
        return None
    rows, wall_count, contacts = scene.segments.coordinates, len(scene.segments.layers[0]), []
    for segment, pairs in groupby(_candidates(scene, found, wall_count).tolist(), lambda p: p[0]):
        moving = rows[segment].tolist()
        places = {
            wall: first_contact(tuple(moving), tuple(rows[wall].tolist()), scene.decimal)
            for _, wall in pairs
        }
        _, wall = min((Fraction(*place[0]), wall) for wall, place in places.items())
        case = pair_of(moving, rows[wall].tolist(), scene.numbers).case
        contacts.append((segment - wall_count, wall, int(case), *places[wall]))
    return contacts


def _candidates(scene: Scene, found: Columns, wall_count: int) -> Ints:
    """Pairs of a path's first segment to meet a wall, and the walls that it may meet first."""
    moving = found.members.values >= wall_count
    members, rows = found.members.values[moving], found.members.rows[moving]
    coordinates = scene.segments.coordinates[members]
    heading = np.where(coordinates[:, :2] <= coordinates[:, 2:], 1.0, -1.0)
    # With these signs x and y both grow as the segment goes on, and rounding keeps their order.
    # An overlap is first met at whichever of its two ends is the earlier.
    progress = np.fmin(found.points[rows] * heading, found.ends[rows] * heading)
    order = np.lexsort((*progress.T, members))
    members, rows, progress = members[order], rows[order], progress[order]
    first = np.flatnonzero(changes(scene.segments.paths[members]))
    place = np.cumsum(changes(members, *progress.T))
    earliest = np.isin(place, place[first])
    # All the walls in one result are met at once. Members ascend, so the first is the lowest wall.
    walls = found.members.values[found.members.offsets[rows[earliest]]]
    return distinct_pairs(members[earliest], walls)


def _few_against_prepared(
    walls: Segments, paths: Any, numbers: Reading | None, limit: int | None
) -> Contacts | None:
    """The short way for a game's frame: a few rows against prepared walls. Otherwise None.

    Making `Segments` of the rows would take longer than the answer, so it waits for a table.
    """
    tree = prepared_tree(walls)
    if not tree or (rows := _few_rows(paths)) is None:
        return None
    if walls not in _passed_checks:
        build_scene(walls, None, Query(numbers=numbers))
        _passed_checks.add(walls)
    decimal = reading_for(walls, numbers) == "decimal"
    probe = FirstContacts(tree, decimal, *work_budget_for(len(walls) + len(rows)))
    found = probe.follow(vec[float](rows.ravel()), vec[i64](range(len(rows))), vec[i64]())
    if probe.gave_up:
        return None
    refuse_past(limit, 2 * len(found))
    contacts = [_contact(walls, each, each[0], [rows[each[0], :2].tolist()]) for each in found]
    return Contacts(contacts, partial(_scene_of, walls, rows, numbers))


def _scene_of(walls: Segments, rows: Floats, numbers: Reading | None) -> Scene:
    return build_scene(walls, rows, Query(numbers=numbers))


def _few_rows(paths: Any) -> Floats | None:
    """A copy of a short (n, 4) array or list of tuples, if both readings hold all its numbers."""
    if type(paths) is list and len(paths) <= _BATCH:
        if not all(type(row) is tuple and len(row) == 4 for row in paths):
            return None
    elif type(paths) is not np.ndarray or paths.size > 4 * _BATCH or paths.dtype.kind == "O":
        return None
    misreadings: Misreadings = {}
    rows = to_floats(paths, misreadings, "a segment is four numbers")
    return rows.copy() if rows.shape[1:] == (4,) and not misreadings else None


def _on_a_path(walls: Segments, paths: Segments, found: Found, numbers: Reading) -> Contact:
    segment, wall, case, t, x, y = found
    first = paths.paths.searchsorted(paths.paths.item(segment))
    corners = paths.coordinates[first : segment + 1, :2]
    if answer_crs(paths):
        *before, point = moved(paths, np.vstack([corners, (x[0] / x[1], y[0] / y[1])]))
        corners = np.array(before)
        x, y = (value.as_integer_ratio() for value in exact_point(point.tolist(), numbers))
    found = segment, wall, case, t, x, y
    return _contact(walls, found, paths.features.item(segment), corners.tolist())


def _contact(walls: Segments, found: Found, feature: int, corners: list[list[float]]) -> Contact:
    """`corners` are the path's vertices before the contact."""
    segment, wall, case, t, x, y = found
    return Contact(
        feature,
        segment,
        walls.features.item(wall),
        wall,
        _CASES[case],
        (Fraction(*x), Fraction(*y)),
        Fraction(*t),
        sum(map(math.dist, corners, [*corners[1:], (x[0] / x[1], y[0] / y[1])])),
    )
