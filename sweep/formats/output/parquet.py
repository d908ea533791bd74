"""GeoParquet 1.1, through pyarrow: the columns of the CSV, and the shapes as WKB."""

import io
import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow
import pyarrow.parquet

from sweep.formats.output.binary import as_wkb, free_name, geometry_types, in_one_type
from sweep.formats.output.texts import cell_texts, chunks, encodable, with_first
from sweep.model.arrays import Lists
from sweep.model.crs import WGS84, to_pyproj
from sweep.model.table import Column, Joined, Table

_BYTES_IN_A_ROW_GROUP = 8_000_000


def write_parquet(tables: Iterable[Table]) -> Iterator[bytes]:
    first, tables = with_first(tables)
    geometry = free_name("geometry", list(first.columns))
    about = {"encoding": "WKB", **_system(first)}
    if first.sphere:
        about["edges"] = "spherical"
    types = {name: _type(column, first) for name, column in first.columns.items()}
    schema = pyarrow.schema({**types, geometry: pyarrow.binary()})
    sink, shapes, group = io.BytesIO(), set(), []
    # Without Arrow's own copy of the schema, readers see the metadata that is added last.
    options = {"store_schema": False, "use_dictionary": ["kind"]}
    with pyarrow.parquet.ParquetWriter(sink, schema, **options) as writer:
        for chunk in chunks(tables):
            arrays = [_array(column, types[name]) for name, column in chunk.columns.items()]
            group.append(pyarrow.record_batch([*arrays, _geometries(chunk.shapes)], schema=schema))
            shapes |= geometry_types(chunk.shapes)
            if sum(batch.nbytes for batch in group) >= _BYTES_IN_A_ROW_GROUP:
                writer.write_table(pyarrow.Table.from_batches(group))
                yield sink.getvalue()
                group.clear()
                sink.seek(0)
                sink.truncate()
        if group:
            writer.write_table(pyarrow.Table.from_batches(group))
        columns = {geometry: {**about, "geometry_types": sorted(shapes)}}
        geo = {"version": "1.1.0", "primary_column": geometry, "columns": columns}
        writer.add_key_value_metadata({"geo": json.dumps(geo)})
    yield sink.getvalue()


def _system(table: Table) -> dict[str, object]:
    """No entry means longitude and latitude in WGS 84, and null means unknown."""
    crs = table.segments.crs
    if crs == WGS84 or (crs is None and table.sphere):
        return {}
    return {"crs": crs and to_pyproj(crs).to_json_dict()}


def _type(column: Column, table: Table) -> Any:
    """Where rows may have several features, attributes are text, whatever these rows hold.

    So every batch of an answer has the same types.
    """
    several = any(isinstance(each, Joined) for each in table.columns.values())
    if isinstance(column, Joined) or (several and column.dtype == object):
        return pyarrow.string()
    dtype = in_one_type(column)[0].dtype
    return pyarrow.from_numpy_dtype(dtype) if dtype.kind in "biuf" else pyarrow.string()


def _array(column: Column, kind: Any) -> Any:
    if isinstance(column, Joined) or kind == pyarrow.string():
        return _texts(column)
    values, missing = in_one_type(column)
    if values.dtype == object:
        return pyarrow.nulls(len(values), kind)
    return pyarrow.array(values, mask=missing, from_pandas=True).cast(kind, safe=False)


def _texts(column: Column) -> Any:
    texts = cell_texts(column)
    missing = None if isinstance(column, Joined) else np.equal(column, np.array(None))
    try:
        return pyarrow.array(texts, pyarrow.string(), missing)
    except UnicodeEncodeError:
        return pyarrow.array(list(map(encodable, texts)), pyarrow.string(), missing)


def _geometries(shapes: Lists) -> Any:
    wkb = as_wkb(shapes)
    buffers = map(pyarrow.py_buffer, (wkb.offsets, wkb.values))
    large = pyarrow.Array.from_buffers(pyarrow.large_binary(), len(wkb), [None, *buffers])
    return large.cast(pyarrow.binary())
