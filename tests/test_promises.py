"""What is public stays. Add to these lists; never change or remove an entry."""

import inspect
import re
from pathlib import Path

import pytest

import sweep
from sweep.cli.main import main

ROOT = Path(__file__).parent.parent

FUNCTIONS = {
    "read": "*files, format=None, layer=None, columns=None, encoding=None, tolerance=None",
    "write": "result, target, *, format=None, keep=(), exact=False",
    "classify": "first, second, numbers=None",
    "intersections": "source, against=None, kinds=None, same=None, numbers=None, workers=1, *, "
    "self_only=False, through=False, limit=50000000, progress=None",
    "check": "source, against=None, kinds=None, same=None, numbers=None, *, "
    "self_only=False, through=False, progress=None",
    "hit": "walls, paths, *, numbers=None, workers=1, limit=50000000, progress=None",
    "split": "source, *, grid=None, merge=False, numbers=None, limit=50000000, progress=None",
    "near": "source, within, *, numbers=None, limit=50000000, progress=None",
    "view": "source=None, *, numbers=None, port=0, open_browser=True",
}
MEMBERS = {
    "Segments": "attribute coordinates crs features from_lines labels notes numbers paths",
    "Pair": "case end exact_end exact_point point t u",
    "Intersection": "end exact_end exact_point features kind labels point segments",
    "Intersections": "columns counts feature_pairs isdisjoint pairs to_pandas",
    "Contact": "case distance exact_point path point segment t wall wall_segment",
    "Contacts": "columns count index to_pandas",
    "NearMiss": "exact_nearest exact_point feature gap nearest nearest_feature nearest_segment "
    "point segment",
    "NearMisses": "columns count index to_pandas",
    "Pieces": "collapsed columns doubled_length features grid to_pandas",
}
OTHERS = ["Case", "Kind", "InputError", "InputWarning", "WorkerError"]

READING = "--numbers --from --layer --columns --encoding --tolerance"
WRITING = "-o --output --format --keep --limit"
MEETING = "--kind --against --same --self --through"
FLAGS = {
    "find": f"{READING} {WRITING} {MEETING} --count --exact --workers --scheduler",
    "pair": "--numbers",
    "check": f"{READING} {MEETING}",
    "hit": f"{READING} {WRITING} --exact --workers --scheduler",
    "split": f"{READING} {WRITING} --grid --merge",
    "near": f"{READING} {WRITING} --exact --within",
    "view": f"{READING} --port --no-browser",
}


def test_the_public_names():
    assert sorted(sweep.__all__) == sorted([*FUNCTIONS, *MEMBERS, *OTHERS])
    assert list(sweep.Kind) == ["crossing", "touch", "endpoint", "overlap"]
    assert {case.name: case for case in sweep.Case} == {
        "COLLINEAR_OVERLAPPING": 1,
        "COLLINEAR_DISJOINT": 2,
        "PARALLEL": 3,
        "INTERSECTING": 4,
        "NON_INTERSECTING": 5,
    }
    assert issubclass(sweep.InputError, ValueError)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_functions_arguments(name):
    parameters = inspect.signature(getattr(sweep, name)).parameters.values()
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    assert str(bare) == f"({FUNCTIONS[name]})"


def test_the_results_members():
    rows = [(0, 0, 2, 2), (0, 2, 2, 0)]
    results = [sweep.intersections(rows), sweep.hit(rows, rows), sweep.near(rows, 9)]
    objects = [*results, *(result[0] for result in results)]
    objects += [sweep.split(rows), sweep.classify(*rows), sweep.Segments.from_lines([])]
    assert {
        type(each).__name__: " ".join(name for name in dir(each) if not name.startswith("_"))
        for each in objects
    } == MEMBERS


def test_the_commands_flags():
    assert {
        name: {flag for each in command.params for flag in each.opts if flag.startswith("-")}
        for name, command in main.commands.items()
    } == {name: set(flags.split()) for name, flags in FLAGS.items()}


def test_the_reference_names_them_all():
    api, commands = (
        (ROOT / "docs" / page).read_text("utf-8") for page in ("api.md", "commands.md")
    )
    inherited = {"count", "index", "isdisjoint"}
    for name in {*sweep.__all__, *" ".join(MEMBERS.values()).split()} - inherited:
        assert re.search(rf"\b{name}\b", api), name
    for flag in " ".join(FLAGS.values()).split():
        assert re.search(rf"{flag}\b", commands), flag
