"""Inputs that are hard for a sweep, made from nothing but a source of whole numbers.

`random.Random(seed).randint` is such a source, and so is Hypothesis (see `strategies`). The lowest
roll always means the simplest choice, and a list ends on its own roll, so that examples shrink.

A family of small inputs yields points without end. Points 2i and 2i + 1 make one of its typical
segments.
"""

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias, TypeVar

from sweep.testing.oracle import Paths, Point, Vector

T = TypeVar("T")
Roll = Callable[[int, int], int]  # a whole number between two bounds, both included
Points = Iterator[Point]
Ends: TypeAlias = tuple[Vector, Vector]

MOST_PATHS = 12
# Where floats run out, and where products of two or three of them do.
EXTREME_POWERS_OF_TEN = (200, -200, 307, -323, -310, -308, 153, 154, -155, -162, 102, -105, 0)
EXTREME_POWERS_OF_TWO = (600, -600, 1021, -1074, -1024, 510, -512, -538, 340, -350, 0)


# Small inputs in floats


def grid(roll: Roll) -> Points:
    """Few places: verticals, shared ends, T-junctions, duplicates and overlaps."""
    size = roll(2, 7)
    while True:
        yield float(roll(0, size)), float(roll(0, size))


def tenths(roll: Roll) -> Points:
    """Degenerate as decimals, and only nearly so in binary."""
    step, x0, y0 = pick(roll, (1, 3, 7)), -roll(0, 12), roll(0, 12)
    for x, y in grid(roll):
        yield (x0 + x) / 10, (y0 + step * y) / 10


def nudged(roll: Roll) -> Points:
    """A degenerate input, with some coordinates moved by their last bits."""
    for x, y in pick(roll, (grid, tenths))(roll):
        yield _nudge(roll, x), _nudge(roll, y)


def near_parallel(roll: Roll) -> Points:
    """Points almost on one line, which may be almost horizontal or vertical."""
    slope = pick(roll, (1.0, 1 / 3, -0.7, math.pi, 1e-9, -1e-17, 0.0))
    height, spacing = pick(roll, (0.0, 1.0, 0.1)), pick(roll, (1.0, 0.1, 1e8 / 7))
    noise, transposed = pick(roll, (0.0, 1e-15, 2.0**-40)), roll(0, 1)
    while True:
        x = (roll(0, 12) - 4) * spacing
        y = _nudge(roll, height + slope * x + noise * roll(0, 2))
        yield (y, x) if transposed else (x, y)


def offset(roll: Roll) -> Points:
    """A small figure far from the origin, so that differences cancel most digits."""
    distances = (1e6, -6378137.0, 1e9, 2.0**31, 1e12, -1e15, 2.0**53 - 4, 1e17, 0.0)
    x0, y0 = pick(roll, distances), pick(roll, distances)
    step = pick(roll, (1.0, 0.1, 0.001, 16.0))
    for x, y in grid(roll):
        yield x0 + step * x, y0 + step * y


def large_integers(roll: Roll) -> Points:
    """Whole numbers next to a coarse lattice, whose products just outgrow 53 or 64 bits."""
    step = 2 ** pick(roll, (24, 25, 26, 27, 30, 31, 51, 62)) - roll(0, 3)
    for x, y in grid(roll):
        yield (x - 2) * step + roll(0, 2) // 2, (y - 2) * step - roll(0, 2) // 2


def extreme(roll: Roll) -> Points:
    """A grid at one scale for each axis, from subnormals to the largest float."""
    scale_x = _extreme_scale(roll)
    scale_y = _extreme_scale(roll) if roll(0, 2) == 2 else scale_x
    for x, y in grid(roll):
        yield scale_x(x), scale_y(y)


def mixed_scales(roll: Roll) -> Points:
    """Huge and tiny coordinates in one input, even in one point."""
    scales = [_extreme_scale(roll) for _ in range(roll(2, 3))]
    for x, y in grid(roll):
        scale = pick(roll, scales)
        yield scale(x), (pick(roll, scales) if roll(0, 2) == 2 else scale)(y)


def concurrent(roll: Roll) -> Points:
    """Segments exactly or nearly through one point, which may be no float."""
    parts, unit = pick(roll, (1, 3, 7)), pick(roll, (1, 10, 3, 1024))
    x0, y0, rough = roll(0, 9), roll(0, 9), roll(0, 1)
    while True:
        x, y = roll(0, 8) - 4, roll(0, 8) - 4
        # The far end is (x, y) plus a multiple of the way from there to the centre / parts.
        reach = roll(1, 3)
        for point in (x, y), (x + reach * (x0 - parts * x), y + reach * (y0 - parts * y)):
            near_x, near_y = point[0] / unit, point[1] / unit
            yield (_nudge(roll, near_x), _nudge(roll, near_y)) if rough else (near_x, near_y)


def long_decimals(roll: Roll) -> Points:
    """A skewed lattice typed with 15, 16 or 17 digits, past which floats stop keeping them."""
    digits = roll(15, 17)
    exponent = pick(roll, (1, 3, 7, 0, -4, 17, 24)) - digits
    x0, y0 = (roll(10 ** (digits - 1), 8 * 10 ** (digits - 1)) for _ in "xy")
    longest = 10 ** pick(roll, (1, 8, digits - 2))
    along, across, skew = roll(1, longest), roll(1, longest), roll(0, 1) * roll(0, longest)
    for x, y in grid(roll):
        i, j = int(x), int(y)
        yield (
            float(f"{x0 + i * along}e{exponent}"),
            float(f"{y0 + j * across + i * skew}e{exponent}"),
        )


POINTS: dict[str, Callable[[Roll], Points]] = {
    family.__name__: family
    for family in (
        grid,
        tenths,
        nudged,
        near_parallel,
        offset,
        large_integers,
        extreme,
        mixed_scales,
        concurrent,
        long_decimals,
    )
}


def example(points: Points, roll: Roll) -> list[list[Point]]:
    """Loose segments half of the time, and otherwise paths of every shape."""
    loose = not roll(0, 1)
    paths: list[list[Point]] = []
    most = MOST_PATHS if loose else MOST_PATHS // 2
    while len(paths) < most and roll(0, 60 if len(paths) < 2 else 5):
        paths.append([next(points), next(points)] if loose else make_path(roll, points))
    return paths


def make_path(roll: Roll, points: Points) -> list[Point]:
    path = [next(points), next(points)]
    while len(path) < 6 and roll(0, 1):
        path += [next(points), next(points)]
    path = path[: len(path) - roll(0, 1)]
    match pick(roll, ("open", "open", "open", "closed", "closed", "back", "repeat", "loop")):
        case "closed":
            path.append(path[0])
        case "back":
            path += path[-2::-1][: roll(1, 3)]
        case "repeat":
            at = roll(0, len(path) - 1)
            path.insert(at, path[at])
        case "loop":
            path.append(pick(roll, path))
    return path


def pick(roll: Roll, choices: Sequence[T]) -> T:
    return choices[roll(0, len(choices) - 1)]


def _nudge(roll: Roll, value: float) -> float:
    steps = pick(roll, (0, 0, 0, 0, 1, -1, 2, -2))
    for _ in range(abs(steps)):
        value = math.nextafter(value, steps * math.inf)
    return value


def _extreme_scale(roll: Roll) -> Callable[[float], float]:
    """Maps 0 … 7 to either side of zero, so that even a difference can overflow."""
    if roll(0, 1):
        power = pick(roll, EXTREME_POWERS_OF_TWO)
        return lambda value: math.ldexp(2 * value - 7, power)
    exponent, step = pick(roll, EXTREME_POWERS_OF_TEN), pick(roll, (1, 5))
    return lambda value: min(float(f"{step * int(value - 3)}e{exponent}"), sys.float_info.max)


# Small inputs in whole numbers from low to high


def _whole_grid(roll: Roll, low: int, high: int) -> Points:
    """A few places near zero, or against either end of the range."""
    x0, y0 = (pick(roll, (min(max(0, low), high - 7), low, high - 7)) for _ in "xy")
    for x, y in grid(roll):
        yield float(max(x0 + int(x), low)), float(max(y0 + int(y), low))


def _whole_lattice(roll: Roll, low: int, high: int) -> Points:
    """On and next to a lattice that spans the range, so that products are as large as can be."""
    size = min(roll(1, 6), high - low)

    def coordinate() -> float:
        value = low + (high - low) * roll(0, size) // size + pick(roll, (0, 0, 0, 1, -1))
        return float(min(max(value, low), high))

    while True:
        yield coordinate(), coordinate()


def _whole_near_parallel(roll: Roll, low: int, high: int) -> Points:
    """On and next to one long line, so that large products almost cancel."""
    size = min(8, high - low)
    run, transposed = (high - low) // size, roll(0, 1)
    rise = run - roll(0, run)
    while True:
        along = roll(0, size)
        x, y = float(low + along * run), float(min(low + along * rise + roll(0, 2) // 2, high))
        yield (y, x) if transposed else (x, y)


def hairline(roll: Roll, low: int, high: int) -> Points:
    """A long segment, and then one that starts as near to it as whole numbers can."""
    span = high - low
    while True:
        run, rise = (span - roll(0, span // 2) for _ in "xy")
        run, rise = run // math.gcd(run, rise), rise // math.gcd(run, rise)
        # There the cross product is 1, and on the other side of the middle it is -1.
        y = pow(run, -1, rise) or 1
        x = (run * y - 1) // rise
        near = (x, y) if roll(0, 1) else (run - x, rise - y)
        for x, y in (0, 0), (run, rise), near, (roll(0, span), roll(0, span)):
            yield float(low + x), float(low + y)


def scattered(roll: Roll, low: int, high: int) -> Points:
    """Anywhere in the range: plain crossings, at points that are far from whole."""
    while True:
        yield float(roll(low, high)), float(roll(low, high))


WHOLE_POINTS: dict[str, Callable[[Roll, int, int], Points]] = {
    "grid": _whole_grid,
    "large_integers": _whole_lattice,
    "near_parallel": _whole_near_parallel,
    "hairline": hairline,
    "scattered": scattered,
}


# Large inputs, in which no two segments meet or exactly one pair does.
#
# Nearly every large input of the other families has an intersection, so it cannot test a yes. Here
# a family plants one contact where sweeps tend to lose it, and segments that meet nothing are added
# around it. All ends lie on a lattice of whole numbers, so rounding plays no part.

LARGE = ("no_contact", "one_contact", "late_contact", "vertical_contact", "tied_contact")
_COLUMNS = {
    "vertical_contact": 18,
    "tied_contact": 6,
}  # where ends share their x, it has so few values


def large_example(
    family: str, roll: Roll, nth: int, integers: tuple[int, int] | None, distinct_x: bool = False
) -> Paths:
    """The family's nth input, as loose segments. With `distinct_x`, no two ends share their x.

    The size goes by n and not by chance, so that every run has some long inputs, but only a few:
    a routine that tries every pair is slow on them.
    """
    count = roll(130, 140) if nth % 100 == 12 else roll(33, 70) if nth % 16 == 7 else roll(8, 32)
    side = (16 if distinct_x else 4) * count
    side = min(side, integers[1] - integers[0]) if integers else side
    segments = _on_a_lattice(family, roll, count, side, distinct_x)

    # The figure is moved, scaled, and perhaps mirrored or transposed, all of it exactly.
    origin, unit = pick(roll, (0, -side // 2, -side)), pick(roll, (1.0, 1.0, 0.125, 64.0))
    if integers:
        origin, unit = max(min(origin, integers[1] - side), integers[0]), 1.0
    mirrored, transposed = roll(0, 1), not roll(0, 4) and not distinct_x

    def place(x: int, y: int) -> Point:
        point = (origin + x) * unit, (origin + (side - y if mirrored else y)) * unit
        return point[::-1] if transposed else point

    return [[place(*end) for end in ends[:: pick(roll, (1, -1))]] for ends in segments]


def _on_a_lattice(family: str, roll: Roll, count: int, side: int, distinct_x: bool) -> list[Ends]:
    """So many segments between (0, 0) and (side, side), if there is room for them."""
    x_step = max(side // _COLUMNS.get(family, side), 1)
    reach = pick(roll, ((side, side), (side, side // 8), (side // 4, side // 4), (side // 8, side)))
    verticals = family == "vertical_contact" or (family == "no_contact" and not roll(0, 2))
    ordinary = family == "one_contact" and roll(0, 3)  # the two that meet are like all the others

    def along(point: Vector, way: Vector, start: int, stop: int) -> Ends:
        """From one multiple of the way to another. It stops at the lattice's border."""
        x1, y1, x2, y2 = (
            min(max(point[k] + times * way[k], 0), side) for times in (start, stop) for k in (0, 1)
        )
        return (x1 - x1 % x_step, y1), (x2 - x2 % x_step, y2)

    def anywhere(shortened: int = 1) -> Ends:
        run, rise = (max(each // shortened, 1) for each in reach)
        run = 0 if verticals and not roll(0, 2) else roll(0, run + x_step)
        return along((roll(0, side), roll(0, side)), (run, roll(-rise, rise)), 0, 1)

    def may_add(new: Ends, others: list[Ends]) -> bool:
        xs = {x for ends in (new, *others) for x, _ in ends} if distinct_x else ()
        return new[0] != new[1] and (not xs or len(xs) == 2 * len(others) + 2)

    pair: list[Ends] = []
    for _ in range(1000 if family != "no_contact" else 0):
        point, _ = anywhere()
        run, rise, other_run, fall = (roll(1, max(side // 6, 1)) for _ in range(4))
        ways = {
            "one_contact": [(run, rise), (run, rise)],
            "late_contact": [(run, rise), (other_run, -fall)],
            "vertical_contact": [(0, rise), (pick(roll, (0, 1, run, run)) * x_step, rise - fall)],
            "tied_contact": [(x_step, rise - run), (x_step, fall - other_run)],
        }
        # Each has the point inside it, or at either end.
        spans = (-1, 1), (-2, 1), (-1, 2), (-1, 0), (0, 1), (-2, 0), (0, 2)
        pair = [
            anywhere() if ordinary else along(point, way, *pick(roll, spans))
            for way in ways[family]
        ]
        if _meet(*pair) and may_add(pair[0], []) and may_add(pair[1], pair[:1]):
            break
    # A late contact is an X with a segment in each of its four angles, which stops short of the
    # middle. From whichever side a sweep comes, the two become neighbours only when that ends.
    angles = ((1, 0), (-1, 0), (0, 1), (0, -1)) if family == "late_contact" else ()
    waiting = [along(point, way, roll(1, 2), side) for way in angles]

    others: list[Ends] = []
    refusals = 0
    for _ in range(10 * count):
        if len(kept := pair + others) == count:
            break
        new = waiting.pop() if waiting else anywhere(shortened=2**refusals)
        fits = may_add(new, kept) and not any(_meet(new, old) for old in kept)
        refusals = 0 if fits else refusals + 1
        if fits:
            others.insert(roll(0, len(others)), new)
    # The two stand at both ends of the input, together at its end, or anywhere.
    places = pick(roll, ((0, count), (count, count), (roll(0, count), roll(0, count))))
    for at, segment in zip(places, pair, strict=False):
        others.insert(at, segment)
    return others


def _meet(a: Ends, b: Ends) -> bool:
    """Neither lies wholly to one side of the other. The brute force would be far slower here."""
    if max(b) < min(a) or max(a) < min(b):
        return False
    for (p, q), (r, s) in (a, b), (b, a):
        run, rise = q[0] - p[0], q[1] - p[1]
        level = run * p[1] - rise * p[0]
        if (run * r[1] - rise * r[0] - level) * (run * s[1] - rise * s[0] - level) > 0:
            return False
    return True
