"""What the core is asked to sweep for a scene."""

from collections.abc import Collection

from sweep.core.job import Job
from sweep.model.kinds import KINDS
from sweep.model.scene import Scene
from sweep.model.segments import paths_of


def job_for(scene: Scene, kinds: Collection[str] = KINDS) -> Job:
    return Job(
        scene.segments.coordinates,
        paths_of(scene.segments).following,
        scene.decimal,
        tuple(kind in kinds for kind in KINDS),
        second_layer=scene.second_layer,
        groups=scene.groups,
    )
