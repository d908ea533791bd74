"""The geometry of one SVG element, in exact decimals: its numbers, outline and transforms."""

import math
import re
from collections.abc import Iterator
from decimal import Context, Decimal, getcontext
from functools import lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

from sweep.reading.formats.curves.shapes import (
    ANY_WINDOW,
    IDENTITY,
    ONE,
    ZERO,
    Arc,
    Bezier,
    DrawingError,
    Path,
    Shape,
    Transform,
    Vertex,
    arc_between,
    direction,
    refuse_large,
    rotation,
    scaling,
    translation,
    whole_ellipse,
)

# CSS may set these on some shapes.
GEOMETRY = {"x", "y", "width", "height", "cx", "cy", "r", "rx", "ry", "d"}

# These CSS properties have no attribute of the same meaning, so they are kept under a prefix.
CSS = "css}"

NUMBER = r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
_MEASURE = re.compile(rf"[\s,]*+({NUMBER})([a-zA-Z%]*+)")
_FUNCTION = re.compile(r"[\s,]*+(\w++)\s*+\(([^()]*+)\)")

# User units, or degrees, as a numerator and a denominator.
_LENGTHS = {"": (1, 1), "px": (1, 1), "in": (96, 1), "cm": (4800, 127), "mm": (480, 127)}
_LENGTHS |= {"q": (120, 127), "pt": (4, 3), "pc": (16, 1)}
_ANGLES = {"": (1, 1), "deg": (1, 1), "grad": (9, 10), "turn": (360, 1)}
_ANGLES["rad"] = math.degrees(1).as_integer_ratio()


def number(text: str) -> Decimal:
    return getcontext().create_decimal(text)


def is_nothing(text: str) -> bool:
    """Whether a width or an opacity is zero, or less."""
    found = _MEASURE.fullmatch(text)
    return bool(found and float(found[1]) <= 0)


def numbers(text: str) -> list[Decimal]:
    return [_convert(value, unit, _LENGTHS) for value, unit in _split(_MEASURE, text, "numbers")]


@lru_cache(maxsize=4096)  # A drawing repeats its coordinates and widths.
def length(text: str, whole: Decimal | None) -> Decimal:
    """A length in user units. A percentage is of `whole`."""
    found = _MEASURE.fullmatch(text.strip())
    if not found:
        raise DrawingError(f'"{text:.40}" is not a length; write it like 12.5 or 12.5mm')
    if found[2] != "%":
        return _convert(found[1], found[2], _LENGTHS)
    if whole is None:
        raise DrawingError(f'"{text:.40}" is a share of an unknown size; give <svg> a viewBox')
    return number(found[1]) * whole / 100


@lru_cache(maxsize=256)  # One style rule or symbol may hand the same text to every element.
def parse_transform(text: str) -> Transform:
    whole = IDENTITY
    if text.strip() != "none":
        for function, arguments in _split(_FUNCTION, text, "transforms"):
            whole @= _function(function.lower(), _split(_MEASURE, arguments, "numbers"))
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
        case ("translate", [_] | [_, _]) | ("translatex", [_]):
            return translation(*values)
        case "translatey", [y]:
            return Transform(f=y)
        case "scale", [_] | [_, _]:
            return scaling(*values)
        case "scalex" | "scaley", [factor]:
            return Transform(a=factor) if function == "scalex" else Transform(d=factor)
        case "rotate", [angle]:
            return rotation(angle)
        case "rotate", [angle, x, y]:
            return translation(x, y) @ rotation(angle) @ translation(-x, -y)
        case "skewx" | "skewy", [angle]:
            cos, sin = direction(angle)
            return Transform(c=sin / cos) if function == "skewx" else Transform(b=sin / cos)
    raise DrawingError(f"{function:.40} with {len(values)} numbers is no SVG transform; correct it")


def _split(item: re.Pattern[str], text: str, what: str) -> list[tuple[str, ...]]:
    items, position = [], 0
    while found := item.match(text, position):
        items.append(found.groups())
        position = found.end()
    if rest := text[position:].strip(", \t\r\n"):
        raise DrawingError(f'"{rest:.40}" does not belong in a list of {what}; correct it')
    return items


def _convert(value: str, unit: str, units: dict[str, tuple[int, int]]) -> Decimal:
    if unit.lower() not in units:
        known = ", ".join(filter(None, units))
        raise DrawingError(f'the unit of "{value:.20}{unit:.20}" cannot be used; use {known}')
    times, per = units[unit.lower()]
    return number(value) * times / per


# Path data. Relative steps add up in decimal, so a loop closes exactly.

# What each command takes: n is a number, and f a flag, which needs no separator after it.
_ARGUMENTS = {"M": "nn", "L": "nn", "H": "n", "V": "n", "C": "nnnnnn", "S": "nnnn", "Q": "nnnn"}
_ARGUMENTS |= {"T": "nn", "A": "nnnffnn", "Z": ""}
_PATTERNS = {
    command: re.compile("".join(rf"[\s,]*+({NUMBER if a == 'n' else '[01]'})" for a in arguments))
    for command, arguments in _ARGUMENTS.items()
}
_COMMAND = re.compile(r"([MLHVCSQTAZmlhvcsqtaz])")


def parse_path_data(text: str) -> list[Path]:
    paths: list[Path] = []
    here = start = handle = (ZERO, ZERO)
    previous = ""
    for size, (letter, values) in enumerate(_commands(text)):
        refuse_large(size)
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
                paths[-1] += _arc(here, points[0], *values[:5])
            elif len(points) > 1:
                paths[-1].append(Bezier([here, *points]))
                handle = points[-2]
            paths[-1].append(points[-1])
        here, previous = points[-1], command
    return paths


def _commands(text: str) -> Iterator[tuple[str, list[Decimal]]]:
    """Each command with its arguments, once for every time that they repeat."""
    before, *pieces = _COMMAND.split(text)
    if before.strip() and text.strip() != "none":
        raise DrawingError("a path must begin with M; correct it")
    for letter, arguments in zip(pieces[::2], pieces[1::2], strict=True):
        pattern, position, repeated = _PATTERNS[letter.upper()], 0, letter
        end = len(arguments.rstrip(", \t\r\n"))
        while True:
            found = pattern.match(arguments, position)
            if not found or found.end() == position < end:
                shown = f"{letter}{arguments[position:].rstrip():.40}"
                count = pattern.groups
                raise DrawingError(
                    f'in "{shown}", {letter} takes {count} numbers; correct the path'
                )
            yield repeated, [number(value) for value in found.groups()]
            position, repeated = found.end(), {"M": "L", "m": "l"}.get(letter, letter)
            if position >= end:
                break


def _arc(
    start: Vertex,
    end: Vertex,
    rx: Decimal,
    ry: Decimal,
    tilt: Decimal,
    large: Decimal,
    way: Decimal,
) -> list[Arc]:
    """The arc between two ends, or nothing where SVG draws a straight line."""
    if start == end or not rx or not ry:
        return []
    axes = rotation(ZERO if abs(rx) == abs(ry) else tilt) @ scaling(abs(rx), abs(ry))
    u, v = axes.undo((start[0] - end[0]) / 2, (start[1] - end[1]) / 2)
    squared = u * u + v * v
    if squared > 1:  # Radii that cannot span the chord grow until they do.
        axes @= scaling(squared.sqrt())
    # Rounding off the last digits turns a half circle's 0.999… back into 1.
    rise = max(1 / Context(prec=60).plus(squared) - 1, ZERO).sqrt()
    small = 2 * math.degrees(math.atan2(1, rise))
    sweep = 360 - small if large else small
    return [
        arc_between(start, end, axes, -rise if large == way else rise, sweep if way else -sweep)
    ]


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
        case "rect":
            return _rectangle(element, viewport)
    x, y, radius = viewport.lengths(element, "cx", "cy", "r")
    rx, ry = (radius, radius) if element.tag == "circle" else _radii(element, viewport)
    return [whole_ellipse(Transform(a=rx, d=ry, e=x, f=y))] if min(rx, ry) > 0 else []


def _radii(element: Element, viewport: Viewport) -> tuple[Decimal, Decimal]:
    """Each radius stands in for the other where that is missing."""
    rx = viewport.length(element, "rx", str(viewport.length(element, "ry")))
    return rx, viewport.length(element, "ry", str(rx))


def _rectangle(element: Element, viewport: Viewport) -> list[Path]:
    left, top, width, height = viewport.lengths(element, "x", "y", "width", "height")
    if min(width, height) <= 0:
        return []
    right, bottom = left + width, top + height
    rx, ry = _radii(element, viewport)
    rx, ry = min(rx, width / 2), min(ry, height / 2)
    if min(rx, ry) <= 0:
        return [[(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]]
    x1, y1, x2, y2 = left + rx, top + ry, right - rx, bottom - ry

    def corner(x: Decimal, y: Decimal, angle: int) -> Arc:
        return Arc(Transform(a=rx, d=ry, e=x, f=y), angle, 90)

    path: Path = [(x1, top), (x2, top), corner(x2, y1, 270), (right, y1)]
    path += [(right, y2), corner(x2, y2, 0), (x2, bottom)]
    path += [(x1, bottom), corner(x1, y2, 90), (left, y2)]
    return [[*path, (left, y1), corner(x1, y1, 180), (x1, top)]]


def own_transform(element: Element, viewport: Viewport) -> Transform:
    for key in ("translate", "rotate", "scale", "offset-path"):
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
    return translation(x, y) @ transform @ translation(-x, -y)


def view_box(element: Element) -> list[Decimal]:
    """Left, top, width and height; nothing where there is no usable viewBox."""
    box = numbers(element.get("viewBox", ""))
    return box if len(box) == 4 and min(box[2:]) > 0 else []


def inner_viewport(element: Element, sized: Element, outer: Viewport) -> Viewport:
    """The viewport inside an <svg> or a <symbol>. `sized` holds its width and height."""
    if box := view_box(element):
        return Viewport(*box[2:])
    sides = [
        None
        if whole is None and sized.get(key, "auto").strip().endswith(("%", "auto"))
        else outer.length(sized, key, "100%")
        for key, whole in (("width", outer.width), ("height", outer.height))
    ]
    return Viewport(*sides)


def enter_view(shape: Shape, element: Element, sized: Element, outer: Viewport) -> Shape:
    """Place the content of an inner <svg> or a <symbol>. `sized` holds its width and height."""
    shape = shape.moved(translation(*outer.lengths(element, "x", "y")))
    box, inner = view_box(element), inner_viewport(element, sized, outer)
    if not box and None in inner:
        return shape
    width, height = (outer.length(sized, key, "100%") for key in ("width", "height"))
    if min(width, height) <= 0:
        return shape.having({"hidden": "yes"})
    if element.get("overflow", "").strip().lower() not in ("visible", "auto"):
        shape = shape.clipped(scaling(width, height))
    return shape.moved(fit(element, box, width, height)) if box else shape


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
    return translation(x, y) @ scaling(across, down) @ translation(-box[0], -box[1])


def clip_window(clip: Element | None, viewport: Viewport) -> Transform:
    """The window of a <clipPath> of one rectangle. Many exporters clip everything to the page."""
    if clip is None or clip.tag != "clipPath" or len(clip) != 1 or clip[0].tag not in SHAPES:
        return ANY_WINDOW
    paths, own = outline(clip[0], viewport), {*clip.attrib, *clip[0].attrib.keys() - {"transform"}}
    is_relative = clip.get("clipPathUnits") == "objectBoundingBox"
    if own & {"transform", "clip-path"} or is_relative or len(paths) != 1:
        return ANY_WINDOW
    path = paths[0]
    corners = list(dict.fromkeys(step for step in path[:6] if isinstance(step, tuple)))
    if len(corners) != 4 or len(path) > 6 or not all(step in corners for step in path):
        return ANY_WINDOW
    (x, y), (x1, y1), far, (x3, y3) = corners
    window = Transform(x1 - x, y1 - y, x3 - x, y3 - y, x, y)
    return own_transform(clip[0], viewport) @ window if window(ONE, ONE) == far else ANY_WINDOW
