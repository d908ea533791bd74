"""SVG drawings, in their own user units."""

import math
import re
from collections import UserList
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Context, Decimal
from functools import cached_property, lru_cache
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from sweep.model.arrays import Floats
from sweep.model.errors import InputError
from sweep.model.features import Features, Fill, Pen, Sheet, Source
from sweep.model.numbers import Misreadings
from sweep.reading.formats.curves import (
    Tally,
    css_color,
    is_clipped,
    labels_of,
    note_whole_numbers,
    reading,
    rounded,
    tolerance_for,
)
from sweep.reading.formats.curves.flatten import Flattened, flatten
from sweep.reading.formats.curves.shapes import (
    ANY_WINDOW,
    IDENTITY,
    ONE,
    ZERO,
    DrawingError,
    Part,
    Placed,
    Transform,
    place,
    refuse_deep,
    refuse_large,
    refuse_rebuilding,
    shorten,
    translation,
)
from sweep.reading.formats.svg.document import (
    MARKERS,
    Document,
    applies,
    keyword,
    parse_document,
    top_level,
    traits_of,
)
from sweep.reading.formats.svg.geometry import (
    SHAPES,
    Viewport,
    clip_window,
    depends_on_viewport,
    fit,
    inner_view,
    inner_viewport,
    is_nothing,
    length,
    long_whole_numbers,
    numbers,
    outline,
    own_transform,
    view_box,
)


def read_svg(data: bytes, name: str, tolerance: float | None, partial: bool) -> Features:
    with reading(name):
        tally = Tally(name)
        document = parse_document(data, tally)
        structure, sheet = Structure(document, name), _sheet_of(document.root)
        shown = tally.shown(place(structure.root()), _is_hidden)
        stroked = list(filter(_is_stroked, shown))
        shapes = stroked or shown
        tally.skipped["unstroked shape"] = len(shown) - len(shapes)
        tally.skipped["marker"] = tally.unwritten["marker"] = sum(map(_has_markers, shown))
        attributes = {
            "layer": [shape.traits.get("layer") for shape in shapes],
            "stroke": _colors(shapes, "stroke"),
        }
        if shapes and not stroked:
            attributes["fill"] = _colors(shapes, "fill", "black")
        colors = attributes.get("fill", attributes["stroke"])
        pens = [_pen(*pair, sheet, tally) for pair in zip(shapes, colors, strict=True)]
        tolerance = tolerance_for(tolerance, sheet.unit)
        flat = tally.flattened(shapes, tolerance)
        fills = list(_fills(shown, shapes, flat, tolerance, tally))
        sheet = replace(sheet, pens=pens, fills=fills, partial=partial)
        source = Source(labels_of(shapes), name, attributes, y_down=True, sheet=sheet)
        return tally.features(flat, source, tolerance, structure.misreadings)


# How shapes are painted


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


def _pen(shape: Placed, color: str | None, sheet: Sheet, tally: Tally) -> Pen:
    traits = shape.traits
    area = None if traits.get("vector-effect") == "non-scaling-stroke" else shape.transform.area
    style = traits.get("stroke-width", "1"), traits.get("stroke-dasharray", "none")
    width, dashes = _stroke(*style, area, sheet.scale[0] if sheet.scale else ONE)
    if dashes is None:
        tally.unwritten["dash pattern"] += 1
    return Pen(traits.get("layer", ""), color or "", width, dashes or ())


@lru_cache(maxsize=256)
def _stroke(
    width: str, pattern: str, area: Decimal | None, unit: Decimal
) -> tuple[float | None, tuple[float, ...] | None]:
    """A pen's width and dashes; None for what depends on a font. `area` is its transform's."""
    scale = _PIXEL / (float(unit) or 1) if area is None else math.sqrt(abs(area))
    millimetres = None
    with suppress(DrawingError, ArithmeticError):
        millimetres = rounded(float(length(width, None)) * scale * float(unit))
    try:
        dashes = [rounded(float(dash) * scale) for dash in numbers(pattern.removeprefix("none"))]
    except (DrawingError, ArithmeticError):
        return millimetres, None
    # An odd number of lengths is used twice over. With no gap, or a negative one, a line is solid.
    dashes *= 1 + len(dashes) % 2
    is_dashed = any(dashes[1::2]) and min(dashes) >= 0 and sum(dashes) < math.inf
    return millimetres, tuple(dashes) * is_dashed


def _fills(
    shown: list[Placed], shapes: list[Placed], flat: Flattened, tolerance: float, tally: Tally
) -> Iterator[Fill]:
    features = {id(shape): number for number, shape in enumerate(shapes)}
    for shape in shown:
        traits, paint = shape.traits, _color(shape, "fill", "black") or "none"
        if paint == "none" or all(len(path) == 2 for path in shape.part.paths):
            continue
        if (color := css_color(paint)).transparent or is_nothing(traits.get("fill-opacity", "1")):
            continue
        feature = features.get(id(shape))
        rings = _Outline(shape, tolerance) if feature is None else flat.paths_of(feature)
        if not color.hex or (feature is None and is_clipped(shape, rings, tolerance)):
            tally.unwritten["clipped or patterned fill"] += 1
        else:
            rule = "evenodd" if traits.get("fill-rule") == "evenodd" else "nonzero"
            yield Fill(feature, traits.get("layer", ""), color.hex, rule, rings)


class _Outline(UserList[Floats]):
    """The rings of a shape that is no line. Few runs need them, so they are made on first use."""

    def __init__(self, shape: Placed, tolerance: float) -> None:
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
    if box := _view_box(root):
        # A side that is not given follows the other; with neither, a unit is a pixel.
        width = width or (height * box[2] / box[3] if height else box[2])
        height = height or width * box[3] / box[2]
        to_pixels = fit(root, box, width, height)
    stated = any(root.get(key, "").strip().lower().endswith(_ABSOLUTE) for key in _PAGE[:2])
    return Sheet(
        unit=(float(_millimetres(to_pixels.a)) or None) if stated else None,
        scale=(_millimetres(to_pixels.a), _millimetres(-to_pixels.d)),
        offset=(_millimetres(to_pixels.e), _millimetres(height - to_pixels.f)),
        page={key: root.attrib[key] for key in _PAGE if key in root.attrib},
    )


def _view_box(root: Element) -> list[Decimal]:
    try:
        return view_box(root)
    except DrawingError:
        return []


def _side(root: Element, key: str) -> Decimal:
    """In pixels; zero where it depends on the window."""
    try:
        return max(length(root.get(key, ""), None), ZERO)
    except DrawingError:
        return ZERO


def _millimetres(pixels: Decimal) -> Decimal:
    # Rounding off the last digits makes 1 mm exactly 1 again, after its conversion to pixels.
    rounded = Context(prec=15).plus(pixels * _MILLIMETRES_IN_AN_INCH / _PIXELS_IN_AN_INCH)
    return rounded if abs(pixels) > Decimal("1e-60") else ZERO


# Groups, layers and <use>: from the XML tree to a tree of parts

_XLINK = "http://www.w3.org/1999/xlink}"
_LINK = re.compile(r"""url\(\s*["']?#([^"')\s]*)["']?\s*\)""")

_SKIPPED = {
    "text": "text",
    "flowRoot": "text",
    "image": "image",
    "foreignObject": "embedded page",
}
_DRAWN = {*SHAPES, *_SKIPPED, "g", "a", "switch", "svg", "use"}

# These elements draw nothing by themselves.
_UNDRAWN = {
    *("defs", "symbol", "style", "title", "desc", "metadata", "view", "cursor", "color-profile"),
    *("clipPath", "mask", "marker", "pattern", "filter", "linearGradient", "radialGradient"),
    *("font", "font-face", "script", "set", "animate", "animateTransform", "animateMotion"),
}


class Structure:
    """Builds each element's part once for each size of viewport that it is used in."""

    def __init__(self, document: Document, name: str) -> None:
        self.misreadings: Misreadings = {}
        self._document, self._name = document, name
        self._ids = {element.get("id"): element for element in reversed(document.places)}
        self._top_level = top_level(document.root)
        self._parts: dict[tuple[Element, Viewport | None], Part] = {}
        self._contents: dict[tuple[Element, Viewport], Part] = {}
        self._open: set[Element] = set()
        self._visits = 0

    def root(self) -> Part:
        root = self._document.root
        try:
            viewport = inner_viewport(root, root, Viewport())
        except DrawingError:
            # A size such as 100vw matters only to percentages. Those are refused when they are met.
            viewport = Viewport()
        transform = own_transform(root, viewport)
        part = Part(transform=transform, children=[self._content(root, viewport)])
        return self._dressed(part, root, viewport)

    def _part(self, element: Element, viewport: Viewport) -> Part:
        fixed = element.tag in SHAPES and not depends_on_viewport(element)
        key = element, None if fixed else viewport
        if key not in self._parts:
            with reading(self._name, self._document.places[element][0]):
                if element in self._open:
                    raise DrawingError("this element uses itself; remove the <use> inside it")
                self._open.add(element)
                refuse_deep(len(self._open))
                refuse_rebuilding(len(self._parts) - len(self._document.places))
                self._parts[key] = self._build(element, viewport)
                self._open.remove(element)
        return self._parts[key]

    def _build(self, element: Element, viewport: Viewport) -> Part:
        tag = element.tag
        label = shorten(self._document.label(element))
        target = self._target(element) if tag == "use" else element
        if tag in _SKIPPED or tag not in _DRAWN:
            is_blank = tag == "text" and not "".join(element.itertext()).strip()
            noun = "empty shape" if is_blank else _SKIPPED.get(tag, "unknown element")
            return Part(label, self._traits(element), skipped=noun)
        # A fault in the element's numbers is kept for later, since it is no error if it is hidden.
        try:
            with reading(self._name, self._document.places[element][0]):
                if target is None:
                    raise DrawingError("this <use> names no shape of the file; paste the shape in")
                part, inner = self._geometry(element, target, viewport)
        except InputError as error:
            traits = self._traits(element) | {"fault": str(error)}
            # A shape inside a group that is not visible may be visible again.
            inside = [] if tag in SHAPES or tag == "use" else self._children(element, viewport)
            return Part(label, traits, children=inside, skipped="" if inside else "fault")
        if tag in SHAPES:
            part.label, part.skipped = label, "" if part.paths else "empty shape"
        elif tag != "use":
            part = replace(part, children=self._children(element, inner))
        elif target.tag in ("symbol", "svg"):
            (view,) = part.children
            view = replace(view, children=[self._content(target, inner)])
            part = replace(part, label=label, children=[self._dressed(view, target, viewport)])
        else:
            part = replace(part, label=label, children=[self._part(target, viewport)])
        return self._dressed(part, element, viewport)

    def _geometry(
        self, element: Element, target: Element, viewport: Viewport
    ) -> tuple[Part, Viewport]:
        """The element without its children, and the viewport that it gives them."""
        place = f"{self._name}, line {self._document.places[element][0]}"
        note_whole_numbers(long_whole_numbers(element), place, self.misreadings)
        if element.tag == "svg":
            return inner_view(element, element, viewport)
        transform = own_transform(element, viewport)
        if element.tag in SHAPES:
            return Part(transform=transform, paths=outline(element, viewport)), viewport
        if element.tag != "use":
            return Part(transform=transform), viewport
        transform @= translation(*viewport.lengths(element, "x", "y"))
        if target.tag not in ("symbol", "svg"):
            return Part(transform=transform), viewport
        view, inner = inner_view(target, Element("", target.attrib | element.attrib), viewport)
        return Part(transform=transform, children=[view]), inner

    def _dressed(self, part: Part, element: Element, viewport: Viewport) -> Part:
        """With the element's traits, its clip and its mask."""
        part.traits = {**self._traits(element), **part.traits}
        for key in ("clip-path", "mask"):
            if key in element.attrib and keyword(element, key) not in ("", "none"):
                part.windows = (
                    *part.windows,
                    part.transform @ self._window(element, key, viewport),
                )
        return part

    def _window(self, element: Element, key: str, viewport: Viewport) -> Transform:
        link = _LINK.fullmatch(element.attrib[key].strip())
        clip = self._ids.get(link[1]) if link else None
        if clip is None or clip.tag != "clipPath" or len(clip) != 1 or clip[0].tag not in SHAPES:
            return ANY_WINDOW
        return clip_window(clip, self._part(clip[0], viewport))

    def _target(self, use: Element) -> Element | None:
        link = use.get("href", use.get(_XLINK + "href", "")).strip()
        target = self._ids.get(unquote(link[1:])) if link.startswith("#") else None
        return target if target is not None and target.tag in {*_DRAWN, "symbol"} else None

    def _content(self, element: Element, viewport: Viewport) -> Part:
        if (element, viewport) not in self._contents:
            self._contents[element, viewport] = Part(children=self._children(element, viewport))
        return self._contents[element, viewport]

    def _children(self, element: Element, viewport: Viewport) -> list[Part]:
        self._visits += len(element)
        refuse_large(self._visits)
        parts, chosen = [], False
        for child in element:
            # Editors keep their settings in other namespaces, and in extensions.
            foreign = "}" in child.tag and child.tag.rpartition("}")[2] not in SHAPES
            extension = child.tag == "foreignObject" and "requiredExtensions" in child.attrib
            if foreign or extension or child.tag in _UNDRAWN:
                continue
            if applies(child) and not chosen:
                parts.append(self._part(child, viewport))
                chosen = element.tag == "switch" and child.tag in _DRAWN
            else:
                parts.append(Part(skipped="unchosen alternative"))
        return parts

    def _traits(self, element: Element) -> dict[str, str]:
        return traits_of(element, element in self._top_level)
