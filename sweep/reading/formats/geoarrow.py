"""Arrow tables, from Python, GDAL or a Parquet file, as GeoArrow and GeoParquet describe them."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sweep.crs.names import crs_name_of
from sweep.model.arrays import Floats, Ints, Values, offsets_of
from sweep.model.errors import InputError, error_at, require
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
    without_columns,
    z_and_m,
)
from sweep.reading.formats import column_roles, wkb
from sweep.reading.formats.column_roles import Columns, split_option
from sweep.reading.formats.table import SAMPLE, TableOptions, errors_in, find_features, parse_cells
from sweep.reading.inputs import Unchanged
from sweep.reading.labels import naming_columns

# The first so many rows decide which columns label a table, so that its partitions agree.
LABEL_ROWS = 65_536

# The native encodings, and how many lists deep their points lie.
_DEPTHS = {"point": 0, "linestring": 1, "polygon": 2}
_DEPTHS |= {f"multi{name}": depth + 1 for name, depth in _DEPTHS.items()}


class GeometryColumn(NamedTuple):
    name: str
    encoding: str = "wkb"
    crs: str | None = None
    edges: str = "planar"  # or "spherical", or the name of a formula for geodesics
    coverings: tuple[str, ...] = ()  # columns of bounding boxes, which only index a geometry


def _geometry_column(
    schema: Any, file: str = "", parquet: Any = None, name: str | None = None
) -> GeometryColumn | None:
    """The primary column that is described as geometry, or the named one."""
    metadata = (parquet.metadata if parquet else schema).metadata or {}
    try:
        found = dict(_of_parquets_types(parquet, metadata)) if parquet else {}
        for field in schema:
            kind, about = _extension(field)
            if kind.startswith(("geoarrow.", "ogc.wkb")) and kind != "geoarrow.box":
                found[field.name] = {**json.loads(about or "{}"), "encoding": kind.split(".")[1]}
        if geo := json.loads(metadata.get(b"geo", "null")):
            # An absent CRS is WGS 84. Only null says that it is not known.
            for key in filter(geo["columns"].__contains__, schema.names):
                found[key] = {"crs": "OGC:CRS84", **geo["columns"][key]}
            name = name or (geo["primary_column"] if geo["primary_column"] in found else None)
        named = [name] if name else column_roles.geometry_names(schema.names)
        if not found and len(named) == 1 and named[0] in schema.names:
            # Plain WKB is spared the way through Python's objects.
            is_binary = str(schema.field(named[0]).type) in ("binary", "large_binary")
            found = {named[0]: {"encoding": "wkb"}} if is_binary else {}
        boxes = [
            own["covering"]["bbox"]["xmin"][0] for own in found.values() if own.get("covering")
        ]
        columns = [
            GeometryColumn(
                key,
                own["encoding"].lower(),
                crs_name_of(own.get("crs")),
                (own.get("edges") or "planar").lower(),
                (*boxes,),
            )
            for key, own in found.items()
            if name in (None, key)
        ]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        cause = error if isinstance(error, InputError) else "its geometry's metadata is damaged"
        raise error_at(file, None, str(cause)) from None
    if len(columns) > 1:
        raise error_at(file, None, column_roles.several_geometries([one.name for one in columns]))
    return next(iter(columns), None)


def _of_parquets_types(parquet: Any, metadata: Mapping[bytes, bytes]) -> Iterator[tuple[str, Any]]:
    """The columns of the types GEOMETRY and GEOGRAPHY, as GeoParquet would describe them."""
    for column in parquet.schema:
        about = json.loads(column.logical_type.to_json())
        if about.get("Type") in ("Geometry", "Geography"):
            crs = about.get("crs") or "OGC:CRS84"
            if isinstance(crs, str) and crs.startswith("projjson:"):
                crs = metadata.get(crs.partition(":")[2].encode(), b"").decode()
            elif isinstance(crs, str) and crs.startswith("srid:"):
                crs = None if crs == "srid:0" else crs.replace("srid", "EPSG")
            edges = about.get("algorithm", "spherical") if about["Type"] == "Geography" else None
            yield column.path, {"encoding": "wkb", "crs": crs, "edges": edges}


def _extension(field: Any) -> tuple[str, bytes]:
    """A field's extension type and that type's metadata, whether or not it is registered."""
    if hasattr(field.type, "__arrow_ext_serialize__"):
        return field.type.extension_name, field.type.__arrow_ext_serialize__()
    about = field.metadata or {}
    kind = about.get(b"ARROW:extension:name", b"")
    return kind.decode(), about.get(b"ARROW:extension:metadata", b"")


def columns_of(table: Any, geometry: GeometryColumn | None = None) -> Deferred:
    """All but those of the geometry. Each is converted when it is asked for."""
    columns = Deferred(dict(zip(table.column_names, table.columns, strict=True)), values_of)
    return without_columns(columns, (geometry.name, *geometry.coverings) if geometry else ())


def values_of(column: Any) -> Values:
    kind = str(column.type)
    if kind == "float":  # By way of text, a 32-bit 0.1 stays 0.1.
        column, kind = column.cast("string").cast("double"), "double"
    if re.fullmatch(r"u?int\d+|double", kind) and not column.null_count:
        chunks = [_buffer(chunk, kind, len(chunk)) for chunk in column.chunks if len(chunk)]
        numbers: Values = np.concatenate([np.empty(0, kind), *chunks])
        if (numbers == numbers).all():
            return numbers
    if kind.startswith("timestamp"):
        with suppress(ValueError):  # Nanoseconds fit no datetime, and become text.
            times = column.cast("timestamp[us]").to_pylist()
            if column.type.tz:
                times = [time and time.replace(tzinfo=UTC) for time in times]
            return np.fromiter(times, object, len(times))
    if kind.startswith("time"):
        column = column.cast("string")
    items = column.to_pylist()
    if "string" not in kind:  # NaN is how pandas spells a missing number.
        items = (None if item != item else item for item in items)
    return np.fromiter(items, object, len(column))


def _buffer(array: Any, dtype: str, count: int) -> Values:
    """An array's numbers or offsets. pyarrow's own conversion imports pandas, which is slow."""
    start = array.offset * np.dtype(dtype).itemsize
    return np.frombuffer(array.buffers()[1], dtype, count, start)


def from_arrow(table: Any) -> Features:
    geometry = _geometry_column(table.schema)
    for at, field in enumerate(table.schema):
        if geometry is None and str(field.type) == "float":  # A coordinate is its binary value.
            table = table.set_column(at, field.name, table[at].cast("double"))
    source = Source(np.arange(len(table)), "", columns_of(table, geometry))
    return _features(table, geometry, source, TableOptions(numbers="binary"))


def _features(
    table: Any,
    geometry: GeometryColumn | None,
    source: Source,
    options: TableOptions,
    head: Source | None = None,
) -> Features:
    """If `table` may be a partition, `head` has the first `LABEL_ROWS` rows of the whole."""
    error_for = errors_in(source.name, "row", source.labels) if source.name else feature_error
    if geometry is None:
        return find_features(source, error_for, options, head=head)
    parsed = geometries_of(table, geometry, error_for)
    source = replace(source, crs=geometry.crs or crs_name_of(parsed.crs))
    if geometry.edges != "planar":
        source = replace(
            source, spherical_edges=True, ellipsoidal_edges=geometry.edges != "spherical"
        )
    if split_option(options.columns) == {"wkt": geometry.name}:
        options = options._replace(columns="geometry")
    return find_features(source, error_for, options, parsed, head=head)


def geometries_of(table: Any, geometry: GeometryColumn, error_for: ErrorFor) -> Geometries:
    column = table[geometry.name]
    if hasattr(column.type, "storage_type"):
        column = column.cast(column.type.storage_type)
    try:
        if geometry.encoding == "wkb":
            # A cast imports pyarrow.compute, which is slow, so it waits until it is needed.
            is_plain = column.type == "binary" and column.nbytes < 2**31
            column = column if is_plain else column.cast("large_binary")
            # A null's slot may hold any bytes, so it is emptied.
            array = (column.fill_null(b"") if column.null_count else column).combine_chunks()
            data = memoryview(array.buffers()[2] or b"").cast("B")
            offsets = _buffer(array, "int32" if is_plain else "int64", len(array) + 1)
            return wkb.parse_joined(data, offsets.astype(np.int64, copy=False), error_for)
        if geometry.encoding == "wkt":
            return parse_cells(values_of(column), error_for)
        return _from_lists(column.combine_chunks(), geometry.encoding).checked(error_for)
    except (NotImplementedError, TypeError, AttributeError, LookupError):
        cause = f"column {geometry.name} is no {geometry.encoding:.40} that is read; write WKB"
        raise error_for(0, cause) from None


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


# ---- Parquet, whole or some rows of it


def read_parquet(
    file: Path | bytes,
    name: str,
    columns: Columns,
    time_format: str | None,
    tolerance: float | None,
    rows: range | None,
    lazy: bool,
) -> Features:
    """If `lazy`, an attribute stays in the file until it is asked for."""
    with _opened(file, name, columns) as (parquet, geometry):
        whole = range(parquet.metadata.num_rows)
        rows, first = whole if rows is None else rows, whole[:LABEL_ROWS]
        names = [*columns_of(_read(parquet, range(0), None), geometry)]
        # All that may hold the features' geometry or labels.
        needed = geometry and [geometry.name, *naming_columns(dict.fromkeys(names, (0,)))]
        table = _read(parquet, rows, needed if lazy and isinstance(file, Path) else None)
        has_first = rows.start == 0 and len(rows) >= len(first)
        head = table[: len(first)] if has_first else _read(parquet, first, needed and needed[1:])
        attributes = columns_of(table, geometry)
        if lazy and isinstance(file, Path):
            load = partial(_attribute, attributes, Unchanged(file, name), columns, rows)
            attributes = Deferred({key: key for key in names}, load)
        source = Source(np.arange(rows.start, rows.stop) + 1, name, attributes)
        options = TableOptions(columns, time_format, tolerance)
        deciding = Source(np.arange(len(first)), name, columns_of(head, geometry))
        return _features(table, geometry, source, options, deciding)


def _attribute(read: Deferred, file: Unchanged, columns: Columns, rows: range, key: str) -> Values:
    if key in read:
        return read[key]
    with _opened(file.path(), file.name, columns) as (parquet, _):
        return columns_of(_read(parquet, rows, [key]))[key]


def row_ranges(file: Path, name: str, columns: Columns, vertices: int) -> list[range]:
    """All the rows, in runs of at most about so many vertices. A feature is never divided."""
    with _opened(file, name, columns) as (parquet, geometry):
        whole, cuts, load = range(parquet.metadata.num_rows), [0], 0
        head = _read(parquet, whole[:SAMPLE], None)
        try:
            sample = Source(np.arange(len(head)), name, columns_of(head, geometry))
            found = _features(head, geometry, sample, TableOptions(columns))
        except InputError:
            return [whole]
        if len(found) < len(head) or (found.geometries.counts == 1).all():
            return [whole]  # A row may be one vertex of a path.
        for start, size in _sizes(parquet, geometry and [geometry.name], vertices):
            if load and load + size > vertices:
                cuts, load = [*cuts, start], 0
            load += size
        return [range(*ends) for ends in pairwise([*cuts, whole.stop])]


def _sizes(parquet: Any, columns: list[str] | None, most: int) -> Iterator[tuple[int, int]]:
    """The first row and the estimated vertices of runs of rows: at most `most`, or one row.

    The footer tells the size of a row group. One that is too large has to be read, since its long
    lines may all be in a few rows. A vertex takes 16 bytes.
    """
    for number, (start, group) in enumerate(_groups(parquet)):
        of_geometry = sum(
            column.total_uncompressed_size
            for column in map(group.column, range(group.num_columns))
            if not columns or f"{column.path_in_schema}.".startswith(f"{columns[0]}.")
        )
        # A row counts as at least one segment, and as more if its attributes are wide.
        least = max(2, (group.total_byte_size - of_geometry) // (128 * group.num_rows or 1))
        if (size := max(of_geometry // 16, least * group.num_rows)) <= most:
            yield start, size
            continue
        for first in parquet.iter_batches(256, [number], columns, use_threads=False):
            pending = [first]
            while pending:
                batch = pending.pop()
                size, half = max(batch.nbytes // 16, least * len(batch)), len(batch) // 2
                if half and size > most // 8:
                    pending += batch[half:], batch[:half]
                else:
                    yield start, size
                    start += len(batch)


def _groups(parquet: Any) -> list[tuple[int, Any]]:
    """Each row group, after the number of its first row."""
    groups = [parquet.metadata.row_group(at) for at in range(parquet.num_row_groups)]
    return list(zip(accumulate((one.num_rows for one in groups), initial=0), groups, strict=False))


def _read(parquet: Any, rows: range, columns: list[str] | None) -> Any:
    """Rows before the range are decoded and let go, a batch at a time."""
    spans = {
        at: range(start, start + own.num_rows) for at, (start, own) in enumerate(_groups(parquet))
    }
    spans = {
        at: own for at, own in spans.items() if own.start < rows.stop and rows.start < own.stop
    }
    from_batches = require("pyarrow", "gis", "reading Parquet").Table.from_batches
    if not spans:  # The schema's own `empty_table` imports pandas, which is slow.
        return from_batches([], parquet.schema_arrow)
    at, batches = spans[min(spans)].start, []
    # Rows outside the range may be far longer than those in it, so few are held at a time.
    size = 65_536 if len(rows) == sum(map(len, spans.values())) else min(max(len(rows), 64), 1024)
    # Arrow's threads share out columns, and nearly all the work is in one column.
    for batch in parquet.iter_batches(size, [*spans], columns, use_threads=False):
        if at + len(batch) > rows.start:
            batches.append(batch[max(rows.start - at, 0) : rows.stop - at])
        if (at := at + len(batch)) >= rows.stop:
            table = from_batches(batches)
            table.validate(full=True)  # Text is decoded later, too late to name the file.
            return table
    raise OSError("it holds fewer rows than its footer says")


@contextmanager
def _opened(file: Path | bytes, name: str, columns: Columns) -> Iterator[tuple[Any, Any]]:
    """The file, and its `GeometryColumn` if it describes one."""
    purpose, wanted = f"{name}: reading Parquet", (split_option(columns) or {}).get("wkt")
    arrow, library = require("pyarrow", "gis", purpose), require("pyarrow.parquet", "gis", purpose)
    try:
        # An open file cannot pass for a URL.
        with file.open("rb") if isinstance(file, Path) else arrow.BufferReader(file) as stream:
            parquet = library.ParquetFile(
                stream, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
            )
            yield parquet, _geometry_column(parquet.schema_arrow, name, parquet, wanted)
    except (InputError, MemoryError):
        raise
    except (arrow.ArrowException, OSError, ValueError) as error:
        cause = " ".join(str(getattr(error, "strerror", None) or error).split())
        raise error_at(name, None, f"cannot be read: {cause:.200}") from None
