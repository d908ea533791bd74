"""Lines that have been cut where they meet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sweep.crs.distances import is_geographic
from sweep.model.arrays import Floats, Ints, Lists, Values
from sweep.model.cells import Cells, Column
from sweep.model.errors import InputError
from sweep.model.messages import counted
from sweep.model.scene import Scene
from sweep.model.table import Table
from sweep.queries.interpolation import kept_at
from sweep.queries.intersections import ByRow
from sweep.queries.measures import lengths_of, plane_lengths
from sweep.queries.report import caption_of, make_table


class Snapping(NamedTuple):
    trimmed: int = 0
    extended: int = 0
    removed: int = 0  # lines that were nothing but tails


@dataclass(frozen=True)
class Splitting:
    """What was asked of `split`, and what it did."""

    scene: Scene
    merge: bool
    nodes: bool
    grid: float
    doubles: Lists  # the vertices of each piece that repeats an earlier one
    collapsed: int
    snapping: Snapping | None
    no_network: str | None  # why the pieces have no nodes, if their heights forbid that
    starts: Floats | None  # the column ALONG where each piece starts, if any attribute varies


class Pieces(ByRow[Floats]):
    """Lines that meet only at their ends, or coincide. Each iterates as an array of points."""

    _carries_attributes = True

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
        with np.errstate(over="ignore"):
            self.doubled_length = float(plane_lengths(_splitting.doubles).sum())
        """The length of the pieces that repeat an earlier one, whether or not they were merged."""
        self.collapsed = _splitting.collapsed
        """How many lines lay within one cell, and so left no piece."""
        self.trimmed = (_splitting.snapping or Snapping()).trimmed
        """How many tails `snap` cut off."""
        self.extended = (_splitting.snapping or Snapping()).extended
        """How many loose ends `snap` extended."""
        if _splitting.nodes and _splitting.no_network:
            raise InputError(_splitting.no_network)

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
        return _frozen(lengths_of(self._lines, self._scene.segments))

    @cached_property
    def _graph(self) -> tuple[Ints, Floats]:
        """The node at each end of each piece, and where each node is."""
        if self._splitting.no_network:
            raise InputError(self._splitting.no_network)
        _, first, which = np.unique(self._ends.ravel(), return_index=True, return_inverse=True)
        first_ends = np.sort(first)
        piece, is_head = np.divmod(first_ends, 2)
        points = self._lines.values[self._lines.offsets[piece + is_head] - is_head, :2]
        return _frozen(np.searchsorted(first_ends, first)[which]), _frozen(points)

    def __len__(self) -> int:
        return len(self._lines)

    def _at(self, rows: Ints) -> Iterator[Floats]:
        return map(self._lines.__getitem__, rows.tolist())

    def __repr__(self) -> str:
        return f"<Pieces: {len(self):,} on a grid of {self.grid}>"

    def _table(self, keep: Sequence[str] = (), exact: bool = False) -> Table:
        scene, with_nodes = self._scene, self._splitting.nodes
        columns: dict[str, Cells] = {"feature": scene.segments.label_values[self.features]}
        if with_nodes:
            columns |= {"from_node": self.from_node, "to_node": self.to_node, "length": self.length}
        owners = Lists(self.features, np.arange(len(self) + 1))
        caption = caption_of(scene, "Pieces", self._summary())
        # The pieces' floats are exact as they are.
        table = make_table(
            "pieces",
            columns,
            self._lines,
            "piece",
            owners,
            scene.segments,
            keep,
            False,
            caption,
            varying=self._at_starts(keep),
            one_feature=True,
        )
        return replace(table, companions=(self._node_table(),)) if with_nodes else table

    def _attribute_names(self) -> list[str]:
        return self._scene.segments.layers[0].attribute_names

    def _at_starts(self, keep: Sequence[str]) -> dict[str, Column]:
        """A piece of a track has the values of the point where it starts."""
        segments, starts = self._scene.segments.layers[0], self._splitting.starts
        if starts is None:
            return {}
        last = segments.features.searchsorted(self.features, "right") - 1
        ids = np.minimum(starts.astype(np.int64), last)
        varying = filter(segments.has_vertex_column, keep)
        return {name: kept_at(segments, name, ids, starts - ids) for name in varying}

    def _node_table(self) -> Table:
        count, (x, y) = len(self.nodes), self.nodes.T
        degree = np.bincount(self._graph[0], minlength=count)
        columns: dict[str, Cells] = {"node": np.arange(count), "x": x, "y": y, "degree": degree}
        points = Lists(self.nodes, np.arange(count + 1))
        nobody = Lists(np.empty(0, np.int64), np.zeros(count + 1, np.int64))
        segments = self._scene.segments
        return make_table("nodes", columns, points, "node", nobody, segments, (), False)

    def _summary(self) -> str:
        text = f"{counted(len(self), 'piece')} on a grid of {self.grid}"
        geographic = is_geographic(self._scene.segments)
        if doubled := self.doubled_length:
            unit = " degrees" if geographic else ""
            if geographic and self._splitting.nodes:
                doubled, unit = (
                    lengths_of(self._splitting.doubles, self._scene.segments).sum(),
                    " m",
                )
            text += f", doubled length {doubled:.8g}{unit}"
            text += " (merged away)" if self._splitting.merge else ""
        if self.collapsed:
            text += f", {counted(self.collapsed, 'line')} within one cell left out"
        if snapping := self._splitting.snapping:
            text += f"; {counted(self.trimmed, 'tail')} cut off"
            if snapping.removed:
                text += f" ({counted(snapping.removed, 'whole line')})"
            text += f", {counted(self.extended, 'end')} extended"
        if self._splitting.nodes:
            unit = "metres" if geographic else "the input's units"
            text += f"; {counted(len(self.nodes), 'node')}, lengths in {unit}"
        return text


def _frozen(array: Values) -> Values:
    array.flags.writeable = False
    return array
