"""A table as text: its separator, its header, and which of its lines are rows.

The csv module is not used: its limit on a cell is too low for a geometry, and can be raised only
for the whole process. It also lets a stray quote take in the following rows without a word.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce
from itertools import islice, takewhile
from statistics import multimode
from typing import Any

import numpy as np

from sweep.model.arrays import Ints, Values
from sweep.model.errors import InputError, error_at
from sweep.model.features import Deferred, Features, Source
from sweep.model.messages import counted
from sweep.model.numbers import WHOLE_LIMIT
from sweep.reading.formats import column_roles
from sweep.reading.formats.column_roles import Roles, Wanted, is_geometry
from sweep.reading.formats.table import TableOptions, errors_in, find_features
from sweep.reading.formats.text import (
    FOOTER,
    MISSING,
    PUNCTUATION,
    SHEET_ERROR,
    WKT,
    Notes,
    by_line,
    holds_data,
    is_comment,
    is_decimal,
    is_value,
    listed_numbers,
    quoted,
    refuse_long_numbers,
    to_numbers,
)

SEPARATORS = ("\t", ";", ",", "|", "│")
SPACES, POINTS = " ", "()"  # any white space; whatever is put around and between two points

_LINE = re.compile(r"(?m)^.*")
# The apostrophe that keeps a spreadsheet from taking a cell for a formula.
_GUARD = re.compile(r"(?<![^\0])'(?='*+\s*+[=+\-@])")


@dataclass(frozen=True)
class Layout:
    separator: str
    header: list[str]  # numbers from 1, where the table has none
    start: int  # the index of the first line after the titles and the header
    roles: Roles
    has_header: bool = True


def read_csv(
    text: str,
    name: str,
    columns: str | Sequence[str | int] | None,
    time_format: str | None,
    tolerance: float | None,
) -> Features:
    head = _Head(text, name, column_roles.split_option(columns))
    if not head.data and all(is_comment(line) or _is_empty(line) for line in text.split("\n")):
        return Features.of_rows(np.empty((0, 4)), Source(np.empty(0, np.int64), name))
    layout, notes = head.layout(), Notes(name)
    if layout.roles.geometry is None:
        refuse_long_numbers(text, by_line(name))
    above = [line[0] for line in islice(_LINE.finditer(text), layout.start)]
    _note_titles(above[: layout.start - layout.has_header], layout, name, notes)
    start = sum(map(len, above)) + len(above)
    lines, cells = _regular_columns(text, start, layout) or _any_columns(
        text[start:], layout, name, notes
    )
    stored = dict(zip(_headings(layout.header), cells, strict=True))
    table = Source(
        lines,
        name,
        Deferred(stored, _unpacked),
        skipped=notes.skipped(),
        unread=notes.unread(len(lines)),
    )
    del cells
    # Spreadsheets write semicolons just where the comma is the decimal mark.
    options = TableOptions(columns, time_format, tolerance, decimal_comma=layout.separator == ";")
    features = find_features(table, errors_in(name, "line", lines), options, roles=layout.roles)
    # With no header, as from psql -At, a first column that never repeats is an id.
    is_keyed = not layout.has_header and layout.roles.geometry
    if is_keyed and len({*(ids := table.attributes["1"])} - {None}) == len(lines):
        return replace(features, source=replace(features.source, labels=np.asarray(ids)))
    return features


def _headings(header: list[str]) -> list[str]:
    """A column with no name of its own gains its number."""
    headings: dict[str, None] = {}
    for number, heading in enumerate(header, 1):
        heading = _GUARD.sub("", heading)
        while not heading or heading in headings:
            heading = f"{heading}_{number}".lstrip("_")
        headings[heading] = None
    return [*headings]


def _unpacked(column: Any) -> Values:
    """Text is kept as one string with a NUL between its cells, in a fraction of their memory."""
    if not isinstance(column, str):
        return np.asarray(column)
    texts = (_GUARD.sub("", column) if "'" in column else column).split("\0")
    cells = np.fromiter(map(str.strip, texts), object, len(texts))
    cells[~cells.astype(bool)] = None
    return cells


# ---- Lines as cells

# Above, below and between the rows in Markdown, and in what a database's shell prints.
_RULE = re.compile(r"\s*+[─-╿][\s─-╿]*+|[\s|+:]*+[-=][\s|+:]*+[-=][-=\s|+:]*+")
_EMPTY = re.compile(r'[\s,;|"]*+')
_NUMBER = r"[-+−]?[\d.]++(?:[eE][-+]?\d++)?"
# In a line with single spaces: both points have the same mark between their numbers.
_TWO_POINTS = re.compile(rf"\d\.? ?([,; ]) ?{_NUMBER}([^\d.]+?){_NUMBER} ?\1 ?{_NUMBER}")
_LONE_BRACKET = re.compile(r"^[^(\[{]*?[)\]}]|[(\[{][^()\[\]{}]*+$")
# Balanced, as deep as a multipolygon in a few collections.
_BRACKETS = reduce(lambda inner, _: rf"\((?:[^()]++|{inner})*+\)", range(5), r"\([^()]*+\)")
_END_COMMENT = re.compile(r"(?<=[\d)\]])\s++#\s.*")


def _is_empty(line: str) -> bool:
    return _EMPTY.fullmatch(line) is not None or _RULE.fullmatch(line) is not None


def split_cells(line: str, separator: str) -> tuple[list[str], bool]:
    """The trimmed cells, and whether their quotes are in order.

    They are if each is closed, and no text follows the closing quote of a cell of several lines.
    """
    if separator in (SPACES, POINTS) and "# " in line and '"' not in line:
        line = _END_COMMENT.sub(lambda found: found[0] if holds_data(found[0]) else "", line)
    if separator == POINTS:
        words = PUNCTUATION.split(line) if _may_be_points(line) else [line.strip()]
        return list(filter(None, words)), True
    cells: list[str] = []
    is_sound = True
    special = '"' in line or "(" in line or "EMPTY" in line
    pieces = _unsplit_cell(separator).split(separator + line) if special else [separator + line]
    # Each run of plain cells is followed by the four groups of one that is not plain.
    for at in range(0, len(pieces), 5):
        cells += pieces[at].split() if separator == SPACES else pieces[at].split(separator)[1:]
        if at + 1 < len(pieces):
            quoted, closing, wkt, rest = pieces[at + 1 : at + 5]
            cells.append((wkt or quoted.replace('""', '"')) + rest)
            is_sound &= bool(wkt or (closing and not (rest.strip() and "\n" in quoted)))
    return list(map(str.strip, cells)), is_sound


def _may_be_points(line: str) -> bool:
    """Whether this is two points or their header, and no damaged row such as "0;0;4,5;x"."""
    found = _TWO_POINTS.search(" ".join(line.split()))
    if found and found.groups() != (";", ",") and not _LONE_BRACKET.search(line):
        return True
    return not holds_data(line)


@cache
def _unsplit_cell(separator: str) -> re.Pattern[str]:
    """A cell that may hold the separator: one in quotes, or WKT that was typed without them."""
    mark = r"\s" if separator == SPACES else re.escape(separator)
    start = mark if separator == SPACES else f"{mark} *+"
    return re.compile(
        rf'{start}(?:"((?:[^"]++|"")*+)("?)|({WKT}(?:EMPTY|{_BRACKETS})))([^{mark}]*)'
    )


def split_rows(lines: Sequence[str], separator: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that holds something, with the number of its first line."""
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        cells, is_sound = split_cells(line, separator)
        if not is_sound:
            parts, quotes = [line], 1
            while quotes % 2 and (following := next(numbered, None)):
                parts.append(following[1])
                quotes += following[1].count('"')
            cells, is_sound = split_cells("\n".join(parts), separator)
            if not is_sound or quotes % 2 or _are_rows(parts, cells, separator):
                cause = 'a quote (") is opened and never closed in its row; remove it, or close it'
                raise error_at(name, number, cause)
        if any(cells):
            yield number, cells


def _are_rows(parts: list[str], cells: list[str], separator: str) -> bool:
    """Whether two lines of one row would each be a row, but for a pair of stray quotes."""
    if any("\n" in cell and re.match(WKT, cell) for cell in cells):
        return False
    rows = (split_cells(part.replace('"', ""), separator)[0] for part in filter(holds_data, parts))
    return sum(len(row) >= max(len(cells) - 1, 2) for row in rows) > 1


# ---- The layout: which separator, header and columns fit most of the first rows

# The header must be among the first so many lines that hold something, and characters.
_HEAD_LINES, _HEAD_SIZE = 200, 200_000
_COORDINATES = re.compile(r"\([-+.\d\s,eE()]{200,}+|(?:[0-9A-Fa-f]{2}){32,}+")
_TWO_WAYS = re.compile(r"(?<![\d.])\d++,\d++[\s;]++[-+−]?\d++,\d++(?!\.)")
# What pandas writes above columns that have no names.
_PANDAS_FRAME, _PANDAS_SERIES = ["", "0", "1", "2", "3"], (["", "0"], ["0"])
# It starts and ends with a number, has something else between them, and is no date.
_SEVERAL_NUMBERS = re.compile(r"(?!\d{4}-\d\d-\d\d)[-+−]?\.?\d.+[\d.]")
_FORMATS = "WKT, GeoJSON, tables, GIS files, OpenStreetMap, Parquet, SVG, DXF and mazes"


def _first_lines(text: str) -> dict[int, str]:
    """Those that choose the layout, by their index, with long geometries abridged."""
    head: dict[int, str] = {}
    remaining = _HEAD_SIZE
    for at, found in enumerate(_LINE.finditer(text)):
        if remaining <= 0 or len(head) == _HEAD_LINES:
            break
        if not _is_empty(line := found[0]):
            head[at] = _COORDINATES.sub(_abridged, line)[:_HEAD_SIZE] if len(line) > 500 else line
            remaining -= len(head[at])
    return head


def _abridged(found: re.Match[str]) -> str:
    _, bracket, after = found[0].rpartition(")")
    return f"(0 0){after}" if bracket else found[0][:64]  # hexadecimal WKB has no brackets


class _Head:
    def __init__(self, text: str, name: str, wanted: Wanted | None) -> None:
        lines = _first_lines(text)
        self._lines, self._name, self._wanted = lines, name, wanted
        data = [at for at, line in lines.items() if holds_data(line)]
        # Lines that start with # count as data only if no other line does, as with ids like #12.
        plain = [at for at in data if not is_comment(lines[at])]
        self.data = plain or [at for at in data if not lines[at].lstrip().startswith("# ")]
        self._marks = [mark for mark in SEPARATORS if mark in "".join(lines.values())] or [","]
        self._without_rows: list[Layout] = []  # headers with no row that fits them
        self._split = cache(lambda mark: {at: split_cells(lines[at], mark)[0] for at in lines})

    def layout(self) -> Layout:
        by_position = self._wanted and all(map(column_roles.is_position, self._wanted.values()))
        for ways in [self._unnamed] if by_position else [self._named, self._unnamed]:
            # A looser way to split the lines is tried only where the stricter ones fit no row.
            for separators in (self._marks, [SPACES], [POINTS]):
                if layout := self._best([found for mark in separators for found in ways(mark)]):
                    return layout
            # If a header lists the coordinates in another order, such as x1,x2,y1,y2, keep it even
            # though no row fits. Taken for a title, it would let the rows be read in a wrong order.
            if shuffled := [layout for layout in self._without_rows if layout.roles.is_shuffled]:
                return shuffled[0]
        if self._without_rows:
            return max(self._without_rows, key=lambda layout: len(layout.header))
        raise self._unclear()

    def _named(self, separator: str) -> Iterator[Layout]:
        """The layouts that some line gives by naming the columns."""
        rows = self._split(separator)
        # A header may hold numbers, such as years, so the first 20 lines of data are tried too.
        for at in sorted(rows.keys() - self.data[20:]):
            header = _header_of(rows[at], separator)
            below = [row for place, row in rows.items() if place > at]
            is_plain = not is_comment(self._lines[at])
            # Words with spaces between them are a header only above rows of as many cells.
            widths = {len(row) for row in below} or {len(header)}
            is_title = separator not in SEPARATORS and len(header) not in widths
            for roles in column_roles.by_header(header, self._wanted):
                layout = Layout(separator, header, at + 1, roles)
                if not is_title and any(map(roles.fit, below)):
                    yield layout
                    break
                if roles.is_shuffled or (is_plain and not is_title and separator != POINTS):
                    self._without_rows.append(layout)

    def _unnamed(self, separator: str) -> Iterator[Layout]:
        """The layouts that the rows give by what they hold, or that positions give."""
        rows, wanted = self._split(separator), self._wanted
        sample = [rows[at] for at in self.data] or [*rows.values()]
        if sample[0] == _PANDAS_FRAME:
            for roles in (
                column_roles.by_header(_PANDAS_FRAME, wanted) if wanted else [Roles((1, 2, 3, 4))]
            ):
                yield Layout(separator, _PANDAS_FRAME, self.data[0] + 1, roles)
            return
        widths = list(map(len, sample))
        are_four_words = all(len(self._split(SPACES)[at]) == 4 for at in self.data)
        if separator == "\t" and len({*widths}) > 1 and are_four_words and not wanted:
            return  # The tabs only align the numbers.
        usual = max(multimode(widths))
        sample = [cells for cells in sample if len(cells) >= usual]
        numbered = [str(column + 1) for column in range(max(widths))]
        for roles in column_roles.by_header(numbered, wanted) if wanted else _by_content(sample):
            fitting = [len(cells) for cells in rows.values() if roles.fit(cells)]
            if not fitting or 2 * sum(_cuts_across(roles, row) for row in sample) >= len(sample):
                continue
            start = next(at for at in rows if self._is_row(at, rows[at], roles))
            above = self._header_above(start, separator, max(usual, min(fitting)))
            if above is None:
                # A row may have more cells than the others only if the extra cells hold no data.
                end = max(roles.needed) + 1
                longer = [len(row) for row in sample if not any(map(holds_data, row[end:]))]
                header = numbered[: max([min(fitting), *longer])]
                yield Layout(separator, header, start, roles, has_header=False)
            # Under names that are not known, four numbers might be x, y, width and height.
            elif wanted or roles.geometry is not None:
                yield Layout(separator, rows[above], above + 1, roles)
            elif not self._without_rows:
                raise self._unclear()

    def _is_row(self, at: int, cells: list[str], roles: Roles) -> bool:
        """A damaged first row must be refused as a row, and not skipped as a title."""
        if at not in self.data:
            return roles.fit(cells)
        spare = bool(roles.coordinates or (roles.geometry and any(cells[:1])))
        return roles.fit(cells, spare=spare) or holds_data(self._lines[at], amid_words=False)

    def _header_above(self, row: int, separator: str, width: int) -> int | None:
        rows = self._split(separator)
        at = max((at for at in rows if at < row and not is_comment(self._lines[at])), default=None)
        if at is None or len(rows[at]) != width:
            return None
        words = list(filter(None, rows[at]))
        is_worded = 2 * len(words) > max(width, 2) and not any(map(is_value, words))
        return at if (is_worded and at not in self.data) or rows[at] in _PANDAS_SERIES else None

    def _read(self, layout: Layout) -> list[list[str]]:
        """The geometry's cells in the rows that fit."""
        rows, roles = self._split(layout.separator), layout.roles
        fitting = (cells for at, cells in rows.items() if at >= layout.start and roles.fit(cells))
        return [[cells[column] for column in roles.needed] for cells in fitting]

    def _best(self, candidates: list[Layout]) -> Layout | None:
        # Of layouts that rank alike, prefer the one with the longest cells. Splitting at ";"
        # would cut "SRID=4326;" off a geometry.
        ranked = [
            (
                (
                    len(read),
                    len(one.header) > 1,
                    not is_comment(self._lines.get(one.start - 1, "")),
                    one.start,
                ),
                read,
                one,
            )
            for one in candidates
            if (read := self._read(one))
        ]
        if not ranked:
            return None
        top, cells, best = max(ranked, key=lambda each: (each[0], len(str(each[1]))))
        for rank, read, rival in ranked if best.roles.coordinates else ():
            if rank == top and read != cells:
                cause = f"the cells may be split at {best.separator!r} or at {rival.separator!r}"
                raise error_at(self._name, best.start + 1, f"{cause}; put quotes around the text")
        if not self._wanted:
            self._refuse_ambiguous(best)
        return best

    def _refuse_ambiguous(self, best: Layout) -> None:
        data = (line for at, line in self._lines.items() if at in self.data and at >= best.start)
        if best.separator == POINTS and not best.has_header and all(map(_TWO_WAYS.search, data)):
            cause = "this may be two points (--columns 1,2,3,4) or two numbers with decimal commas"
            raise error_at(self._name, best.start + 1, f"{cause} (--columns 1,2)")
        rows = self._split(best.separator)
        if rows.get(best.start) == _PANDAS_FRAME[1:] and not best.has_header and len(rows) > 1:
            cause = "0,1,2,3 may be the header that pandas writes; if so, remove it"
            raise error_at(self._name, best.start + 1, f"{cause}; if not, add --columns 1,2,3,4")
        full = [
            row for at, row in rows.items() if at >= best.start and len(row) >= len(best.header)
        ]
        column_roles.refuse_rivals(self._name, best.header, full, best.roles)

    def _unclear(self) -> InputError:
        """Why no layout fits, as seen with the separator that finds most numbers."""
        last = max(self.data, default=min(self._lines, key=lambda at: is_comment(self._lines[at])))
        ways = {
            mark: [*filter(None, self._split(mark)[last])]
            for mark in (*self._marks, SPACES, POINTS)
        }
        shares = {mark: sum(map(is_decimal, row)) / (len(row) + 0.5) for mark, row in ways.items()}
        separator = max(shares, key=shares.__getitem__)
        rows, width = self._split(separator), len(self._split(separator)[last])
        first = next((at for at in self.data if len(rows[at]) == width), last)
        at = self._header_above(first, separator, width) if self.data else last
        header = [str(n + 1) for n in range(width)] if at is None else rows[at]
        is_regular = 2 * sum(len(row) == width for row in rows.values()) >= len(rows)
        has_cells = separator in SEPARATORS and len(ways[separator]) > 1 and is_regular
        if not (self._wanted or has_cells or shares[separator] > 0.5):
            cause = f"this is no table, nor another format that is read: {_FORMATS}"
            return error_at(self._name, None, cause)
        if at is None and not self._wanted:
            held = "this column holds" if width == 1 else f"these {width} columns hold"
            cause = f"there is no header, and it is unclear what {held}; {column_roles.HOW}"
            return error_at(self._name, first + 1, f"{cause}, by position from 1")
        cause = column_roles.why_no_roles(header, self._wanted)
        return error_at(self._name, (first if at is None else at) + 1, cause)


def _by_content(rows: list[list[str]]) -> list[Roles]:
    """With no names to go by: the first column of geometries, or just four of mostly numbers."""
    if found := column_roles.geometry_columns(rows):
        return [Roles(geometry=found[0])]
    columns = enumerate(zip(*rows, strict=False))
    numeric = tuple(at for at, cells in columns if 2 * sum(map(is_decimal, cells)) >= len(cells))
    # In "[1 2 3 4 5 6]" the brackets hide two more numbers.
    is_open = all(re.fullmatch(r"[(\[{][-+(\[{\s\d.e]*", "".join(row[:1])) for row in rows)
    if len(numeric) != 4 or is_open:
        return []
    # In "2,0,1:2,4,1" the middle cell holds the end of one point and the start of the next.
    between = (cell for row in rows for cell in row[numeric[0] : numeric[-1]])
    if any(_SEVERAL_NUMBERS.fullmatch(cell) and not is_value(cell) for cell in between):
        return []
    return [Roles(numeric)]


def _cuts_across(roles: Roles, cells: list[str]) -> bool:
    """Whether a cell between the coordinates holds pieces of them, as "0 -> 4" does."""
    between = cells[min(roles.needed) : max(roles.needed)]
    return any(holds_data(cell) and not is_value(cell) for cell in between)


def _header_of(cells: list[str], separator: str) -> list[str]:
    """The names in a line, which may be a comment, and may set units apart as in "x (m)"."""
    names = [cell.lstrip("# ") for cell in cells[:1]] + cells[1:]
    if separator in SEPARATORS:
        return names
    return [name for name in names if not re.fullmatch(r"|\(\w*\)|\[\w*\]", name)]


# ---- The rows. Each line is read, or holds no data, or the file is refused.

_BLOCK = 1 << 18  # characters that are split together
_COMMENT = re.compile(r'(?m)^[ \t"]*+#')
_TOTAL = re.compile(r"(?i)(grand |sub)?(totals?|sum|summe|gesamt):?")


def _note_titles(lines: list[str], layout: Layout, name: str, notes: Notes) -> None:
    for number, line in enumerate(lines, 1):
        cells = split_cells(line, layout.separator)[0]
        if layout.roles.fit(cells) and not is_comment(line):
            raise error_at(name, number, "this row stands above the header; move it below")
        if layout.has_header:
            is_odd = bool(layout.roles.coordinates) and layout.roles.fit(cells, spare=True)
            is_odd &= holds_data(line)
        else:  # This line may be a damaged header or a damaged first row.
            cells = (
                cells if layout.separator in SEPARATORS else cells[: min(layout.roles.needed) + 1]
            )
            is_odd = any(map(is_value, cells)) or sum(cell.isidentifier() for cell in cells) > 2
            is_odd |= holds_data(line.partition(" # ")[0])
        if not _is_empty(line):
            is_remark = is_comment(line) and not SHEET_ERROR.search(line)
            notes.add(number, line, may_be_data=is_odd and not is_remark)


def _regular_columns(text: str, start: int, layout: Layout) -> tuple[Ints, list[Any]] | None:
    """As `_any_columns`, but many times as fast, if each line from `start` on is a plain row."""
    if layout.separator in (POINTS, "│") or ("#" in text and _COMMENT.search(text, start)):
        return None
    at, end = start, len(text) - text.endswith("\n")
    last = split_cells(text[text.rfind("\n", 0, end) + 1 :], layout.separator)[0]
    if at < end and layout.roles.fit(last) and last[0] and not any(map(_TOTAL.fullmatch, last)):
        blocks = []
        while at < end:
            stop = text.find("\n", at + _BLOCK, end) % (end + 1)
            blocks.append(_block_columns(f"{text[at:stop]}\n".encode(errors="replace"), layout))
            at = stop + 1 if blocks[-1] else end
        if blocks[-1]:
            columns = [
                "\0".join(pieces) if isinstance(pieces[0], str) else np.concatenate(pieces)
                for pieces in zip(*blocks, strict=True)
            ]
            return np.arange(len(columns[layout.roles.needed[0]])) + layout.start + 1, columns
    # Try once more, without empty lines and without the spaces that align columns.
    lines = text[start:end].split("\n")
    if layout.separator == SPACES and '"' not in text:
        lines = list(map(" ".join, map(str.split, lines)))
    tidied = "\n".join(filter(None, lines))
    if tidied != text[start:end] and (found := _regular_columns(tidied, 0, layout)):
        return np.flatnonzero(list(map(bool, lines))) + layout.start + 1, found[1]
    return None


def _block_columns(block: bytes, layout: Layout) -> list[Any]:
    """The columns of some whole lines, or none if a line is no plain and full row."""
    width, roles, data = len(layout.header), layout.roles, np.frombuffer(block, np.uint8).copy()
    ends = np.flatnonzero((data == ord(layout.separator)) | (data == ord("\n")))
    outer_quotes = np.empty(0, np.int64)
    if b'"' in block:
        quotes = np.flatnonzero(data == ord('"'))
        is_quoted = np.searchsorted(quotes, ends) % 2 == 1
        # Quotes stand around whole cells of one line, and are doubled inside them.
        before, after = data[quotes[0::2] - 1], data[quotes[1::2] + 1]
        is_sound = np.isin(np.append(before, after), [*f'{layout.separator}"\n'.encode()]).all()
        if not is_sound or (data[ends[is_quoted]] == ord("\n")).any():
            return []
        ends, outer_quotes = (
            ends[~is_quoted],
            np.append(quotes[0::2][before != ord('"')], quotes[1::2]),
        )
    ends_line = data[ends] == ord("\n")
    if ends_line.sum() * width != len(ends) or not ends_line[width - 1 :: width].all():
        return []
    is_numeric = len(set(roles.coordinates)) == width
    data[ends] = ord(",") if is_numeric else 0
    block = (np.delete(data, outer_quotes) if len(outer_quotes) else data)[:-1].tobytes()
    rows = len(ends) // width
    columns: list[Any] = []
    try:
        if is_numeric:
            columns += [*listed_numbers(block).reshape(rows, width).T]
        cells = [] if is_numeric else block.decode().split("\0")
        for at in range(len(columns), width):
            if at in roles.coordinates:
                columns.append(listed_numbers(",".join(cells[at::width]).encode()).reshape(rows))
            elif at == roles.geometry:
                columns.append(np.fromiter(cells[at::width], object, rows))
            else:
                columns.append("\0".join(cells[at::width]))
    except ValueError:
        return []
    if roles.geometry is None:
        return columns if all(abs(columns[at]).max() < WHOLE_LIMIT for at in roles.needed) else []
    # A repeated header, a row of units or an empty row is among those that end in no bracket.
    lasts, geometries = ends[roles.geometry :: width] - 1, columns[roles.geometry]
    for row in np.flatnonzero(data[lasts - (data[lasts] == ord('"'))] != ord(")")).tolist():
        cell = geometries[row] = geometries[row].strip()
        is_whole = is_geometry(cell) and cell.count("(") == cell.count(")")
        if not (
            is_whole
            or (cell in MISSING and "".join(cells[row * width : (row + 1) * width]).strip())
        ):
            return []
    return columns


def _any_columns(text: str, layout: Layout, name: str, notes: Notes) -> tuple[Ints, list[Any]]:
    """The line where each row starts, and the columns, as `_unpacked` takes them."""
    lines, width, roles = text.split("\n"), len(layout.header), layout.roles
    # Short rows are padded to the header's width, so a huge header could exhaust the memory.
    if sum(map(bool, lines)) * width > 10 * len(text) + 1_000_000:
        cause = f"the header has {width:,} columns, but its rows are far shorter"
        raise error_at(name, layout.start, cause)
    rows = _rows([""] * layout.start + lines, layout, name, notes)
    # A cell too few or too many shifts the next column's number or geometry into the place.
    after, usual = max(roles.needed) + 1, None
    if any(roles.suits(cells[after]) for cells in rows.values() if after < len(cells)):
        usual = max(multimode(map(len, rows.values())), key=lambda count: count == width)
    for line, cells in rows.items():
        cause = f"this row has {counted(len(cells), 'cell')}, but the table has {width} columns"
        if len(cells) > width and any(cells[width:]):
            hint = "a decimal comma or a comma" if layout.separator == "," else "the separator"
            raise error_at(name, line, f"{cause}; put quotes around a cell that holds {hint}")
        if len(cells) <= min(roles.needed) or (
            usual not in (None, len(cells)) and roles.fit(cells)
        ):
            raise error_at(name, line, f"{cause}; give every row all of its cells")
    if rows and roles.coordinates and _ends_with_totals(rows, layout, name):
        notes.add(rows.popitem()[0], "", "total")
    padded = (cells + [""] * (width - len(cells)) for cells in rows.values())
    columns = ["\0".join(cells) for cells in islice(zip(*padded, strict=False), width)]
    return np.array([*rows], np.int64), columns or [np.empty(0, object)] * width


def _rows(lines: list[str], layout: Layout, name: str, notes: Notes) -> dict[int, list[str]]:
    """By their lines, and without comments, rules, units and captions."""
    for at, text in enumerate(lines):
        if _RULE.fullmatch(text):
            lines[at] = ""
        elif is_comment(text):
            is_row = _is_row(text, layout)
            # In "# 4,0,0,1,1" the first cell may be an id, or the row may be commented out.
            if not is_row or (layout.roles.needed[0] and text.lstrip(' "').startswith("# ")):
                notes.add(at + 1, text, may_be_data=is_row)
                lines[at] = ""
    # Files that were joined end to end repeat their header.
    header = layout.header if layout.has_header else None
    rows = {at: cells for at, cells in split_rows(lines, layout.separator, name) if cells != header}
    units = [line for line in islice(rows, 1) if _are_units(rows[line], layout)]
    captions = takewhile(lambda line: _is_caption(rows[line], layout), reversed(rows))
    for line in {*units, *captions}:
        notes.add(line, " ".join(filter(None, rows.pop(line))), "caption")
    return rows


def _ends_with_totals(rows: dict[int, list[str]], layout: Layout, name: str) -> bool:
    """A spreadsheet's last row may add up its columns."""
    line, last = next(reversed(rows.items()))
    coordinates = layout.roles.coordinates
    label = next((cell for at, cell in enumerate(last) if cell and at not in coordinates), "")
    is_unnamed = not last[0] and len(rows) > 3 and len(coordinates) == 4
    if not _TOTAL.fullmatch(label) and not (
        is_unnamed and all(row[0] for row in [*rows.values()][:-1])
    ):
        return False
    cells = ["".join(row[at : at + 1]) or "0" for row in rows.values() for at in coordinates]
    try:
        numbers = to_numbers(cells, layout.separator == ";", by_line(name))[1].reshape(
            len(rows), -1
        )
    except InputError:
        return False  # The cell is named when the coordinates are read.
    with np.errstate(all="ignore"):
        # A spreadsheet adds in floats, and shows about ten digits.
        is_sum = (abs(numbers[:-1].sum(0) - numbers[-1]) <= 1e-9 * abs(numbers).sum(0)).all()
    if not _TOTAL.fullmatch(label):
        if is_sum:
            raise error_at(name, line, "this row is the sum of those above; name it, or remove it")
        return False
    if not is_sum and numbers[-1].any():
        cause = f"{quoted(label)} is not the sum of the rows above; remove it, or rename it"
        raise error_at(name, line, cause)
    return True


def _are_units(cells: list[str], layout: Layout) -> bool:
    """Words such as m or int32, where each coordinate should be."""
    words = (cells[column] for column in layout.roles.coordinates if column < len(cells))
    units = [w for w in words if re.match(r"[(\[]?[^\W\d]|°|-$", w) and not is_value(w)]
    return len(units) == len(layout.roles.needed)


def _is_caption(cells: list[str], layout: Layout) -> bool:
    words, width = list(filter(None, cells)), len(layout.header)
    is_text = len(words) == 1 or (layout.separator == SPACES and not any(map(is_value, words)))
    # A name beside empty coordinates is a feature, and keeps its place.
    is_feature = len(cells) >= width and (width == 1 or cells[layout.roles.needed[0]] in MISSING)
    text = " ".join(words)
    return bool(FOOTER.fullmatch(text)) or (is_text and not is_feature and not holds_data(text))


def _is_row(comment: str, layout: Layout) -> bool:
    """A line that starts with # is a row under an id such as #12, or with a spreadsheet's error."""
    cells, bare = (split_cells(c, layout.separator)[0] for c in (comment, comment.lstrip("# \t")))
    if layout.roles.fit(cells) or SHEET_ERROR.match(cells[0]):
        return True
    is_like_row = len(cells) == len(layout.header) > 1 and cells[0][1:2].strip()
    has_data = holds_data(comment) or bool(bare and bare[0].isdigit())
    return bool(is_like_row) and has_data and not layout.roles.fit(bare)
