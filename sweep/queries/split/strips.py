"""Points in level strips, to rule out in bulk the segments that pass nowhere near them."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from sweep.model.arrays import Floats, Ints, offsets_of, ranges

_BATCH = 2**15  # rows at a time, so that the arrays stay in the cache


class Strips:
    """About √n strips of about √n points, each in order of x.

    All is scaled to within ±1, so nothing overflows and errors are absolute. Groups are stacked
    8 apart, so that they never meet.
    """

    def __init__(self, points: Floats, groups: Ints | None, reach: float, largest: float) -> None:
        """`largest` bounds every coordinate of the points and of the segments to come."""
        self._power = -math.frexp(max(largest, reach))[1]
        # Reading and placing move the point and the segment by 2u·height each, where u = 2**-53.
        # The arithmetic of one test below is off by under 24u·height. This allows 64u·height.
        height = 1 if groups is None else 1 + 8 * int(groups.max())
        self._reach = math.ldexp(reach, self._power) + height * 2.0**-47
        x, y = self._placed(points, groups)
        borders = np.unique(np.sort(y)[:: math.isqrt(len(y))])
        strips = np.searchsorted(borders, y, "right") - 1
        keys = 8.0 * strips + x
        self._order = np.argsort(keys)
        self._keys, self._x, self._y = keys[self._order], x[self._order], y[self._order]
        self._bottoms = borders - self._reach
        self._tops = np.maximum.reduceat(self._y, offsets_of(np.bincount(strips))[:-1])
        self._tops += self._reach
        self.work = 0  # the strips and points looked at so far

    def _placed(self, points: Floats, groups: Ints | None) -> tuple[Floats, Floats]:
        x, y = np.ldexp(points[:, 0], self._power), np.ldexp(points[:, 1], self._power)
        return x, y if groups is None else y + 8.0 * groups

    def near(self, rows: Floats, groups: Ints | None) -> Iterator[tuple[Ints, Ints, int]]:
        """Batches of points and segments: all pairs within reach in x and y, and a few beyond.

        With each comes the number of leading segments whose pairs have now all been given.
        """
        for start in range(0, len(rows), _BATCH):
            some = slice(start, start + _BATCH)
            own = None if groups is None else groups[some]
            (x1, y1), (x2, y2) = (self._placed(rows[some, end : end + 2], own) for end in (0, 2))
            falls = y2 < y1
            x, y = np.where(falls, x2, x1), np.minimum(y1, y2)
            run, rise = np.where(falls, x1, x2) - x, np.abs(y2 - y1)
            first = np.searchsorted(self._tops, y)
            counts = np.searchsorted(self._bottoms, np.maximum(y1, y2), "right") - first
            for part in _batches(counts):
                segment = np.repeat(np.arange(part.start, part.stop), counts[part])
                strip = ranges(first[part], counts[part])
                lines = x[segment], y[segment], run[segment], rise[segment]
                for point, line in self._beside(strip, *lines):
                    yield point, start + segment[line], start + part.start
                yield segment[:0], segment[:0], start + part.stop

    def _beside(
        self, strip: Ints, x: Floats, y: Floats, run: Floats, rise: Floats
    ) -> Iterator[tuple[Ints, Ints]]:
        """Each rising line with the points of its strip that lie beside it."""
        # For a level line these are infinite or NaN, and fmax and fmin then take the whole of it.
        with np.errstate(all="ignore"):
            enters = x + run * np.fmax((self._bottoms[strip] - y) / rise, 0)
            leaves = x + run * np.fmin((self._tops[strip] - y) / rise, 1)
        # Rounding keeps order, so the keys may let a point in but never leave one out.
        left = 8.0 * strip + (np.minimum(enters, leaves) - self._reach)
        right = 8.0 * strip + (np.maximum(enters, leaves) + self._reach)
        first = np.searchsorted(self._keys, left)
        counts = np.searchsorted(self._keys, right, "right") - first
        slack = (np.abs(run) + rise) * self._reach + 2.0**-1070
        self.work += len(strip)
        for part in _batches(counts):
            line = np.repeat(np.arange(part.start, part.stop), counts[part])
            point = ranges(first[part], counts[part])
            dx, dy = self._x[point] - x[line], self._y[point] - y[line]
            close = np.abs(run[line] * dy - rise[line] * dx) <= slack[line]
            close &= (dy >= -self._reach) & (dy <= rise[line] + self._reach)
            self.work += len(point)
            yield self._order[point[close]], line[close]


def _batches(counts: Ints) -> Iterator[slice]:
    """Runs of rows whose counts add up to about one batch."""
    totals = np.cumsum(counts)
    stops = np.searchsorted(totals, np.arange(_BATCH, totals[-1:].sum(), _BATCH)) + 1
    return (slice(*ends) for ends in pairwise(sorted({0, *stops.tolist(), len(counts)})))
