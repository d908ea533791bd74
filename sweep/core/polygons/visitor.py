"""The visitor that takes rings for the outlines of areas.

Each edge knows which features cover the face above it. A new edge learns that from the edge below
it: going up over a feature's segment enters the feature or leaves it. This is the even–odd rule,
so the direction of a ring does not matter. The sets are immutable and share their nodes, so a step
costs O(log n) however many features cover the face.
"""

from collections.abc import Callable
from typing import Final, TypeAlias, final

from librt.vecs import append, pop, vec
from mypy_extensions import i64

from sweep.core.loop import Visitor
from sweep.core.polygons.edges import COVERED, OUTSIDE, Border, Edge, Place
from sweep.core.polygons.number_sets import EMPTY, DisjointSets, NumberSet, NumberSets
from sweep.core.polygons.rings import SELF_INTERSECTION, RingChecks
from sweep.core.status import NO_ROW, ActiveSegment

# Takes a point, the features that have a vertex there, and those that have it inside an edge.
VertexOnEdge: TypeAlias = Callable[[Place, set[int], set[int]], None]


@final
class PolygonVisitor(Visitor):
    def __init__(
        self,
        rings: RingChecks,
        features: int,
        overlaps: bool,
        gaps: bool,
        vertex_on_edge: VertexOnEdge | None,
    ) -> None:
        """For segments of positive length that form closed rings. The flags say what to record."""
        self.overlap_borders: Final[list[Border]] = []  # both lists are in the order of the starts
        self.gap_borders: Final[list[Border]] = []
        self.regions: Final = DisjointSets(OUTSIDE + 1)  # uncovered faces, joined where they meet
        self.deepest: i64 = 0  # the most features that cover one face
        self._rings = rings
        self._wants_overlaps = overlaps
        self._wants_gaps = gaps
        self._vertex_on_edge = vertex_on_edge
        self._sets = NumberSets(features)
        self._place = Place(0.0, 0.0, None)
        self._floor = Edge(self._place)
        self._edges: list[Edge] = [self._floor] * len(rings.ring_of)  # by the row of the leader
        self._region_above: i64 = OUTSIDE  # just above the event's point
        self._arms = vec[ActiveSegment]()  # the segments at the event, anticlockwise from the top
        self._arm_counts = vec[i64]([0] * features)  # all zero between events

    def before_event(
        self, x: float, y: float, at_vertex: bool, below: ActiveSegment, above: ActiveSegment
    ) -> None:
        self._place = Place(x, y, None if at_vertex else (below.above.copy(), above.below.copy()))
        bundle = above.below
        self._region_above = self._edge_of(bundle).region
        while bundle is not below:
            self._edge_of(bundle).end = self._place
            self._edges[bundle.row] = self._floor  # frees the edge, unless it is a border
            self._add_arms(bundle)
            bundle = bundle.below

    def after_event(self, below: ActiveSegment, above: ActiveSegment) -> None:
        under = self._edge_of(below)
        bundle = below.above
        if bundle is above and self._wants_gaps and under.features is EMPTY:
            self.regions.join(under.region, self._region_above)
        while bundle is not above:
            edge = self._edges[bundle.row] = self._start_edge(bundle, under)
            if self._wants_gaps:
                self._find_region(edge, under, bundle.above is above)
            under = edge
            bundle = bundle.above
        if len(self._arms) > 2:
            self._check_arms()
        while len(self._arms):
            self._arms, _last = pop(self._arms)

    def _edge_of(self, bundle: ActiveSegment) -> Edge:
        return self._floor if bundle.row == NO_ROW else self._edges[bundle.row]

    def _feature_of(self, segment: ActiveSegment) -> i64:
        return self._rings.feature_of[self._rings.ring_of[segment.row]]

    def _add_arms(self, bundle: ActiveSegment) -> None:
        self._arms = append(self._arms, bundle)
        if bundle.followers is not None:
            for follower in bundle.followers.heap:
                self._arms = append(self._arms, follower)

    def _start_edge(self, bundle: ActiveSegment, under: Edge) -> Edge:
        edge = Edge(self._place)
        edge.features, edge.rings = under.features, under.rings
        first: i64 = len(self._arms)
        self._add_arms(bundle)
        for index in range(first, len(self._arms)):
            edge.rings = self._rings.step_over(self._arms[index], edge.rings, self._place)
        if bundle.followers is None:
            self._step_over(edge, self._feature_of(bundle))
            return edge
        # Features are left before any is entered. Each set on the way is then part of what covers
        # one side, so two features in it really overlap. The fixed order makes the same sets recur.
        features = self._features_with_a_side_on(bundle)
        for feature in reversed(features):
            if _has(under.features, feature):
                self._step_over(edge, feature)
        for feature in features:
            if not _has(under.features, feature):
                self._step_over(edge, feature)
        return edge

    def _features_with_a_side_on(self, bundle: ActiveSegment) -> list[int]:
        """Ascending. Two segments of one feature on a bundle cancel out, and make it invalid."""
        features: list[int] = []
        for feature in sorted([int(self._feature_of(each)) for each in bundle.members()]):
            if features and features[-1] == feature:
                self._rings.note(features.pop(), SELF_INTERSECTION, self._place)
            else:
                features.append(feature)
        return features

    def _step_over(self, edge: Edge, feature: i64) -> None:
        before = edge.features
        after = edge.features = self._sets.toggled(before, feature)
        enters = after.size > before.size
        others = before if enters else after
        if others is not EMPTY and self._wants_overlaps:
            self.overlap_borders.append(Border(edge, enters, feature, others))
            self.deepest = max(self.deepest, after.size)

    def _find_region(self, edge: Edge, under: Edge, is_highest: bool) -> None:
        """The face above the highest edge from a point is an old one. The others start here."""
        if edge.features is not EMPTY:
            edge.region = COVERED
            if under.features is EMPTY and under.region != OUTSIDE:
                self.gap_borders.append(Border(edge, False, under.region, edge.features))
            return
        edge.region = self._region_above if is_highest else self.regions.add()
        if under.features is EMPTY:  # as along a spike, which covers nothing and so parts nothing
            self.regions.join(under.region, edge.region)
        elif edge.region != OUTSIDE:
            self.gap_borders.append(Border(edge, True, edge.region, under.features))

    def _check_arms(self) -> None:
        """Look for a feature that passes the point more than once, and for a vertex in an edge."""
        place, counts = self._place, self._arm_counts
        repeated = passing = ending = False
        for arm in self._arms:
            feature = self._feature_of(arm)
            counts[feature] += 1
            repeated = repeated or counts[feature] > 2
            if place.is_end_of(arm):
                ending = True
            else:
                passing = True
        if repeated:
            self._check_meetings()
        if ending and passing and self._vertex_on_edge is not None:
            with_vertex: set[int] = set()
            with_edge: set[int] = set()
            for arm in self._arms:
                (with_vertex if place.is_end_of(arm) else with_edge).add(self._feature_of(arm))
            self._vertex_on_edge(place, with_vertex, with_edge)
        for arm in self._arms:
            counts[self._feature_of(arm)] = 0

    def _check_meetings(self) -> None:
        arms_of: dict[int, list[ActiveSegment]] = {}
        for arm in self._arms:
            if self._arm_counts[self._feature_of(arm)] > 2:
                arms_of.setdefault(self._feature_of(arm), []).append(arm)
        for feature, arms in arms_of.items():
            self._rings.check_meeting(feature, arms, self._place)


def _has(numbers: NumberSet, number: i64) -> bool:
    return numbers.first_from(number) == number
