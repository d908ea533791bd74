"""Running comparisons over many inputs, and counting what they find."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, TypeAlias

from sweep.model.errors import WorkerError
from sweep.model.numbers import Reading
from sweep.testing.comparisons import Comparison, Difference
from sweep.testing.families import Roll
from sweep.testing.judge import ZERO_LENGTH
from sweep.testing.oracle import Paths
from sweep.testing.routines import HANGS

SWEEP = "sweep"

_BATCH = 20

Maker: TypeAlias = Callable[[str, Roll], Paths]


class Trial(NamedTuple):
    suspect: str
    numbers: Reading
    compare: Comparison


class Witness(NamedTuple):
    trial: int  # its position among the trials
    difference: Difference
    paths: Paths


@dataclass
class Tally:
    """How many inputs of each family showed each fault, and the first that did."""

    inputs: Counter[str] = field(default_factory=Counter)
    faults: Counter[tuple[int, str, frozenset[str]]] = field(default_factory=Counter)
    topics: Counter[tuple[int, str, str]] = field(default_factory=Counter)
    witnesses: dict[tuple[int, str, bool], Witness] = field(default_factory=dict)

    def note(self, trial: int, family: str, differences: list[Difference], paths: Paths) -> None:
        self.faults[trial, family, frozenset(each.fault for each in differences)] += 1
        self.topics.update({(trial, family, each.topic) for each in differences})
        for each in differences:
            sort = trial, each.fault, each.topic == ZERO_LENGTH
            self.witnesses.setdefault(sort, Witness(trial, each, paths))

    def add(self, other: "Tally") -> None:
        self.inputs += other.inputs
        self.faults += other.faults
        self.topics += other.topics
        self.witnesses = self.witnesses | other.witnesses | self.witnesses

    def wrong(self, trial: int, counts: Callable[[frozenset[str]], bool] = bool) -> Counter[str]:
        """By family, the inputs on which a suspect has faults that count."""
        wrong = Counter[str]()
        for (whose, family, faults), inputs in self.faults.items():
            wrong[family] += inputs * (whose == trial and counts(faults))
        return wrong

    def gravest_first(self) -> list[Witness]:
        """Many a routine never meant to take zero-length segments."""
        found = self.witnesses.values()
        return sorted(found, key=lambda each: (each.trial, each.difference.topic == ZERO_LENGTH))

    @property
    def hung(self) -> bool:
        return any(fault == HANGS for _, fault, _ in self.witnesses)


def run(trials: Sequence[Trial], family: str, inputs: Iterable[Paths]) -> Tally:
    """The trials of `sweep` come first: where it fails, it is no judge of the others."""
    tally = Tally()
    for paths in inputs:
        tally.inputs[family] += 1
        sweep_is_right = True
        for position, trial in enumerate(trials):
            judged = sweep_is_right or trial.suspect == SWEEP
            if judged and (differences := trial.compare(paths, trial.numbers)):
                sweep_is_right &= trial.suspect != SWEEP
                tally.note(position, family, differences, paths)
        if tally.hung:  # each further hang would cost the whole time limit
            break
    return tally


def run_generated(
    trials: Sequence[Trial],
    make: Maker,
    families: Sequence[str],
    count: int,
    seed: int,
    workers: int = 1,
    progress: Callable[[float], object] | None = None,
    until: Callable[[Tally], object] = lambda tally: tally.hung,
) -> Tally:
    batches = []
    for position, family in enumerate(families):
        indices = range(position, count, len(families))
        batches += [(family, indices[at : at + _BATCH]) for at in range(0, len(indices), _BATCH)]
    tally = Tally()
    for part in _each(partial(_run_batch, trials, make, seed), batches, workers):
        tally.add(part)
        if progress:
            progress(tally.inputs.total() / count)
        if until(tally):
            break
    return tally


def _each(
    task: Callable[[tuple[str, range]], Tally], batches: list[tuple[str, range]], workers: int
) -> Iterator[Tally]:
    if workers == 1:
        yield from map(task, batches)
        return
    pool = ProcessPoolExecutor(workers)
    try:
        yield from pool.map(task, batches)
    except BrokenExecutor:
        cause = "a worker died; to see on which input, run a routine that crashes with --program"
        raise WorkerError(cause) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _run_batch(trials: Sequence[Trial], make: Maker, seed: int, batch: tuple[str, range]) -> Tally:
    """Each example has its own seed, so that batches and processes change nothing."""
    family, indices = batch
    rolls = (random.Random(f"{seed} {family} {index}").randint for index in indices)
    return run(trials, family, (make(family, roll) for roll in rolls))
