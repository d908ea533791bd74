"""Where a table starts, what separates its cells, and what its columns mean."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import TypeAlias

from sweep.formats.digits import is_number, quoted
from sweep.formats.tables.decimals import is_decimal
from sweep.formats.tables.roles import HOW, Roles, by_name, by_option, is_position
from sweep.formats.tables.rows import SEPARATORS, SPACES, UnclosedQuote, is_wkb, is_wkt, split_rows
from sweep.model.errors import error_at, warn

# The header must be among the first so many lines that hold something.
HEAD_LINES = 200
# Each separator is tried on about so many characters of those, WKT's coordinates aside.
_HEAD_SIZE = 200_000
_LONG_WKT = re.compile(r"\([-+.\d\s,eE()]{200,}+")
# What pandas writes above an index and four columns that have no names.
_PANDAS_HEADER = ["", "0", "1", "2", "3"]

Row: TypeAlias = tuple[int, list[str]]


@dataclass(frozen=True)
class Layout:
    separator: str
    header: list[str]  # numbers from 1, where the table has none
    start: int  # the index of the first line after the header
    roles: Roles


def find_layout(lines: Sequence[str], name: str, wanted: dict[str, str] | None) -> Layout | None:
    """None for a file with nothing but comments. `wanted` is what --columns asks for."""
    filled = (index for index, line in enumerate(lines) if line.strip(" \t,;|"))
    head = list(islice(filled, HEAD_LINES))
    if all(_is_comment(lines[index]) for index in head) and len(head) < HEAD_LINES:
        return None
    trials = {separator: list(_rows(lines, head, separator)) for separator in SEPARATORS}

    unconfirmed = None
    if wanted is None or not all(map(is_position, wanted.values())):
        for layout, below in _headed(lines, head, trials, wanted):
            if any(_fits(cells, layout.roles) for _, cells in below):
                return layout
            if not _is_comment(lines[layout.start - 1]):
                unconfirmed = unconfirmed or layout

    bare = _first_data(lines, trials)
    if bare is None:
        if unconfirmed:
            return unconfirmed
        rows = [row for rows in trials.values() for row in rows if not _is_comment(lines[row[0]])]
        index, cells = min(rows, key=lambda row: (row[0], -len(row[1])), default=(0, []))
        raise error_at(name, index + 1, _unknown(cells, wanted))
    separator, (start, cells), above = bare
    if cells == _PANDAS_HEADER:
        above = start, cells
        if not wanted:
            return Layout(separator, cells, start + 1, Roles((1, 2, 3, 4)))
    header = above[1] if above else [str(column + 1) for column in range(len(cells))]
    start = above[0] + 1 if above else start
    roles = by_option(header, wanted) if wanted else _by_content(cells, bool(above))
    if roles:
        if cells == _PANDAS_HEADER[1:] and not above and not wanted:
            doubt = "was read as a segment; if it is a header, as pandas writes it, remove it"
            warn(f"{name}, line {start + 1}: 0,1,2,3 {doubt}")
        return Layout(separator, header, start, roles)
    if unconfirmed:
        return unconfirmed
    if above or wanted:
        raise error_at(name, start + (not above), _unknown(header, wanted))
    cause = f"there is no header, and it is unclear what these {len(cells)} columns hold; {HOW}"
    raise error_at(name, start + 1, f"{cause}, by position from 1")


def _rows(lines: Sequence[str], head: list[int], separator: str) -> Iterator[Row]:
    """Line by line, so that a stray quote in a title swallows nothing."""
    room = _HEAD_SIZE
    for index in head:
        if room <= 0:
            return
        line = _LONG_WKT.sub(_abridge, lines[index])[:_HEAD_SIZE]
        room -= len(line)
        for ending in ("", '"'):
            with suppress(UnclosedQuote):
                yield from [(index, cells) for _, cells in split_rows([line + ending], separator)]
                break


def _abridge(coordinates: re.Match[str]) -> str:
    _, bracket, after = coordinates[0].rpartition(")")
    return f"(0 0){after}" if bracket else coordinates[0]


def _headed(
    lines: Sequence[str],
    head: list[int],
    trials: dict[str, list[Row]],
    wanted: dict[str, str] | None,
) -> Iterator[tuple[Layout, list[Row]]]:
    """Each line that could be the header, with the rows below it. Comments come last."""
    for index in sorted(head, key=lambda index: (_is_comment(lines[index]), index)):
        for separator, rows in trials.items():
            header = next((cells for at, cells in rows if at == index), None)
            if not header or any(map(is_wkt, header)):
                continue
            header = [header[0].lstrip("# "), *header[1:]]
            if separator == SPACES and not header[0]:
                del header[0]
            below = [row for row in rows if row[0] > index]
            if _is_title(header, separator, below):
                continue
            for roles in [by_option(header, wanted)] if wanted else by_name(header):
                if roles:
                    yield Layout(separator, header, index + 1, roles), below


def _is_title(header: list[str], separator: str, below: list[Row]) -> bool:
    """Words with spaces between them are a header only above rows of as many cells."""
    widths = {len(cells) for _, cells in below}
    return separator == SPACES and bool(below) and len(header) not in widths


def _fits(cells: list[str], roles: Roles) -> bool:
    if max(roles.needed) >= len(cells):
        return False
    if roles.geometry is not None:
        return is_wkt(cells[roles.geometry]) or is_wkb(cells[roles.geometry])
    return all(is_decimal(cells[column]) for column in roles.coordinates)


def _first_data(
    lines: Sequence[str], trials: dict[str, list[Row]]
) -> tuple[str, Row, Row | None] | None:
    """The separator, the first row that looks like data, and the header above it if any."""
    found = []
    for separator, all_rows in trials.items():
        rows = [row for row in all_rows if not _is_comment(lines[row[0]])]
        for place, (index, cells) in enumerate(rows):
            numbers = sum(map(_is_numeric, cells))
            has_wkt = any(is_wkt(cell) and cell.upper().endswith((")", "EMPTY")) for cell in cells)
            most = 2 * numbers > sum(map(bool, cells))
            if has_wkt or numbers >= 4 or (numbers >= 2 and most):
                above = rows[place - 1] if place else None
                if above and (len(above[1]) != len(cells) or sum(map(bool, above[1])) < 2):
                    above = None
                is_mixed = numbers < len(cells)
                rank = (index, not has_wkt, -numbers, is_mixed, separator == SPACES, -len(cells))
                found.append((rank, (separator, (index, cells), above)))
                break
    return min(found, key=lambda item: item[0])[1] if found else None


def _by_content(cells: list[str], has_header: bool) -> Roles | None:
    for column, cell in enumerate(cells):
        if is_wkt(cell):
            return Roles(geometry=column)
    filled = [column for column, cell in enumerate(cells) if cell]
    numeric = [column for column in filled if _is_numeric(cells[column])]
    columns = filled if len(filled) == 4 and _is_numeric(cells[filled[0]]) else numeric
    # Under names that are not known, four numbers might as well be x, y, width and height.
    return Roles(tuple(columns)) if len(columns) == 4 and not has_header else None


def _is_numeric(cell: str) -> bool:
    return is_decimal(cell) or is_number(cell)


def _is_comment(line: str) -> bool:
    return line.lstrip(' \t"').startswith("#")


def _unknown(header: list[str], wanted: dict[str, str] | None) -> str:
    listed = ", ".join(map(quoted, header[:12])) + (", …" if len(header) > 12 else "")
    if wanted is None and re.fullmatch(r"(\S)\1{3,}", header[0] if len(header) == 1 else ""):
        return f"{listed} is no table's header; if this is a maze, draw its blocks with #"
    if wanted is None:
        return f"cannot tell which of the columns ({listed}) hold the geometry; {HOW}"
    missing = (name for name in wanted.values() if not by_option(header, {"x": name}))
    return f"--columns: there is no column {quoted(next(missing, ''))}; the table has {listed}"
