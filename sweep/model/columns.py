"""Intersections as NumPy columns."""

from collections.abc import Sequence

import numpy as np

from sweep.model.arrays import Bools, Floats, Ints, Lists, Values, offsets_of, record


@record
class Columns:
    kinds: Values  # positions in KINDS
    at_vertex: Bools  # the point is a vertex of the input, so its floats stand for it exactly
    points: Floats  # (k, 2), correctly rounded
    ends: Floats  # (k, 2), NaN but for overlaps, which always end at a vertex
    members: Lists  # ascending segment numbers

    @staticmethod
    def at_vertices(kind: int, points: Floats, members: Lists) -> "Columns":
        kinds, at_vertex = np.full(len(points), kind, np.uint8), np.ones(len(points), np.bool_)
        return Columns(kinds, at_vertex, points, np.full_like(points, np.nan), members)

    def __len__(self) -> int:
        return len(self.kinds)

    def take(self, rows: Ints) -> "Columns":
        return Columns(
            self.kinds[rows],
            self.at_vertex[rows],
            self.points.take(rows, axis=0),
            self.ends.take(rows, axis=0),
            self.members.take(rows),
        )

    @staticmethod
    def join(parts: Sequence["Columns"]) -> "Columns":
        if len(parts) == 1:
            return parts[0]
        return Columns(
            np.concatenate([part.kinds for part in parts]),
            np.concatenate([part.at_vertex for part in parts]),
            np.concatenate([part.points for part in parts]),
            np.concatenate([part.ends for part in parts]),
            Lists(
                np.concatenate([part.members.values for part in parts]),
                offsets_of(np.concatenate([part.members.counts for part in parts])),
            ),
        )
