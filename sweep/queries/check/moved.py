"""Pair today's faults with the rows of a baseline that lie near them, one to one."""

import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from typing import TypeAlias

from sweep.model.errors import costing, refuse_past
from sweep.model.numbers import Reading, exact

Place: TypeAlias = tuple[float, ...]  # x and y; for an overlap also x2 and y2

_BYTES_FOR_EACH = 150  # the peak memory, for each pair of a fault and a row


def pair_off(
    faults: Sequence[Place],
    rows: Sequence[Place],
    within: Fraction,
    numbers: Reading,
    limit: int | None,
) -> list[tuple[int, int]]:
    """As many pairs of a fault and a row as there can be, by position. The nearest go first."""
    row_of: dict[int, int] = {}
    fault_of: dict[int, int] = {}
    choices = defaultdict(list)
    for _, fault, row in sorted(_close_pairs(faults, rows, within, numbers, limit)):
        choices[fault].append(row)
        if fault not in row_of and row not in fault_of:
            row_of[fault], fault_of[row] = row, fault

    # When a street moves, each fault may come to lie nearest to its neighbour's row, which leaves
    # the last one without. So search for a chain of faults that can each move on to another row:
    # an augmenting path. Rows that a search has failed on are of no use to the next one either.
    reached_from: dict[int, int] = {}
    for unpaired in [fault for fault in choices if fault not in row_of]:
        queue, reached, free = [unpaired], [], None
        for fault in queue:
            rows_here = [row for row in choices[fault] if row not in reached_from]
            reached_from |= dict.fromkeys(rows_here, fault)
            reached += rows_here
            if (free := next((row for row in rows_here if row not in fault_of), None)) is not None:
                break
            queue += [fault_of[row] for row in rows_here]
        if free is not None:
            while free is not None:
                fault = fault_of[free] = reached_from[free]
                row_of[fault], free = free, row_of.get(fault)
            for row in reached:
                del reached_from[row]
    return list(row_of.items())


def _close_pairs(
    faults: Sequence[Place],
    rows: Sequence[Place],
    within: Fraction,
    numbers: Reading,
    limit: int | None,
) -> list[tuple[int, int, int]]:
    """A measure of the distance, the fault and the row, wherever no end moved beyond `within`."""
    values = {value: exact(value, numbers) for place in (*faults, *rows) for value in place}
    scale = math.lcm(within.denominator, *{value.denominator for value in values.values()})
    whole, reach = {key: int(value * scale) for key, value in values.items()}, int(within * scale)

    # In a grid of squares as wide as the reach, a close row is in one of nine squares.
    squares = defaultdict(list)
    for row, place in enumerate(rows):
        # A nearly vertical overlap may have moved so that its other end is the smaller.
        for either_way in {place, place[2:] + place[:2]}:
            ends = [whole[value] for value in either_way]
            squares[ends[0] // reach, ends[1] // reach].append((row, ends))
    around = []
    for place in faults:
        x, y = whole[place[0]] // reach, whole[place[1]] // reach
        keys = product((x - 1, x, x + 1), (y - 1, y, y + 1))
        around.append([squares[key] for key in keys if key in squares])
    with costing(_BYTES_FOR_EACH):
        size = sum(len(square) for nine in around for square in nine)
        refuse_past(limit, size, "pairs of a fault and a row of the baseline")

    pairs = []
    for fault, place in enumerate(faults):
        for row, ends in (each for square in around[fault] for each in square):
            steps = [(whole[value] - was) ** 2 for value, was in zip(place, ends, strict=True)]
            if (farthest := max(sum(steps[:2]), sum(steps[2:]))) <= reach * reach:
                pairs.append((farthest, fault, row))
    return pairs
