"""Kept attributes as single values in every batch of a stream, or as lists in every batch."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from sweep.model.arrays import Lists
from sweep.model.table import Joined, Table


def alike(tables: Iterable[Table]) -> Iterator[Table]:
    """If any row has several features, a kept attribute is a list in all rows of all batches.

    So batches are held back until one shows such a row, or there are no more.
    """
    tables, waiting = iter(tables), []
    for table in tables:
        waiting.append(table)
        if has_several(table):
            yield from (with_lists(each) for each in chain(waiting, tables))
            return
    yield from waiting


def has_several(table: Table) -> bool:
    return len(table.features.values) > len(table)


def with_lists(table: Table) -> Table:
    """The table with each kept attribute as a list in every row."""
    offsets = np.arange(len(table) + 1)
    lists = {
        name: Joined(Lists(column, offsets), "|")
        for name in table.kept
        if isinstance(column := table.columns[name], np.ndarray)
    }
    return replace(table, columns=table.columns | lists)
