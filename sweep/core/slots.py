"""The items of the status, and their total order.

Each slot holds one bundle. Slots never change places; where segments cross, they change slots. So
the order holds still: a slot has a label, a whole number that is larger than those of the slots
below it. A point of the sweep line has its place in the same order.
"""

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from sweep.core.bundles import ActiveSegment
from sweep.core.crossing import Crossing

# Labels are at most one step apart, but for the top slot's. So 2**32 slots stay far below it.
LABEL_STEP: Final = 1 << 29
TOP_LABEL: Final = 1 << 62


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


def label_above(below: Slot) -> i64:
    """A free label between a slot's and the next one's.

    Where there is none, find the first j for which the j-th slot up is more than j² away, and
    spread out those between. That changes O(log n) labels, amortised (Dietz and Sleator).
    """
    count: i64 = 1
    last = below.next
    while last.label - below.label <= count * count:
        last = last.next
        count += 1
    step = min((last.label - below.label) // (count + 1), LABEL_STEP)
    label = below.label + step
    slot = below.next
    while slot is not last:
        label += step
        slot.label = label
        slot = slot.next
    return below.label + step
