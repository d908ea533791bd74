"""Reading what a routine returns or prints. Each function gives None for what it cannot read."""

import math
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np

from sweep.testing.oracle import Point
from sweep.testing.routines import Printed

# Not the digit of a name such as x1.
_NUMBER = re.compile(
    r"(?<![\w.])[-+]?(?:\d+/\d+|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|(?:nan|inf|infinity)\b)", re.I
)
_NO = re.compile(
    r"\b(?:no|none|not|non|false|null|nil|undefined|empty|parallel|disjoint)\b|n't|\bno[nt]?_", re.I
)
_YES = re.compile(r"\b(?:yes|true|intersect|overlap|meet|cross|touch|infinite)", re.I)
_DEEPEST = 8


def as_any(answer: Any) -> bool | None:
    """Whether it says that there is an intersection."""
    if answer is None or isinstance(answer, int | np.integer | np.bool_):
        return bool(answer)
    if not isinstance(answer, Printed):
        return None
    if numbers := _NUMBER.findall(answer):
        return {("1",): True, ("0",): False, ("-1",): False}.get(tuple(numbers))
    return False if _NO.search(answer) else True if _YES.search(answer) else None


def as_count(answer: Any) -> int | None:
    if isinstance(answer, Printed):
        numbers = _NUMBER.findall(answer)
        if not numbers and as_any(answer) is False:
            return 0
        return int(numbers[0]) if re.fullmatch(r"-?\d{1,99}", " ".join(numbers)) else None
    whole = isinstance(answer, Real) and not isinstance(answer, bool) and answer % 1 == 0
    return int(float(answer)) if whole else None


def as_points(answer: Any) -> list[Point] | None:
    """A stretch gives its two ends."""
    try:
        return _printed_points(answer) if isinstance(answer, Printed) else _points(answer, 0)
    except (TypeError, ValueError, ArithmeticError):
        return None


def as_pairs(answer: Any, first: int) -> set[tuple[int, int]] | None:
    """Positions counted from `first`. Order, repeats and a segment with itself do not matter."""
    points = as_points(answer)
    if points is None or any(value % 1 != 0 for point in points for value in point):
        return None
    return {(int(min(pair)) - first, int(max(pair)) - first) for pair in points if len({*pair}) > 1}


def rounding_of(answer: Any) -> float:
    """How far printing may have moved a number, where all have equally many decimals."""
    numbers = _NUMBER.findall(answer) if isinstance(answer, Printed) else []
    places = {len(found[1]) for each in numbers if (found := re.search(r"\.(\d+)$", each))}
    return 0.5 * 10.0 ** -min(places) if len(places) == 1 and min(places) >= 2 else 0.0


def _printed_points(text: Printed) -> list[Point] | None:
    rows = [numbers for line in text.splitlines() if (numbers := _NUMBER.findall(line))]
    if not rows:
        return [] if not text.strip(" \t\r\n[]{}()") or as_any(text) is False else None
    words = [word for row in rows for word in row]
    # A count may lead, as it does in the input.
    counts = (len(rows) - 1, (len(words) - 1) / 2, -1 if len(words) == 1 else math.nan)
    if len(words) % 2 and len(rows[0]) == 1 and _number(words[0]) in counts:
        words = words[1:]
    values = list(map(_number, words))
    return list(zip(values[::2], values[1::2], strict=True))


def _number(word: str) -> float:
    return float(Fraction(word)) if "/" in word else float(word)


def _points(answer: Any, depth: int) -> list[Point]:
    if answer is None or (answer is False and not depth):
        return []
    if shape := getattr(answer, "__geo_interface__", None):
        answer = shape.get("coordinates", getattr(answer, "geoms", ()))
    elif hasattr(answer, "x") and hasattr(answer, "y"):
        answer = answer.x, answer.y
    elif isinstance(answer, complex):
        answer = answer.real, answer.imag
    if isinstance(answer, str | bytes) or not isinstance(answer, Iterable) or depth > _DEEPEST:
        raise TypeError
    items = list(answer.keys() if isinstance(answer, Mapping) else answer)
    if len(items) in (2, 4) and all(isinstance(item, Real | Decimal) for item in items):
        return list(zip(map(float, items[::2]), map(float, items[1::2]), strict=True))
    return [point for item in items for point in _points(item, depth + 1)]
