"""Run one job to its end, and gather what it finds."""

from collections.abc import Callable, Sequence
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
    """What one strip found. An overlap that runs on past the strip has no end yet."""

    columns: Columns
    inherited_ends: dict[int, list[float]]  # of overlaps that began in an earlier strip, by key


def share_of(progress: Progress | None, start: float, stop: float) -> Progress | None:
    """The progress of one step, as a stretch of the whole."""
    return progress and (lambda done: progress(start + done * (stop - start)))


def run(job: Job, limit: int | None, progress: Progress | None = None) -> Part:
    sweep = Sweep(job)
    batches, endings, listed = [], [], 0
    while not sweep.finished:
        findings = sweep.advance(BATCH)
        listed += findings.listed
        refuse_past(limit, listed)
        batches.append(findings.columns())
        endings.append(findings.overlap_ends())
        if progress:
            progress(sweep.progress())
    del sweep
    columns = Columns.join(batches)
    inherited: dict[int, list[float]] = {}
    for keys, ends in endings:
        own = keys >= 0
        columns.ends[keys[own]] = ends[own]
        inherited.update(zip(keys[~own].tolist(), ends[~own].tolist(), strict=True))
    return Part(columns, inherited)


def assemble(parts: Sequence[Part]) -> Columns:
    """Join strips from left to right, each overlap with the end that a later strip saw."""
    whole = parts[0].columns if len(parts) == 1 else Columns.join([p.columns for p in parts])
    ends: dict[int, list[float]] = {}
    start = len(whole)
    for part in reversed(parts):
        start -= len(part.columns)
        unended = (part.columns.kinds == OVERLAP) & np.isnan(part.columns.ends[:, 0])
        for row in (start + np.flatnonzero(unended)).tolist():
            whole.ends[row] = ends[inherited_key(int(whole.members[row][0]))]
        ends.update(part.inherited_ends)
    return _overlaps_by_end(whole)


def _overlaps_by_end(columns: Columns) -> Columns:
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
