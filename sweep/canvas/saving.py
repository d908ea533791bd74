"""What the page needs in order to save its drawing, and what each format would leave out."""

import json
import os
import re
from collections.abc import Iterator
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import orjson

from sweep.crs.names import geojson_members
from sweep.model.arrays import Lists, Values, offsets_of
from sweep.model.errors import InputError
from sweep.model.features import LINE, ON_CURVE, RING, UNPROJECTED, Geometries, M, Source, Z
from sweep.model.segments import Segments
from sweep.picture.look import file_names
from sweep.picture.payload import pack, pack_lists, page_value
from sweep.reading.inputs import Input
from sweep.reading.labels import naming_columns

MOST_ORIGINAL_TEXT = 100_000_000  # characters of GeoJSON, shared equally among the files

_POINT = 4  # a role besides the model's four, as in payload.js


class _Original(NamedTuple):
    """A feature of a GeoJSON input."""

    head: str  # its text without its geometry
    type: str  # of that geometry
    copy: str | None  # its whole text, unless it was reprojected


def describe_saving(segments: Segments) -> dict[str, Any]:
    sources, geometries = segments.sources, segments.geometries
    collection: dict[str, Any] = {"type": "FeatureCollection"}
    originals: list[_Original | None] = []
    losses: dict[str, list[str]] = {"geojson": [], "wkt": [], "svg": []}
    for source, lines, name in zip(sources, geometries, file_names(segments), strict=True):
        file, is_moved = name if len(sources) > 1 else "", bool(source.reprojected_from)
        members, features = _read_again(source, lines, file, MOST_ORIGINAL_TEXT // len(sources))
        originals += features
        originals += [None] * (len(source.labels) - len(features))
        collection |= _without(members, "bbox", "crs") if len(sources) == 1 else {}
        for format, own in losses.items():
            own += _losses(format, source, lines)
        # GDAL may have read it, with --from gis.
        is_json = source.format == "geojson" or source.name.lower().endswith("json")
        if is_json and (not features or len(sources) > 1):
            losses["geojson"].append("some GeoJSON members besides geometry and properties")
        if len(sources) == 1 and not is_moved and members.get("crs"):
            collection["crs"] = members["crs"]
    return {
        "collection": _text(geojson_members(segments.crs) | collection),
        "originals": originals if any(originals) else [],
        "roles": pack(np.concatenate(list(map(_roles, geometries))), "u1"),
        "stored": _stored_vertices(segments),
        "parts": pack(segments.path_parts, "<u4"),
        "files": list(map(_describe_file, sources)),
        "losses": {format: list(dict.fromkeys(own)) for format, own in losses.items()},
    }


def _stored_vertices(segments: Segments) -> dict[str, Any] | None:
    """The full vertices of drawing.js, repeats included; None if the segments tell all that."""
    counts = np.concatenate([own.counts for own in segments.geometries])
    has_more = any(name in own.columns for own in segments.geometries for name in (Z, M))
    if not has_more and (counts <= np.diff(segments.path_offsets) + 1).all():
        return None

    def rows(own: Geometries) -> Values:
        missing, added = np.full(len(own.vertices), np.nan), np.zeros(len(own.vertices))
        z, m = (own.columns.get(name, missing) for name in (Z, M))
        return np.column_stack([own.vertices, z, m, added])

    vertices = np.concatenate(list(map(rows, segments.geometries)))
    return pack_lists(Lists(vertices, offsets_of(counts)))


def _roles(geometries: Geometries) -> Values:
    """The model's roles, with a closed line as a ring and a line of one vertex as a point."""
    offsets, is_line = offsets_of(geometries.counts), geometries.roles == LINE
    first, last = geometries.vertices[offsets[:-1]], geometries.vertices[offsets[1:] - 1]
    closed = (first == last).all(axis=1) & (geometries.counts > 2)
    cases = [is_line & (geometries.counts == 1), is_line & closed]
    return np.select(cases, [_POINT, RING], geometries.roles.astype(np.int64))


def _has_ids(source: Source) -> bool:
    """Whether its labels are neither places in the file nor attributes, like the ids of an SVG."""
    return bool(source.labels.dtype == object and not naming_columns(source.attributes))


def _describe_file(source: Source) -> dict[str, Any]:
    sheet = source.sheet if source.y_down else None
    millimetres = abs(float(sheet.scale[0])) if sheet and sheet.scale else 0
    widths = sheet.widths if sheet and millimetres else ()
    return {
        "hasIds": _has_ids(source),
        # No feature's record mentions these, and they must not vanish from a table.
        "emptyColumns": [
            name
            for name, column in source.attributes.items()
            if all(page_value(each) is None for each in column)
        ],
        "isMaze": source.is_maze,
        "page": dict(sheet.page) if sheet else {},
        "widths": [width and float(f"{width / millimetres:.6g}") for width in widths],
    }


def _losses(format: str, source: Source, lines: Geometries) -> list[str]:
    """What one input has and a saved file may not."""
    columns = lines.columns.keys() - {ON_CURVE, UNPROJECTED}
    is_bare = format != "geojson"  # the format holds geometry alone
    is_own_svg = format == "svg" and source.y_down
    is_described = _has_ids(source) or bool(source.attributes) or source.format == "geojson"
    # In GeoJSON a measure can only follow a height.
    holds_m = format == "wkt" or (format == "geojson" and Z in columns)
    is_lost = {
        "heights": source.has_z and (format == "svg" or Z not in columns),
        "measures": M in columns and not holds_m,
        "values that vary along a line": columns - {Z, M},
        "the features that --where left out": source.selected,
        "what could not be read": source.unread,
        "curves, which become straight segments": source.tolerance is not None,
        "text, fills, dashes and whatever else is not shown here": source.sheet,
        "line widths and the page": source.sheet and not is_own_svg,
        "labels and attributes": is_bare and is_described and not is_own_svg,
        "the coordinate system": is_bare and source.crs,
        "features with no geometry": is_bare and len(np.unique(lines.owners)) < len(source.labels),
    }
    return [loss for loss, lost in is_lost.items() if lost]


# ---- A GeoJSON input, so that what was not edited is saved as it was. The model of features keeps
# only what a query needs, so the text is read again.

_BETWEEN_DOCUMENTS = re.compile(r"[\s\x1e,]*")


class _Number(str):
    """A number of a JSON text, as it was spelt there."""


def _text(item: object) -> str:
    def as_spelt(number: _Number) -> orjson.Fragment:
        return orjson.Fragment(str(number))

    return orjson.dumps(item, as_spelt, orjson.OPT_PASSTHROUGH_SUBCLASS).decode()


def _without(members: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in members.items() if name not in names}


def _read_again(
    source: Source, lines: Geometries, file: str, most: int
) -> tuple[dict[str, Any], list[_Original]]:
    """The collection's members and the loaded features; empty where those cannot be had."""
    path = source.real_path
    if source.format != "geojson" or (os.path.isfile(path) and os.path.getsize(path) > most):
        return {}, []
    try:
        is_file = not source.piped_text and os.path.isfile(path)
        text = Input(path, source.encoding).text if is_file else source.piped_text
        documents = list(_documents(text))
        features = [each for item in documents for each in item.get("features", [item])]
        names = {name for feature in features for name in feature.get("properties") or ()}
        features = list(features if source.given is None else compress(features, source.given))
        points = {point for feature in features for point in _points(feature["geometry"])}
        originals = [_original(each, file, bool(source.reprojected_from)) for each in features]
        is_collection = len(documents) == 1 and "features" in documents[0]
        members = _without(documents[0], "features") if is_collection else {}
        _text(members)  # It fails on half a surrogate pair, which no encoding holds.
    except (InputError, ValueError, LookupError, TypeError, AttributeError):
        return {}, []  # These are no features, such as bare geometries, or the file has changed.
    vertices = lines.columns.get(UNPROJECTED, lines.vertices)
    is_same = len(features) == len(source.labels) and points == set(map(tuple, vertices.tolist()))
    # Attributes may have come from elsewhere, such as a folder's name.
    if not is_same or source.attributes.keys() - names - {"id"}:
        return {}, []
    return members, originals


def _documents(text: str) -> Iterator[Any]:
    """Each of several JSON texts in a row, or each item of an array."""
    decoder, end = json.JSONDecoder(parse_float=_Number, parse_int=_Number, strict=False), 0
    while (gap := _BETWEEN_DOCUMENTS.match(text, end)) and gap.end() < len(text):
        document, end = decoder.raw_decode(text, gap.end())
        yield from document if isinstance(document, list) else [document]


def _points(item: Any) -> Iterator[tuple[float, ...]]:
    """The x and y of each vertex in a geometry, or in its nested lists of coordinates."""
    if isinstance(item, dict):
        yield from _points(item.get("geometries") or item.get("coordinates"))
    elif item and not isinstance(item[0], list | dict | None):
        yield tuple(map(float, item[:2]))
    else:
        for inner in item or ():
            yield from _points(inner)


def _original(feature: dict[str, Any], file: str, is_moved: bool) -> _Original:
    """Where several files are saved as one, the attribute `file` names each feature's own."""
    if file and "file" not in (properties := feature.get("properties") or {}):
        feature = feature | {"properties": properties | {"file": file}}
    outdated = ("bbox", "crs") if is_moved else ("bbox",)
    head = {"type": "Feature"} | _without(feature, "geometry", *outdated)
    kind = (feature["geometry"] or {}).get("type", "")
    return _Original(_text(head), kind, None if is_moved else _text(feature))
