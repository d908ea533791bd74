"""Colours, marks and captions, which the SVG and the page share."""

import re
from collections import Counter
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from sweep.model.arrays import Ints, offsets_of
from sweep.model.segments import Segments
from sweep.model.table import Table


class Colour(NamedTuple):
    light: str  # An SVG has its own paper, and uses only this one.
    dark: str


PAPER = Colour("#fcfbf8", "#14171c")
INK = Colour("#23272f", "#e6e8ec")
FAINT = Colour("#676e7a", "#98a0ad")
GRID = Colour("#ebe9e2", "#20242c")
SELECTED = (Colour("#2563eb", "#7aa9ff"), Colour("#c0269b", "#f58ad9"))  # segments A and B
# Each input file takes the next of these for its lines.
LINES = (
    Colour("#565e6c", "#a3acba"),
    Colour("#3d8fd9", "#5aa7ec"),
    Colour("#a9805b", "#c39d78"),
    Colour("#7d9a3c", "#9db85e"),
)


def shortened(text: str, segments: Segments) -> str:
    """A caption's text, with each input's path cut down to its name in the legend."""
    paths = [source.name for source in segments.sources]
    names = {
        path: name
        for path, name in zip(paths, file_names(segments), strict=True)
        if path and paths.count(path) == 1
    }
    any_path = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(rf"(?<!\S)(?:{any_path})", lambda path: names.get(path[0], ""), text)


def file_names(segments: Segments) -> list[str]:
    """Each input's name, with just enough folders to tell it apart; empty if it is no file."""
    paths = [PurePath(source.name).parts for source in segments.sources]
    endings = Counter(parts[start:] for parts in set(paths) for start in range(len(parts)))
    repeats, seen = Counter(paths), Counter[tuple[str, ...]]()
    names = []
    for parts in paths:
        start = max((i for i in range(len(parts)) if endings[parts[i:]] == 1), default=0)
        name = str(PurePath(*parts[start:])) if parts else ""
        # One file may be given twice, for two of its layers.
        seen[parts] += 1
        names.append(f"{name} ({seen[parts]})" if name and repeats[parts] > 1 else name)
    return names


def first_features(segments: Segments) -> Ints:
    """Input i holds the features from item i up to item i + 1."""
    return offsets_of(np.array([len(source.labels) for source in segments.sources]))


def y_down(segments: Segments) -> bool:
    """Whether y points down. All inputs share their coordinates, so one SVG among them decides."""
    return any(source.y_down for source in segments.sources)


class Mark(NamedTuple):
    """A line along a row's shape, and a glyph at its place. A shape that is a polygon is filled."""

    name: str
    plural: str
    colour: Colour
    glyph: str = ""  # a relative SVG path around the origin, of radius about 10, without arcs
    width: float = 0  # of the line, in pixels
    dashed: bool = False  # the line spans a gap, which a solid one would seem to close
    both_ends: bool = False  # the last vertex has the glyph too
    close_up: bool = False  # its shape may be tiny, so choosing the row zooms in until it shows

    def scaled(self, factor: float) -> str:
        """The glyph, so many times as large."""
        return re.sub(r"[\d.]+", lambda number: f"{float(number[0]) * factor:.3g}", self.glyph)


FILL_OPACITY = 0.35

_RED = Colour("#dc2f45", "#ff6b7a")
_AMBER = Colour("#d98200", "#fbb63c")
_GREEN = Colour("#0d9186", "#35cdbb")
_VIOLET = Colour("#8450e0", "#b493ff")
_ORANGE = Colour("#d95f00", "#ff9d4d")
_PINK = Colour("#c0269b", "#f58ad9")

_CROSS = "m0-4 6-6 4 4-6 6 6 6-4 4-6-6-6 6-4-4 6-6-6-6 4-4z"
_TRIANGLE = "m0-11 10 17h-20z"
_SQUARE = "m-6-6h12v12h-12z"
_FRAME = "m-10-10h20v20h-20zm5 5v10h10v-10z"
_DIAMOND = "m0-13 13 13-13 13-13-13z"
_DOT = "m0-5c6.7 0 6.7 10 0 10s-6.7-10 0-10z"
_DISC = "m0-7c3.9 0 7 3.1 7 7s-3.1 7-7 7-7-3.1-7-7 3.1-7 7-7z"
_STAR = "m0-14 3.8 8.8 9.5 0.9-7.2 6.3 2.1 9.3-8.2-4.9-8.2 4.9 2.1-9.3-7.2-6.3 9.5-0.9z"
_RING = (
    "m0-14c7.7 0 14 6.3 14 14s-6.3 14-14 14-14-6.3-14-14 6.3-14 14-14z"
    "m0 5c-5 0-9 4-9 9s4 9 9 9 9-4 9-9-4-9-9-9z"
)

_NEAR_MISS = Mark("near miss", "near misses", _ORANGE, _RING, 2, dashed=True, close_up=True)

# In the legend's order. They are painted in the opposite one, so the gravest lie on top.
MARKS = {
    "crossing": Mark("crossing", "crossings", _RED, _CROSS),
    "touch": Mark("touch", "touches", _AMBER, _TRIANGLE),
    "endpoint": Mark("endpoint", "endpoints", _GREEN, _SQUARE),
    "overlap": Mark("overlap", "overlaps", _VIOLET, width=6),
    "contact": Mark("contact", "contacts", _RED, _DIAMOND),
    "near miss": _NEAR_MISS,
    "piece": Mark("piece", "pieces", _GREEN, _DOT, 1.8, both_ends=True),
    "unjoined": Mark("unjoined point", "unjoined points", _PINK, _FRAME),
    "near": _NEAR_MISS,
    "invalid": Mark("invalid feature", "invalid features", _RED, _CROSS, 2),
    "area_overlap": Mark("area overlap", "area overlaps", _VIOLET, _DIAMOND, 2, close_up=True),
    "unmatched": Mark("unmatched point", "unmatched points", _AMBER, _TRIANGLE),
    "gap": Mark("gap", "gaps", _GREEN, _RING, 2, close_up=True),
    "dangle": Mark("dangle", "dangles", _PINK, _DISC),
    # A junction's glyph has a corner for each arm.
    "5+ arms": Mark("junction of 5+ arms", "junctions of 5+ arms", _VIOLET, _STAR),
    "4 arms": Mark("junction of 4 arms", "junctions of 4 arms", _GREEN, _SQUARE),
    "3 arms": Mark("junction of 3 arms", "junctions of 3 arms", _AMBER, _TRIANGLE),
    "dead end": Mark("dead end", "dead ends", _PINK, _DISC),
}


def marks_of(table: Table) -> Ints:
    """The position in MARKS of each row's mark."""
    numbers = {kind: number for number, kind in enumerate(MARKS)}
    return np.fromiter(map(numbers.__getitem__, table.marks.tolist()), np.int64, len(table))
