"""The order in which segments reach a strip's left border."""

from fractions import Fraction
from itertools import groupby

from sweep.geometry.integers import ratio, scaled
from sweep.geometry.rounding import quotient
from sweep.geometry.segment import Segment


def bottom_up(segments: list[Segment], border: float) -> list[Segment]:
    """Sort segments that start left of x = border by their height just short of it.

    Rounding keeps order, so only heights that round alike need fractions.
    """
    heights = [quotient(_height(segment, border)) for segment in segments]
    ordered: list[Segment] = []
    for _, rows in groupby(
        sorted(range(len(segments)), key=heights.__getitem__), heights.__getitem__
    ):
        tied = [segments[row] for row in rows]
        if len(tied) > 1:
            # Of those that meet on the border, the steepest comes from lowest down.
            tied.sort(reverse=True)
            tied.sort(key=lambda segment: Fraction(*_height(segment, border)))
        ordered.extend(tied)
    return ordered


def _height(segment: Segment, border: float) -> tuple[int, int]:
    x1, y1, x2, y2, scale = scaled(segment.x1, segment.y1, segment.x2, segment.y2, segment.decimal)
    x, x_scale = ratio(border, segment.decimal)
    run, rise = x2 - x1, y2 - y1
    return y1 * run * x_scale + (x * scale - x1 * x_scale) * rise, run * scale * x_scale
