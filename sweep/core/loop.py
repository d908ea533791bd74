"""The Bentley–Ottmann sweep, in O((n + k) log n).

A vertical line moves right, and up along each x. It stops at every vertex and every crossing.
Segments can only meet after they have been neighbours on it, so only neighbours are tested.

Where this leaves the textbook:
- Any number of segments may end at, start at or pass through one event.
- Overlapping segments travel as one bundle, so that nothing in the status ties.
- Vertices come presorted. Only crossings need a heap, and it forgets a crossing when its two
  segments stop being neighbours.
- A segment that ends knows its slot, so most events never search the status.

It passes every crossing, also those that it is asked not to report.
"""

import math
from typing import final

from sweep.core.cases import COLLINEAR_OVERLAPPING, INTERSECTING, five_cases
from sweep.core.crossings import Crossing, CrossingQueue
from sweep.core.feed import Feed
from sweep.core.findings import CROSSING, NOTHING, OFF_VERTEX, OVERLAP, Findings, inherited_key
from sweep.core.job import Job
from sweep.core.junction import MANY, Junction, parties_of
from sweep.core.lookout import look_around
from sweep.core.segment import NO_OVERLAP, Segment
from sweep.core.status import VACANT, Slot, Status
from sweep.core.strip import bottom_up
from sweep.core.vertices import Vertices


@final
class Sweep:
    def __init__(self, job: Job) -> None:
        vertices = Vertices(job)
        first, stop = vertices.within(job.left, job.right)
        self._vertices = vertices
        self._decimal = job.decimal
        self._wanted = list(job.kinds)
        self._layered = job.second_layer is not None
        self._feed = Feed(vertices, first, stop, job.right, job.decimal)
        self._crossings = CrossingQueue()
        self._findings = Findings(0)
        self._slot_of: list[Slot | None] = [None] * len(job.coordinates)  # by rank
        self._work = 0
        self.finished = False
        self.status = Status([])
        self._enter_strip(Feed(vertices, 0, first, job.left, job.decimal), job.left)

    def advance(self, work: int) -> Findings:
        """Handle events until they have involved about `work` segments, and say what they found."""
        feed = self._feed
        self._findings = Findings(self._findings.next_row)
        self._work = 0
        while self._work < work and not self.finished:
            self._work += 1
            crossing = self._crossings.first()
            if crossing is not None and crossing.precedes(feed.x, feed.y):
                self._cross(crossing)
            elif feed.at_end():
                self.finished = True
            else:
                self._visit(feed)
                feed.step()
        return self._findings

    def progress(self) -> float:
        return 1.0 if self._feed.at_end() else self._feed.point / self._feed.stop

    def skip_group(self, group: int) -> None:
        """Leave this group for the next one, if the sweep is still in it."""
        point = self._vertices.after_group(group)
        if point > self._feed.point:
            self.status = Status([])
            self._crossings = CrossingQueue()
            self._feed = Feed(self._vertices, point, self._feed.stop, math.inf, self._decimal)

    def _cross(self, crossing: Crossing) -> None:
        """Segments through a point that is no vertex leave it in the opposite order."""
        low = self._slot_of[crossing.lower.rank]
        assert low is not None and low.above is not None
        high = low.above
        while low.below is not None and _crosses_at(low.below, crossing):
            low = low.below
        while high.above is not None and _crosses_at(high, crossing):
            high = high.above
        self._forget_crossings(low, high)
        if self._wanted[CROSSING] and (not self._layered or _spans_layers(low, high)):
            slot: Slot | None = low
            while slot is not None and slot is not high.above:
                slot.segment.list_bundle(self._findings.numbers)
                slot = slot.above
            self._findings.add(OFF_VERTEX, crossing.x, crossing.y)
        self._reverse(low, high)
        # Only the two ends of the run have new neighbours.
        self._test(low.below)
        self._test(high)

    def _reverse(self, low: Slot, high: Slot) -> None:
        while low is not high and low is not high.above:
            lower = low.segment
            self._place(high.segment, low)
            self._place(lower, high)
            assert low.above is not None and high.below is not None
            low, high = low.above, high.below

    def _visit(self, feed: Feed) -> None:
        """Find the run of slots through a vertex, and pass it."""
        x, y = feed.x, feed.y
        slot = self.status.add(x, y) if feed.anchor < 0 else self._slot_of[feed.anchor]
        assert slot is not None
        if feed.reach > 0.0:
            look_around(slot, x, y, feed.reach, self._findings)
        low, high = slot.lowest_through(x, y), slot.highest_through(x, y)
        starting = feed.take() if feed.waiting() else None
        if low is high and not feed.waiting() and _is_plain(slot.segment, starting):
            self._pass_plain(slot, starting)
        else:
            self._pass_junction(low, high, x, y, starting)

    def _pass_plain(self, slot: Slot, starting: Segment | None) -> None:
        """Most vertices: a path starts, goes on or ends, and meets nothing."""
        if slot.segment is VACANT:
            self._forget_crossings(slot, slot)
        else:
            self._point_to(None, slot.segment)
        if starting is None:
            self.status.retire(slot)
        else:
            self._place(starting, slot)
            self._test(slot)
        self._test(slot.below)

    def _pass_junction(
        self, low: Slot, high: Slot, x: float, y: float, starting: Segment | None
    ) -> None:
        """Drop the segments that end here, add those that start, and report how they meet."""
        junction = Junction()
        leaving: list[Segment] = []
        size = self._forget_crossings(low, high)
        slot: Slot | None = high
        while slot is not None and slot is not low.below:
            self._arrive(slot.segment, junction, x, y, leaving)
            slot = slot.below
        while starting is not None:
            self._arrive(starting, junction, x, y, leaving)
            starting = self._feed.take() if self._feed.waiting() else None
        _sort(leaving)
        self._bundle(leaving, x, y)
        for bundle in leaving:
            junction.leave(bundle, x, y)

        findings, kind = self._findings, junction.kind()
        if kind != NOTHING and self._wanted[kind]:
            if junction.ended is not None:
                junction.ended.list_bundle(findings.numbers)
            for bundle in leaving:
                bundle.list_bundle(findings.numbers)
            findings.add(kind, x, y)
        for bundle in leaving:
            if bundle.overlap == NO_OVERLAP and self._reports_overlap(bundle):
                bundle.list_bundle(findings.numbers)
                bundle.overlap = findings.add(OVERLAP, x, y)
        self._point_to(None, junction.ended)
        self._refit(low, size, leaving, x, y)

    def _arrive(
        self, bundle: Segment, junction: Junction, x: float, y: float, leaving: list[Segment]
    ) -> None:
        if bundle is VACANT:
            return
        if junction.arrive(bundle, x, y):
            self._end_overlap(bundle, x, y)
        if not bundle.ends_at(x, y):
            leaving.append(bundle)

    def _bundle(self, leaving: list[Segment], x: float, y: float) -> None:
        """Merge neighbours that overlap. The sort is stable, so only new segments join."""
        last = 0
        for index in range(1, len(leaving)):
            leader, segment = leaving[last], leaving[index]
            if five_cases(leader, segment) != COLLINEAR_OVERLAPPING:
                last += 1
                leaving[last] = segment
                continue
            self._end_overlap(leader, x, y)
            if leader.ends_before(segment.x2, segment.y2):
                segment.twin = leader
                leaving[last] = segment
            else:
                segment.twin, leader.twin = leader.twin, segment
        while len(leaving) > last + 1:
            leaving.pop()

    def _reports_overlap(self, bundle: Segment) -> bool:
        if bundle.twin is None or not self._wanted[OVERLAP]:
            return False
        return not self._layered or parties_of(bundle) == MANY

    def _end_overlap(self, bundle: Segment, x: float, y: float) -> None:
        if bundle.overlap != NO_OVERLAP:
            self._findings.end_overlap(bundle.overlap, x, y)
            bundle.overlap = NO_OVERLAP

    def _refit(self, low: Slot, size: int, bundles: list[Segment], x: float, y: float) -> None:
        """Grow or shrink the run of `size` slots from `low` up, and lay the bundles in it."""
        for _ in range(len(bundles) - size):
            self.status.add(x, y)
        below = low.below
        high = below
        slot: Slot | None = low
        for index in range(max(size, len(bundles))):
            assert slot is not None
            above = slot.above
            if index < len(bundles):
                self._place(bundles[index], slot)
                high = slot
            else:
                self.status.retire(slot)
            slot = above
        self._test(below)
        if high is not below:
            self._test(high)

    def _place(self, bundle: Segment, slot: Slot) -> None:
        slot.segment = bundle
        self._point_to(slot, bundle)

    def _point_to(self, slot: Slot | None, member: Segment | None) -> None:
        while member is not None:
            self._slot_of[member.rank] = slot
            self._work += 1
            member = member.twin

    def _test(self, slot: Slot | None) -> None:
        """Schedule the crossing of a slot with the one above it, if there is one ahead."""
        if slot is None or slot.above is None:
            return
        lower, upper = slot.segment, slot.above.segment
        if lower.is_wholly_under(upper) or five_cases(lower, upper) != INTERSECTING:
            return
        # Otherwise they met behind the sweep, or will at a vertex, which is an event already.
        if upper.side(lower.x2, lower.y2) > 0 and lower.side(upper.x2, upper.y2) < 0:
            slot.crossing = Crossing(lower, upper)
            self._crossings.add(slot.crossing)

    def _forget_crossings(self, low: Slot, high: Slot) -> int:
        """Unschedule what a run was to cross, since its order is about to change; and count it."""
        size = 0 if low.below is None else -1
        slot: Slot | None = low if low.below is None else low.below
        while slot is not None and slot is not high.above:
            if slot.crossing is not None:
                self._crossings.remove(slot.crossing)
                slot.crossing = None
            size += 1
            slot = slot.above
        return size

    def _enter_strip(self, feed: Feed, left: float) -> None:
        """Set the status as a sweep from far left would have it, just short of x = left."""
        entering: list[Segment] = []
        while not feed.at_end():
            entering.extend([feed.take() for _ in range(feed.waiting())])
            feed.step()
        entering = bottom_up(entering, left)
        self._bundle(entering, left, 0.0)
        self.status = Status(entering)
        for slot in self.status.in_use():
            bundle = slot.segment
            self._place(bundle, slot)
            self._test(slot)
            if self._reports_overlap(bundle):
                numbers: list[int] = []
                bundle.list_bundle(numbers)
                bundle.overlap = inherited_key(min(numbers))


def _is_plain(arriving: Segment, starting: Segment | None) -> bool:
    """Whether the one bundle at a vertex, and the one segment that starts there, meet nothing."""
    if arriving.twin is not None:
        return False
    if starting is None:
        return True
    joined = arriving is VACANT or arriving.right_party == starting.left_party
    return joined and not starting.is_point()


def _crosses_at(slot: Slot, crossing: Crossing) -> bool:
    return slot.crossing is not None and slot.crossing.compare(crossing) == 0


def _spans_layers(low: Slot, high: Slot) -> bool:
    parties = parties_of(high.segment)
    while low is not high and low.above is not None:
        parties = parties_of(low.segment, parties)
        low = low.above
    return parties == MANY


def _sort(leaving: list[Segment]) -> None:
    """Most vertices have two at most, where the call to sort would cost more than the test."""
    if len(leaving) > 2:
        leaving.sort()
    elif len(leaving) == 2 and leaving[1] < leaving[0]:
        leaving.reverse()
