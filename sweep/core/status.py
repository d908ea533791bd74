"""The status: the segments that the sweep line cuts, from the bottom up.

A SortedList holds slots, and each slot holds one bundle. Slots never change places; where
segments cross, they change slots. So the list's order holds still, and it is a total one: each
slot has a label, a whole number that is larger than those of the slots below it. A point of the
sweep line has its place in the same order, which is how the list is searched.

Taking a slot out would cost a search, and adding one another. So it stays, vacant, until a new
segment nearby needs room, or most of the list is vacant and it is built anew.
"""

import math
from typing import Any, Final, final

from mypy_extensions import i64, mypyc_attr
from sortedcontainers import SortedList

from sweep.core.bundles import ActiveSegment
from sweep.core.crossing import Crossing

# The two outermost slots hold these, so that any other has two neighbours. They meet nothing.
_FLOOR: Final = ActiveSegment(0.0, -math.inf, 0.0, -math.inf, False)
_CEILING: Final = ActiveSegment(0.0, math.inf, 0.0, math.inf, False)

# Below the ceiling, labels are at most one step apart. So 2**32 slots stay far from the ceiling.
_STEP: Final = 1 << 29
_CEILING_LABEL: Final = 1 << 62
_SPARE: Final = 64  # so many slots may be vacant, however few are in use
_FARTHEST_SHIFT: Final = 16
_FARTHEST_WALK: Final = 16


@final
class Slot:
    def __init__(self, segment: ActiveSegment, label: i64) -> None:
        self.segment = segment
        self.label = label
        self.vacant = False
        self.crossing: Crossing | None = None  # with the slot above
        self.below = self  # the two neighbours, among the slots in use
        self.above = self
        self.next = self  # in the list, vacant or not

    def __lt__(self, other: "Slot | Point") -> bool:
        return self.label < other.label if isinstance(other, Slot) else not other < self

    def __le__(self, other: "Slot | Point") -> bool:
        return not other < self

    def or_next_in_use(self) -> "Slot":
        """This slot or, if it is vacant, the next one in use. The way is shortened for later."""
        found = self
        while found.vacant:
            found = found.above
        slot = self
        while slot is not found:
            slot.above, slot = found, slot.above
        return found


@final
@mypyc_attr(free_list_len=1)
class Point:
    """A point of the sweep line. It sorts just above the segments that pass through it."""

    def __init__(self, x: float, y: float) -> None:
        self.x = x
        self.y = y

    def __lt__(self, slot: Slot) -> bool:
        if slot.vacant:
            slot = slot.or_next_in_use()
        return slot.segment.passes_over(self.x, self.y)

    def __le__(self, slot: Slot) -> bool:
        return self < slot


@final
class Status:
    def __init__(self, size: int) -> None:
        """For segments with ranks below `size`."""
        self.floor: Final = Slot(_FLOOR, 0)
        self.ceiling: Final = Slot(_CEILING, _CEILING_LABEL)
        self.slots: Final[SortedList[Any]] = SortedList()
        self._slot_of: Final[list[Slot | None]] = [None] * size
        self._used: i64 = 0
        self._vacant: i64 = 0
        self._last_found = self.floor
        self.reset([])

    def reset(self, bundles: list[ActiveSegment]) -> None:
        """Hold just these bundles, given from the bottom up."""
        below = self._last_found = self.floor
        for bundle in bundles:
            _link(below, Slot(bundle, 0))
            below = below.above
            self.put(bundle, below)
        _link(below, self.ceiling)
        self._used = len(bundles)
        self._rebuild()

    def slot_of(self, rank: i64) -> Slot | None:
        """Only a bundle's leader is known to have one, so that a bundle moves in one step."""
        return self._slot_of[rank]

    def locate(self, x: float, y: float) -> Slot:
        """The highest slot whose segment passes through a point of the sweep line, or under it."""
        slot = None if self._last_found.vacant else _walk(self._last_found, x, y)
        if slot is None:
            over: Slot = self.slots[self.slots.bisect_right(Point(x, y))]
            slot = over.or_next_in_use().below
        self._last_found = slot
        return slot

    def put(self, bundle: ActiveSegment, slot: Slot) -> None:
        slot.segment = bundle
        self._slot_of[bundle.rank] = slot

    def forget(self, slot: Slot) -> None:
        """Its bundle is about to go."""
        self._slot_of[slot.segment.rank] = None

    def insert(self, bundle: ActiveSegment, below: Slot) -> Slot:
        """Put a bundle just above a slot. The next few bundles may each move up by a slot."""
        slot = self._open_above(self._nearest_to_vacant(below))
        while slot.below is not below:
            self.put(slot.below.segment, slot)
            slot.crossing = slot.below.crossing
            slot = slot.below
        self.put(bundle, slot)
        slot.crossing = None
        return slot

    def remove(self, slot: Slot) -> None:
        _link(slot.below, slot.above)
        slot.vacant = True
        slot.below = slot.above  # vacant slots point only upwards, so they form no cycle
        self._used -= 1
        self._vacant += 1
        if self._vacant > self._used + _SPARE:
            self._rebuild()

    def _nearest_to_vacant(self, start: Slot) -> Slot:
        """A slot at or not far above this one whose next is vacant; or else this one."""
        slot = start
        for _step in range(_FARTHEST_SHIFT):
            if slot.next.vacant:
                return slot
            slot = slot.next
        return start

    def _open_above(self, below: Slot) -> Slot:
        """Bring the next slot into use if it is vacant, and else add one."""
        slot = below.next
        if slot.vacant:
            slot.vacant = False
            self._vacant -= 1
        else:
            slot = Slot(below.segment, _label_above(below))
            slot.next = below.next
            below.next = slot
            self.slots.add(slot)
        self._used += 1
        _link(slot, below.above)
        _link(below, slot)
        return slot

    def _rebuild(self) -> None:
        slots = [self.ceiling]
        slot = self.floor
        label: i64 = 0
        while slot is not self.ceiling:
            slots.append(slot)
            slot.label = label
            slot.next = slot.above
            label += _STEP
            slot = slot.above
        self._vacant = 0
        self.slots.clear()
        self.slots.update(slots)


def _walk(slot: Slot, x: float, y: float) -> Slot | None:
    """Locate a point if it is only a few slots away, as in a grid or a cluster it often is."""
    if slot.segment.passes_over(x, y):
        for _step in range(_FARTHEST_WALK):
            slot = slot.below
            if not slot.segment.passes_over(x, y):
                return slot
    else:
        for _step in range(_FARTHEST_WALK):
            if slot.above.segment.passes_over(x, y):
                return slot
            slot = slot.above
    return None


def _link(below: Slot, above: Slot) -> None:
    below.above = above
    above.below = below


def _label_above(below: Slot) -> i64:
    """A free label between a slot's and the next one's.

    Where there is none, find the first j for which the j-th slot up is more than j² away, and
    spread out those between. That changes O(log n) labels, amortised (Dietz and Sleator).
    """
    count: i64 = 1
    last = below.next
    while last.label - below.label <= count * count:
        last = last.next
        count += 1
    step = min((last.label - below.label) // (count + 1), _STEP)
    label = below.label + step
    slot = below.next
    while slot is not last:
        label += step
        slot.label = label
        slot = slot.next
    return below.label + step
