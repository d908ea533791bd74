"""Great-circle arcs, on the same sweep.

The gnomonic projection, from the globe's centre onto a plane, maps every great circle to a straight
line. Five such planes, the *faces*, cover the globe and overlap a little, and each is swept.

Every place on the globe is *owned* by one face, and only that face reports a result there. A
result's place is a vertex, or is computed from its arcs and not from the projection. So two faces
that find the same result give it the same place, and exactly one of them keeps it.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Executor
from dataclasses import replace
from decimal import Decimal, localcontext
from functools import lru_cache, partial
from typing import Any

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

_DIGITS = 60
_PI = Decimal("3.141592653589793238462643383279502884197169399375105820974944592")
_NOISE = Decimal("1e-50")  # well above the error of anything computed with so many digits

_length: Callable[[Floats], Any] = partial(np.linalg.norm, axis=0)


class Circles:
    """An arc is the directions of middle + s·ahead, for s from −reach to reach.

    Vectors are columns of x, y and z. Reversing an arc negates its `ahead` exactly.
    """

    def __init__(self, arcs: Arcs, numbers: Reading) -> None:
        self.places, self._numbers = arcs.places, numbers
        tails, heads = map(unit_vectors, np.hsplit(arcs.places, 2))
        sums, chords = tails + heads, heads - tails
        for arc in np.flatnonzero(_length(sums) < _NEARLY_ANTIPODAL).tolist():
            with localcontext(prec=_DIGITS):
                precise = [np.add(*self._ends(arc, reading)) for reading in (numbers, "decimal")]
            if any(max(abs(each)) < _NOISE for each in precise):
                cause = "a segment's ends are antipodes, so no arc is the shorter; add a vertex"
                raise arcs.refusal(arc, cause)
            sums[:, arc] = precise[0]
        across, along = _length(sums), _length(chords)
        self.middles, self.aheads = sums / across, chords / np.where(along > 0, along, 1)
        self.reaches, self._normals = along / across, _cross(self.middles, self.aheads)

    def crossings(self, members: Lists, outwards: Floats) -> Floats:
        """Where each row's arcs cross in the half of the globe around `outwards`, or NaN."""
        # Each row's first arc, and the one that crosses it closest to a right angle.
        first, second = (members.values[members.offsets[:-1] + step] for step in (0, 1))
        crowded = np.flatnonzero(members.counts > 2)
        crowds = members.take(crowded)
        sines = _length(self._meeting(first[crowded][crowds.rows], crowds.values))
        second[crowded] = crowds.values[np.lexsort((sines, crowds.rows))[crowds.offsets[1:] - 1]]

        points = self._meeting(first, second)
        for row in np.flatnonzero(_length(points) < _SHALLOW).tolist():
            points[:, row] = self._precise_crossing(first[row], second[row])
        return normalized(_places_of(points * np.sign(_dot(points, outwards))).round(DECIMALS))

    def _meeting(self, first: Ints, second: Ints) -> Floats:
        """Towards one of the two points where the circles meet. Its length is sin θ."""
        return _cross(self._normals.take(first, axis=1), self._normals.take(second, axis=1))

    def _precise_crossing(self, first: int, second: int) -> Values | float:
        """As `_meeting`, or NaN if the arcs do not cross after all."""
        with localcontext(prec=_DIGITS):
            arcs = [self._ends(arc, self._numbers) for arc in (first, second)]
            normals = [_cross(tail, head) for tail, head in arcs]
            point = _cross(*normals)
            turns = [
                _dot(_cross(*pair), normal)
                for (tail, head), normal in zip(arcs, normals, strict=True)
                for pair in ((tail, point), (point, head))
            ]
        on_both = min(turns) >= 0 or max(turns) <= 0  # The point is, or else its antipode.
        return point if on_both and max(abs(point)) > _NOISE else math.nan

    def _ends(self, arc: int, numbers: Reading) -> list[Values]:
        return [_precise_vector(*end, numbers) for end in self.places[arc].reshape(2, 2).tolist()]

    def in_order(self, arc: int, places: Floats) -> Floats:
        """Places on an arc's circle, sorted from its tail towards its head."""
        points = unit_vectors(places)
        angles = np.arctan2(_dot(points, self.aheads[:, arc]), _dot(points, self.middles[:, arc]))
        return places[np.argsort(angles)]


def unit_vectors(places: Floats) -> Floats:
    (sin_lon, cos_lon), (sin_lat, cos_lat) = map(sine_and_cosine, places.T)
    return np.stack([cos_lat * cos_lon, cos_lat * sin_lon, sin_lat])


def _places_of(vectors: Floats) -> Any:
    x, y, z = vectors
    return np.degrees(np.stack([np.arctan2(y, x), np.arctan2(z, np.sqrt(x * x + y * y))], axis=-1))


def _dot(a: Values, b: Values) -> Any:
    """A matrix product might round equal vectors differently, and equal edges must stay equal."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _cross(a: Values, b: Values) -> Values:
    return np.array([a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)])


@lru_cache(maxsize=4096)
def _precise_vector(lon: float, lat: float, numbers: Reading) -> Values:
    """In Decimals, by Taylor's series. Up to half a turn, the terms left out are below 1e-60."""
    degrees = np.array([Decimal(repr(one) if numbers == "decimal" else one) for one in (lon, lat)])
    angles, terms = degrees * _PI / 180, [np.full(2, Decimal(1))]
    for power in range(1, 76):
        terms.append(terms[-1] * angles / power)
    one, two, three, four = (np.sum(terms[start::4], axis=0) for start in range(4))
    (sin_lon, sin_lat), (cos_lon, cos_lat) = two - four, one - three
    return np.array([cos_lat * cos_lon, cos_lat * sin_lon, sin_lat])


# ---- The five faces, and the arcs as straight segments on each.
#
# Three faces stand around the equator and reach nearly to the poles. On them, a meridian is exactly
# vertical and the equator exactly horizontal, so lines along either touch and overlap as they do in
# the plane. The other two lie on the poles.

_FACES, _SIDES = 5, 3
# The faces around the equator, called sides, meet at 160.68° W, 40.68° W and 79.32° E.
# Those odd values keep the borders off the vertices of ordinary data.
_FIRST_BORDER = -160.6828719
_MARGIN = 1  # degrees
_POLAR = 89.9900371  # a pole's face owns what lies beyond this latitude: about a kilometre

# Half of a face's width and height. Each reaches well past what it owns.
_SIDE_REACH = math.tan(math.radians(60 + _MARGIN)), 4 * math.tan(math.radians(_POLAR))
_POLE_REACH = (2 / math.tan(math.radians(_POLAR)),) * 2


def _owning_faces(places: Floats) -> Floats:
    """The face of each longitude and latitude. That of NaN is NaN."""
    lon, lat = places.T
    return np.where(np.abs(lat) > _POLAR, _SIDES + (lat < 0), _side_of(lon))


def _sole_faces(arcs: Floats) -> Values:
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


def _side_of(lon: Floats) -> Floats:
    return np.where(lon < _FIRST_BORDER, 2, np.floor((lon - _FIRST_BORDER) / 120))


def _on_a_meridian(arcs: Floats) -> Any:
    lon, lat, next_lon, next_lat = arcs.T
    return ((next_lon - lon) % 180 == 0) | (np.abs(lat) == 90) | (np.abs(next_lat) == 90)


class Chart:
    """Those of the arcs that reach one face, cut off at its edges. Equal vertices stay equal."""

    def __init__(self, face: int, circles: Circles, ids: Ints, may_leave: Bools) -> None:
        self.face, self._centre = face, math.radians(_FIRST_BORDER + 60 + 120 * face)
        cos, sin = math.cos(self._centre), math.sin(self._centre)
        if face < _SIDES:
            axes, (wide, tall) = np.array([(-sin, cos, 0), (0, 0, 1), (cos, sin, 0)]), _SIDE_REACH
        else:
            axes, (wide, tall) = np.diag([1, 1, 1 if face == _SIDES else -1]), _POLE_REACH
        self.outwards: Floats = axes[2]
        # The face is what lies on the positive side of four planes through the globe's centre.
        planes = np.array([(1, 0, wide), (-1, 0, wide), (0, 1, tall), (0, -1, tall)]) @ axes

        ends = circles.places.take(ids, axis=0).reshape(-1, 2, 2)
        cut, rows = np.zeros((len(ids), 2), np.bool_), np.flatnonzero(may_leave)
        cut[rows], ends[rows] = _clipped(circles, ids[rows], planes)
        reached = np.flatnonzero(~np.isnan(ends[:, 0, 0]))
        self.ids: Ints = ids[reached]
        self.cut: Bools = cut.take(reached, axis=0)  # which ends lie on the face's edge
        self._ends = ends.take(reached, axis=0).reshape(-1, 2)
        self.points: Floats = self._projected(self._ends) + 0.0

    def _projected(self, places: Floats) -> Any:
        lon, lat = np.radians(places).T
        if self.face < _SIDES:
            east = np.tan(lon - self._centre)
            return np.column_stack([east, np.tan(lat) * np.sqrt(1 + east * east)])
        # The product of two float32s is exact, so the points of a meridian stay exactly collinear.
        # Within 3.2 km of the pole, as this face is, that rounding moves a point by under 0.4 mm.
        radii = np.tan(np.radians(90 - np.abs(places[:, 1:]))).astype(np.float32)
        directions = np.column_stack(sine_and_cosine(places[:, 0])[::-1]).astype(np.float32)
        return np.multiply(directions, radii, dtype=float)

    def vertices_at(self, points: Floats) -> Floats:
        """The longitude and latitude of the vertex at each point of the face, or NaN."""
        if not len(points):
            return points
        ends = np.flatnonzero(~self.cut)
        ranks, sample = rank_points(*np.vstack([self.points.take(ends, axis=0), points]).T)
        places = np.full((len(sample), 2), np.nan)
        places[ranks[: len(ends)]] = self._ends.take(ends, axis=0)
        return places[ranks[len(ends) :]]


def _clipped(circles: Circles, ids: Ints, planes: Floats) -> tuple[Bools, Floats]:
    """Which ends of each arc the planes cut off, and the ends of what is left, or NaN."""
    middles, aheads, reaches = circles.middles[:, ids], circles.aheads[:, ids], circles.reaches[ids]
    # The distance from a plane is linear in s, so each plane bounds s from below or from above.
    heights, slopes = (_dot(planes.T[:, :, None], each) + 0.0 for each in (middles, aheads))
    with np.errstate(all="ignore"):
        enters = np.where(slopes >= 0, -heights / slopes, -np.inf).max(axis=0).clip(min=-reaches)
        leaves = np.where(slopes < 0, -heights / slopes, np.inf).min(axis=0).clip(max=reaches)
        places = _places_of(middles[..., None] + np.c_[enters, leaves] * aheads[..., None])
    ends, lon = circles.places[ids].reshape(-1, 2, 2), places[..., 0]
    # A meridian keeps its longitude exactly. Over a pole it has two, and the pole itself has none.
    on_a_meridian = _on_a_meridian(circles.places[ids])[:, None]
    for end in np.hsplit(ends, 2):
        is_its_own = (np.abs(end[..., 1]) < 90) & (np.cos(np.radians(lon - end[..., 0])) > 0)
        np.copyto(lon, end[..., 0], where=on_a_meridian & is_its_own)
    cut = np.c_[enters > -reaches, leaves < reaches]
    ends[cut] = places[cut]
    ends[~(enters <= leaves)] = np.nan
    return cut, ends


# ---- Overlaps that run from one face into another.


def _with_whole_overlaps(found: Columns, circles: Circles, second_layer: int | None) -> Columns:
    """Give each overlap both of its ends, the smaller first. A face reports only those it owns."""
    unended = (found.kinds == OVERLAP) & np.isnan(found.points[:, 0] + found.ends[:, 0])
    if unended.any():
        joined = [
            (members, ends)
            for members, ends in _stretches(found.take(np.flatnonzero(unended)), circles)
            if second_layer is None or members[0] < second_layer <= members[-1]
        ]
        ends = np.array([ends for _, ends in joined]).reshape(-1, 2, 2)
        counts = np.array([len(members) for members, _ in joined], np.int64)
        ids = np.array([each for members, _ in joined for each in members], np.int64)
        kinds = np.full(len(joined), OVERLAP, np.uint8)
        whole = Columns(kinds, kinds > 0, ends[:, 0], ends[:, 1], Lists(ids, offsets_of(counts)))
        found = Columns.join([found.take(np.flatnonzero(~unended)), whole])

    (x, y), (x2, y2) = found.points.T, found.ends.T
    backwards = (x2 < x) | ((x2 == x) & (y2 < y))
    found.points[backwards], found.ends[backwards] = found.ends[backwards], found.points[backwards]
    return found


def _stretches(parts: Columns, circles: Circles) -> Iterator[tuple[tuple[int, ...], Floats]]:
    """Each overlap's arcs and its two ends, from parts that know one end each.

    Equal edges, and arcs along one meridian or the equator, are exactly collinear on every face. So
    all the ends of their overlaps are reported, and sorted along the arcs they form pairs.

    Any other arcs are collinear only by the chance of one face's rounding, and the other faces
    report no end for them. Their overlap is the whole stretch that they have in common.
    """
    ends: dict[tuple[int, ...], list[Floats]] = defaultdict(list)
    by_chance: set[tuple[int, ...]] = set()
    known = np.fmin(parts.points, parts.ends)
    is_exact = _on_a_meridian(circles.places) | ~circles.places[:, 1::2].any(axis=1)
    for members, end in zip(map(tuple, parts.members.tolist()), known, strict=True):
        in_line: dict[object, list[int]] = defaultdict(list)
        for arc in members:
            edge = frozenset(map(tuple, circles.places[arc].reshape(2, 2).tolist()))
            in_line[is_exact[arc] or edge].append(arc)
        for arcs in in_line.values():
            if len(arcs) > 1:
                ends[tuple(arcs)].append(end)
        if len(in_line) > 1:
            by_chance.add(members)
    for members, listed in ends.items():
        places = circles.in_order(members[0], np.array(listed))
        yield from ((members, places[at : at + 2]) for at in range(0, len(places) - 1, 2))
    for members in sorted(by_chance):
        places = circles.in_order(members[0], circles.places[list(members)].reshape(-1, 2))
        middle = len(members)  # all of the arcs start before any of them ends
        yield members, places[middle - 1 : middle + 1]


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
    circles, ids = Circles(scene.arcs, scene.numbers), scene.arcs.ids
    sole = _sole_faces(scene.arcs.places)[ids]
    parts: list[Columns] = []
    for face in range(_FACES):
        may_reach = (sole == face) | (sole < 0)
        chart = Chart(face, circles, ids[may_reach], sole[may_reach] < 0)
        # The row of each arc on this face. The extra last one is for -1, the end of a path.
        rows = np.full(len(scene.segments) + 1, -1)
        rows[chart.ids] = np.arange(len(chart.ids))
        job = Job(
            chart.points.reshape(-1, 4),
            np.where(chart.cut[:, 1], -1, rows[scene.following[chart.ids]]),
            decimal=False,
            kinds=tuple(kind in kinds for kind in KINDS),
            ids=chart.ids,
            second_layer=scene.second_layer,
            groups=None if scene.groups is None else scene.groups[chart.ids],
        )
        sweeping = share_of(progress, face / _FACES, (face + 1) / _FACES)
        parts.append(_owned(sweep_job(job, workers, limit, sweeping), chart, circles))
        refuse_past(limit, sum(len(part.members.values) for part in parts))
    return _in_order(_with_whole_overlaps(Columns.join(parts), circles, scene.second_layer))


def _owned(found: Columns, chart: Chart, circles: Circles) -> Columns:
    """The results that this face owns, in longitude and latitude.

    An overlap is kept if the face owns either of its ends. The other end may then be NaN.
    """
    points, ends = np.full((2, len(found), 2), np.nan)
    crossing, overlap = np.flatnonzero(~found.at_vertex), found.kinds == OVERLAP
    points[crossing] = circles.crossings(found.members.take(crossing), chart.outwards)
    vertices = chart.vertices_at(np.vstack([found.points[found.at_vertex], found.ends[overlap]]))
    points[found.at_vertex], ends[overlap] = np.split(vertices, [found.at_vertex.sum()])
    for places in (points, ends):
        places[_owning_faces(places) != chart.face] = np.nan
    kept = ~np.isnan(np.fmin(points[:, 0], ends[:, 0]))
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
