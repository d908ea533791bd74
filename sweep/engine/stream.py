"""Hand on what a sweep finds as it goes, in sweep order, so that the answer is never held whole."""

import heapq
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import numpy as np

from sweep.core.job import Job
from sweep.engine.finding import batches_on, in_sweep_order, sweep_job
from sweep.engine.run import NO_RESULTS, Progress, with_overlap_ends
from sweep.engine.strips import some_of, workers_for
from sweep.model.arrays import Ints, Lists, changes, stable_order
from sweep.model.columns import Columns
from sweep.model.errors import refuse_past
from sweep.model.scene import Scene

ROWS = 1 << 15  # the most in a batch
_PAUSES = 8  # the sweep hands on what it has after so many
# Rows wait for the end of an earlier overlap. Past so many segment numbers, and past two for
# each segment, it is cheaper to work the end out.
_WAITING = 1 << 18
# A group this large gets a sweep of its own. Smaller ones are swept together, and all at once.
_LARGE_GROUP = 1024


def stream(
    scene: Scene,
    job: Job,
    workers: int | Executor = 1,
    limit: int | None = None,
    progress: Progress | None = None,
    breaks: Mapping[int, list[float]] | None = None,
) -> Iterator[Columns]:
    """The job's results in batches, none of them empty. For a strip, see `breaks_in`."""
    workers = workers_for(job, workers)
    if not len(job.coordinates):
        return
    found: Iterable[Columns]
    if job.groups is None:
        batches = batches_on(job, workers, limit, progress, _PAUSES)
        found = with_overlap_ends(job, batches, _WAITING + 2 * len(job.coordinates), breaks)
    elif workers != 1 or not (alone := _large_or_cut_groups(job)):
        found = [in_sweep_order(scene, sweep_job(job, workers, limit, progress))]
    else:
        rest = np.delete(np.arange(len(job.coordinates)), np.concatenate(alone))
        jobs = [replace(some_of(job, rows), groups=None) for rows in alone if len(rows) > 1]
        jobs.append(replace(some_of(job, rest), left=-math.inf, right=math.inf))
        shares = _shares([len(each.coordinates) for each in jobs], progress)
        streams = [
            stream(scene, each, 1, limit, share, breaks)
            for each, share in zip(jobs, shares, strict=True)
        ]
        found = _merged(scene, streams)
    listed = 0
    for columns in found:
        listed += len(columns.members.values)
        refuse_past(limit, listed)
        for start in range(0, len(columns), ROWS):
            rows = np.arange(start, min(start + ROWS, len(columns)))
            yield columns if len(rows) == len(columns) else columns.take(rows)


def _large_or_cut_groups(job: Job) -> list[Ints]:
    """The rows of each group that needs a sweep of its own: it is large, or leaves the strip.

    A job's `left` and `right` bound only its first and last group, so a group that a border cuts
    has to be the only one in its job.
    """
    assert job.groups is not None
    order = stable_order(job.groups)
    groups = Lists(order, np.append(np.flatnonzero(changes(job.groups[order])), len(order)))
    x1, x2 = job.coordinates[:, 0], job.coordinates[:, 2]
    outside = (np.minimum(x1, x2) < job.left) | (np.maximum(x1, x2) >= job.right)
    cut = np.logical_or.reduceat(outside[order], groups.offsets[:-1])
    chosen = np.flatnonzero(cut | (groups.counts >= _LARGE_GROUP))
    return [groups[group] for group in chosen.tolist()]


def _shares(sizes: Sequence[int], progress: Progress | None) -> list[Progress | None]:
    """The progress of sweeps that take turns."""
    done, whole, total = [0.0] * len(sizes), 0.0, sum(sizes)

    def report(place: int, share: float) -> None:
        nonlocal whole
        whole += (share - done[place]) * sizes[place] / total
        done[place] = share
        assert progress
        progress(min(whole, 1.0))

    return [progress and partial(report, place) for place in range(len(sizes))]


def _merged(scene: Scene, streams: Sequence[Iterator[Columns]]) -> Iterator[Columns]:
    """Advance whichever stream is furthest behind, and hand on the rows that all have passed."""
    behind = [(-math.inf, place) for place in range(len(streams))]
    pool, size, enough = [NO_RESULTS], 0, ROWS
    while behind:
        _, place = heapq.heappop(behind)
        if (columns := next(streams[place], None)) is not None:
            heapq.heappush(behind, (columns.points[-1, 0], place))
            pool.append(columns)
            size += len(columns)
        if size >= enough or not behind:
            columns = Columns.join(pool)
            complete = columns.points[:, 0] < (behind[0][0] if behind else math.inf)
            pool = [columns.take(np.flatnonzero(~complete))]
            size, enough = len(pool[0]), ROWS + 2 * len(pool[0])
            yield in_sweep_order(scene, columns.take(np.flatnonzero(complete)))
