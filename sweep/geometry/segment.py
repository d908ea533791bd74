"""A segment as the core holds it."""

from typing import Final, final

from sweep.geometry.predicates import cross_sign

NO_OVERLAP: Final = -1


@final
class Segment:
    """Runs from its smaller end (x1, y1) to its larger, by x and then y.

    So a vertical is just the steepest segment, and "left" and "right" mean smaller and larger.
    """

    def __init__(self, x1: float, y1: float, x2: float, y2: float, decimal: bool) -> None:
        self.x1 = x1
        self.y1 = y1
        self.x2 = x2
        self.y2 = y2
        self.decimal = decimal
        self.number = 0  # in the input
        self.rank = 0  # in the order that the sweep meets left ends
        # Two segments of one party do not meet there: they form a joint, or share a layer.
        self.left_party = 0
        self.right_party = 0
        # Segments that overlap at the sweep line form a bundle: a chain led by the one that
        # reaches farthest. The leader holds the key of the overlap that they are making.
        self.twin: Segment | None = None
        self.overlap = NO_OVERLAP
        # Each coordinate's decimal minus its float, once rounding.py has needed them.
        self.has_excess = False
        self.x1_excess = 0.0
        self.y1_excess = 0.0
        self.x2_excess = 0.0
        self.y2_excess = 0.0

    def side(self, x: float, y: float) -> int:
        """1 if the point is above the segment's line, -1 if below, and 0 if on it."""
        return cross_sign(self.x1, self.y1, self.x2, self.y2, self.x1, self.y1, x, y, self.decimal)

    def contains(self, x: float, y: float) -> bool:
        """For a point within the segment's range of x."""
        if (y < self.y1 and y < self.y2) or (y > self.y1 and y > self.y2):
            return False
        return self.side(x, y) == 0

    def is_wholly_under(self, other: "Segment") -> bool:
        return max(self.y1, self.y2) < min(other.y1, other.y2)

    def turn(self, other: "Segment") -> int:
        """The sign of r×s: 1 if the other is steeper, -1 if less steep, and 0 if parallel."""
        return cross_sign(
            self.x1, self.y1, self.x2, self.y2, other.x1, other.y1, other.x2, other.y2, self.decimal
        )

    def __lt__(self, other: "Segment") -> bool:
        """The order in which segments leave a shared point, from the bottom up."""
        return self.turn(other) > 0

    def ends_at(self, x: float, y: float) -> bool:
        return self.x2 == x and self.y2 == y

    def ends_before(self, x: float, y: float) -> bool:
        return self.x2 < x or (self.x2 == x and self.y2 < y)

    def is_point(self) -> bool:
        return self.ends_at(self.x1, self.y1)

    def list_bundle(self, numbers: list[int]) -> None:
        """Append the number of each segment in the bundle that this one leads."""
        member: Segment | None = self
        while member is not None:
            numbers.append(member.number)
            member = member.twin


def between(x1: float, y1: float, x2: float, y2: float, decimal: bool) -> Segment:
    """The segment between two points given in either order."""
    if x2 < x1 or (x2 == x1 and y2 < y1):
        return Segment(x2, y2, x1, y1, decimal)
    return Segment(x1, y1, x2, y2, decimal)
