"""The input of a query, with the rules for which of its segments may meet."""

import numpy as np

from sweep.model.arrays import Bools, Floats, Ints, changes, record
from sweep.model.errors import InputError
from sweep.model.numbers import Reading
from sweep.model.segments import Segments, following_of

# Computed degrees are rounded to so many decimals: 0.1 micrometre, which hides the floats' noise.
DECIMALS = 12


class Arcs:
    """`places` has each segment's normalized ends, and `ids` the segments that are swept."""

    def __init__(self, segments: Segments) -> None:
        _refuse_other_units(segments)
        self._segments = segments
        self.places = normalized(segments.coordinates.reshape(-1, 2)).reshape(-1, 4)
        # A segment from 180° to −180°, or along a pole, has no length on the globe. It keeps its
        # number but is not swept, unless its whole path is that one point.
        long = (self.places[:, 0] != self.places[:, 2]) | (self.places[:, 1] != self.places[:, 3])
        is_point = np.bincount(segments.paths, long)[segments.paths] == 0
        self.ids = np.flatnonzero(long | (is_point & changes(segments.paths)))
        self.following = following_of(self.places, segments.paths)
        if len(self.ids) < len(segments):
            joined = following_of(self.places[self.ids], segments.paths[self.ids])
            self.following = np.full(len(segments), -1)
            self.following[self.ids] = np.where(joined < 0, -1, self.ids[joined])

    def double_back(self, one: Ints, other: Ints) -> Bools:
        """Whether consecutive arcs overlap, and so are more than a joint.

        That is decided only where it is exact: one is the reverse of the other, or both leave their
        shared vertex the same way along a meridian or the equator.
        """
        a, b = self.places[one], self.places[other]
        swapped = (self.following[one] != other)[:, None]
        a, b = np.where(swapped, b, a), np.where(swapped, a, b)
        back, on = bearings(b[:, :2], a[:, :2]), bearings(b[:, :2], b[:, 2:])
        retraced = ((back == 0) & (on == 0)).any(axis=1) & ((back * on).sum(axis=1) > 0)
        retraced |= (np.abs(b[:, 1]) == 90) & (a[:, 0] == b[:, 2])
        same_way: Bools = retraced | (a[:, :2] == b[:, 2:]).all(axis=1)
        return same_way

    def refusal(self, arc: int, cause: str) -> InputError:
        return _refusal(self._segments, arc, cause)


def normalized(points: Floats) -> Floats:
    """Longitudes in (−180, 180], and 0 at a pole."""
    points = points + 0.0
    lon, lat = points.T
    beyond = np.flatnonzero(np.abs(lon) > 180)
    lon[beyond] = np.round(lon[beyond] - np.copysign(360, lon[beyond]), DECIMALS) + 0.0
    lon[lon == -180] = 180
    lon[np.abs(lat) == 90] = 0
    return points


def sine_and_cosine(degrees: Floats) -> tuple[Floats, Floats]:
    """Exactly zero at the right angles, so that meridians and the equator stay straight."""
    size, angles = np.abs(degrees), np.radians(degrees)
    sine, cosine = np.sin(angles), np.cos(angles)
    sine[(size == 180) | (size == 360)] = 0
    cosine[size == 90] = 0
    return sine, cosine


def bearings(starts: Floats, ends: Floats) -> Floats:
    """The direction in which each arc leaves its start: rows of east and north, of any length."""
    sin_start, cos_start = sine_and_cosine(starts[:, 1])
    sin_end, cos_end = sine_and_cosine(ends[:, 1])
    sin_step, cos_step = sine_and_cosine(ends[:, 0] - starts[:, 0])
    north = cos_start * sin_end - sin_start * cos_end * cos_step
    return np.column_stack([cos_end * sin_step, north])


def _refuse_other_units(segments: Segments) -> None:
    outside = np.abs(segments.coordinates) > (360, 90, 360, 90)
    if outside.any():
        arc, column = np.argwhere(outside)[0].tolist()
        value = segments.coordinates[arc, column]
        name = "latitude" if column % 2 else "longitude"
        raise _refusal(segments, arc, f"{value} is no {name}; x is longitude and y is latitude")


def _refusal(segments: Segments, arc: int, cause: str) -> InputError:
    name = segments.sources[0].name if len(segments.sources) == 1 else ""
    feature = f'feature "{segments.label_values[segments.features[arc]]}"'
    return InputError(f"{name}, {feature}: {cause}" if name else f"{feature}: {cause}")


@record
class Scene:
    segments: Segments
    numbers: Reading
    second_layer: int | None = None  # its first segment
    groups: Ints | None = None  # for each segment
    rules: tuple[str, ...] = ()  # what limits the answer, in words: one phrase for each option
    decided: tuple[str, ...] = ()  # what no option said, for the summary, such as "on the sphere"
    arcs: Arcs | None = None  # on the sphere

    @property
    def sphere(self) -> bool:
        return self.arcs is not None

    @property
    def following(self) -> Ints:
        """The segment that each one is joined to at its end, or -1."""
        return (self.arcs or self.segments).following

    @property
    def decimal(self) -> bool:
        return self.numbers == "decimal"
