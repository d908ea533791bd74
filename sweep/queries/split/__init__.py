"""Cut lines at every point where they meet."""

from typing import Any

import numpy as np

from sweep.crs.distances import distance_of
from sweep.engine.run import Progress
from sweep.model.arrays import Lists, changes
from sweep.model.errors import LIMIT
from sweep.model.features import M, Z
from sweep.model.numbers import Reading
from sweep.model.segments import Segments
from sweep.queries.groups import Same, numbered
from sweep.queries.query import Query, build_scene
from sweep.queries.split.cutting import ALONG, Noded, ends_of, originals
from sweep.queries.split.grid import choose_grid, largest_in
from sweep.queries.split.passes import Passes, former_crs_names, noded_as_in_the_files
from sweep.queries.split.pieces import Pieces, Splitting
from sweep.queries.split.snapping import snapped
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
    keep_z: bool = True,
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
    merge: of pieces that coincide, keep only the first. Layers and colours stay apart.
    nodes: add `from_node`, `to_node` and `length` to the columns, and nodes to a GeoPackage.
    snap: cut off a loose end's tail that runs at most this far past a junction, and extend any
        other loose end to a line that is at most this far away.
    keep_z: give each vertex the input's Z and M as further columns, interpolated at the cuts.
    """
    options = Query(
        same=same, numbers=numbers, plane=plane, by_level=True, limit=limit, progress=progress
    )
    layer = as_segments(source)
    scene = build_scene(layer, against, options)
    carried = [name for name in (Z, M) if keep_z and layer.has_vertex_column(name)]
    if any(not name.startswith("@") for own in layer.geometries for name in own.columns):
        carried.append(ALONG)
    cell = None
    if grid is not None:
        cell = distance_of(grid, "--grid", scene.segments, scene.numbers).cell_size(scene.segments)
    chosen = choose_grid(cell, largest_in(scene), scene.numbers)
    within = None if snap is None else distance_of(snap, "--snap", scene.segments, scene.numbers)
    crs_names = set(former_crs_names(scene).values())
    passes = Passes(scene, options, carried, len(crs_names) + (1 if snap is None else 3))

    edited, snapping = scene, None
    if crs_names:
        edited = passes.scene_of(noded_as_in_the_files(scene, passes))
    if within is not None:
        edited, snapping = snapped(edited, within, passes)
    noded = passes.node(edited, chosen, round_all=grid is not None)
    positions, features = noded.pieces()
    points, nodes_at, columns = noded.places.points, noded.nodes, noded.columns
    clash = _at_two_heights(noded, layer) if Z in columns else None
    pieces = Lists(noded.paths.values[positions.values], positions.offsets)
    del noded

    first = originals(pieces, np.zeros_like(features), against is None)
    if (first != np.arange(len(pieces))).any():
        # A cutter may do something else with each colour or layer, so those never double.
        pens = numbered(pen for source in layer.sources for pen in source.pens())
        first = originals(pieces, pens[features], against is None) if pens.any() else first
    doubled = first != np.arange(len(pieces))
    doubles = pieces.take(np.flatnonzero(doubled))
    if merge:
        kept = np.flatnonzero(~doubled)
        pieces, positions, features = pieces.take(kept), positions.take(kept), features[kept]
    splitting = Splitting(
        scene,
        merge,
        nodes,
        float(chosen.size),
        Lists(points[doubles.values], doubles.offsets),
        passes.collapsed,
        snapping,
        clash,
        columns[ALONG][positions.values[positions.offsets[:-1]]] if ALONG in columns else None,
    )
    vertices = points.take(pieces.values, axis=0)
    if M in columns:
        columns.setdefault(Z, np.full_like(columns[M], np.nan))
    if ordinates := [columns[name][positions.values] for name in (Z, M) if name in columns]:
        vertices = np.column_stack([vertices, *ordinates])
    return Pieces(Lists(vertices, pieces.offsets), features, nodes_at[ends_of(pieces)], splitting)


def _at_two_heights(noded: Noded, layer: Segments) -> str | None:
    """Why there is no network, if one line passes a node above or below another.

    Lines that all end at a node are joined there, as pipes are at a manhole.
    """
    paths = noded.paths
    own = np.flatnonzero(noded.in_first_layer[paths.rows] & ~np.isnan(noded.columns[Z]))
    own = own[np.lexsort((noded.columns[Z][own], noded.nodes[paths.values[own]]))]
    nodes, z = noded.nodes[paths.values[own]], noded.columns[Z][own]
    passing = nodes[~np.isin(own, [paths.offsets[:-1], paths.offsets[1:] - 1])]
    # Heights are interpolated in floats, so those of one slope may differ in their last digits.
    steps = ~changes(nodes) & np.isin(nodes, passing) & ~np.isclose(z, np.roll(z, 1), 1e-9, 1e-9)
    if noded.scene.second_layer is not None or not steps.any():
        return None
    at = int(steps.argmax())
    lower, upper = layer.labels_at(noded.features[paths.rows[own[at - 1 : at + 1]]])
    x, y = noded.places.points[paths.values[own[at]]]
    return (
        f'"{lower}" and "{upper}" meet at ({x:.15g}, {y:.15g}) at the heights {z[at - 1]:g} and '
        f"{z[at]:g}, so that may be no node; keep levels apart with --same, "
        "or join them with --drop-z"
    )
