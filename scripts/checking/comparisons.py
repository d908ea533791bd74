"""Holding `sweep` and Shapely to the brute force."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

import sweep
from checking import oracle
from checking.oracle import Paths, Point


class Difference(NamedTuple):
    fault: str  # what sort it is, in words that follow a name; shrinking keeps this
    detail: str


Comparison = Callable[[Paths, str], Difference | None]

MISROUNDS = "misrounds a point"
# Past this part of the largest coordinate, a point is called misplaced rather than misrounded.
FAR_OFF = 1e-9


def with_brute_force(paths: Paths, numbers: str) -> Difference | None:
    """Holds `sweep` to every result, their order, their floats and the pairs that meet.

    The first and the last segment also go through `sweep.classify`.
    """
    scene = oracle.Scene(paths, numbers)
    expected = [
        (hit.kind, hit.point, hit.end, hit.segments, _rounded(hit.point), _rounded(hit.end))
        for hit in scene.intersections()
    ]
    couple = scene.segments[:1] + scene.segments[-1:]
    try:
        found = find(paths, numbers)
        results = [
            (str(hit.kind), hit.exact_point, hit.exact_end, hit.segments, hit.point, hit.end)
            for hit in found
        ]
        pairs = pairs_of(found)
        pair = sweep.classify(*map(_row, couple), numbers=numbers) if couple else None
    except Exception as error:
        return raised(error)
    for ours, right in zip_longest(results, expected):
        if ours != right:
            detail = f"sweep: {_describe(ours)}\nbrute force: {_describe(right)}"
            return Difference("gives a wrong result", detail)
    if pairs != (right_pairs := scene.meeting_pairs()):
        return Difference("lists the wrong pairs", f"sweep: {pairs}\nbrute force: {right_pairs}")
    if pair is not None:
        case, point, end, t, u = oracle.classify(*couple)
        ours = (int(pair.case), pair.point, pair.end, pair.t, pair.u)
        if ours != (right := (case, _rounded(point), _rounded(end), t, u)):
            detail = f"(case, point, end, t, u)\nsweep: {ours}\nbrute force: {right}"
            return Difference("classifies a pair wrongly", detail)
    return None


def with_shapely(paths: Paths, numbers: str) -> Difference | None:
    """The gravest way in which Shapely's pairs, or what they share, are not the exact ones."""
    import shapely

    scene = oracle.Scene(paths, numbers)
    segments, rows = scene.segments, [*map(_row, scene.segments)]
    ours = {
        pair: [_rounded(point) for point in scene.shared[pair][1:3] if point]
        for pair in scene.meeting_pairs()
    }
    try:
        theirs = shared_by_shapely(rows, [each.following for each in segments])
    except shapely.errors.GEOSException as error:
        return raised(error)

    slack = FAR_OFF * float(np.abs(rows).max(initial=0))

    def near(our: Point, their: Point) -> bool:
        return abs(our[0] - their[0]) <= slack and abs(our[1] - their[1]) <= slack

    tests: dict[str, Callable[[Any, Any], bool]] = {
        "misses a pair": lambda our, their: their is None,
        "invents a pair": lambda our, their: our is None,
        "gives a pair the wrong shape": lambda our, their: len(our) != len(their),
        "misplaces a point": lambda our, their: our != their and not all(map(near, our, their)),
        MISROUNDS: lambda our, their: our != their,
    }
    for fault, differ in tests.items():
        for i, j in sorted(ours.keys() | theirs.keys()):
            our, their = ours.get((i, j)), theirs.get((i, j))
            if differ(our, their):
                said = f"Shapely: {describe_shared(their)}\nbrute force: {describe_shared(our)}"
                return Difference(fault, f"segments {i} and {j}\n{said}")
    return None


def shared_by_shapely(
    rows: Sequence[Any], following: Sequence[int | None]
) -> dict[tuple[int, int], list[Point]]:
    """The point, or the stretch's two ends, of each pair that Shapely says meets."""
    import shapely

    # A line of no length is not valid in GEOS.
    shapes = np.array(
        [shapely.Point(a) if a == b else shapely.LineString([a, b]) for a, b in rows], object
    )
    with np.errstate(all="ignore"):
        pairs = shapely.STRtree(shapes).query(shapes, predicate="intersects").T
        pairs = pairs[pairs[:, 0] < pairs[:, 1]]
        commons = shapely.intersection(*shapes[pairs.T])
    shared = {}
    for (i, j), common in zip(pairs.tolist(), commons, strict=True):
        points = sorted((x, y) for x, y in shapely.get_coordinates(common).tolist())
        if len(points) > 1 or (following[i] != j and following[j] != i):
            shared[i, j] = points
    return shared


def find(paths: Paths, numbers: str) -> "sweep.Intersections":
    return sweep.intersections(sweep.Segments.from_lines(paths), numbers=numbers)


def pairs_of(found: "sweep.Intersections") -> list[tuple[int, int]]:
    return [(i, j) for i, j in found.pairs().tolist()]


def raised(error: Exception) -> Difference:
    return Difference(f"raises {type(error).__name__}", str(error))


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


def _rounded(point: tuple[Fraction, Fraction] | None) -> Point | None:
    return point and (float(point[0]), float(point[1]))


def _row(segment: oracle.Segment) -> tuple[Point | None, Point | None]:
    return _rounded(segment.tail), _rounded(segment.head)


def _describe(result: tuple[Any, ...] | None) -> str:
    if result is None:
        return "no further result"
    kind, exact_point, exact_end, segments, point, end = result
    floats = " to ".join(f"({coordinates(each)})" for each in (point, end) if each)
    exactly = " to ".join("({} {})".format(*each) for each in (exact_point, exact_end) if each)
    place = floats if floats == exactly else f"{floats}, exactly {exactly}"
    return f"{kind} of segments {' '.join(map(str, segments))} at {place}"
