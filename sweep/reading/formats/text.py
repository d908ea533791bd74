"""What the text formats share: numbers, times and geometries as people type them."""

import math
import re
import struct
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time
from functools import cache, partial
from itertools import takewhile

import numpy as np
import orjson

from sweep.model.arrays import Floats
from sweep.model.errors import error_at
from sweep.model.features import ErrorFor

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


def _number_pattern(mark: str, grouping: str) -> re.Pattern[str]:
    """Numbers as a spreadsheet writes them, with this decimal mark and thousands separator."""
    whole = rf"[1-9]\d{{0,2}}(?:[{grouping}{_GROUPING_SPACES}]\d{{3}})+|\d+"
    return re.compile(rf"[-+−]?(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?", re.A)


_WITH_POINT, _WITH_COMMA = _number_pattern(".", ","), _number_pattern(",", ".")


def is_decimal(cell: str) -> bool:
    return bool(_WITH_POINT.fullmatch(cell) or _WITH_COMMA.fullmatch(cell)) and cell[-1] != ","


def is_value(cell: str) -> bool:
    """A number, finite or not, or a word that stands for none."""
    return is_decimal(cell) or is_number(cell) or (cell in MISSING and cell != "")


def to_numbers(cells: list[str], decimal_comma: bool, error: ErrorFor) -> tuple[list[str], Floats]:
    """The cells as Python writes numbers, and their values. All have one decimal mark.

    `decimal_comma` settles the case where every comma could be either, as in 1,250.
    """
    # For each decimal mark, the first cell that does not fit it.
    point, comma = (
        len(list(takewhile(pattern.fullmatch, cells))) for pattern in (_WITH_POINT, _WITH_COMMA)
    )
    if (at := max(point, comma)) < len(cells):
        mixed = "has another decimal mark than the numbers before it"
        raise error(at, mixed if is_decimal(cells[at]) else fault_of(cells[at]) or mixed)
    text = ";".join(cells)
    if "," in text and point == comma and not decimal_comma:
        cause = "may have a decimal comma or a thousands separator; save it with neither"
        raise error(text.count(";", 0, text.index(",")), cause)
    mark, grouping = ",." if "," in text and comma == len(cells) else ".,"
    text = text.translate(str.maketrans(f"{mark}−;", ".-,", grouping + _GROUPING_SPACES))
    numbers = listed_numbers(text.encode()) if cells else np.empty(0)
    if not np.isfinite(numbers).all():
        raise error(int(np.isinf(numbers).argmax()), "is not a finite float64")
    return text.split(","), numbers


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


def read_times(cells: Sequence[str], time_format: str | None = None) -> list[list[datetime]]:
    """Each way to read the cells as datetimes.

    There are two ways if every day could be a month, as in 04/03/2024. There is none if some cell
    is no time, or if only some have a time zone.
    """
    readings: list[list[datetime]] = []
    with suppress(ValueError, re.error):
        if time_format:
            readings = [list(map(cache(lambda cell: datetime.strptime(cell, time_format)), cells))]
        else:
            readings = [list(map(datetime.fromisoformat, cells))]
    if not (readings or time_format):
        # Days and times of day repeat, so each is parsed once.
        parts = [found.groups() for found in map(_DAY_AND_CLOCK.fullmatch, cells) if found]
        clock_of = cache(_clock)
        for day_format in _DAY_FORMATS if len(parts) == len(cells) else ():
            with suppress(ValueError):
                day_of = cache(partial(_day, day_format))
                times = [datetime.combine(day_of(day), clock_of(clock)) for day, clock in parts]
                readings += [times] * (times not in readings)
    return [times for times in readings if len({time.tzinfo is None for time in times}) == 1]


def _day(day_format: str, text: str) -> date:
    if "." in text and day_format.startswith("%m"):  # No country writes 12.31.2024.
        raise ValueError
    return datetime.strptime(" ".join(re.findall(r"\w+", text)), day_format).date()


def _clock(text: str | None) -> time:
    if not (found := _CLOCK.fullmatch((text or "0:00").upper().replace("UTC", "Z"))):
        raise ValueError
    hour, rest, half, zone = found.groups()
    hours = int(hour) % 12 + 12 * (half == "P") if half else int(hour)
    return time.fromisoformat(f"{hours:02}{rest}{zone}")


# ---- What geometry looks like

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
