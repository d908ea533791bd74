"""The engine's answers to the canvas. Each question brings its own geometry, so none is stored."""

import base64
from decimal import Context
from fractions import Fraction
from typing import Any

import numpy as np

from sweep.model.arrays import Values
from sweep.model.errors import InputError
from sweep.model.features import Features, Geometries, Source
from sweep.model.numbers import Reading
from sweep.model.segments import Segments, segments_of
from sweep.picture.payload import describe_result
from sweep.queries.find import intersections
from sweep.queries.pair import classify
from sweep.queries.report import table_of

MOST_LISTED = 5_000_000  # segment numbers in one answer
MOST_DRAWN = 100_000  # features added to those that were loaded


def find(question: Any, loaded: Segments, numbers: Reading) -> dict[str, Any]:
    """The intersections of a drawing, whose features number on from those that were loaded."""
    vertices = _vertices(question)
    counts = _unpack(question, "counts", "<u4").astype(np.int64)
    features = _unpack(question, "features", "<u4").astype(np.int64)
    if counts.sum() != len(vertices) or len(counts) != len(features):
        raise InputError("the paths do not match their vertices")
    feature_count = int(features.max(initial=-1)) + 1
    if (np.diff(features) < 0).any() or feature_count > loaded.feature_count + MOST_DRAWN:
        raise InputError(f"features must ascend, and at most {MOST_DRAWN:,} may be added")
    grids = [source.grid for source in loaded.sources if source.grid]
    # The page has the labels and attributes, and finds them by each feature's position.
    source = Source(np.arange(feature_count), grid=grids[0] if len(grids) == 1 else None)
    segments = segments_of(
        Features.of(Geometries.of_lines(vertices, counts, features), source, numbers)
    )
    try:
        found = intersections(segments, limit=MOST_LISTED)
    except InputError:
        raise InputError(
            f"the intersections list more than {MOST_LISTED:,} segments, too many for the canvas; "
            "use sweep find"
        ) from None
    return describe_result(table_of(found, exact=True))


def compare(question: Any, numbers: Reading) -> dict[str, Any]:
    """The case of two segments, their t and u, and what they share."""
    vertices = _vertices(question)
    if len(vertices) != 4:
        raise InputError("a pair has four points")
    pair = classify(vertices[:2], vertices[2:], numbers=numbers)
    return {
        "case": int(pair.case),
        "t": _parameter(pair.t),
        "u": _parameter(pair.u),
        "shared": [[str(x), str(y)] for x, y in filter(None, (pair.exact_point, pair.exact_end))],
    }


def _parameter(value: Fraction | None) -> str | None:
    if value is None:
        return None
    if value.denominator == 1:
        return str(value)
    # A Decimal, since the t of two nearly parallel segments may fit no float.
    short = Context(prec=4).divide(value.numerator, value.denominator)
    return f"{value} {'=' if short == value else '≈'} {short:g}"


def _vertices(question: Any) -> Values:
    values = _unpack(question, "vertices", "<f8")
    if len(values) % 2 or not np.isfinite(values).all():
        raise InputError("each vertex needs a finite x and y")
    return values.reshape(-1, 2)


def _unpack(question: Any, name: str, dtype: str) -> Values:
    try:
        return np.frombuffer(base64.b64decode(question[name], validate=True), dtype)
    except (KeyError, TypeError, ValueError):
        raise InputError(f'"{name}" must be an array in base64') from None
