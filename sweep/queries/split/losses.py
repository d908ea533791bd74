"""Warnings of what the input had and its pieces lack."""

from collections.abc import Sequence

import numpy as np

from sweep.model.arrays import Floats, Ints
from sweep.model.errors import warn
from sweep.model.features import Source
from sweep.model.messages import counted
from sweep.model.scene import Scene
from sweep.model.table import as_text

# These tell a cutter or a plotter what to do with a line.
_OPERATIONS = ("stroke", "fill", "color", "layer")

# A cell that is a larger share of a usual segment than this is worth a warning.
_FINE_ENOUGH = 0.001


def warn_of_heights(scene: Scene, sources: Sequence[Source]) -> None:
    if names := [source.name or "the input" for source in sources if source.has_z]:
        message = (
            f"{', '.join(dict.fromkeys(names))}: Z is dropped from the pieces without --keep-z"
        )
        if scene.groups is None and scene.second_layer is None:
            message += ", and lines that cross at any heights are cut; --same keeps levels apart"
        warn(message)


def warn_of_coarse_grid(scene: Scene, size: float, collapsed: int, rounded: bool) -> None:
    """The default grid goes by the largest coordinate, so one outlier can make it coarse."""
    rows = scene.segments.coordinates
    if collapsed:
        harm = f"{counted(collapsed, 'line')} within one cell left out"
    elif rounded and size > _FINE_ENOUGH * _usual_extent(rows):
        harm = "points moved by up to half a cell"
    else:
        return
    segment, end = divmod(int(np.abs(rows).argmax()) // 2, 2)
    label = scene.segments.label_values[scene.segments.features[segment]]
    x, y = rows[segment, 2 * end :][:2]
    warn(
        f'{harm}: the grid is {size:g}, since feature "{label}" reaches ({x:.15g}, {y:.15g}); '
        "if that is an outlier, remove it, and otherwise move the origin nearer or give --grid"
    )


def _usual_extent(rows: Floats) -> float:
    """The median of the segments' widths or heights, whichever is larger."""
    halves = np.abs(rows[:, 2:] / 2 - rows[:, :2] / 2).max(axis=1)
    halves = np.sort(halves[halves > 0])
    return 2 * float(halves[len(halves) // 2]) if len(halves) else np.inf


def warn_of_unlike_doubles(scene: Scene, removed: Ints, kept: Ints) -> None:
    """Takes the feature of each piece that was merged away, and of the piece that it lay on."""
    segments = scene.segments
    known = {name.casefold() for name in segments.attribute_names}
    traits = [
        (name, list(map(as_text, segments.attribute_values(name))), f"add --same {name}")
        for name in _OPERATIONS
        if name in known
    ]
    if any(source.sheet for source in segments.sources):
        widths = [width for source in segments.sources for width in _widths(source)]
        traits.append(("width", widths, "put them on two layers and add --same layer"))
    told = np.zeros(len(removed), np.bool_)
    for name, values, way_out in traits:
        texts = np.array(values, object)
        differs = texts[removed] != texts[kept]
        # Warn of a different width only if no other difference has been named.
        unlike = np.flatnonzero(differs & ~told if name == "width" else differs)
        told |= differs
        if len(unlike):
            lost, left = (
                f'{segments.label_values[feature]} ("{texts[feature]}")'
                for feature in (removed[unlike[0]], kept[unlike[0]])
            )
            warn(
                f"merging removed {counted(len(unlike), 'piece')} under a line of another {name}, "
                f"such as part of {lost} under {left}; to keep both, {way_out}"
            )


def _widths(source: Source) -> list[str]:
    """Four digits leave out what the rounding of a rotation did to a width."""
    widths = source.sheet.widths if source.sheet else [None] * len(source.labels)
    return [f"{width:.4g} mm" if width else "" for width in widths]
