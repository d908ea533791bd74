"""What the page is told of an input and of a result, within budgets that keep it quick to open.

Whatever a budget leaves out is named in the list `omissions`, which the page shows.
"""

import base64
from typing import Any

import numpy as np

from sweep.model.arrays import Bools, Ints, Lists, Values, offsets_of, ranges
from sweep.model.features import SHELL
from sweep.model.segments import Segments
from sweep.model.table import Joined, Table, as_text, cells
from sweep.picture import look
from sweep.picture.marks import MARKS, drawn_shapes, marks_of, places_of
from sweep.picture.outlines import path_features, polylines
from sweep.picture.records import records_of

MOST_SEGMENTS = 2_000_000
MOST_ROWS = 200_000
MOST_MEMBERS = 50  # segments listed for one row
MOST_FEATURES = 4_000_000  # listed for all rows; past that, MOST_MEMBERS for each
MOST_FRACTION_TEXT = 16_000_000  # characters
MOST_CELL_TEXT = 16_000_000  # characters

_COORDINATES = ("x", "y", "x2", "y2")
# The card shows these in other ways: as its title, its place, and a block for each feature.
_SHOWN_OTHERWISE = ("kind", *_COORDINATES, "segments", "features", "feature", "nearest_feature")


def pack(values: Values, dtype: str) -> str:
    """An array as base64, which is smaller than decimals and quicker to read."""
    return base64.b64encode(values.astype(dtype).tobytes()).decode()


def describe_input(segments: Segments, wanted: Ints, most_text: int) -> dict[str, Any]:
    """The lines, labels and attributes. If the text is too long, `wanted` features get it first."""
    omissions = []
    shown = segments
    if len(segments) > MOST_SEGMENTS:
        head = slice(MOST_SEGMENTS)
        columns = segments.coordinates[head], segments.paths[head], segments.features[head]
        shown = Segments(columns, segments.sources, segments.numbers)
        omissions.append(f"Only the first {len(shown):,} of {len(segments):,} segments are drawn.")
    lines = polylines(shown)
    records, sizes = records_of(segments)
    ranks = np.ones(len(records))
    ranks[wanted] = 0
    described = _within_budget(np.array(sizes, np.int64), ranks, most_text)
    if not described.all():
        omissions.append(
            f"The labels and attributes of {(~described).sum():,} of {len(described):,} features "
            "are left out, starting with those that are in no result. A search passes them over."
        )
    starts = look.first_features(segments).tolist()
    return {
        "vertices": pack(lines.values, "<f8"),
        "offsets": pack(lines.offsets, "<u4"),
        "features": pack(path_features(shown), "<u4"),
        "segmentCount": len(segments),
        "files": [
            {"name": name, "firstFeature": start, "attributes": list(map(str, source.attributes))}
            for name, start, source in zip(
                look.file_names(segments), starts, segments.sources, strict=False
            )
        ],
        "records": [r if kept else None for r, kept in zip(records, described, strict=True)],
        "yDown": look.y_down(segments),
        "omissions": omissions,
    }


def describe_result(table: Table) -> dict[str, Any]:
    """The rows' marks, shapes, features and cells."""
    omissions = []
    marks = marks_of(table)
    ranks, shapes = _sample_ranks(marks), drawn_shapes(table)
    # One budget bounds both rows and vertices: a row costs 1 / MOST_ROWS of it, or more if its
    # shape is long.
    shares = np.maximum(MOST_SEGMENTS, shapes.counts * MOST_ROWS // 2)
    rows = np.flatnonzero(_within_budget(shares, ranks, MOST_SEGMENTS * MOST_ROWS))
    if len(rows) < len(table):
        omissions.append(
            f"Only {len(rows):,} of {len(table):,} results are drawn and listed: an even sample "
            "of the commonest kinds. The counts are of all."
        )
    shapes = shapes.take(rows)
    first_paths = np.searchsorted(shapes.owners, np.arange(len(rows) + 1))
    columns = {
        name: Joined(column.lists.take(rows), column.separator)
        if isinstance(column, Joined)
        else column[rows]
        for name, column in table.columns.items()
        if name not in table.kept
    }
    coordinates = [cells(columns[name]) for name in _COORDINATES if name in columns]
    fractions = None
    # A point on the sphere is no fraction, so there the columns hold its rounded coordinates.
    if table.exact and coordinates and not table.sphere:
        texts = [
            " ".join(filter(None, map(as_text, row))) for row in zip(*coordinates, strict=True)
        ]
        kept = _within_budget(_lengths(texts), ranks[rows], MOST_FRACTION_TEXT)
        fractions = np.where(kept, np.array(texts, object), "").tolist()
        if not kept.all():
            omissions.append(f"The exact coordinates of {(~kept).sum():,} results are left out.")
    listed = {
        name: np.array(list(map(as_text, cells(column))), object)
        for name, column in columns.items()
        if name not in _SHOWN_OTHERWISE
    }
    sizes = sum((_lengths(texts) + 3 for texts in listed.values()), np.zeros(len(rows), np.int64))
    with_cells = _within_budget(sizes, ranks[rows], MOST_CELL_TEXT)
    if not with_cells.all():
        omissions.append(f"The columns of {(~with_cells).sum():,} results are left out.")
    members = columns.get("segments")
    features = table.features.take(rows)
    most_features = MOST_MEMBERS if len(features.values) > MOST_FEATURES else MOST_FEATURES
    if (features.counts > most_features).any():
        omissions.append(f"A result is found only by its first {most_features} features.")
    return {
        "name": table.name.replace("_", " "),
        "counts": np.bincount(marks, minlength=len(MARKS)).tolist(),
        "marks": pack(marks[rows], "u1"),
        "vertices": pack(shapes.values, "<f8"),
        "offsets": pack(shapes.offsets, "<u4"),
        "places": pack(places_of(table, rows), "<f8"),
        "pathOffsets": pack(shapes.paths.offsets, "<u4"),
        "firstPaths": pack(first_paths, "<u4"),
        "areas": pack(shapes.roles[first_paths[:-1]] >= SHELL, "u1"),
        "features": _heads(features, most_features),
        "segments": _heads(members.lists, MOST_MEMBERS) if isinstance(members, Joined) else None,
        "fractions": fractions,
        "columns": [
            [name, np.where(with_cells, texts, "").tolist()] for name, texts in listed.items()
        ],
        "omissions": omissions,
    }


def _heads(lists: Lists, most: int) -> dict[str, str]:
    """The start of each list, with its full length."""
    counts = np.minimum(lists.counts, most)
    return {
        "values": pack(lists.values[ranges(lists.offsets[:-1], counts)], "<u4"),
        "offsets": pack(offsets_of(counts), "<u4"),
        "lengths": pack(lists.counts, "<u4"),
    }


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


def _lengths(texts: list[str] | Values) -> Ints:
    return np.fromiter(map(len, texts), np.int64, len(texts))
