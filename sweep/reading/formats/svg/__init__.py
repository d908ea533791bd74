"""SVG drawings, in their own user units."""

from collections.abc import Sequence
from dataclasses import replace

from sweep.model.features import Features, Pen, Source
from sweep.reading.formats.curves.colors import css_color
from sweep.reading.formats.curves.parts import Placed, place
from sweep.reading.formats.curves.reading import features_of, labels_of, reading, shown_shapes
from sweep.reading.formats.svg.document import parse_document
from sweep.reading.formats.svg.page import dashes, line_width, sheet_of
from sweep.reading.formats.svg.structure import Structure
from sweep.reading.formats.svg.styles import MARKERS
from sweep.reading.formats.svg.values import is_nothing


def read_svg(data: bytes, name: str, tolerance: float | None) -> Features:
    with reading(name):
        document = parse_document(data, name)
        structure, skipped = Structure(document, name), document.skipped
        shown = shown_shapes(place(structure.root()), _is_hidden, "hidden elements", skipped)
        shapes = list(filter(_is_stroked, shown)) or shown
        skipped["shapes with no stroke"] = len(shown) - len(shapes)
        skipped["the markers of shapes"] = sum(map(_has_markers, shown))
        sheet = sheet_of(document.root)
        attributes = {
            "layer": [shape.traits.get("layer") for shape in shapes],
            "stroke": _colors(shapes, "stroke"),
        }
        if shapes and not any(map(_is_stroked, shapes)):
            attributes["fill"] = _colors(shapes, "fill", "black")
        colors = attributes.get("fill", attributes["stroke"])
        pens = [
            Pen(shape.traits.get("layer", ""), color or "", line_width(shape, sheet), dashes(shape))
            for shape, color in zip(shapes, colors, strict=True)
        ]
        sheet = replace(sheet, pens=pens)
        source = Source(labels_of(shapes), name, attributes, y_down=True, sheet=sheet)
        return features_of(shapes, source, tolerance, skipped, structure.misreadings)


def _is_hidden(placed: Placed) -> bool:
    return "hidden" in placed.traits or placed.traits.get("visibility") in ("hidden", "collapse")


def _has_markers(shape: Placed) -> bool:
    return any(shape.traits.get(marker, "none") != "none" for marker in MARKERS)


def _is_stroked(shape: Placed) -> bool:
    stroke = _color(shape, "stroke") or "none"
    return not (
        stroke == "none"
        or css_color(stroke).transparent
        or any(is_nothing(shape.traits.get(key, "1")) for key in ("stroke-width", "stroke-opacity"))
    )


def _color(shape: Placed, paint: str, default: str | None = None) -> str | None:
    color = shape.traits.get(paint, default)
    return shape.traits.get("color", "black") if color == "currentcolor" else color


def _colors(shapes: Sequence[Placed], paint: str, default: str | None = None) -> list[str | None]:
    """A colour keeps its first spelling, so that red and #f00 are one value."""
    spellings: dict[str, str] = {}
    return [
        color and spellings.setdefault(css_color(color).hex or color, color)
        for color in (_color(shape, paint, default) for shape in shapes)
    ]
