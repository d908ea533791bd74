"""Junctions and dead ends: how many ways meet at a point, however the lines were drawn.

An arm of a point is a direction in which some segment leaves it. Of three arms, two belong to
segments that share only that point and are no joint, so the sweep reports every junction. It does
not report a dead end, which is the end of a path or of an overlap.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sweep.engine.finding import in_sweep_order
from sweep.engine.run import Progress
from sweep.model.arrays import Bools, Floats, Ints, Lists, changes, distinct_pairs, rank_points
from sweep.model.cells import Cells, Column
from sweep.model.columns import Columns
from sweep.model.errors import LIMIT
from sweep.model.kinds import CROSSING, ENDPOINT, KINDS, OVERLAP, TOUCH
from sweep.model.messages import counted
from sweep.model.numbers import ExactPoint, Point, Reading
from sweep.model.scene import Scene
from sweep.model.table import Table
from sweep.queries.groups import Same
from sweep.queries.intersections import (
    ByRow,
    Intersection,
    each_intersection,
    features_in,
    label_lists,
    varying_in,
)
from sweep.queries.query import Query, build_scene
from sweep.queries.question import Question
from sweep.queries.report import caption_of, coordinate_columns, make_table
from sweep.queries.through import NO_ARM, ends_of, segments_at

_MARKS = np.array(["", "dead end", "", "3 arms", "4 arms", "5+ arms"], object)


@dataclass(frozen=True)
class Junction:
    """A point with three arms or more, or a dead end, which has one."""

    arms: int
    _at: Intersection

    @property
    def point(self) -> Point:
        return self._at.point

    @property
    def exact_point(self) -> ExactPoint:
        return self._at.exact_point

    @property
    def segments(self) -> tuple[int, ...]:
        return self._at.segments

    @property
    def features(self) -> tuple[int, ...]:
        return self._at.features

    @property
    def labels(self) -> tuple[str, ...]:
        return self._at.labels

    def __repr__(self) -> str:
        return f"<{counted(self.arms, 'arm')} at {self.point}, segments {self.segments}>"


class Junctions(ByRow[Junction], Sequence[Junction]):
    """In sweep order."""

    def __init__(self, _scene: Scene, _columns: Columns, _arms: Ints) -> None:
        self._scene, self._columns, self._arms = _scene, _columns, _arms

    def __len__(self) -> int:
        return len(self._arms)

    def _at(self, rows: Ints) -> Iterator[Junction]:
        places = each_intersection(self._scene, self._columns.take(rows))
        return map(Junction, self._arms[rows].tolist(), places)

    def __repr__(self) -> str:
        return f"<Junctions: {self._summary()}>"

    def counts(self) -> dict[int, int]:
        """How many there are with each number of arms."""
        return {arms: count for arms, count in enumerate(np.bincount(self._arms).tolist()) if count}

    def _table(self, keep: Sequence[str] = (), exact: bool = False) -> Table:
        segments, found = self._scene.segments, self._columns
        features = features_in(segments, found.members)
        exact_rows = [[junction.exact_point] for junction in self] if exact else None
        columns: dict[str, Cells] = {
            **coordinate_columns(found.points, exact_rows),
            "arms": self._arms,
            "segments": Column.of_lists(found.members, " "),
            "features": label_lists(segments, features),
        }
        shapes, marks = Lists(found.points, np.arange(len(self) + 1)), _MARKS[self._arms.clip(1, 5)]
        caption = caption_of(self._scene, "Junctions", self._summary())
        table = make_table(
            "junctions",
            columns,
            shapes,
            marks,
            features,
            segments,
            keep,
            exact,
            caption,
            varying=varying_in(self._scene, keep, found),
        )
        return replace(table, sphere=self._scene.sphere)

    def _summary(self) -> str:
        counts = self.counts()
        dead = counts.pop(1, 0)
        summary = counted(sum(counts.values()), "junction")
        if counts:
            summary += (
                f" ({', '.join(f'{count:,} with {arms} arms' for arms, count in counts.items())})"
            )
        return f"{summary}, {counted(dead, 'dead end')}" if dead else summary


def junctions(
    source: Any,
    *,
    dead_ends: bool = False,
    same: Same | None = None,
    numbers: Reading | None = None,
    workers: int | Executor = 1,
    sphere: bool = False,
    plane: bool = False,
    limit: int | None = LIMIT,
    progress: Progress | None = None,
) -> Junctions:
    """Every point from which lines leave in three directions or more.

    dead_ends: add the points from which they leave in only one.
    same: lines of different groups are joined only where both have a vertex.
    The other arguments are those of `intersections`.
    """
    query = Query(
        same=same,
        numbers=numbers,
        workers=workers,
        sphere=sphere,
        plane=plane,
        has_sphere=True,
        by_level=True,
        moves_answer=True,
        limit=limit,
        progress=progress,
    )
    scene = build_scene(source, None, query)
    return Junctions(scene, *_find(scene, query, with_junctions=True, with_dead_ends=dead_ends))


def dead_ends(scene: Scene, query: Query) -> Columns:
    """Those of the first layer, in sweep order. The lines of both layers count as arms."""
    found, _ = _find(scene, query, with_junctions=False, with_dead_ends=True)
    lowest = found.members.values[found.members.offsets[:-1]]
    return found.take(np.flatnonzero(lowest < len(scene.segments.layers[0])))


def _find(
    scene: Scene, query: Query, with_junctions: bool, with_dead_ends: bool
) -> tuple[Columns, Ints]:
    """Groups are told apart after the sweep, since they are joined where they share a vertex."""
    whole = replace(scene, groups=None, second_layer=None)
    kinds = frozenset(KINDS if with_dead_ends else KINDS[:OVERLAP])
    found = Question(whole, kinds, replace(query, through=False)).answer()
    if with_dead_ends:
        found = _with_ends(whole, found)
    if scene.groups is not None:
        found = _by_group(whole, found, scene.groups)
    arms = _arms(whole, found)
    rows = np.flatnonzero((arms >= 3) & with_junctions | (arms == 1) & with_dead_ends)
    found, arms = found.take(rows), arms[rows]
    if with_dead_ends and not found.at_vertex.all():  # The vertices are in order, then the others.
        found = found.take(np.lexsort(found.points.T[::-1]))
        found = found if scene.sphere else in_sweep_order(whole, found)
        arms = _arms(whole, found)
    return found, arms


def _with_ends(scene: Scene, found: Columns) -> Columns:
    """The points, and the ends of overlaps and of open paths. Each lists all its segments once."""
    following, overlap = scene.following, found.kinds == OVERLAP
    is_first = np.ones(len(following), np.bool_)
    is_first[following[following >= 0]] = False
    firsts, lasts = np.flatnonzero(is_first), np.flatnonzero(following < 0)
    at_vertices, overlaps = (
        found.take(np.flatnonzero(rows)) for rows in (found.at_vertex, overlap)
    )
    points = np.concatenate(
        [
            at_vertices.points[at_vertices.members.rows],
            overlaps.ends[overlaps.members.rows],
            ends_of(scene, firsts)[:, :2],
            ends_of(scene, lasts)[:, 2:],
        ]
    )
    ids = np.concatenate([at_vertices.members.values, overlaps.members.values, firsts, lasts])
    ranks, sample = rank_points(points[:, 0], points[:, 1])
    rows, ids = distinct_pairs(ranks.astype(np.int64), ids).T
    vertices = Columns(
        np.full(len(sample), ENDPOINT, np.uint8),
        np.ones(len(sample), np.bool_),
        points[sample],
        np.full((len(sample), 2), np.nan),
        _runs(ids, changes(rows)),
    )
    return Columns.join([vertices, found.take(np.flatnonzero(~found.at_vertex))])


def _by_group(scene: Scene, found: Columns, groups: Ints) -> Columns:
    """At each point, one row for all the groups with a vertex there, and one for each other."""
    ids, rows = found.members.values, found.members.rows
    keys = rows * (groups.max(initial=0) + 2) + groups[ids] + 1
    joined = np.isin(keys, keys[_ends_at(scene, found).any(axis=1)])
    keys[joined] -= groups[ids[joined]] + 1
    order = np.argsort(keys, kind="stable")
    starts = changes(keys[order])
    parted = replace(found.take(rows[order[starts]]), members=_runs(ids[order], starts))
    # Two lines that cross are no longer the whole of a result, so the kind is no longer known.
    parted = replace(parted, kinds=np.full(len(parted), TOUCH, np.uint8))
    return parted.take(np.flatnonzero(parted.at_vertex | (parted.members.counts > 1)))


def _ends_at(scene: Scene, found: Columns) -> Bools:
    """For each segment in each result, whether its tail and its head are at the point."""
    rows = found.members.rows
    ends: Floats = ends_of(scene, found.members.values).reshape(-1, 2, 2)
    at_point: Bools = (ends == found.points[rows, None]).all(axis=2) & found.at_vertex[rows, None]
    return at_point


def _arms(scene: Scene, found: Columns) -> Ints:
    arms = np.full(len(found), 4)
    rows = np.flatnonzero((found.kinds != CROSSING) | (found.members.counts > 2))
    each = segments_at(scene, found.take(rows))
    rays = np.concatenate([each.behind, each.ahead])
    pairs = distinct_pairs(np.tile(each.rows, 2)[rays != NO_ARM], rays[rays != NO_ARM])
    arms[rows] = np.bincount(pairs[:, 0], minlength=len(rows))
    return arms


def _runs(values: Ints, starts: Bools) -> Lists:
    return Lists(values, np.append(np.flatnonzero(starts), len(values)))
