"""What both writers draw: paths with their pens, and the sheet that they lie on."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sweep.model.arrays import Floats, offsets_of
from sweep.model.errors import error_at, warn
from sweep.model.features import Sheet, Source
from sweep.model.messages import counted
from sweep.model.table import Table, as_text
from sweep.reading.formats.curves.colors import css_color, indexed_color
from sweep.writing.formats.drawing.joining import join

_FAR = 1e50  # millimetres; a larger size would overflow, and no real page has it
_INDEX = re.compile(r"[1-9][0-9]{0,2}")


class Pen(NamedTuple):
    layer: str  # empty: none
    color: str  # one of DXF's numbers, or a colour of CSS; empty: none
    width: float | None  # in millimetres

    @property
    def index_color(self) -> int | None:
        return int(self.color) if _INDEX.fullmatch(self.color) and int(self.color) < 256 else None

    @property
    def hex(self) -> str:
        """Black where the colour is not plain."""
        index = self.index_color
        return indexed_color(index) if index else css_color(self.color).hex or "#000000"


class Plot(NamedTuple):
    paths: list[tuple[Pen, Floats]]
    sources: list[Source]  # those that are drawn; the first sets the units and the page

    @property
    def sheet(self) -> Sheet:
        return self.sources[0].sheet or Sheet()


def plot_of(table: Table) -> Plot:
    sources = table.segments.sources
    features = table.features.values
    starts = offsets_of(np.array([len(source.labels) for source in sources]))
    drawn = [sources[n] for n in np.unique(np.searchsorted(starts, features, "right") - 1)]
    drawn = sorted(drawn or sources, key=lambda source: source.sheet is None)
    scale = drawn[0].sheet and drawn[0].sheet.scale
    if scale and not all(1 / _FAR < abs(float(side)) < _FAR for side in scale):
        raise error_at(drawn[0].name, None, "its page has no usable size; correct its viewBox")
    _warn_of_other_scales(drawn)
    for source in drawn:
        if source.sheet and (dashed := sum(bool(pen.dashes) for pen in source.sheet.pens)):
            warn(f"{source.name}: {counted(dashed, 'dashed line')} written as solid")
    numbers: dict[Pen, int] = {}
    pens = [numbers.setdefault(pen, len(numbers)) for source in sources for pen in _pens(source)]
    known = list(numbers)
    paths = join(table.shapes, features, np.array(pens, np.int64)[features])
    return Plot([(known[pen], vertices) for pen, vertices in paths], drawn)


def _pens(source: Source) -> list[Pen]:
    """Each feature's pen. A table or a map may have a layer and a colour among its attributes."""
    count = len(source.labels)

    def texts(*names: str) -> list[str]:
        found = (key for name in names for key in source.attributes if key.casefold() == name)
        key = next(found, None)
        return [""] * count if key is None else list(map(as_text, source.attributes[key]))

    # A rotation changes a width in its last digits. Rounded to six, equal widths are equal again.
    widths = [
        float(f"{width:.6g}") if width and 0 < width < _FAR else None
        for width in (source.sheet.widths if source.sheet else [None] * count)
    ]
    return list(map(Pen, texts("layer"), texts("stroke", "color"), widths))


def _warn_of_other_scales(sources: Sequence[Source]) -> None:
    first = sources[0]
    for other in sources[1:]:
        if first.sheet and other.sheet and not _alike(first, other):
            warn(
                f"{other.name} differs from {first.name} in its unit or the direction of y; "
                f"its coordinates were taken as they stand, and are drawn in those of {first.name}"
            )


def _alike(one: Source, other: Source) -> bool:
    scales = [source.sheet.scale for source in (one, other) if source.sheet and source.sheet.scale]
    same_unit = len(scales) < 2 or all(map(math.isclose, *scales))
    return same_unit and one.y_down == other.y_down
