"""A table as text: its separator, its header, and which of its lines are rows.

The csv module is not used: its limit on a cell is too low for a geometry, and can be raised only
for the whole process. It also lets a stray quote take in the following rows without a word.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, reduce
from itertools import islice, takewhile
from statistics import mode, multimode
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from sweep.model.arrays import Ints, Values
from sweep.model.errors import InputError, error_at
from sweep.model.features import Deferred, Features, Skipped, Source
from sweep.model.messages import counted
from sweep.model.numbers import WHOLE_LIMIT
from sweep.reading.formats import column_roles
from sweep.reading.formats.column_roles import Columns, Roles, Wanted, is_geometry
from sweep.reading.formats.table import TableOptions, errors_in, find_features
from sweep.reading.formats.text import (
    HEX_WKB,
    MISSING,
    PUNCTUATION,
    SHEET_ERROR,
    WKT,
    by_line,
    is_decimal,
    is_number,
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
# In its box, DuckDB prints the columns' types below their names. One may be "geometry".
_DUCKDB_TYPES = re.compile(r"((?:.*+\n){0,9}?┌.*+\n│.*+\n)│.*+(?=\n├)")
# The number of rows, above them or as a database's shell prints it below.
_COUNT = re.compile(r"\s*+(\d++)[\s,;]*+|[(\[]?(\d++) rows?\b[\w\s().\]]*+")

# Some lines, and the cells of each, by their index or number.
_Lines: TypeAlias = dict[int, str]
_Rows: TypeAlias = dict[int, list[str]]


class Layout(NamedTuple):
    separator: str
    header: list[str]  # numbers from 1, where the table has none
    start: int  # the index of the first line after the titles and the header
    roles: Roles
    has_header: bool = True


def read_csv(
    text: str, name: str, columns: Columns, time_format: str | None, tolerance: float | None
) -> Features:
    if types := _DUCKDB_TYPES.match(text):
        text = types[1] + text[types.end() :]
    if not (layout := _find_layout(text, name, column_roles.split_option(columns))):
        return Features.of_rows(np.empty((0, 4)), Source(np.empty(0, np.int64), name))
    if layout.roles.geometry is None:
        refuse_long_numbers(text, by_line(name))
    above = [line[0] for line in islice(_LINE.finditer(text), layout.start)]
    start = sum(map(len, above)) + len(above)
    others = dict(enumerate(above[: layout.start - layout.has_header], 1))  # lines that are no rows
    found = _regular_columns(text, start, layout, others)
    lines, cells = found or _any_columns(text[start:], layout, name, others)
    unread = tuple(_doubts(others, len(lines), layout, name))
    # Comments are counted only if they hold data, and rules and empty lines never.
    counts = (
        _holds_data(line) or not (_is_comment(line) or _EMPTY.fullmatch(line))
        for line in others.values()
    )
    skipped = Skipped(sum(counts), "line that is no row", "lines that are no rows")
    stored = Deferred(dict(zip(_headings(layout.header), cells, strict=True)), _unpacked)
    table = Source(lines, name, stored, skipped=(skipped,), unread=unread)
    # Spreadsheets write semicolons just where the comma is the decimal mark.
    options = TableOptions(columns, time_format, tolerance, decimal_comma=layout.separator == ";")
    features = find_features(table, errors_in(name, "line", lines), options, roles=layout.roles)
    # With no header, as from psql -At, a first column that never repeats is an id.
    is_keyed = not layout.has_header and layout.roles.geometry
    if is_keyed and len({*stored["1"]} - {None}) == len(lines):
        return replace(features, source=replace(features.source, labels=stored["1"]))
    return features


def _doubts(others: _Lines, rows: int, layout: Layout, name: str) -> Iterator[str]:
    """Of the lines that are no rows, those that state another count of them, or may be one."""
    separator, _, _, roles, has_header = layout
    for number, line in sorted(others.items()):
        cells = split_cells(line, separator)[0]
        if _is_comment(line):
            # In "# 4,0,0,1,1" the first cell may be an id, or the row may be commented out.
            has_id = min(roles.needed) > 0 and "# " not in line[:3] and _holds_data(line)
            is_odd = has_id or roles.fit(cells) or bool(SHEET_ERROR.search(line))
        elif has_header:
            is_odd = _holds_data(line) and roles.fit(cells, spare=len(cells) > 2)
        else:  # It may be a damaged header, too.
            is_odd = _holds_data(line.partition(" # ")[0]) or any(map(is_value, cells[:1]))
            is_odd |= sum(map(str.isidentifier, re.split(r"[,;\t|]", line))) > 2
            is_odd |= any(len(own.needed) == 4 for own in column_roles.by_header(cells, None))
        if count := _COUNT.fullmatch(line):
            if (stated := count[1] or count[2]).lstrip("0") != str(rows).lstrip("0"):
                cause = f"this counts {stated:.20}, but the file has {counted(rows, 'row')}"
                yield f"{name}, line {number}: {cause}; if none is missing, mend the count"
        elif is_odd:
            yield f"{name}, line {number}: {quoted(line)} may be a row; mend, move or remove it"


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
_RULE = r"\s*+[─-╿][\s─-╿]*+|[\s|+:]*+[-=][\s|+:]*+[-=][-=\s|+:]*+"
_EMPTY = re.compile(rf'[\s,;|"]*+|{_RULE}')
_NUMBER = r"[-+−]?[\d.]++(?:[eE][-+]?\d++)?"
# In a line with single spaces: both points have the same mark between their numbers.
_TWO_POINTS = re.compile(rf"\d\.? ?([,; ]) ?{_NUMBER}([^\d.]+?){_NUMBER} ?\1 ?{_NUMBER}")
_LONE_BRACKET = re.compile(r"^[^(\[{]*?[)\]}]|[(\[{][^()\[\]{}]*+$")
# Balanced, as deep as a multipolygon in a few collections.
_BRACKETS = reduce(lambda inner, _: rf"\((?:[^()]++|{inner})*+\)", range(5), r"\([^()]*+\)")
_END_COMMENT = re.compile(r"(?<=[\d)\]])\s++#\s.*")
_GEOMETRY = re.compile(rf"\b{WKT}|(?<!\w){HEX_WKB}")


def _is_comment(line: str) -> bool:
    return line.lstrip(' \t"').startswith("#")


def _holds_data(line: str) -> bool:
    """Whether it has a geometry, a spreadsheet's error, mostly numbers, or four amid words."""
    words = [word for word in PUNCTUATION.split(line.replace("−", "-").lstrip('"# \t')) if word]
    numbers = sum(map(is_number, words))
    has_numbers = numbers >= 4 or 2 * numbers > len(words)
    return has_numbers or bool(_GEOMETRY.search(line) or SHEET_ERROR.search(line))


def split_cells(line: str, separator: str) -> tuple[list[str], bool]:
    """The trimmed cells, and whether their quotes are in order.

    They are if each is closed, and no text follows quotes around nothing or several lines.
    """
    if separator in (SPACES, POINTS) and "# " in line and '"' not in line:
        line = _END_COMMENT.sub(lambda found: found[0] if _holds_data(found[0]) else "", line)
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
            is_stray = not wkt and rest.strip() and ("\n" in quoted or not quoted)
            is_sound &= bool(wkt or closing) and not is_stray
    return list(map(str.strip, cells)), is_sound


def _may_be_points(line: str) -> bool:
    """Whether this is two points or their header, and no damaged row such as "0;0;4,5;x"."""
    found = _TWO_POINTS.search(" ".join(line.split()))
    if found and found.groups() != (";", ",") and not _LONE_BRACKET.search(line):
        return True
    return not _holds_data(line)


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
    rows = (split_cells(part.replace('"', ""), separator)[0] for part in filter(_holds_data, parts))
    return sum(len(row) >= max(len(cells) - 1, 2) for row in rows) > 1


# ---- The layout: which separator, header and columns fit most of the first rows

# The header must be among the first so many lines that hold something, and characters.
_HEAD_LINES, _HEAD_SIZE = 200, 200_000
_LONG_WKT = re.compile(r"\([-+.\d\s,eE()]{200,}\)")
_DIGIT = re.compile(r"\d")
_TWO_WAYS = re.compile(r"(?<![\d.])\d++,\d++[\s;]++[-+−]?\d++,\d++(?!\.)")
# What pandas writes above columns that have no names.
_PANDAS = {("", "0", "1", "2", "3"): ["", "x1", "y1", "x2", "y2"], ("", "0"): ["", "wkt"]}
_FORMATS = "WKT, GeoJSON, tables, GIS files, OpenStreetMap, Parquet, SVG, DXF and mazes"


def _find_layout(text: str, name: str, wanted: Wanted | None) -> Layout | None:
    """None for a file with nothing but comments."""
    lines: _Lines = {}
    size = 0
    for at, line in enumerate(found[0] for found in _LINE.finditer(text)):
        if size >= _HEAD_SIZE or len(lines) == _HEAD_LINES:
            break
        if not _EMPTY.fullmatch(line):
            lines[at] = _LONG_WKT.sub("(0 0)", line)[:_HEAD_SIZE]
            size += len(lines[at])
    split = cache(lambda mark: {at: split_cells(line, mark)[0] for at, line in lines.items()})
    marks = [mark for mark in SEPARATORS if mark in "".join(lines.values())] or [","]

    def rank(layout: Layout) -> tuple[int, ...]:
        rows = (row for at, row in split(layout.separator).items() if at >= layout.start)
        fitting = [row[layout.roles.needed[0]] for row in rows if layout.roles.fit(row)]
        is_plain = not _is_comment(lines.get(layout.start - 1, ""))
        # Longer cells settle a tie, since ";" would cut "SRID=4326;" off a geometry.
        size = sum(map(len, fitting)) if layout.roles.geometry is not None else 0
        return len(fitting), len(layout.header) > 1, is_plain, layout.start, size

    unfit: list[Layout] = []  # headers that no row fits
    by_position = wanted and all(map(column_roles.is_position, wanted.values()))
    for way in [_by_cells] if by_position else [_by_header, _by_cells]:
        # A looser way to split the lines is tried only where the stricter ones fit no row.
        for separators in (marks, [SPACES], [POINTS]):
            found = [one for mark in separators for one in way(lines, split(mark), mark, wanted)]
            ranks = list(map(rank, found))
            if max(ranks, default=(0,))[0]:
                best = [one for one, own in zip(found, ranks, strict=True) if own == max(ranks)]
                _refuse_ambiguous(best, lines, split(best[0].separator), name, wanted)
                return best[0]
            unfit += (one for one in found if not _is_comment(lines[one.start - 1]))
        # Taken for a title, x1,x2,y1,y2 would let the rows be read in the wrong order.
        if any(one.roles.coordinates for one in unfit):
            break
    if unfit or (all(map(_is_comment, lines.values())) and len(lines) < _HEAD_LINES):
        return max(unfit, key=lambda layout: len(layout.roles.needed), default=None)
    # In a table most lines have equally many cells, and those between spaces are numbers.
    for mark in (*marks, POINTS):
        rows = [row for row in split(mark).values() if mark != POINTS or all(map(is_number, row))]
        width = mode([len(row) for row in rows] or [0])
        rows = [row for row in rows if len(row) == width and sum(map(bool, row)) > 1]
        if 2 * len(rows) > len(lines) - (mark == POINTS) and rows:
            header = (
                [str(at + 1) for at in range(width)] if any(map(is_value, rows[0])) else rows[0]
            )
            raise error_at(name, None, column_roles.why_no_roles(header, wanted))
    raise error_at(name, None, f"this is no table, nor another format that is read: {_FORMATS}")


def _by_header(lines: _Lines, rows: _Rows, mark: str, wanted: Wanted | None) -> Iterator[Layout]:
    """The layouts that some line gives by naming the columns. It may be a comment."""
    # A header may hold numbers, such as years, so a few lines of data are tried too.
    last = next(islice((at for at in lines if _holds_data(lines[at])), 20, None), None)
    for at in takewhile(lambda at: at != last, rows):
        header = [cell.lstrip("# ") for cell in rows[at][:1]] + rows[at][1:]
        header = _PANDAS.get((*header,), header)
        below = [row for place, row in rows.items() if place > at]
        if mark not in SEPARATORS:
            # Words are a header only above rows of as many cells. "x (m)" is one name.
            header = [name for name in header if not re.fullmatch(r"|\(\w*\)|\[\w*\]", name)]
            if below and len(header) not in map(len, below):
                continue
        ways = list(column_roles.by_header(header, wanted))
        for roles in [own for own in ways if any(map(own.fit, below))][:1] or ways:
            yield Layout(mark, header, at + 1, roles)


def _by_cells(lines: _Lines, rows: _Rows, mark: str, wanted: Wanted | None) -> Iterator[Layout]:
    """With no names to go by: positions, a column of geometries, or just four of numbers."""
    rows = {at: row for at, row in rows.items() if not lines[at].startswith("# ")}
    data = [row for at, row in rows.items() if _holds_data(lines[at])]
    is_ragged = mark == "\t" and len({*map(len, data)}) > 1
    if is_ragged and not wanted and all(sum(map(bool, row)) == 4 for row in data):
        return  # The tabs only align the numbers.
    width = max(multimode(map(len, data)), default=0)
    sample, numbered = [row for row in data if len(row) >= width], [*map(str, range(1, width + 1))]
    columns = enumerate(zip(*sample, strict=False))
    numeric = tuple(at for at, cells in columns if 2 * sum(map(is_decimal, cells)) >= len(cells))
    ways = [Roles(geometry=at) for at in column_roles.geometry_columns(sample)]
    # In "[1 2 3 4 5 6]" the brackets hide two more numbers.
    is_open = all(re.fullmatch(r"[(\[{][-+(\[{\s\d.e]*", row[0]) for row in sample if row)
    ways += [Roles(numeric)] * (len(numeric) == 4 and not is_open)
    for roles in column_roles.by_header(numbered, wanted) if wanted else ways[:1]:
        if (start := next((at for at in rows if roles.fit(rows[at])), None)) is None:
            return
        # In "0,0,9 -> 4,4,9" or "2,0,1:2,4,1" a cell among the coordinates holds pieces of two.
        among = (cell for row in sample for cell in row[min(roles.needed) : max(roles.needed)])
        texts = [cell for cell in among if not is_value(cell)]
        if 2 * sum(map(bool, map(_holds_data if wanted else _DIGIT.search, texts))) >= len(sample):
            return
        for at in reversed([at for at in rows if at < start and len(rows[at]) == width]):
            words = list(filter(None, rows[at]))
            if all(rows[at][column] in MISSING for column in roles.needed):
                start = at if is_value(rows[at][0]) else start  # an id with no geometry
            elif 2 * len(words) > max(width, 2) and not any(map(_holds_data, words)):
                # Under names that are not known, four numbers might be x, y, width and height.
                if wanted or roles.geometry is not None:
                    yield Layout(mark, rows[at], at + 1, roles)
                return
        yield Layout(mark, numbered, start, roles, has_header=False)


def _refuse_ambiguous(
    best: list[Layout], lines: _Lines, rows: _Rows, name: str, wanted: Wanted | None
) -> None:
    """`best` are the layouts that fit equally well, and `rows` are split as the first says."""
    separator, header, start, roles, has_header = best[0]
    if len(best) > 1 and roles.coordinates:
        cause = f"the cells may be split at {separator!r} or at {best[1].separator!r}"
        raise error_at(name, start + 1, f"{cause}; put quotes around the text")
    first = "" if has_header else lines[start]
    if first == ",0,1,2,3" or (first == "0,1,2,3" and len(lines) > 1 and not wanted):
        cause = "this may be the header that pandas writes; if so, write x1,y1,x2,y2"
        raise error_at(name, start + 1, f"{cause}; if not, add --columns 1,2,3,4")
    if not wanted:
        below = [at for at in rows if at >= start and len(rows[at]) >= len(header)]
        column_roles.refuse_rivals(name, header, [rows[at] for at in below], roles)
        if first and separator == POINTS and all(_TWO_WAYS.search(lines[at]) for at in below):
            cause = "this may be two points (--columns 1,2,3,4) or two numbers with decimal commas"
            raise error_at(name, start + 1, f"{cause} (--columns 1,2)")


# ---- The rows. Each line is read, or holds no data, or the file is refused.

_BLOCK = 1 << 18  # characters that are split together
_DROPPED = 0xFF  # marks a quote that is not part of a cell; UTF-8 has no such byte
_COMMENT = re.compile(r'(?m)^[ \t"]*+#')
_TOTAL = re.compile(r"(?i)(grand |sub)?(totals?|sum|summe|gesamt):?")


def _row_lines(text: str, first: int, layout: Layout, others: _Lines) -> _Lines:
    """The lines by their numbers, but for empty ones and rules. Comments go to `others`."""
    kept = {}
    for number, line in enumerate(text.split("\n"), first):
        if "#" in line and _is_comment(line) and not _is_row(line, layout):
            others[number] = line
        elif line[-1:].isdigit() or '"' in line or not _EMPTY.fullmatch(line):
            kept[number] = line
    return kept


def _regular_columns(
    text: str, start: int, layout: Layout, others: _Lines
) -> tuple[Ints, list[Any]] | None:
    """As `_any_columns`, but many times as fast, if each row from `start` on is plain."""
    end, first, blocks, numbers = len(text), layout.start + 1, [], []
    while text.endswith("\n", start, end):
        end -= 1
    last = split_cells(text[text.rfind("\n", 0, end) + 1 : end], layout.separator)[0]
    is_unnamed = last[:1] == [""] and not text.startswith(layout.separator, start)
    if start >= end or not layout.roles.fit(last) or is_unnamed or any(map(_TOTAL.match, last)):
        return None  # The last line may be a caption, or hold totals.
    while start < end:
        stop = text.find("\n", start + _BLOCK, end) % (end + 1)
        block, start = text[start:stop], stop + 1
        if not ("#" in block and _COMMENT.search(block)) and (own := _block_columns(block, layout)):
            numbers.append(first + np.arange(len(own[layout.roles.needed[0]])))
            first += len(numbers[-1])
        else:
            lines = _row_lines(block, first, layout, others)
            if not (own := _block_columns("\n".join(lines.values()), layout)):
                return None
            numbers.append(np.array([*lines]))
            first += block.count("\n") + 1
        blocks.append(own)
    return np.concatenate(numbers), [
        "\0".join(pieces) if isinstance(pieces[0], str) else np.concatenate(pieces)
        for pieces in zip(*blocks, strict=True)
    ]


def _block_columns(text: str, layout: Layout) -> list[Any]:
    """The columns of some whole lines, or none if a line is no plain and full row."""
    if layout.separator in (POINTS, "│"):
        return []
    if layout.separator == SPACES and '"' not in text:  # Columns may be aligned.
        text = "\n".join(map(" ".join, map(str.split, text.split("\n"))))
    block = f"{text}\n".encode(errors="replace")
    width, roles, data = len(layout.header), layout.roles, np.frombuffer(block, np.uint8).copy()
    ends = np.flatnonzero((data == ord(layout.separator)) | (data == ord("\n")))
    if b'"' in block:
        quotes = np.flatnonzero(data == ord('"'))
        is_quoted = np.searchsorted(quotes, ends) % 2 == 1
        # Quotes stand around whole cells of one line, and are doubled inside them.
        before, after = data[quotes[0::2] - 1], data[quotes[1::2] + 1]
        strays = np.append(before, after).tobytes().strip(f'{layout.separator}"\n'.encode())
        if strays or (data[ends[is_quoted]] == ord("\n")).any():
            return []
        ends = ends[~is_quoted]
        data[quotes[0::2][before != ord('"')]] = data[quotes[1::2]] = _DROPPED
    ends_line = data[ends] == ord("\n")
    if ends_line.sum() * width != len(ends) or not ends_line[width - 1 :: width].all():
        return []
    is_numeric = len(set(roles.coordinates)) == width
    data[ends] = ord(",") if is_numeric else 0
    block = data[:-1].tobytes().replace(bytes([_DROPPED]), b"")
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
    for row in np.flatnonzero(data[lasts - (data[lasts] == _DROPPED)] != ord(")")).tolist():
        cell = geometries[row] = geometries[row].strip()
        is_whole = is_geometry(cell) and cell.count("(") == cell.count(")")
        if not (
            is_whole
            or (cell in MISSING and "".join(cells[row * width : (row + 1) * width]).strip())
        ):
            return []
    return columns


def _any_columns(text: str, layout: Layout, name: str, others: _Lines) -> tuple[Ints, list[Any]]:
    """The line where each row starts, and the columns. Other lines are added to `others`."""
    separator, header, start, roles, has_header = layout
    lines, width = _row_lines(text, start + 1, layout, others), len(header)
    # Short rows are padded to the header's width, so a huge header could exhaust the memory.
    if len(lines) * width > 10 * len(text) + 1_000_000:
        raise error_at(
            name, start, f"the header has {width:,} columns, but its rows are far shorter"
        )
    every = [lines.get(number, "") for number in range(1, max(lines, default=0) + 1)]
    # Files that were joined end to end repeat their header.
    rows = {
        at: row for at, row in split_rows(every, separator, name) if row != header or not has_header
    }
    units = [at for at in islice(rows, 1) if _are_units(rows[at], roles)]
    for at in {*units, *takewhile(lambda at: _is_caption(rows[at], layout), reversed(rows))}:
        others[at] = " ".join(filter(None, rows.pop(at)))
    # A cell too few or too many shifts the next column's number or geometry into the place.
    after, usual = max(roles.needed) + 1, None
    if any(roles.suits(cells[after]) for cells in rows.values() if after < len(cells)):
        usual = max(multimode(map(len, rows.values())), key=lambda count: count == width)
    for at, cells in rows.items():
        is_shifted = usual not in (None, len(cells)) and roles.fit(cells)
        if is_shifted or any(cells[width:]) or len(cells) <= min(roles.needed):
            cause = f"this row has {counted(len(cells), 'cell')}, but the table has {width} columns"
            raise error_at(name, at, f"{cause}; a cell that holds the separator needs quotes")
        cells += [""] * (width - len(cells))
    if len(rows) > 1 and roles.coordinates and _ends_with_totals(rows, layout, name):
        others[rows.popitem()[0]] = "Total"
    columns = ["\0".join(cells) for cells in islice(zip(*rows.values(), strict=False), width)]
    return np.array([*rows], np.int64), columns or [np.empty(0, object)] * width


def _is_row(line: str, layout: Layout) -> bool:
    """A line that starts with # is a row under an id such as #12, or with a spreadsheet's error."""
    cells = split_cells(line, layout.separator)[0]
    has_id = min(layout.roles.needed) > 0 and cells[0][1:2].strip() != ""
    return (has_id and len(cells) == len(layout.header)) or bool(SHEET_ERROR.match(cells[0]))


def _are_units(cells: list[str], roles: Roles) -> bool:
    """Words such as m or int32, where each coordinate should be."""
    words = (cells[column] for column in roles.coordinates if column < len(cells))
    units = [word for word in words if re.match(r"[(\[]?[^\W\d]|°|-$", word) and not is_value(word)]
    return len(units) == len(roles.needed)


def _is_caption(cells: list[str], layout: Layout) -> bool:
    words, width = list(filter(None, cells)), len(layout.header)
    is_text = len(words) == 1 or (layout.separator == SPACES and not any(map(is_value, words)))
    # A name beside empty coordinates is a feature, and keeps its place.
    is_feature = len(cells) >= width and (width == 1 or cells[layout.roles.needed[0]] in MISSING)
    is_footer = (count := _COUNT.fullmatch(text := " ".join(words))) is not None and count[2]
    return bool(is_footer) or (is_text and not is_feature and not _holds_data(text))


def _ends_with_totals(rows: _Rows, layout: Layout, name: str) -> bool:
    """A spreadsheet's last row may add up its columns. It says so, or it alone has no name."""
    *above, last = rows.values()
    coordinates = layout.roles.coordinates
    label = next((cell for at, cell in enumerate(last) if cell and at not in coordinates), "")
    is_named = _TOTAL.fullmatch(label) is not None
    if not is_named and (last[0] or len(above) < 3 or not all(row[0] for row in above)):
        return False
    cells = [row[at] or "0" for row in rows.values() for at in coordinates]
    lines = np.repeat([*rows], len(coordinates))

    def error_for(at: int, fault: str) -> InputError:
        return error_at(name, lines[at], f"{quoted(cells[at])} {fault}")

    _, numbers = to_numbers(cells, layout.separator == ";", error_for)
    numbers = numbers.reshape(len(rows), -1)
    with np.errstate(all="ignore"):
        # A spreadsheet adds in floats, and shows about ten digits.
        is_sum = (abs(numbers[:-1].sum(0) - numbers[-1]) <= 1e-9 * abs(numbers).sum(0)).all()
    if is_named and not is_sum and numbers[-1].any():
        raise error_at(name, lines[-1], f"{quoted(label)} is not the sum; rename or remove it")
    return is_named or bool(is_sum)
