"""The five cases of a pair of segments."""

from typing import Final

from sweep.geometry.segment import Segment

COLLINEAR_OVERLAPPING: Final = 1
COLLINEAR_DISJOINT: Final = 2
PARALLEL: Final = 3
INTERSECTING: Final = 4
NON_INTERSECTING: Final = 5


def five_cases(a: Segment, b: Segment) -> int:
    """How two segments lie, exactly. With r and s their directions and q from a's start to b's:

    1. r×s = 0, q×r = 0, and they share something
    2. r×s = 0, q×r = 0, and they share nothing
    3. r×s = 0, q×r ≠ 0
    4. r×s ≠ 0, and t = q×s / r×s and u = q×r / r×s both lie in [0, 1]
    5. otherwise

    Swapping the two, or reversing either, never changes the case. A point is case 1 on the
    other segment, 2 elsewhere on its line and 3 off it; two points are case 1 or 2.
    """
    if a.turn(b) == 0:
        # Either may be a point, which has no line of its own.
        if (b.side(a.x1, a.y1) if a.is_point() else a.side(b.x1, b.y1)) != 0:
            return PARALLEL
        if a.ends_before(b.x1, b.y1) or b.ends_before(a.x1, a.y1):
            return COLLINEAR_DISJOINT
        return COLLINEAR_OVERLAPPING
    # t lies in [0, 1] unless both ends of a are on one side of b, and u likewise: no division.
    if b.side(a.x1, a.y1) == b.side(a.x2, a.y2) or a.side(b.x1, b.y1) == a.side(b.x2, b.y2):
        return NON_INTERSECTING
    return INTERSECTING


def case_of(a: Segment, b: Segment) -> int:
    """Just the case, from 1 to 5."""
    return five_cases(a, b)
