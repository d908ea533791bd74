"""GeoJSON's features and geometries, from a file, a cell or `__geo_interface__`, and Esri's."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np

from sweep.crs.names import WGS84, crs_name, same_plane
from sweep.model.arrays import Floats, Values, offsets_of
from sweep.model.errors import InputError
from sweep.model.features import (
    COLLECTED_SHELL,
    HOLE,
    LINE,
    RING,
    SHELL,
    ErrorFor,
    Geometries,
    stacked,
    z_and_m,
)
from sweep.model.numbers import WHOLE_LIMIT, Misreadings, misreadings_of
from sweep.model.segments import has_m, to_vertices
from sweep.reading.formats.text import quoted
from sweep.reading.formats.wkb import NESTING_LIMIT, TOO_DEEP

_ROLES = {"point": LINE, "linestring": LINE, "linearring": RING, "polygon": SHELL}
_NOT_POINTS = "the coordinates are not nested as the geometry's type requires"


class FeatureParser:
    """Gathers features. `from_text` says that they were decoded, and are not a caller's objects."""

    def __init__(self, error_for: ErrorFor, *, from_text: bool) -> None:
        self.count = 0
        self.crs: str | None = None
        self.with_coordinates = 0  # how many geometries have them
        self.without_crs = 0  # how many of those name no CRS, and stand in nothing that does
        self.unread: list[str] = []
        self._first_named = 0  # the feature that named the CRS
        self._error_for = error_for
        self._paths = _PathList(error_for, from_text)
        self._attributes = SparseColumns()
        self._properties: list[Mapping[str, Any]] = []  # those that are not yet in `_attributes`

    def add(self, item: Any) -> None:
        """Add a feature, a bare geometry, or each feature of a collection."""
        try:
            mapping = _mapping(item)
            if not is_collection(mapping):
                self._add_feature(mapping, item, False)
            elif isinstance(mapping.get("features"), list | tuple):
                named = self.note_crs(mapping)
                for feature in mapping["features"]:
                    self._add_feature(_mapping(feature), feature, named)
            else:
                raise InputError('a FeatureCollection needs a list of "features"')
        except InputError as error:
            raise self._error_for(self.count, str(error)) from None

    def add_cell(self, cell: Any) -> None:
        """Add one feature, which may still be text."""
        try:
            item = json.loads(cell) if isinstance(cell, str) else cell
            self._add_feature(_mapping(item), item, False)
        except (ValueError, RecursionError) as error:
            cause = error if isinstance(error, InputError) else f"{quoted(cell)} is not valid JSON"
            raise self._error_for(self.count, str(cause)) from None

    def add_batch(self, features: list[Any]) -> None:
        """Add decoded JSON features, and keep only arrays of them. An error may name no place."""
        if lines := _plain_lines(features):
            self._paths.add_lines(lines, self.count)
            self._properties += map(_properties_of, features)
            self.count += len(lines)
            self.with_coordinates += len(lines)
            self.without_crs += len(lines)
        else:
            for feature in features:
                self._add_feature(_mapping(feature), feature, False)
        self._paths.pack()
        self.attributes()

    def attributes(self) -> Mapping[str, list[Any]]:
        self._attributes.extend(self._properties)
        self._properties = []
        return self._attributes

    def geometries(self) -> Geometries:
        geometries = self._paths.geometries(self.crs)
        if self.without_crs and self.crs not in (None, WGS84):
            cause = f"some geometries are in {self.crs:.60}, but others name no CRS, and so WGS 84"
            raise self._error_for(
                self._first_named, f"{cause}; name it in each, or on the collection"
            )
        return geometries

    def note_crs(self, item: Mapping[str, Any]) -> bool:
        """Whether this collection, feature or geometry names a CRS."""
        if (name := item.get("crs")) is None:
            return False
        if isinstance(name, Mapping) and isinstance(details := name.get("properties"), Mapping):
            name = f"EPSG:{details['code']}" if "code" in details else details.get("name")
        crs = crs_name(name) if isinstance(name, str) else None
        if crs and self.crs and not same_plane(crs, self.crs):
            raise InputError(f"it is in {crs:.60}, but those before it are in {self.crs:.60}")
        if crs and not self.crs:
            self.crs, self._first_named = crs, self.count
        return crs is not None

    def _add_feature(self, item: Mapping[str, Any], given: Any, named: bool) -> None:
        """`item` is the mapping of the object `given`, here and below."""
        properties: Mapping[str, Any] = {}
        if _type(item) == "feature":
            properties = _properties_of(item)
            named |= self.note_crs(item)
            # Moving Features and JSON-FG hold the geometry elsewhere. JSON-FG may give both.
            for member in ("temporalGeometry", *([] if item.get("geometry") else ["place"])):
                if isinstance(item.get(member), Mapping) and not self.unread:
                    cause = f'the geometry in "{member}" is not read; export it as plain GeoJSON'
                    self.unread.append(str(self._error_for(self.count, cause)))
            item = _mapping(given := item.get("geometry"))
        self._add_geometry(item, given, 0, named)
        self._properties.append(properties)
        self.count += 1

    def _add_geometry(
        self, geometry: Mapping[str, Any], given: Any, depth: int, named: bool
    ) -> None:
        try:
            if "type" not in geometry:
                geometry = given = _from_esri(geometry)
            named |= self.note_crs(geometry)
            kind = _type(geometry)
            simple = kind.removeprefix("multi")
            if kind == "geometrycollection":
                if depth == NESTING_LIMIT:
                    raise InputError(TOO_DEEP)
                for member in getattr(given, "geoms", geometry["geometries"]):
                    self._add_geometry(_mapping(member), member, depth + 1, named)
            elif simple not in _ROLES:
                raise InputError(f"{geometry.get('type')!r:.40} is not a GeoJSON geometry type")
            elif (coordinates := geometry["coordinates"]) is not None:
                self.with_coordinates += 1
                self.without_crs += not named
                role = COLLECTED_SHELL if depth and simple == "polygon" else _ROLES[simple]
                for part in [coordinates] if simple == kind else coordinates:
                    self._add_part(simple, part, role, None if given is geometry else given)
        except KeyError as error:
            raise InputError(f"a {geometry.get('type', 'point')} needs {error}") from None
        except (TypeError, IndexError):
            raise InputError(_NOT_POINTS) from None

    def _add_part(self, kind: str, part: Any, role: int, shape: Any) -> None:
        if isinstance(part, str | dict):
            raise InputError(_NOT_POINTS)
        if len(part) == 0:
            return
        if kind == "linestring" and len(part) == 1 and len(part[0]) == 4:
            raise InputError("this line is one list of four numbers; give each point its own list")
        for path in part if kind == "polygon" else [[part]] if kind == "point" else [part]:
            self._paths.add(path, self.count, role, shape)
            role = HOLE


def is_collection(document: Any) -> bool:
    return isinstance(document, Mapping) and _type(document) == "featurecollection"


def _plain_lines(features: list[Any]) -> list[list[Any]] | None:
    """Their coordinates, if all are LineStrings with nothing to note, as in most large files."""
    try:
        shapes = [f["geometry"] for f in features if f["type"] == "Feature" and "crs" not in f]
        lines = [s["coordinates"] for s in shapes if s["type"] == "LineString" and "crs" not in s]
    except (TypeError, KeyError):
        return None
    is_plain = len(lines) == len(features) and set(map(type, lines)) == {list}
    return lines if is_plain and min(map(len, lines)) > 1 else None


def _properties_of(feature: Mapping[str, Any]) -> Mapping[str, Any]:
    properties = feature.get("properties")
    if type(properties) is not dict and not isinstance(properties, Mapping):
        properties = {}
    if feature.get("id") is not None and properties.get("id") is None:
        return {**properties, "id": feature["id"]}
    return properties


def _mapping(item: Any) -> Mapping[str, Any]:
    if type(item) is dict:
        return item
    if item is None:
        return {"type": "GeometryCollection", "geometries": ()}
    item = getattr(item, "__geo_interface__", item)
    if not isinstance(item, Mapping):
        raise InputError(f"expected a geometry or a feature, not a {type(item).__name__}")
    return item


def _type(item: Mapping[str, Any]) -> str:
    return str(item.get("type")).lower()


def from_esri(document: Mapping[str, Any]) -> dict[str, Any]:
    """What an ArcGIS server replies, as a collection whose geometries are still Esri's."""
    flags = {flag: document.get(flag) for flag in ("hasZ", "hasM")}
    features = [
        {
            "type": "Feature",
            "properties": feature.get("attributes"),
            "geometry": {**flags, **feature["geometry"]} if feature.get("geometry") else None,
        }
        for feature in document["features"]
    ]
    return {
        **document,
        "type": "FeatureCollection",
        "features": features,
        "crs": _esri_crs(document),
    }


def _esri_crs(item: Mapping[str, Any]) -> str | None:
    system = dict(item.get("spatialReference") or {})
    code = system.get("latestWkid") or system.get("wkid")
    return f"EPSG:{code}" if code else system.get("wkt")


def _from_esri(geometry: Mapping[str, Any]) -> dict[str, Any]:
    if "curvePaths" in geometry or "curveRings" in geometry:
        raise InputError("Esri's true curves are not read; ask with returnTrueCurves=false")
    if "x" in geometry:
        point = [geometry["x"], geometry["y"], geometry.get("z"), geometry.get("m")]
        kind, parts = "MultiPoint", [] if point[0] in (None, "NaN") else [point]
    elif "points" in geometry:
        kind, parts = "MultiPoint", geometry["points"]
    elif "paths" in geometry or "rings" in geometry:
        kind, parts = "MultiLineString", geometry["rings" if "rings" in geometry else "paths"]
        if geometry.get("hasM") and not geometry.get("hasZ"):
            parts = [[[*point[:2], None, *point[2:3]] for point in path] for path in parts]
        if "rings" in geometry:
            kind, parts = "MultiPolygon", _esri_polygons(parts)
    else:
        raise InputError('expected a geometry or a feature, which has a "type"')
    return {"type": kind, "coordinates": parts, "crs": _esri_crs(geometry)}


def _esri_polygons(rings: list[Any]) -> list[list[Any]]:
    """A shell runs clockwise. Its holes run the other way, and follow it."""
    polygons: list[list[Any]] = []
    box = np.zeros((2, 2))
    for ring in filter(None, rings):
        points = to_vertices([point[:2] for point in ring], {})
        own = np.array([points.min(axis=0), points.max(axis=0)])
        x, y = (points - points[0]).T
        if not polygons or x[:-1] @ y[1:] <= x[1:] @ y[:-1]:
            polygons.append([ring])
            box = own
        elif (own.clip(*box) == own).all():
            polygons[-1].append(ring)
        else:
            raise InputError("a hole does not follow its shell; read this file with --from gis")
    return polygons


class _PathList:
    """Paths that are gathered as Python objects, and then packed into arrays."""

    def __init__(self, error_for: ErrorFor, from_text: bool) -> None:
        self._error_for, self._from_text = error_for, from_text
        self._misreadings: Misreadings = {}
        self._large: list[tuple[int, str]] = []  # numbers that a float may change, by feature
        self._packed_points: list[Floats] = []
        self._packed_paths: list[Values] = []
        self._points: list[Any] = []
        self._paths: list[int] = []  # for each: its size, feature, role, and 1 if it is measured

    def add(self, points: Any, owner: int, role: int, shape: Any) -> None:
        """A Shapely `shape` may say that the points' third number is M."""
        before = len(self._points)
        self._points.extend(points)
        count = len(self._points) - before
        measured = shape is not None and count and len(self._points[-1]) == 3 and has_m(shape)
        self._paths += count, owner, role, measured

    def add_lines(self, lines: list[list[Any]], first_owner: int) -> None:
        """As `add`, for consecutive features that are one line each."""
        paths = [0, 0, LINE, False] * len(lines)
        paths[0::4], paths[1::4] = map(len, lines), range(first_owner, first_owner + len(lines))
        self._points += chain.from_iterable(lines)
        self._paths += paths

    def pack(self) -> None:
        """Check the points that were added since the last call, and let go of their objects."""
        paths = np.array(self._paths, np.int64).reshape(-1, 4).T
        try:
            points = to_vertices(self._points, self._misreadings)
        except InputError:
            # Points differ in length, or one is at fault.
            points = stacked(list(self._path_by_path(*paths[:2])))
            if max(map(len, self._points)) > 2:
                points = np.column_stack([points, list(map(_third_and_fourth, self._points))])
        if self._from_text:
            self._check_as_written(points[:, :2], np.repeat(paths[1], paths[0]))
        self._packed_points.append(points)
        self._packed_paths.append(paths)
        self._points, self._paths = [], []

    def geometries(self, crs: str | None) -> Geometries:
        self.pack()
        points = stacked(self._packed_points)
        counts, owners, roles, measured = map(np.concatenate, zip(*self._packed_paths, strict=True))
        columns = z_and_m(points, np.repeat(measured == 1, counts))
        found = misreadings_of(self._large, self._error_for)
        found = found if self._from_text else self._misreadings
        roles = roles.astype(np.uint8)
        return Geometries(points[:, :2], counts, owners, roles, columns, crs, found)

    def _check_as_written(self, vertices: Floats, owners: Values) -> None:
        """JSON's true and false pass for 1 and 0 in Python, and a large integer may be rounded."""
        doubtful = (vertices == 0) | (vertices == 1) | (np.abs(vertices) >= WHOLE_LIMIT)
        for row, axis in np.argwhere(doubtful).tolist() if doubtful.any() else ():
            if isinstance(value := self._points[row][axis], bool):
                raise self._error_for(int(owners[row]), f"{str(value).lower()} is not a number")
            if value not in (0, 1):
                self._large.append((int(owners[row]), str(value)))

    def _path_by_path(self, counts: Values, owners: Values) -> Iterator[Floats]:
        spans = pairwise(offsets_of(counts).tolist())
        for owner, (start, stop) in zip(owners.tolist(), spans, strict=True):
            try:
                points = [point[:2] for point in self._points[start:stop]]
                yield to_vertices(points, self._misreadings)
            except InputError as error:
                raise self._error_for(owner, str(error)) from None
            except (TypeError, LookupError):
                raise self._error_for(owner, _NOT_POINTS) from None


def _third_and_fourth(point: Sequence[Any]) -> list[float]:
    """NaN stands for one that is missing, or is no number."""
    return [
        float(value) if isinstance(value, int | float) and abs(value) < 1e308 else np.nan
        for value in (*point[2:4], None, None)[:2]
    ]


class SparseColumns(Mapping[str, list[Any]]):
    """Builds a column when it is asked for: a map may have thousands of tags, few on a feature."""

    def __init__(self, rows: Sequence[Mapping[Any, Any]] = ()) -> None:
        self._keys: dict[str, Any] = {}
        # Each batch has its size, and either its columns or its rows.
        self._batches: list[tuple[int, dict[Any, tuple[Any, ...]] | Sequence[Any]]] = []
        self.extend(rows)

    def extend(self, rows: Sequence[Mapping[Any, Any]]) -> None:
        """Rows that are at least half full are kept as columns, which take far less memory."""
        keys = dict.fromkeys(chain.from_iterable(rows))
        self._keys.update((str(key), key) for key in keys)
        if len(keys) * len(rows) <= 2 * sum(map(len, rows)):
            columns = {key: tuple([row.get(key) for row in rows]) for key in keys}
            self._batches.append((len(rows), columns))
        else:
            self._batches.append((len(rows), rows))

    def __getitem__(self, name: str) -> list[Any]:
        key = self._keys[name]
        column: list[Any] = []
        for size, batch in self._batches:
            if isinstance(batch, dict):
                column += batch.get(key) or [None] * size
            else:
                column += [row.get(key) for row in batch]
        return column

    def __contains__(self, name: object) -> bool:
        return name in self._keys

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)
