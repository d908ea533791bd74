"""Trying a routine, or `sweep` itself, on many inputs, and putting its failures into words."""

import random
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import asdict
from functools import partial
from itertools import zip_longest
from multiprocessing import get_context
from typing import Any

from sweep.model.errors import InputError, WorkerError, warn
from sweep.model.kinds import Case
from sweep.model.messages import counted
from sweep.model.numbers import Reading
from sweep.model.segments import Segments
from sweep.queries.find import intersections
from sweep.testing import oracle
from sweep.testing.inputs import LARGEST_MADE, Inputs, case_and_kind
from sweep.testing.judge import INPUT_FORMATS, REPEATS, UNREADABLE, Judge, Rules
from sweep.testing.oracle import Paths, rounded
from sweep.testing.routines import ENDS_PYTHON, FATAL, HANGS, Failure, Program, coordinates, raised
from sweep.testing.shrinking import simpler_than

Outcome = tuple[str, list[Failure]]  # an input's family, and the failures on it

# Shrinking ends when this much work is done. It is no time, so the result is always the same.
_BUDGET = 150_000
_COST_OF_A_SEGMENT, _COST_OF_A_PROGRAM = 20, 500
_COST_OF_FAILURE = {HANGS: 37_500, ENDS_PYTHON: 15_000}


class SweepJudge:
    """Compares every result of `sweep`, their order, their floats and the pairs that meet."""

    name = "sweep"

    def __init__(self, inputs: Inputs, numbers: Reading | None) -> None:
        self.inputs, self.families, self.example = inputs, inputs.families, inputs.paths
        self.readings: list[Reading] = [numbers] if numbers else ["binary", "decimal"]

    def __call__(self, paths: Paths) -> list[Failure]:
        found = (self._failure(paths, each) for each in self.readings)
        return [each._replace(paths=paths) for each in found if each]

    def _failure(self, paths: Paths, numbers: Reading) -> Failure | None:
        try:
            found = intersections(Segments.from_lines(paths), numbers=numbers)
            ours: list[Any] = [
                (str(hit.kind), hit.exact_point, hit.exact_end, hit.segments, hit.point, hit.end)
                for hit in found
            ]
            pairs = [(i, j) for i, j in found.pairs().tolist()]
        except Exception as error:
            return raised(error)
        scene = oracle.scene_of(paths, numbers)
        hits = [(*h, rounded(h.point), h.end and rounded(h.end)) for h in scene.hits]
        for said, right in [*zip_longest(ours, hits), (pairs, scene.meeting_pairs())]:
            if said != right:
                detail = f"sweep: {said}\nbrute force: {right}"
                return Failure(f"gives a wrong result ({numbers} reading)", detail)
        return None


def outcomes(
    judge: Judge | SweepJudge, given: Paths | None, count: int, seeds: range, workers: int = 1
) -> Generator[Outcome, None, None]:
    """Of the given input, or else of `count` made inputs for each seed."""
    if given is not None:
        yield "given", judge(given)
        return
    tasks = ((seed, index) for seed in seeds for index in range(count))
    # Not "fork", which is unsafe once a thread runs; "spawn" is the same on every platform.
    pool = ProcessPoolExecutor(workers, get_context("spawn")) if workers > 1 else None
    try:
        # A routine gets one input at a time, so that few are under way when it hangs.
        size = 1 if isinstance(judge, Judge) else 8
        each_of = partial(pool.map, chunksize=size) if pool else map
        for family, failures in each_of(partial(_outcome, judge), tasks):
            if (fatal := any(each.summary in FATAL for each in failures)) and pool:
                pool.shutdown(cancel_futures=True)
            yield family, failures
            if fatal:
                return
    except BrokenExecutor:
        raise WorkerError("a worker died; run again without --workers") from None
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)


def _outcome(judge: Judge | SweepJudge, task: tuple[int, int]) -> Outcome:
    """The families take turns, so that a fault shows early whichever of them finds it.

    Each input has its own seed, so that a run has all the inputs of a shorter one, in any process.
    """
    seed, index = task
    nth, turn = divmod(index, len(judge.families))
    family = judge.families[turn]
    return family, judge(
        judge.example(family, random.Random(f"{seed} {family} {index}").randint, nth)
    )


class Run:
    """How many inputs failed, and in what way."""

    def __init__(self, judge: Judge | SweepJudge) -> None:
        self.inputs = self.wrong = 0
        self._rounded = self._unread = 0  # the first: wrong by rounding alone
        self._judge, self._kinds = judge, Counter[str]()
        self._seen: set[object] = set()

    def failures(self, outcomes: Iterable[Outcome]) -> Iterator[Failure]:
        """Count them, and give a shrunk one for each sort of failure that was not seen before."""
        for _, found in outcomes:
            of_logic = [each for each in found if each.wrong and not each.by_rounding]
            self.inputs += 1
            self.wrong += any(each.wrong for each in found)
            self._rounded += any(each.by_rounding for each in found) and not of_logic
            self._unread += any(each.summary == UNREADABLE for each in found)
            self._kinds.update({each.kind for each in of_logic if each.kind})
            for failure in sorted(found, key=_sort_of):
                if (failure.by_rounding and not failure.wrong) or _sort_of(failure) in self._seen:
                    continue
                if failure.summary in REPEATS:
                    pair = failure.detail.splitlines()[-1]
                    warn(f"{self._judge.name} {failure.summary}, such as {pair}; that is ignored")
                elif _sort_of(small := _shrunk(self._judge, failure)) not in self._seen:
                    self._seen.add(_sort_of(small))
                    yield small
                self._seen.add(_sort_of(failure))

    def verdict(self, example: str = "") -> str:
        """One line. Raises InputError if unread answers leave it neither right nor wrong."""
        inputs, judge = counted(self.inputs, "input"), self._judge
        if self.wrong:
            line = f"wrong on {self.wrong:,} of {inputs}"
            kinds = [f"{kind} {count:,}" for kind, count in sorted(self._kinds.items())]
            line += f" ({', '.join(kinds)})" if kinds else ""
            if self._rounded and isinstance(judge, Judge) and not judge.rules.allow_rounding:
                line += f", {self._rounded:,} of them by rounding alone"
        elif self._unread:
            raise InputError(
                f"no answer that was understood is wrong, but those to {self._unread:,} of "
                f"{inputs} could not be read{example}"
            )
        elif self._rounded:
            right = self.inputs - self._rounded
            line = f"right on {right:,} of {inputs}, and off by rounding on {self._rounded:,}"
        else:
            line = f"right on {inputs}"
        return f"{line}; read and checked: {judge.read_as}" if isinstance(judge, Judge) else line


def _sort_of(failure: Failure) -> tuple[bool, bool, str]:
    """Rounding and zero-length segments come last, since many routines were not meant for those."""
    has_a_point = failure.wrong and any(len({*path}) == 1 for path in failure.paths)
    return failure.by_rounding, has_a_point and not failure.by_rounding, failure.summary


def _shrunk(judge: Judge | SweepJudge, failure: Failure) -> Failure:
    """Take the first simpler input that fails alike, until none does or the budget is spent."""
    work, of_a_program = 0, _COST_OF_A_PROGRAM * (isinstance(judge, Judge) and judge.is_program)
    tried, simpler = set[int](), simpler_than(failure.paths)
    while work < _BUDGET and (paths := next(simpler, None)):
        if (key := hash(repr(paths))) in tried or judge.inputs.objection(paths):
            continue
        tried.add(key)
        work += of_a_program + _COST_OF_A_SEGMENT * len(paths) * (len(paths) <= LARGEST_MADE)
        for each in judge(paths):
            work += _COST_OF_FAILURE.get(each.summary, 0)
            # A missed touch must stay one. Rounding may turn out to be a fault of logic.
            alike = (each.summary, each.kind) == (failure.summary, failure.kind)
            if alike and each.by_rounding <= failure.by_rounding:
                failure, simpler = each, simpler_than(each.paths)
                break
    return failure


def report(judge: Judge | SweepJudge, failure: Failure) -> str:
    """The input, both answers, and the ways on."""
    lines = [
        f"{'LINESTRING' if len(path) > 1 else 'POINT'} ({', '.join(map(coordinates, path))})"
        for path in failure.paths
    ]
    lines += failure.detail.splitlines()
    lines += _notes(judge, failure) if isinstance(judge, Judge) else ()
    title = f"{judge.name} {failure.summary}{' by rounding' * failure.by_rounding}:"
    return "\n  ".join([title, *lines])


def _notes(judge: Judge, failure: Failure) -> Iterator[str]:
    inputs, segments = judge.inputs, judge.inputs.loose(failure.paths)
    if len(segments) == 2:
        case, kind = case_and_kind(segments, judge.numbers)
        yield f"the pair: case {case} ({Case(case).name}), {kind}"
    if failure.by_rounding:
        yield "to pass such answers: --allow-rounding, or allow_rounding=True"
    elif judge.wrong_on_plain_input:
        hint = f"; {INPUT_FORMATS}" * judge.is_program
        yield f"it is wrong on a plain input too, read as: {judge.read_as}{hint}"
    elif any(a == b for a, b in segments):
        yield "it has a zero-length segment; to leave those out: --no-points, or points=False"
    elif any(a[0] == b[0] for a, b in segments):
        yield "it has a vertical; to leave those out: --general-position, or general_position=True"
    if isinstance(judge.routine, Program):
        yield f"its input: {(sent := ' / '.join(judge.routine.lines_for(segments)))}"
        if not inputs.integers and ("." in sent or "e" in sent):
            yield "if it reads only whole numbers, give --integers LOW:HIGH"
        return
    name, usual = judge.name.rpartition(":")[2], asdict(Rules())
    keywords = asdict(judge.rules) | {"integers": inputs.integers, "bounds": inputs.bounds}
    words = [
        name if name.replace(".", "").isidentifier() else "routine",
        repr(inputs.as_given(segments)),
        *(f"{key}={value!r}" for key, value in keywords.items() if value != usual.get(key)),
    ]
    yield f"as a test: sweep.testing.assert_agrees({', '.join(words)})"
