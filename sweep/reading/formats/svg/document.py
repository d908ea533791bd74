"""An SVG file as an XML tree, with each element's place in the file and its styles applied."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Any, TypeAlias
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from sweep.model.errors import error_at, require
from sweep.reading.formats.curves import Drawing
from sweep.reading.formats.curves.shapes import DrawingError, refuse_large, shorten
from sweep.reading.formats.svg.geometry import CSS, ONLY_IN_CSS, is_nothing, keyword

INKSCAPE = "http://www.inkscape.org/namespaces/inkscape"

# Entities and default attributes may add this many characters to those in the file.
MAX_ADDED_TEXT = 10_000_000
MAX_SELECTOR_TESTS = 2_000_000

_GEOMETRY = {"x", "y", "width", "height", "cx", "cy", "r", "rx", "ry", "d"}  # CSS may set these
_COORDINATES = {"points", "transform", "x1", "y1", "x2", "y2", *_GEOMETRY}
_LONG_WHOLE = re.compile(r"(?<![\d.eE])(?<![eE][-+])[0-9]{16,}+(?![.eE])")

Places: TypeAlias = dict[Element, tuple[int, str]]  # each element's line and label


def _budget(left: int, cause: str) -> Callable[[int], None]:
    def spend(amount: int) -> None:
        nonlocal left
        if (left := left - amount) < 0:
            raise DrawingError(f"{cause}; save it as plain SVG, with presentation attributes")

    return spend


def parse(data: bytes, drawing: Drawing) -> tuple[Element, Places]:
    """SVG's own tags come without their namespace, and others as `{namespace}tag`."""
    parser, builder = expat.ParserCreate(namespace_separator="}"), TreeBuilder()
    starts: dict[Element, tuple[int, int]] = {}
    spend = _budget(len(data) + MAX_ADDED_TEXT, "its XML entities add too much text")
    # XML allows nothing before its declaration, but pasted files often begin with a blank line.
    blank_lines = data.count(b"\n", 0, len(data) - len(data.lstrip()))

    def text(characters: str) -> None:
        spend(len(characters))
        builder.data(characters)

    def start(tag: str, attributes: dict[str, str]) -> None:
        refuse_large(len(starts))
        spend(sum(len(value) + 4 for value in attributes.values()))
        line = parser.CurrentLineNumber + blank_lines
        numbers = " ".join(attributes[key] for key in _COORDINATES.intersection(attributes))
        drawing.long_numbers += [(line, text) for text in _LONG_WHOLE.findall(numbers)]
        tag = tag.removeprefix("http://www.w3.org/2000/svg}")
        element = builder.start("{" * ("}" in tag) + tag, attributes)
        starts[element] = line, parser.CurrentColumnNumber + 1

    def instruction(target: str, _data: str) -> None:
        if target == "xml-stylesheet":
            _note_unapplied("a style sheet in another file", drawing)

    parser.StartElementHandler, parser.EndElementHandler = start, builder.end
    parser.CharacterDataHandler, parser.ProcessingInstructionHandler = text, instruction
    parser.ExternalEntityRefHandler = lambda *_: False  # An error, where expat would pass over it.
    try:
        parser.Parse(data.lstrip(), True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        fault = str(error).partition(": line ")[0]
        cause = f"not valid XML ({fault:.80}); correct it, or export it again as plain UTF-8 SVG"
        raise error_at(drawing.name, parser.CurrentLineNumber + blank_lines, cause) from None
    if (root := builder.close()).tag != "svg":
        raise DrawingError(f"the outer element, <{root.tag:.80}>, is not <svg>; export it as SVG")
    try:
        _apply_styles(root, drawing)
    except (RecursionError, SyntaxError):  # cssselect2 compiles selectors to Python.
        raise DrawingError("a style or a group is nested too deeply; simplify it") from None
    sharing = Counter(line for line, _ in starts.values())
    return root, {
        element: (line, element.get("id") or f"{line}" + f":{column}" * (sharing[line] > 1))
        for element, (line, column) in starts.items()
    }


# The CSS cascade, for the properties that decide where a line is and how it is drawn

MARKERS = ("marker-start", "marker-mid", "marker-end")

# The properties that are inherited, with their initial values.
_INHERITED = {"stroke": "none", "stroke-width": "1", "stroke-opacity": "1", "color": "black"}
_INHERITED |= {"fill": "black", "fill-opacity": "1", "fill-rule": "nonzero"}
_INHERITED["visibility"] = "visible"
_INHERITED |= dict.fromkeys(("stroke-dasharray", "vector-effect", *MARKERS), "none")

_PROPERTIES = {*_INHERITED, *_GEOMETRY, *ONLY_IN_CSS, "display", "opacity", "overflow", "marker"}
_PROPERTIES |= {"transform", "transform-origin", "transform-box", "clip-path", "mask"}

# The drawing is read as it shows at rest, on a plain screen.
_EVERYWHERE = ("", "all", "screen")
_ELSEWHERE = re.compile(r"(?:only )?print|\(prefers-(?:color-scheme: *dark|reduced-motion.*)\)")
_NOT_AT_REST = re.compile(r":(?:hover|focus[-a-z]*|active|visited|target|before|after)(?![-\w)])")

_PATH = re.compile(r"""path\(\s*["']([^"']*)["']\s*\)""", re.I)

# For each property, whether it is !important, its name and its value.
Declarations: TypeAlias = list[tuple[bool, str, str]]


def _apply_styles(root: Element, drawing: Drawing) -> None:
    """Overwrite attributes with the styles that apply."""
    tinycss2 = require("tinycss2", "cad", "reading SVG")
    cssselect2 = require("cssselect2", "cad", "reading SVG")
    spend = _budget(MAX_SELECTOR_TESTS, f"it needs over {MAX_SELECTOR_TESTS:,} selector tests")

    def counted(test: Callable[[Any], bool], element: Any) -> bool:
        spend(1)
        return test(element)

    class Wrapper(cssselect2.ElementWrapper):  # type: ignore[misc, name-defined]
        @property
        def ancestors(self) -> Any:
            spend(len(found := super().ancestors))
            return found

    matcher, inline = cssselect2.Matcher(), cache(partial(_declarations, tinycss2))
    for sheet in root.iter("style"):
        rules = tinycss2.parse_stylesheet(sheet.text or "")
        for selectors, declarations in _rules(tinycss2, rules, keyword(sheet, "media"), drawing):
            with suppress(cssselect2.SelectorError):  # A viewer passes over such a rule too.
                for selector in cssselect2.compile_selector_list(selectors):
                    selector.test = partial(counted, selector.test)
                    matcher.add_selector(selector, declarations)
    for wrapper in Wrapper.from_xml_root(root).iter_subtree():
        element = wrapper.etree_element
        cascade = [item for match in matcher.match(wrapper) for item in match[-1]]
        cascade += inline(element.get("style", ""))
        for _, key, value in sorted(cascade, key=lambda item: item[0]):
            spend(len(value) // 100)  # Each element that gets a long value must read it.
            is_sized = element.tag in ("rect", "circle", "ellipse", "path")
            if key not in _GEOMETRY or is_sized or (element is root and key not in root.attrib):
                element.set(CSS + key if key in ONLY_IN_CSS else key, value)


def _rules(tinycss2: Any, rules: Any, medium: str, drawing: Drawing) -> Iterator[tuple[str, Any]]:
    """The selectors and declarations of the rules that apply in any viewer."""
    for rule in () if _ELSEWHERE.fullmatch(medium) else rules:
        words = " ".join(tinycss2.serialize(getattr(rule, "prelude", [])).split())
        kind = getattr(rule, "lower_at_keyword", rule.type)
        if kind == "import" and "font" not in words.lower():
            _note_unapplied("a style sheet in another file", drawing)
        elif kind in ("media", "supports", "layer", "container", "scope"):
            own = words.lower() if kind == "media" else f"@{kind}"
            inner = tinycss2.parse_rule_list(rule.content or [])
            yield from _rules(tinycss2, inner, own if medium in _EVERYWHERE else medium, drawing)
        elif kind == "qualified-rule" and (declarations := _declarations(tinycss2, rule.content)):
            selectors = ",".join(one for one in words.split(",") if not _NOT_AT_REST.search(one))
            if medium not in _EVERYWHERE:
                _note_unapplied(f'a style for "{medium:.40}"', drawing)
            # Other pseudo-classes, and ~, may search the whole file for each element.
            elif re.search(r"~(?!=)|(?<!\\):(?!root\b)", selectors):
                _note_unapplied(f'the style for "{words:.40}"', drawing)
            else:
                yield selectors, declarations


def _note_unapplied(style: str, drawing: Drawing) -> None:
    cause = "may change what is drawn, and is not applied; save it with presentation attributes"
    drawing.unread[f"{drawing.name}: {style} {cause}"] = None


def _declarations(tinycss2: Any, block: Any) -> Declarations:
    found = {}
    for item in tinycss2.parse_blocks_contents(block, skip_comments=True):
        if item.type == "declaration" and item.lower_name in _PROPERTIES:
            value = _PATH.sub(r"\1", tinycss2.serialize(item.value).strip())
            for key in MARKERS if item.lower_name == "marker" else [item.lower_name]:
                found[item.important, key] = value
    return [(*key, value) for key, value in found.items()]


def traits_of(element: Element, is_top_level: bool) -> dict[str, str]:
    """What an element passes on to those in it: whether they show, their pen and their layer."""
    traits = {}
    for key in _INHERITED.keys() & element.keys():
        value = keyword(element, key)
        if value not in ("", "inherit", "unset") and (key, value) != ("color", "currentcolor"):
            traits[key] = _INHERITED[key] if value == "initial" else shorten(value)
    undisplayed = keyword(element, "display") == "none" and element.tag != "symbol"
    if undisplayed or is_nothing(keyword(element, "opacity")):
        traits["hidden"] = "yes"
    is_layer = is_top_level or element.get(INKSCAPE + "}groupmode") == "layer"
    layer = element.get(INKSCAPE + "}label") or element.get("id")
    if element.tag == "g" and is_layer and layer:
        traits["layer"] = layer
    return traits
