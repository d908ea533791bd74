"""Put the results of several groups, each swept on its own, into one sweep order."""

import numpy as np

from sweep.model.arrays import Lists, changes
from sweep.model.columns import Columns
from sweep.queries.intersection import each_intersection
from sweep.queries.scene import Scene


def in_sweep_order(scene: Scene, columns: Columns) -> Columns:
    if not len(columns):
        return columns
    ends = np.nan_to_num(columns.ends, nan=-np.inf)  # a point comes before any overlap
    # Groups share no segments, so the lowest one settles the order by segments.
    lowest = columns.members.values[columns.members.offsets[:-1]]
    columns = columns.take(np.lexsort((lowest, *ends.T[::-1], *columns.points.T[::-1])))

    # Rounding keeps order, so only rows whose floats tie without being exact can be wrong.
    x, y = columns.points.T
    coordinates = scene.segments.coordinates
    vertical = (coordinates[:, 0] == coordinates[:, 2])[columns.members.values]
    exact_x = columns.at_vertex | np.logical_or.reduceat(vertical, columns.members.offsets[:-1])
    same_x = np.cumsum(changes(x))
    starts = np.flatnonzero(changes(x, np.where(np.isin(same_x, same_x[~exact_x]), 0.0, y)))
    order = np.arange(len(columns))
    ties = Lists(order, np.append(starts, len(columns)))
    unsure = (ties.counts > 1) & ~np.logical_and.reduceat(columns.at_vertex, starts)
    rows = ties.take(np.flatnonzero(unsure)).values
    keys = [hit._sort_key() for hit in each_intersection(scene, columns.take(rows))]
    order[rows] = rows[sorted(range(len(rows)), key=keys.__getitem__)]
    return columns.take(order)
