"""Exact crossings as fractions, and exact distances from a segment to a point or a square."""

from collections.abc import Sequence
from fractions import Fraction

from sweep.geometry.integers import scaled
from sweep.geometry.segment import Segment, between
from sweep.model.numbers import ExactPoint
from sweep.model.scene import Scene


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
