"""What SVG and DXF share. Each part of a drawing is read, counted, or named as unread."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal, localcontext
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from sweep.model.arrays import Floats, Values
from sweep.model.errors import error_at, require
from sweep.model.features import ON_CURVE, Deferred, Features, Geometries, Skipped, Source, Z
from sweep.model.messages import counted
from sweep.model.numbers import READINGS, Misreadings, exact
from sweep.reading.formats.curves.flatten import DEFAULT_TOLERANCE, OUT_OF_RANGE, Flattened, flatten
from sweep.reading.formats.curves.shapes import ARITHMETIC, DrawingError, Placed, Transform

# These hold no line, but they show. So a drawing that is written without them is not whole.
_VISIBLE = {"text", "image", "fill", "annotation", "embedded page"}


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


class Tally:
    """What a reader leaves out of a drawing, and the steps that end its reading."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.skipped = Counter[str]()  # by nouns whose plural adds an s
        self.unwritten = Counter[str]()  # likewise; these show, and cannot be drawn again
        self.unread: dict[str, None] = {}

    def shown(self, parts: Iterable[Placed], is_hidden: Callable[[Placed], bool]) -> list[Placed]:
        """The shapes that show. A fault matters only if its part would show."""
        shapes = []
        for placed in parts:
            if is_hidden(placed):
                self.skipped["hidden object"] += 1
            elif "fault" in placed.traits:
                self.unread[placed.traits["fault"]] = None
            elif noun := placed.part.skipped:
                self.skipped[noun] += 1
                self.unwritten[noun] += noun in _VISIBLE
            else:
                shapes.append(placed)
        return shapes

    def flattened(self, shapes: Sequence[Placed], tolerance: float) -> Flattened:
        flat = flatten(shapes, tolerance)
        for number, shape in enumerate(shapes):
            if shape.windows and is_clipped(shape, flat.paths_of(number), tolerance):
                cause = (
                    "a clip or mask may hide part of it; cut it in an editor, or remove the clip"
                )
                self.unread[f"{self.name}, at {shape.label}: {cause}"] = None
        return flat

    def features(
        self,
        flat: Flattened,
        source: Source,
        tolerance: float,
        misreadings: Misreadings,
        heights: Any = None,
    ) -> Features:
        """One feature for each shape. `heights` becomes an array once a query asks for Z."""
        columns = {Z: heights} if heights else {}
        if flat.added:
            note = f"{counted(len(flat.added), 'curve')} flattened to within {tolerance:g}"
            source = replace(source, notes=(note,), tolerance=tolerance)
            columns[ON_CURVE] = flat.on_curve.astype(np.float64)
        sheet = source.sheet and replace(source.sheet, unwritten=_listed(self.unwritten))
        source = replace(source, sheet=sheet, skipped=_listed(self.skipped), unread=(*self.unread,))
        vertices, counts = flat.paths.values, flat.paths.counts
        deferred = Deferred(columns, np.asarray)
        lines = Geometries.of_lines(vertices, counts, flat.owners, misreadings, deferred)
        return Features.of(lines, source)


def _listed(counts: Counter[str]) -> tuple[Skipped, ...]:
    return tuple(Skipped(amount, noun) for noun, amount in (+counts).most_common())


def tolerance_for(given: float | None, unit: float | None) -> float:
    """In drawing units. `unit` is the millimetres in one, if the drawing states that."""
    return DEFAULT_TOLERANCE / (unit or 1) if given is None else given


def rounded(size: float) -> float:
    """A rotation changes a width in its last digits. Rounded, equal widths are equal again."""
    return float(f"{size:.4g}")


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


def is_clipped(shape: Placed, paths: Sequence[Floats], tolerance: float) -> bool:
    return not all(_holds(window, path, tolerance) for window in shape.windows for path in paths)


def _holds(window: Transform, vertices: Floats, margin: float) -> bool:
    """Whether a window shows all of the vertices, to within the tolerance of flattening."""
    a, b, c, d, x, y = map(float, window)
    area = a * d - b * c
    if not area:
        return False
    with np.errstate(all="ignore"):
        places = (vertices - (x, y)) @ np.array([[d, -b], [-c, a]]) / area
        margins = np.array([math.hypot(c, d), math.hypot(a, b)]) * margin / abs(area)
        return bool((np.abs(places - 0.5) <= 0.5 + margins).all())


# Colours, as SVG and DXF name them


class Color(NamedTuple):
    hex: str | None  # None: it is not a plain sRGB colour, as a gradient is not
    transparent: bool = False


@lru_cache(maxsize=1024)
def css_color(text: str) -> Color:
    try:
        color = require("tinycss2.color4", "cad", "reading colours").parse_color(text)
        if color is None or isinstance(color, str):
            return Color(None)
        if color.space not in ("srgb", "hsl", "hwb"):
            return Color(None, color.alpha == 0)
        channels = (round(255 * min(max(value, 0), 1)) for value in color.to("srgb").coordinates)
        return Color("#" + bytes(channels).hex(), color.alpha == 0)
    except (ArithmeticError, RecursionError):
        return Color(None)


def indexed_color(index: int) -> str:
    """One of DXF's 255 colours. Number 7 is white on a screen, and black on paper."""
    colors = require("ezdxf.colors", "cad", "reading colours")
    return "#000000" if index == 7 else "#" + bytes(colors.aci2rgb(index)).hex()


@lru_cache(maxsize=1024)
def nearest_index(color: str) -> int:
    def distance(index: int) -> int:
        pairs = zip(bytes.fromhex(color[1:]), bytes.fromhex(indexed_color(index)[1:]), strict=True)
        return sum((one - other) ** 2 for one, other in pairs)

    return min(range(1, 256), key=distance)
