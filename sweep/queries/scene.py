"""From a query's arguments to its scene."""

from typing import Any

from sweep.model.arcs import Arcs
from sweep.model.errors import InputError, noting_warnings
from sweep.model.inputs import as_segments, reading_for
from sweep.model.layers import two_layers
from sweep.model.numbers import Reading
from sweep.model.scene import Scene
from sweep.model.segments import Segments, catalog_of
from sweep.queries import doubts
from sweep.queries.groups import Repeated, Same, groups_of


def set_scene(
    source: Any,
    numbers: Reading | None,
    against: Any = None,
    same: Same | None = None,
    self_only: bool = False,
    sphere: bool = False,
) -> Scene:
    if against is not None and self_only:
        raise InputError("a feature that meets itself is in one layer, so give no second one")
    layers = [as_segments(source), *([] if against is None else [as_segments(against)])]
    segments = layers[0] if against is None else two_layers(*layers)
    second_layer = None if against is None else len(layers[0])
    groups = None if same is None else groups_of(catalog_of(segments), same)[segments.features]
    with noting_warnings() as warnings:
        doubts.refuse_degrees_beside_metres(layers)
        if not sphere:
            for layer in layers:
                doubts.doubt_the_plane(layer)
        if second_layer is not None and not sphere:
            doubts.doubt_layers(*layers)
        if second_layer is not None and groups is not None:
            doubts.doubt_groups(groups[:second_layer], groups[second_layer:])
    return Scene(
        segments,
        reading_for(segments, numbers),
        second_layer,
        segments.features if self_only else groups,
        _rules(layers, same, self_only, sphere),
        tuple(warnings),
        Arcs(segments) if sphere else None,
    )


def _rules(
    layers: list[Segments], same: Same | None, self_only: bool, sphere: bool
) -> tuple[str, ...]:
    rules = []
    if len(layers) == 2:
        first, second = (
            ", ".join(source.name for source in catalog_of(layer).sources if source.name)
            for layer in layers
        )
        rules.append(f"only between {first or 'one layer'} and {second or 'another layer'}")
    if same is not None:
        attributes = same if isinstance(same, str | Repeated) else "value"
        rules.append(f"only between features of the same {attributes}")
    if self_only:
        rules.append("only where a feature meets itself")
    if sphere:
        rules.append("on the sphere")
    return tuple(rules)
