"""GeoJSON's features and geometries, from a file, a cell or `__geo_interface__`, and Esri's."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np

from sweep.crs.names import WGS84, crs_name, same_plane
from sweep.model.arrays import Floats, Values
from sweep.model.errors import InputError
from sweep.model.features import (
    COLLECTED_SHELL,
    HOLE,
    LINE,
    RING,
    SHELL,
    Deferred,
    ErrorFor,
    Geometries,
    stacked,
    z_and_m,
)
from sweep.model.numbers import WHOLE_LIMIT, Misreadings, to_floats
from sweep.model.segments import has_m, to_vertices
from sweep.reading.formats.wkb import NESTING_LIMIT, TOO_DEEP

_ROLES = {"point": LINE, "linestring": LINE, "linearring": RING, "polygon": SHELL}
_MALFORMED = "the coordinates are missing, or not nested as the geometry's type requires"


class FeatureParser:
    """Gathers features, and keeps only arrays of them."""

    def __init__(self, error_for: ErrorFor) -> None:
        self.count = 0
        self.attributes = SparseColumns()
        self.unread: list[str] = []
        self._error_for = error_for
        self._systems: dict[str | None, int] = {}  # the first feature in each; None: it names none
        self._misreadings: Misreadings = {}
        self._packed: list[tuple[Floats, Values]] = []
        self._points: list[Any] = []
        self._paths: list[int] = []  # for each: its size, feature, role, and 1 if it is measured

    def add(self, items: Sequence[Any]) -> None:
        """Add features, bare geometries, and None for a feature that has no geometry."""
        if lines := _plain_lines(items):
            self._systems.setdefault(None, self.count)
            self._points += chain.from_iterable(lines)
            for owner, line in enumerate(lines, self.count):
                self._paths += len(line), owner, LINE, 0
            self.count += len(lines)
            self.attributes.extend([_properties_of(it) if "geometry" in it else {} for it in items])
        else:
            try:
                self.attributes.extend(list(map(self._add_feature, items)))
            except InputError as error:
                raise self._error_for(self.count, str(error)) from None
        self._pack()

    def geometries(self, collections: Sequence[Mapping[str, Any]] = ()) -> Geometries:
        """The `collections` that held the features may name their CRS."""
        outer = {crs: 0 for crs in map(_crs_of, collections) if crs}
        systems = {crs or WGS84: at for crs, at in self._systems.items() if crs or not outer}
        first, *others = {**outer, **systems} or [WGS84]
        for other in (crs for crs in others if not same_plane(crs, first)):
            cause = f"it is in {other:.60}, but others are in {first:.60}"
            raise self._error_for(systems.get(other, 0), cause)
        if not self._packed:
            self._pack()
        points = stacked([points for points, _ in self._packed])
        counts, owners, roles, measured = np.concatenate([paths for _, paths in self._packed]).T
        # Esri's third number is M in a reply that has M and no Z.
        measured |= any(one.get("hasM") and not one.get("hasZ") for one in collections)
        columns = z_and_m(points, np.repeat(measured == 1, counts))
        crs, roles = first if outer or any(self._systems) else None, roles.astype(np.uint8)
        return Geometries(points[:, :2], counts, owners, roles, columns, crs, self._misreadings)

    def _add_feature(self, given: Any) -> Mapping[str, Any]:
        """Returns its properties."""
        feature: Mapping[str, Any] = {}
        geometry = _mapping(given)
        has_members = geometry.keys() & {"geometry", "attributes"} and "coordinates" not in geometry
        if _type(geometry) == "feature" or has_members:
            feature, geometry = geometry, _mapping(given := geometry.get("geometry"))
        # Moving Features and JSON-FG hold the geometry elsewhere. JSON-FG may give both.
        for member in ("temporalGeometry", "place") if given is None else ("temporalGeometry",):
            if isinstance(feature.get(member), Mapping) and not self.unread:
                cause = f'the geometry in "{member}" is not read; export it as plain GeoJSON'
                self.unread.append(str(self._error_for(self.count, cause)))
        try:
            self._add_geometry(geometry, given, 0, _crs_of(feature))
        except (TypeError, LookupError):
            raise InputError(_MALFORMED) from None
        self.count += 1
        return _properties_of(feature)

    def _add_geometry(self, geometry: Any, given: Any, depth: int, crs: str | None) -> None:
        """`geometry` is the mapping of the object `given`, which alone knows of Shapely's M."""
        crs = _crs_of(geometry) or crs
        if "type" not in geometry:
            geometry = given = _from_esri(geometry)
        kind = _type(geometry)
        if kind == "geometrycollection":
            if depth == NESTING_LIMIT:
                raise InputError(TOO_DEEP)
            for member in getattr(given, "geoms", geometry["geometries"]):
                self._add_geometry(_mapping(member), member, depth + 1, crs)
            return
        if (simple := kind.removeprefix("multi")) not in _ROLES:
            raise InputError(f"{geometry['type']!r:.40} is not a GeoJSON geometry type")
        if (coordinates := geometry["coordinates"]) is None:
            return
        self._systems.setdefault(crs, self.count)
        for part in filter(len, [coordinates] if simple == kind else coordinates):
            role = COLLECTED_SHELL if depth and simple == "polygon" else _ROLES[simple]
            for path in {"polygon": part, "point": [[part]]}.get(simple, [part]):
                width = len(path[0]) if len(path) else 0
                if (simple, len(path), width) == ("linestring", 1, 4):  # x, y, x, y in one list
                    raise InputError(_MALFORMED)
                measured = width == 3 and given is not geometry and has_m(given)
                self._points.extend(path)
                self._paths += len(path), self.count, role, measured
                role = HOLE

    def _pack(self) -> None:
        """Check the points that were added since the last call, and let go of their objects."""
        paths = np.fromiter(self._paths, np.int64, len(self._paths)).reshape(-1, 4)
        points = _plain_points(self._points)
        if points is None:
            owners = np.repeat(paths[:, 1], paths[:, 0]).tolist()
            points = np.reshape(list(map(self._checked, self._points, owners)), (-1, 4))
        self._packed.append((points, paths))
        self._points, self._paths = [], []

    def _checked(self, point: Any, owner: int) -> list[float]:
        """Its x, y, z and m. NaN stands for a z or m that is missing, or is no number."""
        found: Misreadings = {}
        try:
            x, y, *more = point
            if isinstance(x, bool) or isinstance(y, bool):
                raise InputError("true and false are no numbers")
            if not all(type(each) in (int, float) and abs(each) < WHOLE_LIMIT for each in (x, y)):
                x, y = to_floats([x, y], found, _MALFORMED).reshape(2)
        except (TypeError, ValueError) as error:
            cause = str(error) if isinstance(error, InputError) else _MALFORMED
            raise self._error_for(owner, cause) from None
        for reading, cause in found.items():
            self._misreadings.setdefault(reading, str(self._error_for(owner, cause)))
        more = [v if isinstance(v, int | float) and abs(v) < 1e308 else np.nan for v in more]
        return [x, y, *more, np.nan, np.nan][:4]


def _plain_points(points: list[Any]) -> Floats | None:
    """As an array, if all have equally many numbers, which every reading keeps."""
    with suppress(TypeError, ValueError, OverflowError):
        (width,), numbers = set(map(len, points)), list(chain.from_iterable(points))
        if 2 <= width <= 4 and set(map(type, numbers)) <= {int, float}:
            array = np.fromiter(numbers, np.float64, len(numbers)).reshape(-1, width)
            return array if abs(array[:, :2]).max() < WHOLE_LIMIT else None
    return None


def _plain_lines(items: Sequence[Any]) -> list[list[Any]] | None:
    """Their coordinates, if all are LineStrings with nothing to note, as in most large files."""
    try:
        shapes = [f["geometry"] if f["type"] == "Feature" else f for f in items if "crs" not in f]
        lines = [s["coordinates"] for s in shapes if s["type"] == "LineString" and "crs" not in s]
    except (TypeError, LookupError):
        return None
    is_plain = len(lines) == len(items) > 0 and set(map(type, lines)) <= {list, tuple}
    return lines if is_plain and min(map(len, lines)) > 1 else None


def _properties_of(feature: Mapping[str, Any]) -> Mapping[str, Any]:
    properties = feature.get("properties") or feature.get("attributes")  # The second is Esri's.
    if type(properties) is not dict and not isinstance(properties, Mapping):
        properties = {}
    if feature.get("id") is not None and properties.get("id") is None:
        return {**properties, "id": feature["id"]}
    return properties


def _mapping(item: Any) -> Mapping[str, Any]:
    if item is None:
        return {"type": "GeometryCollection", "geometries": ()}
    item = getattr(item, "__geo_interface__", item)
    if not isinstance(item, dict | Mapping):
        raise InputError(f"expected a geometry or a feature, not a {type(item).__name__}")
    return item


def _type(item: Mapping[str, Any]) -> str:
    return str(item.get("type")).lower()


def is_collection(item: Any) -> bool:
    """GeoJSON's, or Esri's, which has no type."""
    if not isinstance(item, (dict, Mapping)) or "features" not in item or "WKT" in item:
        return False
    is_list = isinstance(item["features"], list | tuple)
    return is_list and _type(item) in ("featurecollection", "none")


def _crs_of(item: Mapping[str, Any]) -> str | None:
    name = item.get("crs") or item.get("spatialReference")
    if isinstance(name, Mapping):
        about = name["properties"] if isinstance(name.get("properties"), Mapping) else name
        code = about.get("code") or about.get("latestWkid") or about.get("wkid")
        name = f"EPSG:{code}" if code else about.get("name") or about.get("wkt")
    return crs_name(name) if isinstance(name, str) else None


def _from_esri(geometry: Mapping[str, Any]) -> dict[str, Any]:
    if "x" in geometry:
        point = [geometry["x"], geometry["y"], geometry.get("z"), geometry.get("m")]
        return {"type": "Point", "coordinates": None if point[0] in (None, "NaN") else point}
    if len(members := geometry.keys() & {"points", "paths", "rings"}) != 1:
        raise InputError('a geometry needs a "type", or Esri\'s "paths" or "rings"; not its curves')
    if "rings" not in members:
        kind = "MultiPoint" if "points" in members else "MultiLineString"
        return {"type": kind, "coordinates": geometry[members.pop()]}
    # A shell runs clockwise. Its holes run the other way, and follow it.
    polygons: list[list[Any]] = []
    box = np.zeros((2, 2))
    for ring in filter(None, geometry["rings"]):
        points = to_vertices([point[:2] for point in ring], {})
        x, y = (points - points[0]).T
        if not polygons or x[:-1] @ y[1:] <= x[1:] @ y[:-1]:
            polygons.append([])
            box = np.array([points.min(axis=0), points.max(axis=0)])
        elif (points.clip(*box) != points).any():
            raise InputError("a hole does not follow its shell; save the layer as GeoJSON")
        polygons[-1].append(ring)
    return {"type": "MultiPolygon", "coordinates": polygons}


class SparseColumns:
    """Builds a column when it is asked for: a map may have thousands of tags, few on a feature."""

    def __init__(self) -> None:
        self._count = 0
        # For each name, runs of rows: the first of each, followed by its values.
        self._runs: dict[str, list[tuple[Any, ...]]] = defaultdict(list)

    def extend(self, rows: Sequence[Mapping[Any, Any]]) -> None:
        """Where the rows share few names, each value is a run, so that none is mostly gaps."""
        keys = dict.fromkeys(chain.from_iterable(rows))
        if len(keys) * len(rows) > 16 * sum(map(len, rows)):
            for at, row in enumerate(rows, self._count):
                for key, value in row.items():
                    self._runs[str(key)].append((at, value))
        else:
            for key in keys:
                self._runs[str(key)].append((self._count, *[row.get(key) for row in rows]))
        self._count += len(rows)

    def columns(self) -> Deferred:
        return Deferred(dict(self._runs), self._column)

    def _column(self, runs: list[tuple[Any, ...]]) -> Values:
        column = np.full(self._count, None)
        for start, *values in runs:
            column[start : start + len(values)] = np.fromiter(values, object, len(values))
        return column
