"""Starting a sweep at a strip's left border."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby

from sweep.core.bundles import ActiveSegment, BySlope
from sweep.core.findings import inherited_key
from sweep.core.junction import Junction
from sweep.core.loop import Loop
from sweep.geometry.integers import ratio, scaled
from sweep.geometry.rounding import quotient
from sweep.geometry.segment import Segment


def enter_strip(loop: Loop, first: int, border: float) -> Iterator[bool]:
    """Skip to the vertex at position `first`, with the status that the border's events expect.

    That takes seconds where the status is tall, so it says between its steps that it is not done.
    """
    vertices = loop.vertices
    entering: list[ActiveSegment] = []
    while vertices.position < first:
        while vertices.starting:
            entering.append(vertices.take())
        vertices.pop()
    if not entering:
        return
    yield False
    entering = _bottom_up(entering, border)
    yield False
    junction = Junction(loop.reporter.findings)
    junction.begin(border, -math.inf, loop.reporter.findings)
    for segment in entering:
        junction.add(segment)
    junction.bundle()
    entering = list(junction.leaving)
    for bundle in entering:
        # An earlier strip has reported the overlap, and waits to learn its end.
        if bundle.followers is not None and loop.reporter.wants(bundle):
            lowest = min([follower.id for follower in bundle.followers.heap])
            bundle.followers.overlap = inherited_key(min(lowest, bundle.id))
    yield False
    loop.line.restart(entering)


def _bottom_up(segments: list[ActiveSegment], border: float) -> list[ActiveSegment]:
    """Sort segments that start left of x = border by their height just short of it.

    Rounding keeps order, so only heights that round alike need fractions.
    """
    heights = [quotient(_height(segment, border)) for segment in segments]
    ordered: list[ActiveSegment] = []
    for _, rows in groupby(
        sorted(range(len(segments)), key=heights.__getitem__), heights.__getitem__
    ):
        tied = [segments[row] for row in rows]
        if len(tied) > 1:
            # Of those that meet on the border, the steepest comes from lowest down.
            tied.sort(key=BySlope, reverse=True)
            tied.sort(key=lambda segment: Fraction(*_height(segment, border)))
        ordered.extend(tied)
    return ordered


def _height(segment: Segment, border: float) -> tuple[int, int]:
    x1, y1, x2, y2, scale = scaled(segment.x1, segment.y1, segment.x2, segment.y2, segment.decimal)
    x, x_scale = ratio(border, segment.decimal)
    run, rise = x2 - x1, y2 - y1
    return y1 * run * x_scale + (x * scale - x1 * x_scale) * rise, run * scale * x_scale
