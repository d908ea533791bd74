"""Great-circle arcs, on the same sweep.

Seen from the globe's centre, a great circle is a straight line on any plane. Five such planes,
the faces, cover the globe and overlap a little. Each is swept, and keeps the results that it owns.
A result's place is a vertex, or is computed from its arcs alone, so the faces agree on the owner.
"""

from collections.abc import Collection
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from sweep.core.job import Job
from sweep.engine.finding import sweep_job
from sweep.engine.run import Progress, share_of
from sweep.engine.sphere.circles import Circles
from sweep.engine.sphere.faces import FACES, Chart, homes_of, owners_of
from sweep.engine.sphere.overlaps import join_overlaps
from sweep.model.arrays import Floats, Ints
from sweep.model.columns import Columns
from sweep.model.kinds import KINDS, OVERLAP
from sweep.model.limits import refuse_past
from sweep.model.scene import Scene


def find_on_sphere(
    scene: Scene,
    kinds: Collection[str],
    workers: int | Executor,
    limit: int | None,
    progress: Progress | None,
) -> Columns:
    """The results by longitude and then latitude. Each place counts as exact."""
    assert scene.arcs is not None
    circles = Circles(scene.arcs, scene.numbers)
    homes = homes_of(scene.arcs.places)
    parts: list[Columns] = []
    for face in range(FACES):
        chart = Chart(face, circles, homes)
        job = Job(
            chart.coordinates,
            _rows_following(chart, scene.arcs.following),
            decimal=False,
            kinds=tuple(kind in kinds for kind in KINDS),
            ids=chart.ids,
            second_layer=scene.second_layer,
            groups=None if scene.groups is None else scene.groups[chart.ids],
        )
        sweeping = share_of(progress, face / FACES, (face + 1) / FACES)
        parts.append(_owned(sweep_job(job, workers, limit, sweeping), chart, circles))
        refuse_past(limit, sum(len(part.members.values) for part in parts))
    return _in_order(join_overlaps(Columns.join(parts), circles, scene.second_layer))


def _rows_following(chart: Chart, following: Ints) -> Ints:
    rows = np.full(len(following) + 1, -1)
    rows[chart.ids] = np.arange(len(chart.ids))
    joined: Ints = np.where(chart.cut[:, 1], -1, rows[following[chart.ids]])
    return joined


def _owned(found: Columns, chart: Chart, circles: Circles) -> Columns:
    """In longitude and latitude. An overlap's end that another face owns is NaN."""
    points, ends = np.full((2, len(found), 2), np.nan)
    crossing, overlap = np.flatnonzero(~found.at_vertex), found.kinds == OVERLAP
    points[crossing] = circles.crossings(found.members.take(crossing), chart.outwards)
    vertices = chart.vertices_at(np.vstack([found.points[found.at_vertex], found.ends[overlap]]))
    points[found.at_vertex], ends[overlap] = np.split(vertices, [found.at_vertex.sum()])
    kept = np.zeros(len(found), np.bool_)
    for places in (points, ends):
        owned = owners_of(places) == chart.face
        places[~owned] = np.nan
        kept |= owned
    placed = replace(found, at_vertex=np.ones_like(kept), points=points, ends=ends)
    return placed if kept.all() else placed.take(np.flatnonzero(kept))


def _in_order(found: Columns) -> Columns:
    order = np.argsort(found.points[:, 0])
    x: Floats = found.points[order, 0]
    tied = np.flatnonzero((x == np.roll(x, 1)) | (x == np.roll(x, -1)))
    rows, members = order[tied], found.members
    ends = np.nan_to_num(found.ends[rows], nan=-np.inf)  # a point comes before any overlap
    lowest = members.values[members.offsets[rows] + np.array([[1], [0]])]
    order[tied] = rows[np.lexsort((*lowest, *ends.T[::-1], *found.points[rows].T[::-1]))]
    return found.take(order)
