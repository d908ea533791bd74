"""Every intersection in a set of segments."""

from collections.abc import Iterable
from concurrent.futures import Executor
from functools import partial
from typing import Any

from sweep.engine.run import NO_RESULTS, Progress
from sweep.engine.strips import check_workers
from sweep.model.errors import LIMIT
from sweep.model.numbers import Reading
from sweep.queries.groups import Same
from sweep.queries.intersections import Intersections
from sweep.queries.query import Query, build_scene
from sweep.queries.question import Batches, ask


def intersections(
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
    plane: bool = False,
    limit: int | None = LIMIT,
    progress: Progress | None = None,
) -> Intersections:
    """Find every intersection, exactly.

    source: a `Segments`, anything shaped (n, 4) or (n, 2, 2), or objects with `__geo_interface__`.
    against: a second layer; only pairs with one segment in each then meet.
    kinds: report only these of "crossing", "touch", "endpoint", "overlap" and "self".
    same: attributes, as "layer=0,bridge", or one value for each feature; only equals meet.
    numbers: "decimal" or "binary"; by default decimal for files, and binary otherwise.
    workers: a count of processes, or an Executor.
    self_only: report only where a feature meets itself.
    through: report only the points where two paths pass through each other.
    sphere: x and y are longitude and latitude, and a segment is the shorter great-circle arc.
    plane: x and y are plain numbers, even if they are longitude and latitude.
    limit: the most segment numbers that the answer may list, or None.
    progress: called now and then with the share that is done, from 0 to 1.
    """
    query = Query(
        kinds=kinds,
        same=same,
        numbers=numbers,
        workers=workers,
        self_only=self_only,
        through=through,
        sphere=sphere,
        plane=plane,
        has_sphere=True,
        moves_answer=True,
        limit=limit,
        progress=progress,
    )
    question = ask(build_scene(source, against, query), query)
    return Intersections(question.scene, question.answer(), limit, question.chosen)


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
    plane: bool = False,
    limit: int | None = None,
    progress: Progress | None = None,
) -> Batches[Intersections]:
    """As `intersections`, in batches that follow one another in sweep order. None is empty.

    The sweep goes only as far as the batches that are taken. Since the answer is not held whole,
    `limit` has no default.
    """
    query = Query(
        kinds=kinds,
        same=same,
        numbers=numbers,
        workers=workers,
        self_only=self_only,
        through=through,
        sphere=sphere,
        plane=plane,
        has_sphere=True,
        moves_answer=True,
        limit=limit,
        progress=progress,
    )
    check_workers(workers)
    question = ask(build_scene(source, against, query), query)
    result = partial(Intersections, question.scene, _limit=limit or LIMIT, _kinds=question.chosen)
    return Batches(lambda: map(result, question.batches()), result(NO_RESULTS))
