"""The pairs of segments that meet in a set of results, and the test for a joint."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from sweep.geometry.predicates import cross_sign
from sweep.model.arrays import (
    Bools,
    Ints,
    Lists,
    Values,
    changes,
    distinct_pairs,
    offsets_of,
    ranges,
    stable_order,
)
from sweep.model.errors import refuse_past
from sweep.model.kinds import OVERLAP
from sweep.model.scene import Scene

# Pairs of items that are in one group and differ in a key, counted before they are listed.
#
# A thousand lines through one point make half a million pairs. Sorting by group and key puts each
# item's partners in a range, so the count is known at once, and equal keys cost nothing.


_PAIRS_AT_A_TIME = 2_000_000


@dataclass(frozen=True)
class Pairing:
    """Item ones[i] is paired with counts[i] of the `others`, from starts[i] on."""

    ones: Ints
    others: Ints
    starts: Ints
    counts: Ints

    def __len__(self) -> int:
        return int(self.counts.sum())

    def chunks(self) -> Iterator[tuple[Ints, Ints]]:
        """The pairs as two columns, in one chunk or more."""
        cuts = np.flatnonzero(np.diff(np.cumsum(self.counts) // _PAIRS_AT_A_TIME)) + 1
        for part in np.split(np.arange(len(self.ones)), cuts):
            counts = self.counts[part]
            yield np.repeat(self.ones[part], counts), self.others[ranges(self.starts[part], counts)]


def pairs_that_differ(
    groups: Ints, keys: Ints, ones: Bools, others: Bools | None = None
) -> Pairing:
    """Each pair once: among `ones`, or with one item in each of two disjoint sets.

    Groups and keys are natural numbers, one of each for every item.
    """
    width = int(keys.max(initial=0)) + 1
    places = groups * width + keys

    def in_order(chosen: Bools) -> Ints:
        items = np.flatnonzero(chosen)
        return items[np.argsort(places[items], kind="stable")]

    first = in_order(ones)
    second = first if others is None else in_order(others)
    find, own, group = places[second].searchsorted, places[first], groups[first] * width
    after_key, after_group = find(own + 1), find(group + width)
    if others is None:
        return Pairing(first, second, after_key, after_group - after_key)
    group_start = find(group)
    starts = np.concatenate([group_start, after_key])
    counts = np.concatenate([find(own) - group_start, after_group - after_key])
    return Pairing(np.tile(first, 2), second, starts, counts)


def are_consecutive(scene: Scene, one: Ints, other: Ints) -> Bools:
    """Whether either segment follows the other in their path: a joint, unless they overlap."""
    consecutive: Bools = (scene.following[one] == other) | (scene.following[other] == one)
    return consecutive


def are_joints(scene: Scene, one: Ints, other: Ints) -> Bools:
    """Whether the segments are consecutive, and share only the vertex between them."""
    joints = are_consecutive(scene, one, other)
    joints[joints] = ~_double_back(scene, one[joints], other[joints])
    return joints


def segment_pairs(scene: Scene, members: Lists, limit: int | None) -> Ints:
    return _pairs(scene, members, lambda ids: ids, limit)


def feature_pairs(scene: Scene, members: Lists, limit: int | None) -> Ints:
    """A feature may have thousands of segments in one result, so only its first three are paired.

    One would show which other features it meets. Three also show whether it meets itself: a joint
    is only two segments, so among three at one point there is a pair that is no joint.
    """
    rows, features = members.rows, scene.segments.features_at
    run = np.cumsum(changes(rows, features(members.values)))
    kept = np.ones(len(rows), np.bool_)
    kept[3:] = run[3:] != run[:-3]
    few = Lists(members.values[kept], offsets_of(kept)[members.offsets])
    return _pairs(scene, few, features, limit)


def _pairs(scene: Scene, members: Lists, owners: Callable[[Ints], Ints], limit: int | None) -> Ints:
    """The distinct pairs of owners whose segments are in one result and meet."""

    def distinct(found: list[Ints]) -> Ints:
        pairs = distinct_pairs(*np.concatenate(found).T)
        refuse_past(limit, len(pairs), "pairs")
        return pairs

    twos = members.take(np.flatnonzero(members.counts == 2)).values
    found = [owners(_that_meet(scene, twos[::2], twos[1::2]))]
    crowds = members.take(np.flatnonzero(members.counts > 2))
    for one, other in _new_pairs(scene, crowds).chunks():
        # Dropping repeats whenever the list has doubled bounds both the memory and the work.
        if len(found) > 1 and sum(map(len, found)) >= 2 * len(found[0]):
            found = [distinct(found)]
        ids = crowds.values[one], crowds.values[other]
        found.append(owners(_that_meet(scene, np.minimum(*ids), np.maximum(*ids))))
    return distinct(found)


def _new_pairs(scene: Scene, members: Lists) -> Pairing:
    """The pairs in each result, less most of those that an earlier result has given already.

    If two segments were both last listed in the same earlier result, they were paired there.
    Without this rule, n segments that run together through n results would take n³ steps.
    """
    ids, rows = members.values, members.rows
    order = stable_order(ids)
    # A segment that is listed for the first time gets a number that no other has.
    last_listed = np.empty(len(ids), np.int64)
    last_listed[order] = np.where(
        changes(ids[order]), len(members) + order, np.roll(rows[order], 1)
    )
    if scene.second_layer is None:
        return pairs_that_differ(rows, last_listed, np.ones(len(ids), np.bool_))
    return pairs_that_differ(rows, last_listed, ids < scene.second_layer, ids >= scene.second_layer)


def _that_meet(scene: Scene, low: Ints, high: Ints) -> Ints:
    pairs = np.column_stack([low, high])
    # With two layers every pair has a segment in each, and so none is a joint.
    return pairs if scene.second_layer is not None else pairs[~are_joints(scene, low, high)]


def _double_back(scene: Scene, one: Ints, other: Ints) -> Bools:
    """Whether consecutive segments run in exactly opposite directions, and so overlap."""
    if scene.arcs:
        return scene.arcs.double_back(one, other)
    a, b = scene.segments.coordinates[one], scene.segments.coordinates[other]
    opposed: Bools = ((a[:, :2] < a[:, 2:]) == (b[:, :2] > b[:, 2:])).all(axis=1)
    opposed &= ((a[:, :2] > a[:, 2:]) == (b[:, :2] < b[:, 2:])).all(axis=1)
    columns = np.hstack([a[opposed], b[opposed]]).T.tolist()
    opposed[opposed] = np.fromiter(map(cross_sign, *columns, repeat(scene.decimal)), int) == 0
    return opposed


def meets_own_path(scene: Scene, kinds: Values, members: Lists) -> Bools:
    """For each segment in each row, whether it meets an earlier one of its path there."""
    ids, rows = members.values, members.rows
    second_or_later = ~changes(rows, scene.segments.paths[ids])
    # A path's first two segments at a point may be only a joint. A third means that it came back.
    third_or_later = np.roll(second_or_later, 1)
    joint = are_consecutive(scene, np.roll(ids, 1), ids) & (kinds[rows] != OVERLAP)
    meets: Bools = second_or_later & (~joint | third_or_later)
    return meets
