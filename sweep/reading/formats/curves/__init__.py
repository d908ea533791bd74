"""What SVG and DXF share. Each part of a drawing is read, counted, or named as unread."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from decimal import localcontext
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from sweep.model.arrays import Floats, Values
from sweep.model.errors import error_at, require
from sweep.model.features import ON_CURVE, Features, Geometries, Sheet, Skipped, Source, Z
from sweep.model.messages import counted
from sweep.model.numbers import misreadings_of
from sweep.reading.formats.curves.flatten import DEFAULT_TOLERANCE, OUT_OF_RANGE, Flattened
from sweep.reading.formats.curves.shapes import ARITHMETIC, DrawingError, Shape, refuse_large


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


# These hold no line, but they show. So a drawing that is written without them is not whole.
_VISIBLE = {"text", "image", "fill", "annotation", "marker"}


class Drawing:
    """Gathers the shapes of a file, and what is left out of it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.shapes: list[Shape] = []
        self.skipped = Counter[str]()  # by nouns whose plural adds an s
        self.unwritten = Counter[str]()  # likewise: what shows, and cannot be drawn again
        self.unread: dict[str, None] = {}
        self.long_numbers: list[tuple[int, str]] = []  # as typed, each with its line
        self._size = 0

    def add(self, shape: Shape) -> None:
        """A shape, or else a thing that holds no line. A fault matters only if it would show."""
        self._size += sum(map(len, shape.paths))
        refuse_large(self._size)
        if shape.traits.get("hidden") or shape.traits.get("visibility") in ("hidden", "collapse"):
            self.skipped["hidden object"] += 1
        elif "fault" in shape.traits:
            self.unread[shape.traits["fault"]] = None
        elif shape.paths:
            self.shapes.append(shape)
        else:
            self.skipped[shape.noun] += 1
            self.unwritten[shape.noun] += shape.noun in _VISIBLE

    def features(
        self, flat: Flattened, sheet: Sheet, z: Floats | None = None, **facts: Any
    ) -> Features:
        """One feature for each shape that was flattened. `facts` are fields of the source."""
        for number, shape in enumerate(flat.shapes):
            if shape.windows and flat.is_clipped(number):
                cause = "a clip or mask may hide part of it; cut it, or remove the clip"
                self.unread[f"{self.name}, at {shape.label}: {cause}"] = None
        source = Source(
            np.array([shape.label for shape in flat.shapes], object),
            self.name,
            sheet=replace(sheet, unwritten=_listed(self.unwritten)),
            skipped=_listed(self.skipped),
            unread=tuple(self.unread),
            **facts,
        )
        columns: dict[str, Values] = {} if z is None else {Z: z}
        if flat.added:
            note = f"{counted(len(flat.added), 'curve')} flattened to within {flat.tolerance:g}"
            source = replace(source, notes=(note,), tolerance=flat.tolerance)
            columns[ON_CURVE] = flat.on_curve.astype(np.float64)
        finite = [(line, text) for line, text in self.long_numbers if math.isfinite(float(text))]
        misreadings = misreadings_of(finite, partial(error_at, self.name))
        vertices, counts = flat.paths.values, flat.paths.counts
        lines = Geometries.of_lines(vertices, counts, flat.owners, misreadings, columns)
        return Features.of(lines, source)


def _listed(counts: Counter[str]) -> tuple[Skipped, ...]:
    return tuple(Skipped(amount, noun) for noun, amount in (+counts).most_common())


def tolerance_for(given: float | None, unit: float | None) -> float:
    """In drawing units. `unit` is the millimetres in one, if the drawing states that."""
    return DEFAULT_TOLERANCE / (unit or 1) if given is None else given


def rounded(size: float) -> float:
    """A rotation changes a width in its last digits. Rounded, equal widths are equal again."""
    return float(f"{size:.4g}")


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
