"""Colours and captions, which the SVG and the page share."""

import re
from collections import Counter
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from sweep.model.arrays import Ints, offsets_of
from sweep.model.segments import Segments
from sweep.model.table import Caption


class Colour(NamedTuple):
    light: str
    dark: str


PAPER = Colour("#fcfbf8", "#14171c")
INK = Colour("#23272f", "#e6e8ec")
FAINT = Colour("#676e7a", "#98a0ad")
WARNING = Colour("#9a5b00", "#fbb63c")
# Each input file takes the next of these for its lines.
LINES = (
    Colour("#565e6c", "#a3acba"),
    Colour("#3d8fd9", "#5aa7ec"),
    Colour("#a9805b", "#c39d78"),
    Colour("#7d9a3c", "#9db85e"),
)


def full_caption(caption: Caption, segments: Segments) -> Caption:
    """Add the input's warnings to a caption, and shorten each path to its name in the legend."""
    paths = [source.name for source in segments.sources]
    names = {
        path: name
        for path, name in zip(paths, file_names(segments), strict=True)
        if path and paths.count(path) == 1
    }
    any_path = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))

    def shortened(text: str) -> str:
        return re.sub(rf"(?<!\S)(?:{any_path})", lambda path: names.get(path[0], ""), text)

    warnings = dict.fromkeys([*segments.warnings, *caption.warnings])
    return Caption(
        shortened(caption.question), shortened(caption.summary), tuple(map(shortened, warnings))
    )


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
