"""From placed shapes to vertices: curves become segments that stray by at most a tolerance."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from decimal import Context, Decimal, localcontext
from itertools import chain, product
from typing import NamedTuple, TypeAlias

import numpy as np

from sweep.model.arrays import Bools, Floats, Ints, Lists, offsets_of
from sweep.model.numbers import Point
from sweep.reading.formats.curves.shapes import (
    ARITHMETIC,
    IDENTITY,
    MAX_SIZE,
    MIN_SIDES,
    ZERO,
    Arc,
    Bezier,
    ComputedEnd,
    DrawingError,
    Knot,
    Shape,
    Transform,
    arc_through,
    direction,
)

# In millimetres where a drawing states its unit, and else in the units of the coordinates.
DEFAULT_TOLERANCE = 0.01

OUT_OF_RANGE = "a coordinate or size is beyond the range of a float64; correct or remove the shape"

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
        first, stop = self.owners.searchsorted((shape, shape + 1)).tolist()
        return [self.paths[path] for path in range(first, stop)]

    def is_clipped(self, shape: int) -> bool:
        pairs = product(self.shapes[shape].windows, self.paths_of(shape))
        return not all(_holds(window, path, self.tolerance) for window, path in pairs)


def _holds(window: Transform, vertices: Floats, margin: float) -> bool:
    """Whether a window shows all of the vertices, to within the tolerance of flattening."""
    a, b, c, d, x, y = map(float, window)
    area = a * d - b * c
    if not area:
        return False
    with np.errstate(all="ignore"):
        places = (vertices - (x, y)) @ np.array([[d, -b], [-c, a]]) / area
        margins = np.array([math.hypot(c, d), math.hypot(a, b)]) * margin / abs(area)
        return bool((np.abs(places - 0.5) <= 0.5 + margins).all())


def flatten_circular_arcs(arcs: Floats, tolerance: float) -> list[Floats]:
    """The (m, 2) vertices between the ends of each arc, given as (n, 3, 2): start, middle, end.

    The middle is one of them, and none is a corner of the arc. An arc that ends at its start is a
    whole circle. Arcs of one call that lie on one circle coincide wherever they share a stretch.
    Raises `DrawingError`.
    """
    try:
        with localcontext(ARITHMETIC):
            shapes = []
            for number, arc in enumerate(arcs.tolist(), 1):
                path = arc_through(*((Decimal(repr(x)), Decimal(repr(y))) for x, y in arc))
                shapes.append(Shape(f"arc {number}", paths=[path]))
            paths = flatten(shapes, tolerance).paths
    except ArithmeticError:
        raise DrawingError(OUT_OF_RANGE) from None
    return [paths[number][1:-1] for number in range(len(arcs))]


def flatten(shapes: Sequence[Shape], tolerance: float) -> Flattened:
    """The vertices that the file gives are placed first. Curves then fill in between them."""
    if not 0 < tolerance < math.inf:
        raise DrawingError(f"the tolerance must be a positive number, not {tolerance}")
    points: list[Point] = []
    counts: list[int] = []
    owners, computed, knots = [], [], []
    curves: list[tuple[int, int, Shape, Arc | Bezier]] = []  # before which point, in which path
    for owner, shape in enumerate(shapes):
        transform = shape.transform
        for path in shape.paths:
            before = len(points)
            for step in path:
                if not isinstance(step, tuple):
                    curves.append((len(points), len(counts), shape, step))
                    continue
                if isinstance(step, ComputedEnd):
                    computed.append(len(points))
                elif isinstance(step, Knot):
                    knots.append(len(points))
                x, y = step if transform is IDENTITY else transform(*step)
                points.append((float(x), float(y)))
            counts.append(len(points) - before)
            owners.append(owner)
    if not all(map(math.isfinite, chain.from_iterable(points))):
        raise OverflowError
    if computed:
        offsets = offsets_of(np.array(counts)[np.flatnonzero(counts)])
        given = np.setdiff1d(np.union1d(offsets[:-1], offsets[1:] - 1), computed)
        _join_ends(points, given.tolist(), computed, tolerance * _REACH)
    inner = _inner_vertices(
        [(at, shape, curve) for at, _, shape, curve in curves], points, tolerance
    )
    runs, added, done = [], [], 0
    for (at, number, _, _), own in zip(curves, inner, strict=True):
        runs += [np.array(points[done:at]).ravel(), np.array(own).ravel()]
        counts[number] += len(own)
        added.append(len(own))
        done = at
    vertices = np.concatenate([*runs, np.array(points[done:]).ravel()]).reshape(-1, 2)
    if not np.isfinite(vertices).all():
        raise OverflowError
    paths = Lists(vertices, offsets_of(np.array(counts, np.int64)))
    places = np.repeat([at for at, *_ in curves], added).astype(np.int64)
    on_curve = np.insert(np.isin(np.arange(len(points)), knots), places, True)
    return Flattened(shapes, tolerance, paths, np.array(owners, np.int64), added, on_curve)


def _inner_vertices(
    curves: Sequence[tuple[int, Shape, Arc | Bezier]], points: list[Point], tolerance: float
) -> Iterator[list[Point]]:
    """The vertices of each curve. If they are too many, none is made."""
    arcs = {
        number: PlacedArc(
            shape.transform @ curve.frame,
            curve.start,
            curve.sweep,
            None if curve.whole else (points[at - 1], points[at]),
        )
        for number, (at, shape, curve) in enumerate(curves)
        if isinstance(curve, Arc)
    }
    if not all(math.isfinite(value) for arc in arcs.values() for value in arc.frame):
        raise OverflowError
    polygons = dict(zip(arcs, _polygons_for(list(arcs.values()), tolerance, points), strict=True))
    total = 0
    for number, (_, shape, curve) in enumerate(curves):
        try:
            if isinstance(curve, Arc):
                total += polygons[number].most_vertices(arcs[number])
            else:
                total += curve.count(_local_tolerance(tolerance, shape))
        except (ArithmeticError, ValueError):  # The count is infinite, or not a number.
            total = MAX_SIZE + 1
        if total > MAX_SIZE:
            raise DrawingError(
                f"at shape {shape.label:.60}, curves flattened to within {tolerance:g} need "
                f"more than {MAX_SIZE:,} vertices; raise --tolerance"
            )
    for number, (_, shape, curve) in enumerate(curves):
        if isinstance(curve, Arc):
            yield polygons[number].vertices(arcs[number])
        else:
            inner = curve.vertices(_local_tolerance(tolerance, shape))
            if shape.transform is not IDENTITY:
                inner = (shape.transform(*vertex) for vertex in inner)
            yield [(float(x), float(y)) for x, y in inner]


def _local_tolerance(tolerance: float, shape: Shape) -> float:
    stretch = shape.transform.stretch
    return tolerance / stretch if stretch else math.inf


def _join_ends(points: list[Point], given: list[int], computed: list[int], reach: float) -> None:
    """Move each computed end to the end of another path, if one is within reach.

    Any point that close flattens the arc as well, and that one is where it was drawn to end.
    """
    cells: dict[tuple[int, int], Point] = {}
    for count, index in enumerate([*given, *computed]):
        point = x, y = points[index]
        column, row = math.floor(x / reach), math.floor(y / reach)
        if count >= len(given):
            around = product(range(column - 1, column + 2), range(row - 1, row + 2))
            near = [
                (math.dist(cells[cell], point), cells[cell]) for cell in around if cell in cells
            ]
            if near and min(near)[0] <= reach:
                points[index] = min(near)[1]
                continue
        cells.setdefault((column, row), point)


# Arcs. All arcs on one circle or ellipse take their vertices from one polygon.
#
# That polygon is regular, with a further corner at each arc's end. So the arcs coincide wherever
# they share a stretch, however each was drawn.


# A regular corner is left out if it is within this fraction of a side from an arc's end, since it
# would leave a very short segment.
_SLIVER = 0.01

# Files round their numbers, and rotations are rounded too. Two ellipses count as one if they differ
# by no more than these fractions of the tolerance and of the smaller radius. Their difference is
# taken off the tolerance, which therefore still holds for both.
_OF_TOLERANCE, _OF_RADIUS = 0.1, 1e-4

# Past this many tolerances in radius, float angles no longer put the ends of arcs in order.
_LARGEST_SHARED = 1e10

# Below this ratio of an ellipse's axes, a point's angle cannot be found from its coordinates.
_THINNEST_SHARED = 1e-6

Mark: TypeAlias = tuple[float, Point]  # a position on a polygon, and the vertex there


class PlacedArc(NamedTuple):
    frame: Transform  # from the unit circle to the drawing
    start: float  # in degrees, on the unit circle
    sweep: float
    ends: tuple[Point, Point] | None  # None: a whole ellipse, which may start anywhere


class Polygon:
    """The vertices of one ellipse. A position on it is counted in the regular polygon's sides."""

    def __init__(
        self,
        frame: Transform,
        tolerance: float,
        arcs: Sequence[PlacedArc],
        attached: Collection[Point],
    ) -> None:
        self._frame = frame
        # A chord over an angle θ strays by at most r·θ²/8. Four divides the count, so the
        # circle's extremes are vertices, and it still touches what it was drawn to touch.
        sides = math.tau * math.sqrt(frame.stretch / tolerance / 8) * (1 + 2 * _SLIVER)
        self._sides = max(4 * math.ceil(sides / 4), MIN_SIDES)
        self._positions: dict[Point, float] = {}
        self._ends = {
            arc: (
                self._mark(arc.ends[0], arc.frame, arc.start),
                self._mark(arc.ends[1], arc.frame, arc.start + arc.sweep),
            )
            for arc in arcs
            if arc.ends
        }
        marks = {mark for ends in self._ends.values() for mark in ends}
        # A line that was drawn to a circle's top still meets it when both are turned.
        for frame in {arc.frame for arc in arcs if _is_turned(arc.frame)}:
            for angle in (0, 90, 180, 270):
                if (point := _rounded(frame, Decimal(angle))) in attached:
                    marks.add(self._mark(point, frame, angle))
        self._marks = sorted(marks)
        self._left_out = {
            round(position) % self._sides
            for position, _ in self._marks
            if abs(position - round(position)) < _SLIVER
        }
        self._corners: dict[int, Point] = {}

    def most_vertices(self, arc: PlacedArc) -> int:
        return sum(steps.stop - steps.start + len(marks) for steps, marks in self._stretches(arc))

    def vertices(self, arc: PlacedArc) -> list[Point]:
        """Those between the arc's ends; or all, and the first again, for a whole ellipse."""
        points: list[Point] = []
        for steps, marks in self._stretches(arc):
            regular = [(step, self._corner(step)) for step in steps if step not in self._left_out]
            points += [
                point for _, point in sorted(regular + self._marks[marks.start : marks.stop])
            ]
        if not arc.ends:
            points.append(points[0])
        return points if self._runs_forward(arc) else points[::-1]

    def _stretches(self, arc: PlacedArc) -> list[tuple[range, range]]:
        """The steps and marks that an arc passes, going forward: before and after position 0."""
        sides, marks = self._sides, self._marks
        if not arc.ends:
            return [(range(sides), range(len(marks)))]
        low, high = self._ends[arc] if self._runs_forward(arc) else self._ends[arc][::-1]
        first, last = bisect_right(marks, low), bisect_left(marks, high)
        if round((low[0] - high[0]) / sides + abs(arc.sweep) / 360) < 1:
            start = math.ceil(low[0])
            return [(range(start, max(start, math.ceil(high[0]))), range(first, max(first, last)))]
        return [
            (range(math.ceil(low[0]), sides), range(first, len(marks))),
            (range(math.ceil(high[0])), range(last)),
        ]

    def _runs_forward(self, arc: PlacedArc) -> bool:
        return (arc.sweep > 0) == (arc.frame.area * self._frame.area >= 0)

    def _mark(self, point: Point, frame: Transform, angle: float) -> Mark:
        if frame != self._frame:
            u, v = self._frame.undo(Decimal(repr(point[0])), Decimal(repr(point[1])))
            angle = math.degrees(math.atan2(v, u))
        # A tiny negative angle first comes out as a whole turn.
        position = angle * self._sides / 360 % self._sides % self._sides
        # One point has one position, unless the ellipse is seen edge on.
        known = self._positions.setdefault(point, position)
        return known if abs(
            math.remainder(known - position, self._sides)
        ) < 0.5 else position, point

    def _corner(self, step: int) -> Point:
        if step not in self._corners:
            self._corners[step] = _rounded(self._frame, Decimal(step * 360) / self._sides)
        return self._corners[step]


def _polygons_for(
    arcs: Sequence[PlacedArc], tolerance: float, vertices: Sequence[Point]
) -> list[Polygon]:
    """Each arc's polygon. `vertices` are those that the drawing has besides."""
    frames = list(dict.fromkeys(arc.frame for arc in sorted(arcs, key=_is_derived)))
    shared = dict(zip(frames, _shared_frames(frames, tolerance), strict=True))
    members: dict[Transform, list[PlacedArc]] = defaultdict(list)
    for arc in arcs:
        members[shared[arc.frame][0]].append(arc)
    attached = set(vertices) if any(map(_is_turned, frames)) else ()
    polygons = {
        frame: Polygon(frame, tolerance - max(shared[arc.frame][1] for arc in own), own, attached)
        for frame, own in members.items()
    }
    return [polygons[shared[arc.frame][0]] for arc in arcs]


def _shared_frames(frames: list[Transform], tolerance: float) -> list[tuple[Transform, float]]:
    """For each frame, the one that stands for it, and how far their ellipses are apart."""
    forms = [_form(frame) for frame in frames]
    reaches = [_reach(frame, tolerance) for frame in frames]
    # Cluster the ellipses: sort by each of the five numbers of `_form` in turn, and start a new
    # cluster wherever two neighbours differ by more than the reach.
    sets, gaps = np.zeros(len(frames), np.int64), np.array(reaches)
    for values in np.array(forms).T:
        order = np.lexsort((values, sets))
        apart = (np.diff(sets[order]) > 0) | (values[order][1:] > (values + gaps)[order][:-1])
        sets[order] = np.append(0, np.cumsum(apart))
    leaders: dict[int, tuple[Transform, tuple[float, ...]]] = {}
    shared = []
    for frame, form, reach, number in zip(frames, forms, reaches, sets.tolist(), strict=True):
        if reach and number not in leaders:
            aligned = _axis_aligned(frame, reach)
            leaders[number] = aligned, _form(aligned)
        leader, its_form = leaders.get(number, (frame, form))
        distance = _distance(form, its_form)
        shared.append((leader, distance) if reach and distance <= reach else (frame, 0.0))
    return shared


def _form(frame: Transform) -> tuple[float, ...]:
    """Five numbers that depend on the ellipse alone, and not on how its frame M is turned.

    They are the centre, and the three entries of the symmetric square root of M·Mᵀ.
    """
    a, b, c, d, x, y = map(float, frame)
    area = abs(a * d - b * c)
    size = math.sqrt(a * a + b * b + c * c + d * d + 2 * area) or 1.0
    across, skew, up = a * a + c * c + area, a * b + c * d, b * b + d * d + area
    return x, y, across / size, skew / size, up / size


def _distance(one: Sequence[float], other: Sequence[float]) -> float:
    """An upper bound on the Hausdorff distance between two ellipses, given by `_form`."""
    x, y, across, skew, up = (p - q for p, q in zip(one, other, strict=True))
    return math.hypot(x, y) + max(abs(across), abs(up)) + abs(skew)


def _reach(frame: Transform, tolerance: float) -> float:
    """How far another ellipse may be from this one to share its polygon. Zero if none may."""
    longer, area = frame.stretch, abs(float(frame.area))
    if longer > _LARGEST_SHARED * tolerance or not area > _THINNEST_SHARED * longer * longer:
        return 0.0
    return min(tolerance * _OF_TOLERANCE, area / longer * _OF_RADIUS)


def _axis_aligned(frame: Transform, reach: float) -> Transform:
    """The same ellipse with its angles counted from the x axis, unless its own axes are tilted."""
    if not _is_turned(frame):
        return frame._replace(a=abs(frame.a + frame.c), b=ZERO, c=ZERO, d=abs(frame.b + frame.d))
    # A rotation spoils the last digits. Rounding them off gives the radius as it was typed.
    radius = Context(prec=14).sqrt(abs(frame.area))
    circle = frame._replace(a=radius, b=ZERO, c=ZERO, d=radius)
    return circle if _distance(_form(frame), _form(circle)) <= reach else frame


def _is_turned(frame: Transform) -> bool:
    return bool((frame.a or frame.d) and (frame.b or frame.c))


def _is_derived(arc: PlacedArc) -> tuple[bool, bool]:
    """Sorts whole, axis-aligned circles first. Their numbers are as typed, so they should lead."""
    return _is_turned(arc.frame), arc.ends is not None


def _rounded(frame: Transform, angle: Decimal) -> Point:
    x, y = frame(*direction(angle))
    return float(x), float(y)
