"""A whole cross-check, from its settings to its report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sweep.model.numbers import Reading
from sweep.testing.asserting import regression_line
from sweep.testing.comparisons import with_brute_force
from sweep.testing.exam import Exam
from sweep.testing.examples import Examples
from sweep.testing.oracle import Paths
from sweep.testing.routines import Function, Program
from sweep.testing.tables import by_family
from sweep.testing.trials import SWEEP, Tally, Trial, run, run_generated
from sweep.testing.verdicts import verdict_on


@dataclass(frozen=True)
class Settings:
    examples: Examples
    paths: Paths | None = None  # in place of examples
    name: str = ""  # of those paths
    candidate: str | None = None
    program: str | None = None
    pair: bool = False
    answers: str | None = None
    kinds: str | None = None
    numbers: Reading | None = None
    tolerance: float = 1e-9
    time_limit: float = 5
    count: int | None = None
    seed: int = 0
    workers: int = 1
    progress: Callable[[float], object] | None = None


class Outcome(NamedTuple):
    text: str
    inputs: int
    wrong: int
    first_fault: Paths | None
    numbers: Reading


def check(settings: Settings) -> Outcome:
    if settings.candidate is not None:
        return _check_routine(Function(settings.candidate, settings.time_limit), settings)
    if settings.program is not None:
        program = Program(settings.program, settings.pair, settings.time_limit)
        return _check_routine(program, settings)
    trials = trials_of_sweep(settings.numbers)
    tally = tally_of(trials, settings)
    columns = {f"sweep wrong, {each.numbers}": tally.wrong(at) for at, each in enumerate(trials)}
    return outcome_of(trials, tally, by_family({"examples": tally.inputs, **columns}))


def trials_of_sweep(numbers: Reading | None) -> list[Trial]:
    readings: list[Reading] = [numbers] if numbers else ["binary", "decimal"]
    return [Trial(SWEEP, each, with_brute_force) for each in readings]


def tally_of(trials: Sequence[Trial], settings: Settings) -> Tally:
    if settings.paths is not None:
        return run(trials, settings.name, [settings.paths])
    made = settings.examples.paths, settings.examples.families, settings.count or 1000
    return run_generated(trials, *made, settings.seed, settings.workers, settings.progress)


def outcome_of(
    trials: Sequence[Trial], tally: Tally, table: str, after: Callable[[Paths], str] | None = None
) -> Outcome:
    witnesses = tally.gravest_first()
    verdicts = [verdict_on(trials, witness, tally) for witness in witnesses]
    texts = [each.text + (after(each.paths) if after else "") for each in verdicts]
    return Outcome(
        "\n\n".join([*texts, table]),
        tally.inputs.total(),
        max(tally.wrong(at).total() for at in range(len(trials))),
        verdicts[0].paths if verdicts else None,
        trials[witnesses[0].trial if witnesses else 0].numbers,
    )


def _check_routine(routine: Function | Program, settings: Settings) -> Outcome:
    numbers = settings.numbers or "binary"
    rules = settings.answers, settings.kinds, settings.tolerance
    exam = Exam(routine, settings.examples, numbers, *rules)
    if settings.paths is not None:
        tally = exam.on(settings.name, settings.paths)
    else:
        count = settings.count or (300 if routine.costly else 1000)
        tally = exam.on_examples(count, settings.seed, settings.workers, settings.progress)
    keywords = dict(
        zip(("answers", "kinds", "tolerance", "numbers"), (*rules, numbers), strict=True)
    )

    def as_a_test(paths: Paths) -> str:
        return "" if routine.costly else f"\n  as a test: {regression_line(exam, paths, keywords)}"

    return outcome_of(exam.trials, tally, exam.table(tally), as_a_test)
