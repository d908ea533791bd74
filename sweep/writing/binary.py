"""What the binary formats share: shapes as WKB, their CRS, and the names of their own columns."""

import struct
from typing import Any

import numpy as np

from sweep.crs.names import WGS84
from sweep.model.arrays import Lists, offsets_of
from sweep.model.table import Multipart, Table, geojson_geometries, rows_with_z

# WKB numbers the types from 1 in this order, and ISO's flavour adds 1000 to one that has Z.
_TYPES = ["Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon"]
_WITH_Z = 1000
_LINE_HEADER = np.dtype([("little_endian", "u1"), ("type", "<u4"), ("count", "<u4")])


def as_wkb(shapes: Lists) -> tuple[Lists, set[str]]:
    """The bytes of each shape, and the types that occur among them, such as "LineString Z"."""
    has_z = rows_with_z(shapes)
    if isinstance(shapes, Multipart) or has_z.any() != has_z.all():
        geometries = zip(geojson_geometries(shapes), has_z.tolist(), strict=True)
        typed = [(each["type"], each["coordinates"], z) for each, z in geometries]
        encoded = [_encoded(*each) for each in typed]
        offsets = offsets_of(np.array(list(map(len, encoded)), np.int64))
        wkb = Lists(np.frombuffer(b"".join(encoded), np.uint8), offsets)
        return wkb, {kind + " Z" * z for kind, _, z in typed}
    z, is_line = bool(has_z.any()), shapes.counts > 1
    present = {"Point": not is_line.all(), "LineString": is_line.any()}
    return _points_and_lines(shapes, z), {kind + " Z" * z for kind in present if present[kind]}


def _points_and_lines(shapes: Lists, z: bool) -> Lists:
    """All rows at once. Each is a header, which for a point has no count, and then its vertices."""
    counts, is_line = shapes.counts, shapes.counts > 1
    headers = np.ones(len(shapes), _LINE_HEADER)
    headers["type"], headers["count"] = 1 + is_line + _WITH_Z * z, counts
    header_bytes = headers.view(np.uint8).reshape(-1, 9)
    vertex_bytes = np.ascontiguousarray(shapes.values[:, : 2 + z], "<f8").view(np.uint8)
    sizes = np.column_stack([5 + 4 * is_line, 8 * (2 + z) * counts])
    offsets = offsets_of(sizes[:, 0] + sizes[:, 1])
    if len(shapes) and (counts == counts[0]).all():
        columns = header_bytes[:, : sizes[0, 0]], vertex_bytes.reshape(len(shapes), -1)
        return Lists(np.hstack(columns).ravel(), offsets)
    in_header = np.repeat(np.tile([True, False], len(shapes)), sizes.ravel())
    data = np.empty(offsets[-1], np.uint8)
    data[in_header] = header_bytes[np.arange(9) < sizes[:, :1]]
    data[~in_header] = vertex_bytes.ravel()
    return Lists(data, offsets)


def _encoded(kind: str, coordinates: list[Any], z: bool) -> bytes:
    """One geometry, from its GeoJSON type and coordinates."""
    header = struct.pack("<BI", 1, 1 + _TYPES.index(kind) + _WITH_Z * z)
    if kind == "Point":
        return header + np.array(coordinates, "<f8").tobytes()
    if kind == "LineString":
        return header + _path(coordinates)
    if kind == "Polygon":
        members = list(map(_path, coordinates))
    else:
        members = [_encoded(kind.removeprefix("Multi"), part, z) for part in coordinates]
    return header + struct.pack("<I", len(members)) + b"".join(members)


def _path(vertices: list[Any]) -> bytes:
    return struct.pack("<I", len(vertices)) + np.array(vertices, "<f8").tobytes()


def crs_of(table: Table) -> str | None:
    """The CRS that the input names, or that its format implies."""
    implied = any(source.implied_degrees for source in table.segments.sources)
    return table.segments.crs or (WGS84 if implied else None)


def free_name(name: str, taken: list[str]) -> str:
    """A name for one of the format's own columns that no kept attribute has."""
    while name in map(str.casefold, taken):
        name += "_"
    return name
