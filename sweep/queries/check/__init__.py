"""`check` and `check_polygons`: is the input clean, or at least no worse than a baseline?"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Literal

from sweep.engine.run import Progress
from sweep.model.errors import LIMIT, InputError, error_at
from sweep.model.features import SHELL
from sweep.model.kinds import chosen_kinds
from sweep.model.numbers import Reading
from sweep.model.segments import Segments
from sweep.queries.check.baseline import Baseline
from sweep.queries.check.faults import AREA_KINDS, LINE_KINDS, Faults, PolygonFaults
from sweep.queries.check.lines import line_faults
from sweep.queries.check.polygons import POLYGON_LIMIT, polygon_faults
from sweep.queries.query import Query, Same, build_scene
from sweep.reading.inputs import File
from sweep.reading.objects import as_segments


def check(
    source: Any,
    against: Any = None,
    kinds: str | Iterable[str] | None = None,
    same: Same | None = None,
    numbers: Reading | None = None,
    *,
    self_only: bool = False,
    through: bool = False,
    sphere: bool = False,
    plane: bool = False,
    all: bool | Literal["first"] = False,
    near: Any = None,
    outlines: bool = False,
    polygons: bool = False,
    gaps: Any = None,
    min_area: Any = None,
    partial: bool = False,
    baseline: File | None = None,
    baseline_within: Any = None,
    encoding: str | None = None,
    limit: int | None = LIMIT,
    progress: Progress | None = None,
) -> Any:
    """The first fault in sweep order, as an `Intersection`, or None if there is none.

    An input of only polygons is checked as areas, as by `check_polygons`.

    kinds: the faults, by default "crossing", "touch", "overlap", "self" (a path meets itself) and
        "unjoined" (ways meet at different nodes). "endpoint" and "dangle" may be chosen too. With
        `self_only` or `through`, the default is the four kinds of intersection.
    near: a loose end within this distance of a line is a fault too, of the kind "near". A
        distance is a number, or a text with a unit, such as "2m".
    outlines: check polygons as lines. Any option that is only for lines does that too.
    polygons: check areas, though the input has lines too. So does any option only for areas.
    all: give every fault, as `Intersections`, which are false when there is none. With "first",
        they hold the first fault alone.
    baseline: a CSV of such faults. Any of the same kind and place is accepted.
    baseline_within: how far an accepted fault may have moved.
    encoding: that of the baseline.
    The other arguments are those of `intersections` and `check_polygons`.
    """
    source, against = _not_empty(source), None if against is None else _not_empty(against)
    if baseline is None and baseline_within is not None:
        raise InputError("--baseline-within goes with --baseline")
    known = None if baseline is None else Baseline(baseline, baseline_within, encoding)

    every_kind = AREA_KINDS if polygons else (*LINE_KINDS, *AREA_KINDS)
    chosen = None if kinds is None else chosen_kinds(kinds, every_kind)
    for_lines = _given(outlines=outlines, through=through, sphere=sphere, near=near is not None)
    for_lines += [f"--kind {kind}" for kind in LINE_KINDS if kind in (chosen or ())]
    for_areas = _given(polygons=polygons, gaps=gaps is not None, min_area=min_area is not None)
    for_areas += [f"--kind {kind}" for kind in AREA_KINDS if kind in (chosen or ())]
    if for_lines and for_areas:
        raise InputError(f"{for_lines[0]} is for lines and {for_areas[0]} for areas; check each")
    has_any, has_only = _has_polygons([source] if against is None else [source, against])
    as_areas = bool(for_areas) or (has_only and not for_lines and not (known and known.is_of_lines))

    query = Query(
        kinds=chosen,
        same=same,
        numbers=numbers,
        self_only=self_only,
        through=through,
        sphere=sphere,
        plane=plane,
        has_sphere=sphere or not (as_areas or near is not None),
        moves_answer=True,
        by_level=not as_areas,
        limit=POLYGON_LIMIT if as_areas and limit is LIMIT else limit,
        progress=progress,
    )
    scene = build_scene(source, against, query)
    if has_any and not (outlines or polygons):
        taken = "as areas" if as_areas else "polygons as outlines (--polygons checks areas)"
        scene = replace(scene, decided=(taken, *scene.decided))
    only_first = all == "first" or not all
    found: Faults | PolygonFaults
    if as_areas:
        found = polygon_faults(scene, query, gaps, min_area, partial, known, only_first)
    else:
        found = line_faults(scene, query, near, known, only_first)
    if known:
        found.accepted, found.gone = known.accepted, known.gone
    return found if all else found[0] if found else None


def check_polygons(
    source: Any,
    against: Any = None,
    kinds: str | Iterable[str] | None = None,
    same: Same | None = None,
    numbers: Reading | None = None,
    **options: Any,
) -> Any:
    """The first invalid polygon, overlap of two, or unmatched vertex; or None if there is none.

    This is `check` with `polygons=True`. It gives a `PolygonFault`, or with `all` `PolygonFaults`.

    against: a second layer; only overlaps and unmatched vertices between the two then count.
    kinds: look only for these of "invalid", "area_overlap" and "unmatched".
    gaps: look for gaps too, up to this area; in square metres for a map in degrees.
    min_area: an overlap that is smaller than this is no fault.
    self_only: look only for invalid features.
    partial: leave out closed lines, which are otherwise refused since they may stand for areas.
    limit: the most features that the faults may list in all, or None. The default is 4,000,000.
    """
    return check(source, against, kinds, same, numbers, polygons=True, **options)


def _not_empty(source: Any) -> Segments:
    """Refuses a layer with nothing in it, since "clean" says that something was checked."""
    layer = as_segments(source)
    for blank in (each for each in layer.sources if each.blank):
        raise error_at(blank.name, None, "it is empty, so there is nothing to call clean")
    if len(layer):
        return layer
    selected = any(each.selected for each in layer.sources)
    cause = "no feature with a geometry meets --where" if selected else "no feature has a geometry"
    name = ", ".join(each.name for each in layer.sources[:3]) or "the input"
    raise error_at(name, None, f"{cause}, so there is nothing to call clean")


def _given(**flags: bool) -> list[str]:
    return [f"--{name.replace('_', '-')}" for name, is_given in flags.items() if is_given]


def _has_polygons(layers: Sequence[Segments]) -> tuple[bool, bool]:
    """Whether the layers have any polygon, and whether they have nothing else."""
    if not any(source.has_polygons for layer in layers for source in layer.sources):
        return False, False
    is_ring = [layer.path_roles >= SHELL for layer in layers]
    return any(each.any() for each in is_ring), all(each.all() for each in is_ring)
