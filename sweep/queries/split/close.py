"""The segments that may pass close to given points."""

import sys

import numpy as np

from sweep.engine.finding import find
from sweep.engine.run import Progress
from sweep.model.arrays import Floats, Ints, distinct_pairs
from sweep.model.kinds import KINDS
from sweep.model.limits import refuse_past
from sweep.model.scene import Scene
from sweep.model.segments import from_rows
from sweep.model.source import Source
from sweep.queries.split.places import groups_at
from sweep.queries.split.strips import Strips
from sweep.results.meeting import segment_pairs

# Sweeping a point's square takes about as long as this many steps in the strips.
_STEPS_FOR_EACH = 200


def close_pairs(
    scene: Scene,
    points: Floats,
    groups: Ints | None,
    own: Ints,
    reach: float,
    limit: int | None,
    progress: Progress | None,
) -> tuple[Ints, Ints]:
    """Points and segments of one group: all pairs within reach in x and y, and a few beyond.

    `own` gives each segment two points that it is not paired with. Strips are quick on maps and
    drawings, but quadratic on long, ragged parallels. So the sweep takes over once they have had
    as much time as it needs.
    """
    rows = scene.segments.coordinates
    if not len(rows):
        return own[:, 0], own[:, 1]
    largest = max(float(np.abs(rows).max()), float(np.abs(points).max()))
    strips = Strips(points, groups, reach, largest)
    found: list[tuple[Ints, Ints]] = []
    listed = 0

    def note(point: Ints, segment: Ints) -> None:
        nonlocal listed
        foreign = (point != own[:, 0][segment]) & (point != own[:, 1][segment])
        found.append((point[foreign], segment[foreign]))
        listed += len(found[-1][0])
        refuse_past(limit, listed)

    for point, segment, done in strips.near(rows, scene.groups):
        note(point, segment)
        if progress:
            progress(done / len(rows))
        if strips.work > _STEPS_FOR_EACH * (len(rows) + len(points)) + 4 * listed:
            # The margin covers the reading of a value, and the roundings of a square's corner.
            reach += max(largest, reach) * 2.0**-50 + 2.0**-1070
            rest = np.arange(done, len(rows))
            # A segment that could lie wholly within a square might miss its sides.
            with np.errstate(over="ignore"):
                long = np.abs(rows[rest, 2:] - rows[rest, :2]).max(axis=1) > 4 * reach
            short = rest[~long]
            for point, row, _ in strips.near(rows[short], groups_at(scene.groups, short)):
                note(point, short[row])
            note(*_meeting_squares(scene, rest[long], points, groups, reach, limit))
            break
    if progress:
        progress(1.0)
    point, segment = map(np.concatenate, zip(*found, strict=True))
    return point, segment


def _meeting_squares(
    scene: Scene, chosen: Ints, points: Floats, groups: Ints | None, reach: float, limit: int | None
) -> tuple[Ints, Ints]:
    """Each point with those of the chosen segments that meet a side of the square around it."""
    with np.errstate(over="ignore"):
        box = np.hstack([points - reach, points + reach])
    box = box.clip(-sys.float_info.max, sys.float_info.max)
    sides = box[:, [0, 1, 2, 1, 0, 3, 2, 3, 0, 1, 0, 3, 2, 1, 2, 3]].reshape(-1, 4)
    rows = np.concatenate([scene.segments.coordinates[chosen], sides])
    if scene.groups is not None and groups is not None:
        groups = np.concatenate([scene.groups[chosen], groups.repeat(4)])
    segments = from_rows(rows, Source(np.arange(len(rows))), scene.numbers)
    both = Scene(segments, scene.numbers, len(chosen), groups)
    row, side = segment_pairs(both, find(both, KINDS, 1, limit, None).members, limit).T
    point, row = distinct_pairs((side - len(chosen)) // 4, row).T
    return point, chosen[row]
