"""What a check finds: the kinds of fault, and the results for lines and for areas."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, TypeAlias

import numpy as np

from sweep.model.arrays import Lists, Values, offsets_of
from sweep.model.cells import Cells, Column
from sweep.model.columns import Columns
from sweep.model.features import HOLE, LINE, SHELL, Geometries
from sweep.model.kinds import ENDPOINT, KINDS, SELF
from sweep.model.messages import those_found
from sweep.model.numbers import ExactPoint, Point
from sweep.model.scene import Scene
from sweep.model.table import Multipart, Table
from sweep.queries.find import Intersection, Intersections, features_in_words
from sweep.queries.report import Records, coordinate_columns


class FaultKind(StrEnum):
    UNJOINED = "unjoined"  # ways have a vertex at one point, but share no node there
    NEAR = "near"  # a loose end almost meets a line
    DANGLE = "dangle"  # a dead end


UNJOINED, NEAR, DANGLE = FaultKind
LINE_KINDS = (*KINDS, SELF, *FaultKind)  # those that may be forbidden
CODES = (*KINDS, *FaultKind)  # the columns of faults hold a kind as its position here
AREA_KINDS = INVALID, AREA_OVERLAP, UNMATCHED, GAP = "invalid", "area_overlap", "unmatched", "gap"

_NOUNS: dict[str, str] = {UNJOINED: "unjoined point", NEAR: "near miss"}
_NOUNS |= {INVALID: "invalid feature", AREA_OVERLAP: "area overlap", UNMATCHED: "unmatched point"}

Outline: TypeAlias = tuple[tuple[Point, ...], ...]  # a polygon's closed rings, the shell first
_Trace: TypeAlias = Callable[[set[Any]], dict[Any, list[Outline]]]  # from pairs to their overlaps


class Fault(Intersection):
    """It may be of a `FaultKind` too. A near miss runs from the loose end to the nearest point."""

    __slots__ = ("_nearest",)
    _nearest: ExactPoint | None

    @property
    def exact_end(self) -> ExactPoint | None:
        return self._nearest or super().exact_end

    def _who(self) -> str:
        return features_in_words(self.labels) if str(self.kind) == DANGLE else super()._who()


class Faults(Intersections):
    """The base class sees a `Fault` as an endpoint, and this class gives it its own kind."""

    _title = "Faults"
    accepted = gone = 0  # the faults that a baseline accepts, and its places that have none now

    def __init__(
        self,
        _scene: Scene,
        _columns: Columns,
        _limit: int | None,
        _checked: Collection[str],
        _nearest: dict[Point, ExactPoint],  # by loose end
    ) -> None:
        plain = np.where(_columns.kinds < len(KINDS), _columns.kinds, ENDPOINT)
        super().__init__(_scene, replace(_columns, kinds=plain), _limit)
        self._faults, self._checked, self._nearest = _columns, _checked, _nearest

    def _at(self, rows: range) -> Iterator[Intersection]:
        for fault in Fault._each(self._scene, self._faults, rows, CODES):
            fault._nearest = self._nearest[fault.point] if str(fault.kind) == NEAR else None
            yield fault

    def counts(self) -> dict[Any, int]:
        """How many there are of the four kinds, and of each other kind that was looked for."""
        counts = np.bincount(self._faults.kinds, minlength=len(CODES)).tolist()
        every = zip(CODES, counts, strict=True)
        return {kind: count for kind, count in every if kind in KINDS or kind in self._checked}

    def _summary(self) -> str:
        return _in_words(self.counts())

    def _marks(self) -> Values:
        return np.array([kind.value for kind in CODES], object).take(self._faults.kinds)


@dataclass(frozen=True, slots=True)
class PolygonFault:
    """An invalid feature, an overlap of two, a vertex in another feature's edge, or a gap."""

    kind: str
    point: Point
    """Where the fault is, correctly rounded. Of an area, it is the first point in sweep order."""
    exact_point: ExactPoint = field(repr=False)
    features: tuple[int, ...]
    """The positions of the features in the input, ascending."""
    labels: tuple[str, ...] = field(repr=False)
    reason: str | None = None
    """Why a feature is invalid."""
    area: float | None = None
    """Of an overlap or a gap; in square metres for a map in degrees."""
    outline: Outline = field(default=(), repr=False)
    """A gap's closed rings: its shell, and then its holes."""
    # These differ from `features` where a geometry collection has several polygons.
    _polygons: tuple[int, ...] = field(default=(), repr=False, compare=False)

    def __str__(self) -> str:
        """The kind, the place and the features, in words."""
        who = features_in_words(self.labels)
        detail = self.reason if self.area is None else f"area {self.area:.10g}"
        return f"{self.kind} at {self.point}, {who}" + (f": {detail}" if detail else "")


class PolygonFaults(Records[PolygonFault]):
    """Every `PolygonFault`, by x and then y."""

    _name, _title = "polygon_faults", "Polygon faults"
    accepted = gone = 0  # as of `Faults`

    def __init__(self, _records: list[PolygonFault], _scene: Scene, _trace: _Trace) -> None:
        super().__init__(_records, _scene)
        self._trace = _trace

    def counts(self) -> dict[str, int]:
        """How many there are of each kind."""
        found = Counter(fault.kind for fault in self)
        return {kind: found[kind] for kind in AREA_KINDS}

    def _summary(self) -> str:
        return _in_words(self.counts())

    def _table(self, keep: Sequence[str] = (), exact: bool = False) -> Table:
        segments = self._scene.segments
        places = np.full((len(self), 4), np.nan)
        places[:, :2] = np.array([fault.point for fault in self]).reshape(-1, 2)
        exact_rows = [(fault.exact_point, None) for fault in self] if exact else None
        features = lists_of([fault.features for fault in self])
        labels = Lists(segments.labels_at(features.values), features.offsets)
        kinds = np.array([fault.kind for fault in self], object)
        columns: dict[str, Cells] = {
            "kind": kinds,
            **coordinate_columns(places, exact_rows),
            "features": Column.of_lists(labels, "|"),
            "reason": np.array([fault.reason for fault in self], object),
            "area": np.array([fault.area for fault in self], np.float64),
        }
        table = self._tabulate(columns, self._shapes(traced=False), kinds, features, keep, exact)
        # Tracing the overlaps takes time, so it waits for an output that has geometry.
        return replace(table, areas=lambda: self._shapes(traced=True))

    def _shapes(self, traced: bool) -> Multipart:
        """Gaps, and overlaps if they are traced, are polygons. Any other fault is a point."""
        pairs = {fault._polygons for fault in self if fault.kind == AREA_OVERLAP and traced}
        overlaps = self._trace(pairs) if pairs else {}
        paths, owners, roles = [], [], []
        for row, fault in enumerate(self):
            is_traced = traced and fault.kind == AREA_OVERLAP
            for outline in overlaps[fault._polygons] if is_traced else [fault.outline]:
                for position, path in enumerate(outline or [(fault.point,)]):
                    paths.append(path)
                    owners.append(row)
                    roles.append(LINE if not outline else HOLE if position else SHELL)
        vertices = np.array([point for path in paths for point in path]).reshape(-1, 2)
        counts = np.array(list(map(len, paths)), np.int64)
        shapes = Geometries(vertices, counts, np.array(owners, np.int64), np.array(roles, np.uint8))
        return Multipart.of(shapes, len(self))


def _in_words(counts: dict[Any, int]) -> str:
    """As in "1 invalid feature, 2 gaps"."""
    return those_found((_NOUNS.get(kind, kind), count) for kind, count in counts.items())


def lists_of(rows: Sequence[Sequence[int]]) -> Lists:
    values = np.array([value for row in rows for value in row], np.int64)
    return Lists(values, offsets_of(np.array(list(map(len, rows)), np.int64)))
