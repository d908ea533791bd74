"""The input of a query, with the rules for which of its segments may meet."""

import re
import warnings
from collections.abc import Collection, Hashable, Mapping, Sequence, Set
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from sweep.core.crossings import exact_crossing
from sweep.core.job import Job
from sweep.core.segment import between
from sweep.model.arrays import Ints
from sweep.model.errors import InputError, InputWarning
from sweep.model.inputs import as_segments, reading_for
from sweep.model.kinds import KINDS
from sweep.model.numbers import ExactPoint, Reading
from sweep.model.segments import Segments, concatenate

_MISSING_IN_PANDAS = ("NAType", "NaTType")
_WHOLE_WITH_A_POINT = re.compile(r"(-?\d+)\.0+")


@dataclass(frozen=True)
class Scene:
    segments: Segments
    numbers: Reading
    second_layer: int | None = None  # its first segment
    groups: Ints | None = None  # for each segment

    @property
    def decimal(self) -> bool:
        return self.numbers == "decimal"

    def job(self, kinds: Collection[str] = KINDS) -> Job:
        return Job(
            self.segments.coordinates,
            self.segments._following,
            self.decimal,
            tuple(kind in kinds for kind in KINDS),
            second_layer=self.second_layer,
            groups=self.groups,
        )

    def crossing_of(self, members: Sequence[int]) -> ExactPoint:
        """The exact point that these segments cross at."""
        rows = (self.segments.coordinates[number].tolist() for number in members)
        lines = (between(row[0], row[1], row[2], row[3], self.decimal) for row in rows)
        first = next(line for line in lines if not line.is_point())
        x, y = exact_crossing(first, next(line for line in lines if first.turn(line) != 0))
        return Fraction(*x), Fraction(*y)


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
    if len(values) != segments._feature_count:
        raise InputError(f"same has {len(values)} values for {segments._feature_count} features")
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
        warnings.warn(message, InputWarning, stacklevel=4)
