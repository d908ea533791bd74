"""A JSON file: GeoJSON, Esri JSON, or the rows of a table. It may hold several values in a row."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import orjson

from sweep.model.errors import error_at
from sweep.model.features import ErrorFor, Features, Source
from sweep.model.messages import counted
from sweep.reading.formats.geojson import FeatureParser, SparseColumns, from_esri, is_collection
from sweep.reading.formats.table import TableOptions, errors_in, find_features
from sweep.reading.formats.text import by_line, refuse_long_numbers
from sweep.reading.formats.wkb import NESTING_LIMIT

# About so many characters make a batch.
BATCH = 1 << 16

# U+001E leads each item of a GeoJSON text sequence (RFC 8142).
_BETWEEN = re.compile(r"[\s\x1e,]*")
_GEOJSON_TYPE = re.compile(r"(?i)feature|(multi)?(point|linestring|polygon)|geometrycollection")
_FEATURES = re.compile(r'"features"\s*:\s*\[')
_BETWEEN_OBJECTS = re.compile(r"\}[ \t\n]*,[ \t\n]*(?=\{)")
_SPACE = re.compile(r"[ \t\n]*")
_DECODER = json.JSONDecoder(strict=False)

# With digits as "0" and all else but the point as " ", a whole number that may outgrow 64 bits.
_DIGITS_AS_ZERO = bytes(48 if 48 <= code <= 57 else 46 if code == 46 else 32 for code in range(256))
_LONG_INTEGER = b" " + b"0" * 19


def read_json(
    text: str,
    name: str,
    columns: str | Sequence[str | int] | None,
    time_format: str | None,
    tolerance: float | None,
) -> Features:
    """Features that stand alone go by their lines, and others by their numbers."""
    refuse_long_numbers(text, by_line(name))
    options = TableOptions(columns, time_format, tolerance)
    if in_batches := _in_batches(text, name):
        parser, lines, documents = in_batches
    else:
        numbered = list(_documents(text, name))
        lines, documents = [line for line, _ in numbered], [value for _, value in numbered]
        items = [item for one in documents for item in (one if isinstance(one, list) else [one])]
        if not len(set(lines)) == len(lines) == len(items) > 1 or any(map(is_collection, items)):
            lines = []
        if items and all(map(_is_row, items)):
            table = Source(np.array(lines or range(1, len(items) + 1)), name, SparseColumns(items))
            return find_features(
                table, errors_in(name, "line" if lines else "row", table.labels), options
            )
        parser = FeatureParser(_errors(name, lines), from_text=True)
        for item in items:
            parser.add(item)
    # Of two members with one name the decoder keeps the last. Looking is slow, so count first.
    if text.count('"coordinates"') > parser.with_coordinates:
        list(_documents(text, name, _refuse_repeats))
    documents = [document for document in documents if isinstance(document, dict)]
    # A null CRS says that none may be assumed.
    denies_crs = any(document.get("crs", ...) is None for document in documents)
    table = Source(
        np.array(lines) if lines else np.arange(parser.count) + 1,
        name,
        parser.attributes(),
        parser.crs,
        implied_degrees=parser.crs is None and not denies_crs,
        unread=(*parser.unread, *_missing_pages(documents, parser.count, name)),
    )
    return find_features(table, _errors(name, lines), options, parser.geometries())


def _errors(name: str, lines: list[int]) -> ErrorFor:
    return errors_in(name, "line", lines) if lines else errors_in(name, "feature", range(1, 2**62))


def _is_row(item: Any) -> bool:
    """A row may have a column called "type", but then lacks what GeoJSON has beside that."""
    if not isinstance(item, dict) or is_collection(item):
        return False
    if "type" in item and isinstance(item.get("coordinates") or item.get("geometry"), list | dict):
        return "geometry" in item and not _GEOJSON_TYPE.fullmatch(str(item["type"]))
    is_esri = "paths" in item or "rings" in item
    return not is_esri and ("WKT" in item or not _GEOJSON_TYPE.fullmatch(str(item.get("type"))))


def _missing_pages(documents: list[dict[str, Any]], count: int, name: str) -> Iterator[str]:
    """Map servers answer a page at a time, and say so in members of their own."""
    for last in [*filter(is_collection, documents)][-1:]:
        total, links = last.get("numberMatched", last.get("totalFeatures")), last.get("links")
        notes = [last, last.get("properties"), *(links if isinstance(links, list) else ())]
        goes_on = any(
            isinstance(note, dict)
            and (note.get("exceededTransferLimit") or note.get("rel") == "next")
            for note in notes
        )
        if total > count if isinstance(total, int) else goes_on:
            sent = f"the server sent {counted(count, 'feature')}, and says that it has more"
            yield f"{name}: {sent}; fetch every page, and join them in one file"


def _refuse_repeats(members: list[tuple[str, Any]]) -> dict[str, Any]:
    keys = [key for key, _ in members]
    for key in ("features", "geometry", "geometries", "coordinates") if "type" in keys else ():
        if keys.count(key) > 1:
            raise KeyError(key)
    return {}  # Nothing is kept, so this costs little memory.


def _documents(
    text: str, name: str, to_object: Callable[[Any], Any] | None = None
) -> Iterator[tuple[int, Any]]:
    """Each JSON value in the text, with its line."""
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=to_object)
    line, start, end = 1, 0, 0
    while (gap := _BETWEEN.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            document, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            found = error.msg.removesuffix(" at").removesuffix(" starting")
            cause = f"not valid JSON at column {error.colno}: {found[0].lower()}{found[1:]}"
            if error.pos >= len(text.rstrip()) or found.startswith("Unterminated"):
                cause += "; is the file cut short?"
            raise error_at(name, error.lineno, cause) from None
        except KeyError as key:
            cause = f'an object has the member "{key.args[0]}" twice; keep one, or join them'
            raise error_at(name, line, cause) from None
        except RecursionError:
            cause = f"the JSON is nested too deeply; the limit is {NESTING_LIMIT} collections"
            raise error_at(name, line, cause) from None
        if not isinstance(document, dict | list):
            raise error_at(name, line, "expected a JSON object, which starts with {")
        if isinstance(document, dict) and document.get("type") == "Topology":
            raise error_at(name, line, "this is TopoJSON; read it with --from gis")
        # GeoJSON may carry Esri's members too, but only GeoJSON has a type.
        if isinstance(document, dict) and document.keys() & {"type", "WKT", "features"} == {
            "features"
        }:
            try:
                document = from_esri(document)
            except (TypeError, AttributeError, ValueError):
                raise error_at(
                    name, line, 'these "features" are neither GeoJSON nor Esri JSON'
                ) from None
        yield line, document


# ---- A large file's features are decoded a batch at a time, so that few are objects at once.


def _in_batches(text: str, name: str) -> tuple[FeatureParser, list[int], list[Any]] | None:
    """The features of one collection, and that; or the features of a line each, and their lines.

    None for a file that is small, unusual or at fault. It is then decoded whole.
    """
    if len(text) <= BATCH:
        return None
    with suppress(ValueError, RecursionError):
        parser = FeatureParser(_errors(name, []), from_text=True)
        if is_collection(collection := _read_collection(text, parser.add_batch)):
            if parser.note_crs(collection):  # It may stand below the features.
                parser.without_crs = 0
            return parser, [], [collection]
    if text.find("\n", 0, -1) < 0:
        return None
    with suppress(ValueError, RecursionError):
        lines: list[int] = []
        parser = FeatureParser(errors_in(name, "line", lines), from_text=True)
        for numbers, features in _read_lines(text):
            if not all(type(f) is dict and f.get("type") == "Feature" for f in features):
                return None
            if any("crs" in feature or "WKT" in feature for feature in features):
                return None
            lines += numbers
            parser.add_batch(features)
        if len(lines) > 1:
            return parser, lines, []
    return None


def _read_collection(text: str, add: Callable[[list[Any]], None]) -> dict[str, Any]:
    """Pass each batch of features to `add`, and return the collection without them."""
    if not (opening := _FEATURES.search(text)):
        raise ValueError
    before = text[: opening.end()]
    _DECODER.decode(before + "]}")  # This fails unless the list is a member of the outer object.
    at = opening.end()
    while text[at : at + 1] != "]":
        features, at = _next_features(text, at)
        add(features)
    # The mark is lost if a second member is called "features".
    collection: dict[str, Any] = _DECODER.decode(before + '"mark"' + text[at:])
    if collection["features"] != ["mark"]:
        raise ValueError
    return collection | {"features": []}


def _next_features(text: str, start: int) -> tuple[list[Any], int]:
    """Some items of a list, and where the next item or the closing bracket stands."""
    gap = _BETWEEN_OBJECTS.search(text, start + BATCH)
    # The gap may lie within a feature, or past the list. The text before it is then no valid list.
    if gap and _suits_orjson(batch := f"[{text[start : gap.start() + 1]}]"):
        with suppress(ValueError):
            return orjson.loads(batch), gap.end()
    features, at = [], start
    while True:
        feature, at = _DECODER.raw_decode(text, _after_space(text, at))
        features.append(feature)
        at = _after_space(text, at)
        if text.startswith("]", at):
            return features, at
        if not text.startswith(",", at):
            raise ValueError
        at = _after_space(text, at + 1)
        if at > start + BATCH and text.startswith("{", at):
            return features, at


def _read_lines(text: str) -> Iterator[tuple[list[int], list[Any]]]:
    """Batches of a text that has one JSON value on each line, with the numbers of those lines."""
    start, number = 0, 1
    while start < len(text):
        stop = text.find("\n", start + BATCH) + 1 or len(text)
        batch = text[start:stop]
        lines = [line.strip("\x1e \t,") for line in batch.split("\n")]
        values = None
        with suppress(ValueError):
            values = list(map(orjson.loads, filter(None, lines))) if _suits_orjson(batch) else None
        yield (
            [at for at, line in enumerate(lines, number) if line],
            values or list(map(_DECODER.decode, filter(None, lines))),
        )
        start, number = stop, number + len(lines) - 1


def _suits_orjson(text: str) -> bool:
    """orjson is far faster than Python's decoder, but rounds an integer that outgrows 64 bits."""
    return _LONG_INTEGER not in text.encode(errors="replace").translate(_DIGITS_AS_ZERO)


def _after_space(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at
