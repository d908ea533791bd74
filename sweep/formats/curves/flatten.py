"""Turn placed parts into segments."""

import math
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import localcontext
from itertools import product

import numpy as np

from sweep.formats.curves.parts import MAX_SIZE, DrawingError, Placed
from sweep.formats.curves.shapes import ComputedEnd
from sweep.formats.curves.transform import ARITHMETIC, IDENTITY
from sweep.model.arrays import Floats
from sweep.model.errors import InputError, error_at, warn
from sweep.model.segments import Segments, from_vertices
from sweep.model.source import Sheet, Source

DEFAULT_TOLERANCE = 0.01

# How far a computed end may move, as a part of the tolerance.
_REACH = 1e-3


@contextmanager
def reading(name: str, line: int | None = None) -> Iterator[None]:
    """Compute in wide decimals, and report what goes wrong as bad input at this place."""
    try:
        with localcontext(ARITHMETIC):
            yield
    except DrawingError as error:
        raise error_at(name, line, " ".join(str(error).split())) from None
    except ArithmeticError:
        cause = "a coordinate or size is beyond the range of a float64; correct or remove the shape"
        raise error_at(name, line, cause) from None


def warn_of(skipped: Counter[str], name: str) -> None:
    if skipped:
        counts = ", ".join(f"{kind} ({count:,})" for kind, count in skipped.most_common())
        warn(f"{name}: skipped {counts}")


def flatten(
    shapes: Sequence[Placed],
    name: str,
    tolerance: float | None,
    attributes: Sequence[str],
    y_down: bool = False,
) -> Segments:
    """One feature for each shape, with some of its traits as attributes."""
    tolerance = DEFAULT_TOLERANCE if tolerance is None else tolerance
    if not 0 < tolerance < math.inf:
        raise InputError(f"the tolerance must be a positive number, not {tolerance}")
    curves = _count_curves(shapes, tolerance)
    flat, counts, features, computed = array("d"), [], [], []
    for feature, (part, _, _, transform) in enumerate(shapes):
        local = _local_tolerance(tolerance, transform.stretch)
        for path in part.paths:
            before = len(flat)
            for step in path:
                if isinstance(step, ComputedEnd):
                    computed.append(len(flat) // 2)
                for vertex in (step,) if isinstance(step, tuple) else step.vertices(local):
                    flat.extend(map(float, vertex if transform is IDENTITY else transform(*vertex)))
            counts.append((len(flat) - before) // 2)
            features.append(feature)
    vertices, lengths = np.array(flat).reshape(-1, 2), np.array(counts, np.int64)
    if not np.isfinite(vertices).all():
        raise OverflowError
    if computed:
        stops = lengths.cumsum()
        ends = np.union1d(stops - lengths, stops - 1)
        _join_ends(vertices, np.setdiff1d(ends, computed).tolist(), computed, tolerance * _REACH)
    note = f"{curves:,} curve{'s' * (curves != 1)} flattened to within {tolerance:g}"
    source = Source(
        np.array([shape.label for shape in shapes], object),
        name,
        {trait: [shape.traits.get(trait) for shape in shapes] for trait in attributes},
        y_down=y_down,
        sheet=Sheet(),
        notes=(note,) if curves else (),
    )
    return from_vertices(vertices, lengths, np.array(features, np.int64), source, "decimal")


def _local_tolerance(tolerance: float, stretch: float) -> float:
    return tolerance / stretch if stretch else math.inf


def _count_curves(shapes: Sequence[Placed], tolerance: float) -> int:
    """Count the curves, and refuse them before any is flattened if they need too many vertices."""
    curves = vertices = 0
    for part, label, _, transform in shapes:
        local = _local_tolerance(tolerance, transform.stretch)
        for step in (step for path in part.paths for step in path if not isinstance(step, tuple)):
            try:
                vertices += step.count(local)
            except (ArithmeticError, ValueError):  # The count is infinite, or not a number.
                vertices = MAX_SIZE + 1
            curves += 1
            if vertices > MAX_SIZE:
                raise DrawingError(
                    f"at shape {label:.60}, curves flattened to within {tolerance:g} need "
                    f"more than {MAX_SIZE:,} vertices; raise --tolerance"
                )
    return curves


def _join_ends(vertices: Floats, given: list[int], computed: list[int], reach: float) -> None:
    """Move each computed end to the end of another path, if one is within reach.

    Any point that close flattens the arc as well, and that one is where it was drawn to end.
    """
    cells: dict[tuple[int, int], tuple[float, float]] = {}
    for count, index in enumerate([*given, *computed]):
        point = x, y = vertices[index].tolist()
        column, row = math.floor(x / reach), math.floor(y / reach)
        if count >= len(given):
            around = product(range(column - 1, column + 2), range(row - 1, row + 2))
            near = [
                (math.dist(cells[cell], point), cells[cell]) for cell in around if cell in cells
            ]
            if near and min(near)[0] <= reach:
                vertices[index] = min(near)[1]
                continue
        cells.setdefault((column, row), (x, y))
