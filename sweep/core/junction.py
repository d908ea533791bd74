"""Any vertex event: what ends there, what leaves it in which order, and its kind.

The kind is worked out without looking at any pair of segments. Two segments meet at the point, and
nowhere else, if they leave it in different directions: on different lines or, where both have an
end there, on different rays. They count as meeting unless they form a joint or, where there are two
layers, are in the same one.

Counting is enough. Say that there are two rays or more, and that both layers are present. Take
segments a and b on different rays. If they are in different layers, they meet. If not, some c is
in the other layer; it cannot be on the ray of both, so it meets one of them. The same argument
holds for lines in place of rays, and for vertices of paths in place of layers.
"""

from typing import Final, final

from mypy_extensions import i32, i64

from sweep.core.findings import CROSSING, ENDPOINT, TOUCH, Findings
from sweep.core.status import BOTH_LAYERS, ActiveSegment, Stack
from sweep.geometry.cases import COLLINEAR_OVERLAPPING, BySlope, case_of

_NOTHING: Final = -1
_FEW: Final = 8


@final
class Junction:
    """One object serves all vertices."""

    def __init__(self, findings: Findings) -> None:
        self.starting: Final = Stack()
        self.ended: Final = Stack()  # bundles
        self.leaving: Final = Stack()  # bundles, from the bottom up
        self._findings: Final = findings
        self._x = 0.0
        self._y = 0.0
        self._lines: i64 = 0  # bundles that have the point inside
        self._rays: i64 = 0  # directions in which segments have an end; a point is a ray by itself
        self._line_layers: i32 = 0
        self._end_layers: i32 = 0
        self._end_layers_off_lines: i32 = 0

    def resolve(self, x: float, y: float, below: ActiveSegment, above: ActiveSegment) -> None:
        """Divide the run through a point, and the `starting`, into `ended` and `leaving`."""
        self._x, self._y = x, y
        self._lines = self._rays = self.ended.size = self.leaving.size = 0
        self._line_layers = self._end_layers = self._end_layers_off_lines = 0
        bundle = above.below
        while bundle is not below:
            self._drop_ending(bundle)
            bundle = bundle.below
        while self.starting.size:
            self._drop_ending(self.starting.pop())  # one of length zero ends at once
        if self.leaving.size > 1:
            self._sort_leaving()
        self._bundle_leaving()

    def report(self, is_lone: bool) -> None:
        """The point, and then the overlaps that start at it. A lone vertex is no endpoint."""
        findings, kind = self._findings, self._kind(is_lone)
        if kind != _NOTHING and findings.wants(kind):
            for index in range(self.ended.size):
                findings.list_bundle(self.ended.items[index])
            for index in range(self.leaving.size):
                findings.list_bundle(self.leaving.items[index])
            findings.add(kind, self._x, self._y, True)
        for index in range(self.leaving.size):
            findings.start_overlap(self.leaving.items[index], self._x, self._y)

    def _kind(self, is_lone: bool) -> i64:
        if self._lines > 1 and self._line_layers == BOTH_LAYERS:
            return CROSSING
        # An end on one line touches any other line, but not its own.
        touching = self._end_layers if self._lines > 1 else self._end_layers_off_lines
        if self._lines and touching and touching | self._line_layers == BOTH_LAYERS:
            return TOUCH
        if self._rays > 1 and self._end_layers == BOTH_LAYERS and not is_lone:
            return ENDPOINT
        return _NOTHING

    def _count_end(self, layers: i32, on_a_line: bool) -> None:
        """An end is on a line if its segment overlaps one that passes through."""
        self._end_layers |= layers
        if not on_a_line:
            self._end_layers_off_lines |= layers

    def _drop_ending(self, bundle: ActiveSegment) -> None:
        """Put a bundle's segments that end here in `ended`, and the rest of it in `leaving`."""
        x, y = self._x, self._y
        if bundle.ends_at(x, y):
            self._rays += 1
            self._findings.end_overlap(bundle, x, y)
            self.ended.push(bundle)
            self._count_end(bundle.layers(), False)
            return
        self.leaving.push(bundle)
        if bundle.has_follower_ending_at(x, y):
            self._rays += 1
            self._findings.end_overlap(bundle, x, y)
            while bundle.has_follower_ending_at(x, y):
                follower = bundle.drop_follower()
                self.ended.push(follower)
                self._count_end(follower.layer, True)

    def _sort_leaving(self) -> None:
        """By slope, and stably. For a few, the call to `sorted` would cost more than the work."""
        leaving, size = self.leaving.items, self.leaving.size
        if size > _FEW:
            for index, bundle in enumerate(sorted(leaving[:size], key=BySlope)):
                leaving[index] = bundle
            return
        for last in range(1, size):
            gap, bundle = last, leaving[last]
            while gap > 0 and leaving[gap - 1].turn(bundle) < 0:
                leaving[gap] = leaving[gap - 1]
                gap -= 1
            leaving[gap] = bundle

    def _bundle_leaving(self) -> None:
        """Merge neighbours that overlap.

        The sort was stable, so a bundle that passes through precedes the new segments on its line.
        """
        leaving, size = self.leaving, self.leaving.size
        leaving.size = 0
        index: i64 = 0
        while index < size:
            leader = leaving.items[index]
            index += 1
            is_new = has_start = leader.starts_at(self._x, self._y)
            if is_new:
                self._count_end(leader.layer, False)
            else:
                self._lines += 1
                self._line_layers |= leader.layers()
            while index < size and case_of(leader, leaving.items[index]) == COLLINEAR_OVERLAPPING:
                joining = leaving.items[index]
                self._findings.end_overlap(leader, self._x, self._y)
                self._count_end(joining.layer, not is_new)
                leader = leader.joined_by(joining)
                index += 1
                has_start = True
            self._rays += i64(has_start)
            leaving.push(leader)
