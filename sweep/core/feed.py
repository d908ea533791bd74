"""The queue of vertex events, read one point at a time.

Iterating over a memoryview makes each Python number just as it is needed, and drops it while it
is still in the cache. That is about twice as fast as going through lists.
"""

import math
from collections.abc import Iterator
from typing import Any, final

from sweep.core.lookout import Lookout
from sweep.core.vertices import Vertices
from sweep.geometry.segment import Segment
from sweep.model.arrays import Values


@final
class Feed:
    """Stands at a point. Past the last one, it stands at the foot of the line x = `border`."""

    def __init__(self, vertices: Vertices, point: int, stop: int, border: float, decimal: bool):
        rank = int(vertices.ranks[point])
        self.point = point - 1
        self.stop = stop
        self.x = 0.0
        self.y = 0.0
        self.anchor = -1  # the rank of one segment that ends here
        self.lookout: Lookout | None = None
        self.rank = rank  # of the next segment to start
        self._stop_rank = rank
        self._border = border
        self._decimal = decimal
        self._x: Iterator[float] = _stream(vertices.x, point)
        self._y: Iterator[float] = _stream(vertices.y, point)
        self._anchors: Iterator[int] = _stream(vertices.anchors, point)
        self._lookouts: Iterator[float] = _stream(vertices.lookouts, 0)
        self._next_lookout = int(_next_float(self._lookouts))
        self._ranks: Iterator[int] = _stream(vertices.ranks, point + 1)
        self._right_x: Iterator[float] = _stream(vertices.right_x, rank)
        self._right_y: Iterator[float] = _stream(vertices.right_y, rank)
        self._numbers: Iterator[int] = _stream(vertices.numbers, rank)
        self._left_parties: Iterator[int] = _stream(vertices.left_parties, rank)
        self._right_parties: Iterator[int] = _stream(vertices.right_parties, rank)
        self.step()

    def at_end(self) -> bool:
        return self.point >= self.stop

    def step(self) -> None:
        """Move to the next point, once this one's segments are taken."""
        self.point += 1
        if self.at_end():
            self.x, self.y = self._border, -math.inf
            return
        self.x = _next_float(self._x)
        self.y = _next_float(self._y)
        self.anchor = _next_int(self._anchors)
        self._stop_rank = _next_int(self._ranks)
        self.lookout = None
        if self.point == self._next_lookout:
            reach = _next_float(self._lookouts)
            first, stop = _next_float(self._lookouts), _next_float(self._lookouts)
            self.lookout = Lookout(self.x, self.y, reach, int(first), int(stop))
            self._next_lookout = int(_next_float(self._lookouts))

    def waiting(self) -> int:
        """How many more segments start here."""
        return self._stop_rank - self.rank

    def take(self) -> Segment:
        segment = Segment(
            self.x, self.y, _next_float(self._right_x), _next_float(self._right_y), self._decimal
        )
        segment.number = _next_int(self._numbers)
        segment.left_party = _next_int(self._left_parties)
        segment.right_party = _next_int(self._right_parties)
        segment.rank = self.rank
        self.rank += 1
        return segment


def _stream(column: Values, start: int) -> Iterator[Any]:
    return iter(column[start:].data)


def _next_float(stream: Iterator[float]) -> float:
    """mypyc compiles a loop to a direct call, but looks `next` up each time."""
    for value in stream:
        return value
    raise StopIteration


def _next_int(stream: Iterator[int]) -> int:
    for value in stream:
        return value
    raise StopIteration
