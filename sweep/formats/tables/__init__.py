"""Tables with a segment, a geometry or a vertex in each row."""

from collections.abc import Sequence

import numpy as np

from sweep.formats import wkb, wkt
from sweep.formats.digits import by_line, refuse_long_numbers
from sweep.formats.shapes import Paths, warn_of_bare_features
from sweep.formats.tables.body import MISSING, Body, read_body
from sweep.formats.tables.layout import Layout, find_layout
from sweep.formats.tables.roles import split_option
from sweep.formats.tables.rows import is_wkb, long_cells
from sweep.formats.tables.vertices import gather
from sweep.model.arrays import Ints
from sweep.model.errors import InputError, error_at
from sweep.model.labels import choose_labels
from sweep.model.segments import Segments, from_rows
from sweep.model.source import Source


def read_table(text: str, name: str, columns: str | Sequence[str | int] | None) -> Segments:
    wanted = None if columns is None else split_option(columns)
    lines = text.split("\n")
    with long_cells():
        layout = find_layout(lines, name, wanted)
        if layout is None:
            return from_rows(np.empty((0, 4)), Source(np.empty(0, np.int64), name), "decimal")
        if layout.roles.geometry is None:
            refuse_long_numbers(text, by_line(name))
        body = read_body(lines, layout, name)
    del lines
    if layout.roles.geometry is not None:
        paths = _geometries(body.texts.pop(layout.roles.geometry), body.lines, name)
        segments = paths.segments(_source(body, layout, name, paths.crs))
    elif len(layout.roles.coordinates) == 4:
        segments = _segments(body, _source(body, layout, name))
    else:
        segments = _vertices(body, layout, name)
    return warn_of_bare_features(segments, name)


def _segments(body: Body, source: Source) -> Segments:
    given = np.flatnonzero(~np.isnan(body.coordinates[:, 0]))
    if len(given) == len(body.lines):
        return from_rows(body.coordinates, source, "decimal")
    vertices = body.coordinates[given].reshape(-1, 2)
    counts = np.full(len(given), 2)
    return Paths(vertices, counts, given, np.zeros(len(given), np.bool_)).segments(source)


def _geometries(cells: list[str], lines: Ints, name: str) -> Paths:
    def error(row: int, cause: str) -> InputError:
        return error_at(name, int(lines[row]), cause)

    cells = ["" if cell in MISSING else cell.replace("\n", " ") for cell in cells]
    if all(is_wkb(cell) for cell in cells if cell):
        return wkb.parse((bytes.fromhex(cell.lower().split("x")[-1]) for cell in cells), error)
    text = "\n".join(cells)
    refuse_long_numbers(text, error)
    for row, cell in enumerate(cells):
        if cell.count("(") > cell.count(")"):
            raise error(row, 'the geometry is cut short; a ")" is missing')
    paths, rows = wkt.parse(text, error)
    return Paths(paths.vertices, paths.counts, rows[paths.owners], paths.rings, paths.crs)


def _vertices(body: Body, layout: Layout, name: str) -> Segments:
    paths, rows, column = gather(body, layout, name)
    texts = {at: [cells[row] for row in rows.tolist()] for at, cells in body.texts.items()}
    attributes = _attributes(texts, layout)
    labels = choose_labels({} if column is None else {"id": texts[column]}, body.lines[rows])
    return paths.segments(Source(labels, name, attributes))


def _source(body: Body, layout: Layout, name: str, crs: str | None = None) -> Source:
    attributes = _attributes(body.texts, layout)
    return Source(choose_labels(attributes, body.lines), name, attributes, crs)


def _attributes(texts: dict[int, list[str]], layout: Layout) -> dict[str, list[str | None]]:
    attributes: dict[str, list[str | None]] = {}
    for column, cells in texts.items():
        heading = layout.header[column]
        if not heading or heading in attributes:
            heading = f"{heading}_{column + 1}".lstrip("_")
        attributes[heading] = [cell or None for cell in cells]
    return attributes
