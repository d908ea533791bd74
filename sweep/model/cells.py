"""The one type of a table's column, and its cells as text, as Python values and for Arrow."""

import json
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import orjson

from sweep.model.arrays import Bools, Floats, Ints, Lists, Values, offsets_of, ranges, record

# ISO 8601, to the microsecond. More digits would be rounded, so such a column stays text.
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d{1,6}0*)?)?(Z|[-+][\d:]{2,5})?")
_BACKSLASHES_BEFORE_A_BAR = re.compile(r"(?<!\\)\\++(?=\||\Z)")
# Within these, `repr` writes no exponent, and orjson spells a float as it does.
_SMALLEST, _LARGEST = 1e-4, 1e16


@record
class Column:
    """Booleans, numbers, datetime64[us], datetime64[D] or objects: one in each cell, or a list."""

    values: Values
    missing: Bools | None = None  # if not given, NaN and None are missing
    utc: bool = False  # the timestamps are instants in UTC; otherwise they have no time zone
    offsets: Ints | None = None  # cell i is the list values[offsets[i]:offsets[i + 1]]
    separator: str = "|"  # between a list's values, where it is written as one text
    are_ids: bool = False  # the values are integers, which a format with types must give as text

    @staticmethod
    def of(cells: "Cells") -> "Column":
        return cells if isinstance(cells, Column) else Column(cells)

    @staticmethod
    def of_lists(lists: Lists, separator: str = "|", are_ids: bool = False) -> "Column":
        return Column(lists.values, offsets=lists.offsets, separator=separator, are_ids=are_ids)

    @staticmethod
    def typed(values: Values, *, parse_times: bool = False) -> "Column":
        """Find the one type that holds all these values without rounding any.

        None, NaN and NaT are missing. With `parse_times`, text in ISO 8601 counts as a time.
        """
        if values.dtype.kind == "M" and values.dtype != "M8[D]":
            values = values.astype("M8[us]")
        if values.dtype.kind in "biufM":
            return Column(values, values != values)
        values = values.astype(object, copy=False)
        if len(values) and type(values[0]) is str and not parse_times:
            return Column(values)
        missing = is_none(values)
        items = values[~missing].tolist()
        present, utc = _in_one_type(_parsed_times(items) if parse_times else items)
        if present is None:
            return Column(values, missing)
        whole = np.zeros(len(values), present.dtype)
        whole[~missing] = present
        return Column(whole, missing | (whole != whole), utc)

    def __len__(self) -> int:
        return len(self.values) if self.offsets is None else len(self.offsets) - 1

    def __getitem__(self, rows: Any) -> "Column":
        """Some rows, by an array of them or a slice."""
        offsets = self.offsets
        if offsets is not None:
            starts, counts = offsets[:-1][rows], offsets[1:][rows] - offsets[:-1][rows]
            offsets, is_run = offsets_of(counts), isinstance(rows, slice) and len(starts)
            rows = slice(starts[0], starts[0] + offsets[-1]) if is_run else ranges(starts, counts)
        missing = None if self.missing is None else self.missing[rows]
        return Column(self.values[rows], missing, self.utc, offsets, self.separator, self.are_ids)

    @property
    def lists(self) -> Lists | None:
        return None if self.offsets is None else Lists(self.values, self.offsets)

    @property
    def gaps(self) -> Bools:
        """Which of the values are missing."""
        if self.missing is not None:
            return self.missing
        return is_none(self.values) if self.values.dtype == object else self.values != self.values

    def tolist(self) -> list[Any]:
        """Python values, with None for each that is missing. A list is one text."""
        if self.offsets is not None:
            return self.texts()
        items: list[Any] = np.where(self.gaps, np.array(None), self.values.astype(object)).tolist()
        return [item and item.replace(tzinfo=UTC) for item in items] if self.utc else items

    def to_numpy(self) -> Values:
        """A copy with NaN or NaT where a value is missing, or None in a type that has neither."""
        if self.offsets is not None:
            return np.array(self.texts(), object)
        if self.missing is None or not self.missing.any():
            return self.values.copy()
        gap = {"f": np.nan, "M": np.datetime64("NaT", "D")}.get(self.values.dtype.kind)
        return np.where(self.missing, np.array(gap), self.values)

    def texts(self) -> list[str]:
        r"""Each cell as text. In a list, a bar that is part of a value is written as \|."""
        if self.offsets is None:
            return self.spelt(plain, "")
        if (data := self._in_one_buffer()) is not None:
            return data.tobytes().decode().split("\0")[:-1]
        return grouped(list(map(_escaped, self.spelt(plain, ""))), self.offsets, self.separator)

    def spelt(self, spell: Callable[[Values], list[str]], missing: str) -> list[str]:
        """A text for each of the values."""
        if self.missing is None:
            return spell(self.values)
        present = Column(self.values[~self.missing], utc=self.utc).with_times_as_text()
        return _with_gaps(spell(present.values), ~self.missing, missing)

    def with_times_as_text(self) -> "Column":
        """In ISO 8601, with a Z for UTC. A whole second has no decimals."""
        if self.values.dtype.kind != "M":
            return self
        stamps = np.datetime_as_string(self.values, timezone="UTC" if self.utc else "naive")
        texts = [stamp.replace(".000000", "") for stamp in stamps.tolist()]
        return replace(self, values=np.array(texts, object), utc=False)

    def _in_one_buffer(self) -> Values | None:
        """All the lists in UTF-8, with a zero byte after each. It makes no string for a cell.

        None is for what it cannot do: an empty list, or a value with a bar, backslash or zero byte.
        """
        if self.values.dtype.kind == "i" and self.missing is None:
            text, terminator = _with_commas(self.values), ord(",")
        else:
            text, terminator = _utf8("\0".join(self.spelt(plain, "")) + "\0"), 0
        data = np.frombuffer(bytearray(text), np.uint8)
        ends, offsets = np.flatnonzero(data == terminator), np.asarray(self.offsets)
        if len(ends) != offsets[-1] or b"|" in text or b"\\" in text or not np.diff(offsets).all():
            return None
        data[ends] = ord(self.separator)
        data[ends[offsets[1:] - 1]] = 0
        return data

    def to_arrow(self, own_types: Collection[type] = ()) -> Any:
        """Lists are text. So are objects, unless all are of one of `own_types`."""
        import pyarrow

        values = self.values
        if self.offsets is not None:
            if (data := self._in_one_buffer()) is None:
                return arrow_bytes(_packed(self.texts()), "string")
            ends = np.flatnonzero(data == 0) - np.arange(len(self))
            return arrow_bytes(Lists(data[data != 0], np.append(0, ends)), "string")
        if values.dtype == object:
            if own_types and (own := _in_own_type(values.tolist(), own_types)):
                return own
            return arrow_bytes(_packed(self.texts()), "string", self.gaps)
        kind = pyarrow.from_numpy_dtype(values.dtype)
        if values.dtype.kind == "b":
            values = np.packbits(values, bitorder="little")
        elif values.dtype.kind == "M":
            values = values.astype(f"i{kind.byte_width}")
        kind = pyarrow.timestamp("us", "UTC") if self.utc else kind
        return _from_buffers(kind, len(self), self.gaps, np.ascontiguousarray(values))


Cells: TypeAlias = Column | Values  # what a query may give for a column


# ---- Text, with no Python loop over the rows


def as_text(value: object) -> str:
    """An attribute's value as it stands in a cell."""
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, bytes):
        return value.hex()
    return "" if value is None else str(value)


def plain(values: Values) -> list[str]:
    """`as_text` of each value."""
    if values.dtype.kind == "f":
        return floats(values)
    if values.dtype.kind == "i":
        return _with_commas(values).decode().split(",")[:-1]
    items: list[str] = values.tolist()
    with suppress(TypeError):
        "".join(items)  # the quickest test that all are strings
        return items
    return list(map(as_text, items))


def floats(values: Floats, missing: str = "", *, point: bool = False) -> list[str]:
    """Each as its shortest decimal. With `point`, a whole number keeps its ".0"."""
    present = ~np.isnan(values)
    values = values[present].astype(np.float64)
    text = _with_commas(values).decode()
    texts = (text if point else text.replace(".0,", ",")).split(",")[:-1]
    sizes = np.abs(values)
    others = np.flatnonzero(~((sizes >= _SMALLEST) & (sizes < _LARGEST)) & (sizes != 0))
    for place, value in zip(others.tolist(), values[others].tolist(), strict=True):
        texts[place] = repr(value)
    return _with_gaps(texts, present, missing)


def grouped(texts: list[str], offsets: Ints, separator: str) -> list[str]:
    """Join the texts from each offset to the next."""
    counts = np.diff(offsets)
    if len(counts) and (size := int(counts[0])) and (counts == size).all():
        return texts if size == 1 else list(map(separator.join, zip(*[iter(texts)] * size)))  # noqa: B905
    return [separator.join(texts[start:stop]) for start, stop in pairwise(offsets.tolist())]


def _with_commas(values: Values) -> bytes:
    """Each number, and a comma after it. Calling `repr` for each is several times as slow."""
    array = np.ascontiguousarray(values)
    return orjson.dumps(array, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1] + b"," * bool(len(array))


def _with_gaps(texts: list[str], present: Bools, missing: str) -> list[str]:
    if len(texts) == len(present):
        return texts
    cells = np.array([missing], object).repeat(len(present))
    cells[present] = np.array(texts, object)
    return list(cells.tolist())


def _escaped(text: str) -> str:
    """Backslashes are doubled only where a bar may follow, so a Windows path stays as it is."""
    if "\\" in text:
        text = _BACKSLASHES_BEFORE_A_BAR.sub(r"\g<0>\g<0>", text)
    return text.replace("|", "\\|")


def _utf8(text: str) -> bytes:
    """A lone surrogate, which no encoding holds, is spelt out."""
    return text.encode(errors="backslashreplace")


# ---- Arrow arrays, from their buffers: `pyarrow.array` would import pandas, and take 35 MB more


def _packed(texts: list[str]) -> Lists:
    whole = "".join(texts)
    sizes = np.fromiter(map(len, texts if whole.isascii() else map(_utf8, texts)), np.int64)
    return Lists(np.frombuffer(_utf8(whole), np.uint8), offsets_of(sizes))


def arrow_bytes(cells: Lists, kind: str, gaps: Bools | None = None) -> Any:
    """`kind` is "string" or "binary"."""
    import pyarrow

    is_large = len(cells.values) >= 2**31
    offsets = cells.offsets if is_large else cells.offsets.astype(np.int32)
    arrow_type = pyarrow.type_for_alias("large_" * is_large + kind)
    return _from_buffers(arrow_type, len(cells), gaps, offsets, cells.values)


def _in_own_type(items: list[Any], own_types: Collection[type]) -> Any:
    """None unless Arrow gives the same values back. It would fill in the keys that a dict lacks."""
    import pyarrow

    if len(types := set(map(type, items)) - {type(None)}) == 1 and types.pop() in own_types:
        with suppress(pyarrow.ArrowException, TypeError, ValueError, OverflowError):
            array = pyarrow.array(items)
            # Parquet cannot hold a struct with no fields.
            if array.to_pylist() == items and "struct<>" not in str(array.type):
                return array
    return None


def _from_buffers(kind: Any, length: int, gaps: Bools | None, *data: object) -> Any:
    import pyarrow

    valid = None
    if gaps is not None and gaps.any():
        valid = pyarrow.py_buffer(np.packbits(~gaps, bitorder="little"))
    return pyarrow.Array.from_buffers(kind, length, [valid, *map(pyarrow.py_buffer, data)])


# ---- Finding a type


def is_none(values: Values) -> Bools:
    """An array of objects holds their addresses, and that of None is its `id`."""
    found: Bools = np.frombuffer(values.astype(object, copy=False).tobytes(), np.uintp) == id(None)
    return found


def _parsed_times(items: list[Any]) -> list[Any]:
    """The dates or timestamps that these texts spell, if every one spells one."""
    for pattern, kind in ((_DATE, date), (_TIMESTAMP, datetime)):
        if all(type(item) is str and pattern.fullmatch(item) for item in items):
            with suppress(ValueError):  # such as a month 13
                return list(map(kind.fromisoformat, items))
    return items


def _in_one_type(items: list[Any]) -> tuple[Values | None, bool]:
    """An array of these values, or None if only text holds them all; and whether it is in UTC."""
    types = set(map(type, items))
    if types in ({int}, {float}, {int, float}, {bool}):
        numbers = np.array(items)
        pairs = zip(items, numbers.tolist(), strict=True)
        rounded = len(types) > 1 and any(type(a) is int and a != b for a, b in pairs)
        fits = numbers.dtype.kind in ("bi" if float not in types else "f")
        return numbers if fits and not rounded else None, False
    if types == {date}:
        return np.array(items, "M8[D]"), False
    if all(issubclass(kind, datetime) for kind in types):
        zoned = {item.tzinfo is not None for item in items}
        if len(zoned) == 1 and not any(getattr(item, "nanosecond", 0) for item in items):
            clocks = np.array([item.replace(tzinfo=None) for item in items], "M8[us]")
            shifts = np.array([item.utcoffset() or 0 for item in items], "m8[us]")
            return clocks - shifts, zoned.pop()
    return None, False
