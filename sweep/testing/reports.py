"""A failure, shrunk and put into words: the input, both answers, and what was mishandled."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from sweep.model.kinds import Case
from sweep.model.numbers import Reading
from sweep.testing import oracle
from sweep.testing.inputs import Segment
from sweep.testing.judge import (
    APART,
    INPUT_FORMATS,
    LARGEST_MADE,
    MISPLACES,
    OTHER,
    ROUNDING,
    UNREADABLE,
    WRONG_ANSWERS,
    ZERO_LENGTH,
    Judge,
)
from sweep.testing.oracle import Paths, Point
from sweep.testing.routines import ENDS_PYTHON, HANGS, Failure, Program, coordinates

# Whether the routine fails in the same way on other segments; None if it may not be given them.
Retry = Callable[[list[Segment]], bool | None]

# Shrinking a routine's input ends when this much work is done. The unit is a pair of segments,
# since a simple routine tries them all. It is not a time, so that the result is always the same.
_BUDGET = 150_000
_COST_OF_A_CALL, _COST_OF_A_PROGRAM = 40, 500
# Among more than a few segments, most of the time goes on the pairs that meet.
_COST_OF_A_CONTACT, _FEW = 20, 12
_COST_OF_FAILURE = {HANGS: 37_500, ENDS_PYTHON: 15_000}
# Above this many vertices, trying them one by one would take too long.
_FEW_VERTICES = 200
# Above this many, the coordinates of an axis are simplified only all together.
_VERY_FEW_VERTICES = 24

_HINTS = {
    ZERO_LENGTH: "to leave such segments out: --no-points, or points=False",
    ROUNDING: "to pass such answers: --allow-rounding, or allow_rounding=True",
    MISPLACES: "to allow points farther off: --tolerance, or tolerance=",
    UNREADABLE: 'the forms that are read are under "What it may answer" in the manual',
    HANGS: "to allow more time: --time-limit, or time_limit=",
}


class Check(NamedTuple):
    """A comparison of something with the brute force."""

    subject: str
    numbers: Reading
    compare: Callable[[Paths, Reading], list[Failure]]
    total: str = ""  # the column of the table that counts every input on which it is wrong
    columns: tuple[str, ...] = ()  # further columns to show, even if they count nothing


class Counterexample(NamedTuple):
    check: Check
    failure: Failure
    paths: Paths


def report(example: Counterexample) -> str:
    check, failure, paths = example
    lines = [*map(_wkt, paths), *failure.detail.splitlines()]
    by_rounding = failure.column == ROUNDING
    if isinstance(judge := check.compare, Judge):
        has_a_cause = failure.wrong and not (by_rounding or judge.wrong_on_plain_input)
        if has_a_cause and (cause := _mishandled(example, judge)):
            lines.append(f"mishandled: {cause}")
        if isinstance(judge.routine, Program):
            sent = " / ".join(judge.routine.input_for(judge.inputs.loose(paths)).splitlines())
            lines.append(f"its input: {sent}")
            if not judge.inputs.integers and ("." in sent or "e" in sent):
                lines.append("if it reads only whole numbers, give --integers LOW:HIGH")
        if judge.wrong_on_plain_input:
            hint = f"; {INPUT_FORMATS}" if isinstance(judge.routine, Program) else ""
            lines.append(f"it is wrong on a plain input too, read as: {judge.read_as}{hint}")
        lines += [_HINTS[key] for key in (failure.column, failure.summary) if key in _HINTS]
    title = f"{check.subject} {failure.summary}{' by rounding' * by_rounding}"
    return "\n  ".join([f"{title} ({check.numbers} reading):", *lines])


def _wkt(path: Sequence[Point]) -> str:
    return f"{'LINESTRING' if len(path) > 1 else 'POINT'} ({', '.join(map(coordinates, path))})"


def markdown(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header. The first column is set left, and the others right."""
    first, *widths = (max(2, *map(len, column)) for column in zip(*rows, strict=True))
    rule = ["-" * first, *(":".rjust(width, "-") for width in widths)]
    lines = (
        " | ".join([name.ljust(first), *map(str.rjust, cells, widths)])
        for name, *cells in (rows[0], rule, *rows[1:])
    )
    return "\n".join(f"| {line} |" for line in lines)


# What was mishandled, found by changing one thing and running the routine again


def _mishandled(example: Counterexample, judge: Judge) -> str:
    """Such as "case 4 (INTERSECTING), crossing, with a vertical segment". Empty if not known.

    A shrunk input is full of coincidences: with coordinates of 0 and 1, most segments are vertical
    or horizontal, and many overlap. So a feature is named only if the failure goes away without it.
    """
    check, failure, paths = example
    segments = judge.inputs.loose(paths)

    def retry(changed: list[Segment]) -> bool | None:
        finite = all(math.isfinite(value) for ends in changed for end in ends for value in end)
        if not finite or judge.inputs.objection(changed):
            return None
        return any(each.summary == failure.summary for each in judge(changed, check.numbers))

    feature = ""
    if failure.column == ZERO_LENGTH:
        feature = "a zero-length segment"
    elif len(segments) <= _FEW:
        feature = _tie(segments, 0, retry) or _tie(segments, 1, retry)

    contact = "" if failure.column in (APART, OTHER, ZERO_LENGTH) else failure.column
    if len(segments) == 2:
        a, b = (each[:2] for each in oracle.segments_of(segments, check.numbers))
        pair = oracle.classify(a, b)
        case, kind = Case(pair.case), pair.point and oracle.kind_of(a, b, pair)
        contact = f"case {case.value} ({case.name}), {kind or APART}"
    elif contact and failure.blamed and retry([segments[i] for i in failure.blamed]) is False:
        contact += ", only among other segments"
    if failure.summary in WRONG_ANSWERS:
        return f"{contact or 'an input'}, with {feature}" if feature else contact

    # A crash concerns the whole input, so how the segments meet may have nothing to do with it.
    if feature or len(segments) != 2:
        return feature and f"an input with {feature}"
    if (fails_apart := retry(_moved_apart(segments, turned=False))) is False:
        return contact
    parallel = fails_apart and case < Case.INTERSECTING
    return (
        "parallel segments"
        if parallel and retry(_moved_apart(segments, turned=True)) is False
        else ""
    )


def _tie(segments: list[Segment], axis: int, retry: Retry) -> str:
    """Names ends that share their x (axis 0) or y (axis 1), if the failure depends on those.

    A slight shear parts such ends, and changes neither the order of the others nor what meets.
    The input is stretched first, so that whole numbers stay whole. The failure must survive the
    stretch alone, and go away under the shear in either direction.
    """
    ends = {end for segment in segments for end in segment}
    if not any(p[axis] == q[axis] for p, q in combinations(ends, 2)):
        return ""
    if any(value % 1 or abs(value) > 2**20 for end in ends for value in end):
        return ""  # the shear could round
    low, high = min(end[1 - axis] for end in ends), max(end[1 - axis] for end in ends)

    def sheared(shift: Callable[[float], float]) -> list[Segment]:
        def move(end: Point) -> Point:
            value = (high - low + 1) * end[axis] + shift(end[1 - axis])
            return (end[0], value) if axis else (value, end[1])

        return [(move(a), move(b)) for a, b in segments]

    shifts: list[Callable[[float], float]] = [lambda v: v - low, lambda v: high - v]
    if any(retry(sheared(shift)) is not False for shift in shifts):
        return ""
    if not retry(sheared(lambda _: 0.0)):
        return ""
    if any(a[axis] == b[axis] for a, b in segments):
        return ("a vertical segment", "a horizontal segment")[axis]
    return f"two ends at the same {'xy'[axis]}"


def _moved_apart(pair: list[Segment], turned: bool) -> list[Segment]:
    """The second is moved well clear of the first, and perhaps turned by a right angle."""
    first, second = pair
    size = max(abs(value) for end in (*first, *second) for value in end)
    a, b = (
        (7 * size + x, 17 * size + y) for x, y in ((-y, x) if turned else (x, y) for x, y in second)
    )
    return [first, (a, b)]


# Shrinking


def shrunk(example: Counterexample) -> Counterexample:
    check, failure, paths = example
    judge = check.compare if isinstance(check.compare, Judge) else None
    work, cost_of_a_pair = 0, 1
    if judge and _FEW < len(paths) <= LARGEST_MADE:
        meeting = len(oracle.Scene(paths, check.numbers).shared)
        cost_of_a_pair += _COST_OF_A_CONTACT * 2 * meeting // len(paths) ** 2

    def still_fails(paths: Paths) -> bool:
        nonlocal failure, work
        if judge and judge.inputs.objection(paths):
            return False
        found = check.compare(paths, check.numbers)
        if judge:
            work += _COST_OF_A_PROGRAM if isinstance(judge.routine, Program) else _COST_OF_A_CALL
            if len(paths) <= LARGEST_MADE:
                work += len(paths) ** 2 // 2 * (cost_of_a_pair if len(paths) > _FEW else 1)
            work += max((_COST_OF_FAILURE.get(each.summary, 0) for each in found), default=0)
        same = next((each for each in found if _alike(each, failure)), None)
        failure = same or failure
        return same is not None

    paths = shrink(paths, still_fails, lambda: work < _BUDGET)
    paths = failure.part or paths
    return Counterexample(check, failure, judge.inputs.loose(paths) if judge else paths)


def _alike(new: Failure, old: Failure) -> bool:
    """A missed touch must stay one as it shrinks. Rounding may turn out to be a fault of logic."""
    sharper = old.column in (OTHER, ROUNDING) and new.column not in (ZERO_LENGTH, ROUNDING)
    return new.summary == old.summary and (new.column == old.column or sharper)


def shrink(
    paths: Paths, still_fails: Callable[[Paths], bool], may_go_on: Callable[[], bool] = lambda: True
) -> Paths:
    """Take the first simpler input that still fails, until none does or `may_go_on` says no."""
    tried: set[str] = set()
    while True:
        cost = _cost(paths)
        for variant in _variants(paths):
            if not may_go_on():
                return paths
            if _cost(variant) < cost and (key := repr(variant)) not in tried:
                if still_fails(variant):
                    paths = variant
                    break
                if len(key) < 10_000:
                    tried.add(key)
        else:
            return paths


def _cost(paths: Paths) -> tuple[int, int, int, int, float]:
    """Fewer segments, then shorter paths, then fewer digits, then whole and small numbers."""
    values = [value for path in paths for point in path for value in point]
    return (
        sum(max(len(path) - 1, 1) for path in paths),
        sum(len(path) ** 2 for path in paths),
        sum(len(repr(value)) for value in values),
        sum(value % 1 != 0 for value in values),
        sum(math.log1p(abs(value)) for value in values),
    )


def _variants(paths: Paths) -> Iterator[Paths]:
    few = sum(map(len, paths)) <= _FEW_VERTICES
    yield from _without_a_run(paths, 1 if few else max(len(paths) // 16, 1))
    yield [half for path in paths for half in _halves(path)]
    for at, path in enumerate(paths):
        if len(path) > 2:
            yield [*paths[:at], *_halves(path), *paths[at + 1 :]]
        for vertex in range(len(path) if few and len(path) > 1 else 0):
            yield [*paths[:at], [*path[:vertex], *path[vertex + 1 :]], *paths[at + 1 :]]
    if few:
        yield from _with_simpler_numbers(paths)
    else:
        yield from _without_a_run(paths, 1)


def _without_a_run(paths: Paths, shortest: int) -> Iterator[Paths]:
    length = len(paths) // 2
    while length >= shortest:
        for start in range(0, len(paths), length):
            yield [*paths[:start], *paths[start + length :]]
        length //= 2


def _halves(path: Sequence[Point]) -> Paths:
    middle = len(path) // 2
    return [path[: middle + 1], path[middle:]] if len(path) > 2 else [path]


def _with_simpler_numbers(paths: Paths) -> Iterator[Paths]:
    """Equal coordinates change together first, which keeps verticals and shared ends."""
    points = sorted({point for path in paths for point in path})
    one_by_one = sum(map(len, paths)) <= _VERY_FEW_VERTICES
    axes = [sorted({point[axis] for point in points}) for axis in (0, 1)]
    ranks = [{value: float(rank) for rank, value in enumerate(values)} for values in axes]
    yield [[(ranks[0][x], ranks[1][y]) for x, y in path] for path in paths]  # keeps a slanted line
    for axis, values in enumerate(axes):
        changes = [
            ranks[axis],
            {value: value - values[0] for value in values if value - values[0] < math.inf},
        ]
        if one_by_one:
            changes += [{value: simpler} for value in values for simpler in _simpler(value)]
        for change in changes:
            moves = {p: _moved(p, axis, change[p[axis]]) for p in points if p[axis] in change}
            yield [[moves.get(point, point) for point in path] for path in paths]
    for old in points if one_by_one else ():
        for axis in (0, 1):
            for simpler in _simpler(old[axis]):
                new = _moved(old, axis, simpler)
                yield [[new if point == old else point for point in path] for path in paths]


def _simpler(value: float) -> list[float]:
    rounded = (float(f"{value:.{digits}e}") for digits in range(16))
    return [*dict.fromkeys([0.0, 1.0, 2.0, 3.0, abs(value), *filter(math.isfinite, rounded)])]


def _moved(point: Point, axis: int, value: float) -> Point:
    return (point[0], value) if axis else (value, point[1])
