"""CSV, WKT, JSON Lines and GeoJSON. Each has one row on a line, and is written in chunks."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any, TypeAlias

import numpy as np

from sweep.model.arrays import Lists, Values
from sweep.model.cells import Column, as_text, floats, grouped, plain
from sweep.model.table import (
    DIMENSIONS,
    Multipart,
    Table,
    dimensions_of,
    geojson_geometries,
    plain_vertices,
)
from sweep.queries.report import geojson_crs

# What makes up lines of text. Each part is one text for all the lines, or one for each.
Parts: TypeAlias = list[str | list[str]]
# A column as JSON: what opens each value, each value's text, and what closes it.
Member: TypeAlias = tuple[str, list[str], str]

# A chunk has about this many vertices and listed values, or one row that has more.
_CHUNK = 1 << 15
_CELLS_IN_A_CHUNK = 1 << 20
# Past so many kept attributes, such as a map's tags, nulls would be nearly all of a JSON file.
_MOST_WITH_NULLS = 100

# Text that has the guard already gets one more, so that a reader can always take one off.
_FORMULA = re.compile(r"'*+\s*+[=+\-@]")
_NUMBER = r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++|/\d++)?"
_NUMBERS = re.compile(rf"{_NUMBER}(?:\|(?:{_NUMBER})?)*+", re.A)
# Some spreadsheets split at semicolons or tabs, which would start a new cell.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_NEEDS_CARE = '",;\t\r\n=+-@'

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=as_text).encode
_quote = json.encoder.encode_basestring


def write_csv(first: Table, rest: Iterable[Table]) -> Iterator[str]:
    """A spreadsheet opens it without running anything in it."""
    # GDAL takes a column named WKT for the geometry.
    names = [*first.columns] if first.has_place else [*first.columns, "WKT"]
    yield ",".join(map(_safe, names)) + "\n"
    for chunk in _chunks(first, rest):
        parts = [part for column in chunk.columns.values() for part in (",", _csv_cells(column))]
        if not first.has_place:
            parts += [',"', *_wkt_parts(chunk.shapes), '"']
        yield _lines([*parts[1:], "\n"], len(chunk))


def write_wkt(first: Table, rest: Iterable[Table]) -> Iterator[str]:
    for chunk in _chunks(first, rest):
        yield _lines([*_wkt_parts(chunk.shapes), "\n"], len(chunk))


def write_json_lines(first: Table, rest: Iterable[Table]) -> Iterator[str]:
    for chunk in _chunks(first, rest):
        parts, _ = _members(chunk, _as_array)
        if not chunk.has_place:
            parts += [', "WKT": "', *_wkt_parts(chunk.shapes), '"']
        yield _lines([*parts, "}\n"], len(chunk))


def write_geojson(first: Table, rest: Iterable[Table]) -> Iterator[str]:
    head = {"type": "FeatureCollection", "name": first.name, **geojson_crs(first)}
    yield _encode(head).removesuffix("}") + ', "features": ['
    for number, chunk in enumerate(_chunks(first, rest)):
        properties, texts = _members(chunk, _as_one_text)
        parts = [',\n{"type": "Feature", "properties": ', *properties, '}, "geometry": ']
        text = _lines([*parts, *_geometry_parts(chunk, texts), "}"], len(chunk))
        yield text if number else text.removeprefix(",")
    yield "\n]}\n"


def _chunks(first: Table, rest: Iterable[Table]) -> Iterator[Table]:
    for table in chain([first], rest):
        shapes, columns = table.shapes, table.columns
        lists = (each.offsets for each in columns.values() if each.offsets is not None)
        sizes = sum(lists, shapes.offsets)
        cuts = np.searchsorted(sizes, np.arange(0, sizes[-1], _CHUNK)).tolist()
        cuts += range(0, len(table), _CELLS_IN_A_CHUNK // len(columns) + 1)
        for start, stop in pairwise(sorted({0, *cuts, len(table)})):
            offsets = shapes.offsets[start : stop + 1]
            some = Lists(shapes.values[offsets[0] : offsets[-1]], offsets - offsets[0])
            yield replace(
                table,
                columns={name: column[start:stop] for name, column in columns.items()},
                shapes=shapes.take(np.arange(start, stop)) if type(shapes) is Multipart else some,
            )


def _lines(parts: Sequence[str | list[str]], count: int) -> str:
    pieces: list[str] = [part if isinstance(part, str) else "" for part in parts] * count
    for place, part in enumerate(parts):
        if not isinstance(part, str):
            pieces[place :: len(parts)] = part
    return "".join(pieces)


def _by_shape(shapes: Lists, point: str, line: str) -> list[str]:
    return list(np.array([point, line], object)[(shapes.counts > 1).astype(np.intp)].tolist())


# ---- CSV and WKT


def _csv_cells(column: Column) -> list[str]:
    texts = column.texts()
    if column.values.dtype.kind in "biufM":
        return texts
    whole = "".join(texts)
    return list(map(_safe, texts)) if any(mark in whole for mark in _NEEDS_CARE) else texts


def _safe(text: str) -> str:
    if _FORMULA.match(text) and not _NUMBERS.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _wkt_parts(shapes: Lists) -> Parts:
    if not (alike := plain_vertices(shapes)):
        return [list(map(_wkt, geojson_geometries(shapes), dimensions_of(shapes).tolist()))]
    vertices = list(map(" ".join, zip(*map(floats, alike[0].T), strict=True)))
    tag = DIMENSIONS[alike[1]]
    opening = _by_shape(shapes, f"POINT{tag} (", f"LINESTRING{tag} (")
    return [opening, grouped(vertices, shapes.offsets, ", "), ")"]


def _wkt(geometry: dict[str, Any], dimensions: int) -> str:
    def nested(coordinates: list[Any]) -> str:
        if isinstance(coordinates[0], list):
            return f"({', '.join(map(nested, coordinates))})"
        return " ".join(repr(number).removesuffix(".0") for number in coordinates)

    kind, given = geometry["type"].upper(), geometry["coordinates"]
    return f"{kind}{DIMENSIONS[dimensions]} {nested([given] if kind == 'POINT' else given)}"


# ---- JSON


def _geometry_parts(table: Table, printed: dict[str, list[str]]) -> Parts:
    shapes = table.planar_shapes
    if not (alike := plain_vertices(shapes)):
        return [list(map(_encode, geojson_geometries(shapes)))]
    # Printing floats takes most of the time, and a point's are printed already in its properties.
    axes = (
        printed[axis]
        if table.has_place and axis != "z" and np.array_equal(table.columns[axis].values, values)
        else floats(values, point=True)
        for axis, values in zip("xyz", alike[0].T, strict=False)
    )
    vertices = list(map(", ".join, zip(*axes, strict=True)))
    return [
        '{"type": ',
        _by_shape(shapes, '"Point", "coordinates": [', '"LineString", "coordinates": [['),
        grouped(vertices, shapes.offsets, "], ["),
        _by_shape(shapes, "]}", "]]}"),
    ]


def _members(table: Table, spell: Callable[[Column], Member]) -> tuple[Parts, dict[str, list[str]]]:
    """Each row as an object up to its closing brace; and by column, the texts of the values."""
    parts: Parts = []
    before, printed, rare = "{", {}, [""] * len(table)
    for name, column in table.columns.items():
        if len(table.kept) > _MOST_WITH_NULLS and name in table.kept and column.offsets is None:
            rows = np.flatnonzero(~column.gaps)
            for row, text in zip(rows.tolist(), spell(column[rows])[1], strict=True):
                rare[row] += f", {_quote(name)}: {text}"
        else:
            opening, printed[name], closing = spell(column)
            parts += [f"{before}{_quote(name)}: {opening}", printed[name]]
            before = f"{closing}, "
    return [*parts, before.removesuffix(", "), rare], printed


def _as_array(column: Column) -> Member:
    texts = column.spelt(_values, "null")
    if column.offsets is None:
        return "", texts, ""
    quote = '"' * column.are_ids
    return f"[{quote}", grouped(texts, column.offsets, f"{quote}, {quote}"), f"{quote}]"


def _as_one_text(column: Column) -> Member:
    """Several values in a cell are one string, as in CSV: few GIS tools take a list."""
    if column.offsets is None:
        return _as_array(column)
    if column.values.dtype.kind == "i":
        return '"', column.texts(), '"'
    return "", list(map(_quote, column.texts())), ""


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
