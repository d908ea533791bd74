"""`check`: is the input clean, or at least no worse than a baseline?"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Generic, Literal, NamedTuple, TypeVar, overload

import numpy as np

from sweep.engine.run import Progress
from sweep.model.errors import LIMIT
from sweep.model.numbers import Reading
from sweep.queries.check.baseline import Baseline
from sweep.queries.check.faults import FaultFinder
from sweep.queries.check.result import FAULT_KINDS, Faults
from sweep.queries.groups import Same
from sweep.queries.intersections import Intersection, Intersections
from sweep.queries.query import Query, build_scene
from sweep.reading.inputs import File

_One = TypeVar("_One")
_Many = TypeVar("_Many")


class Review(NamedTuple, Generic[_One, _Many]):
    """What a check found, for the command to report."""

    first: _One | None
    new: _Many | None = None  # unless the check stopped at the first
    accepted: int = 0  # faults that the baseline lists
    gone: int = 0  # those that it lists, of the kinds that were checked, and that are no more


def review(
    source: Any, against: Any, options: Query, all: bool
) -> Review[Intersection, Intersections]:
    finder = FaultFinder(build_scene(source, against, options), options)
    scene, accepted, gone = finder.scene, 0, 0
    baseline = Baseline.of(options, scene.numbers)
    only_first = not all and baseline is None
    found = finder.find(only_first)
    if baseline is not None:
        kinds = [FAULT_KINDS[kind] for kind in found.kinds.tolist()]
        places = np.hstack([found.points, found.ends])
        new, accepted, gone = baseline.compare(kinds, places, finder.checked)
        found = found.take(new)
        scene = replace(scene, rules=(*scene.rules, "only those not in the baseline"))
    faults = Faults(scene, found, options.limit, finder.checked, finder.nearest)
    return Review(faults[0] if faults else None, None if only_first else faults, accepted, gone)


@overload
def check(
    source: Any,
    against: Any = None,
    kinds: str | Iterable[str] | None = None,
    same: Same | None = None,
    numbers: Reading | None = None,
    *,
    self_only: bool = False,
    through: bool = False,
    sphere: bool = False,
    all: Literal[False] = False,
    near: Any = None,
    baseline: File | None = None,
    baseline_within: Any = None,
    encoding: str | None = None,
    limit: int | None = LIMIT,
    progress: Progress | None = None,
) -> Intersection | None: ...
@overload
def check(
    source: Any,
    against: Any = None,
    kinds: str | Iterable[str] | None = None,
    same: Same | None = None,
    numbers: Reading | None = None,
    *,
    self_only: bool = False,
    through: bool = False,
    sphere: bool = False,
    all: Literal[True],
    near: Any = None,
    baseline: File | None = None,
    baseline_within: Any = None,
    encoding: str | None = None,
    limit: int | None = LIMIT,
    progress: Progress | None = None,
) -> Intersections: ...
def check(
    source: Any,
    against: Any = None,
    kinds: str | Iterable[str] | None = None,
    same: Same | None = None,
    numbers: Reading | None = None,
    *,
    self_only: bool = False,
    through: bool = False,
    sphere: bool = False,
    all: bool = False,
    near: Any = None,
    baseline: File | None = None,
    baseline_within: Any = None,
    encoding: str | None = None,
    limit: int | None = LIMIT,
    progress: Progress | None = None,
) -> Intersection | Intersections | None:
    """The first fault in sweep order, or None if there is none.

    kinds: the faults, by default "crossing", "touch", "overlap", "self" (a path meets itself) and
        "unjoined" (ways meet at different nodes). With `self_only` or `through`, the default is
        the four kinds of intersection.
    near: a loose end within this distance of a line is a fault too, of the kind "near".
    all: give every fault, as `Intersections`; those are false when there is none.
    baseline: a CSV of such faults. Any of the same kind and place is accepted.
    baseline_within: how far an accepted fault may have moved.
    encoding: that of the baseline.
    The other arguments are those of `intersections`.
    """
    found = review(source, against, Query.among(locals()), all)
    return found.new if all else found.first
