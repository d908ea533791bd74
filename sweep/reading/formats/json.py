"""A JSON file: GeoJSON, Esri JSON, or the rows of a table. It may hold several values in a row."""

import json
import re
from collections.abc import Generator, Iterator
from itertools import islice
from typing import Any

import numpy as np
import orjson

from sweep.model.errors import InputError, error_at
from sweep.model.features import Features, Source
from sweep.model.messages import counted
from sweep.reading.formats.column_roles import Columns
from sweep.reading.formats.geojson import FeatureParser, SparseColumns, is_collection
from sweep.reading.formats.table import SAMPLE, TableOptions, errors_in, find_features
from sweep.reading.formats.text import by_line, refuse_long_numbers

# Features are decoded about so many characters at a time, so that few are objects at once.
BATCH = 1 << 16

# U+001E leads each item of a GeoJSON text sequence (RFC 8142).
_BETWEEN = re.compile(r"[\s\x1e,]*")
_BETWEEN_OBJECTS = re.compile(r"\}\s*+,\s*+(?=\{)")
_LINE = re.compile(r"(?m)^.*+\n")
_FEATURES = re.compile(r'"features"\s*:\s*\[(?=\s*\{)')
_GEOJSON_TYPE = re.compile(r"(?i)feature|(multi)?(point|linestring|polygon)|geometrycollection")
_DECODER = json.JSONDecoder(strict=False)
# With digits as "0" and all else but the point as " ", a whole number that may outgrow 64 bits.
_DIGITS_AS_ZERO = bytes(48 if 48 <= code <= 57 else 46 if code == 46 else 32 for code in range(256))
_LONG_INTEGER = b" " + b"0" * 19


def read_json(
    text: str, name: str, columns: Columns, time_format: str | None, tolerance: float | None
) -> Features:
    refuse_long_numbers(text, by_line(name))
    decoder, options = _Decoder(text), TableOptions(columns, time_format, tolerance)

    def error_for(at: int, cause: str) -> InputError:
        """A feature that stands alone goes by its line, and any other by its number."""
        place = f"line {decoder.lines[at]}" if decoder.has_lines else f"feature {at + 1}"
        return InputError(f"{name}, {place}: {cause}")

    parser, rows = FeatureParser(error_for), SparseColumns()
    is_table, count = None, 0
    try:
        items = decoder.items()
        while batch := list(islice(items, SAMPLE)):
            if is_table is None:
                is_table = _is_row(batch[0]) and not decoder.is_in_collection
            count += len(batch)
            if not is_table:
                parser.add(batch)
            elif set(map(type, batch)) == {dict}:
                rows.extend(batch)
            else:
                raise error_at(name, None, "each row must be an object, which starts with {")
    except json.JSONDecodeError as error:
        cause = f"not valid JSON at column {error.colno} ({error.msg}); is the file cut short?"
        raise error_at(name, error.lineno, cause) from None
    except RecursionError:
        raise error_at(name, None, "the JSON is nested too deeply") from None
    places = np.array(decoder.lines) if decoder.has_lines else np.arange(count) + 1
    error_of_row = errors_in(name, "line" if decoder.has_lines else "feature", places)
    if is_table:
        return find_features(Source(places, name, rows.columns()), error_of_row, options)
    geometries = parser.geometries(decoder.collections)
    # A null CRS says that none may be assumed, and Esri's collections imply none.
    is_plain = any(c.get("crs", "") is None or "type" not in c for c in decoder.collections)
    table = Source(
        places,
        name,
        parser.attributes.columns(),
        geometries.crs,
        implied_degrees=not (geometries.crs or is_plain),
        unread=(*parser.unread, *_missing_pages(decoder.collections, count, name)),
    )
    return find_features(table, error_of_row, options, geometries)


def _is_row(item: Any) -> bool:
    """A row may have a column called "type" or "geometry", but not as GeoJSON has them."""
    if not isinstance(item, dict) or item.keys() & {"coordinates", "paths", "rings", "arcs"}:
        return False
    return isinstance(item.get("WKT"), str) or not _GEOJSON_TYPE.fullmatch(str(item.get("type")))


def _missing_pages(pages: list[dict[str, Any]], count: int, name: str) -> Iterator[str]:
    """Map servers answer a page at a time, and say so in members of their own."""
    for last in pages[-1:]:
        total, links = last.get("numberMatched", last.get("totalFeatures")), last.get("links")
        notes = (last, last.get("properties"), *(links if isinstance(links, list) else ()))
        said = [note for note in notes if isinstance(note, dict)]
        goes_on = any(n.get("exceededTransferLimit") or n.get("rel") == "next" for n in said)
        if total > count if isinstance(total, int) else goes_on:
            sent = f"the server sent {counted(count, 'feature')}, and says that it has more"
            yield f"{name}: {sent}; fetch every page, and join them in one file"


class _Decoder:
    """Python's own decoder takes what orjson, which is far faster, refuses or would round."""

    def __init__(self, text: str) -> None:
        self.collections: list[dict[str, Any]] = []  # without their features
        self.is_in_collection = False
        self.lines: list[int] = []  # of the items that stand alone
        self._text = text
        self._are_alone = True  # so far, each item is a value with a line of its own
        starts = range(0, len(text), BATCH)
        pieces = (text[at : at + BATCH + 20].encode(errors="replace") for at in starts)
        self._may_round = any(_LONG_INTEGER in one.translate(_DIGITS_AS_ZERO) for one in pieces)

    @property
    def has_lines(self) -> bool:
        return self._are_alone and len(self.lines) > 1

    def items(self) -> Iterator[Any]:
        """The features, geometries or rows, out of the collections and arrays that hold them."""
        text, line, start = self._text, 1, 0
        end = yield from self._first_collection()
        # Most often, each line holds one feature or row.
        for found in () if end else _LINE.finditer(text):
            if type(value := self._fast(found[0])) is not dict or "features" in value:
                break
            self.lines.append(len(self.lines) + 1)
            line, start, end = len(self.lines), found.start(), found.end() - 1
            yield value
        while (at := self._after_gap(end)) < len(text):
            is_alone = (breaks := text.count("\n", start, at)) > 0 or not end
            line, start, stop = line + breaks, at, at
            if is_alone:
                stop = text.find("\n", at) % (len(text) + 1)
            value, end = self._fast(text[at:stop]), stop
            if value is None:
                value, end = _DECODER.raw_decode(text, at)
            self.lines.append(line)
            self._are_alone &= is_alone and not isinstance(value, list)
            for item in value if isinstance(value, list) else [value]:
                if is_collection(item):
                    self.is_in_collection, self._are_alone = True, False
                    self.collections.append(item)
                    yield from item.pop("features")
                else:
                    yield item

    def _first_collection(self) -> Generator[Any, None, int]:
        """The features of a collection that opens the text, if one does. Returns where it ends."""
        text = self._text
        if not (opening := _FEATURES.search(text, 0, BATCH)):
            return 0
        # The text decodes so only if the list is a member of the outer object.
        before, at = text[self._after_gap(0) : opening.end()], self._after_gap(opening.end())
        if not is_collection(self._fast(before + "]}")):
            return 0
        self.is_in_collection, self._are_alone = True, False
        while not text.startswith("]", at):
            # The gap may lie within a feature, or past the list. What is before it is then invalid.
            gap = _BETWEEN_OBJECTS.search(text, at + BATCH)
            if gap and (batch := self._fast(f"[{text[at : gap.start() + 1]}]")):
                yield from batch
                at = gap.end()
                continue
            stop = gap.end() if gap else len(text) + 1
            while at < stop and not text.startswith("]", at):
                feature, end = _DECODER.raw_decode(text, at)
                yield feature
                at = self._after_gap(end)
        try:
            collection, end = _DECODER.raw_decode(before + text[at:])
        except json.JSONDecodeError as error:
            raise json.JSONDecodeError(error.msg, text, at + error.pos - len(before)) from None
        if collection["features"] != []:
            raise json.JSONDecodeError('a second member is called "features"', text, at)
        self.collections.append(collection)
        return at + end - len(before)

    def _fast(self, text: str) -> Any:
        try:
            return _DECODER.decode(text) if self._may_round else orjson.loads(text)
        except ValueError:
            return None

    def _after_gap(self, at: int) -> int:
        gap = _BETWEEN.match(self._text, at)
        return gap.end() if gap else at
