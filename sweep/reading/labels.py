"""Which attribute names a feature, by one rule for every format."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from sweep.model.arrays import Ints, Values, changes
from sweep.model.features import Source
from sweep.model.values import value_key

_ID = re.compile(r"(?i:[fg@]|object|uu)?(?i:id)|.*(?:[_ :-](?i:id)|[a-z]I[dD])")
_NAMES = ("name", "label", "title")


def labelled(source: Source, head: Source | None = None) -> Source:
    """Label each feature by its id, else its name, else its place, which is its label so far.

    A table that may be read in partitions has a `head`: its first rows. They alone decide which
    columns give the labels, so that every partition decides alike.
    """
    columns, repeating = _naming_columns((head or source).attributes)
    first = source.attributes[columns[0]] if columns else ()
    if (numbers := _whole_numbers(first)) is not None:
        return replace(source, labels=numbers, integer_ids=True)
    labels = _names(source, first, columns[1:])
    if repeating:
        deciding = labels
        if head and columns:
            deciding = _names(head, head.attributes[columns[0]], columns[1:])
        if not columns or not all(deciding):
            which = "features with no name" if any(deciding) else "features"
            note = f"{repeating:.40} repeats, so {which} are labelled by their place"
            note += f" in {source.name}" if source.name else ""
            source = replace(source, notes=(*source.notes, note))
    if not all(labels):
        # A place must not pass for another feature's id, and a partition cannot see every id.
        taken = set(labels)
        labels = [
            label or (f"#{place}" if head or place in taken else place)
            for label, place in zip(labels, map(str, source.labels.tolist()), strict=True)
        ]
    return replace(source, labels=np.fromiter(labels, object, len(labels))) if columns else source


def naming_columns(attributes: Mapping[str, Sequence[Any] | Values]) -> list[str]:
    return _naming_columns(attributes)[0]


def _naming_columns(attributes: Mapping[str, Sequence[Any] | Values]) -> tuple[list[str], str]:
    """The columns in order of preference, and an id that is passed over since it repeats."""
    by_name = {name.casefold(): name for name in attributes}
    columns = [by_name[name] for name in _NAMES if name in by_name]
    if "id" in by_name:
        return [by_name["id"], *columns], ""
    # The likes of link_id may be the feature's own or refer to something else, as zone_id does.
    ids = next(filter(_ID.fullmatch, attributes), "")
    values = attributes[ids] if ids else ()
    if (numbers := _whole_numbers(values)) is not None:
        count, distinct = len(numbers), int(changes(np.sort(numbers)).sum())
    else:
        given = [value for value in values if isinstance(value, str | int | float | np.number)]
        count, distinct = len(given), len(set(given))
    if distinct < count:
        return columns, ids
    return [ids, *columns] if count else columns, ""


def _whole_numbers(values: Sequence[Any] | Values) -> Ints | None:
    """The values as int64, if all are such."""
    if isinstance(values, np.ndarray) and values.dtype != object:
        fits = values.dtype.kind in "iu" and np.can_cast(values.dtype, np.int64)
        return values.astype(np.int64, copy=False) if fits else None
    with suppress(OverflowError):
        if len(values) and type(values[0]) is int and set(map(type, values)) == {int}:
            return np.array(values, np.int64)
    return None


def _names(source: Source, first: Sequence[Any] | Values, others: Sequence[str]) -> list[str]:
    """Each feature's value in the first column, or else in the others, as text. It may be empty."""
    names = _texts(first)
    for column in others:
        if not all(names):
            further = _texts(source.attributes[column])
            names = [name or other for name, other in zip(names, further, strict=True)]
    return names


def _texts(values: Sequence[Any] | Values) -> list[str]:
    items = values.tolist() if isinstance(values, np.ndarray) else values
    with suppress(TypeError):
        return list(map(str.strip, items))
    return [str(item).strip() if type(item) in (str, int) else value_key(item) for item in items]
