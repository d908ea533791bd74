"""The great circle of each arc, and where two of them cross.

A unit vector in floats is within 1e-15 of the true one, and so is an arc of its circle. Where two
circles cross at an angle θ, the crossing is then off by 2e-15 / sin θ at most. A millimetre is
1.6e-10. Where floats cannot promise that, `precise` answers.
"""

import numpy as np

from sweep.engine.sphere import precise
from sweep.model.arrays import Floats, Ints, Lists
from sweep.model.numbers import Reading
from sweep.model.scene import DECIMALS, Arcs, normalized, sine_and_cosine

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
            if (middle := precise.middle(arcs.places[arc].tolist(), numbers)) is None:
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
            points[:, row] = precise.crossing(a, b, self._numbers, outwards.tolist())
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
        (sin_lon, cos_lon), (sin_lat, cos_lat) = map(sine_and_cosine, places.T)
        points = np.stack([cos_lat * cos_lon, cos_lat * sin_lon, sin_lat])
        middles = self.middles.take(ids, axis=1)
        ahead = _cross(self.normals(ids), middles)
        angles: Floats = np.arctan2(_dot(points, ahead), _dot(points, middles))
        return angles


def _dot(a: Floats, b: Floats) -> Floats:
    dot: Floats = a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    return dot


def _cross(a: Floats, b: Floats) -> Floats:
    return np.stack([a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)])
