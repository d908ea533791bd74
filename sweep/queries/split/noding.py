"""Give paths a vertex wherever they meet.

`split` nodes its input once. To reproject it or to snap its ends takes a pass or two before.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sweep.crs.names import same_plane, to_pyproj
from sweep.crs.reprojecting import transformed
from sweep.engine.run import share_of
from sweep.model.arrays import Bools, Floats, Ints, Lists, changes, offsets_of, ranges, rank_points
from sweep.model.errors import InputError
from sweep.model.features import UNPROJECTED, Features, Geometries, M, Source, Z
from sweep.model.scene import Scene
from sweep.model.segments import Segments, segments_of
from sweep.queries.interpolation import parameters_of, values_at
from sweep.queries.query import Query
from sweep.queries.split.rounding import Grid, Places, choose_grid, snap_round

# A vertex column: 1 where `split` has added the vertex, and 0 where the input had it.
ADDED = "@added"
# Another: the number of the input's segment that a vertex is on, plus how far along that it is.
ALONG = "@along"
_FINE_ENOUGH = 0.001  # the largest cell of a default grid, as a share of a usual segment


class Noded:
    """The paths of both layers, with a vertex wherever they meet, but not yet cut."""

    def __init__(self, scene: Scene, places: Places, stops: Lists, carried: Sequence[str]) -> None:
        segments, starts = scene.segments, scene.segments.path_offsets
        every = Lists(stops.values, stops.offsets[starts])
        kept = changes(every.values, every.rows)
        self.scene, self.places = scene, places
        self.paths = Lists(every.values[kept], offsets_of(kept)[every.offsets])
        """The places on each path. A position is an index into all of these, end to end."""
        self.columns = {name: _at_stops(scene, places, stops, name)[kept] for name in carried}
        """The vertex columns that are carried along, with a value for each position."""
        self.features = segments.features[starts[:-1]]
        self.in_first_layer = starts[:-1] < len(segments.layers[0])
        first = segments.coordinates[starts[:-1]]
        is_line = (first[:, :2] != first[:, 2:]).any(axis=1)
        self.collapsed = self.in_first_layer & is_line & (self.paths.counts == 1)
        """The lines of the first layer that were rounded to a point."""

        ends = stops.values[np.column_stack([stops.offsets[:-1], stops.offsets[1:] - 1])]
        if segments.has_vertex_column(ADDED):
            ends = ends[segments.values_at_ends(ADDED, np.arange(len(segments))) == 0]
        self._is_input_vertex = self.places.among(ends)
        self.nodes = np.arange(len(self.places))
        """For each place. Those of several groups are one node where each has an input vertex."""
        if self.places.groups is not None:
            vertices = np.flatnonzero(self._is_input_vertex)
            point, sample = rank_points(*self.places.points[vertices].T)
            self.nodes[vertices] = vertices[sample[point]]

    def on_second_layer(self) -> Bools:
        """For each position."""
        visited = self.nodes[self.paths.values]
        return self.places.among(visited[self.paths.offsets[self.in_first_layer.sum()] :])[visited]

    def pieces(self) -> tuple[Lists, Ints]:
        """The positions in each piece of the first layer, and its feature."""
        if self.scene.second_layer is None:
            visited = self.nodes[self.paths.values]
            turns_back = np.roll(visited, 1) == np.roll(visited, -1)
            visits = np.bincount(visited)
            # A collapsed line is not written, so it cuts no other.
            np.subtract.at(visits, visited[self.paths.offsets[:-1][self.collapsed]], 1)
            cuts = turns_back | (visits[visited] > 1)
        else:
            cuts = self.on_second_layer()
        pieces, paths = cut_at(self.paths, cuts)
        if not (written := (self.in_first_layer & ~self.collapsed)[paths]).all():
            pieces, paths = pieces.take(np.flatnonzero(written)), paths[written]
        return pieces, self.features[paths]

    def lines(self, starts: Ints | None = None, stops: Ints | None = None) -> Geometries:
        """The paths, or of each the positions in a range. Empty and collapsed ones are left out."""
        starts = self.paths.offsets[:-1] if starts is None else starts
        counts = (self.paths.offsets[1:] if stops is None else stops) - starts
        kept = (counts > 0) & ~self.collapsed
        positions = ranges(starts[kept], counts[kept])
        places = self.paths.values[positions]
        columns = {name: values[positions] for name, values in self.columns.items()}
        columns[ADDED] = np.where(self._is_input_vertex[places], 0.0, 1.0)
        points = self.places.points[places]
        return Geometries.of_lines(points, counts[kept], self.features[kept], columns=columns)


def _at_stops(scene: Scene, places: Places, stops: Lists, name: str) -> Floats:
    """A vertex column at each stop, on that stop's own segment."""
    ids = stops.rows
    t = parameters_of(scene.segments.coordinates[ids], places.points[stops.values])
    t[stops.offsets[:-1]], t[stops.offsets[1:] - 1] = 0, 1  # even if the ends were rounded
    if name == ALONG and not scene.segments.has_vertex_column(ALONG):
        return ids + t
    return values_at(scene.segments, name, ids, t)


def cut_at(paths: Lists, cuts: Bools) -> tuple[Lists, Ints]:
    """The positions in each piece, and its path."""
    rows = paths.rows
    first = changes(rows)
    last = np.roll(first, -1)
    nodes = np.flatnonzero(first | last | cuts)
    # A piece runs from a node to its path's next node; a lone point is a piece by itself.
    leads = (first | ~last)[nodes]
    starts = nodes[leads]
    counts = np.where(last[starts], starts, np.roll(nodes, -1)[leads]) - starts + 1
    return Lists(ranges(starts, counts), offsets_of(counts)), rows[starts]


def ends_of(pieces: Lists) -> Ints:
    return pieces.values.take(np.column_stack([pieces.offsets[:-1], pieces.offsets[1:] - 1]))


class Passes:
    """The passes over one input, and what they have done to it so far."""

    def __init__(self, scene: Scene, options: Query, keep_z: bool, snaps: bool) -> None:
        self.input, self.options, self.snaps, layer = (
            scene,
            options,
            snaps,
            scene.segments.layers[0],
        )
        self.carried = [name for name in (Z, M) if keep_z and layer.has_vertex_column(name)]
        if any(not name.startswith("@") for own in layer.geometries for name in own.columns):
            self.carried.append(ALONG)
        self.collapsed = self.trimmed = self.extended = 0  # as of `Pieces`
        self.removed = 0  # lines that were nothing but tails
        former = dict.fromkeys(filter(None, map(_former_crs, scene.segments.sources)))
        # For each CRS that an input came from, the first one that is the same but for its name.
        self._former = {crs: next(one for one in former if same_plane(one, crs)) for crs in former}
        self._count, self._done = len({*self._former.values()}) + (3 if snaps else 1), 0

    def node(self, scene: Scene, grid: Grid | None = None, round_all: bool = False) -> Noded:
        """One pass, by default on the finest grid."""
        grid = grid or choose_grid(scene)
        start, stop = (min(done / self._count, 1.0) for done in (self._done, self._done + 1))
        progress = share_of(self.options.progress, start, stop)
        places, stops = snap_round(scene, grid, round_all, self.options.limit, progress)
        noded = Noded(scene, places, stops, self.carried)
        if not round_all:
            _refuse_coarse_grid(self.input, noded, float(grid.size))
        self.collapsed += int(noded.collapsed.sum())
        self._done += 1
        return noded

    def scene_of(self, lines: Geometries) -> Scene:
        """The input's features, in their layers and groups, with these lines as their geometry."""
        scene, layers, start = self.input, [], 0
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

    def noded_as_in_the_files(self) -> Scene:
        """Inputs that came from one CRS are noded together in it, and then reprojected again.

        Reprojecting moves only the vertices. So an end that lay on another line, between two of its
        vertices, now lies beside it, unless that line first gets a vertex there.
        """
        if not self._former:
            return self.input
        segments, finished, features, ids = self.input.segments, [], 0, 0
        by_crs = defaultdict(list)
        for given, source in zip(segments.geometries, segments.sources, strict=True):
            rows, zeros = given.segment_rows, np.zeros(len(given.vertices))
            columns = {name: given.columns.get(name, zeros + np.nan) for name in self.carried}
            if ALONG in columns:
                columns[ALONG][rows] = ids + np.arange(len(rows))[:, None] + (0, 1)
            lines = replace(given, owners=given.owners + features, columns=columns | {ADDED: zeros})
            features, ids = features + len(source.labels), ids + len(rows)
            if crs := _former_crs(source):
                former = replace(lines, vertices=given.columns[UNPROJECTED])
                # In degrees, a line over the date line would be cut on the long way round.
                paths, rows = former.cut()
                wide = (np.ptp(former.vertices[rows, 0], axis=1) > 180) & to_pyproj(
                    crs
                ).is_geographic
                wraps = np.bincount(paths[wide], minlength=len(lines.counts)) > 0
                by_crs[self._former[crs]].append(former.only(~wraps))
                lines = lines.only(wraps)
            finished.append(lines)
        for crs, parts in by_crs.items():
            lines = self.node(self.scene_of(_joined(parts))).lines()
            moved = transformed(lines.vertices, crs, str(segments.crs))
            finished.append(replace(lines, vertices=moved))
        return self.scene_of(_joined(finished))


def _former_crs(source: Source) -> str | None:
    former = source.reprojected_from
    return former if former and not same_plane(former, str(source.crs)) else None


def _joined(parts: list[Geometries]) -> Geometries:
    """With the paths in the order of their features."""
    counts, owners = map(np.concatenate, zip(*((p.counts, p.owners) for p in parts), strict=True))
    order = np.argsort(owners, kind="stable")
    rows = ranges(offsets_of(counts)[order], counts[order])
    vertices = np.concatenate([part.vertices for part in parts])[rows]
    names = parts[0].columns
    columns = {name: np.concatenate([part.columns[name] for part in parts])[rows] for name in names}
    return Geometries.of_lines(vertices, counts[order], owners[order], columns=columns)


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
