"""Vectors in 60 digits, for the few arcs and crossings that floats would misplace."""

import math
from collections.abc import Sequence
from decimal import Context, Decimal, localcontext
from functools import lru_cache
from typing import TypeAlias

from sweep.model.numbers import Reading

Vector: TypeAlias = tuple[Decimal, ...]

_CONTEXT = Context(prec=60)
_PI = Decimal("3.141592653589793238462643383279502884197169399375105820974944592")
_NOISE = Decimal("1e-50")  # well above the error of anything computed here


def middle(arc: Sequence[float], numbers: Reading) -> list[float] | None:
    """The direction of an arc's middle, or None if its ends are antipodes in either reading."""
    with localcontext(_CONTEXT):
        sums = [
            [a + b for a, b in zip(*_ends(arc, reading), strict=True)]
            for reading in (numbers, "decimal")
        ]
        if any(max(map(abs, each)) < _NOISE for each in sums):
            return None
        return _direction(sums[0])


def crossing(
    a: Sequence[float], b: Sequence[float], numbers: Reading, outwards: Sequence[float]
) -> list[float]:
    """The direction of two arcs' crossing in the half of the globe around `outwards`, or NaN."""
    with localcontext(_CONTEXT):
        ends = _ends(a, numbers), _ends(b, numbers)
        normals = [_cross(*each) for each in ends]
        point = _cross(*normals)
        if _dot(point, tuple(map(Decimal, outwards))) < 0:
            point = tuple(-value for value in point)
        on_both = all(
            _dot(_cross(tail, point), normal) >= 0 <= _dot(_cross(point, head), normal)
            for (tail, head), normal in zip(ends, normals, strict=True)
        )
        return _direction(point) if on_both and max(map(abs, point)) > _NOISE else [math.nan] * 3


def _ends(arc: Sequence[float], numbers: Reading) -> tuple[Vector, Vector]:
    return _vector(arc[0], arc[1], numbers), _vector(arc[2], arc[3], numbers)


@lru_cache(maxsize=4096)
def _vector(lon: float, lat: float, numbers: Reading) -> Vector:
    (sin_lon, cos_lon), (sin_lat, cos_lat) = (
        _sine_and_cosine(Decimal(repr(degrees) if numbers == "decimal" else degrees))
        for degrees in (lon, lat)
    )
    return cos_lat * cos_lon, cos_lat * sin_lon, sin_lat


def _sine_and_cosine(degrees: Decimal) -> tuple[Decimal, Decimal]:
    """By Taylor's series. Up to half a turn, the terms left out are below 1e-60."""
    angle, terms = degrees * _PI / 180, [Decimal(1)]
    for power in range(1, 76):
        terms.append(terms[-1] * angle / power)
    one, two, three, four = (sum(terms[start::4], Decimal(0)) for start in range(4))
    return two - four, one - three


def _direction(vector: Sequence[Decimal]) -> list[float]:
    largest = max(map(abs, vector))
    return [float(value / largest) for value in vector]


def _dot(a: Vector, b: Vector) -> Decimal:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _cross(a: Vector, b: Vector) -> Vector:
    return tuple(a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3))
