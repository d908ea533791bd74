"""The sweep's state after each event, recorded by a visitor on the real loop."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, overload

from sweep.core import Sweep, Visitor
from sweep.core.status import ActiveSegment
from sweep.engine.finding import whole_job
from sweep.geometry.cases import case_of
from sweep.model.errors import InputError
from sweep.model.kinds import KINDS, Case, Kind
from sweep.model.numbers import Point, Reading
from sweep.model.segments import Segments
from sweep.queries.query import Query, build_scene


@dataclass(frozen=True)
class Step:
    """One event, and the state of the sweep just after it."""

    event: Literal["vertex", "crossing"]
    x: float
    y: float
    status: tuple[int, ...]
    """The segments on the sweep line, from the bottom up. Those that overlap ascend."""
    tests: tuple[tuple[int, int, Case | None], ...]
    """Lower, upper and case for each pair that became neighbours. None: their boxes are apart."""
    queue: tuple[Point, ...]
    """The crossings that are waiting, in sweep order."""
    found: tuple[Kind, ...]

    def __str__(self) -> str:
        lines = [
            f"{self.event} {_place((self.x, self.y))}",
            f"  status  {' '.join(map(str, self.status)) or 'empty'}",
        ]
        for lower, upper, case in self.tests:
            verdict = "boxes apart" if case is None else f"case {case.value}, {case.name}"
            lines.append(f"  test    {lower} and {upper}: {verdict}")
        if self.queue:
            lines.append(f"  queue   {' '.join(map(_place, self.queue))}")
        if self.found:
            lines.append(f"  found   {', '.join(self.found)}")
        return "\n".join(lines)


class Trace(Sequence[Step]):
    """One `Step` for each event, in sweep order. It prints as `sweep trace` does."""

    def __init__(self, _steps: list[Step], _segments: Segments) -> None:
        self._steps = _steps
        self._segments = _segments

    def __len__(self) -> int:
        return len(self._steps)

    def __iter__(self) -> Iterator[Step]:
        return iter(self._steps)

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> list[Step]: ...
    def __getitem__(self, index: int | slice) -> Step | list[Step]:
        return self._steps[index]

    def __repr__(self) -> str:
        return f"<Trace: {len(self):,} steps>"

    def __str__(self) -> str:
        return "\n".join(f"{number}. {step}" for number, step in enumerate(self, 1))


def traced_segments(trace: Trace) -> Segments:
    return trace._segments


def _place(point: Point) -> str:
    return f"({', '.join(repr(value).removesuffix('.0') for value in point)})"


# Each step lists the whole status, so a trace grows with the product of these two.
MOST_SEGMENTS = 500
MOST_STEPS = 5_000
_WAY_OUT = "trace a smaller piece of it, or use find"


def trace(source: Any, *, numbers: Reading | None = None, plane: bool = False) -> Trace:
    """One step for each event of the sweep that `intersections` runs on this source."""
    scene = build_scene(source, None, Query(numbers=numbers, plane=plane))
    if (size := len(scene.segments)) > MOST_SEGMENTS:
        limit = f"a trace takes at most {MOST_SEGMENTS:,} segments"
        raise InputError(f"{limit}, but the input has {size:,}; {_WAY_OUT}")
    observer, steps = _Observer(), list[Step]()
    sweep = Sweep(whole_job(scene), observer)
    while True:
        sweep.advance(1)
        kinds = sweep.findings.take().columns.kinds.tolist()
        if sweep.finished:
            return Trace(steps, scene.segments)
        if len(steps) == MOST_STEPS:
            limit = f"a trace has at most {MOST_STEPS:,} steps"
            raise InputError(f"{limit}, but the input has more vertices and crossings; {_WAY_OUT}")
        steps.append(
            Step(
                "crossing" if observer.at_crossing else "vertex",
                *observer.point,
                tuple(segment for bundle in sweep.status() for segment in bundle),
                tuple(observer.tests),
                tuple(sweep.loop.crossings.points()),
                tuple(KINDS[kind] for kind in kinds),
            )
        )


class _Observer(Visitor):
    """Notes the latest event's point, and the pairs that it made neighbours."""

    def __init__(self) -> None:
        self.point = (0.0, 0.0)
        self.at_crossing = False
        self.tests: list[tuple[int, int, Case | None]] = []
        self._were_neighbours: list[set[int]] = []

    def before_event(
        self, x: float, y: float, at_vertex: bool, below: ActiveSegment, above: ActiveSegment
    ) -> None:
        self.point, self.at_crossing, self.tests = (x, y), not at_vertex, []
        run = [below, *_between(below, above), above]
        self._were_neighbours = [{lower.row, upper.row} for lower, upper in pairwise(run)]

    def new_neighbours(self, lower: ActiveSegment, upper: ActiveSegment, case: int | None) -> None:
        # The loop also tests a segment that merely passes a vertex against its old neighbours.
        if {lower.row, upper.row} not in self._were_neighbours:
            self.tests.append((lower.row, upper.row, None if case is None else Case(case)))

    def after_event(self, below: ActiveSegment, above: ActiveSegment) -> None:
        """Segments that leave the point side by side were only tested for overlap: add those."""
        leaving = _between(below, above)
        for lower, upper in pairwise(leaving):
            self.new_neighbours(lower, upper, case_of(lower, upper))
        height = {segment.row: place for place, segment in enumerate(leaving)}
        self.tests.sort(key=lambda test: height.get(test[1], len(leaving)))


def _between(below: ActiveSegment, above: ActiveSegment) -> list[ActiveSegment]:
    bundles, bundle = [], below.above
    while bundle is not above:
        bundles.append(bundle)
        bundle = bundle.above
    return bundles
