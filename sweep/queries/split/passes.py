"""`split` nodes its input once. To reproject it or to snap its ends takes a pass or two before."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sweep.crs.names import same_plane, to_pyproj
from sweep.crs.reprojecting import transformed
from sweep.engine.run import share_of
from sweep.model.arrays import Bools, Floats, offsets_of, ranges
from sweep.model.errors import InputError, costing
from sweep.model.features import UNPROJECTED, Features, Geometries, Source
from sweep.model.scene import Scene
from sweep.model.segments import Segments, segments_of
from sweep.queries.query import Query
from sweep.queries.split.cutting import ADDED, ALONG, Noded
from sweep.queries.split.grid import Grid, choose_grid, largest_in
from sweep.queries.split.rounding import snap_round

_FINE_ENOUGH = 0.001  # the largest cell of a default grid, as a share of a usual segment
_BYTES_FOR_EACH = 200  # the peak memory, for each segment number that the limit counts


class Passes:
    def __init__(self, scene: Scene, options: Query, carried: Sequence[str], count: int) -> None:
        self.options, self.carried = options, carried
        self.collapsed = 0  # lines that were rounded to a point, in all passes so far
        self._scene, self._count, self._done = scene, count, 0

    def node(self, scene: Scene, grid: Grid | None = None, round_all: bool = False) -> Noded:
        """One pass, by default on the finest grid."""
        grid = grid or choose_grid(None, largest_in(scene), scene.numbers)
        start, stop = (min(done / self._count, 1.0) for done in (self._done, self._done + 1))
        progress = share_of(self.options.progress, start, stop)
        with costing(_BYTES_FOR_EACH):
            routes = snap_round(scene, grid, round_all, self.options.limit, progress)
        noded = Noded(scene, routes, self.carried)
        if not round_all:
            _refuse_coarse_grid(self._scene, noded, float(grid.size))
        self.collapsed += int(noded.collapsed.sum())
        self._done += 1
        return noded

    def scene_of(self, lines: Geometries) -> Scene:
        """The input's features, in their layers and groups, with these lines as their geometry."""
        scene, layers, start = self._scene, [], 0
        for layer in scene.segments.layers:
            count = layer.feature_count
            own = lines.only((start <= lines.owners) & (lines.owners < start + count))
            own = replace(own, owners=own.owners - start)
            layers.append(segments_of(Features.of(own, Source(np.arange(count)), scene.numbers)))
            start += count
        segments = layers[0] if len(layers) == 1 else Segments.of_layers(*layers)
        groups = None
        if scene.groups is not None:
            groups = scene.groups[np.searchsorted(scene.segments.features, segments.features)]
        return Scene(segments, scene.numbers, len(layers[0]) if layers[1:] else None, groups)


def _refuse_coarse_grid(scene: Scene, noded: Noded, size: float) -> None:
    """The default grid goes by the largest coordinate, so one outlier can make it coarse."""
    rows, labels = scene.segments.coordinates, scene.segments.labels_at
    rounded = (noded.paths.values >= noded.places.vertex_count).any()
    if noded.collapsed.any():
        harm = f'"{labels(noded.features[noded.collapsed])[0]}" would be lost within one cell'
    elif rounded and size > _FINE_ENOUGH * _usual_extent(rows):
        harm = "lines would be bent out of shape"
    else:
        return
    segment, end = divmod(int(np.abs(rows).argmax()) // 2, 2)
    (label,), (x, y) = labels(scene.segments.features[[segment]]), rows[segment, 2 * end :][:2]
    raise InputError(
        f'{harm}: cuts are rounded to a grid of {size:g}, since feature "{label}" reaches '
        f"({x:.15g}, {y:.15g}); if that is an outlier, remove it, and otherwise move the origin "
        f"nearer, or accept the loss with --grid {size!r}"
    )


def _usual_extent(rows: Floats) -> float:
    """The median of the segments' widths or heights, whichever is larger."""
    halves = np.abs(rows[:, 2:] / 2 - rows[:, :2] / 2).max(axis=1)
    halves = np.sort(halves[halves > 0])
    return 2 * float(halves[len(halves) // 2]) if len(halves) else np.inf


# Node a reprojected input in the coordinates that its file had.
#
# Reprojecting moves only the vertices. So an end that lay on another line, between two of its
# vertices, now lies beside it, unless that line first gets a vertex there.


def former_crs_names(scene: Scene) -> dict[str, str]:
    """For each CRS that an input came from, the first one that is the same but for its name."""
    names = [str(s.reprojected_from) for s in scene.segments.sources if _was_moved(s)]
    names = list(dict.fromkeys(names))
    return {name: next(other for other in names if same_plane(other, name)) for name in names}


def _was_moved(source: Source) -> bool:
    return bool(
        source.reprojected_from and not same_plane(source.reprojected_from, str(source.crs))
    )


def noded_as_in_the_files(scene: Scene, passes: Passes) -> Geometries:
    """Inputs that came from one CRS are noded together, and then reprojected again."""
    crs_names, finished, start = former_crs_names(scene), [], 0
    by_crs: dict[str, list[Geometries]] = {crs: [] for crs in crs_names.values()}
    sources, first = scene.segments.sources, 0
    for given, source in zip(scene.segments.geometries, sources, strict=True):
        columns = {ADDED: np.zeros(len(given.vertices))}
        for name in passes.carried:
            columns[name] = given.column(name) if name in given.columns else columns[ADDED] + np.nan
        if ALONG in columns:
            ids = first + np.arange(len(given.segment_rows))
            columns[ALONG][given.segment_rows] = ids[:, None] + (0, 1)
            first += len(ids)
        lines = replace(given, owners=given.owners + start, columns=columns)
        start += len(source.labels)
        if _was_moved(source):
            crs = str(source.reprojected_from)
            former = replace(lines, vertices=given.columns[UNPROJECTED])
            # In degrees, a line over the date line would be cut on the long way round.
            wraps = _spans_over_180(former) & to_pyproj(crs).is_geographic
            by_crs[crs_names[crs]].append(former.only(~wraps))
            lines = lines.only(wraps)
        finished.append(lines)
    for crs, parts in by_crs.items():
        lines = passes.node(passes.scene_of(_joined(parts))).lines()
        moved = transformed(lines.vertices, crs, str(scene.segments.crs))
        finished.append(replace(lines, vertices=moved))
    return _joined(finished)


def _spans_over_180(lines: Geometries) -> Bools:
    """For each path, whether a segment of it does."""
    paths, rows = lines.cut()
    wide = np.ptp(lines.vertices[rows, 0], axis=1) > 180
    return np.bincount(paths[wide], minlength=len(lines.counts)) > 0


def _joined(parts: list[Geometries]) -> Geometries:
    """With the paths in the order of their features."""
    counts, owners = map(np.concatenate, zip(*((p.counts, p.owners) for p in parts), strict=True))
    order = np.argsort(owners, kind="stable")
    rows = ranges(offsets_of(counts)[order], counts[order])
    vertices = np.concatenate([part.vertices for part in parts])[rows]
    columns = {
        name: np.concatenate([part.columns[name] for part in parts])[rows]
        for name in parts[0].columns
    }
    return Geometries.of_lines(vertices, counts[order], owners[order], columns=columns)
