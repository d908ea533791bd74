"""Lines that have been cut where they meet."""

from collections.abc import Iterator, Sequence
from typing import overload

import numpy as np

from sweep.model.arrays import Floats, Ints, Lists
from sweep.model.segments import Segments, catalog_of
from sweep.model.table import Column, Table
from sweep.results.report import Report
from sweep.results.tables import make_table


class Pieces(Report):
    """Lines that meet only at their ends, or coincide. Each iterates as an (m, 2) array."""

    def __init__(
        self,
        _lines: Lists,
        _features: Ints,
        _segments: Segments,
        _grid: float,
        _doubled_length: float,
        _collapsed: int,
    ) -> None:
        _lines.values.flags.writeable = _features.flags.writeable = False
        self._lines = _lines
        self._segments = _segments
        self.features = _features
        """The position in the input of each piece's feature."""
        self.grid = _grid
        """The size of the cells that the points were rounded to."""
        self.doubled_length = _doubled_length
        """The length of the pieces that repeat an earlier one, whether or not they were merged."""
        self.collapsed = _collapsed
        """How many lines lay within one cell, and so left no piece."""

    def __len__(self) -> int:
        return len(self._lines)

    @overload
    def __getitem__(self, index: int) -> Floats: ...
    @overload
    def __getitem__(self, index: slice) -> list[Floats]: ...
    def __getitem__(self, index: int | slice) -> Floats | list[Floats]:
        if isinstance(index, slice):
            return [self._lines[row] for row in range(len(self))[index]]
        return self._lines[range(len(self))[index]]

    def __iter__(self) -> Iterator[Floats]:
        return map(self._lines.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return f"<Pieces: {len(self):,} on a grid of {self.grid}>"

    def _table(self, keep: Sequence[str] = (), exact: bool = False) -> Table:
        segments = self._segments
        columns: dict[str, Column] = {"feature": catalog_of(segments).labels[self.features]}
        owners = Lists(self.features, np.arange(len(self) + 1))
        keep = keep or catalog_of(segments).attribute_names
        # The pieces lie on the grid, so their floats are exact as they are.
        return make_table("pieces", columns, self._lines, "piece", owners, segments, keep, False)
