"""From a query's arguments to its scene."""

import re
from collections.abc import Collection, Hashable, Mapping, Sequence, Set
from typing import Any

import numpy as np

from sweep.model.arrays import Ints
from sweep.model.errors import InputError, warn
from sweep.model.inputs import as_segments, reading_for
from sweep.model.numbers import Reading
from sweep.model.scene import Scene
from sweep.model.segments import Segments, catalog_of, concatenate

_MISSING_IN_PANDAS = ("NAType", "NaTType")
_WHOLE_WITH_A_POINT = re.compile(r"(-?\d+)\.0+")


def set_scene(
    source: Any,
    numbers: Reading | None,
    against: Any = None,
    same: str | Sequence[Any] | None = None,
    self_only: bool = False,
) -> Scene:
    segments, second_layer, groups = as_segments(source), None, None
    if against is not None:
        if self_only:
            raise InputError("a feature that meets itself is in one layer, so give no second one")
        second_layer = len(segments)
        segments = concatenate([segments, as_segments(against)])
    if same is not None:
        groups = _groups(segments, same)[segments.features]
        if second_layer is not None:
            _warn_if_apart(groups[:second_layer], groups[second_layer:])
    if self_only:
        groups = segments.features
    return Scene(segments, reading_for(segments, numbers), second_layer, groups)


def _groups(segments: Segments, same: str | Sequence[Any]) -> Ints:
    values = segments.attribute(same) if isinstance(same, str) else same
    if not isinstance(values, Collection) or isinstance(values, Mapping | Set):
        raise InputError(
            f"same is an attribute's name or a list of values, not a {type(same).__name__}"
        )
    if len(values) != catalog_of(segments).feature_count:
        raise InputError(
            f"same has {len(values)} values for {catalog_of(segments).feature_count} features"
        )
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(_key(value), len(numbers)) for value in values], np.int64)


def _key(value: Any) -> str:
    """A value as a table would hold it, so that 1, 1.0 and "1" are one layer in any format."""
    if isinstance(value, float | np.floating):
        value = None if np.isnan(value) else int(value) if value.is_integer() else value
    if value is None or type(value).__name__ in _MISSING_IN_PANDAS:
        return ""
    text = str(value).strip()
    whole = _WHOLE_WITH_A_POINT.fullmatch(text)
    return whole[1] if whole else text


def _warn_if_apart(first: Ints, second: Ints) -> None:
    if len(first) and len(second) and not np.isin(first, second).any():
        message = "the two layers share no value of the attribute, so nothing can meet"
        warn(message)
