"""GeoParquet 1.1, through pyarrow: the columns of the CSV, and the shapes as WKB."""

import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow
import pyarrow.parquet

from sweep.crs.names import WGS84, to_pyproj
from sweep.model.arrays import Bools, Lists
from sweep.model.table import Column, Joined, Table
from sweep.model.values import Typed, is_none
from sweep.writing.binary import as_wkb, crs_of, free_name
from sweep.writing.cells import cell_bytes
from sweep.writing.texts import chunks, with_first

_BYTES_IN_A_ROW_GROUP = 8_000_000


def write_parquet(tables: Iterable[Table]) -> Iterator[bytes]:
    first, tables = with_first(map(_with_types, tables))
    geometry = free_name("geometry", list(first.columns))
    about = {"encoding": "WKB", **_crs_member(first)}
    if first.sphere:
        about["edges"] = "spherical"
    types = {name: _arrow_type(column) for name, column in first.columns.items()}
    schema = pyarrow.schema({**types, geometry: pyarrow.binary()})
    sink, shapes, group, size = io.BytesIO(), set(), [], 0
    options = {
        # Without Arrow's own copy of the schema, readers see the metadata that is added last.
        "store_schema": False,
        "use_dictionary": ["kind"],
        # The least and greatest of WKB or of joined values would help no reader to skip rows.
        "write_statistics": [name for name in types if not isinstance(first.columns[name], Joined)],
    }
    with pyarrow.parquet.ParquetWriter(sink, schema, **options) as writer:
        for chunk in chunks(tables):
            wkb, kinds = as_wkb(chunk.shapes)
            arrays = [*map(_array, chunk.columns.values()), _strings(pyarrow.binary(), None, wkb)]
            group.append(pyarrow.RecordBatch.from_arrays(arrays, schema=schema))
            shapes |= kinds
            size += group[-1].get_total_buffer_size()
            if size >= _BYTES_IN_A_ROW_GROUP:
                writer.write_table(pyarrow.Table.from_batches(group))
                yield sink.getvalue()
                group, size = [], 0
                sink.seek(0)
                sink.truncate()
        if group:
            writer.write_table(pyarrow.Table.from_batches(group))
        columns = {geometry: {**about, "geometry_types": sorted(shapes)}}
        geo = {"version": "1.1.0", "primary_column": geometry, "columns": columns}
        writer.add_key_value_metadata({"geo": json.dumps(geo)})
    yield sink.getvalue()


def _crs_member(table: Table) -> dict[str, object]:
    """No member means longitude and latitude in WGS 84, and null means unknown."""
    crs = crs_of(table)
    if crs == WGS84 or (crs is None and table.sphere):
        return {}
    return {"crs": crs and to_pyproj(crs).to_json_dict()}


def _with_types(table: Table) -> Table:
    """Make `Typed` each column that may be other than text.

    Where a row may have several features, a kept attribute is text even if no row here has several.
    Otherwise a later batch, in which some row does, would not fit the schema.
    """
    several = any(isinstance(column, Joined) for column in table.columns.values())
    typed = {
        name: Typed.of(column)
        for name, column in table.columns.items()
        if isinstance(column, np.ndarray) and not (several and column.dtype == object)
    }
    return replace(table, columns=table.columns | typed)


def _arrow_type(column: Column) -> Any:
    if not isinstance(column, Typed) or column.values.dtype == object:
        return pyarrow.string()
    if column.utc:
        return pyarrow.timestamp("us", "UTC")
    return pyarrow.from_numpy_dtype(column.values.dtype)


def _array(column: Column) -> Any:
    """Made from its buffers: `pyarrow.array` would import pandas, and take 35 MB more."""
    kind = _arrow_type(column)
    missing = column.missing if isinstance(column, Typed) else None
    if not isinstance(column, Typed) or column.values.dtype == object:
        cells = cell_bytes(column)
        if isinstance(column, np.ndarray) and not cells.counts.all():
            missing = is_none(column)
        return _strings(kind, missing, cells)
    values = column.values
    if values.dtype.kind == "b":
        values = np.packbits(values, bitorder="little")
    elif values.dtype.kind == "M":
        values = values.astype(f"i{kind.byte_width}")
    return _from_buffers(kind, len(column), missing, np.ascontiguousarray(values))


def _strings(kind: Any, missing: Bools | None, cells: Lists) -> Any:
    return _from_buffers(kind, len(cells), missing, cells.offsets.astype(np.int32), cells.values)


def _from_buffers(kind: Any, length: int, missing: Bools | None, *data: object) -> Any:
    valid = None
    if missing is not None and missing.any():
        valid = pyarrow.py_buffer(np.packbits(~missing, bitorder="little"))
    return pyarrow.Array.from_buffers(kind, length, [valid, *map(pyarrow.py_buffer, data)])
