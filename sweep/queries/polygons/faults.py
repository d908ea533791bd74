"""Every fault of a scene's polygons, from one sweep."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from sweep.core.polygons.edges import Place
from sweep.model.arrays import Floats
from sweep.model.errors import refuse_past
from sweep.model.numbers import Point
from sweep.model.scene import Scene
from sweep.queries.polygons.areas import Areas
from sweep.queries.polygons.gaps import features_around, gaps_within
from sweep.queries.polygons.outlines import rings_of
from sweep.queries.polygons.overlaps import Overlaps
from sweep.queries.polygons.result import (
    AREA_OVERLAP,
    GAP,
    INVALID,
    POLYGON_KINDS,
    UNMATCHED,
    PolygonFault,
)
from sweep.queries.polygons.sweeping import Rings, sweep_rings
from sweep.queries.polygons.unmatched import UnmatchedPoints
from sweep.queries.polygons.validity import invalid_features
from sweep.queries.query import Query


class Survey:
    """The sweep is run when this is made. Unless `every`, faults past the first may be left out."""

    def __init__(
        self, scene: Scene, rings: Rings, kinds: Collection[str], options: Query, every: bool
    ) -> None:
        self._scene, self._rings, self._kinds, self._every = scene, rings, kinds, every
        self._limit = options.limit if every else None
        first, *second = (layer.feature_count for layer in scene.segments.layers)
        second_layer = None if scene.second_layer is None else first
        # Between two layers, most of the features on one face may be no pair.
        pair_limit = self._limit if second_layer is None else None
        self._unmatched = UnmatchedPoints(second_layer, every, self._limit)
        on_edge = self._unmatched.add if UNMATCHED in kinds else None
        self._checks, self._visitor = sweep_rings(
            scene, rings, AREA_OVERLAP in kinds, GAP in kinds, on_edge, pair_limit, options.progress
        )
        self._overlaps = Overlaps(self._visitor.overlap_borders, first + sum(second), second_layer)

    def faults(self, largest_gap: Fraction | None) -> list[PolygonFault]:
        """In sweep order, and at one point by kind and then by features."""
        areas, segments = Areas(self._scene), self._scene.segments
        points, labels = cache(areas.exact_point), cache(lambda: segments.labels)
        faults, listed = [], 0
        for kind, place, features, details in self._found(areas, largest_gap):
            listed += len(features)
            refuse_past(self._limit, listed, "features")
            names = tuple([labels()[feature] for feature in features])
            point = place.x, place.y
            faults.append(PolygonFault(kind, point, points(place), features, names, *details))
        return sorted(faults, key=_sweep_order)

    def _found(
        self, areas: Areas, largest_gap: Fraction | None
    ) -> Iterator[tuple[str, Place, tuple[int, ...], tuple[Any, ...]]]:
        """Each fault's kind, place and features, and then its reason, area and outline."""
        if INVALID in self._kinds:
            flawed = invalid_features(self._scene.segments, self._rings, self._checks)
            for feature, reason, place in flawed:
                yield INVALID, place, (feature,), (reason,)
        only = None if self._every else self._overlaps.first_pair(areas)
        for pair, place, area in self._overlaps.measured(areas, self._limit, only):
            yield AREA_OVERLAP, place, pair, (None, area)
        for place, features in self._unmatched.found:
            yield UNMATCHED, place, features, ()
        for borders, area in gaps_within(largest_gap, self._visitor, areas):
            outline = tuple(map(_points, rings_of(borders)))
            yield GAP, borders[0].edge.start, features_around(borders), (None, area, outline)

    def overlap_fills(self, faults: Sequence[PolygonFault]) -> dict[int, list[Floats]]:
        """For pictures: by position, the rings around each overlap among these faults.

        There are none where so many features overlap that the rings would dwarf the input.
        """
        rows = {
            (fault.features[0], fault.features[1]): row
            for row, fault in enumerate(faults)
            if fault.kind == AREA_OVERLAP
        }
        outlines = self._overlaps.borders_by_pair(rows, 4 * len(self._scene.segments) + 100_000)
        return {
            rows[pair]: [np.array(_points(ring)) for ring in rings_of(borders)]
            for pair, borders in outlines.items()
        }


def _points(places: Iterable[Place]) -> tuple[Point, ...]:
    return tuple([(place.x, place.y) for place in places])


def _sweep_order(fault: PolygonFault) -> tuple[object, ...]:
    """Each float comes before its fraction, as it is far quicker to compare."""
    (x, y), (exact_x, exact_y) = fault.point, fault.exact_point
    return x, exact_x, y, exact_y, POLYGON_KINDS.index(fault.kind), fault.features
