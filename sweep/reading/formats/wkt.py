"""Well-known text.

The text is cut into lists of coordinates, such as "0 0, 4 4", and what stands between them. The
lists are converted all at once. What stands between repeats ("\\nLINESTRING ", ", "), so each
distinct piece is parsed once for each state of the grammar.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from sweep.crs.names import crs_name
from sweep.model.arrays import Floats, Ints, Lists, offsets_of
from sweep.model.errors import InputError
from sweep.model.features import (
    COLLECTED_SHELL,
    HOLE,
    LINE,
    RING,
    SHELL,
    ErrorFor,
    Features,
    Geometries,
    Source,
    stacked,
    z_and_m,
)
from sweep.model.numbers import WHOLE_LIMIT, misreadings_of
from sweep.reading.formats import wkb
from sweep.reading.formats.text import (
    SHEET_ERROR,
    by_line,
    fault_of,
    is_number,
    listed_numbers,
    quoted,
    refuse_long_numbers,
)

# The types that hold a list of coordinates.
_LISTS = ("POINT", "MULTIPOINT", "LINESTRING", "LINEARRING", "CIRCULARSTRING")

# What may come next, besides the brackets of a type.
_ANY, _AFTER_SRID, _DONE = "any type", "a WKT type", "done"
# What each other type holds: first a member that names no type, then the types that one may name.
_CURVES = ("LINESTRING", "CIRCULARSTRING", "COMPOUNDCURVE")
_MEMBERS = {
    "POLYGON": ("LINEARRING",),
    "TRIANGLE": ("LINEARRING",),
    "MULTIPOINT": ("POINT",),
    "MULTILINESTRING": ("LINESTRING",),
    "MULTIPOLYGON": ("POLYGON",),
    "POLYHEDRALSURFACE": ("POLYGON",),
    "TIN": ("POLYGON",),
    "GEOMETRYCOLLECTION": (_ANY,),
    "COMPOUNDCURVE": ("LINESTRING", "LINESTRING", "CIRCULARSTRING"),
    "CURVEPOLYGON": ("LINEARRING", *_CURVES),
    "MULTICURVE": ("LINESTRING", *_CURVES),
    "MULTISURFACE": ("POLYGON", "POLYGON", "CURVEPOLYGON"),
}
_POLYGONS = frozenset({"POLYGON", "TRIANGLE", "CURVEPOLYGON"})
_TYPES = "|".join([*_LISTS, *_MEMBERS])
_TOKEN = re.compile(
    rf"SRID\s*=\s*(?P<srid>-?\d{{1,9}})\s*;|(?P<type>{_TYPES})(?:\s*+(?P<axes>ZM|Z|M))?\b"
    r"|[\w.+-]+|\S",
    re.I | re.A,
)
OPENING = re.compile(rf"(?:SRID\s*=[-\d\s]*+;\s*+)?(?:{_TYPES})\s*+Z?M?\s*+(?:\(|EMPTY\b)", re.I)

_LIST = re.compile(r"\((\s*+[-+.\d][^)]*+)\)")
_PADDED = re.compile(r"\s(?:,|$)")  # as in "( 0 0 , 4 4 )"
_COMMENT = re.compile(r"#.*")
_BATCH = 2048  # lists that are converted together
_END_OF_CELL = "\0"


def read_wkt(text: str, name: str, tolerance: float | None) -> Features:
    if "#" in text:
        if found := SHEET_ERROR.search(text):
            raise by_line(name)(text.count("\n", 0, found.start()), f"{found[0]} is not a number")
        text = _COMMENT.sub("", text)
    parsed, lines = parse(text, by_line(name))
    source = Source(lines + 1, name, crs=crs_name(parsed.crs))
    return Features.of(*wkb.with_arcs_flattened(parsed, source, tolerance))


def parse_cells(cells: Sequence[str], error_for: ErrorFor) -> Geometries:
    """One feature for each cell, which may be empty."""
    text = f"{_END_OF_CELL}\n".join(cells)
    if text.count("\n") >= len(cells):
        text = f"{_END_OF_CELL}\n".join(cell.replace("\n", " ") for cell in cells)
    parsed, rows = parse(text, error_for)
    return replace(parsed, owners=rows[parsed.owners])


def parse(text: str, error_for: ErrorFor) -> tuple[Geometries, Ints]:
    """One feature for each geometry, and the line where it starts. Lines are counted from 0."""
    refuse_long_numbers(text, error_for)
    # Text from a web page or a word processor may have a no-break space, or a true minus sign.
    pieces = _LIST.split(text.replace("\u00a0", " ").replace("\u2212", "-"))
    lists, breaks = pieces[1::2], np.zeros(len(pieces), np.int64)
    steps, taken = _steps(pieces, error_for)
    breaks[0::2] = np.array([step.breaks for step in steps])[taken]
    if breaks[:-1].sum() < text.count("\n") - pieces[-1].count("\n"):  # Some list is wrapped.
        breaks[1::2] = _count(lists, "\n")
    lines = offsets_of(breaks)
    below = np.array([line for step in steps for line in step.starts], np.int64)
    starts = Lists(below, offsets_of(np.array([len(step.starts) for step in steps]))).take(taken)
    first_lines = np.repeat(lines[0::2], starts.counts) + starts.values
    facts = [(step.holds, step.role | step.flags, step.measured) for step in steps]
    holds, roles, measured = np.array(facts)[taken[:-1]].T
    is_points = holds == _LISTS.index("MULTIPOINT")

    counts, lines = _count(lists, ",") + 1, lines[1:-1:2]
    points = _points(lists, counts, lines, error_for)
    has_four = np.asarray(~np.isnan(points[:, 3:]).all(axis=1))
    is_lone = (counts == 1) & has_four[offsets_of(counts)[:-1]]
    is_wrong = np.where(holds == _LISTS.index("POINT"), counts > 1, is_lone)
    for line in lines[is_wrong & ~is_points][:1]:
        raise error_for(line, "a POINT has one vertex, and a line has commas between its vertices")
    columns = z_and_m(points, np.repeat(measured == 1, counts) & ~has_four)
    large = np.flatnonzero(abs(points[:, :2]) >= WHOLE_LIMIT) // 2
    typed = (
        (lines[at], word)
        for at in dict.fromkeys(np.searchsorted(np.cumsum(counts), large, "right").tolist())
        for vertex in lists[at].split(",")
        for word in vertex.split()[:2]
    )
    # Each vertex of "MULTIPOINT (0 0, 4 4)" is a path of its own.
    paths = np.repeat(np.arange(len(lists)), np.where(is_points, counts, 1))
    parsed = Geometries(
        points[:, :2],
        np.where(is_points, 1, counts)[paths],
        starts.offsets[1:][paths] - 1,
        roles.astype(np.uint8)[paths],
        columns,
        f"EPSG:{srid}" if (srid := steps[taken[-1]].srid) else None,
        misreadings_of(typed, error_for),
    )
    joined = wkb.with_curves_joined(parsed, lambda at, cause: error_for(first_lines[at], cause))
    return joined, first_lines


def _count(texts: list[str], char: str) -> Ints:
    return np.fromiter(map(str.count, texts, repeat(char)), np.int64, len(texts))


class _Step(NamedTuple):
    """Where the grammar stands after a piece of text, and what that says of the list after it."""

    brackets: tuple[str, ...] = ()  # the type that each open one belongs to
    srid: int = 0
    measured: bool = False  # the type is marked M, so a third number is no height
    role: int = LINE
    flags: int = 0  # for the role, if the list is a piece of a curve
    holds: int = 0  # the place of the list's type in _LISTS
    starts: tuple[int, ...] = ()  # how many lines down each new geometry starts
    breaks: int = 0  # how many lines down the text ends


def _steps(pieces: list[str], error_for: ErrorFor) -> tuple[list[_Step], Ints]:
    """The distinct steps, and the number of the one that each text between the lists makes."""
    between, steps, number = pieces[0::2], [_Step()], 0
    taken: list[int] = []

    def error(down: int, cause: str) -> InputError:
        return error_for(_count(pieces[: 2 * len(taken)], "\n").sum() + down, cause)

    between[-1] = between[-1].rstrip() + _END_OF_CELL  # No geometry may be open there.
    # After each step, the texts that were seen: their step, and the same table for that one.
    seen: dict[_Step, dict[str, Any]] = {}
    known = seen.setdefault(steps[0], {})
    for text in between:
        if text not in known:
            is_last = len(taken) == len(between) - 1
            steps.append(_advance(steps[number], text, is_last, error))
            known[text] = len(steps) - 1, seen.setdefault(steps[-1], {})
        number, known = known[text]
        taken.append(number)
    return steps, np.array(taken)


def _advance(before: _Step, text: str, is_last: bool, error_for: ErrorFor) -> _Step:
    """Pass over text that is followed by a bracketed list of coordinates, or is the last."""
    brackets, srid, measured = list(before.brackets), before.srid, before.measured
    expected = _DONE if brackets else _ANY
    may_name: tuple[str, ...] = ()
    # Unless this text opens another, the list is the next ring or piece of the same geometry.
    ring, is_continued = RING if before.role == RING else HOLE, True
    starts = []
    down = position = 0
    for token in _TOKEN.finditer(text):
        down += text.count("\n", position, token.start())
        position, word, kind = token.start(), token[0].upper(), (token["type"] or "").upper()
        if kind and (expected in (_ANY, _AFTER_SRID) or kind in may_name):
            expected, may_name = kind, ()
            # A member of a collection may leave the mark to the collection.
            if token["axes"] or not brackets:
                measured = token["axes"] in ("M", "m")
            starts += [] if brackets else [down]
        elif expected == _ANY and token["srid"]:
            if cause := wkb.srid_conflict(srid, int(token["srid"])):
                raise error_for(down, cause)
            srid, expected = max(srid, int(token["srid"])), _AFTER_SRID
        elif expected == _ANY and not brackets and word in f",;\"'{_END_OF_CELL}":
            pass
        elif word == "(" and expected in _MEMBERS:
            brackets.append(expected)
            if brackets.count("GEOMETRYCOLLECTION") > wkb.NESTING_LIMIT:
                raise error_for(down, wkb.TOO_DEEP)
            ring, is_continued = SHELL if expected in _POLYGONS else ring, False
            expected, may_name = _MEMBERS[expected][0], _MEMBERS[expected][1:]
        elif word == "," and expected == _DONE:
            expected, may_name = _MEMBERS[brackets[-1]][0], _MEMBERS[brackets[-1]][1:]
        elif word == ")" and expected == _DONE:
            brackets.pop()
            expected = _DONE if brackets else _ANY
        elif word == "EMPTY" and expected not in (_ANY, _AFTER_SRID, _DONE):
            ring = RING if ring == SHELL else ring  # What has no shell has no holes.
            expected, may_name = _DONE if brackets else _ANY, ()
        else:
            raise error_for(down, _unexpected(expected, text[position:]))
    if not is_last and expected not in _LISTS:
        raise error_for(down, _unexpected(expected, "a list of coordinates"))
    role = RING if expected == "LINEARRING" else LINE
    if _POLYGONS.intersection(brackets):
        role = COLLECTED_SHELL if ring == SHELL and "GEOMETRYCOLLECTION" in brackets else ring
    flags = wkb.ARCS * (expected == "CIRCULARSTRING")
    flags |= wkb.CONTINUED * (is_continued and "COMPOUNDCURVE" in brackets)
    holds = 0 if is_last else _LISTS.index(expected)
    return _Step((*brackets,), srid, measured, role, flags, holds, (*starts,), text.count("\n"))


def _unexpected(expected: str, text: str) -> str:
    wanted = {_ANY: "a WKT type such as LINESTRING", _DONE: '"," or ")"'}.get(expected)
    if expected in _LISTS:
        wanted = f"the numbers of a {expected} in one pair of brackets"
    elif expected in _MEMBERS:
        wanted = f'"((" after {expected}'
    found = text.partition(_END_OF_CELL)[0].strip()
    return f"expected {wanted or expected}, not {quoted(found) if found else 'the end'}"


def _points(lists: list[str], counts: Ints, lines: Ints, error_for: ErrorFor) -> Floats:
    """A row for each vertex. NaN fills the Z and M that only some lists have."""
    batches = []
    for start in range(0, len(lists), _BATCH):
        batch = slice(start, start + _BATCH)
        text = ",".join(lists[batch])
        if _PADDED.search(lists[start]):
            text = " ".join(text.split()).replace(" ,", ",")
        try:
            batches.append(_regular_points(text, counts[batch].sum()))
        except ValueError:  # Some lists have a Z and others none, or one is at fault.
            batches += map(_checked_points, lists[batch], lines[batch], repeat(error_for))
    return stacked(batches)


def _regular_points(text: str, count: int) -> Floats:
    """So many vertices with commas between them, which all have equally many numbers."""
    data = np.frombuffer(f"{text},".encode("ascii", "replace"), np.uint8).copy()
    # The first blank after a number parts it from the next of its vertex, and becomes a comma.
    is_mark = data == ord(",")
    is_mark[1:] |= (data[1:] <= ord(" ")) & (data[:-1] > ord(","))
    marks = np.flatnonzero(is_mark)
    width = len(marks) // count
    if not 2 <= width <= 4 or (data[marks[width - 1 :: width]] != ord(",")).any():
        raise ValueError
    data[marks] = ord(",")
    points = listed_numbers(data[:-1].tobytes()).reshape(count, width)
    np.asarray_chkfinite(points[:, :2])
    return points


def _checked_points(text: str, line: int, error_for: ErrorFor) -> Floats:
    rows: list[list[str]] = []
    for vertex in text.split(","):
        rows.append(words := vertex.split())
        is_sound = all(map(is_number, words)) and not any(map(fault_of, words[:2]))
        if not (is_sound and 2 <= len(words) == len(rows[0]) <= 4):
            above = vertex[: len(vertex) - len(vertex.lstrip())].count("\n")
            form = "each has equally many finite numbers, and a comma or a bracket after it"
            raise error_for(line + above, f"{quoted(vertex.strip())} is not a vertex; {form}")
        line += vertex.count("\n")
    return np.array(rows, np.float64)
