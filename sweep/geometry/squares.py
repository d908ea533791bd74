"""Whether a segment meets a square around a point, in integers."""

from sweep.geometry.integers import scaled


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
