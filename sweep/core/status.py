"""The status: the segments that the sweep line cuts, from the bottom up.

A SortedList needs an order that holds still, and segments change theirs at every crossing. So the
list holds *slots*, which never change places, and segments move between them. Each segment also
links to its two neighbours.

Segments that overlap would tie, so they share a slot as one *bundle*. The one that reaches farthest
is its leader, and stands for it. Most bundles are a single segment.

Taking a slot out of the list would cost a search, and adding one another. So it stays, vacant,
until a new segment nearby needs room, or most of the list is vacant and it is built anew.
"""

import math
from heapq import heappop, heappush
from typing import Any, Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64, mypyc_attr
from sortedcontainers import SortedList

from sweep.geometry.predicates import Segment

# A set of layers, as bits. Where there are no layers, every segment is in both.
FIRST_LAYER: Final = 1
SECOND_LAYER: Final = 2
BOTH_LAYERS: Final = 3

NO_ROW: Final = -1  # of the floor and the ceiling, which stand below and above all segments
NO_OVERLAP: Final = -1
NOT_QUEUED: Final = -1

# Labels are at most one step apart, but for the top slot's. So 2**32 slots stay far below it.
_LABEL_STEP: Final = 1 << 29
_TOP_LABEL: Final = 1 << 62
_SPARE: Final = 64  # so many slots may be vacant, however few are in use
_FARTHEST_SHIFT: Final = 32
_LONGEST_WALK: Final = 32
_SHORTEST_WALK: Final = 2


@final
class Slot:
    """An item of the list. Its label is larger than those of the slots below it."""

    def __init__(self, label: i64) -> None:
        self.label = label
        self.segment: ActiveSegment | None = None
        self.next = self  # in the list, vacant or not
        self.skip = self  # of a vacant slot: a higher one, with none in use between them

    def __lt__(self, other: "Slot | Point") -> bool:
        return self.label < other.label if isinstance(other, Slot) else not other < self

    def __le__(self, other: "Slot | Point") -> bool:
        return not other < self

    def or_next_in_use(self) -> "Slot":
        """This slot or, if it is vacant, the next one in use. The way is shortened for later."""
        found = self
        while found.segment is None:
            found = found.skip
        slot = self
        while slot is not found:
            slot.skip, slot = found, slot.skip
        return found

    def holder(self) -> "ActiveSegment":
        bundle = self.or_next_in_use().segment
        assert bundle is not None
        return bundle


NO_SLOT: Final = Slot(0)


@final
class ActiveSegment(Segment):
    """A segment that the sweep line cuts. Once it has ended, the object serves for another."""

    def __init__(self, x1: float, y1: float, x2: float, y2: float, decimal: bool) -> None:
        super().__init__(x1, y1, x2, y2, decimal)
        self.row: i64 = NO_ROW  # in the job
        self.layer: i32 = BOTH_LAYERS
        self.followers: Followers | None = None
        self.slot = NO_SLOT  # only a leader has one, and neighbours
        self.above = self
        self.below = self
        # The rest belongs to the CrossingQueue, and is about the crossing with the segment above.
        self.place: i64 = NOT_QUEUED
        self.crossing_x = 0.0
        self.crossing_y = 0.0
        self.exact_crossing: list[tuple[int, int]] | None = None
        self.previous_in_bucket = self
        self.next_in_bucket = self

    def __lt__(self, other: "ActiveSegment") -> bool:
        return self.ends_before(other.x2, other.y2)

    def joined_by(self, segment: "ActiveSegment") -> "ActiveSegment":
        """Add a lone segment to the bundle that this one leads, and return its leader."""
        followers = Followers() if self.followers is None else self.followers
        self.followers = None
        leader, follower = (self, segment) if segment < self else (segment, self)
        followers.add(follower)
        follower.slot = NO_SLOT
        leader.followers = followers
        return leader

    def is_alone(self) -> bool:
        """Whether this segment of the status neither has followers nor is one."""
        return self.followers is None and self.slot is not NO_SLOT

    def members(self) -> list["ActiveSegment"]:
        """All the segments of the bundle that this one leads."""
        return [self] if self.followers is None else [self, *self.followers.heap]

    def has_follower_ending_at(self, x: float, y: float) -> bool:
        return self.followers is not None and self.followers.heap[0].ends_at(x, y)

    def drop_follower(self) -> "ActiveSegment":
        """Take the follower that ends first out of the bundle."""
        followers = self.followers
        assert followers is not None
        if len(followers.heap) == 1:
            self.followers = None
        return followers.pop()

    def layers(self) -> i32:
        """The layers of all the segments in the bundle."""
        return self.layer if self.followers is None else self.layer | self.followers.layers()


@final
@mypyc_attr(free_list_len=1)
class Followers:
    """The segments of a bundle other than its leader.

    They are in a heap, so that an event need look only at those that start or end there.
    """

    def __init__(self) -> None:
        self.heap: Final[list[ActiveSegment]] = []  # the first to end comes first
        # The overlap that the bundle is now on: its number among the results, and its lowest row.
        self.overlap: i64 = NO_OVERLAP
        self.lowest: i64 = NO_ROW
        self._in_first: i32 = 0
        self._in_second: i32 = 0

    def add(self, segment: ActiveSegment) -> None:
        if self.heap:
            heappush(self.heap, segment)
        else:
            self.heap.append(segment)  # the usual case, which needs no call
        self._count(segment, 1)

    def pop(self) -> ActiveSegment:
        segment = heappop(self.heap)
        self._count(segment, -1)
        return segment

    def layers(self) -> i32:
        if self._in_first and self._in_second:
            return BOTH_LAYERS
        return FIRST_LAYER if self._in_first else SECOND_LAYER

    def _count(self, segment: ActiveSegment, change: i32) -> None:
        if segment.layer & FIRST_LAYER:
            self._in_first += change
        if segment.layer & SECOND_LAYER:
            self._in_second += change


@final
class Stack:
    """A list of segments that keeps its room, so that compiled code fills it without a call."""

    def __init__(self) -> None:
        self.items = vec[ActiveSegment]()
        self.size: i64 = 0

    def push(self, segment: ActiveSegment) -> None:
        if self.size < len(self.items):
            self.items[self.size] = segment
        else:
            self.items = append(self.items, segment)
        self.size += 1

    def pop(self) -> ActiveSegment:
        self.size -= 1
        return self.items[self.size]


@final
class Scale:
    """Cuts a range of floats into equal steps. A larger float is never in an earlier step.

    What lies outside the range is in the first step or the last.
    """

    def __init__(self, low: float, high: float, last: i64) -> None:
        self.last: Final = last
        self._last_as_float: Final = float(last)
        self._half_low: Final = low / 2  # halved, so that no difference overflows
        self._steps_per_half: Final = float(last) / max(high / 2 - low / 2, 1e-280)

    def step_of(self, value: float) -> i64:
        step = (value * 0.5 - self._half_low) * self._steps_per_half
        if step < self._last_as_float:
            return int(step) if step > 0.0 else 0
        return self.last


@final
@mypyc_attr(free_list_len=1)
class Point:
    """A point of the sweep line. It sorts just above the segments that pass through it."""

    def __init__(self, x: float, y: float) -> None:
        self.x = x
        self.y = y

    def __lt__(self, slot: Slot) -> bool:
        return slot.holder().passes_over(self.x, self.y)

    def __le__(self, slot: Slot) -> bool:
        return self < slot


@final
class Status:
    """A *run* is the bundles through one point. The two just outside it are `below` and `above`."""

    def __init__(self, bottom: float, top: float) -> None:
        """For segments whose y runs mostly from `bottom` to `top`."""
        # These two meet nothing, and give every segment two neighbours.
        self.floor: Final = ActiveSegment(0.0, -math.inf, 0.0, -math.inf, False)
        self.ceiling: Final = ActiveSegment(0.0, math.inf, 0.0, math.inf, False)
        self.slots: Final[SortedList[Any]] = SortedList()
        self._used: i64 = 0
        self._vacant: i64 = 0
        self._bottom: Final = bottom
        self._top: Final = top
        # For each horizontal band of the plane, the slot where the last search in it ended.
        self._bands = Scale(bottom, top, 1)
        self._last_found = vec[Slot]()
        self._walk: i64 = _LONGEST_WALK
        self.reset([])

    def reset(self, bundles: list[ActiveSegment]) -> None:
        """Hold just these bundles, given from the bottom up."""
        below = self.floor
        _put(below, Slot(0))
        for bundle in bundles:
            _link(below, bundle)
            _put(bundle, Slot(0))
            below = bundle
        _link(below, self.ceiling)
        _put(self.ceiling, Slot(_TOP_LABEL))
        self._bands = Scale(self._bottom, self._top, 1)
        self._last_found = vec[Slot]([self.floor.slot] * 2)
        self._used = len(bundles)
        self._rebuild()

    def locate(self, x: float, y: float) -> ActiveSegment:
        """The highest bundle that passes through a point of the sweep line, or under it."""
        band = self._bands.step_of(y)
        found = _walk(self._last_found[band].holder(), x, y, self._walk)
        if found is None:
            over: Slot = next(self.slots.irange(Point(x, y)))
            found = over.holder().below
            self._walk = max(self._walk >> 1, _SHORTEST_WALK)  # while walks fail, try less hard
            if self._bands.last < 2 * self._used:
                self._split_bands()
                band = self._bands.step_of(y)
        else:
            self._walk = _LONGEST_WALK
        self._last_found[band] = found.slot
        return found

    def insert(self, bundle: ActiveSegment, below: ActiveSegment) -> None:
        """Put a bundle just above another. A few may each move by a slot, towards a vacant one."""
        _link(bundle, below.above)
        _link(below, bundle)
        self._used += 1
        bundle.slot = below.slot
        upper, lower = bundle, below
        for _step in range(i64(_FARTHEST_SHIFT if self._vacant else 0)):
            if upper.slot.next.segment is None:
                slot = upper.slot.next
                while upper is not below:
                    slot, upper = _move(upper, slot), upper.below
                self._vacant -= 1
                return
            if lower.below.slot.next.segment is None and lower is not self.floor:
                slot = lower.below.slot.next
                while lower is not bundle.above:
                    slot, lower = _move(lower, slot), lower.above
                self._vacant -= 1
                return
            upper, lower = upper.above, lower.below
        self._add_slot(bundle, below.slot)

    def remove(self, bundle: ActiveSegment) -> None:
        _link(bundle.below, bundle.above)
        self._vacate(bundle.slot, bundle.above.slot)
        self._tidy()

    def reverse(self, below: ActiveSegment, above: ActiveSegment) -> None:
        """Turn a run upside down."""
        lower, upper = below.above, above.below
        if lower.above is upper:  # nearly every run, and it needs no loop
            _put(upper, _move(lower, upper.slot))
            _link(below, upper)
            _link(upper, lower)
            _link(lower, above)
            return
        while lower is not upper and lower.below is not upper:
            _put(upper, _move(lower, upper.slot))
            lower, upper = lower.above, upper.below
        while below is not above:
            _link(below, below.slot.next.holder())
            below = below.above

    def replace(self, below: ActiveSegment, above: ActiveSegment, bundles: Stack) -> None:
        """Make these bundles the run, in its own slots as far as they go."""
        # The old run is read from its slots, since some of its bundles may be in the new one.
        top = below
        for index in range(bundles.size):
            bundle, slot = bundles.items[index], top.slot.next.or_next_in_use()
            if slot is above.slot:
                _link(top, above)
                self.insert(bundle, top)
            else:
                _link(top, bundle)
                _put(bundle, slot)
            top = bundle
        _link(top, above)
        spare = top.slot.next.or_next_in_use()
        while spare is not above.slot:
            slot, spare = spare, spare.next.or_next_in_use()
            self._vacate(slot, spare)
        self._tidy()

    def _vacate(self, slot: Slot, next_in_use: Slot) -> None:
        slot.segment = None
        slot.skip = next_in_use
        self._used -= 1
        self._vacant += 1

    def _add_slot(self, bundle: ActiveSegment, below: Slot) -> None:
        """Add a slot to the list, with a label between a slot's and the next one's.

        Where there is none, find the first j for which the j-th slot up is more than j² away, and
        spread out those between. That changes O(log n) labels, amortised (Dietz and Sleator).
        """
        count: i64 = 1
        last = below.next
        while last.label - below.label <= count * count:
            last = last.next
            count += 1
        step = min((last.label - below.label) // (count + 1), _LABEL_STEP)
        new = Slot(0)
        new.next, below.next = below.next, new
        while below.next is not last:
            below.next.label = below.label + step
            below = below.next
        _put(bundle, new)
        self.slots.add(new)

    def _tidy(self) -> None:
        if self._vacant > 3 * self._used + _SPARE:
            self._rebuild()

    def _rebuild(self) -> None:
        """Leave the vacant slots out. A band that knows one still finds its way up from it."""
        slots: list[Slot] = []
        bundle = self.floor
        while bundle is not self.ceiling:
            bundle.slot.label = len(slots) * _LABEL_STEP
            bundle.slot.next = bundle.above.slot
            slots.append(bundle.slot)
            bundle = bundle.above
        slots.append(bundle.slot)
        self._vacant = 0
        self.slots.clear()
        self.slots.update(slots)

    def _split_bands(self) -> None:
        """Keep a few bands for each bundle."""
        count = 2 * self._bands.last
        self._bands = Scale(self._bottom, self._top, count)
        self._last_found = vec[Slot]([self._last_found[band >> 1] for band in range(count + 1)])


def _walk(bundle: ActiveSegment, x: float, y: float, steps: i64) -> ActiveSegment | None:
    """Locate a point if it is only a few bundles away: that is cheaper than a call to the list."""
    if bundle.passes_over(x, y):
        for _step in range(steps):
            bundle = bundle.below
            if not bundle.passes_over(x, y):
                return bundle
    else:
        for _step in range(steps):
            bundle = bundle.above
            if bundle.passes_over(x, y):
                return bundle.below
    return None


def _link(below: ActiveSegment, above: ActiveSegment) -> None:
    below.above = above
    above.below = below


def _put(bundle: ActiveSegment, slot: Slot) -> None:
    bundle.slot = slot
    slot.segment = bundle


def _move(bundle: ActiveSegment, slot: Slot) -> Slot:
    """Returns the slot that it leaves."""
    left = bundle.slot
    _put(bundle, slot)
    return left
