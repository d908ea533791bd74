"""The first result of some sort, without sweeping for the rest."""

from collections.abc import Callable, Collection
from fractions import Fraction

import numpy as np

from sweep.core import Sweep
from sweep.core.job import Job
from sweep.engine.jobs import job_for
from sweep.engine.order import in_sweep_order
from sweep.engine.run import BATCH, NO_RESULTS, Progress
from sweep.geometry.predicates import cross_sign
from sweep.model.arrays import changes
from sweep.model.columns import Columns
from sweep.model.kinds import OVERLAP
from sweep.model.layers import coordinates_at
from sweep.model.numbers import Point, exact_point
from sweep.model.scene import Scene


def find_first(
    scene: Scene,
    kinds: Collection[str],
    select: Callable[[Columns], Columns],
    progress: Progress | None,
) -> Columns:
    """Results that `select` keeps, led by the first of them in sweep order; or none."""
    job = job_for(scene, kinds)
    if not len(job.coordinates):
        return NO_RESULTS
    sweep, firsts = Sweep(job), []
    while not sweep.finished:
        found = select(sweep.advance(BATCH).columns())
        if len(found):
            leaders = found.members.values[found.members.offsets[:-1]]
            group = 0 * leaders if scene.groups is None else scene.groups[leaders]
            # A group's first results are at one point, and so all within one batch.
            first = np.maximum.accumulate(np.where(changes(group), np.arange(len(group)), 0))
            firsts.append(found.take(np.flatnonzero((found.points == found.points[first]).all(1))))
            if scene.groups is None:
                break
            sweep.skip_group(int(group[-1]))
        if progress:
            progress(sweep.progress())
    return in_sweep_order(scene, _ended(scene, job, Columns.join(firsts))) if firsts else NO_RESULTS


def _ended(scene: Scene, job: Job, found: Columns) -> Columns:
    """Keep only the overlaps that start first, with the ends that the sweep stopped short of."""
    overlap = found.kinds == OVERLAP
    if not overlap.any():
        return found
    first = overlap & (found.points == min(found.points[overlap].tolist())).all(axis=1)
    found.ends[first] = _overlap_ends(scene, job, found.take(np.flatnonzero(first)))
    return found.take(np.flatnonzero(first | ~overlap))


def _overlap_ends(scene: Scene, job: Job, overlaps: Columns) -> list[Point]:
    """These start at one point. Each stops where a segment on its line next ends or starts."""
    x, y = overlaps.points[0].tolist()
    origin = exact_point((x, y), scene.numbers)

    def line(number: int, towards: Point) -> tuple[int, Fraction | None]:
        run, rise = (
            a - b for a, b in zip(exact_point(towards, scene.numbers), origin, strict=True)
        )
        return 0 if scene.groups is None else scene.groups[number], rise / run if run else None

    stops: dict[tuple[int, Fraction | None], Point] = {}
    leaders = overlaps.members.values[overlaps.members.offsets[:-1]].tolist()
    rows = coordinates_at(scene.segments, leaders)
    corners = rows.reshape(-1, 2)
    ends = job.coordinates.reshape(-1, 2, 2)
    in_reach = ((corners.min(axis=0) <= ends) & (ends <= corners.max(axis=0))).all(axis=2)
    for row in np.flatnonzero(in_reach.any(axis=1)).tolist():
        x1, y1, x2, y2 = job.coordinates[row].tolist()
        later = [end for end in ((x1, y1), (x2, y2)) if end > (x, y)]
        long = (x1, y1) != (x2, y2)
        if later and long and cross_sign(x1, y1, x2, y2, x1, y1, x, y, scene.decimal) == 0:
            key = line(row if job.ids is None else job.ids[row], later[0])
            stops[key] = min(*later, stops.get(key, later[0]))
    return [
        stops[line(number, max((x1, y1), (x2, y2)))]
        for number, (x1, y1, x2, y2) in zip(leaders, rows.tolist(), strict=True)
    ]
