"""The hard families as Hypothesis strategies, for people's own properties.

All three take these:
    families: the sorts of hard input to draw from; by default all those of small inputs.
    integers: (lowest, highest), for only whole numbers in that range.
    bounds: (lowest, highest), for floats in that range.
    points: whether a segment may have length zero.
    general_position: no vertical, no two ends with one x, no end on another segment, and no three
        segments through a point.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Any, TypeVar

from sweep.model.errors import InputError, require
from sweep.model.kinds import Case
from sweep.model.numbers import Reading, check_reading
from sweep.testing import oracle
from sweep.testing.families import MOST_PATHS, Points, Roll, make_path, pick
from sweep.testing.inputs import Inputs, Segment, choose_inputs
from sweep.testing.oracle import Paths, Point

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

T = TypeVar("T")


def segments(
    *,
    families: str | Iterable[str] | None = None,
    integers: tuple[int, int] | None = None,
    bounds: tuple[float, float] | None = None,
    points: bool = True,
    general_position: bool = False,
) -> "SearchStrategy[list[Segment]]":
    """Lists of segments ((x1, y1), (x2, y2))."""
    inputs = choose_inputs(families, integers, points, bounds, general_position, large=False)

    drawn = _lists(inputs, lambda _, vertices: [next(vertices), next(vertices)])
    return drawn.map(lambda paths: inputs.as_given(inputs.loose(inputs.fit(paths))))


def paths(
    *,
    families: str | Iterable[str] | None = None,
    integers: tuple[int, int] | None = None,
    bounds: tuple[float, float] | None = None,
    points: bool = True,
    general_position: bool = False,
) -> "SearchStrategy[list[list[Point]]]":
    """Lists of paths, each a list of (x, y): open, closed, or doubling back."""
    inputs = choose_inputs(families, integers, points, bounds, general_position, large=False)
    kind = int if integers else float

    def as_given(drawn: Paths) -> list[list[Point]]:
        drawn = inputs.fit(drawn)
        if not points:
            drawn = [[point for point, _ in groupby(path)] for path in drawn]
        return [[(kind(x), kind(y)) for x, y in path] for path in drawn if points or len(path) > 1]

    return _lists(inputs, make_path).map(as_given)


def pairs(
    case: Case | int | None = None,
    *,
    numbers: Reading = "binary",
    families: str | Iterable[str] | None = None,
    integers: tuple[int, int] | None = None,
    bounds: tuple[float, float] | None = None,
    points: bool = True,
    general_position: bool = False,
) -> "SearchStrategy[tuple[Segment, Segment]]":
    """Two segments that are in one of the five cases, in the given reading; by default in any."""
    if case not in (None, *Case):
        raise InputError(f"case must be a sweep.Case, or 1 to 5, not {case!r}")
    if general_position and case == Case.COLLINEAR_OVERLAPPING:
        raise InputError("no two segments in general position are in case 1")
    inputs = choose_inputs(families, integers, points, bounds, general_position, large=False)
    reading = "binary" if integers else check_reading(numbers)

    def make(roll: Roll, _: object) -> tuple[Segment, Segment] | None:
        wanted = case or roll(1 + general_position, 5)
        vertices = inputs.vertices(pick(roll, inputs.families), roll)
        for _ in range(4):
            figures = list(_figures(*(next(vertices) for _ in range(4))))
            start = roll(0, len(figures) - 1)
            for figure in figures[start:] + figures[:start]:
                finite = all(math.isfinite(value) for point in figure for value in point)
                pair = [figure[:2], figure[2:]]
                if finite and not (integers and inputs.objection(pair)):
                    found = inputs.loose(inputs.fit(pair))
                    exact = [[oracle.exact_point(end, reading) for end in each] for each in found]
                    if len(found) == 2 and oracle.classify(exact[0], exact[1]).case == wanted:
                        first, second = inputs.as_given(found)
                        return first, second
        return None

    found: Any = _strategy(make).filter(bool)
    return found  # type: ignore[no-any-return]


def _figures(p: Point, q: Point, r: Point, s: Point) -> Iterator[tuple[Point, ...]]:
    """Ways to make two segments of four points. Chance alone would seldom line them up."""

    def along(start: Point, times: float) -> Point:
        return start[0] + times * (q[0] - p[0]), start[1] + times * (q[1] - p[1])

    yield from [(p, q, r, s), (p, r, q, s), (p, s, q, r), (p, q, q, r), (p, q, along(p, 0.5), r)]
    yield from [(p, q, r, along(r, 1)), (p, q, along(p, 2), along(p, 3))]
    yield from [(p, along(p, 2), q, along(p, 3)), (p, q, along(p, 2), q), (p, q, q, p)]
    for axis in (0, 1):
        a, b, c, d = sorted(point[axis] for point in (p, q, r, s))
        for first, second in (p, p), (p, r):
            ends = [(a, first[1 - axis]), (b, first[1 - axis])]
            ends += [(c, second[1 - axis]), (d, second[1 - axis])]
            yield tuple((y, x) if axis else (x, y) for x, y in ends)


def _lists(inputs: Inputs, one: Callable[[Roll, Points], list[Point]]) -> "SearchStrategy[Paths]":
    """Hypothesis makes the list, so that it can drop and swap the items as it shrinks."""
    st = require("hypothesis.strategies", "testing", "a strategy")

    def make(roll: Roll, draw: Any) -> Paths:
        vertices = inputs.vertices(pick(roll, inputs.families), roll)
        next(vertices), next(vertices)  # the family rolls its settings here, outside any item
        item = _strategy(lambda *_: one(roll, vertices))
        paths: Paths = draw(st.lists(item, max_size=MOST_PATHS))
        return paths

    return _strategy(make)


def _strategy(make: Callable[[Roll, Any], T]) -> "SearchStrategy[T]":
    """The lowest roll is always the simplest choice, which is how Hypothesis shrinks."""
    st = require("hypothesis.strategies", "testing", "a strategy")

    def hard_input(draw: Any) -> T:
        return make(lambda low, high: draw(st.integers(low, high)), draw)

    strategy: SearchStrategy[T] = st.composite(hard_input)()
    return strategy
