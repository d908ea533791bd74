"""CSV, WKT, JSON Lines and GeoJSON. Each has one row on a line, and is written in chunks."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import TypeAlias

import numpy as np

from sweep.model.arrays import Values, record
from sweep.model.cells import Column, as_text, floats, grouped, is_none, plain
from sweep.model.table import Table, claim_heading, spell_shapes
from sweep.queries.report import geojson_crs

# What makes up lines of text. Each part is one text for all the lines, or one for each.
Parts: TypeAlias = list[str | list[str]]
# A column as JSON: what opens each value, each value's text, and what closes it.
Member: TypeAlias = tuple[str, list[str], str]

_CHUNK = 1 << 16  # about so many values and vertices are spelt at once
_LEAST_ROWS = 256  # in a chunk, since each column of each chunk has a cost too
_TAGS = "\0tags"  # the column that holds a table's tags, spelt already

# Text that has the guard already gets one more, so that a reader can always take one off.
_FORMULA = re.compile(r"'*+\s*+[=+\-@]")
_NUMBER = r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++|/\d++)?"
_NUMBERS = re.compile(rf"{_NUMBER}(?:\|(?:{_NUMBER})?)*+", re.A)
# Some spreadsheets split at semicolons or tabs, which would start a new cell.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_NEEDS_CARE = '",;\t\r\n=+-@'

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=as_text).encode
_quote = json.encoder.encode_basestring


@record
class TextFormat:
    row: Callable[[Table], Parts]
    head: Callable[[Table], str] = lambda _: ""
    between: str = ""  # each row starts with this, which the first must lose
    foot: str = ""

    def __call__(self, first: Table, rest: Iterable[Table]) -> Iterator[str]:
        return self.framed(first, self.rows(chain([first], rest)))

    def framed(self, like: Table, rows: Iterator[str]) -> Iterator[str]:
        """The whole document, from the text of its rows. `like` has their columns."""
        yield self.head(like) + next(rows, "").removeprefix(self.between)
        yield from rows
        yield self.foot

    def rows(self, tables: Iterable[Table]) -> Iterator[str]:
        for table in tables:
            table = table.with_columns({_TAGS: _spelt_tags(table)}) if table.tags else table
            size = len(table.shapes.values) + sum(len(c.values) for c in table.columns.values())
            step = max(_CHUNK * len(table) // max(size, 1), _LEAST_ROWS)
            for start in range(0, len(table), step):
                rows = np.arange(start, min(start + step, len(table)))
                columns = {name: own[start : start + step] for name, own in table.columns.items()}
                parts = self.row(replace(table, columns=columns, shapes=table.shapes.take(rows)))
                pieces = [part if isinstance(part, str) else "" for part in parts] * len(rows)
                for place, part in enumerate(parts):
                    if not isinstance(part, str):
                        pieces[place :: len(parts)] = part
                yield "".join(pieces)


# ---- CSV. A spreadsheet opens it without running anything in it.


def _csv_head(table: Table) -> str:
    # GDAL takes a column named WKT for the geometry.
    return ",".join(map(_safe, table.columns)) + ("\n" if table.has_place else ",WKT\n")


def _csv_row(table: Table) -> Parts:
    parts = [part for column in table.columns.values() for part in (",", _csv_cells(column))]
    if not table.has_place:
        parts += [',"', *spell_shapes(table.shapes), '"']
    return [*parts[1:], "\n"]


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


# ---- JSON


def _json_row(table: Table) -> Parts:
    parts, _ = _members(table, _as_array)
    if not table.has_place:
        parts += [', "WKT": "', *spell_shapes(table.shapes), '"']
    return [*parts, "}\n"]


def _geojson_head(table: Table) -> str:
    head = {"type": "FeatureCollection", "name": table.name, **geojson_crs(table)}
    return _encode(head).removesuffix("}") + ', "features": ['


def _geojson_row(table: Table) -> Parts:
    (properties, texts), shapes = _members(table, _as_one_text), table.planar_shapes
    # Printing floats takes most of the time, and a point's are printed already in its properties.
    places = [table.columns[axis].values for axis in "xy" if table.has_place]
    printed = [texts["x"], texts["y"]] if np.array_equal(places, shapes.values.T) else None
    geometry = spell_shapes(shapes, geojson=True, printed=printed)
    return [',\n{"type": "Feature", "properties": ', *properties, '}, "geometry": ', *geometry, "}"]


def _members(table: Table, spell: Callable[[Column], Member]) -> tuple[Parts, dict[str, list[str]]]:
    """Each row as an object up to its closing brace; and by column, the texts of the values."""
    parts: Parts = []
    before, printed = "{", {}
    for name, column in table.columns.items():
        if name != _TAGS:
            opening, printed[name], closing = spell(column)
            parts += [f"{before}{_quote(name)}: {opening}", printed[name]]
            before = f"{closing}, "
    tags = table.columns[_TAGS].texts() if table.tags else ""
    return [*parts, before.removesuffix(", "), tags], printed


def _spelt_tags(table: Table) -> Values:
    """For each row, the members for those tags that its one feature has."""
    sources, used = table.segments.sources, {"wkt", *map(str.casefold, table.columns)}
    members = [np.full(len(source.labels), "", object) for source in sources]
    for name in table.tags:
        heading = _quote(claim_heading(name, used))
        for source, own in zip(sources, members, strict=True):
            if (values := source.attribute(name)) is not None:
                rows = np.flatnonzero(~is_none(values))
                texts = Column.typed(values[rows]).spelt(_values, "null")
                own[rows] += np.array([f", {heading}: {text}" for text in texts], object)
    return np.concatenate(members).take(table.features.values)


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


write_csv = TextFormat(_csv_row, _csv_head)
write_wkt = TextFormat(lambda table: [*spell_shapes(table.shapes), "\n"])
write_json_lines = TextFormat(_json_row)
write_geojson = TextFormat(_geojson_row, _geojson_head, between=",", foot="\n]}\n")
