"""What the sweep has found, gathered into columns."""

from typing import Final, final

import numpy as np
from librt.vecs import append, vec
from mypy_extensions import i32, i64, u8

from sweep.core.job import Batch, Job
from sweep.core.status import BOTH_LAYERS, NO_OVERLAP, ActiveSegment
from sweep.model.arrays import Lists, Values
from sweep.model.columns import Columns

CROSSING: Final = 0  # these four are positions in model.kinds.KINDS
TOUCH: Final = 1
ENDPOINT: Final = 2
OVERLAP: Final = 3

_INHERITED: Final = -2  # in place of the number of an overlap that began left of the strip
_BLOCK: Final = 2048
_FEW: Final = 12


@final
class Findings:
    """An overlap is listed where it starts, to keep sweep order. Its end follows later.

    Results are written into one small block, which is copied out whenever it is full.
    """

    def __init__(self, job: Job) -> None:
        self.listed: i64 = 0  # how many segments all results so far list
        self._wanted: Final = vec[bool](job.kinds)
        self._ids: Final = job.ids
        self._results: i64 = 0
        self._results_taken: i64 = 0
        self._listed_taken: i64 = 0
        # The block.
        room: i64 = min(len(job.coordinates) + 1, _BLOCK)
        self._kinds: Final = vec[u8]([0] * room)
        self._at_vertex: Final = vec[u8]([0] * room)
        self._points: Final = vec[float]([0.0] * (2 * room))
        self._offsets: Final = vec[i64]([0] * room)
        self._rows = vec[i64]([0] * (2 * room))
        self._size: i64 = 0
        self._first_row: i64 = 0  # where in `_rows` the next result's segments start
        self._next_row: i64 = 0
        # The batch.
        self._copies = _no_copies()
        self._long_lists: list[slice] = []
        self._ended = vec[i64]()
        self._ends = vec[float]()
        self._inherited_ends: dict[int, list[float]] = {}

    def wants(self, kind: i64) -> bool:
        return self._wanted[kind]

    def list_bundle(self, bundle: ActiveSegment) -> None:
        self._list(bundle.row)
        if bundle.followers is not None:
            for follower in bundle.followers.heap:
                self._list(follower.row)

    def _list(self, row: i64) -> None:
        if self._next_row < len(self._rows):
            self._rows[self._next_row] = row
        else:
            self._rows = append(self._rows, row)
        self._next_row += 1

    def add_crossing(self, x: float, y: float, below: ActiveSegment, above: ActiveSegment) -> None:
        """Make a result of a run through a point that is no vertex, if it is one."""
        if not self._wanted[CROSSING]:
            return
        lower, upper = below.above, above.below
        if lower.above is upper and lower.followers is None and upper.followers is None:
            # Nearly every run. Which row is the lower is a toss-up, so a sort would guess wrong.
            if lower.layer | upper.layer == BOTH_LAYERS:
                first = min(lower.row, upper.row)
                self._list(first)
                self._list(lower.row + upper.row - first)
                self._write(CROSSING, x, y, False)
            return
        layers: i32 = 0
        while lower is not above:
            layers |= lower.layers()
            lower = lower.above
        if layers == BOTH_LAYERS:
            while upper is not below:
                self.list_bundle(upper)
                upper = upper.below
            self.add(CROSSING, x, y, False)

    def add(self, kind: i64, x: float, y: float, at_vertex: bool) -> None:
        """Make a result of the bundles listed since the last one."""
        first, stop = self._first_row, self._next_row
        if stop - first > _FEW:  # NumPy will sort them
            start = self.listed - self._listed_taken
            self._long_lists.append(slice(start, start + stop - first))
        else:
            for last in range(first + 1, stop):
                gap, row = last, self._rows[last]
                while gap > first and self._rows[gap - 1] > row:
                    self._rows[gap] = self._rows[gap - 1]
                    gap -= 1
                self._rows[gap] = row
        self._write(kind, x, y, at_vertex)

    def _write(self, kind: i64, x: float, y: float, at_vertex: bool) -> None:
        self.listed += self._next_row - self._first_row
        self._first_row = self._next_row
        at = self._size
        self._kinds[at], self._at_vertex[at] = u8(kind), u8(at_vertex)
        self._points[2 * at], self._points[2 * at + 1] = x, y
        self._offsets[at] = self.listed - self._listed_taken
        self._results += 1
        self._size += 1
        if self._size == len(self._kinds):
            self._empty_block()

    def start_overlap(self, bundle: ActiveSegment, x: float, y: float) -> None:
        """List the overlap of a bundle that has just changed, if it is a result."""
        if self._open(bundle, self._results):
            self.list_bundle(bundle)
            self.add(OVERLAP, x, y, True)

    def inherit_overlap(self, bundle: ActiveSegment) -> None:
        """An earlier strip has listed the bundle's overlap, and waits to learn its end."""
        self._open(bundle, _INHERITED)

    def _open(self, bundle: ActiveSegment, number: i64) -> bool:
        followers = bundle.followers
        if followers is None or followers.overlap != NO_OVERLAP:
            return False
        if not self._wanted[OVERLAP] or bundle.layers() != BOTH_LAYERS:
            return False
        followers.overlap, followers.lowest = number, bundle.row
        for follower in followers.heap:
            followers.lowest = min(followers.lowest, follower.row)
        return True

    def end_overlap(self, bundle: ActiveSegment, x: float, y: float) -> None:
        """End the bundle's overlap, since a segment is about to join or leave the bundle here."""
        followers = bundle.followers
        if followers is None or followers.overlap == NO_OVERLAP:
            return
        if followers.overlap >= self._results_taken:
            self._ended = append(self._ended, followers.overlap - self._results_taken)
            self._ends = append(append(self._ends, x), y)
        else:
            row: int = followers.lowest
            self._inherited_ends[row if self._ids is None else int(self._ids[row])] = [x, y]
        followers.overlap = NO_OVERLAP

    def _empty_block(self) -> None:
        size, (kinds, at_vertex, points, offsets, rows) = self._size, self._copies
        kinds.append(bytes(memoryview(self._kinds)[:size]))
        at_vertex.append(bytes(memoryview(self._at_vertex)[:size]))
        points.append(bytes(memoryview(self._points)[: 2 * size]))
        offsets.append(bytes(memoryview(self._offsets)[:size]))
        rows.append(bytes(memoryview(self._rows)[: self._next_row]))
        self._size = self._first_row = self._next_row = 0

    def take(self) -> Batch:
        """What has been found since the last call."""
        self._empty_block()
        kinds, at_vertex, points, offsets, rows = map(_joined, self._copies, "B?dqq")
        for long_list in self._long_lists:
            rows[long_list].sort()
        members = Lists(rows if self._ids is None else self._ids.take(rows), offsets)
        ends = np.full((len(kinds), 2), np.nan)
        if len(self._ended):
            ends[np.asarray(self._ended)] = np.asarray(self._ends).reshape(-1, 2)
        columns = Columns(kinds, at_vertex, points.reshape(-1, 2), ends, members)
        batch = Batch(columns, self._inherited_ends)
        self._copies, self._long_lists, self._inherited_ends = _no_copies(), [], {}
        self._ended, self._ends = vec[i64](), vec[float]()
        self._results_taken, self._listed_taken = self._results, self.listed
        return batch


def _no_copies() -> list[list[bytes]]:
    """For the kinds, whether at a vertex, the points, the offsets from 0 on, and the rows."""
    return [[], [], [], [bytes(8)], []]


def _joined(copies: list[bytes], dtype: str) -> Values:
    joined = np.frombuffer(bytearray().join(copies), dtype)
    copies.clear()  # before the next column takes its memory
    return joined
