"""The CSS cascade, for the properties that decide where a line is and whether it is drawn."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, TypeAlias
from xml.etree.ElementTree import Element

from sweep.formats.curves.parts import DrawingError
from sweep.model.errors import require

INHERITED = ("stroke", "stroke-width", "stroke-opacity", "visibility")
_PROPERTIES = {*INHERITED, "display", "opacity", "transform", "transform-origin", "transform-box"}

MAX_SELECTOR_TESTS = 2_000_000

# For each property: whether it is !important, and its value.
Declarations: TypeAlias = dict[str, tuple[bool, str]]


def apply_styles(root: Element) -> Counter[str]:
    """Write what style sheets and style attributes say over the attributes. Count what is left."""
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

    matcher, skipped = cssselect2.Matcher(), Counter[str]()
    inline = cache(partial(_declarations, tinycss2))
    try:
        for prelude, declarations in _rules(tinycss2, root):
            selectors = _selectors(cssselect2, prelude)
            if not selectors:
                skipped["style rules"] += 1
            for selector in selectors:
                selector.test = partial(counted, selector.test)
                matcher.add_selector(selector, declarations)
        for wrapper in Wrapper.from_xml_root(root).iter_subtree():
            element = wrapper.etree_element
            cascade = [match[-1] for match in matcher.match(wrapper)]
            cascade.append(inline(element.get("style", "")))
            items = [item for declarations in cascade for item in declarations.items()]
            for key, (_, value) in sorted(items, key=lambda item: item[1][0]):
                spend(len(value) // 100)  # Each element that gets a long value must read it.
                element.set(key, value)
    except (RecursionError, SyntaxError):  # cssselect2 compiles selectors to Python.
        raise DrawingError("a style is nested too deeply; simplify it") from None
    return skipped


def _rules(tinycss2: Any, root: Element) -> Iterator[tuple[Any, Declarations]]:
    for sheet in root.iter("style"):
        for rule in tinycss2.parse_stylesheet(sheet.text or ""):
            if rule.type == "qualified-rule" and (found := _declarations(tinycss2, rule.content)):
                yield rule.prelude, found


def _selectors(cssselect2: Any, prelude: Any) -> Any:
    """None with a pseudo-class or ~, which may search the whole file for each element."""
    if any(token in (":", "~") for token in prelude):
        return []
    try:
        return cssselect2.compile_selector_list(prelude)
    except cssselect2.SelectorError:
        return []


def _declarations(tinycss2: Any, block: Any) -> Declarations:
    return {
        item.lower_name: (item.important, tinycss2.serialize(item.value).strip())
        for item in tinycss2.parse_blocks_contents(block, skip_comments=True)
        if item.type == "declaration" and item.lower_name in _PROPERTIES
    }
