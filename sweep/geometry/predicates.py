"""A segment, and the exact questions that it answers.

Each is the sign of a cross product: in floats where a bound proves it, and else in integers.
"""

import math
from functools import lru_cache
from typing import Final

from mypy_extensions import i64

_EIGHT_U: Final = 2.0**-50  # u = 2**-53 is the relative error of one rounding
_TINY: Final = 2.0**-1020  # u·_TINY covers the absolute error of two subnormals
_SMALL: Final = 2.0**25
_ROUNDER: Final = 1.5 * 2.0**52  # adding it rounds to a whole number
_WHOLE_LIMIT: Final = 9007199254740992.0  # 2**53: below it, both readings agree on whole numbers


class Segment:
    """Runs from its smaller end (x1, y1) to its larger, by x and then y.

    So a vertical is just the steepest segment, and "left" and "right" mean smaller and larger.
    """

    def __init__(self, x1: float, y1: float, x2: float, y2: float, decimal: bool) -> None:
        self.x1 = x1
        self.y1 = y1
        self.x2 = x2
        self.y2 = y2
        self.bottom = y1 if y1 < y2 else y2
        self.top = y1 if y1 > y2 else y2
        self.error = math.inf  # a `box_error` around all that it is compared with, if one is known
        self.decimal = decimal
        # Each coordinate's decimal minus its float, once exact.py has needed them.
        self.has_excess = False
        self.x1_excess = 0.0
        self.y1_excess = 0.0
        self.x2_excess = 0.0
        self.y2_excess = 0.0

    def move(self, x1: float, y1: float, x2: float, y2: float) -> None:
        """Become another segment, which is cheaper than making one."""
        self.x1, self.y1, self.x2, self.y2 = x1, y1, x2, y2
        self.bottom = y1 if y1 < y2 else y2
        self.top = y1 if y1 > y2 else y2
        self.has_excess = False

    def copy(self) -> "Segment":
        return Segment(self.x1, self.y1, self.x2, self.y2, self.decimal)

    def side(self, x: float, y: float) -> i64:
        """1 if the point is above the segment's line, -1 if below, and 0 if on it."""
        return self._sign_towards(self.x1, self.y1, x, y)

    def contains(self, x: float, y: float) -> bool:
        """Whether a point is on the segment. It must lie between the ends in sweep order."""
        return self.bottom <= y and y <= self.top and self.side(x, y) == 0

    def passes_over(self, x: float, y: float) -> bool:
        """Whether a point is below the segment. It must lie between the ends in sweep order."""
        return y < self.bottom or (y < self.top and self.side(x, y) < 0)

    def turn(self, other: "Segment") -> i64:
        """The sign of r×s: 1 if the other is steeper, -1 if less steep, and 0 if parallel."""
        return self._sign_towards(other.x1, other.y1, other.x2, other.y2)

    def _sign_towards(self, cx: float, cy: float, dx: float, dy: float) -> i64:
        cross = (self.x2 - self.x1) * (dy - cy) - (self.y2 - self.y1) * (dx - cx)
        if abs(cross) > self.error:
            return 2 * i64(cross > 0.0) - 1
        return cross_sign(self.x1, self.y1, self.x2, self.y2, cx, cy, dx, dy, self.decimal)

    def starts_at(self, x: float, y: float) -> bool:
        return self.x1 == x and self.y1 == y

    def ends_at(self, x: float, y: float) -> bool:
        return self.x2 == x and self.y2 == y

    def ends_before(self, x: float, y: float) -> bool:
        return self.x2 < x or (self.x2 == x and self.y2 < y)

    def is_point(self) -> bool:
        return self.ends_at(self.x1, self.y1)


def between(x1: float, y1: float, x2: float, y2: float, decimal: bool) -> Segment:
    """The segment between two points given in either order."""
    if x2 < x1 or (x2 == x1 and y2 < y1):
        return Segment(x2, y2, x1, y1, decimal)
    return Segment(x1, y1, x2, y2, decimal)


def cross_error(wide: float, tall: float, run: float, rise: float) -> float:
    """A bound on the error of rx·sy − ry·sx in floats, in either reading.

    `wide` sums |x| over the four points, and `run` is |rx| + |sx|; `tall` and `rise` are the
    same for y. A decimal lies within u·|x| of its float and a subtraction adds as much, so rx
    and sx are off by 2u·wide at most. That moves the result by 2u·(wide·rise + tall·run)
    + 8u²·wide·tall, and its own three roundings by 2u·wide·rise. 8u leaves room for the
    roundings here. If a product overflows, so does the bound, and no comparison passes.
    """
    wide += _TINY
    tall += _TINY
    return (wide * (rise + _EIGHT_U * tall) + tall * run) * _EIGHT_U + _TINY


def box_error(left: float, bottom: float, right: float, top: float) -> float:
    """A `cross_error` that holds for any four points in a box: it grows with each argument."""
    wide, tall = 4 * max(abs(left), abs(right)), 4 * max(abs(bottom), abs(top))
    return cross_error(wide, tall, 2 * (right - left), 2 * (top - bottom))


def cross_sign(
    ax: float,
    ay: float,
    bx: float,
    by: float,
    cx: float,
    cy: float,
    dx: float,
    dy: float,
    decimal: bool,
) -> i64:
    """The exact sign of (b − a) × (d − c)."""
    rx, ry, sx, sy = bx - ax, by - ay, dx - cx, dy - cy
    cross = rx * sy - ry * sx
    error = cross_error(
        abs(ax) + abs(bx) + abs(cx) + abs(dx),
        abs(ay) + abs(by) + abs(cy) + abs(dy),
        abs(rx) + abs(sx),
        abs(ry) + abs(sy),
    )
    if cross > error:
        return 1
    if cross < -error:
        return -1
    return _exact_sign(ax, ay, bx, by, cx, cy, dx, dy, decimal)


def _exact_sign(
    ax: float,
    ay: float,
    bx: float,
    by: float,
    cx: float,
    cy: float,
    dx: float,
    dy: float,
    decimal: bool,
) -> i64:
    """The sign where the error bound cannot settle it.

    This is a function of its own so that the C compiler can inline the short cross_sign.
    """
    rx, ry, sx, sy = bx - ax, by - ay, dx - cx, dy - cy
    # Both readings keep the order of floats, so the sign of a difference is always right.
    if rx == 0.0 or sy == 0.0:
        return -_sign_of_product(ry, sx)
    if ry == 0.0 or sx == 0.0:
        return _sign_of_product(rx, sy)
    if ax == cx and ay == cy and bx == dx and by == dy:
        return 0
    if _is_small_whole(ax, ay) and _is_small_whole(bx, by):  # noqa: SIM102
        if _is_small_whole(cx, cy) and _is_small_whole(dx, dy):
            return _sign_of_product(rx * sy - ry * sx, 1.0)
    x1, x2, x3, x4, _ = scaled(ax, bx, cx, dx, decimal)
    y1, y2, y3, y4, _ = scaled(ay, by, cy, dy, decimal)
    return compare((x2 - x1) * (y4 - y3), (y2 - y1) * (x4 - x3))


def _is_small_whole(x: float, y: float) -> bool:
    """Among such points every product fits in 52 bits, so floats make no error at all."""
    return (
        abs(x) + abs(y) < _SMALL and x + _ROUNDER - _ROUNDER == x and y + _ROUNDER - _ROUNDER == y
    )


def _sign_of_product(a: float, b: float) -> i64:
    if a == 0.0 or b == 0.0:
        return 0
    return 1 if (a > 0.0) == (b > 0.0) else -1


def apart(a: float, b: float, c: float, d: float) -> bool:
    """Whether a and b are both under c and d, or both over. A NaN makes it false."""
    return (a < c and a < d and b < c and b < d) or (a > c and a > d and b > c and b > d)


# ---- Unbounded integers: the last word wherever floats cannot be sure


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


def quotient(fraction: tuple[int, int]) -> float:
    """Correctly rounded. mypyc's own `/` would round each large operand to a float first."""
    return fraction[0].__truediv__(fraction[1])


def flaw_in_arithmetic() -> str | None:
    """Checks what the error bounds rest on: each operation is rounded once, and by itself."""
    # Parsed, so that a C compiler cannot work the answers out ahead, by better rules than its own.
    one, last_bit, small = float.fromhex("1"), float.fromhex("1p-52"), float.fromhex("1p-27")
    # The exact sum lies just past a tie, by less than an x87 register can hold. Rounded there
    # first, it becomes the tie and then goes down; kept there, it is no float at all.
    if (one + (last_bit / 2 + last_bit * 2.0**-40)) - one != last_bit:
        return "does not round a sum straight to 64 bits, as with x87 instructions"
    # The product is 1 − 2**-54, which rounds to 1.
    if (one + small) * (one - small) - one != 0.0:
        return "does not round a product before it adds, as with fused multiply-add"
    return None
