"""Every intersection in a set of segments."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence, Set
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial, wraps
from inspect import Signature, signature
from itertools import chain, repeat
from typing import Any, Generic, ParamSpec, Protocol, Self, TypeVar, cast

import numpy as np

from sweep.crs.reprojecting import answer_crs, in_own_crs, moved
from sweep.engine.run import NO_RESULTS
from sweep.engine.strips import check_workers
from sweep.geometry.exact import crossing_of
from sweep.index.layers import Index, prepared_tree
from sweep.model.arrays import Bools, Ints, Lists, Values, changes, offsets_of
from sweep.model.cells import Cells, Column
from sweep.model.columns import Columns
from sweep.model.errors import LIMIT
from sweep.model.kinds import KINDS, Kind
from sweep.model.messages import those_found
from sweep.model.numbers import ExactPoint, Point, exact_point
from sweep.model.scene import Scene
from sweep.model.segments import Segments
from sweep.model.table import Table, text_positions
from sweep.queries.meeting_pairs import EVERY_KIND, feature_pairs, meets_own_path, segment_pairs
from sweep.queries.query import Query, Question, ask, build_scene
from sweep.queries.report import ByRow, Report, coordinate_columns
from sweep.reading.objects import as_segments

Options = ParamSpec("Options")
Answer = TypeVar("Answer", covariant=True)

_CHUNK = 4096  # so many rows become objects at a time
_NAMED = 6  # the most features that are named in words


class _Public(Protocol[Options, Answer]):
    def __call__(
        self, source: Any, against: Any = None, *given: Options.args, **named: Options.kwargs
    ) -> Answer: ...


class _Takes(Generic[Options]):
    """Turns a function of a `Question` into one of two layers and the fields of a `Query`."""

    def __init__(self, query: Callable[Options, Query], **defaults: Any) -> None:
        self._query: Callable[..., Query] = partial(query, **defaults)

    def __call__(self, answer: Callable[[Question], Answer]) -> _Public[Options, Answer]:
        def public(source: Any, against: Any = None, *given: Any, **named: Any) -> Answer:
            query = self._query(*given, **named, has_sphere=True, moves_answer=True, by_level=False)
            check_workers(query.workers)
            return answer(ask(build_scene(source, against, query), query))

        layers, options = ([*signature(one).parameters.values()] for one in (public, self._query))
        returns = answer.__annotations__["return"]
        vars(public)["__signature__"] = Signature(
            layers[:2] + options[:-3], return_annotation=returns
        )
        return cast(Any, wraps(answer)(public))  # type: ignore[no-any-return]


# The four ways to ask for intersections have one list of arguments. An answer in batches is never
# held whole, so it needs no limit.
whole, in_batches = _Takes(Query), _Takes(Query, limit=None)


@whole
def intersections(question: Question) -> "Intersections":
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
    limit = question.options.limit or LIMIT
    result = partial(Intersections, question.scene, _limit=limit, _kinds=question.chosen)
    return Batches(lambda: map(result, question.batches()), result(NO_RESULTS))


class Batches(Generator[Answer, None, None]):
    """An answer in parts, none of them empty. The sweep starts when the first is taken."""

    def __init__(self, start: Callable[[], Iterator[Answer]], empty: Answer) -> None:
        def parts() -> Generator[Answer, None, None]:
            yield from start()

        self._parts = parts()
        self.empty = empty  # it gives the header where there is no part

    def send(self, value: None) -> Answer:
        return self._parts.send(value)

    def throw(self, *error: Any) -> Answer:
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


# ---- The results


@dataclass(slots=True, eq=False, repr=False)
class Meeting:
    """A place where segments meet. Two are equal if their exact values are."""

    _scene: Scene
    _kind: Any  # of a junction, its number of arms
    _at_vertex: bool
    _point: Point
    _end: Point | None
    _segments: tuple[int, ...]

    @classmethod
    def _each(
        cls, scene: Scene, found: Columns, rows: range, kinds: Sequence[Any]
    ) -> Iterator[Self]:
        """Only built-in iterators run for each row, which is three times as fast as a loop."""
        if rows != range(len(found)):
            found = found.take(np.array(rows, np.int64))
        if answer_crs(scene.segments):  # A point that has been moved is no more than its floats.
            points, ends = (moved(scene.segments, own) for own in (found.points, found.ends))
            found = replace(found, points=points, ends=ends, at_vertex=np.ones(len(found), bool))

        def some(start: int) -> Iterator[Self]:
            rows, offsets = (
                slice(start, start + _CHUNK),
                found.members.offsets[start:][: _CHUNK + 1],
            )
            codes, ids = found.kinds[rows].tolist(), found.members.values[offsets[0] : offsets[-1]]
            ends: list[Any] = [None] * len(codes)
            for row in np.isfinite(found.ends[rows, 0]).nonzero()[0].tolist():
                ends[row] = tuple(found.ends[start + row].tolist())
            members: Iterator[Any] = zip(ids[::2].tolist(), ids[1::2].tolist(), strict=False)
            if np.count_nonzero(offsets[1:] - offsets[:-1] - 2):
                bounds = (offsets - offsets[0]).tolist()
                members = map(tuple(ids.tolist()).__getitem__, map(slice, bounds, bounds[1:]))
            points: Iterator[Any] = zip(*found.points[rows].T.tolist(), strict=True)
            names, at_vertex = map(kinds.__getitem__, codes), found.at_vertex[rows].tolist()
            return map(cls, repeat(scene), names, at_vertex, points, ends, members)

        return chain.from_iterable(map(some, range(0, len(found), _CHUNK)))

    @property
    def point(self) -> Point:
        """The point, or an overlap's smaller end, correctly rounded."""
        return self._point

    @property
    def exact_point(self) -> ExactPoint:
        if self._at_vertex:
            return exact_point(self._point, self._scene.numbers)
        return crossing_of(self._scene, self._segments)

    @property
    def segments(self) -> tuple[int, ...]:
        """The number of every segment through it, ascending."""
        return self._segments

    @property
    def features(self) -> tuple[int, ...]:
        """The positions in the input of those segments' features, ascending and each once."""
        return tuple(dict.fromkeys(self._scene.segments.features_at(self._segments).tolist()))

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels of those features."""
        return tuple(map(str, self._scene.segments.labels_at(np.array(self.features))))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Meeting):
            return NotImplemented
        return self._key() == other._key() and self._exact() == other._exact()

    def __hash__(self) -> int:
        # Equal exact points round alike, and floats are far cheaper to hash.
        return hash(self._key())

    def _key(self) -> tuple[Any, ...]:
        return self._kind, self._point, self._end, self._segments

    def _exact(self) -> tuple[Any, ...]:
        return self.exact_point, self._end and exact_point(self._end, self._scene.numbers)


class Intersection(Meeting):
    """A point where segments meet, or a stretch that they cover together.

    Equal when the kind, the exact point, the exact end and the segments are.
    """

    __slots__ = ()
    _kind: Kind

    @property
    def kind(self) -> Kind:
        return self._kind

    @property
    def end(self) -> Point | None:
        """An overlap's larger end."""
        return self._end

    @property
    def exact_end(self) -> ExactPoint | None:
        return self._end and exact_point(self._end, self._scene.numbers)

    def __repr__(self) -> str:
        return f"<{self._kind} {self._place()}, segments {self._segments}>"

    def __str__(self) -> str:
        """The kind, the place and the features, in words."""
        words = [f"{self._kind} {self._place()}"]
        for name, column in text_positions(self._scene.segments, np.array([self._point])).items():
            words += [f"{name} {value}" for value in column.tolist() if value is not None]
        return ", ".join([*words, self._who()])

    def _who(self) -> str:
        scene, ids, labels = self._scene, np.array(self._segments), self.labels
        if len(labels) == 1:
            return f'between feature "{labels[0]}" and itself'
        who = features_in_words(labels)
        if scene.second_layer is None and self._kind in KINDS:
            kinds, row = np.array([KINDS.index(self._kind)]), Lists(ids, np.array([0, len(ids)]))
            for feature in scene.segments.features[ids[meets_own_path(scene, kinds, row)]][:1]:
                who += f'; "{scene.segments.label_values[feature]}" meets itself'
        return who

    def _place(self) -> str:
        return f"from {self._point} to {self._end}" if self._end else f"at {self._point}"


def features_in_words(labels: Sequence[str]) -> str:
    more = [f"{len(labels) - _NAMED:,} more"] if len(labels) > _NAMED else []
    *others, last = [*(f'"{label}"' for label in labels[:_NAMED]), *more]
    return f"between features {', '.join(others)} and {last}" if others else f"in feature {last}"


class Meetings(Report):
    """A result whose rows are places where segments meet."""

    _columns: Columns

    def __len__(self) -> int:
        return len(self._columns)

    def _features(self) -> tuple[Lists, Bools]:
        """Those in each row, and which members stand for them: the lowest segment of each."""
        members = self._columns.members
        owners = self._scene.segments.features_at(members.values)
        first = changes(members.rows, owners)
        return Lists(owners[first], offsets_of(first)[members.offsets]), first

    def _with_members(
        self, own: dict[str, Cells], shapes: Lists, marks: Values, keep: Sequence[str], exact: bool
    ) -> Table:
        """A table whose columns end with the segments in each row, and their features."""
        segments, members = self._scene.segments, self._columns.members
        features, first = self._features()
        # Integer ids go to the writer as they are, which spares making a string of each.
        source, *others = segments.sources
        as_text = source.integer_ids and not others and source.labels.dtype != object
        labels = source.labels[features.values] if as_text else segments.labels_at(features.values)
        own["segments"] = Column.of_lists(members, " ")
        own["features"] = Column.of_lists(Lists(labels, features.offsets), "|", as_text)
        points = self._columns.points[features.rows] if keep else self._columns.points
        varying = self._varying(keep, members.values[first], points)
        self_only = self._scene.groups is not None and self._scene.groups is segments.features
        return self._tabulate(own, shapes, marks, features, keep, exact, varying, self_only)


class OfFourKinds(Meetings):
    """Its rows are each a crossing, a touch, an endpoint or an overlap."""

    def __repr__(self) -> str:
        counts = ", ".join(f"{count:,} {kind}" for kind, count in self.counts().items() if count)
        return f"<{type(self).__name__}: {counts or 'none'}>"

    def counts(self) -> dict[Kind, int]:
        """How many there are of each kind."""
        counts = np.bincount(self._columns.kinds, minlength=len(KINDS))
        return dict(zip(KINDS, counts.tolist(), strict=True))

    def _summary(self) -> str:
        return those_found(self.counts().items())

    def _at(self, rows: range) -> Iterator[Intersection]:
        return Intersection._each(self._scene, self._columns, rows, KINDS)

    def _marks(self) -> Values:
        return np.array([kind.value for kind in KINDS], object).take(self._columns.kinds)

    def _places(self, exact: bool) -> tuple[dict[str, Cells], Lists, Values]:
        """The columns of kind and place, the shapes, and the kinds' names."""
        places, marks = np.hstack([self._columns.points, self._columns.ends]), self._marks()
        each = self._at(range(len(self))) if exact else ()
        exact_rows = [(row.exact_point, row.exact_end) for row in each] if exact else None
        given = ~np.isnan(places[:, ::2])
        shapes = Lists(places.reshape(-1, 2)[given.ravel()], offsets_of(1 + given[:, 1]))
        return {"kind": marks, **coordinate_columns(places, exact_rows)}, shapes, marks


class Intersections(OfFourKinds, ByRow[Intersection], Set[Intersection]):
    """A set of intersections that iterates, and can be indexed, in sweep order."""

    _name, _title = "intersections", "Intersections"

    def __init__(
        self, _scene: Scene, _columns: Columns, _limit: int | None, _kinds: Set[str] = EVERY_KIND
    ) -> None:
        self._scene, self._columns, self._limit = _scene, _columns, _limit
        self._kinds = _kinds  # those that were asked for

    def __contains__(self, item: object) -> bool:
        return isinstance(item, Intersection) and item in self._as_set

    @cached_property
    def _as_set(self) -> frozenset[Intersection]:
        return frozenset(self)

    @classmethod
    def _from_iterable(cls, items: Iterable[Any]) -> frozenset[Any]:
        return frozenset(items)

    def pairs(self) -> Ints:
        """The segments i < j that meet here in one of the kinds asked for, as sorted rows."""
        return segment_pairs(self._scene, self._columns, self._limit, self._kinds)

    def feature_pairs(self) -> Ints:
        """The features i <= j that meet in these results, by position in the input."""
        return feature_pairs(self._scene, self._columns, self._limit, self._kinds)

    def _table(self, keep: Sequence[str] = (), exact: bool = False) -> Table:
        return self._with_members(*self._places(exact), keep, exact)
