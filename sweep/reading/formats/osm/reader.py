"""OpenStreetMap's XML, PBF and OPL, through pyosmium. A way is a feature, with its tags."""

import struct
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from sweep.crs.names import WGS84
from sweep.model.arrays import Values
from sweep.model.errors import InputError, error_at, require, warn
from sweep.model.features import NODE_ID, Deferred, Features, Source
from sweep.model.messages import counted
from sweep.reading.formats import wkb
from sweep.reading.formats.osm.extract import Extract
from sweep.reading.formats.osm.file_checks import check_reply
from sweep.reading.formats.osm.node_ids import NodeIds
from sweep.reading.formats.osm.selection import Selection
from sweep.reading.where import Condition

# A tag's values, by the positions of the ways that have it.
_Tag: TypeAlias = dict[int, str]


def read_osm(file: Path | bytes, name: str, where: Sequence[Condition]) -> Features:
    osmium = require("osmium", "gis", f"{name}: reading OpenStreetMap data")
    try:
        content = file.read_bytes() if isinstance(file, Path) else file
        extract = Extract(content, name)
        check_reply(extract.xml, name)
        selection = Selection(extract, where)
        ways = _Ways(extract, selection)
        for way in extract.placed_ways(selection.candidates()):
            ways.add(way)
        return ways.features(content)
    except InputError:
        raise
    except (RuntimeError, ValueError, IndexError, OSError, osmium.InvalidLocationError) as error:
        cause = " ".join(str(getattr(error, "strerror", None) or error).split())
        raise error_at(name, None, f"cannot be read as OpenStreetMap data: {cause:.200}") from None


class _Ways:
    """A way may be added several times, since extracts that were joined share some."""

    def __init__(self, extract: Extract, selection: Selection) -> None:
        self._extract, self._selection = extract, selection
        self._factory = extract.osmium.geom.WKBFactory()
        self._deleted = extract.marked_deleted(b"way")
        self._seen: dict[int, tuple[int, int | None]] = {}  # version, and position unless deleted
        self._ids: list[int] = []
        self._geometries: list[bytes] = []
        self._tags: dict[str, _Tag] = defaultdict(dict, {one.name: {} for one in selection.asked})
        self._with_gaps: dict[int, list[int]] = {}  # the ids of the nodes that are left of each
        self._inheriting: set[int] = set()

    def add(self, way: Any) -> None:
        id, gone = way.id, way.deleted or way.id in self._deleted
        is_new = id not in self._seen
        version, at = self._seen.setdefault(id, (way.version, None if gone else len(self._ids)))
        if (version and way.version and version != way.version) or gone != (at is None):
            raise self._extract.several_versions("way", id)
        if at is None:
            return
        if is_new:
            self._ids.append(id)
            self._geometries.append(self._geometry(way))
        elif len(way.nodes) and self._geometry(way) != self._geometries[at]:
            cause = f"two different ways have {f'the id {id}' if id else 'no id'}"
            raise error_at(self._extract.name, None, f"{cause}; give each its own")
        for key, value in way.tags:
            self._tags[key][at] = value
        for key, value in self._selection.inherited(way).items():
            self._tags[key][at] = value
            self._inheriting.add(id)

    def _geometry(self, way: Any) -> bytes:
        """A way as WKB. No segment is drawn across a missing node."""
        osmium = self._extract.osmium
        try:
            # Told to drop repeats, libosmium would drop the missing nodes at the start too.
            return bytes.fromhex(self._factory.create_linestring(way, osmium.geom.ALL))
        except (RuntimeError, osmium.InvalidLocationError):
            nodes = [(node.ref, self._extract.place(node)) for node in way.nodes]
        gaps = [at for at, (_, place) in enumerate(nodes) if place is None]
        if nodes and not gaps:
            return _as_wkb([nodes])
        if gaps and way.is_closed():
            nodes = nodes[gaps[0] :] + nodes[1 : gaps[0]]
        runs = [list(run) for known, run in groupby(nodes, lambda node: bool(node[1])) if known]
        runs = [run for run in runs if len(run) > 1]
        self._with_gaps[way.id] = [id for run in runs for id, _ in run]
        return _as_wkb(runs)

    def features(self, content: bytes) -> Features:
        name, ids = self._extract.name, self._ids
        if self._with_gaps:
            warn(
                f"{name}: the file lacks nodes of {counted(len(self._with_gaps), 'way')}, "
                "so the segments at those nodes are left out"
            )
        parsed = wkb.parse(
            self._geometries, lambda at, cause: InputError(f"{name}, way {ids[at]}: {cause}")
        )
        node_ids = NodeIds(content, name, np.array(ids, np.int64), self._with_gaps)
        parsed = replace(parsed, columns=Deferred({NODE_ID: node_ids}, NodeIds.values))
        labels = np.array(list(map(str, ids)), object)
        attributes = Deferred(dict(self._tags), partial(_column, len(ids)))
        inheriting = len(self._inheriting)
        notes = (f"{counted(inheriting, 'way')} with a relation's tags",) if inheriting else ()
        return Features.of(parsed, Source(labels, name, attributes, WGS84, notes=notes))


def _column(count: int, tag: _Tag) -> Values:
    values = np.full(count, None, object)
    values[list(tag)] = list(tag.values())
    return values


def _as_wkb(lines: Sequence[Sequence[tuple[int, Any]]]) -> bytes:
    """Each line is a list of nodes, each with its id and its place."""
    return struct.pack("<BII", 1, 5, len(lines)) + b"".join(
        struct.pack("<BII", 1, wkb.LINESTRING, len(line))
        + np.array([place for _, place in line], "<f8").tobytes()
        for line in lines
    )
