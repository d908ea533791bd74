"""`--memory` refuses, warns and sums up as the run in memory does."""

from contextlib import nullcontext
from pathlib import Path

import geopandas
import pytest
import shapely

import sweep
from sweep.partition import Budget, cluster

LINES = [[(x, 0), (x + 1, 1)] for x in range(20)]
DATE_LINE = [[(170 + y / 4, y), (-170 if y % 3 == 2 else 179, y + 1)] for y in range(20)]


@pytest.fixture(autouse=True)
def files(no_dask, save, monkeypatch):
    monkeypatch.setattr(cluster, "local_cluster", lambda *_: nullcontext(no_dask))
    monkeypatch.setattr(Budget, "of", lambda _: Budget(vertices=12, usual=40, most=10_000))
    save("a.parquet", LINES, k=["a"] * 9 + ["Main", "MAIN"] + ["A"] * 9, v=["1", "fast"] * 10)
    save("b.parquet", LINES, k=["b"] * 19 + ["c"])
    save("c.parquet", LINES, k=["d"] * 19 + ["c"])
    save("far.parquet", [[(100, 100), (101, 101)]])
    save("wide.parquet", DATE_LINE, crs=4326)
    save("tiles/1.parquet", LINES[:2], k=["a", "a"])
    save("tiles/2.parquet", LINES[:2])
    bare = [None, shapely.LineString(LINES[0])] * 10
    geopandas.GeoDataFrame(geometry=bare, crs=3857).to_parquet("bare.parquet", row_group_size=3)
    save("north.parquet", [[(24, 60), (25, 61)], [(24.1, 60.1), (24.1, 59)]], crs=4326)
    save("grid.parquet", [[(2.6e6, 8.5e6), (2.9e6, 8.5e6)]])
    Path("flights.csv").write_text("id,lon,lat\na,0,0\na,1,0\na,9,5\nb,0,2\nb,9,0\n")
    geopandas.read_parquet("north.parquet").to_file("north.gpkg")
    Path("arc.wkt").write_text("CIRCULARSTRING (0 0, 1 1, 2 0)\nLINESTRING (1 0, 1 3)\n")
    Path("gate.wkt").write_text("LINESTRING (0 0, 1 0, 9 0)\n")
    Path("beside.wkt").write_text("LINESTRING (0 1, 1 0, 2 -1)\n")
    Path("along.wkt").write_text("LINESTRING (0 1, 1 0, 3 0, 5 0, 7 0, 8 -1)\n")
    Path("maze.txt").write_text("+--+--+\n|  |  |\n+  +  +\n|     |\n+--+--+\n")
    sweep.write(sweep.intersections([(0, 0, 9, 0)] * 2, sphere=True), "globe.parquet")
    Path("empty.wkt").touch()
    Path("track.csv").write_text("id,x,y,speed\na,0,0,1\na,2,2,3\nb,0,2,1\nb,2,0,1\n")


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("a.parquet b.parquet --where k=b", 0, "19 segments"),
        ("a.parquet c.parquet --where k=b", 0, "no feature meets"),
        ("arc.wkt", 0, "1 crossing"),
        ("arc.wkt --kind crossing --crs utm --assume-crs EPSG:4326", 0, "1 crossing"),
        ("gate.wkt --against beside.wkt --through", 0, None),
        ("track.csv --same speed", 2, "changes along a path"),
        ("tiles --where k=b", 0, "meets"),
        ("a.parquet --against b.parquet --same k", 0, None),
        ("b.parquet --against c.parquet --same k --strict", 0, "40 segments"),
        ("tiles/1.parquet --against far.parquet", 0, "wholly apart"),
        ("bare.parquet", 0, "skipped 10 features"),
        ("a.parquet empty.wkt", 0, "is empty"),
        ("tiles b.parquet --keep-all --format jsonl", 0, "24 segments"),
        ("a.parquet b.parquet --same none", 0, "20 overlaps"),
        ("north.gpkg --keep fid", 0, "1 touch"),
        ("wide.parquet", 2, None),
        ("wide.parquet --plane", 0, "20 segments"),
        ("wide.parquet --crs EPSG:3857", 2, "crosses the seam"),
        ("wide.parquet --crs utm", 0, "stretches lengths"),
        ("north.parquet --crs utm --format geojson", 0, "1 touch"),
        ("north.parquet --crs utm --exact", 0, "1 touch"),
        ("north.parquet grid.parquet --crs EPSG:3067", 0, "3 segments"),
        ("empty.wkt --format geojson", 0, "is empty"),
        ("maze.txt", 0, "touch"),
        ("north.parquet grid.parquet --crs utm --format geojson", 0, "3 segments"),
        ("tiles --where k=a --keep k --crs EPSG:3067", 0, "2 segments"),
        ("flights.csv --plane --format geojson", 0, "1 crossing"),
    ],
)
def test_both_runs_say_the_same(command, line, status, words):
    whole, parts = (command("find", *line.split(), *more) for more in ([], ["--memory", "1GB"]))
    assert (parts.returncode, parts.stdout) == (status, whole.stdout)
    assert whole.returncode == status
    assert words is None or (words in parts.stderr and parts.stderr == whole.stderr)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("track.csv --keep speed", '"speed" changes along a path'),
        ("track.csv --keep-all", '"speed" changes along a path'),
        ("flights.csv", "--plane"),
        ("globe.parquet", "follow the globe"),
        ("gate.wkt --against along.wkt --through", "run along each other"),
    ],
)
def test_what_needs_the_run_in_memory_is_refused(command, line, words):
    done = command("find", *line.split(), "--memory", "1GB")
    assert (done.returncode, done.stdout, words in done.stderr) == (2, "", True)
