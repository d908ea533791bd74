"""Loops over runs of rows, for which NumPy has no call. Run i is from offset i to offset i + 1."""

from librt.vecs import vec
from mypy_extensions import i64

from sweep.geometry.cases import BySlope
from sweep.geometry.predicates import between


def slope_ranks(rows: vec[float], offsets: vec[i64], decimal: bool) -> vec[i64]:
    """For each row x1, y1, x2, y2, a number that grows with its run and then with its exact slope.

    A vertical is the steepest. Parallel segments of one run get the same number. A segment of
    length zero has no slope, and gets 0.
    """
    ranks = vec[i64]([0] * (len(rows) // 4))
    rank: i64 = 0
    for run in range(len(offsets) - 1):
        items: list[BySlope] = []
        for row in range(offsets[run], offsets[run + 1]):
            at = 4 * row
            segment = between(rows[at], rows[at + 1], rows[at + 2], rows[at + 3], decimal)
            if not segment.is_point():
                items.append(BySlope(segment, row))
        if len(items) == 2:  # nearly all runs, and one comparison settles them
            turn = items[0].segment.turn(items[1].segment)
            ranks[items[0].row], ranks[items[1].row] = rank + max(-turn, 0), rank + max(turn, 0)
            rank += 2
            continue
        items.sort()
        for place in range(len(items)):
            if place and items[place - 1].segment.turn(items[place].segment) != 0:
                rank += 1
            ranks[items[place].row] = rank
        rank += 1
    return ranks


def running_sums(values: vec[float], offsets: vec[i64]) -> vec[float]:
    """Replace the values by a cumulative sum that starts anew in each run.

    Differences of one long sum would carry the rounding of all earlier runs.
    """
    for run in range(len(offsets) - 1):
        for row in range(offsets[run] + 1, offsets[run + 1]):
            values[row] += values[row - 1]
    return values
