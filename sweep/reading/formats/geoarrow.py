"""Arrow tables with a column of geometry, as GeoParquet and GeoArrow describe it."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sweep.crs.names import crs_name_of
from sweep.model.arrays import Floats, Ints, Values, offsets_of
from sweep.model.errors import InputError
from sweep.model.features import (
    HOLE,
    LINE,
    SHELL,
    Deferred,
    ErrorFor,
    Features,
    Geometries,
    Source,
    feature_error,
    z_and_m,
)
from sweep.model.numbers import Reading
from sweep.reading.formats import wkb
from sweep.reading.labels import labelled

# The first so many rows decide which columns label a table, so that its partitions agree.
LABEL_ROWS = 65_536

# The native encodings, and how many lists deep their points lie.
_DEPTHS = {
    "point": 0,
    "multipoint": 1,
    "linestring": 1,
    "multilinestring": 2,
    "polygon": 2,
    "multipolygon": 3,
}
_OFFSET_TYPES = {"binary": "int32", "large_binary": "int64"}
_USUAL_NAMES = ("geometry", "geom", "the_geom", "wkb_geometry", "wkb", "shape")


@dataclass(frozen=True)
class GeometryColumn:
    name: str
    encoding: str = "wkb"
    crs: str | None = None
    edges: str = "planar"  # or "spherical", or the name of a formula for geodesics


def geometry_column(
    schema: Any, metadata: Mapping[bytes, bytes] | None, name: str | None = None
) -> GeometryColumn | None:
    """The primary column of geometry, or the named one. `metadata` may hold GeoParquet's."""
    try:
        found = {}
        for field in schema:
            kind, about = _extension(field)
            if kind.startswith(("geoarrow.", "ogc.wkb")) and kind != "geoarrow.box":
                found[field.name] = kind.partition(".")[2], json.loads(about or "{}")
        if geo := json.loads((metadata or {}).get(b"geo", "null")):
            for key in filter(geo["columns"].__contains__, schema.names):
                # An absent CRS is WGS 84. Only null says that it is not known.
                stated = {"crs": "OGC:CRS84", **geo["columns"][key]}
                found[key] = stated["encoding"], stated
            if not name and geo["primary_column"] in schema.names:
                name = geo["primary_column"]
        if columns := [described(key, *found[key]) for key in found if name in (None, key)]:
            return the_only(columns)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError("the metadata that describes its geometry is damaged") from None
    binary = [field.name for field in schema if "binary" in str(field.type)]
    wanted = (key for key in binary if (key == name if name else key.lower() in _USUAL_NAMES))
    return the_only(list(map(GeometryColumn, wanted)))


def the_only(columns: Sequence[GeometryColumn]) -> GeometryColumn | None:
    """Neither a column's place nor its name shows that it is the active one."""
    if len(columns) > 1:
        names = ", ".join(column.name for column in columns)
        raise InputError(
            f"several columns hold geometry ({names:.200}), and nothing says which is the active "
            "one; drop the others, or choose one in a file with --columns"
        )
    return next(iter(columns), None)


def described(name: str, encoding: str, about: Mapping[str, Any]) -> GeometryColumn:
    edges = str(about.get("edges") or "planar").lower()
    return GeometryColumn(name, encoding.lower(), crs_name_of(about.get("crs")), edges)


def _extension(field: Any) -> tuple[str, bytes]:
    """A field's extension type and that type's metadata, whether or not it is registered."""
    if hasattr(field.type, "__arrow_ext_serialize__"):
        return field.type.extension_name, field.type.__arrow_ext_serialize__()
    about = field.metadata or {}
    kind = about.get(b"ARROW:extension:name", b"")
    return kind.decode(), about.get(b"ARROW:extension:metadata", b"")


def _attributes(table: Any, geometry: GeometryColumn) -> Deferred:
    columns = dict(zip(table.column_names, table.columns, strict=True))
    columns.pop(geometry.name, None)
    return Deferred(columns, values_of)


def values_of(column: Any) -> Values:
    kind = str(column.type)
    if re.fullmatch(r"u?int\d+", kind) and not column.null_count:
        chunks = [_buffer(chunk, kind, len(chunk)) for chunk in column.chunks if len(chunk)]
        return np.concatenate([np.empty(0, kind), *chunks])
    if kind.startswith(("timestamp", "date", "time")):
        column = column.cast("string")
    elif kind == "float":  # By way of text, a 32-bit 0.1 stays 0.1.
        column = column.cast("string").cast("double")
    items = column.to_pylist()
    if "string" not in kind:  # NaN is how pandas spells a missing number.
        items = (None if item != item else item for item in items)
    return np.fromiter(items, object, len(column))


def _buffer(array: Any, dtype: str, count: int) -> Values:
    """An array's numbers or offsets. pyarrow's own conversion imports pandas, which is slow."""
    start = array.offset * np.dtype(dtype).itemsize
    return np.frombuffer(array.buffers()[1], dtype, count, start)


def from_table(
    table: Any,
    geometry: GeometryColumn,
    head: Source,
    places: Ints,
    error_for: ErrorFor,
    numbers: Reading,
) -> Features:
    """`table` may be a partition. `head` is the first `LABEL_ROWS` rows of the whole."""
    attributes = _attributes(table, geometry)
    parsed = _geometries(table[geometry.name], geometry, error_for)
    source = Source(
        places,
        head.name,
        attributes,
        geometry.crs or crs_name_of(parsed.crs),
        spherical_edges=geometry.edges != "planar",
        ellipsoidal_edges=geometry.edges not in ("planar", "spherical"),
    )
    return Features.of(parsed, labelled(source, head), numbers)


def from_arrow(table: Any) -> Features | None:
    """A caller's table, unless it has no column of geometry."""
    if (geometry := geometry_column(table.schema, table.schema.metadata)) is None:
        return None
    first = table.slice(0, LABEL_ROWS)
    head = Source(np.arange(len(first)), "", _attributes(first, geometry))
    return from_table(table, geometry, head, np.arange(len(table)), feature_error, "binary")


def _geometries(column: Any, geometry: GeometryColumn, error_for: ErrorFor) -> Geometries:
    if geometry.encoding not in ("wkb", *_DEPTHS):
        raise error_for(0, f'the encoding "{geometry.encoding:.40}" is not read; write it as WKB')
    if hasattr(column.type, "storage_type"):
        column = column.cast(column.type.storage_type)
    try:
        if geometry.encoding == "wkb":
            return _from_wkb(column, error_for)
        return _from_lists(column.combine_chunks(), geometry.encoding).checked(error_for)
    except (NotImplementedError, TypeError, AttributeError, LookupError):
        cause = f"column {geometry.name} holds {column.type!s:.60}, which is no {geometry.encoding}"
        raise error_for(0, cause) from None


def _from_wkb(column: Any, error_for: ErrorFor) -> Geometries:
    if str(column.type) not in _OFFSET_TYPES or column.null_count:
        # A null's slot may hold any bytes, so it is emptied.
        column = column.cast("large_binary").fill_null(b"")
    pieces, sizes = [], []
    for chunk in filter(len, column.chunks):
        offsets = _buffer(chunk, _OFFSET_TYPES[str(column.type)], len(chunk) + 1)
        pieces.append(memoryview(chunk.buffers()[2] or b"").cast("B")[offsets[0] : offsets[-1]])
        sizes.append(np.diff(offsets))
    return wkb.parse_pieces(pieces, sizes, error_for)


def _from_lists(array: Any, encoding: str) -> Geometries:
    """Unnest the lists level by level, down to the paths and then to their points."""
    owners: Ints = np.arange(len(array))
    counts = np.ones_like(owners)
    of_points = encoding.endswith("point")
    for _ in range(_DEPTHS[encoding]):
        sizes = counts  # at the last level, the number of rings in each polygon
        owners = np.repeat(owners, counts)
        counts = np.asarray(array.value_lengths().fill_null(0), np.int64)
        array = array.flatten()
    points, measured = _points(array)
    if of_points:
        owners = np.repeat(owners, counts)
        # An empty point is all NaN, and a missing one comes as that too.
        given = ~(np.isnan(points[:, 0]) & np.isnan(points[:, 1]))
        points, counts = points[given], np.asarray(given, np.int64)
    roles = np.full(len(counts), LINE, np.uint8)
    if encoding.endswith("polygon"):
        roles[:] = HOLE
        roles[offsets_of(sizes)[:-1][sizes > 0]] = SHELL
    return Geometries(points[:, :2], counts, owners, roles, z_and_m(points, measured))


def _points(array: Any) -> tuple[Floats, bool]:
    """Rows of coordinates, and whether the third is M.

    They lie in one field for each axis, or side by side in lists of one size.
    """
    if width := getattr(array.type, "list_size", 0):
        rows = np.full((len(array), width), np.nan)
        rows[np.asarray(array.is_valid())] = np.asarray(array.flatten()).reshape(-1, width)
        return rows, array.type.value_field.name == "xym"
    fields = dict(zip((field.name for field in array.type), array.flatten(), strict=True))
    axes = ["x", "y", *(axis for axis in "zm" if axis in fields)]
    return np.column_stack([np.asarray(fields[a], np.float64) for a in axes]), axes[2:] == ["m"]
