"""The kind of an event point, in time linear in the number of segments through it.

Two segments share nothing but the point if they lie on different lines or, where both have an
end there, on different rays. They meet if they are also of different parties. The sweep sets
`line`, `ray` and `party` on each; a zero-length segment has a line and a ray of its own.
"""

from sweep.core.findings import CROSSING, ENDPOINT, NOTHING, TOUCH
from sweep.core.segment import Segment


def kind_at(inner: list[Segment], ends: list[Segment]) -> int:
    """`inner` have the point inside them, and `ends` have an end there.

    Some pair of a set differs in both of two ways exactly if the set varies in each of them.
    """
    if inner:
        line, party = inner[0].line, inner[0].party
        many_lines = many_parties = False
        for segment in inner:
            many_lines = many_lines or segment.line != line
            many_parties = many_parties or segment.party != party
        if many_lines and many_parties:
            return CROSSING
        for segment in ends:
            if (many_lines or segment.line != line) and (many_parties or segment.party != party):
                return TOUCH
    if ends:
        ray, party = ends[0].ray, ends[0].party
        many_rays = many_parties = False
        for segment in ends:
            many_rays = many_rays or segment.ray != ray
            many_parties = many_parties or segment.party != party
        if many_rays and many_parties:
            return ENDPOINT
    return NOTHING


def spans_parties(bundle: Segment, party: int) -> bool:
    """Whether a bundle holds a segment of another party than this."""
    member: Segment | None = bundle
    while member is not None and member.left_party == party:
        member = member.twin
    return member is not None
