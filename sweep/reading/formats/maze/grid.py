"""The grid of walls that every style of maze gives, and the lines that it stands for."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sweep.model.arrays import Bools, Floats, Ints, Values
from sweep.model.features import Features, Source, TextGrid

MAX_BLOCKS = 50_000_000  # characters, numbers or pixels
TOO_LARGE = f"the maze spans over {MAX_BLOCKS:,} characters or pixels; list its walls as CSV"


class Grid(NamedTuple):
    """Blocks of wall and floor, from the top left.

    A maze of cells has posts at the even places, cells at the odd ones, and walls or gaps between
    them; two blocks are one unit. In a maze of tiles a wall may be anywhere, and a block is a unit.
    """

    solid: Bools
    rows: Ints  # where in the file each row of blocks lies, counted from 0
    columns: Ints
    has_cells: bool = False

    @staticmethod
    def of_walls(across: Bools, down: Bools, rows: Ints, columns: Ints) -> "Grid":
        """Post (r, c) is joined to (r, c + 1) by `across`, and to (r + 1, c) by `down`."""
        solid = np.zeros((2 * len(rows) - 1, 2 * len(columns) - 1), np.bool_)
        beside, above = np.pad(across, ((0, 0), (1, 1))), np.pad(down, ((1, 1), (0, 0)))
        solid[::2, 1::2], solid[1::2, ::2] = across, down
        solid[::2, ::2] = beside[:, :-1] | beside[:, 1:] | above[:-1] | above[1:]
        return Grid(solid, _with_middles(rows), _with_middles(columns), True)

    def at(self, rows: slice | Ints, columns: slice | Ints) -> "Grid":
        return Grid(self.solid[rows][:, columns], self.rows[rows], self.columns[columns])

    def fitted(self) -> "Grid | None":
        """Without its margin, with walls one block thick, and with the largest cells that fit."""
        if not self.solid.any():
            return None
        grid = self.at(*bounds(self.solid))
        grid = grid.at(np.s_[:: _thickness(grid.solid)], np.s_[:: _thickness(grid.solid.T)])
        if min(grid.solid.shape) < 3:
            return None
        rows, columns = _posts_and_middles(grid.solid), _posts_and_middles(grid.solid.T)
        if rows is None or columns is None:
            return grid
        return grid.at(rows, columns)._replace(has_cells=True)

    @property
    def is_frame(self) -> bool:
        """Whether there is no wall but the outer one."""
        return not self.solid[1:-1, 1:-1].any()

    @property
    def is_ruled(self) -> bool:
        """Whether every wall runs from side to side, as the rules of a table do."""
        lines = self.solid[::2, 1::2], self.solid[1::2, ::2].T
        return self.has_cells and all((some.any(1) == some.all(1)).all() for some in lines)

    def features(self, source: Source, corridors: bool, placed: bool = True) -> Features:
        """The longest straight runs of wall or of corridor, with y up from the bottom left.

        A label gives a run's ends: their places in the file, or else their coordinates.
        """
        step = 2 if self.has_cells else 1
        floor = ~self.solid
        if self.has_cells:  # No way leads over a post, or out of a door.
            floor[::2, ::2] = floor[[0, -1]] = floor[:, [0, -1]] = False
        top, left, bottom, right = _runs(floor if corridors else self.solid, not corridors)
        xs, ys = np.arange(len(self.columns)) / step, np.arange(len(self.rows))[::-1] / step
        if placed:
            rows, columns = self.rows.astype(float) + 1, self.columns.astype(float) + 1
            ahead, behind = _names("r", rows), _names("c", columns)
            words = ahead[top], behind[left], ("-" + ahead)[bottom], behind[right]
            # Where one line holds cells and the walls under them, the middle of a cell is on it.
            rows += 0.49 * (self.has_cells and rows[1] == rows[2])
            source = replace(source, grid=TextGrid(columns[::step], rows[::-step]))
        else:
            ahead, behind = _names("x", xs), _names("y", ys)
            words = ahead[left], behind[top], ("-" + ahead)[right], behind[bottom]
        labels = np.fromiter(map("".join, zip(*words, strict=True)), object, len(top))
        ends = np.column_stack([xs[left], ys[top], xs[right], ys[bottom]])
        return Features.of_rows(ends, replace(source, labels=labels, is_maze=not corridors))


Found = tuple[Grid, range]  # a maze in a text, and the lines that it takes


def bounds(marked: Bools) -> tuple[slice, slice]:
    """The smallest rectangle that holds every mark. There must be one."""
    rows, columns = np.flatnonzero(marked.any(axis=1)), np.flatnonzero(marked.any(axis=0))
    return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)


def _thickness(solid: Bools) -> int:
    """How many rows one block takes."""
    edges = np.flatnonzero((solid[1:] != solid[:-1]).any(axis=1)) + 1
    return int(np.gcd.reduce(edges, initial=len(solid))) if len(edges) else 1


def _posts_and_middles(solid: Bools) -> Ints | None:
    """The rows of the tallest cells with which every wall ends at a post, if there are cells."""
    has_post = np.asarray((solid[:, :-1] & solid[:, 1:]).any(axis=1))
    has_post[1:] |= (solid[1:] > solid[:-1]).any(axis=1)
    has_post[:-1] |= (solid[:-1] > solid[1:]).any(axis=1)
    step = np.gcd.reduce(np.flatnonzero(has_post), initial=len(solid) - 1)
    return _with_middles(np.arange(0, len(solid), step)) if step > 1 else None


def _with_middles(places: Ints) -> Ints:
    twice = places.repeat(2)
    return (twice[:-1] + twice[1:] + 1) // 2


def _runs(blocks: Bools, with_points: bool) -> tuple[Ints, Ints, Ints, Ints]:
    """The top, left, bottom and right of each run of blocks or lone block, in reading order."""
    height, width = blocks.shape

    def ends_in(rows: Bools) -> Ints:
        return np.flatnonzero(np.diff(rows[:, :-1] & rows[:, 1:], prepend=False, append=False))

    column, row = np.divmod(ends_in(np.ascontiguousarray(blocks.T)), height)
    around = np.pad(blocks, 1)
    is_joined = around[:-2, 1:-1] | around[2:, 1:-1] | around[1:-1, :-2] | around[1:-1, 2:]
    points = np.flatnonzero(blocks > is_joined).repeat(2 * with_points)
    ends = np.concatenate([ends_in(blocks), row * width + column, points])
    # Each run is one number, so that a plain sort orders them by their first end, then their last.
    first, last = np.divmod(np.sort(ends[::2] * blocks.size + ends[1::2]), blocks.size)
    return *np.divmod(first, width), *np.divmod(last, width)


def _names(letter: str, values: Floats) -> Values:
    return np.array([f"{letter}{value:.15g}" for value in values.tolist()], object)
