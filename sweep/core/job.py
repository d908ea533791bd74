"""What one sweep is asked to do, and what it answers. Both are plain data, for any worker."""

import math
from dataclasses import dataclass

from sweep.model.arrays import Floats, Ints
from sweep.model.columns import Columns


@dataclass(frozen=True)
class Job:
    coordinates: Floats  # (n, 4)
    following: Ints  # the row whose tail is joined to each one's head, or -1
    decimal: bool
    kinds: tuple[bool, ...] = (True, True, True, True)  # whether to report each of KINDS
    ids: Ints | None = None  # the rows' segment numbers, ascending, where they are only some
    second_layer: int | None = None  # its first segment number; only the two layers then meet
    groups: Ints | None = None  # natural numbers; each is swept on its own, in ascending order
    # The strip: the first group starts at x = left, and the last stops short of x = right.
    left: float = -math.inf
    right: float = math.inf

    def first_row_of_second_layer(self) -> int:
        """Or -1, if there are no layers."""
        if self.second_layer is None:
            return -1
        ids = self.ids
        return int(self.second_layer if ids is None else ids.searchsorted(self.second_layer))


@dataclass(frozen=True)
class Batch:
    """What a sweep found between two of its events. An overlap that runs on has no end yet."""

    columns: Columns
    # The ends of overlaps that began in an earlier batch, by their lowest segment number.
    inherited_ends: dict[int, list[float]]
