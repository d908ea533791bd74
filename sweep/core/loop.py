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
from typing import Final, final

from sweep.core.cases import COLLINEAR_OVERLAPPING, INTERSECTING, five_cases
from sweep.core.crossings import Crossing, CrossingQueue
from sweep.core.findings import CROSSING, NOTHING, OFF_VERTEX, OVERLAP, Findings, inherited_key
from sweep.core.job import Job
from sweep.core.junction import kind_at, spans_parties
from sweep.core.lookout import look_around
from sweep.core.segment import NO_OVERLAP, Segment
from sweep.core.status import VACANT, Slot, Status
from sweep.core.strip import bottom_up
from sweep.core.vertices import Starts, Vertices

_CHUNK: Final = 2048  # points turned into Python numbers at a time: few enough to stay in cache


@final
class Sweep:
    def __init__(self, job: Job) -> None:
        self._vertices = Vertices(job)
        self._decimal = job.decimal
        self._wanted = list(job.kinds)
        self._layered = job.second_layer is not None
        self._right = job.right
        self._crossings = CrossingQueue()
        self._findings = Findings(0)
        self._slot_of: list[Slot | None] = []  # by rank
        self._next_point = self._vertices.first
        self._chunk = self._vertices.chunk(0, 0)
        self._point = 0  # in the chunk
        self._start = 0  # in the chunk's starts
        self._work = 0
        self.finished = False
        self.status = Status([])
        self._enter_strip(job.left)

    def advance(self, work: int) -> Findings:
        """Handle events until they have involved about `work` segments, and say what they found."""
        self._findings = Findings(self._findings.next_row)
        self._work = 0
        while self._work < work and not self.finished:
            self._work += 1
            chunk = self._chunk
            more = self._point < len(chunk.x)
            if not more and self._load_chunk():
                continue
            x = chunk.x[self._point] if more else self._right
            y = chunk.y[self._point] if more else -math.inf
            crossing = self._crossings.first()
            if crossing is not None and crossing.precedes(x, y):
                self._cross(crossing)
            elif more:
                self._visit(x, y)
                self._point += 1
            else:
                self.finished = True
        return self._findings

    def progress(self) -> float:
        first, stop = self._vertices.first, self._vertices.stop
        return (self._position() - first) / max(stop - first, 1)

    def skip_group(self, group: int) -> None:
        """Leave this group for the next one, if the sweep is still in it."""
        point, rank = self._vertices.after_group(group)
        if point > self._position():
            self.status = Status([])
            self._crossings = CrossingQueue()
            self._slot_of.extend([None] * (rank - len(self._slot_of)))
            self._next_point, self._point = point, len(self._chunk.x)

    def _position(self) -> int:
        return self._next_point - len(self._chunk.x) + self._point

    def _cross(self, crossing: Crossing) -> None:
        """Segments through a point that is no vertex leave it in the opposite order."""
        low = self._slot_of[crossing.lower.rank]
        assert low is not None and low.above is not None
        high = low.above
        while low.below is not None and _crosses_at(low.below, crossing):
            low = low.below
        while high.above is not None and _crosses_at(high, crossing):
            high = high.above
        run = self._lift(low, high)
        if self._wanted[CROSSING] and (not self._layered or _span_layers(run)):
            for bundle in run:
                bundle.list_bundle(self._findings.numbers)
            self._findings.add(OFF_VERTEX, crossing.x, crossing.y)
        self._lay(low, run)

    def _visit(self, x: float, y: float) -> None:
        """Find the run of slots through a vertex, and pass it."""
        chunk = self._chunk
        anchor, count = chunk.anchors[self._point], chunk.counts[self._point]
        slot = self.status.add(x, y) if anchor < 0 else self._slot_of[anchor]
        assert slot is not None
        if chunk.reaches and chunk.reaches[self._point] > 0.0:
            look_around(slot, x, y, chunk.reaches[self._point], self._findings)
        low, high = slot.lowest_through(x, y), slot.highest_through(x, y)
        if count == 1 and low is high and self._is_plain_joint(slot.segment, x, y):
            # Most of a map: the path's next segment takes over the slot, and nothing meets.
            self._slot_of[anchor] = None
            self._place(self._take_start(chunk.starts, x, y), slot)
            self._test(slot.below)
            self._test(slot)
        else:
            self._pass_junction(low, high, x, y, count)

    def _is_plain_joint(self, ending: Segment, x: float, y: float) -> bool:
        starts, index = self._chunk.starts, self._start
        return (
            ending is not VACANT
            and ending.twin is None
            and ending.right_party == starts.left_parties[index]
            and (starts.right_x[index] != x or starts.right_y[index] != y)
        )

    def _pass_junction(self, low: Slot, high: Slot, x: float, y: float, count: int) -> None:
        """Drop the segments that end here, add those that start, and report how they meet."""
        inner: list[Segment] = []
        ends: list[Segment] = []
        leaving: list[Segment] = []
        run = self._lift(low, high)
        for line, bundle in enumerate(run):
            if bundle is not VACANT and self._arrive(bundle, line, x, y, inner, ends):
                leaving.append(bundle)
        for _ in range(count):
            segment = self._take_start(self._chunk.starts, x, y)
            segment.party = segment.left_party
            segment.line = segment.ray = len(run) + len(ends)
            ends.append(segment)
            if not segment.is_point():
                leaving.append(segment)
        if len(leaving) > 1:
            leaving.sort()
            leaving = self._bundle(leaving, x, y)

        kind = kind_at(inner, ends)
        if kind != NOTHING and self._wanted[kind]:
            for segment in inner:
                self._findings.numbers.append(segment.number)
            for segment in ends:
                self._findings.numbers.append(segment.number)
            self._findings.add(kind, x, y)
        for bundle in leaving:
            if bundle.overlap == NO_OVERLAP and self._reports_overlap(bundle):
                bundle.list_bundle(self._findings.numbers)
                bundle.overlap = self._findings.add(OVERLAP, x, y)
        self._refit(low, len(run), leaving, x, y)

    def _arrive(
        self,
        bundle: Segment,
        line: int,
        x: float,
        y: float,
        inner: list[Segment],
        ends: list[Segment],
    ) -> bool:
        """Sort a bundle's segments into `inner` and `ends`, and say whether any goes on."""
        kept: Segment | None = None
        member: Segment | None = bundle
        while member is not None:
            twin, member.twin = member.twin, None
            # Every segment that starts here lies on another ray, so these take the negative ones.
            member.line, member.ray = line, -1 - line
            if member.ends_at(x, y):
                member.party = member.right_party
                ends.append(member)
                self._slot_of[member.rank] = None
                self._end_overlap(bundle, x, y)
            else:
                member.party, member.ray = member.left_party, line
                inner.append(member)
                if kept is not None:
                    kept.twin = member
                kept = member
            member = twin
        return kept is not None

    def _bundle(self, leaving: list[Segment], x: float, y: float) -> list[Segment]:
        """Merge neighbours that overlap. The sort is stable, so only new segments join."""
        bundles = [leaving[0]]
        for index in range(1, len(leaving)):
            leader, segment = bundles[-1], leaving[index]
            if five_cases(leader, segment) != COLLINEAR_OVERLAPPING:
                bundles.append(segment)
                continue
            self._end_overlap(leader, x, y)
            segment.line, segment.ray = leader.line, leader.ray
            if leader.ends_before(segment.x2, segment.y2):
                segment.twin = leader
                bundles[-1] = segment
            else:
                segment.twin, leader.twin = leader.twin, segment
        return bundles

    def _reports_overlap(self, bundle: Segment) -> bool:
        if bundle.twin is None or not self._wanted[OVERLAP]:
            return False
        return not self._layered or spans_parties(bundle, bundle.left_party)

    def _end_overlap(self, bundle: Segment, x: float, y: float) -> None:
        if bundle.overlap != NO_OVERLAP:
            self._findings.end_overlap(bundle.overlap, x, y)
            bundle.overlap = NO_OVERLAP

    def _refit(self, low: Slot, size: int, bundles: list[Segment], x: float, y: float) -> None:
        """Grow or shrink the run of `size` slots from `low` up, and lay the bundles in it."""
        below = low.below
        for _ in range(len(bundles) - size):
            self.status.add(x, y)
        for _ in range(size - len(bundles)):
            self.status.remove(low, x, y)
            if low.above is not None:
                low = low.above
        if bundles:
            self._lay(low, bundles)
        else:
            self._test(below)

    def _lift(self, low: Slot, high: Slot) -> list[Segment]:
        """The bundles of a run, from the top down. Their neighbours are about to change."""
        run: list[Segment] = []
        slot: Slot | None = high
        while slot is not None:
            self._forget_crossing(slot)
            if slot is low.below:
                break
            run.append(slot.segment)
            slot = slot.below
        return run

    def _lay(self, low: Slot, bundles: list[Segment]) -> None:
        """Fill the slots from `low` up. Only the two ends of the run can cross a neighbour."""
        slot = high = low
        for bundle in bundles:
            self._place(bundle, slot)
            high = slot
            if slot.above is not None:
                slot = slot.above
        self._test(low.below)
        self._test(high)

    def _place(self, bundle: Segment, slot: Slot) -> None:
        slot.segment = bundle
        member: Segment | None = bundle
        while member is not None:
            self._slot_of[member.rank] = slot
            self._work += 1
            member = member.twin

    def _test(self, slot: Slot | None) -> None:
        """Schedule the crossing of a slot with the one above it, if there is one ahead."""
        if slot is None or slot.above is None:
            return
        lower, upper = slot.segment, slot.above.segment
        if five_cases(lower, upper) != INTERSECTING:
            return
        # Otherwise they met behind the sweep, or will at a vertex, which is an event already.
        if upper.side(lower.x2, lower.y2) > 0 and lower.side(upper.x2, upper.y2) < 0:
            slot.crossing = Crossing(lower, upper)
            self._crossings.add(slot.crossing)

    def _forget_crossing(self, slot: Slot) -> None:
        if slot.crossing is not None:
            self._crossings.remove(slot.crossing)
            slot.crossing = None

    def _load_chunk(self) -> bool:
        start = self._next_point
        if start >= self._vertices.stop:
            return False
        self._next_point = min(start + _CHUNK, self._vertices.stop)
        self._chunk = self._vertices.chunk(start, self._next_point)
        self._point = self._start = 0
        return True

    def _take_start(self, starts: Starts, x: float, y: float) -> Segment:
        index = self._start
        self._start += 1
        segment = Segment(x, y, starts.right_x[index], starts.right_y[index], self._decimal)
        segment.number = starts.numbers[index]
        segment.left_party = starts.left_parties[index]
        segment.right_party = starts.right_parties[index]
        segment.rank = len(self._slot_of)
        self._slot_of.append(None)
        return segment

    def _enter_strip(self, left: float) -> None:
        """Set the status as a sweep from far left would have it, just short of x = left."""
        vertices = self._vertices
        starts = vertices.starts(0, vertices.first)
        corners = zip(vertices.entering_x, vertices.entering_y, strict=True)
        entering = [self._take_start(starts, x, y) for x, y in corners]
        if not entering:
            return
        self.status = Status(self._bundle(bottom_up(entering, left), left, 0.0))
        for slot in self.status.slots:
            bundle = slot.segment
            self._place(bundle, slot)
            self._test(slot)
            if self._reports_overlap(bundle):
                numbers: list[int] = []
                bundle.list_bundle(numbers)
                bundle.overlap = inherited_key(min(numbers))


def _crosses_at(slot: Slot, crossing: Crossing) -> bool:
    return slot.crossing is not None and slot.crossing.compare(crossing) == 0


def _span_layers(run: list[Segment]) -> bool:
    return any(spans_parties(bundle, run[0].left_party) for bundle in run)
