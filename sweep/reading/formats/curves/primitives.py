"""Curves, and the vertices that flatten them.

A curve gives only its inner vertices; its ends stand beside it in the path, as the file gave
them. The vertices do not depend on its direction, so a curve drawn twice overlaps itself.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from sweep.reading.formats.curves.transform import ONE, ZERO, Transform, Vertex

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
            path += [points[0], Bezier(points, [w for _, _, w in piece]), points[-1]]
    return path
