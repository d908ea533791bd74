"""A query's options, and the scene that they make of its input."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

from sweep.engine.run import Progress
from sweep.model.errors import LIMIT, InputError
from sweep.model.numbers import Reading
from sweep.model.scene import Arcs, Scene
from sweep.model.segments import Segments
from sweep.queries import input_checks
from sweep.queries.groups import Grouping, Same, grouping_of
from sweep.reading.objects import as_segments, reading_for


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
    # What the query itself can do.
    has_sphere: bool = False  # without it, a layer that lies on the sphere is refused
    moves_answer: bool = False  # it sweeps inputs of one CRS in that, and `crs` moves its answer
    by_level: bool = False  # unless `same` says otherwise, OpenStreetMap's levels are kept apart


def build_scene(source: Any, against: Any, options: Query) -> Scene:
    same, self_only = options.same, options.self_only
    if against is not None and self_only:
        raise InputError("a feature that meets itself is in one layer, so give no second one")
    given = [as_segments(source), *([] if against is None else [as_segments(against)])]
    layers, sphere = input_checks.place(
        given,
        sphere=options.sphere,
        plane=options.plane,
        has_sphere=options.has_sphere,
        moves_answer=options.moves_answer,
    )
    segments = layers[0] if against is None else Segments.of_layers(*layers)
    second_layer = None if against is None else len(layers[0])
    grouping = grouping_of(segments, same, options.by_level and not self_only)
    groups = grouping and grouping.numbers[segments.features]
    if second_layer is not None and groups is not None:
        input_checks.warn_if_no_shared_group(groups[:second_layer], groups[second_layer:])
    decided = {
        "on the sphere": sphere and not options.sphere,
        "by level": grouping and same is None,
    }
    return Scene(
        segments,
        reading_for(segments, options.numbers),
        second_layer,
        segments.features if self_only else groups,
        _rules(layers, grouping, self_only, sphere),
        decided=tuple(phrase for phrase, holds in decided.items() if holds),
        arcs=Arcs(segments) if sphere else None,
    )


def _rules(
    layers: Sequence[Segments], grouping: Grouping | None, self_only: bool, sphere: bool
) -> tuple[str, ...]:
    """What limits the question, in words for a picture's caption."""
    rules = []
    if len(layers) == 2:
        first, second = (
            ", ".join(source.name for source in layer.sources if source.name) for layer in layers
        )
        rules.append(f"only between {first or 'one layer'} and {second or 'another layer'}")
    if grouping:
        rules.append(f"only between features of the same {grouping.name}")
    if self_only:
        rules.append("only where a feature meets itself")
    if sphere:
        rules.append("on the sphere")
    return tuple(rules)
