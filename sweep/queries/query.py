"""A query's options, and the scene that they make of its input."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

from sweep.crs.names import refuse_mixed_crs
from sweep.engine.run import Progress
from sweep.model.errors import LIMIT, InputError, noting_warnings
from sweep.model.numbers import Reading
from sweep.model.scene import Arcs, Scene
from sweep.model.segments import Segments
from sweep.queries import input_checks
from sweep.queries.groups import Grouping, Same, grouping_of
from sweep.reading.inputs import File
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
    by_level: bool = False  # unless `same` says otherwise, OpenStreetMap's levels are kept apart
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
    grouping = grouping_of(segments, same, options.by_level and not self_only)
    groups = grouping and grouping.numbers[segments.features]
    with noting_warnings() as warnings:
        input_checks.refuse_degrees_beside_metres(layers)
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
        _rules(layers, grouping, options),
        decided=("by level",) if grouping and same is None else (),
        warnings=tuple(warnings),
        arcs=Arcs(segments) if sphere else None,
    )


def _rules(layers: list[Segments], grouping: Grouping | None, options: Query) -> tuple[str, ...]:
    """What limits the question, in words for a picture's caption."""
    rules = []
    if len(layers) == 2:
        first, second = (
            ", ".join(source.name for source in layer.sources if source.name) for layer in layers
        )
        rules.append(f"only between {first or 'one layer'} and {second or 'another layer'}")
    if grouping:
        rules.append(f"only between features of the same {grouping.name}")
    if options.self_only:
        rules.append("only where a feature meets itself")
    if options.sphere:
        rules.append("on the sphere")
    return tuple(rules)
