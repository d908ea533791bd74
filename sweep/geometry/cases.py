"""The five cases of a pair of segments."""

import math
from typing import Final, TypeAlias, final

from librt.vecs import vec
from mypy_extensions import i64, u8

from sweep.geometry.exact import rounded_crossing
from sweep.geometry.predicates import Segment, apart, between, cross_sign

COLLINEAR_OVERLAPPING: Final = 1
COLLINEAR_DISJOINT: Final = 2
PARALLEL: Final = 3
INTERSECTING: Final = 4
NON_INTERSECTING: Final = 5

# How the first segment goes through the second, from left to right, at a point inside both.
RISES: Final = 1
FALLS: Final = -1
NO_CROSSING: Final = 0

Point: TypeAlias = tuple[float, float]
Ends: TypeAlias = tuple[float, float, float, float]


def five_cases(a: Segment, b: Segment) -> tuple[i64, i64]:
    """How two segments lie, exactly: their case, and whether a RISES or FALLS through b.

    With r and s their directions and q from a's start to b's, the cases are:

    1. r×s = 0, q×r = 0, and they share something
    2. r×s = 0, q×r = 0, and they share nothing
    3. r×s = 0, q×r ≠ 0
    4. r×s ≠ 0, and t = q×s / r×s and u = q×r / r×s both lie in [0, 1]
    5. otherwise

    They cross only in case 4, and only if neither t nor u is 0 or 1.

    Swapping the two exchanges RISES and FALLS, and never changes the case. A point is case 1 on
    the other segment, 2 elsewhere on its line and 3 off it; two points are case 1 or 2.
    """
    if a.turn(b) == 0:
        # Either may be a point, which has no line of its own.
        if (b.side(a.x1, a.y1) if a.is_point() else a.side(b.x1, b.y1)) != 0:
            return PARALLEL, NO_CROSSING
        if a.ends_before(b.x1, b.y1) or b.ends_before(a.x1, a.y1):
            return COLLINEAR_DISJOINT, NO_CROSSING
        return COLLINEAR_OVERLAPPING, NO_CROSSING
    # t lies in [0, 1] unless both ends of a are on one side of b, and u likewise: no division.
    a_start, a_end = b.side(a.x1, a.y1), b.side(a.x2, a.y2)
    if a_start == a_end:
        return NON_INTERSECTING, NO_CROSSING
    b_start, b_end = a.side(b.x1, b.y1), a.side(b.x2, b.y2)
    if b_start == b_end:
        return NON_INTERSECTING, NO_CROSSING
    if a_start * a_end * b_start * b_end == 0:
        return INTERSECTING, NO_CROSSING
    return INTERSECTING, RISES if a_end > 0 else FALLS


def case_of(a: Segment, b: Segment) -> int:
    """Just the case, from 1 to 5."""
    return five_cases(a, b)[0]


def shared_by(first: Ends, second: Ends, decimal: bool) -> tuple[int, Point | None, Point | None]:
    """The case; the rounded point where what they share starts; and its end, if it is a stretch."""
    a = between(first[0], first[1], first[2], first[3], decimal)
    b = between(second[0], second[1], second[2], second[3], decimal)
    case = case_of(a, b)
    if case == INTERSECTING:
        return case, rounded_crossing(a, b), None
    if case != COLLINEAR_OVERLAPPING:
        return case, None, None
    start, end = max((a.x1, a.y1), (b.x1, b.y1)), min((a.x2, a.y2), (b.x2, b.y2))
    return case, start, None if end == start else end


def plain_ends(segment: object) -> Ends | None:
    """x1, y1, x2, y2 of two points or four numbers, if finite floats hold them at a glance."""
    if not isinstance(segment, (tuple, list)):
        return None
    values = segment
    if len(values) == 2:
        start, end = values[0], values[1]
        if not (isinstance(start, (tuple, list)) and isinstance(end, (tuple, list))):
            return None
        values = [*start, *end] if len(start) == 2 else []
    if len(values) != 4:
        return None
    x1, y1, x2, y2 = _plain(values[0]), _plain(values[1]), _plain(values[2]), _plain(values[3])
    return None if math.isnan(0.0 * x1 * y1 * x2 * y2) else (x1, y1, x2, y2)


def _plain(value: object) -> float:
    if isinstance(value, float):
        return float(value) + 0.0  # not −0.0
    return float(value) if isinstance(value, int) and abs(value) < 2**53 else math.nan


def cases_of(first: vec[float], second: vec[float], decimal: bool) -> vec[u8]:
    """Both hold x1, y1, x2, y2 for each pair."""
    cases = vec[u8]([NON_INTERSECTING] * (len(first) // 4))
    for row in range(len(cases)):
        at = 4 * row
        x1, y1, x2, y2 = first[at], first[at + 1], first[at + 2], first[at + 3]
        x3, y3, x4, y4 = second[at], second[at + 1], second[at + 2], second[at + 3]
        # Most pairs are far apart and not parallel, which shows without making their segments.
        far = apart(x1, x2, x3, x4) or apart(y1, y2, y3, y4)
        if not far or cross_sign(x1, y1, x2, y2, x3, y3, x4, y4, decimal) == 0:
            a, b = between(x1, y1, x2, y2, decimal), between(x3, y3, x4, y4, decimal)
            cases[row] = u8(five_cases(a, b)[0])
    return cases


@final
class BySlope:
    """A sort key: the order in which segments leave a shared point, from the bottom up."""

    def __init__(self, segment: Segment, row: i64 = 0) -> None:
        self.segment = segment
        self.row = row

    def __lt__(self, other: "BySlope") -> bool:
        return self.segment.turn(other.segment) > 0
