"""The vertex events. They are all known at the start, so NumPy sorts them once."""

import numpy as np

from sweep.core.job import Job
from sweep.model.arrays import Ints, offsets_of, rank_points, stable_order


class Vertices:
    """The distinct points in sweep order, and the segments in the order of their left ends.

    A segment's position in that order is its rank.
    """

    def __init__(self, job: Job) -> None:
        size = len(job.coordinates)
        # A path's inner vertex is sorted once: vertex i < size is the tail of segment i.
        last = np.flatnonzero(job.following < 0)
        heads = job.following.astype(np.int32)
        heads[last] = np.arange(size, size + len(last))
        lookouts = np.empty((0, 5)) if job.lookouts is None else job.lookouts
        x, y = (
            np.concatenate(
                [job.coordinates[:, axis], job.coordinates[last, axis + 2], lookouts[:, axis]]
            )
            for axis in (0, 1)
        )
        groups = None if job.groups is None else np.concatenate([job.groups, job.groups[last]])
        point_of, sample = rank_points(x, y, groups)
        self.x, self.y = x[sample], y[sample]
        self._groups: Ints = np.zeros(0, np.int64) if groups is None else groups[sample]
        del x, y, last, sample

        # Rows of point, reach, first and stop in sweep order, and then one that is never reached.
        looking = point_of[len(point_of) - len(lookouts) :]
        in_order = np.column_stack([looking, lookouts[:, 2:]]).take(stable_order(looking), axis=0)
        self.lookouts = np.append(in_order, [-1.0] * 4)

        tail, head = point_of[:size], point_of[heads]
        left, right, forward = np.minimum(tail, head), np.maximum(tail, head), tail <= head
        del point_of, tail, head
        # By point: the rank of the first segment that starts at it or after it.
        self.ranks = offsets_of(np.bincount(left, minlength=len(self.x)))
        rows = stable_order(left).astype(np.int32)
        long = np.flatnonzero((left != right)[rows])
        right, heads, forward = right[rows], heads[rows], forward[rows]
        # By point: the rank of one segment that ends at it, or -1.
        self.anchors = np.full(len(self.x), -1, np.int32)
        self.anchors[right[long]] = long

        # By rank. Segments that share a vertex of their path form a joint, so it is their party.
        self.right_x, self.right_y = self.x[right], self.y[right]
        ids = job.numbers if job.ids is None else job.ids
        self.numbers = rows if ids is None else ids[rows]
        self.left_parties = np.where(forward, rows, heads)
        self.right_parties = np.where(forward, heads, rows)
        if job.second_layer is not None:
            layers = (self.numbers >= job.second_layer).astype(np.int32)
            self.left_parties = self.right_parties = layers

    def within(self, left: float, right: float) -> tuple[int, int]:
        """The range of points from x = left in the first group up to x = right in the last."""
        first_end, last_start = len(self.x), 0
        if len(self._groups):
            first_end = self.after_group(self._groups[0])
            last_start = self.after_group(self._groups[-1] - 1)
        first = np.searchsorted(self.x[:first_end], left)
        return int(first), last_start + int(np.searchsorted(self.x[last_start:], right))

    def after_group(self, group: int) -> int:
        """The first point of the groups after this one."""
        return int(np.searchsorted(self._groups, group, "right"))
