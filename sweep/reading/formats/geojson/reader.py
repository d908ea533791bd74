"""GeoJSON: a collection, a feature or a geometry, or any number of them in a row."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from sweep.crs.names import WGS84
from sweep.model.errors import InputError, error_at, warn
from sweep.model.features import Features, Source
from sweep.model.messages import counted
from sweep.reading.formats.geojson import batches
from sweep.reading.formats.geojson.objects import FeatureParser
from sweep.reading.formats.geojson.properties import Properties
from sweep.reading.formats.wkb import NESTING_LIMIT
from sweep.reading.formats.wkt.cells import parse_cells
from sweep.reading.labels import labelled
from sweep.reading.text.notes import LONE_VERTEX
from sweep.reading.text.numbers import by_line, refuse_long_numbers

# U+001E leads each item of a GeoJSON text sequence (RFC 8142).
_BETWEEN = re.compile(r"[\s\x1e,]*")


class _Parsed:
    """A file's features. Those that stand alone go by their `lines`, and others by number."""

    def __init__(self, name: str, lines: list[int] | None = None) -> None:
        self.name, self.lines = name, lines
        self.parser = FeatureParser(partial(_error, name, lines), from_text=True)
        self.denies_crs = False

    def note(self, document: Any, count: int | None = None) -> None:
        """Heed what a JSON value at the top of the file says besides its features."""
        if isinstance(document, dict):
            # In the older GeoJSON, a null CRS says that none may be assumed.
            self.denies_crs |= document.get("crs", ...) is None
            if _is_collection(document):
                _warn_if_partial(document, count or len(document["features"]), self.name)


def read_geojson(text: str, name: str) -> Features:
    refuse_long_numbers(text, by_line(name))
    if not (parsed := _in_batches(text, name)):
        documents = list(_documents(text, name))
        lines, values = [line for line, _ in documents], [value for _, value in documents]
        if values and all(map(_is_record, values)):
            return _read_records(values, lines, name)
        parsed = _whole(values, lines, name)
    parser = parsed.parser
    # Of two members with one name the decoder keeps the last. Looking is slow, so count first.
    if text.count('"coordinates"') > parser.with_coordinates:
        list(_documents(text, name, _refuse_repeats))
    _warn_of_assumptions(parsed)
    places = np.array(parsed.lines) if parsed.lines else np.arange(len(parser)) + 1
    in_degrees = parser.crs is None and not parsed.denies_crs
    source = Source(places, name, parser.attributes(), parser.crs, implied_degrees=in_degrees)
    features = Features.of(parser.geometries(), labelled(source))
    return features


def _whole(documents: list[Any], lines: list[int], name: str) -> _Parsed:
    stand_alone = len(set(lines)) == len(lines) > 1 and not any(
        isinstance(document, list) or _is_collection(document) for document in documents
    )
    parsed = _Parsed(name, lines if stand_alone else None)
    for document in documents:
        for item in document if isinstance(document, list) else [document]:
            parsed.parser.add(item)
        parsed.note(document)
    return parsed


def _in_batches(text: str, name: str) -> _Parsed | None:
    """None for a file that is small, unusual or at fault. `_whole` reads it or names the fault."""
    if len(text) <= batches.SIZE:
        return None
    with suppress(ValueError, RecursionError):
        parsed = _Parsed(name)
        collection = batches.read_collection(text, parsed.parser.add_batch)
        if _is_collection(collection):
            parsed.parser.end_collection(collection)
            parsed.note(collection, len(parsed.parser))
            return parsed
    if text.find("\n", 0, -1) < 0:
        return None
    with suppress(ValueError, RecursionError):
        lines: list[int] = []
        parsed = _Parsed(name, lines)
        for numbers, features in batches.read_lines(text):
            if not all(map(_is_plain_feature, features)):
                return None
            lines += numbers
            parsed.parser.add_batch(features)
        if len(lines) > 1:
            return parsed
    return None


def _place(lines: list[int] | None, at: int) -> str:
    return f"line {lines[at]}" if lines else f"feature {at + 1}"


def _error(name: str, lines: list[int] | None, at: int, cause: str) -> InputError:
    return InputError(f"{name}, {_place(lines, at)}: {cause}")


def _is_plain_feature(value: Any) -> bool:
    is_feature = type(value) is dict and value.get("type") == "Feature"
    return is_feature and "crs" not in value and "WKT" not in value


def _is_collection(document: dict[str, Any]) -> bool:
    return str(document.get("type")).lower() == "featurecollection"


def _is_record(document: Any) -> bool:
    """A flat object with a member WKT, as the JSON Lines of `sweep split` has."""
    return (
        isinstance(document, dict)
        and isinstance(document.get("WKT", ...), str | None)
        and not isinstance(document.get("geometry"), dict)
        and "coordinates" not in document
        and not _is_collection(document)
    )


def _read_records(records: list[dict[str, Any]], lines: list[int], name: str) -> Features:
    places = np.array(lines)
    parsed = parse_cells([(record.pop("WKT") or "").strip() for record in records], places, name)
    source = labelled(Source(places, name, Properties(records), parsed.crs))
    return Features.of(parsed, source)


def _warn_of_assumptions(parsed: _Parsed) -> None:
    parser, name = parsed.parser, parsed.name
    if lone := parser.lone:
        one, several = LONE_VERTEX
        said, more = (one, "") if len(lone) == 1 else (several, ", …")
        place = _place(parsed.lines, lone[0])
        warn(f"{name}: {counted(len(lone), 'path')} {said} ({place}{more})")
    if parser.without_crs and parser.crs not in (None, WGS84):
        taken = f"{parser.crs:.60}, as the others are"
        count = f"{parser.without_crs:,}"
        warn(f"{name}: geometries that name no CRS ({count}) are taken as {taken}")


def _warn_if_partial(collection: dict[str, Any], count: int, name: str) -> None:
    """Map servers answer a page at a time, and say so in members of their own."""
    total = collection.get("numberMatched", collection.get("totalFeatures"))
    notes = [collection, collection.get("properties")]
    if (isinstance(total, int) and total > count) or any(
        isinstance(note, dict) and note.get("exceededTransferLimit") for note in notes
    ):
        warn(f"{name}: the server sent {counted(count, 'feature')}, and says that it has more")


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
            raise error_at(name, line, "expected a GeoJSON object, which starts with {")
        if isinstance(document, dict) and _is_topojson_or_esri(document):
            raise error_at(name, line, "this is TopoJSON or Esri JSON; read it with --from gis")
        yield line, document


def _is_topojson_or_esri(document: dict[str, Any]) -> bool:
    """GeoJSON may carry Esri's members too, but only GeoJSON has a type."""
    if "type" in document:
        return bool(document["type"] == "Topology")
    return "geometryType" in document and "WKT" not in document
