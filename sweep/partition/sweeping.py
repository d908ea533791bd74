"""What a worker does with one strip."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from sweep.core.job import Job
from sweep.engine.ahead import breaks_in
from sweep.engine.jobs import whole_job
from sweep.engine.stream import stream
from sweep.engine.strips import positions
from sweep.model.arrays import Ints, Lists
from sweep.model.columns import Columns
from sweep.model.errors import InputError
from sweep.model.kinds import KINDS
from sweep.model.table import Joined, Table
from sweep.partition.shuffle import join
from sweep.queries.intersections import Intersections
from sweep.queries.question import Question
from sweep.queries.report import table_of
from sweep.writing.kept import has_several, with_lists
from sweep.writing.registry import WRITERS
from sweep.writing.replacing import replacing
from sweep.writing.streams import write_tables

Breaks = dict[int, list[float]]  # as `breaks_in` gives them, by the input's segment numbers


@dataclass(frozen=True)
class Writing:
    folder: Path
    format: str
    keep: Sequence[str]
    exact: bool
    lists: bool  # kept attributes are lists, as they are if any row has several features


@dataclass
class Tally:
    counts: Ints = field(default_factory=lambda: np.zeros(len(KINDS), np.int64))
    listed: int = 0  # how many segments its results list, which --limit bounds
    several: bool = False  # some row has several features
    file: Path | None = None  # where its rows were written, if it has any


def find_breaks(frame: Any, sides: tuple[float, float], question: Question) -> Breaks:
    if not len(frame):
        return {}
    _, job, ids = _set_up(frame, sides, question)
    return {int(ids[row]): point for row, point in breaks_in(job).items()}


def sweep_strip(
    frame: Any,
    sides: tuple[float, float],
    breaks: Breaks,
    question: Question,
    limit: int | None,
    writing: Writing | None,
) -> Tally:
    """Count a strip's results, and write them if asked. `breaks` are those of later strips."""
    tally = Tally()
    if not len(frame):
        return tally
    question, job, ids = _set_up(frame, sides, question)
    rows = positions(np.fromiter(breaks, np.int64), ids).tolist()
    breaks = dict(zip(rows, breaks.values(), strict=True))

    def batches() -> Iterator[Columns]:
        progress = (lambda _: _stop_if_called_off(writing.folder)) if writing else None
        for found in stream(question.scene, job, 1, limit, progress, breaks):
            tally.listed += len(found.members.values)
            found = question.select(found)
            tally.counts += np.bincount(found.kinds, minlength=len(KINDS))
            yield found

    def tables(writing: Writing) -> Iterator[Table]:
        for found in batches():
            result = Intersections(question.scene, found, limit)
            table = table_of(result, writing.keep, writing.exact)
            tally.several |= has_several(table)
            segments = Joined(Lists(ids[found.members.values], found.members.offsets), " ")
            table = replace(table, columns=table.columns | {"segments": segments})
            yield with_lists(table) if writing.lists else table

    if writing is None:
        for _ in batches():
            pass
    elif (first := next(rest := filter(len, tables(writing)), None)) is not None:
        # A strip that is run twice writes the same file, and replaces it whole.
        tally.file = writing.folder / f"from {sides[0]!r}"
        with replacing(str(tally.file)) as file:
            write_tables(WRITERS[writing.format], chain([first], rest), file)
    return tally


def _set_up(
    frame: Any, sides: tuple[float, float], question: Question
) -> tuple[Question, Job, Ints]:
    scene, ids = join(frame, question.scene)
    job = replace(whole_job(scene, question.kinds), left=sides[0], right=sides[1])
    return replace(question, scene=scene), job, ids


def _stop_if_called_off(folder: Path) -> None:
    """The caller removes the folder when it gives up, and the sweep then stops too."""
    if not folder.is_dir():
        raise InputError(
            f"a worker cannot see {folder.parent}; with -o, name a place that all machines share"
        )
