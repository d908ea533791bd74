"""Which intersections are asked for, and finding just those."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sweep.engine.finding import find, find_first, in_sweep_order, job_for
from sweep.engine.run import NO_RESULTS
from sweep.engine.stream import stream
from sweep.model.arrays import Bools, Floats
from sweep.model.columns import Columns
from sweep.model.errors import LIMIT, InputError
from sweep.model.features import ON_CURVE
from sweep.model.kinds import KINDS, SELF, Kind, chosen_kinds
from sweep.model.scene import Scene
from sweep.queries.meeting_pairs import meets_own_path
from sweep.queries.query import Query
from sweep.queries.through import passes_through, with_crossings_of_curves


@dataclass(frozen=True)
class Question:
    scene: Scene
    chosen: frozenset[str]  # of KINDS and SELF
    options: Query
    left_out: frozenset[str] = frozenset()  # the kinds that SELF is not to bring in

    @property
    def kinds(self) -> Collection[str]:
        """Those that the sweep must report."""
        if SELF in self.chosen:
            return KINDS
        if self.has_curves and Kind.CROSSING in self.chosen:
            return self.chosen | {Kind.TOUCH, Kind.ENDPOINT}
        return self.chosen

    @cached_property
    def has_curves(self) -> bool:
        return self.scene.segments.has_vertex_column(ON_CURVE)

    def select(self, found: Columns) -> Columns:
        """Of any results of those kinds, the ones that were asked for."""
        if self.has_curves:
            found = with_crossings_of_curves(self.scene, found)
        if self.has_curves or SELF in self.chosen:
            wanted: Bools = np.array([kind in self.chosen for kind in KINDS])[found.kinds]
            if SELF in self.chosen:
                meets = meets_own_path(self.scene, found.kinds, found.members)
                wanted[found.members.rows[meets]] = True
            wanted &= np.array([kind not in self.left_out for kind in KINDS])[found.kinds]
            found = found.take(np.flatnonzero(wanted))
        if self.options.through:
            found = found.take(np.flatnonzero(passes_through(self.scene, found)))
        return found

    def answer(self) -> Columns:
        if (found := self._if_few_meet()) is not None:
            return found
        return self._merged([part._all() for part in self._parts(Question._all)])

    def first(self) -> Columns:
        """Part of the answer, led by its first result. The sweep stops as soon as it can."""
        return self._merged([part._first() for part in self._parts(Question._first)])

    def batches(self) -> Iterator[Columns]:
        """The answer as the sweep finds it, in batches of which none is empty."""
        if (found := self._if_few_meet()) is not None:
            return filter(len, [found])
        parts, options = self._parts(Question._all), self.options
        if self.scene.sphere or len(parts) != 1:
            return filter(len, [self._merged([part._all() for part in parts])])
        (part,) = parts
        job = job_for(part.scene, part.kinds)
        swept = stream(part.scene, job, options.workers, options.limit, options.progress)
        return filter(len, map(part.select, swept))

    def _all(self) -> Columns:
        workers, limit, progress = self.options.workers, self.options.limit, self.options.progress
        if not self.scene.sphere:
            return self.select(find(self.scene, self.kinds, workers, limit, progress))
        from sweep.engine.sphere import find_on_sphere

        return self.select(find_on_sphere(self.scene, self.kinds, workers, limit, progress))

    def _first(self) -> Columns:
        if self.scene.sphere:  # its faces are not swept in the order of the results
            return self._all()
        return find_first(self.scene, self.kinds, self.select, self.options.progress)

    def _drops_overlaps(self) -> bool:
        """Whether one sweep would list every overlap, only to keep those of a path with itself.

        That can be dear, since n nested overlaps list n² segments.
        """
        plain = not (self.options.through or self.options.self_only or self.scene.sphere)
        return plain and SELF in self.chosen and Kind.OVERLAP not in self.chosen

    def _if_few_meet(self) -> Columns | None:
        """The answer from one such sweep, which is the quickest way unless it lists too much."""
        if self._drops_overlaps():
            few = min(4 * len(self.scene.segments), self.options.limit or LIMIT)
            with suppress(InputError):
                return replace(self, options=replace(self.options, limit=few))._all()
        return None

    def _parts(self, sweep: Callable[["Question"], Columns]) -> list["Question"]:
        """Questions whose answers together are this one's, and that list less on the way.

        For `self`, each path is swept alone, and then with the others only where it meets itself.
        """
        if not self._drops_overlaps():
            return [self]
        others = self.chosen - {SELF}
        parts = [replace(self, chosen=others)] if others else []
        selves = replace(self, chosen=frozenset([SELF]))
        alone = replace(self.scene, groups=self.scene.segments.paths)
        if len(found := sweep(replace(selves, scene=alone))):
            parts.append(replace(selves, scene=_only_around(self.scene, found), left_out=others))
        return parts

    def _merged(self, answers: list[Columns]) -> Columns:
        if len(answers) == 1:
            return answers[0]
        return in_sweep_order(self.scene, Columns.join([NO_RESULTS, *answers]))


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


def _only_around(scene: Scene, found: Columns) -> Scene:
    """A scene that has the same results as this one, at the places of `found`.

    A path that cannot reach any of them is put in a group of its own, where it meets nothing.
    Rounding keeps order, so comparing the floats of a crossing leaves out no segment through it.
    """
    rows = scene.segments.coordinates
    ends = np.where(np.isnan(found.ends), found.points, found.ends)
    reaches = np.ones(len(rows), np.bool_)
    for axis in (0, 1):
        spans = np.column_stack([found.points[:, axis], ends[:, axis]])
        reaches &= _meets_any(np.sort(rows[:, axis::2]), np.sort(spans))
    paths = scene.segments.paths
    is_kept = np.bincount(paths, reaches)[paths] > 0
    groups = np.zeros_like(paths) if scene.groups is None else scene.groups
    return replace(scene, groups=np.where(is_kept, groups, groups.max() + 1 + paths))


def _meets_any(intervals: Floats, others: Floats) -> Bools:
    """Whether each interval meets one of the others.

    Count the others that have started by its end, and take away those that ended before its start.
    """
    started = np.searchsorted(np.sort(others[:, 0]), intervals[:, 1], "right")
    return started > np.searchsorted(np.sort(others[:, 1]), intervals[:, 0])
