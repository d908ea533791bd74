"""`--snap`, second half: extend a loose end to the line that it almost meets."""

from collections import defaultdict
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from sweep.model.arrays import Floats, Ints, offsets_of
from sweep.model.features import Geometries, Z
from sweep.model.numbers import Point, Reading, exact_point
from sweep.queries.interpolation import parameters_of
from sweep.queries.near import MissFinder, NearMiss
from sweep.queries.split.cutting import ADDED
from sweep.queries.split.overshoots import is_no_longer
from sweep.queries.split.passes import Passes


class _NewVertex(NamedTuple):
    """The fields come in such an order that sorting puts new vertices in their order on a path."""

    before: int  # the row of the vertex that it goes in front of
    path: int
    t: float  # on its segment
    point: Point
    z: float
    added: float  # as the column ADDED


def extended(lines: Geometries, within: Fraction, passes: Passes) -> tuple[Geometries, Ints]:
    """The new lines, and for each end that was extended, the path that it now meets.

    The nearest point is seldom one that floats can hold. So the line that is met gets the rounded
    point as a vertex too, and the two are sure to join.
    """
    scene, vertices, offsets = passes.scene_of(lines), lines.vertices, offsets_of(lines.counts)
    paths, rows = lines.cut()
    z = lines.column(Z) if passes.keep_z else np.zeros(len(vertices))
    added = lines.column(ADDED)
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
        on_vertex = {0.0: a, 1.0: b}.get(t)
        height = z[a] + (z[b] - z[a]) * t if on_vertex is None else z[on_vertex]
        is_added = 1.0 if on_vertex is None else added[on_vertex]
        landings[other].append(_NewVertex(a + 1, other, t, miss.nearest, height, is_added))
        row, before = (start, start) if at_start else (stop - 1, stop)
        tips.append(_NewVertex(before, path, 0.0, miss.nearest, z[row], is_added))

    new = sorted(tips + [vertex for own in landings.values() for vertex in own])
    if not new:
        return lines, np.empty(0, np.int64)
    befores, owners, _, points, heights, flags = zip(*new, strict=True)
    columns = {ADDED: np.insert(added, befores, flags)}
    if passes.keep_z:
        columns[Z] = np.insert(z, befores, heights)
    counts = lines.counts + np.bincount(owners, minlength=len(lines.counts))
    vertices = np.insert(vertices, befores, points, axis=0)
    met_paths = np.array([path for path, own in landings.items() for _ in own])
    return replace(lines, vertices=vertices, counts=counts, columns=columns), met_paths


def _turns_back(miss: NearMiss, from_the_end: Floats, to_itself: bool, numbers: Reading) -> bool:
    """Whether the extension would run back along the end's own line.

    A short line that continues another has the other's end as its nearest point, behind it.
    """
    (x, y), (x1, y1) = miss.exact_point, exact_point(from_the_end[1].tolist(), numbers)
    dx, dy = miss.exact_nearest[0] - x, miss.exact_nearest[1] - y
    if dx * (y1 - y) == dy * (x1 - x) and dx * (x1 - x) + dy * (y1 - y) > 0:
        return True
    return not to_itself and miss.nearest == tuple(from_the_end[-1])
