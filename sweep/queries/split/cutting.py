"""From rerouted segments to whole paths, and from those to pieces."""

from collections.abc import Sequence

import numpy as np

from sweep.model.arrays import Bools, Floats, Ints, Lists, changes, offsets_of, ranges, rank_points
from sweep.model.features import Geometries
from sweep.model.scene import Scene
from sweep.queries.interpolation import parameters_of, values_at
from sweep.queries.split.rounding import Routes

# A vertex column: 1 where `split` has added the vertex, and 0 where the input had it.
ADDED = "@added"
# Another: the number of the input's segment that a vertex is on, plus how far along that it is.
ALONG = "@along"


class Noded:
    """The paths of both layers, with a vertex wherever they meet, but not yet cut."""

    def __init__(self, scene: Scene, routes: Routes, carried: Sequence[str]) -> None:
        segments, stops = scene.segments, routes.stops
        starts = segments.path_offsets
        every = Lists(stops.values, stops.offsets[starts])
        kept = changes(every.values, every.rows)
        self.scene, self.places = scene, routes.places
        self.paths = Lists(every.values[kept], offsets_of(kept)[every.offsets])
        """The places on each path. A position is an index into all of these, end to end."""
        self.columns = {name: _at_stops(scene, routes, name)[kept] for name in carried}
        """The vertex columns that are carried along, with a value for each position."""
        self.features = segments.features[starts[:-1]]
        self.in_first_layer = starts[:-1] < (
            len(segments) if scene.second_layer is None else scene.second_layer
        )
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


def _at_stops(scene: Scene, routes: Routes, name: str) -> Floats:
    """A vertex column at each stop, on that stop's own segment."""
    stops, ids = routes.stops, routes.stops.rows
    t = parameters_of(scene.segments.coordinates[ids], routes.places.points[stops.values])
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


def originals(pieces: Lists, pens: Ints, cut_everywhere: bool) -> Ints:
    """For each piece, the first piece with its pen that coincides with it, which may be itself.

    If lines were cut wherever they meet, pieces that coincide are single segments.
    """
    first = np.arange(len(pieces))
    short = np.flatnonzero(pieces.counts <= 2)
    tails, heads = ends_of(pieces)[short].T
    keys = np.minimum(tails, heads) * (pieces.values.max(initial=0) + 1) + np.maximum(tails, heads)
    order = np.lexsort((keys, pens[short])) if pens.any() else np.argsort(keys, kind="stable")
    new, short = changes(keys[order], pens[short[order]]), short[order]
    first[short] = short[new][np.cumsum(new) - 1]
    if not cut_everywhere:
        seen: dict[tuple[int, bytes], int] = {}
        for row in np.flatnonzero(pieces.counts > 2).tolist():
            places = min(pieces[row].tobytes(), pieces[row][::-1].tobytes())
            first[row] = seen.setdefault((pens.item(row), places), row)
    return first
