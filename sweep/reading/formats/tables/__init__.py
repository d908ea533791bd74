"""Tables with a segment, a geometry or a vertex in each row."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sweep.model.features import Features, Geometries, Source
from sweep.reading.formats.tables.body import Body, read_body
from sweep.reading.formats.tables.decimals import MISSING
from sweep.reading.formats.tables.layout import Layout, find_layout
from sweep.reading.formats.tables.roles import are_degrees, has_z, split_option
from sweep.reading.formats.tables.vertex_columns import vertex_columns
from sweep.reading.formats.tables.vertices import gather
from sweep.reading.formats.wkt.cells import parse_cells
from sweep.reading.labels import labelled
from sweep.reading.text.numbers import by_line, refuse_long_numbers
from sweep.reading.text.varying import varies


def read_table(text: str, name: str, columns: str | Sequence[str | int] | None) -> Features:
    lines = text.split("\n")
    layout = find_layout(lines, name, None if columns is None else split_option(columns))
    if layout is None:
        return Features.of_rows(np.empty((0, 4)), Source(np.empty(0, np.int64), name))
    if layout.roles.geometry is None:
        refuse_long_numbers(text, by_line(name))
    body = read_body(lines, layout, name)
    del lines
    if layout.roles.geometry is not None:
        cells = ["" if cell in MISSING else cell for cell in body.texts.pop(layout.roles.geometry)]
        geometries = parse_cells(cells, body.lines, name)
        source = Source(body.lines, name, _attributes(body.texts, layout), geometries.crs)
        return Features.of(geometries, labelled(source))
    lon_lat = are_degrees(layout.header, layout.roles)
    source = Source(body.lines, name, has_z=has_z(layout.header), lon_lat=lon_lat)
    if len(layout.roles.coordinates) == 2:
        return _from_vertices(body, layout, source)
    source = labelled(replace(source, attributes=_attributes(body.texts, layout)))
    given = np.flatnonzero(~np.isnan(body.coordinates[:, 0]))
    ordinates = vertex_columns(body, layout, name, given, {})
    if len(given) == len(body.lines):
        return Features.of_rows(body.coordinates, source, "decimal", body.misreadings, ordinates)
    paths = body.coordinates[given].reshape(-1, 2), np.full(len(given), 2), given
    features = Features.of(Geometries.of_lines(*paths, body.misreadings, ordinates), source)
    return features


def _from_vertices(body: Body, layout: Layout, source: Source) -> Features:
    """A feature's attributes are those of its first row. Those that vary are vertex columns too."""
    rows, counts, owners, first_rows, id_column = gather(body, layout, source.name)
    texts = {at: [cells[row] for row in first_rows.tolist()] for at, cells in body.texts.items()}
    ids = {} if id_column is None else {"id": texts[id_column]}
    source = labelled(replace(source, labels=body.lines[first_rows], attributes=ids))
    attributes, features = _attributes(texts, layout), np.repeat(owners, counts)
    varying = {
        heading: column
        for heading, (column, cells) in zip(attributes, body.texts.items(), strict=True)
        if varies(np.array(cells, object)[rows], features)
    }
    columns = vertex_columns(body, layout, source.name, rows, varying)
    lines = Geometries.of_lines(body.coordinates[rows], counts, owners, body.misreadings, columns)
    return Features.of(lines, replace(source, attributes=attributes))


def _attributes(texts: dict[int, list[str]], layout: Layout) -> dict[str, list[str | None]]:
    """One for each column, in their order. A column with no name of its own gains its number."""
    attributes: dict[str, list[str | None]] = {}
    for column, cells in texts.items():
        heading = layout.header[column]
        while not heading or heading in attributes:
            heading = f"{heading}_{column + 1}".lstrip("_")
        attributes[heading] = [cell or None for cell in cells]
    return attributes
