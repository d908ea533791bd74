"""Overlaps and gaps, from the borders that the sweep finds: their sizes and their polygons."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from operator import attrgetter
from typing import Any, TypeAlias

import numpy as np

from sweep.core.polygons.edges import Border, Edge, Place
from sweep.core.polygons.number_sets import NO_NUMBER, NumberSet
from sweep.crs.distances import is_geographic
from sweep.crs.names import WGS84, degrees_per_unit, to_pyproj
from sweep.crs.reprojecting import answer_crs, as_answered, moved
from sweep.model.errors import InputError, refuse_past
from sweep.model.numbers import ExactPoint
from sweep.model.scene import Scene
from sweep.queries.check.faults import Outline

Pair: TypeAlias = tuple[int, int]  # two polygons, ascending
_Ring: TypeAlias = list[Place]  # closed, and with the area on its left
_Exact: TypeAlias = Callable[[Place], ExactPoint]

_BITS = 320  # the grid is this many bits finer than 1, and than the smallest coordinate
_WGS84_AXES = 6378137.0, 6356752.314245179  # in metres
_DEGREE = 28  # of the polynomial that stands for the ellipsoid, to within 1e-14 of its peak


class Planimeter:
    """Sums an area over its borders, in the answer's unit squared; for degrees, in square metres.

    In floats the sum loses a sliver's digits far from the origin, and a crossing's rounding would
    move the outline. So the sums are whole numbers, from exact points rounded to a very fine grid.
    """

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._exact: dict[Place, ExactPoint] = {}
        self._points: dict[Place, tuple[int, int]] = {}
        self._under: dict[Edge, int] = {}
        self._shown = as_answered(scene.segments)
        self._moved: dict[Place, Place] = {}
        self._on_ellipsoid = is_geographic(self._shown)
        self._degrees = degrees_per_unit(self._shown.crs) if self._on_ellipsoid else 0
        sizes = np.abs(self._shown.coordinates)
        self._bits = _BITS - math.frexp(sizes.min(where=sizes > 0, initial=0.5))[1]

    def prepare(self, borders: Iterable[Border]) -> None:
        """Moves their ends to the answer's CRS at one go. Call it before `answered` or `term`."""
        if answer_crs(self._scene.segments):
            places = list({end for each in borders for end in (each.edge.start, each.edge.end)})
            points = np.array([(place.x, place.y) for place in places]).reshape(-1, 2)
            shown = moved(self._scene.segments, points).tolist()
            self._moved |= zip(places, [Place(x, y, None) for x, y in shown], strict=True)

    def answered(self, place: Place) -> Place:
        """A point that has been moved is no more than its floats."""
        return self._moved.get(place, place)

    def term(self, border: Border) -> int:
        """What an edge adds to the sum for the area that it borders."""
        if (under := self._under.get(border.edge)) is None:
            (x1, y1), (x2, y2) = self._on_grid(border.edge.start), self._on_grid(border.edge.end)
            height = self._mean_zone(y1, y2) if self._on_ellipsoid else y1 + y2
            under = self._under[border.edge] = (x2 - x1) * height
        return -under if border.area_is_above else under

    def of_sum(self, total: int) -> float:
        try:
            return abs(total) / (2 << 2 * self._bits)
        except OverflowError:
            return math.inf

    def exact_point(self, place: Place) -> ExactPoint:
        if (point := self._exact.get(place)) is None:
            x, y = place.exact(self._scene.decimal)
            point = self._exact[place] = Fraction(*x), Fraction(*y)
        return point

    def is_at_most(self, borders: Iterable[Border], area: float, largest: Fraction) -> bool:
        """Takes an outline and its area. Floats that are equal may stand for areas that are not."""
        if area != float(largest) or self._on_ellipsoid or self._moved:
            return area <= float(largest)
        total = Fraction(0)
        for border in borders:
            (x1, y1), (x2, y2) = map(self.exact_point, (border.edge.start, border.edge.end))
            total += (x1 - x2 if border.area_is_above else x2 - x1) * (y1 + y2)
        return total / 2 <= largest

    def _on_grid(self, place: Place) -> tuple[int, int]:
        place = self.answered(place)
        if (point := self._points.get(place)) is None:
            if self._on_ellipsoid and abs(place.y) * self._degrees > 90.001:
                raise InputError(
                    f"({place.x}, {place.y}) is past a pole, so the polygon has no area; "
                    "x must be the longitude, and y the latitude"
                )
            (x, x_scale), (y, y_scale) = place.exact(self._scene.decimal)
            point = (x << self._bits) // x_scale, (y << self._bits) // y_scale
            self._points[place] = point
        return point

    def _mean_zone(self, y1: int, y2: int) -> int:
        """Twice the mean, along an edge, of the area between it and the equator per unit of x.

        That is (R(y2) − R(y1)) / (y2 − y1) for the polynomial R below, by Horner's rule.
        """
        bits, value, slope = self._bits, 0, 0
        # R is in terms of y / 128, so that no power of it magnifies the roundings.
        for coefficient in self._twice_integrated:
            slope = (slope * y2 >> bits + 7) + value
            value = (value * y1 >> bits + 7) + coefficient
        return slope << 8

    @cached_property
    def _twice_integrated(self) -> list[int]:
        """R's coefficients, highest first. R'' is the area of one square unit at each latitude."""
        crs, (a, b) = self._shown.crs or WGS84, _WGS84_AXES
        if crs != WGS84:
            ellipsoid = to_pyproj(crs).get_geod()
            a, b = ellipsoid.a, ellipsoid.b
        unit = math.radians(self._degrees)

        def density(t: Any) -> Any:
            sin, cos = np.sin(128 * unit * t), np.cos(128 * unit * t)
            return (b * unit) ** 2 * cos / (1 - (1 - (b / a) ** 2) * sin**2) ** 2

        fitted = np.polynomial.chebyshev.chebinterpolate(density, _DEGREE)
        powers = np.polynomial.polynomial.polyint(np.polynomial.chebyshev.cheb2poly(fitted), 2)
        return [int(Fraction(each) * 2**self._bits) for each in powers[::-1].tolist()]


class Overlaps:
    """The area that each two polygons share.

    The outline of A ∩ B is the edges of A inside B, and those of B inside A. So each edge of a
    polygon adds its term to the polygon's overlap with every other that covers the edge. Doing that
    edge by edge would cost the number of those others each time. Instead the term goes to their set
    as a whole, and is handed down once through the nodes that the sets share.
    """

    def __init__(self, count: int, second_layer: int | None) -> None:
        """`second_layer` is its first polygon. With one, only pairs across the layers count."""
        self._count, self._second_layer = count, second_layer
        self._borders: list[Border] = []

    def __bool__(self) -> bool:
        return bool(self._borders)

    def add(self, borders: list[Border]) -> None:
        self._borders += [each for each in borders if self._first_partner(each) != NO_NUMBER]

    def _partners(self, polygon: int) -> tuple[int, int]:
        """The lowest and the highest polygon that this one can be in a pair with."""
        if (second := self._second_layer) is None:
            return 0, self._count - 1
        return (second, self._count - 1) if polygon < second else (0, second - 1)

    def _first_partner(self, border: Border) -> int:
        low, high = self._partners(border.owner)
        partner = border.features.first_from(low)
        return partner if partner <= high else NO_NUMBER

    def first_pair(self, planimeter: Planimeter) -> Pair:
        """The pair that `measured` would give first in sweep order, without listing them all."""
        x = min(border.edge.start.x for border in self._borders)
        leftmost = [border for border in self._borders if border.edge.start.x == x]
        point = planimeter.exact_point
        firsts = ((point(b.edge.start), _pair(b.owner, self._first_partner(b))) for b in leftmost)
        return min(firsts)[1]

    def measured(
        self, planimeter: Planimeter, limit: int | None
    ) -> Iterator[tuple[Pair, Place, float]]:
        """Each pair, the first point of what the two share, and its area."""
        planimeter.prepare(self._borders)
        positions = defaultdict(list)
        for position, border in enumerate(self._borders):
            positions[border.owner].append(position)
        found: dict[Pair, tuple[int, int]] = {}
        for polygon in positions:
            for other, first, total in self._shares(polygon, positions[polygon], planimeter):
                pair = _pair(polygon, other)
                earlier, so_far = found.get(pair, (first, 0))
                found[pair] = min(first, earlier), total + so_far
            refuse_past(limit, 2 * len(found), "features")
        for pair, (first, total) in found.items():
            yield pair, self._borders[first].edge.start, planimeter.of_sum(total)

    def _shares(
        self, polygon: int, positions: list[int], planimeter: Planimeter
    ) -> Iterator[tuple[int, int, int]]:
        """For each partner: the first of these borders inside it, and the sum of all that are."""
        low, high = self._partners(polygon)
        totals: dict[NumberSet, int] = {}
        firsts: dict[NumberSet, int] = {}
        for position in positions:
            border = self._borders[position]
            unseen = [border.features]
            while unseen:
                if (node := unseen.pop()) not in totals and node.high >= low and node.low <= high:
                    totals[node], firsts[node] = 0, position
                    unseen += node.halves or ()
            totals[border.features] += planimeter.term(border)
        for node in sorted(totals, key=attrgetter("serial"), reverse=True):
            for half in node.halves or ():
                if half in totals:
                    totals[half] += totals[node]
            if node.size == 1:
                yield node.low, firsts[node], totals[node]

    def outlines(
        self, pairs: Collection[Pair], planimeter: Planimeter, limit: int | None
    ) -> dict[Pair, list[Outline]]:
        """The geometry of these pairs' overlaps."""
        edges = sum(border.features.size - 1 for border in self._borders)
        refuse_past(limit, edges, "edges of overlaps")
        planimeter.prepare(self._borders)
        by_pair = defaultdict(list)
        for border in self._borders:
            for other in border.features.between(*self._partners(border.owner)):
                if (pair := _pair(border.owner, other)) in pairs:
                    by_pair[pair].append(border)
        return {pair: outlines_of(borders, planimeter) for pair, borders in by_pair.items()}


def _pair(a: int, b: int) -> Pair:
    return (a, b) if a < b else (b, a)


# ---- From the borders of an area to valid polygons


def outlines_of(borders: Iterable[Border], planimeter: Planimeter) -> list[Outline]:
    """The connected parts of the area. The borders must be in sweep order."""
    exact = planimeter.exact_point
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
    shown = ([map(planimeter.answered, ring) for ring in part] for part in parts)
    return [tuple(tuple([(at.x, at.y) for at in ring]) for ring in part) for part in shown]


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
