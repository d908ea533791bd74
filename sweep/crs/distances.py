"""Lengths on the ground, and the options that are distances, such as `--within 2m`."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from sweep.crs.names import WGS84, degrees_per_unit, in_degrees, kind_of, to_pyproj
from sweep.crs.reprojecting import answer_crs, as_answered, moved, outermost, transformed
from sweep.crs.reprojecting import plane_steps as plane_steps
from sweep.model.arrays import Floats
from sweep.model.errors import InputError
from sweep.model.numbers import Reading, to_length
from sweep.model.segments import Segments

Lengths: TypeAlias = Callable[[Floats, Floats], Floats]  # from each start to its end

_METRES = {"mm": "0.001", "cm": "0.01", "m": "1", "km": "1000"}
_METRES |= {"in": "0.0254", "ft": "0.3048", "mi": "1609.344", "nmi": "1852"}
_TYPED = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?)\s*([a-z°]*)\s*", re.I)

# A projection that is this close to the ground, as a national grid or a UTM zone is, counts as the
# ground. A gap is then the one that a GIS program shows, and is compared exactly.
_TRUE_TO_SCALE = 0.005


def is_geographic(segments: Segments) -> bool:
    """Whether x and y are longitude and latitude. With no CRS, the numbers must fit too."""
    if not in_degrees(segments.sources):
        return False
    box = None if segments.crs else segments.bounds
    return not box or bool((np.abs(box) <= (360, 90, 360, 90)).all())


def ground_steps(crs: str, starts: Floats, ends: Floats) -> Floats:
    """The length of each geodesic, in metres."""
    starts, ends = starts[:, :2], ends[:, :2]
    if kind_of(crs) == "projected":
        origin, crs = crs, to_pyproj(crs).geodetic_crs.to_wkt()
        starts, ends = transformed(starts, origin, crs), transformed(ends, origin, crs)
    unit = degrees_per_unit(crs)
    if (np.abs([starts[:, 1], ends[:, 1]]) * unit > 90).any():
        raise InputError("a line goes past a pole, so it has no length; x must be the longitude")
    geod, starts, ends = to_pyproj(crs).get_geod(), starts * unit, ends * unit
    # Over a step of at most 0.005° (θ radians), the ground is flat to within θ²/8 < 1e-9 of the
    # length. That is many times as fast as PROJ, and most steps of a map are so short.
    dx, dy = (ends - starts).T
    east, north = degree_lengths(geod.a, geod.es, (starts[:, 1] + ends[:, 1]) / 2)
    lengths: Floats = np.hypot(dx * east, dy * north)
    long = np.flatnonzero((np.abs(dx) > 0.005) | (np.abs(dy) > 0.005))
    lengths[long] = geod.inv(*starts[long].T, *ends[long].T)[2]
    return lengths


def degree_lengths(radius: float, e2: float, latitudes: Floats) -> tuple[Floats, Floats]:
    """Those of a degree east and a degree north, on an ellipsoid with the eccentricity √e2."""
    angles = np.radians(latitudes)
    w2 = 1 - e2 * np.sin(angles) ** 2
    across = math.radians(radius) / np.sqrt(w2)
    return across * np.cos(angles), across * (1 - e2) / w2


@dataclass(frozen=True)
class Distance:
    """A distance, and the way to measure it among some coordinates."""

    text: str  # as a summary gives it, such as "2 m"
    amount: float  # in the unit of `between`: metres on the ground, and else the answer's
    between: Lengths
    exact: Fraction | None  # in the coordinates' unit, if that is the same everywhere
    in_metres: bool = False  # `amount` and `between` are

    def frames(self, points: Floats) -> Floats:
        """Rows a, b, c: near each point, a step (dx, dy) is hypot(a·dx + b·dy, c·dy) long."""
        # From the sides of a small triangle. It points toward the origin, and so away from a pole.
        step = 1e-7 * np.maximum(np.abs(points).max(axis=1, initial=0), 100)
        moves = np.copysign(step[:, None], -points)
        start = points + moves * (0, 1)
        sides = (start + moves * way for way in ((1, 0), (0, 1), (1, 1)))
        east, north, both = (self.between(start, end) / step for end in sides)
        shear = (both**2 - east**2 - north**2) / (2 * east) * np.sign(moves.prod(axis=1))
        shear = shear.clip(-north * math.sqrt(0.99), north * math.sqrt(0.99))
        return np.column_stack([east, shear, np.sqrt(north**2 - shear**2)])

    def reach(self, points: Floats, frames: Floats | None = None) -> Floats:
        """For each point, a radius in the coordinates' unit that holds all within the distance."""
        a, b, c = (self.frames(points) if frames is None else frames).T
        # A step is at least a·c / |(a, b, c)| times as long as it is in the coordinates.
        radii: Floats = self.amount * np.sqrt(a * a + b * b + c * c) / (a * c)
        return radii

    def cell_size(self, segments: Segments) -> Fraction:
        """The size of a grid whose cells are this long, or somewhat less where that varies."""
        if self.exact is not None:
            return self.exact
        a, b, c = self.frames(_sample(segments)).T
        size = Decimal(self.amount / np.maximum(a, np.hypot(b, c)).max(initial=1e-30))
        power = Fraction(10) ** size.adjusted()
        return Fraction(size) // power * power


def distance_of(value: Any, option: str, segments: Segments, numbers: Reading) -> Distance:
    """An option's value: a number, or a text such as "2m". It measures among `segments`."""
    unit = ""
    if isinstance(value, str):
        typed = _TYPED.fullmatch(value)
        if not typed or (unit := typed[2].lower().replace("°", "deg")) not in ("", "deg", *_METRES):
            raise InputError(
                f'{option}: "{value}" is not a distance, such as 0.5 or 2m; '
                f"the units are {', '.join(_METRES)} and deg"
            )
        value = float(typed[1])
    length = to_length(value, option, "decimal" if unit else numbers)
    text, shown = f"{value} {unit}".replace(".0 ", " ").strip(), as_answered(segments)
    if unit in _METRES:
        return _in_metres(length * Fraction(_METRES[unit]), text, option, segments)
    if unit and is_geographic(segments):
        length /= Fraction(str(degrees_per_unit(segments.crs)))
        return Distance(text, float(length), plane_steps, length)
    if unit and not is_geographic(shown):
        raise InputError(f"{option} {text}: the input is not in degrees")
    if not unit and is_geographic(shown):
        if length >= Fraction(1, 10):
            or_plain = "" if shown.crs else ", or add --assume-crs none for a plain drawing"
            raise InputError(
                f"{option} {text} would be in degrees, about {float(length) * 111:,.0f} km; give a "
                f"unit, as in {text}m or {text}deg{or_plain}"
            )
        text += " degrees"
    if answer_crs(segments):
        return Distance(text, float(length), partial(_moved_steps, segments), None)
    return Distance(text, float(length), plane_steps, length)


def _in_metres(metres: Fraction, text: str, option: str, segments: Segments) -> Distance:
    crs = segments.crs or (WGS84 if is_geographic(segments) else None)
    if crs is None:
        units = [source.sheet and source.sheet.unit for source in segments.sources]
        if not (millimetres := next(filter(None, units), None)):
            raise InputError(
                f"{option} {text}: the input does not say what its unit is; leave the unit out, "
                "or name the coordinate system with --assume-crs"
            )
        length = metres * 1000 / Fraction(str(millimetres))
        return Distance(text, float(length), plane_steps, length)
    known = to_pyproj(crs)
    unit = known.axis_info[0].unit_conversion_factor
    on_ground = Distance(text, float(metres), partial(ground_steps, crs), None, True)
    scales = on_ground.frames(_sample(segments)) / unit if known.is_projected else (1, 0, 1)
    if known.is_geographic or not np.allclose(scales, (1, 0, 1), 0, _TRUE_TO_SCALE):
        return on_ground
    between = partial(plane_steps, unit=unit)
    return replace(on_ground, between=between, exact=metres / Fraction(str(unit)))


def _moved_steps(segments: Segments, starts: Floats, ends: Floats) -> Floats:
    return plane_steps(moved(segments, starts), moved(segments, ends))


def _sample(segments: Segments) -> Floats:
    """The outermost vertices of each layer."""
    return np.vstack([outermost(layer.coordinates.reshape(-1, 2)) for layer in segments.layers])
