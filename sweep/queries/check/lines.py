"""The faults of a set of lines: intersections, and three kinds that only a check reports."""

from collections import defaultdict
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from sweep.crs.distances import distance_of
from sweep.crs.reprojecting import answer_crs, moved
from sweep.engine.finding import in_sweep_order
from sweep.model.arrays import Floats, Ints, Lists, changes, rank_points
from sweep.model.columns import Columns
from sweep.model.errors import InputError
from sweep.model.features import NODE_ID
from sweep.model.kinds import KINDS, SELF, Kind
from sweep.model.numbers import exact_point
from sweep.model.scene import Scene
from sweep.queries.check.baseline import Baseline
from sweep.queries.check.faults import CODES, DANGLE, NEAR, UNJOINED, FaultKind, Faults, lists_of
from sweep.queries.groups import groups_at
from sweep.queries.junctions import dead_ends
from sweep.queries.near import MissFinder
from sweep.queries.query import Query
from sweep.queries.question import ask
from sweep.queries.through import passes_through

_BY_DEFAULT = (Kind.CROSSING, Kind.TOUCH, Kind.OVERLAP, SELF, UNJOINED)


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
        parts.append(replace(ends, kinds=np.full(len(ends), CODES.index(DANGLE), np.uint8)))
    nearest = {}
    if within is not None:
        finder = MissFinder(scene, within, across_groups=not query.self_only)
        misses = list(islice(finder.misses(query.limit, query.progress), 1 if may_stop else None))
        places = np.array([miss.point + miss.nearest for miss in misses]).reshape(-1, 4)
        pairs = [sorted([miss.segment, miss.nearest_segment]) for miss in misses]
        parts.append(_at_vertices(NEAR, places[:, :2], lists_of(pairs), places[:, 2:]))
        nearest = {miss.point: miss.exact_nearest for miss in misses}
        if answer_crs(segments):
            shown = moved(segments, places.reshape(-1, 2)).reshape(-1, 4).tolist()
            nearest = {(x, y): exact_point((x2, y2), scene.numbers) for x, y, x2, y2 in shown}

    found = parts[0]
    if not swept or any(map(len, parts[1:])):  # the sweep's own results are in order already
        found = in_sweep_order(scene, Columns.join(parts))
    if baseline is not None:
        kinds = [CODES[code] for code in found.kinds.tolist()]
        places = np.hstack([moved(segments, found.points), moved(segments, found.ends)])
        new = baseline.new_among(scene, checked, kinds, places)
        found = found.take(np.array(new, np.int64))
        scene = replace(scene, rules=(*scene.rules, "only those not in the baseline"))
    if only_first and len(found) > 1:
        found = found.take(np.arange(1))
    return Faults(scene, found, query.limit, checked, nearest)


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
    kinds, at_vertex = np.full(count, CODES.index(kind), np.uint8), np.ones(count, np.bool_)
    ends = np.full((count, 2), np.nan) if ends is None else ends
    return Columns(kinds, at_vertex, points, ends, members)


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
    members = lists_of([np.unique(segments[vertices]).tolist() for vertices in unjoined])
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
