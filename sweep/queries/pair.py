"""The five cases of two segments, with what they share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from numbers import Rational
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from librt.vecs import vec

from sweep.crs.names import refuse_mixed_crs
from sweep.geometry.cases import case_of, cases_of, plain_ends, shared_by
from sweep.geometry.exact import crossing_parameter
from sweep.geometry.predicates import between
from sweep.index.layers import BATCH
from sweep.model.arrays import Floats, Ints
from sweep.model.errors import InputError
from sweep.model.kinds import Case
from sweep.model.numbers import ExactPoint, Point, Reading, check_reading, exact, to_floats
from sweep.model.segments import Segments
from sweep.reading.objects import as_segments, is_geo, reading_for

Coordinates: TypeAlias = Sequence[float | Fraction]  # x1, y1, x2, y2
_CASES = {case.value: case for case in Case}  # far faster than calling Case


class _Exact(NamedTuple):
    case: Case
    exact_point: ExactPoint | None = None
    exact_end: ExactPoint | None = None
    t: Fraction | None = None
    u: Fraction | None = None


@dataclass(frozen=True, eq=False)
class Pair:
    """How two segments lie. A shared stretch runs from `point`, its smaller end, to `end`."""

    case: Case
    point: Point | None
    end: Point | None
    _asked: tuple[Coordinates, Coordinates, Reading] = field(repr=False)

    @cached_property
    def _exact(self) -> _Exact:
        """Fractions are slow, so they wait until one is read."""
        return _exactly(*self._asked)

    @property
    def meets(self) -> bool:
        """Whether the two share anything: cases 1 and 4."""
        return self.point is not None

    @property
    def exact_point(self) -> ExactPoint | None:
        return self._exact.exact_point

    @property
    def exact_end(self) -> ExactPoint | None:
        return self._exact.exact_end

    @property
    def t(self) -> Fraction | None:
        """Where the lines meet along the first segment: 0 at its start and 1 at its end."""
        return self._exact.t

    @property
    def u(self) -> Fraction | None:
        """The same along the second."""
        return self._exact.u

    def __eq__(self, other: object) -> bool:
        return self._exact == other._exact if isinstance(other, Pair) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._exact)


def _rounded(point: ExactPoint) -> Point:
    """A whole number or a fraction may lie beyond the largest float, and rounds to infinity."""

    def nearest(value: Fraction) -> float:
        try:
            return float(value)
        except OverflowError:
            return math.inf if value > 0 else -math.inf

    return nearest(point[0]), nearest(point[1])


_A_SEGMENT = "a segment is two points, each with an x and a y"
# Decimal("1e999999999") is short to write, but its value would fill the memory.
_LARGEST_EXPONENT = 10_000


def classify(first: Any, second: Any, numbers: Reading | None = None) -> Pair:
    """Decide exactly which of the five cases two segments are in.

    Each is two points, or four numbers. An int, Fraction or Decimal of any size is taken as it is.
    Floats are read as binary unless `numbers="decimal"`.
    """
    reading = "binary" if numbers is None else check_reading(numbers)
    return pair_of(_coordinates(first), _coordinates(second), reading)


def pair_of(a: Coordinates, b: Coordinates, numbers: Reading) -> Pair:
    """The reading applies to the floats among the coordinates."""
    if (first := plain_ends(a)) and (second := plain_ends(b)):
        case, point, end = shared_by(first, second, numbers == "decimal")
        return Pair(_CASES[case], point, end, (a, b, numbers))
    exact = _exactly(a, b, numbers)
    point, end = (each and _rounded(each) for each in (exact.exact_point, exact.exact_end))
    pair = Pair(exact.case, point, end, (a, b, numbers))
    vars(pair)["_exact"] = exact
    return pair


def _coordinates(segment: Any) -> Coordinates:
    if ends := plain_ends(segment.tolist() if isinstance(segment, np.ndarray) else segment):
        return ends
    try:
        values = np.asarray(getattr(segment, "coords", segment), object)  # coords: a Shapely line
    except ValueError:
        raise InputError(_A_SEGMENT) from None
    if values.shape not in ((4,), (2, 2)) or not all(map(_is_scalar, values.flat)):
        raise InputError(_A_SEGMENT)
    return [_coordinate(value) for value in values.flat]


def _is_scalar(value: Any) -> bool:
    return not isinstance(value, list | tuple) and not getattr(value, "ndim", 0)


def _coordinate(value: Any) -> float | Fraction:
    if isinstance(value, float) and math.isfinite(value):
        return float(value)
    if isinstance(value, Rational):
        # A NumPy integer would stay one inside the Fraction, and overflow there.
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, Decimal) and value.is_finite():
        if abs(value.adjusted()) > _LARGEST_EXPONENT:
            raise InputError(f"the exponent of {value:.3e} is beyond ±{_LARGEST_EXPONENT:,}")
        return Fraction(value)
    if isinstance(value, np.longdouble) and np.isfinite(value):
        return Fraction(*value.as_integer_ratio())
    return float(to_floats(value, {}, _A_SEGMENT))  # a shorter float, or a refusal


def classify_many(first: Any, second: Any, numbers: Reading | None = None) -> Ints:
    """The case of each pair, as an array of the numbers 1 to 5.

    Each side is what `intersections` takes, such as an (n, 4) array, and segment i of one is
    paired with segment i of the other. A side that is a single segment is in every pair.
    """
    (a, one), (b, other) = _rows_of(first), _rows_of(second)
    both = Segments.of_layers(one, other)
    refuse_mixed_crs(both.sources)
    decimal = reading_for(both, numbers) == "decimal"
    if len(a) != len(b) and 1 not in (len(a), len(b)):
        raise InputError(
            f"there are {len(a):,} segments on one side and {len(b):,} on the other; "
            "give as many on each, or just one on either"
        )
    a, b = np.broadcast_arrays(a, b)
    cases = np.empty(len(a), np.int64)
    for start in range(0, len(a), BATCH):
        ones, others = (vec[float](rows[start : start + BATCH].ravel()) for rows in (a, b))
        cases[start : start + BATCH] = np.asarray(cases_of(ones, others, decimal))
    return cases


def _rows_of(side: Any) -> tuple[Floats, Segments]:
    """The coordinates, and an input that has their reading. Finite floats are not copied."""
    floats = type(side) is np.ndarray and side.dtype == np.float64
    if floats and side.shape[1:] in ((4,), (2, 2)) and np.isfinite(side).all():
        return side.reshape(-1, 4), as_segments(side[:0])
    short = len(side) <= 4 if isinstance(side, tuple | list) else getattr(side, "size", 0) == 4
    alone = short and not is_geo(side) and np.asarray(side, object).shape in ((4,), (2, 2))
    segments = as_segments([side] if alone else side)
    return segments.coordinates, segments


def _exactly(a: Coordinates, b: Coordinates, numbers: Reading) -> _Exact:
    values = [each if isinstance(each, Fraction) else exact(each, numbers) for each in (*a, *b)]
    scale = math.lcm(*(value.denominator for value in values))
    whole = [value.numerator * (scale // value.denominator) for value in values]
    case = _case_of_whole(whole)
    if case in (Case.COLLINEAR_DISJOINT, Case.PARALLEL):
        return _Exact(case)
    p1, p2, p3, p4 = zip(values[::2], values[1::2], strict=True)
    if case == Case.COLLINEAR_OVERLAPPING:
        start, end = max(min(p1, p2), min(p3, p4)), min(max(p1, p2), max(p3, p4))
        return _Exact(case, start, end if end != start else None)
    t = Fraction(*crossing_parameter(*whole))
    u = Fraction(*crossing_parameter(*whole[4:], *whole[:4]))
    point = p1[0] + t * (p2[0] - p1[0]), p1[1] + t * (p2[1] - p1[1])
    return _Exact(case, point if case == Case.INTERSECTING else None, None, t, u)


def _case_of_whole(coordinates: list[int]) -> Case:
    """The five-case routine takes floats, so it is given a small pair that has the same case.

    An invertible linear map keeps the case. The one used here lays the first segment along one
    axis, and the second along the other, or along the same one if they are parallel. Then the case
    depends only on the order of the coordinates, so each is replaced by its rank, from 0 to 3.
    """
    x1, y1, x2, y2, x3, y3, x4, y4 = coordinates
    r, s = (x2 - x1, y2 - y1), (x4 - x3, y4 - y3)
    if r[0] * s[1] == r[1] * s[0]:
        r = next(each for each in (r, s, (1, 0)) if any(each))  # either segment may be a point
        s = -r[1], r[0]
    points = (x1, y1), (x2, y2), (x3, y3), (x4, y4)
    xs, ys = ([x * dy - y * dx for x, y in points] for dx, dy in (s, r))
    xs, ys = ([sorted(values).index(value) for value in values] for values in (xs, ys))
    ends = [(float(x), float(y)) for x, y in zip(xs, ys, strict=True)]
    first, second = (between(*ends[i], *ends[i + 1], False) for i in (0, 2))
    return Case(case_of(first, second))
