"""The pieces of `split` as an SVG or DXF drawing, to be cut or plotted."""

import io
import math
import re
from collections import ChainMap, Counter, OrderedDict, defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple, TypeAlias
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from sweep.model.arrays import Floats, Ints, Lists, offsets_of, rank_points
from sweep.model.cells import floats
from sweep.model.errors import InputError, error_at, require, warn
from sweep.model.features import Fill, Pen, Sheet, Skipped, Source
from sweep.model.messages import counted
from sweep.model.table import Table
from sweep.reading.formats.curves import css_color
from sweep.reading.formats.curves.shapes import ZERO, Transform, exactly, in_line, vertex
from sweep.reading.formats.svg.document import INKSCAPE
from sweep.reading.formats.text import quoted

_FAR = 1e50  # millimetres; a larger size would overflow, and no real page has it

Paths: TypeAlias = list[tuple[Pen, Floats]]


class Plot(NamedTuple):
    """What both writers draw."""

    paths: Paths
    sheets: list[Sheet]  # the first sets the units and the page
    source: Source  # that of the first


def _plot_of(table: Table, with_fills: bool) -> Plot:
    """All that shows in the input is drawn again, or else this refuses."""
    sources, features = table.segments.sources, table.features.values
    starts = offsets_of(np.array([len(source.labels) for source in sources]))
    used = set((np.searchsorted(starts, features, "right") - 1).tolist())
    drawn = [source for at, source in enumerate(sources) if at in used or source.sheet or not used]
    drawn.sort(key=lambda source: source.sheet is None)
    sheets = [source.sheet for source in drawn if source.sheet]
    for source, sheet in zip(drawn, sheets, strict=False):
        if sheet.scale and not all(1 / _FAR < abs(float(side)) < _FAR for side in sheet.scale):
            raise error_at(source.name, None, "its page has no usable size; correct its viewBox")
        units = [one.scale[0] for one in (sheets[0], sheet) if one.scale] or [ZERO]
        if source.y_down != drawn[0].y_down or not math.isclose(units[0], units[-1], rel_tol=1e-4):
            cause = f"its unit or the direction of its y is not that of {drawn[0].name}"
            raise error_at(source.name, None, f"{cause}; export both alike")
        # White shows as the paper does.
        dropped = [fill for fill in sheet.fills if not with_fills and fill.color != "#ffffff"]
        fills = Skipped(sum(bool(_outline_of(fill)) for fill in dropped), "fill")
        lost = [counted(*what) for what in (*sheet.unwritten, fills) if what.amount]
        if lost and not sheet.partial:
            cause = f"the written drawing would lack its {', '.join(lost)}"
            way_out = "--format svg-drawing keeps fills, and " * bool(fills.amount)
            raise error_at(source.name, None, f"{cause}; {way_out}--partial writes the rest")
    numbers: dict[Pen, int] = {}
    pens = [numbers.setdefault(pen, len(numbers)) for source in sources for pen in source.pens()]
    known, joined = list(numbers), _join(table.shapes, features, np.array(pens, np.int64)[features])
    paths = [(known[pen], vertices) for pen, vertices in joined]
    return Plot(paths, sheets or [Sheet()], drawn[0])


def _moved(paths: Paths, transform: Transform) -> Paths:
    """In decimal: 10.1 below the top of a page of 100 is 89.9."""
    moved = []
    for pen, vertices in paths:
        points = np.array([transform.rounded(*vertex(point)) for point in vertices.tolist()])
        if not np.isfinite(points).all():
            raise InputError("on its page, the drawing is too large for a float64; scale it")
        moved.append((pen, np.hstack([points + 0.0, vertices[:, 2:]])))
    return moved


def _bounds(paths: Paths) -> Floats:
    points = np.concatenate([vertices[:, :2] for _, vertices in paths] or [np.zeros((1, 2))])
    return np.array([points.min(axis=0), points.max(axis=0)])


def _outline_of(fill: Fill) -> str:
    """As SVG's path data. It is empty for a straight path, whose fill does not show."""
    rings = (ring for ring in fill.rings() if not in_line(list(map(vertex, ring.tolist()))))
    return " ".join(_outline(ring)["d"] for ring in rings)


def _width(pen: Pen) -> float:
    """In millimetres; 0 where it is not known."""
    return pen.width if pen.width and 0 < pen.width < _FAR else 0


def _color_index(color: str) -> int | None:
    return int(color) if re.fullmatch("[1-9][0-9]{0,2}", color) and int(color) < 256 else None


def _hex(color: str) -> str:
    """Black where the colour is not plain. DXF's 7 is white on a screen, but not on paper."""
    if (index := _color_index(color)) and index != 7:
        return "#" + bytes(require("ezdxf.colors", "cad", "writing colours").aci2rgb(index)).hex()
    return plain if (plain := css_color(color)) and plain != "none" else "#000000"


# SVG, with a group for each layer

_THIN = 0.1  # millimetres, for a line whose width is not known
_MAP_SIZE = 200  # millimetres
_FAR_OFF = 100  # times its own size from (0, 0); 32 bits then resolve only 1e-5 of a drawing

_PLAIN_COLOR = re.compile(r"[a-z]+|#[0-9a-f]{3}|#[0-9a-f]{6}")
_NOT_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


@exactly()
def write_svg(table: Table) -> str:
    plot = _plot_of(table, with_fills=True)
    root = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "xmlns:inkscape": INKSCAPE})
    paths, unit = plot.paths, _unit(plot)
    if plot.source.y_down:
        root.attrib |= plot.sheets[0].page
    else:
        paths = _put_on_a_page(paths, unit, root)
    layers: dict[str, list[Element]] = defaultdict(list)
    styles = {pen: _style(pen, unit) for pen in {pen for pen, _ in paths}}
    # Only an SVG has fills, so they are in the page's own coordinates.
    for fill in (fill for sheet in plot.sheets for fill in sheet.fills):
        if outline := _outline_of(fill):
            paint = {"fill": fill.color, "fill-rule": fill.rule, "stroke": "none", "d": outline}
            layers[fill.layer].append(Element("path", paint))
    for pen, vertices in paths:
        layers[pen.layer].append(Element("path", styles[pen] | _outline(vertices)))
    for number, (layer, elements) in enumerate(layers.items(), 1):
        (SubElement(root, "g", _layer(layer, number)) if layer else root).extend(elements)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def _put_on_a_page(paths: Paths, unit: float, root: Element) -> Paths:
    """Give `root` a page that just holds the paths, and return those with y down."""
    (left, bottom), (right, top) = map(vertex, _bounds(paths).tolist())
    # Browsers and most editors hold coordinates in 32 bits, which keep seven digits. A northing of
    # 6,672,000 m would be on a grid of half a metre, so it is measured from a round point nearby.
    size = max(right - left, top - bottom)
    step = Decimal(1).scaleb(size.adjusted())
    x, y = (at // step * step if 0 < _FAR_OFF * size < abs(at) else ZERO for at in (left, bottom))
    if x or y:
        paths = _moved(paths, Transform(e=-x, f=-y))
        origin = ", ".join(floats(np.array([x, y], np.float64)))
        SubElement(root, "desc").text = f"(0, 0) here is ({origin}) in the input, whose y runs up"
    # The border keeps the outermost lines whole.
    border = Decimal(f"{max([_THIN, *(_width(pen) for pen, _ in paths)]) / unit:.2g}")
    sides = right - left + 2 * border, top - bottom + 2 * border
    if not all(0 < float(side) * unit < math.inf for side in sides):
        raise InputError("the drawing is too large or too small for a page; scale the input")
    width, height = (f"{float(side) * unit:.15g}mm" for side in sides)
    box = np.array([left - x - border, y - top - border, *sides], np.float64)
    root.attrib |= {"width": width, "height": height, "viewBox": " ".join(floats(box))}
    # Negating y is exact, so it makes no new crossing.
    return [(pen, vertices * (1, -1) + 0.0) for pen, vertices in paths]


def _unit(plot: Plot) -> float:
    """The millimetres in one unit."""
    source, scale = plot.source, plot.sheets[0].scale
    if scale:
        return float(scale[0])
    if source.crs or source.implied_degrees or source.lon_lat:
        warn(f"{source.name or 'the input'} is a map, so it is drawn about {_MAP_SIZE} mm across")
        return _MAP_SIZE / (float(np.ptp(_bounds(plot.paths), axis=0).max()) or 1)
    warn(f"{source.name or 'the input'} names no unit, so one unit is drawn as a millimetre")
    return 1.0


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
    as_typed = _PLAIN_COLOR.fullmatch(pen.color) and css_color(pen.color) == _hex(pen.color)
    style = {
        "fill": "none",
        "stroke": pen.color if as_typed else _hex(pen.color),
        "stroke-width": f"{(_width(pen) or _THIN) / unit:.4g}",
    }
    if pen.dashes:
        style["stroke-dasharray"] = " ".join(floats(np.array(pen.dashes)))
        if not all(pen.dashes[::2]):  # A dot shows only by its cap.
            style["stroke-linecap"] = "round"
    return style


def _outline(vertices: Floats) -> dict[str, str]:
    numbers = floats(vertices.ravel())
    first, *rest = map(",".join, zip(numbers[::2], numbers[1::2], strict=True))
    if not rest:
        return {"stroke-linecap": "round", "d": f"M{first} L{first}"}
    closed = len(rest) > 1 and rest[-1] == first
    return {"d": f"M{first} L{' '.join(rest[:-1] if closed else rest)}{' Z' * closed}"}


# DXF, as polylines

# The first version in UTF-8, which any layer's name needs.
_VERSION = "R2007"
_MILLIMETRES = 4  # as $INSUNITS

_NOT_IN_A_NAME = re.compile(r'[<>/\\":;?*|,=`\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]')
_LONGEST_NAME = 255
_DASHES_RUN_ON = 128  # Without this flag, a polyline's dashes start anew at each vertex.


@exactly()
def write_dxf(table: Table) -> str:
    from ezdxf import zoom
    from ezdxf.filemanagement import new

    plot = _plot_of(table, with_fills=False)
    paths, sheet, scale = plot.paths, plot.sheets[0], 1.0
    if plot.source.y_down and sheet.scale:
        across, up = sheet.scale
        paths = _moved(paths, Transform(across, ZERO, ZERO, up, *sheet.offset))
        scale = float(across)
    document: Any = new(_VERSION, units=_MILLIMETRES if plot.source.y_down else sheet.unit_code)
    model, styles = document.modelspace(), _add_styles(document, plot, scale)
    for pen, vertices in paths:
        if np.isnan(vertices).any():  # Its input had no Z.
            vertices = vertices[:, :2]
        closed = len(vertices) > 3 and bool((vertices[0] == vertices[-1]).all())
        corners = vertices[: len(vertices) - closed]
        if len(corners) == 1:
            model.add_point(corners[0].tolist(), styles[pen])
        elif corners.shape[1] > 2:
            model.add_polyline3d(corners.tolist(), close=closed, dxfattribs=styles[pen])
        else:
            # Adding the points one by one would take quadratic time.
            line = model.add_lwpolyline([], close=closed, dxfattribs=styles[pen])
            line.lwpoints.extend(np.hstack([corners, np.zeros((len(corners), 3))]))  # widths, bulge
            line.dxf.flags |= _DASHES_RUN_ON * bool(pen.dashes)
    low, high = _bounds(paths).tolist()
    model.reset_extents((*low, 0), (*high, 0))
    if low != high:
        zoom.window(model, low, high)
    text = io.StringIO()
    document.write(text)
    return text.getvalue()


def _add_styles(document: Any, plot: Plot, scale: float) -> dict[Pen, dict[str, Any]]:
    """Add layers and line types, and return each pen's attributes."""
    from ezdxf.lldxf.const import VALID_DXF_LINEWEIGHTS as WEIGHTS

    pens = list(dict.fromkeys(pen for pen, _ in plot.paths))
    # A layer keeps its colour, or takes that of its first line.
    colors = ChainMap(*(dict(sheet.layer_colors) for sheet in plot.sheets))
    colors.maps.append({pen.layer: pen.color for pen in reversed(pens)})
    names, line_types = _layer_names(pen.layer for pen in pens), dict[tuple[float, ...], str]()
    for own, name in names.items():
        layer = document.layers.get(name) if name in document.layers else document.layers.add(name)
        plots = not any(own in sheet.unplotted for sheet in plot.sheets)
        layer.update_dxf_attribs({**_color(colors[own]), "plot": int(plots)})
    styles = {pen: dict[str, Any](layer=names[pen.layer]) for pen in pens}
    for pen, style in styles.items():
        if _color(pen.color) != _color(colors[pen.layer]):
            style |= _color(pen.color)
        if hundredths := 100 * _width(pen):
            style["lineweight"] = WEIGHTS[np.abs(np.subtract(WEIGHTS, hundredths)).argmin()]
        if pen.dashes:
            style["linetype"] = line_types.setdefault(pen.dashes, f"DASHED_{len(line_types) + 1}")
    for dashes, name in line_types.items():
        sizes = [size * scale * (-1) ** at for at, size in enumerate(dashes)]
        document.linetypes.add(name, [sum(map(abs, sizes)), *sizes])
    return styles


def _layer_names(layers: Iterable[str]) -> dict[str, str]:
    """DXF forbids some characters, and ignores letter case. Different layers stay apart."""
    names: dict[str, str] = {}
    taken: Counter[str] = Counter()
    fitted = {
        layer: _NOT_IN_A_NAME.sub("_", layer)[:_LONGEST_NAME].strip() or "0" for layer in layers
    }
    for layer in sorted(fitted, key=lambda layer: fitted[layer] != layer):
        name = stem = fitted[layer]
        while taken[name.casefold()]:
            taken[stem.casefold()] += 1
            name = f"{stem[: _LONGEST_NAME - 10]}_{taken[stem.casefold()]}"
        names[layer], taken[name.casefold()] = name, 1
    if changed := [layer for layer, name in names.items() if layer and layer != name]:
        warn(
            f"renamed {counted(len(changed), 'layer')} to suit DXF, "
            f"such as {quoted(changed[0])} to {quoted(names[changed[0]])}"
        )
    return names


@lru_cache(maxsize=1024)
def _color(color: str) -> dict[str, int]:
    """Much software knows only the numbered colours, so a true colour gets the nearest too."""
    true = bytes.fromhex(_hex(color)[1:])
    index = _color_index(color) or min(
        range(1, 256), key=lambda index: math.dist(bytes.fromhex(_hex(str(index))[1:]), true)
    )
    is_numbered = _hex(str(index)) == _hex(color)
    return {"color": index} if is_numbered else {"color": index, "true_color": int.from_bytes(true)}


# Pieces joined again into long paths.
#
# A path visits no point twice, except where it closes. Otherwise `check` would report that it meets
# itself, and a cutter could not tell the inside of an outline.
#
# A *run* is consecutive pieces of one input path that still join. Runs are then chained end to end.


# At a node where very many runs end, only so many are tried, which keeps the time linear.
_TRIES = 16


def _join(pieces: Lists, features: Ints, pens: Ints) -> Iterator[tuple[int, Floats]]:
    """Each path's pen and vertices, in the order of the input. Only pieces of one pen join."""
    if not len(pieces):
        return
    ends = pieces.values[np.column_stack([pieces.offsets[:-1], pieces.offsets[1:] - 1]).ravel()]
    groups = np.repeat(pens, 2)
    if ends.shape[1] > 2:  # Ends at different heights do not join.
        groups = rank_points(groups, np.nan_to_num(ends[:, 2], nan=np.inf))[0]
    nodes = rank_points(ends[:, 0], ends[:, 1], groups)[0].reshape(-1, 2)
    for chain in _chains(_runs(nodes.tolist(), features.tolist())):
        first, *rest = (pieces[piece][::way] for piece, way in chain)
        yield int(pens[chain[0][0]]), np.concatenate([first, *(line[1:] for line in rest)])


def _runs(nodes: list[list[int]], features: list[int]) -> dict[int, list[int]]:
    """The nodes along each run, by its first piece."""
    runs: dict[int, list[int]] = {}
    run, seen = [-1], set[int]()
    for piece, (start, end) in enumerate(nodes):
        goes_on = run[0] != run[-1] == start and features[piece] == features[piece - 1]
        if not goes_on or (end in seen and end != run[0]):
            run = runs[piece] = [start]
            seen = {start}
        run.append(end)
        seen.add(end)
    return runs


def _chains(runs: dict[int, list[int]]) -> Iterator[list[tuple[int, int]]]:
    """The pieces of runs end to end, each forward (1) or backward (-1). A closed one is alone."""
    waiting: dict[int, OrderedDict[int, int]] = defaultdict(OrderedDict)  # ways on from each node
    for first, run in runs.items():
        if run[0] != run[-1]:
            waiting[run[0]][first], waiting[run[-1]][first] = 1, -1

    def take(first: int, way: int) -> list[tuple[int, int]]:
        run = runs.pop(first)
        if run[0] != run[-1]:
            del waiting[run[0]][first], waiting[run[-1]][first]
        seen.update(run)
        return [(piece, way) for piece in range(first, first + len(run) - 1)[::way]]

    def way_on(tip: int, far_end: int) -> tuple[int, int, int] | None:
        for first, way in islice(waiting[tip].items(), _TRIES):
            _, *inner, last = runs[first][::way]
            if seen.isdisjoint(inner) and (last not in seen or last == far_end):
                return first, way, last
        return None

    for start in filter(runs.__contains__, list(runs)):
        tail, head, seen = runs[start][0], runs[start][-1], set[int]()
        chain = take(start, 1)
        for _ in range(2):  # Grow it at its head, turn it round, and do both again.
            while tail != head and (found := way_on(head, tail)):
                first, way, head = found
                chain += take(first, way)
            tail, head, chain = head, tail, [(piece, -way) for piece, way in reversed(chain)]
        yield chain
