"""DXF drawings: the model space, seen from above, in the drawing's own units."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from sweep.model.errors import InputError, require
from sweep.model.features import Features, Pen, Sheet
from sweep.reading.formats.curves import Drawing, reading, rounded, tolerance_for
from sweep.reading.formats.curves.flatten import OUT_OF_RANGE, flatten
from sweep.reading.formats.curves.shapes import (
    ANY_WINDOW,
    Arc,
    Bezier,
    DrawingError,
    Shape,
    refuse_expanding,
)
from sweep.reading.formats.dxf import entities
from sweep.reading.formats.dxf.document import (
    Layers,
    Loaded,
    dash_patterns,
    load,
    millimetres_in,
    quietly,
)
from sweep.reading.formats.dxf.entities import PLAN, SIDE, View

# The entities that hold no line by their nature.
_WITHOUT_LINES = {
    "text": "TEXT MTEXT ATTRIB RTEXT ARCALIGNEDTEXT",
    "fill": "HATCH SOLID TRACE",
    "image": "IMAGE OLEFRAME OLE2FRAME PDFUNDERLAY DWFUNDERLAY DGNUNDERLAY",
    "annotation": "DIMENSION ARC_DIMENSION LARGE_RADIAL_DIMENSION LEADER MLEADER MULTILEADER "
    "TOLERANCE ACAD_TABLE",
    "hidden object": "ATTDEF VIEWPORT LIGHT SUN WIPEOUT",
}
_NOUNS = {kind: noun for noun, kinds in _WITHOUT_LINES.items() for kind in kinds.split()}


def read_dxf(
    data: bytes, name: str, tolerance: float | None, layer: str | None, partial: bool
) -> Features:
    require("ezdxf", "cad", "reading DXF")
    with reading(name), quietly():
        loaded = load(data)
        layers = Layers(loaded.document, layer)
        walk = _Walk(loaded, layers, name)
        drawing = walk.drawing(PLAN, layer)
        shapes = drawing.shapes
        drawing.long_numbers = loaded.long_numbers
        drawing.skipped["paper-space object"] = sum(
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
        flat, z = flatten(shapes, tolerance_for(tolerance, sheet.unit)), None
        if any("height" in shape.traits for shape in shapes):
            # Seen from the side, a point's x is its height, however its planes and blocks lie.
            side = walk.drawing(SIDE, layer)
            if faults := side.unread.keys() - drawing.unread.keys():
                raise InputError(min(faults))
            z = np.fromiter(_heights(side.shapes, iter(flat.added)), np.float64)
        attributes = {key: [shape.traits[key] for shape in shapes] for key in ("layer", "color")}
        return drawing.features(flat, sheet, z, attributes=attributes)


def _pen(traits: Mapping[str, str], patterns: Mapping[str, Sequence[float]]) -> Pen:
    scale = float(traits["dash scale"])
    dashes = tuple(rounded(dash * scale) for dash in patterns.get(traits["type"], ()))
    return Pen(traits["layer"], traits["color"], int(traits["weight"]) / 100 or None, dashes)


def _heights(from_the_side: list[Shape], added: Iterator[int]) -> Iterator[float]:
    """Each vertex's Z. Inside a curve it is NaN, unless the curve is horizontal."""
    for shape in from_the_side:
        for step in shape.paths[0]:
            if isinstance(step, Arc):
                frame = shape.transform @ step.frame
                yield from [math.nan if frame.a or frame.c else float(frame.e)] * next(added)
            elif isinstance(step, Bezier):
                first, *others = {float(shape.transform(*point)[0]) for point in step.controls}
                yield from [math.nan if others else first] * next(added)
            else:
                yield float(shape.transform(*step)[0]) if "height" in shape.traits else 0.0


class _Walk:
    """Finds the shape of every entity, in its place. What copies share is worked out once."""

    def __init__(self, loaded: Loaded, layers: Layers, name: str) -> None:
        self._loaded, self._layers, self._name = loaded, layers, name
        self._originals: dict[object, list[Shape]] = {}
        refuse_expanding(loaded.model, self._parts_of)

    def drawing(self, view: View, layer: str | None) -> Drawing:
        shapes = list(self._visit(self._loaded.model, self._layers.outermost(), view))
        names = dict.fromkeys(shape.traits["layer"] for shape in shapes)
        chosen = {name for name in names if layer is None or name.casefold() == layer.casefold()}
        if layer is not None and not chosen:
            choice = ", ".join(names) or "none"
            raise DrawingError(f'nothing is on the layer "{layer}"; choose from: {choice:.400}')
        drawing = Drawing(self._name)
        for shape in shapes:
            # What a faulty insertion holds may be on any layer.
            if shape.traits["layer"] in chosen or shape.noun == "insertion":
                drawing.add(shape)
        return drawing

    def _block(self, insertion: Any) -> Any:
        block = self._loaded.document.blocks.get(insertion.dxf.get("name", ""))
        return None if block is None or block.block.is_xref else block

    def _parts_of(self, block: Any) -> Iterator[tuple[Any, int]]:
        for entity in block or ():
            if entity.dxftype() == "INSERT":
                yield self._block(entity), math.prod(entities.array_size(entity.dxf))
            else:
                yield None, 1

    def _visit(self, block: Any, outer: Mapping[str, str], view: View) -> Iterator[Shape]:
        for position, entity in enumerate(block, 1):
            kind = f"{entity.dxftype():.40}"
            label = f"{kind} {entity.dxf.handle if self._loaded.has_handles else position}"
            known = entity if entity.dxf.is_supported("layer") else _on_its_layer(entity)
            traits = self._layers.traits_of(known.dxf, outer, block is not self._loaded.model)
            try:
                yield from self._shapes_of(entity, label, traits, view)
                continue
            except DrawingError as error:
                cause = str(error)
            except ArithmeticError:
                cause = OUT_OF_RANGE
            except (ValueError, TypeError, AttributeError, LookupError):
                # ezdxf loads an entity that lacks its values, and fails when they are asked for.
                cause = "it is incomplete or damaged; draw it again"
            traits["fault"] = f"{self._name}: {label}: {cause}"
            yield Shape(label, traits, noun="insertion" if kind == "INSERT" else "fault")

    def _shapes_of(
        self, entity: Any, label: str, traits: dict[str, str], view: View
    ) -> list[Shape]:
        if (kind := entity.dxftype()) in _NOUNS:
            return [Shape(label, traits, noun=_NOUNS[kind])]
        if kind != "INSERT":
            transform, path = entities.outline(entity, view)
            traits |= _height(entity)
            return [Shape(label, traits, transform, paths=[path] if path else [])]
        from ezdxf.xclip import XClip

        if (block := self._block(entity)) is None:
            raise DrawingError("its block is not in the file; bind or insert it")
        traits |= _height(entity)
        copies, inner = entities.insertion(entity, block.block.dxf.base_point, view)
        if (key := (block.name, inner, *traits.items())) not in self._originals:
            self._originals[key] = list(self._visit(block, traits, inner))
        shapes = [
            Shape(label, traits, noun="text") for text in entity.attribs if not text.is_invisible
        ]
        windows = (ANY_WINDOW,) * XClip(entity).is_clipping_enabled
        for cell, place in copies.items():
            copy = Shape(label + cell * (len(copies) > 1), traits, place, windows)
            shapes += map(copy.copy_of, self._originals[key])
        return shapes


def _height(entity: Any) -> dict[str, str]:
    """As a trait, so that what is in an insertion inherits it."""
    return {"height": "yes"} if entities.has_height(entity) else {}


def _on_its_layer(unknown: Any) -> Any:
    """An entity that is blank but for the layer."""
    from ezdxf.entities.dxfgfx import DXFGraphic

    blank = DXFGraphic()
    with suppress(AttributeError, LookupError, ValueError):
        blank.dxf.layer = unknown.graphic_properties()["layer"]
    return blank
