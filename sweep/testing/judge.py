"""Holding a routine's answers to sweep's. docs/cross-checking.md has the rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sweep.model.numbers import Reading
from sweep.queries.pair import classify
from sweep.results.pair import Pair
from sweep.testing import answers
from sweep.testing.comparisons import Difference, coordinates, describe_shared, find, pairs_of
from sweep.testing.examples import Examples, Segment
from sweep.testing.nearness import on_stretch, strays
from sweep.testing.oracle import POINT_KINDS, Paths
from sweep.testing.routines import HANGS, Failed, Function, Program, shown

ANSWERS = ("points", "pairs", "count", "any")

# The topics of a difference, besides the four kinds.
APART, ZERO_LENGTH, OTHER = "apart", "zero-length", "other"

MISSES, INVENTS = "misses an intersection", "invents an intersection"
MISPLACES = "misplaces an intersection"
UNREADABLE = "something that is"
_NOT_AN_ANSWER = {
    "points": "no list of points",
    "pairs": "no list of pairs",
    "count": "no count",
    "any": "no yes or no",
}
# Besides the pairs that meet, a function is shown each segment with this many of the next.
_FOLLOWERS = 20


@dataclass(frozen=True)
class Judge:
    routine: Function | Program
    examples: Examples
    kinds: frozenset[str]  # those that it must find; it may find the others
    tolerance: float  # how far off a point may be, as a part of the largest coordinate
    answers: str | None = None  # None: a routine for a pair, which may say yes or give the point
    first: int = 0  # the position of the first segment
    records: bool = False  # each item of an answer is led by what counts, as in (point, i, j)

    def __call__(self, paths: Paths, numbers: Reading) -> list[Difference]:
        """Zero-length segments are blamed only where the rest is answered rightly."""
        segments = self.examples.loose(paths)
        long = [(a, b) for a, b in segments if a != b]
        found = list(self._compare(long, numbers))
        if found or len(long) == len(segments):
            return found
        return [each._replace(topic=ZERO_LENGTH) for each in self._compare(segments, numbers)]

    def _compare(self, segments: list[Segment], numbers: Reading) -> Iterator[Difference]:
        if len(segments) < 2:
            return
        inputs = [segments]
        if self.routine.takes_a_pair:
            count, step = len(segments), 1 if self.routine.costly else _FOLLOWERS
            nearby = {(i, j) for i in range(count) for j in range(i + 1, min(i + 1 + step, count))}
            chosen = sorted(nearby.union(pairs_of(find(segments, numbers))))
            inputs = [[segments[i], segments[j]] for i, j in chosen]
        for given in inputs:
            try:
                answer = self.routine(self.examples.as_given(given))
            except Failed as failed:
                yield failed.difference._replace(topic=_topic(given, numbers))
                if failed.difference.fault == HANGS:
                    return
            else:
                yield from self.mistakes(answer, given, numbers)

    def mistakes(self, answer: Any, given: list[Segment], numbers: Reading) -> list[Difference]:
        if self.answers is None and not self.routine.takes_a_pair:
            return []  # it has failed already, before its sort of answer was known
        if self.routine.takes_a_pair and self.answers in (None, "points"):
            check = self._one_pair
        else:
            check = self._points if self.answers == "points" else self._meeting
        return [
            each._replace(detail=f"{self.routine.name}: {shown(answer)}\n{each.detail}".strip())
            for each in check(
                answers.leading_items(answer) if self.records else answer, given, numbers
            )
        ]

    def _one_pair(
        self, answer: Any, given: list[Segment], numbers: Reading
    ) -> Iterator[Difference]:
        pair = classify(given[0], given[1], numbers)
        shared = [point for point in (pair.point, pair.end) if point]
        truth, kind = f"sweep: {describe_shared(shared or None)}", kind_of(pair)
        says, points = answers.as_any(answer), answers.as_points(answer)
        if says is None and points is None:
            yield Difference(f"{self._gives} {UNREADABLE} no point", truth, kind)
        elif says is False or not (says or points):
            if kind in self.kinds:
                yield Difference(MISSES, truth, kind)
        elif not shared:
            yield Difference(INVENTS, truth, kind)
        elif points:
            slack = self._slack(answer, given)
            if len(points) == 1 and len(shared) == 2:
                right = on_stretch(points[0], shared[0], shared[1], slack)
            else:
                right = not (strays(points, shared, slack) or strays(shared, points, slack))
            if not right:
                yield Difference(MISPLACES, truth, kind)
        elif self.answers == "points" and len(shared) == 1:
            yield Difference(f"{self._gives} {UNREADABLE} no point", truth, kind)

    def _points(self, answer: Any, given: list[Segment], numbers: Reading) -> Iterator[Difference]:
        if (points := answers.as_points(answer)) is None:
            yield self._unreadable(given, numbers)
            return
        hits, slack = list(find(given, numbers)), self._slack(answer, given)
        required = {hit.point: hit.kind for hit in hits if not hit.end and hit.kind in self.kinds}
        missed = strays(list(required), points, slack)
        overlaps = [(hit.point, hit.end) for hit in hits if hit.end]
        invented = [
            point
            for point in strays(points, [hit.point for hit in hits], slack)
            if not any(on_stretch(point, *overlap, slack) for overlap in overlaps)
        ]
        misplaced = len(missed) == len(invented)
        for point in missed:
            truth = f"sweep: {required[point]} at ({coordinates(point)})"
            yield Difference(MISPLACES if misplaced else MISSES, truth, required[point].value)
        for point in [] if misplaced else invented:
            yield Difference(INVENTS, f"sweep: nothing at ({coordinates(point)})", APART)

    def _meeting(self, answer: Any, given: list[Segment], numbers: Reading) -> Iterator[Difference]:
        """For the answers that say which pairs meet, how many, or whether any does."""
        meeting = _kinds_by_pair(given, numbers)
        required = {pair: kind for pair, kind in meeting.items() if kind in self.kinds}
        listed = [(i + self.first, j + self.first) for i, j in meeting]
        truth = f"sweep: {shown(listed)}"
        if self.answers == "pairs":
            if (pairs := answers.as_pairs(answer, self.first)) is None:
                yield self._unreadable(given, numbers)
                return
            yield from (Difference(MISSES, truth, required[p]) for p in required if p not in pairs)
            if pairs - meeting.keys():
                yield Difference(INVENTS, truth, APART)
            return
        counted = self.answers == "count"
        said = answers.as_count(answer) if counted else answers.as_any(answer)
        if said is None and not counted and (points := answers.as_points(answer)) is not None:
            said = bool(points)
        truth = f"sweep: {bool(meeting)}"
        if counted:
            truth = f"sweep: the number of pairs that meet is {len(meeting)}"
        if said is None:
            yield self._unreadable(given, numbers)
        elif said < (len(required) if counted else bool(required)):
            yield Difference(MISSES, truth, _topic(given, numbers))
        elif said > len(meeting):
            yield Difference(INVENTS, truth, APART if not meeting else OTHER)

    @property
    def _gives(self) -> str:
        return "prints" if isinstance(self.routine, Program) else "returns"

    def _unreadable(self, given: list[Segment], numbers: Reading) -> Difference:
        fault = f"{self._gives} {UNREADABLE} {_NOT_AN_ANSWER[self.answers or 'points']}"
        return Difference(fault, "", _topic(given, numbers))

    def _slack(self, answer: Any, segments: Sequence[Segment]) -> float:
        return self.tolerance * float(np.abs(segments).max()) + answers.rounding_of(answer)


def kind_of(pair: Pair) -> str:
    if not pair.meets:
        return APART
    if pair.t is None:
        return "overlap" if pair.end else "endpoint"
    return POINT_KINDS[(pair.t in (0, 1)) + (pair.u in (0, 1))]


def _kinds_by_pair(given: list[Segment], numbers: Reading) -> dict[tuple[int, int], str]:
    pairs = pairs_of(find(given, numbers))
    return {(i, j): kind_of(classify(given[i], given[j], numbers)) for i, j in pairs}


def _topic(given: list[Segment], numbers: Reading) -> str:
    """What a failure on the whole of an input is about, where the input holds just one thing."""
    kinds = set(_kinds_by_pair(given, numbers).values()) or {APART}
    return kinds.pop() if len(kinds) == 1 else OTHER
