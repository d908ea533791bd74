"""Run one job to its end, and gather what it finds."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from sweep.core import Sweep
from sweep.core.findings import OVERLAP, inherited_key
from sweep.core.job import Job
from sweep.model.arrays import Lists
from sweep.model.columns import Columns
from sweep.model.errors import refuse_past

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
class Batch:
    """What a sweep found between two of its events. An overlap that runs on has no end yet."""

    columns: Columns
    inherited_ends: dict[int, list[float]]  # of overlaps that began in an earlier batch, by key


def share_of(progress: Progress | None, start: float, stop: float) -> Progress | None:
    """The progress of one step, as a share of the whole."""
    return progress and (lambda done: progress(start + done * (stop - start)))


def run(job: Job, limit: int | None, progress: Progress | None = None) -> Batch:
    return next(batches_of(job, limit, progress, math.inf))


def batches_of(
    job: Job, limit: int | None, progress: Progress | None, pauses: float
) -> Iterator[Batch]:
    """What the sweep finds, in one batch after every so many pauses."""
    sweep: Sweep | None = Sweep(job)
    first_row = listed = 0
    earlier: dict[int, int] = {}  # by row, the keys of earlier overlaps that have no end yet
    while sweep:
        found: list[Columns] = []
        endings = []
        while sweep and len(found) < pauses:
            findings = sweep.advance(BATCH)
            listed += findings.listed
            refuse_past(limit, listed)
            found.append(findings.columns())
            endings.append(findings.overlap_ends())
            if progress:
                progress(sweep.progress())
            if sweep.finished:
                sweep = None  # its memory is free before the columns are joined
        columns = Columns.join(found)
        found.clear()
        inherited: dict[int, list[float]] = {}
        for keys, ends in endings:
            own = keys >= first_row
            columns.ends[keys[own] - first_row] = ends[own]
            for key, end in zip(keys[~own].tolist(), ends[~own].tolist(), strict=True):
                inherited[earlier.pop(key, key)] = end
        if sweep:
            earlier |= {first_row + row: key for key, row in unended(columns).items()}
            first_row += len(columns)
        yield Batch(columns, inherited)


def unended(columns: Columns) -> dict[int, int]:
    """The rows of the overlaps that have no end yet, by the key under which it will come."""
    rows = np.flatnonzero((columns.kinds == OVERLAP) & np.isnan(columns.ends[:, 0]))
    lowest = columns.members.values[columns.members.offsets[rows]]
    return dict(zip(map(inherited_key, lowest.tolist()), rows.tolist(), strict=True))
