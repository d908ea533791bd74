"""Which faults a baseline accepts. It knows only their kinds and places, so any check can use it.

A row is first tried against the faults at its exact place, then against those whose place it gives
to 15 digits, and last against one fault that is no farther than `baseline_within`.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context
from itertools import product
from typing import NamedTuple

import numpy as np

from sweep.model.arrays import Floats, Ints
from sweep.model.errors import InputError
from sweep.model.numbers import Reading, to_length
from sweep.queries.check.moved import pair_off
from sweep.queries.query import Query
from sweep.reading.baseline import Entry, coordinate_count, read_baseline

# A spreadsheet keeps 15 significant digits. Some round the rest away, and some cut it off.
_FIFTEEN_DIGITS = Context(15, ROUND_HALF_UP), Context(15, ROUND_DOWN)


class Comparison(NamedTuple):
    new: Ints  # the positions of the faults that no row accepts, ascending
    accepted: int  # how many faults are accepted
    gone: int  # how many of the baseline's places, of the kinds checked, accept no fault


class Baseline:
    """Read it before the faults are looked for, so that a damaged file is refused at once."""

    def __init__(self, rows: Counter[Entry], options: Query, numbers: Reading) -> None:
        self._rows, self._numbers, self._limit = rows, numbers, options.limit
        self._within = to_length(options.baseline_within or 0, "baseline_within", numbers)

    @staticmethod
    def of(options: Query, numbers: Reading) -> "Baseline | None":
        if options.baseline is not None:
            return Baseline(read_baseline(options.baseline, options.encoding), options, numbers)
        if options.baseline_within is not None:
            raise InputError("--baseline-within goes with --baseline")
        return None

    def compare(self, kinds: Iterable[str], places: Floats, checked: Collection[str]) -> Comparison:
        """Takes each fault's kind, and its x, y, x2, y2. Only an overlap needs the last two."""
        faults = [
            Entry(kind, tuple(place[: coordinate_count(kind)]))
            for kind, place in zip(kinds, places.tolist(), strict=True)
        ]
        unaccepted, spare = Counter(faults), self._rows.copy()
        for entry in unaccepted.keys() & spare.keys():
            spare[entry] -= unaccepted.pop(entry)
        for entry in list(unaccepted) if +spare else ():
            if row := next((row for row in _as_saved(entry) if spare[row] > 0), None):
                spare[row] -= unaccepted.pop(entry)
        new = [position for position, entry in enumerate(faults) if entry in unaccepted]
        if self._within:
            new = self._less_the_moved(faults, new, spare)
        gone = sum(row.kind in checked and spare[row] == n for row, n in self._rows.items())
        return Comparison(np.array(new, np.int64), len(faults) - len(new), gone)

    def _less_the_moved(
        self, faults: list[Entry], new: list[int], spare: Counter[Entry]
    ) -> list[int]:
        """The faults in `new` that no spare row accepts. Each row that accepts one is used up."""
        by_kind = defaultdict(list)
        for position in new:
            by_kind[faults[position].kind].append(position)
        moved = set()
        for kind, positions in by_kind.items():
            rows = [row for row in spare.elements() if row.kind == kind]
            now, before = [faults[at].place for at in positions], [row.place for row in rows]
            for fault, row in pair_off(now, before, self._within, self._numbers, self._limit):
                moved.add(positions[fault])
                spare[rows[row]] -= 1
        return [position for position in new if position not in moved]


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
