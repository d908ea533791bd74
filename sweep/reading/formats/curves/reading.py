"""The steps that both readers end with: every part is read, counted as skipped, or refused."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal, localcontext

import numpy as np

from sweep.model.arrays import Floats, Lists, Values
from sweep.model.errors import InputError, error_at, warn
from sweep.model.features import Features, Geometries, Source
from sweep.model.messages import counted
from sweep.model.numbers import READINGS, Misreadings, exact
from sweep.reading.formats.curves.flatten import DEFAULT_TOLERANCE, OUT_OF_RANGE, Flattened, flatten
from sweep.reading.formats.curves.parts import DrawingError, Placed
from sweep.reading.formats.curves.transform import ARITHMETIC, Transform


@contextmanager
def reading(name: str, line: int | None = None) -> Iterator[None]:
    """Compute in wide decimals, and report what goes wrong as bad input at this place."""
    try:
        with localcontext(ARITHMETIC):
            yield
    except DrawingError as error:
        raise error_at(name, line, " ".join(str(error).split())) from None
    except ArithmeticError:
        raise error_at(name, line, OUT_OF_RANGE) from None


def shown_shapes(
    parts: Iterable[Placed], is_hidden: Callable[[Placed], bool], hidden: str, skipped: Counter[str]
) -> list[Placed]:
    """Count the rest in `skipped`. A fault stops the reading only if its part is shown."""
    shapes = []
    for placed in parts:
        if is_hidden(placed):
            skipped[hidden] += 1
        elif "fault" in placed.traits:
            raise InputError(placed.traits["fault"])
        elif placed.part.skipped:
            skipped[placed.part.skipped] += 1
        else:
            shapes.append(placed)
    return shapes


def features_of(
    shapes: Sequence[Placed],
    source: Source,
    tolerance: float | None,
    skipped: Counter[str],
    misreadings: Misreadings,
    columns: Callable[[Flattened], Mapping[str, Values]] = lambda _: {},
) -> Features:
    """One feature for each shape. `columns` gives those of the vertices."""
    tolerance = DEFAULT_TOLERANCE if tolerance is None else tolerance
    flat = flatten(shapes, tolerance)
    if flat.fills:
        note = f"{counted(len(flat.fills), 'curve')} flattened to within {tolerance:g}"
        source = replace(source, notes=(note,), tolerance=tolerance)
    if counts := ", ".join(f"{kind} ({count:,})" for kind, count in (+skipped).most_common()):
        warn(f"{source.name}: skipped {counts}")
    if clipped := _count_clipped(shapes, flat, tolerance):
        warn(
            f"{source.name}: read {counted(clipped, 'clipped or masked shape')} whole, "
            "with any part that does not show"
        )
    paths = flat.paths
    lines = Geometries.of_lines(paths.values, paths.counts, flat.owners, misreadings)
    return Features.of(replace(lines, columns=columns(flat)), source)


def note_whole_numbers(texts: Iterable[str], place: str, misreadings: Misreadings) -> None:
    """Note the readings that would change a number that was typed without point or exponent."""
    for text in texts:
        if math.isfinite(nearest := float(text)):
            for numbers in READINGS:
                if exact(nearest, numbers) != Decimal(text):
                    cause = f"the {numbers} reading would change the whole number {text:.40}"
                    misreadings.setdefault(numbers, f"{place}: {cause}")


def labels_of(shapes: Sequence[Placed]) -> Values:
    return np.array([shape.label for shape in shapes], object)


def _count_clipped(shapes: Sequence[Placed], flat: Flattened, tolerance: float) -> int:
    starts = flat.paths.offsets[np.searchsorted(flat.owners, np.arange(len(shapes) + 1))]
    vertices = Lists(flat.paths.values, starts)
    return sum(
        not all(_holds(window, vertices[number], tolerance) for window in shape.windows)
        for number, shape in enumerate(shapes)
    )


def _holds(window: Transform, vertices: Floats, margin: float) -> bool:
    """Whether a window shows all of the vertices. The answer decides only a warning."""
    a, b, c, d, x, y = map(float, window)
    area = a * d - b * c
    if not area:
        return False
    with np.errstate(all="ignore"):
        places = (vertices - (x, y)) @ np.array([[d, -b], [-c, a]]) / area
        margins = np.array([math.hypot(c, d), math.hypot(a, b)]) * margin / abs(area)
        return bool((np.abs(places - 0.5) <= 0.5 + margins).all())
