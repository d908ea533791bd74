"""`same`: which features are in one group, and so may meet."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from sweep.model.arrays import Ints
from sweep.model.errors import InputError
from sweep.model.features import own_name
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
    columns = []
    for name, default in terms:
        if segments.has_vertex_column(name):
            raise InputError(
                f'"{name}" changes along a path, so --same cannot group by it; '
                "give each stretch with one value a path of its own"
            )
        if not default and name.casefold() == "layer" and _is_openstreetmap(segments):
            default = "0"
        if default is None or own_name(name, segments.attribute_names):
            values = map(value_key, segments.attribute_values(name).tolist())
            columns.append([value or default or "" for value in values])
        else:
            columns.append([default] * segments.feature_count)
    return list(zip(*columns, strict=True))


def keys_in_part(segments: Segments, terms: Sequence[Term]) -> list[tuple[str, ...]]:
    """As `keys_of`, for a part of the input. It may lack an attribute that other parts have."""
    return keys_of(segments, [Term(name, default or "") for name, default in terms])


class Grouping(NamedTuple):
    name: str  # what the features of one group share
    numbers: Ints  # of each feature's group


def grouping_of(segments: Segments, same: Same | None, by_level: bool) -> Grouping | None:
    if same is None:
        return _levels(segments) if by_level and _is_openstreetmap(segments) else None
    if isinstance(same, str | Repeated):
        if str(same).casefold() == "none" and not own_name("none", segments.attribute_names):
            return None
        terms = terms_of(same, segments.attribute_names)
        return Grouping(str(same), numbered(keys_of(segments, terms)))
    if not isinstance(same, Collection) or isinstance(same, Mapping | Set):
        raise InputError(
            f"same is an attribute's name or a list of values, not a {type(same).__name__}"
        )
    if len(same) != segments.feature_count:
        raise InputError(f"same has {len(same)} values for {segments.feature_count} features")
    return Grouping("value", numbered(map(value_key, same)))


def _is_openstreetmap(segments: Segments) -> bool:
    return all(source.format == "osm" for source in segments.sources)


def _levels(segments: Segments) -> Grouping:
    """The sort of bridge or tunnel does not matter: a viaduct is on the level of a bridge."""
    keys = keys_of(segments, [Term("layer", "0"), Term("bridge", "no"), Term("tunnel", "no")])
    levels = ((layer, bridge != "no", tunnel != "no") for layer, bridge, tunnel in keys)
    return Grouping("level", numbered(levels))


def numbered(keys: Iterable[Hashable]) -> Ints:
    """A number for each key, in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)


def groups_at(groups: Ints | None, items: Ints) -> Ints | None:
    return None if groups is None else groups[items]
