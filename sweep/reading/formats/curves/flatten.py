"""Turn placed parts into vertices."""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal, localcontext
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from sweep.model.arrays import Floats, Ints, Lists, offsets_of
from sweep.model.numbers import Point
from sweep.reading.formats.curves.ellipses import PlacedArc, polygons_for
from sweep.reading.formats.curves.parts import MAX_SIZE, DrawingError, Part, Placed
from sweep.reading.formats.curves.primitives import Arc, Bezier, ComputedEnd, arc_through
from sweep.reading.formats.curves.transform import ARITHMETIC, IDENTITY

# In millimetres where a drawing states its unit, and else in the units of the coordinates.
DEFAULT_TOLERANCE = 0.01

OUT_OF_RANGE = "a coordinate or size is beyond the range of a float64; correct or remove the shape"

# How far a computed end may move, as a part of the tolerance.
_REACH = 1e-3


class Flattened(NamedTuple):
    paths: Lists  # each path's (m, 2) vertices
    owners: Ints  # each path's shape
    fills: list[int]  # how many vertices each curve added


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
                shapes.append(Placed(Part(paths=[path]), f"arc {number}", {}, IDENTITY))
            paths = flatten(shapes, tolerance).paths
    except ArithmeticError:
        raise DrawingError(OUT_OF_RANGE) from None
    return [paths[number][1:-1] for number in range(len(arcs))]


def flatten(shapes: Sequence[Placed], tolerance: float) -> Flattened:
    """The vertices that the file gives are placed first. Curves then fill in between them."""
    if not 0 < tolerance < math.inf:
        raise DrawingError(f"the tolerance must be a positive number, not {tolerance}")
    points: list[Point] = []
    counts: list[int] = []
    owners, computed = [], []
    curves: list[tuple[int, int, Placed, Arc | Bezier]] = []  # before which point, in which path
    for owner, shape in enumerate(shapes):
        transform = shape.transform
        for path in shape.part.paths:
            before = len(points)
            for step in path:
                if not isinstance(step, tuple):
                    curves.append((len(points), len(counts), shape, step))
                    continue
                if isinstance(step, ComputedEnd):
                    computed.append(len(points))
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
    fills = _fills([(at, shape, curve) for at, _, shape, curve in curves], points, tolerance)
    runs, added, done = [], [], 0
    for (at, number, _, _), fill in zip(curves, fills, strict=True):
        runs += [np.array(points[done:at]).ravel(), np.array(fill).ravel()]
        counts[number] += len(fill)
        added.append(len(fill))
        done = at
    vertices = np.concatenate([*runs, np.array(points[done:]).ravel()]).reshape(-1, 2)
    if not np.isfinite(vertices).all():
        raise OverflowError
    paths = Lists(vertices, offsets_of(np.array(counts, np.int64)))
    return Flattened(paths, np.array(owners, np.int64), added)


def _fills(
    curves: Sequence[tuple[int, Placed, Arc | Bezier]], points: list[Point], tolerance: float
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
    polygons = dict(zip(arcs, polygons_for(list(arcs.values()), tolerance, points), strict=True))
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


def _local_tolerance(tolerance: float, shape: Placed) -> float:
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
