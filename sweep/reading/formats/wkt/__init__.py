"""Well-known text."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, repeat

import numpy as np

from sweep.model.arrays import Floats, Ints, offsets_of
from sweep.model.errors import InputError, error_at
from sweep.model.features import ErrorFor, Features, Geometries, Source, stacked, z_and_m
from sweep.model.numbers import WHOLE_LIMIT, misreadings_of
from sweep.reading.formats.wkt.coordinates import ListFault, read_lists
from sweep.reading.formats.wkt.grammar import LISTS, Fault, State, Step, advance
from sweep.reading.text.notes import (
    LONE_VERTEX,
    Notes,
    holds_data,
    warn_of_lines,
)
from sweep.reading.text.numbers import by_line, refuse_long_numbers

_LINE, _RING, _POINT, _POINTS = range(len(LISTS))
_LIST = re.compile(r"\((\s*+[-+.\d][^)]*+)\)")
_COMMENT = re.compile(r"#.*")
_CHUNK = 1 << 18


def read_wkt(text: str, name: str) -> Features:
    refuse_long_numbers(text, by_line(name))
    notes = Notes(name)
    if "#" in text:
        line, start = 1, 0
        for comment in _COMMENT.finditer(text):
            line, start = line + text.count("\n", start, comment.start()), comment.start()
            # Numbers among words are ordinary in a comment. Warn only of a geometry or a vertex.
            if holds_data(comment[0], amid_words=False):
                notes.add(line, comment[0])
        text = _COMMENT.sub("", text)
    parsed, starts = parse(text, name, range(1, len(text) + 2))
    notes.report(len(starts))
    features = Features.of(parsed, Source(starts + 1, name, crs=parsed.crs))
    return features


def parse(text: str, name: str, places: Sequence[int] | Ints) -> tuple[Geometries, Ints]:
    """The paths, and the line of the text, from 0, where each geometry starts.

    `places` has the number in the file of each line of the text.
    """

    def error(line: int, cause: str) -> InputError:
        return error_at(name, int(places[line]), cause)

    # Text from a web page or a word processor may have a no-break space, or a true minus sign.
    text = text.replace("\u00a0", " ").replace("\u2212", "-")
    parser = _Parser(error)
    end = text.rfind(")") + 1
    rest = ""
    for chunk in _chunks(text, end):
        pieces = _LIST.split(chunk)
        pieces[0] = rest + pieces[0]
        rest = pieces.pop()
        parser.read(pieces[0::2], pieces[1::2])
    parser.read([rest + text[end:]], [])
    counts, owners, roles, measured, lines = map(np.concatenate, zip(*parser.chunks, strict=True))
    points = stacked(parser.points)
    columns = z_and_m(points, np.repeat(measured, counts))
    crs = f"EPSG:{parser.srid}" if parser.srid else None
    lone = [int(places[line]) for line in parser.lone]
    warn_of_lines(name, lone, "path", *LONE_VERTEX)
    misreadings = misreadings_of(parser.large, error)
    return Geometries(points[:, :2], counts, owners, roles, columns, crs, misreadings), lines


def _chunks(text: str, end: int) -> Iterator[str]:
    """Pieces that each end with ")", so that no list of coordinates is cut in two."""
    start = 0
    while start < end:
        stop = text.find(")", start + _CHUNK) + 1 or end
        yield text[start:stop]
        start = stop


class _Parser:
    def __init__(self, error: ErrorFor) -> None:
        self.chunks: list[tuple[np.ndarray, ...]] = []
        self.srid = 0
        self.points: list[Floats] = []
        self.lone: list[int] = []  # the lines of the lines and rings that have one vertex
        self.large: list[tuple[int, str]] = []  # as typed, with their lines
        self._error = error
        self._state = State()
        self._line = 0
        self._geometries = 0

    def read(self, between: list[str], lists: list[str]) -> None:
        """Take each list with the text before it, or the text after the last list."""
        if not between:
            return
        breaks = _count(between, "\n")
        list_breaks = _count(lists, "\n") if lists else np.zeros(1, np.int64)
        lines = self._line + offsets_of(breaks + list_breaks)
        self._line, lines = int(lines[-1]), lines[:-1]

        steps = self._steps(between, lines, last=not lists)
        starts = [step.starts for step in steps]
        new = np.fromiter(map(len, starts), np.int64, len(starts))
        start_lines = np.repeat(lines, new) + np.fromiter(chain.from_iterable(starts), np.int64)
        owners = (self._geometries + np.cumsum(new) - 1)[: len(lists)]
        self._geometries += len(start_lines)

        holds = np.array([step.holds for step in steps[: len(lists)]], np.int64)
        counts = _count(lists, ",") + 1
        try:
            vertices, widths = read_lists(lists, counts)
            _check_counts(holds, counts, widths)
        except ListFault as fault:
            line = lines[fault.index] + breaks[fault.index] + fault.lines
            raise self._error(int(line), fault.cause) from None
        if lists:
            list_lines = lines + breaks
            self.lone += list_lines[(holds <= _RING) & (counts == 1)].tolist()
            self._note_large(vertices[:, :2], lists, list_lines)
        # Each vertex of "MULTIPOINT (0 0, 4 4)" is a path of its own.
        paths = np.repeat(np.arange(len(lists)), np.where(holds == _POINTS, counts, 1))
        counts[holds == _POINTS] = 1
        roles = np.array([step.role for step in steps[: len(lists)]], np.uint8)
        measured = widths == 3
        if measured.any():
            measured &= np.array([step.state.measured for step in steps[: len(lists)]])
        self.points.append(vertices)
        self.chunks.append((*(of[paths] for of in (counts, owners, roles, measured)), start_lines))

    def _steps(self, between: list[str], lines: Ints, *, last: bool) -> list[Step]:
        known: dict[tuple[State, str], Step] = {}
        steps: list[Step] = []
        state = self._state
        for text in between:
            step = known.get((state, text))
            if step is None:
                try:
                    step = known[state, text] = advance(state, text, last=last)
                    self._note_srid(step, text)
                except Fault as fault:
                    raise self._error(int(lines[len(steps)]) + fault.lines, fault.cause) from None
            steps.append(step)
            state = step.state
        self._state = state
        return steps

    def _note_large(self, vertices: Floats, lists: list[str], lines: Ints) -> None:
        if np.abs(vertices).max() >= WHOLE_LIMIT:
            for line, text in zip(lines.tolist(), lists, strict=True):
                for vertex in text.split(","):
                    self.large += [(line, word) for word in vertex.split()[:2] if len(word) > 15]
                    line += vertex.count("\n")

    def _note_srid(self, step: Step, text: str) -> None:
        # 0 and -1 stand for an unknown CRS.
        for srid in (srid for srid in step.srids if srid > 0):
            if self.srid not in (0, srid):
                cause = f"SRID={srid} follows SRID={self.srid}; reproject to one CRS first"
                raise Fault(text.count("\n"), cause)
            self.srid = srid


def _count(texts: list[str], char: str) -> Ints:
    return np.fromiter(map(str.count, texts, repeat(char)), np.int64, len(texts))


def _check_counts(holds: Ints, counts: Ints, widths: Ints) -> None:
    for wrong, cause in (
        ((holds == _POINT) & (counts > 1), "a POINT has one vertex, written x y"),
        ((holds <= _RING) & (counts == 1) & (widths == 4), "a comma must stand between vertices"),
    ):
        if wrong.any():
            raise ListFault(int(wrong.argmax()), 0, cause)
