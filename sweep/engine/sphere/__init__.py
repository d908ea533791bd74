"""Great-circle arcs, on the same sweep.

The gnomonic projection, from the globe's centre onto a plane, maps every great circle to a straight
line. Five such planes, the *faces*, cover the globe and overlap a little, and each is swept.

Every place on the globe is *owned* by one face, and only that face reports a result there. A
result's place is a vertex, or is computed from its arcs and not from the projection. So two faces
that find the same result give it the same place, and exactly one of them keeps it.
"""

from collections.abc import Collection
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from sweep.core.job import Job
from sweep.engine.finding import sweep_job
from sweep.engine.run import Progress, share_of
from sweep.engine.sphere.circles import Circles
from sweep.engine.sphere.faces import FACES, Chart, owning_faces, sole_faces
from sweep.engine.sphere.overlaps import join_overlaps
from sweep.model.arrays import Floats, Ints
from sweep.model.columns import Columns
from sweep.model.errors import refuse_past
from sweep.model.kinds import KINDS, OVERLAP
from sweep.model.scene import Scene


def find_on_sphere(
    scene: Scene,
    kinds: Collection[str],
    workers: int | Executor,
    limit: int | None,
    progress: Progress | None,
) -> Columns:
    """The results, sorted by longitude and then latitude. Their floats are all that is known."""
    assert scene.arcs is not None
    circles = Circles(scene.arcs, scene.numbers)
    sole = sole_faces(scene.arcs.places)
    parts: list[Columns] = []
    for face in range(FACES):
        chart = Chart(face, circles, sole)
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
    """The row of the next arc in each one's path, or -1 if the path ends or leaves the face."""
    rows = np.full(len(following) + 1, -1)
    rows[chart.ids] = np.arange(len(chart.ids))
    joined: Ints = np.where(chart.cut[:, 1], -1, rows[following[chart.ids]])
    return joined


def _owned(found: Columns, chart: Chart, circles: Circles) -> Columns:
    """The results that this face owns, in longitude and latitude.

    An overlap is kept if the face owns either of its ends. The other end may then be NaN.
    """
    points, ends = np.full((2, len(found), 2), np.nan)
    crossing, overlap = np.flatnonzero(~found.at_vertex), found.kinds == OVERLAP
    points[crossing] = circles.crossings(found.members.take(crossing), chart.outwards)
    vertices = chart.vertices_at(np.vstack([found.points[found.at_vertex], found.ends[overlap]]))
    points[found.at_vertex], ends[overlap] = np.split(vertices, [found.at_vertex.sum()])
    kept = np.zeros(len(found), np.bool_)
    for places in (points, ends):
        owned = owning_faces(places) == chart.face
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
