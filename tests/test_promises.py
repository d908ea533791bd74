"""What is public stays. Add entries and keyword-only arguments; never remove or reorder any."""

import inspect
import re
from pathlib import Path

import pytest

import sweep
from sweep.cli.main import main

ROOT = Path(__file__).parent.parent

MEETS = "source, against=None, kinds=None, same=None, numbers=None"
NARROWS = "self_only=False, through=False, sphere=False, plane=False"
RUNS = "limit=50000000, progress=None"
FUNCTIONS = {
    "read": "*files, format=None, layer=None, columns=None, encoding=None, tolerance=None, "
    "crs=None, assume_crs=None, where=None, partial=False, time_format=None, walls=None, "
    "corridors=False",
    "write": "result, target, *, format=None, keep=(), keep_all=False, exact=False, "
    "overwrite=False",
    "classify": "first, second, numbers=None",
    "classify_many": "first, second, numbers=None",
    "prepare": "source",
    "intersections": f"{MEETS}, workers=1, *, {NARROWS}, {RUNS}",
    "iter_intersections": f"{MEETS}, workers=1, *, {NARROWS}, limit=None, progress=None",
    "junctions": "source, *, dead_ends=False, same=None, numbers=None, workers=1, sphere=False, "
    f"plane=False, {RUNS}",
    "check": f"{MEETS}, *, {NARROWS}, all=False, near=None, outlines=False, polygons=False, "
    "gaps=None, min_area=None, partial=False, baseline=None, baseline_within=None, "
    f"encoding=None, {RUNS}",
    "check_polygons": f"{MEETS}, **options",
    "intersections_by_pair": f"{MEETS}, workers=1, *, {NARROWS}, {RUNS}",
    "iter_intersections_by_pair": f"{MEETS}, workers=1, *, {NARROWS}, limit=None, progress=None",
    "trace": "source, *, numbers=None, plane=False",
    "hit": f"walls, paths, *, same=None, numbers=None, workers=1, plane=False, {RUNS}",
    "split": "source, *, against=None, same=None, grid=None, merge=False, nodes=False, "
    f"snap=None, keep_z=True, numbers=None, plane=False, {RUNS}",
    "near": f"source, within, *, against=None, same=None, numbers=None, plane=False, {RUNS}",
    "view": "source=None, *, numbers=None, port=0, open_browser=True, plane=False",
}
DRAWS = "families=None, integers=None, bounds=None, points=True, general_position=False"
TESTING = {
    "assert_agrees": "routine, source=None, *, answers=None, kinds=None, numbers='binary', "
    "tolerance=1e-09, families=None, integers=None, points=True, examples=300, seed=0, "
    "time_limit=5, bounds=None, seeds=1, only=None, general_position=False, "
    "allow_rounding=False",
    "brute_force": "segments, numbers=None",
    "segments": f"*, {DRAWS}",
    "pairs": f"case=None, *, numbers='binary', {DRAWS}",
    "paths": f"*, {DRAWS}",
}
TABLE = "columns to_pandas to_geopandas"
MEMBERS = {
    "Junction": "arms exact_point features labels point segments",
    "Junctions": f"{TABLE} counts",
    "Segments": "attribute coordinates crs features from_lines labels notes numbers paths",
    "Pair": "case end exact_end exact_point meets point t u",
    "Intersection": "end exact_end exact_point features kind labels point segments",
    "Intersections": f"{TABLE} counts feature_pairs isdisjoint pairs",
    "Contact": "case distance exact_point path point segment t wall wall_segment",
    "Contacts": f"{TABLE} count index",
    "NearMiss": "exact_nearest exact_point feature gap nearest nearest_feature nearest_segment "
    "point segment",
    "NearMisses": f"{TABLE} count index",
    "Pieces": f"{TABLE} collapsed doubled_length extended features from_node grid length nodes "
    "to_node trimmed",
    "IntersectionsByPair": f"{TABLE} counts positions",
    "PolygonFault": "area exact_point features kind labels outline point reason",
    "PolygonFaults": f"{TABLE} count counts index",
    "Step": "event found queue status tests x y",
    "Trace": "count index",
}
OTHERS = ["Case", "Kind", "InputError", "InputWarning", "WorkerError"]

READING = (
    "--numbers --from --layer --columns --encoding --tolerance --where --crs --assume-crs "
    "--partial --time-format --walls --corridors"
)
LAYERS = f"{READING} --where-a --where-b"
WRITING = "-o --output --format --keep --keep-all --overwrite --limit"
MEETING = "--kind --against --same --self --through --sphere --plane"
FLAGS = {  # and --strict, for each
    "find": f"{LAYERS} {WRITING} {MEETING} --count --exact --workers --scheduler --memory "
    "--by-pair",
    "junctions": f"{READING} {WRITING} --dead-ends --count --same --sphere --plane --exact "
    "--workers --scheduler",
    "pair": "--numbers --encoding",
    "check": f"{LAYERS} {WRITING} {MEETING} --exact --all --baseline --baseline-within --near "
    "--polygons --gaps --outlines --min-area",
    "hit": f"{LAYERS} {WRITING} --exact --workers --scheduler --same --plane",
    "split": f"{LAYERS} {WRITING} --grid --merge --against --same --nodes --snap --keep-z "
    "--drop-z --plane",
    "near": f"{LAYERS} {WRITING} --exact --within --against --same --plane",
    "view": f"{READING} --port --no-browser --plane",
    "trace": f"{READING} -o --output --format --plane",
    "crosscheck": "--candidate --program --pair --answers --kind --integers --no-points --family "
    "--examples --seed --numbers --tolerance --time-limit --workers -o --output --test-count "
    "--bounds --seeds --only --general-position --allow-rounding",
}
FORMATS = {
    "input_format": "wkt csv geojson maze svg dxf gis osm parquet npy png",
    "format": "csv jsonl wkt geojson gpkg svg html parquet dxf svg-drawing",
}


def test_the_public_names():
    assert sorted(sweep.__all__) == sorted([*FUNCTIONS, *MEMBERS, *OTHERS])
    assert sorted(sweep.testing.__all__) == sorted(TESTING)
    assert list(sweep.Kind) == ["crossing", "touch", "endpoint", "overlap"]
    assert {case.name: case for case in sweep.Case} == {
        "COLLINEAR_OVERLAPPING": 1,
        "COLLINEAR_DISJOINT": 2,
        "PARALLEL": 3,
        "INTERSECTING": 4,
        "NON_INTERSECTING": 5,
    }
    assert issubclass(sweep.InputError, ValueError)


@pytest.mark.parametrize("name", [*FUNCTIONS, *TESTING])
def test_the_functions_arguments(name):
    module = sweep.testing if name in TESTING else sweep
    parameters = inspect.signature(getattr(module, name)).parameters.values()
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    assert str(bare) == f"({(FUNCTIONS | TESTING)[name]})"


def test_the_results_members():
    rows = [(0, 0, 2, 2), (0, 2, 2, 0)]
    results = [sweep.intersections(rows), sweep.hit(rows, rows), sweep.near(rows, 9)]
    triangle = {"type": "Polygon", "coordinates": [[(0, 0), (1, 0), (0, 1)]]}
    results += [
        sweep.junctions(rows),
        sweep.trace(rows),
        sweep.check_polygons([triangle] * 2, all=True),
    ]
    objects = [sweep.intersections_by_pair(rows), *results, *(result[0] for result in results)]
    objects += [sweep.split(rows), sweep.classify(*rows), sweep.Segments.from_lines([])]
    members = {type(each).__name__: set(dir(each)) for each in objects}
    for name, promised in MEMBERS.items():
        assert set(promised.split()) <= members[name], name


def test_the_commands_flags():
    assert {
        name: {
            flag
            for each in command.params
            for flag in each.opts + each.secondary_opts
            if flag[0] == "-"
        }
        for name, command in main.commands.items()
    } == {name: {*flags.split(), "--strict"} for name, flags in FLAGS.items()}


def test_the_formats_names():
    options = {each.name: each for each in main.commands["split"].params}
    for name, formats in FORMATS.items():
        assert set(options[name].type.choices) == set(formats.split())


def test_the_reference_names_them_all():
    """A member counts only as code, and on a page that names its class. So `t` or `x` can fail."""
    pages = [page.read_text("utf-8") for page in (ROOT / "docs").rglob("*.md")]
    spans = (" ".join(re.findall(r"```.*?```|`[^`]+`", page, re.S)) for page in pages)
    words = [set(re.findall(r"-*\w[\w-]*", code)) for code in spans]
    inherited = {"count", "index", "isdisjoint", *TABLE.split()}
    wanted = [{name} for name in [*sweep.__all__, *TESTING, *TABLE.split()]]
    wanted += [{flag} for flags in FLAGS.values() for flag in flags.split()]
    for name, members in MEMBERS.items():
        wanted += [{name, member} for member in set(members.split()) - inherited]
    assert [names for names in wanted if not any(names <= page for page in words)] == []
