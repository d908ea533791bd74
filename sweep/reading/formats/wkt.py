"""Well-known text.

The text is cut into lists of coordinates, such as "0 0, 4 4", and what stands between them. The
lists are converted all at once. What stands between repeats ("\\nLINESTRING ", ", "), so each
distinct piece is parsed once for each state of the grammar.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from sweep.crs.names import crs_name
from sweep.model.arrays import Floats, Ints, Lists, Values, offsets_of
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
    Notes,
    by_line,
    fault_of,
    holds_data,
    is_number,
    listed_numbers,
    quoted,
    refuse_long_numbers,
)

# The types that hold a list of coordinates.
_LISTS = ("POINT", "MULTIPOINT", "LINESTRING", "LINEARRING", "CIRCULARSTRING")
_POINT, _MULTIPOINT = 0, 1

# What may come next, besides the brackets of a type.
_ANY, _AFTER_SRID, _DONE = "any type", "a type", "done"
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
_COMMENT = re.compile(r"#.*")
_CHUNK = 1 << 18  # characters that are parsed together
_END_OF_CELL = "\0"
_UNCLOSED = 'a list of coordinates has no closing ")"'


def read_wkt(text: str, name: str, tolerance: float | None) -> Features:
    notes = Notes(name)
    if "#" in text:
        line, start = 1, 0
        for comment in _COMMENT.finditer(text):
            line, start = line + text.count("\n", start, comment.start()), comment.start()
            # Numbers among words are ordinary in a comment. Only a geometry or a vertex counts.
            if holds_data(comment[0], amid_words=False):
                notes.add(line, comment[0], may_be_data=bool(SHEET_ERROR.match(comment[0])))
        text = _COMMENT.sub("", text)
    parsed, lines = parse(text, by_line(name))
    source = Source(
        lines + 1,
        name,
        crs=crs_name(parsed.crs),
        skipped=notes.skipped(),
        unread=notes.unread(len(lines)),
    )
    source, parsed = wkb.with_arcs_flattened(source, parsed, tolerance)
    return Features.of(parsed, source)


def parse(text: str, error_for: ErrorFor) -> tuple[Geometries, Ints]:
    """One feature for each geometry, and the line where it starts. Lines are counted from 0."""
    refuse_long_numbers(text, error_for)
    # Text from a web page or a word processor may have a no-break space, or a true minus sign.
    text = text.replace("\u00a0", " ").replace("\u2212", "-")
    parser, rest, start = _Parser(error_for), "", 0
    # A chunk ends with ")", so that no list is cut in two.
    while stop := text.find(")", start + _CHUNK) + 1 or text.rfind(")", start) + 1:
        pieces = _LIST.split(text[start:stop])
        pieces[0] = rest + pieces[0]
        rest, start = pieces.pop(), stop
        parser.read(pieces[0::2], pieces[1::2])
    return parser.finish(rest + text[start:])


def parse_cells(cells: Sequence[str], error_for: ErrorFor) -> Geometries:
    """One feature for each cell, which may be empty."""
    text = f"{_END_OF_CELL}\n".join(cells)
    if text.count("\n") >= len(cells):
        text = f"{_END_OF_CELL}\n".join(cell.replace("\n", " ") for cell in cells)
    parsed, rows = parse(text, error_for)
    return replace(parsed, owners=rows[parsed.owners])


class _Fault(Exception):
    """A cause, on the line that is `lines` below the start of some piece of text."""

    def __init__(self, lines: int, cause: str) -> None:
        self.lines, self.cause = lines, cause


class _State(NamedTuple):
    """Where the grammar stands after a list of coordinates."""

    brackets: tuple[str, ...] = ()  # the type that each open one belongs to
    measured: bool = False  # the type is marked M, so a third number is no height
    role: int = LINE  # of the path that the list made


class _Step(NamedTuple):
    """What a piece of text says of the list after it."""

    state: _State
    holds: int  # the place of its type in _LISTS
    flags: int  # for its role, if it is a piece of a curve
    lines: int  # how many line breaks it holds
    starts: list[int]  # how many lines down each new geometry starts


class _Parser:
    def __init__(self, error_for: ErrorFor) -> None:
        self._error_for = error_for
        self._state = _State()
        self._line = self._srid = self._count = 0
        self._paths: list[list[Values]] = [[np.empty(0, np.int64)] * 4]
        self._points: list[Floats] = []
        self._starts: list[Ints] = []
        self._large: list[tuple[int, str]] = []  # numbers that a float may change, by line

    def read(self, between: list[str], lists: list[str]) -> None:
        """Take each list with the text before it."""
        if not lists:
            return
        joined = ",".join(lists)
        inside = _count(lists, "\n") if "\n" in joined else np.zeros(len(lists), np.int64)
        steps, taken = self._steps(between, lists)
        facts = [(s.holds, s.state.role | s.flags, s.state.measured, s.lines) for s in steps]
        holds, roles, measured, breaks = np.array(facts)[taken].T
        lines = self._line + offsets_of(breaks + inside)
        self._line, lines = int(lines[-1]), lines[:-1]
        below = np.array([line for step in steps for line in step.starts], np.int64)
        starts = Lists(below, offsets_of(np.array([len(step.starts) for step in steps]))).take(
            taken
        )
        new = starts.counts
        self._starts.append(np.repeat(lines, new) + starts.values)
        owners = self._count + np.cumsum(new) - 1
        self._count = int(owners[-1]) + 1

        lines += breaks
        counts = _count(lists, ",") + 1
        if (points := _regular_points(joined, int(counts.sum()))) is not None:
            widths = np.full(len(lists), points.shape[1])
        else:  # Some lists have a Z and others none, or one is at fault.
            each = list(map(self._points_of, lists, lines.tolist()))
            points, widths = stacked(each), np.array([own.shape[1] for own in each])
        for wrong, cause in (
            ((holds == _POINT) & (counts > 1), "a POINT has one vertex, written x y"),
            (
                (holds > _MULTIPOINT) & (counts == 1) & (widths == 4),
                "a comma must stand between vertices",
            ),
        ):
            if wrong.any():
                raise self._error_for(int(lines[wrong.argmax()]), cause)
        if np.abs(points[:, :2]).max() >= WHOLE_LIMIT:
            for line, text in zip(lines.tolist(), lists, strict=True):
                for vertex in text.split(","):
                    self._large += [(line, word) for word in vertex.split()[:2] if len(word) > 15]
                    line += vertex.count("\n")
        # Each vertex of "MULTIPOINT (0 0, 4 4)" is a path of its own.
        paths = np.repeat(np.arange(len(lists)), np.where(holds == _MULTIPOINT, counts, 1))
        counts[holds == _MULTIPOINT] = 1
        self._points.append(points)
        self._paths.append([of[paths] for of in (counts, owners, roles, measured * (widths == 3))])

    def finish(self, rest: str) -> tuple[Geometries, Ints]:
        (last,), _ = self._steps([rest], [])
        lines = np.concatenate([*self._starts, self._line + np.array(last.starts, np.int64)])
        counts, owners, roles, measured = map(np.concatenate, zip(*self._paths, strict=True))
        points = stacked(self._points)
        columns = z_and_m(points, np.repeat(measured == 1, counts))
        crs = f"EPSG:{self._srid}" if self._srid else None
        misreadings = misreadings_of(self._large, self._error_for)
        roles = roles.astype(np.uint8)
        pieces = Geometries(points[:, :2], counts, owners, roles, columns, crs, misreadings)
        return wkb.with_curves_joined(
            pieces, lambda at, why: self._error_for(lines[at], why)
        ), lines

    def _steps(self, between: list[str], lists: list[str]) -> tuple[list[_Step], Ints]:
        """The distinct steps, and the number of the one that each text makes."""
        steps: list[_Step] = []
        taken: list[int] = []
        # For each state, the texts seen in it: their step, and the same table for the next state.
        seen: dict[_State, dict[str, Any]] = {}
        known = seen.setdefault(self._state, {})
        for text in between:
            if text not in known:
                state = steps[taken[-1]].state if taken else self._state
                try:
                    steps.append(self._advance(state, text, last=not lists))
                except _Fault as fault:
                    above = "".join(between[: len(taken)] + lists[: len(taken)])
                    line = self._line + above.count("\n") + fault.lines
                    raise self._error_for(line, fault.cause) from None
                known[text] = len(steps) - 1, seen.setdefault(steps[-1].state, {})
            number, known = known[text]
            taken.append(number)
        self._state = steps[taken[-1]].state
        return steps, np.array(taken)

    def _advance(self, state: _State, text: str, last: bool) -> _Step:
        """Pass over text that is followed by a bracketed list of coordinates, or is the last."""
        brackets, measured = list(state.brackets), state.measured
        expected = _DONE if brackets else _ANY
        may_name: tuple[str, ...] = ()
        # Unless this text opens another, the list is the next ring or piece of the same geometry.
        ring, is_continued = RING if state.role == RING else HOLE, True
        starts = []
        lines = position = 0
        for token in _TOKEN.finditer(text):
            lines += text.count("\n", position, token.start())
            position, word, kind = token.start(), token[0].upper(), (token["type"] or "").upper()
            if kind and (expected in (_ANY, _AFTER_SRID) or kind in may_name):
                expected, may_name = kind, ()
                # A member of a collection may leave the mark to the collection.
                if token["axes"] or not brackets:
                    measured = token["axes"] in ("M", "m")
                starts += [] if brackets else [lines]
            elif expected == _ANY and token["srid"]:
                try:
                    self._srid, expected = (
                        wkb.common_srid(self._srid, int(token["srid"])),
                        _AFTER_SRID,
                    )
                except InputError as error:
                    raise _Fault(lines, str(error)) from None
            elif expected == _ANY and not brackets and word in f",;\"'{_END_OF_CELL}":
                pass
            elif word == "(" and expected in _MEMBERS:
                brackets.append(expected)
                if brackets.count("GEOMETRYCOLLECTION") > wkb.NESTING_LIMIT:
                    raise _Fault(lines, wkb.TOO_DEEP)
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
            elif word == "(" and expected in _LISTS:
                raise _Fault(lines, _why_no_list(text[token.end() :], expected, last))
            elif word == _END_OF_CELL:
                raise _Fault(lines, f"the geometry is cut short; expected {_describe(expected)}")
            else:
                raise _Fault(lines, f"expected {_describe(expected)}, not {quoted(token[0])}")
        if last and (brackets or expected != _ANY):
            raise _Fault(lines, f"the geometry is cut short; expected {_describe(expected)}")
        if not last and expected not in _LISTS:
            wanted = f'"((" after {expected}' if expected in _MEMBERS else _describe(expected)
            raise _Fault(text.count("\n"), f"expected {wanted}, not a list of coordinates")
        role = RING if expected == "LINEARRING" else LINE
        if _POLYGONS.intersection(brackets):
            role = COLLECTED_SHELL if ring == SHELL and "GEOMETRYCOLLECTION" in brackets else ring
        flags = wkb.ARCS * (expected == "CIRCULARSTRING")
        flags |= wkb.CONTINUED * (is_continued and "COMPOUNDCURVE" in brackets)
        holds = 0 if last else _LISTS.index(expected)
        return _Step(
            _State(tuple(brackets), measured, role), holds, flags, text.count("\n"), starts
        )

    def _points_of(self, text: str, line: int) -> Floats:
        """One list, vertex by vertex."""
        vertices = text.split(",")
        rows = [vertex.split() for vertex in vertices]
        for place, words in enumerate(rows):
            if cause := _why_no_vertex(words, len(rows[0])):
                above = ",".join(vertices[:place]) + re.split(r"\S", vertices[place], maxsplit=1)[0]
                raise self._error_for(line + above.count("\n"), cause)
        return np.array(rows, np.float64)


def _count(texts: list[str], char: str) -> Ints:
    return np.fromiter(map(str.count, texts, repeat(char)), np.int64, len(texts))


def _regular_points(text: str, count: int) -> Floats | None:
    """So many vertices with commas between them, if all have equally many numbers."""
    data = np.frombuffer(f"{text},".encode("ascii", "replace"), np.uint8).copy()
    # The first blank after a number parts it from the next of its vertex, and becomes a comma.
    is_mark = data == ord(",")
    is_mark[1:] |= (data[1:] <= ord(" ")) & (data[:-1] > ord(","))
    marks = np.flatnonzero(is_mark)
    width = len(marks) // count
    if 2 <= width <= 4 and (data[marks[width - 1 :: width]] == ord(",")).all():
        data[marks] = ord(",")
        with suppress(ValueError):
            points = listed_numbers(data[:-1].tobytes()).reshape(count, width)
            return points if np.isfinite(points[:, :2]).all() else None
    tidied = " ".join(text.split()).replace(" ,", ",")
    return _regular_points(tidied, count) if tidied != text else None


def _why_no_vertex(words: list[str], width: int) -> str | None:
    for axis, word in enumerate(words):
        if (axis < 2 or not is_number(word)) and (fault := fault_of(word)):
            is_open = any("(" in later or _END_OF_CELL in later for later in words[axis:])
            return _UNCLOSED if is_open else f"{quoted(word)} {fault}"
    if not 2 <= len(words) <= 4:
        return f"{quoted(' '.join(words))} is not a vertex; write x y, with commas between vertices"
    if len(words) != width:
        return f"one vertex has {width} numbers and the next has {len(words)}; is a comma missing?"
    return None


def _why_no_list(rest: str, kind: str, last: bool) -> str:
    """`rest` follows the bracket at which a list of coordinates should start."""
    token = _TOKEN.search(rest)
    if token is None and not last:
        return f"the coordinates of a {kind} stand in one pair of brackets, and here are two"
    if token is None or not fault_of(token[0]):
        return _UNCLOSED
    if token[0] in "()":
        return f"expected coordinates, not {quoted(token[0])}"
    return f"{quoted(token[0])} {fault_of(token[0])}"


def _describe(expected: str) -> str:
    if expected in (_ANY, _AFTER_SRID):
        return "a WKT type such as LINESTRING"
    return '"," or ")"' if expected == _DONE else f'"(" or EMPTY for a {expected}'
