"""How paths go by the points where they meet, and whether they pass through each other there.

An *arm* is a ray from the point along which a segment runs. A *passage* is one time that a path
goes by the point: a segment that has the point inside, or the one or two consecutive segments with
a vertex there. A path that ends at the point has one arm, and a POINT has none.
"""

from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from weakref import WeakKeyDictionary

import numpy as np
from librt.vecs import vec
from mypy_extensions import i64
from sortedcontainers import SortedList

from sweep.geometry.predicates import cross_sign
from sweep.geometry.runs import slope_ranks
from sweep.model.arrays import Bools, Floats, Ints, Values, ranges, rank_points, record
from sweep.model.columns import Columns
from sweep.model.features import ON_CURVE
from sweep.model.kinds import CROSSING, ENDPOINT, OVERLAP, TOUCH
from sweep.model.numbers import Point
from sweep.model.scene import Scene, bearings, sine_and_cosine

NO_ARM = -1
LEFT, RIGHT = 1, -1
# What `_onward` gave, for the later batches of an answer.
_routes: WeakKeyDictionary[Scene, tuple[Floats, Ints]] = WeakKeyDictionary()


@record
class Passages:
    """They are sorted by result, and then by segment.

    An arm is a number. Around one point the numbers grow counter-clockwise, and two arms have the
    same number only if they are the same ray. Opposite rays differ by `half_turn`.
    """

    rows: Ints  # the result that each is at
    arriving: Ints  # its segment, and of two the one that ends at the point
    leaving: Ints  # the same, or of two the one that starts there
    inside: Bools  # the point is inside its one segment
    behind: Ints  # the arm along which it arrives
    ahead: Ints  # the arm along which it leaves
    half_turn: int

    @property
    def segments(self) -> Ints:
        """The lower number, where there are two."""
        return np.minimum(self.arriving, self.leaving)

    def take(self, chosen: Values) -> "Passages":
        columns = {name: own[chosen] for name, own in vars(self).items() if name != "half_turn"}
        return replace(self, **columns)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def have_two_sides(self) -> Bools:
        """Whether each goes on past the point, and not straight back."""
        both: Bools = (self.behind != NO_ARM) & (self.ahead != NO_ARM) & (self.behind != self.ahead)
        return both

    def directions(self, scene: Scene, points: Floats, a: Ints, b: Ints) -> Values:
        """The side of passage a to which passage b passes through it: LEFT, RIGHT or else 0.

        Between two layers, b may run along a for a while before it leaves on the other side.
        """
        start, end = self._side(a, self.behind[b]), self._side(a, self.ahead[b])
        if scene.second_layer is not None:
            runs_along = (start != 0) & (end == 0) & (self.ahead[b] != NO_ARM)
            for pair in np.flatnonzero(runs_along & self.have_two_sides[a]).tolist():
                x, y = points[self.rows[a[pair]]].tolist()
                line = self.arriving.item(a[pair]), self.leaving.item(a[pair])
                end[pair] = _side_at_parting(scene, (x, y), *line, self.leaving.item(b[pair]))
        return np.where((start == -end) & self.have_two_sides[a], end, np.int8(0))

    def _side(self, passages: Ints, arms: Ints) -> Values:
        """Turning counter-clockwise from the arm ahead to the arm behind sweeps the left side."""
        ahead, behind = self.ahead[passages], self.behind[passages]
        # Three arms are in counter-clockwise order if an odd number of these comparisons hold.
        left = (ahead < arms) ^ (arms < behind) ^ (ahead < behind)
        sides = np.where(left, np.int8(LEFT), np.int8(RIGHT))
        sides[(arms == NO_ARM) | (arms == ahead) | (arms == behind)] = 0
        return sides


def ends_of(scene: Scene, ids: Ints) -> Floats:
    """The segments' x1, y1, x2, y2, spelt as the results spell them."""
    return scene.arcs.places[ids] if scene.arcs else scene.segments.coordinates_at(ids)


def segments_at(scene: Scene, found: Columns) -> Passages:
    """The arms of each segment in results that are points, as if each were a path of its own."""
    ids, rows = found.members.values, found.members.rows
    coordinates, points = ends_of(scene, ids), found.points.take(rows, axis=0)
    # A crossing may be rounded to the very floats of a vertex that it is not at.
    at_vertex = (found.at_vertex & ((found.kinds != CROSSING) | (found.members.counts > 2)))[rows]
    (x1, y1, x2, y2), (x, y) = coordinates.T, points.T
    starts, ends = at_vertex & (x1 == x) & (y1 == y), at_vertex & (x2 == x) & (y2 == y)

    if scene.sphere:
        coordinates = np.hstack([np.zeros_like(points), tangents(coordinates, points)])
    runs, decimal = vec[i64](found.members.offsets), scene.decimal and not scene.sphere
    slopes = np.asarray(slope_ranks(vec[float](coordinates.ravel()), runs, decimal))
    half_turn = len(ids) + 1
    x1, y1, x2, y2 = coordinates.T
    backwards = (x2 < x1) | ((x2 == x1) & (y2 < y1))  # It runs against the sweep.
    ahead = np.where(ends, NO_ARM, slopes + half_turn * backwards)
    behind = np.where(starts, NO_ARM, slopes + half_turn * ~backwards)
    return Passages(rows, ids, ids, ~(starts | ends), behind, ahead, half_turn)


def passages_at(scene: Scene, found: Columns) -> Passages:
    """The passages at results that are points."""
    each = segments_at(scene, found)
    first, second = _joined(scene, each.arriving, each.rows, np.flatnonzero(each.ahead == NO_ARM))
    arriving, leaving = each.arriving.copy(), each.leaving.copy()
    leaving[first], arriving[second] = leaving[second], arriving[first]
    each.ahead[first], each.behind[second] = each.ahead[second], each.behind[first]
    joined = replace(each, arriving=arriving, leaving=leaving)
    return joined.take(np.delete(np.arange(len(each)), np.maximum(first, second)))


def _joined(scene: Scene, ids: Ints, rows: Ints, arriving: Ints) -> tuple[Ints, Ints]:
    """Of the positions of arriving segments, those whose path goes on, and where it does."""
    numbers = ids[arriving]
    following = scene.following[numbers] if scene.arcs else scene.segments.following_at(numbers)
    width = len(scene.segments) + 1
    listed, wanted = rows * width + ids, rows[arriving] * width + following
    leaving = listed.searchsorted(wanted).clip(max=len(ids) - 1)
    goes_on = listed[leaving] == wanted
    return arriving[goes_on], leaving[goes_on]


def passes_through(scene: Scene, found: Columns) -> Bools:
    passing: Bools = found.kinds == CROSSING
    # It takes more than two segments, unless they cross.
    rows = np.flatnonzero(~passing & (found.kinds != OVERLAP) & (found.members.counts > 2))
    if len(rows):
        found = found.take(rows)
        passages = passages_at(scene, found)
        passing[rows] = alternate(scene, passages, len(rows))
        if scene.second_layer is not None:
            a, b = _running_along(passages, passages.segments < scene.second_layer)
            parted = passages.directions(scene, found.points, a, b) != 0
            passing[rows[passages.rows[a[parted]]]] = True
    return passing


def is_smooth(scene: Scene, passages: Passages) -> Bools:
    """Whether the point is no vertex of the file's own: at most one that flattening has made."""
    if not scene.segments.has_vertex_column(ON_CURVE):
        return passages.inside
    tails, heads = scene.segments.values_at_ends(ON_CURVE, passages.arriving).T
    at_head = (passages.arriving != passages.leaving) | (passages.ahead == NO_ARM)
    smooth: Bools = passages.inside | (np.where(at_head, heads, tails) == 1)
    return smooth


def with_crossings_of_curves(scene: Scene, found: Columns) -> Columns:
    """A line through a flattened curve is a crossing, even at one of the flattening's vertices."""
    rows = np.flatnonzero(np.isin(found.kinds, (TOUCH, ENDPOINT)) & (found.members.counts > 2))
    passages = passages_at(scene, found.take(rows))
    kinds = found.kinds.copy()
    kinds[rows[alternate(scene, passages.take(is_smooth(scene, passages)), len(rows))]] = CROSSING
    return replace(found, kinds=kinds)


def alternate(scene: Scene, passages: Passages, count: int) -> Bools:
    """For each of so many points, whether the arms of two paths, or layers, take turns round it."""
    if scene.second_layer is None:
        return _paths_alternate(passages, count)
    return _layers_alternate(passages, passages.segments < scene.second_layer, count)


def _layers_alternate(passages: Passages, in_first: Bools, count: int) -> Bools:
    """For each point, whether four distinct arms around it belong to the two layers in turn.

    It does not matter which path an arm is of, since a network is split at its junctions.
    """
    arms = np.concatenate([passages.behind, passages.ahead])
    rows, in_first = np.tile(passages.rows, 2), np.tile(in_first, 2)
    none_left = 2 * passages.half_turn
    in_turn = np.zeros(count, np.bool_)
    for layer in (in_first, ~in_first):
        # Go round each point, each time to the very next arm of the layer whose turn it is.
        reached = np.full(count, NO_ARM)
        for turn in (layer, ~layer, layer, ~layer):
            further = turn & (arms > reached[rows])
            reached = np.full(count, none_left)
            np.minimum.at(reached, rows[further], arms[further])
        in_turn |= reached < none_left
    return in_turn


def _paths_alternate(passages: Passages, count: int) -> Bools:
    """For each point, whether one passage has an arm strictly on each side of another.

    Take a passage as the interval from its lower arm to its higher. Two pass through each other if
    one interval starts strictly inside the other, and ends strictly beyond it.
    """
    lows, highs = np.sort([passages.behind, passages.ahead], axis=0)
    # Among equal lows the widest goes first, so that those never count as starting inside another.
    order = np.lexsort((-highs, lows, passages.rows))
    order = order[passages.have_two_sides[order]]
    in_turn = np.zeros(count, np.bool_)
    intervals = np.column_stack([passages.rows, lows, highs])[order].tolist()
    for row, at_one_point in groupby(intervals, itemgetter(0)):
        earlier_highs: SortedList[int] = SortedList()
        for _, low, high in at_one_point:
            if earlier_highs.bisect_right(low) < earlier_highs.bisect_left(high):
                in_turn[row] = True
                break
            earlier_highs.add(high)
    return in_turn


def _running_along(passages: Passages, in_first: Bools) -> tuple[Ints, Ints]:
    """Pairs of passages in which that of the second layer leaves along an arm of the first's."""
    width = 2 * passages.half_turn + 1
    ones = np.flatnonzero(in_first & passages.have_two_sides)
    others = np.flatnonzero(~in_first & passages.have_two_sides)
    arms = np.concatenate([passages.behind[ones], passages.ahead[ones]])
    keys = np.tile(passages.rows[ones], 2) * width + arms
    order = np.argsort(keys)
    wanted = passages.rows[others] * width + passages.ahead[others]
    starts, stops = keys[order].searchsorted([wanted, wanted + 1])
    return np.tile(ones, 2)[order[ranges(starts, stops - starts)]], others.repeat(stops - starts)


def _side_at_parting(scene: Scene, here: Point, arriving: int, leaving: int, moving: int) -> int:
    """Follow a path that runs along a line of the first layer, to the side on which it leaves.

    From `here` the path goes on by the segment `moving`. The line has its segments `arriving` and
    `leaving` there. If either of them ends before they part, there is no side, which is 0.
    """
    if scene not in _routes:
        _routes[scene] = _onward(scene)
    points, onward = _routes[scene]
    # The ends that are next from here: on the line backwards and forwards, and on the path.
    back, forth, next_stop = 2 * arriving, 2 * leaving + 1, 2 * moving + 1

    def seen_from(start: Point, *ends: Point) -> list[Point]:
        """These points. On the sphere, the origin and the directions in which the ends lie."""
        if not scene.sphere:
            return [start, *ends]
        return [(0, 0), *map(tuple, bearings(np.array([start]), np.array(ends)).tolist())]

    def turn(start: Point, one: Point, other: Point) -> int:
        return cross_sign(*start, *one, *start, *other, scene.decimal and not scene.sphere)

    def on_one_ray(start: Point, one: Point, other: Point) -> bool:
        return turn(start, one, other) == 0 and (one < start) == (other < start)

    while min(back, forth, next_stop) >= 0:
        last, following, stop = map(tuple, points[[back, forth, next_stop]].tolist())
        at, behind, ahead, target = seen_from(here, last, following, stop)
        if on_one_ray(at, behind, ahead):
            break
        forwards = on_one_ray(at, target, ahead)
        if not (forwards or on_one_ray(at, target, behind)):
            # Left of a left turn is left of both its segments, and otherwise of either.
            lefts = turn(at, ahead, target) > 0, turn(at, target, behind) > 0
            return LEFT if (all(lefts) if turn(at, ahead, behind) > 0 else any(lefts)) else RIGHT
        vertex = following if forwards else last
        # Go on to the nearer of the line's next vertex and the path's.
        here = stop if on_one_ray(*seen_from(vertex, here, stop)) else vertex
        end = forth if forwards else back
        passed, beyond = end ^ 1, onward.item(end) if here == vertex else end
        back, forth = (passed, beyond) if forwards else (beyond, passed)
        if here == stop:
            next_stop = onward.item(next_stop)
    return 0


def _onward(scene: Scene) -> tuple[Floats, Ints]:
    """The point of each end, and the next end for one who has come to it along its segment, or -1.

    End 2i is the tail of segment i, and 2i + 1 its head. A line of the first layer goes on into
    another that ends at the same point, if no third does.
    """
    points = ends_of(scene, np.arange(len(scene.segments))).reshape(-1, 2)
    onward, ids = np.full(len(points), -1), np.flatnonzero(scene.following >= 0)
    heads, tails = 2 * ids + 1, 2 * scene.following[ids]
    onward[heads], onward[tails] = tails ^ 1, heads ^ 1
    ends = np.flatnonzero(onward[: 2 * (scene.second_layer or 0)] < 0)
    groups = None if scene.groups is None else scene.groups[ends // 2]
    ranks, _ = rank_points(points[ends, 0], points[ends, 1], groups)
    twos = np.bincount(ranks)[ranks] == 2
    pairs = ends[twos][np.argsort(ranks[twos])].reshape(-1, 2)
    onward[pairs] = pairs[:, ::-1] ^ 1
    return points, onward


def tangents(arcs: Floats, points: Floats) -> Floats:
    """The direction of each great-circle arc at a point on it: east and north, of any length.

    These are floats. But equal arcs get equal or opposite tangents, and arcs along one meridian
    or the equator get parallel ones, so those that overlap on the sphere do here too.
    """
    found = bearings(points, arcs[:, 2:]) - bearings(points, arcs[:, :2])
    lon, lat, next_lon, next_lat = arcs.T
    on_meridian = ((next_lon - lon) % 180 == 0) | (np.abs(lat) == 90) | (np.abs(next_lat) == 90)
    polar = np.flatnonzero((np.abs(points[:, 1]) == 90) & found.any(axis=1))
    found[on_meridian, 0] = 0
    # At a pole all arcs are meridians, and the longitude of an end gives the direction.
    arrives = np.abs(next_lat[polar]) == 90
    towards = np.where(arrives, lon[polar], next_lon[polar])
    east, cosine = sine_and_cosine(towards % 180)
    signs = np.where(arrives == (towards % 360 < 180), -1.0, 1.0)[:, None]
    found[polar] = signs * np.column_stack([east, -np.sign(points[polar, 1]) * cosine])
    return found
