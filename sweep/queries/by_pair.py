"""One row for each pair of lines that meet.

Rows are counted before any is made, so a point on a thousand lines is refused at once if its half a
million rows are past the limit. Pairs that give no row are never listed.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import starmap
from typing import NamedTuple

import numpy as np

from sweep.engine.finding import exact_place
from sweep.engine.run import NO_RESULTS
from sweep.engine.stream import ROWS
from sweep.model.arrays import Bools, Floats, Ints, Lists, Values, changes, rank_points
from sweep.model.cells import Cells, Column
from sweep.model.columns import Columns
from sweep.model.errors import LIMIT, refuse_past
from sweep.model.features import M, Z
from sweep.model.kinds import CROSSING, ENDPOINT, KINDS, OVERLAP, SELF, TOUCH, Kind
from sweep.model.scene import Scene
from sweep.model.segments import Segments
from sweep.model.table import Table, claim_heading
from sweep.queries import through
from sweep.queries.find import Batches, OfFourKinds, in_batches, whole
from sweep.queries.interpolation import kept_at, values_at
from sweep.queries.measures import Measures
from sweep.queries.meeting_pairs import Pairing
from sweep.queries.query import Question
from sweep.queries.through import NO_ARM, Passages

_NO_END = -1
_NO_ROWS = NO_RESULTS, np.empty(0, np.int8)


class _Rows(NamedTuple):
    """Kept small, since all the rows at one point are held at once to be sorted."""

    results: Values  # the result at whose point each row is
    ends: Values  # the rank of an overlap's larger end among such ends, or _NO_END
    a: Values
    b: Values
    kinds: Values
    directions: Values

    @staticmethod
    def of(*columns: Values | int) -> "_Rows":
        types = np.int32, np.int32, np.int32, np.int32, np.uint8, np.int8
        return _Rows(*map(np.ndarray.astype, np.broadcast_arrays(*columns), types))

    def take(self, rows: Values) -> "_Rows":
        return _Rows(*(column[rows] for column in self))


class PairRows:
    """Turns the batches of one sweep into rows, and holds them all to the question's limit."""

    def __init__(self, question: Question) -> None:
        self._question = question
        self._scene = question.scene
        self._count = 0

    def of(self, found: Columns) -> Iterator[tuple[Columns, Values]]:
        """Batches of rows, each with two segments as its members, and the rows' directions.

        `found` is in sweep order, and no other batch has a result at one of its points.
        """
        if self._question.options.through:
            found = found.take(np.flatnonzero(through.passes_through(self._scene, found)))
        if self._scene.sphere:
            found = _with_overlaps_reversed(found)
        overlaps, ends = self._overlaps(found)
        rows = _joined([overlaps, *self._points(found)])
        # Each sort key packs two 32-bit numbers: the point and the overlap's end, then a and b.
        places = _place_ranks(self._scene, found)[rows.results] << 32 | rows.ends + 1
        order = np.lexsort((rows.a.astype(np.int64) << 32 | rows.b, places))
        del places
        ends = np.vstack([ends, (np.nan, np.nan)])  # the last is that of _NO_END
        for start in range(0, len(order), ROWS):
            some = rows.take(order[start : start + ROWS])
            ids = np.column_stack([some.a, some.b]).astype(np.int64).ravel()
            members = Lists(ids, np.arange(0, len(ids) + 1, 2))
            at_vertex = found.at_vertex[some.results]
            points = found.points.take(some.results, axis=0)
            yield Columns(some.kinds, at_vertex, points, ends[some.ends], members), some.directions

    def _points(self, found: Columns) -> Iterator[_Rows]:
        """The rows of passages that meet at a point.

        Two passages give no row if they only run along each other. Where one has the point inside,
        that is when all their arms lie on one line. Where both have a vertex there, it is when all
        lie on one ray. Only passages with different keys are paired, so the key is that line or
        ray. A passage that bends has a key that no other has.
        """
        results = np.flatnonzero(found.kinds != OVERLAP)
        passages = through.passages_at(self._scene, found.take(results))
        half_turn, inside, ids = passages.half_turn, passages.inside, passages.segments
        low = np.minimum(passages.behind, passages.ahead)
        high = np.maximum(passages.behind, passages.ahead)
        low = np.where(low == NO_ARM, high, low)
        own = 2 * half_turn + np.arange(len(passages))
        lines = np.where((high != NO_ARM) & ((high - low) % half_turn == 0), low % half_turn, own)
        rays = np.where((high != NO_ARM) & (high == low), low, own)

        only_through, scene = self._question.options.through, self._scene
        at_vertex = ~inside
        if only_through and scene.second_layer is None:
            at_vertex &= passages.have_two_sides
        pairings = [
            (kind, pairing)
            for kind, keys, ones, others in (
                (CROSSING, lines, inside, None),
                (TOUCH, lines, inside, at_vertex),
                (ENDPOINT, rays, at_vertex, None),
            )
            for pairing in self._pairings(kind, ids, passages.rows, keys, ones, others)
        ]
        sifted = only_through or self._question.has_curves
        if not sifted:
            self._add(sum(len(pairing) for _, pairing in pairings))
        points, smooth = found.points[results], through.is_smooth(scene, passages)
        for kind, pairing in pairings:
            for one, other in pairing.chunks():
                a, b = np.minimum(one, other), np.maximum(one, other)
                directions = passages.directions(scene, points, a, b)
                kinds = np.where(smooth[a] & smooth[b] & (directions != 0), CROSSING, kind)
                at = results[passages.rows[a]]
                rows = _Rows.of(at, _NO_END, ids[a], ids[b], kinds, directions)
                if sifted:
                    wanted = self._is_chosen(rows)
                    if only_through:
                        wanted &= (directions != 0) | _pass_by_their_ends(scene, passages, a, b)
                    rows = rows.take(wanted)
                    self._add(len(rows.a))
                yield rows

    def _is_chosen(self, rows: _Rows) -> Bools:
        chosen: Bools = np.array([kind in self._question.chosen for kind in KINDS])[rows.kinds]
        if SELF in self._question.chosen:
            chosen |= self._scene.segments.paths[rows.a] == self._scene.segments.paths[rows.b]
        return chosen

    def _overlaps(self, found: Columns) -> tuple[_Rows, Floats]:
        """The rows, and the points that their `ends` stand for.

        What two segments share may run through many results. It starts where the later of the two
        does, so a result pairs only the segments of which at least one starts at its point.
        """
        results = np.flatnonzero(found.kinds == OVERLAP)
        members = found.members.take(results)
        ids, at = members.values, results[members.rows]
        # Complex numbers sort by x and then y, so each segment then runs with the sweep.
        lines = np.sort(through.ends_of(self._scene, ids).view(complex)).view(float)
        points = found.points[at]
        starts = (lines[:, :2] == points).all(axis=1) | (lines[:, 2:] == points).all(axis=1)
        keys, everything = np.where(starts, np.arange(len(ids)) + 1, 0), np.ones_like(starts)
        pairings = self._pairings(OVERLAP, ids, members.rows, keys, everything, None)
        self._add(sum(map(len, pairings)) // (2 if self._scene.sphere else 1))
        ends, sample = rank_points(lines[:, 2], lines[:, 3])
        parts = []
        for pairing in pairings:
            for one, other in pairing.chunks():
                a, b = ids[np.minimum(one, other)], ids[np.maximum(one, other)]
                end = np.minimum(ends[one], ends[other])
                parts.append(_Rows.of(at[one], end, a, b, OVERLAP, 0))
        if self._scene.sphere:
            return _from_both_ends(_joined(parts), found)
        return _joined(parts), lines[sample, 2:]

    def _pairings(
        self, kind: int, ids: Ints, results: Ints, keys: Ints, ones: Bools, others: Bools | None
    ) -> list[Pairing]:
        """Within each result, just the pairs that were asked for."""
        scene, groups = self._scene, results
        may_be_crossing = self._question.has_curves and KINDS[CROSSING] in self._question.chosen
        if KINDS[kind] not in self._question.chosen and not (may_be_crossing and kind != OVERLAP):
            if SELF not in self._question.chosen:
                return []
            groups = np.cumsum(changes(results, scene.segments.paths[ids]))
        if scene.second_layer is None:
            return [Pairing(groups, keys, ones, others)]
        first = ids < scene.second_layer
        sides = [(ones, ones)] if others is None else [(ones, others), (others, ones)]
        return [Pairing(groups, keys, a & first, b & ~first) for a, b in sides]

    def _add(self, count: int) -> None:
        self._count += count
        refuse_past(self._question.options.limit, self._count, "pairs")


def _pass_by_their_ends(scene: Scene, passages: Passages, a: Ints, b: Ints) -> Bools:
    """Whether each pair is part of two layers passing through each other, though a path ends there.

    A network is split at its junctions, so the paths of one layer that end at a point count as one.
    """
    passing = np.zeros(len(a), np.bool_)
    if scene.second_layer is None or not len(a):
        return passing
    in_first, ends = passages.segments < scene.second_layer, ~passages.have_two_sides
    ends &= passages.behind != passages.ahead
    for a_ends, b_ends in (True, True), (True, False), (False, True):
        alike = passages.take(ends == np.where(in_first, a_ends, b_ends))
        at_point = through.alternate(scene, alike, passages.rows[-1] + 1)
        passing |= (ends[a] == a_ends) & (ends[b] == b_ends) & at_point[passages.rows[a]]
    return passing


def _joined(parts: list[_Rows]) -> _Rows:
    nothing = _Rows.of(np.empty(0), 0, 0, 0, 0, 0)
    return _Rows(*map(np.concatenate, zip(nothing, *parts, strict=True)))


def _place_ranks(scene: Scene, found: Columns) -> Ints:
    """Number the results' distinct exact points in sweep order."""
    if scene.sphere:
        return rank_points(*found.points.T)[0].astype(np.int64)
    new = changes(*found.points.T)
    rounded = ~(found.at_vertex & np.roll(found.at_vertex, 1))
    for row in np.flatnonzero(~new & rounded).tolist():
        new[row] = exact_place(scene, found, row) != exact_place(scene, found, row - 1)
    return np.cumsum(new)


def _with_overlaps_reversed(found: Columns) -> Columns:
    """List each overlap at its other end too.

    Along an arc, longitude need not grow, as it may pass the date line or a pole. So the stretch
    that two arcs share is found from both of its ends, and `_from_both_ends` puts them together.
    """
    overlaps = found.take(np.flatnonzero(found.kinds == OVERLAP))
    return Columns.join([found, replace(overlaps, points=overlaps.ends, ends=overlaps.points)])


def _from_both_ends(rows: _Rows, found: Columns) -> tuple[_Rows, Floats]:
    ranks, sample = rank_points(*found.points.T)
    rows = rows.take(np.lexsort((ranks[rows.results], rows.b, rows.a)))
    first = changes(rows.a, rows.b)
    ends = ranks[rows.results[np.roll(first, -1)]]
    return rows.take(first)._replace(ends=ends), found.points[sample]


class IntersectionsByPair(OfFourKinds):
    """The rows of `sweep find --by-pair`, for `columns`, `to_pandas` or `sweep.write`."""

    _name, _title = "pairs", "Intersections by pair"

    def __init__(self, _measures: Measures, _columns: Columns, _directions: Values) -> None:
        self._measures, self._scene, self._directions = _measures, _measures.scene, _directions
        self._columns = _columns  # each row has two members, a and b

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
        points, ids = self._columns.points, self._ids()
        angles = self._measures.angles(ids[0], ids[1], points)
        angles[self._columns.kinds == OVERLAP] = 0
        directions = np.array([None, "left", "right"])[self._directions]  # 0, LEFT and RIGHT
        columns, shapes, marks = self._places(exact)
        features = [(layer, layer.features_at(own)) for layer, own in self._layers()]
        columns["a"], columns["b"] = starmap(Segments.labels_at, features)
        columns |= _sides("segment", ids)
        columns |= _sides("along", [self._measures.along(side, points) for side in ids])
        columns |= {"angle": angles, "direction": Column(directions, self._directions == 0)}
        columns |= _sides("row", starmap(Segments.rows_of, features))
        kept: dict[str, str] = {}
        columns |= self._values_at_points(keep, kept)
        table = self._tabulate(columns, shapes, marks, self._features()[0], (), exact)
        return replace(table, kept=kept)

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
        sides = list(zip("ab", self._layers(), ids, t, strict=True))
        used = {"segment", "along", "row", *fixed}
        for name in dict.fromkeys(keep):
            # A table's column z is its Z, and so is there already.
            is_constant = segments.has_attribute(name) and not segments.has_vertex_column(name)
            if name.casefold() in fixed and not is_constant:
                continue
            heading = claim_heading(name, used)
            # A side has the type of its own layer, or if that lacks the attribute, of the other.
            for side, (layer, own), everywhere, at in sides:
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


@whole
def intersections_by_pair(question: Question) -> IntersectionsByPair:
    """One row for each time that two paths meet, with what each of them has at that point.

    The arguments are those of `intersections`. But `kinds` goes by each pair's own kind, and
    `limit` is the most rows that the answer may have.
    """
    columns, directions = zip(_NO_ROWS, *_rows(question), strict=True)
    measures = Measures(question.scene)
    return IntersectionsByPair(measures, Columns.join(columns), np.concatenate(directions))


@in_batches
def iter_intersections_by_pair(question: Question) -> Batches[IntersectionsByPair]:
    """As `intersections_by_pair`, in batches that follow one another in order. None is empty."""
    result = partial(IntersectionsByPair, Measures(question.scene))
    return Batches(lambda: starmap(result, _rows(question)), result(*_NO_ROWS))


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
