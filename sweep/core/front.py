"""The sweep line: moves segments between slots, and keeps their neighbours' crossings queued.

Between calls, the queue holds exactly the crossings ahead of the line between present neighbours.
A *run* is the slots through one event point, from `low` to `high`.
"""

from typing import final

from sweep.core.crossings import Crossing, CrossingQueue
from sweep.core.status import VACANT, Slot, Status
from sweep.geometry.cases import INTERSECTING, five_cases
from sweep.geometry.segment import Segment


@final
class Front:
    def __init__(self, size: int) -> None:
        self.status = Status([])
        self.crossings = CrossingQueue()
        self.moves = 0  # of a segment into or out of a slot: a measure of work
        self._slot_of: list[Slot | None] = [None] * size  # by rank

    def restart(self, bundles: list[Segment]) -> None:
        """Hold just these bundles, given from the bottom up."""
        self.status = Status(bundles)
        self.crossings = CrossingQueue()
        for slot in self.status.in_use():
            self._place(slot.segment, slot)
            self._test(slot)

    def slot_of(self, rank: int) -> Slot:
        slot = self._slot_of[rank]
        assert slot is not None
        return slot

    def reverse(self, low: Slot, high: Slot) -> None:
        self._unschedule(low, high)
        lower, upper = low, high
        while lower is not upper and lower is not upper.above:
            rising = lower.segment
            self._place(upper.segment, lower)
            self._place(rising, upper)
            assert lower.above is not None and upper.below is not None
            lower, upper = lower.above, upper.below
        # Only the two ends of the run have new neighbours.
        self._test(low.below)
        self._test(high)

    def hand_over(self, slot: Slot, starting: Segment | None) -> None:
        """Give a slot, vacant or with a segment that ends, to one that starts; or retire it."""
        if slot.segment is VACANT:
            self._unschedule(slot, slot)
        else:
            self.release(slot.segment)
        if starting is None:
            self.status.retire(slot)
        else:
            self._place(starting, slot)
            self._test(slot)
        self._test(slot.below)

    def refill(self, low: Slot, high: Slot, bundles: list[Segment], x: float, y: float) -> None:
        """Grow or shrink the run through (x, y) to hold these bundles, from the bottom up."""
        size = self._unschedule(low, high)
        for _ in range(len(bundles) - size):
            self.status.add(x, y)
        below = top = low.below
        slot: Slot | None = low
        for index in range(max(size, len(bundles))):
            assert slot is not None
            above = slot.above
            if index < len(bundles):
                self._place(bundles[index], slot)
                top = slot
            else:
                self.status.retire(slot)
            slot = above
        self._test(below)
        if top is not below:
            self._test(top)

    def release(self, ended: Segment | None) -> None:
        """Forget where segments were, so that their slots can be freed."""
        self._point_to(None, ended)

    def _place(self, bundle: Segment, slot: Slot) -> None:
        slot.segment = bundle
        self._point_to(slot, bundle)

    def _point_to(self, slot: Slot | None, member: Segment | None) -> None:
        while member is not None:
            self._slot_of[member.rank] = slot
            self.moves += 1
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
            self.crossings.add(slot.crossing)

    def _unschedule(self, low: Slot, high: Slot) -> int:
        """Drop the crossings within a run and with its two neighbours; and count its slots."""
        size = 0 if low.below is None else -1
        slot: Slot | None = low if low.below is None else low.below
        while slot is not None and slot is not high.above:
            if slot.crossing is not None:
                self.crossings.remove(slot.crossing)
                slot.crossing = None
            size += 1
            slot = slot.above
        return size
