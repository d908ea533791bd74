"""Which inputs a routine may be given: their families, their range and their degeneracies."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral
from typing import TypeAlias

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


@dataclass(frozen=True)
class Inputs:
    families: tuple[str, ...]
    integers: tuple[int, int] | None = None
    points: bool = True  # segments of length zero
    bounds: tuple[float, float] | None = None
    general_position: bool = False

    def vertices(self, family: str, roll: Roll) -> Points:
        if self.integers:
            return families.WHOLE_POINTS[family](roll, *self.integers)
        if family == "scattered":  # in sixty-fourths, so that products are exact
            return ((x / 64, y / 64) for x, y in families.scattered(roll, 0, 6400))
        return families.POINTS[family](roll)

    def paths(self, family: str, roll: Roll, nth: int) -> Paths:
        """The family's nth input."""
        if family in families.LARGE:
            made = families.large_example(family, roll, nth, self.integers, self.general_position)
        else:
            made = families.example(self.vertices(family, roll), roll)
        return self.fit(made)

    def fit(self, paths: Paths) -> Paths:
        """Moved into the bounds, and without the paths that would spoil general position."""
        paths = _within(paths, *self.bounds) if self.bounds else paths
        return in_general_position(paths) if self.general_position else paths

    def loose(self, paths: Paths) -> list[Segment]:
        """Paths taken apart, so that consecutive segments meet at an endpoint."""
        ends = (ends for path in paths for ends in pairwise([*path, *path][: max(len(path), 2)]))
        return [(a, b) for a, b in ends if self.points or a != b]

    def objection(self, paths: Paths) -> str:
        """Why a routine may not be given this input. Empty if it may."""
        low, high = self.integers or self.bounds or (-math.inf, math.inf)
        values = (value for path in paths for point in path for value in point)
        if not all(low <= v <= high and not (self.integers and v % 1) for v in values):
            place = "among the integers" if self.integers else "within the bounds"
            return f"has a coordinate that is not {place}"
        if self.general_position:
            loose = self.loose(paths)
            if len(in_general_position(loose)) < len(loose):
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


def choose_inputs(
    names: str | Iterable[str] | None,
    integers: tuple[int, int] | None,
    points: bool,
    bounds: tuple[float, float] | None,
    general_position: bool,
    large: bool = True,
) -> Inputs:
    """Inputs as the user's options ask. `large` allows the families of large inputs."""
    if bounds and (
        integers or len(bounds) != 2 or not -math.inf < bounds[0] < bounds[1] < math.inf
    ):
        raise InputError("bounds are a lowest and a highest finite number, and exclude integers")
    integers = None if integers is None else _range(integers)
    known = usual = [*(families.WHOLE_POINTS if integers else families.POINTS)]
    known += families.LARGE if large else ()
    which = "family of whole numbers" if integers else "family"
    if general_position:
        if integers and integers[1] - integers[0] < 3:
            raise InputError("general position needs at least four integers, one for each end's x")
        known = [
            name for name in dict.fromkeys([*known, "scattered"]) if name not in _NEVER_GENERAL
        ]
        usual = [name for name in known if integers or name in _GENERAL]
        which += " in general position"
    listed = names.split(",") if isinstance(names, str) else names or usual
    chosen = tuple(dict.fromkeys(name.strip().lower() for name in listed))
    for name in chosen:
        if name not in known:
            raise InputError(f'"{name}" is not a {which}; choose among {", ".join(known)}')
    return Inputs(chosen, integers, points, bounds, general_position)


def in_general_position(paths: Paths) -> Paths:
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
            for hit in scene.intersections()
            for at in hit.segments[2 if hit.kind == "crossing" else 0 :]
        }
        kept = [path for at, path in enumerate(kept) if at not in spoilers]
    return kept


def _range(ends: tuple[int, int]) -> tuple[int, int]:
    if len(ends) != 2 or not all(isinstance(end, Integral) for end in ends) or ends[0] >= ends[1]:
        raise InputError(f"integers are a lowest and a highest whole number, not {ends!r}")
    for end in ends:
        if abs(end) >= 2**1000 or float(end) != end:
            raise InputError(
                f"a float64 cannot hold {end}, an end of the integers; "
                "choose one within 2**53, or a power of two"
            )
    return int(ends[0]), int(ends[1])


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
        return min(max(origin + (math.ldexp(value, power) + shift), float(low)), float(high))

    return [[(fit(x), fit(y)) for x, y in path] for path in paths]


def paths_in(segments: Segments) -> Paths:
    runs = np.split(segments.coordinates, np.flatnonzero(np.diff(segments.paths)) + 1)
    return [
        [(x, y) for x, y in (rows[0, :2].tolist(), *rows[:, 2:].tolist())]
        for rows in runs
        if len(rows)
    ]
