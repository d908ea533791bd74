"""Every intersection in a set of segments."""

from collections.abc import Iterable
from concurrent.futures import Executor
from typing import Any

from sweep.engine.run import Progress
from sweep.model.limits import LIMIT
from sweep.model.numbers import Reading
from sweep.queries.groups import Same
from sweep.queries.question import ask
from sweep.queries.scene import set_scene
from sweep.results.intersections import Intersections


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
    question = ask(set_scene(source, numbers, against, same, self_only, sphere), kinds, through)
    return Intersections(question.scene, question.answer(workers, limit, progress), limit)
