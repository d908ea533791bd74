"""Loose ends (dangles) that almost meet a line."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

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
from sweep.model.numbers import ExactPoint, Point, Reading, exact_point
from sweep.model.scene import Scene
from sweep.model.segments import Segments
from sweep.model.table import Table
from sweep.queries.query import Query, Same, build_scene
from sweep.queries.report import Records, coordinate_columns

_ENDS_AT_A_TIME = 1024
_Step: TypeAlias = tuple[int, int, int]  # from an end: two numerators and their denominator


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

    _name, _title = "near_misses", "Near misses"

    def __init__(self, _found: Ints, _swept: Scene, _within: Distance) -> None:
        self._found, self._swept, self._within = _found, _swept, _within
        self._setting = replace(_swept, segments=as_answered(_swept.segments))

    def __len__(self) -> int:
        return len(self._found if self._within.exact is not None else self._records)

    @cached_property
    def _records(self) -> list[NearMiss]:  # type: ignore[override]
        """Made on first use, since exact points cost more than the search."""
        return as_shown(self._swept, _described(self._swept, self._within, self._found))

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
        varying = self._varying(keep, numbers.ravel(), shapes.values)
        table = self._tabulate(columns, shapes, "near miss", owners, keep, exact, varying)
        return replace(table, units={"gap": "m"}) if self._within.in_metres else table

    def _summary(self) -> str:
        return f"{counted(len(self), 'near miss')} within {self._within.text}"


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
    query = Query(same=same, numbers=numbers, plane=plane, by_level=True, moves_answer=True)
    scene = build_scene(source, against, query)
    distance = distance_of(within, "--within", scene.segments, scene.numbers)
    batches = MissFinder(scene, distance).batches(limit, progress)
    return NearMisses(np.vstack([np.empty((0, 3), np.int64), *batches]), scene, distance)


def _described(scene: Scene, distance: Distance, found: Ints) -> list[NearMiss]:
    """With their gaps in the distance's own measure. On the ground, that has the last word."""
    segments, (ends, lines, targets) = scene.segments, found.T
    # One candidate for each segment that was found, and then one for each loose end.
    to_line, to_end = np.flatnonzero(lines >= 0), np.flatnonzero(targets >= 0)
    rows = np.concatenate([to_line, to_end])
    others = np.concatenate([lines[to_line] + (scene.second_layer or 0), targets[to_end] // 2])
    points, shapes = _ends(segments, ends[rows]), segments.coordinates_at(others)
    shapes[len(to_line) :] = np.tile(_ends(segments, targets[to_end]), 2)
    if distance.exact is None:
        # In the frames of the ground, the steps to the two ends are complex numbers.
        east, shear, north = distance.frames(points).T
        steps = ((end - points).T for end in np.hsplit(shapes, 2))
        tails, heads = (east * dx + shear * dy + 1j * north * dy for dx, dy in steps)
        t = np.divide(tails, tails - heads, out=0 * tails, where=tails != heads).real.clip(0, 1)
        between = shapes[:, :2] + (shapes[:, 2:] - shapes[:, :2]) * t[:, None]
        shapes = np.tile(np.where(t[:, None] == 1, shapes[:, 2:], between), 2)
    ids = np.column_stack([ends[rows] // 2, others])
    numbers, misses = np.hstack([ids, segments.features_at(ids)]).tolist(), []
    candidates = zip(np.hstack([shapes, points]).tolist(), numbers, strict=True)
    for (x1, y1, x2, y2, x, y), (a, b, c, d) in candidates:
        dx, dy, unit = step = nearest_on(x1, y1, x2, y2, x, y, scene.decimal)
        (xn, xd), (yn, yd) = ratio(x, scene.decimal), ratio(y, scene.decimal)
        nearest = (xn * unit + dx * xd) / (xd * unit), (yn * unit + dy * yd) / (yd * unit)
        gap = math.hypot(dx / unit, dy / unit)
        misses.append(NearMiss((x, y), nearest, gap, a, b, c, d, scene.numbers, step))
    if distance.between is not plane_steps and misses:
        gaps = distance.between(points, np.array([miss.nearest for miss in misses])).tolist()
        misses = [replace(miss, gap=gap) for miss, gap in zip(misses, gaps, strict=True)]

    def remoteness(miss: NearMiss) -> tuple[Any, int]:
        dx, dy, unit = miss._step or (0, 0, 1)
        exactly = Fraction(dx * dx + dy * dy, unit * unit)
        return miss.gap if distance.exact is None else exactly, miss.nearest_segment

    best = dict(zip(to_line.tolist(), misses, strict=False))
    for row, miss in zip(to_end.tolist(), misses[len(to_line) :], strict=True):
        best[row] = min(best.get(row, miss), miss, key=remoteness)
    misses = [best[row] for row in range(len(found))]
    return [miss for miss in misses if distance.exact is not None or miss.gap <= distance.amount]


def as_shown(scene: Scene, misses: list[NearMiss]) -> list[NearMiss]:
    """In the CRS of the answer."""
    if not answer_crs(scene.segments):
        return misses
    places = np.array([(miss.point, miss.nearest) for miss in misses]).reshape(-1, 2)
    rows = zip(misses, moved(scene.segments, places).reshape(-1, 4).tolist(), strict=True)
    return [replace(m, point=(x, y), nearest=(x2, y2), _step=None) for m, (x, y, x2, y2) in rows]


def _ends(segments: Segments, ends: Ints) -> Floats:
    """End 2i is the tail of segment i, and 2i + 1 its head."""
    return segments.coordinates_at(ends // 2).reshape(-1, 2, 2)[np.arange(len(ends)), ends % 2]


class MissFinder:
    def __init__(self, scene: Scene, within: Distance, across_groups: bool = True) -> None:
        self._scene, self._distance = scene, within
        self._within = None if within.exact is None else within.exact.as_integer_ratio()
        self._layers = scene.segments.layers
        self._starts = (0, scene.second_layer or 0)[: len(self._layers)]
        self._rows = vec[float](self._layers[0].coordinates.ravel())
        trees = map(self._tree, self._layers, self._starts)
        self._searchers = [Nearest(tree, scene.decimal) for tree in trees]
        self._ends = _unshared_ends(self._layers[0] if scene.groups is None else scene.segments)

        # The loose ends that an end of any group may be near, in the input's order.
        self._targets = np.empty(0, np.int64)
        if scene.groups is not None and across_groups:
            ends = np.sort(self._ends[self._ends >= 2 * self._starts[-1]])
            self._targets = ends[self.are_loose(ends)]
            points = _ends(self._scene.segments, self._targets)
            tree = tree_over(np.hstack([points, points]), np.arange(len(points)))
            self._target_searcher = Nearest(tree, scene.decimal)

    def _tree(self, layer: Segments, start: int) -> Tree:
        groups = self._scene.groups
        tree = prepared_tree(layer) if groups is None else None
        return tree or tree_over(layer.coordinates, np.arange(len(layer)), groups, start)

    def misses(self, limit: int | None, progress: Progress | None) -> Iterator[NearMiss]:
        """In sweep order."""
        for found in self.batches(limit, progress):
            yield from _described(self._scene, self._distance, found)

    def batches(self, limit: int | None, progress: Progress | None) -> Iterator[Ints]:
        """Rows of an end, the nearest segment of the last layer, and the nearest loose end.

        One of the last two may be NOWHERE.
        """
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
            loose &= self._search(searcher, ends, self._groups(ends), own, touching=True) != TOUCHED
        return loose

    def _groups(self, ends: Ints) -> Ints:
        return np.zeros_like(ends) if self._scene.groups is None else self._scene.groups[ends // 2]

    def _search(
        self, searcher: Nearest, ends: Ints, groups: Ints, skipped: Ints, touching: bool = False
    ) -> Ints:
        points, frames = _ends(self._scene.segments, ends), np.empty(0)
        reaches = np.full(len(ends), 0.0 if touching else float(self._distance.exact or 0))
        if self._within is None and not touching:
            reaches, frames = self._distance.reach(points), self._distance.frames(points)
        arguments = vec[float](points.ravel()), vec[i64](groups), vec[float](reaches)
        found = searcher.search(
            *arguments, vec[i64](skipped.ravel()), self._within, vec[float](frames.ravel())
        )
        return np.array(found, np.int64)

    def _nearest(self, ends: Ints) -> Ints:
        scene, first = self._scene, self._layers[0]
        if scene.second_layer is not None:
            ends = ends[self.are_loose(ends, layers=1)]
        at_tail, groups = 1 - ends % 2, self._groups(ends)
        lasts = first.path_offsets[first.paths[ends // 2] + at_tail] - at_tail
        skipped = np.full((len(ends), 2), NOWHERE)
        if scene.second_layer is None:
            skipped = np.column_stack([ends // 2, self._first_to_leave(ends, lasts)])
        others = self._search(self._searchers[-1], ends, groups, skipped)
        targets = np.full(len(ends), NOWHERE)
        if len(self._targets):
            # The nearest loose end of another path. If that is in the same group, it does no harm.
            own = np.column_stack([ends, 2 * lasts + at_tail])
            skipped = self._targets.searchsorted(own).clip(max=len(self._targets) - 1)
            known = self._targets[skipped] == own
            skipped[~known[:, 0], 0] = NOWHERE
            skipped[~known[:, 1], 1] = skipped[~known[:, 1], 0]
            targets = self._search(self._target_searcher, ends, 0 * groups, skipped)
            targets = np.where(targets < 0, NOWHERE, self._targets[targets.clip(0)])
        misses = (others != TOUCHED) & (np.maximum(others, targets) >= 0)
        return np.column_stack([ends[misses], others[misses], targets[misses]])

    def _first_to_leave(self, ends: Ints, lasts: Ints) -> Ints:
        """An end's own path counts only from the segment on which it first goes out of reach."""
        segments, distance = ends // 2, self._distance
        rows = np.flatnonzero(segments != lasts)
        if self._within:
            reach, decimal = float(distance.exact or 0), self._scene.decimal
            segments[rows] = [
                first_to_leave(self._rows, end, last, reach, self._within, decimal)
                for end, last in zip(ends[rows].tolist(), lasts[rows].tolist(), strict=True)
            ]
        while len(rows) and not self._within:
            backwards = ends[rows] % 2
            far = _ends(self._scene.segments, 2 * segments[rows] + 1 - backwards)
            start = _ends(self._scene.segments, ends[rows])
            stays = distance.between(start, far) <= distance.amount
            rows = rows[stays]
            segments[rows] += 1 - 2 * backwards[stays]
            rows = rows[segments[rows] != lasts[rows]]
        return segments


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
