"""GPX. GDAL would take a bad number for zero and drop a bad point, so the XML is read here."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import chain, pairwise
from typing import Any, TypeAlias
from xml.parsers import expat

import numpy as np

from sweep.crs.names import WGS84
from sweep.model.arrays import Values, offsets_of
from sweep.model.errors import error_at
from sweep.model.features import Features, Geometries, Source, Z, ordinate_columns
from sweep.reading.formats.table import varies
from sweep.reading.labels import labelled

_LAYERS = {"wpt": "waypoints", "rte": "routes", "trk": "tracks"}
_DESCRIPTIONS = "name", "cmt", "desc", "src", "type"

_Fields: TypeAlias = dict[str, Any]  # the values within an element, by the names of their tags
_Feature: TypeAlias = tuple[_Fields, list[list[_Fields]]]  # and the points of each of its paths


def read_gpx(data: bytes, name: str, choose: Callable[[list[str]], str], columns: Any) -> Features:
    """`choose` picks one of the layers that the file has."""
    layers = _parse(data, name)
    layer = choose([one for one in _LAYERS.values() if one in layers] or ["tracks"])
    features = layers[layer]
    paths = [path for _, own in features for path in own]
    for path in paths:
        if layer == "tracks" and all("time" in point for point in path):
            path.sort(key=lambda point: point["time"])
    points, counts = list(chain(*paths)), np.array(list(map(len, paths)), np.int64)
    owners = np.repeat(np.arange(len(features)), [len(own) for _, own in features])
    fields = {key: _column(points, key) for key in dict.fromkeys(chain(["lon", "lat"], *points))}
    vertices = np.column_stack([fields.pop("lon"), fields.pop("lat")])
    varying = ordinate_columns({Z: fields["ele"]} if "ele" in fields else {})

    keys = dict.fromkeys(chain(["name"], *(own for own, _ in features)))
    attributes = {key: [own.get(key) for own, _ in features] for key in keys}
    firsts = offsets_of(np.array([sum(map(len, own)) for _, own in features])).tolist()
    for key, values in fields.items():
        # A point's name or description must not hide that of its track.
        if layer != "waypoints" and key in (*keys, *_DESCRIPTIONS):
            key = f"point_{key}"
        starts = (values.item(a) if a < b else None for a, b in pairwise(firsts))
        attributes[key] = [value if value == value else None for value in starts]
        if varies(values, owners.repeat(counts)):
            varying[key] = values
    misfit, labels = "--columns does not apply to GPX" if columns else "", np.arange(len(features))
    source = labelled(Source(labels, name, attributes, WGS84, lon_lat=True, columns_misfit=misfit))
    return Features.of(Geometries.of_lines(vertices, counts, owners, columns=varying), source)


def _parse(data: bytes, name: str) -> dict[str, list[_Feature]]:
    layers: dict[str, list[_Feature]] = defaultdict(list)
    parser, text = expat.ParserCreate(), list[str]()
    # For each open element: the fields that its text goes into, and the paths of its feature.
    stack: list[_Feature] = [({}, [])]

    def value_of(key: str, cell: str) -> Any:
        try:
            value: Any = _time(cell) if key == "time" else float(cell)
            if key in ("ele", "time") or abs(value) <= (90 if key == "lat" else 360):
                return value
        except ValueError:
            pass
        cause = f'"{cell:.40}" is no valid {key}' if cell else f"a point has no {key}"
        raise error_at(name, parser.CurrentLineNumber, cause)

    def start(tag: str, given: _Fields) -> None:
        (fields, paths), tag = stack[-1], tag.rpartition(":")[2]
        if len(stack) == 2 and tag in _LAYERS:
            fields, paths = {}, [] if tag == "trk" else [[]]
            layers[_LAYERS[tag]].append((fields, paths))
        if tag in ("wpt", "rtept", "trkpt"):
            if not paths:
                raise error_at(name, parser.CurrentLineNumber, f"this <{tag}> is in no line")
            fields = {key: value_of(key, given.get(key, "")) for key in ("lon", "lat")}
            paths[-1].append(fields)
        elif tag == "trkseg" and len(stack) == 3:
            paths.append([])
        stack.append((fields, paths))
        text.clear()

    def end(tag: str) -> None:
        fields, key = stack.pop()[0], tag.removeprefix("gpx:").replace(":", "_")
        if (cell := "".join(text).strip()) and key not in fields:
            is_typed = key in ("ele", "time") and "lon" in fields
            fields[key] = value_of(key, cell) if is_typed else cell
        text.clear()

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.buffer_text = text.append, True
    parser.Parse(data.lstrip(), True)
    return layers


def _column(points: list[_Fields], key: str) -> Values:
    """Numbers where all are such, unless GPX defines the field as text."""
    cells = [point.get(key) for point in points]
    if key not in ("time", "sym", "fix", *_DESCRIPTIONS):
        with suppress(ValueError):
            return np.array(cells, float)
    return np.fromiter(cells, object, len(cells))


def _time(text: str) -> datetime:
    """One with no zone is in UTC, as GPX defines. Some devices round a second up to 60."""
    text = text.upper().replace(" UTC", "Z").replace("/", "-")
    if text[16:19] == ":60":
        return _time(f"{text[:17]}59{text[19:]}") + timedelta(seconds=1)
    time = datetime.fromisoformat(text)
    return time if time.tzinfo else time.replace(tzinfo=UTC)
