"""Which intersections are asked for, and finding just those."""

from collections.abc import Callable, Collection, Generator, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from sweep.engine.finding import find
from sweep.engine.jobs import job_for
from sweep.engine.stream import stream
from sweep.model.arrays import Bools
from sweep.model.columns import Columns
from sweep.model.errors import InputError
from sweep.model.kinds import KINDS, chosen_kinds
from sweep.model.scene import Scene
from sweep.queries.meeting_pairs import meets_own_path
from sweep.queries.query import Query
from sweep.queries.through import passes_through

Result = TypeVar("Result")

SELF = "self"  # a path that meets itself, whatever the kind


@dataclass(frozen=True)
class Question:
    scene: Scene
    chosen: frozenset[str]  # of KINDS and SELF
    options: Query

    @property
    def kinds(self) -> Collection[str]:
        """Those that the sweep must report."""
        return KINDS if SELF in self.chosen else self.chosen

    def select(self, found: Columns) -> Columns:
        """Of any results of those kinds, the ones that were asked for."""
        if SELF in self.chosen:
            wanted: Bools = np.array([kind in self.chosen for kind in KINDS])[found.kinds]
            meets = meets_own_path(self.scene, found.kinds, found.members)
            wanted[found.members.rows[meets]] = True
            found = found.take(np.flatnonzero(wanted))
        if self.options.through:
            found = found.take(np.flatnonzero(passes_through(self.scene, found)))
        return found

    def answer(self) -> Columns:
        workers, limit, progress = self.options.workers, self.options.limit, self.options.progress
        if not self.scene.sphere:
            return self.select(find(self.scene, self.kinds, workers, limit, progress))
        from sweep.engine.sphere import find_on_sphere

        return self.select(find_on_sphere(self.scene, self.kinds, workers, limit, progress))

    def batches(self) -> Iterator[Columns]:
        """The answer as the sweep finds it, in batches of which none is empty."""
        scene, options = self.scene, self.options
        if scene.sphere:
            return filter(len, [self.answer()])
        job = job_for(scene, self.kinds)
        swept = stream(scene, job, options.workers, options.limit, options.progress)
        return filter(len, map(self.select, swept))


class Batches(Generator[Result, None, None]):
    """An answer in parts, none of them empty. The sweep starts when the first is taken."""

    def __init__(self, start: Callable[[], Iterator[Result]], empty: Result) -> None:
        def parts() -> Generator[Result, None, None]:
            yield from start()

        self._parts = parts()
        self.empty = empty  # it gives the header where there is no part

    def send(self, value: None) -> Result:
        return self._parts.send(value)

    def throw(self, *error: Any) -> Result:  # type: ignore[override]
        return self._parts.throw(*error)


def ask(scene: Scene, options: Query) -> Question:
    kinds = options.kinds
    chosen = set(KINDS) if kinds is None else chosen_kinds(kinds, (*KINDS, SELF))
    if scene.second_layer is not None and chosen == {SELF}:
        raise InputError("a path that meets itself is in one layer, so give no second one")
    if scene.second_layer is not None or chosen.issuperset(KINDS):
        chosen.discard(SELF)
    rules = list(scene.rules)
    if not chosen.issuperset(KINDS):
        rules.append(f"only {', '.join(kind for kind in (*KINDS, SELF) if kind in chosen)}")
    if options.through:
        rules.append("only where paths pass through each other")
    return Question(replace(scene, rules=tuple(rules)), frozenset(chosen), options)
