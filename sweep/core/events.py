"""The event queue, in two halves. Events come in sweep order: by x, and then by y.

Vertices are all known at the start, so their half is a sorted array. Crossings are found on the
way, so theirs is a priority queue.
"""

import math
from functools import cmp_to_key
from typing import Final, final

import numpy as np
from librt.vecs import vec
from mypy_extensions import i32, i64

from sweep.core.job import Job
from sweep.core.status import (
    FIRST_LAYER,
    NO_SLOT,
    NOT_QUEUED,
    SECOND_LAYER,
    ActiveSegment,
    Scale,
    Stack,
)
from sweep.geometry.exact import exact_crossing, rounded_crossing, x_before_crossing
from sweep.geometry.predicates import box_error, compare_ratios, ratio
from sweep.model.errors import InputError

NO_END: Final = -1

_MOST_SEGMENTS: Final = 2**31 - 1  # a row has 32 bits
_SHORT_RUN: Final = 12
_AHEAD: Final = 128
_MOST_SPARE: Final = 256


@final
class VertexQueue:
    """The vertices of a job's paths. The next point is (x, y).

    End 2i is the tail of the segment in row i, and end 2i + 1 its head. Two ends that form a joint
    are one vertex, and the tail stands for it.

    Once the queue is empty, (x, y) is (the strip's right border, −∞), so that just the crossings
    left of the border still come before it.
    """

    def __init__(self, job: Job) -> None:
        size: i64 = len(job.coordinates)
        if size > _MOST_SEGMENTS:
            raise InputError(f"one sweep holds at most {_MOST_SEGMENTS:,} segments")
        self._points: Final = vec[float](job.coordinates.ravel())  # x and y of each end
        following = vec[i64](job.following)
        self._preceding: Final = _join(self._points, following)
        left, bottom, right, top = _box_around(self._points)
        self.usual_x: Final = _without_outliers(self._points, 0, left, right)
        self.usual_y: Final = _without_outliers(self._points, 1, bottom, top)
        # NumPy sorts plain integers far faster than it finds an order. So each vertex is packed
        # into one: its group, then its x cut short, then its end. `_sort_ahead` settles the ties.
        self._end_bits: Final[i64] = int(2 * size).bit_length()
        group_bits: i64 = 0 if job.groups is None else int(job.groups.max(initial=0)).bit_length()
        x_bits = min(63 - group_bits - self._end_bits, 52)
        scale = Scale(self.usual_x[0], self.usual_x[1], (1 << x_bits) - 1)
        groups = vec[i64]() if job.groups is None else vec[i64](job.groups.astype(np.int64))
        keys = np.sort(np.asarray(_keys(self._points, following, groups, scale, self._end_bits)))
        self._order: Final = vec[i64](keys)
        self._sorted: i64 = 0  # before this position, `_order` is as `_sort_ahead` leaves it
        self._checksum = 0.0
        self._groups: Final = None if job.groups is None else keys >> int(x_bits + self._end_bits)

        self._second_layer: Final[i64] = job.first_row_of_second_layer()
        self._decimal: Final[bool] = job.decimal
        self._error: Final = box_error(left, bottom, right, top)
        self._nobody: Final = ActiveSegment(0.0, 0.0, 0.0, 0.0, False)
        self._active: Final = vec[ActiveSegment]([self._nobody] * size)  # by row
        self._spare: Final = Stack()

        self.x = 0.0
        self.y = 0.0
        self.end: i64 = NO_END  # of the first vertex at the point
        self.is_lone = False  # whether that is the only one
        self.position: i64 = 0
        self.count: Final[i64] = len(self._order)
        self._border: Final[float] = job.right
        self._last_group: i64 = 0  # the position where it starts
        if self._groups is not None and size:
            self._last_group = self.after_group(int(self._groups[-1]) - 1)
        self.go_to(0)

    def is_empty(self) -> bool:
        return self.position == self.count

    def pop(self) -> None:
        """Go on to the next point."""
        position = self.position
        while self._order[position] & 1:
            position += 1
        self.go_to(position + 1)

    def go_to(self, position: i64) -> None:
        """The position is the next point's, or a later group's."""
        if position < self.count:
            if position >= self._sorted:
                self._sort_ahead(position)
            entry = self._order[position]
            self.position, self.end, self.is_lone = position, entry >> 1, entry & 1 == 0
            self.x, self.y = self._points[entry & -2], self._points[entry | 1]
            if self.x < self._border or position < self._last_group:
                return
        self.position, self.x, self.y = self.count, self._border, -math.inf

    def group_count(self) -> int:
        return 1 if self._groups is None else int(np.count_nonzero(np.diff(self._groups))) + 1

    def after_group(self, group: int) -> int:
        """The first position of the groups after this one."""
        return self.count if self._groups is None else int(self._groups.searchsorted(group + 1))

    def _sort_ahead(self, first: i64) -> None:
        """Replace the next keys by twice their ends, plus 1 if another vertex follows there.

        Those that tie are put in exact order first.
        """
        order, points, bits = self._order, self._points, self._end_bits
        last, mask = min(first + _AHEAD, self.count), (1 << bits) - 1
        # What these vertices need lies all over memory. Reading it here, where the reads overlap,
        # brings it into the processor's cache. The sum keeps the C compiler from dropping them.
        coordinates, rows = 0.0, i64(0)
        for position in range(first, last):
            row = (order[position] & mask) >> 1
            coordinates += points[4 * row] + points[4 * row + 3]
            rows += i64(self._preceding[row]) + i64(self._active[row] is self._nobody)
        self._checksum = coordinates + float(rows)
        while first < last:
            stop, place = first, order[first] >> bits
            while stop < self.count and order[stop] >> bits == place:
                order[stop] = 2 * (order[stop] & mask)
                stop += 1
            if stop - first > 1:
                self._merge_sort(first, stop)
                for at in range(first, stop - 1):
                    order[at] += i64(not self._precedes(order[at], order[at + 1]))
            self._sorted = first = stop

    def _precedes(self, one: i64, other: i64) -> bool:
        if self._points[one] != self._points[other]:
            return self._points[one] < self._points[other]
        return self._points[one + 1] < self._points[other + 1]

    def _merge_sort(self, first: i64, stop: i64) -> None:
        """Most runs are two or three vertices, for which a call to any library costs too much."""
        order = self._order
        if stop - first <= _SHORT_RUN:
            for last in range(first + 1, stop):
                gap, vertex = last, order[last]
                while gap > first and self._precedes(vertex, order[gap - 1]):
                    order[gap] = order[gap - 1]
                    gap -= 1
                order[gap] = vertex
            return
        middle = (first + stop) >> 1
        self._merge_sort(first, middle)
        self._merge_sort(middle, stop)
        if self._precedes(order[middle], order[middle - 1]):
            for vertex in order[first:middle]:
                while middle < stop and self._precedes(order[middle], vertex):
                    order[first] = order[middle]
                    first, middle = first + 1, middle + 1
                order[first] = vertex
                first += 1

    def joined_to(self, end: i64) -> i64:
        """The other end at the same vertex of the path, or NO_END."""
        return NO_END if end & 1 else 2 * i64(self._preceding[end >> 1]) + 1

    def arrives(self, end: i64) -> bool:
        """Whether the segment with this end at the point comes from the left."""
        x, y = self._points[2 * (end ^ 1)], self._points[2 * (end ^ 1) + 1]
        return x < self.x or (x == self.x and y < self.y)

    def arriving(self, end: i64) -> ActiveSegment:
        return self._active[end >> 1]

    def start(self, end: i64) -> ActiveSegment:
        """The segment that leaves the point by this end."""
        if self._spare.size:
            segment = self._spare.pop()
        else:
            segment = ActiveSegment(0.0, 0.0, 0.0, 0.0, self._decimal)
            segment.error = self._error
        self.start_as(segment, end)
        return segment

    def start_as(self, segment: ActiveSegment, end: i64) -> None:
        row, far = end >> 1, 2 * (end ^ 1)
        segment.move(self.x, self.y, self._points[far], self._points[far + 1])
        segment.row = row
        if self._second_layer >= 0:
            segment.layer = FIRST_LAYER if row < self._second_layer else SECOND_LAYER
        self._active[row] = segment

    def release(self, segment: ActiveSegment) -> None:
        """Keep the object of a segment that has ended, for one that starts later."""
        if self._spare.size < _MOST_SPARE:
            self._spare.push(segment)
        else:  # without links, it is freed at once and not by the garbage collector
            segment.above = segment.below = self._active[segment.row] = self._nobody
            segment.previous_in_bucket = segment.next_in_bucket = self._nobody

    def release_bundle(self, leader: ActiveSegment) -> None:
        if leader.followers is not None:
            for follower in leader.followers.heap:
                self.release(follower)
            leader.followers = None
        self.release(leader)

    def start_all(self, starting: Stack) -> ActiveSegment | None:
        """Push every segment that leaves the point. Returns a leader that ends there, if any."""
        leader: ActiveSegment | None = None
        position, more = self.position, True
        while more:
            entry = self._order[position]
            end, more = entry >> 1, entry & 1 == 1
            while end != NO_END:
                if not self.arrives(end):
                    if not (end & 1 and self._has_both_ends_here(end)):  # its tail starts it
                        starting.push(self.start(end))
                elif self.arriving(end).slot is not NO_SLOT:
                    leader = self.arriving(end)
                end = self.joined_to(end)
            position += 1
        return leader

    def _has_both_ends_here(self, head: i64) -> bool:
        return self._points[2 * head - 2] == self.x and self._points[2 * head - 1] == self.y


def _box_around(points: vec[float]) -> tuple[float, float, float, float]:
    left = bottom = math.inf
    right = top = -math.inf
    for end in range(len(points) >> 1):
        x, y = points[2 * end], points[2 * end + 1]
        left, right = x if x < left else left, x if x > right else right
        bottom, top = y if y < bottom else bottom, y if y > top else top
    return left, bottom, right, top


def _without_outliers(
    points: vec[float], axis: i64, low: float, high: float
) -> tuple[float, float]:
    """A range to cut into steps. One stray point far away would leave all others in one step."""
    stride = len(points) >> 7 | 1
    sample = sorted([points[2 * stride * at + axis] for at in range(len(points) // (2 * stride))])
    inner = sample[len(sample) // 16 : len(sample) - len(sample) // 16]
    if not inner or inner[0] == inner[-1]:
        return low, high
    span = inner[-1] - inner[0]
    return max(low, inner[0] - span), min(high, inner[-1] + span)


def _join(points: vec[float], following: vec[i64]) -> vec[i32]:
    """Give each joined head the point of its tail. Returns the row that precedes each, or -1."""
    preceding = vec[i32]([-1] * len(following))
    for row in range(len(following)):
        if (after := following[row]) >= 0:
            preceding[after] = i32(row)
            points[4 * row + 2], points[4 * row + 3] = points[4 * after], points[4 * after + 1]
    return preceding


def _keys(
    points: vec[float], following: vec[i64], groups: vec[i64], scale: Scale, end_bits: i64
) -> vec[i64]:
    count = len(following)
    for after in following:
        count += i64(after < 0)
    keys = vec[i64]([0] * count)
    for row in range(len(following)):
        start = groups[row] * (scale.last + 1) if len(groups) else 0
        for end in range(2 * row, 2 * row + 1 + i64(following[row] < 0)):
            count -= 1
            keys[count] = (start + scale.step_of(points[2 * end])) << end_bits | end
    return keys


@final
class CrossingQueue:
    """The crossings ahead of the sweep line between present neighbours. Any can be dropped.

    The lower of the two segments stands for its crossing. Crossings wait unordered in buckets by x.
    When the sweep reaches a bucket, those still in it are rounded and go into a binary heap.

    A segment's `place` is its index in the heap, or NOT_QUEUED, or −2 minus its bucket.
    """

    def __init__(self, left: float, right: float, buckets: i64) -> None:
        self._scale: Final = Scale(left, right, buckets)
        self._nobody: Final = ActiveSegment(0.0, 0.0, 0.0, 0.0, False)  # ends each bucket's chain
        self._buckets: Final = vec[ActiveSegment]([self._nobody] * (buckets + 1))
        self._reached: i64 = 0  # all buckets up to this one are empty
        self._heap: Final = Stack()

    def add(self, lower: ActiveSegment) -> None:
        bucket = self._scale.step_of(x_before_crossing(lower, lower.above))
        if bucket <= self._reached:
            self._push(lower)
            return
        first = self._buckets[bucket]
        lower.place = -2 - bucket
        lower.previous_in_bucket, lower.next_in_bucket = self._nobody, first
        first.previous_in_bucket = lower
        self._buckets[bucket] = lower

    def discard(self, lower: ActiveSegment) -> None:
        """Drop a segment's crossing with the one above it, if it has one."""
        place = lower.place
        if place == NOT_QUEUED:
            return
        lower.place = NOT_QUEUED
        if place >= 0:
            self._fill(place)
            return
        lower.next_in_bucket.previous_in_bucket = lower.previous_in_bucket
        if lower.previous_in_bucket is self._nobody:
            self._buckets[-2 - place] = lower.next_in_bucket
        else:
            lower.previous_in_bucket.next_in_bucket = lower.next_in_bucket

    def first_before(self, x: float, y: float) -> ActiveSegment | None:
        """The first crossing, if it comes strictly before this vertex."""
        heap = self._heap
        while True:
            is_due = heap.size != 0 and heap.items[0].crossing_x <= x
            bucket = self._scale.step_of(heap.items[0].crossing_x if is_due else x)
            if bucket <= self._reached:
                self._reached = bucket  # a new group starts from the left again
                return heap.items[0] if is_due and _before_vertex(heap.items[0], x, y) else None
            self._open_next(bucket)

    def points(self) -> list[tuple[float, float]]:
        """The distinct crossings, in sweep order."""
        while self._reached < self._scale.last:
            self._open_next(self._scale.last)
        queued = [self._heap.items[index] for index in range(self._heap.size)]
        queued.sort(key=cmp_to_key(compare_crossings))
        return [
            (lower.crossing_x, lower.crossing_y)
            for index, lower in enumerate(queued)
            if index == 0 or compare_crossings(queued[index - 1], lower) != 0
        ]

    def _open_next(self, last: i64) -> None:
        """Empty the next bucket that holds anything, but look no farther than `last`."""
        bucket = self._reached + 1
        while bucket < last and self._buckets[bucket] is self._nobody:
            bucket += 1
        self._reached = bucket
        lower = self._buckets[bucket]
        self._buckets[bucket] = self._nobody
        while lower is not self._nobody:
            self._push(lower)
            lower = lower.next_in_bucket

    def _push(self, lower: ActiveSegment) -> None:
        lower.crossing_x, lower.crossing_y = rounded_crossing(lower, lower.above)
        lower.exact_crossing = None
        self._heap.push(lower)
        self._rise(lower, self._heap.size - 1)

    def _fill(self, gap: i64) -> None:
        """Sink a gap in the heap to a leaf, and fill it from there with the last item."""
        heap = self._heap
        last = heap.pop()
        if gap == heap.size:
            return
        child = 2 * gap + 1
        while child < heap.size:
            if child + 1 < heap.size:
                child += i64(_before(heap.items[child + 1], heap.items[child]))
            self._seat(heap.items[child], gap)
            gap, child = child, 2 * child + 1
        self._rise(last, gap)

    def _rise(self, lower: ActiveSegment, gap: i64) -> None:
        while gap > 0:
            parent = self._heap.items[(gap - 1) >> 1]
            if not _before(lower, parent):
                break
            self._seat(parent, gap)
            gap = (gap - 1) >> 1
        self._seat(lower, gap)

    def _seat(self, lower: ActiveSegment, place: i64) -> None:
        self._heap.items[place] = lower
        lower.place = place


# A crossing in the heap is correctly rounded. Rounding keeps order, so floats that differ are in
# the right order, and only equal ones need the exact values. On a vertical, x is an input
# coordinate, so its float stands for it exactly.


def crosses_at(lower: ActiveSegment, first: ActiveSegment) -> bool:
    """Whether a segment crosses the one above it at the point of the queue's first crossing."""
    return (
        lower.crossing_x == first.crossing_x
        and lower.place >= 0
        and compare_crossings(lower, first) == 0
    )


def compare_crossings(one: ActiveSegment, other: ActiveSegment) -> int:
    """Negative if the first comes first in sweep order, and zero for the same point."""
    if one.crossing_x != other.crossing_x:
        return -1 if one.crossing_x < other.crossing_x else 1
    if one.x1 != one.x2 or other.x1 != other.x2:
        order = compare_ratios(_exact(one, 0), _exact(other, 0))
        if order != 0:
            return order
    if one.crossing_y != other.crossing_y:
        return -1 if one.crossing_y < other.crossing_y else 1
    return compare_ratios(_exact(one, 1), _exact(other, 1))


def _before(one: ActiveSegment, other: ActiveSegment) -> bool:
    if one.crossing_x == other.crossing_x:
        return compare_crossings(one, other) < 0
    return one.crossing_x < other.crossing_x


def _before_vertex(lower: ActiveSegment, x: float, y: float) -> bool:
    if lower.crossing_x != x:
        return lower.crossing_x < x
    if lower.x1 != lower.x2:
        order = compare_ratios(_exact(lower, 0), ratio(x, lower.decimal))
        if order != 0:
            return order < 0
    if lower.crossing_y != y:
        return lower.crossing_y < y
    return compare_ratios(_exact(lower, 1), ratio(y, lower.decimal)) < 0


def _exact(lower: ActiveSegment, axis: int) -> tuple[int, int]:
    if lower.exact_crossing is None:
        x, y = exact_crossing(lower, lower.above)
        lower.exact_crossing = [x, y]
    return lower.exact_crossing[axis]
