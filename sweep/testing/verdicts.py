"""A fault, shrunk and told: the input, both answers, and what was mishandled."""

from collections.abc import Sequence
from typing import NamedTuple

from sweep.queries.pair import classify
from sweep.testing.comparisons import Difference, coordinates, with_brute_force
from sweep.testing.judge import APART, MISPLACES, OTHER, UNREADABLE, ZERO_LENGTH, Judge, kind_of
from sweep.testing.oracle import Paths, Point
from sweep.testing.routines import HANGS, Program
from sweep.testing.shrinking import shrink
from sweep.testing.trials import SWEEP, Tally, Trial, Witness

# Shrinking ends after this many runs of a program. A hang counts for many.
_MOST_RUNS, _HANG = 300, 75

_HINTS = {
    ZERO_LENGTH: "to leave such segments out: --no-points, or points=False",
    MISPLACES: "to allow points farther off: --tolerance, or tolerance=",
    HANGS: "to allow more time: --time-limit, or time_limit=",
}


class Verdict(NamedTuple):
    paths: Paths
    text: str


def verdict_on(trials: Sequence[Trial], witness: Witness, tally: Tally) -> Verdict:
    trial = trials[witness.trial]
    judge = trial.compare if isinstance(trial.compare, Judge) else None
    paths, difference = _shrunk(trial, judge, witness)
    lines = [*map(_wkt, paths), *difference.detail.splitlines()]
    if judge:
        # What fails to answer on every input mishandles no case in particular.
        answered = difference.fault.endswith("intersection")
        if answered or tally.wrong(witness.trial).total() < tally.inputs.total():
            lines += _mishandled(paths, trial, difference)
        if UNREADABLE in difference.fault:
            lines.append('the forms that are read are under "What it may answer" in the manual')
        elif answered and not judge.routine.takes_a_pair:
            lines.append(f"its answer was read as: {judge.answers}")
        if isinstance(judge.routine, Program):
            given = judge.routine.input_for(judge.examples.as_given(judge.examples.loose(paths)))
            lines.append(f"its input: {' / '.join(given.splitlines())}")
        lines += [
            hint for sign, hint in _HINTS.items() if sign in (difference.fault, difference.topic)
        ]
    right = "the brute force" if trial.suspect == SWEEP else "sweep, and the brute force agrees"
    title = f"{trial.suspect} {difference.fault} ({trial.numbers} reading):"
    return Verdict(paths, "\n  ".join([title, *lines, f"right: {right}"]))


def _shrunk(trial: Trial, judge: Judge | None, witness: Witness) -> tuple[Paths, Difference]:
    shown, runs = witness.difference, 0

    def shows_fault(paths: Paths) -> bool:
        nonlocal shown, runs
        if judge and not judge.examples.allow(paths):
            return False
        paths = judge.examples.loose(paths) if judge else paths
        differences = trial.compare(paths, trial.numbers)
        hangs = any(each.fault == HANGS for each in differences)
        runs += _HANG if hangs else bool(judge and judge.routine.costly)
        same = next((each for each in differences if _alike(each, shown)), None)
        if same is None or (trial.suspect != SWEEP and with_brute_force(paths, trial.numbers)):
            return False
        shown = same
        return True

    paths = shrink(witness.paths, shows_fault, lambda: runs < _MOST_RUNS)
    return judge.examples.loose(paths) if judge else paths, shown


def _alike(new: Difference, old: Difference) -> bool:
    """A missed touch stays one as it shrinks. A failure to answer need not keep its kind."""
    if new.fault != old.fault or (new.topic == ZERO_LENGTH) != (old.topic == ZERO_LENGTH):
        return False
    return new.topic == old.topic or old.topic == OTHER or not old.fault.endswith("intersection")


def _mishandled(paths: Paths, trial: Trial, difference: Difference) -> list[str]:
    if len(paths) != 2:
        return [] if difference.topic in (OTHER, APART) else [f"mishandled: {difference.topic}"]
    pair = classify(paths[0], paths[1], trial.numbers)
    words = [f"case {pair.case.value} ({pair.case.name})", kind_of(pair)]
    if difference.topic == ZERO_LENGTH:
        words.append("with a zero-length segment")
    return [f"mishandled: {', '.join(words)}"]


def _wkt(path: Sequence[Point]) -> str:
    return f"{'LINESTRING' if len(path) > 1 else 'POINT'} ({', '.join(map(coordinates, path))})"
