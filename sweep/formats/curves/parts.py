"""A drawing as a tree of parts, measured before any shared part is copied into place."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sweep.formats.curves.shapes import Path
from sweep.formats.curves.transform import IDENTITY, ZERO, Transform, Vertex, translation

MAX_DEPTH = 100
MAX_SIZE = 2_000_000


class DrawingError(Exception):
    """A cause and a way out, to which the reader adds the place."""


def refuse_deep(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise DrawingError(f"parts are nested more than {MAX_DEPTH} deep; ungroup them")


def refuse_large(size: int) -> None:
    if size > MAX_SIZE:
        raise DrawingError(
            f"the drawing expands to more than {MAX_SIZE:,} parts and vertices; split it up"
        )


@dataclass(slots=True)
class Part:
    """A shape, a group, or a copy of a group that is defined elsewhere."""

    label: str = ""  # a shape's or a copy's
    traits: Mapping[str, str] = field(default_factory=dict)  # children inherit them
    transform: Transform = IDENTITY
    paths: Sequence[Path] = ()
    children: Sequence["Part"] = ()
    skipped: str = ""  # what this is, if it cannot be read as lines
    repeats: tuple[int, int] = (1, 1)  # the children's columns and rows
    spacing: Vertex = (ZERO, ZERO)
    size: int = field(init=False)
    depth: int = field(init=False)

    def __post_init__(self) -> None:
        copies = self.repeats[0] * self.repeats[1]
        inside = sum(child.size for child in self.children)
        self.size = sum(map(len, self.paths)) + copies * (1 + inside)
        self.depth = max((child.depth + 1 for child in self.children), default=0)
        refuse_large(self.size)
        refuse_deep(self.depth)


class Placed(NamedTuple):
    part: Part
    label: str  # those of the copies that it is in, then its own
    traits: Mapping[str, str]
    transform: Transform


def place(root: Part) -> Iterator[Placed]:
    """Every shape and skipped part, in drawing order."""
    pending = [Placed(root, root.label, root.traits, root.transform)]
    while pending:
        part, label, traits, transform = placed = pending.pop()
        if part.paths or part.skipped:
            yield placed
        if not part.children:
            continue
        (columns, rows), (across, up) = part.repeats, part.spacing
        for copy in reversed(range(columns * rows)):
            row, column = divmod(copy, columns)
            moved = transform @ translation(column * across, row * up) if copy else transform
            prefix = f"{label}[{column + 1},{row + 1}]" if columns * rows > 1 else label
            pending += [
                Placed(
                    child,
                    shorten("/".join(filter(None, (prefix, child.label)))),
                    {**traits, **child.traits} if child.traits else traits,
                    moved @ child.transform,
                )
                for child in reversed(part.children)
            ]


def shorten(label: str) -> str:
    """Every copy holds its own label, so a long one would multiply."""
    return label if len(label) <= 200 else f"{label[:100]}…{label[-99:]}"
