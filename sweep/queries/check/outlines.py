"""From the borders of an area to valid polygons."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from sweep.core.polygons.edges import Border, Place
from sweep.model.numbers import ExactPoint
from sweep.queries.check.polygon_faults import Outline

_Ring: TypeAlias = list[Place]  # closed, and with the area on its left
_Exact: TypeAlias = Callable[[Place], ExactPoint]


def outlines_of(borders: Iterable[Border], exact: _Exact) -> list[Outline]:
    """The connected parts of the area. The borders must be in sweep order."""
    rings = [ring for walk in _walks(borders, exact) for ring in _simple_rings(walk)]
    shells = [ring for ring in rings if len(rings) == 1 or _is_anticlockwise(ring, exact)]
    parts = [[shell] for shell in shells]
    if len(shells) < len(rings):
        corners = [np.array([(place.x, place.y) for place in shell]) for shell in shells]
        boxes = np.array([[*own.min(axis=0), *own.max(axis=0)] for own in corners])
        for hole in (ring for ring in rings if not _is_anticlockwise(ring, exact)):
            # Shells are in sweep order, so the innermost of those around a point is the last.
            point = hole[0].x, hole[0].y
            near = np.flatnonzero(((boxes[:, :2] <= point) & (point <= boxes[:, 2:])).all(axis=1))
            around = (at for at in near[:0:-1] if _surrounds(shells[at], hole, exact))
            parts[next(around, near[0])].append(hole)
    return [tuple(tuple([(at.x, at.y) for at in ring]) for ring in part) for part in parts]


def _walks(borders: Iterable[Border], exact: _Exact) -> Iterator[_Ring]:
    """Closed walks along the borders. An edge with the area on both sides is left out.

    Where several borders leave a point, a walk turns as far left as it can, and so keeps to one
    part of the area.
    """
    net: Counter[tuple[Place, Place]] = Counter()
    for border in borders:
        net[border.edge.start, border.edge.end] += 1 if border.area_is_above else -1
    steps = [edge if count > 0 else edge[::-1] for edge, count in net.items() if count]
    arriving, leaving = defaultdict(list), defaultdict(list)
    for start, end in steps:
        leaving[start].append(end)
        arriving[end].append(start)
    onward = {}
    for place, ends in leaving.items():
        if len(ends) == 1:
            onward[arriving[place][0], place] = ends[0]
            continue
        # Around the point they alternate: one leaves, the area lies beside it, and one arrives.
        arms = [(end, True) for end in ends] + [(start, False) for start in arriving[place]]
        arms.sort(key=lambda arm: _angle(exact(place), exact(arm[0])))
        for (end, leaves), (start, _) in pairwise([*arms, arms[0]]):
            if leaves:
                onward[start, place] = end
    for step in steps:
        walk = list(step)
        while after := onward.pop((walk[-2], walk[-1]), None):
            walk.append(after)
        if len(walk) > 2:
            yield walk[:-1]


def _angle(origin: ExactPoint, point: ExactPoint) -> Fraction:
    """An exact stand-in for the angle of a direction: it grows anticlockwise, from 0 to 4."""
    dx, dy = point[0] - origin[0], point[1] - origin[1]
    cosine = dx / (abs(dx) + abs(dy))
    return 1 - cosine if dy >= 0 else 3 + cosine


def _simple_rings(walk: _Ring) -> list[_Ring]:
    """Cut off each loop, as where a hole touches the shell. The ring of the first step leads."""
    rings = []
    path: _Ring = []
    position: dict[Place, int] = {}
    for place in walk:
        if place in position:
            rings.append([*path[position[place] :], place])
            while path[-1] is not place:
                del position[path.pop()]
        else:
            position[place] = len(path)
            path.append(place)
    return sorted(rings, key=lambda ring: ring[:2] != walk[:2])


def _is_anticlockwise(ring: _Ring, exact: _Exact) -> bool:
    """At its first point in sweep order, a ring turns the way that it runs."""
    left = min(place.x for place in ring)
    at = min((i for i in range(len(ring) - 1) if ring[i].x == left), key=lambda i: exact(ring[i]))
    (ax, ay), (bx, by), (cx, cy) = map(exact, (ring[at - 1 if at else -2], ring[at], ring[at + 1]))
    return (bx - ax) * (cy - by) > (by - ay) * (cx - bx)


def _surrounds(shell: _Ring, hole: _Ring, exact: _Exact) -> bool:
    """By the even–odd rule, for the middle of an edge of the hole, which is on no other ring."""
    (ax, ay), (bx, by) = exact(hole[0]), exact(hole[1])
    x, y, above = (ax + bx) / 2, (ay + by) / 2, 0
    for (ax, ay), (bx, by) in pairwise(map(exact, shell)):
        above += (ax > x) != (bx > x) and ay + (x - ax) * (by - ay) / (bx - ax) > y
    return above % 2 == 1
