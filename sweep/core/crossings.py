"""Crossing events, their exact order, and the queue that holds them."""

from typing import final

from sweep.geometry.exact import exact_crossing
from sweep.geometry.integers import compare_ratios, ratio
from sweep.geometry.rounding import quotient, rounded_crossing
from sweep.geometry.segment import Segment


@final
class Crossing:
    """The point ahead of the sweep where `lower` rises through its neighbour `upper`.

    x and y are correctly rounded. Rounding keeps order, so floats that differ are in the
    right order, and only equal ones need the exact values.
    """

    def __init__(self, lower: Segment, upper: Segment) -> None:
        self.lower = lower
        self.upper = upper
        self.place = 0  # in the heap
        self.x = 0.0
        self.y = 0.0
        # On a vertical x is an input coordinate, so its float stands for it exactly.
        self.on_vertical = lower.x1 == lower.x2
        self._exact: list[tuple[int, int]] | None = None
        self._round()

    def _round(self) -> None:
        lower, upper = self.lower, self.upper
        x, y = rounded_crossing(lower, upper)
        if self.on_vertical:
            x = lower.x1
        if upper.y1 == upper.y2:
            y = upper.y1
        self.x = x if x == x else quotient(self._coordinate(0))
        self.y = y if y == y else quotient(self._coordinate(1))

    def _coordinate(self, axis: int) -> tuple[int, int]:
        if self._exact is None:
            self._exact = list(exact_crossing(self.lower, self.upper))
        return self._exact[axis]

    def compare(self, other: "Crossing") -> int:
        """Negative if this comes first in sweep order, and zero for the same point."""
        if self.x != other.x:
            return -1 if self.x < other.x else 1
        if not (self.on_vertical and other.on_vertical):
            order = compare_ratios(self._coordinate(0), other._coordinate(0))
            if order != 0:
                return order
        if self.y != other.y:
            return -1 if self.y < other.y else 1
        return compare_ratios(self._coordinate(1), other._coordinate(1))

    def precedes(self, x: float, y: float) -> bool:
        """Whether this comes strictly before a vertex."""
        if self.x != x:
            return self.x < x
        if not self.on_vertical:
            order = compare_ratios(self._coordinate(0), ratio(x, self.lower.decimal))
            if order != 0:
                return order < 0
        if self.y != y:
            return self.y < y
        return compare_ratios(self._coordinate(1), ratio(y, self.lower.decimal)) < 0


@final
class CrossingQueue:
    """A binary heap that, unlike heapq, can drop any item.

    It holds only the crossings of present neighbours, so it never outgrows the status.
    """

    def __init__(self) -> None:
        self._heap: list[Crossing] = []

    def first(self) -> Crossing | None:
        return self._heap[0] if self._heap else None

    def add(self, crossing: Crossing) -> None:
        self._heap.append(crossing)
        self._rise(crossing, len(self._heap) - 1)

    def remove(self, crossing: Crossing) -> None:
        """Sink the gap to a leaf, and fill it from there with the last item."""
        heap = self._heap
        last = heap.pop()
        if last is crossing:
            return
        gap, size = crossing.place, len(heap)
        child = 2 * gap + 1
        while child < size:
            if child + 1 < size and heap[child + 1].compare(heap[child]) < 0:
                child += 1
            self._put(heap[child], gap)
            gap = child
            child = 2 * gap + 1
        self._rise(last, gap)

    def _rise(self, crossing: Crossing, gap: int) -> None:
        while gap > 0:
            parent = self._heap[(gap - 1) >> 1]
            if parent.compare(crossing) <= 0:
                break
            self._put(parent, gap)
            gap = (gap - 1) >> 1
        self._put(crossing, gap)

    def _put(self, crossing: Crossing, place: int) -> None:
        self._heap[place] = crossing
        crossing.place = place
