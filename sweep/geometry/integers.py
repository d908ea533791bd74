"""Geometry in unbounded integers: the last word wherever floats cannot be sure."""

from functools import lru_cache
from typing import Final

_WHOLE_LIMIT: Final = 9007199254740992.0  # 2**53: below it, both readings agree on whole numbers


def ratio(value: float, decimal: bool) -> tuple[int, int]:
    """The number that a float stands for, over a power of ten (decimal) or of two (binary)."""
    if abs(value) < _WHOLE_LIMIT:
        whole = int(value)
        if float(whole) == value:
            return whole, 1
    return _decimal_ratio(value) if decimal else value.as_integer_ratio()


@lru_cache(maxsize=4096)
def _decimal_ratio(value: float) -> tuple[int, int]:
    digits, _, exponent = repr(value).partition("e")
    whole, _, fraction = digits.partition(".")
    power = int(exponent or "0") - len(fraction)
    numerator = int(whole + fraction)
    return (numerator * 10**power, 1) if power >= 0 else (numerator, 10**-power)


def scaled(a: float, b: float, c: float, d: float, decimal: bool) -> tuple[int, int, int, int, int]:
    """Four numerators, then their common denominator."""
    an, ad = ratio(a, decimal)
    bn, bd = ratio(b, decimal)
    cn, cd = ratio(c, decimal)
    dn, dd = ratio(d, decimal)
    # Among powers of one base, the largest is a multiple of the others.
    scale = max(max(ad, bd), max(cd, dd))
    return an * (scale // ad), bn * (scale // bd), cn * (scale // cd), dn * (scale // dd), scale


def compare_ratios(a: tuple[int, int], b: tuple[int, int]) -> int:
    """The sign of a − b, for positive denominators."""
    return compare(a[0] * b[1], b[0] * a[1])


def compare(a: int, b: int) -> int:
    return 0 if a == b else 1 if a > b else -1
