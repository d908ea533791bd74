"""A result as an SVG picture.

Renderers work in 32-bit floats, so all geometry is first fitted to the picture and written in
whole tenths of a pixel. A notebook puts the picture inside its own page, so it has no ids.
"""

import textwrap
import unicodedata
from collections.abc import Iterable, Iterator
from html import escape
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sweep.model.arrays import Ints, Lists, Values, changes, offsets_of
from sweep.model.features import SHELL
from sweep.model.messages import counted
from sweep.model.table import Multipart, Table, as_multipart
from sweep.picture import look
from sweep.picture.look import FAINT, FILL_OPACITY, INK, LINES, MARKS, PAPER, Colour, Mark
from sweep.picture.shapes import curves, fit, path_features, polylines, wrapped

_TENTHS = 10
# Lengths are in pixels.
_MAP_SIZE = (840, 640)
_LEAST_WIDTH = 520
_MARGIN = 30
# Past this many marks of a kind, those in one square of _CROWD_CELL pixels are drawn as one.
_CROWD = 5_000
_CROWD_CELL = 3
# XML parsers refuse very long attributes.
_SUBPATHS_PER_ELEMENT = 20_000

_NO_SPOTS = np.empty((0, 2))


class _Layer(NamedTuple):
    """One file's lines, or the results of one kind."""

    lines: Lists
    spots: Values  # where the glyphs go
    mark: Mark
    size: float = 1
    areas: Ints | None = None  # if the lines are rings to fill, the number of each one's area


def paint(table: Table) -> str:
    """The input's lines, the result's marks over them, and a legend that says what they answer."""
    marks, numbers = MARKS.values(), look.marks_of(table)
    rows = {mark: np.flatnonzero(numbers == i) for i, mark in enumerate(marks) if i in numbers}
    counts = {mark: len(own) for mark, own in rows.items()}
    shapes = as_multipart(table.shapes)
    results = [
        layer for mark, own in reversed(rows.items()) for layer in _results(mark, shapes.take(own))
    ]
    # Fills go under all lines and glyphs.
    layers = sorted([*_input(table), *results], key=lambda layer: layer.areas is None)
    layers, width, top = _lay_out(_curved(layers) if table.sphere else layers, table)
    title, legend = _legend(table, counts, width - 2 * _MARGIN)
    height = top + _LINE * len(legend) + 10
    return "\n".join(
        [
            '<svg xmlns="http://www.w3.org/2000/svg" role="img" '
            f'width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
            'style="max-width:100%;height:auto" fill="none" stroke-linecap="round" '
            'stroke-linejoin="round" font-family="system-ui,Helvetica,Arial,sans-serif" '
            'font-size="13">',
            f"<title>{_text(title)}</title>",
            f'<rect width="{width}" height="{height}" rx="10" {_painted(fill=PAPER)}/>',
            f'<g transform="scale({1 / _TENTHS})">',
            *(element for layer in layers for element in _draw(layer)),
            "</g>",
            *(
                f'<g transform="translate({_MARGIN} {top + _LINE * i + 8})">{line}</g>'
                for i, line in enumerate(legend)
            ),
            "</svg>\n",
        ]
    )


def _input(table: Table) -> Iterator[_Layer]:
    segments = table.segments
    lines = polylines(segments)
    width = float(np.interp(np.log10(len(segments) + 1), [2, 5], [1.8, 0.6]))
    first_paths = np.searchsorted(path_features(segments), look.first_features(segments)).tolist()
    for number, (start, stop) in enumerate(pairwise(first_paths)):
        mark = Mark("", "", LINES[number % len(LINES)], width=width)
        yield _Layer(lines.take(np.arange(start, stop)), _NO_SPOTS, mark)


def _results(mark: Mark, shapes: Multipart) -> Iterator[_Layer]:
    if len(paths := np.flatnonzero(shapes.roles >= SHELL)):
        rings = shapes.paths.take(paths)
        yield _Layer(rings, _NO_SPOTS, mark, areas=shapes.owners[paths])
    spots = shapes.values[shapes.offsets[:-1]]
    if mark.both_ends:
        spots = np.concatenate([spots, shapes.values[shapes.offsets[1:] - 1]])
    size = float(np.interp(np.log10(len(shapes)), [1.7, 4], [1, 0.33]))
    yield _Layer(shapes.paths, spots, mark, size)


def _curved(layers: list[_Layer]) -> list[_Layer]:
    """With each segment as its great-circle arc, to about a fifth of a pixel."""
    points = np.concatenate([layer.lines.values for layer in layers])
    if not len(points):
        return layers
    tolerance = min(np.ptp(points, axis=0).max(), 360) / _MAP_SIZE[0] / 5
    return [
        layer._replace(
            lines=curves(layer.lines, tolerance),
            spots=np.column_stack([wrapped(layer.spots[:, 0]), layer.spots[:, 1]]),
        )
        if layer.areas is None
        else layer
        for layer in layers
    ]


def _lay_out(layers: list[_Layer], table: Table) -> tuple[list[_Layer], int, int]:
    """The layers in tenths of a pixel, and the size of the area that they take."""
    parts = [points for layer in layers for points in (layer.lines.values, layer.spots)]
    points = fit(np.concatenate(parts), _MAP_SIZE, look.y_down(table.segments))
    extent = points.max(axis=0, initial=0)
    width = max(round(extent[0]) + 2 * _MARGIN, _LEAST_WIDTH)
    points = np.rint((points + np.array([(width - extent[0]) / 2, _MARGIN])) * _TENTHS)
    parts = np.split(points.astype(np.int64), np.cumsum(list(map(len, parts)))[:-1])
    placed = [
        layer._replace(lines=Lists(vertices, layer.lines.offsets), spots=spots)
        for layer, vertices, spots in zip(layers, parts[::2], parts[1::2], strict=True)
    ]
    return placed, width, round(extent[1]) + 2 * _MARGIN


def _draw(layer: _Layer) -> list[str]:
    mark = layer.mark
    if layer.areas is not None:
        fill = f'{_painted(fill=mark.colour)} fill-opacity="{FILL_OPACITY}" fill-rule="evenodd"'
        areas = _areas(layer.lines, layer.areas)
        return [f'<g data-fill="{escape(mark.name)}" {fill}>', *areas, "</g>"]
    strokes = _strokes(layer.lines, mark, layer.size) if mark.width else ()
    glyphs = _glyphs(layer.spots, mark, layer.size) if mark.glyph else ()
    drawn = [*strokes, *glyphs]
    return [f'<g data-mark="{escape(mark.name)}">', *drawn, "</g>"] if mark.name else drawn


def _subpaths(lines: Lists) -> list[str]:
    """Polylines, without the vertices that round to the one before."""
    kept = changes(lines.rows, lines.values[:, 0], lines.values[:, 1])
    vertices, offsets = lines.values[kept], offsets_of(kept)[lines.offsets]
    steps = list(map(str, np.diff(vertices, axis=0).ravel().tolist()))
    return [
        f"M{x} {y}l{' '.join(steps[2 * start : 2 * stop - 2]) or '0 0'}"
        for (x, y), (start, stop) in zip(
            vertices[offsets[:-1]].tolist(), pairwise(offsets.tolist()), strict=True
        )
    ]


def _areas(rings: Lists, areas: Ints) -> Iterable[str]:
    """Each area is an element of its own, or the even-odd rule would cut one out of another."""
    subpaths, starts = _subpaths(rings), np.flatnonzero(changes(areas)).tolist()
    spans = pairwise([*starts, len(areas)])
    return dict.fromkeys(f'<path d="{"".join(subpaths[start:stop])}"/>' for start, stop in spans)


def _strokes(lines: Lists, mark: Mark, size: float) -> Iterator[str]:
    width = mark.width * size * _TENTHS
    attributes = f'{_painted(stroke=mark.colour)} stroke-width="{width:.0f}"'
    if mark.dashed:
        attributes += f' stroke-dasharray="{width:.0f} {3 * width:.0f}"'
    return _paths(list(dict.fromkeys(_subpaths(lines))), attributes)


def _glyphs(points: Ints, mark: Mark, size: float) -> Iterator[str]:
    if len(points) > _CROWD:
        cells = points // (_CROWD_CELL * _TENTHS)
        points = points[np.unique(cells[:, 0] << 32 | cells[:, 1], return_index=True)[1]]
    glyph = mark.scaled(0.6 * size * _TENTHS)
    subpaths = list(dict.fromkeys(f"M{x} {y}{glyph}" for x, y in points.tolist()))
    halo = f'stroke-width="{2.4 * size * _TENTHS:.0f}" paint-order="stroke"'
    return _paths(subpaths, f"{_painted(fill=mark.colour, stroke=PAPER)} {halo}")


def _paths(subpaths: list[str], attributes: str) -> Iterator[str]:
    for start in range(0, len(subpaths), _SUBPATHS_PER_ELEMENT):
        data = "".join(subpaths[start : start + _SUBPATHS_PER_ELEMENT]).replace(" -", "-")
        yield f'<path {attributes} d="{data}"/>'


def _painted(**colours: Colour) -> str:
    """The attributes that give an element its `fill` or `stroke`."""
    return " ".join(f'{role}="{colour.light}"' for role, colour in colours.items())


# ---- The legend: the question, its summary and the key

# Lengths are in pixels. Nothing measures the text, so a character's width is a generous average.
_CHARACTER = 7.2
_LINE = 21
_LONGEST_NAME = 56
_MOST_LINES = 8  # of one paragraph

_CONTROLS = ("Cc", "Cs", "Cn")
_REORDERING = ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")


def _legend(table: Table, counts: dict[Mark, int], width: int) -> tuple[str, list[str]]:
    """The picture's title, and the elements of each line of its legend."""
    question = look.shortened(table.caption.question, table.segments)
    summary = look.shortened(table.caption.summary, table.segments)
    # A kind with no rows is not named, since it may have been filtered out.
    found = [(_swatch(mark), counted(n, mark.name, mark.plural), INK) for mark, n in counts.items()]
    found = found or [("", "no " + table.name.replace("_", " "), INK)]
    answer = ", ".join(text for _, text, _ in found)
    # The key shows the counts, so drop the clause of the summary that repeats them.
    summary = "; ".join(clause for clause in summary.split("; ") if clause != answer)
    entries = [*found, *_files(table), ("", counted(len(table.segments), "segment"), FAINT)]
    if max(counts.values(), default=0) > _CROWD:
        entries.append(("", f"marks within {_CROWD_CELL} pixels may be drawn as one", FAINT))
    bold = f'{_painted(fill=INK)} font-weight="600"'
    return ": ".join(filter(None, [question, answer])), [
        *_paragraph(question, width / 1.15, f'data-role="question" {bold}'),
        *_paragraph(summary, width, f'data-role="summary" {_painted(fill=FAINT)}'),
        *_key(entries, width),
    ]


def _paragraph(text: str, width: float, attributes: str) -> list[str]:
    # A wide character, as in Chinese, counts as two.
    wide = sum(unicodedata.east_asian_width(c) in "WF" for c in text) / max(len(text), 1)
    columns = int(width / _CHARACTER / (1 + wide))
    lines = textwrap.wrap(text, columns, break_on_hyphens=False, max_lines=_MOST_LINES)
    return [f"<g {attributes}><text>{_text(line)}</text></g>" for line in lines]


def _key(entries: list[tuple[str, str, Colour]], width: int) -> list[str]:
    """Each entry is a swatch and its text. They run on from line to line."""
    lines, x = [""], 0
    for swatch, text, colour in entries:
        indent = 22 if swatch else 0
        length = indent + round(_CHARACTER * len(text))
        if x and x + length > width:
            lines.append("")
            x = 0
        lines[-1] += (
            f'<g data-role="key" transform="translate({x} -4.5)">{swatch}'
            f'<text x="{indent}" y="4.5" {_painted(fill=colour)}>{_text(text)}</text></g>'
        )
        x += length + 18
    return lines


def _files(table: Table) -> Iterator[tuple[str, str, Colour]]:
    for number, name in enumerate(look.file_names(table.segments)):
        if len(name) > _LONGEST_NAME:
            # Cut the middle, since two names may differ in their first folder or at their end.
            name = f"{name[: _LONGEST_NAME // 2]}…{name[1 - _LONGEST_NAME // 2 :]}"
        if name:
            yield _bar(LINES[number % len(LINES)], 2), name, FAINT


def _text(text: str) -> str:
    """Escape text for XML. Control codes, and those that change the text's direction, become ?."""

    def is_control(c: str) -> bool:
        return unicodedata.category(c) in _CONTROLS or unicodedata.bidirectional(c) in _REORDERING

    return escape("".join("?" if is_control(c) else c for c in text), quote=False)


def _swatch(mark: Mark) -> str:
    if not mark.glyph:
        return _bar(mark.colour, mark.width)
    return f'<path d="M8 0{mark.scaled(0.6)}" {_painted(fill=mark.colour)}/>'


def _bar(colour: Colour, width: float) -> str:
    return f'<path d="M2 0h12" {_painted(stroke=colour)} stroke-width="{width}"/>'
