"""The pairs of segments that meet in a set of results."""

from itertools import repeat

import numpy as np

from sweep.core.findings import OVERLAP
from sweep.core.predicates import cross_sign
from sweep.model.arrays import Bools, Ints, distinct_pairs, ranges
from sweep.model.columns import Columns
from sweep.queries.run import refuse_past
from sweep.queries.scene import Scene

_PAIRS_AT_A_TIME = 2_000_000


def meeting_pairs(scene: Scene, columns: Columns, limit: int | None) -> Ints:
    members, rows = columns.members.values, columns.members.rows
    starts, stops = np.arange(1, len(members) + 1), columns.members.offsets[rows + 1]
    # Two segments overlap from where the later one starts, so only those that start with an
    # overlap are paired there. Otherwise n nested segments would cost n³.
    along = np.flatnonzero(columns.kinds[rows] == OVERLAP)
    ends = scene.segments.coordinates[members[along]].reshape(-1, 2, 2)
    fresh = (ends == columns.points[rows[along], None]).all(axis=2).any(axis=1)
    starts[along] = np.where(fresh, columns.members.offsets[rows[along]], stops[along])

    counts = stops - starts
    cuts = np.flatnonzero(np.diff(np.cumsum(counts) // _PAIRS_AT_A_TIME)) + 1
    found: list[Ints] = []
    for done, part in enumerate(np.split(np.arange(len(members)), cuts)):
        one = np.repeat(members[part], counts[part])
        other = members[ranges(starts[part], counts[part])]
        found.append(_that_meet(scene, np.minimum(one, other), np.maximum(one, other)))
        # Merging whenever the list has doubled bounds both the repeats held and the work.
        if done == len(cuts) or sum(map(len, found)) >= 2 * len(found[0]):
            found = [distinct_pairs(*np.concatenate(found).T)]
            refuse_past(limit, len(found[0]), "pairs")
    return found[0]


def _that_meet(scene: Scene, low: Ints, high: Ints) -> Ints:
    if scene.second_layer is not None:
        meet = (low < scene.second_layer) & (high >= scene.second_layer)
    else:
        following = scene.segments._following
        joined = np.flatnonzero((following[low] == high) | (following[high] == low))
        meet = low != high
        meet[joined] = _double_back(scene, low[joined], high[joined])
    return np.column_stack([low[meet], high[meet]])


def _double_back(scene: Scene, one: Ints, other: Ints) -> Bools:
    """Whether consecutive segments run in exactly opposite directions, and so are no joint."""
    a, b = scene.segments.coordinates[one], scene.segments.coordinates[other]
    opposed: Bools = ((a[:, :2] < a[:, 2:]) == (b[:, :2] > b[:, 2:])).all(axis=1)
    opposed &= ((a[:, :2] > a[:, 2:]) == (b[:, :2] < b[:, 2:])).all(axis=1)
    columns = np.hstack([a[opposed], b[opposed]]).T.tolist()
    opposed[opposed] = np.fromiter(map(cross_sign, *columns, repeat(scene.decimal)), int) == 0
    return opposed
