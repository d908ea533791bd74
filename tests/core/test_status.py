"""The status by itself, beside a plain list of heights. Its sublists are tiny."""

import random
from bisect import bisect_right
from itertools import pairwise

import pytest

from sweep.core.status import ActiveSegment, Point, Status


class Levels:
    """Level segments in a status, each known by its height."""

    def __init__(self, size):
        self.status = Status(-size, size)
        self.status.slots._reset(4)
        self.heights = []
        self.segments = {}

    def add(self, y):
        self.segments[y] = ActiveSegment(0.0, y, 2.0, y, False)
        self.status.insert(self.segments[y], self.locate(y))
        self.heights.insert(bisect_right(self.heights, y), y)

    def remove(self, y):
        self.status.remove(self.segments.pop(y))
        self.heights.remove(y)

    def locate(self, y):
        found, below = self.status.locate(1.0, y), bisect_right(self.heights, y)
        assert found is (self.segments[self.heights[below - 1]] if below else self.status.floor)
        return found

    def check(self):
        slots = self.status.slots
        slots._check()
        assert all(a < b and not b < a and a.next is b for a, b in pairwise(slots))
        assert all(slot.segment.slot is slot for slot in slots if slot.segment)
        used = [slot.segment for slot in slots if slot.segment]
        assert [segment.y1 for segment in used[1:-1]] == self.heights
        assert all(a.above is b and b.below is a for a, b in pairwise(used))
        assert len(slots) <= 4 * len(used) + 64


@pytest.mark.parametrize("seed", range(4))
def test_growing_and_shrinking_at_random(seed):
    draw, levels = random.Random(seed), Levels(1)
    for step in range(1500):
        if levels.heights and draw.random() < (0.2, 0.5, 0.85, 0.5, 0.3)[step // 300]:
            levels.remove(draw.choice(levels.heights))
        else:
            levels.add(draw.random())
        levels.locate(draw.choice([draw.random(), *levels.heights[:9]]))
        if step % 25 == 0:
            levels.check()


ORDERS = {
    "upwards": lambda i: float(i),
    "downwards": lambda i: float(-i),
    "inwards": lambda i: (-1) ** i / (i + 1),
}


@pytest.mark.parametrize("order", ORDERS)
def test_labels_never_run_out(order):
    levels = Levels(400)
    for i in range(400):
        levels.add(ORDERS[order](i))
        if i % 10 == 0:
            levels.check()


@pytest.mark.parametrize("order", ORDERS)
def test_few_labels_change(order):
    levels, changed = Levels(600), 0
    for i in range(600):
        before = [(slot, slot.label) for slot in levels.status.slots]
        levels.add(ORDERS[order](i))
        changed += sum(slot.label != label for slot, label in before)
    assert changed < 600 * 20


def test_the_order_is_total_so_the_whole_list_works():
    draw, levels = random.Random(1), Levels(60)
    for y in draw.sample(range(60), 60):
        levels.add(float(y))
    for y in draw.sample(range(60), 25):
        levels.remove(float(y))
    slots = levels.status.slots
    items = list(slots)
    assert sorted(draw.sample(items, len(items))) == items
    assert [slots.index(slot) for slot in items] == list(range(62))
    for y in range(-1, 61):
        point = Point(1.0, float(y))
        place = slots.bisect_left(point)
        assert place == slots.bisect_right(point)
        assert [slot < point for slot in items] == [i < place for i in range(62)]
        assert [point < slot for slot in items] == [i >= place for i in range(62)]


@pytest.mark.parametrize(("old", "new"), [(7.0, 2.5), (0.0, 7.5)])
def test_a_vacant_slot_nearby_is_used_again(old, new):
    levels = Levels(11)
    for y in range(10):
        levels.add(float(y))
    levels.remove(old)
    levels.add(new)
    levels.check()
    assert len(levels.status.slots) == 12
