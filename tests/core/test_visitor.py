import numpy as np

import sweep
from sweep.core import Sweep, Visitor
from sweep.core.job import Job


def ids_between(below, above):
    while (below := below.above) is not above:
        yield below.row


class Log(Visitor):
    def __init__(self):
        self.events = []

    def before_event(self, x, y, at_vertex, below, above):
        self.events.append([(x, y), not at_vertex, list(ids_between(below, above))])

    def new_neighbours(self, lower, upper, case):
        self.events[-1].append((lower.row, upper.row, case))

    def after_event(self, below, above):
        self.events[-1].append(list(ids_between(below, above)))


def sweep_of(rows, visitor=None):
    return Sweep(Job(np.array(rows, float), np.full(len(rows), -1), False), visitor)


def test_a_visitor_hears_of_each_event_and_each_tested_pair():
    log = Log()
    sweep_of([(0, 0, 4, 4), (0, 4, 4, 0), (1, 9, 3, 9)], log).advance(100)
    assert log.events == [
        [(0, 0), False, [], [0]],
        [(0, 4), False, [], (0, 1, 4), [1]],
        [(1, 9), False, [], (1, 2, None), [2]],
        [(2, 2), True, [0, 1], (0, 2, None), [1, 0]],
        [(3, 9), False, [2], []],
        [(4, 0), False, [1], []],
        [(4, 4), False, [0], []],
    ]


def test_the_status_and_the_queue_can_be_read_between_events():
    engine = sweep_of([(0, 8, 4, 4), (0, 4, 8, 8), (0, 0, 2, 2), (0, 2, 2, 0), (0, 0, 3, 3)])
    engine.advance(1)
    assert engine.status() == [[2, 4]] and engine.loop.crossings.points() == []
    for _ in range(3):
        engine.advance(1)
    assert engine.status() == [[2, 4], [3], [1], [0]]
    assert engine.loop.crossings.points() == [(1, 1), (8 / 3, 16 / 3)]


def test_a_visitor_changes_nothing():
    """With one, every vertex goes through the junction; without, a lone one skips it."""
    walks = np.random.default_rng(1).integers(-4, 5, (40, 25, 2)).cumsum(axis=1)
    segments = sweep.Segments.from_lines(walks)
    answers = []
    for visitor in (None, Visitor()):
        engine = Sweep(Job(segments.coordinates, segments.following, False), visitor)
        engine.advance(10**6)
        found = engine.findings.take().columns
        answers.append((found.kinds.tolist(), found.points.tolist(), found.members.tolist()))
    assert answers[0] == answers[1] and set(answers[0][0]) == {0, 1, 2, 3}
