"""Confirming that two runs gave one answer. Nothing here has a tolerance."""

import hashlib
from collections.abc import Set
from typing import Any

import numpy as np

import sweep
from benchmarking.peers import Point, not_consecutive
from benchmarking.workloads import Ints


class Disagreement(Exception):
    """The answers differ, so their times say nothing."""


def confirm_pairs(found: "sweep.Intersections", i: Ints, j: Ints, successors: Ints) -> None:
    """Shapely's run drops all consecutive pairs, so ours that double back are set aside too."""
    ours = found.pairs()
    ours = ours[not_consecutive(ours[:, 0], ours[:, 1], successors)]
    theirs = np.column_stack([i, j])[np.lexsort([j, i])]
    if not np.array_equal(ours, theirs):
        our_set, their_set = (set(map(tuple, each.tolist())) for each in (ours, theirs))
        _refuse("pairs that only sweep finds", our_set - their_set)
        _refuse("pairs that only Shapely finds", their_set - our_set)
        raise Disagreement("the same pairs are listed in another order, or twice")


def strays(found: "sweep.Intersections", theirs: Ints, successors: Ints) -> tuple[int, int]:
    """How many of our pairs a peer misses, and how many it adds; consecutive ones aside."""
    ours, theirs = (
        pairs[not_consecutive(pairs[:, 0], pairs[:, 1], successors)] @ [len(successors), 1]
        for pairs in (found.pairs(), theirs)
    )
    return len(np.setdiff1d(ours, theirs)), len(np.setdiff1d(theirs, ours))


def confirm_points(found: "sweep.Intersections", theirs: Set[Point]) -> None:
    """CGAL reports the points inside a segment where another meets it: crossings and touches.

    It has no overlaps, and reports an overlap's end if it lies inside a segment. So it may add
    those ends, and nothing else.
    """
    required, optional = set(), set()
    for hit in found:
        if hit.end:
            optional.update((hit.point, hit.end))
        elif hit.kind != "endpoint":
            required.add(hit.point)
    _refuse("points that only sweep finds", required - theirs)
    _refuse("points that only CGAL finds", theirs - required - optional)


def confirm_equal(what: str, one: object, other: object) -> None:
    if one != other:
        raise Disagreement(f"{what}: {one} against {other}")


def digest(found: "sweep.Intersections") -> str:
    """A short stand-in for the results and their order, to carry between processes."""
    total = hashlib.sha256()
    for hit in found:
        total.update(repr((str(hit.kind), hit.point, hit.end, hit.segments)).encode())
    return total.hexdigest()[:16]


def _refuse(what: str, strays: Set[Any]) -> None:
    if strays:
        raise Disagreement(f"{what}: {len(strays):,}, such as {min(strays)}")
