"""A query: its options, the scene that they make of its input, and which results it asks for."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import KW_ONLY, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from sweep.engine.finding import find, find_first, in_sweep_order, job_for
from sweep.engine.run import NO_RESULTS, Progress
from sweep.engine.stream import stream
from sweep.model.arrays import Bools, Ints, record
from sweep.model.columns import Columns
from sweep.model.errors import LIMIT, InputError
from sweep.model.features import ON_CURVE, own_name
from sweep.model.kinds import KINDS, SELF, Kind, chosen_kinds
from sweep.model.numbers import Reading
from sweep.model.scene import Arcs, Scene
from sweep.model.segments import Segments
from sweep.model.values import value_key
from sweep.queries import input_checks
from sweep.queries.meeting_pairs import meets_own_path
from sweep.queries.through import passes_through, with_crossings_of_curves
from sweep.reading.objects import as_segments, reading_for


class Repeated(tuple[str, ...]):
    """`--same` given several times. As a plain list it would mean one value for each feature."""

    def __str__(self) -> str:
        return ",".join(self)


Same: TypeAlias = str | Sequence[Any]


@record
class Query:
    """These are the arguments of `sweep.intersections`, whose docstring says what each means."""

    kinds: str | Iterable[str] | None = None
    same: Same | None = None
    numbers: Reading | None = None
    workers: int | Executor = 1
    _: KW_ONLY
    self_only: bool = False
    through: bool = False
    sphere: bool = False
    plane: bool = False
    limit: int | None = LIMIT
    progress: Progress | None = None
    # The last three are no arguments, but say what the query itself can do.
    has_sphere: bool = False  # without it, a layer that lies on the sphere is refused
    moves_answer: bool = False  # it sweeps inputs of one CRS in that, and `crs` moves its answer
    by_level: bool = False  # unless `same` says otherwise, OpenStreetMap's levels are kept apart


def build_scene(source: Any, against: Any, options: Query) -> Scene:
    if against is not None and options.self_only:
        raise InputError("a feature that meets itself is in one layer, so give no second one")
    layers, sphere = input_checks.place(
        [as_segments(source), *([] if against is None else [as_segments(against)])],
        sphere=options.sphere,
        plane=options.plane,
        has_sphere=options.has_sphere,
        moves_answer=options.moves_answer,
    )
    segments, second_layer, rules, decided = layers[0], None, [], []
    if against is not None:
        segments, second_layer = Segments.of_layers(*layers), len(layers[0])
        first, second = (", ".join(s.name for s in layer.sources if s.name) for layer in layers)
        rules.append(f"only between {first or 'one layer'} and {second or 'another layer'}")
    if (groups := _groups_of(segments, options)) is not None:
        groups, named = groups[segments.features], isinstance(options.same, str | Repeated)
        shared = options.same if named else "level" if options.same is None else "value"
        rules.append(f"only between features of the same {shared}")
        decided += ["by level"] if options.same is None else []
        if second_layer is not None:
            input_checks.warn_if_no_shared_group(groups[:second_layer], groups[second_layer:])
    if options.self_only:
        groups = segments.features
        rules.append("only where a feature meets itself")
    if sphere:
        rules.append("on the sphere")
        decided[:0] = [] if options.sphere else ["on the sphere"]
    numbers, arcs = reading_for(segments, options.numbers), Arcs(segments) if sphere else None
    return Scene(segments, numbers, second_layer, groups, tuple(rules), tuple(decided), arcs)


# ---- `same`: which features are in one group, and so may meet


class Term(NamedTuple):
    name: str
    default: str | None  # stands for a missing value; with one, the attribute may be absent


def terms_of(same: str | Repeated, names: Iterable[str]) -> list[Term]:
    """The attributes in "layer=0,bridge". A text that is one of `names` is never taken apart."""
    known = {name.casefold() for name in names}
    terms = []
    for text in [same] if isinstance(same, str) else same:
        for part in [text] if text.casefold() in known else map(str.strip, text.split(",")):
            name, equals, default = part.partition("=")
            if part.casefold() in known or not equals:
                terms.append(Term(part, None))
            else:
                terms.append(Term(name.strip(), value_key(default)))
    if not all(term.name or "" in known for term in terms):
        raise InputError(f'--same "{same}" leaves out the name of an attribute')
    return terms


def keys_of(segments: Segments, terms: Sequence[Term]) -> list[tuple[str, ...]]:
    """Each feature's values of the terms. An attribute with no default must be in the input."""
    columns = []
    for name, default in terms:
        if segments.has_vertex_column(name):
            raise InputError(
                f'"{name}" changes along a path, so --same cannot group by it; '
                "give each stretch with one value a path of its own"
            )
        if not default and name.casefold() == "layer" and _is_openstreetmap(segments):
            default = "0"
        if default is None or own_name(name, segments.attribute_names):
            values = map(value_key, segments.attribute_values(name).tolist())
            columns.append([value or default or "" for value in values])
        else:
            columns.append([default] * segments.feature_count)
    return list(zip(*columns, strict=True))


def keys_in_part(segments: Segments, terms: Sequence[Term]) -> list[tuple[str, ...]]:
    """As `keys_of`, for a part of the input. It may lack an attribute that other parts have."""
    return keys_of(segments, [Term(name, default or "") for name, default in terms])


def _groups_of(segments: Segments, options: Query) -> Ints | None:
    """The number of each feature's group."""
    same = options.same
    if same is None:
        if options.self_only or not (options.by_level and _is_openstreetmap(segments)):
            return None
        keys = keys_of(segments, [Term("layer", "0"), Term("bridge", "no"), Term("tunnel", "no")])
        # The sort of bridge or tunnel does not matter: a viaduct is on the level of a bridge.
        return numbered((layer, bridge != "no", tunnel != "no") for layer, bridge, tunnel in keys)
    if isinstance(same, str | Repeated):
        if str(same).casefold() == "none" and not own_name("none", segments.attribute_names):
            return None
        return numbered(keys_of(segments, terms_of(same, segments.attribute_names)))
    if not isinstance(same, Collection) or isinstance(same, Mapping | set | frozenset):
        kind = type(same).__name__
        raise InputError(f"same is an attribute's name or a list of values, not a {kind}")
    if len(same) != segments.feature_count:
        raise InputError(f"same has {len(same)} values for {segments.feature_count} features")
    return numbered(map(value_key, same))


def _is_openstreetmap(segments: Segments) -> bool:
    return all(source.format == "osm" for source in segments.sources)


def numbered(keys: Iterable[Hashable]) -> Ints:
    """A number for each key, in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)


def groups_at(groups: Ints | None, items: Ints) -> Ints | None:
    return None if groups is None else groups[items]


# ---- Which intersections are asked for, and finding just those


@record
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

    @property
    def has_curves(self) -> bool:
        return self.scene.segments.has_vertex_column(ON_CURVE)

    def select(self, found: Columns) -> Columns:
        """Of any results of those kinds, the ones that were asked for."""
        if has_curves := self.has_curves:
            found = with_crossings_of_curves(self.scene, found)
        if has_curves or SELF in self.chosen:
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
        found = self._if_few_meet()
        return self._by_parts(Question._all) if found is None else found

    def first(self) -> Columns:
        """Part of the answer, led by its first result. The sweep stops as soon as it can."""
        # The sphere's faces are not swept in the order of the results.
        return self._by_parts(Question._all if self.scene.sphere else Question._first)

    def batches(self) -> Iterator[Columns]:
        """The answer as the sweep finds it, in batches of which none is empty."""
        if (found := self._if_few_meet()) is not None:
            return filter(len, [found])
        parts, options = self._parts(Question._all), self.options
        if self.scene.sphere or len(parts) != 1:
            return filter(len, [self._by_parts(Question._all, parts)])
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

    def _by_parts(
        self, sweep: Callable[["Question"], Columns], parts: list["Question"] | None = None
    ) -> Columns:
        answers = list(map(sweep, self._parts(sweep) if parts is None else parts))
        if len(answers) == 1:
            return answers[0]
        return in_sweep_order(self.scene, Columns.join([NO_RESULTS, *answers]))


def ask(scene: Scene, options: Query) -> Question:
    chosen = set(KINDS) if options.kinds is None else chosen_kinds(options.kinds, (*KINDS, SELF))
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
        # Of the results that have started by a segment's end, some must not end before its start.
        lows, highs = np.sort(rows[:, axis::2]).T
        starts, stops = np.sort(np.sort([found.points[:, axis], ends[:, axis]], axis=0))
        reaches &= starts.searchsorted(highs, "right") > stops.searchsorted(lows)
    paths = scene.segments.paths
    is_kept = np.bincount(paths, reaches)[paths] > 0
    groups = np.zeros_like(paths) if scene.groups is None else scene.groups
    return replace(scene, groups=np.where(is_kept, groups, groups.max() + 1 + paths))
