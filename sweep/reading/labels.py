"""Which attribute names a feature, by one rule for every format."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from sweep.model.arrays import Values, changes
from sweep.model.features import Source
from sweep.model.values import value_key

ID = re.compile(r"(?i:[fg@]|object|uu)?(?i:id)|.*(?:[_ :-](?i:id)|[a-z]I[dD])")


def labelled(source: Source, head: Source | None = None) -> Source:
    """Label each feature by its id, else its name, else its place, which is its label so far.

    A table that may be read in partitions has a `head`: its first rows. They alone decide which
    columns give the labels, so that every partition decides alike.
    """
    if not (columns := naming_columns((head or source).attributes)):
        return source
    first = as_column(source.attributes[columns[0]])
    with suppress(OverflowError):
        is_whole = first.dtype.kind in "iu" and np.can_cast(first.dtype, np.int64)
        if is_whole or {*map(type, first)} <= {int}:
            return replace(source, labels=first.astype(np.int64, copy=False), integer_ids=True)
    labels = _texts(first)
    for column in columns[1:]:
        if not all(labels):
            others = _texts(as_column(source.attributes[column]))
            labels = [label or other for label, other in zip(labels, others, strict=True)]
    if not all(labels):
        # A place must not pass for another feature's id, and a partition cannot see every id.
        taken = set(labels)
        labels = [
            label or (f"#{place}" if head or place in taken else place)
            for label, place in zip(labels, map(str, source.labels.tolist()), strict=True)
        ]
    return replace(source, labels=as_column(labels))


def naming_columns(attributes: Mapping[str, Sequence[Any] | Values]) -> list[str]:
    """In order of preference."""
    by_name = {name.casefold(): name for name in attributes}
    columns = [by_name[name] for name in ("id", "name", "label", "title") if name in by_name]
    if "id" in by_name or not (ids := next(filter(ID.fullmatch, attributes), "")):
        return columns
    # The likes of link_id may be the feature's own or refer to something else, as zone_id does.
    values = as_column(attributes[ids])
    if values.dtype.kind in "iu":
        return [ids, *columns] if changes(np.sort(values)).all() else columns
    given = list(filter(None, _texts(values)))
    return [ids, *columns] if len(set(given)) == len(given) > 0 else columns


def as_column(values: Sequence[Any] | Values) -> Values:
    return values if isinstance(values, np.ndarray) else np.fromiter(values, object, len(values))


def _texts(values: Values) -> list[str]:
    items = values.tolist()
    with suppress(TypeError):
        return list(map(str.strip, items))
    return [str(item).strip() if type(item) in (str, int) else value_key(item) for item in items]
