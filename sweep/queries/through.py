"""The points where lines pass through each other, rather than meet and part on one side."""

from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import numpy as np
from librt.vecs import vec
from mypy_extensions import i64
from sortedcontainers import SortedList

from sweep.geometry.runs import slope_ranks
from sweep.model.arrays import Bools, Floats, Ints, Values
from sweep.model.columns import Columns
from sweep.model.kinds import CROSSING, OVERLAP
from sweep.model.scene import Scene, bearings, sine_and_cosine

# How paths go by the points where they meet.
#
# A *passage* is one time that a path goes by a point: a segment that has the point inside, or the
# one or two consecutive segments with a vertex there. Its *arms* are the rays from the point along
# which it arrives and leaves. A path that ends at the point has one arm, and a POINT has none.


NO_ARM = -1
LEFT, RIGHT = 1, -1


@dataclass(frozen=True)
class Passages:
    """They are sorted by result, and then by segment.

    An arm is a number. Around one point the numbers grow counter-clockwise, and two arms have the
    same number only if they are the same ray. Opposite rays differ by `half_turn`.
    """

    rows: Ints  # the result that each is at
    segments: Ints  # the lower number, where there are two
    inside: Bools  # the point is inside its one segment
    behind: Ints  # the arm along which it arrives
    ahead: Ints  # the arm along which it leaves
    half_turn: int

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def have_two_sides(self) -> Bools:
        """Whether each goes on past the point, and not straight back."""
        both: Bools = (self.behind != NO_ARM) & (self.ahead != NO_ARM) & (self.behind != self.ahead)
        return both

    def directions(self, a: Ints, b: Ints) -> Values:
        """The side of passage a to which passage b passes through it: LEFT, RIGHT or else 0."""
        start, end = self._side(a, self.behind[b]), self._side(a, self.ahead[b])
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


def passages_at(scene: Scene, found: Columns) -> Passages:
    """The passages at results that are points."""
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
    backwards = run_backwards(coordinates)
    ahead = np.where(ends, NO_ARM, slopes + half_turn * backwards)
    behind = np.where(starts, NO_ARM, slopes + half_turn * ~backwards)

    arriving, leaving = _joined(scene, ids, rows, np.flatnonzero(ends))
    ahead[arriving], behind[leaving] = ahead[leaving], behind[arriving]
    kept = np.delete(np.arange(len(ids)), np.maximum(arriving, leaving))
    inside = ~(starts | ends)
    return Passages(rows[kept], ids[kept], inside[kept], behind[kept], ahead[kept], half_turn)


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
    # It takes four arms. Two segments have that many only where they cross.
    rows = np.flatnonzero(~passing & (found.kinds != OVERLAP) & (found.members.counts > 2))
    if len(rows):
        passages = passages_at(scene, found.take(rows))
        if scene.second_layer is None:
            passing[rows] = _paths_alternate(passages, len(rows))
        else:
            in_first = passages.segments < scene.second_layer
            passing[rows] = _layers_alternate(passages, in_first, len(rows))
    return passing


def _layers_alternate(passages: Passages, in_first: Bools, count: int) -> Bools:
    """For each point, whether four distinct arms around it belong to the two layers in turn.

    It does not matter which path an arm is of, since a network is split at its junctions.
    """
    arms = np.concatenate([passages.behind, passages.ahead])
    rows, in_first = np.tile(passages.rows, 2), np.tile(in_first, 2)
    none_left = 2 * passages.half_turn
    alternate = np.zeros(count, np.bool_)
    for layer in (in_first, ~in_first):
        # Go round each point, each time to the very next arm of the layer whose turn it is.
        reached = np.full(count, NO_ARM)
        for turn in (layer, ~layer, layer, ~layer):
            further = turn & (arms > reached[rows])
            reached = np.full(count, none_left)
            np.minimum.at(reached, rows[further], arms[further])
        alternate |= reached < none_left
    return alternate


def _paths_alternate(passages: Passages, count: int) -> Bools:
    """For each point, whether one passage has an arm strictly on each side of another.

    Take a passage as the interval from its lower arm to its higher. Two pass through each other if
    one interval starts strictly inside the other, and ends strictly beyond it.
    """
    lows, highs = np.sort([passages.behind, passages.ahead], axis=0)
    # Among equal lows the widest goes first, so that those never count as starting inside another.
    order = np.lexsort((-highs, lows, passages.rows))
    order = order[passages.have_two_sides[order]]
    alternate = np.zeros(count, np.bool_)
    intervals = np.column_stack([passages.rows, lows, highs])[order].tolist()
    for row, at_one_point in groupby(intervals, itemgetter(0)):
        earlier_highs: SortedList[int] = SortedList()
        for _, low, high in at_one_point:
            if earlier_highs.bisect_right(low) < earlier_highs.bisect_left(high):
                alternate[row] = True
                break
            earlier_highs.add(high)
    return alternate


def run_backwards(coordinates: Floats) -> Bools:
    """Whether each row x1, y1, x2, y2 runs against the sweep: leftwards, or straight down."""
    x1, y1, x2, y2 = coordinates.T
    backwards: Bools = (x2 < x1) | ((x2 == x1) & (y2 < y1))
    return backwards


def in_sweep_direction(coordinates: Floats) -> Floats:
    """Each row from its smaller end to its larger."""
    return np.where(run_backwards(coordinates)[:, None], coordinates[:, [2, 3, 0, 1]], coordinates)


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
