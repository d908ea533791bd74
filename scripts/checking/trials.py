"""Running comparisons over many inputs, and telling what they found."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from checking import families
from checking.comparisons import MISROUNDS, Comparison, coordinates, with_brute_force
from checking.oracle import Paths
from checking.shrinking import shrink
from checking.tables import markdown


class Trial(NamedTuple):
    suspect: str
    numbers: str
    compare: Comparison


@dataclass
class Tally:
    """How many inputs of each family showed each fault, and the first that did."""

    inputs: Counter[str] = field(default_factory=Counter)
    faults: Counter[tuple[str, Trial, str]] = field(default_factory=Counter)
    witnesses: dict[tuple[Trial, str], Paths] = field(default_factory=dict)

    def add(self, other: "Tally") -> None:
        self.inputs += other.inputs
        self.faults += other.faults
        for key, paths in other.witnesses.items():
            self.witnesses.setdefault(key, paths)


def run(trials: Sequence[Trial], family: str, inputs: Iterable[Paths]) -> Tally:
    """The trials of `sweep` come first: where it fails, it is no judge of the others."""
    tally = Tally()
    for paths in inputs:
        tally.inputs[family] += 1
        sweep_is_right = True
        for trial in trials:
            judged = sweep_is_right or trial.suspect == "sweep"
            if judged and (difference := trial.compare(paths, trial.numbers)):
                sweep_is_right &= trial.suspect != "sweep"
                tally.faults[family, trial, difference.fault] += 1
                tally.witnesses.setdefault((trial, difference.fault), paths)
    return tally


def run_generated(trials: Sequence[Trial], seed: int, batch: tuple[str, range]) -> Tally:
    """Each example has its own seed, so that batches and processes change nothing."""
    family, indices = batch
    rolls = (random.Random(f"{seed} {family} {index}").randint for index in indices)
    return run(trials, family, (families.example(family, roll) for roll in rolls))


def explain(trial: Trial, fault: str, paths: Paths) -> str:
    """The smallest input found that shows the fault, what each side says, and who is right."""

    def shows_fault(paths: Paths) -> bool:
        if trial.suspect != "sweep" and with_brute_force(paths, trial.numbers):
            return False
        difference = trial.compare(paths, trial.numbers)
        return difference is not None and difference.fault == fault

    paths = shrink(paths, shows_fault)
    difference = trial.compare(paths, trial.numbers)
    detail = difference.detail if difference else "the fault did not show a second time"
    right = "the brute force" if trial.suspect == "sweep" else "sweep, and the brute force agrees"
    lines = [*map(_wkt, paths), *detail.splitlines(), f"right: {right}"]
    return "\n  ".join([f"{trial.suspect} {fault} ({trial.numbers} reading):", *lines])


def table(trials: Sequence[Trial], tally: Tally) -> str:
    """A Markdown table of the inputs that each suspect gets wrong, by family."""
    columns = {"examples": tally.inputs}
    for trial in trials:
        wrong, misrounded = Counter[str](), Counter[str]()
        for (family, whose, fault), count in tally.faults.items():
            if whose == trial:
                (misrounded if fault == MISROUNDS else wrong)[family] += count
        reading = f", {trial.numbers}" if trial.suspect == "sweep" else ""
        columns[f"{trial.suspect} wrong{reading}"] = wrong
        if trial.suspect == "Shapely":
            columns["Shapely only misrounds"] = misrounded
    rows = [["family", *columns]]
    rows += [[name, *(f"{each[name]:,}" for each in columns.values())] for name in tally.inputs]
    if len(tally.inputs) > 1:
        rows.append(["all", *(f"{each.total():,}" for each in columns.values())])
    return markdown(rows)


def _wkt(path: Sequence[tuple[float, float]]) -> str:
    return f"{'LINESTRING' if len(path) > 1 else 'POINT'} ({', '.join(map(coordinates, path))})"
