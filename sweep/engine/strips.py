"""Cut a job into vertical strips of about equal work.

The sweep goes through the groups in turn, each from left to right, and a strip is a stretch of
that route. It sweeps the segments that reach it, and owns the points in it.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sweep.core.job import Job
from sweep.model.arrays import Ints, Lists, Values, offsets_of, ranges

# Small enough to stay in cache, and to travel to a worker as a message of a few megabytes.
_SEGMENTS_IN_A_STRIP = 125_000
_SAMPLE = 100_000


class Strips:
    def __init__(self, job: Job, wanted: int) -> None:
        self._job = job
        size = len(job.coordinates)
        # Complex numbers compare by their real part first: here by group, then by x.
        left, right = np.zeros((2, size), complex)
        left.imag = np.minimum(job.coordinates[:, 0], job.coordinates[:, 2])
        right.imag = np.maximum(job.coordinates[:, 0], job.coordinates[:, 2])
        if job.groups is not None:
            left.real = right.real = job.groups
        step = size // _SAMPLE + 1
        places = np.sort(np.concatenate([left[::step], right[::step]]))
        count = wanted * math.ceil(size / _SEGMENTS_IN_A_STRIP / wanted)
        while True:
            self._borders: Values = np.unique(places[len(places) * np.arange(1, count) // count])
            first = np.searchsorted(self._borders, left, "right")
            copies = np.searchsorted(self._borders, right, "right") - first + 1
            # A long segment is copied to every strip that it reaches: bound the copies.
            if copies.sum() <= 2 * size + _SEGMENTS_IN_A_STRIP:
                break
            count //= 2
        strips = ranges(first, copies).astype(np.min_scalar_type(len(self)))
        rows = np.repeat(np.arange(size), copies)[np.argsort(strips, kind="stable")]
        self._rows = Lists(rows, offsets_of(np.bincount(strips, minlength=len(self))))

    def __len__(self) -> int:
        return len(self._borders) + 1

    def __iter__(self) -> Iterator[Job]:
        borders = [complex(-1, 0), *self._borders.tolist(), complex(-1, 0)]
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
