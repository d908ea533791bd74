"""How the rings of each feature meet and nest, which decides whether the feature is valid."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from sweep.core.polygons.edges import Place
from sweep.core.polygons.number_sets import NO_NUMBER, DisjointSets, NumberSet, NumberSets
from sweep.core.status import ActiveSegment

# A feature with several flaws is reported for the first of these, as GEOS tests them in this order.
TOO_FEW_POINTS: Final = 0
SELF_INTERSECTION: Final = 1
RING_SELF_INTERSECTION: Final = 2
HOLE_OUTSIDE_SHELL: Final = 3
NESTED_HOLES: Final = 4
NESTED_SHELLS: Final = 5
DISCONNECTED_INTERIOR: Final = 6


@final
class RingChecks:
    def __init__(
        self, ring_of: vec[i64], feature_of: vec[i64], part_of: vec[i64], first_rings: vec[i64]
    ) -> None:
        """Takes each segment's ring, and each ring's feature and part.

        Feature f has the rings from first_rings[f] up to first_rings[f + 1].
        """
        count: i64 = len(feature_of)
        self.ring_of: Final = ring_of
        self.feature_of: Final = feature_of
        self.flaws: Final[dict[int, tuple[int, Place]]] = {}  # by feature
        # For each ring of a feature that has several, outer rings before those inside them: the
        # feature's innermost ring around it, or NO_NUMBER; and the ring's first point.
        self.nesting: Final[dict[int, tuple[int, Place]]] = {}
        self._part_of = part_of
        self._first_rings = first_rings
        self._touching = DisjointSets(count)
        self._sets = NumberSets(count)
        self._number_of = vec[i64]([NO_NUMBER] * count)  # by ring
        self._ring_numbered = vec[i64]([NO_NUMBER] * count)
        self._rings_met = vec[i64]([0] * len(first_rings))  # by feature

    def note(self, feature: int, flaw: int, place: Place) -> None:
        """Keep a feature's foremost flaw, at the first place where it is seen."""
        if feature not in self.flaws or flaw < self.flaws[feature][0]:
            self.flaws[feature] = flaw, place

    def step_over(self, segment: ActiveSegment, around: NumberSet, place: Place) -> NumberSet:
        """From the rings around the face below a segment, those around the face above it.

        The sweep meets a ring after every ring around it. A feature's rings are numbered downwards
        as they are met, so the innermost of those around a face has the smallest number.
        """
        ring = self.ring_of[segment.row]
        feature = self.feature_of[ring]
        first, stop = self._first_rings[feature], self._first_rings[feature + 1]
        if stop - first == 1:
            return around
        if self._number_of[ring] == NO_NUMBER:
            self._rings_met[feature] += 1
            number = stop - self._rings_met[feature]
            self._number_of[ring] = number
            self._ring_numbered[number] = ring
            innermost = around.first_from(first)
            parent: int = self._ring_numbered[innermost] if 0 <= innermost < stop else NO_NUMBER
            self.nesting[ring] = parent, place
        return self._sets.toggled(around, self._number_of[ring])

    def check_meeting(self, feature: int, arms: list[ActiveSegment], place: Place) -> None:
        """Check a point that a feature passes more than once.

        `arms` has its segments in order around the point. One that passes through is there twice.
        """
        passing = [arm for arm in arms if not place.is_end_of(arm)]
        rings: list[int] = [self.ring_of[arm.row] for arm in arms]
        if len(passing) > 2:
            self.note(feature, SELF_INTERSECTION, place)
        elif len(rings) > 2 * len(set(rings)):
            self.note(feature, RING_SELF_INTERSECTION, place)
        elif not _is_well_nested(rings):
            self.note(feature, SELF_INTERSECTION, place)
        else:
            # A closed chain of one polygon's rings, each touching the next, cuts its interior.
            first_of_part: dict[int, int] = {}
            for ring in set(rings):
                first = first_of_part.setdefault(self._part_of[ring], ring)
                if ring != first and not self._touching.join(first, ring):
                    self.note(feature, DISCONNECTED_INTERIOR, place)


def _is_well_nested(rings: list[int]) -> bool:
    """Whether the arms pair off like brackets. Rings that cross give a, b, a, b."""
    unpaired: list[int] = []
    for ring in rings:
        if unpaired and unpaired[-1] == ring:
            unpaired.pop()
        else:
            unpaired.append(ring)
    return not unpaired
