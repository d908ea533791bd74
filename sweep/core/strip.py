"""The order in which segments reach a strip's left border."""

from fractions import Fraction

from sweep.core.integers import ratio, scaled
from sweep.core.segment import Segment


def bottom_up(segments: list[Segment], border: float) -> list[Segment]:
    """Sort segments that start left of x = border by their height just short of it."""

    def height_and_fall(segment: Segment) -> tuple[Fraction, Fraction]:
        x1, y1, x2, y2, scale = scaled(
            segment.x1, segment.y1, segment.x2, segment.y2, segment.decimal
        )
        x, x_scale = ratio(border, segment.decimal)
        run, rise = x2 - x1, y2 - y1
        height = y1 * run * x_scale + (x * scale - x1 * x_scale) * rise
        return Fraction(height, run * scale * x_scale), Fraction(-rise, run)

    return sorted(segments, key=height_and_fall)
