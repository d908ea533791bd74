"""Running checks on many inputs, and counting their failures: a routine's, or `sweep`'s own."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import combinations, zip_longest
from multiprocessing import get_context
from typing import Any, NamedTuple

from sweep.model.errors import InputError, WorkerError, warn
from sweep.model.kinds import KINDS
from sweep.model.messages import counted
from sweep.model.numbers import Reading, check_reading
from sweep.model.segments import Segments
from sweep.queries.find import intersections
from sweep.queries.pair import classify
from sweep.testing import oracle
from sweep.testing.families import LARGE, Roll, pick
from sweep.testing.inputs import Inputs, Segment
from sweep.testing.judge import (
    APART,
    REPEATS,
    ROUNDING,
    UNREADABLE,
    ZERO_LENGTH,
    Judge,
    Rules,
    judge_for,
)
from sweep.testing.oracle import Paths, rounded
from sweep.testing.reports import Check, Counterexample, markdown, shrunk
from sweep.testing.routines import FATAL, Failure, Program, Routine, coordinates, raised

_BATCH = 5  # inputs of one family that are run together
_MANY = 70  # segments, now and then, since routines often treat a short list in a simpler way


class Outcome(NamedTuple):
    family: str
    paths: Paths
    failures: list[list[Failure]]  # for each check

    @property
    def ends_the_run(self) -> bool:
        return any(each.summary in FATAL for found in self.failures for each in found)


@dataclass(frozen=True)
class Suite:
    checks: Sequence[Check]
    families: Sequence[str]
    make: Callable[[str, Roll, int], Paths]  # the nth input of a family

    def run_on(self, name: str, paths: Paths) -> Outcome:
        return Outcome(name, paths, [each.compare(paths, each.numbers) for each in self.checks])

    def run(
        self, count: int, seeds: range, workers: int = 1
    ) -> Generator[list[Outcome], None, None]:
        """The outcomes for `count` made inputs of each seed, a batch at a time.

        The families take turns, so that a fault shows early whichever of them finds it. A run has
        all the inputs of a shorter one.
        """
        step = len(self.families)
        batches = (
            (seed, family, range(first, min(first + step * _BATCH, count), step))
            for seed in seeds
            for start in range(0, count, step * _BATCH)
            for first, family in zip(range(start, count), self.families, strict=False)
        )
        # Not "fork", which is unsafe once a thread runs; "spawn" is the same on every platform.
        pool = ProcessPoolExecutor(workers, get_context("spawn")) if workers > 1 else None
        try:
            for outcomes in (pool.map if pool else map)(self._run_batch, batches):
                yield outcomes
                if outcomes[-1].ends_the_run:
                    return
        except BrokenExecutor:
            raise WorkerError("a worker died; run again without --workers") from None
        finally:
            if pool:
                pool.shutdown(cancel_futures=True)

    def _run_batch(self, batch: tuple[int, str, range]) -> list[Outcome]:
        """Each input has its own seed, so that batches and processes change nothing."""
        seed, family, indices = batch
        outcomes = []
        for index in indices:
            roll = random.Random(f"{seed} {family} {index}").randint
            paths = self.make(family, roll, index // len(self.families))
            outcomes.append(self.run_on(family, paths))
            if outcomes[-1].ends_the_run:
                break
        return outcomes


class Results:
    """How many inputs of each family failed, and in what way."""

    def __init__(self, checks: Sequence[Check]) -> None:
        self.inputs = self.wrong = self.rounded = 0  # the last: wrong by rounding alone
        self._checks = checks
        self._seen: set[tuple[object, ...]] = set()
        titles = ["examples", *(title for each in checks for title in (each.total, *each.columns))]
        self._columns = defaultdict(Counter[str], {title: Counter[str]() for title in titles})

    def add(self, outcomes: Iterable[Outcome]) -> Iterator[Counterexample]:
        """Count them, and give a shrunk input for each sort of failure that was not seen before.

        Rounding and zero-length segments come last, since many routines were not meant for those.
        """
        found = []
        for family, paths, failures in outcomes:
            titles = {"examples"}
            for check, its in zip(self._checks, failures, strict=True):
                titles |= {
                    title for each in its for title in (check.total * each.wrong, each.column)
                }
                found += [Counterexample(check, each, each.part or paths) for each in its]
            for title in titles:
                self._columns[title][family] += 1
            wrong = {each.column for its in failures for each in its if each.wrong}
            self.inputs += 1
            self.wrong += bool(wrong)
            self.rounded += ROUNDING in titles and wrong <= {ROUNDING}
        last = (ROUNDING, ZERO_LENGTH)
        for example in sorted(found, key=lambda e: (not e.failure.wrong, e.failure.column in last)):
            check, failure, _ = example
            if (failure.column == ROUNDING and not failure.wrong) or not self._is_new(example):
                continue
            if failure.column == REPEATS:
                pair = failure.detail.splitlines()[-1]
                warn(f"{check.subject} {failure.summary}, such as {pair}; that is ignored")
                continue
            small = shrunk(example)
            if (
                failure.column != ROUNDING
                or small.failure.column == ROUNDING
                or self._is_new(small)
            ):
                yield small

    def _is_new(self, example: Counterexample) -> bool:
        check, failure, _ = example
        excuse = failure.column in (ZERO_LENGTH, ROUNDING) and failure.column
        sort = check.subject, check.numbers, failure.summary, excuse
        new = sort not in self._seen
        self._seen.add(sort)
        return new

    def verdict(self, example: str = "") -> str:
        """One line. Raises InputError if unread answers leave it neither right nor wrong."""
        inputs = counted(self.inputs, "input")
        if self.wrong:
            judge = self._checks[0].compare
            counted_in = (
                self.rounded and isinstance(judge, Judge) and not judge.rules.allow_rounding
            )
            line = f"wrong on {self.wrong:,} of {inputs}"
            line += f", {self.rounded:,} of them by rounding alone" if counted_in else ""
        elif unread := self._columns.get(UNREADABLE):
            raise InputError(
                f"no answer that was understood is wrong, but those to {unread.total():,} of "
                f"{inputs} could not be read{example}"
            )
        elif self.rounded:
            right = self.inputs - self.rounded
            line = f"right on {right:,} of {inputs}, and off by rounding on {self.rounded:,}"
        else:
            line = f"right on {inputs}"
        if isinstance(judge := self._checks[0].compare, Judge):
            line += f"; read and checked: {judge.read_as}"
        return line

    def table(self) -> str:
        """A row for each family, and their sums."""
        columns = {title: counts for title, counts in self._columns.items() if title}
        families = columns["examples"]
        rows = [[name, *(f"{each[name]:,}" for each in columns.values())] for name in families]
        if len(families) > 1:
            rows.append(["all", *(f"{each.total():,}" for each in columns.values())])
        return markdown([["family", *columns], *rows])


# Checking a routine


def suite_for(routine: Routine, inputs: Inputs, rules: Rules) -> Suite:
    # Both readings agree on whole numbers, but past 2**53 only the binary one holds them.
    numbers = "binary" if inputs.integers else check_reading(rules.numbers)
    judge = judge_for(routine, inputs, rules)
    check = Check(routine.name, numbers, judge, "wrong", (*KINDS, APART))
    families = inputs.families
    if routine.takes_a_pair:  # it never sees a whole input, so a large one would only take time
        families = tuple(name for name in families if name not in LARGE) or families
    return Suite([check], families, partial(_input_for, judge, numbers))


def regression_line(found: Counterexample) -> str:
    """A call of `assert_agrees` that tries just this input."""
    judge = found.check.compare
    assert isinstance(judge, Judge)
    name, inputs, defaults = judge.routine.name.rpartition(":")[2], judge.inputs, asdict(Rules())
    keywords = asdict(judge.rules) | {"integers": inputs.integers, "bounds": inputs.bounds}
    words = [
        name if name.replace(".", "").isidentifier() else "routine",
        repr(inputs.as_given(inputs.loose(found.paths))),
        *(f"{key}={value!r}" for key, value in keywords.items() if value != defaults.get(key)),
    ]
    return f"sweep.testing.assert_agrees({', '.join(words)})"


def _input_for(judge: Judge, numbers: Reading, family: str, roll: Roll, nth: int) -> Paths:
    """An input that suits the routine. One yes or one count says little about many contacts."""
    inputs, of_a_pair, answers = judge.inputs, judge.routine.takes_a_pair, judge.form.answers
    # The longest inputs take most of a slow routine's time, so they come only among the first 20
    # of every 100. A large family's first input is one of its short ones.
    may_be_long = nth % 100 < 20
    segments: list[Segment] = []
    if family in LARGE and not of_a_pair:
        segments = inputs.loose(inputs.paths(family, roll, nth if may_be_long else 0))
        if len(segments) > 1:
            return segments
    # One long input is sure to be on the grid, where rounding can excuse no fault.
    long = not of_a_pair and ((roll(1, 40) == 40 and may_be_long) or (family, nth) == ("grid", 15))
    fewest = _MANY if long else 2
    # General position is asked of all the segments together, and may leave room for only a few.
    unfiltered = replace(inputs, general_position=False)
    for tries in range(1000):
        if len(segments) >= (fewest if tries < _MANY else 2):
            break
        more = inputs.loose(unfiltered.paths(family, roll, nth))
        segments += more
        if inputs.general_position:
            segments = inputs.loose(inputs.fit(segments))
    else:
        raise InputError(f"the family {family} has no two such segments; allow a wider range")
    one_word = answers in ("count", "any") and not of_a_pair
    if (of_a_pair and isinstance(judge.routine, Program)) or (one_word and roll(0, 1)):
        return segments[:2] if roll(0, 2) == 0 else _pair_among(segments[:8], numbers, roll)
    return _with_one_contact(segments, numbers) if answers == "any" else segments


def _pair_among(segments: list[Segment], numbers: Reading, roll: Roll) -> Paths:
    """Two of them, chosen so that a rare case or kind is as likely as a common one."""
    groups: dict[object, list[Paths]] = {}
    for a, b in combinations(segments, 2):
        first, second = (each[:2] for each in oracle.segments_of([a, b], numbers))
        pair = oracle.classify(first, second)
        sort = pair.case, pair.point and oracle.kind_of(first, second, pair)
        groups.setdefault(ZERO_LENGTH if a[0] == a[1] or b[0] == b[1] else sort, []).append([a, b])
    return pick(roll, pick(roll, list(groups.values())))


def _with_one_contact(segments: list[Segment], numbers: Reading) -> Paths:
    """Leave out each segment that would make a second pair meet."""
    meeting = oracle.Scene(segments, numbers).shared
    kept: list[int] = []
    allowed = 1
    for j in range(len(segments)):
        if (contacts := sum((i, j) in meeting for i in kept)) <= allowed:
            kept.append(j)
            allowed -= contacts
    return [segments[i] for i in kept]


# Checking sweep


def suite_for_sweep(inputs: Inputs, numbers: Reading | None, peers: Sequence[Check]) -> Suite:
    readings: list[Reading] = [numbers] if numbers else ["binary", "decimal"]
    checks = [Check("sweep", each, with_brute_force, f"sweep wrong, {each}") for each in readings]
    checks += [each for each in peers if each.numbers in readings]
    return Suite(checks, inputs.families, inputs.paths)


def with_brute_force(paths: Paths, numbers: Reading) -> list[Failure]:
    """Compares every result, their order, their floats and the pairs that meet.

    The first and the last segment also go through `sweep.classify`.
    """
    scene = oracle.scene_of(paths, numbers)
    expected = [
        (*hit, rounded(hit.point), hit.end and rounded(hit.end)) for hit in scene.intersections()
    ]
    couple = scene.segments[:1] + scene.segments[-1:]
    try:
        found = intersections(Segments.from_lines(paths), numbers=numbers)
        results = [
            (str(hit.kind), hit.exact_point, hit.exact_end, hit.segments, hit.point, hit.end)
            for hit in found
        ]
        pairs = [(i, j) for i, j in found.pairs().tolist()]
        rows = [(rounded(each.tail), rounded(each.head)) for each in couple]
        pair = classify(rows[0], rows[1], numbers) if rows else None
    except Exception as error:
        return [raised(error)]
    for ours, right in zip_longest(results, expected):
        if ours != right:
            detail = f"sweep: {_describe(ours)}\nbrute force: {_describe(right)}"
            return [Failure("gives a wrong result", detail)]
    if pairs != (right_pairs := scene.meeting_pairs()):
        detail = f"sweep: {pairs}\nbrute force: {right_pairs}"
        return [Failure("lists the wrong pairs", detail)]
    if pair is not None:
        case, point, end, t, u = oracle.classify(couple[0][:2], couple[1][:2])
        said = (int(pair.case), pair.point, pair.end, pair.t, pair.u)
        if said != (true := (case, point and rounded(point), end and rounded(end), t, u)):
            detail = f"(case, point, end, t, u)\nsweep: {said}\nbrute force: {true}"
            return [Failure("classifies a pair wrongly", detail)]
    return []


def _describe(result: tuple[Any, ...] | None) -> str:
    if result is None:
        return "no further result"
    kind, exact_point, exact_end, segments, point, end = result
    floats = " to ".join(f"({coordinates(each)})" for each in (point, end) if each)
    exactly = " to ".join("({} {})".format(*each) for each in (exact_point, exact_end) if each)
    place = floats if floats == exactly else f"{floats}, exactly {exactly}"
    return f"{kind} of segments {' '.join(map(str, segments))} at {place}"
