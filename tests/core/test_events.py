"""The two halves of the event queue by themselves."""

import random
from fractions import Fraction

import numpy as np
import pytest

from sweep.core.bundles import ActiveSegment
from sweep.core.crossing import Crossing
from sweep.core.events import CrossingQueue, VertexQueue
from sweep.core.job import Job
from sweep.core.vertices import Vertices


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
    return Crossing(lower, upper), (x1 + t * (x2 - x1), y1 + t * (y2 - y1))


@pytest.mark.parametrize("spread", [2, 5, 1000])
def test_the_first_crossing_is_exactly_the_first_whatever_is_dropped(spread):
    draw, queue, held = random.Random(spread), CrossingQueue(), {}
    for step in range(1200):
        if held and draw.random() < (0.3 if step < 500 else 0.7):
            dropped = draw.choice([queue.first(), draw.choice(list(held))])
            queue.remove(dropped)
            del held[dropped]
        else:
            crossing, place = crossing_near(draw, spread)
            queue.add(crossing)
            held[crossing] = place
        assert held.get(queue.first()) == min(held.values(), default=None)


def test_a_crossing_comes_before_a_vertex_only_if_it_is_exactly_so():
    draw = random.Random(1)
    for _ in range(300):
        crossing, place = crossing_near(draw, 4)
        for x, y in ((crossing.x, crossing.y), (crossing.x, crossing.y + 1), (crossing.x + 1, 0.0)):
            assert crossing.precedes(x, y) == (place < (x, y))


def test_vertices_come_in_order_with_the_segments_that_start_there():
    rows = np.random.default_rng(1).integers(0, 5, (40, 4)).astype(float)
    ends = [sorted([(x1, y1), (x2, y2)]) for x1, y1, x2, y2 in rows.tolist()]
    points = sorted({point for pair in ends for point in pair})
    queue = VertexQueue(Vertices(Job(rows, np.full(40, -1), False)), len(points), 9.0, False)
    taken = []
    for point in points:
        assert not queue.is_empty() and (queue.x, queue.y) == point
        taken += [queue.take() for _ in range(queue.starting)]
        ending = [s.rank for s in taken if (s.x2, s.y2) == point]
        assert queue.ending_rank in (ending or [-1])
        queue.pop()
    assert queue.is_empty() and (queue.x, queue.y) == (9, -np.inf)
    assert [s.rank for s in taken] == list(range(40))
    assert {s.id: [(s.x1, s.y1), (s.x2, s.y2)] for s in taken} == dict(enumerate(ends))
