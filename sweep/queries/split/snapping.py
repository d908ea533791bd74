"""`--snap`: cut off short tails past a junction, and extend loose ends to lines that they miss."""

import math
from collections import defaultdict
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sweep.crs.distances import Distance
from sweep.model.arrays import Bools, Floats, offsets_of
from sweep.model.features import Geometries
from sweep.model.numbers import Point, Reading, exact_point
from sweep.model.scene import Scene
from sweep.queries.interpolation import parameters_of
from sweep.queries.near import MissFinder, NearMiss
from sweep.queries.split.noding import ADDED, Passes, cut_at, ends_of


def snapped(scene: Scene, within: Distance, passes: Passes) -> Scene:
    """Tails go first, so that no end is extended to one. An extension may then make a new tail."""
    lines, cut = _without_tails(scene, within, passes)
    scene = passes.scene_of(_extended(lines, within, passes))
    return passes.scene_of(_without_tails(scene, within, passes, spared=cut)[0])


def _without_tails(
    scene: Scene, within: Distance, passes: Passes, spared: Bools | None = None
) -> tuple[Geometries, Bools]:
    """The lines that are left, and which of their two ends were cut.

    `spared` are the ends that were cut before. No end loses more than one tail.
    """
    noded = passes.node(scene)
    paths = noded.paths
    visited, starts, stops = noded.nodes[paths.values], paths.offsets[:-1], paths.offsets[1:]
    # A junction is a node that three segments or more run out from.
    arms = np.full(len(visited), 2)
    arms[starts] -= 1
    arms[stops - 1] -= 1
    is_junction = np.bincount(visited, arms)[visited] >= 3
    is_loose = (np.bincount(visited)[visited] == 1) & (arms == 1)
    if scene.second_layer is not None:
        is_junction &= noded.on_second_layer()

    pieces, owners = cut_at(paths, is_junction)
    ends, segments = ends_of(pieces), scene.segments.path_offsets
    tails = is_loose[ends] & is_junction[ends[:, ::-1]] & noded.in_first_layer[owners, None]
    if scene.second_layer is not None:
        # The first layer was not noded with itself, so an end may still lie on one of its lines.
        pieces_at, at_heads = np.nonzero(tails)
        own_ends = 2 * segments[owners[pieces_at] + at_heads] - at_heads
        finder = MissFinder(scene, within, across_groups=False)
        tails[pieces_at, at_heads] = finder.are_loose(own_ends)
    if spared is not None:
        tails &= ~spared[owners]
    one_end, other_end = noded.places.points[paths.values[ends.T]]
    tails &= ~_are_far_apart(one_end, other_end, within)[:, None]
    starts, stops, cut = starts.copy(), stops.copy(), np.zeros((len(starts), 2), np.bool_)
    for piece, at_head in np.argwhere(tails).tolist():
        path, points = owners[piece], noded.places.points[paths.values[pieces[piece]]]
        if is_no_longer(points, within, scene.numbers):
            cut[path, at_head] = True
            if at_head:
                stops[path] = ends[piece, 0] + 1
            else:
                starts[path] = ends[piece, 1]
    used_up = cut.any(axis=1) & (stops - starts == 1)
    stops[used_up] = starts[used_up]
    passes.trimmed += int(cut.sum())
    passes.removed += int(used_up.sum())
    return noded.lines(starts, stops), cut[~used_up]


def _are_far_apart(one: Floats, other: Floats, distance: Distance) -> Bools:
    """Whether two points are surely more than this apart in the plane, as most are."""
    # The reading moves each coordinate by under half its float's spacing.
    reach = np.inf if distance.exact is None else float(distance.exact)
    with np.errstate(over="ignore"):
        errors = 2 * np.spacing(np.maximum(np.abs(one), np.abs(other)))
        return np.asarray((np.abs(one / 2 - other / 2) > reach + errors).any(axis=1))


def is_no_longer(points: Floats, distance: Distance, numbers: Reading) -> bool:
    """Whether a polyline's length is at most this. In the plane that is decided exactly."""
    if (length := distance.exact) is None:
        return bool(distance.between(points[:-1], points[1:]).sum() <= distance.amount)
    if _are_far_apart(points[:1], points[1:], distance).any():
        return False
    vertices = [exact_point(point, numbers) for point in points.tolist()]
    squares = [(x2 - x1) ** 2 + (y2 - y1) ** 2 for (x1, y1), (x2, y2) in pairwise(vertices)]
    # A sum of square roots is rational only if each root is. So either the lower bounds below are
    # exact, or the sum differs from `length`, and enough bits will show on which side.
    scale = 2**64
    while True:
        roots = [
            Fraction(math.isqrt(s.numerator * s.denominator * scale**2), s.denominator * scale)
            for s in squares
        ]
        inexact = sum(root**2 != square for root, square in zip(roots, squares, strict=True))
        if sum(roots) > length or sum(roots) + Fraction(inexact, scale) <= length:
            return sum(roots) <= length
        scale *= scale


class _NewVertex(NamedTuple):
    """The fields come in such an order that sorting puts new vertices in their order on a path."""

    before: int  # the row of the vertex that it goes in front of
    path: int
    t: float  # on its segment
    point: Point
    values: tuple[float, ...]  # of the vertex columns that are carried along, and last of ADDED


def _extended(lines: Geometries, within: Distance, passes: Passes) -> Geometries:
    """The lines, with each loose end extended to the line that it almost meets.

    The nearest point is seldom one that floats can hold. So the line that is met gets the rounded
    point as a vertex too, and the two are sure to join.
    """
    scene, vertices, offsets = passes.scene_of(lines), lines.vertices, offsets_of(lines.counts)
    paths, rows = lines.cut()
    names = [*passes.carried, ADDED]
    carried = np.column_stack(list(map(lines.column, names)))
    misses = MissFinder(scene, within).misses(passes.options.limit, None)
    tips: list[_NewVertex] = []
    landings: dict[int, list[_NewVertex]] = defaultdict(list)  # by the path that is met
    for miss in sorted(misses, key=lambda miss: miss.gap):
        path, other = int(paths[miss.segment]), int(paths[miss.nearest_segment])
        start, stop = offsets[path : path + 2].tolist()
        at_start = miss.point == tuple(vertices[start])
        from_the_end = vertices[start:stop][:: 1 if at_start else -1]
        if stop - start == 1 or _turns_back(miss, from_the_end, path == other, scene.numbers):
            continue
        # Another end may already have been extended to this line, at this end or close to it.
        # This end is then joined, or is a tail that will be cut off, so it is not extended too.
        if landings[path]:
            met = (min if at_start else max)(landings[path])
            count = met.before - start if at_start else stop - met.before
            if is_no_longer(np.vstack([from_the_end[:count], met.point]), within, scene.numbers):
                continue
        a, b = rows[miss.nearest_segment].tolist()
        t = parameters_of(vertices[[a, b]].reshape(1, 4), np.array([miss.nearest])).item()
        between = *(carried[a] + (carried[b] - carried[a]) * t)[:-1], 1.0
        values = tuple(carried[b if t else a]) if t in (0, 1) else between
        landings[other].append(_NewVertex(a + 1, other, t, miss.nearest, values))
        row, before = (start, start) if at_start else (stop - 1, stop)
        tips.append(_NewVertex(before, path, 0.0, miss.nearest, (*carried[row, :-1], values[-1])))

    if not tips:
        return lines
    passes.extended = len(tips)
    new = sorted(tips + [vertex for own in landings.values() for vertex in own])
    befores, owners, _, points, inserted = zip(*new, strict=True)
    columns = dict(zip(names, np.insert(carried, befores, inserted, axis=0).T, strict=True))
    counts = lines.counts + np.bincount(owners, minlength=len(lines.counts))
    vertices = np.insert(vertices, befores, points, axis=0)
    return replace(lines, vertices=vertices, counts=counts, columns=columns)


def _turns_back(miss: NearMiss, from_the_end: Floats, to_itself: bool, numbers: Reading) -> bool:
    """Whether the extension would run back along the end's own line.

    A short line that continues another has the other's end as its nearest point, behind it.
    """
    (x, y), (x1, y1) = miss.exact_point, exact_point(from_the_end[1].tolist(), numbers)
    dx, dy = miss.exact_nearest[0] - x, miss.exact_nearest[1] - y
    if dx * (y1 - y) == dy * (x1 - x) and dx * (x1 - x) + dy * (y1 - y) > 0:
        return True
    return not to_itself and miss.nearest == tuple(from_the_end[-1])
