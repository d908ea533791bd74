"""What the core is asked to sweep for a scene."""

from collections.abc import Collection

import numpy as np

from sweep.core.job import Job
from sweep.index.layers import rows_that_meet
from sweep.model.kinds import KINDS
from sweep.model.scene import Scene


def job_for(scene: Scene, kinds: Collection[str] = KINDS) -> Job:
    """Between two layers, leave out the segments that the index shows to miss the other layer.

    No result would list them.
    """
    layers = scene.segments.layers
    layered = len(layers) == 2 and scene.second_layer == len(layers[0])
    rows = rows_that_meet(layers[0], layers[1], scene.decimal) if layered else None
    if rows is None:
        return whole_job(scene, kinds)
    ids = np.concatenate([rows[0], rows[1] + len(layers[0])])
    return Job(
        np.concatenate([layers[side].coordinates.take(rows[side], axis=0) for side in (0, 1)]),
        np.full(len(ids), -1),  # a joint lies within one layer, so it decides nothing here
        scene.decimal,
        tuple(kind in kinds for kind in KINDS),
        ids=ids,
        second_layer=scene.second_layer,
        groups=None if scene.groups is None else scene.groups[ids],
    )


def whole_job(scene: Scene, kinds: Collection[str] = KINDS) -> Job:
    return Job(
        scene.segments.coordinates,
        scene.segments.following,
        scene.decimal,
        tuple(kind in kinds for kind in KINDS),
        second_layer=scene.second_layer,
        groups=scene.groups,
    )
