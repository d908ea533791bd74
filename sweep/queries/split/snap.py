"""Snap rounding: reroute each segment through the centre of every hot cell that it enters.

A cell is hot if it holds a vertex or a crossing. The rerouted segments meet only at their
vertices or along whole pieces; docs/exactness.md says why.
"""

from itertools import repeat

import numpy as np

from sweep.engine.finding import find
from sweep.engine.nearby import segments_near
from sweep.engine.run import Progress, share_of
from sweep.geometry.distance import line_enters_cell
from sweep.geometry.exact import crossing_of
from sweep.model.arrays import Bools, Ints, Lists, distinct_pairs, offsets_of, rank_points
from sweep.model.columns import Columns
from sweep.model.kinds import Kind
from sweep.model.scene import Scene
from sweep.queries.split.grid import Grid


def snap(
    scene: Scene, grid: Grid, limit: int | None, progress: Progress | None
) -> tuple[Ints, Lists]:
    """The hot cells as rows of column and row, and for each segment those on its way, in order."""
    ends = scene.segments.coordinates.reshape(-1, 2)
    crossings = find(scene, [Kind.CROSSING], 1, limit, share_of(progress, 0, 1 / 3))
    cells = np.concatenate([grid.cells(ends), _crossing_cells(scene, grid, crossings)])
    hot_of, sample = rank_points(cells[:, 0], cells[:, 1])
    hot, end_cells = cells[sample], hot_of[: len(ends)].reshape(-1, 2)

    # Everything in a cell is within one cell's size of any point in it, so look from a cheap one.
    # A vertex is an event already. A crossing is too close to its lines for floats to place it.
    points = np.where(
        (sample < len(ends))[:, None], ends.take(sample, axis=0, mode="clip"), grid.centres(hot)
    )
    radii = np.full(len(hot), float(grid.size))
    every = np.broadcast_to([0, len(scene.segments)], (len(hot), 2))
    searching = share_of(progress, 1 / 3, 1)
    cell, segment = segments_near(scene, points, radii, every, limit, searching).T
    known = distinct_pairs(hot_of[len(ends) :][crossings.members.rows], crossings.members.values)
    on_the_way = (cell != end_cells[segment, 0]) & (cell != end_cells[segment, 1])
    cell, segment = cell[on_the_way], segment[on_the_way]
    enters = np.isin(cell * len(ends) + segment, known[:, 0] * len(ends) + known[:, 1])
    doubt = np.flatnonzero(~enters)
    enters[doubt] = _enters(
        scene, grid, segment[doubt], hot[cell[doubt]], hot[end_cells[segment[doubt]]]
    )
    return hot, _routes(hot, end_cells, cell[enters], segment[enters])


def _crossing_cells(scene: Scene, grid: Grid, crossings: Columns) -> Ints:
    cells, unsure = grid.guess_cells(crossings.points)
    size = grid.size.as_integer_ratio()
    for row in np.flatnonzero(unsure.any(axis=1)).tolist():
        point = crossing_of(scene, crossings.members[row].tolist())
        cells[row] = [grid.cell(value.numerator, value.denominator, size) for value in point]
    return cells


def _enters(scene: Scene, grid: Grid, segments: Ints, cells: Ints, ends: Ints) -> Bools:
    """A segment enters a cell exactly if it enters its column and its row, and its line the cell.

    Those are three intervals on the line, which share a point if each two of them do.
    """
    enters: Bools = ((ends.min(axis=1) <= cells) & (cells <= ends.max(axis=1))).all(axis=1)
    columns = scene.segments.coordinates[segments[enters]].T.tolist() + cells[enters].T.tolist()
    size = grid.size.as_integer_ratio()
    enters[enters] = list(map(line_enters_cell, *columns, repeat(size), repeat(scene.decimal)))
    return enters


def _routes(hot: Ints, end_cells: Ints, cell: Ints, segment: Ints) -> Lists:
    """Each segment's first cell, the given ones in the order that it meets them, and its last."""
    steps = np.abs(hot[cell] - hot[end_cells[segment, 0]]).sum(axis=1)
    order = np.lexsort((steps, segment))
    offsets = offsets_of(np.bincount(segment, minlength=len(end_cells)) + 2)
    route = np.empty(offsets[-1], np.int64)
    route[offsets[:-1]], route[offsets[1:] - 1] = end_cells.T
    route[np.arange(len(order)) + 2 * segment[order] + 1] = cell[order]
    return Lists(route, offsets)
