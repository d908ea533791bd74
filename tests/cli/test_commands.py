import csv
import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from sweep.core import COMPILED

CROSS = "LINESTRING (0 0, 1 1)\nLINESTRING (0 1, 2 0)\n"


def rows(done):
    assert done.returncode == 0, done.stderr
    return list(csv.DictReader(done.stdout.splitlines()))


def test_version_names_the_build(command):
    assert command("--version").stdout.endswith("(compiled)\n" if COMPILED else "(interpreted)\n")


def test_results_and_summary_go_their_own_ways(command):
    done = command("find", "-", "--exact", stdin=CROSS)
    assert done.stdout == "kind,x,y,x2,y2,segments,features\ncrossing,2/3,2/3,,,0 1,1|2\n"
    assert done.stderr == "2 segments: 1 crossing, 0 touches, 0 endpoints, 0 overlaps\n"


def test_kinds_in_any_case_and_repeated(command):
    done = command(
        "find", "data/level.csv", "--count", "--kind", "Touch, overlap", "--kind", "touch"
    )
    assert done.stdout == "kind,count\ntouch,2\noverlap,1\n"


def test_the_reading_is_decimal_unless_told(command):
    text = "LINESTRING (0 0, 0.3 0.9)\nPOINT (0.1 0.3)"
    assert len(rows(command("find", "-", stdin=text))) == 1
    assert len(rows(command("find", "-", "--numbers", "binary", stdin=text))) == 0


def test_workers_change_nothing(command):
    files = ("data/town.geojson", "--against", "data/river.geojson")
    assert rows(command("find", *files, "--workers", 2)) == rows(command("find", *files)) != []


def test_a_layer_for_each_file(command):
    import geopandas

    for name in ("town", "river"):
        geopandas.read_file(f"data/{name}.geojson").to_file("both.gpkg", layer=name)
    layers = ("--layer", "town", "--layer", "river")
    found = rows(command("find", "both.gpkg", "--against", "both.gpkg", *layers))
    assert len(found) == 8
    assert "give --layer once" in command("find", "both.gpkg", *layers).stderr


def test_check_exits_1_on_a_fault_and_0_when_clean(command):
    fault = command("check", "-", stdin=CROSS)
    assert (fault.returncode, fault.stdout[:17]) == (1, "crossing at (0.66")
    clean = command("check", "-", "--kind", "overlap", stdin=CROSS)
    assert (clean.returncode, clean.stdout) == (0, "")


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        ("-1 -1 1 1 -1 1 1e0 -1.0", ""),
        ("-1,-1 1,1 -1,1 1,-1", ""),
        ("", "-1 -1\n1 1\n\n-1 1\r\n1 -1\n"),
        ("", "\ufeff# two walls\nLINESTRING (-1 -1, 1 1)\nlinestring (-1 1, 1 -1)"),
    ],
)
def test_pair(command, arguments, stdin):
    done = command("pair", *arguments.split(), stdin=stdin)
    assert done.stdout == "case 4: INTERSECTING\npoint: 0.0 0.0\nt: 1/2\nu: 1/2\n"


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        ("pair 1 2 3", "", "expected 8 numbers"),
        ("pair", "0 0\n1 x", '<stdin>, line 2: "x" is not a number'),
        ("find -", "LINESTRING (0 0, 1 1)\nLINESTRING (0 0, 1 x)", "<stdin>, line 2"),
        ("find nowhere.wkt", "", "nowhere.wkt: no such file"),
        ("check data/level.csv --kind bump", "", '"bump" is not a kind'),
        ("find data/level.csv --limit 3", "", "more than 3 segment numbers"),
        ("find data/level.csv -o data/level.csv", "", "also an input"),
        ("split data/level.csv --sphere", "", "only find, junctions and check take --sphere"),
        ("near data/level.csv --within -1", "", "must not be negative"),
        ("split data/level.csv --grid 0.1 --numbers binary", "", "cannot hold"),
    ],
)
def test_bad_input_is_one_line_and_status_2(command, arguments, stdin, message):
    done = command(*arguments.split(), stdin=stdin)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert done.stderr.startswith("error: ") and message in done.stderr


def test_a_failed_run_leaves_the_output_alone(command):
    Path("out.csv").write_text("before")
    assert command("find", "data/level.csv", "--limit", 3, "-o", "out.csv").returncode == 2
    assert Path("out.csv").read_text() == "before"


def test_a_scheduler_that_is_not_there(command):
    pytest.importorskip("distributed")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        done = command("find", "data/level.csv", "--scheduler", address)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "no Dask scheduler answers" in done.stderr


def test_a_reader_that_leaves_early_is_no_error(scratch):
    Path("big.wkt").write_text("".join(f"LINESTRING (0 {i}, 1 {-i * i})\n" for i in range(200)))
    line = [sys.executable, "-m", "sweep", "find", "big.wkt"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"kind,")
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(
    "arguments", ["find data/level.csv", "check data/level.csv", "pair" + " 0" * 8]
)
def test_a_full_disk(scratch, arguments):
    with open("/dev/full", "w") as full:
        line = [sys.executable, "-m", "sweep", *arguments.split()]
        done = subprocess.run(line, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].startswith("error: ") and "Traceback" not in done.stderr


def test_both_spellings_of_help(command):
    assert command("find", "-h").stdout == command("find", "--help").stdout != ""


def test_an_id_is_text_in_json_and_a_line_is_a_number(command):
    def features(text):
        lines = command("find", "-", "--format", "jsonl", stdin=text).stdout
        return json.loads(lines)["features"]

    assert features("id,x,y\n7,0,0\n7,2,2\n8,0,2\n8,2,0\n") == ["7", "8"]
    point = '{"type": "Feature", "id": %d, "geometry": {"type": "Point", "coordinates": [1, 1]}}\n'
    assert features(point % 7 + point % 8) == ["7", "8"]
    assert features("0,0,2,2\n0,2,2,0\n") == [1, 2]
