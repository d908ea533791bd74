"""The faults of a layer of areas. Is each polygon valid, and do they fit together?

Here a *polygon* is what is checked as one area: a feature with all its parts, or one polygon of a
geometry collection. The visitor in `core/polygons/` is given those as its features.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain
from typing import Any, Self, TypeAlias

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
from sweep.model.arrays import Bools, changes, offsets_of
from sweep.model.errors import InputError, error_at, refuse_past
from sweep.model.features import HOLE, SHELL
from sweep.model.kinds import KINDS
from sweep.model.messages import counted
from sweep.model.numbers import exact_point, to_length
from sweep.model.scene import Scene
from sweep.model.segments import Segments
from sweep.queries.check.areas import Overlaps, Planimeter, outlines_of
from sweep.queries.check.baseline import Baseline
from sweep.queries.check.faults import AREA_KINDS, Outline, PolygonFault, PolygonFaults
from sweep.queries.query import Query

INVALID, AREA_OVERLAP, UNMATCHED, GAP = AREA_KINDS
# The most features that the faults may list in all. Two million overlaps take about 2 GB.
POLYGON_LIMIT = 4_000_000
# The most events between two looks at the limit. One event may take a step for every polygon.
_BATCH = 64
_NOT_CLOSED = flaw.TOO_FEW_POINTS - 1  # it comes before any flaw that the sweep finds

_Stops: TypeAlias = Callable[[list[Border]], bool]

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
    may_stop = only_first and baseline is None and not smallest_overlap
    rings = _Rings(scene)
    faults = _Search(rings, kinds, query, may_stop).run(largest_gap, smallest_overlap)
    places = moved(scene.segments, np.array([fault.point for fault in faults]).reshape(-1, 2))
    if answer_crs(scene.segments):  # A point that has been moved is no more than its floats.
        faults = [
            replace(fault, point=(x, y), exact_point=exact_point((x, y), scene.numbers))
            for fault, (x, y) in zip(faults, places.tolist(), strict=True)
        ]

    rules = [*scene.rules, *left_out]
    if query.kinds is not None:
        rules.append(f"only {', '.join(kinds)}")
    if GAP in kinds and largest_gap is not None:
        rules.append(f"gaps up to an area of {gaps}")
    if smallest_overlap:
        rules.append(f"overlaps from an area of {min_area}")
    if baseline is not None:
        areas = [fault.area or 0 for fault in faults]
        new = baseline.new_among(scene, kinds, [fault.kind for fault in faults], places, areas)
        faults = [faults[position] for position in new]
        rules.append("only those not in the baseline")
    decided, segments = (*scene.decided, *left_out), as_answered(scene.segments)
    scene = replace(scene, segments=segments, rules=tuple(rules), decided=decided)
    return PolygonFaults(faults[: 1 if only_first else None], scene, partial(_trace, rings, query))


def _kinds_to_check(query: Query, gaps: Any, min_area: Any, two_layers: bool) -> list[str]:
    """Refuses a check whose "clean" would mean nothing."""
    kinds = {AREA_OVERLAP, UNMATCHED} if two_layers else {INVALID, AREA_OVERLAP, UNMATCHED}
    kinds = kinds if query.kinds is None else set(query.kinds)
    if gaps is not None:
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
    return [kind for kind in AREA_KINDS if kind in kinds]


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


class _Rings:
    """The paths of a scene, though only shells and holes are swept."""

    def __init__(self, scene: Scene) -> None:
        self.scene, segments = scene, scene.segments
        self.roles, self.parts = segments.path_roles, segments.path_parts
        self.unclosed = self._flags("unclosed")
        features = segments.features[segments.path_offsets[:-1]]
        starts_polygon = changes(features) | self._flags("collected")
        self.polygons = np.cumsum(starts_polygon) - 1  # of each ring
        self.features = features[starts_polygon]  # of each polygon
        self.second_layer = None  # its first polygon
        if scene.second_layer is not None:
            self.second_layer = int(self.polygons[segments.paths[scene.second_layer]])

    def _flags(self, name: str) -> Bools:
        files = [(getattr(each, name), len(each.counts)) for each in self.scene.segments.geometries]
        return np.concatenate([np.zeros(n, np.bool_) if own is None else own for own, n in files])


class _RingSweep:
    def __init__(
        self,
        rings: _Rings,
        among: Iterable[int] | None = None,
        *,
        overlaps: bool = False,
        each_alone: bool = False,
        gaps: bool = False,
        vertex_on_edge: VertexOnEdge | None = None,
    ) -> None:
        """`among` has the polygons to sweep, unless all are. The others say what to record."""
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
        self.overlaps, self._keeps_overlaps = Overlaps(count, rings.second_layer), overlaps

    def run(self, progress: Progress | None = None, stops: _Stops | None = None) -> Self:
        """`stops` is given each batch of overlaps' borders, and says whether that is enough."""
        events, borders = 1, self.visitor.overlap_borders
        while self._sweep and not self._sweep.finished:
            self._sweep.advance(events)
            events = 1 if len(borders) > _BATCH**2 else min(2 * events, _BATCH)
            if borders and self._keeps_overlaps:
                self.overlaps.add(borders)
            if stops and stops(borders):
                break
            borders.clear()
            if progress:
                progress(self._sweep.progress())
        return self


def _trace(rings: _Rings, query: Query, pairs: set[Any]) -> dict[Any, list[Outline]]:
    """The geometry of each pair's overlap. Their polygons are swept again, without the others."""
    sweep = _RingSweep(rings, chain.from_iterable(pairs), overlaps=True).run()
    return sweep.overlaps.outlines(pairs, Planimeter(rings.scene), query.limit)


class _Search:
    """Collects faults while the sweep runs, so that too long a list is refused before it is made.

    If it `may_stop`, it keeps only the first.
    """

    def __init__(self, rings: _Rings, kinds: list[str], query: Query, may_stop: bool) -> None:
        self._rings, self._kinds, self._query = rings, kinds, query
        self._planimeter = Planimeter(rings.scene)
        self._may_stop, self._limit = may_stop, None if may_stop else query.limit
        self._faults: list[PolygonFault] = []
        self._listed = self._shared_edges = 0
        self._stopped = False

    def run(self, largest_gap: Fraction | None, smallest_overlap: float) -> list[PolygonFault]:
        """The faults, in sweep order."""
        rings, kinds, progress = self._rings, self._kinds, self._query.progress
        sweep = _RingSweep(
            rings,
            overlaps=AREA_OVERLAP in kinds,
            each_alone=kinds == [INVALID],  # so that it costs nothing how they lie to each other
            gaps=GAP in kinds,
            vertex_on_edge=self._add_unmatched if UNMATCHED in kinds else None,
        )
        overlaps = sweep.run(progress, partial(self._stops, sweep)).overlaps
        if overlaps and self._may_stop:
            first = overlaps.first_pair(self._planimeter)
            overlaps = _RingSweep(rings, first, overlaps=True).run().overlaps
        for pair, place, area in overlaps.measured(self._planimeter, self._limit):
            if area >= smallest_overlap:
                self._add(AREA_OVERLAP, place, pair, area=area)
        if INVALID in kinds:
            # A flaw may lie before the first fault, and show only later in the sweep.
            whole = _RingSweep(rings, each_alone=True).run() if self._stopped else sweep
            for polygon, (found, place) in _flaws(rings, whole.checks).items():
                self._add(INVALID, place, (polygon,), reason=_REASONS[found])
        self._add_gaps(sweep.visitor, largest_gap)
        return sorted(self._faults, key=_sweep_order)

    def _stops(self, sweep: _RingSweep, borders: list[Border]) -> bool:
        """Whether the first fault has been passed. Refuses a sweep that has gone past the limit."""
        scene, kinds, limit = self._rings.scene, self._kinds, self._query.limit
        # A gap is known only at its end, and groups are swept one after another.
        if self._may_stop and GAP not in kinds and scene.groups is None:
            self._stopped = bool(sweep.overlaps or self._faults)
        if self._stopped or not borders:
            return self._stopped
        # Between two layers, most of the polygons on one face may be no pair.
        lists_pairs = AREA_OVERLAP in kinds and not self._may_stop and scene.second_layer is None
        paired = sweep.visitor.deepest * (sweep.visitor.deepest - 1) if lists_pairs else 0
        refuse_past(limit, paired, "features")
        # An edge takes a step for each polygon that has it, so n nested squares can take n² steps.
        self._shared_edges += len(borders) - len({border.edge for border in borders})
        if limit and self._shared_edges - paired - 4 * len(scene.segments) > limit // 10:
            raise InputError(
                f"overlapping polygons run along each other's edges more than {limit // 10:,} "
                "times, a tenth of the limit; check fewer together, or raise the limit (--limit, "
                "or limit= in Python)"
            )
        return False

    def _add(self, kind: str, place: Place, polygons: tuple[int, ...], **details: Any) -> None:
        self._listed += len(polygons)
        refuse_past(self._limit, self._listed, "features")
        features = tuple(dict.fromkeys(map(self._rings.features.item, polygons)))
        labels = tuple(map(self._rings.scene.segments.labels.__getitem__, features))
        points = (place.x, place.y), self._planimeter.exact_point(place)
        fault = PolygonFault(kind, *points, features, labels, _polygons=polygons, **details)
        self._faults.append(fault)
        if self._may_stop:
            self._faults = [min(self._faults, key=_sweep_order)]

    def _add_unmatched(self, place: Place, with_vertex: set[int], with_edge: set[int]) -> None:
        """A vertex of one polygon inside an edge of another; with two layers, of the other one."""
        polygons = with_vertex | with_edge
        if (second := self._rings.second_layer) is not None:
            polygons = set()
            for vertex_in_first in (True, False):
                ones = {each for each in with_vertex if (each < second) == vertex_in_first}
                others = {each for each in with_edge if (each < second) != vertex_in_first}
                if ones and others:
                    polygons |= ones | others
        if len(polygons) > 1:
            self._add(UNMATCHED, place, tuple(sorted(polygons)))

    def _add_gaps(self, visitor: PolygonVisitor, largest: Fraction | None) -> None:
        """The connected regions that polygons enclose and none covers, up to the largest area."""
        regions, planimeter = defaultdict(list), self._planimeter
        for border in visitor.gap_borders:
            if (region := visitor.regions.find(border.owner)) != OUTSIDE:
                regions[region].append(border)
        planimeter.prepare(chain.from_iterable(regions.values()))
        for borders in regions.values():
            area = planimeter.of_sum(sum(map(planimeter.term, borders)))
            if largest is None or planimeter.is_at_most(borders, area, largest):
                sets = {border.features for border in borders}
                around = sorted({one for each in sets for one in each.between(each.low, each.high)})
                (outline,) = outlines_of(borders, planimeter)
                self._add(GAP, borders[0].edge.start, tuple(around), area=area, outline=outline)


def _sweep_order(fault: PolygonFault) -> tuple[object, ...]:
    """Each float comes before its fraction, as it is far quicker to compare."""
    (x, y), (exact_x, exact_y) = fault.point, fault.exact_point
    return x, exact_x, y, exact_y, AREA_KINDS.index(fault.kind), fault._polygons


# ---- Invalid polygons, under OGC Simple Features


def _flaws(rings: _Rings, checks: RingChecks) -> dict[int, tuple[int, Place]]:
    """The sweep has noted the flaws that are at a point. This adds those of whole rings."""
    segments = rings.scene.segments
    is_short = np.diff(segments.path_offsets) < 3
    for ring in np.flatnonzero((is_short | rings.unclosed) & (rings.roles >= SHELL)).tolist():
        x, y = segments.coordinates[segments.path_offsets[ring], :2].tolist()
        found = _NOT_CLOSED if rings.unclosed[ring] else flaw.TOO_FEW_POINTS
        checks.note(int(rings.polygons[ring]), found, Place(x, y, None))
    for ring, found in _misplaced_rings(rings, checks):
        checks.note(int(rings.polygons[ring]), found, checks.nesting[ring][1])
    return checks.flaws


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
