"""A failure, shrunk and put into words: the input, both answers, and what was mishandled."""

from collections.abc import Sequence

from sweep.testing.answer_types import INPUT_FORMATS
from sweep.testing.causes import mishandled
from sweep.testing.checker import MISPLACES, OTHER, UNREADABLE, WRONG_ANSWERS, ZERO_LENGTH, Checker
from sweep.testing.comparisons import Failure, coordinates, with_brute_force
from sweep.testing.oracle import Paths, Point, Scene
from sweep.testing.routines import ENDS_PYTHON, HANGS, Program
from sweep.testing.runner import Counterexample
from sweep.testing.shrinking import shrink
from sweep.testing.tables import markdown as markdown

# Shrinking a routine's input ends when this much work is done. The unit is a pair of segments,
# since a simple routine tries them all. It is not a time, so that the result is always the same.
_BUDGET = 150_000
_COST_OF_A_CALL, _COST_OF_A_PROGRAM = 40, 500
# Among more than a few segments, most of the time goes on the pairs that meet.
_COST_OF_A_CONTACT, _FEW = 20, 12
_COST_OF_FAILURE = {HANGS: 37_500, ENDS_PYTHON: 15_000}
# An input with more paths than this is a user's file, which is cut down whatever that costs.
_LARGEST_MADE = 200

_HINTS = {
    ZERO_LENGTH: "to leave such segments out: --no-points, or points=False",
    MISPLACES: "to allow points farther off: --tolerance, or tolerance=",
    UNREADABLE: 'the forms that are read are under "What it may answer" in the manual',
    HANGS: "to allow more time: --time-limit, or time_limit=",
}


def shrunk(example: Counterexample) -> Counterexample:
    check, failure, paths = example
    checker = check.compare if isinstance(check.compare, Checker) else None
    work, cost_of_a_pair = 0, 1
    if checker and _FEW < len(paths) <= _LARGEST_MADE:
        meeting = len(Scene(paths, check.numbers).shared)
        cost_of_a_pair += _COST_OF_A_CONTACT * 2 * meeting // len(paths) ** 2

    def still_fails(paths: Paths) -> bool:
        nonlocal failure, work
        if checker and not checker.examples.allow(paths):
            return False
        found = check.compare(paths, check.numbers)
        if checker:
            work += _COST_OF_A_PROGRAM if isinstance(checker.routine, Program) else _COST_OF_A_CALL
            if len(paths) <= _LARGEST_MADE:
                work += len(paths) ** 2 // 2 * (cost_of_a_pair if len(paths) > _FEW else 1)
            work += max((_COST_OF_FAILURE.get(each.summary, 0) for each in found), default=0)
        same = next((each for each in found if _alike(each, failure)), None)
        failure = same or failure
        return same is not None

    paths = shrink(paths, still_fails, lambda: work < _BUDGET)
    return Counterexample(check, failure, checker.examples.loose(paths) if checker else paths)


def _alike(new: Failure, old: Failure) -> bool:
    """A missed touch must stay a missed touch as it shrinks."""
    same_column = new.column == old.column or (old.column == OTHER and new.column != ZERO_LENGTH)
    return new.summary == old.summary and same_column


def report(example: Counterexample) -> str:
    check, failure, paths = example
    lines = [*map(_wkt, paths), *failure.detail.splitlines()]
    if isinstance(checker := check.compare, Checker):
        has_a_cause = failure.wrong and not checker.wrong_on_plain_input
        if has_a_cause and (cause := mishandled(example, checker)):
            lines.append(f"mishandled: {cause}")
        if failure.summary in WRONG_ANSWERS and not checker.routine.takes_a_pair:
            lines.append(f"its answer was read as: {checker.answers}")
        if isinstance(checker.routine, Program):
            given = checker.examples.as_given(checker.examples.loose(paths))
            sent = " / ".join(checker.routine.input_for(given).splitlines())
            lines.append(f"its input: {sent}")
            if not checker.examples.integers and ("." in sent or "e" in sent):
                lines.append("if it reads only whole numbers, give --integers LOW:HIGH")
        if checker.wrong_on_plain_input:
            hint = f"; {INPUT_FORMATS}" if isinstance(checker.routine, Program) else ""
            lines.append(f"it is wrong on a plain crossing too{hint}")
        lines += [_HINTS[key] for key in (failure.column, failure.summary) if key in _HINTS]
    right = "sweep, and the brute force agrees"
    if with_brute_force(paths, check.numbers):
        right = "the brute force; sweep is wrong here"
    title = f"{check.subject} {failure.summary} ({check.numbers} reading):"
    return "\n  ".join([title, *lines, f"right: {right}"])


def _wkt(path: Sequence[Point]) -> str:
    return f"{'LINESTRING' if len(path) > 1 else 'POINT'} ({', '.join(map(coordinates, path))})"
