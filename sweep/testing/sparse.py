"""Large inputs in which no two segments meet, or exactly one pair does.

Nearly every large input of the other families has an intersection, so it cannot test a yes. Here
a family plants one contact where sweeps tend to lose it, and segments that meet nothing are added
around it. All ends lie on a lattice of whole numbers, so rounding plays no part.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from sweep.testing import oracle
from sweep.testing.families import Roll, pick
from sweep.testing.oracle import Paths

Vector: TypeAlias = tuple[int, int]
Ends: TypeAlias = tuple[Vector, Vector]

_COLUMNS = 6  # where ends share their x, the lattice is this many steps wide


@dataclass
class _Lattice:
    """The points from (0, 0) to (side, side), and the sort of segment that is drawn on them."""

    roll: Roll
    side: int
    reach: Vector  # the most that a segment runs and rises
    x_step: int = 1  # every x is a multiple of this
    verticals: bool = False  # whether a third of the segments are vertical

    def point(self) -> Vector:
        return self.roll(0, self.side // self.x_step) * self.x_step, self.roll(0, self.side)

    def moved(self, point: Vector, direction: Vector, times: int = 1) -> Vector:
        """It stops at the lattice's border."""
        x, y = (min(max(point[k] + times * direction[k], 0), self.side) for k in (0, 1))
        return x - x % self.x_step, y

    def segment(self, shortened: int = 1) -> Ends:
        run, rise = (max(each // shortened, 1) for each in self.reach)
        run = 0 if self.verticals and not self.roll(0, 2) else self.roll(0, run + self.x_step)
        start = self.point()
        return start, self.moved(start, (run, self.roll(-rise, rise)))

    def through(self, point: Vector, direction: Vector) -> Ends:
        """A segment that has the point inside it, or at either end."""
        back, forth = pick(self.roll, ((1, 1), (2, 1), (1, 2), (1, 0), (0, 1), (2, 0), (0, 2)))
        return self.moved(point, direction, -back), self.moved(point, direction, forth)

    def slant(self) -> Vector:
        """A direction up and to the right."""
        most = max(self.side // 6, 1)
        return self.roll(1, most), self.roll(1, most)


# Each family returns the two segments that are to meet, and then any that help to hide them.


def no_contact(lattice: _Lattice) -> list[Ends]:
    lattice.verticals = not lattice.roll(0, 2)
    return []


def one_contact(lattice: _Lattice) -> list[Ends]:
    """Two segments like all the others, or two on one line."""
    if not lattice.roll(0, 3):
        point, direction = lattice.point(), lattice.slant()
        return [lattice.through(point, direction), lattice.through(point, direction)]
    while not _meet(*(pair := [lattice.segment(), lattice.segment()])):
        pass
    return pair


def late_contact(lattice: _Lattice) -> list[Ends]:
    """An X with a segment in each of its four angles, which stops short of the middle.

    From whichever side a sweep comes, the two become neighbours only when that segment ends.
    """
    point, rising, (run, fall) = lattice.point(), lattice.slant(), lattice.slant()
    between = [
        (lattice.moved(point, way, lattice.roll(1, 2)), lattice.moved(point, way, lattice.side))
        for way in ((1, 0), (-1, 0), (0, 1), (0, -1))
    ]
    return [lattice.through(point, rising), lattice.through(point, (run, -fall)), *between]


def vertical_contact(lattice: _Lattice) -> list[Ends]:
    """A vertical is one of the two, and other verticals and ends share its x."""
    lattice.verticals, lattice.x_step = True, max(lattice.side // (3 * _COLUMNS), 1)
    point, (run, rise) = lattice.point(), lattice.slant()
    other = pick(lattice.roll, (0, 1, run, run)) * lattice.x_step, lattice.roll(-rise, rise)
    return [lattice.through(point, (0, rise)), lattice.through(point, other)]


def tied_contact(lattice: _Lattice) -> list[Ends]:
    """All ends have one of a few values of x, and so has the contact."""
    lattice.x_step = max(lattice.side // _COLUMNS, 1)
    point, (_, rise) = lattice.point(), lattice.slant()
    return [lattice.through(point, (lattice.x_step, lattice.roll(-rise, rise))) for _ in range(2)]


FAMILIES: dict[str, Callable[[_Lattice], list[Ends]]] = {
    family.__name__: family
    for family in (no_contact, one_contact, late_contact, vertical_contact, tied_contact)
}


def example(family: str, roll: Roll, nth: int, integers: tuple[int, int] | None) -> Paths:
    """The family's nth input, as loose segments.

    The size goes by n and not by chance, so that every run has some long inputs, but only a few:
    a routine that tries every pair is slow on them.
    """
    longest = nth % 100 == 12
    count = roll(130, 140) if longest else roll(33, 70) if nth % 16 == 7 else roll(8, 32)
    side = min(4 * count, integers[1] - integers[0]) if integers else 4 * count
    reach = pick(roll, ((side, side), (side, side // 8), (side // 4, side // 4), (side // 8, side)))
    lattice = _Lattice(roll, side, reach)
    planted = FAMILIES[family](lattice)
    while planted and not (all(a != b for a, b in planted[:2]) and _meet(*planted[:2])):
        planted = FAMILIES[family](lattice)
    pair = planted[:2]

    others: list[Ends] = []
    waiting, refusals = planted[2:], 0
    for _ in range(10 * count):  # a narrow range of integers may have no room for them all
        if len(pair) + len(others) == count:
            break
        new = waiting.pop() if waiting else lattice.segment(shortened=2**refusals)
        if new[0] == new[1] or any(_meet(new, old) for old in (*pair, *others)):
            refusals += 1
        else:
            others.insert(roll(0, len(others)), new)
            refusals = 0

    # The two stand at both ends of the input, together at its end, or anywhere.
    places = pick(roll, ((0, count), (count, count), (roll(0, count), roll(0, count))))
    for place, segment in zip(places, pair, strict=False):
        others.insert(place, segment)
    return _placed(others, side, roll, integers)


def _placed(segments: list[Ends], side: int, roll: Roll, integers: tuple[int, int] | None) -> Paths:
    """Moved, scaled, and perhaps mirrored or with x and y exchanged, all of it exactly."""
    origin, unit = pick(roll, (0, -side // 2, -side)), pick(roll, (1.0, 1.0, 0.125, 64.0))
    if integers:
        origin, unit = max(min(origin, integers[1] - side), integers[0]), 1.0
    mirrored, transposed = roll(0, 1), not roll(0, 4)

    def place(x: int, y: int) -> oracle.Point:
        point = (origin + x) * unit, (origin + (side - y if mirrored else y)) * unit
        return point[::-1] if transposed else point

    return [[place(*end) for end in ends[:: pick(roll, (1, -1))]] for ends in segments]


def _meet(a: Ends, b: Ends) -> bool:
    """Neither lies wholly to one side of the other. The brute force would be far slower here."""
    for (p, q), (r, s) in (a, b), (b, a):
        run, rise = q[0] - p[0], q[1] - p[1]
        level = run * p[1] - rise * p[0]
        if (run * r[1] - rise * r[0] - level) * (run * s[1] - rise * s[0] - level) > 0:
            return False
    return min(a) <= max(b) and min(b) <= max(a)
