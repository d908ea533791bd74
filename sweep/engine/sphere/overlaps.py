"""Overlaps that run from one face into another."""

from collections import defaultdict

import numpy as np

from sweep.engine.sphere.circles import Circles
from sweep.model.columns import Columns
from sweep.model.kinds import OVERLAP


def join_overlaps(found: Columns, circles: Circles) -> Columns:
    """Give each overlap both of its ends, the smaller first. A face knew only those it owns.

    The ends that are left, of one set of arcs, pair off in their order along those arcs.
    """
    overlap = found.kinds == OVERLAP
    partial = overlap & np.isnan(found.points[:, 0] + found.ends[:, 0])
    rows = np.flatnonzero(partial)
    known = np.fmin(found.points[rows], found.ends[rows])
    members = found.members.take(rows)
    angles = circles.angles_along(members.values[members.offsets[:-1]], known)
    by_arcs: dict[bytes, list[int]] = defaultdict(list)
    for item in np.argsort(angles).tolist():
        by_arcs[members[item].tobytes()].append(item)
    for items in by_arcs.values():
        # An odd end is of arcs that only one face's rounding put on one line.
        for start, stop in zip(items[::2], items[1::2], strict=False):
            found.points[rows[start]], found.ends[rows[start]] = known[start], known[stop]
            partial[rows[start]] = False

    (x, y), (x2, y2) = found.points.T, found.ends.T
    backwards = (x2 < x) | ((x2 == x) & (y2 < y))
    found.points[backwards], found.ends[backwards] = found.ends[backwards], found.points[backwards]
    return found.take(np.flatnonzero(~partial)) if partial.any() else found
