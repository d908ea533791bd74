"""Sweep a whole scene, on one worker or many."""

from collections.abc import Iterable
from concurrent.futures import Executor

import numpy as np

from sweep.engine.jobs import job_for
from sweep.engine.order import in_sweep_order
from sweep.engine.run import Progress, assemble, run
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
    is_count = isinstance(workers, int | np.integer) and workers >= 1
    if not (is_count or isinstance(workers, Executor)):
        raise InputError(f"workers must be a count of 1 or more, or an Executor, not {workers!r}")
    job = job_for(scene, set(kinds))
    if workers == 1 or not len(scene.segments):
        columns = assemble([run(job, limit, progress)])
    else:
        # multiprocessing is slow to import, and most runs never need it.
        from sweep.engine.workers import run_in_strips

        columns = assemble(run_in_strips(job, workers, limit, progress))
    return columns if scene.groups is None else in_sweep_order(scene, columns)
