"""Pieces as a DXF drawing of polylines."""

import io
import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal, localcontext
from typing import Any

import numpy as np
from ezdxf.filemanagement import new
from ezdxf.lldxf.const import VALID_DXF_LINEWEIGHTS

from sweep.model.arrays import Floats
from sweep.model.errors import InputError, warn
from sweep.model.messages import counted
from sweep.model.table import Table
from sweep.reading.formats.curves.colors import indexed_color, nearest_index
from sweep.reading.formats.curves.transform import ARITHMETIC
from sweep.reading.formats.dxf.units import MILLIMETRES
from sweep.reading.text.numbers import quoted
from sweep.writing.formats.drawing.plot import Pen, Plot, plot_of

# The first version in UTF-8, which any layer's name needs.
_VERSION = "R2007"

_NOT_IN_A_NAME = re.compile(r'[<>/\\":;?*|,=`\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]')
_LONGEST_NAME = 255


def write_dxf(table: Table) -> str:
    plot = plot_of(table)
    paths, units = plot.paths, plot.sheet.unit_code
    if plot.sources[0].y_down and plot.sheet.scale:
        paths, units = _in_millimetres(plot, plot.sheet.scale), MILLIMETRES
    document: Any = new(_VERSION, units=units)
    model = document.modelspace()
    styles = _add_layers(document, plot)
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
        model.add_lwpolyline([], close=closed, dxfattribs=styles[pen]).lwpoints.extend(corners)
    if paths:
        points = np.concatenate([vertices[:, :2] for _, vertices in paths])
        low, high = points.min(axis=0).tolist(), points.max(axis=0).tolist()
        model.reset_extents((*low, 0), (*high, 0))
        half = max(high[0] / 2 - low[0] / 2, high[1] / 2 - low[1] / 2) or 1
        document.set_modelspace_vport(
            2 * half, (low[0] / 2 + high[0] / 2, low[1] / 2 + high[1] / 2)
        )
    text = io.StringIO()
    document.write(text)
    return text.getvalue()


def _in_millimetres(plot: Plot, scale: tuple[Decimal, Decimal]) -> list[tuple[Pen, Floats]]:
    """From an SVG's units, in decimal: 10.1 below the top of a page of 100 is 89.9."""
    (across, up), (left, bottom) = scale, plot.sheet.offset

    def moved(vertices: Floats) -> Floats:
        exact = ((Decimal(repr(x)), Decimal(repr(y))) for x, y in vertices[:, :2].tolist())
        points = np.array([(float(x * across + left), float(y * up + bottom)) for x, y in exact])
        if not np.isfinite(points).all():
            raise InputError("in millimetres, the drawing is too large for a float64; scale it")
        return np.hstack([points, vertices[:, 2:]])

    with localcontext(ARITHMETIC):
        return [(pen, moved(vertices)) for pen, vertices in plot.paths]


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
            colors[name] = _color(pen._replace(color=given.get(pen.layer, pen.color)))
            layer = (
                document.layers.get(name) if name in document.layers else document.layers.add(name)
            )
            layer.update_dxf_attribs(colors[name])
            if any(source.sheet and pen.layer in source.sheet.unplotted for source in plot.sources):
                layer.dxf.plot = 0
        style: dict[str, Any] = {} if _color(pen) == colors[name] else _color(pen)
        if pen.width:
            style["lineweight"] = _weight(pen.width)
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


def _color(pen: Pen) -> dict[str, int]:
    """Much software knows only the numbered colours, so a true colour gets the nearest too."""
    index = pen.index_color or nearest_index(pen.hex)
    if indexed_color(index) == pen.hex:
        return {"color": index}
    return {"color": index, "true_color": int(pen.hex[1:], 16)}


def _weight(width: float) -> int:
    """The nearest that DXF has, in hundredths of a millimetre."""
    return min(VALID_DXF_LINEWEIGHTS, key=lambda weight: abs(weight - 100 * width))
