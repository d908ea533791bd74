"""Loose ends (dangles) that almost meet a line."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from librt.vecs import vec

from sweep.crs.names import in_degrees
from sweep.engine.run import Progress
from sweep.geometry.integers import ratio
from sweep.index.layers import prepared_tree, tree_over
from sweep.index.nearest import Nearest, beyond, first_to_leave
from sweep.index.tree import NOWHERE
from sweep.model.arrays import Ints, Lists, rank_points
from sweep.model.errors import LIMIT, refuse_past
from sweep.model.messages import counted
from sweep.model.numbers import ExactPoint, Point, Reading, rounded, to_length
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

    def __init__(self, _records: list[NearMiss], _scene: Scene, _within: object) -> None:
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
    summary = f"{counted(len(misses), 'near miss')} within {misses._within}"
    if in_degrees(misses._scene.segments.sources):
        return f"{summary} degrees (for metres, use --crs utm)"
    return summary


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
    """Each loose end no farther than `within` from another path, compared exactly.

    An end's own path counts too, from where it has first gone farther than `within` away.
    Of several segments that are equally near, the first in the input is named.

    against: a second layer; the ends are then those of `source`, and the lines those of this.
    same: only lines of an end's own value count, and the loose ends of any value. An end that
        shares a vertex with a line of another value is not loose.
    """
    scene = build_scene(
        source, against, Query(same=same, numbers=numbers, plane=plane, by_level=True)
    )
    finder = MissFinder(scene, to_length(within, "within", scene.numbers))
    return NearMisses(list(finder.misses(limit, progress)), scene, within)


class MissFinder:
    """End 2i is the tail of segment i, and 2i + 1 its head."""

    def __init__(self, scene: Scene, within: Fraction, across_groups: bool = True) -> None:
        self._scene = scene
        self._reach, self._within = float(within), within.as_integer_ratio()
        self._layers = scene.segments.layers
        self._starts = (0, scene.second_layer or 0)[: len(self._layers)]
        self._rows = vec[float](self._layers[0].coordinates.ravel())
        self._searchers = list(map(self._searcher, self._layers, self._starts))
        self._ends = _unshared_ends(self._layers[0] if scene.groups is None else scene.segments)

        # The loose ends that an end of any group may be near, in the input's order.
        self._targets: list[int] = []
        if scene.groups is not None and across_groups:
            ends = np.sort(self._ends[self._ends >= 2 * self._starts[-1]])
            self._targets = list(filter(self.is_loose, ends.tolist()))
            points = scene.segments.coordinates.reshape(-1, 2)[self._targets]
            tree = tree_over(np.hstack([points, points]), np.arange(len(points)))
            self._target_searcher = Nearest(tree, scene.decimal)
        self._target_at = {end: position for position, end in enumerate(self._targets)}

    def _searcher(self, layer: Segments, start: int) -> Nearest:
        groups = self._scene.groups
        tree = prepared_tree(layer) if groups is None else None
        tree = tree or tree_over(layer.coordinates, np.arange(len(layer)), groups, start)
        return Nearest(tree, self._scene.decimal)

    def misses(self, limit: int | None, progress: Progress | None) -> Iterator[NearMiss]:
        """In sweep order."""
        first, count = self._layers[0], 0
        ends = self._ends[self._ends < 2 * len(first)]
        path, at_tail = first.paths[ends // 2], 1 - ends % 2
        rows = np.column_stack([ends, first.path_offsets[path + at_tail] - at_tail])
        for start in range(0, len(rows), _ENDS_AT_A_TIME):
            for end, last in rows[start : start + _ENDS_AT_A_TIME].tolist():
                miss = self._miss(end, last)
                count += miss is not None
                # Segments that tie for the nearest are all measured, so they count too.
                refuse_past(limit, count + self._searchers[-1].measured)
                if miss:
                    yield miss
            if progress:
                progress(min((start + _ENDS_AT_A_TIME) / len(rows), 1.0))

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

    def _miss(self, end: int, last: int) -> NearMiss | None:
        """`last` is the segment at the other end of the path."""
        scene, own, group = self._scene, end // 2, self._group(end)
        x, y = self._rows[2 * end], self._rows[2 * end + 1]
        if scene.second_layer is None:
            leaves = first_to_leave(self._rows, end, last, self._reach, self._within, scene.decimal)
            found = self._searchers[0].search(group, x, y, self._reach, own, leaves)
        elif _touches(self._searchers[0].search(group, x, y, 0.0, own, own)):
            return None
        else:
            found = self._searchers[1].search(group, x, y, self._reach, NOWHERE, NOWHERE)
        if _touches(found):
            return None
        if self._targets and (target := self._nearest_target(end, 2 * last + 1 - end % 2, x, y)):
            found = min(found, target, key=_by_distance) if found else target
        if found is None or beyond(found[1:], self._within):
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

    def _nearest_target(self, end: int, opposite: int, x: float, y: float) -> _Found | None:
        """The nearest loose end of another path. If that is in the same group, it does no harm."""
        own = self._target_at.get(end, NOWHERE)
        found = self._target_searcher.search(
            0, x, y, self._reach, own, self._target_at.get(opposite, own)
        )
        return found and (self._targets[found[0]] // 2 - self._starts[-1], *found[1:])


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
