"""Tables cut into chunks of bounded size, and the lines of text that a chunk becomes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from sweep.model.arrays import Lists
from sweep.model.table import Joined, Multipart, Table

# A chunk holds about this many values, or one row that has more.
_CHUNK = 1 << 15


def with_first(tables: Iterable[Table]) -> tuple[Table, Iterator[Table]]:
    """The first table, which says what they all hold, and all of them."""
    rest = iter(tables)
    first = next(rest)
    return first, chain([first], rest)


def chunks(tables: Iterable[Table]) -> Iterator[Table]:
    return chain.from_iterable(map(_chunks, tables))


def _chunks(table: Table) -> Iterator[Table]:
    lists = [column.lists for column in table.columns.values() if isinstance(column, Joined)]
    sizes = sum((each.offsets for each in lists), table.shapes.offsets)
    cuts = np.searchsorted(sizes, np.arange(0, sizes[-1], _CHUNK))
    for start, stop in pairwise(sorted({0, *cuts.tolist(), len(table)})):
        columns = {
            name: replace(column, lists=_rows(column.lists, start, stop))
            if isinstance(column, Joined)
            else column[start:stop]
            for name, column in table.columns.items()
        }
        yield replace(table, columns=columns, shapes=_rows(table.shapes, start, stop))


def _rows(lists: Lists, start: int, stop: int) -> Lists:
    if isinstance(lists, Multipart):
        return lists.take(np.arange(start, stop))
    offsets = lists.offsets[start : stop + 1]
    return Lists(lists.values[offsets[0] : offsets[-1]], offsets - offsets[0])


def lines(parts: Sequence[str | list[str]], count: int) -> str:
    """Join the parts into `count` lines. A part is one text for all lines, or one for each."""
    pieces: list[str] = [part if isinstance(part, str) else "" for part in parts] * count
    for place, part in enumerate(parts):
        if not isinstance(part, str):
            pieces[place :: len(parts)] = part
    return "".join(pieces)


def is_plain(shapes: Lists) -> bool:
    """Whether these are only points and lines, with Z at all their vertices or at none."""
    return not isinstance(shapes, Multipart) and not np.isnan(shapes.values[:, 2:]).any()


def by_shape(shapes: Lists, point: str, line: str) -> list[str]:
    """One of two texts for each plain shape."""
    return list(np.array([point, line], object)[(shapes.counts > 1).astype(np.intp)].tolist())
