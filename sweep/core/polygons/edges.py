"""What the polygon visitor records. The events cut the rings into the edges of a planar map."""

from typing import Final, final

from mypy_extensions import i64

from sweep.core.polygons.number_sets import EMPTY, NumberSet
from sweep.geometry.exact import exact_crossing
from sweep.geometry.predicates import Segment, ratio

OUTSIDE: Final = 0  # the uncovered region that reaches to infinity
COVERED: Final = -1  # in place of a region, where some feature covers the face


@final
class Place:
    """The point of one event."""

    def __init__(self, x: float, y: float, crossing: tuple[Segment, Segment] | None) -> None:
        """Off a vertex, it takes two of the segments that cross there."""
        self.x = x
        self.y = y
        self._crossing = crossing

    def is_end_of(self, segment: Segment) -> bool:
        """A crossing is no vertex, though its floats may be those of one."""
        x, y = self.x, self.y
        return self._crossing is None and (segment.starts_at(x, y) or segment.ends_at(x, y))

    def exact(self, decimal: bool) -> tuple[tuple[int, int], tuple[int, int]]:
        """x and y, each as a numerator and a positive denominator."""
        if self._crossing is None:
            return ratio(self.x, decimal), ratio(self.y, decimal)
        return exact_crossing(self._crossing[0], self._crossing[1])


@final
class Edge:
    """The stretch of a bundle from one event on it to the next, and the face just above it.

    Above a vertical edge means to its left.
    """

    def __init__(self, start: Place) -> None:
        self.start = start
        self.end = start  # until the sweep has reached the end
        self.features = EMPTY  # those that cover the face, by the even–odd rule
        self.rings = EMPTY  # those around the face, as `RingChecks` numbers them
        self.region: i64 = OUTSIDE


@final
class Border:
    """An edge as part of the outline of a faulty area, which lies above it or else below.

    Of an overlap: the feature `owner` ends at the edge, and all of `features` cover its side.
    Of a gap: `owner` is the gap's region, and `features` cover the other side.
    """

    def __init__(self, edge: Edge, area_is_above: bool, owner: i64, features: NumberSet) -> None:
        self.edge = edge
        self.area_is_above = area_is_above
        self.owner = owner
        self.features = features
