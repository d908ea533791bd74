"""A tree of oriented bounding boxes around segments. It only rules out, and never decides.

Each box lies along its segments, so long parallel diagonals get thin boxes where axis-aligned ones
would all overlap. Its frame is a unit vector (c, s), in which a point has the coordinates
along = c·x + s·y and across = c·y − s·x.
"""

import math
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

NOWHERE: Final = -1  # the root of no segments, and the second child of a leaf
INFINITY: Final = float("inf")
TINY: Final = 2.0**-1000

_HUGE: Final = 2.0**1000
_SIXTY_FOUR_U: Final = 2.0**-47  # u = 2**-53 is the relative error of one rounding
_LEAF: Final = 8
_SAMPLE: Final = 16
_LONG_JOB: Final = 50_000
_DEEPEST: Final = 100  # from here on a node is just cut in half, which bounds the depth

# A node is split by one measure of its segments: the midpoint's `along`, or `across` at one end.
_MIDDLE: Final = 0
_REAR: Final = 1
_FRONT: Final = 2


def slack(size: float) -> float:
    """A bound on the float error in placing or measuring points whose |x| + |y| sum to `size`.

    Putting a point into a box's frame moves it by at most 4u·size: the reading and two roundings.
    Each search adds a few roundings of its own, and stays under 32u·size, plus a few TINY for
    underflow. Where a sum might overflow the bound is infinite, so that nothing is ruled out.
    """
    return size * _SIXTY_FOUR_U + 64 * TINY if size < _HUGE else INFINITY


def length(dx: float, dy: float) -> float:
    """math.hypot to within 2u, but faster where the squares neither overflow nor underflow."""
    square = dx * dx + dy * dy
    if TINY < square < _HUGE:
        return math.sqrt(square)
    return 0.0 if dx == 0.0 and dy == 0.0 else math.hypot(dx, dy)


def outside(value: float, low: float, high: float) -> float:
    return low - value if value < low else value - high if value > high else 0.0


@final
class Tree:
    """One root for each group of rows. Nothing changes once it is built.

    A node's first child is the next node. The tree takes over `rows` and `ids`, and reorders them.
    """

    def __init__(self, rows: vec[float], ids: vec[i64], offsets: list[int]) -> None:
        self.rows = rows  # x1, y1, x2, y2 of each segment
        self.ids = ids
        self.boxes = vec[float]()  # c, s, and the low and high of along and of across, of each node
        self.links = vec[i64]()  # its second child, its first row, and the row after its last
        self.roots = vec[i64]()
        for group in range(len(offsets) - 1):
            start: i64 = offsets[group]
            stop: i64 = offsets[group + 1]
            root: i64 = self._grow(start, stop, 0) if start < stop else NOWHERE
            self.roots = append(self.roots, root)

    def gap(self, node: i64, x: float, y: float) -> float:
        """The distance from a point to a box. It may be too large by the point's `slack`."""
        boxes, at = self.boxes, 6 * node
        c, s = boxes[at], boxes[at + 1]
        return length(
            outside(c * x + s * y, boxes[at + 2], boxes[at + 3]),
            outside(c * y - s * x, boxes[at + 4], boxes[at + 5]),
        )

    def _grow(self, start: i64, stop: i64, depth: i64) -> i64:
        """Box these rows, and in the same pass move those of the first child to the front."""
        rows, ids, cut = self.rows, self.ids, start
        if stop - start > _LONG_JOB:
            repr(self)  # compiled code never looks for Ctrl-C, but repr does
        c, s = self._direction(start, stop)
        measure, pivot = _MIDDLE, -INFINITY
        if stop - start > _LEAF:
            measure, pivot = self._split_rule(start, stop, c, s)
        low = right = INFINITY
        high = left = -INFINITY
        for row in range(start, stop):
            back, forth, rear, front = _in_frame(rows, row, c, s)
            low, high = min(low, back), max(high, forth)
            right, left = min(right, min(rear, front)), max(left, max(rear, front))
            if (rear if measure == _REAR else front if measure == _FRONT else back + forth) < pivot:
                ids[cut], ids[row] = ids[row], ids[cut]
                for column in range(i64(4)):
                    one, other = 4 * cut + column, 4 * row + column
                    rows[one], rows[other] = rows[other], rows[one]
                cut += 1
        pad = slack(2 * (abs(low) + abs(high) + abs(right) + abs(left)))
        node = len(self.links) // 3
        self.boxes = append(append(self.boxes, c), s)
        self.boxes = append(append(self.boxes, low - pad), high + pad)
        self.boxes = append(append(self.boxes, right - pad), left + pad)
        self.links = append(append(append(self.links, NOWHERE), start), stop)
        if stop - start > _LEAF:
            if cut == start or cut == stop or depth >= _DEEPEST:  # noqa: SIM109
                cut = (start + stop) // 2
            self._grow(start, cut, depth + 1)
            second = self._grow(cut, stop, depth + 1)
            self.links[3 * node] = second
        return node

    def _split_rule(self, start: i64, stop: i64, c: float, s: float) -> tuple[int, float]:
        """The measure that varies the most in a sample of the rows, and the middle of its range.

        Splitting by midpoints does little where the segments are nearly as long as the box.
        """
        low_sum = low_rear = low_front = INFINITY
        high_sum = high_rear = high_front = -INFINITY
        lengths = count = 0.0
        row, step = start, (stop - start) // _SAMPLE + 1
        while row < stop:
            back, forth, rear, front = _in_frame(self.rows, row, c, s)
            low_sum, high_sum = min(low_sum, back + forth), max(high_sum, back + forth)
            low_rear, high_rear = min(low_rear, rear), max(high_rear, rear)
            low_front, high_front = min(low_front, front), max(high_front, front)
            lengths, count, row = lengths + forth - back, count + 1, row + step
        across = max(high_rear - low_rear, high_front - low_front)
        if (high_sum - low_sum) / 2 > max(across, 2 * lengths / count):
            return _MIDDLE, low_sum / 2 + high_sum / 2
        if high_rear - low_rear == across:
            return _REAR, low_rear / 2 + high_rear / 2
        return _FRONT, low_front / 2 + high_front / 2

    def _direction(self, start: i64, stop: i64) -> tuple[float, float]:
        """The mean of some segments' directions, the long ones counting most.

        Doubling the angles, as squaring a complex number does, makes opposite directions one.
        """
        rows, real, imaginary = self.rows, 0.0, 0.0
        row, step = start, (stop - start) // _SAMPLE + 1
        while row < stop:
            dx, dy = rows[4 * row + 2] - rows[4 * row], rows[4 * row + 3] - rows[4 * row + 1]
            real += dx * dx - dy * dy
            imaginary += 2 * dx * dy
            row += step
        size = length(real, imaginary)
        if not TINY < size < _HUGE:
            return 1.0, 0.0
        c, s = (size + real, imaginary) if real > 0.0 else (imaginary, size - real)
        size = length(c, s)
        return c / size, s / size


def _in_frame(rows: vec[float], row: i64, c: float, s: float) -> tuple[float, float, float, float]:
    """How far along a segment's rear and front ends are, and then how far across."""
    x1, y1, x2, y2 = rows[4 * row], rows[4 * row + 1], rows[4 * row + 2], rows[4 * row + 3]
    first, second = c * x1 + s * y1, c * x2 + s * y2
    if first <= second:
        return first, second, c * y1 - s * x1, c * y2 - s * x2
    return second, first, c * y2 - s * x2, c * y1 - s * x1


# Tighter bounds for a tree's nodes, where segments fan out like spokes.
#
# The box of a fan is as wide at the hub as at the rim, so a point near the hub lies in many boxes.
# A slab is the space between two parallel lines. Each node gets two that hold all its segments: one
# along the segment that turns farthest to the left of its box, and one along that farthest right.


@final
class Slabs:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._slabs = vec[float]()  # c, s, and the low and high of c·y − s·x; two for each node
        for node in range(i64(len(tree.links) // 3)):
            if tree.links[3 * node + 2] - tree.links[3 * node + 1] > 50_000:
                repr(self)  # compiled code never looks for Ctrl-C, but repr does
            self._add(node, 1.0)
            self._add(node, -1.0)

    def gap(self, node: i64, x: float, y: float) -> float:
        """As `Tree.gap`. A slab is a box without ends, and has the same error bound."""
        slabs, at = self._slabs, 8 * node
        return max(
            outside(slabs[at] * y - slabs[at + 1] * x, slabs[at + 2], slabs[at + 3]),
            outside(slabs[at + 4] * y - slabs[at + 5] * x, slabs[at + 6], slabs[at + 7]),
        )

    def _add(self, node: i64, side: float) -> None:
        """Any direction gives a true bound, so rounding in its choice does no harm."""
        tree, rows = self._tree, self._tree.rows
        start, stop = tree.links[3 * node + 1], tree.links[3 * node + 2]
        box_c, box_s = tree.boxes[6 * node], tree.boxes[6 * node + 1]
        c, s, farthest = box_c, box_s, -INFINITY
        for row in range(start, stop):
            dx, dy = rows[4 * row + 2] - rows[4 * row], rows[4 * row + 3] - rows[4 * row + 1]
            span = length(dx, dy)
            if TINY < span < INFINITY:
                span = span if box_c * dx + box_s * dy >= 0.0 else -span
                turn = side * (box_c * dy - box_s * dx) / span
                if turn > farthest:
                    c, s, farthest = dx / span, dy / span, turn
        low, high, size = INFINITY, -INFINITY, 0.0
        for end in range(2 * start, 2 * stop):
            x, y = rows[2 * end], rows[2 * end + 1]
            low, high = min(low, c * y - s * x), max(high, c * y - s * x)
            size = max(size, abs(x) + abs(y))
        self._slabs = append(append(self._slabs, c), s)
        self._slabs = append(append(self._slabs, low - slack(size)), high + slack(size))
