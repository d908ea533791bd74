"""Cut lines at every point where they meet."""

from typing import Any

import numpy as np

from sweep.engine.run import Progress
from sweep.model.arrays import Bools, Ints, Lists, changes, offsets_of, ranges, rank_points
from sweep.model.limits import LIMIT
from sweep.model.numbers import Reading
from sweep.model.segments import paths_of
from sweep.queries.scene import set_scene
from sweep.queries.split.grid import choose_grid
from sweep.queries.split.snap import snap
from sweep.results.pieces import Pieces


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
    paths = Lists(routes.values, routes.offsets[paths_of(segments).offsets]).without_repeats()

    first_segments = paths_of(segments).offsets[:-1]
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
