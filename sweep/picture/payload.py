"""What the page is told of an input and of a result, within budgets that keep it quick to open.

Whatever a budget leaves out is named in the list `omissions`, which the page shows.
"""

import base64
import json
import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from sweep.crs.distances import is_geographic
from sweep.crs.names import look_up
from sweep.model.arrays import Ints, Lists, Values
from sweep.model.cells import Column, as_text
from sweep.model.features import Geometries, Source, own_name
from sweep.model.segments import Segments
from sweep.model.table import Table, as_multipart
from sweep.picture import look
from sweep.picture.shapes import path_features, polylines

MOST_SEGMENTS = 2_000_000
MOST_ROWS = 400_000  # Firefox cannot lay out a much longer list.
MOST_RESULT_BYTES = 64_000_000

_COORDINATES = ("x", "y", "x2", "y2")
# The card shows these in other ways: as its title, its place, and a block for each feature.
_SHOWN_OTHERWISE = ("kind", "segments", "features", "feature", "nearest_feature")

# None, a string, or a list that holds the JSON text of anything else. So a value shows as text and
# is saved in its own type, and JavaScript never rounds a long id.
Value: TypeAlias = str | list[str] | None
# A feature's label, then the position of each attribute that has a value, followed by that value.
Record: TypeAlias = list[Value | int]


def pack(values: Values, dtype: str) -> str:
    """An array as base64, which is smaller than decimals and quicker to read."""
    return base64.b64encode(values.astype(dtype).tobytes()).decode()


def _pack_narrow(values: Values) -> tuple[str, str]:
    """The name of a type, and the array in it: floats, or naturals in the fewest bytes."""
    dtype = np.min_scalar_type(values.max(initial=0)) if values.dtype.kind in "iu" else values.dtype
    return dtype.name, pack(values, dtype.newbyteorder("<").str)


def pack_lists(lists: Lists) -> dict[str, tuple[str, str]]:
    return {"values": _pack_narrow(lists.values), "counts": _pack_narrow(lists.counts)}


def describe_input(segments: Segments, names: Collection[str]) -> dict[str, Any]:
    """The lines, the labels and the named attributes."""
    shown, omissions = segments, []
    if len(segments) > MOST_SEGMENTS:
        head = slice(MOST_SEGMENTS)
        columns = segments.coordinates[head], segments.paths[head], segments.features[head]
        shown = Segments(columns, segments.sources, segments.numbers)
        omissions.append(f"Only the first {len(shown):,} of {len(segments):,} segments are drawn.")
    files, records = [], list[Record]()
    inputs = zip(segments.sources, segments.geometries, look.file_names(segments), strict=True)
    for source, lines, name in inputs:
        held = _constant_attributes(names, source, lines)
        files.append({"name": name, "firstFeature": len(records), "attributes": held})
        records += _records(source, held)
    return {
        "paths": pack_lists(polylines(shown)),
        "features": pack(path_features(shown), "<u4"),
        "segmentCount": len(segments),
        "files": files,
        "records": records,
        "yDown": look.y_down(segments),
        "inDegrees": is_geographic(segments),
        "omissions": omissions,
    }


def _constant_attributes(names: Collection[str], source: Source, lines: Geometries) -> list[str]:
    """Those of these names that a source has, except where the value varies along a path."""
    own = dict.fromkeys(own_name(name, source.attributes) for name in names)
    return [name for name in own if name is not None and not own_name(name, lines.columns)]


def _records(source: Source, names: list[str]) -> list[Record]:
    records: list[Record] = [[str(label)] for label in source.labels.tolist()]
    for position, name in enumerate(names):
        column = source.attributes[name]
        values = column.tolist() if isinstance(column, np.ndarray) else column
        for record, given in zip(records, values, strict=True):
            if given is not None and (value := page_value(given)) is not None:
                record += position, value
    return records


def page_value(value: Any) -> Value:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, int | float):
        return [str(value).lower()] if isinstance(value, int) or math.isfinite(value) else None
    if not isinstance(value, dict | list):
        return str(value)
    try:
        return [json.dumps(value, ensure_ascii=False, allow_nan=False, default=str)]
    except ValueError:
        # JSON has no NaN or infinity.
        return as_text(value)


def describe_result(table: Table) -> dict[str, Any]:
    """The rows' marks, shapes, features and cells: of all rows, or else of a fair sample."""
    marks, shapes = look.marks_of(table), as_multipart(table.shapes)
    members = table.columns.get("segments")
    segments = members.lists if members is not None and "segments" not in table.kept else None
    sizes = 16 * shapes.counts + 8 * (segments or table.features).counts
    rows = _sample(marks, sizes)
    shapes = shapes.take(rows)
    sample = (
        f"The page draws, lists and searches only a sample: {len(rows):,} of {len(table):,} "
        "results, with the rarer kinds first."
    )
    return {
        "name": table.name.replace("_", " "),
        "counts": np.bincount(marks, minlength=len(look.MARKS)).tolist(),
        "marks": pack(marks[rows], "u1"),
        "paths": pack_lists(shapes.paths),
        "roles": pack(shapes.roles, "u1"),
        "pathCounts": _pack_narrow(np.bincount(shapes.owners)),
        "features": pack_lists(table.features.take(rows)),
        "segments": None if segments is None else pack_lists(segments.take(rows)),
        "columns": list(_columns(table, rows)),
        "omissions": [sample] if len(rows) < len(table) else [],
    }


def _columns(table: Table, rows: Ints) -> Iterator[dict[str, Any]]:
    """The columns that neither the rows' shapes nor their features' records hold already."""
    for name, column in table.columns.items():
        if name in table.kept:
            if table.segments.has_vertex_column(table.kept[name]):
                yield {"name": name, "cells": _cells(column[rows]), "unit": ""}
        elif name in _COORDINATES:
            # A point on the sphere is no fraction, so there the columns hold rounded coordinates.
            if table.exact and not table.sphere:
                yield {"name": f"exact {name}", "cells": column[rows].texts()}
        elif name not in _SHOWN_OTHERWISE:
            yield {"name": name, "cells": _cells(column[rows]), "unit": _unit(table, name)}


def _cells(column: Column) -> str | list[str] | list[list[str]]:
    """Packed floats, texts, or for each row a list with a text for each of its features."""
    if column.offsets is not None:
        texts = replace(column, offsets=None).texts()
        return Lists(np.array(texts, object), column.offsets).tolist()
    values, kind = column.values, column.values.dtype.kind
    # A float would round a long id.
    if kind == "f" or (kind in "iu" and np.abs(values).max(initial=0) < 2**53):
        return pack(np.where(column.gaps, np.nan, values), "<f8")
    return column.texts()


def _unit(table: Table, name: str) -> str:
    """The unit of a measured column; empty for any other."""
    if name in table.units or name == "angle":
        return table.units.get(name, "°")
    if name not in ("gap", "distance", "length", "a_along", "b_along", "area"):
        return ""
    if table.sphere or is_geographic(table.segments):
        unit = "°" if name in ("gap", "distance") else "m"
    else:
        unit = _coordinate_unit(table.segments)
    return f"{unit}²" if name == "area" else unit


def _coordinate_unit(segments: Segments) -> str:
    """What the CRS or the drawing calls a step of 1 in x."""
    if segments.crs and (known := look_up(segments.crs)):
        name = str(known.axis_info[0].unit_name)
        return {"metre": "m", "foot": "ft", "US survey foot": "US ft"}.get(name, name)
    sheet = segments.sources[0].sheet
    millimetres = float(sheet.unit or 0) if sheet else 0
    return {1: "mm", 10: "cm", 25.4: "in", 304.8: "ft", 1000: "m"}.get(millimetres, "units")


def _sample(marks: Ints, sizes: Ints) -> Ints:
    """As many rows as the page has room for, given the bytes of each one's shape and features.

    There are equally many of each kind, until a kind runs out, spread evenly through the result.
    """
    ranks = np.zeros(len(marks))
    for mark in np.unique(marks):
        rows = np.flatnonzero(marks == mark)
        # Multiples of the golden ratio fill the unit interval evenly.
        ranks[rows] = np.arange(len(rows)) * 0.6180339887498949 % 1 * len(rows)
    first = np.argsort(ranks, kind="stable")[:MOST_ROWS]
    return np.sort(first[np.cumsum(sizes[first]) <= MOST_RESULT_BYTES])
