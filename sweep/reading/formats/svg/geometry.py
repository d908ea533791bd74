"""The geometry of one SVG element, in exact decimals: its numbers, outline and transforms."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Context, Decimal, getcontext
from functools import lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

from sweep.reading.formats.curves import shapes
from sweep.reading.formats.curves.shapes import IDENTITY, ZERO, Arc, DrawingError, Path, Transform

# These CSS properties have no attribute of the same meaning, so they are kept under a prefix.
ONLY_IN_CSS, CSS = ("translate", "rotate", "scale", "offset-path"), "css}"

NUMBER = r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
_MEASURE = re.compile(rf"[\s,]*+({NUMBER})([a-zA-Z%]*+)")
_FUNCTION = re.compile(r"[\s,]*+(\w++)\s*+\(([^()]*+)\)")

# User units, or degrees, as a numerator and a denominator.
_LENGTHS = {"": (1, 1), "px": (1, 1), "in": (96, 1), "cm": (4800, 127), "mm": (480, 127)}
_LENGTHS |= {"q": (120, 127), "pt": (4, 3), "pc": (16, 1)}
_ANGLES = {"": (1, 1), "deg": (1, 1), "grad": (9, 10), "turn": (360, 1)}
_ANGLES["rad"] = math.degrees(1).as_integer_ratio()

# The transforms that set one entry of the matrix.
_ENTRIES = {"scalex": "a", "skewy": "b", "skewx": "c", "scaley": "d"}
_ENTRIES |= {"translate": "e", "translatex": "e", "translatey": "f"}


def keyword(element: Element, key: str) -> str:
    return element.get(key, "").strip().lower()


def is_nothing(text: str) -> bool:
    """Whether a width or an opacity is zero, or less."""
    found = _MEASURE.fullmatch(text)
    return bool(found and float(found[1]) <= 0)


def numbers(text: str) -> list[Decimal]:
    return [_convert(value, unit) for value, unit in _split(_MEASURE, text, "give numbers")]


@lru_cache(maxsize=4096)  # A drawing repeats its coordinates and widths.
def length(text: str, whole: Decimal | None) -> Decimal:
    """A length in user units. A percentage is of `whole`."""
    found = _MEASURE.fullmatch(text.strip())
    if not found:
        raise DrawingError(f'"{text:.40}" is not a length; write it like 12.5 or 12.5mm')
    if found[2] != "%":
        return _convert(found[1], found[2])
    if whole is None:
        raise DrawingError(f'"{text:.40}" is a share of an unknown size; give <svg> a viewBox')
    return _convert(found[1], "") * whole / 100


@lru_cache(maxsize=256)  # One style rule or symbol may hand the same text to every element.
def parse_transform(text: str) -> Transform:
    whole = IDENTITY
    if text.strip() != "none":
        for function, arguments in _split(_FUNCTION, text, "give a list of transforms"):
            whole @= _function(function.lower(), _split(_MEASURE, arguments, "give numbers"))
    return whole


def _function(function: str, measures: list[tuple[str, ...]]) -> Transform:
    turns = function in ("rotate", "skewx", "skewy")
    values = [
        _convert(value, unit, _ANGLES if turns and index == 0 else _LENGTHS)
        for index, (value, unit) in enumerate(measures)
    ]
    match function, values:
        case "matrix", [_, _, _, _, _, _]:
            return Transform(*values)
        case "translate", [x, y]:
            return Transform(e=x, f=y)
        case "scale", [_] | [_, _]:
            return shapes.scaling(*values)
        case "rotate", [angle]:
            return shapes.rotation(angle)
        case "rotate", [angle, x, y]:
            return _about(shapes.rotation(angle), x, y)
        case _, [value] if function in _ENTRIES:
            if turns:
                cos, sin = shapes.direction(value)
                value = sin / cos
            return Transform(**{_ENTRIES[function]: value})
    raise DrawingError(f"{function:.40} with {len(values)} numbers is no SVG transform; correct it")


def _about(transform: Transform, x: Decimal, y: Decimal) -> Transform:
    return Transform(e=x, f=y) @ transform @ Transform(e=-x, f=-y)


def _split(item: re.Pattern[str], text: str, form: str) -> list[tuple[str, ...]]:
    items, position = [], 0
    while found := item.match(text, position):
        items.append(found.groups())
        position = found.end()
    if rest := text[position:].strip(", \t\r\n"):
        raise DrawingError(f'"{rest:.40}" cannot be read; {form}')
    return items


def _convert(value: str, unit: str, units: dict[str, tuple[int, int]] = _LENGTHS) -> Decimal:
    if unit.lower() not in units:
        known = ", ".join(filter(None, units))
        raise DrawingError(f'the unit of "{value:.20}{unit:.20}" cannot be used; use {known}')
    times, per = units[unit.lower()]
    return getcontext().create_decimal(value) * times / per


# Path data. Relative steps add up in decimal, so a loop closes exactly.

# What each command takes: n is a number, and f a flag, which needs no separator after it.
_ARGUMENTS = {"M": "nn", "L": "nn", "H": "n", "V": "n", "C": "nnnnnn", "S": "nnnn", "Q": "nnnn"}
_ARGUMENTS |= {"T": "nn", "A": "nnnffnn"}
_PATTERNS = {
    command: re.compile("".join(rf"[\s,]*+({NUMBER if a == 'n' else '[01]'})" for a in arguments))
    for command, arguments in _ARGUMENTS.items()
}
_PATTERNS["Z"] = re.compile("(?!)")  # It matches nothing.
_COMMAND = re.compile(r"([Zz]|[MLHVCSQTAmlhvcsqta](?=[\s,]*+[-+.0-9]))([-+.0-9eE\s,]*+)")


def parse_path_data(text: str) -> list[Path]:
    paths: list[Path] = []
    here = start = handle = (ZERO, ZERO)
    previous = ""
    for letter, values in _commands(text):
        command = letter.upper()
        x, y = (ZERO, ZERO) if letter == command else here
        if command == "H":
            points = [(x + values[0], here[1])]
        elif command == "V":
            points = [(here[0], y + values[0])]
        else:
            pairs = values[5:] if command == "A" else values
            points = [(x + pairs[i], y + pairs[i + 1]) for i in range(0, len(pairs), 2)] or [start]
        if command in "ST":
            smooth = previous in (("C", "S") if command == "S" else ("Q", "T"))
            points.insert(0, (2 * here[0] - handle[0], 2 * here[1] - handle[1]) if smooth else here)
        if command == "M":
            start = points[0]
        elif not previous:
            raise DrawingError("a path must begin with M; correct it")
        elif not command == previous == "Z":
            if previous in "MZ":
                paths.append([here])
            if command == "A":
                paths[-1] += _arc(here, points[0], values)
            elif len(points) > 1:
                paths[-1].append(shapes.Bezier([here, *points]))
                handle = points[-2]
            paths[-1].append(points[-1])
        here, previous = points[-1], command
    return paths


def _commands(text: str) -> Iterator[tuple[str, list[Decimal]]]:
    """Each command with its arguments, once for every time that they repeat."""
    create = getcontext().create_decimal
    form = "give path commands, each with its numbers"
    for letter, arguments in _split(_COMMAND, text.strip().removeprefix("none"), form):
        pattern = _PATTERNS[letter.upper()]
        form = f"{letter} takes {pattern.groups} numbers"
        for values in _split(pattern, arguments, form) or [()]:
            yield letter, list(map(create, values))
            letter = {"M": "L", "m": "l"}.get(letter, letter)


def _arc(start: shapes.Vertex, end: shapes.Vertex, values: list[Decimal]) -> list[Arc]:
    """The arc between two ends, or nothing where SVG draws a straight line."""
    rx, ry, tilt, large, way = values[:5]
    if start == end or not rx or not ry:
        return []
    axes = shapes.rotation(ZERO if abs(rx) == abs(ry) else tilt) @ shapes.scaling(abs(rx), abs(ry))
    u, v = axes.undo((start[0] - end[0]) / 2, (start[1] - end[1]) / 2)
    squared = u * u + v * v
    if squared > 1:  # Radii that cannot span the chord grow until they do.
        axes @= shapes.scaling(squared.sqrt())
    # Rounding off the last digits turns a half circle's 0.999… back into 1.
    rise = max(1 / Context(prec=60).plus(squared) - 1, ZERO).sqrt()
    return [shapes.arc_between(start, end, -rise if large == way else rise, 1 if way else -1, axes)]


# Elements

SHAPES = {"path", "line", "polyline", "polygon", "rect", "circle", "ellipse"}

_ORIGINS = {"left": "0", "top": "0", "center": "50%", "right": "100%", "bottom": "100%"}


class Viewport(NamedTuple):
    """What percentages refer to."""

    width: Decimal | None = None
    height: Decimal | None = None

    def length(self, element: Element, key: str, default: str = "0") -> Decimal:
        text = element.get(key, "").strip()
        whole = self.width if "x" in key or key == "width" else self.height
        if key == "r" and self.width and self.height:
            whole = ((self.width**2 + self.height**2) / 2).sqrt()
        return length(default if text in ("", "auto") else text, whole)

    def lengths(self, element: Element, *keys: str) -> list[Decimal]:
        return [self.length(element, key) for key in keys]

    def corner(self, element: Element) -> Transform:
        return Transform(e=self.length(element, "x"), f=self.length(element, "y"))

    def sides(self, element: Element, width: str = "", height: str = "") -> "Viewport":
        """The size of an <svg> or a <symbol> in this. A <use> may give another width or height."""
        sides: dict[str, Decimal] = {}
        for key, given in ("width", width), ("height", height):
            with suppress(DrawingError):  # A size such as 100vw is refused where it is needed.
                sized = Element("", {key: given}) if given else element
                sides[key] = self.length(sized, key, "100%")
        return Viewport(**sides)


def outline(element: Element, viewport: Viewport) -> list[Path]:
    """A shape's paths; none where SVG draws nothing."""
    match element.tag:
        case "path":
            return parse_path_data(element.get("d", ""))
        case "line":
            x1, y1, x2, y2 = viewport.lengths(element, "x1", "y1", "x2", "y2")
            return [[(x1, y1), (x2, y2)]]
        case "polyline" | "polygon":
            flat = numbers(element.get("points", ""))
            if len(flat) % 2:
                raise DrawingError("the last of the points has no y; correct it")
            points: Path = list(zip(flat[::2], flat[1::2], strict=True))
            return [points + points[:1] if element.tag == "polygon" else points] if points else []
    # Each radius stands in for the other where that is missing.
    rx = viewport.length(element, "rx", str(viewport.length(element, "ry")))
    ry = viewport.length(element, "ry", str(rx))
    if element.tag == "rect":
        return _rectangle(viewport.lengths(element, "x", "y", "width", "height"), rx, ry)
    x, y, radius = viewport.lengths(element, "cx", "cy", "r")
    rx, ry = (radius, radius) if element.tag == "circle" else (rx, ry)
    return [[Arc(Transform(a=rx, d=ry, e=x, f=y), 0, 360, True)]] if min(rx, ry) > 0 else []


def _rectangle(sides: list[Decimal], rx: Decimal, ry: Decimal) -> list[Path]:
    left, top, width, height = sides
    if min(width, height) <= 0:
        return []
    right, bottom = left + width, top + height
    rx, ry = min(rx, width / 2), min(ry, height / 2)
    if min(rx, ry) <= 0:
        return [[(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]]
    x1, y1, x2, y2 = left + rx, top + ry, right - rx, bottom - ry
    path: Path = [(x1, top)]
    for angle, x, y in (270, x2, y1), (0, x2, y2), (90, x1, y2), (180, x1, y1):
        frame = Transform(a=rx, d=ry, e=x, f=y)
        start, end = (frame(*shapes.direction(Decimal(angle + turn))) for turn in (0, 90))
        path += [start, Arc(frame, angle, 90), end]
    return [path]


def own_transform(element: Element, viewport: Viewport) -> Transform:
    for key in ONLY_IN_CSS:
        if element.get(CSS + key, "none") != "none":
            raise DrawingError(f"the CSS property {key} is not supported; use transform")
    transform = parse_transform(element.get("transform", ""))
    if transform is IDENTITY:
        return transform
    words = element.get("transform-origin", "0 0").split()[:2]
    if transform[:4] != IDENTITY[:4] and element.get("transform-box", "view-box") != "view-box":
        raise DrawingError("transform-box is not supported; apply the transform in an editor")
    words += ["center"] * (2 - len(words))
    if words[0] in ("top", "bottom") or words[1] in ("left", "right"):
        words.reverse()
    x = length(_ORIGINS.get(words[0], words[0]), viewport.width)
    y = length(_ORIGINS.get(words[1], words[1]), viewport.height)
    return _about(transform, x, y)


def view_box(element: Element) -> list[Decimal]:
    """Left, top, width and height; nothing where there is no usable viewBox."""
    with suppress(DrawingError):
        if len(box := numbers(element.get("viewBox", ""))) == 4 and min(box[2:]) > 0:
            return box
    return []


def inner_view(element: Element, outer: Viewport, size: Viewport) -> shapes.Shape:
    """The group that places the content of an inner <svg> or a <symbol> of this size."""
    corner, box = outer.corner(element), view_box(element)
    if size.width is None or size.height is None:
        if box:
            raise DrawingError("its size is not known; give it a width and a height")
        return shapes.Shape(transform=corner)
    is_clipped = keyword(element, "overflow") not in ("visible", "auto")
    return shapes.Shape(
        traits={"hidden": "yes"} if min(size.width, size.height) <= 0 else {},
        transform=corner @ fit(element, box, size.width, size.height) if box else corner,
        windows=(corner @ shapes.scaling(size.width, size.height),) * is_clipped,
    )


def fit(element: Element, box: list[Decimal], width: Decimal, height: Decimal) -> Transform:
    """From an element's viewBox to a place of this size."""
    across, down = width / box[2], height / box[3]
    aspect = element.get("preserveAspectRatio", "")
    if "none" not in aspect:
        across = down = max(across, down) if "slice" in aspect else min(across, down)
    x, y = (
        ZERO if f"{axis}Min" in aspect else spare if f"{axis}Max" in aspect else spare / 2
        for axis, spare in (("x", width - box[2] * across), ("Y", height - box[3] * down))
    )
    return Transform(a=across, d=down, e=x - across * box[0], f=y - down * box[1])


def clip_window(clip: Element | None, viewport: Viewport) -> Transform:
    """The window of a <clipPath> of one rectangle. Many exporters clip everything to the page."""
    if clip is None or clip.tag != "clipPath" or len(clip) != 1 or clip[0].tag not in SHAPES:
        return shapes.ANY_WINDOW
    is_plain = not {"transform", "clip-path"} & {*clip.keys()} and "clip-path" not in clip[0].attrib
    match outline(clip[0], viewport) if clip.get("clipPathUnits") != "objectBoundingBox" else []:
        case [[(x, y), (x1, y1), far, (x3, y3), *rest]] if is_plain:
            window = Transform(x1 - x, y1 - y, x3 - x, y3 - y, x, y)
            if far == (x1 + x3 - x, y1 + y3 - y) and all(step == (x, y) for step in rest):
                return own_transform(clip[0], viewport) @ window
    return shapes.ANY_WINDOW
