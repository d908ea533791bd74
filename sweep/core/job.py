"""What one sweep is asked to do. It is plain data, so that any worker can take it."""

import math
from dataclasses import dataclass

from sweep.model.arrays import Floats, Ints


@dataclass(frozen=True)
class Job:
    coordinates: Floats  # (n, 4)
    following: Ints  # the row that each is joined to at its head, or -1
    decimal: bool
    kinds: tuple[bool, ...] = (True, True, True, True)  # whether to report each of KINDS
    ids: Ints | None = None  # each row's segment number, where these are only some of the input
    second_layer: int | None = None  # its first segment number; only the two layers then meet
    groups: Ints | None = None  # each group is swept on its own, in ascending order
    # The strip: the first group starts at x = left, and the last stops short of x = right.
    left: float = -math.inf
    right: float = math.inf
