"""`repr` for whole arrays of numbers. One by one, it would take most of a writer's time."""

import numpy as np

from sweep.model.arrays import Bools, Floats, Ints, Lists

# Within these, `repr` writes no exponent, and the power of ten is itself a float.
_SMALLEST, _LARGEST = 1e-4, 1e15
_POWERS = np.array([float(10**exponent) for exponent in range(22)])
_FOUR_DIGITS = np.frombuffer(b"%04d" * 10_000 % tuple(range(10_000)), np.uint32)


def naturals(lists: Lists, separator: str) -> list[str]:
    """Each row of natural numbers, joined. No row is empty."""
    values = lists.values
    width = len(str(values.max()))
    rows = np.zeros((len(values), width + len(separator)), np.uint8)
    for column in reversed(range(width)):
        rest = values // 10
        shown = (values > 0) | (column == width - 1)
        rows[:, column] = (values - 10 * rest + ord("0")) * shown
        values = rest
    rows[:, width:] = list(separator.encode())
    rows[lists.offsets[1:] - 1, width:] = list(b"\n".ljust(len(separator), b"\0"))
    return rows.tobytes().translate(None, b"\0").decode().splitlines()


def shortest(values: Floats, *, point: bool) -> list[str]:
    """Each float's shortest decimal. Without `point`, a whole number drops its ".0".

    A float is scaled by a power of ten to have 17 digits before its point. Its shortest decimal
    is then the nearest multiple of 100, else of 10, else of 1, within half of its spacing. That
    half lies between 0.55 and 11.2, so a whole number always is, and two multiples of 100 never
    are. Every step is exact, and what is out of range or tied is left to `repr`.
    """
    sizes = np.abs(values)
    usual = (sizes >= _SMALLEST) & (sizes < _LARGEST)
    sizes = np.where(usual, sizes, 1.0)
    exponents = np.floor(np.log10(sizes)).astype(np.int64)
    digits, sure = _digits(sizes, _POWERS[16 - exponents])
    texts = _spell(digits, exponents, values < 0, point)
    others = np.flatnonzero(~(usual & sure))
    for place, value in zip(others.tolist(), values[others].tolist(), strict=True):
        texts[place] = repr(value) if point else repr(value).removesuffix(".0")
    return texts


def _digits(sizes: Floats, scales: Floats) -> tuple[Ints, Bools]:
    # Dekker's product: sizes * scales is just product + error, and product is a whole number.
    product = sizes * scales
    (a, b), (c, d) = _halves(sizes), _halves(scales)
    error = a * c - product + a * d + b * c + b * d
    whole = product.astype(np.int64) + np.floor(error).astype(np.int64)
    # The fraction is a multiple of 2**-46, so its sum with a number below 100 is exact.
    fraction = error - np.floor(error)
    reach = np.spacing(sizes) / 2 * scales
    # Next to a power of ten, log10 may be off by one.
    digits, sure = whole, whole >= 10**16
    for step in (1, 10, 100):
        below = whole // step * step
        down = (whole - below) + fraction
        up = step - down
        distance = np.minimum(down, up)
        digits = np.where(distance < reach, below + step * (up < down), digits)
        sure &= (distance != reach) & (up != down)
    return digits, sure & (digits < 10**17)


def _halves(values: Floats) -> tuple[Floats, Floats]:
    spread = values * (2.0**27 + 1)
    high = spread - (spread - values)
    return high, values - high


def _spell(digits: Ints, exponents: Ints, negative: Bools, point: bool) -> list[str]:
    """Each number is a row of characters, padded with spaces. Its 17 digits start in column 7."""
    groups = [digits // 10**power % 10_000 for power in (16, 12, 8, 4, 0)]
    rows = np.full((len(digits), 7), _FOUR_DIGITS[0])
    rows[:, 1:6] = _FOUR_DIGITS[np.column_stack(groups)]
    characters = rows.view(np.uint8)
    last = 23 - (characters[:, 23:6:-1] != ord("0")).argmax(axis=1)
    units = 7 + exponents
    # The digits up to the units move one column left, which makes room for the point.
    first = np.minimum(units, 7) - 1
    last = np.where(last > units, last, units + (1 if point else -1))
    columns = np.arange(28, dtype=np.int8)
    moved = np.roll(characters.ravel(), -1).reshape(-1, 28)
    np.copyto(characters, moved, where=columns < units.astype(np.int8)[:, None])
    characters[np.arange(len(digits)), units] = ord(".")
    outside = (columns < first.astype(np.int8)[:, None]) | (columns > last.astype(np.int8)[:, None])
    np.copyto(characters, ord(" "), where=outside)
    characters[negative, first[negative] - 1] = ord("-")
    return characters.tobytes().decode().split()
