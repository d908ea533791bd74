"""DXF drawings: the model space, seen from above, in the drawing's own units."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sweep.model.arrays import Floats
from sweep.model.errors import InputError, require
from sweep.model.features import Features, Pen, Sheet, Source
from sweep.reading.formats.curves import (
    Tally,
    labels_of,
    reading,
    rounded,
    tolerance_for,
)
from sweep.reading.formats.curves.shapes import Arc, Bezier, DrawingError, Placed, place
from sweep.reading.formats.dxf.document import (
    Layers,
    dash_patterns,
    load,
    millimetres_in,
    quietly,
)
from sweep.reading.formats.dxf.entities import SIDE, Blocks


def read_dxf(
    data: bytes, name: str, tolerance: float | None, layer: str | None, partial: bool
) -> Features:
    require("ezdxf", "cad", "reading DXF")
    with reading(name), quietly():
        loaded, tally = load(data, name), Tally(name)
        layers = Layers(loaded.document, layer)
        parts = list(place(Blocks(loaded, layers, name).model()))
        shapes = tally.shown(parts if layer is None else _on_layer(parts, layer), _is_hidden)
        tally.skipped["paper-space object"] = sum(
            entity.dxftype() != "VIEWPORT"
            for block in loaded.document.blocks
            if block.block_record.is_any_paperspace
            for entity in block
        )
        unit, patterns = millimetres_in(loaded.unit_code), dash_patterns(loaded.document)
        sheet = Sheet(
            pens=[_pen(shape.traits, patterns) for shape in shapes],
            partial=partial,
            unit=float(unit) if unit else None,
            scale=(unit, unit) if unit else None,
            unit_code=loaded.unit_code if unit else 0,
            layer_colors=layers.colors(),
            unplotted=frozenset(layers.unplotted),
        )
        tolerance = tolerance_for(tolerance, sheet.unit)
        flat, heights = tally.flattened(shapes, tolerance), None
        if any("height" in shape.traits for shape in shapes):
            read = set(map(id, shapes))
            heights = Heights(data, name, [id(part) in read for part in parts], flat.added)
        attributes = {key: [shape.traits[key] for shape in shapes] for key in ("layer", "color")}
        source = Source(labels_of(shapes), name, attributes, sheet=sheet)
        return tally.features(flat, source, tolerance, loaded.misreadings, heights)


def _pen(traits: Mapping[str, str], patterns: Mapping[str, Sequence[float]]) -> Pen:
    lengths = (
        rounded(dash * float(traits["dash scale"])) for dash in patterns.get(traits["type"], ())
    )
    return Pen(traits["layer"], traits["color"], int(traits["weight"]) / 100 or None, (*lengths,))


def _is_hidden(placed: Placed) -> bool:
    return "hidden" in placed.traits or bool(placed.traits["off"])


def _on_layer(parts: list[Placed], layer: str) -> list[Placed]:
    """A faulty insertion stays, since what it holds may be on any layer."""
    chosen = [
        placed
        for placed in parts
        if placed.traits["layer"].casefold() == layer.casefold() or "on any layer" in placed.traits
    ]
    if not chosen:
        names = ", ".join(dict.fromkeys(placed.traits["layer"] for placed in parts))
        raise DrawingError(
            f'nothing is on the layer "{layer}"; choose from: {names or "none":.400}'
        )
    return chosen


@dataclass
class Heights:
    """The Z of each vertex, from a second reading of the drawing, once a query asks for it.

    That reading views the drawing from the side, so that a point's x is its height. Planes, blocks
    and arrays then place heights by the same code that places everything else.
    """

    data: bytes
    name: str
    is_read: Sequence[bool]  # for each part that `place` gives
    added: Sequence[int]  # how many vertices flattening added to each curve

    @cached_property
    def values(self) -> Floats:
        with reading(self.name), quietly():
            loaded = load(self.data, self.name)
            blocks = Blocks(loaded, Layers(loaded.document, None), self.name)
            return np.fromiter(self._of(list(place(blocks.model(SIDE)))), np.float64)

    def __array__(self, dtype: object = None, copy: object = None) -> Floats:
        return self.values

    def _of(self, parts: list[Placed]) -> Iterator[float]:
        added = iter(self.added)
        # Only a faulty insertion can change the number of parts, and it ends the loop first.
        for shape, is_read in zip(parts, self.is_read, strict=False):
            if "fault" in shape.traits and (is_read or len(parts) != len(self.is_read)):
                raise InputError(shape.traits["fault"])
            for step in (step for path in shape.part.paths if is_read for step in path):
                if isinstance(step, tuple):
                    yield float(shape.transform(*step)[0])
                else:
                    yield from [_height_of_curve(shape, step)] * next(added)


def _height_of_curve(shape: Placed, curve: Arc | Bezier) -> float:
    """NaN unless the curve is horizontal."""
    if isinstance(curve, Arc):
        frame = shape.transform @ curve.frame
        return math.nan if frame.a or frame.c else float(frame.e)
    heights = {float(shape.transform(*control)[0]) for control in curve.controls}
    return heights.pop() if len(heights) == 1 else math.nan
