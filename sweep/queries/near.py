"""Loose ends (dangles) that almost meet a line."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from heapq import heappop, heappush
from itertools import chain, repeat, starmap
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from librt.vecs import vec
from mypy_extensions import i64

from sweep.crs.distances import Distance, distance_of, plane_steps
from sweep.crs.reprojecting import answer_crs, as_answered, moved
from sweep.engine.run import Progress
from sweep.geometry.exact import nearest_on
from sweep.geometry.predicates import ratio
from sweep.index.layers import prepared_tree, tree_over
from sweep.index.nearest import TOUCHED, Nearest, first_to_leave
from sweep.index.tree import NOWHERE, Tree
from sweep.model.arrays import Bools, Floats, Ints, Lists, rank_points
from sweep.model.cells import Cells
from sweep.model.errors import LIMIT, refuse_past
from sweep.model.messages import counted
from sweep.model.numbers import ExactPoint, Point, Reading, exact, exact_point
from sweep.model.scene import Scene
from sweep.model.segments import Segments
from sweep.model.table import Table
from sweep.queries.groups import Same
from sweep.queries.intersections import varying_at
from sweep.queries.query import Query, build_scene
from sweep.queries.report import Records, caption_of, coordinate_columns, make_table

_Step: TypeAlias = tuple[int, int, int]  # from an end: two numerators and their denominator
# An end, a segment of the last layer, and the step to it unless that is to its nearest point.
_Found: TypeAlias = tuple[int, int, _Step | None]


@dataclass(frozen=True)
class NearMiss:
    """A path's end that meets nothing, and the nearest point of the line that it almost meets."""

    point: Point
    nearest: Point
    gap: float
    segment: int
    nearest_segment: int
    feature: int
    nearest_feature: int
    _numbers: Reading = field(repr=False, compare=False)
    _step: _Step | None = field(repr=False, compare=False)  # None once --crs has moved the points

    @property
    def exact_point(self) -> ExactPoint:
        return exact_point(self.point, self._numbers)

    @property
    def exact_nearest(self) -> ExactPoint:
        if self._step is None:
            return exact_point(self.nearest, self._numbers)
        (x, y), (dx, dy, unit) = self.exact_point, self._step
        return x + Fraction(dx, unit), y + Fraction(dy, unit)


class NearMisses(Records[NearMiss]):
    """One `NearMiss` for each loose end that has one, by x and then y."""

    def __init__(self, _found: list[_Found], _swept: Scene, _within: Distance) -> None:
        self._found, self._swept, self._within = _found, _swept, _within
        self._setting = replace(_swept, segments=as_answered(_swept.segments))

    def __len__(self) -> int:
        return len(self._found if self._within.exact is not None else self._records)

    @cached_property
    def _records(self) -> list[NearMiss]:  # type: ignore[override]
        """Made on first use, since exact points cost more than the search."""
        segments, misses = self._swept.segments, _described(self._swept, self._within, self._found)
        if not answer_crs(segments):
            return misses
        places = np.array([(miss.point, miss.nearest) for miss in misses]).reshape(-1, 2)
        rows = moved(segments, places).reshape(-1, 4).tolist()
        return [
            replace(miss, point=(x, y), nearest=(x2, y2), _step=None)
            for miss, (x, y, x2, y2) in zip(misses, rows, strict=True)
        ]

    def _table(self, keep: Sequence[str] = (), exact: bool = False) -> Table:
        segments = self._scene.segments
        numbers = np.array([(m.segment, m.nearest_segment) for m in self], np.int64).reshape(-1, 2)
        features = segments.features_at(numbers)
        places = np.array([m.point + m.nearest for m in self]).reshape(-1, 4)
        exact_rows = [(m.exact_point, m.exact_nearest) for m in self] if exact else None
        columns: dict[str, Cells] = {
            **coordinate_columns(places, exact_rows),
            "gap": np.array([m.gap for m in self]),
            "feature": segments.labels_at(features[:, 0]),
            "nearest_feature": segments.labels_at(features[:, 1]),
            "segment": numbers[:, 0],
            "nearest_segment": numbers[:, 1],
        }
        twos = 2 * np.arange(len(self) + 1)
        shapes, owners = Lists(places.reshape(-1, 2), twos), Lists(features.ravel(), twos)
        caption = caption_of(self._scene, "Near misses", self._summary())
        table = make_table(
            "near_misses",
            columns,
            shapes,
            "near miss",
            owners,
            segments,
            keep,
            exact,
            caption,
            varying=varying_at(self._scene, keep, numbers.ravel(), shapes.values),
        )
        return replace(table, units={"gap": "m"}) if self._within.in_metres else table

    def _summary(self) -> str:
        return f"{counted(len(self), 'near miss')} within {self._within.text}"


_ENDS_AT_A_TIME = 1024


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
    found = chain.from_iterable(MissFinder(scene, distance).batches(limit, progress))
    return NearMisses(list(found), scene, distance)


def _described(scene: Scene, distance: Distance, found: list[_Found]) -> list[NearMiss]:
    """With their gaps in the distance's own measure. On the ground, that has the last word."""
    segments, misses = scene.segments, []
    ends, others = np.array([each[:2] for each in found], np.int64).reshape(-1, 2).T
    ids = np.column_stack([ends // 2, others + (scene.second_layer or 0)])
    points = segments.layers[0].coordinates.reshape(-1, 2)[ends].tolist()
    lines = segments.coordinates_at(ids[:, 1]).tolist()
    numbers = np.hstack([ids, segments.features_at(ids)]).tolist()
    for (x, y), (x1, y1, x2, y2), (a, b, c, d), (*_, step) in zip(
        points, lines, numbers, found, strict=True
    ):
        dx, dy, unit = step = step or nearest_on(x1, y1, x2, y2, x, y, scene.decimal)
        (xn, xd), (yn, yd) = ratio(x, scene.decimal), ratio(y, scene.decimal)
        nearest = (xn * unit + dx * xd) / (xd * unit), (yn * unit + dy * yd) / (yd * unit)
        gap = math.hypot(dx / unit, dy / unit)
        misses.append(NearMiss((x, y), nearest, gap, a, b, c, d, scene.numbers, step))
    if distance.between is plane_steps or not misses:
        return misses
    gaps = distance.between(*np.hsplit(np.array([m.point + m.nearest for m in misses]), 2))
    return [
        replace(miss, gap=gap)
        for miss, gap in zip(misses, gaps.tolist(), strict=True)
        if distance.exact is not None or gap <= distance.amount
    ]


class MissFinder:
    """End 2i is the tail of segment i, and 2i + 1 its head."""

    def __init__(self, scene: Scene, within: Distance, across_groups: bool = True) -> None:
        self._scene, self._distance = scene, within
        self._within = None if within.exact is None else within.exact.as_integer_ratio()
        self._layers = scene.segments.layers
        self._starts = (0, scene.second_layer or 0)[: len(self._layers)]
        self._rows = vec[float](self._layers[0].coordinates.ravel())
        self._trees = list(map(self._tree, self._layers, self._starts))
        self._searchers = [Nearest(tree, scene.decimal) for tree in self._trees]
        self._ends = _unshared_ends(self._layers[0] if scene.groups is None else scene.segments)

        # The loose ends that an end of any group may be near, in the input's order.
        self._targets = np.empty(0, np.int64)
        if scene.groups is not None and across_groups:
            ends = np.sort(self._ends[self._ends >= 2 * self._starts[-1]])
            self._targets = ends[self.are_loose(ends)]
            points = self._points(self._targets)
            self._target_tree = tree_over(np.hstack([points, points]), np.arange(len(points)))
            self._target_searcher = Nearest(self._target_tree, scene.decimal)

    def _tree(self, layer: Segments, start: int) -> Tree:
        groups = self._scene.groups
        tree = prepared_tree(layer) if groups is None else None
        return tree or tree_over(layer.coordinates, np.arange(len(layer)), groups, start)

    def misses(self, limit: int | None, progress: Progress | None) -> Iterator[NearMiss]:
        """In sweep order."""
        for found in self.batches(limit, progress):
            yield from _described(self._scene, self._distance, found)

    def batches(self, limit: int | None, progress: Progress | None) -> Iterator[list[_Found]]:
        ends, count = self._ends[self._ends < 2 * len(self._layers[0])], 0
        for start in range(0, len(ends), _ENDS_AT_A_TIME):
            found = self._nearest(ends[start : start + _ENDS_AT_A_TIME])
            count += len(found)
            # Segments that tie for the nearest are all measured, so they count too.
            refuse_past(limit, count + self._searchers[-1].measured)
            yield found
            if progress:
                progress(min((start + _ENDS_AT_A_TIME) / len(ends), 1.0))

    def are_loose(self, ends: Ints, layers: int = 2) -> Bools:
        """Whether ends that are no other vertex also lie on no segment of their group."""
        loose = np.ones(len(ends), np.bool_)
        for searcher, start in zip(self._searchers[:layers], self._starts, strict=False):
            own = (ends // 2 - start).repeat(2)  # in the other layer, no segment has this number
            loose &= self._search(searcher, ends, self._groups(ends), 0.0, own) != TOUCHED
        return loose

    def _points(self, ends: Ints) -> Floats:
        return self._scene.segments.coordinates_at(ends // 2).reshape(-1, 2, 2)[
            np.arange(len(ends)), ends % 2
        ]

    def _groups(self, ends: Ints) -> Ints:
        return np.zeros_like(ends) if self._scene.groups is None else self._scene.groups[ends // 2]

    def _search(
        self, searcher: Nearest, ends: Ints, groups: Ints, reach: Any, skipped: Ints
    ) -> Ints:
        points, reaches = vec[float](self._points(ends).ravel()), np.full(len(ends), reach)
        arguments = points, vec[i64](groups), vec[float](reaches), vec[i64](skipped.ravel())
        return np.array(searcher.search(*arguments, self._within), np.int64)

    def _nearest(self, ends: Ints) -> list[_Found]:
        scene, first, distance = self._scene, self._layers[0], self._distance
        if scene.second_layer is not None:
            ends = ends[self.are_loose(ends, layers=1)]
        at_tail, groups = 1 - ends % 2, self._groups(ends)
        lasts = first.path_offsets[first.paths[ends // 2] + at_tail] - at_tail
        points, frames = self._points(ends), None
        reach: Any = float(distance.exact or 0)
        if self._within is None:
            reach = distance.reach(points)
            rows = np.column_stack([points, distance.frames(points), reach])
            frames = list(starmap(_Frame, rows.tolist()))

        # An end's own path counts only from where it has first gone farther than the distance.
        skipped = np.full((len(ends), 2), NOWHERE)
        if scene.second_layer is None:
            skipped[:, 0] = skipped[:, 1] = ends // 2
            for at in np.flatnonzero(lasts != ends // 2).tolist():
                walk = self._rows, ends.item(at), lasts.item(at)
                if frames:
                    skipped[at, 1] = frames[at].first_to_leave(*walk, distance.amount)
                elif self._within:
                    skipped[at, 1] = first_to_leave(*walk, reach, self._within, scene.decimal)

        others = self._search(self._searchers[-1], ends, groups, reach, skipped)
        found = self._refined(self._trees[-1], others, ends, groups, skipped, frames)
        if len(self._targets):
            # The nearest loose end of another path. If that is in the same group, it does no harm.
            own = np.column_stack([ends, 2 * lasts + at_tail])
            skipped = self._targets.searchsorted(own).clip(max=len(self._targets) - 1)
            known = self._targets[skipped] == own
            skipped[~known[:, 0], 0] = NOWHERE
            skipped[~known[:, 1], 1] = skipped[~known[:, 1], 0]
            targets = self._search(self._target_searcher, ends, 0 * groups, reach, skipped)
            targets[others == TOUCHED] = NOWHERE
            for at, target in self._refined(
                self._target_tree, targets, ends, 0 * groups, skipped, frames
            ).items():
                found[at] = self._nearer(found.get(at), target, frames[at] if frames else None)
            found = dict(sorted(found.items()))
        return list(found.values())

    def _refined(
        self,
        tree: Tree,
        ids: Ints,
        ends: Ints,
        groups: Ints,
        skipped: Ints,
        frames: "list[_Frame] | None",
    ) -> dict[int, _Found]:
        """What a search found, by position. On the ground another segment may be the nearest."""
        rows = np.flatnonzero(ids >= 0)
        if not frames:
            return dict(
                zip(
                    rows.tolist(),
                    zip(ends[rows].tolist(), ids[rows].tolist(), repeat(None)),
                    strict=True,
                )
            )
        return {
            at: (ends.item(at), *nearest)
            for at in rows.tolist()
            if (
                nearest := frames[at].nearest(
                    tree, groups.item(at), skipped[at].tolist(), self._scene.numbers
                )
            )
        }

    def _nearer(self, line: _Found | None, target: _Found, frame: "_Frame | None") -> _Found:
        """Of a segment and a position among the targets. A tie goes to the lower segment."""
        end, other, decimal = target[0], self._targets.item(target[1]), self._scene.decimal
        (x, y), (x2, y2) = self._points(np.array([end, other])).tolist()
        steps = [(other // 2 - self._starts[-1], nearest_on(x2, y2, x2, y2, x, y, decimal))]
        if line:
            x1, y1, x2, y2 = self._layers[-1].coordinates[line[1]].tolist()
            steps.insert(0, (line[1], line[2] or nearest_on(x1, y1, x2, y2, x, y, decimal)))
        length = frame.length if frame else _squared_length
        return end, *min(steps, key=lambda each: (length(each[1]), each[0]))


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

    def length(self, step: _Step) -> float:
        dx, dy, unit = step
        return abs(self.step_to(self.x + dx / unit, self.y + dy / unit))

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
        self, tree: Tree, group: int, skipped: list[int], numbers: Reading
    ) -> tuple[int, _Step] | None:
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
        x1, y1, x2, y2, x, y = (
            exact(v, numbers) for v in (*rows[4 * row : 4 * row + 4], *self[:2])
        )
        dx, dy = x1 + (x2 - x1) * Fraction(t) - x, y1 + (y2 - y1) * Fraction(t) - y
        unit = math.lcm(dx.denominator, dy.denominator)
        return segment, (int(dx * unit), int(dy * unit), unit)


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


def _squared_length(step: _Step) -> Fraction:
    dx, dy, unit = step
    return Fraction(dx * dx + dy * dy, unit * unit)
