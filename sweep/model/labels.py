"""Which attribute names a feature, by one rule for every format."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sweep.model.arrays import Ints, Values

_ID = re.compile(r"(?i:[fg@]|object|uu)?(?i:id)|.*(?:[_ :-](?i:id)|[a-z]I[dD])")
_NAMES = ("name", "label", "title")


def choose_labels(attributes: Mapping[str, Sequence[Any] | Values], places: Ints) -> Values:
    """Each feature's id, else its name, else its place: a line, row or position."""
    labels = [""] * len(places)
    columns = _naming_columns(attributes)
    if not columns:
        return places
    for column in columns:
        if not all(labels):
            labels = [label or _text(value) for label, value in zip(labels, column, strict=True)]
    if not all(labels):
        # A place must not pass for another feature's id.
        taken = set(labels)
        labels = [
            label or (f"#{place}" if place in taken else place)
            for label, place in zip(labels, map(str, places.tolist()), strict=True)
        ]
    return np.array(labels, object)


def _naming_columns(attributes: Mapping[str, Sequence[Any] | Values]) -> list[Any]:
    by_name = {name.casefold(): name for name in attributes}
    columns = [attributes[by_name[name]] for name in _NAMES if name in by_name]
    if "id" in by_name:
        return [attributes[by_name["id"]], *columns]
    # The likes of link_id may be the feature's own or refer to something else, as zone_id does.
    ids = next((attributes[name] for name in attributes if _ID.fullmatch(name)), ())
    given = [value for value in ids if isinstance(value, str | int | float | np.number)]
    return [ids, *columns] if given and len(set(given)) == len(given) else columns


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).strip()
