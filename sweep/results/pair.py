"""How two segments lie."""

from dataclasses import dataclass
from fractions import Fraction

from sweep.model.kinds import Case
from sweep.model.numbers import ExactPoint, Point, rounded


@dataclass(frozen=True)
class Pair:
    """How two segments lie. A shared stretch runs from `point`, its smaller end, to `end`."""

    case: Case
    exact_point: ExactPoint | None = None
    exact_end: ExactPoint | None = None
    t: Fraction | None = None
    """Where the lines meet along the first segment: 0 at its start and 1 at its end."""
    u: Fraction | None = None
    """The same along the second."""

    @property
    def meets(self) -> bool:
        """Whether the two share anything: cases 1 and 4."""
        return self.case in (Case.COLLINEAR_OVERLAPPING, Case.INTERSECTING)

    @property
    def point(self) -> Point | None:
        return self.exact_point and rounded(self.exact_point)

    @property
    def end(self) -> Point | None:
        return self.exact_end and rounded(self.exact_end)
