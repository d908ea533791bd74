"""The first intersection of a forbidden kind, without looking for the rest."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from sweep.core import Sweep
from sweep.engine.jobs import job_for
from sweep.engine.order import in_sweep_order
from sweep.engine.run import BATCH, Progress
from sweep.geometry.predicates import cross_sign
from sweep.model.arrays import Bools, changes
from sweep.model.columns import Columns
from sweep.model.errors import InputError
from sweep.model.kinds import KINDS, OVERLAP, Kind, chosen_kinds
from sweep.model.numbers import Point, Reading, exact_point
from sweep.model.scene import Scene
from sweep.model.segments import paths_of
from sweep.queries.scene import set_scene
from sweep.queries.through import passes_through
from sweep.results.intersection import Intersection, each_intersection

SELF = "self"  # a path that meets itself, whatever the kind
FAULTS = (Kind.CROSSING, Kind.TOUCH, Kind.OVERLAP, SELF)


def check(
    source: Any,
    against: Any = None,
    kinds: str | Iterable[str] | None = None,
    same: str | Sequence[Any] | None = None,
    numbers: Reading | None = None,
    *,
    self_only: bool = False,
    through: bool = False,
    progress: Progress | None = None,
) -> Intersection | None:
    """The first crossing, touch, overlap or path that meets itself, or None if there is none.

    `kinds` replaces that list, in which "self" names the last. With `self_only` or `through`,
    every kind counts unless `kinds` is given. The arguments are those of `intersections`.
    """
    default = KINDS if self_only or through else FAULTS
    chosen = chosen_kinds(default if kinds is None else kinds, (*KINDS, SELF))
    scene = set_scene(source, numbers, against, same, self_only)
    if against is not None:
        chosen.discard(SELF)
    if through:
        chosen.discard(Kind.OVERLAP)
    if not chosen:
        raise InputError(
            "this check could never fail: it needs a kind that can occur, and there is no self "
            "between two layers, and no overlap where paths pass through each other"
        )
    sweep = Sweep(job_for(scene, KINDS if SELF in chosen else chosen))
    groups = np.zeros(len(scene.segments), np.int64) if scene.groups is None else scene.groups
    faults: list[Columns] = []
    while not sweep.finished:
        found = sweep.advance(BATCH).columns()
        found = found.take(np.flatnonzero(_at_fault(scene, found, chosen)))
        if through:
            found = found.take(np.flatnonzero(passes_through(scene, found)))
        if len(found):
            # A group's first faults are at its first faulty point, all within one batch.
            group = groups[found.members.values[found.members.offsets[:-1]]]
            first = np.maximum.accumulate(np.where(changes(group), np.arange(len(group)), 0))
            faults.append(found.take(np.flatnonzero((found.points == found.points[first]).all(1))))
            if scene.groups is None:
                break
            sweep.skip_group(int(group[-1]))
        if progress:
            progress(sweep.progress())
    return _first(scene, Columns.join(faults)) if faults else None


def _at_fault(scene: Scene, found: Columns, chosen: set[str]) -> Bools:
    at_fault: Bools = np.array([kind in chosen for kind in KINDS])[found.kinds]
    if SELF in chosen:
        members, rows = found.members.values, found.members.rows
        following = paths_of(scene.segments).following
        again = ~changes(rows, scene.segments.paths[members])
        before = np.roll(members, 1)
        joint = (following[before] == members) | (following[members] == before)
        # Two segments of a path may be a joint at a point; three never are.
        meets = again & (~joint | np.roll(again, 1) | (found.kinds[rows] == OVERLAP))
        at_fault[rows[meets]] = True
    return at_fault


def _first(scene: Scene, faults: Columns) -> Intersection:
    """The first of these in sweep order. The sweep has stopped short of their overlaps' ends."""
    overlap = faults.kinds == OVERLAP
    if overlap.any():
        start = min(faults.points[overlap].tolist())
        first = overlap & (faults.points == start).all(axis=1)
        faults.ends[first] = _overlap_ends(scene, faults.take(np.flatnonzero(first)))
        faults = faults.take(np.flatnonzero(first | ~overlap))
    return next(each_intersection(scene, in_sweep_order(scene, faults)))


def _overlap_ends(scene: Scene, overlaps: Columns) -> list[Point]:
    """These start at one point. Each stops where a segment on its line next ends or starts."""
    x, y = overlaps.points[0].tolist()
    origin = exact_point((x, y), scene.numbers)

    def line(number: int, towards: Point) -> tuple[int, Fraction | None]:
        run, rise = (
            a - b for a, b in zip(exact_point(towards, scene.numbers), origin, strict=True)
        )
        return 0 if scene.groups is None else scene.groups[number], rise / run if run else None

    stops: dict[tuple[int, Fraction | None], Point] = {}
    coordinates = scene.segments.coordinates
    for number, row in enumerate(coordinates):
        x1, y1, x2, y2 = row.tolist()
        later = [end for end in ((x1, y1), (x2, y2)) if end > (x, y)]
        long = (x1, y1) != (x2, y2)
        if later and long and cross_sign(x1, y1, x2, y2, x1, y1, x, y, scene.decimal) == 0:
            key = line(number, later[0])
            stops[key] = min(*later, stops.get(key, later[0]))
    leaders = overlaps.members.values[overlaps.members.offsets[:-1]].tolist()
    rows = coordinates[leaders].tolist()
    return [
        stops[line(number, max((x1, y1), (x2, y2)))]
        for number, (x1, y1, x2, y2) in zip(leaders, rows, strict=True)
    ]
