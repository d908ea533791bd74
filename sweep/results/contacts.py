"""Where paths first meet walls."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from sweep.model.arrays import Lists
from sweep.model.kinds import Case
from sweep.model.numbers import ExactPoint, Point, rounded
from sweep.model.segments import Segments, catalog_of
from sweep.model.table import Column, Table
from sweep.results.records import Records
from sweep.results.tables import coordinate_columns, make_table


@dataclass(frozen=True)
class Contact:
    """Where a path first meets a wall. Paths and walls are each numbered in their own input."""

    path: int
    """The position of the path's feature."""
    segment: int
    wall: int
    """The position of the wall's feature."""
    wall_segment: int
    case: Case
    exact_point: ExactPoint
    t: Fraction
    """How far along `segment` the point is, from 0 to 1."""
    distance: float
    """The length of the path up to the point."""

    @property
    def point(self) -> Point:
        return rounded(self.exact_point)


class Contacts(Records[Contact]):
    """One `Contact` for each path that has one, in the order of the paths."""

    def __init__(self, _records: list[Contact], _segments: Segments, _first_path: int) -> None:
        super().__init__(_records, _segments)
        self._first_path = _first_path  # its segment in _segments, where the walls come first

    def _table(self, keep: Sequence[str] = (), exact: bool = False) -> Table:
        segments = self._segments
        numbers = np.array([(c.segment, c.wall_segment) for c in self], np.int64).reshape(-1, 2)
        features = segments.features[numbers + np.array([self._first_path, 0])]
        points = np.array([c.point for c in self]).reshape(-1, 2)
        # Each column names its own input, so one file a side needs no file names.
        labels = np.concatenate(
            [source.labels.astype(object) for source in catalog_of(segments).sources]
        )
        if len(catalog_of(segments).sources) > 2:
            labels = catalog_of(segments).labels
        columns: dict[str, Column] = {
            **coordinate_columns(points, [[c.exact_point] for c in self] if exact else None),
            "path": labels[features[:, 0]],
            "wall": labels[features[:, 1]],
            "case": np.array([c.case.name for c in self], object),
            "segment": numbers[:, 0],
            "wall_segment": numbers[:, 1],
            "t": np.array([str(c.t) for c in self], object)
            if exact
            else np.array([float(c.t) for c in self]),
            "distance": np.array([c.distance for c in self]),
        }
        rows = np.arange(len(self) + 1)
        shapes, owners = Lists(points, rows), Lists(features.ravel(), 2 * rows)
        return make_table("contacts", columns, shapes, "contact", owners, segments, keep, exact)
