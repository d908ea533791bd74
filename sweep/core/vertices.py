"""The queue of vertex events. They are all known at the start, so NumPy sorts them once."""

from dataclasses import dataclass

import numpy as np

from sweep.core.job import Job
from sweep.model.arrays import Ints, Values, changes, offsets_of


@dataclass(frozen=True)
class Starts:
    """Segments in the order of their left ends: a segment's position here is its rank."""

    right_x: list[float]
    right_y: list[float]
    numbers: list[int]
    left_parties: list[int]
    right_parties: list[int]


@dataclass(frozen=True)
class Chunk:
    """A run of distinct points in sweep order, with the segments that start at them."""

    x: list[float]
    y: list[float]
    anchors: list[int]  # the rank of one segment that ends at the point, or -1
    counts: list[int]  # how many segments start at the point
    reaches: list[float]  # empty where the job has no lookouts
    starts: Starts


class Vertices:
    def __init__(self, job: Job) -> None:
        self._job = job
        size = len(job.coordinates)
        # A path's inner vertex is sorted once: vertex i < size is the tail of segment i.
        last = np.flatnonzero(job.following < 0)
        heads = job.following.copy()
        heads[last] = np.arange(size, size + len(last))
        lookouts = np.empty((0, 3)) if job.lookouts is None else job.lookouts
        x, y = (
            np.concatenate(
                [job.coordinates[:, axis], job.coordinates[last, axis + 2], lookouts[:, axis]]
            )
            for axis in (0, 1)
        )
        groups = None if job.groups is None else np.concatenate([job.groups, job.groups[last]])
        point_of, sample = rank_points(x, y, groups)
        self._x, self._y = x[sample], y[sample]
        del x, y, last

        self._reaches = np.zeros(len(sample) if len(lookouts) else 0)
        np.maximum.at(self._reaches, point_of[len(point_of) - len(lookouts) :], lookouts[:, 2])

        left = np.minimum(point_of[:size], point_of[heads])
        self._ranks = offsets_of(np.bincount(left, minlength=len(sample)))
        self._rows = _stable_order(left)
        left, heads = left[self._rows], heads[self._rows]
        forward = point_of[self._rows] == left
        self._left_vertex = np.where(forward, self._rows, heads)
        self._right_vertex = np.where(forward, heads, self._rows)
        self._right = point_of[self._right_vertex]
        self._anchors = np.full(len(sample), -1)
        long = np.flatnonzero(self._right != left)
        self._anchors[self._right[long]] = long

        self._groups = np.zeros(0, np.int64) if groups is None else groups[sample]
        self.first, self.stop = self._owned()
        entering = left[: self._ranks[self.first]]
        self.entering_x: list[float] = self._x[entering].tolist()
        self.entering_y: list[float] = self._y[entering].tolist()

    def _owned(self) -> tuple[int, int]:
        """The range of points in the strip."""
        first_end, last_start = len(self._x), 0
        if len(self._groups):
            first_end = self.after_group(self._groups[0])[0]
            last_start = self.after_group(self._groups[-1] - 1)[0]
        first = np.searchsorted(self._x[:first_end], self._job.left)
        return int(first), last_start + int(np.searchsorted(self._x[last_start:], self._job.right))

    def after_group(self, group: int) -> tuple[int, int]:
        """The first point and the first rank of the groups after this one."""
        point = int(np.searchsorted(self._groups, group, "right"))
        return point, int(self._ranks[point])

    def chunk(self, start: int, stop: int) -> Chunk:
        return Chunk(
            self._x[start:stop].tolist(),
            self._y[start:stop].tolist(),
            self._anchors[start:stop].tolist(),
            np.diff(self._ranks[start : stop + 1]).tolist(),
            self._reaches[start:stop].tolist(),
            self.starts(start, stop),
        )

    def starts(self, start: int, stop: int) -> Starts:
        """The segments whose left ends are among these points."""
        job, ranks = self._job, slice(self._ranks[start], self._ranks[stop])
        numbers = self._rows[ranks] if job.numbers is None else job.numbers[self._rows[ranks]]
        # Segments that share a vertex of their path form a joint, so the vertex is the party.
        left_parties, right_parties = self._left_vertex[ranks], self._right_vertex[ranks]
        if job.second_layer is not None:
            left_parties = right_parties = (numbers >= job.second_layer).astype(np.int64)
        return Starts(
            self._x[self._right[ranks]].tolist(),
            self._y[self._right[ranks]].tolist(),
            numbers.tolist(),
            left_parties.tolist(),
            right_parties.tolist(),
        )


def rank_points(x: Values, y: Values, groups: Ints | None = None) -> tuple[Ints, Ints]:
    """Number the distinct points by group, x and y: each item's number, and each number's item.

    Sorting one column at a time and packing the ranks is several times as fast as np.lexsort.
    """
    order = np.argsort(x)
    new = changes(x[order])
    if not new.all():
        columns = np.empty(len(x), np.int64)
        columns[order] = np.cumsum(new)
        order = np.argsort(y)
        order = order[_stable_order(columns[order])]
        new = changes(x[order], y[order])
    if groups is not None:
        order = order[_stable_order(groups[order])]
        new = changes(groups[order], x[order], y[order])
    ranks = np.empty(len(x), np.int64)
    ranks[order] = np.cumsum(new) - 1
    return ranks, order[new]


def _stable_order(keys: Ints) -> Ints:
    """A stable argsort of keys below 2**31, by way of NumPy's much faster plain sort."""
    packed = keys << 32
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= 0xFFFFFFFF
    return packed
