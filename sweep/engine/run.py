"""Run one job to its end, and gather what it finds."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from sweep.core import Sweep
from sweep.core.findings import OVERLAP, inherited_key
from sweep.core.job import Job
from sweep.model.arrays import Lists, changes
from sweep.model.columns import Columns
from sweep.model.limits import refuse_past

Progress: TypeAlias = Callable[[float], object]

# The sweep pauses after this much work, a few milliseconds compiled, for progress and for Ctrl-C.
BATCH = 8192

NO_RESULTS = Columns(
    np.empty(0, np.uint8),
    np.empty(0, np.bool_),
    np.empty((0, 2)),
    np.empty((0, 2)),
    Lists(np.empty(0, np.int64), np.zeros(1, np.int64)),
)


@dataclass(frozen=True)
class Part:
    """What one stretch of a sweep found. An overlap that runs on past it has no end yet."""

    columns: Columns
    inherited_ends: dict[int, list[float]]  # of overlaps that began in an earlier part, by key


def share_of(progress: Progress | None, start: float, stop: float) -> Progress | None:
    """The progress of one step, as a stretch of the whole."""
    return progress and (lambda done: progress(start + done * (stop - start)))


def run(job: Job, limit: int | None, progress: Progress | None = None) -> Part:
    return next(parts_of(job, limit, progress, math.inf))


def parts_of(
    job: Job, limit: int | None, progress: Progress | None, pauses: float
) -> Iterator[Part]:
    """What the sweep finds, in one part after every so many pauses."""
    sweep: Sweep | None = Sweep(job)
    first_row = listed = 0
    earlier: dict[int, int] = {}  # the overlaps of earlier parts that run on: their keys, by row
    while sweep:
        batches: list[Columns] = []
        endings = []
        while sweep and len(batches) < pauses:
            findings = sweep.advance(BATCH)
            listed += findings.listed
            refuse_past(limit, listed)
            batches.append(findings.columns())
            endings.append(findings.overlap_ends())
            if progress:
                progress(sweep.progress())
            if sweep.finished:
                sweep = None  # its memory is free before the batches are joined
        columns = Columns.join(batches)
        batches.clear()
        inherited: dict[int, list[float]] = {}
        for keys, ends in endings:
            own = keys >= first_row
            columns.ends[keys[own] - first_row] = ends[own]
            for key, end in zip(keys[~own].tolist(), ends[~own].tolist(), strict=True):
                inherited[earlier.pop(key, key)] = end
        if sweep:
            earlier |= {first_row + row: key for key, row in unended(columns).items()}
            first_row += len(columns)
        yield Part(columns, inherited)


def unended(columns: Columns) -> dict[int, int]:
    """The rows of the overlaps that have no end yet, by the key under which it will come."""
    rows = np.flatnonzero((columns.kinds == OVERLAP) & np.isnan(columns.ends[:, 0]))
    lowest = columns.members.values[columns.members.offsets[rows]]
    return dict(zip(map(inherited_key, lowest.tolist()), rows.tolist(), strict=True))


def assemble(parts: Sequence[Part]) -> Columns:
    """Join strips from left to right, each overlap with the end that a later strip saw."""
    ends: dict[int, list[float]] = {}
    whole = parts[0].columns if len(parts) == 1 else Columns.join([p.columns for p in parts])
    start = len(whole)
    for part in reversed(parts):
        start -= len(part.columns)
        for key, row in unended(part.columns).items():
            whole.ends[start + row] = ends[key]
        ends.update(part.inherited_ends)
    return overlaps_by_end(whole)


def overlaps_by_end(columns: Columns) -> Columns:
    """The sweep lists the overlaps that start at one point by slope, before it knows their ends."""
    rows = np.flatnonzero(columns.kinds == OVERLAP)
    new_start = changes(columns.points[rows, 0], columns.points[rows, 1])
    shared = ~(new_start & np.roll(new_start, -1))
    if not shared.any():
        return columns
    rows, starts = rows[shared], np.cumsum(new_start)[shared]
    order = np.arange(len(columns))
    order[rows] = rows[np.lexsort((columns.ends[rows, 1], columns.ends[rows, 0], starts))]
    return columns.take(order)
