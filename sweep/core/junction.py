"""A vertex event: what ends there, what leaves it in which order, and its kind.

Two segments meet at the point if two things hold. They lie on different lines or, where both have
an end there, on different rays. And their exclusions differ.

No pair need be looked at. Say that there are two rays or more, and two exclusions or more, and
take a and b on different rays. If their exclusions differ, they meet. If not, some c has another
exclusion; it cannot be on the ray of both, so it meets one of them.
"""

from typing import Final, final

from librt.vecs import append, pop, vec
from mypy_extensions import i32, i64

from sweep.core.bundles import BOTH_LAYERS, ActiveSegment, BySlope
from sweep.core.findings import CROSSING, ENDPOINT, NOTHING, TOUCH, Findings
from sweep.geometry.cases import COLLINEAR_OVERLAPPING, case_of

# Some segments' exclusions are summed up as the one that they all have, or else as one of these.
_NONE: Final = -1
_MANY: Final = -2


@final
class Junction:
    """At each vertex: `begin`, `add` each bundle there, the old before the new, and `sort_out`."""

    def __init__(self, findings: Findings) -> None:
        self.x = 0.0
        self.y = 0.0
        # Unlike lists, these keep their room from one vertex to the next.
        self.ended = vec[ActiveSegment]()
        self.leaving = vec[ActiveSegment]()
        self._findings = findings
        self._lines: i64 = 0  # of the segments that have the point inside
        self._inner_layers: i32 = 0  # their layers
        self._rays: i64 = 0  # of those with an end here; a zero-length one is a ray by itself
        self._ends: i32 = _NONE  # their exclusions
        self._ends_aside: i32 = _NONE  # the same, of those on none of the lines

    def begin(self, x: float, y: float, findings: Findings) -> None:
        self.x = x
        self.y = y
        self.ended = _cut(self.ended, 0)
        self.leaving = _cut(self.leaving, 0)
        self._findings = findings
        self._lines = self._rays = 0
        self._inner_layers = 0
        self._ends = self._ends_aside = _NONE

    def add(self, bundle: ActiveSegment) -> None:
        """Part the segments that end here from those that go on."""
        x, y = self.x, self.y
        followers = bundle.followers
        if bundle.ends_at(x, y):
            self._rays += 1
            self._findings.end_overlap(bundle, x, y)
            self.ended = append(self.ended, bundle)
            self._add_end(bundle.right_exclusion, True)
            if followers is not None:
                for follower in followers.heap:
                    self._add_end(follower.right_exclusion, True)
            return
        self.leaving = append(self.leaving, bundle)
        if bundle.has_follower_ending_at(x, y):
            self._rays += 1
            self._findings.end_overlap(bundle, x, y)
            while bundle.has_follower_ending_at(x, y):
                follower = bundle.drop_follower()
                self.ended = append(self.ended, follower)
                self._add_end(follower.right_exclusion, False)

    def sort_out(self) -> None:
        """Put what leaves in order from the bottom up, and bundle it."""
        leaving = self.leaving
        # Most vertices have two at most, where the call to sort would cost more than the test.
        if len(leaving) > 2:
            self.leaving = vec[ActiveSegment](sorted(leaving, key=BySlope))
        elif len(leaving) == 2 and leaving[0].turn(leaving[1]) < 0:
            leaving[0], leaving[1] = leaving[1], leaving[0]
        self.bundle()

    def bundle(self) -> None:
        """Merge neighbours that overlap. The sort is stable, so an old bundle comes first."""
        leaving = self.leaving
        size: i64 = len(leaving)
        index: i64 = 0
        bundles: i64 = 0
        while index < size:
            leader = leaving[index]
            index += 1
            is_new = starts = leader.starts_at(self.x, self.y)
            if is_new:
                self._add_end(leader.left_exclusion, True)
            else:
                self._lines += 1
                self._inner_layers |= leader.layers()
            while index < size and case_of(leader, leaving[index]) == COLLINEAR_OVERLAPPING:
                self._findings.end_overlap(leader, self.x, self.y)
                self._add_end(leaving[index].left_exclusion, is_new)
                leader = leader.joined_by(leaving[index])
                index += 1
                starts = True
            if starts:
                self._rays += 1
            leaving[bundles] = leader
            bundles += 1
        self.leaving = _cut(leaving, bundles)

    def kind(self) -> i64:
        # Inside a segment there is no joint, so only its layer can exclude it.
        inner: i32 = _MANY if self._inner_layers == BOTH_LAYERS else self._inner_layers
        if self._lines > 1 and inner == _MANY:
            return CROSSING
        ends = self._ends if self._lines > 1 else self._ends_aside
        if self._lines and ends != _NONE and (inner == _MANY or inner != ends):
            return TOUCH
        return ENDPOINT if self._rays > 1 and self._ends == _MANY else NOTHING

    def _add_end(self, exclusion: i32, aside: bool) -> None:
        self._ends = _with(self._ends, exclusion)
        if aside:
            self._ends_aside = _with(self._ends_aside, exclusion)


def _cut(segments: vec[ActiveSegment], size: i64) -> vec[ActiveSegment]:
    while len(segments) > size:
        segments, _last = pop(segments)
    return segments


def _with(summary: i32, exclusion: i32) -> i32:
    return exclusion if summary == _NONE or summary == exclusion else _MANY  # noqa: SIM109
