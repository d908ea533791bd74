"""`assert_agrees`: the cross-check as one line in a test."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any

from sweep.model.errors import InputError
from sweep.model.numbers import Reading
from sweep.reading.objects import as_segments
from sweep.testing import suites
from sweep.testing.examples import Examples, choose_examples
from sweep.testing.reports import report, shrunk
from sweep.testing.routines import Function
from sweep.testing.runner import Counterexample, Results


def assert_agrees(
    routine: Callable[..., Any],
    source: Any = None,
    *,
    answers: str | None = None,
    kinds: str | Iterable[str] | None = None,
    numbers: Reading = "binary",
    tolerance: float = 1e-9,
    families: str | Iterable[str] | None = None,
    integers: tuple[int, int] | None = None,
    points: bool = True,
    examples: int = 300,
    seed: int = 0,
    time_limit: float = 5,
    bounds: tuple[float, float] | None = None,
    seeds: int = 1,
) -> None:
    """Raise AssertionError, with a shrunk input, unless a routine agrees with sweep.

    routine: takes a list of segments ((x1, y1), (x2, y2)); or one pair, as 2 segments, 4 points
        or 8 numbers.
    source: segments to try it on, in place of made examples.
    answers: "points", "pairs", "count" or "any"; by default told from a plain input.
    kinds: those that it must find; it may find the others.
    tolerance: how far a point may be off, as a part of the largest coordinate.
    families: the sorts of hard input to make; by default all.
    integers: (lowest, highest), to give it only whole numbers in that range.
    points: whether it is given segments of length zero.
    time_limit: the seconds that one call may take.
    bounds: (lowest, highest), to give it only floats in that range.
    seeds: how many consecutive seeds to run, from `seed` on, each with that many examples.

    Raises InputError if it gives answers that cannot be read, and none that is wrong.
    """
    __tracebackhide__ = True
    if not callable(routine):
        raise InputError(f"the routine must be a function, not a {type(routine).__name__}")
    if min(examples, seeds) < 1 or not time_limit > 0:
        raise InputError("examples, seeds and time_limit must be above zero")
    allowed = choose_examples(families, integers, points, bounds)
    kinds = kinds if kinds is None or isinstance(kinds, str) else ",".join(sorted(kinds))
    function = Function(routine, time_limit)
    paths = None if source is None else allowed.checked(as_segments(source))
    suite = suites.for_routine(function, allowed, numbers, answers, kinds, tolerance)
    results = Results(suite.checks)
    made = suite.run(examples, range(seed, seed + seeds))
    unread = ""
    for batch in made if paths is None else [[suite.run_on("source", paths)]]:
        for found in map(shrunk, results.add(batch)):
            if not found.failure.wrong:
                unread = f":\n{report(found)}"
                continue
            rules = {"answers": answers, "kinds": kinds, "numbers": numbers, "tolerance": tolerance}
            line = regression_line(found, allowed, rules)
            raise AssertionError(f"{report(found)}\nAs a regression test:\n  {line}")
    results.refuse_if_unread(unread)


def regression_line(found: Counterexample, examples: Examples, keywords: dict[str, Any]) -> str:
    """A call of `assert_agrees` that tries just this input."""
    name = found.check.subject.rpartition(":")[2]
    defaults = inspect.signature(assert_agrees).parameters
    ranges = {"integers": examples.integers, "bounds": examples.bounds}
    words = [
        name if name.replace(".", "").isidentifier() else "routine",
        repr(examples.as_given(examples.loose(found.paths))),
        *(
            f"{key}={value!r}"
            for key, value in (keywords | ranges).items()
            if value != defaults[key].default
        ),
    ]
    return f"sweep.testing.assert_agrees({', '.join(words)})"
