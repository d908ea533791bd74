"""The faults of a set of lines: intersections, and three kinds that only a check reports."""

from collections import defaultdict
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from sweep.crs.distances import distance_of
from sweep.crs.reprojecting import moved
from sweep.engine.finding import in_sweep_order
from sweep.model.arrays import offsets_of, ranges, rank_points
from sweep.model.columns import Columns
from sweep.model.errors import InputError
from sweep.model.features import NODE_ID
from sweep.model.kinds import KINDS, SELF, Kind
from sweep.model.scene import Scene
from sweep.queries.check.baseline import Baseline
from sweep.queries.check.faults import CODES, DANGLE, NEAR, UNJOINED, FaultKind, Faults, lists_of
from sweep.queries.junctions import dead_ends
from sweep.queries.near import MissFinder, as_shown
from sweep.queries.query import Query, ask, groups_at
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
        loose = Columns.at_vertices(CODES.index(NEAR), places[:, :2], lists_of(pairs))
        parts.append(replace(loose, ends=places[:, 2:]))
        nearest = {miss.point: miss.exact_nearest for miss in as_shown(scene, misses)}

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


def _unjoined(scene: Scene, only_through: bool) -> Columns:
    """The points where ways have a vertex, but at different nodes. This needs no sweep.

    There is one row for each in each group, with the segments that have an end there.
    """
    segments = scene.segments
    firsts = offsets_of(np.array([len(source.labels) for source in segments.sources]))
    files = [
        (own.vertices, own.column(NODE_ID), first + own.owners.repeat(own.counts))
        for own, first in zip(segments.geometries, firsts, strict=False)
        if NODE_ID in own.columns
    ]
    points, nodes, features = map(np.concatenate, zip(*files, strict=True))
    starts = np.searchsorted(segments.features, np.arange(segments.feature_count + 1))
    groups = groups_at(scene.groups, starts[features])
    place, sample = rank_points(points[:, 0], points[:, 1], groups)
    suspects = np.flatnonzero(np.isin(place, place[nodes != nodes[sample[place]]]))
    by_place = defaultdict(list)
    for vertex in suspects.tolist():
        by_place[place[vertex]].append(vertex)

    first_layer = segments.layers[0].feature_count
    unjoined = [
        vertices
        for vertices in by_place.values()
        if scene.second_layer is None
        or features[vertices[0]] < first_layer <= features[vertices[-1]]
        if not _all_joined(features[vertices].tolist(), nodes[vertices].tolist())
    ]
    members = []
    for vertices in unjoined:
        ways = np.unique(features[vertices])
        own = ranges(starts[ways], starts[ways + 1] - starts[ways])
        is_here = segments.coordinates[own].reshape(-1, 2, 2) == points[vertices[0]]
        members.append(own[is_here.all(axis=2).any(axis=1)].tolist())
    places = points[[each[0] for each in unjoined]]
    found = Columns.at_vertices(CODES.index(UNJOINED), places, lists_of(members))
    if only_through and len(found):
        return found.take(np.flatnonzero(passes_through(scene, found)))
    return found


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
