"""A maze's walls on its lattice of posts, whatever style they were drawn in."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sweep.model.arrays import Bools, Ints
from sweep.model.features import Features, Source, TextGrid
from sweep.reading.formats.maze.figure import WRITING, Figure, Row


@dataclass(frozen=True)
class Plan:
    figure: Figure
    walls: Ints  # rows of top, left, bottom, right, counted in posts from the top left
    rows: Ints  # the figure's row for each row of posts
    columns: Ints  # the index in a line for each column of posts

    @property
    def is_maze(self) -> bool:
        """Walls run both ways, and are not just the ruling round a title or a table."""
        top, left, bottom, right = self.walls.T
        if not ((top < bottom).any() and (left < right).any()):
            return False
        ruled = (bottom - top == len(self.rows) - 1) | (right - left == len(self.columns) - 1)
        return not (ruled.all() and any(WRITING.search(row.text) for row in self.figure))

    def pitch(self) -> tuple[int, int]:
        """The most rows and columns that a cell can span, if every wall is to end at a post."""
        down, across = (np.gcd.reduce(self.walls[:, axis::2], axis=None) for axis in (0, 1))
        return max(int(down), 1), max(int(across), 1)

    def coarsened(self, down: int, across: int) -> "Plan":
        walls = self.walls // np.array([down, across, down, across], np.int64)
        return Plan(self.figure, walls, self.rows[::down], self.columns[::across])

    def to_features(self, name: str) -> Features:
        walls = in_reading_order(self.walls)
        top, left, bottom, right = walls.T
        rows = np.array([row.number for row in self.figure])[self.rows]
        columns = self.columns + 1
        ends = np.column_stack([rows[top], columns[left], rows[bottom], columns[right]])
        labels = np.array([f"r{a}c{b}-r{c}c{d}" for a, b, c, d in ends.tolist()], object)
        coordinates = from_bottom_left(walls, len(rows) - 1)
        grid = TextGrid(columns.astype(np.float64), rows[::-1].astype(np.float64))
        return Features.of_rows(
            coordinates.astype(np.float64), Source(labels, name, grid=grid, is_maze=True)
        )


def in_reading_order(walls: Ints) -> Ints:
    return walls.take(np.lexsort(walls.T[::-1]), axis=0)


def from_bottom_left(walls: Ints, height: int) -> Ints:
    """Rows x1, y1, x2, y2, with y up."""
    top, left, bottom, right = walls.T
    return np.column_stack([left, height - top, right, height - bottom])


def with_blank_corridors(figure: Figure, read: Callable[[Figure], Plan | None]) -> Plan | None:
    """Blank lines count as corridors where the cells are regular only with them."""
    plan = read(figure)
    numbers = range(figure[0].number, figure[-1].number + 1)
    # With more of them, the text is double spaced.
    if len(figure) < len(numbers) < 2 * len(figure) - 1:
        texts = dict(figure)
        spaced = read([Row(number, texts.get(number, "")) for number in numbers])
        if spaced and _cell_height(spaced) > _cell_height(plan):
            return spaced
    return plan


def _cell_height(plan: Plan | None) -> int:
    return int(np.diff(plan.rows).max(initial=1)) if plan else 1


def merge_walls(across: Bools, down: Bools) -> Ints:
    """Longest straight runs. Post (r, c) is joined to (r, c + 1) by across, (r + 1, c) by down."""
    row, left, right = _runs(across)
    column, top, bottom = _runs(down.T)
    return np.vstack(
        [np.column_stack([row, left, row, right]), np.column_stack([top, column, bottom, column])]
    )


def cropped(figure: Figure, walls: Ints, columns: Ints) -> Plan | None:
    """The plan of walls whose posts are the figure's rows and these columns, without margins."""
    if not len(walls):
        return None
    (top, left), (bottom, right) = walls[:, :2].min(axis=0), walls[:, 2:].max(axis=0)
    rows = np.arange(top, bottom + 1)
    return Plan(figure, walls - [top, left, top, left], rows, columns[left : right + 1])


def _runs(joined: Bools) -> tuple[Ints, Ints, Ints]:
    lines, places = np.nonzero(np.diff(joined, axis=1, prepend=False, append=False))
    return lines[::2], places[::2], places[1::2]
