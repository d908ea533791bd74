"""OpenStreetMap's XML, PBF and OPL. A way is a feature, with its tags.

A Python object for each way and node would be slow. So libosmium puts the nodes into an array, and
rewrites the rest as OPL, which has one line for each: `w10 v1 dV Thighway=path Nn1xy,n2xy`.
"""

import io
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

import numpy as np

from sweep.crs.names import WGS84
from sweep.model.arrays import Floats, Ints, Values, changes, offsets_of
from sweep.model.errors import InputError, error_at, require
from sweep.model.features import NODE_ID, Deferred, Features, Geometries, Source
from sweep.model.messages import counted
from sweep.model.values import value_key
from sweep.reading.where import Condition

Tags: TypeAlias = dict[str, str]

_PBF = re.compile(rb"\0\0\0.\n\tOSMHeader", re.S)
_OPL = re.compile(rb"(?:\s*+#.*+)*+\s*+[nwrc]-?\d")
# What Overpass adds for `out center`, and to a relation for `out geom`. libosmium refuses both.
_CENTER = re.compile(rb"<center\s[^<>]*/>")
_DRAWN_MEMBER = re.compile(rb"(<member\s[^<>]*)(?<!/)>(?:\s*<nd\b[^<>]*/>)+\s*</member>")
# A server that fails after it has begun to answer says so at the end of a well-formed file.
# Overpass writes a remark, and OpenStreetMap's own API an error.
_GAVE_UP = re.compile(rb"<(?:remark>\s*(?=runtime error)|error\b[^<>]*>)([^<]*)")
_ID = re.compile(rb"""\s(?:id|ref)\s*=\s*["'](-?\d+)""")

# A row of libosmium's index. It counts in 1e-7 degrees, and pads with rows of id 0 and no place.
_NODE, _NO_PLACE = np.dtype([("id", np.int64), ("place", np.int32, 2)]), 2**31 - 1

# The types of relation whose ways are its shape. Those of a turn restriction, say, are not.
_SHAPES = ("multipolygon", "boundary", "route", "waterway", "multilinestring")
# The ways among a relation's members. A route also lists where its passengers wait.
_MEMBER = re.compile(r"[M,]w(-?\d+)@(?!platform|stop)")
_unescaped = partial(re.compile(r"%(\w+)%").sub, lambda found: chr(int(found[1], 16)))


def read_osm(file: Path | bytes, name: str, where: Sequence[Condition]) -> Features:
    osmium = require("osmium", "gis", f"{name}: reading OpenStreetMap data")
    try:
        content = file.read_bytes() if isinstance(file, Path) else file
        with TemporaryDirectory(prefix="sweep-", ignore_cleanup_errors=True) as folder:
            extract = _Extract(osmium, content.removeprefix(b"\xef\xbb\xbf"), name, Path(folder))
            return _features(extract, where)
    except InputError:
        raise
    except (RuntimeError, ValueError, IndexError, OSError, osmium.InvalidLocationError) as error:
        cause = " ".join(str(getattr(error, "strerror", None) or error).split())
        raise error_at(name, None, f"cannot be read as OpenStreetMap data: {cause:.200}") from None


class _Extract:
    """Nodes, ways and relations are read in passes of their own, since they come in any order."""

    def __init__(self, osmium: Any, content: bytes, name: str, folder: Path) -> None:
        """libosmium gets a copy in `folder`. On a buffer, its time is quadratic in the size."""
        format = "pbf" if _PBF.match(content) else "opl" if _OPL.match(content) else "osm"
        self._osmium, self.name, self._file = osmium, name, folder / f"map.{format}"
        self.xml = content if format == "osm" else b""
        if gave_up := _GAVE_UP.search(self.xml):
            said = " ".join(gave_up[1].decode(errors="replace").split())
            cause = f'the server did not finish this file, and says "{said:.200}"'
            raise error_at(name, None, f"{cause}; download it again, or a smaller area")
        if self.xml:  # Lines keep their numbers.
            content = _DRAWN_MEMBER.sub(lambda m: m[1] + b"/>" + b"\n" * m[0].count(b"\n"), content)
            content = _CENTER.sub(b"", content)
        self._file.write_bytes(content)

    def ids_in(self, pattern: bytes | re.Pattern[bytes]) -> set[int]:
        """Those of the XML tags that match."""
        return set(map(int, _ID.findall(b"".join(re.findall(pattern, self.xml)))))

    def _objects(self, kind: str) -> Any:
        return self._osmium.io.Reader(str(self._file), getattr(self._osmium.osm, kind.upper()))

    def elements(self, kind: str) -> Iterator[tuple[int, str, str]]:
        """The id, tags and members of each way or relation that is not deleted."""
        if not (text := self._file.with_name(kind)).exists():
            form = self._osmium.io.File(str(text), "opl,add_metadata=version,locations_on_ways=yes")
            with self._objects(kind) as objects, self._osmium.SimpleWriter(form) as writer:
                self._osmium.apply(objects, writer)
        # libosmium ignores JOSM's mark on what is to be deleted.
        marked = self.ids_in(
            rb"""<%b\s[^<>]*?\baction\s*=\s*["']delete["'][^<>]*""" % kind.encode()
        )
        seen = array("q")
        with text.open(encoding="utf-8") as lines:
            for key, version, state, tags, members in map(str.split, lines):
                seen.extend((id := int(key[1:]), int(version[1:]), state == "dD"))
                if state != "dD" and id not in marked:
                    yield id, tags, members
        ids, versions, deleted = np.reshape(seen, (-1, 3)).T
        self._refuse_history(kind, ids, deleted)
        self._refuse_history(kind, ids[versions > 0], versions[versions > 0])

    def places_of(self, wanted: Ints) -> Floats:
        """NaN for a node that the file lacks."""
        if "," in str(file := self._file.with_name("node")):  # libosmium would stop at it.
            raise error_at(self.name, None, "set TMPDIR to a folder with no comma in its path")
        index = self._osmium.index.create_map(f"sparse_file_array,{file}")
        with self._objects("node") as objects:
            self._osmium.apply(objects, self._osmium.NodeLocationsForWays(index))
        nodes: Values = np.memmap(file, _NODE, "r")
        is_filled = (nodes["id"] != 0) | (nodes["place"][:, 0] != _NO_PLACE)
        nodes = nodes[: np.count_nonzero(is_filled) or 1]
        if (wanted < 0).any():  # The index holds no negative ids, which an editor gives new nodes.
            every = self._osmium.FileProcessor(self._file, self._osmium.osm.NODE)
            new = [(one.id, (one.location.x, one.location.y)) for one in every if one.id < 0]
            nodes = np.append(nodes, np.array(new, _NODE))
        if (nodes["id"][:-1] >= nodes["id"][1:]).any():
            nodes = nodes[np.argsort(nodes["id"], kind="stable")]
            self._refuse_history("node", nodes["id"], *nodes["place"].T)
        found = nodes.take(np.searchsorted(nodes["id"], wanted), mode="clip")
        places = found["place"] / 1e7
        is_known = (found["id"] == wanted) & (np.abs(places) <= (180, 90)).all(axis=1)
        return np.where(is_known[:, None], places, np.nan)

    def _refuse_history(self, kind: str, ids: Values, *states: Values) -> None:
        """Extracts that were joined repeat some ids, but then in the same state."""
        order = np.argsort(ids, kind="stable")
        if (differs := changes(*(state[order] for state in states)) & ~changes(ids[order])).any():
            cause = f"{kind} {ids[order[differs][0]]} has several versions"
            raise error_at(self.name, None, f"{cause}; keep one with osmium time-filter")


# ---- Which ways `where` may keep: by their own tags, or by those of a relation that they form.
#
# Most ways are buildings, and building them is the slow step. So the ways that cannot be kept are
# passed over here, and `where` then selects among the rest as it does in any format.


def _tags(text: str) -> Tags:
    tags = dict(tag.split("=") for tag in text[1:].split(",") if tag)
    return {_unescaped(key): _unescaped(tags[key]) for key in tags} if "%" in text else tags


def _has_key(key: str) -> Callable[[str], object]:
    """A test of tags in OPL, which may escape any character."""
    letters = "".join(f"(?:{re.escape(letter)}|%0*{ord(letter):x}%)" for letter in key)
    return re.compile(f"(?:^T|,){letters}=", re.I).search


def _meets(tags: Tags, where: Sequence[Condition]) -> bool:
    folded = {key.casefold(): value for key, value in tags.items()}
    return all(one.holds(value_key(folded.get(one.name.casefold()))) for one in where)


def _features(extract: _Extract, where: Sequence[Condition]) -> Features:
    shapes: list[tuple[Tags, str]] = []
    if any(one.needs_value for one in where):
        for _, text, members in extract.elements("relation"):
            if (kind := (tags := _tags(text)).get("type")) in _SHAPES:
                shapes.append((({"area": "yes"} if kind == "multipolygon" else {}) | tags, members))
    asked = [  # A condition passes over a file that lacks its tag.
        one
        for one in where
        if any(map(_has_key(one.name), (text for _, text, _ in extract.elements("way"))))
        or (one.needs_value and any(one.applies_to(tags) for tags, _ in shapes))
    ]
    needed = [one for one in asked if one.needs_value]
    of_relation = {  # The first relation of a way is the last to be put in.
        int(way): tags
        for tags, members in reversed(shapes)
        if needed and _meets(tags, asked)
        for way in _MEMBER.findall(members)
    }
    may_be_kept = _has_key(needed[0].name) if needed else bool

    ways: dict[int, str] = {}  # the nodes of each
    by_key: dict[str, dict[int, str]] = defaultdict(dict, {one.name: {} for one in asked})
    inheriting, clash = set(), ""
    for id, text, nodes in extract.elements("way"):
        if not (may_be_kept(text) or id in of_relation):
            continue
        if (first := ways.setdefault(id, nodes)) != nodes and not _is_repeat(first, nodes):
            clash = f"the id {id}" if id else "no id"
        tags = _tags(text)
        if id in of_relation and not _meets(tags, needed):
            own = {key: tags[key] for key in tags if not any(c.applies_to([key]) for c in needed)}
            tags = of_relation[id] | own
            inheriting.add(id)
        for key, value in tags.items():
            by_key[key][id] = value
    if clash:  # They are no versions of one way, or that would have been refused by now.
        raise error_at(extract.name, None, f"two different ways have {clash}; give each its own")

    lines, cut = _lines(extract, list(ways.values()))
    counts = {"with a relation's tags": len(inheriting), "cut where nodes are missing": cut}
    notes = tuple(f"{counted(count, 'way')} {how}" for how, count in counts.items() if count)
    unread: tuple[str, ...] = ()
    if (drawn := extract.ids_in(_DRAWN_MEMBER)) and (lost := drawn - extract.ids_in(rb"<way[^>]*")):
        cause = f"it gives {counted(len(lost), 'way')} only within a relation"
        unread = (f'{extract.name}: {cause}; end the Overpass query with "(._; >;); out;"',)
    elif cut and not len(lines.vertices):  # more than the edge of an extract
        unread = (f"{extract.name}: it lacks the nodes of its ways; download it with them",)
    attributes = Deferred(dict(by_key), partial(_column, {id: at for at, id in enumerate(ways)}))
    labels = np.array(list(map(str, ways)), object)
    source = Source(labels, extract.name, attributes, WGS84, notes=notes, unread=unread)
    return Features.of(lines, source)


def _is_repeat(first: str, again: str) -> bool:
    """Overpass may give a way again without its nodes, or just once with their places."""
    bare = partial(re.sub, r"x[^,]+", "xy")
    return again in ("N", bare(first)) or first == bare(again)


def _column(positions: dict[int, int], by_way: dict[int, str]) -> Values:
    values = np.full(len(positions), None, object)
    values[[positions[way] for way in by_way]] = list(by_way.values())
    return values


def _lines(extract: _Extract, ways: list[str]) -> tuple[Geometries, int]:
    """The paths of ways, and how many ways lack nodes. No segment is drawn across a missing one."""
    offsets = offsets_of(counts := np.array([nodes.count("n") for nodes in ways], np.int64))
    owners = np.repeat(np.arange(len(ways)), counts)
    # A node is n7xy, or n7x24.9y60.1 if the way carries its place. The extra row keeps NumPy quiet.
    text = "".join(ways).translate(str.maketrans("nxy", "\n  ", "N,")).replace("  ", " nan nan")
    rows = np.loadtxt(io.StringIO(f"0 0 0{text}"), [("id", "i8"), ("place", "f8", 2)], ndmin=1)[1:]
    ids, places = rows["id"], rows["place"]
    if (unplaced := np.isnan(places[:, 0])).any():
        places[unplaced] = extract.places_of(ids[unplaced])

    missing = np.isnan(places[:, 0])
    is_cut = np.bincount(owners[missing], minlength=len(ways)) > 0
    order = np.arange(len(rows))
    for start, stop in np.column_stack([offsets[:-1], offsets[1:]])[is_cut].tolist():
        if ids[start] == ids[stop - 1]:  # A ring goes from its first gap round to that gap.
            gap = start + missing[start:stop].argmax()
            order[start:stop] = np.r_[gap:stop, start + 1 : gap + 1]
    known = ~missing[order]
    starts = np.flatnonzero(changes(owners, known))
    runs, owners = np.diff(starts, append=len(rows)), owners[starts]
    lines = Geometries.of_lines(places[order], runs, owners, columns={NODE_ID: ids[order]})
    return lines.only(known[starts] & ((runs > 1) | ~is_cut[owners])), int(is_cut.sum())
