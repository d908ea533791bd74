"""What a check finds: intersections, and two kinds of fault that only a check reports."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import Any

import numpy as np

from sweep.model.arrays import Ints
from sweep.model.columns import Columns
from sweep.model.kinds import ENDPOINT, KINDS
from sweep.model.messages import those_found
from sweep.model.numbers import ExactPoint, Point, rounded
from sweep.model.scene import Scene
from sweep.model.table import Table
from sweep.queries.intersections import Intersection, Intersections, each_intersection
from sweep.queries.report import caption_of, coordinate_columns


class FaultKind(StrEnum):
    UNJOINED = "unjoined"  # ways have a vertex at one point, but share no node there
    NEAR = "near"  # a loose end almost meets a line


# The columns of faults hold a kind as its position here.
FAULT_KINDS = (*KINDS, *FaultKind)
_NOUNS: dict[str, str] = {FaultKind.UNJOINED: "unjoined point", FaultKind.NEAR: "near miss"}


class Fault(Intersection):
    """One of a `FaultKind`. A near miss runs from the loose end to the nearest point."""

    __slots__ = ("_nearest",)

    def __init__(self, at: Intersection, kind: Any, nearest: ExactPoint | None) -> None:
        super().__init__(at._scene, kind, True, at.point, nearest and rounded(nearest), at.segments)
        self._nearest = nearest

    @property
    def exact_end(self) -> ExactPoint | None:
        return self._nearest

    def _selves(self) -> list[str]:
        return []


class Faults(Intersections):
    """The base class sees a `Fault` as an endpoint, and this class gives it its own kind."""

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
        self._codes, self._checked, self._nearest = _columns.kinds, _checked, _nearest

    def __iter__(self) -> Iterator[Intersection]:
        return self._at(np.arange(len(self)))

    def __getitem__(self, index: int | slice) -> Any:
        faults = list(self._at(np.array(range(len(self))[index], np.int64, ndmin=1)))
        return faults if isinstance(index, slice) else faults[0]

    def _at(self, rows: Ints) -> Iterator[Intersection]:
        plain = each_intersection(self._scene, self._columns.take(rows))
        for code, each in zip(self._codes[rows].tolist(), plain, strict=True):
            kind = FAULT_KINDS[code]
            nearest = self._nearest[each.point] if kind is FaultKind.NEAR else None
            yield Fault(each, kind, nearest) if isinstance(kind, FaultKind) else each

    def counts(self) -> dict[Any, int]:
        """How many there are of the four kinds, and of each other kind that was looked for."""
        counts = np.bincount(self._codes, minlength=len(FAULT_KINDS)).tolist()
        every = zip(FAULT_KINDS, counts, strict=True)
        return {kind: count for kind, count in every if kind in KINDS or kind in self._checked}

    def _table(self, keep: Sequence[str] = (), exact: bool = False) -> Table:
        table = super()._table(keep, exact)
        marks = np.array([kind.value for kind in FAULT_KINDS], object)[self._codes]
        caption = caption_of(self._scene, "Faults", summary_of(self) or "none")
        columns = table.columns | {"kind": marks}
        if exact and self._nearest:
            exact_rows = [(fault.exact_point, fault.exact_end) for fault in self]
            places = np.hstack([self._columns.points, self._columns.ends])
            columns |= coordinate_columns(places, exact_rows)
        return replace(table, columns=columns, marks=marks, caption=caption)


def summary_of(faults: Intersections) -> str:
    return those_found((_NOUNS.get(kind, kind), count) for kind, count in faults.counts().items())
