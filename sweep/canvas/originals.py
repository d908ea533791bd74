"""The text of a GeoJSON input, so that the canvas can save what was not edited as it was.

The model of features keeps only what a query needs, so the text is read again here.
"""

import json
import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from sweep.model.errors import InputError
from sweep.model.features import Geometries, Source
from sweep.reading.inputs import Input

_BETWEEN_DOCUMENTS = re.compile(r"[\s\x1e,]*")


class Original(NamedTuple):
    text: str  # one FeatureCollection
    positions: list[int]  # in it, of the features that were loaded
    same_coordinates: bool  # they were not reprojected


def original_of(source: Source, geometries: Geometries, most_text: int) -> Original | None:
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
