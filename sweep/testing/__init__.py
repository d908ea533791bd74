"""Find out whether an intersection routine is right. The strategies need Hypothesis."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from numbers import Rational
from typing import Any

import numpy as np

from sweep.model.errors import InputError
from sweep.model.kinds import Kind
from sweep.model.numbers import Reading, check_reading
from sweep.model.segments import Segments
from sweep.reading.objects import as_segments
from sweep.testing import oracle
from sweep.testing.inputs import Inputs, paths_in
from sweep.testing.judge import Judge, Rules
from sweep.testing.routines import Function
from sweep.testing.runner import Run, outcomes, report
from sweep.testing.strategies import pairs, paths, segments

__all__ = ["assert_agrees", "brute_force", "pairs", "paths", "segments"]


def assert_agrees(
    routine: Callable[..., Any],
    source: Any = None,
    *,
    answers: str | None = None,
    kinds: str | Iterable[str] | None = None,
    numbers: Reading = "binary",
    tolerance: float = 1e-9,
    families: str | Iterable[str] | None = None,
    integers: tuple[int, int] | None = None,
    points: bool = True,
    examples: int = 300,
    seed: int = 0,
    time_limit: float = 5,
    bounds: tuple[float, float] | None = None,
    seeds: int = 1,
    only: str | Iterable[str] | None = None,
    general_position: bool = False,
    allow_rounding: bool = False,
) -> None:
    """Raise AssertionError, with a shrunk input, unless a routine agrees with the brute force.

    routine: takes a list of segments ((x1, y1), (x2, y2)); or one pair, as 2 segments, 4 points
        or 8 numbers.
    source: segments to try it on, in place of made examples.
    answers: "points", "pairs", "count", "any" or "case"; by default told from a plain input.
    kinds: those that it must find; it may find the others.
    tolerance: how far a point may be off, as a part of the largest coordinate.
    families: the sorts of hard input to make; by default all.
    integers: (lowest, highest), to give it only whole numbers in that range.
    points: whether it is given segments of length zero.
    time_limit: the seconds that one call may take.
    bounds: (lowest, highest), to give it only floats in that range.
    seeds: how many consecutive seeds to run, from `seed` on, each with that many examples.
    only: in place of `kinds`: it must find these kinds, and report no others.
    general_position: no input has a vertical, two ends with one x, an end on another segment, or
        three segments through a point.
    allow_rounding: passes wrong answers that sound logic in floats could give.

    Raises InputError if it gives answers that cannot be read, and none that is wrong.
    """
    __tracebackhide__ = True
    if min(examples, seeds) < 1 or not time_limit > 0:
        raise InputError("examples, seeds and time_limit must be above zero")
    inputs = Inputs(families, integers, points, bounds, general_position)
    rules = Rules(answers, kinds, only, numbers, tolerance, allow_rounding)
    given = None if source is None else inputs.checked(as_segments(source))
    run = Run(judge := Judge(Function(routine, time_limit), inputs, rules))
    fault, unread = None, ""
    # A fault of logic says more than one of rounding, so the search goes on for one.
    for found in run.failures(outcomes(judge, given, examples, range(seed, seed + seeds))):
        if not found.wrong:
            unread = f":\n{report(judge, found)}"
        elif not fault or not found.by_rounding:
            fault = found
            if not found.by_rounding:
                break
    if fault:
        raise AssertionError(report(judge, fault)) from fault.error
    run.verdict(unread)


@dataclass(frozen=True)
class BruteForceResult:
    """A point or an overlap. Its fields mean what those of a `sweep.Intersection` do."""

    kind: Kind
    point: oracle.Point
    end: oracle.Point | None
    exact_point: oracle.ExactPoint
    exact_end: oracle.ExactPoint | None
    segments: tuple[int, ...]


def brute_force(segments: Any, numbers: Reading | None = None) -> list[BruteForceResult]:
    """What `sweep.intersections` gives, found by trying every pair, with none of the sweep's code.

    segments: each is four numbers, two points, or a longer path; or what `sweep.read` returns.
        Whole numbers and fractions of any size are taken as they are.
    numbers: the reading of floats; by default binary, or decimal for a file's.
    """
    if isinstance(segments, Segments):
        segments, numbers = paths_in(segments), numbers or segments.numbers
    reading = check_reading(numbers or "binary")
    try:
        rows = (np.asarray(path, object) for path in segments)
        points = (row.reshape(2, 2) if row.shape == (4,) else row for row in rows)
        exact = [[(_exact(x, reading), _exact(y, reading)) for x, y in path] for path in points]
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError("each segment is four numbers, or points with an x and a y") from None
    return [
        BruteForceResult(
            Kind(kind), oracle.rounded(at), end and oracle.rounded(end), at, end, among
        )
        for kind, at, end, among in oracle.intersections(exact, reading)
    ]


def _exact(value: Any, numbers: Reading) -> Any:
    if isinstance(value, Rational):  # a NumPy integer would overflow inside a Fraction
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, float | np.float32) and math.isfinite(value):
        return oracle.exact(float(value), numbers)
    raise InputError(f"{value!r} is not a whole number, a fraction or a finite float")
