"""Junctions and dead ends: how many ways meet at a point, however the lines were drawn.

An arm of a point is a direction in which some segment leaves it. Of three arms, two belong to
segments that share only that point and are no joint, so the sweep reports every junction. It does
not report a dead end, which is the end of a path or of an overlap.
"""

import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import numpy as np

from sweep.engine.finding import in_sweep_order
from sweep.engine.run import Progress
from sweep.model.arrays import Bools, Ints, Lists, Values, changes, distinct_pairs, rank_points
from sweep.model.columns import Columns
from sweep.model.errors import LIMIT
from sweep.model.kinds import CROSSING, ENDPOINT, KINDS, OVERLAP, TOUCH
from sweep.model.messages import counted
from sweep.model.numbers import Reading
from sweep.model.scene import Scene
from sweep.model.table import Table
from sweep.queries.find import Meeting, Meetings
from sweep.queries.query import Query, Question, Same, build_scene
from sweep.queries.report import ByRow, coordinate_columns
from sweep.queries.through import NO_ARM, ends_of, segments_at

_MARKS = np.array(["", "dead end", "", "3 arms", "4 arms", "5+ arms"], object)


class Junction(Meeting):
    """A point with three arms or more, or a dead end, which has one."""

    __slots__ = ()

    @property
    def arms(self) -> int:
        return int(self._kind)

    def __repr__(self) -> str:
        return f"<{counted(self.arms, 'arm')} at {self.point}, segments {self.segments}>"


class Junctions(Meetings, ByRow[Junction], Sequence[Junction]):
    """In sweep order."""

    _name, _title = "junctions", "Junctions"

    def __init__(self, _scene: Scene, _columns: Columns) -> None:
        self._scene, self._columns, self._arms = _scene, _columns, _columns.kinds

    def _at(self, rows: range) -> Iterator[Junction]:
        return Junction._each(self._scene, self._columns, rows, range(sys.maxsize))

    def __repr__(self) -> str:
        return f"<Junctions: {self._summary()}>"

    def counts(self) -> dict[int, int]:
        """How many there are with each number of arms."""
        return {arms: count for arms, count in enumerate(np.bincount(self._arms).tolist()) if count}

    def _table(self, keep: Sequence[str] = (), exact: bool = False) -> Table:
        points, exact_rows = (
            self._columns.points,
            [[j.exact_point] for j in self] if exact else None,
        )
        columns = coordinate_columns(points, exact_rows) | {"arms": self._arms}
        shapes, marks = Lists(points, np.arange(len(self) + 1)), _MARKS[self._arms.clip(1, 5)]
        return self._with_members(columns, shapes, marks, keep, exact)

    def _summary(self) -> str:
        counts = self.counts()
        dead = f", {counted(counts.pop(1), 'dead end')}" if 1 in counts else ""
        each = ", ".join(f"{count:,} with {arms} arms" for arms, count in counts.items())
        return counted(sum(counts.values()), "junction") + (each and f" ({each})") + dead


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
        None, same, numbers, workers, sphere=sphere, plane=plane, limit=limit, progress=progress
    )
    query = replace(query, has_sphere=True, by_level=True, moves_answer=True)
    scene = build_scene(source, None, query)
    return Junctions(scene, _find(scene, query, with_junctions=True, with_dead_ends=dead_ends))


def dead_ends(scene: Scene, query: Query) -> Columns:
    """Those of the first layer, in sweep order. The lines of both layers count as arms."""
    found = _find(scene, query, with_junctions=False, with_dead_ends=True)
    lowest = found.members.values[found.members.offsets[:-1]]
    return found.take(np.flatnonzero(lowest < len(scene.segments.layers[0])))


def _find(scene: Scene, query: Query, with_junctions: bool, with_dead_ends: bool) -> Columns:
    """The points, each with its number of arms in place of a kind.

    Groups are told apart after the sweep, since they are joined where they share a vertex.
    """
    whole = replace(scene, groups=None, second_layer=None)
    kinds = frozenset(KINDS if with_dead_ends else KINDS[:OVERLAP])
    found = Question(whole, kinds, replace(query, through=False)).answer()
    if with_dead_ends:
        found = _with_ends(whole, found, all_members=scene.groups is not None)
    if scene.groups is not None:
        found = _by_group(whole, found, scene.groups)
    arms = _arms(whole, found)
    rows = np.flatnonzero((arms >= 3) & with_junctions | (arms == 1) & with_dead_ends)
    found = replace(found, kinds=arms).take(rows)
    if with_dead_ends and not found.at_vertex.all():  # The vertices are in order, then the others.
        found = found.take(np.argsort(found.points.view(complex)[:, 0], kind="stable"))
        # That is their exact order, unless an x that was rounded equals its neighbour's.
        x, exact = found.points[:, 0], found.at_vertex
        if not scene.sphere and ((x[1:] == x[:-1]) & ~(exact[1:] & exact[:-1])).any():
            found = in_sweep_order(whole, found)
    return found


def _with_ends(scene: Scene, found: Columns, all_members: bool) -> Columns:
    """The points, and the ends of overlaps and of open paths, each with its segments."""
    following = scene.following
    firsts = np.delete(np.arange(len(following)), following[following >= 0])
    lasts = np.flatnonzero(following < 0)
    overlap = found.kinds == OVERLAP
    vertices, overlaps = (
        found.take(np.flatnonzero(rows)) for rows in (found.at_vertex & ~overlap, overlap)
    )
    listed = [
        (vertices.points[vertices.members.rows], vertices.members.values),
        (ends_of(scene, firsts)[:, :2], firsts),
        (ends_of(scene, lasts)[:, 2:], lasts),
    ]
    ids, rows = overlaps.members.values, overlaps.members.rows
    tails, heads = ends_of(scene, np.arange(len(following))).view(complex).T
    for ends in overlaps.points, overlaps.ends:
        # Of the segments that run on through an overlap's end, one shows that it is no dead end.
        places = ends.view(complex)[rows, 0]
        kept = (tails[ids] == places) | (heads[ids] == places) | all_members
        running_on = np.flatnonzero(~kept)
        kept[running_on[changes(rows[running_on])]] = True
        listed.append((ends[rows[kept]], ids[kept]))
    points, ids = map(np.concatenate, zip(*listed, strict=True))
    ranks, sample = rank_points(points[:, 0], points[:, 1])
    rows, ids = distinct_pairs(ranks.astype(np.int64), ids).T
    vertices = Columns.at_vertices(ENDPOINT, points[sample], _runs(ids, changes(rows)))
    return Columns.join([vertices, found.take(np.flatnonzero(~found.at_vertex))])


def _by_group(scene: Scene, found: Columns, groups: Ints) -> Columns:
    """At each point, one row for all the groups with a vertex there, and one for each other."""
    ids, rows = found.members.values, found.members.rows
    keys = rows * (groups.max(initial=0) + 2) + groups[ids] + 1
    ends = ends_of(scene, ids).reshape(-1, 2, 2)
    has_vertex = (ends == found.points[rows, None]).all(axis=2).any(axis=1) & found.at_vertex[rows]
    joined = np.isin(keys, keys[has_vertex])
    keys[joined] -= groups[ids[joined]] + 1
    order = np.argsort(keys, kind="stable")
    starts = changes(keys[order])
    parted = replace(found.take(rows[order[starts]]), members=_runs(ids[order], starts))
    # Two lines that cross are no longer the whole of a result, so the kind is no longer known.
    parted = replace(parted, kinds=np.full(len(parted), TOUCH, np.uint8))
    return parted.take(np.flatnonzero(parted.at_vertex | (parted.members.counts > 1)))


def _arms(scene: Scene, found: Columns) -> Ints:
    arms = np.full(len(found), 4)
    rows = np.flatnonzero((found.kinds != CROSSING) | (found.members.counts > 2))
    if not scene.sphere:
        arms[rows], alike = _arms_by_signs(scene, found.take(rows))
        rows = rows[alike]
    each = segments_at(scene, found.take(rows))
    rays = np.concatenate([each.behind, each.ahead])
    pairs = distinct_pairs(np.tile(each.rows, 2)[rays != NO_ARM], rays[rays != NO_ARM])
    arms[rows] = np.bincount(pairs[:, 0], minlength=len(rows))
    return arms


def _arms_by_signs(scene: Scene, found: Columns) -> tuple[Values, Bools]:
    """A quick count of each point's arms, and where it cannot be trusted.

    Two arms differ if they do in the sign of x or of y, which floats tell exactly. So each of the
    eight pairs of signs gets a bit, and the count is right unless two arms have the same one.
    """
    lines = scene.segments.coordinates_at(found.members.values)
    x, y = found.points.repeat(2 * found.members.counts, axis=0).T
    end_x, end_y = lines.reshape(-1, 2).T
    signs = 3 * (end_x > x).view(np.uint8) + 6 * (end_x < x).view(np.uint8)
    signs += (end_y > y).view(np.uint8) + 2 * (end_y < y).view(np.uint8)
    bits, starts = np.left_shift(1, signs, dtype=np.int64) >> 1, 2 * found.members.offsets[:-1]
    taken = np.bitwise_or.reduceat(bits, starts)
    return np.bitwise_count(taken), (np.add.reduceat(bits, starts) != taken) | ~found.at_vertex


def _runs(values: Ints, starts: Bools) -> Lists:
    return Lists(values, np.append(np.flatnonzero(starts), len(values)))
