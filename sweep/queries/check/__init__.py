"""`check` and `check_polygons`: is the input clean, or at least no worse than a baseline?"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, Literal, TypeAlias, TypedDict, TypeVar, Unpack, overload

from sweep.crs.reprojecting import answer_crs
from sweep.engine.run import Progress
from sweep.model.errors import LIMIT, InputError, error_at
from sweep.model.features import SHELL
from sweep.model.kinds import chosen_kinds
from sweep.model.numbers import Reading
from sweep.model.scene import Scene
from sweep.model.segments import Segments
from sweep.queries.check.baseline import Baseline
from sweep.queries.check.lines import LINE_KINDS, Faults, line_faults
from sweep.queries.check.polygon_faults import (
    POLYGON_KINDS,
    POLYGON_LIMIT,
    PolygonFault,
    PolygonFaults,
)
from sweep.queries.check.polygons import polygon_faults
from sweep.queries.groups import Same
from sweep.queries.intersections import Intersection
from sweep.queries.query import Query, build_scene
from sweep.reading.inputs import File
from sweep.reading.objects import as_segments

_Kinds: TypeAlias = str | Iterable[str] | None
_Result = TypeVar("_Result", bound=Faults | PolygonFaults)


class _PolygonOptions(TypedDict, total=False):
    gaps: Any
    min_area: Any
    self_only: bool
    plane: bool
    partial: bool
    baseline: File | None
    baseline_within: Any
    encoding: str | None
    limit: int | None
    progress: Progress | None


class _Options(_PolygonOptions, total=False):
    through: bool
    sphere: bool
    near: Any
    outlines: bool


@overload
def check(
    source: Any,
    against: Any = None,
    kinds: _Kinds = None,
    same: Same | None = None,
    numbers: Reading | None = None,
    *,
    all: Literal[False] = False,
    **options: Unpack[_Options],
) -> Intersection | PolygonFault | None: ...
@overload
def check(
    source: Any,
    against: Any = None,
    kinds: _Kinds = None,
    same: Same | None = None,
    numbers: Reading | None = None,
    *,
    all: Literal[True, "first"],
    **options: Unpack[_Options],
) -> Faults | PolygonFaults: ...
def check(
    source: Any,
    against: Any = None,
    kinds: _Kinds = None,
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
    gaps: Any = None,
    min_area: Any = None,
    partial: bool = False,
    baseline: File | None = None,
    baseline_within: Any = None,
    encoding: str | None = None,
    limit: int | None = LIMIT,
    progress: Progress | None = None,
) -> Intersection | PolygonFault | Faults | PolygonFaults | None:
    """The first fault in sweep order, or None if there is none.

    An input of only polygons is checked as areas, as by `check_polygons`.

    kinds: the faults, by default "crossing", "touch", "overlap", "self" (a path meets itself) and
        "unjoined" (ways meet at different nodes). "endpoint" and "dangle" may be chosen too. With
        `self_only` or `through`, the default is the four kinds of intersection.
    near: a loose end within this distance of a line is a fault too, of the kind "near". A
        distance is a number, or a text with a unit, such as "2m".
    outlines: check polygons as lines. Any option that is only for lines does that too.
    all: give every fault, in a result that is false when there is none. With "first", that result
        holds the first fault alone.
    baseline: a CSV of such faults. Any of the same kind and place is accepted.
    baseline_within: how far an accepted fault may have moved.
    encoding: that of the baseline.
    The other arguments are those of `intersections` and `check_polygons`.
    """
    source, against = layers = _layers(source, against)
    known = Baseline.read(baseline, baseline_within, encoding)
    chosen = None if kinds is None else chosen_kinds(kinds, (*LINE_KINDS, *POLYGON_KINDS))
    for_lines = _given(outlines=outlines, through=through, sphere=sphere, near=near is not None)
    for_lines += [f"--kind {kind}" for kind in LINE_KINDS if kind in (chosen or ())]
    for_areas = _given(gaps=gaps is not None, min_area=min_area is not None)
    for_areas += [f"--kind {kind}" for kind in POLYGON_KINDS if kind in (chosen or ())]
    as_areas, decided = _lines_or_areas(layers, for_lines, for_areas, known)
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
    only_first = all == "first" or not all

    def find(scene: Scene) -> Faults | PolygonFaults:
        scene = replace(scene, decided=(*decided, *scene.decided))
        if as_areas:
            return polygon_faults(scene, query, gaps, min_area, partial, known, only_first)
        return line_faults(scene, query, near, known, only_first)

    found = _in_the_baselines_scene(find, source, against, query)
    return found if all else found[0] if found else None


@overload
def check_polygons(
    source: Any,
    against: Any = None,
    kinds: _Kinds = None,
    same: Same | None = None,
    numbers: Reading | None = None,
    *,
    all: Literal[False] = False,
    **options: Unpack[_PolygonOptions],
) -> PolygonFault | None: ...
@overload
def check_polygons(
    source: Any,
    against: Any = None,
    kinds: _Kinds = None,
    same: Same | None = None,
    numbers: Reading | None = None,
    *,
    all: Literal[True, "first"],
    **options: Unpack[_PolygonOptions],
) -> PolygonFaults: ...
def check_polygons(
    source: Any,
    against: Any = None,
    kinds: _Kinds = None,
    same: Same | None = None,
    numbers: Reading | None = None,
    *,
    gaps: Any = None,
    min_area: Any = None,
    self_only: bool = False,
    plane: bool = False,
    partial: bool = False,
    all: bool | Literal["first"] = False,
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
    min_area: an overlap that is smaller than this is no fault.
    self_only: look only for invalid features.
    partial: leave out closed lines, which are otherwise refused since they may stand for areas.
    limit: the most features that the faults may list in all, or None.
    The other arguments are those of `check`.
    """
    source, against = _layers(source, against)
    known = Baseline.read(baseline, baseline_within, encoding)
    query = Query(
        kinds=kinds,
        same=same,
        numbers=numbers,
        self_only=self_only,
        plane=plane,
        moves_answer=True,
        limit=limit,
        progress=progress,
    )
    only_first = all == "first" or not all

    def find(scene: Scene) -> PolygonFaults:
        return polygon_faults(scene, query, gaps, min_area, partial, known, only_first)

    found = _in_the_baselines_scene(find, source, against, query)
    return found if all else found[0] if found else None


def _in_the_baselines_scene(
    find: Callable[[Scene], _Result], source: Any, against: Any, query: Query
) -> _Result:
    """A baseline may be from a release that swept in the plane, across levels and after `crs`.

    Its places are then a little off. So if it fits badly, try that way too, and keep the better.
    """
    scene = build_scene(source, against, query)
    found = find(scene)
    if not (found and found.gone and (scene.decided or answer_crs(scene.segments))):
        return found
    plain = replace(query, plane=not query.sphere, by_level=False, moves_answer=False)
    again = find(
        replace(build_scene(source, against, plain), decided=("swept as for the baseline",))
    )
    return again if again.accepted > found.accepted and len(again) <= len(found) else found


def _layers(source: Any, against: Any) -> tuple[Segments, Segments | None]:
    """Refuses an input with nothing in it, since "clean" says that something was checked."""
    layers = as_segments(source), None if against is None else as_segments(against)
    for layer in (layer for layer in layers if layer is not None):
        for blank in (each for each in layer.sources if each.blank):
            raise error_at(blank.name, None, "it is empty, so there is nothing to call clean")
        if not len(layer):
            if any(each.selected for each in layer.sources):
                cause = "no feature with a geometry meets --where"
            else:
                cause = "no feature has a geometry" if layer.feature_count else "it has no feature"
            name = ", ".join(each.name for each in layer.sources[:3]) or "the input"
            raise error_at(name, None, f"{cause}, so there is nothing to call clean")
    return layers


def _given(**flags: bool) -> list[str]:
    return [f"--{name.replace('_', '-')}" for name, is_given in flags.items() if is_given]


def _lines_or_areas(
    layers: Sequence[Segments | None],
    for_lines: list[str],
    for_areas: list[str],
    baseline: Baseline | None,
) -> tuple[bool, list[str]]:
    """Whether to check areas, given the options that are only for lines or only for areas.

    Also returns what the summary is to say about that.
    """
    if for_lines and for_areas:
        raise InputError(f"{for_lines[0]} is for lines and {for_areas[0]} for areas; check each")
    if for_areas:
        return True, ["as areas"]
    present = [layer for layer in layers if layer is not None]
    if not any(source.has_polygons for layer in present for source in layer.sources):
        return False, []
    is_polygon = [layer.path_roles >= SHELL for layer in present]
    if "--outlines" in for_lines or not any(each.any() for each in is_polygon):
        return False, []
    if for_lines or not all(each.all() for each in is_polygon):
        return False, ["polygons as outlines (--polygons checks areas)"]
    if baseline and baseline.is_of_lines:
        return False, ["polygons as outlines, as in the baseline (--polygons checks areas)"]
    return True, ["as areas"]
