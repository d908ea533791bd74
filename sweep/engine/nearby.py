"""The segments that may come close to given points.

Let a segment no steeper than 45° come within r of a point, in x and in y. Either it cuts the
point's vertical within 2r, where the sweep has it beside the point in the status, or it has an
end within 2r. A second sweep, with x and y swapped, sees the steeper ones.
"""

from dataclasses import replace

import numpy as np

from sweep.core.job import Job
from sweep.engine.boxes import points_in_boxes
from sweep.engine.jobs import whole_job
from sweep.engine.run import Progress, run, share_of
from sweep.model.arrays import Floats, Ints, distinct_pairs
from sweep.model.scene import Scene


def segments_near(
    scene: Scene,
    points: Floats,
    radii: Floats,
    own: Ints,
    limit: int | None,
    progress: Progress | None,
) -> Ints:
    """Sorted pairs of a point and a segment: all within the radius, and some just beyond it.

    `own` gives each point a range of segment numbers. A segment may be left out if one outside
    that range is nearer. The points and radii may be the rounded values of those that are meant.
    """
    job = whole_job(scene, kinds=())
    with np.errstate(over="ignore"):
        # Each of the few roundings on the way moves a value by 2**-53 of itself, or a subnormal.
        largest = np.maximum(np.abs(points[:, 0]), np.abs(points[:, 1]))
        reach = 2 * radii + (radii * 2.0**-48 + largest * 2.0**-49) + 2.0**-1070
        low, high = points - reach[:, None], points + reach[:, None]
    found_points, found_segments = _ends_in_boxes(job, low, high)
    for turn, axes in enumerate(([0, 1, 2, 3], [1, 0, 3, 2])):
        lookouts = np.column_stack([points[:, axes[:2]], reach, own])
        turned = replace(job, coordinates=job.coordinates[:, axes], lookouts=lookouts)
        seen = run(turned, limit, share_of(progress, turn / 2, (turn + 1) / 2)).columns
        # Complex numbers sort by x and then y, as the sightings do.
        places, keys = (
            np.ascontiguousarray(xy).view(complex)[:, 0] for xy in (seen.points, lookouts[:, :2])
        )
        row = np.searchsorted(places, keys)
        point = np.flatnonzero(np.append(places, np.nan)[row] == keys)
        sightings = seen.members.take(row[point])
        found_points.append(point[sightings.rows])
        found_segments.append(sightings.values)
    return distinct_pairs(np.concatenate(found_points), np.concatenate(found_segments))


def _ends_in_boxes(job: Job, low: Floats, high: Floats) -> tuple[list[Ints], list[Ints]]:
    """Boxes, and segments with an end in them, in parts. A joint is looked up only once."""
    last, joined = np.flatnonzero(job.following < 0), np.flatnonzero(job.following >= 0)
    vertices = np.concatenate([job.coordinates[:, :2], job.coordinates[last, 2:]])
    owner = np.concatenate([np.arange(len(job.coordinates)), last])
    second_owner = owner.copy()
    second_owner[job.following[joined]] = joined
    box, vertex = points_in_boxes(vertices, low, high)
    return [box, box], [owner[vertex], second_owner[vertex]]
