"""Comparing somebody's own routine with `sweep`. docs/cross-checking.md has the protocol."""

import inspect
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

import sweep
from checking.comparisons import Difference, coordinates, describe_shared, find, pairs_of, raised
from checking.oracle import POINT_KINDS, Paths, Point

Segment = tuple[Point, Point]

# How a routine for one pair takes it, by its number of parameters.
ARGUMENTS: dict[int, Callable[[Segment, Segment], Sequence[Any]]] = {
    2: lambda a, b: (a, b),
    4: lambda a, b: (*a, *b),
    8: lambda a, b: (*a[0], *a[1], *b[0], *b[1]),
}
# Besides the pairs that meet, it is shown each segment with this many of the next.
FOLLOWERS = 20


@dataclass(frozen=True)
class Candidate:
    """A comparison that holds its routine by name, so that it can go to another process."""

    name: str
    kinds: frozenset[str]  # those that it must find; it may find the others
    tolerance: float  # how far off a point may be, as a part of the largest coordinate

    @cached_property
    def arity(self) -> int:
        parameters = inspect.signature(pkgutil.resolve_name(self.name)).parameters.values()
        count = sum(
            each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD
            for each in parameters
        )
        if count != 1 and count not in ARGUMENTS:
            raise ValueError(f"it takes {count} arguments, not 1 (a list) or 2, 4 or 8 (a pair)")
        return count

    def __call__(self, paths: Paths, numbers: str) -> Difference | None:
        segments = [(a, b) for path in paths for a, b in pairwise(path) if a != b]
        if len(segments) < 2:
            return None
        compare = self._compare_list if self.arity == 1 else self._compare_pairs
        return compare(pkgutil.resolve_name(self.name), segments, numbers)

    def _compare_pairs(
        self, routine: Callable[..., Any], segments: list[Segment], numbers: str
    ) -> Difference | None:
        count = len(segments)
        nearby = {(i, j) for i in range(count) for j in range(i + 1, min(i + 1 + FOLLOWERS, count))}
        for i, j in sorted(nearby.union(pairs_of(find(segments, numbers)))):
            a, b = segments[i], segments[j]
            try:
                answer = routine(*ARGUMENTS[self.arity](a, b))
            except Exception as error:
                return raised(error)
            pair = sweep.classify(a, b, numbers=numbers)
            shared = [point for point in (pair.point, pair.end) if point]
            if fault := self._pair_fault(answer, shared, _kind(pair), self._slack([a, b])):
                said = f"{self.name}: {answer!r}\nsweep: {describe_shared(shared or None)}"
                return Difference(fault, said)
        return None

    def _pair_fault(self, answer: Any, shared: list[Point], kind: str, slack: float) -> str | None:
        yes_or_no = answer is None or isinstance(answer, int | np.bool_)
        points = [] if yes_or_no else _points(answer)
        if points is None:
            return "returns something that is no point"
        if not (answer if yes_or_no else points):
            return "misses an intersection" if shared and kind in self.kinds else None
        if not shared:
            return "invents an intersection"
        if len(points) == 1 and len(shared) == 2:
            right = _on_stretch(points[0], *shared, slack)
        else:
            right = yes_or_no or not (
                _strays(points, shared, slack) or _strays(shared, points, slack)
            )
        return None if right else "misplaces an intersection"

    def _compare_list(
        self, routine: Callable[..., Any], segments: list[Segment], numbers: str
    ) -> Difference | None:
        try:
            answer = list(routine(list(segments)))
        except Exception as error:
            return raised(error)
        said = f"{self.name}: {answer!r:.300}"
        if (points := _points(answer)) is None:
            return Difference("returns something that is no list of points", said)
        hits, slack = list(find(segments, numbers)), self._slack(segments)
        required = {hit.point: hit.kind for hit in hits if not hit.end and hit.kind in self.kinds}
        for point in _strays(list(required), points, slack):
            detail = f"{said}\nsweep: {required[point]} at ({coordinates(point)})"
            return Difference("misses an intersection", detail)
        overlaps = [(hit.point, hit.end) for hit in hits if hit.end]
        for point in _strays(points, [hit.point for hit in hits], slack):
            if not any(_on_stretch(point, *overlap, slack) for overlap in overlaps):
                detail = f"{said}\nsweep: nothing at ({coordinates(point)})"
                return Difference("invents an intersection", detail)
        return None

    def _slack(self, segments: list[Segment]) -> float:
        return self.tolerance * float(np.abs(segments).max())


def _kind(pair: "sweep.Pair") -> str:
    if pair.t is None:
        return "overlap" if pair.end else "endpoint"
    return POINT_KINDS[(pair.t in (0, 1)) + (pair.u in (0, 1))]


def _points(answer: Any) -> list[Point] | None:
    """A point or a sequence of points as a list, or None if it is neither."""
    try:
        array = np.array(answer, float)
    except (TypeError, ValueError, OverflowError):
        return None
    if array.size and (array.ndim > 2 or array.shape[-1:] != (2,)):
        return None
    return [(x, y) for x, y in array.reshape(-1, 2).tolist()]


def _strays(points: list[Point], targets: list[Point], slack: float) -> list[Point]:
    """The points that have no target within the slack, in x and in y."""
    xs, ys = np.array(sorted(t for t in targets if np.isfinite(t).all())).reshape(-1, 2).T.copy()

    def near_a_target(x: float, y: float) -> bool:
        column = ys[np.searchsorted(xs, x - slack) : np.searchsorted(xs, x + slack, "right")]
        return bool(((y - slack <= column) & (column <= y + slack)).any())

    return [point for point in points if not near_a_target(*point)]


def _on_stretch(point: Point, start: Point, end: Point, slack: float) -> bool:
    """Whether the square of the slack round the point reaches the stretch, by a diagonal."""
    x, y = point
    diagonals = [((x - slack, y - rise), (x + slack, y + rise)) for rise in (slack, -slack)]
    return not _strays([point], [start, end], slack) or any(
        np.isfinite(diagonal).all() and sweep.classify(diagonal, (start, end)).point
        for diagonal in diagonals
    )
