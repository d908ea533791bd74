"""Loose ends (dangles) that almost meet a line."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from heapq import heappop, heappush
from itertools import starmap
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from librt.vecs import vec

from sweep.crs.distances import Distance, distance_of, plane_steps
from sweep.crs.reprojecting import answer_crs, as_answered, moved
from sweep.engine.run import Progress
from sweep.geometry.integers import ratio
from sweep.index.layers import prepared_tree, tree_over
from sweep.index.nearest import Nearest, beyond, first_to_leave
from sweep.index.tree import NOWHERE, Tree
from sweep.model.arrays import Floats, Ints, Lists, rank_points
from sweep.model.errors import LIMIT, refuse_past
from sweep.model.messages import counted
from sweep.model.numbers import ExactPoint, Point, Reading, exact_point, rounded
from sweep.model.scene import Scene
from sweep.model.segments import Segments
from sweep.model.table import Column, Table
from sweep.queries.groups import Same
from sweep.queries.query import Query, build_scene
from sweep.queries.report import Records, caption_of, coordinate_columns, make_table


@dataclass(frozen=True)
class NearMiss:
    """A path's end that meets nothing, and the nearest point of the line that it almost meets."""

    exact_point: ExactPoint
    exact_nearest: ExactPoint
    gap: float
    segment: int
    nearest_segment: int
    feature: int
    nearest_feature: int

    @property
    def point(self) -> Point:
        return rounded(self.exact_point)

    @property
    def nearest(self) -> Point:
        return rounded(self.exact_nearest)


class NearMisses(Records[NearMiss]):
    """One `NearMiss` for each loose end that has one, by x and then y."""

    def __init__(self, _records: list[NearMiss], _scene: Scene, _within: Distance) -> None:
        super().__init__(_records, _scene)
        self._within = _within

    def _table(self, keep: Sequence[str] = (), exact: bool = False) -> Table:
        segments = self._scene.segments
        numbers = np.array([(m.segment, m.nearest_segment) for m in self], np.int64).reshape(-1, 2)
        features = segments.features_at(numbers)
        places = np.array([m.point + m.nearest for m in self]).reshape(-1, 4)
        exact_rows = [(m.exact_point, m.exact_nearest) for m in self] if exact else None
        columns: dict[str, Column] = {
            **coordinate_columns(places, exact_rows),
            "gap": np.array([m.gap for m in self]),
            "feature": segments.labels_at(features[:, 0]),
            "nearest_feature": segments.labels_at(features[:, 1]),
            "segment": numbers[:, 0],
            "nearest_segment": numbers[:, 1],
        }
        twos = 2 * np.arange(len(self) + 1)
        shapes, owners = Lists(places.reshape(-1, 2), twos), Lists(features.ravel(), twos)
        caption = caption_of(self._scene, "Near misses", summary_of(self))
        return make_table(
            "near_misses", columns, shapes, "near miss", owners, segments, keep, exact, caption
        )


def summary_of(misses: NearMisses) -> str:
    return f"{counted(len(misses), 'near miss')} within {misses._within.text}"


_ENDS_AT_A_TIME = 1024

# A segment of the last layer, and the step to it: two numerators and their denominator.
_Found: TypeAlias = tuple[int, int, int, int]


def near(
    source: Any,
    within: Any,
    *,
    against: Any = None,
    same: Same | None = None,
    numbers: Reading | None = None,
    plane: bool = False,
    limit: int | None = LIMIT,
    progress: Progress | None = None,
) -> NearMisses:
    """Each loose end no farther than `within` from another path.

    `within` is a number, or a text with a unit, such as "2m", which is measured on the ground.
    An end's own path counts too, from where it has first gone farther than `within` away.
    Of several segments that are equally near, the first in the input is named.

    against: a second layer; the ends are then those of `source`, and the lines those of this.
    same: only lines of an end's own value count, and the loose ends of any value. An end that
        shares a vertex with a line of another value is not loose.
    """
    scene = build_scene(
        source,
        against,
        Query(same=same, numbers=numbers, plane=plane, by_level=True, moves_answer=True),
    )
    distance = distance_of(within, "--within", scene.segments, scene.numbers)
    misses = list(MissFinder(scene, distance).misses(limit, progress))
    if answer_crs(scene.segments):
        places = np.array([(miss.point, miss.nearest) for miss in misses]).reshape(-1, 2)
        points = [exact_point(at, scene.numbers) for at in moved(scene.segments, places).tolist()]
        misses = [
            replace(miss, exact_point=point, exact_nearest=nearest)
            for miss, point, nearest in zip(misses, points[::2], points[1::2], strict=True)
        ]
    return NearMisses(misses, replace(scene, segments=as_answered(scene.segments)), distance)


class MissFinder:
    """End 2i is the tail of segment i, and 2i + 1 its head."""

    def __init__(
        self, scene: Scene, within: Distance | Fraction, across_groups: bool = True
    ) -> None:
        if isinstance(within, Fraction):
            within = Distance("", float(within), plane_steps, within)
        self._scene, self._distance = scene, within
        self._within = (within.exact or Fraction(0)).as_integer_ratio()
        self._reach = float(within.exact or 0)
        self._layers = scene.segments.layers
        self._starts = (0, scene.second_layer or 0)[: len(self._layers)]
        self._rows = vec[float](self._layers[0].coordinates.ravel())
        self._trees = list(map(self._tree, self._layers, self._starts))
        self._searchers = [Nearest(tree, scene.decimal) for tree in self._trees]
        self._ends = _unshared_ends(self._layers[0] if scene.groups is None else scene.segments)

        # The loose ends that an end of any group may be near, in the input's order.
        self._targets: list[int] = []
        if scene.groups is not None and across_groups:
            ends = np.sort(self._ends[self._ends >= 2 * self._starts[-1]])
            self._targets = list(filter(self.is_loose, ends.tolist()))
            points = scene.segments.coordinates.reshape(-1, 2)[self._targets]
            self._target_tree = tree_over(np.hstack([points, points]), np.arange(len(points)))
            self._target_searcher = Nearest(self._target_tree, scene.decimal)
        self._target_at = {end: position for position, end in enumerate(self._targets)}

    def _tree(self, layer: Segments, start: int) -> Tree:
        groups = self._scene.groups
        tree = prepared_tree(layer) if groups is None else None
        return tree or tree_over(layer.coordinates, np.arange(len(layer)), groups, start)

    def misses(self, limit: int | None, progress: Progress | None) -> Iterator[NearMiss]:
        """In sweep order."""
        first, count = self._layers[0], 0
        ends = self._ends[self._ends < 2 * len(first)]
        path, at_tail = first.paths[ends // 2], 1 - ends % 2
        rows = np.column_stack([ends, first.path_offsets[path + at_tail] - at_tail])
        for start in range(0, len(rows), _ENDS_AT_A_TIME):
            some, misses = rows[start : start + _ENDS_AT_A_TIME], []
            for (end, last), frame in zip(some.tolist(), self._frames(some[:, 0]), strict=True):
                if miss := self._miss(end, last, frame):
                    misses.append(miss)
                # Segments that tie for the nearest are all measured, so they count too.
                refuse_past(limit, count + len(misses) + self._searchers[-1].measured)
            count += len(misses)
            yield from self._measured(misses)
            if progress:
                progress(min((start + _ENDS_AT_A_TIME) / len(rows), 1.0))

    def _frames(self, ends: Ints) -> Sequence["_Frame | None"]:
        if self._distance.exact is not None:
            return [None] * len(ends)
        points = self._layers[0].coordinates.reshape(-1, 2)[ends]
        rows = np.column_stack(
            [points, self._distance.frames(points), self._distance.reach(points)]
        )
        return list(starmap(_Frame, rows.tolist()))

    def _measured(self, misses: list[NearMiss]) -> list[NearMiss]:
        """With their gaps in the distance's own measure, which for some has the last word."""
        distance = self._distance
        if distance.between is plane_steps or not misses:
            return misses
        places: Floats = np.array([miss.point + miss.nearest for miss in misses])
        gaps = distance.between(places[:, :2], places[:, 2:]).tolist()
        return [
            replace(miss, gap=gap)
            for miss, gap in zip(misses, gaps, strict=True)
            if distance.exact is not None or gap <= distance.amount
        ]

    def is_loose(self, end: int) -> bool:
        """Whether an end that is no other vertex also lies on no segment of its group."""
        x, y = self._scene.segments.coordinates[end // 2, 2 * (end % 2) :][:2].tolist()
        for searcher, start in zip(self._searchers, self._starts, strict=True):
            own = end // 2 - start  # in the other layer, no segment has this number
            if _touches(searcher.search(self._group(end), x, y, 0.0, own, own)):
                return False
        return True

    def _group(self, end: int) -> int:
        return 0 if self._scene.groups is None else self._scene.groups.item(end // 2)

    def _miss(self, end: int, last: int, frame: "_Frame | None") -> NearMiss | None:
        """`last` is the segment at the other end of the path."""
        scene, own, group = self._scene, end // 2, self._group(end)
        x, y = self._rows[2 * end], self._rows[2 * end + 1]
        reach = frame.reach if frame else self._reach
        if scene.second_layer is not None:
            if _touches(self._searchers[0].search(group, x, y, 0.0, own, own)):
                return None
            skipped = NOWHERE, NOWHERE
        elif frame:
            skipped = own, frame.first_to_leave(self._rows, end, last, self._distance.amount)
        else:
            skipped = own, first_to_leave(self._rows, end, last, reach, self._within, scene.decimal)
        found = self._searchers[-1].search(group, x, y, reach, *skipped)
        if _touches(found):
            return None
        if found and frame:
            found = frame.nearest(self._trees[-1], group, skipped, scene.numbers)
        opposite = 2 * last + 1 - end % 2
        if self._targets and (target := self._nearest_target(end, opposite, x, y, frame)):
            found = (
                min(found, target, key=frame.by_distance if frame else _by_distance)
                if found
                else target
            )
        if found is None or (not frame and beyond(found[1:], self._within)):
            return None
        other, dx, dy, unit = found
        (xn, xd), (yn, yd) = ratio(x, scene.decimal), ratio(y, scene.decimal)
        first, lines = self._layers[0], self._layers[-1]
        features_before = 0 if scene.second_layer is None else first.feature_count
        return NearMiss(
            (Fraction(xn, xd), Fraction(yn, yd)),
            (Fraction(xn * unit + dx * xd, xd * unit), Fraction(yn * unit + dy * yd, yd * unit)),
            math.hypot(dx / unit, dy / unit),
            own,
            other + self._starts[-1],
            first.features.item(own),
            lines.features.item(other) + features_before,
        )

    def _nearest_target(
        self, end: int, opposite: int, x: float, y: float, frame: "_Frame | None"
    ) -> _Found | None:
        """The nearest loose end of another path. If that is in the same group, it does no harm."""
        own = self._target_at.get(end, NOWHERE)
        skipped = own, self._target_at.get(opposite, own)
        found = self._target_searcher.search(
            0, x, y, frame.reach if frame else self._reach, *skipped
        )
        if found and frame:
            found = frame.nearest(self._target_tree, 0, skipped, self._scene.numbers)
        return found and (self._targets[found[0]] // 2 - self._starts[-1], *found[1:])


class _Frame(NamedTuple):
    """How lengths go around one end where x and y have different scales, as degrees do.

    Floats choose the nearest point here, since a length on the ground is not exact anyway.
    """

    x: float
    y: float
    a: float  # as in `Distance.frames`
    b: float
    c: float
    reach: float

    def step_to(self, x: float, y: float) -> complex:
        dx, dy = x - self.x, y - self.y
        return complex(self.a * dx + self.b * dy, self.c * dy)

    def by_distance(self, found: _Found) -> tuple[float, int]:
        segment, dx, dy, unit = found
        return abs(self.step_to(self.x + dx / unit, self.y + dy / unit)), segment

    def first_to_leave(self, rows: vec[float], end: int, last: int, within: float) -> int:
        """As the function of this name."""
        segment, backwards = divmod(end, 2)
        while segment != last:
            at = 4 * segment + 2 - 2 * backwards
            if abs(self.step_to(rows[at], rows[at + 1])) > within:
                break
            segment += 1 - 2 * backwards
        return segment

    def nearest(
        self, tree: Tree, group: int, skipped: tuple[int, int], numbers: Reading
    ) -> _Found | None:
        """As `Nearest.search`, for an end that lies on no segment."""
        least_scale = self.a * self.c / math.hypot(self.a, self.b, self.c)
        best, rows = (self.reach * least_scale * 1.01, NOWHERE, NOWHERE, 0.0), tree.rows
        queue = [(0.0, tree.roots[group])]
        while queue and queue[0][0] * least_scale <= best[0]:
            node = heappop(queue)[1]
            if (second := tree.links[3 * node]) != NOWHERE:
                for child in (node + 1, second):
                    heappush(queue, (tree.gap(child, self.x, self.y), child))
                continue
            for row in range(tree.links[3 * node + 1], tree.links[3 * node + 2]):
                if not min(skipped) <= tree.ids[row] <= max(skipped):
                    tail = self.step_to(rows[4 * row], rows[4 * row + 1])
                    head = self.step_to(rows[4 * row + 2], rows[4 * row + 3])
                    t = min(max((tail / (tail - head)).real, 0.0), 1.0) if tail != head else 0.0
                    best = min(best, (abs(tail * (1 - t) + head * t), tree.ids[row], row, t))
        _, segment, row, t = best
        if row == NOWHERE:
            return None
        (x1, y1), (x2, y2), (x, y) = (
            exact_point(point, numbers)
            for point in (
                list(rows[4 * row : 4 * row + 2]),
                list(rows[4 * row + 2 : 4 * row + 4]),
                self[:2],
            )
        )
        dx, dy = x1 + (x2 - x1) * Fraction(t) - x, y1 + (y2 - y1) * Fraction(t) - y
        unit = math.lcm(dx.denominator, dy.denominator)
        return segment, int(dx * unit), int(dy * unit), unit


def _unshared_ends(segments: Segments) -> Ints:
    """The paths' ends that are no other vertex, in sweep order."""
    coordinates, following = segments.coordinates, segments.following
    last = np.flatnonzero(following < 0)
    heads = 2 * last[(coordinates[last, :2] != coordinates[last, 2:]).any(axis=1)] + 1
    vertices = np.concatenate([2 * np.arange(len(segments)), heads])
    points = coordinates.reshape(-1, 2).take(vertices, axis=0)
    ranks, by_rank = rank_points(points[:, 0], points[:, 1])
    is_end = np.ones(len(vertices), np.bool_)
    is_end[following[following >= 0]] = False
    ends: Ints = vertices[by_rank[is_end[by_rank] & (np.bincount(ranks) == 1)]]
    return ends


def _touches(found: _Found | None) -> bool:
    return found is not None and found[1] == found[2] == 0


def _by_distance(found: _Found) -> tuple[Fraction, int]:
    segment, dx, dy, unit = found
    return Fraction(dx * dx + dy * dy, unit * unit), segment
