"""Sweep a whole scene, on one worker or many."""

from collections.abc import Iterable
from concurrent.futures import Executor

import numpy as np

from sweep.core.job import Job
from sweep.engine.jobs import job_for
from sweep.engine.order import in_sweep_order
from sweep.engine.run import NO_RESULTS, Progress, assemble, run
from sweep.model.columns import Columns
from sweep.model.errors import InputError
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
    if workers == 1:
        return assemble([run(job, limit, progress)])
    # multiprocessing is slow to import, and most runs never need it.
    from sweep.engine.workers import run_in_strips

    return assemble(list(run_in_strips(job, workers, limit, progress)))


def check_workers(workers: object) -> None:
    is_count = isinstance(workers, int | np.integer) and workers >= 1
    if not (is_count or isinstance(workers, Executor)):
        raise InputError(f"workers must be a count of 1 or more, or an Executor, not {workers!r}")
