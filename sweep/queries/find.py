"""Every intersection in a set of segments."""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor
from copy import copy
from functools import partial, wraps
from inspect import signature
from typing import Any, Generic, ParamSpec, TypeVar

from sweep.crs.reprojecting import in_own_crs
from sweep.engine.run import NO_RESULTS, Progress
from sweep.engine.strips import check_workers
from sweep.index.layers import Index, prepared_tree
from sweep.model.columns import Columns
from sweep.model.errors import LIMIT
from sweep.model.numbers import Reading
from sweep.model.segments import Segments
from sweep.queries.groups import Same
from sweep.queries.intersections import Intersections
from sweep.queries.query import Query, build_scene
from sweep.queries.question import Question, ask
from sweep.reading.objects import as_segments

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _question(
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
) -> Question:
    check_workers(workers)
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
    return ask(build_scene(source, against, query), query)


class _Takes(Generic[Arguments]):
    """Makes a public function of one that answers a `Question`. It takes the arguments of `ask`."""

    def __init__(self, ask: Callable[Arguments, Question], **defaults: Any) -> None:
        self._ask = partial(ask, **defaults)

    def __call__(self, answer: Callable[[Question], Result]) -> Callable[Arguments, Result]:
        @wraps(answer)
        def public(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
            return answer(self._ask(*arguments, **keywords))

        shown = signature(self._ask).replace(return_annotation=signature(answer).return_annotation)
        vars(public)["__signature__"] = shown
        return public


# The four ways to ask for intersections have one list of arguments. An answer in batches is never
# held whole, so it needs no limit.
whole, in_batches = _Takes(_question), _Takes(_question, limit=None)


@whole
def intersections(question: Question) -> Intersections:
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
    return Intersections(question.scene, question.answer(), question.options.limit, question.chosen)


@in_batches
def iter_intersections(question: Question) -> "Batches[Intersections]":
    """As `intersections`, in batches that follow one another in sweep order. None is empty.

    The sweep goes only as far as the batches that are taken, and `limit` has no default.
    """

    def result(found: Columns) -> Intersections:
        return Intersections(
            question.scene, found, question.options.limit or LIMIT, question.chosen
        )

    return Batches(lambda: map(result, question.batches()), result(NO_RESULTS))


class Batches(Generator[Result, None, None]):
    """An answer in parts, none of them empty. The sweep starts when the first is taken."""

    def __init__(self, start: Callable[[], Iterator[Result]], empty: Result) -> None:
        def parts() -> Generator[Result, None, None]:
            yield from start()

        self._parts = parts()
        self.empty = empty  # it gives the header where there is no part

    def send(self, value: None) -> Result:
        return self._parts.send(value)

    def throw(self, *error: Any) -> Result:
        return self._parts.throw(*error)


def prepare(source: Any) -> Segments:
    """The same segments, with an index. Every answer stays as it is without one.

    `hit`, and `against` in `intersections` and `check`, then cost what the other layer and the
    answer do. The result never changes, and threads may share it.
    """
    segments = as_segments(source)
    if prepared_tree(segments):
        return segments
    indexed = copy(segments)
    indexed.index = Index(segments.coordinates)
    for own in in_own_crs([indexed]) or ():  # This is swept against a layer of the same origin.
        own.index, indexed.unprojected = Index(own.coordinates), own
    return indexed
