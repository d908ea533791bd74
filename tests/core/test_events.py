"""The two halves of the event queue by themselves."""

import math
import random
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from sweep.core.events import CrossingQueue, VertexQueue
from sweep.core.job import Job
from sweep.core.status import ActiveSegment, Stack
from sweep.geometry.predicates import box_error


def crossing_near(draw, spread):
    """Two segments through about (2**52, 2**52), where floats are too coarse to order crossings."""
    base = 2**52
    x1, x2, y1, y2 = (base + sign * draw.randint(1, spread) for sign in (-1, 1, -1, 1))
    high, low = y2 + draw.randint(-1, 1), y1 + draw.randint(-1, 0)
    t = Fraction(high - y1, (y2 - y1) - (low - high))
    lower, upper = (
        ActiveSegment(float(x1), float(a), float(x2), float(b), False)
        for a, b in ((y1, y2), (high, low))
    )
    lower.above, lower.error = (
        upper,
        box_error(*[float(base - 1001)] * 2, *[float(base + 1001)] * 2),
    )
    return lower, (x1 + t * (x2 - x1), y1 + t * (y2 - y1))


@pytest.mark.parametrize(("spread", "buckets"), [(2, 1), (5, 20), (1000, 1), (1000, 300)])
def test_the_first_crossing_is_exactly_the_first_whatever_is_dropped(spread, buckets):
    draw, held = random.Random(spread), {}
    queue = CrossingQueue(2.0**52 - spread, 2.0**52 + spread, buckets)
    for step in range(900):
        first = queue.first_before(math.inf, 0.0) if held else None
        assert held.get(first) == min(held.values(), default=None)
        if held and draw.random() < (0.3 if step < 400 else 0.7):
            dropped = draw.choice([first, draw.choice(list(held))])
            queue.discard(dropped)
            del held[dropped]
        else:
            lower, held[lower] = crossing_near(draw, spread)
            queue.add(lower)


def test_a_crossing_comes_before_a_vertex_only_if_it_is_exactly_so():
    draw = random.Random(1)
    for _ in range(300):
        queue, (lower, place) = CrossingQueue(2.0**52 - 4, 2.0**52 + 4, 16), crossing_near(draw, 4)
        queue.add(lower)
        x, y = map(float, place)
        for vertex in ((x - 1, y), (x, y), (x, y + 1), (x + 1, 0.0)):
            assert (queue.first_before(*vertex) is lower) == (place < vertex)


@pytest.mark.parametrize("outlier", [1.0, 1e300])
@pytest.mark.parametrize("group_count", [1, 3])
def test_vertices_come_in_order_with_the_segments_that_start_there(outlier, group_count):
    """Between outliers so many, every other x is cut short to the same number."""
    rows = np.random.default_rng(1).integers(0, 6, (400, 4)).astype(float)
    rows[:150, 0], groups = outlier, np.arange(400) % group_count * 1000
    ends = [
        sorted([(group, x1, y1), (group, x2, y2)])
        for group, (x1, y1, x2, y2) in zip(groups.tolist(), rows.tolist(), strict=True)
    ]
    queue = VertexQueue(Job(rows, np.full(400, -1), False, groups=groups))
    for point, count in sorted(Counter(point for pair in ends for point in pair).items()):
        assert (queue.x, queue.y, queue.is_lone) == (*point[1:], count == 1)
        queue.start_all(stack := Stack())
        started = [stack.pop() for _ in range(stack.size)]
        assert sorted((s.row, s.x2, s.y2) for s in started) == [
            (row, *right[1:]) for row, (left, right) in enumerate(ends) if left == point
        ]
        queue.pop()
    assert queue.is_empty() and (queue.x, queue.y) == (np.inf, -np.inf)
