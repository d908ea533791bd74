"""Arrow tables, from Python, GDAL or a Parquet file, as GeoArrow and GeoParquet describe them."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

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
    z_and_m,
)
from sweep.reading.formats import wkb
from sweep.reading.formats.column_roles import several_geometries, split_option
from sweep.reading.formats.table import (
    SAMPLE,
    TableOptions,
    errors_in,
    find_features,
    may_join_rows,
    parse_cells,
)
from sweep.reading.inputs import Unchanged
from sweep.reading.labels import naming_columns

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
    coverings: tuple[str, ...] = ()  # columns of bounding boxes, which only index a geometry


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
        if columns := [_described(key, *found[key]) for key in found if name in (None, key)]:
            boxes = [own["covering"]["bbox"] for _, own in found.values() if own.get("covering")]
            return replace(_the_only(columns), coverings=tuple(box["xmin"][0] for box in boxes))
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError("the metadata that describes its geometry is damaged") from None
    binary = [field.name for field in schema if "binary" in str(field.type)]
    wanted = (key for key in binary if (key == name if name else key.lower() in _USUAL_NAMES))
    columns = list(map(GeometryColumn, wanted))
    return _the_only(columns) if columns else None


def _the_only(columns: Sequence[GeometryColumn]) -> GeometryColumn:
    """Neither a column's place nor its name shows that it is the active one."""
    if len(columns) > 1:
        raise InputError(several_geometries([column.name for column in columns]))
    return columns[0]


def _described(name: str, encoding: str, about: Mapping[str, Any]) -> GeometryColumn:
    edges = str(about.get("edges") or "planar").lower()
    return GeometryColumn(name, encoding.lower(), crs_name_of(about.get("crs")), edges)


def _extension(field: Any) -> tuple[str, bytes]:
    """A field's extension type and that type's metadata, whether or not it is registered."""
    if hasattr(field.type, "__arrow_ext_serialize__"):
        return field.type.extension_name, field.type.__arrow_ext_serialize__()
    about = field.metadata or {}
    kind = about.get(b"ARROW:extension:name", b"")
    return kind.decode(), about.get(b"ARROW:extension:metadata", b"")


def columns_of(table: Any, geometry: GeometryColumn | None = None) -> Deferred:
    """All but those of the geometry. Each is converted when it is asked for."""
    columns = dict(zip(table.column_names, table.columns, strict=True))
    return Deferred({key: columns[key] for key in _other_names(table.schema, geometry)}, values_of)


def _other_names(schema: Any, geometry: GeometryColumn | None) -> list[str]:
    own = (geometry.name, *geometry.coverings) if geometry else ()
    return [key for key in schema.names if key not in own]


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
    """A caller's table."""
    geometry = geometry_column(table.schema, table.schema.metadata)
    for at, field in enumerate(table.schema):
        if geometry is None and str(field.type) == "float":  # A coordinate is its binary value.
            table = table.set_column(at, field.name, table[at].cast("double"))
    source = Source(np.arange(len(table)), "", columns_of(table, geometry))
    head = Source(source.labels[:LABEL_ROWS], "", columns_of(table[:LABEL_ROWS], geometry))
    return _features(table, geometry, source, head, feature_error, TableOptions(numbers="binary"))


def _features(
    table: Any,
    geometry: GeometryColumn | None,
    source: Source,
    head: Source,
    error_for: ErrorFor,
    options: TableOptions,
) -> Features:
    """`table` may be a partition. `head` has the first `LABEL_ROWS` rows of the whole."""
    if geometry is None:
        return find_features(source, error_for, options, head=head)
    parsed = geometries_of(table, geometry, error_for)
    source = replace(
        source,
        crs=geometry.crs or crs_name_of(parsed.crs),
        spherical_edges=geometry.edges != "planar",
        ellipsoidal_edges=geometry.edges not in ("planar", "spherical"),
    )
    if split_option(options.columns) == {"wkt": geometry.name}:
        options = options._replace(columns="geometry")
    return find_features(source, error_for, options, parsed, head=head)


def geometries_of(table: Any, geometry: GeometryColumn, error_for: ErrorFor) -> Geometries:
    column = table[geometry.name]
    if geometry.encoding not in ("wkb", "wkt", *_DEPTHS):
        raise error_for(0, f'the encoding "{geometry.encoding:.40}" is not read; write it as WKB')
    if hasattr(column.type, "storage_type"):
        column = column.cast(column.type.storage_type)
    try:
        if geometry.encoding == "wkb":
            return _from_wkb(column, error_for)
        if geometry.encoding == "wkt":
            return parse_cells(values_of(column), error_for, "decimal")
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


# ---- Parquet, whole or some rows of it

_BUFFER = 1 << 20
_TOO_OLD = (
    "has a type that this pyarrow does not know, such as Parquet's GEOMETRY; "
    "upgrade to pyarrow 21 or later"
)

_Columns: TypeAlias = str | Sequence[str | int] | None  # as --columns gives them


def read_parquet(
    file: Path | bytes,
    name: str,
    columns: _Columns,
    time_format: str | None,
    tolerance: float | None,
    rows: range | None,
    lazy: bool,
) -> Features:
    """If `lazy`, an attribute stays in the file until it is asked for."""
    with _opened(file, name, columns) as parquet:
        rows, geometry = range(parquet.starts[-1]) if rows is None else rows, parquet.geometry
        names = _other_names(parquet.file.schema_arrow, geometry)
        # All that may label the features, or else hold their geometry.
        deciding = naming_columns(dict.fromkeys(names, (0,))) if geometry else names
        lazy = lazy and isinstance(file, Path)
        table = parquet.read(rows, [geometry.name, *deciding] if geometry and lazy else None)
        first = range(min(parquet.starts[-1], LABEL_ROWS))
        has_first = rows.start == 0 and len(rows) >= len(first)
        head = table[: len(first)] if has_first else parquet.read(first, deciding)
        attributes = columns_of(table, geometry)
        if lazy and isinstance(file, Path):
            load = partial(_attribute, attributes, Unchanged(file, name), columns, rows)
            attributes = Deferred({key: key for key in names}, load)
        return _features(
            table,
            geometry,
            Source(np.arange(rows.start, rows.stop) + 1, name, attributes),
            Source(np.arange(len(first)), name, columns_of(head, geometry)),
            errors_in(name, "row", range(rows.start + 1, rows.stop + 1)),
            TableOptions(columns, time_format, tolerance),
        )


def _attribute(
    loaded: Deferred, file: Unchanged, columns: _Columns, rows: range, key: str
) -> Values:
    if key in loaded:
        return loaded[key]
    with _opened(file.path(), file.name, columns) as parquet:
        return columns_of(parquet.read(rows, [key]))[key]


def row_ranges(file: Path, name: str, columns: _Columns, vertices: int) -> list[range]:
    """All the rows, in runs of at most about so many vertices. A feature is never divided."""
    with _opened(file, name, columns) as parquet:
        cuts, load, geometry = [0], 0, parquet.geometry
        head = parquet.read(range(min(parquet.starts[-1], 1 if geometry else SAMPLE)), None)
        sample = Source(np.arange(len(head)) + 1, name, columns_of(head, geometry))
        error_for = errors_in(name, "row", sample.labels)
        parsed = geometries_of(head, geometry, error_for) if geometry else None
        is_whole = may_join_rows(sample, TableOptions(columns), parsed)
        for start, size in () if is_whole else parquet.sizes(vertices):
            if load and load + size > vertices:
                cuts.append(start)
                load = 0
            load += size
        return [range(*ends) for ends in pairwise([*cuts, parquet.starts[-1]])]


@dataclass(frozen=True)
class _Parquet:
    arrow: Any
    file: Any
    geometry: GeometryColumn | None  # None: it is to be found in the columns

    @cached_property
    def groups(self) -> list[Any]:
        return [self.file.metadata.row_group(at) for at in range(self.file.num_row_groups)]

    @cached_property
    def starts(self) -> list[int]:
        """The first row of each row group, and then the number of rows."""
        return list(map(int, offsets_of(np.array([group.num_rows for group in self.groups]))))

    def sizes(self, most: int) -> Iterator[tuple[int, int]]:
        """The first row and the estimated vertices of runs of rows: at most `most`, or one row.

        The footer tells the size of a row group. One that is too large has to be read, since its
        long lines may all be in a few rows.
        """
        own = [self.geometry.name] if self.geometry else None
        for number, group in enumerate(self.groups):
            start = self.starts[number]
            of_geometry = sum(
                column.total_uncompressed_size
                for column in map(group.column, range(group.num_columns))
                if not own or f"{column.path_in_schema}.".startswith(f"{own[0]}.")
            )
            # A row counts as at least one segment, and as more if its attributes are wide.
            least = max(2, (group.total_byte_size - of_geometry) // (128 * group.num_rows or 1))
            if (size := max(of_geometry // 16, least * group.num_rows)) <= most:
                yield start, size
                continue
            for batch in self._batches(256, [number], own):
                yield from _halved(batch, start, least, max(most // 8, 1))
                start += len(batch)

    def _batches(self, size: int, groups: list[int], columns: list[str] | None) -> Any:
        # Arrow's threads share out columns, and nearly all the work is in one column.
        return self.file.iter_batches(size, groups, columns, use_threads=False)

    def read(self, rows: range, columns: list[str] | None) -> Any:
        """Rows before the range are decoded and let go, a batch at a time."""
        schema, starts = self.file.schema_arrow, self.starts
        groups = [
            group
            for group, (start, stop) in enumerate(pairwise(starts))
            if start < rows.stop and rows.start < stop
        ]
        if not groups:
            return schema.empty_table()
        at, batches = starts[groups[0]], []
        # Rows outside the range may be far longer than those in it, so few are held at a time.
        is_whole = len(rows) == starts[groups[-1] + 1] - at
        size = 65_536 if is_whole else min(max(len(rows), 64), 1024)
        for batch in self._batches(size, groups, columns):
            if at + len(batch) > rows.start:
                batches.append(batch[max(rows.start - at, 0) : rows.stop - at])
            at += len(batch)
            if at >= rows.stop:
                table = self.arrow.Table.from_batches(batches)
                table.validate(full=True)  # Text is decoded later, too late to name the file.
                return table
        raise OSError("it holds fewer rows than its footer says")


def _halved(batch: Any, start: int, least: int, most: int) -> Iterator[tuple[int, int]]:
    """As `sizes`, for one batch of geometries. A vertex takes 16 bytes."""
    size, half = max(batch.nbytes // 16, least * len(batch)), len(batch) // 2
    if size <= most or not half:
        yield start, size
    else:
        yield from _halved(batch[:half], start, least, most)
        yield from _halved(batch[half:], start + half, least, most)


@contextmanager
def _opened(file: Path | bytes, name: str, columns: _Columns) -> Iterator[_Parquet]:
    purpose = f"{name}: reading Parquet"
    arrow, library = require("pyarrow", "gis", purpose), require("pyarrow.parquet", "gis", purpose)
    try:
        # An open file cannot pass for a URL.
        with file.open("rb") if isinstance(file, Path) else arrow.BufferReader(file) as stream:
            opened = library.ParquetFile(
                stream, buffer_size=_BUFFER, pre_buffer=False, page_checksum_verification=True
            )
            yield _Parquet(arrow, opened, _choose_geometry(opened, name, columns))
    except (InputError, MemoryError):
        raise
    except (arrow.ArrowException, OSError, ValueError) as error:
        cause = " ".join(str(getattr(error, "strerror", None) or error).split())
        if "magic bytes" in cause:
            cause = "it is cut short, or is not Parquet"
        elif "LogicalType that is not recognized" in cause:
            cause = f"a column {_TOO_OLD}"
        raise error_at(name, None, f"cannot be read: {cause:.200}") from None


def _choose_geometry(file: Any, name: str, columns: _Columns) -> GeometryColumn | None:
    wanted, metadata = (split_option(columns) or {}).get("wkt"), file.metadata.metadata or {}
    try:
        typed = None if b"geo" in metadata else _typed_column(file, metadata, wanted)
        return typed or geometry_column(file.schema_arrow, metadata, wanted)
    except InputError as error:
        raise error_at(name, None, str(error)) from None


def _typed_column(
    file: Any, metadata: dict[bytes, bytes], wanted: str | None
) -> GeometryColumn | None:
    """A column of Parquet's own types GEOMETRY and GEOGRAPHY, which need no GeoParquet metadata."""
    found = []
    for column in file.schema:
        if column.physical_type != "BYTE_ARRAY" or wanted not in (None, column.path):
            continue
        about = json.loads(column.logical_type.to_json())
        if about.get("Type") == "Undefined":  # pyarrow 20 shows both so, and loses their CRS.
            raise InputError(f"column {column.path:.40} {_TOO_OLD}")
        if about.get("Type") in ("Geometry", "Geography"):
            crs = about.get("crs") or "OGC:CRS84"
            if isinstance(crs, str) and crs.startswith("projjson:"):
                crs = metadata.get(crs.partition(":")[2].encode(), b"").decode()
            elif isinstance(crs, str) and crs.startswith("srid:"):
                crs = None if crs == "srid:0" else crs.replace("srid", "EPSG")
            edges = about.get("algorithm") or (
                "spherical" if about["Type"] == "Geography" else "planar"
            )
            found.append(_described(column.path, "wkb", {"crs": crs, "edges": edges}))
    return _the_only(found) if found else None
