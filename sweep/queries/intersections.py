"""Intersections as Python objects, built when they are asked for, and as a table."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from functools import cached_property
from itertools import chain, repeat
from typing import Any, Generic, TypeVar, overload

import numpy as np

from sweep.crs.reprojecting import answer_crs, moved
from sweep.geometry.exact import crossing_of
from sweep.model.arrays import Floats, Ints, Lists, Values, changes, offsets_of
from sweep.model.cells import Cells, Column
from sweep.model.columns import Columns
from sweep.model.kinds import KINDS, OVERLAP, Kind
from sweep.model.messages import those_found
from sweep.model.numbers import ExactPoint, Point, exact_point
from sweep.model.scene import Scene
from sweep.model.segments import Segments
from sweep.model.table import Table, text_positions
from sweep.queries.interpolation import kept_at
from sweep.queries.measures import Measures
from sweep.queries.meeting_pairs import feature_pairs, meets_own_path, segment_pairs
from sweep.queries.report import Report, caption_of, coordinate_columns, make_table

Row = TypeVar("Row")

_CHUNK = 4096
_NAMED = 6


class Intersection:
    """A point where segments meet, or a stretch that they cover together.

    Equal when the kind, the exact point, the exact end and the segments are.
    """

    __slots__ = ("_at_vertex", "_end", "_kind", "_point", "_scene", "_segments")

    def __init__(
        self,
        _scene: Scene,
        _kind: Kind,
        _at_vertex: bool,
        _point: Point,
        _end: Point | None,
        _segments: tuple[int, ...],
    ) -> None:
        self._scene = _scene
        self._kind = _kind
        self._at_vertex = _at_vertex
        self._point = _point
        self._end = _end
        self._segments = _segments

    @property
    def kind(self) -> Kind:
        return self._kind

    @property
    def point(self) -> Point:
        """The point, or an overlap's smaller end, correctly rounded."""
        return self._point

    @property
    def end(self) -> Point | None:
        """An overlap's larger end."""
        return self._end

    @property
    def exact_point(self) -> ExactPoint:
        if self._at_vertex:
            return exact_point(self._point, self._scene.numbers)
        return crossing_of(self._scene, self._segments)

    @property
    def exact_end(self) -> ExactPoint | None:
        return self._end and exact_point(self._end, self._scene.numbers)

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

    def _sort_key(self) -> tuple[Any, ...]:
        return self.exact_point, self.exact_end or (), self._segments

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Intersection):
            return NotImplemented
        return self._kind == other._kind and self._sort_key() == other._sort_key()

    def __hash__(self) -> int:
        # Equal exact points round alike, and floats are far cheaper to hash.
        return hash((self._kind, self._point, self._end, self._segments))

    def __repr__(self) -> str:
        return f"<{self._kind} {self._place()}, segments {self._segments}>"

    def __str__(self) -> str:
        """The kind, the place and the features, in words."""
        positions = text_positions(self._scene.segments, np.array([self._point]))
        in_text = "".join(
            f", {name} {values.tolist()[0]}"
            for name, values in positions.items()
            if values.tolist()[0] is not None
        )
        labels = self.labels
        *others, last = (f'"{label}"' for label in labels[:_NAMED])
        if len(labels) > _NAMED:
            others, last = [*others, last], f"{len(labels) - _NAMED:,} more"
        who = f"features {', '.join(others)} and {last}" if others else f"feature {last} and itself"
        who += "".join(f'; "{label}" meets itself' for label in self._selves()[:1] if others)
        return f"{self._kind} {self._place()}{in_text}, between {who}"

    def _selves(self) -> list[str]:
        """The labels of the features with a path that meets itself here."""
        scene, ids = self._scene, np.array(self._segments)
        if scene.second_layer is not None:
            return []
        kinds, members = np.array([KINDS.index(self._kind)]), Lists(ids, np.array([0, len(ids)]))
        features = scene.segments.features[ids[meets_own_path(scene, kinds, members)]]
        return list(map(str, scene.segments.label_values[features]))

    def _place(self) -> str:
        return f"from {self._point} to {self._end}" if self._end else f"at {self._point}"


def each_intersection(scene: Scene, columns: Columns) -> Iterator[Intersection]:
    """Only built-in iterators run for each row, which is three times as fast as a loop."""

    if answer_crs(scene.segments):  # A point that has been moved is no more than its floats.
        points, ends = (moved(scene.segments, own) for own in (columns.points, columns.ends))
        columns = replace(columns, points=points, ends=ends, at_vertex=np.ones(len(columns), bool))

    def some(start: int) -> Iterator[Intersection]:
        rows, offsets = slice(start, start + _CHUNK), columns.members.offsets[start:][: _CHUNK + 1]
        kinds, ids = columns.kinds[rows], columns.members.values[offsets[0] : offsets[-1]].tolist()
        ends: list[Any] = [None] * len(kinds)
        for row in np.flatnonzero(kinds == OVERLAP).tolist():
            ends[row] = tuple(columns.ends[start + row].tolist())
        members: Iterator[Any] = zip(ids[::2], ids[1::2], strict=False)
        if len(ids) != 2 * len(kinds) or (np.diff(offsets) != 2).any():
            bounds = (offsets - offsets[0]).tolist()
            members = map(tuple(ids).__getitem__, map(slice, bounds, bounds[1:]))
        points: Iterator[Any] = zip(*columns.points[rows].T.tolist(), strict=True)
        names, at_vertex = map(KINDS.__getitem__, kinds.tolist()), columns.at_vertex[rows].tolist()
        return map(Intersection, repeat(scene), names, at_vertex, points, ends, members)

    return chain.from_iterable(map(some, range(0, len(columns), _CHUNK)))


class ByRow(Report, Generic[Row]):
    """A result that is held as columns, and makes an object only for a row that is asked for."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def _at(self, rows: Ints) -> Iterator[Row]: ...

    def __iter__(self) -> Iterator[Row]:
        return self._at(np.arange(len(self)))

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        some = list(self._at(np.array(range(len(self))[index], np.int64, ndmin=1)))
        return some if isinstance(index, slice) else some[0]


class Intersections(ByRow[Intersection], Set[Intersection]):
    """A set of intersections that iterates, and can be indexed, in sweep order."""

    def __init__(
        self,
        _scene: Scene,
        _columns: Columns,
        _limit: int | None,
        _kinds: Set[str] = frozenset(KINDS),
    ) -> None:
        self._kinds = _kinds  # those that were asked for
        self._scene = _scene
        self._columns = _columns
        self._limit = _limit

    def __len__(self) -> int:
        return len(self._columns)

    def _at(self, rows: Ints) -> Iterator[Intersection]:
        return each_intersection(self._scene, self._columns.take(rows))

    def __contains__(self, item: object) -> bool:
        return isinstance(item, Intersection) and item in self._as_set

    @cached_property
    def _as_set(self) -> frozenset[Intersection]:
        return frozenset(self)

    @classmethod
    def _from_iterable(cls, items: Iterable[Any]) -> frozenset[Any]:
        return frozenset(items)

    def __repr__(self) -> str:
        counts = ", ".join(f"{count:,} {kind}" for kind, count in self.counts().items() if count)
        return f"<Intersections: {counts or 'none'}>"

    def counts(self) -> dict[Kind, int]:
        """How many there are of each kind."""
        return counts_of(self._columns)

    def pairs(self) -> Ints:
        """The segments i < j that meet here in one of the kinds asked for, as sorted rows."""
        return segment_pairs(self._scene, self._columns, self._limit, self._kinds)

    def feature_pairs(self) -> Ints:
        """The features i <= j that meet in these results, by position in the input."""
        return feature_pairs(self._scene, self._columns, self._limit, self._kinds)

    def _table(self, keep: Sequence[str] = (), exact: bool = False) -> Table:
        segments, members = self._scene.segments, self._columns.members
        features = features_in(segments, members)
        columns = {
            "segments": Column.of_lists(members, " "),
            "features": label_lists(segments, features),
        }
        return intersections_table(self._scene, self._columns, columns, features, keep, exact)


def varying_at(scene: Scene, keep: Sequence[str], ids: Ints, points: Floats) -> dict[str, Column]:
    """The kept attributes that vary along a path, at a point of each of these segments."""
    names = [name for name in keep if scene.segments.has_vertex_column(name)]
    t = Measures(scene).parameters(ids, points) if names else np.empty(0)
    return {name: kept_at(scene.segments, name, ids, t) for name in names}


def varying_in(scene: Scene, keep: Sequence[str], found: Columns) -> dict[str, Column]:
    """As `varying_at`, for each feature in each result. Its lowest segment there stands for it."""
    if not any(map(scene.segments.has_vertex_column, keep)):
        return {}
    ids, rows = found.members.values, found.members.rows
    first = changes(rows, scene.segments.features_at(ids))
    return varying_at(scene, keep, ids[first], found.points[rows[first]])


def features_in(segments: Segments, members: Lists) -> Lists:
    return Lists(segments.features_at(members.values), members.offsets).without_repeats()


def label_lists(segments: Segments, features: Lists) -> Column:
    """Integer ids go to the writer as they are, which spares making a string of each."""
    source, *others = segments.sources
    as_text = source.integer_ids and not others
    labels = source.labels[features.values] if as_text else segments.labels_at(features.values)
    return Column.of_lists(Lists(labels, features.offsets), "|", as_text and labels.dtype != object)


def counts_of(found: Columns) -> dict[Kind, int]:
    return dict(zip(KINDS, np.bincount(found.kinds, minlength=len(KINDS)).tolist(), strict=True))


def intersections_table(
    scene: Scene,
    found: Columns,
    columns: Mapping[str, Cells],
    features: Lists,
    keep: Sequence[str],
    exact: bool,
) -> Table:
    """Each result's kind and place, and then the given columns."""
    marks: Values = np.array([kind.value for kind in KINDS], object)[found.kinds]
    exact_rows = None
    if exact:
        exact_rows = [(hit.exact_point, hit.exact_end) for hit in each_intersection(scene, found)]
    places = np.hstack([found.points, found.ends])
    given = ~np.isnan(places[:, ::2])
    shapes = Lists(places.reshape(-1, 2)[given.ravel()], offsets_of(1 + given[:, 1]))
    caption = caption_of(scene, "Intersections", those_found(counts_of(found).items()) or "none")
    every = {"kind": marks, **coordinate_columns(places, exact_rows), **columns}
    self_only = scene.groups is not None and scene.groups is scene.segments.features
    table = make_table(
        "intersections",
        every,
        shapes,
        marks,
        features,
        scene.segments,
        keep,
        exact,
        caption,
        varying=varying_in(scene, keep, found),
        one_feature=self_only,
    )
    return replace(table, sphere=scene.sphere)
