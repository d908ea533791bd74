"""Columns as text, with no Python loop over the rows."""

from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from sweep.model.arrays import Floats, Ints, Lists, Values, offsets_of
from sweep.model.table import Column, Joined, as_text
from sweep.model.values import Typed
from sweep.writing.numerals import shortest, with_commas

Speller: TypeAlias = Callable[[Values], list[str]]


def floats(values: Floats, missing: str = "", *, point: bool = False) -> list[str]:
    """Each as its shortest decimal. With `point`, a whole number keeps its ".0"."""
    present = ~np.isnan(values)
    return _with_gaps(shortest(values[present], point=point), present, missing)


def plain(values: Values) -> list[str]:
    """Each value as it stands in a cell."""
    if values.dtype.kind == "f":
        return floats(values)
    if values.dtype.kind == "i":
        return with_commas(values).decode().split(",")[:-1]
    items: list[str] = values.tolist()
    return items if set(map(type, items)) == {str} else list(map(as_text, items))


def cell_texts(column: Column, missing: str = "", spell: Speller = plain) -> list[str]:
    """Each cell as text. `missing` stands in the gaps of a typed column."""
    if isinstance(column, Typed):
        present = ~column.missing
        return _with_gaps(spell(column[present].with_times_as_text().values), present, missing)
    if not isinstance(column, Joined):
        return spell(column)
    if spell is plain and (buffer := _in_one_buffer(column)):
        return buffer[0].tobytes().decode().split("\0")[:-1]
    return grouped(spell(column.lists.values), column.lists.offsets, column.separator)


def cell_bytes(column: Column) -> Lists:
    """Each cell of `cell_texts` in UTF-8, as Arrow lays out strings."""
    if isinstance(column, Typed):
        present = cell_bytes(column[~column.missing].with_times_as_text().values)
        return Lists(present.values, present.offsets[offsets_of(~column.missing)])
    if isinstance(column, np.ndarray):
        column = Joined(Lists(column, np.arange(len(column) + 1)), " ")
    if buffer := _in_one_buffer(column):
        data, ends = buffer
        return Lists(data[data != 0], np.append(0, ends - np.arange(len(ends))))
    encoded = list(map(_utf8, cell_texts(column)))
    sizes = np.fromiter(map(len, encoded), np.int64, len(encoded))
    return Lists(np.frombuffer(b"".join(encoded), np.uint8), offsets_of(sizes))


def _in_one_buffer(column: Joined) -> tuple[Values, Ints] | None:
    """All cells in UTF-8 with a zero byte after each, and where those bytes are.

    This makes no string for a cell. It gives None for what it cannot do: a cell without values, a
    separator longer than a byte, or a value that has a zero byte itself.
    """
    values, separator = column.lists.values, column.separator.encode()
    if not len(values) or len(separator) != 1 or not column.lists.counts.all():
        return None
    if values.dtype.kind == "i":
        text, terminator = with_commas(values), ord(",")
    else:
        text, terminator = _utf8(_with_zeros(values)), 0
    data = np.frombuffer(bytearray(text), np.uint8)
    ends = np.flatnonzero(data == terminator)
    if len(ends) != len(values):
        return None
    data[ends] = separator[0]
    ends = ends[column.lists.offsets[1:] - 1]
    data[ends] = 0
    return data, ends


def _with_zeros(values: Values) -> str:
    with suppress(TypeError):  # unless all are strings already
        return "\0".join(values.tolist()) + "\0"
    return "\0".join(plain(values)) + "\0"


def _utf8(text: str) -> bytes:
    """A lone surrogate, which no encoding holds, is spelt out."""
    return text.encode(errors="backslashreplace")


def _with_gaps(texts: list[str], present: Values, missing: str) -> list[str]:
    if len(texts) == len(present):
        return texts
    cells = np.empty(len(present), object)
    cells.fill(missing)
    cells[present] = np.array(texts, object)
    return list(cells.tolist())


def grouped(texts: list[str], offsets: Ints, separator: str) -> list[str]:
    """Join the texts from each offset to the next."""
    counts = np.diff(offsets)
    if len(counts) and (size := int(counts[0])) and (counts == size).all():
        return texts if size == 1 else list(map(separator.join, zip(*[iter(texts)] * size)))  # noqa: B905
    return [separator.join(texts[start:stop]) for start, stop in pairwise(offsets.tolist())]
