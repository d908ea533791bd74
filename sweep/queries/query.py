"""From a query's arguments to its scene."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence, Set
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from sweep.crs.names import refuse_mixed_crs
from sweep.engine.run import Progress
from sweep.model.arrays import Ints
from sweep.model.errors import LIMIT, InputError, noting_warnings
from sweep.model.numbers import Reading
from sweep.model.scene import Arcs, Scene
from sweep.model.segments import Segments
from sweep.model.values import value_key
from sweep.queries import input_checks
from sweep.reading.inputs import File
from sweep.reading.objects import as_segments, reading_for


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


@dataclass(frozen=True, kw_only=True)
class Query:
    """The docstring of `sweep.intersections` says what each means."""

    kinds: str | Iterable[str] | None = None
    same: Same | None = None
    numbers: Reading | None = None
    self_only: bool = False
    through: bool = False
    sphere: bool = False
    plane: bool = False
    workers: int | Executor = 1
    limit: int | None = LIMIT
    progress: Progress | None = None
    # Only a check has these; see `sweep.check`.
    near: Any = None
    gaps: Any = None
    baseline: File | None = None
    baseline_within: Any = None
    encoding: str | None = None

    @staticmethod
    def among(arguments: Mapping[str, Any]) -> "Query":
        """Pick the options out of a function's `locals()`, or out of a command's parameters."""
        fields = Query.__dataclass_fields__
        return Query(**{name: value for name, value in arguments.items() if name in fields})


def build_scene(source: Any, against: Any, options: Query) -> Scene:
    same, self_only, sphere = options.same, options.self_only, options.sphere
    if against is not None and self_only:
        raise InputError("a feature that meets itself is in one layer, so give no second one")
    layers = [as_segments(source), *([] if against is None else [as_segments(against)])]
    segments = layers[0] if against is None else Segments.of_layers(*layers)
    if against is not None:
        refuse_mixed_crs(segments.sources)
    second_layer = None if against is None else len(layers[0])
    groups = None if same is None else groups_of(segments, same)[segments.features]
    with noting_warnings() as warnings:
        input_checks.refuse_degrees_beside_metres(layers)
        input_checks.warn_if_same_varies(segments, same)
        if sphere:
            input_checks.check_for_sphere(segments)
        else:
            for layer in layers:
                input_checks.warn_if_not_planar(layer)
        if second_layer is not None and not sphere:
            input_checks.warn_if_layers_apart(*layers)
        if second_layer is not None and groups is not None:
            input_checks.warn_if_no_shared_group(groups[:second_layer], groups[second_layer:])
    return Scene(
        segments,
        reading_for(segments, options.numbers),
        second_layer,
        segments.features if self_only else groups,
        _rules(layers, options),
        tuple(warnings),
        Arcs(segments) if sphere else None,
    )


def _rules(layers: list[Segments], options: Query) -> tuple[str, ...]:
    """What limits the question, in words for a picture's caption."""
    rules = []
    if len(layers) == 2:
        first, second = (
            ", ".join(source.name for source in layer.sources if source.name) for layer in layers
        )
        rules.append(f"only between {first or 'one layer'} and {second or 'another layer'}")
    if (same := options.same) is not None:
        attributes = same if isinstance(same, str | Repeated) else "value"
        rules.append(f"only between features of the same {attributes}")
    if options.self_only:
        rules.append("only where a feature meets itself")
    if options.sphere:
        rules.append("on the sphere")
    return tuple(rules)
