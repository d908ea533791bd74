"""Warnings of what the input had and its pieces lack."""

from collections.abc import Sequence

import numpy as np

from sweep.model.arrays import Ints
from sweep.model.errors import warn
from sweep.model.scene import Scene
from sweep.model.segments import catalog_of
from sweep.model.source import Source
from sweep.model.table import as_text
from sweep.model.words import counted

# These tell a cutter or a plotter what to do with a line.
_OPERATIONS = ("stroke", "color", "layer")


def warn_of_heights(scene: Scene, sources: Sequence[Source]) -> None:
    if names := [source.name or "the input" for source in sources if source.has_z]:
        message = f"{', '.join(dict.fromkeys(names))}: Z is dropped from the pieces"
        if scene.groups is None and scene.second_layer is None:
            message += ", and lines that cross at any heights are cut; --same keeps levels apart"
        warn(message)


def warn_of_unlike_doubles(scene: Scene, removed: Ints, kept: Ints) -> None:
    """Takes the feature of each piece that was merged away, and of the piece that it lay on."""
    catalog = catalog_of(scene.segments)
    known = {name.casefold() for name in catalog.attribute_names}
    for name in _OPERATIONS:
        if name not in known:
            continue
        texts = np.array(list(map(as_text, catalog.attribute(name))), object)
        unlike = np.flatnonzero(texts[removed] != texts[kept])
        if len(unlike):
            lost, left = (
                f'{catalog.labels[feature]} ("{texts[feature]}")'
                for feature in (removed[unlike[0]], kept[unlike[0]])
            )
            warn(
                f"merging removed {counted(len(unlike), 'piece')} under a line of another {name}, "
                f"such as part of {lost} under {left}; to keep both, add --same {name}"
            )
