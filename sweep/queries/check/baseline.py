"""Which faults a baseline accepts. It knows only kinds, places and areas, so any check can use it.

A row is first tried against the faults at its exact place, then against those whose place it gives
to 15 digits, and last against one fault that is no farther than `baseline_within`.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context
from fractions import Fraction
from itertools import compress, product
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from sweep.crs.distances import Distance, distance_of
from sweep.crs.reprojecting import as_answered
from sweep.model.arrays import Floats
from sweep.model.errors import InputError
from sweep.model.numbers import Reading, exact
from sweep.model.scene import Scene
from sweep.reading.baseline import BaselineFile, Entry, coordinate_count, read_baseline
from sweep.reading.inputs import File

# A spreadsheet keeps 15 significant digits. Some round the rest away, and some cut it off.
_FIFTEEN_DIGITS = Context(15, ROUND_HALF_UP), Context(15, ROUND_DOWN)

# Each moved fault may be compared with so many rows, and all together with so many more.
_ROWS_FOR_EACH = 30
_FURTHER_PAIRS = 1_000_000

_Place: TypeAlias = tuple[float, ...]  # x and y; for an overlap also x2 and y2


class Comparison(NamedTuple):
    new: Sequence[int] = ()  # the positions of the faults that no row accepts, ascending
    accepted: int = 0  # how many faults are accepted
    gone: int = 0  # how many of the baseline's places, of the kinds checked, have no fault


class Baseline:
    def __init__(self, file: BaselineFile, within: Any) -> None:
        self._rows, self._largest, self.is_of_lines = file
        self._within = within

    @staticmethod
    def read(file: File | None, within: Any, encoding: str | None) -> "Baseline | None":
        """Call this before the faults are looked for, so that a damaged file is refused at once."""
        if file is None and within is not None:
            raise InputError("--baseline-within goes with --baseline")
        return None if file is None else Baseline(read_baseline(file, encoding), within)

    def compare(
        self,
        scene: Scene,
        checked: Collection[str],
        kinds: Sequence[str],
        places: Floats,
        areas: Sequence[float] | None = None,
    ) -> Comparison:
        """Takes each fault's kind, its x, y, x2, y2, and its area. Most need only x and y.

        The places are those of the answer, as it is written.
        """
        faults = [
            Entry(kind, tuple(place[: coordinate_count(kind)]))
            for kind, place in zip(kinds, places.tolist(), strict=True)
        ]

        def fits(fault: int, row: Entry) -> bool:
            return areas is None or areas[fault] <= self._largest.get(row, math.inf)

        spare = self._rows.copy()
        row_of = _rows_in_place(Counter(faults), spare)
        accepted = {at for at, one in enumerate(faults) if one in row_of and fits(at, row_of[one])}
        shown = as_answered(scene.segments) if self._within else scene.segments
        within = distance_of(self._within or 0, "--baseline-within", shown, scene.numbers)
        if within.amount:
            by_kind = defaultdict(list)
            for position, fault in enumerate(faults):
                if fault not in row_of:
                    by_kind[fault.kind].append(position)
            for kind, positions in by_kind.items():
                rows = [row for row in spare.elements() if row.kind == kind]
                now = {position: faults[position].place for position in positions}
                for position, row in _pair_moved(now, rows, within, scene.numbers, fits):
                    accepted.add(position)
                    spare[row] -= 1
        gone = sum(row.kind in checked and spare[row] == n for row, n in self._rows.items())
        new = [position for position in range(len(faults)) if position not in accepted]
        return Comparison(new, len(accepted), gone)


def _rows_in_place(faults: Counter[Entry], spare: Counter[Entry]) -> dict[Entry, Entry]:
    """The row for each fault that has not moved. Those rows are taken out of `spare`."""
    row_of = {entry: entry for entry in faults.keys() & spare.keys()}
    for entry in row_of:
        spare[entry] -= faults[entry]
    for entry in [each for each in faults if each not in row_of] if +spare else ():
        if row := next((row for row in _as_saved(entry) if spare[row] > 0), None):
            row_of[entry] = row
            spare[row] -= faults[entry]
    return row_of


def _as_saved(entry: Entry) -> Iterator[Entry]:
    """Each way that a spreadsheet may have saved this entry."""
    spellings = (
        dict.fromkeys(
            [float(f"{value:.15g}")]
            + [float(digits.create_decimal(repr(value))) for digits in _FIFTEEN_DIGITS]
            + [value]
        )
        for value in entry.place
    )
    return (Entry(entry.kind, place) for place in product(*spellings))


# ---- Faults that have moved


def _pair_moved(
    faults: dict[int, _Place],
    rows: Sequence[Entry],
    within: Distance,
    numbers: Reading,
    fits: Callable[[int, Entry], bool],
) -> list[tuple[int, Entry]]:
    """As many pairs of a fault and a row as there can be, one to one. The nearest go first."""
    places = [*faults.values(), *(row.place for row in rows)]
    reach = within.exact
    if reach is None:  # on the globe, where it depends on the place and the direction
        reach = Fraction(within.reach(np.array([place[:2] for place in places])).max())
    values = {value: exact(value, numbers) for place in places for value in place}
    scale = math.lcm(reach.denominator, *{value.denominator for value in values.values()})
    whole = {key: int(value * scale) for key, value in values.items()}
    now = {fault: [whole[value] for value in place] for fault, place in faults.items()}
    before = {at: [whole[value] for value in row.place] for at, row in enumerate(rows)}

    def pair_off(grid: _Grid) -> dict[int, int]:
        pairs = [pair for pair in sorted(grid.pairs()) if fits(pair[1], rows[pair[2]])]
        if pairs and within.exact is None:
            ends = np.array([(faults[fault], rows[row].place) for _, fault, row in pairs])
            pairs = list(compress(pairs, _farthest_move(ends, within) <= within.amount))
        return _matching(pairs)

    # A distance far above the faults' spacing would bring every fault near every row. So first use
    # shorter ones. If that leaves no fault over, or no row, no other pairing can do better.
    few = _ROWS_FOR_EACH * len(now)
    everything = left = _Grid(now, before, int(reach * scale))
    row_of: dict[int, int] = {}
    while everything.size > few and left.size:
        grid = left
        while grid.size > few and grid.reach > 1:
            shorter = grid.reach // max(2, math.isqrt(grid.size // few))
            grid = _Grid(now, before, max(shorter, 1))
        found = pair_off(grid) if grid.size <= few else {}
        row_of |= found
        for fault, row in found.items():
            del now[fault], before[row]
        if 2 * len(found) < min(len(now), len(before)) or not found:
            break  # further rounds would gain too little for their cost
        left = _Grid(now, before, everything.reach)
    if now and before:
        if everything.size > few + _FURTHER_PAIRS:
            raise InputError(
                f"--baseline-within is so large that {len(faults):,} moved faults would be "
                f"compared with {everything.size:,} rows in all; give one nearer to their spacing"
            )
        row_of = pair_off(everything)
    return [(fault, rows[row]) for fault, row in row_of.items()]


def _farthest_move(pairs: Floats, distance: Distance) -> Floats:
    """How far apart the two places of each pair are. An overlap's ends may have changed places."""
    now, before = (pairs[:, side].reshape(len(pairs), -1, 2) for side in (0, 1))
    moves = [
        distance.between(now.reshape(-1, 2), ends.reshape(-1, 2)).reshape(len(pairs), -1)
        for ends in (before, before[:, ::-1])
    ]
    farthest: Floats = np.max(moves, axis=2).min(axis=0)
    return farthest


class _Grid:
    """Squares as wide as the reach, so that the rows in reach of a fault are in nine of them."""

    def __init__(self, faults: dict[int, list[int]], rows: dict[int, list[int]], reach: int):
        self.reach = reach
        squares = defaultdict(list)
        for row, place in rows.items():
            # A nearly vertical overlap may have moved so that its other end is the smaller.
            for ends in [place, place[2:] + place[:2]] if place[2:] else [place]:
                squares[ends[0] // reach, ends[1] // reach].append((row, ends))
        self._around = []
        for fault, place in faults.items():
            x, y = place[0] // reach, place[1] // reach
            keys = product((x - 1, x, x + 1), (y - 1, y, y + 1))
            self._around += [(fault, place, squares[key]) for key in keys if key in squares]
        self.size = sum(len(square) for _, _, square in self._around)
        """How many pairs `pairs` has to measure."""

    def pairs(self) -> Iterator[tuple[int, int, int]]:
        """The squared distance, the fault and the row, wherever no end moved beyond the reach."""
        for fault, place, square in self._around:
            for row, ends in square:
                steps = [(value - was) ** 2 for value, was in zip(place, ends, strict=True)]
                if (farthest := max(sum(steps[:2]), sum(steps[2:]))) <= self.reach**2:
                    yield farthest, fault, row


def _matching(pairs: list[tuple[int, int, int]]) -> dict[int, int]:
    """A maximum matching, as each fault's row. Takes distances, faults and rows, nearest first."""
    row_of: dict[int, int] = {}
    fault_of: dict[int, int] = {}
    choices = defaultdict(list)
    for _, fault, row in pairs:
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
    return row_of
