"""Search a tree of boxes with segments. The boxes rule out, and the five cases decide."""

from typing import Final, TypeAlias, final

from librt.vecs import vec
from mypy_extensions import i64

from sweep.geometry.cases import COLLINEAR_OVERLAPPING, INTERSECTING, case_of
from sweep.geometry.exact import crossing_parameter
from sweep.geometry.predicates import apart, between, cross_error, quotient, scaled
from sweep.index.tree import NOWHERE, Tree, slack

# The work budget is counted in tests of a box. These are the costs of other steps.
_CASE: Final = 4
_CONTACT: Final = 100
# A sweep would spend this much on each contact, so finding one adds as much to the budget.
_SWEPT_CONTACT: Final = 3000

Ratio: TypeAlias = tuple[int, int]  # a numerator and a positive denominator
Found: TypeAlias = tuple[int, int, int, Ratio, Ratio, Ratio]  # segment, wall, case, t, x and y


class Probe:
    """Searches the tree within a work budget, to which each segment adds its `allowance`.

    Once the budget is spent, `gave_up` holds, and what was found is not the whole answer.
    """

    def __init__(self, tree: Tree, decimal: bool, budget: i64, allowance: i64) -> None:
        self.tree = tree
        self.decimal = decimal
        self.budget = budget
        self.allowance = allowance
        self.sent: i64 = 0  # rows are counted across calls
        self.x1 = self.y1 = self.x2 = self.y2 = 0.0
        # The search is for the stretch from the segment's start up to this point: its end, or
        # the earliest contact so far, correctly rounded.
        self.far_x = self.far_y = 0.0
        self.pad = 0.0

    @property
    def gave_up(self) -> bool:
        return self.budget < 0

    def meet(self, row: i64, case: int) -> None:
        raise NotImplementedError

    def send(self, rows: vec[float], row: i64, root: i64) -> None:
        if root == NOWHERE or self.budget < 0:
            return
        self.x1, self.y1 = rows[4 * row], rows[4 * row + 1]
        self.far_x = self.x2 = rows[4 * row + 2]
        self.far_y = self.y2 = rows[4 * row + 3]
        self.pad = slack(abs(self.x1) + abs(self.y1) + abs(self.x2) + abs(self.y2))
        self.budget += self.allowance
        self._visit(root)

    def _visit(self, node: i64) -> None:
        self.budget -= 1
        if self.budget < 0 or self._misses(node):
            return
        tree = self.tree
        first, second = node + 1, tree.links[3 * node]
        if second == NOWHERE:
            for row in range(tree.links[3 * node + 1], tree.links[3 * node + 2]):
                self._try(row)
            return
        if tree.gap(second, self.x1, self.y1) < tree.gap(first, self.x1, self.y1):
            first, second = second, first
        self._visit(first)
        self._visit(second)

    def _misses(self, node: i64) -> bool:
        """Whether the stretch is wholly beyond one side of the box, or the box to one side of it.

        Both are padded by their `slack`, which also covers the subtractions here. Rounding two
        products never swaps their order, so comparing them needs no further margin.
        """
        boxes, at, pad = self.tree.boxes, 6 * node, self.pad
        c, s = boxes[at], boxes[at + 1]
        along, across = c * self.x1 + s * self.y1, c * self.y1 - s * self.x1
        # From here on, the segment's start is the origin.
        run = c * self.far_x + s * self.far_y - along
        low, high = boxes[at + 2] - pad - along, boxes[at + 3] + pad - along
        if apart(0.0, run, low, high):
            return True
        rise = c * self.far_y - s * self.far_x - across
        right, left = boxes[at + 4] - pad - across, boxes[at + 5] + pad - across
        return apart(0.0, rise, right, left) or apart(
            run * right, run * left, rise * low, rise * high
        )

    def _try(self, row: i64) -> None:
        """Floats are ordered as the numbers they stand for, so axis-aligned boxes are exact."""
        rows = self.tree.rows
        x3, y3, x4, y4 = rows[4 * row], rows[4 * row + 1], rows[4 * row + 2], rows[4 * row + 3]
        if apart(self.x1, self.far_x, x3, x4) or apart(self.y1, self.far_y, y3, y4):
            return
        if self._is_beside(x3, y3, x4, y4):
            return
        self.budget -= _CASE
        case = case_of(
            between(self.x1, self.y1, self.x2, self.y2, self.decimal),
            between(x3, y3, x4, y4, self.decimal),
        )
        if case == INTERSECTING or case == COLLINEAR_OVERLAPPING:  # noqa: SIM109
            self.meet(row, case)

    def _is_beside(self, x3: float, y3: float, x4: float, y4: float) -> bool:
        """Whether floats prove that the stretch is strictly on one side of this segment's line.

        Among long walls, that spares an exact contact with each that lies beyond the best so far.
        `cross_error` allows each coordinate one rounding, so it holds for a rounded contact too.
        """
        sx, sy = x4 - x3, y4 - y3
        ax, ay, bx, by = self.x1 - x3, self.y1 - y3, self.far_x - x3, self.far_y - y3
        error = cross_error(
            2 * abs(x3) + abs(x4) + max(abs(self.x1), abs(self.far_x)),
            2 * abs(y3) + abs(y4) + max(abs(self.y1), abs(self.far_y)),
            abs(sx) + max(abs(ax), abs(bx)),
            abs(sy) + max(abs(ay), abs(by)),
        )
        return apart(sx * ay - sy * ax, sx * by - sy * bx, -error, error)


@final
class Meetings(Probe):
    """Finds the rows that meet anything in the tree, and all that they meet."""

    def __init__(self, tree: Tree, decimal: bool, budget: i64, allowance: i64) -> None:
        super().__init__(tree, decimal, budget, allowance)
        self.meeting: list[int] = []
        self.met: set[int] = set()
        self.steps: i64 = 0

    def look(self, rows: vec[float]) -> None:
        for row in range(len(rows) // 4):
            budget = self.budget + self.allowance
            self.send(rows, row, self.tree.roots[0])
            self.steps += budget - self.budget
            self.sent += 1

    def meet(self, row: i64, case: int) -> None:
        self.met.add(self.tree.ids[row])
        if not self.meeting or self.meeting[-1] != self.sent:
            self.meeting.append(self.sent)


@final
class FirstContacts(Probe):
    """Follows paths up to the first wall that each meets; of several at once, the lowest id."""

    def __init__(self, tree: Tree, decimal: bool, budget: i64, allowance: i64) -> None:
        super().__init__(tree, decimal, budget, allowance)
        self.stopped: i64 = NOWHERE  # the last path to have met a wall
        self.wall: i64 = NOWHERE
        self.case = 0
        self.t = self.x = self.y = (0, 1)

    def follow(self, rows: vec[float], paths: vec[i64], groups: vec[i64]) -> list[Found]:
        """With no groups, every row is in the first.

        If it gives up, `sent` counts the rows that were done, and it may go on from there.
        """
        found: list[Found] = []
        for row in range(len(paths)):
            if paths[row] != self.stopped:
                self.wall = NOWHERE
                self.send(rows, row, self.tree.roots[groups[row] if len(groups) else 0])
                if self.budget < 0:
                    break
                if self.wall != NOWHERE:
                    self.stopped = paths[row]
                    self.budget += _SWEPT_CONTACT
                    found.append((self.sent, self.wall, self.case, self.t, self.x, self.y))
            self.sent += 1
        return found

    def meet(self, row: i64, case: int) -> None:
        self.budget -= _CONTACT
        rows, wall = self.tree.rows, self.tree.ids[row]
        t, x, y = first_contact(
            (self.x1, self.y1, self.x2, self.y2),
            (rows[4 * row], rows[4 * row + 1], rows[4 * row + 2], rows[4 * row + 3]),
            self.decimal,
        )
        if self.wall != NOWHERE:
            later = t[0] * self.t[1] - self.t[0] * t[1]
            if later > 0 or (later == 0 and wall > self.wall):
                return
        self.wall, self.case, self.t, self.x, self.y = wall, case, t, x, y
        self.far_x, self.far_y = quotient(x), quotient(y)


def first_contact(
    moving: tuple[float, float, float, float],
    wall: tuple[float, float, float, float],
    decimal: bool,
) -> tuple[Ratio, Ratio, Ratio]:
    """t, x and y where a segment first is on a wall that it is known to meet."""
    x1, x2, x3, x4, x_scale = scaled(moving[0], moving[2], wall[0], wall[2], decimal)
    y1, y2, y3, y4, y_scale = scaled(moving[1], moving[3], wall[1], wall[3], decimal)
    rx, ry = x2 - x1, y2 - y1
    part, whole = crossing_parameter(x1, y1, x2, y2, x3, y3, x4, y4)
    if whole == 0:
        # On one line: at the wall's nearer end, unless that lies behind the start.
        part = max(0, min((x3 - x1) * rx + (y3 - y1) * ry, (x4 - x1) * rx + (y4 - y1) * ry))
        whole = max(1, rx * rx + ry * ry)
    return (
        (part, whole),
        (x1 * whole + part * rx, whole * x_scale),
        (y1 * whole + part * ry, whole * y_scale),
    )
