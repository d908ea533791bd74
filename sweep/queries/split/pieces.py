"""Lines that have been cut where they meet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, overload

import numpy as np

from sweep.crs.names import in_degrees
from sweep.model.arrays import Floats, Ints, Lists, Values
from sweep.model.messages import counted
from sweep.model.scene import Scene
from sweep.model.table import Column, Table
from sweep.queries.measures import is_geographic, lengths_of
from sweep.queries.report import Report, caption_of, make_table


class Snapping(NamedTuple):
    trimmed: int = 0
    extended: int = 0
    removed: int = 0  # lines that were nothing but tails


@dataclass(frozen=True)
class Splitting:
    """What was asked of `split`, and what it did."""

    scene: Scene
    attributes: Sequence[str]  # those of the layer that is written
    merge: bool
    nodes: bool
    grid: float
    doubled_length: float
    collapsed: int
    snapping: Snapping | None


class Pieces(Report):
    """Lines that meet only at their ends, or coincide. Each iterates as an array of points."""

    def __init__(self, _lines: Lists, _features: Ints, _ends: Ints, _splitting: Splitting) -> None:
        _frozen(_lines.values)
        self._lines = _lines
        self._ends = _ends  # (k, 2); equal where pieces join
        self._splitting = _splitting
        self._scene = _splitting.scene
        self.features = _frozen(_features)
        """The position in the input of each piece's feature."""
        self.grid = _splitting.grid
        """The size of the cells that points were rounded to, where they had to be."""
        self.doubled_length = _splitting.doubled_length
        """The length of the pieces that repeat an earlier one, whether or not they were merged."""
        self.collapsed = _splitting.collapsed
        """How many lines lay within one cell, and so left no piece."""
        self.trimmed = (_splitting.snapping or Snapping()).trimmed
        """How many tails `snap` cut off."""
        self.extended = (_splitting.snapping or Snapping()).extended
        """How many loose ends `snap` extended."""

    @property
    def from_node(self) -> Ints:
        """The node that each piece starts at. Nodes count from 0, in the order they first occur."""
        return self._graph[0][::2]

    @property
    def to_node(self) -> Ints:
        """The node that each piece ends at."""
        return self._graph[0][1::2]

    @property
    def nodes(self) -> Floats:
        """One row x, y for each node."""
        return self._graph[1]

    @cached_property
    def length(self) -> Floats:
        """Each piece's length: in metres for longitude and latitude, else in the input's units."""
        return _frozen(lengths_of(self._lines, self._splitting.scene.segments))

    @cached_property
    def _graph(self) -> tuple[Ints, Floats]:
        """The node at each end of each piece, and where each node is."""
        _, first, which = np.unique(self._ends.ravel(), return_index=True, return_inverse=True)
        first_ends = np.sort(first)
        piece, is_head = np.divmod(first_ends, 2)
        points = self._lines.values[self._lines.offsets[piece + is_head] - is_head, :2]
        return _frozen(np.searchsorted(first_ends, first)[which]), _frozen(points)

    def __len__(self) -> int:
        return len(self._lines)

    @overload
    def __getitem__(self, index: int) -> Floats: ...
    @overload
    def __getitem__(self, index: slice) -> list[Floats]: ...
    def __getitem__(self, index: int | slice) -> Floats | list[Floats]:
        if isinstance(index, slice):
            return [self._lines[row] for row in range(len(self))[index]]
        return self._lines[range(len(self))[index]]

    def __iter__(self) -> Iterator[Floats]:
        return map(self._lines.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return f"<Pieces: {len(self):,} on a grid of {self.grid}>"

    def _table(self, keep: Sequence[str] = (), exact: bool = False) -> Table:
        scene, with_nodes = self._splitting.scene, self._splitting.nodes
        columns: dict[str, Column] = {"feature": scene.segments.label_values[self.features]}
        if with_nodes:
            columns |= {"from_node": self.from_node, "to_node": self.to_node, "length": self.length}
        owners = Lists(self.features, np.arange(len(self) + 1))
        keep = keep or self._splitting.attributes
        caption = caption_of(scene, "Pieces", self._summary())
        # The pieces' floats are exact as they are.
        table = make_table(
            "pieces", columns, self._lines, "piece", owners, scene.segments, keep, False, caption
        )
        return replace(table, companions=(self._node_table(),)) if with_nodes else table

    def _node_table(self) -> Table:
        count, (x, y) = len(self.nodes), self.nodes.T
        degree = np.bincount(self._graph[0], minlength=count)
        columns: dict[str, Column] = {"node": np.arange(count), "x": x, "y": y, "degree": degree}
        points = Lists(self.nodes, np.arange(count + 1))
        nobody = Lists(np.empty(0, np.int64), np.zeros(count + 1, np.int64))
        segments = self._splitting.scene.segments
        return make_table("nodes", columns, points, "node", nobody, segments, (), False)

    def _summary(self) -> str:
        text = f"{counted(len(self), 'piece')} on a grid of {self.grid}"
        text += f", doubled length {self.doubled_length:.12g}"
        if self.doubled_length and self._splitting.merge:
            text += " (merged away)"
        if self.collapsed:
            text += f", {counted(self.collapsed, 'line')} within one cell left out"
        if snapping := self._splitting.snapping:
            text += f"; {counted(self.trimmed, 'tail')} cut off"
            if snapping.removed:
                text += f" ({counted(snapping.removed, 'whole line')})"
            text += f", {counted(self.extended, 'end')} extended"
            if in_degrees(self._splitting.scene.segments.sources):
                text += " (--snap is in degrees; for metres, use --crs utm)"
        if self._splitting.nodes:
            geographic = is_geographic(self._splitting.scene.segments)
            unit = "metres" if geographic else "the input's units"
            text += f"; {counted(len(self.nodes), 'node')}, lengths in {unit}"
        return text


def summary_of(pieces: Pieces) -> str:
    return pieces._summary()


def _frozen(array: Values) -> Values:
    array.flags.writeable = False
    return array
