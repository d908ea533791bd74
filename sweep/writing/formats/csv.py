"""CSV that a spreadsheet opens without running anything in it."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from sweep.model.table import Column, Joined, Table
from sweep.writing.cells import cell_texts
from sweep.writing.formats.wkt import wkt_parts
from sweep.writing.texts import chunks, lines, with_first

_FORMULA = re.compile(r"\s*[=+\-@]")
_NUMBER = r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++|/\d++)?"
_NUMBERS = re.compile(rf"{_NUMBER}(?:\|(?:{_NUMBER})?)*+", re.A)
# Some spreadsheets split at semicolons or tabs, which would start a new cell.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_NEEDS_CARE = '",;\t\r\n=+-@'


def write_csv(tables: Iterable[Table]) -> Iterator[str]:
    table, tables = with_first(tables)
    # GDAL takes a column named WKT for the geometry.
    names = [*table.columns] if table.has_place else [*table.columns, "WKT"]
    yield ",".join(map(_safe, names)) + "\n"
    for chunk in chunks(tables):
        parts = [part for column in chunk.columns.values() for part in (",", _cells(column))]
        if not table.has_place:
            parts += [',"', *wkt_parts(chunk.shapes), '"']
        yield lines([*parts[1:], "\n"], len(chunk))


def _cells(column: Column) -> list[str]:
    holder = column.lists if isinstance(column, Joined) else column
    values = holder if isinstance(holder, np.ndarray) else holder.values
    texts = cell_texts(column)
    if values.dtype.kind in "biufM":
        return texts
    whole = "".join(texts)
    return list(map(_safe, texts)) if any(mark in whole for mark in _NEEDS_CARE) else texts


def _safe(text: str) -> str:
    if _FORMULA.match(text) and not _NUMBERS.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
