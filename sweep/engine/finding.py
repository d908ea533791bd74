"""Sweep a scene, on one worker or many: for all its results, or for the first."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Executor

import numpy as np

from sweep.core import Sweep
from sweep.core.job import Batch, Job
from sweep.engine.run import BATCH, NO_RESULTS, Progress, batches_of, ends_of, with_overlap_ends
from sweep.engine.strips import check_workers as check_workers
from sweep.engine.strips import crossings_for_a_segment, workers_for
from sweep.geometry.exact import crossing_of
from sweep.index.layers import rows_that_meet
from sweep.model.arrays import Lists, changes
from sweep.model.columns import Columns
from sweep.model.kinds import KINDS, OVERLAP
from sweep.model.numbers import ExactPoint, exact_point
from sweep.model.scene import Scene


def find(
    scene: Scene,
    kinds: Iterable[str],
    workers: int | Executor,
    limit: int | None,
    progress: Progress | None,
) -> Columns:
    columns = sweep_job(job_for(scene, set(kinds)), workers, limit, progress)
    return columns if scene.groups is None else in_sweep_order(scene, columns)


def sweep_job(
    job: Job, workers: int | Executor, limit: int | None, progress: Progress | None
) -> Columns:
    """What one job finds, group after group."""
    check_workers(workers)
    if not len(job.coordinates):
        return NO_RESULTS
    batches = batches_on(job, workers_for(job, workers), limit, progress, pauses=math.inf)
    return Columns.join(list(with_overlap_ends(job, batches)))


def batches_on(
    job: Job, workers: int | Executor, limit: int | None, progress: Progress | None, pauses: float
) -> Iterator[Batch]:
    """One process gives a batch after every so many pauses; several give one for each strip."""
    if workers == 1:
        return batches_of(job, limit, progress, pauses)
    # multiprocessing is slow to import, and most runs never need it.
    from sweep.engine.workers import run_in_strips

    return run_in_strips(job, workers, limit, progress)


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
        sweep.advance(BATCH)
        found = select(sweep.findings.take().columns)
        if len(found):
            leaders = found.members.values[found.members.offsets[:-1]]
            group = 0 * leaders if scene.groups is None else scene.groups[leaders]
            # Keep each group's results at its first point. One event finds them all at once.
            first = np.maximum.accumulate(np.where(changes(group), np.arange(len(group)), 0))
            firsts.append(found.take(np.flatnonzero((found.points == found.points[first]).all(1))))
            if scene.groups is None:
                break
            sweep.skip_group(int(group[-1]))
        if progress:
            progress(sweep.progress())
    return in_sweep_order(scene, _ended(job, Columns.join(firsts))) if firsts else NO_RESULTS


def _ended(job: Job, found: Columns) -> Columns:
    """Keep only the overlaps that start first, with the ends that the sweep stopped short of."""
    overlap = found.kinds == OVERLAP
    if not overlap.any():
        return found
    first = overlap & (found.points == min(found.points[overlap].tolist())).all(axis=1)
    found.ends[first] = ends_of(job, found.take(np.flatnonzero(first)))
    return found.take(np.flatnonzero(first | ~overlap))


def job_for(scene: Scene, kinds: Collection[str] = KINDS) -> Job:
    """Between two layers, leave out the segments that the index shows to miss the other layer.

    No result would list them.
    """
    layers = scene.segments.layers
    layered = len(layers) == 2 and scene.second_layer == len(layers[0])

    def steps_saved() -> float:
        """A sweep spends about 10 steps of a search on a segment, and as many on a crossing."""
        crossings = sum(len(each) * crossings_for_a_segment(each.coordinates) for each in layers)
        return 10 * (1 + crossings / len(scene.segments))

    rows = rows_that_meet(layers[0], layers[1], scene.decimal, steps_saved) if layered else None
    if rows is None:
        return whole_job(scene, kinds)
    ids = np.concatenate([rows[0], rows[1] + len(layers[0])])
    return Job(
        np.concatenate([layers[side].coordinates.take(rows[side], axis=0) for side in (0, 1)]),
        np.full(len(ids), -1),  # a joint lies within one layer, so it decides nothing here
        scene.decimal,
        tuple(kind in kinds for kind in KINDS),
        ids=ids,
        second_layer=scene.second_layer,
        groups=None if scene.groups is None else scene.groups[ids],
    )


def whole_job(scene: Scene, kinds: Collection[str] = KINDS) -> Job:
    return Job(
        scene.segments.coordinates,
        scene.segments.following,
        scene.decimal,
        tuple(kind in kinds for kind in KINDS),
        second_layer=scene.second_layer,
        groups=scene.groups,
    )


def in_sweep_order(scene: Scene, columns: Columns) -> Columns:
    """Put the results of several groups, each swept on its own, into one sweep order."""
    if not len(columns):
        return columns
    ends = np.nan_to_num(columns.ends, nan=-np.inf)  # a point comes before any overlap
    # Groups share no segments, so the lowest one settles the order by segments.
    lowest = columns.members.values[columns.members.offsets[:-1]]
    columns = columns.take(np.lexsort((lowest, *ends.T[::-1], *columns.points.T[::-1])))

    ends = np.nan_to_num(columns.ends, nan=-np.inf)

    # Rounding keeps order, so rows with different floats are in order already. Rows with equal
    # floats are sorted again by their exact places, unless the floats are exact, as a vertex's are.
    x, y = columns.points.T
    coordinates = scene.segments.coordinates_at(columns.members.values)
    vertical = coordinates[:, 0] == coordinates[:, 2]
    exact_x = columns.at_vertex | np.logical_or.reduceat(vertical, columns.members.offsets[:-1])
    same_x = np.cumsum(changes(x))
    starts = np.flatnonzero(changes(x, np.where(np.isin(same_x, same_x[~exact_x]), 0.0, y)))
    order = np.arange(len(columns))
    ties = Lists(order, np.append(starts, len(columns)))
    unsure = (ties.counts > 1) & ~np.logical_and.reduceat(columns.at_vertex, starts)
    rows = ties.take(np.flatnonzero(unsure)).values
    keys = [
        (exact_place(scene, columns, row), ends[row].tolist(), columns.members[row][0])
        for row in rows.tolist()
    ]
    order[rows] = rows[sorted(range(len(rows)), key=keys.__getitem__)]
    return columns.take(order)


def exact_place(scene: Scene, columns: Columns, row: int) -> ExactPoint:
    if columns.at_vertex[row]:
        return exact_point(columns.points[row].tolist(), scene.numbers)
    return crossing_of(scene, columns.members[row].tolist())
