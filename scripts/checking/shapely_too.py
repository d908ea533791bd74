"""Comparing Shapely with the brute force."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from sweep.testing import oracle
from sweep.testing.judge import describe_shared
from sweep.testing.oracle import Paths, Point, rounded
from sweep.testing.routines import Failure, raised
from sweep.testing.runner import SweepJudge

MISROUNDS = "misrounds a point"
# Past this part of the largest coordinate, a point is called misplaced rather than misrounded.
FAR_OFF = 1e-9


class WithShapely(SweepJudge):
    def __call__(self, paths: Paths) -> list[Failure]:
        theirs = [each._replace(paths=paths, wrong=False) for each in with_shapely(paths)]
        return super().__call__(paths) + theirs


def with_shapely(paths: Paths) -> list[Failure]:
    """The most serious way in which Shapely's pairs, or what they share, are not the exact ones."""
    import shapely

    scene = oracle.scene_of(paths, "binary")
    segments = scene.segments
    rows = [(rounded(each.tail), rounded(each.head)) for each in segments]
    ours = {pair: scene.shared[pair].shared for pair in scene.meeting_pairs()}
    try:
        theirs = shared_by_shapely(rows, [each.following for each in segments])
    except shapely.errors.GEOSException as error:
        return [raised(error)]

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
                said = f"Shapely: they {_shared(their)}\nexpected: they {_shared(our)}"
                return [Failure(fault, f"segments {i} and {j}\n{said}")]
    return []


def _shared(points: list[Point] | None) -> str:
    return "meet, but share nothing" if points == [] else describe_shared(points or [])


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
