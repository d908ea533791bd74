"""Well-known text."""

import re
from collections.abc import Iterator
from itertools import chain, repeat

import numpy as np

from sweep.formats.digits import Complaint, by_line, refuse_long_numbers
from sweep.formats.shapes import Paths, warn_of_bare_features
from sweep.formats.wkt.coordinates import ListFault, read_lists
from sweep.formats.wkt.grammar import LISTS, Fault, State, Step, advance
from sweep.model.arrays import Ints, offsets_of
from sweep.model.segments import Segments
from sweep.model.source import Source

_LINE, _RING, _POINT, _POINTS = range(len(LISTS))
_LIST = re.compile(r"\((\s*+[-+.\d][^)]*+)\)")
_COMMENT = re.compile(r"#.*")
_CHUNK = 1 << 18


def read_wkt(text: str, name: str) -> Segments:
    refuse_long_numbers(text, by_line(name))
    text = _COMMENT.sub("", text) if "#" in text else text
    paths, lines = parse(text, by_line(name))
    return warn_of_bare_features(paths.segments(Source(lines + 1, name, crs=paths.crs)), name)


def parse(text: str, error: Complaint) -> tuple[Paths, Ints]:
    """The paths, and the line where each geometry starts. Lines count from 0, for `error` too."""
    # Text from a web page or a word processor has its own space and minus.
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
    vertices, counts, owners, rings, lines = map(np.concatenate, zip(*parser.parts, strict=True))
    crs = f"EPSG:{parser.srid}" if parser.srid else None
    return Paths(vertices, counts, owners, rings, crs), lines


def _chunks(text: str, end: int) -> Iterator[str]:
    """Each ends with ")". So no list is cut, and no search for a list's end is in vain."""
    start = 0
    while start < end:
        stop = text.find(")", start + _CHUNK) + 1 or end
        yield text[start:stop]
        start = stop


class _Parser:
    def __init__(self, error: Complaint) -> None:
        self.parts: list[tuple[np.ndarray, ...]] = []
        self.srid = 0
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
        # Each vertex of "MULTIPOINT (0 0, 4 4)" is a path of its own.
        paths = np.repeat(np.arange(len(lists)), np.where(holds == _POINTS, counts, 1))
        counts[holds == _POINTS] = 1
        rings = holds[paths] == _RING
        self.parts.append((vertices, counts[paths], owners[paths], rings, start_lines))

    def _steps(self, between: list[str], lines: Ints, *, last: bool) -> list[Step]:
        known: dict[tuple[State, str], Step] = {}
        steps: list[Step] = []
        state = self._state
        for text in between:
            step = known.get((state, text))
            if step is None:
                try:
                    step = known[state, text] = advance(state, text, last=last)
                    self._note_system(step, text)
                except Fault as fault:
                    raise self._error(int(lines[len(steps)]) + fault.lines, fault.cause) from None
            steps.append(step)
            state = step.state
        self._state = state
        return steps

    def _note_system(self, step: Step, text: str) -> None:
        # 0 and -1 stand for an unknown system.
        for srid in (srid for srid in step.srids if srid > 0):
            if self.srid not in (0, srid):
                cause = f"SRID={srid} follows SRID={self.srid}; reproject to one system first"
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
