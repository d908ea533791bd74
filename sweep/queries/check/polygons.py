"""The faults of a layer of areas. Is each polygon valid, and do they fit together?

Here a *polygon* is what is checked as one area: a feature with all its parts, or one polygon of a
geometry collection. The visitor in `core/polygons/` is given those as its features.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from librt.vecs import vec
from mypy_extensions import i64

from sweep.core import Sweep
from sweep.core.job import Job
from sweep.core.polygons import rings as flaw
from sweep.core.polygons.edges import OUTSIDE, Border, Place
from sweep.core.polygons.number_sets import NO_NUMBER
from sweep.core.polygons.rings import RingChecks
from sweep.core.polygons.visitor import PolygonVisitor, VertexOnEdge
from sweep.crs.reprojecting import answer_crs, as_answered, moved
from sweep.engine.run import Progress
from sweep.model.arrays import Bools, Ints, Values, changes, offsets_of
from sweep.model.errors import InputError, costing, error_at, refuse_past
from sweep.model.features import HOLE, SHELL
from sweep.model.kinds import KINDS, chosen_kinds
from sweep.model.messages import counted
from sweep.model.numbers import to_length
from sweep.model.scene import Scene
from sweep.model.segments import Segments
from sweep.queries.check.baseline import Baseline, Comparison
from sweep.queries.check.outlines import outlines_of
from sweep.queries.check.overlaps import Overlaps
from sweep.queries.check.planimeter import Planimeter
from sweep.queries.check.polygon_faults import (
    AREA_OVERLAP,
    GAP,
    INVALID,
    POLYGON_KINDS,
    UNMATCHED,
    Outline,
    PolygonFault,
    PolygonFaults,
)
from sweep.queries.query import Query

_BYTES_FOR_EACH = 500  # the peak memory, for each feature that a fault lists
# The most events between two looks at the limit. One event may take a step for every polygon.
_BATCH = 64
_NOT_CLOSED = flaw.TOO_FEW_POINTS - 1  # it comes before any flaw that the sweep finds

_REASONS = {  # in the words of GEOS
    _NOT_CLOSED: "Ring is not closed",
    flaw.TOO_FEW_POINTS: "Too few points in geometry component",
    flaw.SELF_INTERSECTION: "Self-intersection",
    flaw.RING_SELF_INTERSECTION: "Ring Self-intersection",
    flaw.HOLE_OUTSIDE_SHELL: "Hole lies outside shell",
    flaw.NESTED_HOLES: "Holes are nested",
    flaw.NESTED_SHELLS: "Nested shells",
    flaw.DISCONNECTED_INTERIOR: "Interior is disconnected",
}


class _Found(NamedTuple):
    kind: str
    place: Place
    polygons: tuple[int, ...]
    reason: str | None = None
    area: float | None = None
    outline: Outline = ()


def polygon_faults(
    scene: Scene,
    query: Query,
    gaps: Any,
    min_area: Any,
    leave_closed_lines: bool,
    baseline: Baseline | None,
    only_first: bool,
) -> PolygonFaults:
    kinds = _kinds_to_check(query, gaps, min_area, scene.second_layer is not None)
    largest_gap = None if gaps in (None, math.inf) else to_length(gaps, "gaps", scene.numbers)
    smallest_overlap = float(to_length(min_area, "min_area", scene.numbers)) if min_area else 0
    left_out = _what_is_left_out(scene.segments, leave_closed_lines)
    rings, planimeter = _Rings.of(scene), Planimeter(scene)
    may_stop = only_first and baseline is None and not smallest_overlap
    points = cache(planimeter.exact_point)

    def sweep_order(each: _Found) -> tuple[object, ...]:
        """Each float comes before its fraction, as it is far quicker to compare."""
        place, (x, y) = each.place, points(each.place)
        return place.x, x, place.y, y, POLYGON_KINDS.index(each.kind), each.polygons

    found, listed, overlaps = [], 0, Overlaps(len(rings.features), rings.second_layer)
    with costing(_BYTES_FOR_EACH):
        for each in _find(rings, kinds, query, largest_gap, planimeter, may_stop, overlaps):
            if each.kind != AREA_OVERLAP or (each.area or 0) >= smallest_overlap:
                found.append(each)
                listed += len(each.polygons)
                refuse_past(None if may_stop else query.limit, listed, "features")
    found.sort(key=sweep_order)
    if answer_crs(scene.segments):
        found = _as_answered(scene.segments, found)

    rules, comparison = [*scene.rules, *left_out], Comparison()
    if query.kinds is not None:
        rules.append(f"only {', '.join(kinds)}")
    if GAP in kinds and largest_gap is not None:
        rules.append(f"gaps up to an area of {gaps}")
    if smallest_overlap:
        rules.append(f"overlaps from an area of {min_area}")
    if baseline is not None:
        places = np.array([(each.place.x, each.place.y) for each in found]).reshape(-1, 2)
        areas = [each.area or 0 for each in found]
        comparison = baseline.compare(scene, kinds, [each.kind for each in found], places, areas)
        found = [found[position] for position in comparison.new]
        rules.append("only those not in the baseline")
    if only_first:
        found = found[:1]

    faults, feature_of = [], rings.features.tolist()
    labels = scene.segments.labels if found else ()
    for kind, place, polygons, reason, area, outline in found:
        features = tuple(dict.fromkeys([feature_of[polygon] for polygon in polygons]))
        names, point = tuple([labels[feature] for feature in features]), (place.x, place.y)
        details = reason, area, outline
        faults.append(PolygonFault(kind, point, points(place), features, names, *details))
    pairs = {each.polygons: row for row, each in enumerate(found) if each.kind == AREA_OVERLAP}
    decided, shown = (*scene.decided, *left_out), as_answered(scene.segments)
    scene = replace(scene, segments=shown, rules=tuple(rules), decided=decided)
    trace = partial(_trace, rings, None if may_stop else overlaps, pairs, query.limit)
    return PolygonFaults(faults, scene, comparison, trace)


def _as_answered(segments: Segments, found: list[_Found]) -> list[_Found]:
    """The faults in the answer's CRS. A point that has been moved is no more than its floats."""
    points = np.array([(each.place.x, each.place.y) for each in found]).reshape(-1, 2)
    outlines = _moved_outlines(segments, [each.outline for each in found])
    return [
        each._replace(place=Place(x, y, None), outline=outline)
        for each, (x, y), outline in zip(
            found, moved(segments, points).tolist(), outlines, strict=True
        )
    ]


def _moved_outlines(segments: Segments, outlines: list[Outline]) -> list[Outline]:
    points = np.array([point for each in outlines for ring in each for point in ring])
    shown = map(tuple, moved(segments, points.reshape(-1, 2)).tolist())
    return [tuple(tuple(islice(shown, len(ring))) for ring in each) for each in outlines]


def _kinds_to_check(query: Query, gaps: Any, min_area: Any, two_layers: bool) -> list[str]:
    """Refuses a check whose "clean" would mean nothing."""
    if query.kinds is not None:
        kinds = chosen_kinds(query.kinds, POLYGON_KINDS)
    elif query.self_only:
        kinds = {INVALID}
    else:
        kinds = {AREA_OVERLAP, UNMATCHED} if two_layers else {INVALID, AREA_OVERLAP, UNMATCHED}
    if gaps is not None and not query.self_only:
        kinds.add(GAP)
    if query.self_only:
        kinds &= {INVALID}
    if GAP in kinds and gaps is None:
        raise InputError("to look for gaps, give the largest area that counts as one with --gaps")
    if min_area is not None and AREA_OVERLAP not in kinds:
        raise InputError("--min-area is for the kind area_overlap, which this check leaves out")
    if not kinds:
        cause = "--self looks only for invalid" if query.self_only else "it needs a kind"
        raise InputError(f"this check could never fail: {cause}")
    return [kind for kind in POLYGON_KINDS if kind in kinds]


def _what_is_left_out(segments: Segments, leave_closed_lines: bool) -> list[str]:
    """Words for the summary. Points and open lines bound no area, but a closed line may."""
    if not len(others := np.flatnonzero(segments.path_roles < SHELL)):
        return []
    for layer in segments.layers:
        if not (layer.path_roles >= SHELL).any():
            raise error_at(
                ", ".join(source.name for source in layer.sources[:3]) or "the input",
                None,
                "it has no polygon, so there is no area to call clean; a closed line, as in SVG, "
                "DXF or OpenStreetMap, is no polygon, and a check of lines finds its faults",
            )
    first, last = segments.path_offsets[others], segments.path_offsets[others + 1] - 1
    closed = first[(segments.following[last] >= 0) & (last - first >= 2)]
    notes = [f"skipped {counted(len(others), 'line or point', 'lines or points')}"]
    if len(closed):
        label = segments.labels_at(segments.features[closed[:1]])[0]
        cause = f'{counted(len(closed), "closed line")} among the polygons, first in "{label}"'
        if not leave_closed_lines:
            raise InputError(
                f"{cause}, may stand for areas; make them polygons, or leave them out with --where "
                "or --partial"
            )
        notes.append(f"partial answer: it leaves out {cause}")
    return notes


# ---- The sweep


@dataclass(frozen=True)
class _Rings:
    """The paths of a scene, though only shells and holes are swept."""

    scene: Scene
    roles: Values
    parts: Ints
    unclosed: Bools
    polygons: Ints  # of each ring
    features: Ints  # of each polygon
    second_layer: int | None  # its first polygon

    @staticmethod
    def of(scene: Scene) -> "_Rings":
        segments = scene.segments
        unclosed, collected = (
            np.concatenate(
                [
                    np.zeros(len(own.counts), np.bool_) if flags is None else flags
                    for own in segments.geometries
                    for flags in [getattr(own, name)]
                ]
            )
            for name in ("unclosed", "collected")
        )
        features = segments.features[segments.path_offsets[:-1]]
        starts_polygon = changes(features) | collected
        polygons, second = np.cumsum(starts_polygon) - 1, scene.second_layer
        second = None if second is None else int(polygons[segments.paths[second]])
        roles, parts = segments.path_roles, segments.path_parts
        return _Rings(scene, roles, parts, unclosed, polygons, features[starts_polygon], second)


class _RingSweep:
    def __init__(
        self,
        rings: _Rings,
        among: Iterable[int] | None = None,
        each_alone: bool = False,
        gaps: bool = False,
        vertex_on_edge: VertexOnEdge | None = None,
    ) -> None:
        """`among` has the polygons to sweep, unless all are."""
        scene, count = rings.scene, len(rings.features)
        paths, following = scene.segments.paths, scene.segments.following
        is_chosen = rings.roles >= SHELL
        if among is not None:
            is_chosen &= np.isin(rings.polygons, np.fromiter(among, np.int64))
        # A ring that is one repeated point has no following segment, and bounds nothing.
        swept = is_chosen[paths] & (following >= 0)
        rows = np.flatnonzero(swept)
        first_rings = np.searchsorted(rings.polygons, np.arange(count + 1))
        columns = paths[rows], rings.polygons, rings.parts, first_rings
        self.checks = RingChecks(*(vec[i64](np.ascontiguousarray(c, np.int64)) for c in columns))
        self.visitor = PolygonVisitor(self.checks, count, True, gaps, vertex_on_edge)
        groups = rings.polygons[paths] if each_alone else scene.groups
        job = Job(
            scene.segments.coordinates[rows],
            offsets_of(swept)[following[rows]],
            scene.decimal,
            kinds=(False,) * len(KINDS),
            groups=None if groups is None else groups[rows],
        )
        self._sweep = Sweep(job, self.visitor) if len(rows) else None

    def batches(self, progress: Progress | None) -> Iterator[list[Border]]:
        """The borders of overlaps, as they are found. Each list is emptied for the next."""
        events, borders = 1, self.visitor.overlap_borders
        while self._sweep and not self._sweep.finished:
            self._sweep.advance(events)
            events = 1 if len(borders) > _BATCH**2 else min(2 * events, _BATCH)
            yield borders
            borders.clear()
            if progress:
                progress(self._sweep.progress())


def _overlaps_among(rings: _Rings, polygons: Iterable[int]) -> Overlaps:
    overlaps = Overlaps(len(rings.features), rings.second_layer)
    for borders in _RingSweep(rings, polygons).batches(None):
        overlaps.add(borders)
    return overlaps


def _trace(
    rings: _Rings, overlaps: Overlaps | None, rows: dict[Any, int], limit: int | None
) -> dict[int, list[Outline]]:
    """The geometry of each pair's overlap, by that pair's row. Lost borders are found again."""
    overlaps = overlaps or _overlaps_among(rings, {polygon for pair in rows for polygon in pair})
    with costing(_BYTES_FOR_EACH):
        by_pair = overlaps.borders_by_pair(rows, limit)
    points = cache(Planimeter(rings.scene).exact_point)
    traced = {rows[pair]: outlines_of(borders, points) for pair, borders in by_pair.items()}
    if answer_crs(segments := rings.scene.segments):
        shown = iter(_moved_outlines(segments, [each for own in traced.values() for each in own]))
        return {row: list(islice(shown, len(own))) for row, own in traced.items()}
    return traced


def _find(
    rings: _Rings,
    kinds: Collection[str],
    query: Query,
    largest_gap: Fraction | None,
    planimeter: Planimeter,
    may_stop: bool,
    overlaps: Overlaps,
) -> Iterator[_Found]:
    """The faults, in no order. If it `may_stop`, any but the first may be left out.

    The borders that the sweep finds are added to `overlaps`.
    """
    if list(kinds) == [INVALID]:
        yield from _invalid_alone(rings, None, query.progress)
        return
    scene, limit = rings.scene, None if may_stop else query.limit
    unmatched = _UnmatchedPoints(rings.second_layer, may_stop, limit)
    on_edge = unmatched.add if UNMATCHED in kinds else None
    sweep = _RingSweep(rings, gaps=GAP in kinds, vertex_on_edge=on_edge)
    # A gap is known only at its end, and groups are swept one after another.
    stops_at_first = may_stop and GAP not in kinds and scene.groups is None
    # Between two layers, most of the polygons on one face may be no pair.
    lists_pairs = AREA_OVERLAP in kinds and not may_stop and rings.second_layer is None
    stopped, shared = False, 0
    for borders in sweep.batches(query.progress):
        if borders and AREA_OVERLAP in kinds:
            overlaps.add(borders)
        if stopped := stops_at_first and bool(overlaps or unmatched.found):
            break
        if borders:
            paired = sweep.visitor.deepest * (sweep.visitor.deepest - 1) if lists_pairs else 0
            refuse_past(limit, paired, "features")
            shared += len(borders) - len({border.edge for border in borders})
            _refuse_shared_edges(query.limit, shared - paired - 4 * len(scene.segments))

    found = [_Found(UNMATCHED, place, polygons) for place, polygons in unmatched.found]
    if overlaps and may_stop:
        overlaps = _overlaps_among(rings, overlaps.first_pair(planimeter))
    for pair, place, area in overlaps.measured(planimeter, limit):
        found.append(_Found(AREA_OVERLAP, place, pair, area=area))
    yield from found
    if INVALID in kinds and stopped:
        # Only a polygon that has begun by now can have a flaw before the first fault.
        has_begun = scene.segments.coordinates[:, 0] <= min(each.place.x for each in found)
        yield from _invalid_alone(rings, rings.polygons[scene.segments.paths[has_begun]], None)
    elif INVALID in kinds:
        yield from _invalid(rings, sweep.checks)
    yield from _gaps(sweep.visitor, largest_gap, planimeter)


def _refuse_shared_edges(limit: int | None, steps: int) -> None:
    """An edge takes a step for each polygon that has it, so n nested squares can take n² steps."""
    if limit is not None and steps > limit // 10:
        raise InputError(
            f"overlapping polygons run along each other's edges more than {limit // 10:,} times, "
            "a tenth of the limit; check fewer together, or raise the limit (--limit, or limit= "
            "in Python)"
        )


# ---- Invalid polygons, under OGC Simple Features


def _invalid_alone(
    rings: _Rings, among: Iterable[int] | None, progress: Progress | None
) -> Iterator[_Found]:
    """Each polygon is swept by itself, so that it costs nothing how they lie to each other."""
    sweep = _RingSweep(rings, among, each_alone=True)
    for _ in sweep.batches(progress):
        pass
    return _invalid(rings, sweep.checks)


def _invalid(rings: _Rings, checks: RingChecks) -> Iterator[_Found]:
    """The sweep has noted the flaws that are at a point. This adds those of whole rings."""
    segments = rings.scene.segments
    is_short = np.diff(segments.path_offsets) < 3
    for ring in np.flatnonzero((is_short | rings.unclosed) & (rings.roles >= SHELL)).tolist():
        x, y = segments.coordinates[segments.path_offsets[ring], :2].tolist()
        found = _NOT_CLOSED if rings.unclosed[ring] else flaw.TOO_FEW_POINTS
        checks.note(int(rings.polygons[ring]), found, Place(x, y, None))
    for ring, found in _misplaced_rings(rings, checks):
        checks.note(int(rings.polygons[ring]), found, checks.nesting[ring][1])
    for polygon, (found, place) in checks.flaws.items():
        yield _Found(INVALID, place, (polygon,), _REASONS[found])


def _misplaced_rings(rings: _Rings, checks: RingChecks) -> Iterator[tuple[int, int]]:
    """Walk down the tree of which ring lies in which, counting the rings around each.

    The tree means nothing for a polygon whose rings cross, but that flaw is reported before these.
    """
    roles, parts = rings.roles.tolist(), rings.parts.tolist()
    inside = defaultdict(list)
    for ring, (parent, _) in checks.nesting.items():
        inside[parent].append(ring)
    around: Counter[tuple[int, int]] = Counter()  # by part and role
    steps = [(ring, True) for ring in reversed(inside[NO_NUMBER])]
    while steps:
        ring, entering = steps.pop()
        part, role, parent = parts[ring], roles[ring], checks.nesting[ring][0]
        if entering:
            if role == HOLE and not around[part, SHELL]:
                yield ring, flaw.HOLE_OUTSIDE_SHELL
            elif role == HOLE and around[part, HOLE]:
                yield ring, flaw.NESTED_HOLES
            elif role == SHELL and parent != NO_NUMBER and roles[parent] == SHELL:
                yield ring, flaw.NESTED_SHELLS
            steps += [(ring, False), *((child, True) for child in reversed(inside[ring]))]
        around[part, role] += 1 if entering else -1


# ---- Unmatched points and gaps


class _UnmatchedPoints:
    """Where a vertex of one polygon lies inside an edge of another.

    They are collected during the sweep, so that too long a list is refused before it is made.
    """

    def __init__(self, second_layer: int | None, only_first: bool, limit: int | None) -> None:
        """`second_layer` is its first polygon."""
        self.found: list[tuple[Place, tuple[int, ...]]] = []
        self._second_layer, self._only_first, self._limit = second_layer, only_first, limit
        self._listed = 0

    def add(self, place: Place, with_vertex: set[int], with_edge: set[int]) -> None:
        if polygons := self._polygons(with_vertex, with_edge):
            self.found.append((place, tuple(sorted(polygons))))
            self._listed += len(polygons)
            refuse_past(self._limit, self._listed, "features")
            if self._only_first:
                self.found = [min(self.found, key=lambda each: (each[0].x, each[0].y, each[1]))]

    def _polygons(self, with_vertex: set[int], with_edge: set[int]) -> set[int]:
        """The polygons here that have a vertex in another's edge, or the other way round."""
        if (second := self._second_layer) is None:
            polygons = with_vertex | with_edge
            return polygons if len(polygons) > 1 else set()
        polygons = set()
        for vertex_in_first in (True, False):
            ones = {each for each in with_vertex if (each < second) == vertex_in_first}
            others = {each for each in with_edge if (each < second) != vertex_in_first}
            if ones and others:
                polygons |= ones | others
        return polygons


def _gaps(
    visitor: PolygonVisitor, largest: Fraction | None, planimeter: Planimeter
) -> Iterator[_Found]:
    """The connected regions that polygons enclose and none covers, up to the largest area."""
    regions = defaultdict(list)
    for border in visitor.gap_borders:
        if (region := visitor.regions.find(border.owner)) != OUTSIDE:
            regions[region].append(border)
    planimeter.prepare(border for borders in regions.values() for border in borders)
    for borders in regions.values():
        area = planimeter.of_sum(sum(map(planimeter.term, borders)))
        if largest is None or planimeter.is_at_most(borders, area, largest):
            sets = {border.features for border in borders}
            around = sorted({one for each in sets for one in each.between(each.low, each.high)})
            (outline,) = outlines_of(borders, planimeter.exact_point)
            yield _Found(GAP, borders[0].edge.start, tuple(around), None, area, outline)
