"""OpenStreetMap's XML and PBF, through pyosmium. A way is a feature, and its tags attributes."""

import re
import struct
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from sweep.formats.where import Condition
from sweep.model import wkb
from sweep.model.arrays import Values
from sweep.model.attributes import Deferred
from sweep.model.crs import WGS84
from sweep.model.errors import InputError, error_at, require, warn
from sweep.model.numbers import Point
from sweep.model.segments import Segments
from sweep.model.source import Source
from sweep.model.words import counted

# A tag's values, by the positions of the ways that have it.
_Tag: TypeAlias = dict[int, str]

_PBF = re.compile(rb"\0\0\0.\n\tOSMHeader", re.S)
# libosmium passes over JOSM's mark of what is to be deleted.
_DELETED = re.compile(rb"""<way\s[^<>]*?\baction\s*=\s*["']delete["'][^<>]*""")
_ID = re.compile(rb"""\sid\s*=\s*["'](-?\d+)""")
_LOCATED = re.compile(rb"<nd\s[^<>]*?\blat\s*=")
_REMARK = re.compile(rb"<remark>\s*(runtime error[^<]*)")


def read_osm(file: Path | bytes, name: str, where: Sequence[Condition]) -> Segments:
    osmium = require("osmium", "gis", f"{name}: reading OpenStreetMap data")
    try:
        return _read_ways(_Extract(osmium, file, name), name, where)
    except InputError:
        raise
    except (
        RuntimeError,
        ValueError,
        IndexError,
        OSError,
        osmium.InvalidLocationError,
    ) as error:
        cause = " ".join(str(getattr(error, "strerror", None) or error).split())
        raise error_at(name, None, f"cannot be read as OpenStreetMap data: {cause:.200}") from None


def _read_ways(extract: "_Extract", name: str, where: Sequence[Condition]) -> Segments:
    # Most ways are buildings. Those that lack a tag which `where` needs are left to libosmium.
    asked = [condition for condition in where if extract.has_tag(condition.name)]
    needed = [condition.name for condition in asked if not condition.holds("")]
    tags: dict[str, _Tag] = defaultdict(dict, {condition.name: {} for condition in asked})
    ids: list[int] = []
    geometries: list[bytes] = []
    seen: dict[int, int] = {}
    incomplete = 0
    for way in extract.ways(needed):
        if way.id in seen:  # Extracts that were joined share the ways at their borders.
            if seen[way.id] != way.version:
                cause = f"way {way.id} has several versions; keep one with osmium time-filter"
                raise error_at(name, None, cause)
            continue
        seen[way.id] = way.version
        if way.deleted or way.id in extract.deleted:
            continue
        for key, value in way.tags:
            tags[key][len(ids)] = value
        geometry, whole = extract.geometry(way)
        incomplete += not whole
        ids.append(way.id)
        geometries.append(geometry)
    if incomplete:
        warn(
            f"{name}: the file lacks nodes of {counted(incomplete, 'way')}, "
            "so the segments at those nodes are left out"
        )
    shapes = wkb.parse(geometries, lambda at, cause: InputError(f"{name}, way {ids[at]}: {cause}"))
    labels = np.array(list(map(str, ids)), object)
    return shapes.segments(
        Source(labels, name, Deferred(dict(tags), partial(_column, len(ids))), WGS84)
    )


def _column(count: int, tag: _Tag) -> Values:
    values = np.full(count, None, object)
    values[list(tag)] = list(tag.values())
    return values


class _Extract:
    """Nodes and ways are read in passes of their own, since Overpass may write the ways first."""

    def __init__(self, osmium: Any, file: Path | bytes, name: str) -> None:
        self._osmium = osmium
        self._factory = osmium.geom.WKBFactory()
        self.deleted: set[int] = set()
        if isinstance(file, Path):
            with file.open("rb") as stream:
                head = stream.read(16)
            file = file if _PBF.match(head) else file.read_bytes()
        self._file = file
        self._format = "pbf" if isinstance(self._file, Path) or _PBF.match(self._file) else "osm"
        if isinstance(self._file, bytes) and self._format == "osm":
            marked = (_ID.search(tag) for tag in _DELETED.findall(self._file))
            self.deleted = {int(found[1]) for found in marked if found}
            self._located = bool(_LOCATED.search(self._file))
            if remark := _REMARK.search(self._file):
                said = " ".join(remark[1].decode(errors="replace").split())
                raise error_at(name, None, f"Overpass did not finish this file: {said:.200}")
        else:
            header = self._objects(osmium.osm.NOTHING).header
            features = (header.get(f"pbf_optional_feature_{at}") for at in range(8))
            self._located = "LocationsOnWays" in features

    def _objects(self, kind: Any, *filters: Any) -> Any:
        io = self._osmium.io
        if isinstance(self._file, bytes):
            file = io.FileBuffer(self._file, self._format)
        else:
            # An absolute path cannot pass for a URL.
            file = io.File(str(self._file.absolute()), self._format)
        objects = self._osmium.FileProcessor(file, kind)
        for one in filters:
            objects.with_filter(one)
        return objects

    def has_tag(self, key: str) -> bool:
        keyed = self._osmium.filter.KeyFilter(key)
        return any(True for _ in self._objects(self._osmium.osm.WAY, keyed))

    def ways(self, keys: Sequence[str]) -> Iterator[Any]:
        """The ways that have all these tags, with the places of their nodes."""
        osmium = self._osmium
        filters = [osmium.filter.KeyFilter(key) for key in keys]
        if not self._located:
            index = osmium.index.create_map("flex_mem")
            places = osmium.NodeLocationsForWays(index)
            places.ignore_errors()
            list(self._objects(osmium.osm.NODE, places, osmium.filter.EntityFilter(osmium.osm.WAY)))
            filters.append(places)
        yield from self._objects(osmium.osm.WAY, *filters)

    @cached_property
    def _new_nodes(self) -> dict[int, Point]:
        """An editor numbers its new nodes below zero, and libosmium's index holds none of those."""
        return {
            node.id: (node.location.lon, node.location.lat)
            for node in self._objects(self._osmium.osm.NODE)
            if node.id < 0 and node.location.valid()
        }

    def geometry(self, way: Any) -> tuple[bytes, bool]:
        """A way as WKB, and whether it is whole. No segment is drawn across a missing node."""
        try:
            # Told to drop repeats, libosmium would drop the missing nodes at the start too.
            return bytes.fromhex(self._factory.create_linestring(way, self._osmium.geom.ALL)), True
        except (RuntimeError, self._osmium.InvalidLocationError):
            points = [self._place(node) for node in way.nodes]
        if points and None not in points:
            return _as_wkb([points]), True
        if points and way.is_closed():
            gap = points.index(None)
            points = points[gap:] + points[1:gap]
        runs = (list(run) for known, run in groupby(points, bool) if known)
        return _as_wkb([run for run in runs if len(run) > 1]), False

    def _place(self, node: Any) -> Point | None:
        if node.location.valid():
            return node.lon, node.lat
        return self._new_nodes.get(node.ref) if node.ref < 0 else None


def _as_wkb(lines: Sequence[Sequence[Any]]) -> bytes:
    return struct.pack("<BII", 1, 5, len(lines)) + b"".join(
        struct.pack("<BII", 1, wkb.LINESTRING, len(line)) + np.array(line, "<f8").tobytes()
        for line in lines
    )
