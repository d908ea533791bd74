"""From placed shapes to vertices: curves become segments that stray by at most a tolerance."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from decimal import Context, Decimal
from functools import partial
from itertools import product
from operator import itemgetter, sub
from typing import NamedTuple

import numpy as np

from sweep.model.arrays import Bools, Floats, Ints, Lists, offsets_of
from sweep.model.numbers import Point
from sweep.reading.formats.curves import shapes
from sweep.reading.formats.curves.shapes import Arc, Bezier, DrawingError, Shape, Transform

# In millimetres where a drawing states its unit, and else in the units of the coordinates.
DEFAULT_TOLERANCE = 0.01

# How far a computed end may move, as a part of the tolerance.
_REACH = 1e-3


class Flattened(NamedTuple):
    shapes: Sequence[Shape]
    tolerance: float
    paths: Lists  # each path's (m, 2) vertices
    owners: Ints  # each path's shape
    added: list[int]  # how many vertices each curve added
    on_curve: Bools  # for each vertex, whether only the flattening made it

    def paths_of(self, shape: int) -> list[Floats]:
        numbers = range(*self.owners.searchsorted((shape, shape + 1)).tolist())
        return [self.paths[number] for number in numbers]

    def is_clipped(self, shape: int) -> bool:
        """Whether a window cuts off more of it than the tolerance."""
        for window, path in product(self.shapes[shape].windows, self.paths_of(shape)):
            a, b, c, d, x, y = map(float, window)
            area = a * d - b * c
            with np.errstate(all="ignore"):
                places = (path - (x, y)) @ np.array([[d, -b], [-c, a]]) / area
                margins = np.hypot((c, a), (d, b)) * self.tolerance / abs(area)
            if not area or not (np.abs(places - 0.5) <= 0.5 + margins).all():
                return True
        return False


@shapes.exactly()
def flatten_circular_arcs(arcs: Floats, tolerance: float) -> list[Floats]:
    """The (m, 2) vertices between the ends of each arc, given as (n, 3, 2): start, middle, end.

    The middle is one of them, and none is a corner of the arc. An arc that ends at its start is a
    whole circle. Arcs of one call that lie on one circle coincide wherever they share a stretch.
    """
    paths = (shapes.arc_through(*map(shapes.vertex, arc)) for arc in arcs.tolist())
    drawn = [Shape(f"arc {number}", paths=[path]) for number, path in enumerate(paths, 1)]
    flat = flatten(drawn, tolerance).paths
    return [flat[number][1:-1] for number in range(len(arcs))]


@shapes.exactly()
def flatten(drawn: Sequence[Shape], tolerance: float) -> Flattened:
    """The vertices that the file gives are placed first. Curves then fill in between them."""
    if not 0 < tolerance < math.inf:
        raise DrawingError(f"the tolerance must be a positive number, not {tolerance}")
    points: list[Point] = []
    kinds: list[type] = []  # of each point
    curves: list[tuple[int, Shape, Arc | Bezier]] = []  # and before which point each comes
    stops = [(0, 0)]  # how many points and curves there are up to each path's end
    for shape in drawn:
        for path in shape.paths:
            for step in path:
                if isinstance(step, tuple):
                    points.append(shape.transform.rounded(*step))
                    kinds.append(type(step))
                else:
                    curves.append((len(points), shape, step))
            stops.append((len(points), len(curves)))
    offsets, curves_before = np.array(stops).T
    if shapes.ComputedEnd in kinds:
        _join_ends(points, kinds, offsets, tolerance * _REACH)
    inner = _inner_vertices(curves, points, tolerance)
    added = list(map(len, inner))
    places = np.repeat([at for at, _, _ in curves], added).astype(np.int64)
    new = _finite([vertex for own in inner for vertex in own])
    offsets = offsets + offsets_of(np.array(added, np.int64))[curves_before]
    paths = Lists(np.insert(_finite(points), places, new, axis=0), offsets)
    owners = np.repeat(np.arange(len(drawn)), [len(shape.paths) for shape in drawn])
    on_curve = np.insert(np.array([kind is shapes.Knot for kind in kinds], np.bool_), places, True)
    return Flattened(drawn, tolerance, paths, owners, added, on_curve)


def _finite(rows: Sequence[Sequence[float | Decimal]], width: int = 2) -> Floats:
    if not np.isfinite(values := np.array(rows, np.float64).reshape(-1, width)).all():
        raise OverflowError
    return values


def _inner_vertices(
    curves: Sequence[tuple[int, Shape, Arc | Bezier]], points: list[Point], tolerance: float
) -> list[list[Point]]:
    """The vertices of each curve. If they are too many, none is made."""
    placed = [curve.placed(shape.transform, points[at - 1 : at + 1]) for at, shape, curve in curves]
    polygons = _polygons([arc for arc in placed if isinstance(arc, Arc)], tolerance, points)
    total, later = 0, []
    for (_, shape, _), curve in zip(curves, placed, strict=True):
        if isinstance(curve, Arc):
            steps, marks, _ = polygons[curve.frame].stretch(curve)
            count = steps.stop - steps.start + len(marks)
            later.append(partial(polygons[curve.frame].vertices, curve))
        else:
            later.append(partial(curve.vertices, count := curve.count(tolerance)))
        if (total := total + count) > shapes.MAX_SIZE:
            raise DrawingError(
                f"at shape {shape.label:.60}, curves flattened to within {tolerance:g} need "
                f"more than {shapes.MAX_SIZE:,} vertices; raise --tolerance"
            )
    return [vertices() for vertices in later]


def _join_ends(points: list[Point], kinds: list[type], offsets: Ints, reach: float) -> None:
    """Move each computed end to the end of another path, if one is within reach.

    Any point that close flattens the arc as well, and that one is where it was drawn to end.
    """
    ends = np.unique(np.clip([offsets, offsets - 1], 0, len(points) - 1)).tolist()
    ends.sort(key=lambda end: kinds[end] is shapes.ComputedEnd)
    leaders = _leaders(_finite([points[end] for end in ends]), np.full(len(ends), reach))
    for end, target in zip(ends, [points[ends[leader]] for leader in leaders], strict=True):
        if kinds[end] is shapes.ComputedEnd and math.dist(points[end], target) <= reach:
            points[end] = target


def _leaders(rows: Floats, reaches: Floats) -> list[int]:
    """For each row, the first of its cluster. Rows within each other's reach are in one."""
    clusters = np.zeros(len(rows), np.int64)
    # Sort by each column in turn, and part the neighbours that differ by more than their reach.
    for values in rows.T:
        order = np.lexsort((values, clusters))
        is_far = values[order][1:] > (values + reaches)[order][:-1]
        clusters[order] = offsets_of(is_far | (np.diff(clusters[order]) > 0))
    return list(np.unique(clusters, return_index=True)[1][clusters].tolist())


# All arcs on one circle or ellipse take their vertices from one polygon.
#
# That polygon is regular, with a further corner, a *mark*, at each arc's end. So the arcs coincide
# wherever they share a stretch, however each was drawn.

# A regular corner is left out if it is within this fraction of a side from a mark, since it would
# leave a very short segment.
_SLIVER = 0.01

# Files round their numbers, and rotations are rounded too. Two ellipses count as one if they differ
# by no more than these fractions of the tolerance and of the smaller radius. Their difference is
# taken off the tolerance, which therefore still holds for both.
_OF_TOLERANCE, _OF_RADIUS = 0.1, 1e-4

# A point's angle cannot be found from its coordinates past this many tolerances in radius, or below
# this ratio of the axes. Such an ellipse shares its polygon with no other.
_LARGEST_SHARED, _THINNEST_SHARED = 1e10, 1e-6


class Polygon:
    """The vertices of one ellipse. A position on it is counted in the regular polygon's sides."""

    def __init__(
        self, frame: Transform, tolerance: float, arcs: list[Arc], others: Collection[Point]
    ) -> None:
        """`others` are the drawing's own vertices."""
        self._frame = frame
        # A chord over an angle θ strays by at most r·θ²/8. Four divides the count, so the
        # circle's extremes are vertices, and it still touches what it was drawn to touch.
        sides = math.tau * math.sqrt(frame.stretch / tolerance / 8) * (1 + 2 * _SLIVER)
        self._sides = max(4 * math.ceil(sides / 4), shapes.MIN_SIDES)
        self._is_shared = _reach(frame, tolerance) > 0 or {arc.frame for arc in arcs} != {frame}
        self._ends = {
            arc: list(map(self._mark, arc.ends, (arc.start, arc.start + arc.sweep))) for arc in arcs
        }
        marks = {mark for ends in self._ends.values() for mark in ends}
        # A line that was drawn to a circle's top still meets it when both are turned.
        turned = {arc.frame for arc in arcs if arc.frame.b or arc.frame.c}
        for own, angle in product(turned, (0, 90, 180, 270)):
            if (point := own.rounded(*shapes.direction(Decimal(angle)))) in others:
                marks.add(self._mark(point, angle))
        self._marks = sorted(marks)
        self._numbers = {mark: number for number, mark in enumerate(self._marks)}
        near = (round(at) for at, _ in marks if abs(at - round(at)) < _SLIVER)
        self._left_out = {step % self._sides for step in near}

    def stretch(self, arc: Arc) -> tuple[range, range, int]:
        """The regular corners and the marks inside an arc, and its way round: 1 or -1.

        Their numbers count on past a whole turn.
        """
        way = 1 if (arc.sweep > 0) == (arc.frame.area * self._frame.area >= 0) else -1
        if arc.whole:
            return range(self._sides), range(len(self._marks)), way
        low, high = self._ends[arc][::way]
        turns = round((low[0] - high[0]) / self._sides + abs(arc.sweep) / 360)
        steps = range(math.ceil(low[0]), math.ceil(high[0]) + turns * self._sides)
        marks = range(self._numbers[low] + 1, self._numbers[high] + turns * len(self._marks))
        return steps, marks, way

    def vertices(self, arc: Arc) -> list[Point]:
        """Those between the arc's ends; or all, and the first again, for a whole ellipse."""
        steps, marks, way = self.stretch(arc)
        place, sides = self._frame.rounded, self._sides
        corners = [
            (turn, float(step), place(*shapes.direction(Decimal(step * 360) / sides)))
            for turn, step in (divmod(step, sides) for step in steps)
            if step not in self._left_out
        ]
        corners += [(at // len(self._marks), *self._marks[at % len(self._marks)]) for at in marks]
        points = list(map(itemgetter(2), sorted(corners)))
        return (points + points[: arc.whole])[::way]

    def _mark(self, point: Point, angle: float) -> tuple[float, Point]:
        if self._is_shared:  # The angle is from the arc's own frame, which may be turned.
            u, v = self._frame.undo(*shapes.vertex(point))
            angle = math.degrees(math.atan2(v, u))
        # A tiny negative angle first comes out as a whole turn.
        return angle * self._sides / 360 % self._sides % self._sides, point


def _polygons(arcs: list[Arc], tolerance: float, points: list[Point]) -> dict[Transform, Polygon]:
    """The polygon of each frame."""
    own: dict[Transform, list[Arc]] = defaultdict(list)
    # Whole circles that are not turned have their numbers as they were typed, so they lead.
    for arc in sorted(arcs, key=lambda arc: (bool(arc.frame.b), not arc.whole)):
        own[arc.frame].append(arc)
    _finite(list(own), 6)
    reaches = [_reach(frame, tolerance) for frame in own]
    forms = [_upright(frame) if reach else frame for frame, reach in zip(own, reaches, strict=True)]
    members: dict[Transform, dict[Transform, float]] = defaultdict(dict)
    leaders = _leaders(_finite(forms, 6), np.array(reaches)) if own else []
    for frame, form, reach, leader in zip(own, forms, reaches, leaders, strict=True):
        gap = Transform(*map(sub, form, forms[leader]))
        distance = math.hypot(gap.e, gap.f) + gap.stretch  # at least that between the ellipses
        is_near = distance <= min(reach, reaches[leader])
        members[forms[leader] if is_near else form][frame] = distance * is_near
    others, polygons = set(points if own else ()), dict[Transform, Polygon]()
    for form, distances in members.items():
        its_arcs = [arc for frame in distances for arc in own[frame]]
        polygon = Polygon(form, tolerance - max(distances.values()), its_arcs, others)
        polygons |= dict.fromkeys(distances, polygon)
    return polygons


def _upright(frame: Transform) -> Transform:
    """The one frame of an ellipse that is neither turned nor mirrored: the root of M·Mᵀ."""
    a, b, c, d, x, y = frame
    area, skew = abs(frame.area), a * b + c * d
    size = (a * a + b * b + c * c + d * d + 2 * area).sqrt()
    # A rotation spoils the last digits. Rounding them off gives a radius as it was typed.
    digits = Context(prec=14 if a and b else 40)
    entries = a * a + c * c + area, skew, skew, b * b + d * d + area
    return Transform(*(digits.divide(entry, size) for entry in entries))._replace(e=x, f=y)


def _reach(frame: Transform, tolerance: float) -> float:
    """How far another ellipse may be from this one to share its polygon. Zero if none may."""
    longer, area = frame.stretch, abs(float(frame.area))
    if longer > _LARGEST_SHARED * tolerance or not area > _THINNEST_SHARED * longer * longer:
        return 0.0
    return min(tolerance * _OF_TOLERANCE, area / longer * _OF_RADIUS)
