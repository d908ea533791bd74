"""What is wrong with a layer of polygons."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from sweep.model.arrays import Lists, offsets_of
from sweep.model.cells import Cells, Column
from sweep.model.features import HOLE, LINE, SHELL, Geometries
from sweep.model.messages import those_found
from sweep.model.numbers import ExactPoint, Point
from sweep.model.scene import Scene
from sweep.model.table import Multipart, Table
from sweep.queries.check.baseline import Comparison
from sweep.queries.report import Records, caption_of, coordinate_columns, make_table

POLYGON_KINDS = INVALID, AREA_OVERLAP, UNMATCHED, GAP = (
    "invalid",
    "area_overlap",
    "unmatched",
    "gap",
)

# The most features that the faults may list in all. Two million overlaps take about 2 GB.
POLYGON_LIMIT = 4_000_000

_NOUNS = "invalid feature", "area overlap", "unmatched point", "gap"
_NAMED = 6  # the most features that a fault names in words

Outline: TypeAlias = tuple[tuple[Point, ...], ...]  # a polygon's closed rings, the shell first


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

    def __str__(self) -> str:
        """The kind, the place and the features, in words."""
        names = [f'"{label}"' for label in self.labels[:_NAMED]]
        if len(self.labels) > _NAMED:
            names.append(f"{len(self.labels) - _NAMED:,} more")
        *others, last = names
        who = f"between features {', '.join(others)} and {last}" if others else f"in feature {last}"
        detail = self.reason if self.area is None else f"area {self.area:.10g}"
        return f"{self.kind} at {self.point}, {who}" + (f": {detail}" if detail else "")


class PolygonFaults(Records[PolygonFault]):
    """Every `PolygonFault`, by x and then y."""

    def __init__(
        self,
        _records: list[PolygonFault],
        _scene: Scene,
        _comparison: Comparison,
        _trace_overlaps: Callable[[], dict[int, list[Outline]]],  # their polygons, by position
    ) -> None:
        super().__init__(_records, _scene)
        self.accepted, self.gone = _comparison.accepted, _comparison.gone
        self._trace_overlaps = _trace_overlaps

    def counts(self) -> dict[str, int]:
        """How many there are of each kind."""
        found = Counter(fault.kind for fault in self)
        return {kind: found[kind] for kind in POLYGON_KINDS}

    def _summary(self) -> str:
        """As in "1 invalid feature, 2 gaps"."""
        return those_found(zip(_NOUNS, self.counts().values(), strict=True))

    def _table(self, keep: Sequence[str] = (), exact: bool = False) -> Table:
        segments = self._scene.segments
        places = np.full((len(self), 4), np.nan)
        places[:, :2] = np.array([fault.point for fault in self]).reshape(-1, 2)
        exact_rows = [(fault.exact_point, None) for fault in self] if exact else None
        features = Lists(
            np.array([feature for fault in self for feature in fault.features], np.int64),
            offsets_of(np.array([len(fault.features) for fault in self], np.int64)),
        )
        labels = Lists(segments.labels_at(features.values), features.offsets)
        kinds = np.array([fault.kind for fault in self], object)
        columns: dict[str, Cells] = {
            "kind": kinds,
            **coordinate_columns(places, exact_rows),
            "features": Column.of_lists(labels, "|"),
            "reason": np.array([fault.reason for fault in self], object),
            "area": np.array([fault.area for fault in self], np.float64),
        }
        caption = caption_of(self._scene, "Polygon faults", self._summary() or "no fault")
        shapes = self._shapes({})
        table = make_table(
            "polygon_faults", columns, shapes, kinds, features, segments, keep, exact, caption
        )
        return replace(table, areas=lambda: self._areas)

    @cached_property
    def _areas(self) -> Multipart:
        """Tracing the overlaps takes time, so it waits for an output that has geometry."""
        return self._shapes(self._trace_overlaps())

    def _shapes(self, overlaps: dict[int, list[Outline]]) -> Multipart:
        """Gaps and these overlaps are polygons, and any other fault is a point."""
        paths, owners, roles = [], [], []
        for row, fault in enumerate(self):
            for outline in overlaps.get(row, [fault.outline]):
                for position, path in enumerate(outline or [(fault.point,)]):
                    paths.append(path)
                    owners.append(row)
                    roles.append(LINE if not outline else HOLE if position else SHELL)
        vertices = np.array([point for path in paths for point in path]).reshape(-1, 2)
        counts = np.array(list(map(len, paths)), np.int64)
        shapes = Geometries(vertices, counts, np.array(owners, np.int64), np.array(roles, np.uint8))
        return Multipart.of(shapes, len(self))
