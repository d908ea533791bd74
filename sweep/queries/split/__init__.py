"""Cut lines at every point where they meet."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from sweep.engine.run import Progress
from sweep.model.arrays import Lists
from sweep.model.errors import LIMIT, InputError, noting_warnings
from sweep.model.features import Z
from sweep.model.numbers import Reading, to_length
from sweep.model.scene import Scene
from sweep.queries.groups import Same
from sweep.queries.measures import plane_lengths
from sweep.queries.query import Query, build_scene
from sweep.queries.split import losses
from sweep.queries.split.cutting import ends_of, originals
from sweep.queries.split.grid import choose_grid, largest_in
from sweep.queries.split.overshoots import without_tails
from sweep.queries.split.passes import Passes
from sweep.queries.split.pieces import Pieces, Snapping, Splitting
from sweep.queries.split.undershoots import extended
from sweep.queries.split.unprojected import former_crs_names, noded_as_in_the_files
from sweep.reading.objects import as_segments


def split(
    source: Any,
    *,
    against: Any = None,
    same: Same | None = None,
    grid: Any = None,
    merge: bool = False,
    nodes: bool = False,
    snap: Any = None,
    keep_z: bool = False,
    numbers: Reading | None = None,
    plane: bool = False,
    limit: int | None = LIMIT,
    progress: Progress | None = None,
) -> Pieces:
    """Cut lines wherever they meet, so that no crossing or touch is left.

    against: a second layer; the lines are cut only where they meet it, and it is left out.
    same: an attribute, or one value for each feature. Lines with different values are cut only
        at a vertex that both have, and are never merged.
    grid: round every point to cells of this size; none moves by more than half of it in x or y.
        Without it, only crossings are rounded, and vertices that another line narrowly misses, to
        the finest power of ten that leaves the largest coordinate 14 digits (binary: of two).
    merge: of pieces that coincide, keep only the first.
    nodes: add `from_node`, `to_node` and `length` to the columns, and nodes to a GeoPackage.
    snap: cut off a loose end's tail that runs at most this far past a junction, and extend any
        other loose end to a line that is at most this far away.
    keep_z: give each vertex its Z as a third column, interpolated at the cuts.
    """
    options = Query(
        same=same, numbers=numbers, plane=plane, by_level=True, limit=limit, progress=progress
    )
    layer = as_segments(source)
    scene = build_scene(layer, against, options)
    if keep_z and len(layer) and not layer.has_vertex_column(Z):
        raise InputError("no Z was read from the input, so leave out --keep-z")
    chosen = choose_grid(grid, largest_in(scene), scene.numbers)
    within = None if snap is None else to_length(snap, "snap", scene.numbers)
    crs_names = set(former_crs_names(scene).values())
    passes = Passes(scene, options, keep_z, len(crs_names) + (1 if snap is None else 3))

    edited, snapping = scene, None
    if crs_names:
        edited = passes.scene_of(noded_as_in_the_files(scene, passes))
    if within is not None:
        edited, snapping = _snapped(edited, within, passes)
    noded = passes.node(edited, chosen, round_all=grid is not None)
    positions, features = noded.pieces()
    points, nodes_at, z = noded.places.points, noded.nodes, noded.z
    pieces = Lists(noded.paths.values[positions.values], positions.offsets)
    rounded = bool((pieces.values >= noded.places.vertex_count).any())
    del noded

    first = originals(pieces, cut_everywhere=against is None)
    doubled = first != np.arange(len(pieces))
    doubles = pieces.take(np.flatnonzero(doubled))
    with np.errstate(over="ignore"):
        doubled_length = float(plane_lengths(Lists(points[doubles.values], doubles.offsets)).sum())
    with noting_warnings() as noted:
        if not keep_z:
            losses.warn_of_heights(scene, layer.sources)
        if grid is None:
            losses.warn_of_coarse_grid(scene, float(chosen.size), passes.collapsed, rounded)
        if merge:
            losses.warn_of_unlike_doubles(scene, features[doubled], features[first[doubled]])
            kept = np.flatnonzero(~doubled)
            pieces, positions, features = pieces.take(kept), positions.take(kept), features[kept]
    splitting = Splitting(
        replace(scene, warnings=(*scene.warnings, *noted)),
        layer.attribute_names,
        merge,
        nodes,
        float(chosen.size),
        doubled_length,
        passes.collapsed,
        snapping,
    )
    vertices = points.take(pieces.values, axis=0)
    if z is not None:
        vertices = np.column_stack([vertices, z[positions.values]])
    return Pieces(Lists(vertices, pieces.offsets), features, nodes_at[ends_of(pieces)], splitting)


def _snapped(scene: Scene, within: Fraction, passes: Passes) -> tuple[Scene, Snapping]:
    """Tails go first, so that no end is extended to one. An extension may then make a new tail."""
    lines, tails, removed = without_tails(passes.node(scene), within)
    lines, met = extended(lines, within, passes)
    lines, new_tails, also = without_tails(passes.node(passes.scene_of(lines)), within, only=met)
    return passes.scene_of(lines), Snapping(tails + new_tails, len(met), removed + also)
