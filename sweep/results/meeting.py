"""The pairs of segments that meet in a set of results."""

from collections.abc import Callable
from functools import partial
from itertools import repeat

import numpy as np

from sweep.geometry.predicates import cross_sign
from sweep.model.arrays import (
    Bools,
    Ints,
    Lists,
    changes,
    distinct_pairs,
    offsets_of,
    ranges,
    stable_order,
)
from sweep.model.layers import features_at
from sweep.model.limits import refuse_past
from sweep.model.scene import Scene

_PAIRS_AT_A_TIME = 2_000_000


def segment_pairs(scene: Scene, members: Lists, limit: int | None) -> Ints:
    return _pairs(scene, members, lambda ids: ids, limit)


def feature_pairs(scene: Scene, members: Lists, limit: int | None) -> Ints:
    """Of three segments through a point, two are no joint: so three stand for their feature."""
    rows, features = members.rows, partial(features_at, scene.segments)
    run = np.cumsum(changes(rows, features(members.values)))
    kept = np.ones(len(rows), np.bool_)
    kept[3:] = run[3:] != run[:-3]
    few = Lists(members.values[kept], offsets_of(kept)[members.offsets])
    return _pairs(scene, few, features, limit)


def _pairs(scene: Scene, members: Lists, owners: Callable[[Ints], Ints], limit: int | None) -> Ints:
    """The distinct pairs of owners whose segments share a row and meet."""
    twos = members.take(np.flatnonzero(members.counts == 2)).values
    found = [owners(_that_meet(scene, twos[::2], twos[1::2]))]
    ones, others, starts, counts = _partners(
        scene, members.take(np.flatnonzero(members.counts > 2))
    )
    cuts = np.flatnonzero(np.diff(np.cumsum(counts) // _PAIRS_AT_A_TIME)) + 1
    for done, part in enumerate(np.split(np.arange(len(ones)), cuts)):
        one = np.repeat(ones[part], counts[part])
        other = others[ranges(starts[part], counts[part])]
        found.append(owners(_that_meet(scene, np.minimum(one, other), np.maximum(one, other))))
        # Merging whenever the list has doubled bounds both the repeats held and the work.
        if done == len(cuts) or sum(map(len, found)) >= 2 * len(found[0]):
            found = [distinct_pairs(*np.concatenate(found).T)]
            refuse_past(limit, len(found[0]), "pairs")
    return found[0]


def _partners(scene: Scene, members: Lists) -> tuple[Ints, Ints, Ints, Ints]:
    """Segments, the others, and for each of the first a range of the others to pair it with.

    Segments that were last listed in one row are paired already. Without that rule, n that
    run together through n results would cost n³.
    """
    numbers, rows = members.values, members.rows
    order = stable_order(numbers)
    last_row = np.empty(len(numbers), np.int64)
    last_row[order] = np.where(
        changes(numbers[order]), len(members) + order, np.roll(rows[order], 1)
    )
    width = len(members) + len(numbers)
    keys = rows * width + last_row
    order = np.argsort(keys, kind="stable")
    ones = others = order
    if scene.second_layer is not None:
        in_first = numbers[order] < scene.second_layer
        ones, others = order[in_first], order[~in_first]
    row_start, before, after, row_stop = (
        np.searchsorted(keys[others], bound)
        for bound in (rows[ones] * width, keys[ones], keys[ones] + 1, (rows[ones] + 1) * width)
    )
    if scene.second_layer is None:
        return numbers[ones], numbers[others], after, row_stop - after
    counts = np.concatenate([before - row_start, row_stop - after])
    return np.tile(numbers[ones], 2), numbers[others], np.concatenate([row_start, after]), counts


def _that_meet(scene: Scene, low: Ints, high: Ints) -> Ints:
    if scene.second_layer is not None:  # joints are within a layer, and pairs are across
        return np.column_stack([low, high])
    following = scene.following
    joined = np.flatnonzero((following[low] == high) | (following[high] == low))
    meet = np.ones(len(low), np.bool_)
    meet[joined] = _double_back(scene, low[joined], high[joined])
    return np.column_stack([low[meet], high[meet]])


def _double_back(scene: Scene, one: Ints, other: Ints) -> Bools:
    """Whether consecutive segments run in exactly opposite directions, and so are no joint."""
    if scene.arcs:
        return scene.arcs.double_back(one, other)
    a, b = scene.segments.coordinates[one], scene.segments.coordinates[other]
    opposed: Bools = ((a[:, :2] < a[:, 2:]) == (b[:, :2] > b[:, 2:])).all(axis=1)
    opposed &= ((a[:, :2] > a[:, 2:]) == (b[:, :2] < b[:, 2:])).all(axis=1)
    columns = np.hstack([a[opposed], b[opposed]]).T.tolist()
    opposed[opposed] = np.fromiter(map(cross_sign, *columns, repeat(scene.decimal)), int) == 0
    return opposed
