"""`split` nodes its input once. To reproject it or to snap its ends takes a pass or two before."""

from dataclasses import replace

import numpy as np

from sweep.engine.run import share_of
from sweep.model.errors import costing
from sweep.model.features import Features, Geometries, Source
from sweep.model.scene import Scene
from sweep.model.segments import Segments, segments_of
from sweep.queries.query import Query
from sweep.queries.split.cutting import Noded
from sweep.queries.split.grid import Grid, choose_grid, largest_in
from sweep.queries.split.rounding import snap_round

_BYTES_FOR_EACH = 200  # the peak memory, for each segment number that the limit counts


class Passes:
    def __init__(self, scene: Scene, options: Query, keep_z: bool, count: int) -> None:
        self.options, self.keep_z = options, keep_z
        self.collapsed = 0  # lines that were rounded to a point, in all passes so far
        self._scene, self._count, self._done = scene, count, 0

    def node(self, scene: Scene, grid: Grid | None = None, round_all: bool = False) -> Noded:
        """One pass, by default on the finest grid."""
        grid = grid or choose_grid(None, largest_in(scene), scene.numbers)
        start, stop = (min(done / self._count, 1.0) for done in (self._done, self._done + 1))
        progress = share_of(self.options.progress, start, stop)
        with costing(_BYTES_FOR_EACH):
            routes = snap_round(scene, grid, round_all, self.options.limit, progress)
        noded = Noded(scene, routes, self.keep_z)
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
