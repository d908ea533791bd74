"""What SVG and DXF share. Each part of a drawing is read, counted, or named as unread."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from sweep.model.arrays import Values
from sweep.model.errors import error_at, require
from sweep.model.features import ON_CURVE, Features, Geometries, Sheet, Skipped, Source
from sweep.model.messages import counted
from sweep.model.numbers import misreadings_of
from sweep.reading.formats.curves.flatten import DEFAULT_TOLERANCE, Flattened, flatten
from sweep.reading.formats.curves.shapes import DrawingError, Shape, cause_of, exactly, refuse_large

# These hold no line, but they show. So a drawing that is written without them is not whole.
_VISIBLE = {"text", "image", "fill", "annotation", "marker"}


@contextmanager
def reading(name: str) -> Iterator["Drawing"]:
    """Compute in wide decimals, and report what goes wrong as bad input in this file."""
    try:
        with exactly():
            yield Drawing(name)
    except DrawingError as error:
        raise error_at(name, None, cause_of(error)) from None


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

    def flattened(self, shapes: list[Shape], tolerance: float | None, sheet: Sheet) -> Flattened:
        default = DEFAULT_TOLERANCE / (sheet.unit or 1)
        flat = flatten(shapes, default if tolerance is None else tolerance)
        for number, shape in enumerate(shapes):
            if shape.windows and flat.is_clipped(number):
                cause = "a clip or mask may hide part of it; cut it, or remove the clip"
                self.unread[f"{self.name}, at {shape.label}: {cause}"] = None
        return flat

    def features(self, flat: Flattened, columns: dict[str, Values], **facts: Any) -> Features:
        """One feature for each shape that was flattened. `facts` are fields of the source."""
        skipped, unwritten = (
            tuple(Skipped(amount, noun) for noun, amount in (+counts).most_common())
            for counts in (self.skipped, self.unwritten)
        )
        facts["sheet"] = replace(facts["sheet"], unwritten=unwritten)
        if flat.added:
            note = f"{counted(len(flat.added), 'curve')} flattened to within {flat.tolerance:g}"
            facts |= {"notes": (note,), "tolerance": flat.tolerance}
            columns[ON_CURVE] = flat.on_curve.astype(np.float64)
        labels = np.array([shape.label for shape in flat.shapes], object)
        source = Source(labels, self.name, skipped=skipped, unread=tuple(self.unread), **facts)
        finite = [(line, text) for line, text in self.long_numbers if math.isfinite(float(text))]
        misreadings = misreadings_of(finite, partial(error_at, self.name))
        vertices, counts = flat.paths.values, flat.paths.counts
        lines = Geometries.of_lines(vertices, counts, flat.owners, misreadings, columns)
        return Features.of(lines, source)


def rounded(size: float) -> float:
    """A rotation changes a width in its last digits. Rounded, equal widths are equal again."""
    return float(f"{size:.4g}")


@lru_cache(maxsize=1024)
def css_color(text: str) -> str | None:
    """As #rrggbb; "none" if it does not show; None if it is no plain sRGB, as a gradient is not."""
    try:
        color = require("tinycss2.color4", "cad", "reading colours").parse_color(text)
        if text == "none" or getattr(color, "alpha", 1) == 0:
            return "none"
        if getattr(color, "space", None) not in ("srgb", "hsl", "hwb"):
            return None
        channels = (round(255 * min(max(value, 0), 1)) for value in color.to("srgb").coordinates)
        return "#" + bytes(channels).hex()
    except (ArithmeticError, RecursionError):
        return None
