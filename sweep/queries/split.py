"""Cut lines at every point where they meet."""

from collections.abc import Iterator, Sequence
from typing import Any, overload

import numpy as np

from sweep.model.arrays import Bools, Floats, Ints, Lists, changes, offsets_of, ranges, rank_points
from sweep.model.numbers import Reading
from sweep.model.report import Report
from sweep.model.segments import Segments
from sweep.model.table import Column, Table
from sweep.queries.grid import choose_grid
from sweep.queries.run import LIMIT, Progress
from sweep.queries.scene import set_scene
from sweep.queries.snap import snap
from sweep.queries.tables import make_table


class Pieces(Report):
    """Lines that meet only at their ends, or coincide. Each iterates as an (m, 2) array."""

    def __init__(
        self,
        _lines: Lists,
        _features: Ints,
        _segments: Segments,
        _grid: float,
        _doubled_length: float,
        _collapsed: int,
    ) -> None:
        _lines.values.flags.writeable = _features.flags.writeable = False
        self._lines = _lines
        self._segments = _segments
        self.features = _features
        """The position in the input of each piece's feature."""
        self.grid = _grid
        """The size of the cells that the points were rounded to."""
        self.doubled_length = _doubled_length
        """The length of the pieces that repeat an earlier one, whether or not they were merged."""
        self.collapsed = _collapsed
        """How many lines lay within one cell, and so left no piece."""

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
        segments = self._segments
        columns: dict[str, Column] = {"feature": segments._labels[self.features]}
        owners = Lists(self.features, np.arange(len(self) + 1))
        keep = keep or segments._attribute_names
        # The pieces lie on the grid, so their floats are exact as they are.
        return make_table("pieces", columns, self._lines, "piece", owners, segments, keep, False)


def split(
    source: Any,
    *,
    grid: Any = None,
    merge: bool = False,
    numbers: Reading | None = None,
    limit: int | None = LIMIT,
    progress: Progress | None = None,
) -> Pieces:
    """Cut lines wherever they meet, rounded to a grid so that no crossing or touch is left.

    grid: the size of a cell; no point moves by more than half of it in x or y. By default, the
        finest power of ten that leaves the largest coordinate 14 digits (binary: a power of two).
    merge: of pieces that coincide, keep only the first.
    """
    scene = set_scene(source, numbers)
    segments = scene.segments
    chosen = choose_grid(grid, float(np.abs(segments.coordinates).max(initial=0)), scene.numbers)
    hot, routes = snap(scene, chosen, limit, progress)
    paths = Lists(routes.values, routes.offsets[segments._path_offsets]).without_repeats()

    first_segments = segments._path_offsets[:-1]
    starts = segments.coordinates[first_segments]
    collapsed = (paths.counts == 1) & (starts[:, :2] != starts[:, 2:]).any(axis=1)
    kept = np.flatnonzero(~collapsed)
    pieces, owners = _cut(paths.take(kept))
    features = segments.features[first_segments[kept[owners]]]

    centres, doubled = chosen.centres(hot), _repeats(pieces)
    ends = centres[_ends(pieces)[doubled]]
    with np.errstate(over="ignore"):
        doubled_length = float(np.hypot(*(ends[:, 1] - ends[:, 0]).T).sum())
    if merge:
        pieces, features = pieces.take(np.flatnonzero(~doubled)), features[~doubled]
    lines = Lists(centres[pieces.values], pieces.offsets)
    return Pieces(
        lines, features, segments, float(chosen.size), doubled_length, int(collapsed.sum())
    )


def _cut(paths: Lists) -> tuple[Lists, Ints]:
    """Cut paths of cells where a cell is visited twice or a path turns back; and whose each is."""
    cells, rows = paths.values, paths.rows
    first = changes(rows)
    last = np.roll(first, -1)
    turns_back = np.roll(cells, 1) == np.roll(cells, -1)
    nodes = np.flatnonzero(first | last | turns_back | (np.bincount(cells)[cells] > 1))
    # A piece runs from a node to its path's next node; a lone point is a piece by itself.
    leads = (first | ~last)[nodes]
    starts = nodes[leads]
    counts = np.where(last[starts], starts, np.roll(nodes, -1)[leads]) - starts + 1
    return Lists(cells[ranges(starts, counts)], offsets_of(counts)), rows[starts]


def _ends(pieces: Lists) -> Ints:
    return np.column_stack(
        [pieces.values[pieces.offsets[:-1]], pieces.values[pieces.offsets[1:] - 1]]
    )


def _repeats(pieces: Lists) -> Bools:
    """The pieces that coincide with an earlier one. Those are cut at every vertex they have."""
    short = np.flatnonzero(pieces.counts <= 2)
    ends = np.sort(_ends(pieces)[short], axis=1)
    repeats = np.zeros(len(pieces), np.bool_)
    repeats[short] = True
    repeats[short[np.unique(rank_points(*ends.T)[0], return_index=True)[1]]] = False
    return repeats
