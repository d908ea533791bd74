"""The Bentley–Ottmann sweep, in O((n + k) log n).

A vertical line moves right, and up along each x. It stops at every vertex and every crossing.
Segments can only meet after they have been neighbours on it, so only neighbours are tested.

Where this leaves the textbook:
- Any number of segments may end at, start at or pass through one event.
- The SortedList holds slots that never change places, and segments move between them. A slot that
  falls vacant stays in the list for a later segment.
- Overlapping segments travel as one bundle, so that nothing in the status ties.
- Vertices come presorted. Crossings wait in buckets by x, and only the nearest are rounded and put
  in a heap. The queue forgets a crossing when its two segments stop being neighbours.
- A segment knows its neighbours, so the status is searched only at a vertex where no bundle's
  leading segment ends. The object of a segment that has ended serves again for a new one.
- Such a search first walks a few steps from where the last one in the same horizontal band ended.
  Only if that fails does it bisect the SortedList.
- New neighbours whose y ranges are apart cannot meet, and are not given to the five cases.
- A vertex that meets nothing is a plain insertion, deletion or both, and skips the junction,
  unless a visitor watches.

It passes every crossing, also those that it is asked not to report.
"""

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from sweep.core.events import NO_END, CrossingQueue, VertexQueue, crosses_at
from sweep.core.findings import Findings
from sweep.core.junction import Junction
from sweep.core.status import NO_ROW, ActiveSegment, Status
from sweep.geometry.cases import RISES, five_cases


@mypyc_attr(allow_interpreted_subclasses=True)
class Visitor:
    """Watches the sweep. Override any of these, in compiled code or in plain Python.

    For each event the calls are `before_event`, `new_neighbours` up to twice, and `after_event`.
    The bundles through the event's point are linked between `below` and `above`. Change none, and
    keep none past the event: the objects serve again for other segments.
    """

    def before_event(
        self, x: float, y: float, at_vertex: bool, below: ActiveSegment, above: ActiveSegment
    ) -> None:
        """The run is what arrives at the point."""

    def new_neighbours(self, lower: ActiveSegment, upper: ActiveSegment, case: int | None) -> None:
        """The leaders of two bundles were tested. The case is None if their y ranges are apart.

        Two bundles that both leave the event's point cannot cross again, and are not tested.
        """

    def after_event(self, below: ActiveSegment, above: ActiveSegment) -> None:
        """The run is what leaves the point."""


@final
class Loop:
    """Between events, the queue holds exactly the crossings ahead between present neighbours."""

    def __init__(
        self,
        vertices: VertexQueue,
        crossings: CrossingQueue,
        status: Status,
        findings: Findings,
        visitor: Visitor | None,
    ) -> None:
        self.vertices: Final = vertices
        self.crossings: Final = crossings
        self.status: Final = status
        self.findings: Final = findings
        self._junction: Final = Junction(findings)
        self._visitor: Final = visitor

    def run(self, work: i64) -> bool:
        """Handle events, and say whether they ran out before the work did.

        An event counts as one unit of work, and so does each segment that a result lists.
        """
        vertices = self.vertices
        work += self.findings.listed
        while self.findings.listed < work:
            lower = self.crossings.first_before(vertices.x, vertices.y)
            if lower is not None:
                self._pass_crossing(lower)
            elif vertices.is_empty():
                return True
            else:
                if not (vertices.is_lone and self._visitor is None and self._pass_lone_vertex()):
                    self._pass_junction(vertices.x, vertices.y)
                vertices.pop()
            work -= 1
        return False

    def restart(self, bundles: list[ActiveSegment]) -> None:
        """Hold just these bundles, given from the bottom up."""
        self._unschedule(self.status.floor, self.status.ceiling)
        self.status.reset(bundles)
        for bundle in bundles:
            self._schedule(bundle)

    def _pass_crossing(self, lower: ActiveSegment) -> None:
        """Segments through a point that is no vertex leave it in the opposite order."""
        x, y = lower.crossing_x, lower.crossing_y
        below, top = lower.below, lower.above
        while crosses_at(below, lower):
            below = below.below
        while crosses_at(top, lower):
            top = top.above
        above = top.above
        if self._visitor is not None:
            self._visitor.before_event(x, y, False, below, above)
        self.findings.add_crossing(x, y, below, above)
        self._unschedule(below, above)
        self.status.reverse(below, above)
        # Only the two ends of the run have new neighbours.
        self._schedule(below)
        self._schedule(above.below)
        if self._visitor is not None:
            self._visitor.after_event(below, above)

    def _pass_junction(self, x: float, y: float) -> None:
        """Drop the segments that end here, add those that start, and report how they meet."""
        junction = self._junction
        ending = self.vertices.start_all(junction.starting)
        below = self.status.locate(x, y) if ending is None else ending.below
        above = below.above if ending is None else ending.above
        while below.contains(x, y):
            below = below.below
        while above.contains(x, y):
            above = above.above
        if self._visitor is not None:
            self._visitor.before_event(x, y, True, below, above)
        self._unschedule(below, above)
        junction.resolve(x, y, below, above)
        junction.report(self.vertices.is_lone)
        self.status.replace(below, above, junction.leaving)
        self._schedule(below)
        if above.below is not below:
            self._schedule(above.below)
        if self._visitor is not None:
            self._visitor.after_event(below, above)
        while junction.ended.size:
            self.vertices.release_bundle(junction.ended.pop())

    def _pass_lone_vertex(self) -> bool:
        """Pass a point where just one path has a vertex: its end, or a joint.

        If anything meets there, this and the next three change nothing, and return False.
        """
        vertices = self.vertices
        one = vertices.end
        other = vertices.joined_to(one)
        if vertices.arrives(one):
            ending = vertices.arriving(one)
            if other == NO_END:
                return self._delete(ending, ending)
            if not vertices.arrives(other):
                return self._hand_over(ending, other)
            second = vertices.arriving(other)
            if second.above is ending:
                return self._delete(second, ending)
            return ending.above is second and self._delete(ending, second)
        if other != NO_END and vertices.arrives(other):
            return self._hand_over(vertices.arriving(other), one)
        return self._insert(one, other)

    def _insert(self, one: i64, other: i64) -> bool:
        """One segment starts, or two."""
        vertices = self.vertices
        below = self.status.locate(vertices.x, vertices.y)
        if below.contains(vertices.x, vertices.y):
            return False
        lower = upper = vertices.start(one)
        if other != NO_END:
            upper = vertices.start(other)
            turn = lower.turn(upper)
            if turn == 0:
                vertices.release(lower)
                vertices.release(upper)
                return False
            if turn < 0:
                lower, upper = upper, lower
        self.crossings.discard(below)
        self.status.insert(lower, below)
        if upper is not lower:
            self.status.insert(upper, lower)
        self._schedule(below)
        self._schedule(upper)
        return True

    def _delete(self, lower: ActiveSegment, upper: ActiveSegment) -> bool:
        """One segment ends, or two neighbours."""
        if not self._meet_nothing(lower, upper):
            return False
        below = lower.below
        self.status.remove(lower)
        self.vertices.release(lower)
        if upper is not lower:
            self.status.remove(upper)
            self.vertices.release(upper)
        self._schedule(below)
        return True

    def _hand_over(self, ending: ActiveSegment, starting: i64) -> bool:
        """A path goes on, as at most vertices of a map. Its next segment takes the same place."""
        if not self._meet_nothing(ending, ending):
            return False
        self.vertices.start_as(ending, starting)
        self._schedule(ending.below)
        self._schedule(ending)
        return True

    def _meet_nothing(self, lower: ActiveSegment, upper: ActiveSegment) -> bool:
        """Whether the segments that end at the next vertex are all that passes through it."""
        x, y = self.vertices.x, self.vertices.y
        return (
            lower.is_alone()
            and upper.is_alone()
            and not lower.below.contains(x, y)
            and not upper.above.contains(x, y)
        )

    def _schedule(self, lower: ActiveSegment) -> None:
        """Queue the crossing of a bundle with its new neighbour above, if there is one ahead.

        If the lower segment falls through the upper, they have crossed already. Any other contact
        is at a vertex, which is an event anyway.
        """
        if lower.top >= lower.above.bottom:
            case, crossing = five_cases(lower, lower.above)
            if crossing == RISES:
                self.crossings.add(lower)
            if self._visitor is not None:
                self._visitor.new_neighbours(lower, lower.above, case)
        elif self._visitor is not None and lower.row != NO_ROW and lower.above.row != NO_ROW:
            self._visitor.new_neighbours(lower, lower.above, None)

    def _unschedule(self, below: ActiveSegment, above: ActiveSegment) -> None:
        """Drop the crossings within a run, and with its two neighbours."""
        while below is not above:
            self.crossings.discard(below)
            below = below.above
