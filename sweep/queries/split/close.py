"""The segments that may pass close to given points."""

import math
import sys

import numpy as np
from librt.vecs import vec
from mypy_extensions import i64

from sweep.engine.finding import find
from sweep.engine.run import Progress
from sweep.index.nearest import Bands
from sweep.model.arrays import Floats, Ints, distinct_pairs, stable_order
from sweep.model.errors import refuse_past
from sweep.model.features import Features, Source
from sweep.model.kinds import KINDS
from sweep.model.scene import Scene
from sweep.model.segments import segments_of
from sweep.queries.meeting_pairs import segment_pairs

# Sweeping a point's square takes about as long as this many steps in the bands.
_STEPS_FOR_EACH = 500
_STEPS_AT_A_TIME = 2**17  # between them, progress is shown and Ctrl-C is heard


def close_pairs(
    scene: Scene,
    points: Floats,
    groups: Ints | None,
    own: Ints,
    reach: float,
    limit: int | None,
    progress: Progress | None,
) -> tuple[Ints, Ints]:
    """Each point and segment of one group that are within reach in x and y, and a few more.

    `own` gives each segment two points that it is not paired with. Looking the segments up in
    bands is quick on maps and drawings, but quadratic on long parallels of uneven length. So the
    bands get as much time as a sweep would need, and the segments that are then left are swept.
    """
    rows = scene.segments.coordinates
    if not len(rows):
        return own[:, 0], own[:, 1]
    largest = max(rows.max(), -rows.min(), points.max(), -points.min(), reach)
    power = -math.frexp(largest)[1]
    bands, order = _in_bands(_normalized(points, groups, power), math.ldexp(reach, power))
    position = np.empty_like(order)
    position[order] = np.arange(len(order))
    found: list[tuple[Ints, Ints]] = []
    listed = 0

    def look_up(ids: Ints, budget: float) -> Ints:
        """Returns the segments that are left when the work budget runs out."""
        nonlocal listed
        within = None if scene.groups is None else scene.groups[ids]
        scaled = vec[float](_normalized(rows.take(ids, axis=0), within, power).ravel())
        ends, done = vec[i64](position[own.take(ids, axis=0).ravel()]), 0
        while done < len(ids) and int(bands.steps) <= budget + 4 * listed:
            pairs, done = bands.near(scaled, ends, done, _STEPS_AT_A_TIME)
            point, row = np.array(pairs, np.int64).reshape(-1, 2).T
            found.append((order[point], ids[row]))
            listed += len(point)
            refuse_past(limit, listed)
            if progress:
                progress((len(rows) - len(ids) + done) / len(rows))
        return ids[done:]

    if len(rest := look_up(np.arange(len(rows)), _STEPS_FOR_EACH * (len(rows) + len(points)))):
        # The margin covers the reading of a value, and the roundings of a square's corner.
        with np.errstate(over="ignore"):
            reach += largest * 2.0**-50 + 2.0**-1070
            # A segment that could lie wholly within a square might miss its sides.
            long = np.abs(rows[rest, 2:] - rows[rest, :2]).max(axis=1) > 4 * reach
        point, segment = _meeting_squares(scene, rest[long], points, groups, reach, limit)
        foreign = (point[:, None] != own[segment]).all(axis=1)
        found.append((point[foreign], segment[foreign]))
        look_up(rest[~long], math.inf)
        if progress:
            progress(1.0)
    point, segment = map(np.concatenate, zip(*found, strict=True))
    return point, segment


def _normalized(rows: Floats, groups: Ints | None, power: int) -> Floats:
    """Scaled to within ±1, so that nothing overflows. Groups are stacked too far apart to meet."""
    scaled: Floats = np.ldexp(rows, power)
    if groups is not None:
        scaled[:, 1::2] += 8.0 * groups[:, None]
    return scaled


def _in_bands(points: Floats, reach: float) -> tuple[Bands, Ints]:
    """About √n bands of about √n points each, and the order of the points in them."""
    x, y = points.T
    heights = np.sort(y)
    # Reading and scaling move a point and a segment by 2u·(top + 1) each, where u = 2**-53, and
    # the bands' own arithmetic adds 24u of that. This allows 64u.
    reach += (max(heights[-1], 0) + 1) * 2.0**-47
    borders = np.unique(heights[:: math.isqrt(len(y))])
    offsets = np.append(np.searchsorted(heights, borders), len(y))
    order = np.argsort(x, kind="stable")  # they come nearly sorted
    order = order[stable_order(np.searchsorted(borders, y[order], "right"))]
    bounds = vec[float](borders - reach), vec[float](heights[offsets[1:] - 1] + reach)
    columns = vec[float](x[order]), vec[float](y[order])
    return Bands(*columns, vec[i64](offsets), *bounds, float(reach)), order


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
    segments = segments_of(Features.of_rows(rows, Source(np.arange(len(rows))), scene.numbers))
    both = Scene(segments, scene.numbers, len(chosen), groups)
    row, side = segment_pairs(both, find(both, KINDS, 1, limit, None), limit).T
    point, row = distinct_pairs((side - len(chosen)) // 4, row).T
    return point, chosen[row]
