"""SVG drawings, in their own user units."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Context, Decimal
from functools import cache, lru_cache, partial
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from sweep.model.arrays import Floats
from sweep.model.features import Features, Fill, Pen, Sheet
from sweep.reading.formats.curves import Drawing, css_color, reading, rounded, shapes
from sweep.reading.formats.curves.flatten import Flattened, flatten
from sweep.reading.formats.curves.shapes import IDENTITY, ZERO, DrawingError, Shape
from sweep.reading.formats.svg import document, geometry
from sweep.reading.formats.svg.geometry import SHAPES, Viewport, is_nothing, keyword


def read_svg(data: bytes, name: str, tolerance: float | None, partial: bool) -> Features:
    with reading(name) as drawing:
        root, places = document.parse(data, drawing)
        for shape in _Walk(root, places, name).shapes():
            drawing.add(shape)
        for shape in drawing.shapes:
            if any(shape.traits.get(marker, "none") != "none" for marker in document.MARKERS):
                drawing.add(Shape(noun="marker"))
        stroked = [shape for shape in drawing.shapes if _shows(shape, "stroke")]
        lines, sheet = stroked or drawing.shapes, _sheet_of(root)
        drawing.skipped["unstroked shape"] = len(drawing.shapes) - len(lines)
        attributes = {"layer": [shape.traits.get("layer") for shape in lines]}
        attributes["stroke"] = colors = _colors(lines, "stroke")
        if lines and not stroked:
            attributes["fill"] = colors = _colors(lines, "fill")
        pens = [_pen(*pair, sheet, drawing) for pair in zip(lines, colors, strict=True)]
        flat = drawing.flattened(lines, tolerance, sheet)
        sheet = replace(sheet, pens=pens, fills=list(_fills(drawing, flat)), partial=partial)
        return drawing.features(flat, {}, sheet=sheet, attributes=attributes, y_down=True)


# How shapes are painted. A *paint* is "stroke" or "fill".


def _color(shape: Shape, paint: str) -> str | None:
    color = shape.traits.get(paint, "black" if paint == "fill" else None)
    return shape.traits.get("color", "black") if color == "currentcolor" else color


def _shows(shape: Shape, paint: str) -> bool:
    amounts = filter(None, map(shape.traits.get, (f"{paint}-width", f"{paint}-opacity")))
    return css_color(_color(shape, paint) or "none") != "none" and not any(map(is_nothing, amounts))


def _colors(lines: Sequence[Shape], paint: str) -> list[str | None]:
    """A colour keeps its first spelling, so that red and #f00 are one value."""
    spellings: dict[str, str] = {}
    colors = (_color(shape, paint) for shape in lines)
    return [color and spellings.setdefault(css_color(color) or color, color) for color in colors]


def _pen(shape: Shape, color: str | None, sheet: Sheet, drawing: Drawing) -> Pen:
    traits = shape.traits
    area = None if traits.get("vector-effect") == "non-scaling-stroke" else shape.transform.area
    style = traits.get("stroke-width", "1"), traits.get("stroke-dasharray", "none")
    width, dashes = _stroke(*style, area, float(sheet.scale[0]) if sheet.scale else 1.0)
    drawing.unwritten["dash pattern"] += dashes is None
    return Pen(traits.get("layer", ""), color or "", width, dashes or ())


@lru_cache(maxsize=256)
def _stroke(width: str, pattern: str, area: Decimal | None, unit: float) -> tuple[Any, Any]:
    """A pen's width and dashes; None for what depends on a font. `area` is its transform's."""
    scale = 25.4 / 96 / (unit or 1) if area is None else math.sqrt(abs(area))
    millimetres = dashes = None
    with suppress(DrawingError, ArithmeticError):
        millimetres = rounded(float(geometry.length(width, None)) * scale * unit)
    with suppress(DrawingError, ArithmeticError):
        sizes = [float(size) * scale for size in geometry.numbers(pattern.removeprefix("none"))]
        # An odd number of lengths is used twice. With no gap, or a negative one, a line is solid.
        dashes = tuple(map(rounded, sizes)) * (1 + len(sizes) % 2)
        dashes *= any(dashes[1::2]) and min(dashes) >= 0 and sum(dashes) < math.inf
    return millimetres, dashes


def _fills(drawing: Drawing, lines: Flattened) -> Iterator[Fill]:
    features = {id(shape): number for number, shape in enumerate(lines.shapes)}
    for shape in drawing.shapes:
        if all(len(path) == 2 for path in shape.paths) or not _shows(shape, "fill"):
            continue
        traits, feature = shape.traits, features.get(id(shape))
        color = css_color(_color(shape, "fill") or "")
        if not color or (shape.windows and flatten([shape], lines.tolerance).is_clipped(0)):
            drawing.unwritten["clipped or patterned fill"] += 1
            continue
        rule = "evenodd" if traits.get("fill-rule") == "evenodd" else "nonzero"
        alone = partial(_rings, shape, lines.tolerance, drawing.name)
        rings = alone if feature is None else partial(lines.paths_of, feature)
        yield Fill(feature, traits.get("layer", ""), color, rule, rings)


def _rings(shape: Shape, tolerance: float, name: str) -> list[Floats]:
    with reading(name):
        return flatten([shape], tolerance).paths_of(0)


# The size of the page. It has no bearing on the coordinates that are read.

_PAGE = ("width", "height", "viewBox", "preserveAspectRatio")
_ABSOLUTE = ("mm", "cm", "in", "pt", "pc", "q")


def _sheet_of(root: Element) -> Sheet:
    """The origin of its millimetres is the page's bottom left corner."""
    width, height = (max(side or ZERO, ZERO) for side in Viewport().sides(root))
    to_pixels = IDENTITY
    if box := geometry.view_box(root):
        # A side that is not given follows the other; with neither, a unit is a pixel.
        width = width or (height * box[2] / box[3] if height else box[2])
        height = height or width * box[3] / box[2]
        to_pixels = geometry.fit(root, box, width, height)
    stated = any(keyword(root, key).endswith(_ABSOLUTE) for key in ("width", "height"))
    return Sheet(
        unit=(float(_millimetres(to_pixels.a)) or None) if stated else None,
        scale=(_millimetres(to_pixels.a), _millimetres(-to_pixels.d)),
        offset=(_millimetres(to_pixels.e), _millimetres(height - to_pixels.f)),
        page={key: root.attrib[key] for key in _PAGE if key in root.attrib},
    )


def _millimetres(pixels: Decimal) -> Decimal:
    # Rounding off the last digits makes 1 mm exactly 1 again, after its conversion to pixels.
    rounded = Context(prec=15).plus(pixels * Decimal("25.4") / 96)
    return rounded if abs(pixels) > Decimal("1e-60") else ZERO


# Groups, layers and <use>

_HREF = "http://www.w3.org/1999/xlink}href"
_LINK = re.compile(r"""\s*url\(\s*["']?#([^"')\s]*)""")
_ILLUSTRATOR = "http://ns.adobe.com/AdobeIllustrator/10.0/}extraneous"

_GROUPS = {"g", "a", "switch", "svg", "symbol", "use"}
_NOUNS = {"text": "text", "flowRoot": "text", "foreignObject": "text", "image": "image"}
_NOUNS |= dict.fromkeys(("script", "set", "animate", "animateTransform"), "animation")
# These elements draw nothing by themselves.
_UNDRAWN = {"defs", "symbol", "style", "title", "desc", "metadata", "view", "cursor", "font"}
_UNDRAWN |= {"clipPath", "mask", "marker", "pattern", "filter", "linearGradient", "radialGradient"}


class _Walk:
    """Finds the shape of every element, in its place. What copies share is worked out once."""

    def __init__(self, root: Element, places: document.Places, name: str) -> None:
        self._root, self._places, self._name = root, places, name
        self._ids = {element.get("id"): element for element in reversed(places)}
        # Illustrator wraps the layers of a file that it can edit again in a switch and a group.
        wrappers = (group for group in root.iterfind("switch/g") if _ILLUSTRATOR in group.attrib)
        self._top_level = set(next(wrappers, root))
        self._window, self._children = cache(geometry.clip_window), cache(self._children_of)
        self._outline, self._original = cache(geometry.outline), cache(self._original_of)

    def shapes(self) -> Iterator[Shape]:
        shapes.refuse_expanding(self._root, lambda one: ((part, 1) for part in self._children(one)))
        return self._visit(self._root, Shape(), Viewport())

    def _visit(self, element: Element, outer: Shape, size: Viewport, *use: str) -> Iterator[Shape]:
        """`use` is the width and height that a <use> gives the element."""
        tag, (line, label) = element.tag, self._places[element]
        traits = document.traits_of(element, element in self._top_level)
        own = Shape(label, traits, noun=_NOUNS.get(tag, "unknown element"))
        try:
            if tag in _GROUPS or tag in SHAPES:
                own, size = self._placed(element, Shape(label, traits), size, use)
        except (DrawingError, ArithmeticError) as error:
            traits["fault"] = f"{self._name}, line {line}: {shapes.cause_of(error)}"
        if tag == "use" and (targets := self._children(element)):
            sides = element.get("width", ""), element.get("height", "")
            yield from map(outer.holding(own).holding, self._original(*targets, size, *sides))
        elif tag in _GROUPS and tag != "use":
            group = outer.holding(own._replace(label=""))
            for child in self._children(element):
                yield from self._visit(child, group, size)
        else:
            yield outer.holding(own)

    def _original_of(self, element: Element, size: Viewport, *use: str) -> list[Shape]:
        return list(self._visit(element, Shape(), size, *use))

    def _placed(
        self, element: Element, shape: Shape, size: Viewport, sides: Sequence[str]
    ) -> tuple[Shape, Viewport]:
        """The element with its own geometry, and the viewport of what it holds."""
        paths = self._outline(element, size) if element.tag in SHAPES else []
        shape = shape._replace(transform=geometry.own_transform(element, size), paths=paths)
        if element.tag == "use":
            if not self._children(element):
                raise DrawingError("this <use> names no shape of the file; paste the shape in")
            shape = shape.holding(Shape(transform=size.corner(element)))
        elif element.tag in ("svg", "symbol"):
            inner = size.sides(element, *sides)
            if element is not self._root:
                shape = shape.holding(geometry.inner_view(element, size, inner))
            size = Viewport(*geometry.view_box(element)[2:] or inner)
        for key in ("clip-path", "mask"):
            if keyword(element, key) not in ("", "none"):
                link = _LINK.match(element.attrib[key])
                window = self._window(self._ids.get(link[1]) if link else None, size)
                shape = shape._replace(windows=(*shape.windows, shape.transform @ window))
        return shape, size

    def _children_of(self, element: Element) -> list[Element]:
        """Those that a viewer shows, if it is in English and has no extensions."""
        if element.tag == "use":
            file, _, anchor = element.get("href", element.get(_HREF, "")).strip().partition("#")
            return [] if file or (target := self._ids.get(unquote(anchor))) is None else [target]
        shown = [
            child
            for child in (element if element.tag in _GROUPS else ())
            # Editors keep their settings in other namespaces.
            if "}" not in child.tag and child.tag not in _UNDRAWN
            if "requiredExtensions" not in child.attrib
            if re.search(r"(?i)(?:^|,)\s*en\b", child.get("systemLanguage", "en"))
        ]
        return shown[:1] if element.tag == "switch" else shown
