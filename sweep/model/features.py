"""GeoJSON-shaped mappings, from a file or from `__geo_interface__`, as paths."""

from collections.abc import Callable, Iterator, Mapping
from itertools import chain, pairwise
from typing import Any

import numpy as np

from sweep.model.arrays import Floats, offsets_of
from sweep.model.crs import system_name
from sweep.model.errors import InputError
from sweep.model.numbers import Misreadings, Reading
from sweep.model.segments import Segments, from_vertices, to_vertices
from sweep.model.source import Source

NESTING_LIMIT = 100
TOO_DEEP = f"collections are nested more than {NESTING_LIMIT} deep"

_SIMPLE = ("point", "linestring", "linearring", "polygon")
_NOT_POINTS = "the coordinates are not nested as the geometry's type requires"


class Features:
    """Gathers features. `place` says where the one at a position stands, for messages."""

    def __init__(self, place: Callable[[int], str]) -> None:
        self.crs: str | None = None
        self._place = place
        self._properties: list[Mapping[str, Any]] = []
        self._points: list[Any] = []
        self._counts: list[int] = []
        self._owners: list[int] = []

    def __len__(self) -> int:
        return len(self._properties)

    def add(self, item: Any) -> None:
        """Add a feature, a bare geometry, or each feature of a collection."""
        try:
            item = _mapping(item)
            self._note_system(item.get("crs"))
            if _type(item) != "featurecollection":
                self._add_feature(item)
            elif isinstance(item.get("features"), list | tuple):
                for feature in item["features"]:
                    self._add_feature(_mapping(feature))
            else:
                raise InputError('a FeatureCollection needs a list of "features"')
        except InputError as error:
            raise InputError(f"{self._place(len(self))}: {error}") from None

    def attributes(self) -> Mapping[str, list[Any]]:
        return _Attributes(self._properties)

    def segments(self, source: Source, numbers: Reading, *, typed: bool = False) -> Segments:
        """`typed` numbers come from a file, where each stands for its nearest float."""
        misreadings: Misreadings = {}
        counts, owners = np.array(self._counts, np.int64), np.array(self._owners, np.int64)
        try:
            vertices = to_vertices(self._points, misreadings)
        except InputError:
            # Points differ in length, or one is at fault.
            vertices = np.concatenate(list(self._path_by_path(misreadings)))
        if typed:
            self._refuse_booleans(vertices)
        return from_vertices(
            vertices, counts, owners, source, numbers, None if typed else misreadings
        )

    def _refuse_booleans(self, vertices: Floats) -> None:
        """JSON's true and false pass for 1 and 0 in Python."""
        for row, axis in np.argwhere((vertices == 0) | (vertices == 1)).tolist():
            if isinstance(value := self._points[row][axis], bool):
                owner = int(np.repeat(self._owners, self._counts)[row])
                raise InputError(f"{self._place(owner)}: {str(value).lower()} is not a number")

    def _path_by_path(self, misreadings: Misreadings) -> Iterator[Floats]:
        spans = pairwise(offsets_of(np.array(self._counts)).tolist())
        for owner, (start, stop) in zip(self._owners, spans, strict=True):
            try:
                yield to_vertices([point[:2] for point in self._points[start:stop]], misreadings)
            except InputError as error:
                raise InputError(f"{self._place(owner)}: {error}") from None
            except (TypeError, LookupError):
                raise InputError(f"{self._place(owner)}: {_NOT_POINTS}") from None

    def _note_system(self, member: Any) -> None:
        details = member.get("properties") if isinstance(member, Mapping) else None
        if isinstance(details, Mapping):
            name = f"EPSG:{details['code']}" if "code" in details else details.get("name")
            crs = system_name(name) if isinstance(name, str) else None
            if crs and self.crs and crs != self.crs:
                raise InputError(f"it is in {crs}, but those before it are in {self.crs}")
            self.crs = crs or self.crs

    def _add_feature(self, item: Mapping[str, Any]) -> None:
        properties: Mapping[str, Any] = {}
        if _type(item) == "feature":
            if isinstance(item.get("properties"), Mapping):
                properties = item["properties"]
            if item.get("id") is not None and properties.get("id") is None:
                properties = {**properties, "id": item["id"]}
            item = _mapping(item.get("geometry"))
        self._add_geometry(item, 0)
        self._properties.append(properties)

    def _add_geometry(self, geometry: Mapping[str, Any], depth: int) -> None:
        kind = _type(geometry)
        simple = kind.removeprefix("multi")
        try:
            if kind == "geometrycollection":
                if depth == NESTING_LIMIT:
                    raise InputError(TOO_DEEP)
                for member in geometry["geometries"]:
                    self._add_geometry(_mapping(member), depth + 1)
            elif simple not in _SIMPLE:
                raise InputError(f"{geometry.get('type')!r:.40} is not a GeoJSON geometry type")
            elif (coordinates := geometry["coordinates"]) is not None:
                for part in [coordinates] if simple == kind else coordinates:
                    self._add_part(simple, part)
        except KeyError as error:
            raise InputError(f"a {geometry['type']} needs {error}") from None
        except TypeError:
            raise InputError(_NOT_POINTS) from None

    def _add_part(self, kind: str, part: Any) -> None:
        if isinstance(part, str | dict):
            raise InputError(_NOT_POINTS)
        if len(part) == 0:
            return
        for path in part if kind == "polygon" else [[part]] if kind == "point" else [part]:
            before = len(self._points)
            self._points.extend(path)
            if kind in ("polygon", "linearring") and len(self._points) > before:
                # This closes an open ring. On a closed one it is a repeat, which is dropped.
                self._points.append(self._points[before])
            self._counts.append(len(self._points) - before)
            self._owners.append(len(self._properties))


class _Attributes(Mapping[str, list[Any]]):
    """Builds a column when it is asked for: a map may have thousands of tags, few on a feature."""

    def __init__(self, rows: list[Mapping[str, Any]]) -> None:
        self._rows = rows
        self._keys = {str(key): key for key in dict.fromkeys(chain.from_iterable(rows))}

    def __getitem__(self, name: str) -> list[Any]:
        key = self._keys[name]
        return [row.get(key) for row in self._rows]

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)


def _mapping(item: Any) -> Mapping[str, Any]:
    if item is None:
        return {"type": "GeometryCollection", "geometries": ()}
    item = getattr(item, "__geo_interface__", item)
    if not isinstance(item, dict | Mapping):
        raise InputError(f"expected a geometry or a feature, not a {type(item).__name__}")
    return item


def _type(item: Mapping[str, Any]) -> str:
    kind = item.get("type")
    if not isinstance(kind, str):
        raise InputError('expected a geometry or a feature, which has a "type"')
    return kind.lower()
