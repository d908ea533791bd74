"""Values between the two vertices of a segment: Z, M, and attributes that vary along a path.

A place on a segment is its parameter t, from 0 at the start to 1 at the end. These are measures,
in floats, and decide nothing.
"""

import re
from contextlib import suppress
from datetime import datetime
from weakref import WeakKeyDictionary

import numpy as np

from sweep.model.arrays import Floats, Ints, Values
from sweep.model.cells import Column
from sweep.model.segments import Segments

_COMPASS = re.compile(r"(?i)(true)?(cog|course|heading|hdg|bearing|azimuth)|true_?track")


def parameters_of(coordinates: Floats, points: Floats) -> Floats:
    """The t of each point on its row x1, y1, x2, y2. It is exactly 0 or 1 at the ends.

    A point that was rounded off its segment is placed by the axis in which the segment is longer.
    """
    scale = safe_scale(coordinates)
    starts = coordinates[:, :2] * scale
    (run, rise), (dx, dy) = (coordinates[:, 2:] * scale - starts).T, (points * scale - starts).T
    by_x = np.abs(run) >= np.abs(rise)
    whole, part = np.where(by_x, run, rise), np.where(by_x, dx, dy)
    t: Floats = np.divide(part, whole, out=np.zeros(len(whole)), where=whole != 0).clip(0, 1) + 0.0
    return t


def safe_scale(coordinates: Floats) -> Floats:
    """A factor for each row: a half where a difference might overflow, and otherwise 1."""
    huge = np.abs(coordinates) >= 2.0**1022
    return np.where(huge.any(axis=1, keepdims=True), 0.5, 1.0) if huge.any() else np.ones((1, 1))


def values_at(segments: Segments, name: str, ids: Ints, t: Floats) -> Values:
    """A vertex column at t along each of these segments.

    Numbers and timestamps are interpolated, and are missing between two vertices if either lacks
    one. A compass course turns the short way. Any other value is that of the segment's start.
    Where a path waits at a point, the value there is that of its arrival.
    """
    start, end = segments.values_at_ends(name, ids, arrived=t == 0).T
    if start.dtype == object:
        return np.fromiter(map(_object_between, start, end, t.tolist()), object, len(t))
    errors = _parameter_errors(segments.coordinates_at(ids))
    if not any(map(_COMPASS.fullmatch, [name, *re.split(r"[\W_]+", name)])):
        return _between(start, end, t, errors)
    # Any other number is no direction: AIS sends 511 for none.
    known = (np.minimum(start, end) >= -180) & (np.maximum(start, end) <= 360)
    turned = _between(start, end + 360 * np.rint((start - end) / 360), t, errors)
    lowest = np.where(np.minimum(start, end) < 0, -180, 0)
    inside = np.where(known, turned - 360 * ((turned - lowest) // 360), np.nan)
    return np.where(t == 0, start, np.where((t == 1) | (start == end), end, inside))


def _parameter_errors(coordinates: Floats) -> Floats:
    """How far `parameters_of` may be off, or 0 on a segment so short that this says little.

    t is a ratio of two differences of rounded coordinates. Each is off by up to two float spacings.
    """
    with np.errstate(all="ignore"):
        extents = np.abs(coordinates[:, 2:] - coordinates[:, :2]).max(axis=1)
        errors = 4 * np.spacing(np.abs(coordinates).max(axis=1)) / extents
    return np.where(errors < 1e-6, errors, 0)


def _between(start: Floats, end: Floats, t: Floats, t_errors: Floats) -> Floats:
    with np.errstate(all="ignore"):
        errors = np.abs(end - start) * t_errors + 2 * np.spacing(np.maximum(abs(start), abs(end)))
        inside = np.where(start == end, start, _without_noise(start + (end - start) * t, errors))
    return np.where(t == 0, start, np.where(t == 1, end, inside))


def _without_noise(values: Floats, errors: Floats) -> Floats:
    """8.5 for 8.499999999999911: a much shorter decimal, where one lies within the error."""
    decimals = np.floor(-np.log10(100 * errors)).clip(0, 22)  # 1e22 is the last exact power of ten
    short = np.round(values * 10**decimals) / 10**decimals + 0.0
    return np.where(np.abs(short - values) <= errors, short, values)


def _object_between(start: object, end: object, t: float) -> object:
    if not isinstance(end if start is None else start, float | datetime):
        return start
    if t in (0, 1):
        value = end if t else start
    elif start is None or end is None:
        return None
    else:
        value = start + (end - start) * t  # type: ignore[operator]
    return value if value == value else None


# What `_constants_and_samples` gave, for the later batches of an answer.
_known: WeakKeyDictionary[Segments, dict[str, tuple[Values, Values]]] = WeakKeyDictionary()


def kept_at(segments: Segments, name: str, ids: Ints, t: Floats) -> Column:
    """The attribute at t along each of these segments. Its type is the same for any segments."""
    features = segments.features_at(ids)
    if not segments.has_vertex_column(name):
        return segments.typed_attribute(name)[features]
    known = _known.setdefault(segments, {})
    if name not in known:
        known[name] = _constants_and_samples(segments, name)
    constants, samples = known[name]
    varies = segments.in_vertex_column(name, ids)
    values = np.where(varies, values_at(segments, name, ids, t), constants[features])
    values[values != values] = None
    return Column.typed(np.concatenate([samples, values]))[len(samples) :]


def _constants_and_samples(segments: Segments, name: str) -> tuple[Values, Values]:
    """Each feature's value in the inputs where none varies, and a sample of every type of value.

    One file of tracks may have a speed that varies, and the next the text "8" in every row. That
    is then a number too.
    """
    ids = np.arange(len(segments))
    varying = segments.values_at_ends(name, ids).ravel()
    samples = _one_of_each_type(varying) if varying.dtype == object else [0.0]
    constants = np.full(segments.feature_count, None)
    features = np.unique(segments.features[~segments.in_vertex_column(name, ids)])
    if len(features):
        given = segments.attribute_values(name)[features]
        if all(isinstance(sample, datetime) for sample in samples):
            given = np.array(Column.typed(given, parse_times=True).tolist(), object)
        elif all(isinstance(sample, float) for sample in samples):
            with suppress(TypeError, ValueError):
                given = np.array([None if each in (None, "") else float(each) for each in given])
        constants[features] = given
    return constants, np.fromiter([*samples, *_one_of_each_type(constants)], object)


def _one_of_each_type(values: Values) -> list[object]:
    """A time with a zone and one without count as two types."""
    present = (value for value in values.tolist() if value is not None)
    return list({(type(each), getattr(each, "tzinfo", None)): each for each in present}.values())
