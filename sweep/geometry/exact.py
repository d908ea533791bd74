"""Crossings, as fractions and correctly rounded; and exact distances from a segment.

A crossing is rounded in floats alone wherever a bound proves it, since integers take some twenty
times as long. docs/internals/exactness.md derives the bounds. There and here, u is 2**-53.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Final

from sweep.geometry.predicates import (
    Segment,
    between,
    cross_error,
    quotient,
    ratio,
    scaled,
)
from sweep.model.numbers import ExactPoint
from sweep.model.scene import Scene

UNSURE: Final = float("nan")

_SPLITTER: Final = 134217729.0  # 2**27 + 1
_ALL_WHOLE: Final = 2.0**52  # every float from here on is a whole number
_SMALLEST: Final = 2.0**-200  # between these, nothing below overflows or underflows enough to count
_LARGEST: Final = 2.0**200
_RESIDUAL_ERROR: Final = 2.0**-96  # 1024u²
_SIXTEEN_U: Final = 2.0**-49
_MARGIN: Final = 2.0**-40
_SMALLEST_NORMAL: Final = 2.0**-1022


def crossing_parameter(
    x1: int, y1: int, x2: int, y2: int, x3: int, y3: int, x4: int, y4: int
) -> tuple[int, int]:
    """The t at which P1 + t·(P2 − P1) is on the line through P3 and P4: (q×s) / (r×s).

    Returns a numerator and a denominator, which is zero for parallel lines and else positive.
    Scaling every x, or every y, by one factor leaves t as it is.
    """
    sx, sy = x4 - x3, y4 - y3
    along, cross = (x3 - x1) * sy - (y3 - y1) * sx, (x2 - x1) * sy - (y2 - y1) * sx
    return (-along, -cross) if cross < 0 else (along, cross)


def exact_crossing(a: Segment, b: Segment) -> tuple[tuple[int, int], tuple[int, int]]:
    """x and y where two lines cross, each as a numerator and a positive denominator."""
    x1, x2, x3, x4, x_scale = scaled(a.x1, a.x2, b.x1, b.x2, a.decimal)
    y1, y2, y3, y4, y_scale = scaled(a.y1, a.y2, b.y1, b.y2, a.decimal)
    along, cross = crossing_parameter(x1, y1, x2, y2, x3, y3, x4, y4)
    x, y = x1 * cross + along * (x2 - x1), y1 * cross + along * (y2 - y1)
    return (x, cross * x_scale), (y, cross * y_scale)


def crossing_of(scene: Scene, members: Sequence[int]) -> ExactPoint:
    """The exact point that these segments cross at."""
    rows = scene.segments.coordinates_at(members).tolist()
    lines = [between(row[0], row[1], row[2], row[3], scene.decimal) for row in rows]
    first = next(line for line in lines if not line.is_point())
    x, y = exact_crossing(first, next(line for line in lines if first.turn(line) != 0))
    return Fraction(*x), Fraction(*y)


def rounded_crossing(a: Segment, b: Segment) -> tuple[float, float]:
    """Where two segments that are not parallel meet, correctly rounded."""
    x, y = crossing_in_floats(a, b)
    # Along an axis, a coordinate is one of the input's.
    x = a.x1 if a.x1 == a.x2 else b.x1 if b.x1 == b.x2 else x
    y = a.y1 if a.y1 == a.y2 else b.y1 if b.y1 == b.y2 else y
    if math.isnan(x) or math.isnan(y):
        exact_x, exact_y = exact_crossing(a, b)
        return quotient(exact_x), quotient(exact_y)
    return x, y


def x_before_crossing(a: Segment, b: Segment) -> float:
    """A float that is not right of the rounded crossing of two segments, and far cheaper.

    The crossing is at t = |q×s| / |r×s| along a, so a's `error` is taken off t's numerator and
    added to its denominator. Reading and rounding then move x by under 10u·(|x1| + |x2|).
    """
    rx, ry, sx, sy = a.x2 - a.x1, a.y2 - a.y1, b.x2 - b.x1, b.y2 - b.y1
    error = a.error
    t = (abs((b.x1 - a.x1) * sy - (b.y1 - a.y1) * sx) - error) / (abs(rx * sy - ry * sx) + error)
    if t > 0.0:  # which it is not, if anything overflowed
        return a.x1 + t * rx - (_SIXTEEN_U * (abs(a.x1) + abs(a.x2)) + _SMALLEST_NORMAL)
    return a.x1


def crossing_in_floats(a: Segment, b: Segment) -> tuple[float, float]:
    """Where the lines of a and b cross. A coordinate that floats cannot prove is UNSURE.

    Guess the point, measure in double length how far it is off each line, and step back onto
    both. The lines are straight, so that one step is exact but for its own rounding.
    """
    rx, ry, sx, sy = a.x2 - a.x1, a.y2 - a.y1, b.x2 - b.x1, b.y2 - b.y1
    run, rise = abs(rx) + abs(sx), abs(ry) + abs(sy)
    wide = abs(a.x1) + abs(a.x2) + abs(b.x1) + abs(b.x2)
    tall = abs(a.y1) + abs(a.y2) + abs(b.y1) + abs(b.y2)
    cross = rx * sy - ry * sx
    slack = cross_error(wide, tall, run, rise)
    if not (_SMALLEST < wide < _LARGEST and _SMALLEST < tall < _LARGEST and abs(cross) > 2 * slack):
        return UNSURE, UNSURE
    t = min(max(((b.x1 - a.x1) * sy - (b.y1 - a.y1) * sx) / cross, 0.0), 1.0)
    x, y = a.x1 + t * rx, a.y1 + t * ry
    wide += abs(x)
    tall += abs(y)
    off_a, off_b = _residual(a, x, y), _residual(b, x, y)
    step_x, step_y = (off_b * rx - off_a * sx) / cross, (off_b * ry - off_a * sy) / cross
    # A step is a quotient. Its numerator suffers from the residuals' noise and from the error
    # in r and s, and its denominator is off by `slack`. The 4 covers that shortfall and rounding.
    noise = _RESIDUAL_ERROR * wide * tall
    drift = _SIXTEEN_U * (abs(off_a) + abs(off_b) + noise)
    gain = 4 / abs(cross)
    return (
        _certain_sum(x, step_x, (noise * run + drift * wide + abs(step_x) * slack) * gain),
        _certain_sum(y, step_y, (noise * rise + drift * tall + abs(step_y) * slack) * gain),
    )


def _certain_sum(guess: float, step: float, error: float) -> float:
    """Rounding keeps order: if both ends of an interval round alike, so does all between."""
    low = guess + (step - error)
    return low if low == guess + (step + error) else UNSURE


def _residual(segment: Segment, x: float, y: float) -> float:
    """r × (point − start), to within 82u²·wide·tall plus 3u of itself."""
    rx, rx_low = _difference(segment.x2, segment.x1)
    ry, ry_low = _difference(segment.y2, segment.y1)
    qx, qx_low = _difference(x, segment.x1)
    qy, qy_low = _difference(y, segment.y1)
    if segment.decimal:
        if not segment.has_excess:
            _measure_excess(segment)
        rx_low += segment.x2_excess - segment.x1_excess
        ry_low += segment.y2_excess - segment.y1_excess
        qx_low -= segment.x1_excess
        qy_low -= segment.y1_excess
    left, left_low = _product(rx, qy)
    right, right_low = _product(ry, qx)
    mixed = (rx * qy_low + rx_low * qy) - (ry * qx_low + ry_low * qx)
    return (left - right) + ((left_low - right_low) + mixed)


def _measure_excess(segment: Segment) -> None:
    segment.x1_excess = decimal_excess(segment.x1)
    segment.y1_excess = decimal_excess(segment.y1)
    segment.x2_excess = decimal_excess(segment.x2)
    segment.y2_excess = decimal_excess(segment.y2)
    segment.has_excess = True


def decimal_excess(value: float) -> float:
    """A float's shortest decimal minus the float, to within 4u²·|value| (or one subnormal).

    The shortest decimal is the nearest one of 15, 16 or 17 digits: the first that rounds back.
    """
    size = abs(value)
    if 1e-5 <= size < 1e15:
        scale = 1.0  # stays within 1e22, so it is exact
        while size * scale < 1e9:  # most of the way in long strides
            scale *= 1e5
        while size * scale < 1e14:
            scale *= 10.0
        for _digits in range(15, 18):
            high, low = _product(size, scale)
            rest = _past_whole(high) + low
            rest = _past_whole(rest) if rest >= 0.0 else -_past_whole(-rest)
            excess = -rest / scale
            if size + excess * (1.0 - _MARGIN) == size:
                # At an exact tie, as float32 values often give, this and repr both go to even.
                decided = abs(rest) < 0.5 - _MARGIN or low == 0.0 or high >= _ALL_WHOLE
                if decided and size + excess * (1.0 + _MARGIN) == size:
                    return excess if value > 0.0 else -excess
                break  # too near a tie to call
            scale *= 10.0
    numerator, denominator = ratio(value, True)
    binary_numerator, binary_denominator = ratio(value, False)
    gap = numerator * binary_denominator - binary_numerator * denominator
    return quotient((gap, denominator * binary_denominator))


def _past_whole(value: float) -> float:
    """value ≥ 0 minus the nearest whole number, exactly."""
    return 0.0 if value >= _ALL_WHOLE else value - ((value + _ALL_WHOLE) - _ALL_WHOLE)


def _difference(a: float, b: float) -> tuple[float, float]:
    """a − b exactly, as its rounded value and the rest (Knuth's two-sum)."""
    high = a - b
    b_seen = a - high
    return high, (a - (high + b_seen)) + (b_seen - b)


def _product(a: float, b: float) -> tuple[float, float]:
    """a·b exactly, as its rounded value and the rest (Dekker's product)."""
    high = a * b
    a_top, b_top = _top_half(a), _top_half(b)
    a_rest, b_rest = a - a_top, b - b_top
    return high, ((a_top * b_top - high) + a_top * b_rest + a_rest * b_top) + a_rest * b_rest


def _top_half(value: float) -> float:
    spread = _SPLITTER * value
    return spread - (spread - value)


# ---- Distances


def nearest_on(
    x1: float, y1: float, x2: float, y2: float, x: float, y: float, decimal: bool
) -> tuple[int, int, int]:
    """The step from (x, y) to the segment's nearest point: two numerators and a denominator."""
    ax, bx, px, _, x_scale = scaled(x1, x2, x, 0.0, decimal)
    ay, by, py, _, y_scale = scaled(y1, y2, y, 0.0, decimal)
    scale = max(x_scale, y_scale)
    x_lift, y_lift = scale // x_scale, scale // y_scale
    rx, ry = (bx - ax) * x_lift, (by - ay) * y_lift
    qx, qy = (ax - px) * x_lift, (ay - py) * y_lift
    along, length = -(qx * rx + qy * ry), rx * rx + ry * ry
    if along <= 0:
        return qx, qy, scale
    if along >= length:
        return qx + rx, qy + ry, scale
    return qx * length + along * rx, qy * length + along * ry, scale * length


def line_enters_cell(
    x1: float,
    y1: float,
    x2: float,
    y2: float,
    column: int,
    row: int,
    size: tuple[int, int],
    decimal: bool,
) -> bool:
    """Whether a line meets the square of side size[0] / size[1] around (column, row) · size.

    The square holds its left and bottom sides, and so just one corner.
    """
    ax, ay, bx, by, scale = scaled(x1, y1, x2, y2, decimal)
    rx, ry = bx - ax, by - ay
    # In units of 1 / (2 · scale · size[1]), where everything is whole.
    half, lift = size[0] * scale, 2 * size[1]
    off_centre = rx * (2 * row * half - ay * lift) - ry * (2 * column * half - ax * lift)
    return abs(off_centre) < (abs(rx) + abs(ry)) * half or off_centre == (rx - ry) * half


def comes_within(
    x1: float,
    y1: float,
    x2: float,
    y2: float,
    x: float,
    y: float,
    reach: tuple[int, int],
    decimal: bool,
) -> bool:
    """Whether a point of the segment is within reach[0] / reach[1] of (x, y), in x and in y."""
    ax, bx, px, _, x_scale = scaled(x1, x2, x, 0.0, decimal)
    ay, by, py, _, y_scale = scaled(y1, y2, y, 0.0, decimal)
    # From the point, in units of 1 / (x_scale · y_scale · reach[1]), where everything is whole.
    x_lift, y_lift, half = y_scale * reach[1], x_scale * reach[1], reach[0] * x_scale * y_scale
    ax, bx, ay, by = (ax - px) * x_lift, (bx - px) * x_lift, (ay - py) * y_lift, (by - py) * y_lift
    if min(ax, bx) > half or max(ax, bx) < -half or min(ay, by) > half or max(ay, by) < -half:
        return False
    return abs(ax * by - ay * bx) <= (abs(bx - ax) + abs(by - ay)) * half
