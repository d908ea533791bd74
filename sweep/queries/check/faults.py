"""Which faults a check forbids, and finding them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from sweep.engine.first import find_first
from sweep.engine.order import in_sweep_order
from sweep.engine.run import NO_RESULTS
from sweep.model.arrays import Lists
from sweep.model.columns import Columns
from sweep.model.errors import InputError, error_at
from sweep.model.features import NODE_ID
from sweep.model.kinds import KINDS, Kind, chosen_kinds
from sweep.model.numbers import ExactPoint, Point, to_length
from sweep.model.scene import Scene
from sweep.queries.check.result import FAULT_KINDS, FaultKind
from sweep.queries.check.selves import each_path_alone, only_around
from sweep.queries.check.unjoined import find_unjoined
from sweep.queries.near import MissFinder
from sweep.queries.query import Query
from sweep.queries.question import SELF, Question, ask
from sweep.queries.through import passes_through

UNJOINED, NEAR = FaultKind
_BY_DEFAULT = (Kind.CROSSING, Kind.TOUCH, Kind.OVERLAP, SELF, UNJOINED)


class FaultFinder:
    def __init__(self, scene: Scene, options: Query) -> None:
        chosen = _forbidden_kinds(scene, options)
        swept, others = chosen.difference(FaultKind), [kind for kind in FaultKind if kind in chosen]
        self._options = options
        self._within = to_length(options.near, "near", scene.numbers) if NEAR in chosen else None
        self._question = ask(scene, replace(options, kinds=swept)) if swept else None
        self.checked = {*others, *(self._question.kinds if self._question else ())}
        """The kinds that a fault may have."""
        self.scene = self._question.scene if self._question else scene
        if others:
            rule = f"{'also' if swept else 'only'} {', '.join(others)}"
            self.scene = replace(self.scene, rules=(*self.scene.rules, rule))
        self.nearest: dict[Point, ExactPoint] = {}
        """For each loose end that was found, the point that it misses."""

    def find(self, only_first: bool) -> Columns:
        """The faults in sweep order. With `only_first`, any but the first may be left out."""
        swept = list(self._swept(only_first))
        others = list(filter(len, [self._unjoined(), self._near_misses(only_first)]))
        if len(swept) == 1 and not others:
            return swept[0]
        return in_sweep_order(self.scene, Columns.join([NO_RESULTS, *swept, *others]))

    def _looks_for_selves_apart(self) -> bool:
        """Whether one sweep for every kind would list overlaps only to drop them."""
        chosen = self._question.chosen if self._question else ()
        plain = not (self._options.through or self.scene.sphere)
        return plain and SELF in chosen and Kind.OVERLAP not in chosen

    def _swept(self, only_first: bool) -> Iterator[Columns]:
        if (question := self._question) is None:
            return
        if not self._looks_for_selves_apart():
            yield _answer(question, only_first)
            return
        scene, others = question.scene, question.chosen - {SELF}
        if others:
            yield _answer(replace(question, chosen=others), only_first)
        selves = replace(question, chosen=frozenset([SELF]))
        if len(found := _answer(replace(selves, scene=each_path_alone(scene)), only_first)):
            found = _answer(replace(selves, scene=only_around(scene, found)), only_first)
            is_listed = np.array([kind in others for kind in KINDS])[found.kinds]
            yield found.take(np.flatnonzero(~is_listed))

    def _unjoined(self) -> Columns:
        found = find_unjoined(self.scene) if UNJOINED in self.checked else NO_RESULTS
        if self._options.through and len(found):
            return found.take(np.flatnonzero(passes_through(self.scene, found)))
        return found

    def _near_misses(self, only_first: bool) -> Columns:
        if self._within is None:
            return NO_RESULTS
        options = self._options
        finder = MissFinder(self.scene, self._within, across_groups=not options.self_only)
        every = finder.misses(options.limit, options.progress)
        misses = list(islice(every, 1 if only_first else None))
        self.nearest = {miss.point: miss.exact_nearest for miss in misses}
        places = np.array([miss.point + miss.nearest for miss in misses]).reshape(-1, 4)
        pairs = np.array(
            [sorted([miss.segment, miss.nearest_segment]) for miss in misses], np.int64
        )
        return Columns(
            np.full(len(misses), FAULT_KINDS.index(NEAR), np.uint8),
            np.ones(len(misses), np.bool_),
            places[:, :2],
            places[:, 2:],
            Lists(pairs.ravel(), 2 * np.arange(len(misses) + 1)),
        )


def _forbidden_kinds(scene: Scene, options: Query) -> set[str]:
    """Those that can occur. Refuses a check whose "clean" would mean nothing."""
    default = KINDS if options.self_only or options.through else _BY_DEFAULT
    kinds = default if options.kinds is None else options.kinds
    chosen = chosen_kinds(kinds, (*KINDS, SELF, *FaultKind))
    if options.near is not None:
        chosen.add(NEAR)
    elif NEAR in chosen:
        raise InputError("the kind near needs a distance; give it with --near")
    if NEAR in chosen and scene.sphere:
        raise InputError("--near measures in the plane; in place of --sphere, use --crs utm")
    if scene.second_layer is not None:
        chosen.discard(SELF)
    if options.self_only or not scene.segments.has_vertex_column(NODE_ID):
        chosen.discard(UNJOINED)
    if not chosen - ({Kind.OVERLAP} if options.through else set()):
        raise InputError(
            "this check could never fail: it needs a kind that can occur, and there is no self "
            "between two layers, no overlap where paths pass through each other, and no unjoined "
            "without two ways that have node ids, as in OpenStreetMap's own formats"
        )
    refuse_blank_input(scene)
    return chosen


def refuse_blank_input(scene: Scene) -> None:
    for source in scene.segments.sources:
        if source.blank:
            raise error_at(source.name, None, "it is empty, so there is nothing to call clean")


def _answer(question: Question, only_first: bool) -> Columns:
    # The sphere's faces are not swept in the order of the results.
    if not only_first or question.scene.sphere:
        return question.answer()
    return find_first(question.scene, question.kinds, question.select, question.options.progress)
