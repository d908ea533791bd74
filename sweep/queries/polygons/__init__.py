"""`check_polygons`: polygons as areas. Are they valid, and do they fit together?"""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal, overload

import numpy as np

from sweep.engine.run import Progress
from sweep.model.errors import InputError, costing, noting_warnings
from sweep.model.kinds import chosen_kinds
from sweep.model.numbers import Reading, to_length
from sweep.queries.check import Review
from sweep.queries.check.baseline import Baseline
from sweep.queries.check.faults import refuse_blank_input
from sweep.queries.groups import Same
from sweep.queries.polygons.faults import Survey
from sweep.queries.polygons.result import (
    AREA_OVERLAP,
    GAP,
    INVALID,
    POLYGON_KINDS,
    POLYGON_LIMIT,
    UNMATCHED,
    PolygonFault,
    PolygonFaults,
)
from sweep.queries.polygons.sweeping import Rings, warn_of_other_geometries
from sweep.queries.query import Query, build_scene
from sweep.reading.inputs import File

_BYTES_FOR_EACH = 500  # the peak memory, for each feature that a fault lists


def review_polygons(
    source: Any, against: Any, options: Query, all: bool
) -> Review[PolygonFault, PolygonFaults]:
    kinds = _kinds_to_check(options, against is not None)
    scene = build_scene(source, against, options)
    refuse_blank_input(scene)
    unbounded = options.gaps is None or options.gaps == math.inf
    largest_gap = None if unbounded else to_length(options.gaps, "gaps", scene.numbers)
    baseline, rings = Baseline.of(options, scene.numbers), Rings.of(scene.segments)
    with noting_warnings() as warnings:
        warn_of_other_geometries(scene.segments, rings)
    every = all or baseline is not None
    with costing(_BYTES_FOR_EACH):
        survey = Survey(scene, rings, kinds, options, every)
        faults = survey.faults(largest_gap)
    if not every:
        return Review(next(iter(faults), None))
    rules, accepted, gone = [*scene.rules], 0, 0
    if options.kinds is not None:
        rules.append(f"only {', '.join(kinds)}")
    if GAP in kinds and not unbounded:
        rules.append(f"gaps up to an area of {options.gaps}")
    if baseline is not None:
        places = np.array([fault.point for fault in faults]).reshape(-1, 2)
        new, accepted, gone = baseline.compare([fault.kind for fault in faults], places, kinds)
        faults = [faults[position] for position in new.tolist()]
        rules.append("only those not in the baseline")
    scene = replace(scene, rules=tuple(rules), warnings=(*scene.warnings, *warnings))
    found = PolygonFaults(faults, scene, survey.overlap_fills)
    return Review(next(iter(faults), None), found, accepted, gone)


def _kinds_to_check(options: Query, two_layers: bool) -> list[str]:
    """Refuses a check whose "clean" would mean nothing."""
    if options.kinds is not None:
        kinds = chosen_kinds(options.kinds, POLYGON_KINDS)
    elif options.self_only:
        kinds = {INVALID}
    else:
        kinds = {AREA_OVERLAP, UNMATCHED} if two_layers else {INVALID, AREA_OVERLAP, UNMATCHED}
    if options.gaps is not None and not options.self_only:
        kinds.add(GAP)
    if options.self_only:
        kinds &= {INVALID}
    if GAP in kinds and options.gaps is None:
        raise InputError("to look for gaps, give the largest area that counts as one with --gaps")
    if not kinds:
        cause = "--self looks only for invalid" if options.self_only else "it needs a kind"
        raise InputError(f"this check could never fail: {cause}")
    return [kind for kind in POLYGON_KINDS if kind in kinds]


@overload
def check_polygons(
    source: Any,
    against: Any = None,
    kinds: str | Iterable[str] | None = None,
    same: Same | None = None,
    numbers: Reading | None = None,
    *,
    gaps: Any = None,
    self_only: bool = False,
    all: Literal[False] = False,
    baseline: File | None = None,
    baseline_within: Any = None,
    encoding: str | None = None,
    limit: int | None = POLYGON_LIMIT,
    progress: Progress | None = None,
) -> PolygonFault | None: ...
@overload
def check_polygons(
    source: Any,
    against: Any = None,
    kinds: str | Iterable[str] | None = None,
    same: Same | None = None,
    numbers: Reading | None = None,
    *,
    gaps: Any = None,
    self_only: bool = False,
    all: Literal[True],
    baseline: File | None = None,
    baseline_within: Any = None,
    encoding: str | None = None,
    limit: int | None = POLYGON_LIMIT,
    progress: Progress | None = None,
) -> PolygonFaults: ...
def check_polygons(
    source: Any,
    against: Any = None,
    kinds: str | Iterable[str] | None = None,
    same: Same | None = None,
    numbers: Reading | None = None,
    *,
    gaps: Any = None,
    self_only: bool = False,
    all: bool = False,
    baseline: File | None = None,
    baseline_within: Any = None,
    encoding: str | None = None,
    limit: int | None = POLYGON_LIMIT,
    progress: Progress | None = None,
) -> PolygonFault | PolygonFaults | None:
    """The first invalid polygon, overlap of two, or unmatched vertex; or None if there is none.

    against: a second layer; only overlaps and unmatched vertices between the two then count.
    kinds: look only for these of "invalid", "area_overlap" and "unmatched".
    gaps: look for gaps too, up to this area; in square metres for a map in degrees.
    self_only: look only for invalid features.
    all: give every fault, as `PolygonFaults`; those are false when there is none.
    limit: the most features that the faults may list in all, or None.
    The other arguments are those of `check`.
    """
    found = review_polygons(source, against, Query.among(locals()), all)
    return found.new if all else found.first
