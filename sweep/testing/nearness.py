"""Whether a routine's point is near enough to the true one. Whether a pair meets has no slack."""

import numpy as np

from sweep.queries.pair import classify
from sweep.testing.oracle import Point


def strays(points: list[Point], targets: list[Point], slack: float) -> list[Point]:
    """The points that have no target within the slack, in x and in y."""
    xs, ys = np.array(sorted(t for t in targets if np.isfinite(t).all())).reshape(-1, 2).T.copy()

    def near_a_target(x: float, y: float) -> bool:
        column = ys[np.searchsorted(xs, x - slack) : np.searchsorted(xs, x + slack, "right")]
        return bool(((y - slack <= column) & (column <= y + slack)).any())

    return [point for point in points if not near_a_target(*point)]


def on_stretch(point: Point, start: Point, end: Point, slack: float) -> bool:
    """Whether the square of the slack round the point reaches the stretch, by a diagonal."""
    x, y = point
    diagonals = [((x - slack, y - rise), (x + slack, y + rise)) for rise in (slack, -slack)]
    return not strays([point], [start, end], slack) or any(
        np.isfinite(diagonal).all() and classify(diagonal, (start, end)).point
        for diagonal in diagonals
    )
