"""Loose ends that almost meet a line."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from sweep.engine.nearby import segments_near
from sweep.engine.run import Progress
from sweep.geometry.distance import nearest_on
from sweep.model.arrays import Floats, Ints, Lists, Values, changes, offsets_of, rank_points
from sweep.model.limits import LIMIT
from sweep.model.numbers import Reading, exact_point, to_length
from sweep.model.scene import Scene
from sweep.model.segments import Segments, paths_of
from sweep.queries.scene import set_scene
from sweep.results.near_misses import NearMiss, NearMisses


def near(
    source: Any,
    within: Any,
    *,
    numbers: Reading | None = None,
    limit: int | None = LIMIT,
    progress: Progress | None = None,
) -> NearMisses:
    """Each loose end no farther than `within` from another path, compared exactly.

    An end's own path counts too, from where it has first gone farther than `within` away.
    Of several segments that are equally near, the first in the input is named.
    """
    scene = set_scene(source, numbers)
    distance = to_length(within, "within", scene.numbers)
    segments = scene.segments
    ends, radii = _unshared_ends(segments, float(distance))
    points = segments.coordinates.reshape(-1, 2)[ends]
    own = paths_of(segments).offsets[segments.paths[ends // 2, None] + np.array([0, 1])]
    end, segment = segments_near(scene, points, radii, own, limit, progress).T
    other = segment != ends[end] // 2
    candidates = Lists(segment[other], offsets_of(np.bincount(end[other], minlength=len(ends))))
    busy = np.flatnonzero(candidates.counts)
    misses = (
        _near_miss(scene, end, others, distance)
        for end, others in zip(ends[busy].tolist(), candidates.take(busy).tolist(), strict=True)
    )
    return NearMisses(list(filter(None, misses)), segments)


def _unshared_ends(segments: Segments, within: float) -> tuple[Ints, Floats]:
    """The paths' ends that are no other vertex, in sweep order, and how far to look from each.

    End 2i is the tail of segment i, and 2i + 1 its head.
    """
    coordinates, following = segments.coordinates, paths_of(segments).following
    long = (coordinates[:, :2] != coordinates[:, 2:]).any(axis=1)
    heads = 2 * np.flatnonzero((following < 0) & long) + 1
    vertices = np.concatenate([2 * np.arange(len(segments)), heads])
    points = coordinates.reshape(-1, 2)[vertices]
    ranks, by_rank = rank_points(points[:, 0], points[:, 1])
    is_end = np.ones(len(vertices), np.bool_)
    is_end[following[following >= 0]] = False
    chosen = by_rank[is_end[by_rank] & (np.bincount(ranks) == 1)]
    gaps = _gaps_to_other_paths(points, segments.paths[vertices // 2], chosen)
    return vertices[chosen], np.minimum(gaps, within)


def _gaps_to_other_paths(points: Floats, paths: Ints, chosen: Ints) -> Floats:
    """For each chosen point, a distance within which another path has a vertex.

    That keeps the search local however large `within` is. Any such vertex gives a true bound;
    the next ones along a Z-shaped curve through the plane tend to give a small one.
    """
    if not len(chosen):
        return np.empty(0)
    cells: Values = np.empty((2, len(points)), np.uint64)
    for axis in (0, 1):
        ladder = np.sort(points[:: len(points) // 4096 + 1, axis])
        cells[axis] = np.interp(points[:, axis], ladder, np.linspace(0, 2**31, len(ladder))).clip(
            0, 2**31
        )
    for shift in (16, 8, 4, 2, 1):  # spread the bits out, to interleave those of x and y
        cells = (cells | cells << shift) & np.uint64((2**64 - 1) // (2**shift + 1))
    order = np.argsort(cells[0] | cells[1] << 1)
    new_path = changes(paths[order])
    run = np.empty(len(points), np.int64)
    run[order] = np.cumsum(new_path) - 1
    starts = np.append(np.flatnonzero(new_path), len(points))
    beside = order[np.clip([starts[run[chosen]] - 1, starts[run[chosen] + 1]], 0, len(points) - 1)]
    with np.errstate(over="ignore"):
        gaps = np.abs(points[beside] - points[chosen]).sum(axis=2)
    bounds: Floats = np.where(paths[beside] != paths[chosen], gaps, np.inf).min(axis=0)
    return bounds


def _near_miss(scene: Scene, end: int, others: Iterable[int], within: Fraction) -> NearMiss | None:
    segments, decimal = scene.segments, scene.decimal
    own = end // 2
    x, y = segments.coordinates.reshape(-1, 2)[end].tolist()
    leash: int | None = None
    best: tuple[int, int, int, int] | None = None
    # Squared distances, as numerator and denominator.
    least, scale = within.numerator**2, within.denominator**2
    for other in others:
        x1, y1, x2, y2 = segments.coordinates[other].tolist()
        dx, dy, unit = nearest_on(x1, y1, x2, y2, x, y, decimal)
        square = dx * dx + dy * dy
        if square == 0:
            return None
        margin = least * unit * unit - square * scale
        if margin < 0 or (margin == 0 and best):
            continue
        if segments.paths[other] == segments.paths[own]:
            leash = _leash(scene, end, within) if leash is None else leash
            if abs(other - own) <= leash:
                continue
        best, least, scale = (other, dx, dy, unit), square, unit * unit
    if best is None:
        return None
    other, dx, dy, unit = best
    point = exact_point((x, y), scene.numbers)
    nearest = point[0] + Fraction(dx, unit), point[1] + Fraction(dy, unit)
    features = segments.features[[own, other]].tolist()
    return NearMiss(point, nearest, math.hypot(dx / unit, dy / unit), own, other, *features)


def _leash(scene: Scene, end: int, within: Fraction) -> int:
    """How many segments a path runs from its end before the one that first leaves `within`."""
    segments = scene.segments
    path = segments.paths[end // 2]
    rows = segments.coordinates[
        paths_of(segments).offsets[path] : paths_of(segments).offsets[path + 1]
    ]
    x, y = segments.coordinates.reshape(-1, 2)[end].tolist()
    for count, vertex in enumerate(rows[::-1, :2] if end % 2 else rows[:, 2:]):
        far_x, far_y = vertex.tolist()
        dx, dy, unit = nearest_on(far_x, far_y, far_x, far_y, x, y, scene.decimal)
        if (dx * dx + dy * dy) * within.denominator**2 > (within.numerator * unit) ** 2:
            return count
    return len(rows)
