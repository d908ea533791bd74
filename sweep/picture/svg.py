"""A result as an SVG picture.

Renderers work in 32-bit floats, so all geometry is first fitted to the picture and written in
whole tenths of a pixel. A notebook puts the picture inside its own page, so it has no ids, and its
only style rules, those for dark screens, apply under its own class.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from xml.sax.saxutils import escape

import numpy as np

from sweep.model.arrays import Ints, Lists, changes, offsets_of
from sweep.model.segments import paths_of
from sweep.model.table import Table
from sweep.picture import look
from sweep.picture.look import FAINT, INK, LINES, MARKS, PAPER, Colour, Mark
from sweep.picture.outlines import fit, polylines

_TENTHS = 10
# Lengths are in pixels.
_ROOM = (840, 640)
_LEAST_WIDTH = 520
_MARGIN = 30
_LEGEND_ROW = 24
# Past this many marks of a kind, those in one square of _CROWD_CELL pixels are drawn as one.
_CROWD = 5_000
_CROWD_CELL = 3
# XML parsers refuse very long attributes.
_SUBPATHS_PER_ELEMENT = 20_000

_COLOURS = list(dict.fromkeys([PAPER, INK, FAINT, *LINES, *(m.colour for m in MARKS.values())]))


def paint(table: Table) -> str:
    """The input's lines, the result's marks over them, and a legend with counts."""
    lines, shapes, width, height = _lay_out(table)
    marks = look.mark_numbers(table.marks)
    counts = dict(zip(MARKS, np.bincount(marks, minlength=len(MARKS)).tolist(), strict=True))
    legend, height = _legend(table, counts, width, height)
    summary = ", ".join(_captions(counts).values()) or _nothing(table)
    body = "\n".join(
        [
            f"<title>{summary}</title>",
            f'<rect width="{width}" height="{height}" rx="10" {_paint(fill=PAPER)}/>',
            f'<g transform="scale({1 / _TENTHS})">',
            *_input(table, lines),
            *_results(shapes, marks),
            "</g>",
            *legend,
        ]
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="sweep-picture" role="img" '
        f'width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        'style="max-width:100%;height:auto" fill="none" stroke-linecap="round" '
        'stroke-linejoin="round" font-family="system-ui,Helvetica,Arial,sans-serif" '
        f'font-size="13">\n{body}\n{_dark_style(body)}\n</svg>\n'
    )


def _lay_out(table: Table) -> tuple[Lists, Lists, int, int]:
    """The lines and the shapes in tenths of a pixel, and the size of the area that they take."""
    lines = polylines(table.segments)
    points = np.concatenate([lines.values, table.shapes.values.reshape(-1, 2)])
    points = fit(points, _ROOM, look.y_down(table.segments))
    extent = points.max(axis=0, initial=0)
    width = max(round(extent[0]) + 2 * _MARGIN, _LEAST_WIDTH)
    points = np.rint((points + np.array([(width - extent[0]) / 2, _MARGIN])) * _TENTHS)
    of_lines, of_shapes = np.split(points.astype(np.int64), [len(lines.values)])
    height = round(extent[1]) + 2 * _MARGIN
    return Lists(of_lines, lines.offsets), Lists(of_shapes, table.shapes.offsets), width, height


def _input(table: Table, lines: Lists) -> Iterator[str]:
    segments = table.segments
    width = np.interp(np.log10(len(segments) + 1), [2, 5], [1.8, 0.6])
    features = segments.features[paths_of(segments).offsets[:-1]]
    first_paths = np.searchsorted(features, look.first_features(segments)).tolist()
    for number, (start, stop) in enumerate(pairwise(first_paths)):
        yield from _strokes(lines.take(np.arange(start, stop)), LINES[number % len(LINES)], width)


def _results(shapes: Lists, marks: Ints) -> Iterator[str]:
    for number, (name, mark) in reversed(list(enumerate(MARKS.items()))):
        own = shapes.take(np.flatnonzero(marks == number))
        if not len(own):
            continue
        size = np.interp(np.log10(len(own)), [1.7, 4], [1, 0.33])
        yield f'<g data-mark="{name}">'
        if mark.width:
            yield from _strokes(own, mark.colour, mark.width * size)
        if mark.glyph:
            ends = [own.offsets[:-1], own.offsets[1:] - 1] if mark.both_ends else [own.offsets[:-1]]
            yield from _glyphs(own.values[np.concatenate(ends)], mark, size)
        yield "</g>"


def _strokes(lines: Lists, colour: Colour, width: float) -> Iterator[str]:
    """Polylines, without the vertices that round to the one before."""
    kept = changes(lines.rows, lines.values[:, 0], lines.values[:, 1])
    vertices, offsets = lines.values[kept], offsets_of(kept)[lines.offsets]
    steps = list(map(str, np.diff(vertices, axis=0).ravel().tolist()))
    subpaths = (
        f"M{x} {y}l{' '.join(steps[2 * start : 2 * stop - 2]) or '0 0'}"
        for (x, y), (start, stop) in zip(
            vertices[offsets[:-1]].tolist(), pairwise(offsets.tolist()), strict=True
        )
    )
    attributes = f'{_paint(stroke=colour)} stroke-width="{width * _TENTHS:.0f}"'
    return _paths(list(dict.fromkeys(subpaths)), attributes)


def _glyphs(points: Ints, mark: Mark, size: float) -> Iterator[str]:
    if len(points) > _CROWD:
        cells = points // (_CROWD_CELL * _TENTHS)
        points = points[np.unique(cells[:, 0] << 32 | cells[:, 1], return_index=True)[1]]
    glyph = _scaled(mark.glyph, 0.6 * size * _TENTHS)
    subpaths = list(dict.fromkeys(f"M{x} {y}{glyph}" for x, y in points.tolist()))
    halo = f'stroke-width="{2.4 * size * _TENTHS:.0f}" paint-order="stroke"'
    return _paths(subpaths, f"{_paint(fill=mark.colour, stroke=PAPER)} {halo}")


def _paths(subpaths: list[str], attributes: str) -> Iterator[str]:
    for start in range(0, len(subpaths), _SUBPATHS_PER_ELEMENT):
        data = "".join(subpaths[start : start + _SUBPATHS_PER_ELEMENT]).replace(" -", "-")
        yield f'<path {attributes} d="{data}"/>'


def _scaled(glyph: str, factor: float) -> str:
    return re.sub(r"[\d.]+", lambda number: f"{float(number[0]) * factor:.3g}", glyph)


def _legend(table: Table, counts: dict[str, int], width: int, top: int) -> tuple[list[str], int]:
    """Its elements, in rows from `top`, and where it ends."""
    results = [(_swatch(MARKS[name]), text, INK) for name, text in _captions(counts).items()]
    files = [
        (_bar(LINES[number % len(LINES)], 2), name, FAINT)
        for number, name in enumerate(look.file_names(table.segments))
        if name
    ]
    total = ("", look.counted(len(table.segments), "segment", "segments"), FAINT)
    entries = [*(results or [("", _nothing(table), INK)]), *files, total]
    if max(counts.values()) > _CROWD:
        entries.append(("", f"marks within {_CROWD_CELL} pixels may be drawn as one", FAINT))
    elements = []
    x, y = _MARGIN, top + 6
    for swatch, text, colour in entries:
        text = "".join(c if c.isprintable() else "?" for c in text)
        text = text if len(text) <= 56 else text[:55] + "…"
        indent = 22 if swatch else 0
        length = indent + 7 * len(text)
        if x > _MARGIN and x + length > width - _MARGIN:
            x, y = _MARGIN, y + _LEGEND_ROW
        elements.append(
            f'<g transform="translate({x} {y})">{swatch}'
            f'<text x="{indent}" y="4.5" {_paint(fill=colour)}>{escape(text)}</text></g>'
        )
        x += length + 18
    return elements, y + _LEGEND_ROW


def _captions(counts: dict[str, int]) -> dict[str, str]:
    """A kind with no rows gets none, since it may have been filtered out."""
    return {name: look.counted(n, name, MARKS[name].plural) for name, n in counts.items() if n}


def _nothing(table: Table) -> str:
    return "no " + table.name.replace("_", " ")


def _swatch(mark: Mark) -> str:
    if not mark.glyph:
        return _bar(mark.colour, mark.width)
    return f'<path d="M8 0{_scaled(mark.glyph, 0.6)}" {_paint(fill=mark.colour)}/>'


def _bar(colour: Colour, width: float) -> str:
    return f'<path d="M2 0h12" {_paint(stroke=colour)} stroke-width="{width}"/>'


def _paint(**colours: Colour) -> str:
    """Light colours as attributes, which every renderer knows, and classes for the dark ones."""
    classes = " ".join(_class(role, colour) for role, colour in colours.items())
    light = " ".join(f'{role}="{colour.light}"' for role, colour in colours.items())
    return f'class="{classes}" {light}'


def _class(role: str, colour: Colour) -> str:
    return f"sweep-{role}-{colour.dark[1:]}"


def _dark_style(body: str) -> str:
    rules = "".join(
        f".sweep-picture .{_class(role, colour)}{{{role}:{colour.dark}}}"
        for colour in _COLOURS
        for role in ("fill", "stroke")
        if _class(role, colour) in body
    )
    return f"<style>@media (prefers-color-scheme:dark){{{rules}}}</style>"
