"""The definition of an intersection, applied to every pair in Fraction arithmetic.

It shares no code with `sweep`. Its one short cut is to skip pairs whose boxes are apart.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import groupby, pairwise
from typing import Any, NamedTuple, SupportsFloat

import numpy as np

Point = tuple[float, float]
Paths = Sequence[Sequence[Point]]
ExactPoint = tuple[Fraction, Fraction]
Vector = tuple[int, int]
Ends = Sequence[ExactPoint]  # two points, or a Segment

# By how many of the two segments have an end at the point.
POINT_KINDS = ("crossing", "touch", "endpoint")


class Segment(NamedTuple):
    tail: ExactPoint
    head: ExactPoint
    path: int
    following: int | None  # the number of the segment joined to its head


class Pair(NamedTuple):
    case: int
    point: ExactPoint | None = None
    end: ExactPoint | None = None
    t: Fraction | None = None
    u: Fraction | None = None

    @property
    def shared(self) -> list[Point]:
        """In floats: nothing, the point, or the two ends of the overlap."""
        return [rounded(point) for point in (self.point, self.end) if point]


class Hit(NamedTuple):
    kind: str
    point: ExactPoint
    end: ExactPoint | None
    segments: tuple[int, ...]


@lru_cache(1024, typed=True)
def exact(value: float | Fraction, numbers: str) -> Fraction:
    """A reading is for floats. A Fraction is taken as it is."""
    if isinstance(value, Fraction):
        return value
    return Fraction(repr(float(value))) if numbers == "decimal" else Fraction(float(value))


def exact_point(point: Point, numbers: str) -> ExactPoint:
    return exact(point[0], numbers), exact(point[1], numbers)


def nearest(value: SupportsFloat) -> float:
    """Correctly rounded, so infinite beyond the largest float."""
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf  # type: ignore[operator]


def rounded(point: ExactPoint) -> Point:
    return nearest(point[0]), nearest(point[1])


def segments_of(paths: Paths, numbers: str) -> list[Segment]:
    segments: list[Segment] = []
    for number, path in enumerate(paths):
        vertices = [exact_point((x, y), numbers) for (x, y), _ in groupby(map(tuple, path))]
        if len(vertices) == 1:
            segments.append(Segment(vertices[0], vertices[0], number, None))
        elif vertices:
            first = len(segments)
            for tail, head in pairwise(vertices):
                segments.append(Segment(tail, head, number, len(segments) + 1))
            closed = vertices[0] == vertices[-1]
            segments[-1] = segments[-1]._replace(following=first if closed else None)
    return segments


def classify(a: Ends, b: Ends) -> Pair:
    """Which of the five cases two exact segments are in, and what they share."""
    unit, (p1, p2, p3, p4) = over_one_denominator([*a[:2], *b[:2]])
    r, s, q = _minus(p2, p1), _minus(p4, p3), _minus(p3, p1)
    if turn := _cross(r, s):
        along = _cross(q, s)
        t, u = Fraction(along, turn), Fraction(_cross(q, r), turn)
        if 0 <= t.numerator <= t.denominator and 0 <= u.numerator <= u.denominator:
            x, y = (Fraction(p1[k] * turn + along * r[k], turn * unit) for k in (0, 1))
            return Pair(4, (x, y), None, t, u)
        return Pair(5, None, None, t, u)
    # Either direction may be zero, so both are asked.
    if _cross(q, r) or _cross(q, s):
        return Pair(3)
    start, stop = max(min(a[:2]), min(b[:2])), min(max(a[:2]), max(b[:2]))
    if start > stop:
        return Pair(2)
    return Pair(1, start, stop if start < stop else None)


def kind_of(a: Ends, b: Ends, pair: Pair) -> str:
    """The kind of what two segments share, which must be something."""
    return "overlap" if pair.end else POINT_KINDS[(pair.point in a[:2]) + (pair.point in b[:2])]


def contains(segment: Ends, point: ExactPoint) -> bool:
    return classify(segment, (point, point)).case == 1


def intersections(paths: Paths, numbers: str, **layers: Any) -> list[Hit]:
    return Scene(paths, numbers, **layers).hits


def meeting_pairs(paths: Paths, numbers: str, **layers: Any) -> list[tuple[int, int]]:
    return Scene(paths, numbers, **layers).meeting_pairs()


class Scene:
    """The segments, and what each pair of one group shares, whether or not it counts.

    `groups` has a value for each path, `against`'s included.
    """

    def __init__(
        self,
        paths: Paths,
        numbers: str,
        against: Paths | None = None,
        groups: Sequence[Hashable] | None = None,
    ) -> None:
        self.segments = segments = segments_of([*paths, *(against or ())], numbers)
        self.group = [None if groups is None else groups[each.path] for each in segments]
        self.layer = None if against is None else [each.path >= len(paths) for each in segments]
        self.shared: dict[tuple[int, int], Pair] = {}
        self.overlapping: dict[int, list[int]] = defaultdict(list)
        for i, j in pairs_whose_boxes_meet(segments):
            if self.group[i] == self.group[j]:
                pair = classify(segments[i][:2], segments[j][:2])
                if pair.point:
                    self.shared[i, j] = pair
                if pair.end:
                    self.overlapping[i].append(j)
                    self.overlapping[j].append(i)

    @cached_property
    def hits(self) -> list[Hit]:
        """Every result, in sweep order."""
        hits = [*self._points(), *self._overlaps()]
        return sorted(hits, key=lambda hit: (*hit.point, hit.end or (), hit.segments))

    def meeting_pairs(self) -> list[tuple[int, int]]:
        """The segments i < j that meet, in ascending order."""
        return sorted(pair for pair in self.shared if self._meet(*pair))

    def _meet(self, i: int, j: int) -> bool:
        consecutive = self.segments[i].following == j or self.segments[j].following == i
        joint = consecutive and not self.shared[i, j].end
        return not joint and self._spans_layers((i, j))

    def _points(self) -> Iterator[Hit]:
        pairs_at = defaultdict(list)
        for (i, j), pair in self.shared.items():
            if pair.point and not pair.end:
                pairs_at[pair.point, self.group[i]].append((i, j))
        for (point, _), pairs in pairs_at.items():
            meeting = (pair for pair in pairs if self._meet(*pair))
            ends_there = [sum(point in self.segments[i][:2] for i in pair) for pair in meeting]
            if ends_there:
                # Any other segment through the point overlaps one of these.
                through = {i for pair in pairs for i in pair}
                others = {j for i in through for j in self.overlapping.get(i, ())} - through
                through |= {j for j in others if contains(self.segments[j][:2], point)}
                yield Hit(POINT_KINDS[min(ends_there)], point, None, tuple(sorted(through)))

    def _overlaps(self) -> Iterator[Hit]:
        """Each stretch is found along the first segment that covers it."""
        for i, others in self.overlapping.items():
            spans = {j: sorted(self.segments[j][:2]) for j in sorted([i, *others])}
            for start, stop in pairwise(sorted({end for span in spans.values() for end in span})):
                cover = tuple(j for j, span in spans.items() if span[0] <= start < span[1])
                if len(cover) > 1 and cover[0] == i and self._spans_layers(cover):
                    yield Hit("overlap", start, stop, cover)

    def _spans_layers(self, segments: Sequence[int]) -> bool:
        return self.layer is None or len({self.layer[i] for i in segments}) == 2


def scene_of(paths: Paths, numbers: str) -> Scene:
    """Checks of one input share a scene, and so do the two readings where they agree."""
    values = (value for path in paths for point in path for value in point)
    # Such a float has 15 digits at most, so it is its own shortest decimal.
    agree = all(abs(value) < 1e9 and not 64 * value % 1 for value in values)
    return _recent_scene(tuple(map(tuple, paths)), "binary" if agree else numbers)


_recent_scene = lru_cache(2)(Scene)


def pairs_whose_boxes_meet(segments: Sequence[Segment]) -> Iterator[tuple[int, int]]:
    """It misses none, since rounding to floats never reverses the order of two numbers."""
    ends = np.array([[*map(nearest, each.tail + each.head)] for each in segments]).reshape(-1, 2, 2)
    order = np.argsort(ends[:, :, 0].min(axis=1))
    (left, bottom), (right, top) = ends[order].min(axis=1).T, ends[order].max(axis=1).T
    for rank, stop in enumerate(np.searchsorted(left, right, "right").tolist()):
        i, later = int(order[rank]), slice(rank + 1, stop)
        for j in order[later][(bottom[later] <= top[rank]) & (top[later] >= bottom[rank])].tolist():
            yield min(i, j), max(i, j)


def over_one_denominator(points: Sequence[ExactPoint]) -> tuple[int, list[Vector]]:
    """The denominator and the numerators, which multiply several times faster than Fractions."""
    ratios = [value.as_integer_ratio() for point in points for value in point]
    unit = math.lcm(*(bottom for _, bottom in ratios))
    whole = [top * (unit // bottom) for top, bottom in ratios]
    return unit, list(zip(whole[::2], whole[1::2], strict=True))


def _minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1]


def _cross(a: Vector, b: Vector) -> int:
    return a[0] * b[1] - a[1] * b[0]
