"""Sweep the rings of a scene's polygons, with the polygon visitor."""

from dataclasses import dataclass

import numpy as np
from librt.vecs import vec
from mypy_extensions import i64

from sweep.core import Sweep
from sweep.core.job import Job
from sweep.core.polygons.rings import RingChecks
from sweep.core.polygons.visitor import PolygonVisitor, VertexOnEdge
from sweep.engine.run import BATCH, Progress
from sweep.model.arrays import Ints, Values, offsets_of
from sweep.model.errors import refuse_past, warn
from sweep.model.features import SHELL
from sweep.model.kinds import KINDS
from sweep.model.messages import counted
from sweep.model.scene import Scene
from sweep.model.segments import Segments


@dataclass(frozen=True)
class Rings:
    """One item for each path of the input, though only shells and holes are swept."""

    roles: Values
    parts: Ints
    features: Ints
    offsets: Ints  # ring r has the segments from offset r up to offset r + 1

    @staticmethod
    def of(segments: Segments) -> "Rings":
        offsets = segments.path_offsets
        features = segments.features[offsets[:-1]]
        return Rings(segments.path_roles, segments.path_parts, features, offsets)


def warn_of_other_geometries(segments: Segments, rings: Rings) -> None:
    is_polygon = rings.roles >= SHELL
    if is_polygon.all():
        return
    others = np.unique(rings.features[~is_polygon])
    label = segments.labels_at(others[:1])[0]
    message = (
        "only polygons are checked, so the lines and points of "
        f'{counted(len(others), "feature")} are left out, first "{label}"'
    )
    if not is_polygon.any():
        message += "; that leaves nothing to check (a closed line, as in SVG or DXF, is no polygon)"
    warn(message)


def sweep_rings(
    scene: Scene,
    rings: Rings,
    overlaps: bool,
    gaps: bool,
    vertex_on_edge: VertexOnEdge | None,
    pair_limit: int | None,
    progress: Progress | None,
) -> tuple[RingChecks, PolygonVisitor]:
    """Stops as soon as the overlaps on one face would list more than `pair_limit` features."""
    segments, count = scene.segments, scene.segments.feature_count
    following = segments.following
    # A ring that is one repeated point has no following segment, and bounds nothing.
    swept = (rings.roles[segments.paths] >= SHELL) & (following >= 0)
    rows = np.flatnonzero(swept)
    first_rings = np.searchsorted(rings.features, np.arange(count + 1))
    columns = segments.paths[rows], rings.features, rings.parts, first_rings
    checks = RingChecks(*(vec[i64](np.ascontiguousarray(each, np.int64)) for each in columns))
    visitor = PolygonVisitor(checks, count, overlaps, gaps, vertex_on_edge)
    job = Job(
        segments.coordinates[rows],
        offsets_of(swept)[following[rows]],
        scene.decimal,
        kinds=(False,) * len(KINDS),
        groups=None if scene.groups is None else scene.groups[rows],
    )
    sweep = Sweep(job, visitor)
    while len(rows) and not sweep.finished:
        sweep.advance(BATCH)
        refuse_past(pair_limit, visitor.deepest * (visitor.deepest - 1), "features")
        if progress:
            progress(sweep.progress())
    return checks, visitor
