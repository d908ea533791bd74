"""Cut a job into vertical strips of about equal work, and choose how many processes take them.

A strip sweeps every segment that reaches it, and reports only the points that lie in it. With
groups, think of the groups laid side by side in order: a strip may hold the right part of one
group, some whole groups, and the left part of another.
"""

import math
import os
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from sweep.core.job import Job
from sweep.engine.run import run
from sweep.model.arrays import Floats, Ints, Lists, Values, offsets_of, ranges
from sweep.model.errors import InputError

# Small enough to stay in cache, and to travel to a worker as a message of a few megabytes.
_SEGMENTS_IN_A_STRIP = 125_000
_SAMPLE = 10_000


class Strips:
    def __init__(self, job: Job, wanted: int) -> None:
        self._job = job
        size = len(job.coordinates)
        x1, x2 = job.coordinates[:, 0], job.coordinates[:, 2]
        left: Values = np.minimum(x1, x2)
        right: Values = np.maximum(x1, x2)
        if job.groups is not None:
            left, right = _by_group(job.groups, left), _by_group(job.groups, right)

        step = size // _SAMPLE + 1
        places = np.sort(np.concatenate([left[::step], right[::step]]))
        count = wanted * math.ceil(size / _SEGMENTS_IN_A_STRIP / wanted)
        while True:
            self._borders: Values = np.unique(places[len(places) * np.arange(1, count) // count])
            # A long segment is copied to every strip that it reaches: bound the copies.
            if _reach(self._borders, left, right)[1].sum() <= 2 * size + _SEGMENTS_IN_A_STRIP:
                break
            count //= 2
        self._rows = rows_by_strip(self._borders, left, right)

    def __len__(self) -> int:
        return len(self._borders) + 1

    def __iter__(self) -> Iterator[Job]:
        inner = self._borders if self._job.groups is not None else _by_group(0, self._borders)
        borders = [complex(-1, 0), *inner.tolist(), complex(-1, 0)]
        for strip in range(len(self)):
            job = some_of(self._job, self._rows[strip])
            groups = job.groups
            first, last = (
                (0, 0) if groups is None or not len(groups) else (groups.min(), groups.max())
            )
            left, right = borders[strip : strip + 2]
            yield replace(
                job,
                left=left.imag if left.real == first else -math.inf,
                right=right.imag if right.real == last else math.inf,
            )


def _by_group(groups: Ints | int, x: Values) -> Values:
    """Places that compare by group and then by x, as NumPy compares complex numbers."""
    places = np.empty(len(x), complex)
    places.real, places.imag = groups, x
    return places


def rows_by_strip(borders: Values, left: Values, right: Values) -> Lists:
    """For each strip, the ascending rows of the segments that reach it."""
    first, copies = _reach(borders, left, right)
    strips = ranges(first, copies).astype(np.min_scalar_type(len(borders)))
    rows = np.repeat(np.arange(len(left)), copies)[np.argsort(strips, kind="stable")]
    return Lists(rows, offsets_of(np.bincount(strips, minlength=len(borders) + 1)))


def _reach(borders: Values, left: Values, right: Values) -> tuple[Ints, Ints]:
    """The first strip of each segment, and how many it reaches."""
    first = np.searchsorted(borders, left, "right")
    return first, np.searchsorted(borders, right, "right") - first + 1


def some_of(job: Job, rows: Ints) -> Job:
    """The job for these ascending rows, which keep their segment numbers."""
    return replace(
        job,
        coordinates=job.coordinates.take(rows, axis=0),
        following=positions(job.following[rows], rows),
        ids=rows if job.ids is None else job.ids[rows],
        groups=None if job.groups is None else job.groups[rows],
    )


def positions(wanted: Ints, rows: Ints) -> Ints:
    """Where each wanted number stands among the ascending rows, or -1."""
    places = np.searchsorted(rows, wanted).clip(max=len(rows) - 1)
    return np.where(rows[places] == wanted, places, -1)


# Below this many, starting a process costs more than it saves.
_SEGMENTS_FOR_A_PROCESS = 200_000
# With fewer, as on a map of long paths, sending a segment to a worker costs as much as sweeping it.
_LEAST_EVENTS_FOR_A_SEGMENT = 2
# Reading and writing stay in one process, so further ones would only wait.
_MOST_PROCESSES = 8
# A worker returns a whole strip's results at once, where one process hands them on in batches.
# Past this many for each segment, workers would need more memory than the input does.
_MOST_RESULTS_FOR_A_SEGMENT = 8


class AvailableCores(int):
    """A value for `workers`: up to this many processes, but only if the job gains by them."""

    @staticmethod
    def here() -> "AvailableCores":
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return AvailableCores(min(cores or 1, _MOST_PROCESSES))


def check_workers(workers: object) -> None:
    is_count = isinstance(workers, int | np.integer) and workers >= 1
    if not (is_count or isinstance(workers, Executor)):
        raise InputError(f"workers must be a count of 1 or more, or an Executor, not {workers!r}")


def workers_for(job: Job, workers: int | Executor) -> int | Executor:
    check_workers(workers)
    if not isinstance(workers, AvailableCores):
        return workers
    count = min(workers, len(job.coordinates) // _SEGMENTS_FOR_A_PROCESS)
    return int(count) if count > 1 and _suits_strips(job, count) else 1


def _suits_strips(job: Job, count: int) -> bool:
    """Whether, by a sample, few segments cross a border between strips, and the work suits."""
    sample = _sample(job.coordinates)
    x = np.sort(sample[:, ::2], axis=1)
    borders = np.quantile(x, np.linspace(0, 1, 4 * count + 1)[1:-1], method="lower")
    if np.diff(np.searchsorted(borders, x, "right")).mean() > 0.05:
        return False
    vertices = 1 + np.count_nonzero(job.following < 0) / len(job.following)
    events = vertices + crossings_for_a_segment(job.coordinates)
    return bool(_LEAST_EVENTS_FOR_A_SEGMENT <= events < math.inf)


def crossings_for_a_segment(coordinates: Floats) -> float:
    """An estimate, which is infinite past _MOST_RESULTS_FOR_A_SEGMENT.

    Among 4√n of n segments, each pair of the input is present with a chance of 16/n. So the sample
    has about 16 crossings for each one that a segment of the input has.
    """
    sample = _sample(coordinates)
    crossings = Job(sample, np.full(len(sample), -1), False, (True, False, False, False))
    try:  # a crossing lists two segments
        return len(run(crossings, limit=2 * 16 * _MOST_RESULTS_FOR_A_SEGMENT).columns) / 16
    except InputError:
        return math.inf


def _sample(coordinates: Floats) -> Floats:
    size = len(coordinates)
    rows = np.random.default_rng(0).choice(size, min(4 * math.isqrt(size), size), False)
    return coordinates[rows]
