"""OpenStreetMap's XML, PBF and OPL, through pyosmium. A way is a feature, with its tags."""

import re
import struct
from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import replace
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

import numpy as np

from sweep.crs.names import WGS84
from sweep.model.arrays import Ints, Values
from sweep.model.errors import InputError, error_at, require
from sweep.model.features import NODE_ID, Deferred, Features, Source
from sweep.model.messages import counted
from sweep.model.numbers import Point
from sweep.model.values import value_key
from sweep.reading.formats import wkb
from sweep.reading.formats.table import errors_in
from sweep.reading.where import Condition

# ---- What libosmium refuses in sound XML, and lets pass in XML that a server did not finish.


# What Overpass adds for `out center`, and to a relation for `out geom`. libosmium refuses both.
_CENTER = re.compile(rb"<center\s[^<>]*/>")
_DRAWN_MEMBER = re.compile(rb"(<member\s[^<>]*)(?<!/)>(?:\s*<nd\b[^<>]*/>)+\s*</member>")
_REF = re.compile(rb"""\sref\s*=\s*["'](-?\d+)""")
_WAY_ID = re.compile(rb"""<way\s(?:[^<>]*?\s)?id\s*=\s*["'](-?\d+)""")

# A server that fails after it has begun to answer says so at the end of a well-formed file.
# Overpass writes a remark, and OpenStreetMap's own API an error.
_GAVE_UP = re.compile(rb"<(?:remark>\s*(?=runtime error)|error\b[^<>]*>)([^<]*)")


def _missing_from_reply(xml: bytes, name: str) -> tuple[str, ...]:
    """Refuse a reply that a server did not finish, and tell of ways that it gave no element."""
    if gave_up := _GAVE_UP.search(xml):
        said = " ".join(gave_up[1].decode(errors="replace").split())
        cause = f'the server did not finish this file, and says "{said:.200}"'
        raise error_at(name, None, f"{cause}; download it again, or a smaller area")
    members = {ref for member in _DRAWN_MEMBER.findall(xml) for ref in _REF.findall(member)}
    if members and (skipped := len(members.difference(_WAY_ID.findall(xml)))):
        return (
            f"{name}: it gives {counted(skipped, 'way')} only within a relation; "
            'end the Overpass query with "(._; >;); out;"',
        )
    return ()


def _without_extras(xml: bytes) -> bytes:
    """The XML without what Overpass adds. Lines keep their numbers."""
    xml = _DRAWN_MEMBER.sub(lambda found: found[1] + b"/>" + b"\n" * found[0].count(b"\n"), xml)
    return _CENTER.sub(b"", xml)


# ---- An OpenStreetMap file as libosmium reads it: its ways, with the places of their nodes.


_PBF = re.compile(rb"\0\0\0.\n\tOSMHeader", re.S)
_OPL = re.compile(rb"(?:\s*+#.*+)*+\s*+[nwrc]-?\d")
_LOCATED = {"osm": re.compile(rb"<nd\s[^<>]*?\blat\s*="), "opl": re.compile(rb"[N,]n-?\d+x[-\d]")}

# libosmium's filter has a bit for every id from 0 up. That may take 256 MB for ids below 2**31,
# which pays only if many ways are wanted.
_FILTERED_IDS, _WORTH_A_FILTER = range(2**31), 50_000


class Extract:
    """Nodes, ways and relations are read in passes of their own, since they come in any order."""

    def __init__(self, content: bytes, name: str, folder: str) -> None:
        """libosmium gets a copy in `folder`. On a buffer, its time is quadratic in the size."""
        self.osmium = require("osmium", "gis", f"{name}: reading OpenStreetMap data")
        content = content.removeprefix(b"\xef\xbb\xbf")
        format = "pbf" if _PBF.match(content) else "opl" if _OPL.match(content) else "osm"
        self.name, self.xml = name, content if format == "osm" else b""
        self._file = Path(folder, f"map.{format}")
        self._file.write_bytes(_without_extras(content) if self.xml else content)
        if format == "pbf":
            header = self.objects("NOTHING").header
            features = (header.get(f"pbf_optional_feature_{at}") for at in range(8))
            self._has_index = "LocationsOnWays" not in features
        else:
            self._has_index = not _LOCATED[format].search(content)
        # In text, some ways may carry their nodes' places while others do not.
        self._is_mixed = format != "pbf" and not self._has_index

    def objects(self, kind: str, *filters: Any) -> Any:
        """`kind` is NODE, WAY or RELATION."""
        reader = self.osmium.FileProcessor(self._file, getattr(self.osmium.osm, kind))
        for one in filters:
            reader.with_filter(one)
        return reader

    def ways(self, ids: Set[int] | None, *filters: Any) -> Any:
        """Every version of the ways with these ids, or of all ways."""
        if ids is None:
            return self.objects("WAY", *filters)
        if len(ids) >= _WORTH_A_FILTER and min(ids) in _FILTERED_IDS and max(ids) in _FILTERED_IDS:
            return self.objects("WAY", self.osmium.filter.IdFilter(ids), *filters)
        return (way for way in self.objects("WAY", *filters) if way.id in ids)

    def placed_ways(self, ids: Set[int] | None) -> Any:
        """As `ways`. Ask `place` for each node that libosmium has not placed."""
        if not self._has_index:
            return self.ways(ids)
        # An index in a file can be checked without a Python object for each node.
        if "," in str(file := self._file.with_name("nodes")):  # libosmium would stop at it.
            raise error_at(self.name, None, "set TMPDIR to a folder with no comma in its path")
        index = self.osmium.index.create_map(f"sparse_file_array,{file}")
        places = self.osmium.NodeLocationsForWays(index)
        places.ignore_errors()
        list(self.objects("NODE", places, self.osmium.filter.EntityFilter(self.osmium.osm.WAY)))
        self._refuse_moved_nodes(np.memmap(file, np.int64, "r").reshape(-1, 2))
        return self.ways(ids, places)

    def _refuse_moved_nodes(self, nodes: Ints) -> None:
        """Each row is a node's id and its place. An index file is padded with the id 0."""
        ids, places = nodes.T
        if ((ids[:-1] >= ids[1:]) & (ids[1:] != 0)).any():
            order = np.argsort(ids, kind="stable")
            order = order[ids[order] != 0]
            ids, places = ids[order], places[order]
            if (moved := (ids[:-1] == ids[1:]) & (places[:-1] != places[1:])).any():
                raise self.several_versions("node", ids[moved.argmax()])

    def place(self, node: Any) -> Point | None:
        """That of a way's node, if the file has it."""
        if node.location.valid():
            return node.lon, node.lat
        return self._other_nodes.get(node.ref) if self._is_unindexed(node.ref) else None

    @cached_property
    def _other_nodes(self) -> dict[int, Point | None]:
        places: dict[int, Point | None] = {}
        for node in self.objects("NODE"):
            if self._is_unindexed(node.id):
                place = (node.lon, node.lat) if node.location.valid() else None
                if places.setdefault(node.id, place) != place:
                    raise self.several_versions("node", node.id)
        return places

    def _is_unindexed(self, node: int) -> bool:
        """The index holds no negative ids, which an editor gives to new nodes."""
        return node < 0 or self._is_mixed

    def marked_deleted(self, kind: bytes) -> set[int]:
        """The ids of the ways or relations that JOSM is to delete. libosmium ignores the mark."""
        tags = re.findall(rb"""<%b\s[^<>]*?\baction\s*=\s*["']delete["'][^<>]*""" % kind, self.xml)
        return {int(id) for tag in tags for id in re.findall(rb"""\sid\s*=\s*["'](-?\d+)""", tag)}

    def several_versions(self, kind: str, id: int) -> InputError:
        cause = f"{kind} {id} has several versions; keep one with osmium time-filter"
        return error_at(self.name, None, cause)


# ---- Which ways `where` may keep: by their own tags, or by those of a relation that they form.
#
# Most ways are buildings, and building their geometry is the slow step. So the ways that cannot be
# kept are passed over here, and `where` then selects among the rest as it does in any format.


Tags: TypeAlias = dict[str, str]

# The types of relation whose ways are its shape. Those of a turn restriction, say, are not.
_SHAPES = ("multipolygon", "boundary", "route", "waterway", "multilinestring")
# A route also lists where its passengers wait.
_BESIDE_A_ROUTE = ("platform", "stop")


class Selection:
    def __init__(self, extract: Extract, where: Sequence[Condition]) -> None:
        self._extract = extract
        self.asked = [condition for condition in where if self._is_in_file(condition)]
        self._needed = [one for one in self.asked if one.needs_value]
        self._of_relations = self._relations_by_way() if self._needed else {}

    def _with_keys(self, kind: str, conditions: Sequence[Condition]) -> Any:
        """The objects that have a tag for each condition, whatever its value."""
        keyed = self._extract.osmium.filter.KeyFilter
        return self._extract.objects(kind, *(keyed(*_spellings(one.name)) for one in conditions))

    def _is_in_file(self, condition: Condition) -> bool:
        relations = self._with_keys("RELATION", [condition])
        return any(True for _ in self._with_keys("WAY", [condition])) or (
            condition.needs_value and any(one.tags.get("type") in _SHAPES for one in relations)
        )

    def _relations_by_way(self) -> dict[int, Tags]:
        """For each way in a relation that meets the conditions, the first such relation's tags."""
        found: dict[int, Tags] = {}
        versions: dict[int, int] = {}
        needed_keys = [_spellings(one.name) for one in self._needed]
        deleted = self._extract.marked_deleted(b"relation")
        for relation in self._extract.objects("RELATION"):
            version = versions.setdefault(relation.id, relation.version)
            if version and relation.version and version != relation.version:
                raise self._extract.several_versions("relation", relation.id)
            kind = relation.tags.get("type")
            if kind not in _SHAPES or relation.deleted or relation.id in deleted:
                continue
            if not all(any(key in relation.tags for key in keys) for keys in needed_keys):
                continue
            tags = ({"area": "yes"} if kind == "multipolygon" else {}) | dict(relation.tags)
            if _meets(tags, self.asked):
                for member in relation.members:
                    if member.type == "w" and not member.role.startswith(_BESIDE_A_ROUTE):
                        found.setdefault(member.ref, tags)
        return found

    def candidates(self) -> set[int] | None:
        """The ids of the ways that may be kept; None if any may be.

        Going by id also lets through another version of such a way, which may lack the tags.
        """
        if not self._needed:
            return None
        return {way.id for way in self._with_keys("WAY", self._needed)}.union(self._of_relations)

    def inherited(self, way: Any) -> Tags:
        """The tags that a way takes from its relation, if its own would not have it kept."""
        if not (self._of_relations and (tags := self._of_relations.get(way.id))):
            return {}
        if _meets(own := dict(way.tags), self._needed):
            return {}
        return {
            key: value
            for key, value in tags.items()
            if key not in own or any(one.applies_to([key]) for one in self._needed)
        }


def _meets(tags: Tags, where: Sequence[Condition]) -> bool:
    folded = {key.casefold(): value for key, value in tags.items()}
    return all(one.holds(value_key(folded.get(one.name.casefold()))) for one in where)


def _spellings(key: str) -> list[str]:
    """libosmium minds letter case, so a tag is looked for in the forms that tags come in."""
    return list(dict.fromkeys([key.lower(), key, key.upper(), key.capitalize()]))


# ---- Ways as features

# A tag's values, by the positions of the ways that have it.
_Tag: TypeAlias = dict[int, str]


def read_osm(file: Path | bytes, name: str, where: Sequence[Condition]) -> Features:
    osmium = require("osmium", "gis", f"{name}: reading OpenStreetMap data")
    try:
        content = file.read_bytes() if isinstance(file, Path) else file
        with TemporaryDirectory(prefix="sweep-", ignore_cleanup_errors=True) as folder:
            return _Ways(Extract(content, name, folder), where).features(content)
    except InputError:
        raise
    except (RuntimeError, ValueError, IndexError, OSError, osmium.InvalidLocationError) as error:
        cause = " ".join(str(getattr(error, "strerror", None) or error).split())
        raise error_at(name, None, f"cannot be read as OpenStreetMap data: {cause:.200}") from None


class _Ways:
    """A way may be added several times, since extracts that were joined share some."""

    def __init__(self, extract: Extract, where: Sequence[Condition]) -> None:
        self._unread = _missing_from_reply(extract.xml, extract.name)
        self._extract, self._selection = extract, (selection := Selection(extract, where))
        self._factory = extract.osmium.geom.WKBFactory()
        self._deleted = extract.marked_deleted(b"way")
        self._seen: dict[int, tuple[int, int | None]] = {}  # version, and position unless deleted
        self._ids: list[int] = []
        self._geometries: list[bytes] = []
        self._tags: dict[str, _Tag] = defaultdict(dict, {one.name: {} for one in selection.asked})
        self._with_gaps: dict[int, list[int]] = {}  # the ids of the nodes that are left of each
        self._inheriting: set[int] = set()
        for way in extract.placed_ways(selection.candidates()):
            self._add(way)

    def _add(self, way: Any) -> None:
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
        name, ids, unread = self._extract.name, self._ids, self._unread
        parsed = wkb.parse(self._geometries, errors_in(name, "way", ids))
        node_ids = partial(_node_ids, name, ids, self._with_gaps)
        parsed = replace(parsed, columns=Deferred({NODE_ID: content}, node_ids))
        labels = np.array(list(map(str, ids)), object)
        attributes = Deferred(dict(self._tags), partial(_column, len(ids)))
        ways = {
            "with a relation's tags": self._inheriting,
            "cut where nodes are missing": self._with_gaps,
        }
        notes = tuple(f"{counted(len(some), 'way')} {how}" for how, some in ways.items() if some)
        if self._with_gaps and not len(parsed.vertices):  # more than the edge of an extract
            unread += (f"{name}: it lacks the nodes of its ways; download it with them",)
        source = Source(labels, name, attributes, WGS84, notes=notes, unread=unread)
        return Features.of(parsed, source)


def _node_ids(name: str, ways: list[int], with_gaps: dict[int, list[int]], content: bytes) -> Ints:
    """That of each vertex, in a pass of its own: it takes a Python object for each node of a way.

    Few queries ask for them. The file's bytes are held, since the file itself may change or go.
    """
    nodes = dict(with_gaps)
    with TemporaryDirectory(prefix="sweep-", ignore_cleanup_errors=True) as folder:
        for way in Extract(content, name, folder).ways(set(ways) - nodes.keys()):
            if way.id not in nodes and len(way.nodes):
                nodes[way.id] = [node.ref for node in way.nodes]
    return np.array([node for way in ways for node in nodes[way]], np.int64)


def _column(count: int, tag: _Tag) -> Values:
    values = np.full(count, None, object)
    values[list(tag)] = list(tag.values())
    return values


def _as_wkb(lines: Sequence[Sequence[tuple[int, Any]]]) -> bytes:
    """A MultiLineString (type 5) of LineStrings (2). A node is its id and its place."""
    return struct.pack("<BII", 1, 5, len(lines)) + b"".join(
        struct.pack("<BII", 1, 2, len(line))
        + np.array([place for _, place in line], "<f8").tobytes()
        for line in lines
    )
