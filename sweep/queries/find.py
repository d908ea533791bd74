"""Every intersection in a set of segments."""

from collections.abc import Generator, Iterable
from concurrent.futures import Executor
from itertools import chain
from typing import Any

from sweep.engine.cores import check_workers
from sweep.engine.run import NO_RESULTS, Progress
from sweep.model.errors import LIMIT
from sweep.model.numbers import Reading
from sweep.queries.groups import Same
from sweep.queries.intersections import Intersections
from sweep.queries.query import Query, build_scene
from sweep.queries.question import Question, ask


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
    limit: the most segment numbers that the answer may list, or None.
    progress: called now and then with the share that is done, from 0 to 1.
    """
    return find_all(source, against, Query.among(locals()))


def find_all(source: Any, against: Any, options: Query) -> Intersections:
    question = ask(build_scene(source, against, options), options)
    return Intersections(question.scene, question.answer(), options.limit)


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
    batches = find_in_batches(source, against, Query.among(locals()))
    return (batch for batch in batches if len(batch))


def find_in_batches(
    source: Any, against: Any, options: Query
) -> Generator[Intersections, None, None]:
    """The arguments are checked at once. An answer with no results is one empty batch."""
    check_workers(options.workers)
    return _batches(ask(build_scene(source, against, options), options))


def _batches(question: Question) -> Generator[Intersections, None, None]:
    batches = question.batches()
    for columns in chain([next(batches, NO_RESULTS)], batches):
        yield Intersections(question.scene, columns, question.options.limit or LIMIT)
