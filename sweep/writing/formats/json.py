"""JSON Lines and GeoJSON, with one result on each line."""

import json
from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np

from sweep.crs.names import geojson_members
from sweep.model.arrays import Values
from sweep.model.table import Column, Joined, Table, as_text, geojson_geometries
from sweep.writing.cells import cell_texts, floats, grouped, plain
from sweep.writing.formats.wkt import wkt_parts
from sweep.writing.texts import by_shape, chunks, is_plain, lines, with_first

# A column as JSON: what opens each value, each value's text, and what closes it.
Member: TypeAlias = tuple[str, list[str], str]

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=as_text).encode
_quote = json.encoder.encode_basestring


def write_json_lines(tables: Iterable[Table]) -> Iterator[str]:
    for chunk in chunks(tables):
        parts = _members({name: _as_lists(column) for name, column in chunk.columns.items()})
        if not chunk.has_place:
            parts += [', "WKT": "', *wkt_parts(chunk.shapes), '"']
        yield lines([*parts, "}\n"], len(chunk))


def write_geojson(tables: Iterable[Table]) -> Iterator[str]:
    table, tables = with_first(tables)
    head = {"type": "FeatureCollection", "name": table.name, **geojson_members(table.segments.crs)}
    yield _encode(head).removesuffix("}") + ', "features": ['
    for number, chunk in enumerate(chunks(tables)):
        members = {name: _as_texts(column) for name, column in chunk.columns.items()}
        parts = [',\n{"type": "Feature", "properties": ', *_members(members), '}, "geometry": ']
        text = lines([*parts, *_geometry_parts(chunk, members), "}"], len(chunk))
        yield text if number else text.removeprefix(",")
    yield "\n]}\n"


def _geometry_parts(table: Table, members: dict[str, Member]) -> list[str | list[str]]:
    shapes = table.planar_shapes
    if not is_plain(shapes):
        return [list(map(_encode, geojson_geometries(shapes)))]
    # Printing floats takes most of the time, and a point's are printed already in its properties.
    axes = (
        members[axis][1]
        if isinstance(column := table.columns.get(axis), np.ndarray)
        and column.dtype == values.dtype
        and np.array_equal(column, values)
        else floats(values, point=True)
        for axis, values in zip("xyz", shapes.values.T, strict=False)
    )
    vertices = list(map(", ".join, zip(*axes, strict=True)))
    return [
        '{"type": ',
        by_shape(shapes, '"Point", "coordinates": [', '"LineString", "coordinates": [['),
        grouped(vertices, shapes.offsets, "], ["),
        by_shape(shapes, "]}", "]]}"),
    ]


def _members(values: dict[str, Member]) -> list[str | list[str]]:
    """An object up to its closing brace, in the form that `lines` takes."""
    parts: list[str | list[str]] = []
    before = "{"
    for name, (opening, texts, closing) in values.items():
        parts += [f"{before}{_quote(name)}: {opening}", texts]
        before = f"{closing}, "
    return [*parts, before.removesuffix(", ")]


def _as_lists(column: Column) -> Member:
    if isinstance(column, Joined):
        if column.as_text:
            return '["', cell_texts(Joined(column.lists, '", "')), '"]'
        return "[", cell_texts(Joined(column.lists, ", "), spell=_values), "]"
    return "", cell_texts(column, "null", _values), ""


def _as_texts(column: Column) -> Member:
    """Several values in a cell are one string, as in CSV: few GIS tools take a list."""
    if not isinstance(column, Joined):
        return _as_lists(column)
    if column.lists.values.dtype.kind == "i":
        return '"', cell_texts(column), '"'
    return "", list(map(_quote, cell_texts(column))), ""


def _values(values: Values) -> list[str]:
    if values.dtype.kind == "f":
        return floats(np.where(np.isinf(values), np.nan, values), "null", point=True)
    if values.dtype.kind == "i":
        return plain(values)
    items = values.tolist()
    return list(map(_quote if set(map(type, items)) == {str} else _value, items))


def _value(value: object) -> str:
    try:
        return "null" if value is None else _encode(value)
    except ValueError:
        # JSON has no NaN or infinity.
        return "null" if isinstance(value, float) else _quote(as_text(value))
