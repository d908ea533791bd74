"""DXF drawings: the model space, seen from above, in the drawing's own units."""

from collections import Counter
from collections.abc import Mapping
from operator import attrgetter

from sweep.model.arrays import Values
from sweep.model.errors import require
from sweep.model.features import Deferred, Features, Pen, Sheet, Source, Z
from sweep.reading.formats.curves.flatten import Flattened
from sweep.reading.formats.curves.parts import DrawingError, Placed, place
from sweep.reading.formats.curves.reading import features_of, labels_of, reading, shown_shapes
from sweep.reading.formats.dxf.blocks import Blocks
from sweep.reading.formats.dxf.heights import Heights
from sweep.reading.formats.dxf.layers import Layers, dashed_types
from sweep.reading.formats.dxf.loading import load, quietly
from sweep.reading.formats.dxf.units import millimetres_in


def read_dxf(data: bytes, name: str, tolerance: float | None, layer: str | None) -> Features:
    require("ezdxf", "cad", "reading DXF")
    with reading(name), quietly():
        loaded = load(data, name)
        layers = Layers(loaded.document, layer)
        parts = every_part = list(place(Blocks(loaded, layers, name).model()))
        skipped = Counter[str]()
        if layer is not None:
            parts = _on_layer(parts, layer)
        shapes = shown_shapes(parts, _is_hidden, "hidden entities", skipped)
        skipped["entities in paper space"] = sum(
            entity.dxftype() != "VIEWPORT"
            for block in loaded.document.blocks
            if block.block_record.is_any_paperspace
            for entity in block
        )
        patterned = dashed_types(loaded.document)
        unit = millimetres_in(loaded.unit_code)
        sheet = Sheet(
            pens=[
                Pen(
                    traits["layer"],
                    traits["color"],
                    int(traits["weight"]) / 100 or None,
                    (1.0, 1.0) * (traits["type"] in patterned),
                )
                for traits in (shape.traits for shape in shapes)
            ],
            unit=float(unit) if unit else None,
            scale=(unit, unit) if unit else None,
            unit_code=loaded.unit_code if unit else 0,
            layer_colors=layers.colors(),
            unplotted=frozenset(layers.unplotted),
        )
        attributes = {key: [shape.traits[key] for shape in shapes] for key in ("layer", "color")}
        has_z = any("height" in shape.traits for shape in shapes)
        source = Source(labels_of(shapes), name, attributes, sheet=sheet, has_z=has_z)

        def z_column(flat: Flattened) -> Mapping[str, Values]:
            if not has_z:
                return {}
            read = set(map(id, shapes))
            heights = Heights(data, name, [id(part) in read for part in every_part], flat.fills)
            return Deferred({Z: heights}, attrgetter("values"))

        return features_of(shapes, source, tolerance, skipped, loaded.misreadings, z_column)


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
