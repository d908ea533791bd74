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
from collections.abc import Iterator
from typing import final

from sweep.core.crossings import Crossing
from sweep.core.feed import Feed
from sweep.core.findings import Findings
from sweep.core.front import Front
from sweep.core.job import Job
from sweep.core.junction import Junction
from sweep.core.reporter import Reporter
from sweep.core.status import VACANT, Slot
from sweep.core.strip import bottom_up
from sweep.core.vertices import Vertices
from sweep.geometry.cases import COLLINEAR_OVERLAPPING, five_cases
from sweep.geometry.segment import Segment


@final
class Sweep:
    def __init__(self, job: Job) -> None:
        vertices = Vertices(job)
        first, stop = vertices.within(job.left, job.right)
        self.finished = False
        self.front = Front(len(job.coordinates))
        self._vertices = vertices
        self._decimal = job.decimal
        self._feed = Feed(vertices, first, stop, job.right, job.decimal)
        self._reporter = Reporter(list(job.kinds), job.second_layer is not None)
        self._entering = self._enter_strip(
            Feed(vertices, 0, first, job.left, job.decimal), job.left
        )

    def advance(self, work: int) -> Findings:
        """Handle events until they have involved about `work` segments, and say what they found."""
        for _ in self._entering:
            return self._reporter.take()
        feed, front = self._feed, self.front
        front.moves = events = 0
        while events + front.moves < work and not self.finished:
            events += 1
            crossing = front.crossings.first()
            if crossing is not None and crossing.precedes(feed.x, feed.y):
                self._cross(crossing)
            elif feed.at_end():
                self.finished = True
            else:
                self._visit(feed)
                feed.step()
        return self._reporter.take()

    def _cross(self, crossing: Crossing) -> None:
        """Segments through a point that is no vertex leave it in the opposite order."""
        low = high = self.front.slot_of(crossing.lower.rank)
        while low.below is not None and _crosses_at(low.below, crossing):
            low = low.below
        while high.above is not None and (high.crossing is crossing or _crosses_at(high, crossing)):
            high = high.above
        self._reporter.crossing(crossing, low, high)
        self.front.reverse(low, high)

    def _visit(self, feed: Feed) -> None:
        """Find the run of slots through a vertex, and pass it."""
        x, y = feed.x, feed.y
        slot = self.front.status.add(x, y) if feed.anchor < 0 else self.front.slot_of(feed.anchor)
        if feed.lookout is not None:
            feed.lookout.look_around(slot, self._reporter.findings)
        low, high = slot.lowest_through(x, y), slot.highest_through(x, y)
        starting = feed.take() if feed.waiting() else None
        if low is high and not feed.waiting() and _is_plain(slot.segment, starting):
            # Most vertices: a path starts, goes on or ends, and meets nothing.
            self.front.hand_over(slot, starting)
        else:
            self._pass_junction(low, high, x, y, starting)

    def _pass_junction(
        self, low: Slot, high: Slot, x: float, y: float, starting: Segment | None
    ) -> None:
        """Drop the segments that end here, add those that start, and report how they meet."""
        junction = Junction()
        leaving: list[Segment] = []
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
        self._reporter.vertex(junction, leaving, x, y)
        self.front.release(junction.ended)
        self.front.refill(low, high, leaving, x, y)

    def _arrive(
        self, bundle: Segment, junction: Junction, x: float, y: float, leaving: list[Segment]
    ) -> None:
        if bundle is VACANT:
            return
        if junction.arrive(bundle, x, y):
            self._reporter.end_overlap(bundle, x, y)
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
            self._reporter.end_overlap(leader, x, y)
            if leader.ends_before(segment.x2, segment.y2):
                segment.twin = leader
                leaving[last] = segment
            else:
                segment.twin, leader.twin = leader.twin, segment
        while len(leaving) > last + 1:
            leaving.pop()

    def _enter_strip(self, feed: Feed, left: float) -> Iterator[None]:
        """Set the status as a sweep from far left would have it, just short of x = left.

        That takes seconds where the status is tall, so it pauses between its steps.
        """
        entering: list[Segment] = []
        while not feed.at_end():
            entering.extend([feed.take() for _ in range(feed.waiting())])
            feed.step()
        if not entering:
            return
        yield
        entering = bottom_up(entering, left)
        yield
        self._bundle(entering, left, 0.0)
        for bundle in entering:
            self._reporter.inherit(bundle)
        yield
        self.front.restart(entering)

    def skip_group(self, group: int) -> None:
        """Leave this group for the next one, if the sweep is still in it."""
        point = self._vertices.after_group(group)
        if point > self._feed.point:
            self.front.restart([])
            self._feed = Feed(self._vertices, point, self._feed.stop, math.inf, self._decimal)

    def progress(self) -> float:
        return 1.0 if self._feed.at_end() else self._feed.point / self._feed.stop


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


def _sort(leaving: list[Segment]) -> None:
    """Most vertices have two at most, where the call to sort would cost more than the test."""
    if len(leaving) > 2:
        leaving.sort()
    elif len(leaving) == 2 and leaving[1] < leaving[0]:
        leaving.reverse()
