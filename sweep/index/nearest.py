"""The segment nearest to a point. Floats narrow the choice, and integers make it."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from sweep.geometry.exact import nearest_on
from sweep.index.tree import INFINITY, NOWHERE, TINY, Slabs, Tree, length, outside, slack

TOUCHED: Final = -2  # the point lies on a segment
_USUAL_LEAVES: Final = 6  # on a map, a search visits fewer


@final
class Nearest:
    """Searches one tree, for one point after another."""

    def __init__(self, tree: Tree, decimal: bool) -> None:
        self.measured = 0  # how many segments have been measured in integers
        self._tree = tree
        self._decimal = decimal
        # Slabs are made only once the searches have wasted about as much time as that takes.
        self._slabs: Slabs | None = None
        self._spare_leaves: i64 = len(tree.ids) // 2
        self._x = self._y = self._pad = 0.0
        self._reach = 0.0  # what is wanted is no farther than this
        self._frame = 0.0, 0.0, 0.0  # all zero where x and y have one scale
        self._least = INFINITY  # the shortest length so far, in that frame
        self._own: i64 = 0
        self._first: i64 = 0
        self._last: i64 = 0
        self._touched = False
        self._candidates: list[tuple[int, float]] = []  # rows, each with a lower bound

    def search(
        self,
        points: vec[float],
        groups: vec[i64],
        reaches: vec[float],
        skipped: vec[i64],
        within: tuple[int, int] | None,
        frames: vec[float],
    ) -> vec[i64]:
        """For each x, y, the id of the nearest segment within reach, or NOWHERE, or TOUCHED.

        Of equally near segments it is the lowest. `within` is the reach before it was rounded;
        without it, the segment may be slightly too far. Each point has two ids in `skipped`. The
        first is ignored. So are those from there to the second, unless the point lies on one.

        Where x and y have different scales, `frames` has a, b, c for each point: a step (dx, dy)
        is hypot(a·dx + b·dy, c·dy) long. Floats then choose, as such a length is not exact anyway.
        """
        tree, found = self._tree, vec[i64]([0] * len(groups))
        for at in range(len(groups)):
            self._spare_leaves += _USUAL_LEAVES
            if self._spare_leaves < 0 and self._slabs is None:
                self._slabs = Slabs(tree)
            x, y, own, last = (
                points[2 * at],
                points[2 * at + 1],
                skipped[2 * at],
                skipped[2 * at + 1],
            )
            self._x, self._y, self._pad, self._reach = x, y, slack(abs(x) + abs(y)), reaches[at]
            self._own, self._first, self._last = own, min(own, last), max(own, last)
            self._touched, self._least = False, INFINITY
            if len(frames):
                self._frame = frames[3 * at], frames[3 * at + 1], frames[3 * at + 2]
            self._candidates.clear()
            if tree.roots[groups[at]] != NOWHERE:
                self._visit(tree.roots[groups[at]], 0.0)
            found[at] = TOUCHED if self._touched else self._choose(reaches[at], within)
        return found

    def _choose(self, reach: float, within: tuple[int, int] | None) -> i64:
        ids, rows = self._tree.ids, [row for row, least in self._candidates if least <= self._reach]
        # A float below the rounded reach is below the exact one too.
        if len(rows) == 1 and (self._reach < reach or within is None):
            return ids[rows[0]]
        best: i64 = NOWHERE
        best_square, best_unit = 0, 1
        for row in rows:
            dx, dy, unit = self._step(row)
            farther = (dx * dx + dy * dy) * best_unit * best_unit - best_square * unit * unit
            is_best = best == NOWHERE or farther < 0 or (farther == 0 and ids[row] < best)
            if is_best and (within is None or not beyond((dx, dy, unit), within)):
                best, best_square, best_unit = ids[row], dx * dx + dy * dy, unit
        return best

    def _visit(self, node: i64, gap: float) -> None:
        if self._touched or gap - self._pad > self._reach:
            return
        tree = self._tree
        first, second = node + 1, tree.links[3 * node]
        if second == NOWHERE:
            self._spare_leaves -= 1
            for row in range(tree.links[3 * node + 1], tree.links[3 * node + 2]):
                if tree.ids[row] != self._own:
                    self._try(row)
            return
        first_gap, second_gap = self._gap(first), self._gap(second)
        if second_gap < first_gap:
            first, second, first_gap, second_gap = second, first, second_gap, first_gap
        self._visit(first, first_gap)
        self._visit(second, second_gap)

    def _gap(self, node: i64) -> float:
        gap, slabs = self._tree.gap(node, self._x, self._y), self._slabs
        return gap if slabs is None else max(gap, slabs.gap(node, self._x, self._y))

    def _try(self, row: i64) -> None:
        rows, number = self._tree.rows, self._tree.ids[row]
        at_least, at_most = _distance(
            rows[4 * row], rows[4 * row + 1], rows[4 * row + 2], rows[4 * row + 3], self._x, self._y
        )
        if at_least <= 0.0:
            dx, dy = self._step(row)[:2]
            if dx == 0 and dy == 0:
                self._touched = True
        if at_least > self._reach or self._first <= number <= self._last:
            return
        a, b, c = self._frame
        if a == 0.0:
            self._candidates.append((row, at_least))
            self._reach = min(self._reach, at_most)
            return
        x1, y1 = rows[4 * row] - self._x, rows[4 * row + 1] - self._y
        x2, y2 = rows[4 * row + 2] - self._x, rows[4 * row + 3] - self._y
        gap = _distance(a * x1 + b * y1, c * y1, a * x2 + b * y2, c * y2, 0.0, 0.0)[1]
        if gap < self._least:
            self._least, self._candidates = gap, [(row, 0.0)]
            # A step is at least a·c / |(a, b, c)| times as long as it is in the coordinates.
            self._reach = min(self._reach, gap * length(length(a, b), c) / (a * c))

    def _step(self, row: i64) -> tuple[int, int, int]:
        self.measured += 1
        rows = self._tree.rows
        x1, y1, x2, y2 = rows[4 * row], rows[4 * row + 1], rows[4 * row + 2], rows[4 * row + 3]
        return nearest_on(x1, y1, x2, y2, self._x, self._y, self._decimal)


def _distance(
    x1: float, y1: float, x2: float, y2: float, x: float, y: float
) -> tuple[float, float]:
    """A lower and an upper bound on the distance from a segment to a point.

    The reading moves the points by u·size. The frame is off by 4u, the point's place in it by
    7u·size each way, and the two lengths by 3u·size each: under 32u·size in all.
    """
    pad = slack(abs(x1) + abs(y1) + abs(x2) + abs(y2) + abs(x) + abs(y))
    if pad == INFINITY:
        return 0.0, INFINITY
    span = length(x2 - x1, y2 - y1)
    c, s = ((x2 - x1) / span, (y2 - y1) / span) if span > TINY else (1.0, 0.0)
    gap = length(outside(c * (x - x1) + s * (y - y1), 0.0, span), c * (y - y1) - s * (x - x1))
    return gap - pad, gap + pad


def first_to_leave(
    rows: vec[float], end: i64, last: i64, reach: float, within: tuple[int, int], decimal: bool
) -> i64:
    """The segment on which a path first gets farther than `within` from its end, or else `last`.

    End 2i is the tail of segment i, and 2i + 1 its head. `reach` is `within`, rounded.
    """
    x, y = rows[2 * end], rows[2 * end + 1]
    segment, backwards = end // 2, end % 2
    while segment != last:
        at = 4 * segment + 2 - 2 * backwards
        far_x, far_y = rows[at], rows[at + 1]
        at_least, at_most = _distance(far_x, far_y, far_x, far_y, x, y)
        if at_least > reach:
            break
        if at_most >= reach and beyond(
            nearest_on(far_x, far_y, far_x, far_y, x, y, decimal), within
        ):
            break
        segment += 1 - 2 * backwards
    return segment


def beyond(step: tuple[int, int, int], within: tuple[int, int]) -> bool:
    dx, dy, unit = step
    return (dx * dx + dy * dy) * within[1] * within[1] > within[0] * within[0] * unit * unit


@final
class Bands:
    """Band s has the points from offsets[s] up to offsets[s + 1], in order of x.

    `bottoms` and `tops` bound each band's points, widened by `reach`. No x may be beyond ±1, nor
    a segment be taller than 2: then a test here is off by under 24u of the largest coordinate or
    of 1, where u = 2**-53, and the caller adds that to the reach.
    """

    def __init__(
        self,
        x: vec[float],
        y: vec[float],
        offsets: vec[i64],
        bottoms: vec[float],
        tops: vec[float],
        reach: float,
    ) -> None:
        self._x, self._y, self._offsets = x, y, offsets
        self._bottoms, self._tops, self._reach = bottoms, tops, reach
        self.steps: i64 = 0  # the bands and points looked at so far

    def near(self, rows: vec[float], own: vec[i64], row: i64, steps: i64) -> tuple[vec[i64], i64]:
        """Pair each segment in `rows` with the points that may be within reach in x and y.

        It starts at `row` and pauses after about `steps` steps. Returns the pairs, as point, row,
        point, row and so on, and the row to go on from. A row's two `own` points are left out.
        """
        pairs = vec[i64]()
        bottoms, tops, offsets, reach = self._bottoms, self._tops, self._offsets, self._reach
        xs, ys = self._x, self._y
        taken: i64 = 0
        while taken < steps and 4 * row < len(rows):
            x1, y1, x2, y2 = rows[4 * row], rows[4 * row + 1], rows[4 * row + 2], rows[4 * row + 3]
            if y2 < y1:
                x1, y1, x2, y2 = x2, y2, x1, y1
            run, rise = x2 - x1, y2 - y1
            slack = (abs(run) + rise) * reach + 2.0**-1070  # the last covers underflow
            band = _first_from(tops, 0, len(tops), y1)
            while band < len(tops) and bottoms[band] <= y2:
                enters = x1 + run * ((bottoms[band] - y1) / rise) if bottoms[band] > y1 else x1
                leaves = x1 + run * ((tops[band] - y1) / rise) if tops[band] < y2 else x2
                right, stop = max(enters, leaves) + reach, offsets[band + 1]
                point = _first_from(xs, offsets[band], stop, min(enters, leaves) - reach)
                while point < stop and xs[point] <= right:
                    dx, dy = xs[point] - x1, ys[point] - y1
                    if (
                        abs(run * dy - rise * dx) <= slack
                        and point != own[2 * row]
                        and point != own[2 * row + 1]
                        and -reach <= dy <= rise + reach
                    ):
                        pairs = append(append(pairs, point), row)
                    point += 1
                    taken += 1
                band += 1
                taken += 4  # a search costs about as much as four points
            row += 1
            taken += 1
        self.steps += taken
        return pairs, row


def _first_from(ascending: vec[float], start: i64, stop: i64, value: float) -> i64:
    """As bisect_left, which would box every float that it looks at."""
    while start < stop:
        middle = (start + stop) >> 1
        if ascending[middle] < value:
            start = middle + 1
        else:
            stop = middle
    return start
