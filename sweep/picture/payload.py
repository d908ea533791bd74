"""What the page is told of an input and of a result, within budgets that keep it quick to open.

Whatever a budget leaves out is named in the list `omissions`, which the page shows.
"""

import base64
import json
import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from sweep.crs.distances import is_geographic
from sweep.crs.names import look_up
from sweep.model.arrays import Bools, Ints, Lists, Values
from sweep.model.cells import Column, as_text
from sweep.model.features import Geometries, Source, own_name
from sweep.model.segments import Segments
from sweep.model.table import Table
from sweep.picture import look
from sweep.picture.shapes import drawn_shapes, path_features, polylines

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


def _pack_naturals(values: Values) -> tuple[int, str]:
    """The fewest bytes that hold each of these numbers, and the array in that width."""
    width = np.min_scalar_type(int(values.max(initial=0))).itemsize
    return width, pack(values, f"<u{width}")


def _pack_lists(lists: Lists) -> dict[str, tuple[int, str]]:
    return {"values": _pack_naturals(lists.values), "counts": _pack_naturals(lists.counts)}


def describe_input(
    segments: Segments, names: Collection[str], wanted: Ints, most_text: int
) -> dict[str, Any]:
    """The lines, the labels and the named attributes. `wanted` features get their text first."""
    omissions = []
    shown = segments
    if len(segments) > MOST_SEGMENTS:
        head = slice(MOST_SEGMENTS)
        columns = segments.coordinates[head], segments.paths[head], segments.features[head]
        shown = Segments(columns, segments.sources, segments.numbers)
        omissions.append(f"Only the first {len(shown):,} of {len(segments):,} segments are drawn.")
    lines = polylines(shown)
    held = list(map(partial(_constant_attributes, names), segments.sources, segments.geometries))
    records, sizes = _records(segments, held)
    ranks = np.ones(len(records))
    ranks[wanted] = 0
    described = _within_budget(np.array(sizes, np.int64), ranks, most_text)
    if not described.all():
        omissions.append(
            f"The labels and attributes of {(~described).sum():,} of {len(described):,} features "
            "are left out, starting with those that are in no result."
        )
    files = zip(
        look.file_names(segments), look.first_features(segments).tolist(), held, strict=False
    )
    return {
        "vertices": pack(lines.values, "<f8"),
        "offsets": pack(lines.offsets, "<u4"),
        "features": pack(path_features(shown), "<u4"),
        "segmentCount": len(segments),
        "files": [{"name": name, "firstFeature": at, "attributes": own} for name, at, own in files],
        "records": [r if kept else None for r, kept in zip(records, described, strict=True)],
        "yDown": look.y_down(segments),
        "inDegrees": is_geographic(segments),
        "omissions": omissions,
    }


def _constant_attributes(names: Collection[str], source: Source, lines: Geometries) -> list[str]:
    """Those of these names that a source has, except where the value varies along a path."""
    own = dict.fromkeys(own_name(name, source.attributes) for name in names)
    return [name for name in own if name is not None and not own_name(name, lines.columns)]


def _records(segments: Segments, names: list[list[str]]) -> tuple[list[Record], list[int]]:
    """Each feature's record, and about how many characters it takes. `names` go by source."""
    records: list[Record] = []
    sizes: list[int] = []
    for source, own in zip(segments.sources, names, strict=True):
        first = len(records)
        labels = list(map(str, source.labels.tolist()))
        records += ([label] for label in labels)
        sizes += (len(label) + 5 for label in labels)
        for position, name in enumerate(own):
            column = source.attributes[name]
            values = column.tolist() if isinstance(column, np.ndarray) else column
            for feature, given in enumerate(values, first):
                if given is not None and (value := page_value(given)) is not None:
                    records[feature] += position, value
                    sizes[feature] += len(value if isinstance(value, str) else value[0]) + 6
    return records, sizes


def page_value(value: Any) -> Value:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool):
        return [str(value).lower()]
    if isinstance(value, int | float):
        return [str(value)] if isinstance(value, int) or math.isfinite(value) else None
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, dict | list):
        return str(value)
    try:
        return [json.dumps(value, ensure_ascii=False, allow_nan=False, default=str)]
    except ValueError:
        # JSON has no NaN or infinity.
        return as_text(value)


def describe_result(table: Table) -> dict[str, Any]:
    """The rows' marks, shapes, features and cells: of all rows, or else of a fair sample."""
    marks, shapes = look.marks_of(table), drawn_shapes(table)
    ranks = _sample_ranks(marks)
    rows = np.flatnonzero(_within_budget(np.ones(len(table), np.int64), ranks, MOST_ROWS))
    members = table.columns.get("segments")
    segments = members.lists if members is not None and "segments" not in table.kept else None
    columns = list(_columns(table, rows))
    costs = 16 * shapes.counts[rows] + 4 * (segments or table.features).counts[rows]
    costs += sum(column.costs() for column in columns)
    if not (fitting := _within_budget(costs, ranks[rows], MOST_RESULT_BYTES)).all():
        rows = rows[fitting]
        columns = list(_columns(table, rows))
    shapes = shapes.take(rows)
    sample = (
        f"The page draws, lists and searches only a sample: {len(rows):,} of {len(table):,} "
        "results, with the rarer kinds first."
    )
    return {
        "name": table.name.replace("_", " "),
        "counts": np.bincount(marks, minlength=len(look.MARKS)).tolist(),
        "marks": pack(marks[rows], "u1"),
        "vertices": pack(shapes.values, "<f8"),
        "vertexCounts": _pack_naturals(shapes.paths.counts),
        "roles": _pack_lists(Lists(shapes.roles, shapes.owners.searchsorted(range(len(rows) + 1)))),
        "features": _pack_lists(table.features.take(rows)),
        "segments": None if segments is None else _pack_lists(segments.take(rows)),
        "columns": [column.packed() for column in columns],
        "omissions": [sample] if len(rows) < len(table) else [],
    }


class _Cells(NamedTuple):
    """Cells for the card: floats, texts, or for each row a list with a text for each feature."""

    name: str
    cells: Values | list[str] | list[list[str]]
    unit: str = ""

    def costs(self) -> Ints:
        """About how many bytes each cell takes."""
        if isinstance(self.cells, np.ndarray):
            return np.full(len(self.cells), 8)
        return np.fromiter(map(len, map(str, self.cells)), np.int64, len(self.cells)) + 3

    def packed(self) -> dict[str, Any]:
        packed = pack(self.cells, "<f8") if isinstance(self.cells, np.ndarray) else self.cells
        return {"name": self.name, "cells": packed, "unit": self.unit}


def _columns(table: Table, rows: Ints) -> Iterator[_Cells]:
    """The columns that neither the rows' shapes nor their features' records hold already."""
    for name, column in table.columns.items():
        if name in table.kept:
            if table.segments.has_vertex_column(table.kept[name]):
                yield _cells(name, column[rows])
        elif name in _COORDINATES:
            # A point on the sphere is no fraction, so there the columns hold rounded coordinates.
            if table.exact and not table.sphere:
                yield _Cells(f"exact {name}", column[rows].texts())
        elif name not in _SHOWN_OTHERWISE:
            yield _cells(name, column[rows], _unit(table, name))


def _cells(name: str, column: Column, unit: str = "") -> _Cells:
    if column.offsets is not None:
        texts = replace(column, offsets=None).texts()
        return _Cells(name, Lists(np.array(texts, object), column.offsets).tolist())
    values, kind = column.values, column.values.dtype.kind
    # A float would round a long id.
    if kind == "f" or (kind in "iu" and np.abs(values).max(initial=0) < 2**53):
        return _Cells(name, np.where(column.gaps, np.nan, values), unit)
    return _Cells(name, column.texts())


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


def _sample_ranks(marks: Ints) -> Values:
    """A rank for each row, so that the lowest ranks are a fair sample.

    They hold equally many rows of each kind, until a kind runs out, and those rows are spread
    evenly through the result.
    """
    ranks = np.zeros(len(marks))
    for mark in np.unique(marks):
        rows = np.flatnonzero(marks == mark)
        # Multiples of the golden ratio fill the unit interval evenly.
        ranks[rows] = np.arange(len(rows)) * 0.6180339887498949 % 1 * len(rows)
    return ranks


def _within_budget(costs: Ints, ranks: Values, budget: int) -> Bools:
    """Which items fit in the budget, when those of lowest rank are taken first."""
    order = np.argsort(ranks, kind="stable")
    kept = np.empty(len(costs), np.bool_)
    kept[order] = np.cumsum(costs[order]) <= budget
    return kept
