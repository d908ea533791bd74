"""Every intersection in a set of segments."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from typing import Any

import numpy as np

from sweep.engine.finding import find
from sweep.engine.run import Progress
from sweep.model.kinds import KINDS, chosen_kinds
from sweep.model.limits import LIMIT
from sweep.model.numbers import Reading
from sweep.queries.scene import set_scene
from sweep.queries.through import passes_through
from sweep.results.intersections import Intersections


def intersections(
    source: Any,
    against: Any = None,
    kinds: str | Iterable[str] | None = None,
    same: str | Sequence[Any] | None = None,
    numbers: Reading | None = None,
    workers: int | Executor = 1,
    *,
    self_only: bool = False,
    through: bool = False,
    limit: int | None = LIMIT,
    progress: Progress | None = None,
) -> Intersections:
    """Find every intersection, exactly.

    source: a `Segments`, anything shaped (n, 4) or (n, 2, 2), or objects with `__geo_interface__`.
    against: a second layer; only pairs with one segment in each then meet.
    kinds: report only these of "crossing", "touch", "endpoint" and "overlap".
    same: an attribute, or one value for each feature; only features of one value meet.
    numbers: "decimal" or "binary"; by default decimal for files, and binary otherwise.
    workers: a count of processes, or an Executor.
    self_only: report only where a feature meets itself.
    through: report only the points where two paths pass through each other.
    limit: the most segment numbers that the answer may list, or None.
    progress: called now and then with the share that is done, from 0 to 1.
    """
    chosen = KINDS if kinds is None else chosen_kinds(kinds)
    scene = set_scene(source, numbers, against, same, self_only)
    columns = find(scene, chosen, workers, limit, progress)
    if through:
        columns = columns.take(np.flatnonzero(passes_through(scene, columns)))
    return Intersections(scene, columns, limit)
