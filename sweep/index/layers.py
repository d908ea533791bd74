"""The box index of a layer, and the rows of two layers that it cannot rule out."""

from typing import Any

import numpy as np
from librt.vecs import vec
from mypy_extensions import i64

from sweep.index.probes import Meetings
from sweep.index.tree import Tree
from sweep.model.arrays import Floats, Ints, offsets_of
from sweep.model.segments import Segments

# Rows are sent through a tree this many at a time, so that Ctrl-C is heard.
BATCH = 8192
_WORTH_A_TRIAL = 256
_FEW = 32  # up to this many rows get a budget that lets each meet every segment in the tree


class Index:
    """What a prepared layer carries. A pickle leaves the tree out, and builds it anew."""

    def __init__(self, coordinates: Floats) -> None:
        self._coordinates = coordinates
        self.tree = tree_over(coordinates, np.arange(len(coordinates)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Index, (self._coordinates,)


def tree_over(coordinates: Floats, ids: Ints, groups: Ints | None = None, start: int = 0) -> Tree:
    """A tree of some rows of a layer, with a root for each group. Row i is in groups[start + i]."""
    offsets = [0, len(ids)]
    if groups is not None:
        ids = ids[np.argsort(groups[start + ids])]
        counts = np.bincount(groups[start + ids], minlength=groups.max(initial=0) + 1)
        offsets = offsets_of(counts).tolist()
    return Tree(vec[float](coordinates.take(ids, axis=0).ravel()), vec[i64](ids), offsets)


def prepared_tree(layer: Segments) -> Tree | None:
    index = layer.index
    return index.tree if isinstance(index, Index) else None


def work_budget_for(size: int) -> tuple[int, int]:
    """The steps that searches among so many segments may take: at first, and more for each search.

    That is O(n log n) in all, so giving up and sweeping keeps the sweep's bound. A scene that
    suits no index runs out at once, having cost a few hundredths of its sweep.
    """
    return 2000 + 4 * size, 32 * size.bit_length()


def rows_that_meet(first: Segments, second: Segments, decimal: bool) -> tuple[Ints, Ints] | None:
    """Each layer's ascending rows that meet the other, or None if it is cheaper to sweep all."""
    indexed, sent = (first, second) if len(first) < len(second) else (second, first)
    if prepared_tree(sent):
        indexed, sent = sent, indexed
    if len(sent) > _WORTH_A_TRIAL and not _promising(indexed, sent, decimal):
        return None
    tree = prepared_tree(indexed) or Index(indexed.coordinates).tree
    size = len(first) + len(second)
    probe = _send(tree, sent.coordinates, decimal, size * (2 * _FEW if len(sent) <= _FEW else 1))
    if probe.gave_up:
        return None
    meeting, met = np.array(probe.meeting, np.int64), np.sort(np.fromiter(probe.met, np.int64))
    return (met, meeting) if indexed is first else (meeting, met)


def _promising(indexed: Segments, sent: Segments, decimal: bool) -> bool:
    """Whether, by a sample, half of the rows can be ruled out.

    It takes every 15th row of one layer and every 32nd of the other. Those share no factor, so
    rows that follow a regular pattern are not sampled in step.
    """
    tree, size = prepared_tree(indexed), len(indexed) + len(sent)
    step = 1 if tree or len(indexed) <= _WORTH_A_TRIAL else 15
    tree = tree or Index(indexed.coordinates[::step]).tree
    probe = _send(tree, sent.coordinates[::32], decimal, size // 32)
    meeting, met = (32 * step * len(rows) for rows in (probe.meeting, probe.met))
    return not probe.gave_up and 2 * (min(meeting, len(sent)) + min(met, len(indexed))) < size


def _send(tree: Tree, rows: Floats, decimal: bool, size: int) -> Meetings:
    probe = Meetings(tree, decimal, *work_budget_for(size))
    for start in range(0, len(rows), BATCH):
        if not probe.gave_up:
            probe.look(vec[float](rows[start : start + BATCH].ravel()))
    return probe
