"""What the sweep has found since it last paused, as flat lists."""

import struct
from typing import Any, Final, final

import numpy as np

from sweep.model.arrays import Floats, Ints, Lists, Values, offsets_of
from sweep.model.columns import Columns

NOTHING: Final = -1
CROSSING: Final = 0  # these four are positions in model.kinds.KINDS
TOUCH: Final = 1
ENDPOINT: Final = 2
OVERLAP: Final = 3
SIGHTING: Final = 4  # see lookout.py
OFF_VERTEX: Final = 8  # a crossing where no segment has an end


def inherited_key(lowest_number: int) -> int:
    """The key of an overlap that began left of the strip; any other's key is its row."""
    return -2 - lowest_number


@final
class Findings:
    """An overlap gets its row where it starts, to keep sweep order. Its end follows later."""

    def __init__(self, first_row: int) -> None:
        self.next_row = first_row
        self.numbers: list[int] = []
        self._kinds: list[int] = []
        self._counts: list[int] = []
        self._points: list[float] = []
        self._ended: list[int] = []
        self._ends: list[float] = []
        self._listed = 0

    def add(self, kind: int, x: float, y: float) -> int:
        """Make a row of the segment numbers appended since the last one, and return its key."""
        self._kinds.append(kind)
        self._points.append(x)
        self._points.append(y)
        self._counts.append(len(self.numbers) - self._listed)
        self._listed = len(self.numbers)
        self.next_row += 1
        return self.next_row - 1

    @property
    def listed(self) -> int:
        """How many segment numbers the rows hold in all."""
        return self._listed

    def end_overlap(self, key: int, x: float, y: float) -> None:
        self._ended.append(key)
        self._ends.append(x)
        self._ends.append(y)

    def columns(self) -> Columns:
        kinds = np.frombuffer(bytes(self._kinds), np.uint8)
        points = _array(self._points, "d").reshape(-1, 2)
        counts = _array(self._counts, "q")
        numbers = _array(self.numbers, "q")
        # One sort puts every row's numbers in order: each row is lifted above the one before.
        lift = np.repeat(np.arange(len(counts)) * (numbers.max(initial=0) + 1), counts)
        members = Lists(np.sort(numbers + lift, kind="stable") - lift, offsets_of(counts))
        ends = np.full_like(points, np.nan)
        return Columns(kinds % OFF_VERTEX, kinds != OFF_VERTEX, points, ends, members)

    def overlap_ends(self) -> tuple[Ints, Floats]:
        return _array(self._ended, "q"), _array(self._ends, "d").reshape(-1, 2)


def _array(items: list[Any], code: str) -> Values:
    """struct converts a list three times as fast as NumPy does."""
    return np.frombuffer(struct.pack(f"{len(items)}{code}", *items), code)
