"""Ways that have a vertex at one point, but at different nodes. This needs no sweep."""

from collections import defaultdict

import numpy as np

from sweep.model.arrays import Floats, Ints, Lists, changes, offsets_of, rank_points
from sweep.model.columns import Columns
from sweep.model.features import NODE_ID
from sweep.model.scene import Scene
from sweep.queries.check.result import FAULT_KINDS, FaultKind
from sweep.queries.groups import groups_at


def find_unjoined(scene: Scene) -> Columns:
    """One row for each such point in each group, with the segments that have an end there."""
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
    members = [np.unique(segments[vertices]) for vertices in unjoined]
    return Columns(
        np.full(len(unjoined), FAULT_KINDS.index(FaultKind.UNJOINED), np.uint8),
        np.ones(len(unjoined), np.bool_),
        points[[vertices[0] for vertices in unjoined]],
        np.full((len(unjoined), 2), np.nan),
        Lists(
            np.concatenate([np.empty(0, np.int64), *members]),
            offsets_of(np.array(list(map(len, members)), np.int64)),
        ),
    )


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
