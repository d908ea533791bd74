"""A crossing event, and its exact place in sweep order."""

import math
from typing import final

from mypy_extensions import i64, mypyc_attr

from sweep.core.bundles import ActiveSegment
from sweep.geometry.exact import exact_crossing
from sweep.geometry.integers import compare_ratios, ratio
from sweep.geometry.rounding import quotient, rounded_crossing


@final
@mypyc_attr(free_list_len=1)
class Crossing:
    """The point ahead of the sweep where `lower` rises through its neighbour `upper`.

    x and y are correctly rounded. Rounding keeps order, so floats that differ are in the
    right order, and only equal ones need the exact values.
    """

    def __init__(self, lower: ActiveSegment, upper: ActiveSegment) -> None:
        self.lower = lower
        self.upper = upper
        self.position: i64 = 0  # in the queue's heap
        # On a vertical x is an input coordinate, so its float stands for it exactly.
        self._on_vertical = lower.x1 == lower.x2
        self._exact: list[tuple[int, int]] | None = None
        x, y = rounded_crossing(lower, upper)
        self.x = lower.x1 if self._on_vertical else x
        self.y = upper.y1 if upper.y1 == upper.y2 else y
        if math.isnan(self.x):
            self.x = quotient(self._coordinate(0))
        if math.isnan(self.y):
            self.y = quotient(self._coordinate(1))

    def _coordinate(self, axis: int) -> tuple[int, int]:
        if self._exact is None:
            self._exact = list(exact_crossing(self.lower, self.upper))
        return self._exact[axis]

    def compare(self, other: "Crossing") -> i64:
        """Negative if this comes first in sweep order, and zero for the same point."""
        if self.x != other.x:
            return -1 if self.x < other.x else 1
        if not (self._on_vertical and other._on_vertical):
            order = compare_ratios(self._coordinate(0), other._coordinate(0))
            if order != 0:
                return order
        if self.y != other.y:
            return -1 if self.y < other.y else 1
        return compare_ratios(self._coordinate(1), other._coordinate(1))

    def __lt__(self, other: "Crossing") -> bool:
        return self.compare(other) < 0

    def precedes(self, x: float, y: float) -> bool:
        """Whether this comes strictly before a vertex."""
        if self.x != x:
            return self.x < x
        if not self._on_vertical:
            order = compare_ratios(self._coordinate(0), ratio(x, self.lower.decimal))
            if order != 0:
                return order < 0
        if self.y != y:
            return self.y < y
        return compare_ratios(self._coordinate(1), ratio(y, self.lower.decimal)) < 0
