"""The five cases of two segments, with what they share."""

from typing import Any

from sweep.geometry.cases import five_cases
from sweep.geometry.segment import between
from sweep.model.errors import InputError
from sweep.model.kinds import Case
from sweep.model.numbers import (
    Misreadings,
    Reading,
    check_reading,
    exact_point,
    refuse_misread,
    to_floats,
)
from sweep.results.pair import Pair


def classify(first: Any, second: Any, numbers: Reading | None = None) -> Pair:
    """Decide exactly which of the five cases two segments are in.

    Each is two points, or four numbers. Floats are read as binary unless `numbers="decimal"`.
    """
    reading = "binary" if numbers is None else check_reading(numbers)
    misreadings: Misreadings = {}
    expected = "a segment is two points, each with an x and a y"
    a, b = (to_floats(segment, misreadings, expected) for segment in (first, second))
    if not {a.shape, b.shape} <= {(4,), (2, 2)}:
        raise InputError(expected)
    refuse_misread(misreadings, reading)
    return pair_of(a.ravel().tolist(), b.ravel().tolist(), reading)


def pair_of(a: list[float], b: list[float], numbers: Reading) -> Pair:
    first, second = (between(s[0], s[1], s[2], s[3], numbers == "decimal") for s in (a, b))
    case = Case(five_cases(first, second))
    if case in (Case.COLLINEAR_DISJOINT, Case.PARALLEL):
        return Pair(case)
    p1, p2, p3, p4 = (exact_point((s[i], s[i + 1]), numbers) for s in (a, b) for i in (0, 2))
    if case == Case.COLLINEAR_OVERLAPPING:
        start, end = max(min(p1, p2), min(p3, p4)), min(max(p1, p2), max(p3, p4))
        return Pair(case, start, end if end != start else None)
    (rx, ry), (sx, sy), (qx, qy) = (
        (q[0] - p[0], q[1] - p[1]) for p, q in ((p1, p2), (p3, p4), (p1, p3))
    )
    cross = rx * sy - ry * sx
    t, u = (qx * sy - qy * sx) / cross, (qx * ry - qy * rx) / cross
    point = (p1[0] + t * rx, p1[1] + t * ry) if case == Case.INTERSECTING else None
    return Pair(case, point, None, t, u)
