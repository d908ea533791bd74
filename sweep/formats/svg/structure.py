"""Groups, layers and <use>: from the XML tree to a tree of parts."""

from xml.etree.ElementTree import Element

from sweep.formats.curves.flatten import reading
from sweep.formats.curves.parts import DrawingError, Part, refuse_deep, shorten
from sweep.formats.curves.transform import translation
from sweep.formats.svg import elements
from sweep.formats.svg.document import Document
from sweep.formats.svg.elements import SHAPES, Viewport
from sweep.formats.svg.styles import INHERITED
from sweep.formats.svg.values import is_zero

_INKSCAPE = "http://www.inkscape.org/namespaces/inkscape}"
_ILLUSTRATOR = "http://ns.adobe.com/AdobeIllustrator/10.0/}"
_XLINK = "http://www.w3.org/1999/xlink}"

_SKIPPED = {
    "text": "text",
    "flowRoot": "text",
    "image": "images",
    "foreignObject": "embedded pages",
}
_DRAWN = {*SHAPES, *_SKIPPED, "g", "a", "switch", "svg", "use"}


def _artwork(root: Element) -> Element:
    """Illustrator wraps the layers of a file that it can edit again in a switch and a group."""
    wrappers = (g for g in root.iterfind("switch/g") if _ILLUSTRATOR + "extraneous" in g.attrib)
    return next(wrappers, root)


class Structure:
    """Builds each element's part once, however often it is used."""

    def __init__(self, document: Document, name: str) -> None:
        self._document, self._name = document, name
        self._ids = {element.get("id"): element for element in reversed(document.places)}
        self._top_level = set(_artwork(document.root))
        self._parts: dict[Element, Part] = {}
        self._contents: dict[Element, Part] = {}
        self._open: set[Element] = set()

    def root(self) -> Part:
        root = self._document.root
        try:
            viewport = elements.inner_viewport(root, root, Viewport())
        except DrawingError:
            # A size such as 100vw matters only to a percentage, which is refused where it stands.
            viewport = Viewport()
        transform = elements.own_transform(root, viewport)
        return Part("", self._traits(root), transform, children=[self._content(root, viewport)])

    def _part(self, element: Element, viewport: Viewport) -> Part:
        if element not in self._parts:
            with reading(self._name, self._document.places[element][0]):
                if element in self._open:
                    raise DrawingError("this element uses itself; remove the <use> inside it")
                self._open.add(element)
                refuse_deep(len(self._open))
                self._parts[element] = self._build(element, viewport)
                self._open.remove(element)
        return self._parts[element]

    def _build(self, element: Element, viewport: Viewport) -> Part:
        traits, label = self._traits(element), shorten(self._document.label(element))
        if element.tag in _SKIPPED:
            return Part(label, traits, skipped=_SKIPPED[element.tag])
        transform = elements.own_transform(element, viewport)
        if element.tag in SHAPES:
            return Part(label, traits, transform, elements.outline(element, viewport))
        if element.tag == "svg":
            return self._viewed(element, element, viewport)
        if element.tag != "use":
            return Part("", traits, transform, children=self._children(element, viewport))
        link = element.get("href", element.get(_XLINK + "href", "")).strip()
        target = self._ids.get(link[1:]) if link.startswith("#") else None
        if target is None or target.tag not in {*_DRAWN, "symbol"}:
            return Part(label, traits, skipped="uses of what is not in the file")
        if target.tag in ("symbol", "svg"):
            sized = Element("", {**target.attrib, **element.attrib})
            used = self._viewed(target, sized, viewport)
        else:
            used = self._part(target, viewport)
        transform @= translation(*viewport.lengths(element, "x", "y"))
        return Part(label, traits, transform, children=[used])

    def _viewed(self, element: Element, sized: Element, outer: Viewport) -> Part:
        content = self._content(element, elements.inner_viewport(element, sized, outer))
        transform = elements.own_transform(element, outer) @ elements.fit(element, sized, outer)
        return Part("", self._traits(element), transform, children=[content])

    def _content(self, element: Element, viewport: Viewport) -> Part:
        if element not in self._contents:
            self._contents[element] = Part(children=self._children(element, viewport))
        return self._contents[element]

    def _children(self, element: Element, viewport: Viewport) -> list[Part]:
        drawn = [child for child in element if child.tag in _DRAWN]
        if element.tag == "switch":
            drawn = [child for child in drawn if "requiredExtensions" not in child.attrib][:1]
        return [self._part(child, viewport) for child in drawn]

    def _traits(self, element: Element) -> dict[str, str]:
        styles = ((key, element.get(key, "").strip().lower()) for key in INHERITED)
        traits = {key: shorten(value) for key, value in styles if value not in ("", "inherit")}
        undisplayed = (
            element.get("display", "").strip().lower() == "none" and element.tag != "symbol"
        )
        if undisplayed or is_zero(element.get("opacity", "1")):
            traits["hidden"] = "yes"
        is_layer = element.get(_INKSCAPE + "groupmode") == "layer" or element in self._top_level
        layer = element.get(_INKSCAPE + "label") or element.get("id")
        if element.tag == "g" and is_layer and layer:
            traits["layer"] = layer
        return traits
