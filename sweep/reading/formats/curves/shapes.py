"""A drawing before it is flattened: affine maps, curves and shapes.

Coordinates are Decimals until the last step. So 0.1 moved by 0.2 is the 0.3 that another line
was drawn to, and a right angle turns exactly.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

Vertex: TypeAlias = tuple[Decimal, Decimal]

ZERO, ONE = Decimal(0), Decimal(1)

# Room for products of several 17-digit numbers. Past the exponent's limit it raises Overflow.
ARITHMETIC = Context(prec=80, Emin=-2000, Emax=2000)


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

    def __matmul__(self, inner: "Transform") -> "Transform":
        """Apply `inner` first."""
        if inner is IDENTITY:
            return self
        a, b, c, d, _, _ = self
        return Transform(
            a * inner.a + c * inner.b,
            b * inner.a + d * inner.b,
            a * inner.c + c * inner.d,
            b * inner.c + d * inner.d,
            *self(inner.e, inner.f),
        )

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


def translation(x: Decimal, y: Decimal = ZERO) -> Transform:
    return Transform(e=x, f=y)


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
    cos, sin = _sine(90 - rest), _sine(rest)
    return ((cos, sin), (-sin, cos), (-cos, -sin), (sin, -cos))[quarters % 4]


def _sine(degrees: Decimal) -> Decimal:
    return Decimal("0.5") if degrees == 30 else Decimal(repr(math.sin(math.radians(degrees))))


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


@dataclass(frozen=True, slots=True)
class Bezier:
    controls: Sequence[Vertex]
    weights: Sequence[Decimal] = ()  # positive; none for a polynomial curve

    def count(self, tolerance: float) -> int:
        if self._is_straight():
            return 0
        # Zheng and Sederberg's bound on the second derivative, about the controls' mean.
        degree = len(self.controls) - 1
        points = [complex(x, y) for x, y in self.controls]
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
        return max(math.ceil(steps), MIN_SIDES // 4) - 1

    def vertices(self, tolerance: float) -> Iterator[Vertex]:
        steps, degree = self.count(tolerance) + 1, len(self.controls) - 1
        weights = self.weights or [ONE] * len(self.controls)
        for step in range(1, steps):
            # Whole-number Bernstein terms leave one rounding, the division.
            x = y = total = ZERO
            for i, (control, weight) in enumerate(zip(self.controls, weights, strict=True)):
                share = weight * (math.comb(degree, i) * step**i * (steps - step) ** (degree - i))
                x, y, total = x + share * control[0], y + share * control[1], total + share
            yield x / total, y / total

    def _is_straight(self) -> bool:
        """Whether the controls lie on the chord. Editors write many plain lines that way."""
        first, *inner, last = self.controls
        dx, dy = last[0] - first[0], last[1] - first[1]
        return all(
            (x - first[0]) * dy == (y - first[1]) * dx
            and min(first, last) <= (x, y) <= max(first, last)
            for x, y in inner
        )


class ComputedEnd(NamedTuple):
    """The end of an arc that the file gives only as an angle, and no decimal holds."""

    x: Decimal
    y: Decimal


class Knot(NamedTuple):
    """Where two spans of a spline join smoothly. The file has no vertex there."""

    x: Decimal
    y: Decimal


Path: TypeAlias = list[Vertex | Arc | Bezier]


def whole_ellipse(frame: Transform) -> Path:
    return [Arc(frame, 0, 360, whole=True)]


def arc_between(start: Vertex, end: Vertex, axes: Transform, rise: Decimal, sweep: float) -> Arc:
    """An arc of an ellipse with these axes, whose centre is `rise` half chords off the chord."""
    x, y = (start[0] - end[0]) / 2, (start[1] - end[1]) / 2
    u, v = axes.undo(x, y)
    # Rounding off the last digits turns a centre of 3.999… back into 4.
    off_x, off_y = map(Context(prec=40).plus, axes(rise * v, -rise * u))
    frame = axes._replace(e=start[0] - x + off_x, f=start[1] - y + off_y)
    return Arc(frame, math.degrees(math.atan2(v + rise * u, u - rise * v)), sweep)


def arc_through(start: Vertex, middle: Vertex, end: Vertex) -> Path:
    """A circular arc in two parts. If it ends at its start, `middle` is opposite that point."""
    ax, ay = middle[0] - start[0], middle[1] - start[1]
    bx, by = end[0] - start[0], end[1] - start[1]
    turn = 2 * (ax * by - ay * bx)
    if turn:
        a, b = ax * ax + ay * ay, bx * bx + by * by
        x, y = (a * by - b * ay) / turn, (b * ax - a * bx) / turn
    elif start == end != middle:
        x, y = ax / 2, ay / 2
    else:
        return [start, middle, end]
    radius = (x * x + y * y).sqrt()
    frame = Transform(radius, ZERO, ZERO, radius, start[0] + x, start[1] + y)

    def part(one: Vertex, other: Vertex) -> Arc:
        (u, v), (p, q) = frame.undo(*one), frame.undo(*other)
        sweep = math.degrees(math.atan2(u * q - v * p, u * p + v * q))
        return Arc(frame, math.degrees(math.atan2(v, u)), sweep % (-360 if turn < 0 else 360))

    return [start, part(start, middle), middle, part(middle, end), end]


def spline_path(
    controls: Sequence[Vertex], weights: Sequence[Decimal], knots: Sequence[Decimal], degree: int
) -> Path:
    """A NURBS curve as one Bézier curve for each span between knots."""
    lifted = [(x * w, y * w, w) for (x, y), w in zip(controls, weights, strict=True)]

    def blossom(span: int, arguments: list[Decimal]) -> tuple[Decimal, ...]:
        row: Sequence[tuple[Decimal, ...]] = lifted[span - degree : span + 1]
        for level, at in enumerate(arguments, 1):
            shares = [
                (at - knots[i]) / (knots[i + degree - level + 1] - knots[i])
                for i in range(span - degree + level, span + 1)
            ]
            row = [
                tuple(p + share * (q - p) for p, q in zip(*pair, strict=True))
                for share, pair in zip(shares, pairwise(row), strict=True)
            ]
        return row[0]

    path: Path = []
    for span in range(degree, len(controls)):
        low, high = knots[span : span + 2]
        if low < high:
            piece = [blossom(span, [low] * (degree - i) + [high] * i) for i in range(degree + 1)]
            points = [(x / w, y / w) for x, y, w in piece]
            # Fewer equal knots than the degree leave no corner.
            is_smooth = bool(path) and knots[span - degree + 1] < low
            if is_smooth:
                path[-1] = Knot(*points[0])
            else:
                path.append(points[0])
            path += [Bezier(points, [w for _, _, w in piece]), points[-1]]
    return path


# Shapes, in the groups and copies that hold them

MAX_DEPTH = 100
MAX_SIZE = 2_000_000

# A window is the image of the unit square. This one stands for a clip of any other shape.
ANY_WINDOW = scaling(ZERO)


class DrawingError(Exception):
    """A cause and a way out, to which the reader adds the place."""


class Shape(NamedTuple):
    """A shape in its place. It also stands for a group, and then has what that passes on."""

    label: str = ""  # those of the copies that it is in, then its own
    traits: Mapping[str, str] = {}  # such as its layer and its colour
    transform: Transform = IDENTITY
    windows: tuple[Transform, ...] = ()  # it shows only within these
    paths: Sequence[Path] = ()
    noun: str = "empty shape"  # what it is, if it has no paths

    def copy_of(self, inner: "Shape") -> "Shape":
        """A shape of a block or a symbol, as this copy places it."""
        label, traits, transform, windows, paths, noun = inner
        windows = (*self.windows, *map(self.transform.__matmul__, windows))
        label = shorten(f"{self.label}/{label}")
        return Shape(label, traits, self.transform @ transform, windows, paths, noun)

    def having(self, traits: Mapping[str, str]) -> "Shape":
        return self._replace(traits={**self.traits, **traits}) if traits else self

    def moved(self, transform: Transform) -> "Shape":
        if transform is IDENTITY:
            return self
        return self._replace(transform=self.transform @ transform)

    def clipped(self, window: Transform) -> "Shape":
        return self._replace(windows=(*self.windows, self.transform @ window))


def shorten(text: str) -> str:
    """Every copy holds its own label and traits, so a long one would multiply."""
    return text if len(text) <= 200 else f"{text[:100]}…{text[-99:]}"


def refuse_deep(depth: int) -> None:
    if depth > MAX_DEPTH:
        cause = f"parts are nested more than {MAX_DEPTH} deep, or one holds itself"
        raise DrawingError(f"{cause}; ungroup them")


def refuse_large(size: int) -> None:
    if size > MAX_SIZE:
        raise DrawingError(
            f"the drawing expands to more than {MAX_SIZE:,} parts and vertices; split it up"
        )


def refuse_expanding(root: Any, parts_of: Callable[[Any], Iterable[tuple[Any, int]]]) -> None:
    """Measure a drawing before any copy is made. `parts_of` gives each part, and its copies."""

    @cache
    def size(group: Any, depth: int) -> int:
        refuse_deep(depth)
        total = 1 + sum(copies * size(part, depth + 1) for part, copies in parts_of(group))
        refuse_large(total)
        return total

    size(root, 0)
