"""The faults of a set of lines: intersections, and three kinds that only a check reports."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from itertools import islice
from typing import Any, overload

import numpy as np

from sweep.crs.distances import distance_of
from sweep.crs.reprojecting import answer_crs, moved
from sweep.engine.order import in_sweep_order
from sweep.model.arrays import Floats, Ints, Lists, changes, offsets_of, rank_points
from sweep.model.cells import Cells
from sweep.model.columns import Columns
from sweep.model.errors import InputError
from sweep.model.features import NODE_ID
from sweep.model.kinds import ENDPOINT, KINDS, SELF, Kind
from sweep.model.messages import those_found
from sweep.model.numbers import ExactPoint, Point, exact_point, rounded
from sweep.model.scene import Scene
from sweep.model.table import Table
from sweep.queries.check.baseline import Baseline, Comparison
from sweep.queries.groups import groups_at
from sweep.queries.intersections import Intersection, Intersections, each_intersection
from sweep.queries.junctions import dead_ends
from sweep.queries.near import MissFinder
from sweep.queries.query import Query
from sweep.queries.question import ask
from sweep.queries.report import caption_of, coordinate_columns
from sweep.queries.through import passes_through


class FaultKind(StrEnum):
    UNJOINED = "unjoined"  # ways have a vertex at one point, but share no node there
    NEAR = "near"  # a loose end almost meets a line
    DANGLE = "dangle"  # a dead end


UNJOINED, NEAR, DANGLE = FaultKind
LINE_KINDS = (*KINDS, SELF, *FaultKind)  # those that may be forbidden
_BY_DEFAULT = (Kind.CROSSING, Kind.TOUCH, Kind.OVERLAP, SELF, UNJOINED)
_CODES = (*KINDS, *FaultKind)  # the columns of faults hold a kind as its position here
_NOUNS: dict[str, str] = {UNJOINED: "unjoined point", NEAR: "near miss"}


class Fault(Intersection):
    """One of a `FaultKind`. A near miss runs from the loose end to the nearest point."""

    __slots__ = ("_nearest",)

    def __init__(self, at: Intersection, kind: Any, nearest: ExactPoint | None) -> None:
        super().__init__(at._scene, kind, True, at.point, nearest and rounded(nearest), at.segments)
        self._nearest = nearest

    @property
    def exact_end(self) -> ExactPoint | None:
        return self._nearest

    def __str__(self) -> str:
        words = super().__str__()
        if str(self.kind) == DANGLE and len(self.labels) == 1:  # it is between nothing
            return f'{words.partition(", between ")[0]}, in feature "{self.labels[0]}"'
        return words

    def _selves(self) -> list[str]:
        return []


class Faults(Intersections):
    """The base class sees a `Fault` as an endpoint, and this class gives it its own kind."""

    def __init__(
        self,
        _scene: Scene,
        _columns: Columns,
        _limit: int | None,
        _checked: Collection[str],
        _nearest: dict[Point, ExactPoint],  # by loose end
        _comparison: Comparison,
    ) -> None:
        plain = np.where(_columns.kinds < len(KINDS), _columns.kinds, ENDPOINT)
        super().__init__(_scene, replace(_columns, kinds=plain), _limit)
        self._codes, self._checked, self._nearest = _columns.kinds, _checked, _nearest
        self.accepted, self.gone = _comparison.accepted, _comparison.gone

    def __iter__(self) -> Iterator[Intersection]:
        return self._at(np.arange(len(self)))

    @overload
    def __getitem__(self, index: int) -> Intersection: ...
    @overload
    def __getitem__(self, index: slice) -> list[Intersection]: ...
    def __getitem__(self, index: int | slice) -> Any:
        faults = list(self._at(np.array(range(len(self))[index], np.int64, ndmin=1)))
        return faults if isinstance(index, slice) else faults[0]

    def _at(self, rows: Ints) -> Iterator[Intersection]:
        plain = each_intersection(self._scene, self._columns.take(rows))
        for code, each in zip(self._codes[rows].tolist(), plain, strict=True):
            kind = _CODES[code]
            nearest = self._nearest[each.point] if kind is NEAR else None
            yield Fault(each, kind, nearest) if isinstance(kind, FaultKind) else each

    def counts(self) -> dict[Any, int]:
        """How many there are of the four kinds, and of each other kind that was looked for."""
        counts = np.bincount(self._codes, minlength=len(_CODES)).tolist()
        every = zip(_CODES, counts, strict=True)
        return {kind: count for kind, count in every if kind in KINDS or kind in self._checked}

    def _summary(self) -> str:
        return those_found((_NOUNS.get(kind, kind), count) for kind, count in self.counts().items())

    def _table(self, keep: Sequence[str] = (), exact: bool = False) -> Table:
        table = super()._table(keep, exact)
        marks = np.array([kind.value for kind in _CODES], object)[self._codes]
        caption = caption_of(self._scene, "Faults", self._summary() or "none")
        columns: dict[str, Cells] = {"kind": marks}
        if exact and self._nearest:
            exact_rows = [(fault.exact_point, fault.exact_end) for fault in self]
            places = np.hstack([self._columns.points, self._columns.ends])
            columns |= coordinate_columns(places, exact_rows)
        return replace(table.with_columns(columns), marks=marks, caption=caption)


def line_faults(
    scene: Scene, query: Query, near: Any, baseline: Baseline | None, only_first: bool
) -> Faults:
    forbidden = _forbidden_kinds(scene, query, near)
    segments = scene.segments
    within = distance_of(near, "--near", segments, scene.numbers) if NEAR in forbidden else None
    may_stop = only_first and baseline is None
    parts, checked = [], {kind for kind in forbidden if kind in tuple(FaultKind)}
    rule = ", ".join(kind for kind in FaultKind if kind in checked)
    if swept := forbidden - checked:
        question = ask(scene, replace(query, kinds=swept))
        parts.append(question.first() if may_stop else question.answer())
        scene, checked = question.scene, checked | {*question.kinds}
    if rule:
        scene = replace(scene, rules=(*scene.rules, f"{'also' if swept else 'only'} {rule}"))
    if UNJOINED in forbidden:
        parts.append(_unjoined(scene, query.through))
    if DANGLE in forbidden:
        ends = dead_ends(scene, query)
        parts.append(replace(ends, kinds=np.full(len(ends), _CODES.index(DANGLE), np.uint8)))
    nearest = {}
    if within is not None:
        finder = MissFinder(scene, within, across_groups=not query.self_only)
        misses = list(islice(finder.misses(query.limit, query.progress), 1 if may_stop else None))
        places = np.array([miss.point + miss.nearest for miss in misses]).reshape(-1, 4)
        pairs = [sorted([miss.segment, miss.nearest_segment]) for miss in misses]
        parts.append(_at_vertices(NEAR, places[:, :2], _lists(pairs), places[:, 2:]))
        nearest = {miss.point: miss.exact_nearest for miss in misses}
        if answer_crs(segments):
            shown = moved(segments, places.reshape(-1, 2)).reshape(-1, 4).tolist()
            nearest = {(x, y): exact_point((x2, y2), scene.numbers) for x, y, x2, y2 in shown}

    found = parts[0]
    if not swept or any(map(len, parts[1:])):  # the sweep's own results are in order already
        found = in_sweep_order(scene, Columns.join(parts))
    comparison = Comparison()
    if baseline is not None:
        kinds = [_CODES[code] for code in found.kinds.tolist()]
        places = np.hstack([moved(segments, found.points), moved(segments, found.ends)])
        comparison = baseline.compare(scene, checked, kinds, places)
        found = found.take(np.array(comparison.new, np.int64))
        scene = replace(scene, rules=(*scene.rules, "only those not in the baseline"))
    if only_first and len(found) > 1:
        found = found.take(np.arange(1))
    return Faults(scene, found, query.limit, checked, nearest, comparison)


def _forbidden_kinds(scene: Scene, query: Query, near: Any) -> set[str]:
    """Those that can occur. Refuses a check whose "clean" would mean nothing."""
    default = KINDS if query.self_only or query.through else _BY_DEFAULT
    chosen: set[str] = set(default if query.kinds is None else query.kinds)
    if near is not None:
        chosen.add(NEAR)
    elif NEAR in chosen:
        raise InputError("the kind near needs a distance; give it with --near")
    if NEAR in chosen and scene.sphere:
        raise InputError("--near measures in the plane; leave out --sphere")
    if scene.second_layer is not None:
        chosen.discard(SELF)
    if query.self_only or not scene.segments.has_vertex_column(NODE_ID):
        chosen.discard(UNJOINED)
    if not chosen - ({Kind.OVERLAP} if query.through else set()):
        raise InputError(
            "this check could never fail: it needs a kind that can occur, and there is no self "
            "between two layers, no overlap where paths pass through each other, and no unjoined "
            "without two ways that have node ids, as in OpenStreetMap's own formats"
        )
    return chosen


def _at_vertices(
    kind: FaultKind, points: Floats, members: Lists, ends: Floats | None = None
) -> Columns:
    count = len(points)
    kinds, at_vertex = np.full(count, _CODES.index(kind), np.uint8), np.ones(count, np.bool_)
    ends = np.full((count, 2), np.nan) if ends is None else ends
    return Columns(kinds, at_vertex, points, ends, members)


def _lists(rows: list[list[int]]) -> Lists:
    values = np.array([value for row in rows for value in row], np.int64)
    return Lists(values, offsets_of(np.array(list(map(len, rows)), np.int64)))


def _unjoined(scene: Scene, only_through: bool) -> Columns:
    """The points where ways have a vertex, but at different nodes. This needs no sweep.

    There is one row for each in each group, with the segments that have an end there.
    """
    points, nodes, features, segments = _vertices(scene)
    place, sample = rank_points(points[:, 0], points[:, 1], groups_at(scene.groups, segments[:, 0]))
    suspects = np.flatnonzero(np.isin(place, place[nodes != nodes[sample[place]]]))
    by_place = defaultdict(list)
    for vertex in suspects.tolist():
        by_place[place[vertex]].append(vertex)

    first_layer = scene.segments.layers[0].feature_count
    unjoined = [
        vertices
        for vertices in by_place.values()
        if scene.second_layer is None
        or features[vertices[0]] < first_layer <= features[vertices[-1]]
        if not _all_joined(features[vertices].tolist(), nodes[vertices].tolist())
    ]
    members = _lists([np.unique(segments[vertices]).tolist() for vertices in unjoined])
    found = _at_vertices(UNJOINED, points[[vertices[0] for vertices in unjoined]], members)
    if only_through and len(found):
        return found.take(np.flatnonzero(passes_through(scene, found)))
    return found


def _vertices(scene: Scene) -> tuple[Floats, Ints, Ints, Ints]:
    """Of each vertex with a node id: its point, that id, its feature, and two segments.

    Those are the segments that arrive and leave there. At a path's end, the two are one.
    """
    parts, first_feature, first_segment = [], 0, 0
    sources = scene.segments.sources
    for geometries, source in zip(scene.segments.geometries, sources, strict=True):
        paths, rows = geometries.cut()
        if NODE_ID in geometries.columns:
            own = np.repeat(np.arange(len(geometries.counts)), geometries.counts)
            bounds = np.append(np.flatnonzero(changes(paths)), len(paths))
            leaving = np.searchsorted(rows[:, 0], np.arange(len(own)))[:, None]
            segments = (leaving - (1, 0)).clip(bounds[own, None], bounds[own + 1, None] - 1)
            nodes, features = geometries.column(NODE_ID), geometries.owners[own] + first_feature
            parts.append((geometries.vertices, nodes, features, segments + first_segment))
        first_feature, first_segment = first_feature + len(source.labels), first_segment + len(rows)
    points, nodes, features, segments = map(np.concatenate, zip(*parts, strict=True))
    return points, nodes, features, segments


def _all_joined(ways: list[int], nodes: list[int]) -> bool:
    """Whether shared nodes connect all these ways. A way that has two nodes here joins the two."""
    nodes_of, ways_at = defaultdict(list), defaultdict(list)
    for way, node in zip(ways, nodes, strict=True):
        nodes_of[way].append(node)
        ways_at[node].append(way)
    reached = [ways[0]]
    for way in reached:
        for node in nodes_of.pop(way, ()):
            reached += ways_at.pop(node, ())
    return not nodes_of
