"""Comparing `sweep` with the brute force, and putting a difference into words."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import zip_longest
from typing import Any, NamedTuple

from sweep.model.numbers import Reading
from sweep.model.segments import Segments
from sweep.queries.find import intersections
from sweep.queries.pair import classify
from sweep.testing import oracle
from sweep.testing.oracle import Paths, Point


class Failure(NamedTuple):
    summary: str  # follows a name, as in "misses an intersection"; shrinking keeps it
    detail: str
    column: str = ""  # of the table of results, such as the kind that was missed
    wrong: bool = True  # False: it is shown, but the routine is not called wrong for it
    part: Paths | None = None  # of the input, if it is known to show the failure by itself


def with_brute_force(paths: Paths, numbers: Reading) -> list[Failure]:
    """Compares every result, their order, their floats and the pairs that meet.

    The first and the last segment also go through `sweep.classify`.
    """
    scene = oracle.scene_of(paths, numbers)
    expected = [
        (hit.kind, hit.point, hit.end, hit.segments, rounded(hit.point), rounded(hit.end))
        for hit in scene.intersections()
    ]
    couple = scene.segments[:1] + scene.segments[-1:]
    try:
        found = intersections(Segments.from_lines(paths), numbers=numbers)
        results = [
            (str(hit.kind), hit.exact_point, hit.exact_end, hit.segments, hit.point, hit.end)
            for hit in found
        ]
        pairs = [(i, j) for i, j in found.pairs().tolist()]
        pair = classify(row_of(couple[0]), row_of(couple[1]), numbers) if couple else None
    except Exception as error:
        return [raised(error)]
    for ours, right in zip_longest(results, expected):
        if ours != right:
            detail = f"sweep: {_describe(ours)}\nbrute force: {_describe(right)}"
            return [Failure("gives a wrong result", detail)]
    if pairs != (right_pairs := scene.meeting_pairs()):
        detail = f"sweep: {pairs}\nbrute force: {right_pairs}"
        return [Failure("lists the wrong pairs", detail)]
    if pair is not None:
        case, point, end, t, u = oracle.classify(couple[0][:2], couple[1][:2])
        said = (int(pair.case), pair.point, pair.end, pair.t, pair.u)
        if said != (true := (case, rounded(point), rounded(end), t, u)):
            detail = f"(case, point, end, t, u)\nsweep: {said}\nbrute force: {true}"
            return [Failure("classifies a pair wrongly", detail)]
    return []


def raised(error: BaseException) -> Failure:
    return Failure(f"raises {type(error).__name__}", str(error))


def describe_shared(points: Sequence[Point] | None) -> str:
    if points is None:
        return "they do not meet"
    if not points:
        return "they meet, but share nothing"
    return "they share " + (" to " if len(points) == 2 else ", ").join(
        f"({coordinates(point)})" for point in points
    )


def coordinates(point: Point) -> str:
    return " ".join(repr(value).removesuffix(".0") for value in point)


def rounded(point: tuple[Fraction, Fraction] | None) -> Point | None:
    return point and (float(point[0]), float(point[1]))


def row_of(segment: oracle.Segment) -> tuple[Point | None, Point | None]:
    return rounded(segment.tail), rounded(segment.head)


def _describe(result: tuple[Any, ...] | None) -> str:
    if result is None:
        return "no further result"
    kind, exact_point, exact_end, segments, point, end = result
    floats = " to ".join(f"({coordinates(each)})" for each in (point, end) if each)
    exactly = " to ".join("({} {})".format(*each) for each in (exact_point, exact_end) if each)
    place = floats if floats == exactly else f"{floats}, exactly {exactly}"
    return f"{kind} of segments {' '.join(map(str, segments))} at {place}"
