"""The status: the segments that the sweep line cuts, from the bottom up.

A SortedList holds slots, and each slot holds one bundle of overlapping segments, so no two
slots tie between events. Slots never change places; segments move between them. Only a change
in the number of slots searches the list.
"""

from typing import Final, final

from sortedcontainers import SortedList

from sweep.core.crossings import Crossing
from sweep.core.segment import Segment

# What a new slot holds. As a point it has no line, so every event seems to lie on it.
VACANT: Final = Segment(0.0, 0.0, 0.0, 0.0, False)


@final
class _Search:
    """The slot on its way into or out of the list, at an event point."""

    def __init__(self) -> None:
        self.slot: Slot | None = None
        self.x = 0.0
        self.y = 0.0
        self.on_top = False  # whether it goes above or below the other slots through the point
        self.below: Slot | None = None
        self.above: Slot | None = None

    def is_above(self, other: "Slot") -> bool:
        """A binary search closes in, so the last slot seen on each side is a neighbour."""
        side = other.segment.side(self.x, self.y)
        if side > 0 or (side == 0 and self.on_top):
            self.below = other
            return True
        self.above = other
        return False


@final
class Slot:
    def __init__(self, segment: Segment, search: _Search) -> None:
        self.segment = segment
        self.below: Slot | None = None
        self.above: Slot | None = None
        self.crossing: Crossing | None = None  # with the slot above
        self._search = search

    def __lt__(self, other: "Slot") -> bool:
        search = self._search
        if self is search.slot:
            return other is not self and not search.is_above(other)
        # With no search on, the list is being built from slots that are in order already.
        return other is search.slot and search.is_above(self)

    def lowest_through(self, x: float, y: float) -> "Slot":
        """The bottom of the run of slots through a point that this one passes through."""
        slot = self
        while slot.below is not None and slot.below.segment.side(x, y) == 0:
            slot = slot.below
        return slot

    def highest_through(self, x: float, y: float) -> "Slot":
        slot = self
        while slot.above is not None and slot.above.segment.side(x, y) == 0:
            slot = slot.above
        return slot


@final
class Status:
    def __init__(self, bundles: list[Segment]) -> None:
        """Start with these bundles, given from the bottom up."""
        self._search = _Search()
        slots = [Slot(bundle, self._search) for bundle in bundles]
        for index in range(1, len(slots)):
            _link(slots[index - 1], slots[index])
        self.slots: SortedList[Slot] = SortedList(slots)

    def add(self, x: float, y: float) -> Slot:
        """A vacant slot at a point, just above any others through it."""
        search = self._search
        slot = Slot(VACANT, search)
        self._aim(slot, x, y, True)
        self.slots.add(slot)
        _link(search.below, slot)
        _link(slot, search.above)
        return slot

    def remove(self, slot: Slot, x: float, y: float) -> None:
        """Take out the lowest of the slots through a point."""
        self._aim(slot, x, y, False)
        self.slots.remove(slot)
        _link(slot.below, slot.above)

    def _aim(self, slot: Slot, x: float, y: float, on_top: bool) -> None:
        search = self._search
        search.slot = slot
        search.x = x
        search.y = y
        search.on_top = on_top
        search.below = None
        search.above = None


def _link(below: Slot | None, above: Slot | None) -> None:
    if below is not None:
        below.above = above
    if above is not None:
        above.below = below
