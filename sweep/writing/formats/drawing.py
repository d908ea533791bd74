"""The pieces of `split` as an SVG or DXF drawing, to be cut or plotted."""

import io
import math
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence
from decimal import Decimal, localcontext
from operator import attrgetter
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from sweep.model.arrays import Floats, Ints, Lists, offsets_of, rank_points
from sweep.model.cells import as_text, floats
from sweep.model.errors import InputError, error_at, warn
from sweep.model.features import Fill, Pen, Sheet, Skipped, Source
from sweep.model.messages import counted
from sweep.model.table import Table
from sweep.reading.formats.curves import css_color, indexed_color, nearest_index
from sweep.reading.formats.curves.shapes import ARITHMETIC, ZERO, Transform, Vertex, translation
from sweep.reading.formats.dxf.document import MILLIMETRES
from sweep.reading.formats.svg.document import INKSCAPE
from sweep.reading.formats.text import quoted

_FAR = 1e50  # millimetres; a larger size would overflow, and no real page has it
_INDEX = re.compile(r"[1-9][0-9]{0,2}")


class Plot(NamedTuple):
    """What both writers draw."""

    paths: list[tuple[Pen, Floats]]
    fills: list[Fill]
    sources: list[Source]  # those that are drawn; the first sets the units and the page

    @property
    def sheet(self) -> Sheet:
        return self.sources[0].sheet or Sheet()


def _plot_of(table: Table, with_fills: bool) -> Plot:
    """All that shows in the input is drawn again, or else this refuses."""
    sources, features = table.segments.sources, table.features.values
    starts = offsets_of(np.array([len(source.labels) for source in sources]))
    used = set((np.searchsorted(starts, features, "right") - 1).tolist())
    drawn = [source for at, source in enumerate(sources) if at in used or source.sheet or not used]
    drawn.sort(key=lambda source: source.sheet is None)
    first, fills = drawn[0], []
    for source in drawn:
        if not (sheet := source.sheet):
            continue
        if sheet.scale and not all(1 / _FAR < abs(float(side)) < _FAR for side in sheet.scale):
            raise error_at(source.name, None, "its page has no usable size; correct its viewBox")
        if not _is_alike(first, source):
            cause = f"its unit or the direction of its y is not that of {first.name}"
            raise error_at(source.name, None, f"{cause}; export both alike")
        own = [fill for fill in sheet.fills if any(map(_has_area, fill.rings))]
        # White shows as the paper does.
        dropped = Skipped(sum(fill.color != "#ffffff" for fill in own if not with_fills), "fill")
        lost = [counted(*what) for what in (*sheet.unwritten, dropped) if what.amount]
        if lost and not sheet.partial:
            cause = f"the written drawing would lack its {', '.join(lost)}"
            way_out = "--format svg-drawing keeps fills, and " * bool(dropped.amount)
            raise error_at(source.name, None, f"{cause}; {way_out}--partial writes the rest")
        fills += own * with_fills
    numbers: dict[Pen, int] = {}
    pens = [numbers.setdefault(pen, len(numbers)) for source in sources for pen in _pens(source)]
    known = list(numbers)
    paths = _join(table.shapes, features, np.array(pens, np.int64)[features])
    return Plot([(known[pen], vertices) for pen, vertices in paths], fills, drawn)


def _is_alike(one: Source, other: Source) -> bool:
    scales = [source.sheet.scale for source in (one, other) if source.sheet and source.sheet.scale]
    same_unit = len(scales) < 2 or math.isclose(scales[0][0], scales[1][0], rel_tol=1e-4)
    return same_unit and one.y_down == other.y_down


def _moved(paths: list[tuple[Pen, Floats]], transform: Transform) -> list[tuple[Pen, Floats]]:
    """In decimal: 10.1 below the top of a page of 100 is 89.9."""
    moved = []
    with localcontext(ARITHMETIC):
        for pen, vertices in paths:
            points = np.array([transform(*point) for point in _decimals(vertices)], np.float64)
            if not np.isfinite(points).all():
                raise InputError("on its page, the drawing is too large for a float64; scale it")
            moved.append((pen, np.hstack([points + 0.0, vertices[:, 2:]])))
    return moved


def _decimals(vertices: Floats) -> list[Vertex]:
    return [(Decimal(repr(x)), Decimal(repr(y))) for x, y in vertices[:, :2].tolist()]


def _bounds(paths: list[tuple[Pen, Floats]]) -> Floats:
    points = np.concatenate([vertices[:, :2] for _, vertices in paths] or [np.zeros((1, 2))])
    return np.array([points.min(axis=0), points.max(axis=0)])


def _has_area(ring: Floats) -> bool:
    """Whether its vertices are not all in line. A straight path has a fill that does not show."""
    points = _decimals(ring)
    (x0, y0), (x1, y1) = min(points), max(points)
    with localcontext(ARITHMETIC):
        return any((x - x0) * (y1 - y0) != (y - y0) * (x1 - x0) for x, y in points)


def _pens(source: Source) -> Sequence[Pen]:
    """Each feature's pen. A table or a map may have a layer and a colour among its attributes."""
    if source.sheet:
        return source.sheet.pens

    def texts(*names: str) -> list[str]:
        found = (column for name in names if (column := source.attribute(name)) is not None)
        return list(map(as_text, next(found, [""] * len(source.labels))))

    return list(map(Pen, texts("layer"), texts("stroke", "color")))


def _width(pen: Pen) -> float:
    """In millimetres; 0 where it is not known."""
    return pen.width if pen.width and 0 < pen.width < _FAR else 0


def _color_index(color: str) -> int | None:
    return int(color) if _INDEX.fullmatch(color) and int(color) < 256 else None


def _hex(color: str) -> str:
    """Black where the colour is not plain."""
    index = _color_index(color)
    return indexed_color(index) if index else css_color(color).hex or "#000000"


# SVG, with a group for each layer

_THIN = 0.1  # millimetres, for a line whose width is not known
_MAP_SIZE = 200  # millimetres
_FAR_OFF = 100  # times its own size from (0, 0); 32 bits then resolve only 1e-5 of a drawing

_PLAIN_COLOR = re.compile(r"[a-z]+|#[0-9a-f]{3}|#[0-9a-f]{6}")
_NOT_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def write_svg(table: Table) -> str:
    plot = _plot_of(table, with_fills=True)
    root = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "xmlns:inkscape": INKSCAPE})
    if plot.sources[0].y_down and plot.sheet.scale:
        paths, unit = plot.paths, float(plot.sheet.scale[0])
        root.attrib |= plot.sheet.page
    else:
        unit = _unit(plot)
        with localcontext(ARITHMETIC):
            paths = _put_on_a_page(plot.paths, unit, root)
    layers: dict[str, list[Element]] = defaultdict(list)
    styles = {pen: _style(pen, unit) for pen in {pen for pen, _ in paths}}
    for fill in plot.fills:  # Only an SVG has them, so they are in the page's own coordinates.
        outline = " ".join(_outline(ring)["d"] for ring in fill.rings)
        paint = {"fill": fill.color, "fill-rule": fill.rule, "stroke": "none", "d": outline}
        layers[fill.layer].append(Element("path", paint))
    for pen, vertices in paths:
        layers[pen.layer].append(Element("path", styles[pen] | _outline(vertices)))
    for number, (layer, elements) in enumerate(layers.items(), 1):
        (SubElement(root, "g", _layer(layer, number)) if layer else root).extend(elements)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def _put_on_a_page(
    paths: list[tuple[Pen, Floats]], unit: float, root: Element
) -> list[tuple[Pen, Floats]]:
    """Give `root` a page that just holds the paths, and return those with y down."""
    (left, bottom), (right, top) = _decimals(_bounds(paths))
    # Browsers and most editors hold coordinates in 32 bits, which keep seven digits. A northing of
    # 6,672,000 m would be on a grid of half a metre, so it is measured from a round point nearby.
    size = max(right - left, top - bottom)
    step = Decimal(1).scaleb(size.adjusted())
    x, y = (at // step * step if 0 < _FAR_OFF * size < abs(at) else ZERO for at in (left, bottom))
    if x or y:
        paths = _moved(paths, translation(-x, -y))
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
    source = plot.sources[0]
    if plot.sheet.scale:
        return float(plot.sheet.scale[0])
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
    color = css_color(pen.color)
    as_typed = _PLAIN_COLOR.fullmatch(pen.color) and color.hex and not color.transparent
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

_NOT_IN_A_NAME = re.compile(r'[<>/\\":;?*|,=`\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]')
_LONGEST_NAME = 255
_DASHES_RUN_ON = 128  # Without this flag, a polyline's dashes start anew at each vertex.


def write_dxf(table: Table) -> str:
    from ezdxf import zoom
    from ezdxf.filemanagement import new

    plot = _plot_of(table, with_fills=False)
    paths, units, scale = plot.paths, plot.sheet.unit_code, 1.0
    if plot.sources[0].y_down and plot.sheet.scale:
        across, up = plot.sheet.scale
        paths = _moved(paths, Transform(across, ZERO, ZERO, up, *plot.sheet.offset))
        units, scale = MILLIMETRES, float(across)
    document: Any = new(_VERSION, units=units)
    model = document.modelspace()
    styles = _add_layers(document, plot)
    line_types: dict[tuple[float, ...], str] = {}
    for pen in filter(attrgetter("dashes"), styles):
        if pen.dashes not in line_types:
            line_types[pen.dashes] = f"DASHED_{len(line_types) + 1}"
            sizes = [size * scale * (-1) ** at for at, size in enumerate(pen.dashes)]
            document.linetypes.add(line_types[pen.dashes], [sum(map(abs, sizes)), *sizes])
        styles[pen]["linetype"] = line_types[pen.dashes]
    for pen, vertices in paths:
        if np.isnan(vertices).any():  # Its input had no Z.
            vertices = vertices[:, :2]
        if len(vertices) == 1:
            model.add_point(vertices[0].tolist(), styles[pen])
            continue
        closed = len(vertices) > 3 and bool((vertices[0] == vertices[-1]).all())
        if vertices.shape[1] > 2:
            path = vertices[: len(vertices) - closed].tolist()
            model.add_polyline3d(path, close=closed, dxfattribs=styles[pen])
            continue
        corners = np.zeros((len(vertices) - closed, 5))  # x, y, two widths and a bulge
        corners[:, :2] = vertices[: len(corners)]
        # Adding the points one by one would take quadratic time.
        line = model.add_lwpolyline([], close=closed, dxfattribs=styles[pen])
        line.lwpoints.extend(corners)
        line.dxf.flags |= _DASHES_RUN_ON * bool(pen.dashes)
    low, high = _bounds(paths).tolist()
    model.reset_extents((*low, 0), (*high, 0))
    if low != high:
        zoom.window(model, low, high)
    text = io.StringIO()
    document.write(text)
    return text.getvalue()


def _add_layers(document: Any, plot: Plot) -> dict[Pen, dict[str, Any]]:
    """Returns each pen's attributes. A layer keeps its colour, or takes that of its first line."""
    pens = list(dict.fromkeys(pen for pen, _ in plot.paths))
    names = _layer_names(pen.layer for pen in pens)
    given = {
        layer: color
        for source in reversed(plot.sources)
        if source.sheet
        for layer, color in source.sheet.layer_colors.items()
    }
    colors: dict[str, dict[str, int]] = {}
    styles = {}
    for pen in pens:
        name = names[pen.layer]
        if name not in colors:
            colors[name] = _color(given.get(pen.layer, pen.color))
            layer = (
                document.layers.get(name) if name in document.layers else document.layers.add(name)
            )
            layer.update_dxf_attribs(colors[name])
            if any(source.sheet and pen.layer in source.sheet.unplotted for source in plot.sources):
                layer.dxf.plot = 0
        style: dict[str, Any] = {} if _color(pen.color) == colors[name] else _color(pen.color)
        if width := _width(pen):
            style["lineweight"] = _weight(width)
        styles[pen] = {"layer": name, **style}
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


def _color(color: str) -> dict[str, int]:
    """Much software knows only the numbered colours, so a true colour gets the nearest too."""
    index = _color_index(color) or nearest_index(_hex(color))
    if indexed_color(index) == _hex(color):
        return {"color": index}
    return {"color": index, "true_color": int(_hex(color)[1:], 16)}


def _weight(width: float) -> int:
    """The nearest that DXF has, in hundredths of a millimetre."""
    from ezdxf.lldxf.const import VALID_DXF_LINEWEIGHTS

    return min(VALID_DXF_LINEWEIGHTS, key=lambda weight: abs(weight - 100 * width))


# Pieces joined again into long paths.
#
# A path visits no point twice, except where it closes. Otherwise `check` would report that it meets
# itself, and a cutter could not tell the inside of an outline.
#
# A *run* is consecutive pieces of one input path that still join. Runs are then chained end to end.


# At a node where very many runs end, only so many are tried, which keeps the time linear.
_TRIES = 16


def _join(pieces: Lists, features: Ints, pens: Ints) -> list[tuple[int, Floats]]:
    """Each path's pen and vertices, in the order of the input. Only pieces of one pen join."""
    if not len(pieces):
        return []
    ends = pieces.values[np.column_stack([pieces.offsets[:-1], pieces.offsets[1:] - 1]).ravel()]
    groups = np.repeat(pens, 2)
    if ends.shape[1] > 2:  # Ends at different heights do not join.
        groups = rank_points(groups, np.nan_to_num(ends[:, 2], nan=np.inf))[0]
    nodes = rank_points(ends[:, 0], ends[:, 1], groups)[0].reshape(-1, 2)
    firsts, runs = _runs(nodes.tolist(), features.tolist())
    paths = []
    for chain in _chains(runs):
        lines = [
            pieces[piece][::way]
            for run, way in chain
            for piece in range(firsts[run], firsts[run + 1])[::way]
        ]
        vertices = np.concatenate([lines[0], *(line[1:] for line in lines[1:])])
        paths.append((int(pens[firsts[chain[0][0]]]), vertices))
    return paths


def _runs(nodes: list[list[int]], features: list[int]) -> tuple[list[int], list[list[int]]]:
    """The first piece of each run (and last the number of pieces), and the nodes along each."""
    firsts: list[int] = []
    runs: list[list[int]] = []
    seen: set[int] = set()
    for piece, (start, end) in enumerate(nodes):
        run = runs[-1] if piece and features[piece] == features[piece - 1] else None
        goes_on = run and run[0] != run[-1] == start and (end not in seen or end == run[0])
        if not goes_on:
            firsts.append(piece)
            runs.append([start])
            seen = {start}
        runs[-1].append(end)
        seen.add(end)
    return [*firsts, len(nodes)], runs


def _chains(runs: Sequence[list[int]]) -> list[deque[tuple[int, int]]]:
    """Runs end to end, each forward (1) or backward (-1). A closed run stays alone."""
    waiting: dict[int, deque[int]] = defaultdict(deque)
    for number, run in enumerate(runs):
        if run[0] != run[-1]:
            waiting[run[0]].append(number)
            waiting[run[-1]].append(number)
    used = [False] * len(runs)

    def take(tip: int, far_end: int, seen: set[int]) -> tuple[int, int] | None:
        """The first run that leads on from the tip, and the way to follow it."""
        queue, passed, found = waiting[tip], list[int](), None
        while queue and not found and len(passed) < _TRIES:
            if not used[number := queue.popleft()]:
                way = 1 if runs[number][0] == tip else -1
                _, *inner, last = runs[number][::way]
                if seen.isdisjoint(inner) and (last not in seen or last == far_end):
                    used[number], found = True, (number, way)
                else:
                    passed.append(number)
        queue.extendleft(reversed(passed))
        return found

    chains = []
    for number, run in enumerate(runs):
        if used[number]:
            continue
        used[number] = True
        chain, seen, tail, head = deque([(number, 1)]), set(run), run[0], run[-1]
        while tail != head and (found := take(head, tail, seen)):
            chain.append(found)
            seen.update(runs[found[0]])
            head = runs[found[0]][:: found[1]][-1]
        while tail != head and (found := take(tail, head, seen)):
            chain.appendleft((found[0], -found[1]))
            seen.update(runs[found[0]])
            tail = runs[found[0]][:: found[1]][-1]
        chains.append(chain)
    return chains
