"""GPX. GDAL would take a bad number for zero and drop a bad point, so the XML is read here."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import TypeAlias
from xml.etree.ElementTree import ParseError
from xml.parsers import expat

import numpy as np

from sweep.crs.names import WGS84
from sweep.model.arrays import Values, offsets_of
from sweep.model.errors import InputError, error_at
from sweep.model.features import Features, Geometries, Source, Z, ordinate_columns
from sweep.reading.formats.table import varies
from sweep.reading.labels import labelled

_LAYERS = {"wpt": "waypoints", "rte": "routes", "trk": "tracks"}
_TEXTS = "name", "cmt", "desc", "src", "sym", "type", "fix"

_Fields: TypeAlias = dict[str, str]  # the texts within an element, by the names of their tags


@dataclass
class _Layer:
    features: list[_Fields] = field(default_factory=list)
    owners: list[int] = field(default_factory=list)  # the feature of each path
    points: list[_Fields] = field(default_factory=list)
    paths: list[int] = field(default_factory=list)  # of each point
    lines: list[int] = field(default_factory=list)  # in the file, of each point


def read_gpx(data: bytes, name: str, choose: Callable[[list[str]], int]) -> Features:
    """`choose` picks one of the layers that the file has."""
    layers = _parse(data, name) or {"tracks": _Layer()}
    layer = list(layers.values())[choose(list(layers))]
    keys = dict.fromkeys(["lon", "lat", *(key for point in layer.points for key in point)])
    fields = {key: _column(layer, key, name) for key in keys}
    paths, owners = np.array(layer.paths, np.int64), np.array(layer.owners, np.int64)
    if "time" in fields and layer is layers.get("tracks"):
        order = _by_time(paths, fields["time"])
        fields = {key: values[order] for key, values in fields.items()}
    vertices = np.column_stack([fields.pop("lon"), fields.pop("lat")])
    columns = ordinate_columns({Z: fields["ele"]} if "ele" in fields else {})

    own = dict.fromkeys(["name", *(key for feature in layer.features for key in feature)])
    attributes = {key: [feature.get(key) for feature in layer.features] for key in own}
    firsts = offsets_of(np.bincount(owners[paths], minlength=len(layer.features))).tolist()
    for key, values in fields.items():
        # A point's name or description must not hide that of its track.
        if layer is not layers.get("waypoints") and key in (*own, *_TEXTS[:4], "type"):
            key = f"point_{key}"
        starts = (values.item(a) if a < b else None for a, b in pairwise(firsts))
        attributes[key] = [value if value == value else None for value in starts]
        if varies(values, owners[paths]):
            columns[key] = values
    counts = np.bincount(paths, minlength=len(owners))
    source = Source(np.arange(len(layer.features)), name, attributes, WGS84, lon_lat=True)
    return Features.of(
        Geometries.of_lines(vertices, counts, owners, None, columns), labelled(source)
    )


def _parse(data: bytes, name: str) -> dict[str, _Layer]:
    layers: dict[str, _Layer] = defaultdict(_Layer)
    parser = expat.ParserCreate()
    text: list[str] = []
    # For each open element: the fields that its text goes into, and the layer that it is in.
    stack: list[tuple[_Fields, _Layer | None]] = [({}, None)]

    def start(tag: str, given: _Fields) -> None:
        (fields, layer), tag = stack[-1], tag.rpartition(":")[2]
        if len(stack) == 2 and tag in _LAYERS:
            fields, layer = {}, layers[_LAYERS[tag]]
            layer.features.append(fields)
        if layer and (tag == "trkseg" or (len(stack) == 2 and tag != "trk")):
            layer.owners.append(len(layer.features) - 1)
        if tag in ("wpt", "rtept", "trkpt"):
            if not layer or layer.owners[-1:] != [len(layer.features) - 1]:
                raise error_at(name, parser.CurrentLineNumber, f"this <{tag}> is in no line")
            fields = {"lon": given.get("lon", ""), "lat": given.get("lat", "")}
            layer.points.append(fields)
            layer.paths.append(len(layer.owners) - 1)
            layer.lines.append(parser.CurrentLineNumber)
        if tag == "link":
            fields.setdefault("link1_href", given.get("href", ""))
        stack.append((fields, layer))
        text.clear()

    def end(tag: str) -> None:
        fields = stack.pop()[0]
        if value := "".join(text).strip():
            fields.setdefault(tag.removeprefix("gpx:").replace(":", "_"), value)
        text.clear()

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.buffer_text = text.append, True
    with explaining_xml(name):
        parser.Parse(data.lstrip(), True)
    return {key: layers[key] for key in _LAYERS.values() if key in layers}


@contextmanager
def explaining_xml(name: str) -> Iterator[None]:
    try:
        yield
    except (expat.ExpatError, ParseError) as error:
        line = error.position[0] if isinstance(error, ParseError) else error.lineno
        cause = f"the XML is cut short or damaged ({expat.ErrorString(error.code)})"
        raise error_at(name, line, cause) from None
    except InputError:
        raise
    except (ValueError, LookupError):
        raise error_at(name, None, "its encoding is not read; save it as UTF-8") from None


def _column(layer: _Layer, key: str, name: str) -> Values:
    """Numbers or times where all are such, and else text. GPX says which some must be."""
    cells = [point.get(key) for point in layer.points]
    if key in _TEXTS:
        return np.array(cells, object)
    convert, limit = _time if key == "time" else float, {"lon": 360, "lat": 90}.get(key)
    values: list[object] = []
    for cell, line in zip(cells, layer.lines, strict=True):
        try:
            values.append(value := None if cell is None else convert(cell))
            if limit and not abs(value) <= limit:  # type: ignore[arg-type]
                raise ValueError
        except ValueError:
            if key not in ("lon", "lat", "ele", "time"):
                return np.array(cells, object)
            cause = f'"{cell:.40}" is no valid {key}' if cell else f"a point has no {key}"
            raise error_at(name, line, cause) from None
    return np.array(values, object if key == "time" else float)


def _time(text: str) -> datetime:
    """One with no zone is in UTC, as GPX defines. Some devices round a second up to 60."""
    text = text.upper().replace(" UTC", "Z").replace("/", "-")
    if text[16:19] == ":60":
        return _time(f"{text[:17]}59{text[19:]}") + timedelta(seconds=1)
    time = datetime.fromisoformat(text)
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _by_time(paths: Values, times: Sequence[datetime | None] | Values) -> Values:
    """The order of the points. A path in which one has no time stays as it is."""
    seconds = np.array([time.timestamp() if time else np.nan for time in times])
    seconds[np.isin(paths, paths[np.isnan(seconds)])] = 0
    return np.lexsort((seconds, paths))
