"""`--snap`, first half: cut off the short tail between a loose end and a junction."""

import math
from fractions import Fraction
from itertools import pairwise

import numpy as np

from sweep.model.arrays import Floats, Ints
from sweep.model.features import Geometries
from sweep.model.numbers import Reading, exact_point
from sweep.queries.near import MissFinder
from sweep.queries.split.cutting import Noded, cut_at, ends_of


def without_tails(
    noded: Noded, within: Fraction, only: Ints | None = None
) -> tuple[Geometries, int, int]:
    """The lines that are left, how many tails were cut, and how many lines were nothing else."""
    scene, paths = noded.scene, noded.paths
    visited, starts, stops = noded.nodes[paths.values], paths.offsets[:-1], paths.offsets[1:]
    # A junction is a node that three segments or more run out from.
    arms = np.full(len(visited), 2)
    arms[starts] -= 1
    arms[stops - 1] -= 1
    is_junction = np.bincount(visited, arms)[visited] >= 3
    is_loose = (np.bincount(visited)[visited] == 1) & (arms == 1)
    finder = None
    if scene.second_layer is not None:
        is_junction &= noded.on_second_layer()
        # The first layer was not noded with itself, so an end may still lie on one of its lines.
        finder = MissFinder(scene, within, across_groups=False)

    pieces, owners = cut_at(paths, is_junction)
    ends, segments = ends_of(pieces), scene.segments.path_offsets
    tails = is_loose[ends] & is_junction[ends[:, ::-1]] & noded.in_first_layer[owners, None]
    if only is not None:
        tails &= np.isin(owners, only)[:, None]
    starts, stops, cut = starts.copy(), stops.copy(), []
    for piece, at_head in np.argwhere(tails).tolist():
        path, points = owners[piece], noded.places.points[paths.values[pieces[piece]]]
        if is_no_longer(points, within, scene.numbers) and (
            finder is None or finder.is_loose(int(2 * segments[path + at_head] - at_head))
        ):
            cut.append(path)
            if at_head:
                stops[path] = ends[piece, 0] + 1
            else:
                starts[path] = ends[piece, 1]
    used_up = [path for path in set(cut) if stops[path] - starts[path] == 1]
    stops[used_up] = starts[used_up]
    return noded.lines(starts, stops), len(cut), len(used_up)


def is_no_longer(points: Floats, length: Fraction, numbers: Reading) -> bool:
    """Whether a polyline's exact length is at most this."""
    # Most are far longer. The reading moves each coordinate by under half its float's spacing.
    with np.errstate(over="ignore"):
        if np.ptp(points / 2, axis=0).max() > float(length) + 2 * np.spacing(np.abs(points).max()):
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
