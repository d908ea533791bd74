"""SVG drawings, in their own user units."""

from collections import Counter

from sweep.formats.curves.flatten import flatten, reading, warn_of
from sweep.formats.curves.parts import Placed, place
from sweep.formats.svg.document import parse_document
from sweep.formats.svg.structure import Structure
from sweep.formats.svg.values import is_zero
from sweep.model.segments import Segments


def read_svg(data: bytes, name: str, tolerance: float | None) -> Segments:
    shapes: list[Placed] = []
    with reading(name):
        document = parse_document(data, name)
        skipped = Counter(document.skipped)
        for placed in place(Structure(document, name).root()):
            if "hidden" in placed.traits or placed.traits.get("visibility", "visible") != "visible":
                skipped["hidden elements"] += 1
            elif placed.part.skipped:
                skipped[placed.part.skipped] += 1
            else:
                shapes.append(placed)
        stroked = list(filter(_is_stroked, shapes)) or shapes
        skipped += Counter({"shapes with no stroke": len(shapes) - len(stroked)})
        segments = flatten(stroked, name, tolerance, ("layer", "stroke"), y_down=True)
    warn_of(skipped, name)
    return segments


def _is_stroked(shape: Placed) -> bool:
    traits = shape.traits
    return traits.get("stroke", "none") not in ("none", "transparent") and not any(
        is_zero(traits.get(measure, "1")) for measure in ("stroke-width", "stroke-opacity")
    )
