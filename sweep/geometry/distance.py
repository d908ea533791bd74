"""How close a segment comes to a point or to a cell of a grid, in integers."""

from sweep.geometry.integers import scaled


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
