"""The hard families as Hypothesis strategies, for people's own properties.

All three take these:
    families: the sorts of hard input to draw from; by default all those of small inputs.
    integers: (lowest, highest), for only whole numbers in that range.
    bounds: (lowest, highest), for floats in that range.
    points: whether a segment may have length zero.
    general_position: no vertical, no two ends with one x, no end on another segment, and no three
        segments through a point.
"""

from collections.abc import Callable, Iterable
from itertools import groupby
from typing import TYPE_CHECKING, Any, TypeVar, cast

from sweep.model.errors import InputError, require
from sweep.model.kinds import Case
from sweep.model.numbers import Reading, check_reading
from sweep.testing.families import MOST_PATHS, Points, Roll, make_path, pick
from sweep.testing.inputs import Inputs, Segment, case_and_kind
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
    inputs = Inputs(families, integers, points, bounds, general_position, large=False)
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
    inputs = Inputs(families, integers, points, bounds, general_position, large=False)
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
    inputs = Inputs(families, integers, points, bounds, general_position, large=False)
    reading = "binary" if integers else check_reading(numbers)

    def make(roll: Roll, _: object) -> tuple[Segment, ...] | None:
        wanted = case or roll(1 + general_position, 5)
        vertices = inputs.vertices(pick(roll, inputs.families), roll)
        for _ in range(4):
            pairs = inputs.pairs(*(next(vertices) for _ in range(4)))
            if fitting := [each for each in pairs if case_and_kind(each, reading)[0] == wanted]:
                return tuple(inputs.as_given(pick(roll, fitting)))
        return None

    return cast("SearchStrategy[Any]", _strategy(make).filter(bool))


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

    return cast("SearchStrategy[T]", st.composite(hard_input)())
