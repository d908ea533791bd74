"""Snap rounding: reroute each segment through the centre of every hot cell that it enters.

A cell is hot if it holds a crossing or a crowded vertex: one that a segment comes within a cell
of, but misses. The other vertices stay where they are, unless a grid was asked for. The rerouted
segments meet only at their vertices or along whole pieces; docs/internals/snap-rounding.md
says why.
"""

from collections.abc import Callable
from itertools import repeat
from typing import NamedTuple

import numpy as np

from sweep.engine.finding import find
from sweep.engine.run import Progress, share_of
from sweep.geometry.exact import comes_within, line_enters_cell
from sweep.model.arrays import Bools, Ints, Lists, Values, changes, offsets_of, rank_points
from sweep.model.columns import Columns
from sweep.model.errors import refuse_past
from sweep.model.kinds import OVERLAP, Kind
from sweep.model.scene import Scene
from sweep.queries.groups import groups_at
from sweep.queries.split.close import close_pairs
from sweep.queries.split.grid import Grid, Places

_PAIRS_AT_A_TIME = 2**16  # as Python numbers


class Routes(NamedTuple):
    places: Places
    stops: Lists  # for each segment, the places on its way, its own two ends among them


def snap_round(
    scene: Scene, grid: Grid, round_all: bool, limit: int | None, progress: Progress | None
) -> Routes:
    refuse_past(limit, _cuts_along_axes(scene))
    kinds = Kind.CROSSING, Kind.TOUCH, Kind.OVERLAP
    found = find(scene, kinds, 1, limit, share_of(progress, 0, 2 / 3))
    places = Places(scene, grid, found.take(np.flatnonzero(~found.at_vertex)))
    vertex_cells = places.cell[: places.vertex_count]
    # A cell with three vertices is hot without a test. However they lie, a segment that ends at
    # one of them misses another, and that one is then crowded.
    hot = np.bincount(vertex_cells, minlength=len(places)) >= (1 if round_all else 3)
    hot[places.crossings] = True

    # A hot cell is looked up in place of the vertices in it. Any other cell has at most two.
    snapped = _snapped(places, hot)
    place, segment = _on_segments(scene, places, found, snapped)
    del found
    searching = share_of(progress, 2 / 3, 1)
    near, passing = _beside_segments(scene, grid, places, hot, snapped, limit, searching)
    unknown = ~_is_in(passing * len(places) + near, segment * len(places) + place)
    near, passing = near[unknown], passing[unknown]

    hot[places.cell[_crowded(scene, grid, places, near, passing)]] = True
    if places.groups is not None:
        # A vertex that two groups have must move in both, or they would come apart.
        square = rank_points(*places.cell_indices.T)[0]
        hot[vertex_cells[np.isin(square[vertex_cells], square[hot])]] = True
    in_hot = hot[places.cell[near]]
    near, passing = near[in_hot], passing[in_hot]
    enters = _enters(scene, grid, places, near, passing)
    place, segment = np.append(place, near[enters]), np.append(segment, passing[enters])
    stops = _in_order(places, place, segment)
    return Routes(places, Lists(_snapped(places, hot)[stops.values], stops.offsets))


def _cuts_along_axes(scene: Scene) -> int:
    """How often horizontal and vertical segments are cut by the ends of others on the same line.

    n nested ones make n² cuts. One sort counts those, where the sweep would list them one by one.
    """
    rows, cuts = scene.segments.coordinates, 0
    for fixed in (0, 1) if scene.second_layer is None else ():
        ids = np.flatnonzero(rows[:, fixed] == rows[:, fixed + 2])
        ends, groups = rows[ids].reshape(-1, 2), groups_at(scene.groups, ids.repeat(2))
        ranks, _ = rank_points(ends[:, fixed], ends[:, 1 - fixed], groups)
        cuts += int((np.abs(ranks[::2] - ranks[1::2]) - 1).clip(0).sum(dtype=np.int64))
    return cuts


def _snapped(places: Places, hot: Bools) -> Ints:
    """For each place its cell, if that is hot, and otherwise itself."""
    return np.where(hot[places.cell], places.cell, np.arange(len(places)))


def _on_segments(scene: Scene, places: Places, found: Columns, snapped: Ints) -> tuple[Ints, Ints]:
    """The places that the sweep found inside a segment, and those segments, ascending."""
    members = found.members
    groups = groups_at(scene.groups, members.values[members.offsets[:-1]])
    starts, stops = np.empty((2, len(found)), np.int64)
    starts[~found.at_vertex] = places.crossings
    rows = np.flatnonzero(found.at_vertex)
    starts[rows] = places.vertices_at(found.points[rows], groups_at(groups, rows))
    stops[:] = starts
    rows = np.flatnonzero(found.kinds == OVERLAP)
    stops[rows] = places.vertices_at(found.ends[rows], groups_at(groups, rows))
    bases = members.values * len(places)
    keys = np.concatenate([bases + snapped[at].repeat(members.counts) for at in (starts, stops)])
    keys.sort()
    segment, place = np.divmod(keys[changes(keys)], len(places))
    tails, heads = snapped[places.ends.T]
    inside = (place != tails[segment]) & (place != heads[segment])
    return place[inside], segment[inside]


def _beside_segments(
    scene: Scene,
    grid: Grid,
    places: Places,
    hot: Bools,
    snapped: Ints,
    limit: int | None,
    progress: Progress | None,
) -> tuple[Ints, Ints]:
    """Hot cells and the vertices of other cells, each with the segments that may be near it."""
    asked = hot.copy()
    asked[: places.vertex_count] = ~hot[places.cell[: places.vertex_count]]
    own = (np.cumsum(asked) - 1)[snapped][places.ends]
    chosen = np.flatnonzero(asked)
    points, groups = places.points.take(chosen, axis=0), groups_at(places.groups, chosen)
    point, segment = close_pairs(scene, points, groups, own, float(grid.size), limit, progress)
    return chosen[point], segment


def _is_in(keys: Ints, ascending: Ints) -> Bools:
    found: Bools = np.append(ascending, -1)[np.searchsorted(ascending, keys)] == keys
    return found


def _crowded(scene: Scene, grid: Grid, places: Places, place: Ints, segment: Ints) -> Ints:
    """Of places that these segments miss, the vertices that they come within a cell of."""
    counts = place < places.vertex_count
    if (border := scene.second_layer) is not None:
        in_first, in_second = places.among(places.ends[:border]), places.among(places.ends[border:])
        counts &= np.where(segment < border, in_second[place], in_first[place])
    place, segment = place[counts], segment[counts]
    return place[_each(comes_within, scene, grid, segment, places.points[place])]


def _enters(scene: Scene, grid: Grid, places: Places, place: Ints, segment: Ints) -> Bools:
    """Whether each segment enters the cell of its place.

    It does if it enters the cell's column and its row, and its infinite line enters the cell. On
    that line, the segment, the column and the row are three intervals. The three tests say that
    each two of them share a point, and for intervals that means that all three do.
    """
    cells, ends = places.cell_indices[place], places.cell_indices[places.ends[segment]]
    enters: Bools = ((ends.min(axis=1) <= cells) & (cells <= ends.max(axis=1))).all(axis=1)
    enters[enters] = _each(line_enters_cell, scene, grid, segment[enters], cells[enters])
    return enters


def _each(
    test: Callable[..., bool], scene: Scene, grid: Grid, segments: Ints, targets: Values
) -> Bools:
    answers = np.empty(len(segments), np.bool_)
    size, decimal = repeat(grid.size.as_integer_ratio()), repeat(scene.decimal)
    for start in range(0, len(segments), _PAIRS_AT_A_TIME):
        part = slice(start, start + _PAIRS_AT_A_TIME)
        columns = scene.segments.coordinates[segments[part]].T.tolist() + targets[part].T.tolist()
        answers[part] = list(map(test, *columns, size, decimal))
    return answers


def _in_order(places: Places, place: Ints, segment: Ints) -> Lists:
    """Each segment's tail, the given places in the order that it meets them, and its head."""
    tails, heads = places.ends.T
    across, up = (np.abs(axis[place] - axis[tails[segment]]) for axis in places.cell_indices.T)
    # Two vertices that stay in one cell are in order of x and y, like the segment's own ends.
    order = np.lexsort((np.where((tails < heads)[segment], place, -place), across + up, segment))
    offsets = offsets_of(np.bincount(segment, minlength=len(tails)) + 2)
    route = np.empty(offsets[-1], np.int64)
    route[offsets[:-1]], route[offsets[1:] - 1] = tails, heads
    route[np.arange(len(order)) + 2 * segment[order] + 1] = place[order]
    return Lists(route, offsets)
