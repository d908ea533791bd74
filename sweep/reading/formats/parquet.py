"""GeoParquet, whole or some rows of it, through pyarrow."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from sweep.model.arrays import Values, offsets_of
from sweep.model.errors import InputError, error_at, require
from sweep.model.features import Deferred, Features, Source
from sweep.reading.formats.geoarrow import (
    LABEL_ROWS,
    GeometryColumn,
    described,
    from_table,
    geometry_column,
    the_only,
    values_of,
)
from sweep.reading.inputs import Unchanged
from sweep.reading.labels import naming_columns

_BUFFER = 1 << 20
_TOO_OLD = (
    "has a type that this pyarrow does not know, such as Parquet's GEOMETRY; "
    "upgrade to pyarrow 21 or later"
)

# The name of the geometry's column, as --columns gives it.
_Chosen: TypeAlias = str | Sequence[str | int] | None


def read_parquet(
    file: Path | bytes, name: str, columns: _Chosen, rows: range | None, lazy: bool
) -> Features:
    """If `lazy`, an attribute stays in the file until it is asked for."""
    with _opened(file, name, columns) as parquet:
        rows = range(parquet.starts[-1]) if rows is None else rows
        names = [key for key in parquet.file.schema_arrow.names if key != parquet.geometry.name]
        naming = naming_columns(dict.fromkeys(names, (0,)))  # all that may label the features
        lazy = lazy and isinstance(file, Path)
        table = parquet.read(rows, [parquet.geometry.name, *naming] if lazy else None)
        first = range(min(parquet.starts[-1], LABEL_ROWS))
        has_first = rows.start == 0 and len(rows) >= len(first)
        head = table[: len(first)] if has_first else parquet.read(first, naming)
        features = from_table(
            table,
            parquet.geometry,
            Source(np.arange(len(first)), name, Deferred(_by_name(head), values_of)),
            np.arange(rows.start, rows.stop) + 1,
            lambda at, cause: InputError(f"{name}, row {rows.start + at + 1}: {cause}"),
            "decimal",
        )
    if lazy and isinstance(file, Path):
        load = partial(_attribute, Unchanged(file, name), columns, rows)
        attributes = Deferred(dict(zip(names, names, strict=True)), load)
        features = replace(features, source=replace(features.source, attributes=attributes))
    return features


def _attribute(file: Unchanged, columns: _Chosen, rows: range, key: str) -> Values:
    with _opened(file.path(), file.name, columns) as parquet:
        return values_of(_by_name(parquet.read(rows, [key]))[key])


def _by_name(table: Any) -> dict[str, Any]:
    return dict(zip(table.column_names, table.columns, strict=True))


def row_ranges(file: Path, name: str, columns: _Chosen, vertices: int) -> list[range]:
    """All the rows, in runs of at most about so many vertices. A row is never divided."""
    with _opened(file, name, columns) as parquet:
        cuts, load = [0], 0
        for start, size in parquet.sizes(vertices):
            if load and load + size > vertices:
                cuts.append(start)
                load = 0
            load += size
        return [range(*ends) for ends in pairwise([*cuts, parquet.starts[-1]])]


@dataclass(frozen=True)
class _Parquet:
    arrow: Any
    file: Any
    geometry: GeometryColumn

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
        for number, group in enumerate(self.groups):
            start = self.starts[number]
            of_geometry = sum(
                column.total_uncompressed_size
                for column in map(group.column, range(group.num_columns))
                if f"{column.path_in_schema}.".startswith(f"{self.geometry.name}.")
            )
            # A row counts as at least one segment, and as more if its attributes are wide.
            least = max(2, (group.total_byte_size - of_geometry) // (128 * group.num_rows or 1))
            if (size := max(of_geometry // 16, least * group.num_rows)) <= most:
                yield start, size
                continue
            for batch in self._batches(256, [number], [self.geometry.name]):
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
def _opened(file: Path | bytes, name: str, columns: _Chosen) -> Iterator[_Parquet]:
    purpose = f"{name}: reading GeoParquet"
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


def _choose_geometry(file: Any, name: str, columns: _Chosen) -> GeometryColumn:
    wanted = columns if columns is None or isinstance(columns, str) else ",".join(map(str, columns))
    metadata = file.metadata.metadata or {}
    try:
        typed = None if b"geo" in metadata else _typed_column(file, metadata, wanted)
        geometry = typed or geometry_column(file.schema_arrow, metadata, wanted)
    except InputError as error:
        raise error_at(name, None, str(error)) from None
    if geometry is None:
        names = ", ".join(file.schema_arrow.names)
        what = f'"{wanted}" is not a column of geometry' if wanted else "no column holds geometry"
        raise error_at(name, None, f"{what} ({names:.200}); name one of WKB with --columns")
    return geometry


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
            found.append(described(column.path, "wkb", {"crs": crs, "edges": edges}))
    return the_only(found)
