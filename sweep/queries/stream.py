"""Every intersection, in batches as the sweep finds them."""

from collections.abc import Generator, Iterable
from concurrent.futures import Executor
from typing import Any

from sweep.engine.finding import check_workers
from sweep.engine.jobs import job_for
from sweep.engine.run import Progress
from sweep.engine.stream import stream
from sweep.model.columns import Columns
from sweep.model.limits import LIMIT
from sweep.model.numbers import Reading
from sweep.queries.groups import Same
from sweep.queries.question import Question, ask
from sweep.queries.scene import set_scene
from sweep.results.intersections import Intersections


def iter_intersections(
    source: Any,
    against: Any = None,
    kinds: str | Iterable[str] | None = None,
    same: Same | None = None,
    numbers: Reading | None = None,
    workers: int | Executor = 1,
    *,
    self_only: bool = False,
    through: bool = False,
    sphere: bool = False,
    limit: int | None = None,
    progress: Progress | None = None,
) -> Generator[Intersections, None, None]:
    """As `intersections`, in batches that follow one another in sweep order. None is empty.

    The sweep goes only as far as the batches that are taken. Since the answer is not held whole,
    `limit` has no default.
    """
    check_workers(workers)
    question = ask(set_scene(source, numbers, against, same, self_only, sphere), kinds, through)
    return batches(question, workers, limit, progress)


def batches(
    question: Question, workers: int | Executor, limit: int | None, progress: Progress | None
) -> Generator[Intersections, None, None]:
    scene = question.scene
    if scene.sphere:
        found: Iterable[Columns] = [question.answer(workers, limit, progress)]
    else:
        job = job_for(scene, question.kinds)
        found = map(question.select, stream(scene, job, workers, limit, progress))
    for columns in filter(len, found):
        yield Intersections(scene, columns, limit or LIMIT)
