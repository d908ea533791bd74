"""An SVG file as an XML tree, with each element's place in the file and its styles applied."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, TypeAlias
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from sweep.model.errors import error_at, require
from sweep.reading.formats.curves import Drawing
from sweep.reading.formats.curves.shapes import DrawingError, refuse_deep, refuse_large, shorten
from sweep.reading.formats.svg.geometry import CSS, GEOMETRY, is_nothing

_SVG = "http://www.w3.org/2000/svg}"

# Entities and default attributes may add this many characters to those in the file.
MAX_ADDED_TEXT = 10_000_000

_COORDINATES = {"d", "points", "transform", "x1", "y1", "x2", "y2", *GEOMETRY}
_LONG_WHOLE = re.compile(r"(?<![\d.eE])(?<![eE][-+])[0-9]{16,}+(?![.eE])")


@dataclass
class Document:
    root: Element
    places: dict[Element, tuple[int, int]]  # line and column
    _per_line: Counter[int] = field(init=False)

    def __post_init__(self) -> None:
        self._per_line = Counter(line for line, _ in self.places.values())

    def label(self, element: Element) -> str:
        """Its id, else its line, with the column where other elements share the line."""
        line, column = self.places[element]
        return element.get("id") or (f"{line}:{column}" if self._per_line[line] > 1 else str(line))


def _tag(name: str) -> str:
    """SVG's own tags come without their namespace, and others as `{namespace}tag`."""
    name = name.removeprefix(_SVG)
    return "{" + name if "}" in name else name


def parse_document(data: bytes, drawing: Drawing) -> Document:
    name = drawing.name
    parser = expat.ParserCreate(namespace_separator="}")
    builder = TreeBuilder()
    places: dict[Element, tuple[int, int]] = {}
    depth, allowed = 0, len(data) + MAX_ADDED_TEXT
    # XML allows nothing before its declaration, but pasted files often begin with a blank line.
    content = data.lstrip()
    blank_lines = data.count(b"\n", 0, len(data) - len(content))

    def spend(characters: int) -> None:
        nonlocal allowed
        allowed -= characters
        if allowed < 0:
            raise DrawingError("its XML entities add too much text; save it as plain SVG")

    def text(characters: str) -> None:
        spend(len(characters))
        builder.data(characters)

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        refuse_deep(depth)
        refuse_large(len(places))
        spend(sum(len(value) + 4 for value in attributes.values()))
        line = parser.CurrentLineNumber + blank_lines
        numbers = " ".join(attributes[key] for key in _COORDINATES.intersection(attributes))
        drawing.long_numbers += [(line, text) for text in _LONG_WHOLE.findall(numbers)]
        element = builder.start(_tag(tag), attributes)
        places[element] = line, parser.CurrentColumnNumber + 1

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(_tag(tag))

    def instruction(target: str, _data: str) -> None:
        if target == "xml-stylesheet":
            _note_unapplied("a style sheet in another file", drawing)

    parser.ProcessingInstructionHandler = instruction
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = text
    parser.ExternalEntityRefHandler = lambda *_: False  # An error, where expat would pass over it.
    try:
        parser.Parse(content, True)
    except DrawingError as error:
        raise error_at(name, parser.CurrentLineNumber + blank_lines, str(error)) from None
    except (expat.ExpatError, LookupError, ValueError) as error:
        fault = str(error).partition(": line ")[0]
        cause = f"not valid XML ({fault:.80}); correct it, or export it again as plain UTF-8 SVG"
        raise error_at(name, parser.CurrentLineNumber + blank_lines, cause) from None
    root = builder.close()
    if root.tag != "svg":
        tag = root.tag.rpartition("}")[2]
        cause = f"the outer element, <{tag:.40}>, is not SVG's <svg>; export the drawing as SVG"
        raise error_at(name, places[root][0], cause)
    _apply_styles(root, drawing)
    return Document(root, places)


# The CSS cascade, for the properties that decide where a line is and how it is drawn

MARKERS = ("marker-start", "marker-mid", "marker-end")

# The properties that are inherited, with their initial values.
INHERITED = {"stroke": "none", "stroke-width": "1", "stroke-opacity": "1", "color": "black"}
INHERITED |= {"visibility": "visible", "stroke-dasharray": "none", **dict.fromkeys(MARKERS, "none")}
INHERITED |= {"fill": "black", "fill-opacity": "1", "fill-rule": "nonzero"}

_SIZED_BY_CSS = {"rect", "circle", "ellipse", "path"}

_ONLY_IN_CSS = {"translate", "rotate", "scale", "offset-path", "animation", "animation-name"}

_PROPERTIES = {*INHERITED, *GEOMETRY, *_ONLY_IN_CSS, "display", "opacity", "overflow", "marker"}
_PROPERTIES |= {"transform", "transform-origin", "transform-box", "vector-effect"}
_PROPERTIES |= {"clip-path", "mask"}

# The drawing is read as it shows at rest, on a plain screen.
_EVERYWHERE = ("", "all", "screen")
_ELSEWHERE = re.compile(
    r"\s*+(?:(?:only )?print|\(prefers-(?:color-scheme: *dark|reduced-motion.*)\))\s*"
)
_NOT_AT_REST = re.compile(
    r":(?:hover|focus[-a-z]*|active|visited|target|:?before|:?after)(?![-\w)])"
)
_CONDITIONAL_RULES = {"media", "supports", "layer", "container", "scope"}
_MOVING = {"script", "set", "animate", "animateTransform", "animateMotion"}

_PATH = re.compile(r"""path\(\s*(["'])(.*)\1\s*\)""", re.S | re.I)

MAX_SELECTOR_TESTS = 2_000_000

# For each property: whether it is !important, and its value.
Declarations: TypeAlias = dict[str, tuple[bool, str]]


def _apply_styles(root: Element, drawing: Drawing) -> None:
    """Overwrite attributes with the styles that apply."""
    tinycss2 = require("tinycss2", "cad", "reading SVG")
    cssselect2 = require("cssselect2", "cad", "reading SVG")
    tests = 0

    def spend(count: int) -> None:
        nonlocal tests
        tests += count
        if tests > MAX_SELECTOR_TESTS:
            raise DrawingError(
                f"its style sheets need more than {MAX_SELECTOR_TESTS:,} selector tests; "
                "save it with presentation attributes"
            )

    def counted(test: Callable[[Any], bool], element: Any) -> bool:
        spend(1)
        return test(element)

    class Wrapper(cssselect2.ElementWrapper):  # type: ignore[misc, name-defined]
        @property
        def ancestors(self) -> Any:
            found = super().ancestors
            spend(len(found))
            return found

    matcher = cssselect2.Matcher()
    inline = cache(partial(_declarations, tinycss2))
    try:
        for prelude, declarations in _rules(tinycss2, root, drawing):
            for selector in _selectors(cssselect2, tinycss2.serialize(prelude), drawing):
                selector.test = partial(counted, selector.test)
                matcher.add_selector(selector, declarations)
        for wrapper in Wrapper.from_xml_root(root).iter_subtree():
            element = wrapper.etree_element
            cascade = [match[-1] for match in matcher.match(wrapper)]
            cascade.append(inline(element.get("style", "")))
            items = [item for declarations in cascade for item in declarations.items()]
            for key, (_, value) in sorted(items, key=lambda item: item[1][0]):
                spend(len(value) // 100)  # Each element that gets a long value must read it.
                sizes = element.tag in _SIZED_BY_CSS or (element is root and key not in root.attrib)
                if key not in GEOMETRY or sizes:
                    element.set(CSS + key if key in _ONLY_IN_CSS else key, value)
            drawing.skipped["animation"] += _moves(element)
    except (RecursionError, SyntaxError):  # cssselect2 compiles selectors to Python.
        raise DrawingError("a style is nested too deeply; simplify it") from None


def _moves(element: Element) -> bool:
    animation = element.get(CSS + "animation-name") or element.get(CSS + "animation", "none")
    return element.tag in _MOVING or animation != "none"


def _rules(tinycss2: Any, root: Element, drawing: Drawing) -> Iterator[tuple[Any, Declarations]]:
    """The rules that set one of our properties, and apply in any viewer."""

    def within(rules: Any, medium: str) -> Iterator[tuple[Any, Declarations]]:
        for rule in () if _ELSEWHERE.fullmatch(medium) else rules:
            if rule.type == "qualified-rule" and (found := _declarations(tinycss2, rule.content)):
                if medium in _EVERYWHERE:
                    yield rule.prelude, found
                else:
                    _note_unapplied(f'a style for "{medium:.40}"', drawing)
            elif rule.type == "at-rule":
                words = " ".join(tinycss2.serialize(rule.prelude).lower().split())
                if rule.lower_at_keyword == "import" and "font" not in words:
                    _note_unapplied("a style sheet in another file", drawing)
                elif rule.lower_at_keyword in _CONDITIONAL_RULES:
                    inner = words if rule.lower_at_keyword == "media" else f"@{rule.at_keyword}"
                    content = tinycss2.parse_rule_list(rule.content or [])
                    yield from within(content, inner if medium in _EVERYWHERE else medium)

    for sheet in root.iter("style"):
        yield from within(tinycss2.parse_stylesheet(sheet.text or ""), keyword(sheet, "media"))


def _selectors(cssselect2: Any, text: str, drawing: Drawing) -> list[Any]:
    selectors = [one.strip() for one in text.split(",") if not _NOT_AT_REST.search(one)]
    # Other pseudo-classes, and ~, may search the whole file for each element.
    if any(re.search(r"~(?!=)|(?<!\\):(?!root\b)", one) for one in selectors):
        _note_unapplied(f'the style for "{" ".join(text.split()):.40}"', drawing)
        return []
    try:
        return list(cssselect2.compile_selector_list(",".join(selectors)))
    except cssselect2.SelectorError:  # A viewer passes over such a rule too.
        return []


def _note_unapplied(style: str, drawing: Drawing) -> None:
    cause = "may change what is drawn, and is not applied; save it with presentation attributes"
    drawing.unread[f"{drawing.name}: {style} {cause}"] = None


def _declarations(tinycss2: Any, block: Any) -> Declarations:
    found: Declarations = {}
    for item in tinycss2.parse_blocks_contents(block, skip_comments=True):
        if item.type == "declaration" and item.lower_name in _PROPERTIES:
            value = tinycss2.serialize(item.value).strip()
            if item.lower_name == "d" and (path := _PATH.fullmatch(value)):
                value = path[2]
            for key in MARKERS if item.lower_name == "marker" else [item.lower_name]:
                if item.important or not found.get(key, (False,))[0]:
                    found[key] = item.important, value
    return found


# What shapes inherit from their ancestors: whether they show, their pen and their layer

INKSCAPE = "http://www.inkscape.org/namespaces/inkscape"
_ILLUSTRATOR = "http://ns.adobe.com/AdobeIllustrator/10.0/"


def top_level(root: Element) -> set[Element]:
    """Illustrator wraps the layers of a file that it can edit again in a switch and a group."""
    wrappers = (g for g in root.iterfind("switch/g") if _ILLUSTRATOR + "}extraneous" in g.attrib)
    return set(next(wrappers, root))


def traits_of(element: Element, is_top_level: bool) -> dict[str, str]:
    traits = {}
    for key in INHERITED.keys() & element.keys():
        value = keyword(element, key)
        if value not in ("", "inherit", "unset") and (key, value) != ("color", "currentcolor"):
            traits[key] = INHERITED[key] if value == "initial" else shorten(value)
    undisplayed = keyword(element, "display") == "none" and element.tag != "symbol"
    if undisplayed or is_nothing(keyword(element, "opacity")):
        traits["hidden"] = "yes"
    if effect := keyword(element, "vector-effect"):
        traits["vector-effect"] = effect
    is_layer = is_top_level or element.get(INKSCAPE + "}groupmode") == "layer"
    layer = element.get(INKSCAPE + "}label") or element.get("id")
    if element.tag == "g" and is_layer and layer:
        traits["layer"] = layer
    return traits


def keyword(element: Element, key: str) -> str:
    return element.get(key, "").strip().lower()


def applies(element: Element) -> bool:
    """Whether its conditions hold for a viewer in English that has no extensions."""
    languages = element.get("systemLanguage", "en").lower().split(",")
    in_english = any(language.strip().partition("-")[0] == "en" for language in languages)
    return in_english and "requiredExtensions" not in element.attrib
