"""The two readings of a float, and which Python numbers survive them."""

import math
import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any, Literal, TypeAlias

import numpy as np

from sweep.model.arrays import Floats
from sweep.model.errors import InputError

Reading: TypeAlias = Literal["decimal", "binary"]
READINGS: tuple[Reading, ...] = ("decimal", "binary")

# For each reading that would change some input number, the message that refuses it.
Misreadings: TypeAlias = dict[Reading, str]

Point: TypeAlias = tuple[float, float]
ExactPoint: TypeAlias = tuple[Fraction, Fraction]

# Both readings hold every whole number up to here.
WHOLE_LIMIT = 2.0**53
_WHOLE = re.compile(r"[-+]?[0-9]+")


def exact(value: float, numbers: Reading) -> Fraction:
    """The number that a float stands for."""
    return Fraction(repr(float(value))) if numbers == "decimal" else Fraction(value)


def exact_point(point: Point, numbers: Reading) -> ExactPoint:
    return exact(point[0], numbers), exact(point[1], numbers)


def rounded(point: ExactPoint) -> Point:
    return float(point[0]), float(point[1])


def check_reading(numbers: Reading) -> Reading:
    if numbers not in READINGS:
        raise InputError(f"numbers must be 'decimal' or 'binary', not {numbers!r}")
    return numbers


def to_floats(values: Any, misreadings: Misreadings, expected: str) -> Floats:
    """Nested Python numbers as finite floats, noting the readings that would change one."""
    values = getattr(values, "coords", values)  # a Shapely line
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"the rows differ in length, but {expected}") from None
    if array.dtype.kind in "iuf" and array.dtype.itemsize <= 8:
        floats = array.astype(np.float64, copy=False)
        # NumPy rounds a large int in silence, so those are looked at one by one.
        were_floats = isinstance(values, np.ndarray) and array.dtype.kind == "f"
        doubtful = ~(np.abs(floats) < (math.inf if were_floats else WHOLE_LIMIT))
        if not np.count_nonzero(doubtful):
            return floats
        floats = floats.copy()
    else:
        floats, doubtful = np.empty(array.shape), np.ones(array.shape, np.bool_)
    items = values if isinstance(values, np.ndarray) else np.asarray(values, dtype=object)
    for index in map(tuple, np.argwhere(doubtful).tolist()):
        try:
            floats[index] = _to_float(items.item(index), misreadings)
        except InputError as error:
            raise InputError(f"{error} (at {list(index)})" if index else str(error)) from None
    return floats


def _to_float(value: Any, misreadings: Misreadings) -> float:
    if not isinstance(value, Real | Decimal):
        raise InputError(f"{value!r:.60} is not a number")
    try:
        nearest = float(value)
    except (OverflowError, ValueError):
        raise InputError(f"a coordinate of type {type(value).__name__} fits no float64") from None
    if not math.isfinite(nearest):
        raise InputError(f"{value} is not a finite float64")
    if not isinstance(value, float | np.float32 | np.float16):
        meant: Any = value.item() if isinstance(value, np.integer) else value
        if isinstance(meant, np.longdouble):
            meant = Fraction(*meant.as_integer_ratio())
        for numbers in READINGS:
            if meant != exact(nearest, numbers):
                cause = f"the {numbers} reading would change the {type(value).__name__} {value}"
                misreadings.setdefault(numbers, cause)
    return nearest


def misreadings_of(
    typed: Iterable[tuple[int, str]], error: Callable[[int, str], InputError]
) -> Misreadings:
    """The readings that would change a whole number among these finite ones, each with its place.

    The reading is chosen later, so this refuses only what leaves no choice.
    """
    found: Misreadings = {}
    for place, word in typed:
        shown = f"the whole number {word:.40}" + "…" * (len(word) > 40)
        for numbers in READINGS if _WHOLE.fullmatch(word) else ():
            if numbers not in found and int(word) != exact(float(word), numbers):
                found[numbers] = str(error(place, f"the {numbers} reading would change {shown}"))
        if len(found) == len(READINGS):
            way_out = 'move the origin nearer, or add ".0" to have it rounded'
            raise error(place, f"a float64 would change {shown}; {way_out}")
    return found


def to_length(value: Any, name: str, numbers: Reading) -> Fraction:
    """An option that is a distance: a float goes by the reading, and other numbers as they are."""
    try:
        _to_float(value, {})
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if value < 0:
        raise InputError(f"{name} must not be negative, but is {value}")
    if isinstance(value, Rational):
        # A NumPy integer would stay one inside the Fraction, and overflow there.
        return Fraction(int(value.numerator), int(value.denominator))
    return Fraction(value) if isinstance(value, Decimal) else exact(value, numbers)


def refuse_misread(misreadings: Misreadings, numbers: Reading) -> None:
    if numbers in misreadings:
        other = next((other for other in READINGS if other not in misreadings), None)
        way_out = f"pass numbers={other!r} (--numbers {other})"
        way_out = way_out if other else "round it with float() first"
        raise InputError(f"{misreadings[numbers]}; {way_out}")
