"""Areas, as sums over the edges of an outline.

In floats such a sum loses a sliver's digits far from the origin, and a crossing's rounding would
move the outline. So the sums are whole numbers, from exact points rounded to a very fine grid.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from sweep.core.polygons.edges import Border, Edge, Place
from sweep.crs.distances import is_geographic
from sweep.crs.names import WGS84, degrees_per_unit, to_pyproj
from sweep.crs.reprojecting import answer_crs, as_answered, moved
from sweep.model.errors import InputError
from sweep.model.numbers import ExactPoint
from sweep.model.scene import Scene

_BITS = 320  # the grid is this many bits finer than 1, and than the smallest coordinate
_WGS84_AXES = 6378137.0, 6356752.314245179  # in metres
_DEGREE = 28  # of the polynomial that stands for the ellipsoid, to within 1e-14 of its peak


class Planimeter:
    """Measures in the square of the answer's unit, or in square metres if that is degrees."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._points: dict[Place, tuple[int, int]] = {}
        self._under: dict[Edge, int] = {}
        self._shown = as_answered(scene.segments)
        self._moved: dict[Place, Place] = {}
        self._on_ellipsoid = is_geographic(self._shown)

    def prepare(self, borders: Iterable[Border]) -> None:
        """Call this before `term`, so that the points are moved to the answer's CRS at one go."""
        if answer_crs(self._scene.segments):
            places = list({end for each in borders for end in (each.edge.start, each.edge.end)})
            points = np.array([(place.x, place.y) for place in places]).reshape(-1, 2)
            for place, (x, y) in zip(
                places, moved(self._scene.segments, points).tolist(), strict=True
            ):
                self._moved[place] = Place(x, y, None)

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
        x, y = place.exact(self._scene.decimal)
        return Fraction(*x), Fraction(*y)

    def is_at_most(self, borders: Iterable[Border], area: float, largest: Fraction) -> bool:
        """Takes an outline and its area. Floats that are equal may stand for areas that are not."""
        if area != float(largest) or self._on_ellipsoid or self._moved:
            return area <= float(largest)
        total = Fraction(0)
        for border in borders:
            (x1, y1), (x2, y2) = map(self.exact_point, (border.edge.start, border.edge.end))
            total += (x1 - x2 if border.area_is_above else x2 - x1) * (y1 + y2)
        return total / 2 <= largest

    @cached_property
    def _bits(self) -> int:
        sizes = np.abs(self._shown.coordinates)
        return _BITS - math.frexp(sizes.min(where=sizes > 0, initial=0.5))[1]

    def _on_grid(self, place: Place) -> tuple[int, int]:
        place = self._moved.get(place, place)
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
    def _degrees(self) -> float:
        return degrees_per_unit(self._shown.crs or WGS84)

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
