"""A drawing before it is flattened: affine maps, curves and shapes.

Coordinates are Decimals until the last step. So 0.1 moved by 0.2 is the 0.3 that another line
was drawn to, and a right angle turns exactly.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Context, Decimal, localcontext
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeAlias

from sweep.model.numbers import Point

Vertex: TypeAlias = tuple[Decimal, Decimal]

ZERO, ONE = Decimal(0), Decimal(1)


class DrawingError(Exception):
    """A cause and a way out, to which the reader adds the place."""


def cause_of(error: Exception) -> str:
    if isinstance(error, ArithmeticError):
        return "a coordinate or size is beyond the range of a float64; correct or remove the shape"
    return " ".join(str(error).split())


@contextmanager
def exactly() -> Iterator[None]:
    """Compute with room for products of several 17-digit numbers."""
    try:
        with localcontext(Context(prec=80, Emin=-2000, Emax=2000)):
            yield
    except ArithmeticError as error:
        raise DrawingError(cause_of(error)) from None


def decimal(value: float) -> Decimal:
    if not math.isfinite(value):
        raise DrawingError(f"{value} is not a finite number; correct it")
    return Decimal(repr(float(value)))


def vertex(point: Sequence[float]) -> Vertex:
    return decimal(point[0]), decimal(point[1])


class Transform(NamedTuple):
    """x, y becomes a·x + c·y + e, b·x + d·y + f."""

    a: Decimal = ONE
    b: Decimal = ZERO
    c: Decimal = ZERO
    d: Decimal = ONE
    e: Decimal = ZERO
    f: Decimal = ZERO

    def __call__(self, x: Decimal, y: Decimal) -> Vertex:
        a, b, c, d, e, f = self
        return a * x + c * y + e, b * x + d * y + f

    def rounded(self, x: Decimal, y: Decimal) -> Point:
        x, y = (x, y) if self is IDENTITY else self(x, y)
        return float(x), float(y)

    def __matmul__(self, inner: "Transform") -> "Transform":
        """Apply `inner` first."""
        if inner is IDENTITY or self is IDENTITY:
            return self if inner is IDENTITY else inner
        (a, b, c, d, _, _), (p, q, r, s, x, y) = self, inner
        return Transform(a * p + c * q, b * p + d * q, a * r + c * s, b * r + d * s, *self(x, y))

    def undo(self, x: Decimal, y: Decimal) -> Vertex:
        """The point that is mapped to x, y."""
        a, b, c, d, e, f = self
        x, y, area = x - e, y - f, self.area
        return (d * x - c * y) / area, (a * y - b * x) / area

    @property
    def area(self) -> Decimal:
        """That of the unit square's image; negative in a mirror."""
        return self.a * self.d - self.b * self.c

    @property
    def stretch(self) -> float:
        """The most that a length grows: the larger singular value."""
        a, b, c, d = map(float, self[:4])
        return (math.hypot(a + d, b - c) + math.hypot(a - d, b + c)) / 2


IDENTITY = Transform()


def scaling(x: Decimal, y: Decimal | None = None) -> Transform:
    return Transform(a=x, d=x if y is None else y)


def rotation(degrees: Decimal) -> Transform:
    cos, sin = direction(degrees)
    return Transform(cos, sin, -sin, cos)


@lru_cache(maxsize=1 << 14)
def direction(degrees: Decimal) -> Vertex:
    """Cosine and sine: exact where they are rational, and alike in all eight octants."""
    degrees %= 360
    quarters = math.floor(degrees / 90)
    rest = degrees - 90 * quarters
    cos, sin = (decimal(0.5 if a == 30 else math.sin(math.radians(a))) for a in (90 - rest, rest))
    return ((cos, sin), (-sin, cos), (-cos, -sin), (sin, -cos))[quarters % 4]


# Curves. Each gives only its inner vertices; its ends stand beside it in the path, as the file gave
# them. The vertices do not depend on its direction, so a curve drawn twice overlaps itself.


# However coarse the tolerance, a circle keeps this many sides and a Bézier curve a quarter of it.
MIN_SIDES = 16


@dataclass(frozen=True, slots=True)
class Arc:
    """Part of the unit circle under `frame`, with angles in degrees."""

    frame: Transform
    start: float
    sweep: float
    whole: bool = False  # it has no ends, and is alone in its path
    ends: tuple[Point, ...] = ()  # once it is placed

    def placed(self, transform: Transform, ends: list[Point]) -> "Arc":
        own = () if self.whole else tuple(ends)
        return Arc(transform @ self.frame, self.start, self.sweep, self.whole, own)


@dataclass(frozen=True, slots=True)
class Bezier:
    controls: Sequence[Vertex]
    weights: Sequence[Decimal] = ()  # positive; none for a polynomial curve

    def placed(self, transform: Transform, _ends: list[Point]) -> "Bezier":
        return Bezier([transform(*control) for control in self.controls], self.weights)

    def count(self, tolerance: float) -> int:
        # Editors write many plain lines as curves whose controls lie on the chord.
        low, high = sorted([self.controls[0], self.controls[-1]])
        if all(low <= control <= high for control in self.controls) and in_line(self.controls):
            return 0
        # Zheng and Sederberg's bound on the second derivative, about the controls' mean.
        degree = len(self.controls) - 1
        points = [complex(x - low[0], y - low[1]) for x, y in self.controls]
        mean = sum(points) / len(points)
        radius = max(abs(point - mean) for point in points)
        weights = [float(weight) for weight in self.weights] or [1.0] * len(points)
        moments = [(point - mean) * weight for point, weight in zip(points, weights, strict=True)]
        bend = max(
            abs(moments[i] - 2 * moments[i + 1] + moments[i + 2])
            + radius * abs(weights[i] - 2 * weights[i + 1] + weights[i + 2])
            for i in range(degree - 1)
        )
        steps = math.sqrt(degree * (degree - 1) * bend / (8 * min(weights) * tolerance))
        return max(math.ceil(steps), MIN_SIDES // 4) - 1 if steps < MAX_SIZE else MAX_SIZE + 1

    def vertices(self, count: int) -> list[Point]:
        degree, points = len(self.controls) - 1, []
        weights = self.weights or [ONE] * len(self.controls)
        for step, rest in enumerate(range(count, 0, -1), 1):
            # Whole-number Bernstein terms leave one rounding, the division.
            x = y = total = ZERO
            for i, (control, weight) in enumerate(zip(self.controls, weights, strict=True)):
                share = weight * (math.comb(degree, i) * step**i * rest ** (degree - i))
                x, y, total = x + share * control[0], y + share * control[1], total + share
            points.append((float(x / total), float(y / total)))
        return points


def in_line(points: Sequence[Vertex]) -> bool:
    (x0, y0), (x1, y1) = min(points), max(points)
    return all((x - x0) * (y1 - y0) == (y - y0) * (x1 - x0) for x, y in points)


class ComputedEnd(tuple[Decimal, Decimal]):
    """The end of an arc that the file gives only as an angle, and no decimal holds."""


class Knot(tuple[Decimal, Decimal]):
    """Where two spans of a spline join smoothly. The file has no vertex there."""


Path: TypeAlias = list[Vertex | Arc | Bezier]


def arc_between(
    start: Vertex, end: Vertex, rise: Decimal, way: int, axes: Transform | None = None
) -> Arc:
    """An arc whose centre is `rise` half chords left of the chord. `way` is 1 for anticlockwise.

    It is part of a circle, or else of an ellipse with these axes.
    """
    x, y = (start[0] - end[0]) / 2, (start[1] - end[1]) / 2
    axes = axes or scaling(((x * x + y * y) * (1 + rise * rise)).sqrt())
    u, v = axes.undo(x, y)
    # Rounding off the last digits turns a centre of 3.999… back into 4.
    off_x, off_y = map(Context(prec=40).plus, axes(rise * v, -rise * u))
    frame = axes._replace(e=start[0] - x + off_x, f=start[1] - y + off_y)
    sweep = 2 * way * math.degrees(math.atan2(1, way * rise))
    return Arc(frame, math.degrees(math.atan2(v + rise * u, u - rise * v)), sweep)


def arc_through(start: Vertex, middle: Vertex, end: Vertex) -> Path:
    """A circular arc in two parts. If it ends at its start, `middle` is opposite that point."""
    path: Path = [start]
    for one, other, (x, y) in (start, middle, end), (middle, end, start):
        # A part's rise is the cotangent of the angle at which the third point sees it.
        u, v, p, q = one[0] - x, one[1] - y, other[0] - x, other[1] - y
        if turn := u * q - v * p:
            path.append(arc_between(one, other, (u * p + v * q) / turn, 1 if turn > 0 else -1))
        elif start == end != middle:
            path.append(arc_between(one, other, ZERO, 1))
        path.append(other)
    return path


# Shapes, in the groups and copies that hold them

MAX_DEPTH = 100
MAX_SIZE = 2_000_000

# A window is the image of the unit square. This one stands for a clip of any other shape.
ANY_WINDOW = scaling(ZERO)


class Shape(NamedTuple):
    """A shape in its place. It also stands for a group, and then has what that passes on."""

    label: str = ""  # those of the copies that it is in, then its own
    traits: Mapping[str, str] = {}  # such as its layer and its colour
    transform: Transform = IDENTITY
    windows: tuple[Transform, ...] = ()  # it shows only within these
    paths: Sequence[Path] = ()
    noun: str = "empty shape"  # what it is, if it has no paths

    def holding(self, inner: "Shape") -> "Shape":
        """A part of this group, or of the block or symbol that this copies, in its place."""
        label, traits, transform, windows, paths, noun = inner
        label = shorten(f"{self.label}/{label}" if self.label and label else self.label or label)
        windows = self.windows + (windows and tuple(self.transform @ one for one in windows))
        traits = {**self.traits, **traits} if self.traits and traits else self.traits or traits
        return Shape(label, traits, self.transform @ transform, windows, paths, noun)


def shorten(text: str) -> str:
    """Every copy holds its own label and traits, so a long one would multiply."""
    return text if len(text) <= 200 else f"{text[:100]}…{text[-99:]}"


def refuse_large(size: int) -> None:
    if size > MAX_SIZE:
        raise DrawingError(f"it expands to more than {MAX_SIZE:,} parts and vertices; split it up")


def refuse_expanding(root: Any, parts_of: Callable[[Any], Iterable[tuple[Any, int]]]) -> None:
    """Measure a drawing before any copy is made. `parts_of` gives each part, and its copies."""

    @cache
    def size(group: Any, depth: int) -> int:
        if depth > MAX_DEPTH:
            cause = f"parts are nested more than {MAX_DEPTH} deep, or one holds itself"
            raise DrawingError(f"{cause}; ungroup them")
        total = 1 + sum(copies * size(part, depth + 1) for part, copies in parts_of(group))
        refuse_large(total)
        return total

    size(root, 0)
