"""A table with one vertex in each row, gathered into paths."""

import re
from collections.abc import Iterable
from datetime import UTC
from operator import eq
from typing import NamedTuple

import numpy as np

from sweep.model.arrays import Floats, Ints, Values, changes
from sweep.model.errors import InputError, error_at, warn
from sweep.model.features import ErrorFor
from sweep.model.values import is_none
from sweep.reading.formats.tables.body import Body
from sweep.reading.formats.tables.decimals import is_value, to_numbers
from sweep.reading.formats.tables.layout import Layout
from sweep.reading.formats.tables.roles import could_name_paths
from sweep.reading.text.notes import LONE_VERTEX, warn_of_lines
from sweep.reading.text.numbers import quoted
from sweep.reading.text.varying import timestamps, to_timestamp

_TIMESTAMP = re.compile(r"\d{4}[-/]\d\d[-/]\d\d[T ]\d")


class Gathered(NamedTuple):
    rows: Ints  # the row of each vertex, path after path
    counts: Ints  # of each path's vertices
    owners: Ints  # each path's feature
    first_rows: Ints  # each feature's first row in the file
    id_column: int | None


def gather(body: Body, layout: Layout, name: str) -> Gathered:
    if (gaps := np.isnan(body.coordinates[:, 0])).any():
        raise error_at(name, int(body.lines[gaps.argmax()]), "this vertex has no coordinates")
    roles, count = layout.roles, len(body.lines)
    column = _path_column(body, layout, name)
    ids = [""] * count if column is None else body.texts[column]
    if column is not None and "" in ids:
        cause = f"column {layout.header[column]:.40} is empty; each vertex must name its path"
        raise error_at(name, int(body.lines[ids.index("")]), cause)
    if column is None and roles.guessed and not roles.parts:
        _refuse_blocks(body, layout, name)
    features = _numbered(ids)
    parts = _numbered(zip(ids, *(body.texts[part] for part in roles.parts), strict=True))

    keys: list[Values] = [parts, features]
    if roles.order not in (None, column) and any(cells := body.texts.get(roles.order, [])):
        heading = layout.header[roles.order]

        def error(row: int, fault: str) -> InputError:
            cause = f"{quoted(cells[row])} in column {heading:.40} {fault}"
            return error_at(name, int(body.lines[row]), cause)

        keys.insert(0, _ranks(cells, layout.separator, error))
    elif count and roles.order in body.texts and roles.order != column:
        warn(f"{name}: column {layout.header[roles.order]:.40} is empty, so rows keep their order")
    order = np.lexsort(keys)
    if len(keys) == 3 and (row := _restart(order, parts, keys[0], body.coordinates)) is not None:
        fault = "repeats within one path, so the order of its vertices is unclear"
        raise error(row, f"{fault}; give each path an id of its own")
    if roles.order is None:
        _warn_if_time_goes_back(body, layout, name, order, parts)
    starts = np.flatnonzero(changes(parts[order]))
    counts = np.diff(starts, append=count)
    if counts.max(initial=0) > 1:
        warn_of_lines(name, body.lines[order[starts[counts == 1]]].tolist(), "path", *LONE_VERTEX)
    first_rows = np.unique(features, return_index=True)[1]
    return Gathered(order, counts, features[order[starts]], first_rows, column)


def _ranks(cells: list[str], separator: str, error: ErrorFor) -> Values:
    """Numbers, or ISO timestamps. Whole numbers stay whole: nanoseconds outgrow a float."""
    if all(cell.isdecimal() and len(cell) < 20 for cell in cells):
        return np.array(list(map(int, cells)), np.uint64)
    if is_value(cells[0]):
        return to_numbers(cells, separator, error)[1]
    times = []
    for row, cell in enumerate(cells):
        try:
            times.append(to_timestamp(cell))
        except ValueError:
            fault = "is not a timestamp like 2024-05-01T12:30Z; give those or numbers"
            raise error(row, fault) from None
        if (times[-1].tzinfo is None) != (times[0].tzinfo is None):
            raise error(row, "cannot be set against the first row's; give all a time zone, or none")
    return np.array([time.replace(tzinfo=time.tzinfo or UTC).timestamp() for time in times])


def _warn_if_time_goes_back(
    body: Body, layout: Layout, name: str, order: Ints, parts: Ints
) -> None:
    """AIS exports are often unsorted, and a track that is joined in such an order zigzags.

    A table may have several times, such as those of the fix and of its receipt. The rows are in
    order if any one of them varies and never goes back.
    """
    within = ~changes(parts[order])[1:]
    before, after = order[:-1][within], order[1:][within]
    faults = []
    for column, cells in body.texts.items():
        if not (len(after) and _TIMESTAMP.match(cells[0])) or (times := timestamps(cells)) is None:
            continue
        given = ~is_none(times)
        both = given[before] & given[after]
        earlier, later = times[before[both]], times[after[both]]
        if (back := later < earlier).any():
            faults.append((layout.header[column], body.lines[after[both][back].min()]))
        elif (later > earlier).any():
            return
    for heading, line in faults[:1]:
        warn(
            f"{name}, line {line}: column {heading:.40} goes back in time, but vertices are joined "
            f"in the order of the rows; to sort them, use --columns [PATH,]X,Y,order={heading:.40}"
        )


def _refuse_blocks(body: Body, layout: Layout, name: str) -> None:
    """In gnuplot and in a spreadsheet's chart, an empty row starts a new path."""
    steps = np.diff(body.lines)
    if len(steps) and steps.max() > steps.min():
        x, y = (layout.header[column] for column in layout.roles.coordinates)
        way_out = f"add a column named path, or use --columns {x},{y} for one path"
        cause = f"a gap above this row may start a new path; {way_out}"
        raise error_at(name, int(body.lines[(steps > steps.min()).argmax() + 1]), cause)


def _restart(order: Ints, parts: Ints, ranks: Values, vertices: Floats) -> int | None:
    """A row at which the order starts again within a path, as in 1, 2, 3, 1, 2.

    Sorting would interleave what are probably two paths. Ties in rows that are already in order
    are harmless.
    """
    before, after = order[:-1], order[1:]
    within = parts[before] == parts[after]
    tied = within & (ranks[before] == ranks[after]) & (vertices[before] != vertices[after]).any(1)
    tied &= np.isin(parts[after], parts[after][within & (after < before)])
    return int(after[tied].min()) if tied.any() else None


def _path_column(body: Body, layout: Layout, name: str) -> int | None:
    roles = layout.roles
    paths = [column for column in roles.paths if column in body.texts]
    if not roles.guessed or len(body.lines) < 2:
        return next(iter(paths), None)
    for column in paths:
        # A column that differs in every row numbers the vertices.
        if any(body.texts[column]) and len(set(body.texts[column])) < len(body.lines):
            return column
    # GeoPandas repeats a feature's index for each vertex, in a column that has no name.
    unnamed = ((c, cells) for c, cells in body.texts.items() if not layout.header[c] and any(cells))
    index = [c for c, cells in unnamed if any(map(eq, cells, cells[1:]))]
    if len(index) == 1 and index[0] < min(roles.coordinates):
        return index[0]
    if others := could_name_paths(layout.header, roles) or [str(c + 1) for c in index[1:]]:
        x, y = (layout.header[column] for column in roles.coordinates)
        raise InputError(
            f"{name}: each row is one point, and it is unclear which belong together; "
            f"use --columns {x},{y} for one path, or the likes of --columns {others[0]:.40},{x},{y}"
        )
    return None


def _numbered(keys: Iterable[object]) -> Ints:
    """A number for each key, in order of first appearance."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)
