"""Great-circle arcs, on the same sweep.

The gnomonic projection, from the globe's centre onto a plane, maps every great circle to a straight
line. Five such planes, the *faces*, cover the globe and overlap a little, and each is swept.

Every place on the globe is *owned* by one face, and only that face reports a result there. A
result's place is a vertex, or is computed from its arcs and not from the projection. So two faces
that find the same result give it the same place, and exactly one of them keeps it.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from decimal import Context, Decimal, localcontext
from functools import lru_cache, reduce
from operator import add
from typing import Any, TypeAlias

import numpy as np

from sweep.core.job import Job
from sweep.engine.finding import sweep_job
from sweep.engine.run import Progress, share_of
from sweep.model.arrays import Bools, Floats, Ints, Lists, Values, offsets_of, rank_points
from sweep.model.columns import Columns
from sweep.model.errors import refuse_past
from sweep.model.kinds import KINDS, OVERLAP
from sweep.model.numbers import Reading
from sweep.model.scene import DECIMALS, Arcs, Scene, normalized, sine_and_cosine

# ---- The great circle of each arc, and where two of them cross.
#
# A unit vector in floats is within 1e-15 of the true one, and so is an arc of its circle. Where two
# circles cross at an angle θ, the crossing is then off by 2e-15 / sin θ at most. A millimetre is
# 1.6e-10. Where floats cannot promise that, 60 digits do.


# An arc's middle is the sum of its ends' unit vectors, scaled to length 1. If the sum is shorter
# than this, scaling it would multiply the rounding error by more than 20.
_NEARLY_ANTIPODAL = 0.05
# Even with that factor of 20, a crossing whose sin θ exceeds this is within 4e-11, or 0.3 mm.
_SHALLOW = 1e-3


class Circles:
    """Vectors are columns of x, y and z. End 2i is the tail of arc i, and 2i + 1 its head."""

    def __init__(self, arcs: Arcs, numbers: Reading) -> None:
        self.arcs = arcs
        self._numbers = numbers
        self.places = arcs.places.reshape(-1, 2)
        self.sin_lon, self.cos_lon = sine_and_cosine(self.places[:, 0])
        sin_lat, cos_lat = sine_and_cosine(self.places[:, 1])
        self.vectors = np.stack([cos_lat * self.cos_lon, cos_lat * self.sin_lon, sin_lat])
        self.middles = self.vectors[:, ::2] + self.vectors[:, 1::2]
        for arc in np.flatnonzero(_dot(self.middles, self.middles) < _NEARLY_ANTIPODAL**2).tolist():
            if (middle := _precise_middle(arcs.places[arc].tolist(), numbers)) is None:
                cause = "a segment's ends are antipodes, so no arc is the shorter; add a vertex"
                raise arcs.refusal(arc, cause)
            self.middles[:, arc] = middle
        self.middles /= np.sqrt(_dot(self.middles, self.middles))

    def normals(self, ids: Ints) -> Floats:
        """Unit vectors, or zero for a point. Reversing an arc negates its normal exactly."""
        chords = self.vectors.take(2 * ids + 1, axis=1) - self.vectors.take(2 * ids, axis=1)
        normals = _cross(self.middles.take(ids, axis=1), chords)
        lengths = np.sqrt(_dot(normals, normals))
        return normals / np.where(lengths > 0, lengths, 1)

    def crossings(self, members: Lists, outwards: Floats) -> Floats:
        """Where each row's arcs cross in the half of the globe around `outwards`, or NaN."""
        first, second = self._widest_pairs(members)
        points = _cross(self.normals(first), self.normals(second))
        for row in np.flatnonzero(_dot(points, points) < _SHALLOW**2).tolist():
            a, b = self.arcs.places[[first[row], second[row]]].tolist()
            points[:, row] = _precise_crossing(a, b, self._numbers, outwards.tolist())
        x, y, z = points * np.sign(_dot(points, outwards))
        places = np.column_stack([np.arctan2(y, x), np.arctan2(z, np.sqrt(x * x + y * y))])
        return normalized(np.round(np.degrees(places), DECIMALS))

    def _widest_pairs(self, members: Lists) -> tuple[Ints, Ints]:
        """Each row's first arc, and the one that crosses it closest to a right angle."""
        first, second = (members.values[members.offsets[:-1] + step] for step in (0, 1))
        crowded = np.flatnonzero(members.counts > 2)
        crowds = members.take(crowded)
        sines = _cross(self.normals(first[crowded][crowds.rows]), self.normals(crowds.values))
        by_angle = np.lexsort((_dot(sines, sines), crowds.rows))
        second[crowded] = crowds.values[by_angle[crowds.offsets[1:] - 1]]
        return first, second

    def angles_along(self, ids: Ints, places: Floats) -> Floats:
        """How far each place on an arc is from its middle, towards its head."""
        points, middles = unit_vectors(places), self.middles.take(ids, axis=1)
        ahead = _cross(self.normals(ids), middles)
        angles: Floats = np.arctan2(_dot(points, ahead), _dot(points, middles))
        return angles


def unit_vectors(places: Floats) -> Floats:
    (sin_lon, cos_lon), (sin_lat, cos_lat) = map(sine_and_cosine, places.T)
    return np.stack([cos_lat * cos_lon, cos_lat * sin_lon, sin_lat])


def _dot(a: Values, b: Values) -> Any:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _cross(a: Values, b: Values) -> Values:
    return np.array([a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)])


# ---- Vectors in 60 digits, for the few arcs and crossings that floats would misplace.


Vector: TypeAlias = Values  # of three Decimals

_CONTEXT = Context(prec=60)
_PI = Decimal("3.141592653589793238462643383279502884197169399375105820974944592")
_NOISE = Decimal("1e-50")  # well above the error of anything computed here


def _precise_middle(arc: Sequence[float], numbers: Reading) -> list[float] | None:
    """The direction of an arc's middle, or None if its ends are antipodes in either reading."""
    with localcontext(_CONTEXT):
        sums = [np.add(*_ends(arc, reading)) for reading in (numbers, "decimal")]
        if any(max(map(abs, each)) < _NOISE for each in sums):
            return None
        return _direction(sums[0])


def _precise_crossing(
    a: Sequence[float], b: Sequence[float], numbers: Reading, outwards: Sequence[float]
) -> list[float]:
    """The direction of two arcs' crossing in the half of the globe around `outwards`, or NaN."""
    with localcontext(_CONTEXT):
        ends = _ends(a, numbers), _ends(b, numbers)
        normals = [_cross(*each) for each in ends]
        point = _cross(*normals)
        if _dot(point, np.array(list(map(Decimal, outwards)))) < 0:
            point = -point
        on_both = all(
            _dot(_cross(tail, point), normal) >= 0 <= _dot(_cross(point, head), normal)
            for (tail, head), normal in zip(ends, normals, strict=True)
        )
        return _direction(point) if on_both and max(map(abs, point)) > _NOISE else [math.nan] * 3


def _ends(arc: Sequence[float], numbers: Reading) -> tuple[Vector, Vector]:
    return _vector(arc[0], arc[1], numbers), _vector(arc[2], arc[3], numbers)


@lru_cache(maxsize=4096)
def _vector(lon: float, lat: float, numbers: Reading) -> Vector:
    (sin_lon, cos_lon), (sin_lat, cos_lat) = (
        _sine_and_cosine(Decimal(repr(degrees) if numbers == "decimal" else degrees))
        for degrees in (lon, lat)
    )
    return np.array([cos_lat * cos_lon, cos_lat * sin_lon, sin_lat])


def _sine_and_cosine(degrees: Decimal) -> tuple[Decimal, Decimal]:
    """By Taylor's series. Up to half a turn, the terms left out are below 1e-60."""
    angle, terms = degrees * _PI / 180, [Decimal(1)]
    for power in range(1, 76):
        terms.append(terms[-1] * angle / power)
    one, two, three, four = (sum(terms[start::4], Decimal(0)) for start in range(4))
    return two - four, one - three


def _direction(vector: Vector) -> list[float]:
    largest = max(map(abs, vector))
    return [float(value / largest) for value in vector]


# ---- The five faces, and the arcs as straight segments on each.
#
# Three faces stand around the equator and reach nearly to the poles. On them, a meridian is exactly
# vertical and the equator exactly horizontal, so lines along either touch and overlap as they do in
# the plane. The other two lie on the poles.


FACES = 5
_SIDES = 3
# The faces around the equator, called sides, meet at 160.68° W, 40.68° W and 79.32° E.
# Those odd values keep the borders off the vertices of ordinary data.
_FIRST_BORDER = -160.6828719
_MARGIN = 1  # degrees
_POLAR = 89.9900371  # a pole's face owns what lies beyond this latitude: about a kilometre

# Half of a face's width and height. Each reaches well past what it owns.
_SIDE_REACH = math.tan(math.radians(60 + _MARGIN)), 4 * math.tan(math.radians(_POLAR))
_POLE_REACH = (2 / math.tan(math.radians(_POLAR)),) * 2


def owning_faces(places: Floats) -> Values:
    """The face of each longitude and latitude, or −1 for NaN."""
    lon, lat = places.T
    owners = _side_of(lon)
    owners[lat > _POLAR], owners[lat < -_POLAR], owners[np.isnan(lon)] = _SIDES, _SIDES + 1, -1
    return owners


def sole_faces(arcs: Floats) -> Values:
    """For each arc, the one face that it reaches, or −1 if it may reach several.

    This cheap test of the ends spares most arcs from being clipped against every face.
    """
    lon, lat, next_lon, next_lat = arcs.T
    west, east = np.minimum(lon, next_lon) - 2 * _MARGIN, np.maximum(lon, next_lon) + 2 * _MARGIN
    sole = _side_of(west)
    # An arc that spans at most 120° of longitude stays at least half as far from the pole as its
    # nearer end is. So with both ends below 89°, it cannot reach a pole's face.
    polar = np.maximum(np.abs(lat), np.abs(next_lat)) > 89
    sole[(sole != _side_of(east)) | (east - west > 120) | polar] = -1
    return sole


def _side_of(lon: Floats) -> Values:
    second, third = _FIRST_BORDER + 120, _FIRST_BORDER + 240
    sides: Values = (lon >= second).view(np.int8) + (lon >= third).view(np.int8)
    sides[lon < _FIRST_BORDER] = 2
    return sides


class Chart:
    """The arcs that reach one face, cut off at its edges. Equal vertices stay equal."""

    def __init__(self, face: int, circles: Circles, sole: Values) -> None:
        self.face = face
        self._circles = circles
        if face < _SIDES:
            centre = math.radians(_FIRST_BORDER + 60 + 120 * face)
            cos, sin = math.cos(centre), math.sin(centre)
            self._axes = np.array([(-sin, cos, 0), (0, 0, 1), (cos, sin, 0)])
        else:
            self._axes = np.diag([1.0, 1.0, 1.0 if face == _SIDES else -1.0])
        self.outwards: Floats = self._axes[2]
        self._reach = _SIDE_REACH if face < _SIDES else _POLE_REACH

        ids = circles.arcs.ids
        ids = ids[((sole == face) | (sole < 0))[ids]]
        ends = np.column_stack([2 * ids, 2 * ids + 1])
        with np.errstate(all="ignore"):  # an end that is off the face is replaced below
            points = self._project(ends.ravel()).reshape(-1, 2, 2)
        cut, rows = np.zeros(ends.shape, np.bool_), np.flatnonzero(sole[ids] < 0)
        cut[rows] = np.min(self._margins(circles.vectors.take(ends[rows], axis=1)), axis=0) < 0
        rows = np.flatnonzero(cut[:, 0] | cut[:, 1])
        points[rows] = np.where(cut[rows, :, None], self._clip(ids[rows]), points[rows])
        reached = np.flatnonzero(~np.isnan(points[:, 0, 0] + points[:, 1, 0]))

        self.ids: Ints = ids[reached]
        self.cut: Bools = cut.take(reached, axis=0)  # which ends lie on the face's edge
        self.coordinates: Floats = points.reshape(-1, 4).take(reached, axis=0) + 0.0

    def vertices_at(self, points: Floats) -> Floats:
        """The longitude and latitude of the vertex at each point of the face, or NaN."""
        if not len(points):
            return points
        ends = np.flatnonzero(~self.cut)
        both = np.vstack([self.coordinates.reshape(-1, 2).take(ends, axis=0), points])
        ranks, sample = rank_points(both[:, 0], both[:, 1])
        places = np.full((len(sample), 2), np.nan)
        places[ranks[: len(ends)]] = self._circles.places[2 * self.ids[ends // 2] + ends % 2]
        return places[ranks[len(ends) :]]

    def _turned(self, vectors: Floats) -> list[Floats]:
        """The vectors in the face's axes: across, up and outwards.

        A matrix product might round equal vectors differently, and equal vertices must stay equal.
        """
        return [
            reduce(add, (share * part for share, part in zip(axis, vectors, strict=True) if share))
            for axis in self._axes
        ]

    def _margins(self, vectors: Floats) -> list[Floats]:
        """How far each vector is inside each of the four edges. Along a chord, that is linear."""
        across, up, out = self._turned(vectors)
        wide, tall = self._reach[0] * out, self._reach[1] * out
        return [wide - across, wide + across, tall - up, tall + up]

    def _project(self, ends: Ints) -> Floats:
        across, up, out = self._turned(self._circles.vectors.take(ends, axis=1))
        return self._on_meridians(np.column_stack([across / out, up / out]), ends)

    def _on_meridians(self, points: Floats, ends: Ints) -> Floats:
        """Move points by a rounding error, to lie exactly on the meridians of these ends."""
        cos, sin = self._circles.cos_lon[ends], self._circles.sin_lon[ends]
        if self.face < _SIDES:
            (east_x, east_y, _), _, (out_x, out_y, _) = self._axes
            points[:, 0] = (east_x * cos + east_y * sin) / (out_x * cos + out_y * sin)
            return points
        # The product of two numbers of 26 bits is exact, so the points of one meridian stay exactly
        # collinear. Within 4 km of the pole, that rounding moves a point by less than 0.1 mm.
        radii = np.copysign(np.hypot(*points.T), points[:, 0] * cos + points[:, 1] * sin)
        return _in_26_bits(np.column_stack([cos, sin])) * _in_26_bits(radii)[:, None]

    def _clip(self, ids: Ints) -> Floats:
        """Where each arc enters the face and where it leaves, or NaN.

        An arc is clipped from its smaller end, so that reversing it changes nothing. The chords of
        its two halves are clipped in its place: they project to the same line, and unlike the chord
        of a long arc they keep clear of the globe's centre, where the projection fails.
        """
        circles = self._circles
        lon, lat, next_lon, next_lat = circles.arcs.places[ids].T
        backwards = (next_lon < lon) | ((next_lon == lon) & (next_lat < lat))
        first, last = 2 * ids + backwards, 2 * ids + ~backwards
        middles = circles.middles.take(ids, axis=1)
        early = self._clip_chords(circles.vectors.take(first, axis=1), middles)
        late = self._clip_chords(middles, circles.vectors.take(last, axis=1))
        points = np.where(np.isnan([early[0], late[1]]), [late[0], early[1]], [early[0], late[1]])

        # A meridian that goes over a pole has two longitudes, and the pole itself has none.
        at_pole = np.abs(circles.places[:, 1][[first, last]]) == 90
        meridian = np.flatnonzero(((next_lon - lon) % 180 == 0) | at_pole.any(axis=0))
        facing = self._turned(circles.vectors.take(np.array([first, last]), axis=1))[2]
        by_last = at_pole[0] | (~at_pole[1] & (facing[1] > facing[0]))
        for each in points:
            each[meridian] = np.where(
                np.isnan(each[meridian]),
                np.nan,
                self._on_meridians(each[meridian], np.where(by_last, last, first)[meridian]),
            )
        ordered: Floats = np.where(backwards[:, None], points[::-1], points).swapaxes(0, 1)
        return ordered

    def _clip_chords(self, starts: Floats, stops: Floats) -> list[Floats]:
        before, after = np.array(self._margins(starts)), np.array(self._margins(stops))
        with np.errstate(divide="ignore", invalid="ignore"):
            at_edge = before / (before - after)
            enters = np.where(before < 0, at_edge, 0.0).max(axis=0)
            leaves = np.where(after < 0, at_edge, 1.0).min(axis=0)
            misses = ((before < 0) & (after < 0)).any(axis=0) | (enters > leaves)
            points = []
            for share in (enters, leaves):
                share[misses] = np.nan
                across, up, out = self._turned(starts + share * (stops - starts))
                points.append(np.column_stack([across / out, up / out]))
        return points


def _in_26_bits(values: Floats) -> Floats:
    spread = values * (2.0**27 + 1)
    return spread - (spread - values)


# ---- Overlaps that run from one face into another.


Members: TypeAlias = tuple[int, ...]


def join_overlaps(found: Columns, circles: Circles, second_layer: int | None) -> Columns:
    """Give each overlap both of its ends, the smaller first. A face reports only those it owns."""
    partial = (found.kinds == OVERLAP) & np.isnan(found.points[:, 0] + found.ends[:, 0])
    if partial.any():
        joined = [
            (members, ends)
            for members, ends in _stretches(found.take(np.flatnonzero(partial)), circles)
            if second_layer is None or members[0] < second_layer <= members[-1]
        ]
        ends = np.array([ends for _, ends in joined]).reshape(-1, 2, 2)
        counts = np.array([len(members) for members, _ in joined], np.int64)
        ids = np.array([each for members, _ in joined for each in members], np.int64)
        kinds = np.full(len(joined), OVERLAP, np.uint8)
        whole = Columns(kinds, kinds > 0, ends[:, 0], ends[:, 1], Lists(ids, offsets_of(counts)))
        found = Columns.join([found.take(np.flatnonzero(~partial)), whole])

    (x, y), (x2, y2) = found.points.T, found.ends.T
    backwards = (x2 < x) | ((x2 == x) & (y2 < y))
    found.points[backwards], found.ends[backwards] = found.ends[backwards], found.points[backwards]
    return found


def _stretches(parts: Columns, circles: Circles) -> Iterator[tuple[Members, Floats]]:
    """Each overlap's arcs and its two ends, from parts that know one end each.

    Equal edges, and arcs along one meridian or the equator, are exactly collinear on every face. So
    all the ends of their overlaps are reported, and sorted along the arcs they form pairs.

    Any other arcs are collinear only by the chance of one face's rounding, and the other faces
    report no end for them. Their overlap is the whole stretch that they have in common.
    """
    ends: dict[Members, list[Floats]] = defaultdict(list)
    by_chance: set[Members] = set()
    known = np.fmin(parts.points, parts.ends)
    for members, end in zip(map(tuple, parts.members.tolist()), known, strict=True):
        sets = _always_in_line(members, circles)
        for each in sets:
            ends[each].append(end)
        if sets != [members]:
            by_chance.add(members)

    def angles(members: Members, places: Floats) -> Floats:
        return circles.angles_along(np.full(len(places), members[0]), places)

    for members, listed in ends.items():
        places = np.array(listed)
        places = places[np.argsort(angles(members, places))]
        yield from ((members, places[at : at + 2]) for at in range(0, len(places) - 1, 2))
    for members in sorted(by_chance):
        places = circles.arcs.places[list(members)].reshape(-1, 2)
        middle = len(members)  # all of the arcs start before any of them ends
        yield members, places[np.argsort(angles(members, places))[middle - 1 : middle + 1]]


def _always_in_line(members: Members, circles: Circles) -> list[Members]:
    """The sets of these arcs that are exactly collinear on every face."""
    sets: dict[object, list[int]] = defaultdict(list)
    rows = circles.arcs.places[list(members)].tolist()
    for member, (lon, lat, next_lon, next_lat) in zip(members, rows, strict=True):
        meridian = (next_lon - lon) % 180 == 0 or 90 in (abs(lat), abs(next_lat))
        exact = meridian or lat == next_lat == 0
        sets[exact or frozenset([(lon, lat), (next_lon, next_lat)])].append(member)
    return [tuple(each) for each in sets.values() if len(each) > 1]


# ---- Sweeping the faces


def find_on_sphere(
    scene: Scene,
    kinds: Collection[str],
    workers: int | Executor,
    limit: int | None,
    progress: Progress | None,
) -> Columns:
    """The results, sorted by longitude and then latitude. Their floats are all that is known."""
    assert scene.arcs is not None
    circles = Circles(scene.arcs, scene.numbers)
    sole = sole_faces(scene.arcs.places)
    parts: list[Columns] = []
    for face in range(FACES):
        chart = Chart(face, circles, sole)
        job = Job(
            chart.coordinates,
            _rows_following(chart, scene.arcs.following),
            decimal=False,
            kinds=tuple(kind in kinds for kind in KINDS),
            ids=chart.ids,
            second_layer=scene.second_layer,
            groups=None if scene.groups is None else scene.groups[chart.ids],
        )
        sweeping = share_of(progress, face / FACES, (face + 1) / FACES)
        parts.append(_owned(sweep_job(job, workers, limit, sweeping), chart, circles))
        refuse_past(limit, sum(len(part.members.values) for part in parts))
    return _in_order(join_overlaps(Columns.join(parts), circles, scene.second_layer))


def _rows_following(chart: Chart, following: Ints) -> Ints:
    """The row of the next arc in each one's path, or -1 if the path ends or leaves the face."""
    rows = np.full(len(following) + 1, -1)
    rows[chart.ids] = np.arange(len(chart.ids))
    joined: Ints = np.where(chart.cut[:, 1], -1, rows[following[chart.ids]])
    return joined


def _owned(found: Columns, chart: Chart, circles: Circles) -> Columns:
    """The results that this face owns, in longitude and latitude.

    An overlap is kept if the face owns either of its ends. The other end may then be NaN.
    """
    points, ends = np.full((2, len(found), 2), np.nan)
    crossing, overlap = np.flatnonzero(~found.at_vertex), found.kinds == OVERLAP
    points[crossing] = circles.crossings(found.members.take(crossing), chart.outwards)
    vertices = chart.vertices_at(np.vstack([found.points[found.at_vertex], found.ends[overlap]]))
    points[found.at_vertex], ends[overlap] = np.split(vertices, [found.at_vertex.sum()])
    kept = np.zeros(len(found), np.bool_)
    for places in (points, ends):
        owned = owning_faces(places) == chart.face
        places[~owned] = np.nan
        kept |= owned
    placed = replace(found, at_vertex=np.ones_like(kept), points=points, ends=ends)
    return placed if kept.all() else placed.take(np.flatnonzero(kept))


def _in_order(found: Columns) -> Columns:
    order = np.argsort(found.points[:, 0])
    x: Floats = found.points[order, 0]
    tied = np.flatnonzero((x == np.roll(x, 1)) | (x == np.roll(x, -1)))
    rows, members = order[tied], found.members
    ends = np.nan_to_num(found.ends[rows], nan=-np.inf)  # a point comes before any overlap
    lowest = members.values[members.offsets[rows] + np.array([[1], [0]])]
    order[tied] = rows[np.lexsort((*lowest, *ends.T[::-1], *found.points[rows].T[::-1]))]
    return found.take(order)
