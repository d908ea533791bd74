"""Pieces as an SVG drawing, with a group for each layer."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from decimal import Decimal, localcontext
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from sweep.model.arrays import Floats
from sweep.model.errors import InputError, warn
from sweep.model.table import Table
from sweep.reading.formats.curves.colors import css_color
from sweep.reading.formats.curves.transform import ARITHMETIC
from sweep.reading.formats.svg.traits import INKSCAPE
from sweep.writing.cells import floats
from sweep.writing.formats.drawing.plot import Pen, Plot, plot_of

_THIN = 0.1  # millimetres, for a line whose width is not known
_MAP_SIZE = 200  # millimetres
_FAR_OFF = 100  # times its own size from (0, 0); 32 bits then resolve only 1e-5 of a drawing

_PLAIN_COLOR = re.compile(r"[a-z]+|#[0-9a-f]{3}|#[0-9a-f]{6}")
_NOT_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def write_svg(table: Table) -> str:
    plot = plot_of(table)
    sheet, origin = plot.sheet, None
    if plot.sources[0].y_down and sheet.scale:
        paths, page, unit = plot.paths, sheet.page, float(sheet.scale[0])
    else:
        paths = plot.paths
        if origin := _nearer_origin([vertices for _, vertices in paths]):
            paths = [(pen, _measured_from(origin, vertices)) for pen, vertices in paths]
        # Negating y is exact, so it makes no new crossing.
        paths = [(pen, vertices * (1, -1) + 0.0) for pen, vertices in paths]
        points = np.concatenate([vertices for _, vertices in paths] or [np.zeros((1, 2))])
        unit = _unit(plot, points)
        page = _page_around(points, unit, max([_THIN, *(pen.width or 0 for pen, _ in paths)]))
    root = Element(
        "svg", {"xmlns": "http://www.w3.org/2000/svg", "xmlns:inkscape": INKSCAPE, **page}
    )
    if origin:
        x, y = floats(np.array(origin, np.float64) + 0.0)
        SubElement(root, "desc").text = f"(0, 0) here is ({x}, {y}) in the input, whose y runs up"
    layers: dict[str, list[Element]] = defaultdict(list)
    styles = {pen: _style(pen, unit) for pen in {pen for pen, _ in paths}}
    for pen, vertices in paths:
        layers[pen.layer].append(Element("path", styles[pen] | _outline(vertices)))
    for number, (layer, elements) in enumerate(layers.items(), 1):
        (SubElement(root, "g", _layer(layer, number)) if layer else root).extend(elements)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def _nearer_origin(paths: list[Floats]) -> tuple[Decimal, ...] | None:
    """A round point beside a drawing that lies far from (0, 0) for its size.

    Browsers and most editors hold coordinates in 32 bits, which keep seven digits. At a northing
    of 6,672,000 m, that puts every vertex on a grid of half a metre.
    """
    points = np.concatenate(paths or [np.zeros((1, 2))])
    with localcontext(ARITHMETIC):
        low, high = ([*map(Decimal, floats(end))] for end in (points.min(0), points.max(0)))
        size = max(most - least for least, most in zip(low, high, strict=True))
        step, far = Decimal(1).scaleb(size.adjusted()), _FAR_OFF * size
        origin = tuple(math.trunc(at / step) * step * (0 < far < abs(at)) for at in low)
    return origin if any(origin) else None


def _measured_from(origin: tuple[Decimal, ...], vertices: Floats) -> Floats:
    """In decimal. Each difference has fewer digits than its coordinate, so nothing is rounded."""
    with localcontext(ARITHMETIC):
        rows = (zip(row, origin, strict=True) for row in vertices.tolist())
        return np.array([[float(Decimal(repr(at)) - zero) for at, zero in row] for row in rows])


def _unit(plot: Plot, points: Floats) -> float:
    """The millimetres in one unit."""
    source = plot.sources[0]
    if plot.sheet.scale:
        return float(plot.sheet.scale[0])
    if source.crs or source.implied_degrees or source.lon_lat:
        warn(f"{source.name or 'the input'} is a map, so it is drawn about {_MAP_SIZE} mm across")
        return _MAP_SIZE / (float(np.ptp(points, axis=0).max()) or 1)
    warn(f"{source.name or 'the input'} names no unit, so one unit is drawn as a millimetre")
    return 1.0


def _page_around(points: Floats, unit: float, margin: float) -> Mapping[str, str]:
    """The margin, in millimetres, keeps the outermost lines whole."""
    border = Decimal(f"{margin / unit:.2g}")
    low, high = ([Decimal(text) for text in floats(end)] for end in (points.min(0), points.max(0)))
    with localcontext(ARITHMETIC):
        size = [float(most - least + 2 * border) for least, most in zip(low, high, strict=True)]
        box = np.array([*(float(least - border) for least in low), *size])
    if not all(0 < side * unit < math.inf for side in size):
        raise InputError("the drawing is too large or too small for a page; scale the input")
    width, height = (f"{side * unit:.15g}mm" for side in size)
    return {"width": width, "height": height, "viewBox": " ".join(floats(box))}


def _layer(name: str, number: int) -> dict[str, str]:
    """Inkscape and plotters go by the label, and other programs by the id."""
    label = _NOT_XML.sub("\ufffd", name)
    is_id = re.fullmatch(r"[A-Za-z][\w.-]*", label, re.A)
    return {
        "id": label if is_id else f"_layer{number}",
        "inkscape:groupmode": "layer",
        "inkscape:label": label,
    }


def _style(pen: Pen, unit: float) -> dict[str, str]:
    """Every path gets these, since some cutters' software ignores the style of a group."""
    color = css_color(pen.color)
    as_typed = _PLAIN_COLOR.fullmatch(pen.color) and color.hex and not color.transparent
    return {
        "fill": "none",
        "stroke": pen.color if as_typed else pen.hex,
        "stroke-width": f"{(pen.width or _THIN) / unit:.5g}",
    }


def _outline(vertices: Floats) -> dict[str, str]:
    numbers = floats(vertices.ravel())
    first, *rest = map(",".join, zip(numbers[::2], numbers[1::2], strict=True))
    if not rest:
        return {"stroke-linecap": "round", "d": f"M{first} L{first}"}
    closed = len(rest) > 1 and rest[-1] == first
    return {"d": f"M{first} L{' '.join(rest[:-1] if closed else rest)}{' Z' * closed}"}
