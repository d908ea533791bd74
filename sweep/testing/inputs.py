"""Which inputs a routine may be given: their families, their range and their degeneracies."""

import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from sweep.model.errors import InputError
from sweep.model.segments import Segments
from sweep.testing import families, oracle
from sweep.testing.families import Points, Roll
from sweep.testing.oracle import Paths, Point

Segment: TypeAlias = tuple[Point, Point]

# In general position these are the default for floats. The others come within a last bit of being
# degenerate, which a routine that assumes general position is not meant for either.
_GENERAL = ("grid", "scattered", "no_contact", "one_contact", "late_contact")
_NEVER_GENERAL = ("vertical_contact", "tied_contact")
_MANY = 70  # segments, now and then, since routines often treat a short list in a simpler way
LARGEST_MADE = 200  # an input with more segments than this is a user's file

# The first segment meets the next two in the way named, and nothing else about them is hard.
_PLAIN = {
    "crossing": [(0, 1, 12, 7), (1, 6, 5, 0), (7, 8, 11, 2), (2, 9, 6, 10)],
    "touch": [(0, 1, 12, 7), (4, 3, 1, 6), (8, 5, 11, 2), (2, 9, 6, 10)],
    "endpoint": [(0, 1, 12, 7), (1, 6, 0, 1), (12, 7, 11, 2), (2, 9, 6, 10)],
    "overlap": [(0, 1, 12, 7), (2, 2, 4, 3), (8, 5, 10, 6), (3, 9, 6, 10)],
}
_SIZE = 12
_START = 20  # so that no coordinate can be taken for the position of a segment


class Inputs:
    """Inputs as the user's options ask. `large` allows the families of large inputs."""

    def __init__(
        self,
        names: str | Iterable[str] | None = None,
        integers: tuple[int, int] | None = None,
        points: bool = True,  # segments of length zero
        bounds: tuple[float, float] | None = None,
        general_position: bool = False,
        large: bool = True,
    ) -> None:
        if integers and bounds:
            raise InputError("give integers or bounds, not both")
        self.integers, self.bounds = _range(integers, int), _range(bounds, float)
        self.points, self.general_position = points, general_position
        known = usual = [*(families.WHOLE_POINTS if integers else families.POINTS)]
        known += families.LARGE if large else ()
        which = "family of whole numbers" if integers else "family"
        if general_position:
            if integers and integers[1] - integers[0] < 3:
                raise InputError("general position needs four integers, one for each end's x")
            known = [
                name for name in dict.fromkeys([*known, "scattered"]) if name not in _NEVER_GENERAL
            ]
            usual = [name for name in known if integers or name in _GENERAL]
            which += " in general position"
        listed = names.split(",") if isinstance(names, str) else names or usual
        self.families = list(dict.fromkeys(name.strip().lower() for name in listed))
        for name in self.families:
            if name not in known:
                raise InputError(f'"{name}" is not a {which}; choose among {", ".join(known)}')

    def vertices(self, family: str, roll: Roll) -> Points:
        if self.integers:
            return families.WHOLE_POINTS[family](roll, *self.integers)
        if family == "scattered":  # in sixty-fourths, so that products are exact
            return ((x / 64, y / 64) for x, y in families.scattered(roll, 0, 6400))
        return families.POINTS[family](roll)

    def paths(self, family: str, roll: Roll, nth: int) -> Paths:
        """The family's nth input, within the range but not yet in general position."""
        if family in families.LARGE:
            made = families.large_example(family, roll, nth, self.integers, self.general_position)
        else:
            made = families.example(self.vertices(family, roll), roll)
        return _within(made, *self.bounds) if self.bounds else made

    def segments(self, family: str, roll: Roll, nth: int, may_be_long: bool) -> list[Segment]:
        """The family's nth input for a routine, which has two segments at least."""
        # The longest inputs take most of a slow routine's time, so they come only among the first
        # 20 of every 100. A large family's first input is one of its short ones.
        nth, may_be_long = (nth, may_be_long) if nth % 100 < 20 else (0, False)
        may_be_long &= family not in families.LARGE
        # One long input is sure to be on the grid, where rounding can excuse no fault.
        long = may_be_long and (roll(1, 40) == 40 or (family, nth) == ("grid", 15))
        segments: list[Segment] = []
        for tries in range(1000):
            segments = self.loose(self.fit(segments + self.loose(self.paths(family, roll, nth))))
            # General position may leave room for only a few.
            if len(segments) >= (_MANY if long and tries < _MANY else 2):
                return segments
        raise InputError(f"the family {family} has no two such segments; allow a wider range")

    def pairs(self, *points: Point) -> list[list[Segment]]:
        """Pairs of every case and kind that four points give, as far as they are allowed."""
        finite = (each for each in _figures(*points) if all(map(math.isfinite, sum(each, ()))))
        pairs = (self.loose(self.fit([each[:2], each[2:]])) for each in finite)
        return [pair for pair in pairs if len(pair) == 2 and not self.objection(pair)]

    def plain(self, kind: str) -> list[Segment]:
        """An easy input, in which segments meet in that kind."""
        low, high = self.integers or (0, 100)
        start = max(min(_START, high - _SIZE), low)
        size, rows = min(high - start, _SIZE), _PLAIN[kind]
        if size < _SIZE:  # a narrow range of integers has room for one pair only
            lean = int(size > 2)  # keeps the ends at different x
            second = {
                "crossing": (lean, size, size - lean, 0),
                "touch": (0, size, size // 2, size // 2),
                "endpoint": (0, size, 0, 0),
                "overlap": (0, 0, size, size),
            }
            rows = [(0, 0, size, size), second[kind]]
        values = [[float(start + value) for value in row] for row in rows]
        return self.loose(self.fit([[(a, b), (c, d)] for a, b, c, d in values]))

    def fit(self, paths: Paths) -> Paths:
        """Moved into the bounds, and without the paths that would spoil general position."""
        paths = _within(paths, *self.bounds) if self.bounds else paths
        return _in_general_position(paths) if self.general_position else paths

    def loose(self, paths: Paths) -> list[Segment]:
        """Paths taken apart, so that consecutive segments meet at an endpoint."""
        ends = (ends for path in paths for ends in pairwise([*path, *path][: max(len(path), 2)]))
        return [(a, b) for a, b in ends if self.points or a != b]

    def objection(self, paths: Paths) -> str:
        """Why a routine may not be given this input. Empty if it may."""
        low, high = self.integers or self.bounds or (-sys.float_info.max, sys.float_info.max)
        values = (value for path in paths for point in path for value in point)
        if not all(low <= v <= high and not (self.integers and v % 1) for v in values):
            place = "among the integers" if self.integers else "within the bounds"
            return f"has a coordinate that is not {place}"
        if self.general_position and self.fit(loose := self.loose(paths)) != loose:
            return "is not in general position"
        return ""

    def checked(self, segments: Segments) -> Paths:
        """The paths of an input that is to be tried in place of made ones."""
        paths = paths_in(segments)
        if objection := self.objection(paths):
            raise InputError(f"the input {objection}")
        if len(self.loose(paths)) < 2:
            raise InputError("the input has fewer than two segments, so it would test nothing")
        return paths

    def as_given(self, segments: Sequence[Segment]) -> list[Segment]:
        """A routine for whole numbers gets Python's, which do not round."""
        kind = int if self.integers else float
        return [((kind(a[0]), kind(a[1])), (kind(b[0]), kind(b[1]))) for a, b in segments]


def _in_general_position(paths: Paths) -> Paths:
    """The paths that are left once these are gone, in either reading: two vertices with one x,
    which covers verticals and shared ends; an end on another segment; three through a point."""
    kept, taken = [], set[float]()
    for path in paths:
        closed = len(path) > 3 and path[0] == path[-1]
        xs = {x for x, _ in path}
        if 1 < len(xs) == len(path) - closed and taken.isdisjoint(xs):
            kept.append(path)
            taken |= xs
    for numbers in "binary", "decimal":
        scene = oracle.scene_of(kept, numbers)
        spoilers = {
            scene.segments[at].path
            for hit in scene.hits
            for at in hit.segments[2 if hit.kind == "crossing" else 0 :]
        }
        kept = [path for at, path in enumerate(kept) if at not in spoilers]
    return kept


def _figures(p: Point, q: Point, r: Point, s: Point) -> Iterator[tuple[Point, ...]]:
    """Ways to make two segments of four points. Chance alone would seldom line them up."""

    def along(start: Point, times: float) -> Point:
        return start[0] + times * (q[0] - p[0]), start[1] + times * (q[1] - p[1])

    yield from [(p, q, r, s), (p, r, q, s), (p, s, q, r), (p, q, q, r), (p, q, along(p, 0.5), r)]
    yield from [(p, q, r, along(r, 1)), (p, q, along(p, 2), along(p, 3))]
    yield from [(p, along(p, 2), q, along(p, 3)), (p, q, along(p, 2), q), (p, q, q, p)]
    yield from [(q, along(p, 2), p, along(p, 3)), (p, along(p, 3), q, along(p, 2))]
    for axis in (0, 1):
        a, b, c, d = sorted(point[axis] for point in (p, q, r, s))
        for first, second in (p, p), (p, r):
            ends = [(a, first[1 - axis]), (b, first[1 - axis])]
            ends += [(c, second[1 - axis]), (d, second[1 - axis])]
            yield tuple((y, x) if axis else (x, y) for x, y in ends)


def case_and_kind(pair: Paths, numbers: str) -> tuple[int, str]:
    a, b = (each[:2] for each in oracle.segments_of(pair, numbers))
    shared = oracle.classify(a, b)
    return shared.case, oracle.kind_of(a, b, shared) if shared.point else "apart"


def _range(ends: Any, kind: type) -> Any:
    if ends is None:
        return None
    if len(ends) != 2 or not -sys.float_info.max <= ends[0] < ends[1] <= sys.float_info.max:
        raise InputError("a range is a lowest and a highest finite number")
    for end in ends if kind is int else ():
        if end != int(end) or end != float(end) or abs(end) >= 2**1000:
            raise InputError(
                f"{end}, an end of the integers, is no whole number that a float64 holds; "
                "choose one within 2**53, or a power of two"
            )
    return kind(ends[0]), kind(ends[1])


def _within(paths: Paths, low: float, high: float) -> Paths:
    """Shrunk by a power of two and then moved, as far as it takes to fit a range."""
    values = [value for path in paths for point in path for value in point]
    if all(low <= value <= high for value in values):
        return paths
    # Scaling alone is exact, so it keeps what is degenerate.
    origin = 0.0 if low < 0 < high else low if low >= 0 else high
    largest, room = max(map(abs, values)), min(-low, high) if low < 0 < high else (high - low) / 2
    power = min(math.frexp(room)[1] - math.frexp(largest)[1] - 1, 0)
    shift = 0.0 if low < 0 < high else math.copysign(math.ldexp(largest, power), low + high)

    def fit(value: float) -> float:
        return min(max(origin + (math.ldexp(value, power) + shift), low), high)

    return [[(fit(x), fit(y)) for x, y in path] for path in paths]


def paths_in(segments: Segments) -> Paths:
    runs = np.split(segments.coordinates, np.flatnonzero(np.diff(segments.paths)) + 1)
    return [
        [(x, y) for x, y in (rows[0, :2].tolist(), *rows[:, 2:].tolist())]
        for rows in runs
        if len(rows)
    ]
