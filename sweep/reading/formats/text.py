"""What the text formats share: numbers and times as people type them, titles and comments."""

import math
import re
import struct
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time
from functools import cache

import numpy as np
import orjson

from sweep.model.arrays import Floats, Values
from sweep.model.errors import error_at
from sweep.model.features import ErrorFor, Skipped
from sweep.model.messages import counted

# The cells that stand for no value.
MISSING = frozenset({None, "", "NA", "N/A", "#N/A", "NULL", "null", "None", "\\N"})


def by_line(name: str) -> ErrorFor:
    return lambda index, cause: error_at(name, index + 1, cause)


def quoted(text: object) -> str:
    """Users' text for a message: short, and on one line."""
    shown = "".join(char if char.isprintable() else " " for char in str(text)[:40])
    return f'"{shown}…"' if len(str(text)) > 40 else f'"{shown}"'


# ---- Numbers

# The longest float64 has 1,074 digits when written out in full.
DIGIT_LIMIT = 2000

_NUMBER = re.compile(
    r"[-+]?(?:(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d++)?|nan|inf|infinity)", re.I | re.A
)
_GROUPING_SPACES = " '’\u00a0\u2009\u202f"
_BATCH = 1 << 16  # bytes of numbers, few enough that their objects stay in the processor's cache


def refuse_long_numbers(text: str, error: ErrorFor) -> None:
    # A run of digits longer than the limit covers one of these blocks whole.
    size = DIGIT_LIMIT // 2
    for start in range(0, len(text), size):
        if text[start : start + size].isdecimal():
            around = text[max(start - size, 0) : start + size + DIGIT_LIMIT]
            if max(map(len, re.findall(r"\d+", around))) > DIGIT_LIMIT:
                cause = f"a number has more than {DIGIT_LIMIT:,} digits; 17 are enough"
                raise error(text.count("\n", 0, start), cause)


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def fault_of(text: str) -> str | None:
    """Why this cannot be a coordinate, if it cannot."""
    if not is_number(text):
        return "is not a number"
    return None if math.isfinite(float(text)) else "is not a finite float64"


def listed_numbers(data: bytes) -> Floats:
    """Numbers with commas between them, correctly rounded. Anything else raises ValueError."""
    # JSON's true and false, and Python's 1_000, would pass for numbers below.
    if b"u" in data or b"l" in data or b"_" in data:
        raise ValueError
    packed, start = bytearray(), 0
    while start <= len(data):
        stop = data.find(b",", start + _BATCH) % (len(data) + 1)
        try:  # orjson is several times as fast as float(), but takes no ".5" or "+1".
            numbers = orjson.loads(b"[%b]" % data[start:stop])
            packed += struct.pack(f"{len(numbers) or 1}d", *numbers)
        except (ValueError, struct.error):
            packed += np.array(list(map(float, data[start:stop].split(b",")))).tobytes()
        start = stop + 1
    return np.frombuffer(packed)


class _DecimalMark:
    """Numbers as a spreadsheet writes them, with this mark and perhaps thousands separators."""

    def __init__(self, mark: str, grouping: str) -> None:
        whole = rf"[1-9]\d{{0,2}}(?:[{grouping}{_GROUPING_SPACES}]\d{{3}})+|\d+"
        self.fits = re.compile(
            rf"[-+−]?(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?", re.A
        ).fullmatch
        self.standard = str.maketrans(f"{mark}−", ".-", grouping + _GROUPING_SPACES)

    def first_misfit(self, cells: Sequence[str]) -> int:
        return next((at for at, cell in enumerate(cells) if not self.fits(cell)), len(cells))


_POINT, _COMMA = _DecimalMark(".", ","), _DecimalMark(",", ".")


def is_decimal(cell: str) -> bool:
    return bool(_POINT.fits(cell) or _COMMA.fits(cell)) and not cell.endswith(",")


def is_value(cell: str) -> bool:
    """A number, finite or not, or a word that stands for none."""
    return is_decimal(cell) or is_number(cell) or (cell in MISSING and cell != "")


def to_numbers(cells: list[str], decimal_comma: bool, error: ErrorFor) -> tuple[list[str], Floats]:
    """The cells as Python writes numbers, and their values. All have one decimal mark.

    `decimal_comma` settles the case where every comma could be either, as in 1,250.
    """
    with suppress(ValueError):
        data = ";".join(cells).encode()
        if decimal_comma and b"." not in data:
            data = data.replace(b",", b".")
        numbers = listed_numbers(data.replace(b";", b","))
        if len(numbers) == len(cells) and np.isfinite(numbers).all():
            return cells, numbers
    with_comma = next((at for at, cell in enumerate(cells) if "," in cell), None)
    marks = [_POINT] if with_comma is None else [_POINT, _COMMA]
    reach = {mark: mark.first_misfit(cells) for mark in marks}
    mark = max(reach, key=reach.__getitem__)
    if (at := reach[mark]) < len(cells):
        mixed = "has another decimal mark than the numbers before it"
        raise error(at, mixed if is_decimal(cells[at]) else fault_of(cells[at]) or mixed)
    if with_comma is not None and reach[_POINT] == reach[_COMMA]:
        if not decimal_comma:
            cause = "may have a decimal comma or a thousands separator; save it with neither"
            raise error(with_comma, cause)
        mark = _COMMA
    words = [cell.translate(mark.standard) for cell in cells]
    numbers = np.fromiter(map(float, words), np.float64, len(words))
    if not np.isfinite(numbers).all():
        raise error(int(np.isinf(numbers).argmax()), "is not a finite float64")
    return words, numbers


# ---- Times

# With a space for each mark between the day, the month and the year.
_DAY_FORMATS = (
    *("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y"),
    *("%d %b %Y", "%d %b %y", "%b %d %Y", "%d %B %Y", "%B %d %Y"),
)
_DAY_AND_CLOCK = re.compile(r"(.*?\d)(?:[ ,T]++(\d\d?:.*+))?")
_CLOCK = re.compile(r"(\d\d?)(:[\d:.,]++)\s*+(?:([AP])M)?\s*+(.*)")


def to_timestamp(text: str) -> datetime:
    """ISO 8601, or as GDAL and BigQuery write it: 2024/05/01 08:00+00, 2024-05-01 08:00 UTC."""
    return datetime.fromisoformat(text.upper().replace(" UTC", "Z").replace("/", "-"))


def read_times(cells: Sequence[str | None], time_format: str | None = None) -> list[Values]:
    """Each way to read the cells as datetimes, with None for an empty one.

    There are two ways if every day could be a month, as in 04/03/2024. There is none if some cell
    is no time, or if only some have a time zone.
    """
    readings = []
    for times in _readings([cell for cell in cells if cell], time_format):
        if len({zone is None for zone in {moment.tzinfo for moment in times}}) == 1:
            readings.append(np.full(len(cells), None))
            given = np.fromiter(map(bool, cells), np.bool_, len(cells))
            readings[-1][given] = np.fromiter(times, object, len(times))
    return readings


def _readings(cells: list[str], time_format: str | None) -> list[list[datetime]]:
    with suppress(ValueError, re.error):
        if time_format:
            return [list(map(cache(lambda cell: datetime.strptime(cell, time_format)), cells))]
    with suppress(ValueError):
        return [list(map(datetime.fromisoformat, cells))]
    # Days and times of day repeat, so each is parsed once.
    if time_format or not all(parts := list(map(_DAY_AND_CLOCK.fullmatch, cells))):
        return []
    days = [found[1] for found in parts if found]
    readings: list[list[datetime]] = []
    with suppress(ValueError):
        clocks = list(map(cache(_clock), (found[2] for found in parts if found)))
        for day_format in _DAY_FORMATS:
            with suppress(ValueError):
                dates = {day: _day(day, day_format) for day in set(days)}
                times = list(map(datetime.combine, map(dates.__getitem__, days), clocks))
                readings += [times] * (times not in readings)
    return readings


def _day(text: str, day_format: str) -> date:
    if "." in text and day_format.startswith("%m"):  # No country writes 12.31.2024.
        raise ValueError
    return datetime.strptime(" ".join(re.findall(r"\w+", text)), day_format).date()


def _clock(text: str | None) -> time:
    if not (found := _CLOCK.fullmatch((text or "0:00").upper().replace("UTC", "Z"))):
        raise ValueError
    hour, rest, half, zone = found.groups()
    hours = int(hour) % 12 + 12 * (half == "P") if half else int(hour)
    return time.fromisoformat(f"{hours:02}{rest}{zone}")


# ---- Titles, comments and captions. They are told from data by what they hold.

# What people put around and between points. A dash is no minus where it joins two brackets, and
# a tilde does not mean "about" where it follows a number.
PUNCTUATION = re.compile(
    r"(?:[)\]]\s*+[-–—]++\s*+[(\[]|(?<![-=])[-=]++>|(?<=[\d)\]])~"
    r'|[\s,;|│"()\[\]{}<>→⟶↔])++'
)

# A type in WKT, up to its coordinates. "Point (north)" is only a name.
WKT = (
    r"(?i:(?:SRID\s*+=[-\d\s]*+;\s*+)?"
    r"(?:MULTI|GEOMETRY|CIRCULAR|COMPOUND|CURVE|POLYHEDRAL)?"
    r"(?:POINT|LINESTRING|LINEARRING|POLYGON|TRIANGLE|TIN|COLLECTION|STRING|CURVE|SURFACE)"
    r"\s*+Z?M?\s*+(?=EMPTY\b|\([\s(]*+(?:[-+−.\d]|$|EMPTY|NAN?\b|[a-z]{5,20}[\sZM]*+(?:\(|EMPTY))))"
)
# A byte order, a type in that order, and at least a count.
HEX_WKB = (
    r"(?i:(?:\\x|0x)?(?:01(?!00)[0-9a-f]{2}0[0-9ab]00[02468ace]0"
    r"|00[02468ace]0000[0-9ab](?!00)[0-9a-f]{2})(?:[0-9a-f]{2}){4,}+)"
)
# A spreadsheet's #VALUE! or #N/A, in any language.
SHEET_ERROR = re.compile(r"#(?:[A-ZА-Я¡¿/0]{3,12}[!?]|N/?[ADV]\b)")
# The number of rows, as a database's shell prints it below them.
FOOTER = re.compile(r"[(\[]?(\d++) rows?\b[\w\s().\]]*+")

_COUNT = re.compile(r"\s*+(\d++)[\s,;]*+")
_GEOMETRY = re.compile(rf"\b{WKT}|(?<!\w){HEX_WKB}")


def is_comment(line: str) -> bool:
    return line.lstrip(' \t"').startswith("#")


def holds_data(line: str, *, amid_words: bool = True) -> bool:
    """Whether it has a geometry, a spreadsheet's error, mostly numbers, or four amid words."""
    if _GEOMETRY.search(line) or SHEET_ERROR.search(line):
        return True
    words = [word for word in PUNCTUATION.split(line.replace("−", "-").lstrip('"# \t')) if word]
    numbers = sum(map(is_number, words))
    if not amid_words:
        return numbers == len(words) > 1
    return numbers >= 4 or 2 * numbers > len(words)


class Notes:
    """The lines of one file that were passed over."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._nouns = Counter[str]()
        self._doubts: dict[int, str] = {}
        self._counts: dict[int, str] = {}

    def add(self, line: int, text: str, noun: str = "title", *, may_be_data: bool = False) -> None:
        if count := _COUNT.fullmatch(text) or FOOTER.fullmatch(text):
            self._counts[line] = count[1]
        elif may_be_data:
            self._doubts[line] = f"{quoted(text)} may be a damaged row; mend it, or remove it"
        elif not is_comment(text):
            self._nouns[noun] += 1
        elif holds_data(text):
            self._nouns["commented-out line"] += 1

    def skipped(self) -> tuple[Skipped, ...]:
        return tuple(Skipped(amount, noun) for noun, amount in self._nouns.items())

    def unread(self, rows: int) -> tuple[str, ...]:
        """The lines that may be data, and those that state another count than that of the rows."""
        found = f"but the file has {counted(rows, 'row')}; if none is missing, mend the count"
        causes = self._doubts | {
            line: f"this counts {stated:.20}, {found}"
            for line, stated in self._counts.items()
            if stated.lstrip("0") != str(rows).lstrip("0")
        }
        return tuple(str(error_at(self._name, line, causes[line])) for line in sorted(causes))
