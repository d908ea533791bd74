"""The pairs of segments that meet in a set of results, and the test for a joint."""

from collections.abc import Callable, Iterator, Set
from dataclasses import replace
from itertools import repeat

import numpy as np

from sweep.geometry.predicates import cross_sign
from sweep.model import arrays
from sweep.model.arrays import Bools, Ints, Lists, Values, changes
from sweep.model.columns import Columns
from sweep.model.errors import refuse_past
from sweep.model.kinds import CROSSING, ENDPOINT, KINDS, OVERLAP, SELF, TOUCH
from sweep.model.scene import Scene
from sweep.queries.through import NO_ARM, is_smooth, segments_at

EVERY_KIND = frozenset(KINDS)
_PAIRS_AT_A_TIME = 2_000_000


class Pairing:
    """The pairs of items that have the same group but different keys, both natural numbers.

    A pair is of two `ones`, or of one of those and one of the `others`. Sorting by group and key
    puts each item's partners in a range, so the pairs are counted before any is listed.
    """

    def __init__(self, groups: Ints, keys: Ints, ones: Bools, others: Bools | None = None) -> None:
        width = int(keys.max(initial=0)) + 1
        places = groups * width + keys

        def in_order(chosen: Bools) -> Ints:
            items = np.flatnonzero(chosen)
            return items[np.argsort(places[items], kind="stable")]

        first = in_order(ones)
        second = first if others is None else in_order(others)
        find, own, group = places[second].searchsorted, places[first], groups[first] * width
        starts, stops = find(own + 1), find(group + width)
        if others is not None:  # Those with a lower key are partners too.
            starts, stops = np.append(find(group), starts), np.append(find(own), stops)
            first = np.tile(first, 2)
        # Item ones[i] is paired with counts[i] of the others, from starts[i] on.
        self._ones, self._others, self._starts, self._counts = first, second, starts, stops - starts

    def __len__(self) -> int:
        return int(self._counts.sum())

    def chunks(self) -> Iterator[tuple[Ints, Ints]]:
        """The pairs as two columns, in one chunk or more."""
        cuts = np.flatnonzero(np.diff(np.cumsum(self._counts) // _PAIRS_AT_A_TIME)) + 1
        for part in np.split(np.arange(len(self._ones)), cuts):
            partners = arrays.ranges(self._starts[part], self._counts[part])
            yield np.repeat(self._ones[part], self._counts[part]), self._others[partners]


def _are_consecutive(scene: Scene, one: Ints, other: Ints) -> Bools:
    """Whether either segment follows the other in their path: a joint, unless they overlap."""
    consecutive: Bools = (scene.following[one] == other) | (scene.following[other] == one)
    return consecutive


def segment_pairs(scene: Scene, found: Columns, limit: int | None, kinds: Set[str]) -> Ints:
    return _pairs(scene, found, lambda ids: ids, limit, kinds)


def feature_pairs(scene: Scene, found: Columns, limit: int | None, kinds: Set[str]) -> Ints:
    """A feature may have thousands of segments in one result, so only its first three are paired.

    One would show which other features it meets. Three also show whether it meets itself: a joint
    is only two segments, so among three at one point there is a pair that is no joint.
    """
    members, features = found.members, scene.segments.features_at
    if kinds >= EVERY_KIND:
        run = np.cumsum(changes(members.rows, features(members.values)))
        kept = np.ones(len(run), np.bool_)
        kept[3:] = run[3:] != run[:-3]
        few = Lists(members.values[kept], arrays.offsets_of(kept)[members.offsets])
        found = replace(found, members=few)
    return _pairs(scene, found, features, limit, kinds)


def _pairs(
    scene: Scene, found: Columns, owners: Callable[[Ints], Ints], limit: int | None, kinds: Set[str]
) -> Ints:
    """The distinct pairs of owners whose segments are in one result, and meet in one of `kinds`."""

    def distinct(listed: list[Ints]) -> Ints:
        pairs = arrays.distinct_pairs(*np.concatenate(listed).T)
        refuse_past(limit, len(pairs), "pairs")
        return pairs

    counts = found.members.counts
    twos = found.members.take(np.flatnonzero(counts == 2)).values
    listed = [owners(_that_meet(scene, twos[::2], twos[1::2]))]
    crowds = found.take(np.flatnonzero(counts > 2))
    is_chosen = None if kinds >= EVERY_KIND else _test_of_kind(scene, crowds, kinds)
    for one, other in _new_pairs(scene, crowds.members).chunks():
        # Dropping repeats whenever the list has doubled bounds both the memory and the work.
        if len(listed) > 1 and sum(map(len, listed)) >= 2 * len(listed[0]):
            listed = [distinct(listed)]
        chosen = is_chosen(one, other) if is_chosen else slice(None)
        ids = crowds.members.values[one[chosen]], crowds.members.values[other[chosen]]
        listed.append(owners(_that_meet(scene, np.minimum(*ids), np.maximum(*ids))))
    return distinct(listed)


def _test_of_kind(scene: Scene, found: Columns, kinds: Set[str]) -> Callable[[Ints, Ints], Bools]:
    """Tells of two positions among the members of one result whether that pair's kind is chosen."""
    each = segments_at(scene, found)
    results = found.kinds[each.rows]
    inside = np.where(results == CROSSING, is_smooth(scene, each), each.inside).astype(np.int8)
    arms = np.column_stack([each.behind, each.ahead])
    is_chosen = np.array([kind in kinds for kind in KINDS])

    def test(one: Ints, other: Ints) -> Bools:
        shared = (arms[one, :, None] == arms[other, None, :]) & (arms[one, :, None] != NO_ARM)
        own = np.array([ENDPOINT, TOUCH, CROSSING])[inside[one] + inside[other]]
        own[shared.any(axis=(1, 2)) | (results[one] == OVERLAP)] = OVERLAP
        chosen: Bools = is_chosen[own]
        if SELF in kinds:
            paths = scene.segments.paths[each.arriving]
            chosen |= paths[one] == paths[other]
        return chosen

    return test


def _new_pairs(scene: Scene, members: Lists) -> Pairing:
    """The pairs in each result, less most of those that an earlier result has given already.

    If two segments were both last listed in the same earlier result, they were paired there.
    Without this rule, n segments that run together through n results would take n³ steps.
    """
    ids, rows = members.values, members.rows
    order = arrays.stable_order(ids)
    # A segment that is listed for the first time gets a number that no other has.
    last_listed = np.empty(len(ids), np.int64)
    last_listed[order] = np.where(
        changes(ids[order]), len(members) + order, np.roll(rows[order], 1)
    )
    if scene.second_layer is None:
        return Pairing(rows, last_listed, np.ones(len(ids), np.bool_))
    return Pairing(rows, last_listed, ids < scene.second_layer, ids >= scene.second_layer)


def _that_meet(scene: Scene, low: Ints, high: Ints) -> Ints:
    """The pairs, but for joints: consecutive segments that share only the vertex between them."""
    pairs = np.column_stack([low, high])
    if scene.second_layer is not None:  # Every pair has a segment in each, and so is no joint.
        return pairs
    joints = _are_consecutive(scene, low, high)
    joints[joints] = ~_double_back(scene, low[joints], high[joints])
    return pairs.compress(~joints, axis=0)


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
    joint = _are_consecutive(scene, np.roll(ids, 1), ids) & (kinds[rows] != OVERLAP)
    meets: Bools = second_or_later & (~joint | third_or_later)
    return meets
