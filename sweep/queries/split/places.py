"""The points that pieces may run through: vertices, and the centres of cells."""

import numpy as np

from sweep.geometry.exact import crossing_of
from sweep.model.arrays import Bools, Floats, Ints, rank_points
from sweep.model.columns import Columns
from sweep.model.scene import Scene
from sweep.queries.groups import groups_at
from sweep.queries.split.grid import Grid


class Places:
    """A place is a number: the distinct vertices come first, in order of x and y, and then the
    cells that hold a vertex or a crossing. Each group has places of its own.
    """

    def __init__(self, scene: Scene, grid: Grid, crossings: Columns) -> None:
        rows, size = scene.segments.coordinates, len(scene.segments)
        # A path's inner vertex is ranked once, as the tail of the segment that follows.
        heads = scene.segments.following.copy()
        last = np.flatnonzero(heads < 0)
        heads[last] = size + np.arange(len(last))
        ends = np.concatenate([rows[:, :2], rows[last, 2:]])
        owners = np.concatenate([np.arange(size), last])
        vertex, sample = rank_points(ends[:, 0], ends[:, 1], groups_at(scene.groups, owners))
        vertices = ends.take(sample, axis=0)

        cells = np.concatenate([grid.cells(vertices), _crossing_cells(scene, grid, crossings)])
        members = crossings.members
        owners = np.concatenate([owners[sample], members.values[members.offsets[:-1]]])
        cell, sample = rank_points(cells[:, 0], cells[:, 1], groups_at(scene.groups, owners))
        cell = cell.astype(np.int64) + len(vertices)

        self.vertex_count = len(vertices)
        self.ends: Ints = np.column_stack([vertex[:size], vertex[heads]]).astype(np.int64)
        """The tail and head of each segment."""
        self.crossings: Ints = cell[len(vertices) :]
        """The cell of each crossing."""
        self.cell: Ints = np.concatenate(
            [cell[: len(vertices)], len(vertices) + np.arange(len(sample))]
        )
        """The cell of each place; a cell is its own."""
        self.cell_indices: Ints = np.concatenate(
            [cells[: len(vertices)], cells.take(sample, axis=0)]
        )
        """The column and row of that cell."""
        self.points: Floats = np.concatenate(
            [vertices, grid.centres(self.cell_indices[len(vertices) :])]
        )
        self.groups = groups_at(
            scene.groups, np.concatenate([owners[: len(vertices)], owners[sample]])
        )

    def __len__(self) -> int:
        return len(self.cell)

    def vertices_at(self, points: Floats, groups: Ints | None) -> Ints:
        """The places of these vertices."""
        count = self.vertex_count
        if self.groups is not None and groups is not None:
            x, y = np.concatenate([self.points[:count], points]).T
            ranks, _ = rank_points(x, y, np.concatenate([self.groups[:count], groups]))
            return ranks[count:].astype(np.int64)
        # Complex numbers sort by x and then y.
        known, asked = (
            np.ascontiguousarray(xy).view(complex)[:, 0] for xy in (self.points[:count], points)
        )
        return np.searchsorted(known, asked)

    def among(self, places: Ints) -> Bools:
        marked = np.zeros(len(self), np.bool_)
        marked[places] = True
        return marked


def _crossing_cells(scene: Scene, grid: Grid, crossings: Columns) -> Ints:
    cells, unsure = grid.guess_cells(crossings.points)
    size = grid.size.as_integer_ratio()
    for row in np.flatnonzero(unsure.any(axis=1)).tolist():
        point = crossing_of(scene, crossings.members[row].tolist())
        cells[row] = [grid.cell(value.numerator, value.denominator, size) for value in point]
    return cells
