"""Cut lines at every point where they meet."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from sweep.crs.distances import distance_of, is_geographic
from sweep.engine.run import Progress
from sweep.model.arrays import Bools, Floats, Ints, Lists, Values, changes
from sweep.model.cells import Cells, Column
from sweep.model.errors import LIMIT, InputError
from sweep.model.features import M, Z
from sweep.model.messages import counted
from sweep.model.numbers import Reading
from sweep.model.scene import Scene
from sweep.model.segments import Segments
from sweep.model.table import Table
from sweep.queries.interpolation import kept_at
from sweep.queries.measures import lengths_of
from sweep.queries.query import Query, Same, build_scene, numbered
from sweep.queries.report import ByRow
from sweep.queries.split.noding import ALONG, Noded, Passes, ends_of
from sweep.queries.split.rounding import choose_grid
from sweep.queries.split.snapping import snapped


def split(
    source: Any,
    *,
    against: Any = None,
    same: Same | None = None,
    grid: Any = None,
    merge: bool = False,
    nodes: bool = False,
    snap: Any = None,
    keep_z: bool = True,
    numbers: Reading | None = None,
    plane: bool = False,
    limit: int | None = LIMIT,
    progress: Progress | None = None,
) -> "Pieces":
    """Cut lines wherever they meet, so that no crossing or touch is left.

    against: a second layer; the lines are cut only where they meet it, and it is left out.
    same: an attribute, or one value for each feature. Lines with different values are cut only
        at a vertex that both have, and are never merged.
    grid: round every point to cells of this size; none moves by more than half of it in x or y.
        Without it, only crossings are rounded, and vertices that another line narrowly misses, to
        the finest power of ten that leaves the largest coordinate 14 digits (binary: of two).
    merge: of pieces that coincide, keep only the first. Layers and colours stay apart.
    nodes: add `from_node`, `to_node` and `length` to the columns, and nodes to a GeoPackage.
    snap: cut off a loose end's tail that runs at most this far past a junction, and extend any
        other loose end to a line that is at most this far away.
    keep_z: give each vertex the input's Z and M as further columns, interpolated at the cuts.
    """
    options = Query(
        same=same, numbers=numbers, plane=plane, by_level=True, limit=limit, progress=progress
    )
    scene = build_scene(source, against, options)
    segments, numbers = scene.segments, scene.numbers
    cell = (
        None if grid is None else distance_of(grid, "--grid", segments, numbers).cell_size(segments)
    )
    chosen = choose_grid(scene, cell)
    within = None if snap is None else distance_of(snap, "--snap", segments, numbers)
    passes = Passes(scene, options, keep_z, snaps=within is not None)
    scene = passes.noded_as_in_the_files()
    scene = scene if within is None else snapped(scene, within, passes)
    noded = passes.node(scene, chosen, round_all=grid is not None)
    return Pieces(noded, passes, float(chosen.size), merge, nodes)


class Pieces(ByRow[Floats]):
    """Lines that meet only at their ends, or coincide. Each iterates as an array of points."""

    _name, _title = "pieces", "Pieces"

    def __init__(self, _noded: Noded, _passes: Passes, _grid: float, _merge: bool, _nodes: bool):
        self._scene, self._merged, self._with_nodes = _passes.input, _merge, _nodes
        layer, columns, points = (
            self._scene.segments.layers[0],
            _noded.columns,
            _noded.places.points,
        )
        self._no_network = _at_two_heights(_noded, layer)
        if _nodes and self._no_network:
            raise InputError(self._no_network)

        positions, features = _noded.pieces()
        pieces = Lists(_noded.paths.values[positions.values], positions.offsets)
        doubled = _are_doubled(pieces, np.zeros_like(features), self._scene)
        if doubled.any():
            # A cutter may do something else with each colour or layer, so those never double.
            pens = numbered(pen for source in layer.sources for pen in source.pens())
            doubled = _are_doubled(pieces, pens[features], self._scene) if pens.any() else doubled
        doubles = pieces.take(np.flatnonzero(doubled))
        self._doubles = Lists(points[doubles.values], doubles.offsets)
        if _merge:
            kept = np.flatnonzero(~doubled)
            pieces, positions, features = pieces.take(kept), positions.take(kept), features[kept]

        vertices = points.take(pieces.values, axis=0)
        if M in columns:
            columns.setdefault(Z, np.full_like(columns[M], np.nan))
        if ordinates := [columns[name][positions.values] for name in (Z, M) if name in columns]:
            vertices = np.column_stack([vertices, *ordinates])
        self._lines = Lists(_frozen(vertices), pieces.offsets)
        self._ends = _noded.nodes[ends_of(pieces)]  # (k, 2); equal where pieces join
        self._starts = columns[ALONG][ends_of(positions)[:, 0]] if ALONG in columns else None
        self._removed = _passes.removed if _passes.snaps else None
        self.features = _frozen(features)
        """The position in the input of each piece's feature."""
        self.grid = _grid
        """The size of the cells that points were rounded to, where they had to be."""
        with np.errstate(over="ignore"):
            self.doubled_length = float(lengths_of(self._doubles).sum())
        """The length of the pieces that repeat an earlier one, whether or not they were merged."""
        self.collapsed = _passes.collapsed
        """How many lines lay within one cell, and so left no piece."""
        self.trimmed, self.extended = _passes.trimmed, _passes.extended
        """How many tails `snap` cut off, and how many loose ends it extended."""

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
        if self._no_network:
            raise InputError(self._no_network)
        _, first, which = np.unique(self._ends.ravel(), return_index=True, return_inverse=True)
        first_ends = np.sort(first)
        piece, is_head = np.divmod(first_ends, 2)
        points = self._lines.values[self._lines.offsets[piece + is_head] - is_head, :2]
        return _frozen(np.searchsorted(first_ends, first)[which]), _frozen(points)

    def __len__(self) -> int:
        return len(self._lines)

    def _at(self, rows: range) -> Iterator[Floats]:
        return map(self._lines.__getitem__, rows)

    def __repr__(self) -> str:
        return f"<Pieces: {len(self):,} on a grid of {self.grid}>"

    def _table(self, keep: Sequence[str] = (), exact: bool = False) -> Table:
        columns: dict[str, Cells] = {"feature": self._scene.segments.label_values[self.features]}
        if self._with_nodes:
            columns |= {"from_node": self.from_node, "to_node": self.to_node, "length": self.length}
        owners, varying = Lists(self.features, np.arange(len(self) + 1)), self._at_starts(keep)
        # The pieces' floats are exact as they are.
        table = self._tabulate(
            columns, self._lines, "piece", owners, keep, False, varying, one_feature=True
        )
        return replace(table, companions=(self._node_table(),)) if self._with_nodes else table

    def _attribute_names(self) -> list[str]:
        return self._scene.segments.layers[0].attribute_names

    def _at_starts(self, keep: Sequence[str]) -> dict[str, Column]:
        """A piece of a track has the values of the point where it starts."""
        segments, starts = self._scene.segments.layers[0], self._starts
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
        return replace(self._tabulate(columns, points, "node", nobody, (), False), name="nodes")

    def _summary(self) -> str:
        text = f"{counted(len(self), 'piece')} on a grid of {self.grid}"
        geographic = is_geographic(self._scene.segments)
        if doubled := self.doubled_length:
            unit = " degrees" if geographic else ""
            if geographic and self._with_nodes:
                doubled, unit = lengths_of(self._doubles, self._scene.segments).sum(), " m"
            text += f", doubled length {doubled:.8g}{unit}"
            text += " (merged away)" if self._merged else ""
        if self.collapsed:
            text += f", {counted(self.collapsed, 'line')} within one cell left out"
        if self._removed is not None:
            text += f"; {counted(self.trimmed, 'tail')} cut off"
            text += f" ({counted(self._removed, 'whole line')})" if self._removed else ""
            text += f", {counted(self.extended, 'end')} extended"
        if self._with_nodes:
            unit = "metres" if geographic else "the input's units"
            if not geographic and any(
                source.reprojected_from for source in self._scene.segments.sources
            ):
                unit = "the units of --crs"
            text += f"; {counted(len(self.nodes), 'node')}, lengths in {unit}"
        return text


def _are_doubled(pieces: Lists, pens: Ints, scene: Scene) -> Bools:
    """Whether each piece coincides with an earlier one of its pen.

    If lines were cut wherever they meet, as in one layer, those that coincide are single segments.
    """
    doubled, short = np.zeros(len(pieces), np.bool_), np.flatnonzero(pieces.counts <= 2)
    tails, heads = ends_of(pieces)[short].T
    keys = np.minimum(tails, heads) * (pieces.values.max(initial=0) + 1) + np.maximum(tails, heads)
    order = np.lexsort((keys, pens[short])) if pens.any() else np.argsort(keys, kind="stable")
    doubled[short[order]] = ~changes(keys[order], pens[short[order]])
    first: dict[tuple[int, bytes], int] = {}
    for row in () if scene.second_layer is None else np.flatnonzero(pieces.counts > 2).tolist():
        places = min(pieces[row].tobytes(), pieces[row][::-1].tobytes())
        doubled[row] = first.setdefault((pens.item(row), places), row) != row
    return doubled


def _at_two_heights(noded: Noded, layer: Segments) -> str | None:
    """Why there is no network, if one line passes a node above or below another.

    Lines that all end at a node are joined there, as pipes are at a manhole.
    """
    if Z not in noded.columns or noded.scene.second_layer is not None:
        return None
    paths = noded.paths
    own = np.flatnonzero(noded.in_first_layer[paths.rows] & ~np.isnan(noded.columns[Z]))
    own = own[np.lexsort((noded.columns[Z][own], noded.nodes[paths.values[own]]))]
    nodes, z = noded.nodes[paths.values[own]], noded.columns[Z][own]
    passing = nodes[~np.isin(own, [paths.offsets[:-1], paths.offsets[1:] - 1])]
    # Heights are interpolated in floats, so those of one slope may differ in their last digits.
    steps = ~changes(nodes) & np.isin(nodes, passing) & ~np.isclose(z, np.roll(z, 1), 1e-9, 1e-9)
    if not steps.any():
        return None
    at = int(steps.argmax())
    lower, upper = layer.labels_at(noded.features[paths.rows[own[at - 1 : at + 1]]])
    x, y = noded.places.points[paths.values[own[at]]]
    return (
        f'"{lower}" and "{upper}" meet at ({x:.15g}, {y:.15g}) at the heights {z[at - 1]:g} and '
        f"{z[at]:g}, so that may be no node; keep levels apart with --same, "
        "or join them with --drop-z"
    )


def _frozen(array: Values) -> Values:
    array.flags.writeable = False
    return array
