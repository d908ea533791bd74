"""Put the results of several groups, each swept on its own, into one sweep order."""

import numpy as np

from sweep.geometry.exact import crossing_of
from sweep.model.arrays import Lists, changes
from sweep.model.columns import Columns
from sweep.model.numbers import ExactPoint, exact_point
from sweep.model.scene import Scene


def in_sweep_order(scene: Scene, columns: Columns) -> Columns:
    if not len(columns):
        return columns
    ends = np.nan_to_num(columns.ends, nan=-np.inf)  # a point comes before any overlap
    # Groups share no segments, so the lowest one settles the order by segments.
    lowest = columns.members.values[columns.members.offsets[:-1]]
    columns = columns.take(np.lexsort((lowest, *ends.T[::-1], *columns.points.T[::-1])))

    ends = np.nan_to_num(columns.ends, nan=-np.inf)

    # Rounding keeps order, so rows with different floats are in order already. Rows with equal
    # floats are sorted again by their exact places, unless the floats are exact, as a vertex's are.
    x, y = columns.points.T
    coordinates = scene.segments.coordinates_at(columns.members.values)
    vertical = coordinates[:, 0] == coordinates[:, 2]
    exact_x = columns.at_vertex | np.logical_or.reduceat(vertical, columns.members.offsets[:-1])
    same_x = np.cumsum(changes(x))
    starts = np.flatnonzero(changes(x, np.where(np.isin(same_x, same_x[~exact_x]), 0.0, y)))
    order = np.arange(len(columns))
    ties = Lists(order, np.append(starts, len(columns)))
    unsure = (ties.counts > 1) & ~np.logical_and.reduceat(columns.at_vertex, starts)
    rows = ties.take(np.flatnonzero(unsure)).values
    keys = [
        (exact_place(scene, columns, row), ends[row].tolist(), columns.members[row][0])
        for row in rows.tolist()
    ]
    order[rows] = rows[sorted(range(len(rows)), key=keys.__getitem__)]
    return columns.take(order)


def exact_place(scene: Scene, columns: Columns, row: int) -> ExactPoint:
    if columns.at_vertex[row]:
        return exact_point(columns.points[row].tolist(), scene.numbers)
    return crossing_of(scene, columns.members[row].tolist())
