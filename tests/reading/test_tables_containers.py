"""A table is read alike, whatever holds it."""

import json
import subprocess
import sys

import geopandas
import pandas
import pyarrow
import pytest
import shapely

import sweep

ROWS = [[0, 0, 4, 4.5], [0, 4, 4, 0]]
LINES = shapely.linestrings([[row[:2], row[2:]] for row in ROWS])
NAMED = {"name": ["a", "b"], "lanes": [1, 2]}
VERTICES = {"x": [4, 0, 0, 4], "y": [4.5, 4, 0, 0]}
FIXES = {"lanes": [1, 2, 1, 2], "track": list("abab"), "t": [9, 1, 3, 2]}
TABLES = {
    "segments": {**NAMED, "y1": [0, 4], "x1": [0, 0], "y2": [4.5, 0], "x2": [4, 4]},
    "wkt": {**NAMED, "route": shapely.to_wkt(LINES)},
    "hex": {**NAMED, "geom": shapely.to_wkb(LINES, hex=True)},
    "geojson": {**NAMED, "st_asgeojson": shapely.to_geojson(LINES)},
    "tracks": {**FIXES, **VERTICES},
    "points": {**FIXES, "wkt": shapely.to_wkt(shapely.points(*VERTICES.values()))},
}


def saved(name, write, **options):
    def container(frame):
        getattr(frame, write)(name, **options)
        return sweep.read(name)

    return container


CONTAINERS = {
    "csv": saved("a.csv", "to_csv", index=False),
    "parquet": saved("a.parquet", "to_parquet"),
    "json": saved("a.json", "to_json", orient="records"),
    "json lines": saved("a.jsonl", "to_json", orient="records", lines=True),
    "frame": sweep.prepare,
    "arrow": lambda frame: sweep.prepare(pyarrow.table(frame)),
}
pytestmark = [pytest.mark.usefixtures("load"), pytest.mark.filterwarnings("error")]


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("table", TABLES)
def test_every_layout_in_every_container(table, container):
    segments = CONTAINERS[container](pandas.DataFrame(TABLES[table]))
    assert (segments.coordinates.tolist(), segments.labels) == (ROWS, ("a", "b"))
    assert list(map(int, segments.attribute("lanes"))) == [1, 2]


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"a": shapely.to_wkt(LINES), "b": shapely.to_wkt(LINES)}, "several columns hold geometry"),
        ({"a": [1, 2], "b": [3, 4]}, "cannot tell which of the columns"),
        ({"x": [1, 2], "y": [3, None]}, "column y is empty"),
        ({"x": ["1", "two"], "y": [3, 4]}, '"two" in column x is not a number'),
        ({"x": [1, 2], "y": [3, 4], "kind": ["a", "a"]}, "unclear which belong together"),
    ],
)
def test_every_container_refuses_alike(container, columns, message):
    with pytest.raises(sweep.InputError, match=message):
        CONTAINERS[container](pandas.DataFrame(columns))


@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_tells_degrees(container):
    frame = pandas.DataFrame({"Latitude": [60.5, 61.0], "Longitude": [24.5, 25.0]})
    segments = CONTAINERS[container](frame)
    assert segments.coordinates.tolist() == [[24.5, 60.5, 25, 61]]
    assert segments.sources[0].lon_lat


def test_geojson_that_is_nested_in_rows_or_printed_by_psql(load):
    shapes = [shapely.geometry.mapping(line) for line in LINES]
    rows = [{"id": n, "type": "road", "geometry": shape} for n, shape in enumerate(shapes, 7)]
    printed = "\n".join(f"{row['id']}|{json.dumps(row['geometry'])}" for row in rows)
    for segments in (load("a.json", json.dumps(rows)), load("a.txt", printed)):
        assert (segments.coordinates.tolist(), segments.labels) == (ROWS, ("7", "8"))


def test_a_damaged_cell_of_geojson_is_named(refusal):
    cell = shapely.to_geojson(LINES[0])
    assert "line 3: " in refusal("a.tsv", f"id\tgeom\n1\t{cell}\n2\t{cell[:-4]}")


def test_points_become_tracks_only_with_a_time_and_something_that_moves(load):
    points = shapely.points(*VERTICES.values(), [5, 6, 7, 8])
    fixes = geopandas.GeoDataFrame(FIXES, geometry=points, crs=3067)
    fixes.to_parquet("a.parquet")
    load("a.geojson", fixes.to_json(drop_id=True))
    for segments in (sweep.prepare(fixes), sweep.read("a.parquet"), sweep.read("a.geojson")):
        assert (segments.coordinates.tolist(), segments.sources[0].lon_lat) == (ROWS, False)
        passed = sweep.intersections_by_pair([(2, -1, 2, 9)], segments).columns(keep=["t"])
        assert (passed["b_z"].tolist(), passed["b_t"].tolist()) == ([7, 6], [1.5, 6])
    assert sweep.prepare(fixes.set_crs(4326, allow_override=True)).sources[0].lon_lat
    assert len(sweep.read("a.parquet", columns="geometry")) == 4
    accidents = fixes.rename(columns={"track": "road_id"})
    assert len(sweep.prepare(accidents)) == len(sweep.prepare(fixes.drop(columns="t"))) == 4


def test_an_index_that_starts_again_names_no_paths():
    halves = [pandas.DataFrame({"x": [n, n + 1], "y": [0, 1]}) for n in (0, 2)]
    assert sweep.prepare(pandas.concat(halves)).coordinates[:, 0].tolist() == [0, 1, 2]


def test_columns_may_be_meant_for_another_input(load):
    load("a.geojson", shapely.to_geojson(LINES[0]))
    load("b.csv", "name,p,q\nb,0,4\nb,4,0\n", columns="name,p,q")
    assert sweep.read("a.geojson", "b.csv", columns="name,p,q").coordinates.tolist() == ROWS
    with pytest.raises(sweep.InputError, match='no column "name"'):
        sweep.read("a.geojson", columns="name,p,q")


def test_the_types_that_duckdb_prints_are_no_header(load):
    rows = [f"│ {n} │ {line} │" for n, line in enumerate(LINES, 7)]
    box = ["┌──┬──┐", "│ id │ geom │", "│ int32 │ geometry │", "├──┼──┤", *rows, "└──┴──┘"]
    segments = load("a.txt", "\n".join(box))
    assert (segments.coordinates.tolist(), segments.labels) == (ROWS, ("7", "8"))


def test_a_duration_orders_fixes():
    frame = pandas.DataFrame({**FIXES, **VERTICES, "t": pandas.to_timedelta(FIXES["t"], "s")})
    assert sweep.prepare(frame).coordinates.tolist() == ROWS


def test_plain_numbers_import_no_reader():
    code = "import sys, sweep; sweep.intersections([(0, 0, 1, 1)]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "sweep.reading.objects" in loaded
    assert "sweep.reading.formats.table" not in loaded


@pytest.mark.parametrize("name", ["geometry", "route"])
def test_wkb_that_nothing_describes(name):
    table = pyarrow.table({**NAMED, name: shapely.to_wkb(LINES)})
    table.to_pandas().to_parquet("a.parquet")
    for segments in (sweep.prepare(table), sweep.read("a.parquet")):
        assert (segments.coordinates.tolist(), segments.labels) == (ROWS, ("a", "b"))


def test_a_geometry_with_a_member_called_attributes_is_no_empty_feature():
    shape = {"type": "MultiLineString", "coordinates": [[[0, 0], [4, 4]]], "attributes": {}}
    assert sweep.prepare(shape).coordinates.tolist() == [[0, 0, 4, 4]]
