"""GeoParquet 1.1, through pyarrow: the columns of the CSV, and the shapes as WKB."""

import io
import json
from collections.abc import Iterable, Iterator
from itertools import chain

import pyarrow
import pyarrow.parquet

from sweep.crs.names import WGS84, to_pyproj
from sweep.model.table import Table

_BYTES_IN_A_ROW_GROUP = 8_000_000
_ROWS_IN_A_ROW_GROUP = 200_000


def write_parquet(first: Table, rest: Iterable[Table]) -> Iterator[bytes]:
    batches = (table.to_arrow(table.shapes) for table in chain([first], rest))
    head, types = next(batches)
    options = {
        # Without Arrow's own copy of the schema, readers see the metadata that is added last.
        "store_schema": False,
        "use_dictionary": ["kind"],
        # The least and greatest of WKB or of joined values would help no reader to skip rows.
        "write_statistics": [
            name
            for name, column in zip(head.column_names, first.columns.values(), strict=False)
            if column.lists is None
        ],
    }
    sink, group, size = io.BytesIO(), [head], head.nbytes
    with pyarrow.parquet.ParquetWriter(sink, head.schema, **options) as writer:
        for batch, more_types in batches:
            if size >= _BYTES_IN_A_ROW_GROUP:
                writer.write_table(pyarrow.concat_tables(group), _ROWS_IN_A_ROW_GROUP)
                yield sink.getvalue()
                group, size = [], 0
                sink.seek(0)
                sink.truncate()
            group.append(batch)
            size, types = size + batch.nbytes, types | more_types
        writer.write_table(pyarrow.concat_tables(group), _ROWS_IN_A_ROW_GROUP)
        name = head.column_names[-1]
        geo = {"version": "1.1.0", "primary_column": name, "columns": {name: _about(first, types)}}
        writer.add_key_value_metadata({"geo": json.dumps(geo)})
    yield sink.getvalue()


def _about(table: Table, types: set[str]) -> dict[str, object]:
    # The standard has no name for a type with M. An empty list means that the types are unknown.
    has_m = any(kind.endswith("M") for kind in types)
    about: dict[str, object] = {"encoding": "WKB", "geometry_types": [] if has_m else sorted(types)}
    if table.sphere:
        about["edges"] = "spherical"
    # No member means longitude and latitude in WGS 84, and null means unknown.
    if table.crs != WGS84 and (table.crs or not table.sphere):
        about["crs"] = table.crs and to_pyproj(table.crs).to_json_dict()
    return about
