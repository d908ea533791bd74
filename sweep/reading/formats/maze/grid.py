"""The grid of walls that every style of maze gives, and the lines that it stands for."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sweep.model.arrays import Bools, Floats, Ints, Values
from sweep.model.features import Features, Source, TextGrid

MAX_BLOCKS = 50_000_000  # characters, numbers or pixels
TOO_LARGE = f"the maze spans over {MAX_BLOCKS:,} characters or pixels; list its walls as CSV"


@dataclass(frozen=True)
class Grid:
    """Blocks of wall and floor, from the top left.

    A maze of cells has posts at the even places, cells at the odd ones, and walls or gaps between
    them; two blocks are one unit. In a maze of tiles a wall may be anywhere, and a block is a unit.
    """

    solid: Bools
    has_cells: bool
    rows: Ints  # where in the file each whole y lies, from the top; counted from 0
    columns: Ints

    @staticmethod
    def of_walls(across: Bools, down: Bools, rows: Ints, columns: Ints) -> "Grid":
        """Post (r, c) is joined to (r, c + 1) by `across`, and to (r + 1, c) by `down`."""
        solid = np.zeros((2 * len(rows) - 1, 2 * len(columns) - 1), np.bool_)
        solid[::2, 1::2], solid[1::2, ::2] = across, down
        solid[::2, ::2] = joined_posts(across, down)
        return Grid(solid, True, rows, columns)

    @staticmethod
    def of_joins(across: Bools, down: Bools, rows: Ints, columns: Ints) -> "Grid":
        """As `of_walls`, where no post is drawn: a cell is as large as the walls allow."""
        height, width = steps(across, down)
        return Grid.of_walls(
            *coarsened(across, down, height, width), rows[::height], columns[::width]
        )

    @staticmethod
    def of_blocks(solid: Bools, rows: Ints, columns: Ints) -> "Grid | None":
        """Walls run through the centres of blocks. A block may take several rows or columns."""
        if not solid.any():
            return None
        inside = bounds(solid)
        solid, rows, columns = solid[inside], rows[inside[0]], columns[inside[1]]
        height, width = _thickness(solid), _thickness(solid.T)
        solid, rows, columns = solid[::height, ::width], rows[::height], columns[::width]
        if min(solid.shape) < 3:
            return None
        joins = solid[:, :-1] & solid[:, 1:], solid[:-1] & solid[1:]
        down, across = steps(*joins, _alone(solid))
        if min(down, across) == 1:
            return Grid(solid, False, rows, columns)
        cells = Grid.of_walls(*coarsened(*joins, down, across), rows[::down], columns[::across])
        cells.solid[::2, ::2] = solid[::down, ::across]  # A lone block is a post too.
        return cells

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
        runs = _runs(self._floor()) if corridors else _runs(self.solid, _alone(self.solid))
        top, left, bottom, right = runs
        height, width = self.solid.shape
        xs, ys = np.arange(width) / step, np.arange(height)[::-1] / step
        source = replace(source, is_maze=not corridors)
        if placed:
            rows, columns = self.rows.astype(np.float64) + 1, self.columns.astype(np.float64) + 1
            ahead, behind = _names("r", _spread(rows, step)), _names("c", _spread(columns, step))
            words = ahead[top], behind[left], ("-" + ahead)[bottom], behind[right]
            # Where one line holds cells and the walls under them, the middle of a cell is on it.
            rows += 0.49 * (self.has_cells and (np.diff(rows) == 1).all())
            source = replace(source, grid=TextGrid(columns, rows[::-1]))
        else:
            ahead, behind = _names("x", xs), _names("y", ys)
            words = ahead[left], behind[top], ("-" + ahead)[right], behind[bottom]
        labels = np.fromiter(map("".join, zip(*words, strict=True)), object, len(top))
        ends = np.column_stack([xs[left], ys[top], xs[right], ys[bottom]])
        return Features.of_rows(ends, replace(source, labels=labels))

    def _floor(self) -> Bools:
        floor = ~self.solid
        if self.has_cells:
            # No way leads over a post, or out of a door.
            floor[::2, ::2] = floor[[0, -1]] = floor[:, [0, -1]] = False
        return floor


class Found(NamedTuple):
    """A maze among the lines of a text."""

    grid: Grid
    lines: range
    unread: tuple[str, ...] = ()


def bounds(marked: Bools) -> tuple[slice, slice]:
    """The smallest rectangle that holds every mark. There must be one."""
    rows, columns = np.flatnonzero(marked.any(axis=1)), np.flatnonzero(marked.any(axis=0))
    return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)


def joined_posts(across: Bools, down: Bools) -> Bools:
    beside, above = np.pad(across, ((0, 0), (1, 1))), np.pad(down, ((1, 1), (0, 0)))
    return beside[:, :-1] | beside[:, 1:] | above[:-1] | above[1:]


def steps(across: Bools, down: Bools, points: Bools | None = None) -> tuple[int, int]:
    """The most rows and columns that a cell can span, if every wall is to end at a post."""
    row_has_end = across.any(axis=1) | _run_edges(down.T).any(axis=0)
    column_has_end = down.any(axis=0) | _run_edges(across).any(axis=0)
    if points is not None:
        row_has_end |= points.any(axis=1)
        column_has_end |= points.any(axis=0)
    return max(gcd(np.flatnonzero(row_has_end)), 1), max(gcd(np.flatnonzero(column_has_end)), 1)


def coarsened(across: Bools, down: Bools, rows: int, columns: int) -> tuple[Bools, Bools]:
    return across[::rows, ::columns], down[::rows, ::columns]


def gcd(numbers: Ints) -> int:
    return int(np.gcd.reduce(numbers, initial=0))


def _thickness(solid: Bools) -> int:
    """How many rows one block takes."""
    edges = np.flatnonzero((solid[1:] != solid[:-1]).any(axis=1)) + 1
    return gcd(np.append(edges, len(solid))) if len(edges) else 1


def _alone(solid: Bools) -> Bools:
    around = np.pad(solid, 1)
    return solid & ~(around[:-2, 1:-1] | around[2:, 1:-1] | around[1:-1, :-2] | around[1:-1, 2:])


def _run_edges(joined: Bools) -> Bools:
    """Marks the first and the last block of each run in a row, given which joins the next."""
    edges: Bools = np.diff(joined, axis=1, prepend=False, append=False)
    return edges


def _runs(blocks: Bools, points: Bools | None = None) -> tuple[Ints, Ints, Ints, Ints]:
    """The top, left, bottom and right of the runs of blocks and of the points, in reading order."""
    height, width = blocks.shape
    turned = np.ascontiguousarray(blocks.T)
    across = np.flatnonzero(_run_edges(blocks[:, :-1] & blocks[:, 1:]))
    column, row = np.divmod(np.flatnonzero(_run_edges(turned[:, :-1] & turned[:, 1:])), height)
    lone = np.flatnonzero([] if points is None else points).repeat(2)
    ends = np.concatenate([across, row * width + column, lone])
    # Each run is one number, so that a plain sort orders them by their first end, then their last.
    first, last = np.divmod(np.sort(ends[::2] * blocks.size + ends[1::2]), blocks.size)
    return *np.divmod(first, width), *np.divmod(last, width)


def _spread(places: Floats, step: int) -> Floats:
    """The place of every block, from those of every `step`-th."""
    blocks = np.arange((len(places) - 1) * step + 1)
    return np.ceil(np.interp(blocks, blocks[::step], places))


def _names(letter: str, values: Floats) -> Values:
    return np.array([f"{letter}{value:.15g}" for value in values.tolist()], object)
