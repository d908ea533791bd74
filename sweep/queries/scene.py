"""From a query's arguments to its scene."""

from typing import Any

import numpy as np

from sweep.model.arrays import Ints
from sweep.model.errors import InputError, warn
from sweep.model.inputs import as_segments, reading_for
from sweep.model.numbers import Reading
from sweep.model.scene import Scene
from sweep.model.segments import catalog_of, concatenate
from sweep.queries.groups import Same, groups_of


def set_scene(
    source: Any,
    numbers: Reading | None,
    against: Any = None,
    same: Same | None = None,
    self_only: bool = False,
) -> Scene:
    segments, second_layer, groups = as_segments(source), None, None
    if against is not None:
        if self_only:
            raise InputError("a feature that meets itself is in one layer, so give no second one")
        second_layer = len(segments)
        segments = concatenate([segments, as_segments(against)])
    if same is not None:
        groups = groups_of(catalog_of(segments), same)[segments.features]
        if second_layer is not None:
            _warn_if_apart(groups[:second_layer], groups[second_layer:])
    if self_only:
        groups = segments.features
    return Scene(segments, reading_for(segments, numbers), second_layer, groups)


def _warn_if_apart(first: Ints, second: Ints) -> None:
    if len(first) and len(second) and not np.isin(first, second).any():
        message = "the two layers share no value of the attribute, so nothing can meet"
        warn(message)
