"""Where an overlap will end, without sweeping that far.

It ends with the first of its segments to end, or sooner where another segment starts on its line.
Points are complex numbers here, since NumPy compares those in sweep order.
"""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from sweep.core.job import Job
from sweep.geometry.integers import ratio
from sweep.model.arrays import Floats, Ints, Values
from sweep.model.columns import Columns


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
