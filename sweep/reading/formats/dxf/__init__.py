"""DXF drawings: the model space, seen from above, in the drawing's own units."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from sweep.model.errors import InputError, require
from sweep.model.features import Features, Pen, Sheet, Z
from sweep.reading.formats.curves import Drawing, reading, rounded, shapes
from sweep.reading.formats.curves.shapes import Arc, Bezier, DrawingError, Shape
from sweep.reading.formats.dxf import document, entities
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
    with reading(name) as drawing, document.quietly():
        loaded = document.load(data)
        layers = document.Layers(loaded.document, layer)
        walk = _Walk(loaded, layers, name)
        lines = walk.draw(drawing, PLAN, layer)
        drawing.long_numbers = loaded.long_numbers
        papers = (block for block in loaded.document.blocks if block.block_record.is_any_paperspace)
        drawing.skipped["paper-space object"] = sum(len(one.query("* !VIEWPORT")) for one in papers)
        unit = document.millimetres_in(loaded.unit_code)
        patterns = document.dash_patterns(loaded.document)
        sheet = Sheet(
            pens=[_pen(shape.traits, patterns) for shape in lines],
            partial=partial,
            unit=float(unit) if unit else None,
            scale=(unit, unit) if unit else None,
            unit_code=loaded.unit_code if unit else 0,
            layer_colors=layers.colors,
            unplotted=frozenset(layers.unplotted),
        )
        flat, heights = drawing.flattened(lines, tolerance, sheet), np.zeros(0)
        if loaded.has_heights:
            # Seen from the side, a point's x is its height, however its planes and blocks lie.
            side = walk.draw(from_the_side := Drawing(name), SIDE, layer)
            if faults := from_the_side.unread.keys() - drawing.unread.keys():
                raise InputError(min(faults))
            heights = np.fromiter(_heights(side, iter(flat.added)), np.float64)
        attributes = {key: [shape.traits[key] for shape in lines] for key in ("layer", "color")}
        columns = {Z: heights} if heights.any() else {}
        return drawing.features(flat, columns, sheet=sheet, attributes=attributes)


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
                first, *others = {shape.transform.rounded(*point)[0] for point in step.controls}
                yield from [math.nan if others else first] * next(added)
            else:
                yield shape.transform.rounded(*step)[0]


class _Walk:
    """Finds the shape of every entity, in its place. What copies share is worked out once."""

    def __init__(self, loaded: document.Loaded, layers: document.Layers, name: str) -> None:
        self._loaded, self._layers, self._name = loaded, layers, name
        self._model = loaded.document.modelspace()
        self._originals: dict[object, list[Shape]] = {}
        shapes.refuse_expanding(self._model, self._parts_of)

    def draw(self, drawing: Drawing, view: View, layer: str | None) -> list[Shape]:
        found = list(self._visit(self._model, {}, view))
        names = dict.fromkeys(shape.traits["layer"] for shape in found)
        chosen = {name for name in names if layer is None or name.casefold() == layer.casefold()}
        if layer is not None and not chosen:
            choice = ", ".join(names) or "none"
            raise DrawingError(f'nothing is on the layer "{layer}"; choose from: {choice:.400}')
        for shape in found:
            # What a faulty insertion holds may be on any layer.
            if shape.traits["layer"] in chosen or shape.noun == "INSERT":
                drawing.add(shape)
        return drawing.shapes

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
            traits = self._layers.traits_of(known.dxf, outer)
            try:
                if kind in _NOUNS:
                    yield Shape(label, traits, noun=_NOUNS[kind])
                elif kind == "INSERT":
                    yield from self._copies(entity, label, traits, view)
                else:
                    transform, path = entities.outline(entity, view)
                    yield Shape(label, traits, transform, paths=[path] if path else [])
                continue
            except (DrawingError, ArithmeticError) as error:
                cause = shapes.cause_of(error)
            except (ValueError, TypeError, AttributeError, LookupError):
                # ezdxf loads an entity that lacks its values, and fails when they are asked for.
                cause = "it is incomplete or damaged; draw it again"
            yield Shape(label, traits | {"fault": f"{self._name}: {label}: {cause}"}, noun=kind)

    def _copies(self, entity: Any, label: str, traits: dict[str, str], view: View) -> list[Shape]:
        from ezdxf.xclip import XClip

        if (block := self._block(entity)) is None:
            raise DrawingError("its block is not in the file; bind or insert it")
        copies, inner = entities.insertion(entity, block.block.dxf.base_point, view)
        if (key := (block.name, inner, *traits.items())) not in self._originals:
            self._originals[key] = list(self._visit(block, traits, inner))
        found = [Shape(label, traits, noun="text") for a in entity.attribs if not a.is_invisible]
        windows = (shapes.ANY_WINDOW,) * XClip(entity).is_clipping_enabled
        for cell, place in copies.items():
            copy = Shape(label + cell * (len(copies) > 1), {}, place, windows)
            found += map(copy.holding, self._originals[key])
        return found


def _on_its_layer(unknown: Any) -> Any:
    """An entity that is blank but for the layer."""
    from ezdxf.entities.dxfgfx import DXFGraphic

    blank = DXFGraphic()
    with suppress(AttributeError, LookupError, ValueError):
        blank.dxf.layer = unknown.graphic_properties()["layer"]
    return blank
