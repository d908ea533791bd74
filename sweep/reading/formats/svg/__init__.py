"""SVG drawings, in their own user units."""

import math
import re
from collections import UserList
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Context, Decimal
from functools import cache, cached_property, lru_cache
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from sweep.model.arrays import Floats
from sweep.model.errors import InputError
from sweep.model.features import Features, Fill, Pen, Sheet
from sweep.reading.formats.curves import Drawing, css_color, reading, rounded, tolerance_for
from sweep.reading.formats.curves.flatten import Flattened, flatten
from sweep.reading.formats.curves.shapes import (
    IDENTITY,
    ONE,
    ZERO,
    DrawingError,
    Shape,
    refuse_expanding,
    shorten,
    translation,
)
from sweep.reading.formats.svg import geometry
from sweep.reading.formats.svg.document import (
    MARKERS,
    Document,
    applies,
    keyword,
    parse_document,
    top_level,
    traits_of,
)
from sweep.reading.formats.svg.geometry import SHAPES, Viewport, is_nothing


def read_svg(data: bytes, name: str, tolerance: float | None, partial: bool) -> Features:
    with reading(name):
        drawing = Drawing(name)
        document = parse_document(data, drawing)
        for shape in _Walk(document, name).shapes():
            drawing.add(shape)
        sheet, shown = _sheet_of(document.root), drawing.shapes
        stroked = list(filter(_is_stroked, shown))
        shapes = stroked or shown
        drawing.skipped["unstroked shape"] = len(shown) - len(shapes)
        for _ in filter(_has_markers, shown):
            drawing.add(Shape(noun="marker"))
        attributes = {
            "layer": [shape.traits.get("layer") for shape in shapes],
            "stroke": _colors(shapes, "stroke"),
        }
        if shapes and not stroked:
            attributes["fill"] = _colors(shapes, "fill", "black")
        colors = attributes.get("fill", attributes["stroke"])
        pens = [_pen(*pair, sheet, drawing) for pair in zip(shapes, colors, strict=True)]
        flat = flatten(shapes, tolerance_for(tolerance, sheet.unit))
        sheet = replace(sheet, pens=pens, fills=list(_fills(drawing, flat)), partial=partial)
        return drawing.features(flat, sheet, attributes=attributes, y_down=True)


# How shapes are painted


def _has_markers(shape: Shape) -> bool:
    return any(shape.traits.get(marker, "none") != "none" for marker in MARKERS)


def _is_stroked(shape: Shape) -> bool:
    stroke = _color(shape, "stroke") or "none"
    return not (
        stroke == "none"
        or css_color(stroke).transparent
        or any(is_nothing(shape.traits.get(key, "1")) for key in ("stroke-width", "stroke-opacity"))
    )


def _color(shape: Shape, paint: str, default: str | None = None) -> str | None:
    color = shape.traits.get(paint, default)
    return shape.traits.get("color", "black") if color == "currentcolor" else color


def _colors(shapes: Sequence[Shape], paint: str, default: str | None = None) -> list[str | None]:
    """A colour keeps its first spelling, so that red and #f00 are one value."""
    spellings: dict[str, str] = {}
    return [
        color and spellings.setdefault(css_color(color).hex or color, color)
        for color in (_color(shape, paint, default) for shape in shapes)
    ]


def _pen(shape: Shape, color: str | None, sheet: Sheet, drawing: Drawing) -> Pen:
    traits = shape.traits
    area = None if traits.get("vector-effect") == "non-scaling-stroke" else shape.transform.area
    style = traits.get("stroke-width", "1"), traits.get("stroke-dasharray", "none")
    width, dashes = _stroke(*style, area, sheet.scale[0] if sheet.scale else ONE)
    if dashes is None:
        drawing.unwritten["dash pattern"] += 1
    return Pen(traits.get("layer", ""), color or "", width, dashes or ())


@lru_cache(maxsize=256)
def _stroke(
    width: str, pattern: str, area: Decimal | None, unit: Decimal
) -> tuple[float | None, tuple[float, ...] | None]:
    """A pen's width and dashes; None for what depends on a font. `area` is its transform's."""
    scale = _PIXEL / (float(unit) or 1) if area is None else math.sqrt(abs(area))
    millimetres = None
    with suppress(DrawingError, ArithmeticError):
        millimetres = rounded(float(geometry.length(width, None)) * scale * float(unit))
    try:
        dashes = [
            rounded(float(dash) * scale) for dash in geometry.numbers(pattern.removeprefix("none"))
        ]
    except (DrawingError, ArithmeticError):
        return millimetres, None
    # An odd number of lengths is used twice over. With no gap, or a negative one, a line is solid.
    dashes *= 1 + len(dashes) % 2
    is_dashed = any(dashes[1::2]) and min(dashes) >= 0 and sum(dashes) < math.inf
    return millimetres, tuple(dashes) * is_dashed


def _fills(drawing: Drawing, lines: Flattened) -> Iterator[Fill]:
    features = {id(shape): number for number, shape in enumerate(lines.shapes)}
    for shape in drawing.shapes:
        traits, paint = shape.traits, _color(shape, "fill", "black") or "none"
        if paint == "none" or all(len(path) == 2 for path in shape.paths):
            continue
        if (color := css_color(paint)).transparent or is_nothing(traits.get("fill-opacity", "1")):
            continue
        feature = features.get(id(shape))
        rings = _Outline(shape, lines.tolerance) if feature is None else lines.paths_of(feature)
        if not color.hex or (shape.windows and flatten([shape], lines.tolerance).is_clipped(0)):
            drawing.unwritten["clipped or patterned fill"] += 1
        else:
            rule = "evenodd" if traits.get("fill-rule") == "evenodd" else "nonzero"
            yield Fill(feature, traits.get("layer", ""), color.hex, rule, rings)


class _Outline(UserList[Floats]):
    """The rings of a shape that is no line. Few runs need them, so they are made on first use."""

    def __init__(self, shape: Shape, tolerance: float) -> None:
        self._shape, self._tolerance = shape, tolerance

    @cached_property
    def data(self) -> list[Floats]:  # type: ignore[override]
        with reading(f"the fill {self._shape.label}"):
            return flatten([self._shape], self._tolerance).paths_of(0)


# The size of the page. It has no bearing on the coordinates that are read.

_PAGE = ("width", "height", "viewBox", "preserveAspectRatio")
_ABSOLUTE = ("mm", "cm", "in", "pt", "pc", "q")
_PIXELS_IN_AN_INCH, _MILLIMETRES_IN_AN_INCH = 96, Decimal("25.4")
_PIXEL = 25.4 / 96  # millimetres


def _sheet_of(root: Element) -> Sheet:
    """The origin of its millimetres is the page's bottom left corner."""
    width, height = (_side(root, key) for key in ("width", "height"))
    to_pixels = IDENTITY
    box = []
    with suppress(DrawingError):
        box = geometry.view_box(root)
    if box:
        # A side that is not given follows the other; with neither, a unit is a pixel.
        width = width or (height * box[2] / box[3] if height else box[2])
        height = height or width * box[3] / box[2]
        to_pixels = geometry.fit(root, box, width, height)
    stated = any(root.get(key, "").strip().lower().endswith(_ABSOLUTE) for key in _PAGE[:2])
    return Sheet(
        unit=(float(_millimetres(to_pixels.a)) or None) if stated else None,
        scale=(_millimetres(to_pixels.a), _millimetres(-to_pixels.d)),
        offset=(_millimetres(to_pixels.e), _millimetres(height - to_pixels.f)),
        page={key: root.attrib[key] for key in _PAGE if key in root.attrib},
    )


def _side(root: Element, key: str) -> Decimal:
    """In pixels; zero where it depends on the window."""
    try:
        return max(geometry.length(root.get(key, ""), None), ZERO)
    except DrawingError:
        return ZERO


def _millimetres(pixels: Decimal) -> Decimal:
    # Rounding off the last digits makes 1 mm exactly 1 again, after its conversion to pixels.
    rounded = Context(prec=15).plus(pixels * _MILLIMETRES_IN_AN_INCH / _PIXELS_IN_AN_INCH)
    return rounded if abs(pixels) > Decimal("1e-60") else ZERO


# Groups, layers and <use>

_HREF = "http://www.w3.org/1999/xlink}href"
_LINK = re.compile(r"""\s*url\(\s*["']?#([^"')\s]*)""")

_GROUPS = {"g", "a", "switch", "svg", "symbol", "use"}
_NOUNS = {"text": "text", "flowRoot": "text", "foreignObject": "text", "image": "image"}
# These elements draw nothing by themselves.
_UNDRAWN = {
    *("defs", "symbol", "style", "title", "desc", "metadata", "view", "cursor", "color-profile"),
    *("clipPath", "mask", "marker", "pattern", "filter", "linearGradient", "radialGradient"),
    *("font", "font-face", "script", "set", "animate", "animateTransform", "animateMotion"),
}


class _Walk:
    """Finds the shape of every element, in its place. What copies share is worked out once."""

    def __init__(self, document: Document, name: str) -> None:
        self._document, self._name = document, name
        self._ids = {element.get("id"): element for element in reversed(document.places)}
        self._layers = top_level(document.root)
        self._window, self._children = cache(geometry.clip_window), cache(self._children_of)
        self._outline = cache(geometry.outline)
        self._originals: dict[object, list[Shape]] = {}

    def shapes(self) -> Iterator[Shape]:
        root, viewport = self._document.root, Viewport()
        refuse_expanding(root, lambda element: ((child, 1) for child in self._children(element)))
        # A size such as 100vw matters only to percentages. Those are refused when they are met.
        with suppress(DrawingError):
            viewport = geometry.inner_viewport(root, root, viewport)
        return self._visit(root, None, Shape(), viewport)

    def _visit(
        self, element: Element, parent: Element | None, shape: Shape, size: Viewport
    ) -> Iterator[Shape]:
        tag, shape = element.tag, shape.having(traits_of(element, element in self._layers))
        shape = shape._replace(label=shorten(self._document.label(element)))
        if tag not in _GROUPS and tag not in SHAPES:
            yield shape._replace(noun=_NOUNS.get(tag, "unknown element"))
            return
        try:
            with reading(self._name, self._document.places[element][0]):
                shape, size = self._placed(element, parent, shape, size)
        except InputError as error:
            shape = shape.having({"fault": str(error)})
        if tag in SHAPES or (tag == "use" and not self._children(element)):
            yield shape
        elif tag == "use":
            (target,) = self._children(element)
            key = target, size, element.get("width"), element.get("height"), *shape.traits.items()
            if key not in self._originals:
                original = self._visit(target, element, Shape(traits=shape.traits), size)
                self._originals[key] = list(original)
            yield from map(shape.copy_of, self._originals[key])
        else:
            for child in self._children(element):
                yield from self._visit(child, element, shape, size)

    def _placed(
        self, element: Element, parent: Element | None, shape: Shape, size: Viewport
    ) -> tuple[Shape, Viewport]:
        """The element with its own geometry, and the viewport of what it holds."""
        shape = shape.moved(geometry.own_transform(element, size))
        if element.tag in SHAPES:
            shape = shape._replace(paths=self._outline(element, size))
        elif element.tag == "use":
            if not self._children(element):
                raise DrawingError("this <use> names no shape of the file; paste the shape in")
            shape = shape.moved(translation(*size.lengths(element, "x", "y")))
        elif element.tag in ("svg", "symbol") and parent is not None:
            sized = Element("", element.attrib | (parent.attrib if parent.tag == "use" else {}))
            shape = geometry.enter_view(shape, element, sized, size)
            size = geometry.inner_viewport(element, sized, size)
        for key in ("clip-path", "mask"):
            if keyword(element, key) not in ("", "none"):
                link = _LINK.match(element.attrib[key])
                shape = shape.clipped(self._window(self._ids.get(link[1]) if link else None, size))
        return shape, size

    def _children_of(self, element: Element) -> list[Element]:
        """Those that a viewer shows."""
        if element.tag == "use":
            file, _, anchor = element.get("href", element.get(_HREF, "")).strip().partition("#")
            return [] if file or (target := self._ids.get(unquote(anchor))) is None else [target]
        # Editors keep their settings in other namespaces.
        drawn = [child for child in element if "}" not in child.tag and child.tag not in _UNDRAWN]
        shown = list(filter(applies, drawn)) if element.tag in _GROUPS else []
        return shown[:1] if element.tag == "switch" else shown
