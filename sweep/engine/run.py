"""Run one job to its end, and give each overlap that it finds an end."""

import math
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import TypeAlias

import numpy as np

from sweep.core import Sweep
from sweep.core.job import Batch, Job
from sweep.geometry.predicates import ratio
from sweep.model.arrays import Floats, Ints, Lists, Values, changes
from sweep.model.columns import Columns
from sweep.model.errors import refuse_past
from sweep.model.kinds import OVERLAP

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


def share_of(progress: Progress | None, start: float, stop: float) -> Progress | None:
    """The progress of one step, as a share of the whole."""
    return progress and (lambda done: progress(start + done * (stop - start)))


def run(job: Job, limit: int | None, progress: Progress | None = None) -> Batch:
    return next(batches_of(job, limit, progress, math.inf))


def batches_of(
    job: Job, limit: int | None, progress: Progress | None, pauses: float
) -> Iterator[Batch]:
    """What the sweep finds, in one batch after every so many pauses."""
    sweep, paused = Sweep(job), 0
    while not sweep.finished:
        sweep.advance(BATCH)
        refuse_past(limit, sweep.findings.listed)
        if progress:
            progress(sweep.progress())
        paused += 1
        if sweep.finished or paused % pauses == 0:
            yield sweep.findings.take()


# ---- Giving each overlap its end
#
# An overlap is reported where it starts, to keep sweep order, and the sweep reaches its end later:
# perhaps in a later batch, or in another strip. So a batch waits until its ends have come. If the
# sweep will not go that far, or too much is waiting, `ends_of` works the ends out.


def with_overlap_ends(
    job: Job,
    batches: Iterable[Batch],
    most_waiting: float = math.inf,
    breaks: Mapping[int, list[float]] | None = None,
) -> Iterator[Columns]:
    """The batches' results in order. `most_waiting` counts segment numbers.

    If the job is one strip of a partitioned run, `breaks` are the ends that later strips cause.
    """
    waiting: deque[Columns] = deque()
    without_end: dict[int, tuple[Columns, int]] = {}
    listed = 0
    for batch in chain(batches, [None]):
        if batch is not None:
            for key, end in batch.inherited_ends.items():
                if key in without_end:
                    columns, row = without_end.pop(key)
                    columns.ends[row] = end
            found = batch.columns
            without_end |= {key: (found, row) for key, row in _unended(found).items()}
            waiting.append(found)
            listed += len(found.members.values)
        while waiting and not _unended(waiting[0]):
            listed -= len(waiting[0].members.values)
            yield _sorted_by_end(waiting.popleft())
        if waiting and (batch is None or listed > most_waiting):
            yield _looking_ahead(job, Columns.join(waiting), breaks or {})
            waiting, without_end, listed = deque(), {}, 0


def _unended(columns: Columns) -> dict[int, int]:
    """The rows of the overlaps that have no end yet, by their lowest segment number."""
    rows = (columns.kinds == OVERLAP).nonzero()[0]
    if not len(rows):
        return {}
    rows = rows[np.isnan(columns.ends[rows, 0])]
    lowest = columns.members.values[columns.members.offsets[rows]]
    return dict(zip(lowest.tolist(), rows.tolist(), strict=True))


def _looking_ahead(job: Job, columns: Columns, breaks: Mapping[int, list[float]]) -> Columns:
    rows = np.fromiter(_unended(columns).values(), np.int64)
    for row, end in zip(rows.tolist(), ends_of(job, columns.take(rows)).tolist(), strict=True):
        columns.ends[row] = min(end, breaks.get(int(columns.members[row][0]), end))
    return _sorted_by_end(columns)


def _sorted_by_end(columns: Columns) -> Columns:
    """The sweep lists the overlaps that start at one point by slope, before it knows their ends."""
    rows = (columns.kinds == OVERLAP).nonzero()[0]
    if len(rows) < 2:
        return columns
    new_start = changes(columns.points[rows, 0], columns.points[rows, 1])
    shared = ~(new_start & np.roll(new_start, -1))
    if not shared.any():
        return columns
    rows, starts = rows[shared], np.cumsum(new_start)[shared]
    order = np.arange(len(columns))
    order[rows] = rows[np.lexsort((columns.ends[rows, 1], columns.ends[rows, 0], starts))]
    return columns.take(order)


# ---- Where an overlap will end, without sweeping that far
#
# It ends with the first of its segments to end, or sooner where another segment starts on its line.
# Points are complex numbers here, since NumPy compares those in sweep order.


def ends_of(job: Job, overlaps: Columns) -> Floats:
    """The end of each overlap, as far as this job's segments decide it."""
    members, firsts = overlaps.members.values, overlaps.members.offsets[:-1]
    rows = members if job.ids is None else np.searchsorted(job.ids, members)
    reach = np.minimum.reduceat(_points(job.coordinates[rows]).max(axis=1), firsts)
    ends = _first_starts(job, rows[firsts], _points(overlaps.points)[:, 0], reach)
    return ends.view(np.float64).reshape(-1, 2)


def breaks_in(job: Job) -> dict[int, list[float]]:
    """Where segments that start in a strip end the overlaps that enter it from the left.

    The key is the overlap's lowest segment number.
    """
    points = _points(job.coordinates)
    left, right = points.min(axis=1), points.max(axis=1)
    entering = np.flatnonzero((left.real < job.left) & (job.left <= right.real))
    on_line = defaultdict(list)
    for row, line in zip(entering.tolist(), _lines(job, entering), strict=True):
        on_line[line].append(row)
    bundles = [rows for rows in on_line.values() if len(rows) > 1]
    if not bundles:
        return {}
    lowest = np.array([rows[0] for rows in bundles])
    reach = np.array([right[rows].min() for rows in bundles])
    ends = _first_starts(job, lowest, np.full(len(bundles), complex(job.left, -math.inf)), reach)
    ids = (lowest if job.ids is None else job.ids[lowest])[ends != reach].tolist()
    return dict(zip(ids, _pairs(ends[ends != reach]), strict=True))


def _first_starts(job: Job, rows: Ints, after: Values, before: Values) -> Values:
    """Where a segment first starts on each row's line, between two points; else the second."""
    points = _points(job.coordinates)
    left = points.min(axis=1)
    near = (after.min() < left) & (left < before.max()) & (points[:, 0] != points[:, 1])
    others = np.flatnonzero(near)[np.argsort(left[near])]
    lines = list(_lines(job, rows))
    starts: dict[tuple[int, ...], list[list[float]]] = {line: [] for line in lines}
    for line, start in zip(_lines(job, others), _pairs(left[others]), strict=True):
        if line in starts:
            starts[line].append(start)
    first = before.copy()
    for place, (line, point) in enumerate(zip(lines, _pairs(after), strict=True)):
        if (following := bisect_right(starts[line], point)) < len(starts[line]):
            first[place] = complex(*starts[line][following])
    ends: Values = np.minimum(first, before)
    return ends


def _lines(job: Job, rows: Ints) -> Iterator[tuple[int, ...]]:
    """Each segment's group, and its line ax + by + c = 0 in lowest terms."""
    groups = np.zeros(len(rows), np.int64) if job.groups is None else job.groups[rows]
    ends = np.sort(_points(job.coordinates[rows]), axis=1).view(np.float64)
    for group, row in zip(groups.tolist(), ends, strict=True):
        ratios = [ratio(value, job.decimal) for value in row.tolist()]
        scale = math.lcm(*(below for _, below in ratios))
        x1, y1, x2, y2 = (above * (scale // below) for above, below in ratios)
        a, b, c = (y1 - y2) * scale, (x2 - x1) * scale, x1 * y2 - x2 * y1
        divisor = math.gcd(a, b, c)
        yield group, a // divisor, b // divisor, c // divisor


def _points(coordinates: Floats) -> Values:
    return np.ascontiguousarray(coordinates).view(complex)


def _pairs(points: Values) -> list[list[float]]:
    pairs: list[list[float]] = np.column_stack([points.real, points.imag]).tolist()
    return pairs
