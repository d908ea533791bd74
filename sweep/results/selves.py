"""The results in which a path meets itself."""

import numpy as np

from sweep.model.arrays import Bools, Lists, Values, changes
from sweep.model.kinds import OVERLAP
from sweep.model.scene import Scene


def meets_own_path(scene: Scene, kinds: Values, members: Lists) -> Bools:
    """For each segment in each row, whether it meets an earlier one of its path there."""
    ids, rows, following = members.values, members.rows, scene.following
    again = ~changes(rows, scene.segments.paths[ids])
    before = np.roll(ids, 1)
    joint = (following[before] == ids) | (following[ids] == before)
    # Two segments of a path may be a joint at a point; three never are.
    meets: Bools = again & (~joint | np.roll(again, 1) | (kinds[rows] == OVERLAP))
    return meets
