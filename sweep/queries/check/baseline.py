"""A baseline: the CSV of `check --all`, perhaps since annotated in a spreadsheet.

Users store these, so what this reads today it must always read. Only the columns kind, x, y, x2
and y2 count, and the area of an area_overlap.

A row is first tried against the faults at its exact place, then against those whose place it gives
to 15 digits, and last against one fault that is no farther than `baseline_within`.
"""

import io
import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from sweep.crs.distances import Distance, distance_of
from sweep.crs.reprojecting import as_answered
from sweep.model.arrays import Floats
from sweep.model.errors import InputError, error_at
from sweep.model.numbers import Reading, exact
from sweep.model.scene import Scene
from sweep.queries.check.faults import AREA_KINDS, AREA_OVERLAP, CODES
from sweep.reading.formats.csv import split_rows
from sweep.reading.inputs import File, Input

_NEEDED = ("kind", "x", "y", "x2", "y2")
_COORDINATES = {"overlap": 4}  # how many make a place; any other kind has x and y
_HEADER = re.compile(r'(?:^|([,;\t])) *"?kind"? *([,;\t]|$)', re.I)
_WIDE_HEADER = re.compile(rb"k\0+i\0+n\0+d", re.I)  # as in UTF-16 and UTF-32
_FRACTION = re.compile(r"-?\d{1,4000}/\d{1,4000}")

# A spreadsheet keeps 15 significant digits. Some round the rest away, and some cut it off.
_FIFTEEN_DIGITS = Context(15, ROUND_HALF_UP), Context(15, ROUND_DOWN)

# Each moved fault may be compared with so many rows, and all together with so many more.
_ROWS_FOR_EACH = 30
_FURTHER_PAIRS = 1_000_000


class Entry(NamedTuple):
    """All that identifies a fault in a baseline."""

    kind: str
    place: tuple[float, ...]  # x and y; for an overlap also x2 and y2


class Baseline:
    def __init__(self, file: File, within: Any, encoding: str | None) -> None:
        """Reads the file, so that a damaged one is refused before the faults are looked for."""
        self._within, source = within, Input(file, encoding or "utf-16")
        self._rows: Counter[Entry] = Counter()  # each entry, with the number of rows that give it
        self._largest: dict[Entry, float] = {}  # for an area_overlap, the area that it may have
        separator, names, rows = _table(source)
        for number, cells in rows:
            row = dict(zip(names, cells, strict=False))
            is_note = cells[0].startswith("#") or not any(map(row.get, _NEEDED))
            if not is_note and row.get("kind", "").lower() != "kind":  # joined files repeat it
                try:
                    self._add(row, separator)
                except ValueError as error:
                    raise error_at(source.name, number, str(error)) from None
        kinds = {entry.kind for entry in self._rows}
        # Whether a check of lines wrote it, and not one of areas.
        self.is_of_lines = kinds.isdisjoint(AREA_KINDS) if kinds else "segments" in names

    def _add(self, row: dict[str, str], separator: str) -> None:
        if (kind := row.get("kind", "").lower()) not in (*CODES, *AREA_KINDS):
            raise ValueError(f'"{kind:.40}" is not a kind of fault')
        names = _NEEDED[1:][: _COORDINATES.get(kind, 2)]
        entry = Entry(kind, tuple([_number(row.get(name, ""), name, separator) for name in names]))
        self._rows[entry] += 1
        if kind == AREA_OVERLAP:
            area = _largest_area(row.get("area", ""), separator)
            self._largest[entry] = max(area, self._largest.get(entry, area))

    def new_among(
        self,
        scene: Scene,
        checked: Collection[str],
        kinds: Sequence[str],
        places: Floats,
        areas: Sequence[float] | None = None,
    ) -> list[int]:
        """The positions of the faults that no row accepts.

        Takes each fault's kind, its x, y, x2, y2 as they are written, and its area. Counts the
        `accepted`, and as `gone` the rows' places, of the kinds checked, that have no fault.
        """
        faults = [
            Entry(kind, tuple(place[: _COORDINATES.get(kind, 2)]))
            for kind, place in zip(kinds, places.tolist(), strict=True)
        ]

        def fits(fault: int, row: Entry) -> bool:
            return areas is None or areas[fault] <= self._largest.get(row, math.inf)

        spare = self._rows.copy()
        row_of = _rows_in_place(Counter(faults), spare)
        accepted = {at for at, one in enumerate(faults) if one in row_of and fits(at, row_of[one])}
        shown = as_answered(scene.segments) if self._within else scene.segments
        within = distance_of(self._within or 0, "--baseline-within", shown, scene.numbers)
        moved = [position for position, fault in enumerate(faults) if fault not in row_of]
        if within.amount and moved and (rows := list(spare.elements())):
            pairs = _pairs_within([faults[at] for at in moved], rows, within, scene.numbers)
            fitting = [(fault, row) for fault, row in pairs if fits(moved[fault], rows[row])]
            for fault, row in _matching(fitting).items():
                accepted.add(moved[fault])
                spare[rows[row]] -= 1
        self.accepted = len(accepted)
        self.gone = sum(row.kind in checked and spare[row] == n for row, n in self._rows.items())
        return [position for position in range(len(faults)) if position not in accepted]


# ---- The file


def _table(source: Input) -> tuple[str, list[str], Iterator[tuple[int, list[str]]]]:
    """The separator, the columns' names, and the numbered rows below those.

    The columns that count are ASCII, so the encoding matters only where ASCII has zero bytes.
    `--encoding` is for the input too, and must not spoil the UTF-8 that `check --all` wrote.
    """
    narrow = Input(io.StringIO(source.data.replace(b"\0", b" ").decode(errors="replace")))
    lines = (source if _WIDE_HEADER.search(source.data) else narrow).text.split("\n")
    for start, line in enumerate(lines):
        if (header := _HEADER.search(line)) and (separator := header[1] or header[2]):
            rows = split_rows([""] * start + lines[start:], separator, source.name)
            names = [name.lower() for name in next(rows)[1]]
            if set(names).issuperset(_NEEDED):
                return separator, names, rows
    cause = f"a baseline is the CSV of check --all, with the columns {', '.join(_NEEDED)}"
    raise error_at(source.name, None, cause)


def _largest_area(text: str, separator: str) -> float:
    """An empty cell accepts any area. A spreadsheet may have rounded it to as few as 6 digits.

    So one more is allowed in the last digit, which counts as the 6th at least and the 12th at most.
    """
    if text.lower() in ("", "inf"):
        return math.inf
    area = Decimal(repr(_number(text, "area", separator))).normalize()
    digits = min(max(len(area.as_tuple().digits), 6), 12)
    return float(area + Decimal(1).scaleb(area.adjusted() + 1 - digits)) if area else 0.0


def _number(text: str, column: str, separator: str) -> float:
    try:
        typed = text if separator == "," else text.replace(",", ".")
        value = float(Fraction(typed) if _FRACTION.fullmatch(typed) else typed)
    except (ValueError, ArithmeticError):
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f'"{text:.40}" in column {column} is not a number')
    return value


# ---- Faults that are in their place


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


def _pairs_within(
    faults: list[Entry], rows: list[Entry], within: Distance, numbers: Reading
) -> list[tuple[int, int]]:
    """The positions of each fault and row of one kind that are so near, the nearest first."""
    places = [entry.place for entry in faults + rows]
    reach = within.exact
    if reach is None:  # on the globe, where it depends on the place and the direction
        reach = Fraction(within.reach(np.array([place[:2] for place in places])).max())
    values = {value: exact(value, numbers) for place in places for value in place}
    scale = math.lcm(reach.denominator, *{value.denominator for value in values.values()})
    whole, side = {key: int(value * scale) for key, value in values.items()}, int(reach * scale)

    # Squares are as wide as the reach, so that the rows in reach of a fault are in nine of them.
    squares = defaultdict(list)
    for row, (kind, place) in enumerate(rows):
        # A nearly vertical overlap may have moved so that its other end is the smaller.
        for ends in {place, place[2:] + place[:2]}:
            squares[kind, whole[ends[0]] // side, whole[ends[1]] // side].append((row, ends))
    around = []
    for fault, (kind, place) in enumerate(faults):
        x, y = whole[place[0]] // side, whole[place[1]] // side
        keys = product([kind], (x - 1, x, x + 1), (y - 1, y, y + 1))
        around += [(fault, place, squares[key]) for key in keys if key in squares]
    count = sum(len(square) for _, _, square in around)
    if count > _ROWS_FOR_EACH * len(faults) + _FURTHER_PAIRS:
        raise InputError(
            f"--baseline-within is so large that {len(faults):,} moved faults would be "
            f"compared with {count:,} rows in all; give one nearer to their spacing"
        )

    pairs = []
    for fault, place, square in around:
        for row, ends in square:
            steps = [(whole[now] - whole[was]) ** 2 for now, was in zip(place, ends, strict=True)]
            if (farthest := max(sum(steps[:2]), sum(steps[2:]))) <= side**2:
                pairs.append((farthest, fault, row, place, ends))
    pairs.sort()
    if pairs and within.exact is None:  # The ground has the last word, at both ends.
        points = np.array([(*now[:2], *was[:2], *now[-2:], *was[-2:]) for *_, now, was in pairs])
        moves = within.between(*np.hsplit(points.reshape(-1, 4), 2)).reshape(-1, 2).max(axis=1)
        pairs = [pairs[at] for at in np.argsort(moves, kind="stable") if moves[at] <= within.amount]
    return [(fault, row) for _, fault, row, _, _ in pairs]


def _matching(pairs: list[tuple[int, int]]) -> dict[int, int]:
    """A maximum matching, as each fault's row. Takes faults and rows, the nearest first."""
    row_of: dict[int, int] = {}
    fault_of: dict[int, int] = {}
    choices = defaultdict(list)
    for fault, row in pairs:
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
