"""The kind of a vertex event, in time linear in the number of segments through it.

Two segments share nothing but the point if they lie on different lines or, where both have an
end there, on different rays. They meet if they are also of different parties. A set holds a pair
that differs in both of two ways exactly if it varies in each, so no pair need be looked at.
"""

from typing import Final, final

from sweep.core.findings import CROSSING, ENDPOINT, NOTHING, TOUCH
from sweep.geometry.segment import Segment

# Some segments' parties are summed up as the one that they all have, or else as one of these.
_NONE: Final = -1
MANY: Final = -2


def _with(parties: int, party: int) -> int:
    return party if parties == _NONE or parties == party else MANY  # noqa: SIM109


def _differ(some: int, others: int) -> bool:
    return some != _NONE and others != _NONE and (some == MANY or some != others)


@final
class Junction:
    """Is shown each bundle that arrives at a point and each that leaves it."""

    def __init__(self) -> None:
        self._lines = 0  # of the segments that have the point inside
        self._inner = _NONE  # their parties
        self._rays = 0  # of the segments with an end here; a zero-length one is a ray by itself
        self._ends = _NONE  # their parties
        self._ends_aside = _NONE  # the same, of those on none of the lines
        self.ended: Segment | None = None  # the segments that go no farther, chained as twins

    def arrive(self, bundle: Segment, x: float, y: float) -> bool:
        """Take the segments that end here out of a bundle, and say whether there were any."""
        aside = bundle.ends_at(x, y)
        before, kept = self.ended, bundle
        member: Segment | None = bundle
        while member is not None:
            twin = member.twin
            if member.ends_at(x, y):
                self._add_end(member.right_party, aside)
                if not aside:
                    kept.twin = twin
                member.twin, self.ended = self.ended, member
            else:
                kept = member
            member = twin
        if self.ended is before:
            return False
        self._rays += 1
        return True

    def leave(self, bundle: Segment, x: float, y: float) -> None:
        passes, starting = False, _NONE
        member: Segment | None = bundle
        while member is not None:
            if member.x1 == x and member.y1 == y:
                starting = _with(starting, member.left_party)
            else:
                passes = True
                self._inner = _with(self._inner, member.left_party)
            member = member.twin
        if passes:
            self._lines += 1
        if starting != _NONE:
            self._rays += 1
            self._add_end(starting, not passes)

    def _add_end(self, party: int, aside: bool) -> None:
        self._ends = _with(self._ends, party)
        if aside:
            self._ends_aside = _with(self._ends_aside, party)

    def kind(self) -> int:
        if self._lines > 1 and self._inner == MANY:
            return CROSSING
        if _differ(self._inner, self._ends if self._lines > 1 else self._ends_aside):
            return TOUCH
        return ENDPOINT if self._rays > 1 and self._ends == MANY else NOTHING


def parties_of(bundle: Segment, parties: int = _NONE) -> int:
    member: Segment | None = bundle
    while member is not None:
        parties = _with(parties, member.left_party)
        member = member.twin
    return parties
