"""The status: the segments that the sweep line cuts, from the bottom up.

A SortedList holds slots, and each slot holds one bundle of overlapping segments. Slots never
change places; segments move between them, so only adding a slot searches the list.

Removing would take a search too. So a retired slot stays, and compares as the slot below it,
until half of the list is retired and it is built anew: that is several times as fast.
"""

from typing import Final, final

from sortedcontainers import SortedList

from sweep.core.crossings import Crossing
from sweep.geometry.segment import Segment

# What a new or retired slot holds. As a point it has no line, so every event seems to lie on it.
VACANT: Final = Segment(0.0, 0.0, 0.0, 0.0, False)

_FEWEST_TO_PURGE: Final = 64


@final
class _Search:
    """The slot on its way into the list, to a place just above those through an event point."""

    def __init__(self) -> None:
        self.slot: Slot | None = None
        self.x = 0.0
        self.y = 0.0
        self.below: Slot | None = None

    def start(self, slot: "Slot", x: float, y: float) -> None:
        self.slot = slot
        self.x = x
        self.y = y
        self.below = None

    def is_above(self, other: "Slot") -> bool:
        """A binary search closes in, so the last slot that it finds below is the neighbour."""
        slot = other.stand_in() if other.retired else other
        if slot is not None and slot.segment.side(self.x, self.y) < 0:
            return False
        self.below = slot
        return True


@final
class Slot:
    def __init__(self, search: _Search) -> None:
        self.segment = VACANT
        self.below: Slot | None = None
        self.above: Slot | None = None
        self.crossing: Crossing | None = None  # with the slot above
        self.retired = False
        self._search = search

    def __lt__(self, other: "Slot") -> bool:
        search = self._search
        if self is search.slot:
            return not search.is_above(other)
        # With no search on, the list is being built from slots that are in order already.
        return other is search.slot and search.is_above(self)

    def stand_in(self) -> "Slot | None":
        """The nearest slot in use below this retired one. The way there is shortened for later."""
        found = self.below
        while found is not None and found.retired:
            found = found.below
        slot: Slot | None = self
        while slot is not None and slot is not found:
            following = slot.below
            slot.below = found
            slot = following
        return found

    def lowest_through(self, x: float, y: float) -> "Slot":
        """The bottom of the run of slots through a point that this one passes through."""
        slot = self
        while slot.below is not None and slot.below.segment.contains(x, y):
            slot = slot.below
        return slot

    def highest_through(self, x: float, y: float) -> "Slot":
        slot = self
        while slot.above is not None and slot.above.segment.contains(x, y):
            slot = slot.above
        return slot


@final
class Status:
    def __init__(self, bundles: list[Segment]) -> None:
        """Start with these bundles, given from the bottom up."""
        self._search = _Search()
        self._bottom: Slot | None = None
        self._used = len(bundles)
        self._retired = 0
        self.slots: SortedList[Slot] = SortedList()
        for bundle in reversed(bundles):
            slot = Slot(self._search)
            slot.segment = bundle
            self._link_above(None, slot)
        self._rebuild()

    def add(self, x: float, y: float) -> Slot:
        """A vacant slot at a point, just above any others through it."""
        search = self._search
        slot = Slot(search)
        search.start(slot, x, y)
        self.slots.add(slot)
        self._used += 1
        self._link_above(search.below, slot)
        return slot

    def retire(self, slot: Slot) -> None:
        self._link(slot.below, slot.above)
        slot.segment, slot.above, slot.retired = VACANT, None, True
        self._used -= 1
        self._retired += 1
        if self._retired > self._used + _FEWEST_TO_PURGE:
            self._rebuild()

    def in_use(self) -> list[Slot]:
        slots: list[Slot] = []
        slot = self._bottom
        while slot is not None:
            slots.append(slot)
            slot = slot.above
        return slots

    def _rebuild(self) -> None:
        self._search.slot = None
        self._retired = 0
        self.slots.clear()
        self.slots.update(self.in_use())

    def _link_above(self, below: Slot | None, slot: Slot) -> None:
        self._link(slot, self._bottom if below is None else below.above)
        self._link(below, slot)

    def _link(self, below: Slot | None, above: Slot | None) -> None:
        if below is None:
            self._bottom = above
        else:
            below.above = above
        if above is not None:
            above.below = below
