"""What the page needs in order to save its drawing, and what each format would leave out."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from sweep.crs.names import geojson_members
from sweep.model.arrays import Values, offsets_of
from sweep.model.errors import InputError
from sweep.model.features import (
    LINE,
    NODE_ID,
    ON_CURVE,
    RING,
    UNPROJECTED,
    Geometries,
    M,
    Source,
    Z,
)
from sweep.model.segments import Segments
from sweep.picture.payload import pack, page_value
from sweep.reading.inputs import Input
from sweep.reading.labels import naming_columns

MOST_ORIGINAL_TEXT = 100_000_000  # characters of GeoJSON, shared equally among the files

_POINT = 4  # a role besides the model's four, as in payload.js


class Original(NamedTuple):
    text: str  # one FeatureCollection
    positions: list[int]  # in it, of the features that were loaded
    same_coordinates: bool  # they were not reprojected


def describe_saving(segments: Segments, lacks_attributes: bool) -> dict[str, Any]:
    """`lacks_attributes` says that the page has no room for those of some features."""
    sources, geometries = segments.sources, segments.geometries
    most_text = MOST_ORIGINAL_TEXT // len(sources)
    originals = [_original_of(*each, most_text) for each in zip(sources, geometries, strict=True)]
    losses: dict[str, list[str]] = {}
    for format in "geojson", "wkt", "svg":
        inputs = zip(sources, geometries, originals, strict=True)
        losses[format] = [loss for each in inputs for loss in _losses(format, *each)]
    if len(sources) > 1 and any(originals):
        losses["geojson"].append("each collection's own members, such as its name")
    if lacks_attributes:
        losses["geojson"].append("the attributes that this page lacks")
    return {
        "crs": geojson_members(segments.crs).get("crs"),
        "described": any(_is_described(source) or source.crs for source in sources),
        "roles": pack(np.concatenate(list(map(_roles, geometries))), "u1"),
        "stored": _stored_vertices(segments),
        "parts": pack(segments.path_parts, "<u4"),
        "files": list(map(_describe_file, sources, originals)),
        "losses": {format: list(dict.fromkeys(own)) for format, own in losses.items()},
    }


def _stored_vertices(segments: Segments) -> dict[str, str] | None:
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
    return {"vertices": pack(vertices, "<f8"), "offsets": pack(offsets_of(counts), "<u4")}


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


def _is_described(source: Source) -> bool:
    return _has_ids(source) or bool(source.attributes)


def _describe_file(source: Source, original: Original | None) -> dict[str, Any]:
    sheet = source.sheet if source.y_down else None
    millimetres = abs(float(sheet.scale[0])) if sheet and sheet.scale else 0
    widths = sheet.widths if sheet and millimetres else ()
    return {
        "original": original and original._asdict(),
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


def _losses(
    format: str, source: Source, geometries: Geometries, original: Original | None
) -> Iterator[str]:
    """What one input has and a saved file would not."""
    copied = format == "geojson" and original and original.same_coordinates
    for loss in _vertex_losses(format, source, geometries):
        yield f"{loss} in features that you edit" if copied else loss
    if source.selected:
        yield "the features that --where left out"
    if source.unread:
        yield "what could not be read"
    if source.tolerance is not None:
        yield "curves, which become straight segments"
    if source.sheet:
        yield "text, fills, dashes and whatever else is not shown here"
    if source.sheet and not (format == "svg" and source.y_down):
        yield "line widths and the page"
    if format == "geojson":
        # GDAL may have read it, with --from gis.
        if not original and (source.format == "geojson" or source.name.lower().endswith("json")):
            yield "GeoJSON members besides geometry and properties"
        return
    if _is_described(source) and not (format == "svg" and source.y_down):
        yield "labels and attributes"
    if source.crs:
        yield "the coordinate system"
    if len(np.unique(geometries.owners)) < len(source.labels):
        yield "features with no geometry"


def _vertex_losses(format: str, source: Source, geometries: Geometries) -> Iterator[str]:
    names = geometries.columns.keys() - {ON_CURVE, UNPROJECTED}
    if source.has_z and (format == "svg" or Z not in names):
        yield "heights"
    # In GeoJSON a measure can only follow a height.
    if M in names and (format == "svg" or (format == "geojson" and Z not in names)):
        yield "measures"
    if NODE_ID in names:
        yield "node ids"
    if names - {Z, M, NODE_ID}:
        yield "values that vary along a line"


# ---- The text of a GeoJSON input, so that what was not edited is saved as it was. The model of
# features keeps only what a query needs, so the text is read again.

_BETWEEN_DOCUMENTS = re.compile(r"[\s\x1e,]*")


def _original_of(source: Source, geometries: Geometries, most_text: int) -> Original | None:
    """None if the input is not GeoJSON, is too long, or cannot be read again."""
    if source.format != "geojson":
        return None
    try:
        text = source.piped_text or _read_again(source, most_text)
        if not 0 < len(text) <= most_text:
            return None
        text, features = _as_collection(text)
        positions = _positions(features, source)
        names = {name for feature in features for name in _attributes(feature)}
        points = {point for at in positions for point in _points(features[at].get("geometry"))}
    except (InputError, ValueError, LookupError, TypeError, AttributeError):
        # The file has changed since it was read.
        return None
    if not names.issuperset(source.attributes) or not points:
        # Its attributes or geometry came from elsewhere, such as a folder's name or a WKT member.
        return None
    return Original(text, positions, points == set(map(tuple, geometries.vertices.tolist())))


def _read_again(source: Source, most_bytes: int) -> str:
    path = source.real_path
    fits = os.path.isfile(path) and os.path.getsize(path) <= most_bytes
    return Input(path, source.encoding).text if fits else ""


def _as_collection(text: str) -> tuple[str, list[Any]]:
    """The text as one collection, and its features. Any other form of GeoJSON is rewritten."""
    decoder, items, end = json.JSONDecoder(strict=False), [], 0
    while (gap := _BETWEEN_DOCUMENTS.match(text, end)) and gap.end() < len(text):
        document, end = decoder.raw_decode(text, gap.end())
        items += document if isinstance(document, list) else [document]
    found = [each for item in items for each in item.get("features", [item])]
    features = [
        each
        if each and each["type"].lower() == "feature"
        else {"type": "Feature", "properties": {}, "geometry": each}
        for each in found
    ]
    members = items[0] if len(items) == 1 and "features" in items[0] else {}
    if members and features == found and text.lstrip()[0] + text.rstrip()[-1] == "{}":
        return text, features
    collection = {"type": "FeatureCollection", **members, "features": features}
    return json.dumps(collection, ensure_ascii=False), features


def _positions(features: list[Any], source: Source) -> list[int]:
    """Find the features that --where kept. It looks only at attributes, so they tell which."""
    if len(features) == len(source.labels):
        return list(range(len(features)))
    wanted: list[dict[str, Any]] = [{} for _ in source.labels]
    for name, column in source.attributes.items():
        for attributes, value in zip(wanted, column, strict=True):
            if value is not None:
                attributes[name] = value
    positions: list[int] = []
    for at, feature in enumerate(features):
        given = {name: value for name, value in _attributes(feature).items() if value is not None}
        if len(positions) < len(wanted) and given == wanted[len(positions)]:
            positions.append(at)
    if len(positions) < len(wanted):
        raise LookupError("a feature is not in the file")
    return positions


def _attributes(feature: dict[str, Any]) -> dict[str, Any]:
    """The properties, and the feature's own id if they have none, as the reader takes them."""
    properties = feature.get("properties") or {}
    return properties | ({"id": feature.get("id")} if properties.get("id") is None else {})


def _points(item: Any) -> Iterator[tuple[float, ...]]:
    """The x and y of each vertex in a geometry, or in its nested lists of coordinates."""
    if isinstance(item, dict):
        yield from _points(item.get("geometries") or item.get("coordinates"))
    elif item and not isinstance(item[0], list | dict | None):
        yield tuple(item[:2])
    else:
        for inner in item or ():
            yield from _points(inner)
