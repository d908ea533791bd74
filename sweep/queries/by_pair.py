"""One row for each pair of lines that meet."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from itertools import starmap
from typing import Any

import numpy as np

from sweep.engine.run import NO_RESULTS, Progress
from sweep.engine.strips import check_workers
from sweep.model.arrays import Ints, Lists, Values, changes
from sweep.model.cells import Cells, Column
from sweep.model.columns import Columns
from sweep.model.errors import LIMIT
from sweep.model.features import M, Z
from sweep.model.kinds import OVERLAP, Kind
from sweep.model.numbers import Reading
from sweep.model.segments import Segments
from sweep.model.table import Table, claim_heading
from sweep.queries.groups import Same
from sweep.queries.interpolation import kept_at, values_at
from sweep.queries.intersections import counts_of, intersections_table
from sweep.queries.measures import Measures
from sweep.queries.pair_rows import PairRows
from sweep.queries.query import Query, build_scene
from sweep.queries.question import Batches, Question, ask
from sweep.queries.report import Report
from sweep.queries.through import LEFT, RIGHT


class IntersectionsByPair(Report):
    """The rows of `sweep find --by-pair`, for `columns`, `to_pandas` or `sweep.write`."""

    def __init__(self, _measures: Measures, _columns: Columns, _directions: Values) -> None:
        self._measures = _measures
        self._scene = _measures.scene
        self._columns = _columns  # each row has two members, a and b
        self._directions = _directions

    @staticmethod
    def _join(batches: Sequence["IntersectionsByPair"]) -> "IntersectionsByPair":
        columns = Columns.join([batch._columns for batch in batches])
        directions = np.concatenate([batch._directions for batch in batches])
        return IntersectionsByPair(batches[0]._measures, columns, directions)

    def __len__(self) -> int:
        return len(self._columns)

    def __repr__(self) -> str:
        counts = ", ".join(f"{count:,} {kind}" for kind, count in self.counts().items() if count)
        return f"<IntersectionsByPair: {counts or 'none'}>"

    def counts(self) -> dict[Kind, int]:
        """How many rows there are of each kind."""
        return counts_of(self._columns)

    def positions(self) -> Ints:
        """For each row, the positions of features a and b, each within its own layer."""
        return np.column_stack([layer.features_at(ids) for layer, ids in self._layers()])

    def _layers(self) -> list[tuple[Segments, Ints]]:
        """For a and for b: its layer, and each row's segment as that layer numbers it."""
        layers, (a, b) = self._scene.segments.layers, self._ids()
        return [(layers[0], a), (layers[-1], b - (self._scene.second_layer or 0))]

    def _ids(self) -> Ints:
        return self._columns.members.values.reshape(-1, 2).T

    def _table(self, keep: Sequence[str] = (), exact: bool = False) -> Table:
        segments, points, ids = self._scene.segments, self._columns.points, self._ids()
        angles = self._measures.angles(ids[0], ids[1], points)
        angles[self._columns.kinds == OVERLAP] = 0
        directions = np.full(len(self), None)
        directions[self._directions == LEFT] = "left"
        directions[self._directions == RIGHT] = "right"
        columns: dict[str, Cells] = {}
        for side, (layer, own) in zip("ab", self._layers(), strict=True):
            columns[side] = layer.labels_at(layer.features_at(own))
        columns |= _sides("segment", ids)
        columns |= _sides("along", [self._measures.along(side, points) for side in ids])
        columns |= {"angle": angles, "direction": Column(directions, self._directions == 0)}
        columns |= _sides(
            "row", [layer.rows_of(layer.features_at(ids)) for layer, ids in self._layers()]
        )
        kept: dict[str, str] = {}
        columns |= self._values_at_points(keep, kept)
        features = Lists(segments.features_at(ids.T.ravel()), self._columns.members.offsets)
        features = features.without_repeats()
        table = intersections_table(self._scene, self._columns, columns, features, (), exact)
        question = table.caption.question.replace("Intersections", "Intersections by pair", 1)
        return replace(
            table, name="pairs", kept=kept, caption=replace(table.caption, question=question)
        )

    def _values_at_points(self, keep: Sequence[str], kept: dict[str, str]) -> dict[str, Cells]:
        """Z and M if an input has them, and then the attributes, whose headings go into `kept`."""
        segments, ids = self._scene.segments, self._ids()
        fixed = {name: key for name, key in (("z", Z), ("m", M)) if segments.has_vertex_column(key)}
        if not (fixed or keep):
            return {}
        t = [self._measures.parameters(side, self._columns.points) for side in ids]
        columns: dict[str, Cells] = {}
        for name, key in fixed.items():
            columns |= _sides(name, map(partial(values_at, segments, key), ids, t))
        used = {"segment", "along", "row", *fixed}
        for name in dict.fromkeys(keep):
            # A table's column z is its Z, and so is there already.
            if name.casefold() in fixed and (
                segments.has_vertex_column(name) or not segments.has_attribute(name)
            ):
                continue
            heading = claim_heading(name, used)
            # A side has the type of its own layer, or if that lacks the attribute, of the other.
            for side, (layer, own), everywhere, at in zip(
                "ab", self._layers(), ids, t, strict=True
            ):
                source, rows = (layer, own) if layer.has_attribute(name) else (segments, everywhere)
                columns[f"{side}_{heading}"] = kept_at(source, name, rows, at)
                kept[f"{side}_{heading}"] = name
        return columns


def _sides(name: str, values: Iterable[Values]) -> dict[str, Cells]:
    return dict(zip((f"a_{name}", f"b_{name}"), values, strict=True))


# A point takes the first kind that fits any of its pairs, so a pair may be in a result of these.
_FOUND_IN: dict[str, set[str]] = {
    Kind.CROSSING: {Kind.CROSSING},
    Kind.TOUCH: {Kind.CROSSING, Kind.TOUCH},
    Kind.ENDPOINT: {Kind.CROSSING, Kind.TOUCH, Kind.ENDPOINT},
    Kind.OVERLAP: {Kind.OVERLAP},
}


def intersections_by_pair(
    source: Any,
    against: Any = None,
    kinds: str | Iterable[str] | None = None,
    same: Same | None = None,
    numbers: Reading | None = None,
    workers: int | Executor = 1,
    *,
    self_only: bool = False,
    through: bool = False,
    sphere: bool = False,
    plane: bool = False,
    limit: int | None = LIMIT,
    progress: Progress | None = None,
) -> IntersectionsByPair:
    """One row for each time that two paths meet, with what each of them has at that point.

    The arguments are those of `intersections`. But `kinds` goes by each pair's own kind, and
    `limit` is the most rows that the answer may have.
    """
    batches = iter_intersections_by_pair(
        source,
        against,
        kinds,
        same,
        numbers,
        workers,
        self_only=self_only,
        through=through,
        sphere=sphere,
        plane=plane,
        limit=limit,
        progress=progress,
    )
    return IntersectionsByPair._join([batches.empty, *batches])


def iter_intersections_by_pair(
    source: Any,
    against: Any = None,
    kinds: str | Iterable[str] | None = None,
    same: Same | None = None,
    numbers: Reading | None = None,
    workers: int | Executor = 1,
    *,
    self_only: bool = False,
    through: bool = False,
    sphere: bool = False,
    plane: bool = False,
    limit: int | None = None,
    progress: Progress | None = None,
) -> Batches[IntersectionsByPair]:
    """As `intersections_by_pair`, in batches that follow one another in order. None is empty."""
    query = Query(
        kinds=kinds,
        same=same,
        numbers=numbers,
        workers=workers,
        self_only=self_only,
        through=through,
        sphere=sphere,
        plane=plane,
        has_sphere=True,
        moves_answer=True,
        limit=limit,
        progress=progress,
    )
    check_workers(workers)
    question = ask(build_scene(source, against, query), query)
    result = partial(IntersectionsByPair, Measures(question.scene))
    nothing = result(NO_RESULTS, np.empty(0, np.int8))
    return Batches(lambda: starmap(result, _rows(question)), nothing)


def _rows(question: Question) -> Iterator[tuple[Columns, Values]]:
    kinds = frozenset(found for kind in question.kinds for found in _FOUND_IN[kind])
    # The user's limit counts rows. The sweep may list more segments than that, up to its own.
    limit = question.options.limit
    options = replace(question.options, through=False, limit=limit and max(limit, LIMIT))
    results = Question(question.scene, kinds, options).batches()
    rows = PairRows(question)
    for found in results if question.scene.sphere else _whole_points(results):
        yield from rows.of(found)


def _whole_points(batches: Iterable[Columns]) -> Iterator[Columns]:
    """The same results, cut anew so that all those at one point are in one batch."""
    held = NO_RESULTS
    for batch in batches:
        found = Columns.join([held, batch])
        last_point = np.flatnonzero(changes(*found.points.T))[-1]
        done, rest = np.split(np.arange(len(found)), [last_point])
        held = found.take(rest)
        yield found.take(done)
    yield held
