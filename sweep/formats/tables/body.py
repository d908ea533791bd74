"""The rows under a table's header, as columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sweep.formats.digits import quoted
from sweep.formats.tables.decimals import is_decimal, to_numbers
from sweep.formats.tables.layout import Layout
from sweep.formats.tables.rows import SPACES, UnclosedQuote, is_wkt, split_rows
from sweep.model.arrays import Floats, Ints
from sweep.model.errors import InputError, error_at, warn

MISSING = frozenset({"", "NA", "N/A", "#N/A", "NULL", "null", "None", "\\N"})
# Under the header in Markdown, and in what a database's shell prints.
_RULE = re.compile(r"[\s|+:]*+---[-\s|+:]*+")
_TOTALS = ("total", "totals", "grand total", "sum")


@dataclass(frozen=True)
class Body:
    lines: Ints  # where each row starts in the file
    coordinates: Floats  # NaN in a row that has none
    texts: dict[int, list[str]]  # the other columns, by position


def read_body(lines: Sequence[str], layout: Layout, name: str) -> Body:
    lines = lines[layout.start :]
    width = len(layout.header)
    # Short rows are filled up, which must not make a small file large.
    if sum(map(bool, lines)) * width > 10 * sum(map(len, lines)) + 1_000_000:
        cause = f"the header has {width:,} columns, but its rows are far shorter"
        raise error_at(name, layout.start, cause)
    body = _read_regular(lines, layout) or _read_any(lines, layout, name)
    return _without_totals(body, name)


def _without_totals(body: Body, name: str) -> Body:
    """A spreadsheet's last row may add up its columns."""
    # Only its first text names it: in a later column, "total" is a value like any other.
    name_of_last = next((cells[-1] for cells in body.texts.values() if cells and cells[-1]), "")
    if name_of_last.casefold().rstrip(":") not in _TOTALS or not body.coordinates.size:
        return body
    warn(f"{name}: skipped the totals in line {body.lines[-1]}")
    texts = {column: cells[:-1] for column, cells in body.texts.items()}
    return Body(body.lines[:-1], body.coordinates[:-1], texts)


def _read_regular(lines: Sequence[str], layout: Layout) -> Body | None:
    """NumPy reads a table of full rows and plain numbers, several times as fast as `_read_any`."""
    numeric = layout.roles.coordinates
    filled = np.flatnonzero(np.fromiter(map(bool, lines), np.bool_, len(lines)))
    if not numeric or not any(map(str.strip, lines)):
        return None
    lines = list(filter(None, lines))
    types = [("", "f8" if column in numeric else "O") for column in range(len(layout.header))]
    separator = None if layout.separator == SPACES else layout.separator
    try:
        rows = np.loadtxt(lines, types, comments=None, delimiter=separator, quotechar='"', ndmin=1)
    except ValueError:
        return None
    coordinates = np.column_stack([rows[f"f{column}"] for column in numeric])
    texts = {
        column: list(map(str.strip, rows[f"f{column}"]))
        for column in range(len(types))
        if column not in numeric
    }
    # NumPy leaves the quotes on a cell that starts with a space, and lets the last one stay open.
    odd = lines[-1].count('"') % 2 or any(
        '\n"' in "\n" + "\n".join(cells) for cells in texts.values()
    )
    if odd or len(rows) != len(filled) or not np.isfinite(coordinates).all():
        return None
    return Body(filled + layout.start + 1, coordinates, texts)


def _read_any(lines: Sequence[str], layout: Layout, name: str) -> Body:
    numeric, width = layout.roles.coordinates, len(layout.header)
    places, rows = [], []
    uncommented = ["" if _is_comment(line, layout) else line for line in lines]
    try:
        for index, cells in split_rows(uncommented, layout.separator):
            line = index + layout.start + 1
            if any(cells[width:]):
                raise error_at(name, line, _too_many(cells, layout))
            # Files that were joined end to end repeat their header.
            if cells != layout.header or is_decimal(cells[layout.roles.needed[0]]):
                places.append(line)
                rows.append(cells)
    except UnclosedQuote as quote:
        line = quote.index + layout.start + 1
        raise error_at(name, line, 'a quote (") is opened and never closed') from None
    columns = {
        column: [cells[column] if column < len(cells) else "" for cells in rows]
        for column in range(width)
    }

    points = list(zip(*(columns[column] for column in numeric), strict=True))
    given = [row for row, point in enumerate(points) if not MISSING.issuperset(point)]
    typed = [cell for row in given for cell in points[row]]

    def error(at: int, fault: str) -> InputError:
        row, axis = divmod(at, len(numeric))
        column = f"column {layout.header[numeric[axis]]:.40}"
        cause = f"{quoted(typed[at])} in {column} {fault}" if typed[at] else f"{column} is empty"
        return error_at(name, places[given[row]], cause)

    coordinates = np.full((len(rows), len(numeric)), np.nan)
    coordinates[given] = to_numbers(typed, layout.separator, error).reshape(
        len(given), len(numeric)
    )
    texts = {column: cells for column, cells in columns.items() if column not in numeric}
    return Body(np.array(places, np.int64), coordinates, texts)


def _is_comment(line: str, layout: Layout) -> bool:
    """A line that starts with # is data only if it has a geometry, as under the id "#12".

    A rule of dashes is no data either.
    """
    if not line.lstrip().startswith("#"):
        return _RULE.fullmatch(line) is not None
    try:
        ((_, cells),) = split_rows([line], layout.separator)
    except UnclosedQuote:
        return True
    needed = [cells[column] if column < len(cells) else "" for column in layout.roles.needed]
    return not all(is_decimal(cell) or is_wkt(cell) for cell in needed)


def _too_many(cells: list[str], layout: Layout) -> str:
    hint = "a decimal comma or a comma" if layout.separator == "," else "the separator"
    return (
        f"this row has {len(cells)} cells, but the table has {len(layout.header)} columns; "
        f"put quotes around a cell that holds {hint}"
    )
