"""DXF drawings: the model space, seen from above, in the drawing's own units."""

from collections import Counter

from sweep.formats.curves.flatten import flatten, reading, warn_of
from sweep.formats.curves.parts import DrawingError, Placed, place
from sweep.formats.dxf.blocks import Blocks
from sweep.formats.dxf.loading import load, unescaped
from sweep.model.errors import require
from sweep.model.segments import Segments


def read_dxf(data: bytes, name: str, tolerance: float | None, layer: str | None) -> Segments:
    require("ezdxf", "cad", "reading DXF")
    skipped = Counter[str]()
    shapes = []
    with reading(name):
        document, entities = load(data)
        # Without $HANDSEED the file has no handles, and those that ezdxf invents mean nothing.
        everything = list(place(Blocks(document, b"$HANDSEED" in data).model(entities)))
        hidden = {
            unescaped(entry.dxf.get("name", "")).casefold()
            for entry in document.layers
            if entry.is_off() or entry.is_frozen()
        }
        for placed in everything if layer is None else _on_layer(everything, layer):
            if "hidden" in placed.traits or (layer is None and _layer(placed) in hidden):
                skipped["hidden entities"] += 1
            elif placed.part.skipped:
                skipped[placed.part.skipped] += 1
            else:
                shapes.append(placed)
        segments = flatten(shapes, name, tolerance, ("layer",))
    on_paper = sum(
        entity.dxftype() != "VIEWPORT"
        for block in document.blocks
        if block.block_record.is_any_paperspace
        for entity in block
    )
    warn_of(skipped + Counter({"entities in paper space": on_paper}), name)
    return segments


def _layer(placed: Placed) -> str:
    return placed.traits["layer"].casefold()


def _on_layer(everything: list[Placed], layer: str) -> list[Placed]:
    chosen = [placed for placed in everything if _layer(placed) == layer.casefold()]
    if not chosen:
        names = ", ".join(dict.fromkeys(placed.traits["layer"] for placed in everything))
        raise DrawingError(
            f'nothing is on the layer "{layer}"; choose from: {names or "none":.400}'
        )
    return chosen
