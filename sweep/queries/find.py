"""Every intersection in a set of segments."""

from collections.abc import Iterable, Iterator, Sequence, Set
from concurrent.futures import Executor
from functools import cached_property
from typing import Any, overload

import numpy as np

from sweep.model.arrays import Ints, Lists, Values, offsets_of
from sweep.model.columns import Columns
from sweep.model.errors import InputError
from sweep.model.kinds import KINDS, Kind, chosen_kinds
from sweep.model.numbers import Reading
from sweep.model.report import Report
from sweep.model.table import Column, Joined, Table
from sweep.queries.intersection import Intersection, each_intersection
from sweep.queries.meeting import feature_pairs, segment_pairs
from sweep.queries.order import in_sweep_order
from sweep.queries.run import LIMIT, Progress, assemble, run
from sweep.queries.scene import Scene, set_scene
from sweep.queries.tables import coordinate_columns, make_table
from sweep.queries.through import passes_through


class Intersections(Set[Intersection], Report):
    """A set of intersections that iterates, and can be indexed, in sweep order."""

    def __init__(self, _scene: Scene, _columns: Columns, _limit: int | None) -> None:
        self._scene = _scene
        self._columns = _columns
        self._limit = _limit

    def __len__(self) -> int:
        return len(self._columns)

    def __iter__(self) -> Iterator[Intersection]:
        return each_intersection(self._scene, self._columns)

    @overload
    def __getitem__(self, index: int) -> Intersection: ...
    @overload
    def __getitem__(self, index: slice) -> list[Intersection]: ...
    def __getitem__(self, index: int | slice) -> Intersection | list[Intersection]:
        rows = np.array(range(len(self))[index], np.int64, ndmin=1)
        hits = list(each_intersection(self._scene, self._columns.take(rows)))
        return hits if isinstance(index, slice) else hits[0]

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
        counts = np.bincount(self._columns.kinds, minlength=len(KINDS))
        return dict(zip(KINDS, counts.tolist(), strict=True))

    def pairs(self) -> Ints:
        """The segments i < j that meet in these results, as sorted rows."""
        return segment_pairs(self._scene, self._columns.members, self._limit)

    def feature_pairs(self) -> Ints:
        """The features i <= j that meet in these results, by position in the input."""
        return feature_pairs(self._scene, self._columns.members, self._limit)

    def _table(self, keep: Sequence[str] = (), exact: bool = False) -> Table:
        segments, found = self._scene.segments, self._columns
        members = found.members
        features = Lists(segments.features[members.values], members.offsets).without_repeats()
        marks: Values = np.array([kind.value for kind in KINDS], object)[found.kinds]
        exact_rows = [(hit.exact_point, hit.exact_end) for hit in self] if exact else None
        places = np.hstack([found.points, found.ends])
        columns: dict[str, Column] = {
            "kind": marks,
            **coordinate_columns(places, exact_rows),
            "segments": Joined(members, " "),
            "features": Joined(Lists(segments._labels[features.values], features.offsets), "|"),
        }
        given = ~np.isnan(places[:, ::2])
        shapes = Lists(places.reshape(-1, 2)[given.ravel()], offsets_of(1 + given[:, 1]))
        return make_table("intersections", columns, shapes, marks, features, segments, keep, exact)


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


def find(
    scene: Scene,
    kinds: Iterable[str],
    workers: int | Executor,
    limit: int | None,
    progress: Progress | None,
) -> Columns:
    is_count = isinstance(workers, int | np.integer) and workers >= 1
    if not (is_count or isinstance(workers, Executor)):
        raise InputError(f"workers must be a count of 1 or more, or an Executor, not {workers!r}")
    job = scene.job(set(kinds))
    if workers == 1 or not len(scene.segments):
        columns = assemble([run(job, limit, progress)])
    else:
        # multiprocessing is slow to import, and most runs never need it.
        from sweep.queries.workers import run_in_strips

        columns = assemble(run_in_strips(job, workers, limit, progress))
    return columns if scene.groups is None else in_sweep_order(scene, columns)
