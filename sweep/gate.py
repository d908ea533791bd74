"""`check`: is the input clean, or at least no worse than a baseline?"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal, NamedTuple, overload

import numpy as np

from sweep.engine.run import Progress
from sweep.formats.baseline import read_baseline
from sweep.formats.inputs import File
from sweep.model.kinds import KINDS
from sweep.model.limits import LIMIT
from sweep.model.numbers import Reading
from sweep.queries.check import ask_for_faults, first_fault
from sweep.queries.groups import Same
from sweep.queries.question import Question
from sweep.queries.scene import set_scene
from sweep.results.intersection import Intersection
from sweep.results.intersections import Intersections


class Review(NamedTuple):
    new: Intersections
    accepted: int  # faults that the baseline lists
    gone: int  # those that it lists, of the kinds that were checked, and that are no more


def review(
    question: Question, baseline: File | None, limit: int | None, progress: Progress | None
) -> Review:
    known = None if baseline is None else read_baseline(baseline)
    faults = question.answer(1, limit, progress)
    if known is None:
        return Review(Intersections(question.scene, faults, limit), 0, 0)
    places = [
        (KINDS[kind], *place[: 4 if place[2] == place[2] else 2])
        for kind, place in zip(
            faults.kinds.tolist(), np.hstack([faults.points, faults.ends]).tolist(), strict=True
        )
    ]
    new = faults.take(np.flatnonzero([place not in known for place in places]))
    gone = sum(place[0] in question.kinds for place in known.difference(places))
    scene = replace(question.scene, rules=(*question.scene.rules, "only those not in the baseline"))
    return Review(Intersections(scene, new, limit), len(faults) - len(new), gone)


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
    baseline: File | None = None,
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
    baseline: File | None = None,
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
    baseline: File | None = None,
    limit: int | None = LIMIT,
    progress: Progress | None = None,
) -> Intersection | Intersections | None:
    """The first crossing, touch, overlap or path that meets itself, or None if there is none.

    kinds: replaces that list, in which "self" names the last. With `self_only` or `through`,
        every kind counts unless `kinds` is given.
    all: give every fault, as `Intersections`; those are false when there is none.
    baseline: a CSV of such faults. Any of the same kind and place is accepted.
    The other arguments are those of `intersections`.
    """
    scene = set_scene(source, numbers, against, same, self_only, sphere)
    question = ask_for_faults(scene, kinds, self_only, through)
    if not all and baseline is None:
        return first_fault(question, limit, progress)
    new = review(question, baseline, limit, progress).new
    return new if all else next(iter(new), None)
