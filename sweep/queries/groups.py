"""`same`: which features are in one group, and so may meet."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from sweep.model.arrays import Ints
from sweep.model.errors import InputError
from sweep.model.segments import Segments
from sweep.model.values import value_key


@dataclass(frozen=True)
class Repeated:
    """`--same` given several times. As a plain list it would mean one value for each feature."""

    texts: tuple[str, ...]

    def __str__(self) -> str:
        return ",".join(self.texts)


Same: TypeAlias = str | Repeated | Sequence[Any]


class Term(NamedTuple):
    name: str
    default: str | None  # stands for a missing value; with one, the attribute may be absent


def terms_of(same: str | Repeated, names: Iterable[str]) -> list[Term]:
    """The attributes in "layer=0,bridge". A text that is one of `names` is never taken apart."""
    known = {name.casefold() for name in names}
    terms = []
    for text in [same] if isinstance(same, str) else same.texts:
        for part in [text] if text.casefold() in known else map(str.strip, text.split(",")):
            name, equals, default = part.partition("=")
            if part.casefold() in known or not equals:
                terms.append(Term(part, None))
            else:
                terms.append(Term(name.strip(), value_key(default)))
    if not all(term.name or "" in known for term in terms):
        raise InputError(f'--same "{same}" leaves out the name of an attribute')
    return terms


def keys_of(segments: Segments, terms: Sequence[Term]) -> list[tuple[str, ...]]:
    """Each feature's values of the terms. An attribute with no default must be in the input."""
    known = {name.casefold() for name in segments.attribute_names}
    columns = [
        [default] * segments.feature_count
        if default is not None and name.casefold() not in known
        else [value_key(value) or default or "" for value in segments.attribute_values(name)]
        for name, default in terms
    ]
    return list(zip(*columns, strict=True))


def keys_in_part(segments: Segments, terms: Sequence[Term]) -> list[tuple[str, ...]]:
    """As `keys_of`, for a part of the input. It may lack an attribute that other parts have."""
    return keys_of(segments, [Term(name, default or "") for name, default in terms])


def groups_of(segments: Segments, same: Same) -> Ints:
    """The number of each feature's group."""
    keys: Iterable[Hashable]
    if isinstance(same, str | Repeated):
        keys = keys_of(segments, terms_of(same, segments.attribute_names))
    elif not isinstance(same, Collection) or isinstance(same, Mapping | Set):
        raise InputError(
            f"same is an attribute's name or a list of values, not a {type(same).__name__}"
        )
    elif len(same) != segments.feature_count:
        raise InputError(f"same has {len(same)} values for {segments.feature_count} features")
    else:
        keys = map(value_key, same)
    return numbered(keys)


def numbered(keys: Iterable[Hashable]) -> Ints:
    """A number for each key, in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)


def groups_at(groups: Ints | None, items: Ints) -> Ints | None:
    return None if groups is None else groups[items]
