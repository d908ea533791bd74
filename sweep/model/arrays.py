"""Array types, and lists of varying length held as two flat arrays."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeAlias, TypeVar, dataclass_transform

import numpy as np
from numpy.typing import NDArray

from sweep.model.errors import InputError

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]
Values: TypeAlias = NDArray[Any]

_Class = TypeVar("_Class")
_MOST_POINTS = 2**31 - 1  # ranks have 32 bits


@dataclass_transform(frozen_default=True)
def record(cls: type[_Class]) -> type[_Class]:
    """A dataclass that only the type checker holds frozen, and that has no `==` of its own.

    It is several times as quick to define and to build, which a small run feels.
    """
    return dataclass(eq=False, repr=False)(cls)


def offsets_of(counts: Values) -> Ints:
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def ranges(starts: Ints, counts: Ints) -> Ints:
    """Every range(start, start + count), end to end."""
    offsets = offsets_of(counts)
    return np.repeat(starts - offsets[:-1], counts) + np.arange(offsets[-1])


def changes(*keys: Values) -> Bools:
    """True for the first item, and for each that differs in some key from the one before."""
    changed = np.zeros(len(keys[0]), np.bool_)
    changed[:1] = True
    for key in keys:
        changed[1:] |= key[1:] != key[:-1]
    return changed


def distinct_pairs(first: Ints, second: Ints) -> Ints:
    """The distinct pairs of two columns of natural numbers, as sorted rows."""
    base = int(second.max(initial=0)) + 1
    keys = np.sort(first * np.int64(base) + second)
    return np.column_stack(np.divmod(keys[changes(keys)], base))


def rank_points(x: Values, y: Values, groups: Ints | None = None) -> tuple[Values, Ints]:
    """Rank the distinct points by group, x and y. Returns two arrays.

    The first has each point's rank. The second has, for each rank, the row of one point with it.
    Only the points that share their x are sorted by y. That is several times as fast as np.lexsort.
    """
    if len(x) > _MOST_POINTS:
        raise InputError(f"one sweep holds at most {_MOST_POINTS:,} points; cut the input up")
    order = np.argsort(x)
    new = changes(x.take(order))
    tied = np.flatnonzero(~(new & np.roll(new, -1)))
    items, same_x = order.take(tied), np.cumsum(new.take(tied), dtype=np.int32)
    by_y = np.argsort(y.take(items))
    items = items.take(by_y.take(stable_order(same_x.take(by_y))))
    order[tied] = items
    new[tied] |= changes(y.take(items))
    ranks = np.empty(len(x), np.int32)
    ranks[order] = np.cumsum(new, dtype=np.int32) - 1
    if groups is not None:
        order = order[stable_order(groups[order])]
        new = changes(groups[order], ranks[order])
        ranks[order] = np.cumsum(new, dtype=np.int32) - 1
    return ranks, order[new]


def stable_order(keys: Values) -> Ints:
    """A stable argsort of keys below 2**31, by way of NumPy's much faster plain sort."""
    packed: Ints = np.left_shift(keys, 32, dtype=np.int64)
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= 0xFFFFFFFF
    return packed


@record
class Lists:
    """Row i is values[offsets[i]:offsets[i + 1]]."""

    values: Values
    offsets: Ints

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> Values:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    @property
    def counts(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def rows(self) -> Ints:
        """The row of each value."""
        return np.repeat(np.arange(len(self)), self.counts)

    def take(self, rows: Ints) -> "Lists":
        starts = self.offsets[rows]
        counts = self.offsets[rows + 1] - starts
        return Lists(self.values.take(ranges(starts, counts), axis=0), offsets_of(counts))

    def tolist(self) -> list[list[Any]]:
        values = self.values.tolist()
        return [values[start:stop] for start, stop in pairwise(self.offsets.tolist())]
