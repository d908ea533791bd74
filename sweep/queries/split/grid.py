"""The grid that `split` rounds to, and the places on it. Cell k holds [k − ½, k + ½) sizes."""

import math
import sys
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np

from sweep.geometry.exact import crossing_of
from sweep.geometry.predicates import ratio
from sweep.model.arrays import Bools, Floats, Ints, rank_points
from sweep.model.columns import Columns
from sweep.model.errors import InputError
from sweep.model.numbers import Reading, exact
from sweep.model.scene import Scene
from sweep.queries.groups import groups_at

_DIGITS = 14  # a float holds any 15, so the grid stays well clear of its last bits
_BASE = {"decimal": 10, "binary": 2}
_LOWEST_POWER = {"decimal": -307, "binary": -1074}
_MOST_UNITS = {"decimal": 10**15, "binary": 2**53}


@dataclass(frozen=True)
class Grid:
    """Its size is units · base**power, in the base of the reading."""

    units: int
    power: int
    numbers: Reading

    @property
    def size(self) -> Fraction:
        return self.units * Fraction(_BASE[self.numbers]) ** self.power

    def cell(self, numerator: int, denominator: int, size: tuple[int, int]) -> int:
        return (2 * numerator * size[1] + denominator * size[0]) // (2 * denominator * size[0])

    def guess_cells(self, values: Floats) -> tuple[Ints, Bools]:
        """The cell of each number that rounds to these floats, and where that is not certain."""
        steps = values / float(self.size)
        cells = np.rint(steps)
        # The value, the size and the quotient are each rounded once: 4u covers the three.
        # A subnormal value is off by 2**-1075 instead, which is less than u of a normal size.
        error = (np.abs(steps) + 1) * 2.0**-51 if self.size >= sys.float_info.min else 1.0
        return cells.astype(np.int64), np.abs(steps - cells) >= 0.5 - error

    def cells(self, values: Floats) -> Ints:
        """The cell of each input coordinate."""
        cells, unsure = self.guess_cells(values)
        decimal, size = self.numbers == "decimal", self.size.as_integer_ratio()
        distinct, which = np.unique(values[unsure], return_inverse=True)
        settled = [self.cell(*ratio(value, decimal), size) for value in distinct.tolist()]
        cells[unsure] = np.array(settled, np.int64)[which]
        return cells

    def centres(self, cells: Ints) -> Floats:
        """The floats that stand for these cells' centres."""
        units: Floats = cells.astype(np.float64) * self.units
        if self.numbers == "binary":
            return units * 2.0**self.power
        if abs(self.power) <= 22:  # the power of ten is exact, so there is just one rounding
            return units * 10.0**self.power if self.power >= 0 else units / 10.0**-self.power
        texts = (f"{value:.0f}e{self.power}" for value in units.ravel().tolist())
        return np.fromiter(map(float, texts), float).reshape(cells.shape)


def largest_in(scene: Scene) -> float:
    return float(np.abs(scene.segments.coordinates).max(initial=0))


def choose_grid(size: Fraction | None, largest: float, numbers: Reading) -> Grid:
    """The grid of this size, or the default one, for coordinates up to ±largest."""
    reach = exact(largest, numbers)
    finest = _default(reach, numbers)
    grid = finest if size is None else _of_size(size, numbers)
    if grid is None or not _holds(grid, reach):
        if not _holds(finest, reach):
            way_out = "scale the input down"
        else:
            way_out = f"choose a power of {_BASE[numbers]} from {float(finest.size)} up"
            if numbers == "binary":
                way_out += ", or use the decimal reading"
        asked = float(finest.size if size is None else size)
        raise InputError(
            f"the {numbers} reading cannot hold the points of a grid of {asked} out to {largest}; "
            f"{way_out}"
        )
    return grid


def _default(reach: Fraction, numbers: Reading) -> Grid:
    digits = Decimal(float(reach)).adjusted() + 1
    power = digits + (reach >= Fraction(10) ** digits) - _DIGITS
    if numbers == "binary":
        power = (10**power).bit_length() - 1 if power >= 0 else -((10**-power).bit_length())
    return Grid(1, max(power, _LOWEST_POWER[numbers]), numbers)


def _of_size(size: Fraction, numbers: Reading) -> Grid | None:
    if size == 0:
        raise InputError("grid must be greater than zero")
    base, power = _BASE[numbers], _LOWEST_POWER[numbers]
    units, rest = divmod(size, Fraction(base) ** power)
    if rest:
        return None
    while units % base == 0:
        units, power = units // base, power + 1
    return Grid(units, power, numbers)


def _holds(grid: Grid, reach: Fraction) -> bool:
    cells = math.floor(reach / grid.size + Fraction(1, 2))
    farthest = cells * grid.size
    whole = grid.power >= 0 and farthest <= 2**53
    few_digits = max(cells, 1) * grid.units <= _MOST_UNITS[grid.numbers]
    return (whole or few_digits) and farthest <= sys.float_info.max


class Places:
    """A place is a number: the distinct vertices come first, in order of x and y, and then the
    cells that hold a vertex or a crossing. Each group has places of its own.
    """

    def __init__(self, scene: Scene, grid: Grid, crossings: Columns) -> None:
        rows, size = scene.segments.coordinates, len(scene.segments)
        # A path's inner vertex is ranked once, as the tail of the segment that follows.
        heads = scene.segments.following.copy()
        last = np.flatnonzero(heads < 0)
        heads[last] = size + np.arange(len(last))
        ends = np.concatenate([rows[:, :2], rows[last, 2:]])
        owners = np.concatenate([np.arange(size), last])
        vertex, sample = rank_points(ends[:, 0], ends[:, 1], groups_at(scene.groups, owners))
        vertices = ends.take(sample, axis=0)

        cells = np.concatenate([grid.cells(vertices), _crossing_cells(scene, grid, crossings)])
        members = crossings.members
        owners = np.concatenate([owners[sample], members.values[members.offsets[:-1]]])
        cell, sample = rank_points(cells[:, 0], cells[:, 1], groups_at(scene.groups, owners))
        cell = cell.astype(np.int64) + len(vertices)

        self.vertex_count = len(vertices)
        self.ends: Ints = np.column_stack([vertex[:size], vertex[heads]]).astype(np.int64)
        """The tail and head of each segment."""
        self.crossings: Ints = cell[len(vertices) :]
        """The cell of each crossing."""
        self.cell: Ints = np.concatenate(
            [cell[: len(vertices)], len(vertices) + np.arange(len(sample))]
        )
        """The cell of each place; a cell is its own."""
        self.cell_indices: Ints = np.concatenate(
            [cells[: len(vertices)], cells.take(sample, axis=0)]
        )
        """The column and row of that cell."""
        self.points: Floats = np.concatenate(
            [vertices, grid.centres(self.cell_indices[len(vertices) :])]
        )
        self.groups = groups_at(
            scene.groups, np.concatenate([owners[: len(vertices)], owners[sample]])
        )

    def __len__(self) -> int:
        return len(self.cell)

    def vertices_at(self, points: Floats, groups: Ints | None) -> Ints:
        """The places of these vertices."""
        count = self.vertex_count
        if self.groups is not None and groups is not None:
            x, y = np.concatenate([self.points[:count], points]).T
            ranks, _ = rank_points(x, y, np.concatenate([self.groups[:count], groups]))
            return ranks[count:].astype(np.int64)
        # Complex numbers sort by x and then y.
        known, asked = (
            np.ascontiguousarray(xy).view(complex)[:, 0] for xy in (self.points[:count], points)
        )
        return np.searchsorted(known, asked)

    def among(self, places: Ints) -> Bools:
        marked = np.zeros(len(self), np.bool_)
        marked[places] = True
        return marked


def _crossing_cells(scene: Scene, grid: Grid, crossings: Columns) -> Ints:
    cells, unsure = grid.guess_cells(crossings.points)
    size = grid.size.as_integer_ratio()
    for row in np.flatnonzero(unsure.any(axis=1)).tolist():
        point = crossing_of(scene, crossings.members[row].tolist())
        cells[row] = [grid.cell(value.numerator, value.denominator, size) for value in point]
    return cells
