"""The box index of a layer, and the rows of two layers that it cannot rule out."""

import math
from collections.abc import Callable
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
_STEPS_TO_INDEX = 10  # to put one segment into a tree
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


def rows_that_meet(
    first: Segments, second: Segments, decimal: bool, steps_saved: Callable[[], float] | None = None
) -> tuple[Ints, Ints] | None:
    """Each layer's ascending rows that meet the other, or None if it is cheaper to keep them all.

    `steps_saved` tells what it is worth to leave one segment out, in steps of a search.
    """
    indexed, sent = (first, second) if len(first) < len(second) else (second, first)
    if prepared_tree(sent):
        indexed, sent = sent, indexed
    if len(sent) > _WORTH_A_TRIAL and not _pays(indexed, sent, decimal, steps_saved):
        return None
    tree = prepared_tree(indexed) or Index(indexed.coordinates).tree
    size = len(first) + len(second)
    probe = _send(tree, sent.coordinates, decimal, size * (2 * _FEW if len(sent) <= _FEW else 1))
    if probe.gave_up:
        return None
    meeting, met = np.array(probe.meeting, np.int64), np.sort(np.fromiter(probe.met, np.int64))
    return (met, meeting) if indexed is first else (meeting, met)


def _pays(
    indexed: Segments, sent: Segments, decimal: bool, steps_saved: Callable[[], float] | None
) -> bool:
    """Whether, by a sample, half of the rows can be ruled out, and that saves more than it costs.

    The two layers are sampled at strides that share no factor, so that rows which follow a regular
    pattern are not sampled in step.
    """
    tree, size = prepared_tree(indexed), len(indexed) + len(sent)
    steps = 0.0 if tree else _STEPS_TO_INDEX * len(indexed)
    is_whole = tree or len(indexed) <= _WORTH_A_TRIAL
    stride = 1 if is_whole else max(15, math.isqrt(len(indexed)) // 4 | 1)
    sent_stride = 1 << max(5, len(sent).bit_length() // 2 - 2)
    tree = tree or Index(indexed.coordinates[::stride]).tree
    probe = _send(tree, sent.coordinates[::sent_stride], decimal, size // sent_stride)
    meeting, met = (stride * sent_stride * len(rows) for rows in (probe.meeting, probe.met))
    ruled_out = size - min(meeting, len(sent)) - min(met, len(indexed))
    if probe.gave_up or 2 * ruled_out <= size:
        return False
    # As measured, a search takes longer with about the square of the tree's depth.
    deeper = (len(indexed) + 1).bit_length() / int(len(tree.ids) + 1).bit_length()
    steps += float(probe.steps) * sent_stride * deeper**2
    return steps_saved is None or steps < ruled_out or steps < ruled_out * steps_saved()


def _send(tree: Tree, rows: Floats, decimal: bool, size: int) -> Meetings:
    probe = Meetings(tree, decimal, *work_budget_for(size))
    for start in range(0, len(rows), BATCH):
        if not probe.gave_up:
            probe.look(vec[float](rows[start : start + BATCH].ravel()))
    return probe
