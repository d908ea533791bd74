"""A baseline: the CSV of `check --all`, perhaps since annotated in a spreadsheet.

Users store these, so what this reads today it must always read. Only the columns kind, x, y, x2
and y2 count, and the area of an area_overlap.
"""

import io
import math
import re
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from sweep.model.errors import error_at
from sweep.model.kinds import KINDS, Kind
from sweep.reading.formats.csv import split_rows
from sweep.reading.inputs import File, Input

_OF_LINES = (*KINDS, "unjoined", "near", "dangle")
_OF_AREAS = ("invalid", "area_overlap", "unmatched", "gap")
_NEEDED = ("kind", "x", "y", "x2", "y2")
_HEADER = re.compile(r'(?:^|([,;\t])) *"?kind"? *([,;\t]|$)', re.I)
_WIDE_HEADER = re.compile(rb"k\0+i\0+n\0+d", re.I)  # as in UTF-16 and UTF-32
_FRACTION = re.compile(r"-?\d{1,4000}/\d{1,4000}")


class Entry(NamedTuple):
    """All that identifies a fault in a baseline."""

    kind: str
    place: tuple[float, ...]  # x and y; for an overlap also x2 and y2


class BaselineFile(NamedTuple):
    rows: Counter[Entry]  # each entry, with the number of rows that give it
    largest: dict[Entry, float]  # for an area_overlap, the largest area that its rows accept
    is_of_lines: bool  # a check of lines wrote it, and not one of areas


def coordinate_count(kind: str) -> int:
    return 4 if kind == Kind.OVERLAP else 2


def read_baseline(file: File, encoding: str | None = None) -> BaselineFile:
    source = Input(file, encoding or "utf-16")
    lines = _text(source).split("\n")
    for start, line in enumerate(lines):
        if (header := _HEADER.search(line)) and (separator := header[1] or header[2]):
            rows = split_rows([""] * start + lines[start:], separator, source.name)
            names = [name.lower() for name in next(rows)[1]]
            if set(names).issuperset(_NEEDED):
                break
    else:
        cause = f"a baseline is the CSV of check --all, with the columns {', '.join(_NEEDED)}"
        raise error_at(source.name, None, cause)

    entries: Counter[Entry] = Counter()
    largest: dict[Entry, float] = {}
    for number, cells in rows:
        row = dict(zip(names, cells, strict=False))
        kind, *place = (row.get(name, "") for name in _NEEDED)
        is_note = cells[0].startswith("#") or not (kind or any(place))
        if is_note or kind.lower() == "kind":  # joined files repeat the header
            continue
        try:
            entry = _entry(kind.lower(), place, separator)
            entries[entry] += 1
            if entry.kind == "area_overlap":
                area = _largest_area(row.get("area", ""), separator)
                largest[entry] = max(area, largest.get(entry, area))
        except ValueError as error:
            raise error_at(source.name, number, str(error)) from None
    of_lines = all(entry.kind in _OF_LINES for entry in entries) if entries else "segments" in names
    return BaselineFile(entries, largest, of_lines)


def _text(source: Input) -> str:
    """The columns that count are ASCII, so the encoding matters only where ASCII has zero bytes.

    `--encoding` is for the input too, and must not spoil the UTF-8 that `check --all` wrote.
    """
    if _WIDE_HEADER.search(source.data):
        return source.text
    return Input(io.StringIO(source.data.replace(b"\0", b" ").decode(errors="replace"))).text


def _entry(kind: str, place: list[str], separator: str) -> Entry:
    if kind not in _OF_LINES + _OF_AREAS:
        raise ValueError(f'"{kind:.40}" is not a kind of fault')
    cells = zip(_NEEDED[1:], place[: coordinate_count(kind)], strict=False)
    return Entry(kind, tuple([_number(text, name, separator) for name, text in cells]))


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
