"""One job's sweep: where the loop starts, pauses and stops. The loop knows nothing of strips."""

import gc
import math
import threading
from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby
from typing import Final, final

from sweep.core.events import CrossingQueue, VertexQueue
from sweep.core.findings import Findings
from sweep.core.job import Job
from sweep.core.loop import Loop, Visitor
from sweep.core.status import ActiveSegment, Stack, Status
from sweep.geometry.cases import COLLINEAR_OVERLAPPING, BySlope, case_of
from sweep.geometry.predicates import Segment, quotient, ratio, scaled

_BUCKETS_FOR_A_SEGMENT: Final = 32
_MOST_BUCKETS: Final = 1 << 16


@final
class Sweep:
    def __init__(self, job: Job, visitor: Visitor | None = None) -> None:
        vertices = VertexQueue(job)
        (left, right), (bottom, top) = vertices.usual_x, vertices.usual_y
        # Each group passes over all the buckets, so many groups get few.
        buckets = _BUCKETS_FOR_A_SEGMENT * len(job.coordinates) // vertices.group_count()
        crossings = CrossingQueue(left, right, min(buckets + 1, _MOST_BUCKETS))
        self.findings: Final = Findings(job)
        self.loop: Final = Loop(vertices, crossings, Status(bottom, top), self.findings, visitor)
        self.finished = False
        self._entering: Final = _enter_strip(self.loop, job)

    def advance(self, work: int) -> None:
        """Handle up to `work` events, or fewer if they list much."""
        # The garbage collector would walk a growing status over and over, and find nothing.
        # Its switch is the whole process's, so it is left alone where another thread could notice.
        pauses_collector = gc.isenabled() and threading.active_count() == 1
        try:
            if pauses_collector:
                gc.disable()
            if next(self._entering, True):
                self.finished = self.loop.run(work)
        finally:
            if pauses_collector:
                gc.enable()

    def skip_group(self, group: int) -> None:
        """Leave this group for the next one, if the sweep is still in it."""
        position = self.loop.vertices.after_group(group)
        if position > self.loop.vertices.position:
            self.loop.restart([])
            self.loop.vertices.go_to(position)

    def status(self) -> list[list[int]]:
        """The rows of each bundle on the sweep line, from the bottom up."""
        bundles: list[list[int]] = []
        bundle = self.loop.status.floor.above
        while bundle is not self.loop.status.ceiling:
            bundles.append(sorted([segment.row for segment in bundle.members()]))
            bundle = bundle.above
        return bundles

    def progress(self) -> float:
        vertices = self.loop.vertices
        return 1.0 if vertices.is_empty() else float(vertices.position) / float(vertices.count)


def _enter_strip(loop: Loop, job: Job) -> Iterator[bool]:
    """Skip the vertices left of the strip, and put what crosses its border on the sweep line.

    That can take seconds, so it yields False between its steps, to let the caller see a Ctrl-C.
    """
    vertices, started, border = loop.vertices, Stack(), job.left
    if border == -math.inf or not vertices.count:
        return
    second_group = vertices.after_group(0 if job.groups is None else int(job.groups.min()))
    while vertices.position < second_group and vertices.x < border:
        vertices.start_all(started)
        vertices.pop()
    yield False
    entering = _bottom_up([started.items[index] for index in range(started.size)], border)
    yield False
    entering = _bundled(entering)
    for bundle in entering:
        loop.findings.inherit_overlap(bundle)
    yield False
    loop.restart(entering)


def _bundled(segments: list[ActiveSegment]) -> list[ActiveSegment]:
    bundles: list[ActiveSegment] = []
    for segment in segments:
        if bundles and case_of(bundles[-1], segment) == COLLINEAR_OVERLAPPING:
            bundles[-1] = bundles[-1].joined_by(segment)
        else:
            bundles.append(segment)
    return bundles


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
