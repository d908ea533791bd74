import csv
import io
import json
from pathlib import Path

import geopandas
import numpy as np
import pyarrow.parquet
import pyogrio
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

import sweep
from sweep.model.arrays import Lists
from sweep.model.cells import Column, floats

ROADS = """name,layer,wkt
"Mill, ""Old"" Lane",-1,"SRID=3857;LINESTRING (-1 0, 0 1)"
Öst,,"LINESTRING (-1 1, 1 -3)"
c,0,"LINESTRING (5 0, 7 0)"
d,0,"LINESTRING (6 0, 8.5 0)"
"""
NAMES = ['Mill, "Old" Lane|Öst', "c|d"]
SHAPES = [shapely.Point(-2 / 3, 1 / 3), shapely.LineString([(6, 0), (7, 0)])]


@pytest.fixture
def found(load):
    return sweep.intersections(load("roads.csv", ROADS))


def text(result, **options):
    stream = io.StringIO()
    sweep.write(result, stream, **options)
    return stream.getvalue()


def test_csv(found):
    assert text(found, keep=["layer"]).splitlines() == [
        "kind,x,y,x2,y2,segments,features,layer",
        'crossing,-0.6666666666666666,0.3333333333333333,,,0 1,"Mill, ""Old"" Lane|Öst",-1|',
        "overlap,6,0,7,0,2 3,c|d,0|0",
    ]
    assert text(found, exact=True).splitlines()[1].startswith("crossing,-2/3,1/3,,,")


def test_wkt(found):
    assert list(shapely.from_wkt(text(found, format="wkt").splitlines())) == SHAPES


def test_json_lines(found):
    first, second = map(json.loads, text(found, format="jsonl", keep=["layer"]).splitlines())
    assert first == {
        **{"kind": "crossing", "x": -2 / 3, "y": 1 / 3, "x2": None, "y2": None},
        **{"segments": [0, 1], "features": NAMES[0].split("|"), "layer": ["-1", None]},
    }
    assert (second["x2"], second["y2"]) == (7, 0)


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("name", ["out.geojson", "out.gpkg"])
def test_gdal_reads_geometry_attributes_and_crs(found, name, exact):
    sweep.write(found, name, keep=["layer"], exact=exact)
    frame = geopandas.read_file(name)
    assert list(frame.geometry) == SHAPES
    assert frame.crs == "EPSG:3857"
    assert frame["features"].tolist() == NAMES
    assert frame["segments"].tolist() == ["0 1", "2 3"]
    assert frame["x"].tolist() == (["-2/3", "6"] if exact else [-2 / 3, 6])
    assert frame["x2"].isna().tolist() == [True, False]


def test_a_result_is_an_arrow_table_and_a_geodataframe(found):
    for frame in (found.to_geopandas(), geopandas.GeoDataFrame.from_arrow(found)):
        assert (list(frame.geometry), frame.crs) == (SHAPES, "EPSG:3857")
        assert frame["features"].tolist() == NAMES
    assert pyarrow.table(found)["x2"].to_pylist() == [None, 7]
    points = sweep.intersections(sweep.read("roads.csv"), kinds="crossing").to_geopandas()
    assert (list(points.geometry), points.crs) == (SHAPES[:1], "EPSG:3857")


def test_keep_all_keeps_every_attribute(found, command):
    named = text(found, keep=["name", "layer"])
    assert text(found, keep_all=True) == command("find", "roads.csv", "--keep-all").stdout == named
    for way_out in (found.columns, found.to_pandas, found.to_geopandas):
        assert list(way_out(keep_all=True)["layer"]) == ["-1|", "0|0"]
    assert (
        "no place for --keep-all"
        in command("find", "roads.csv", "--keep-all", "--format", "wkt").stderr
    )


@pytest.mark.parametrize(("self_only", "cell"), [(False, ["7"]), (True, "7")])
def test_the_question_and_not_the_data_decides_whether_a_kept_value_is_a_list(
    load, self_only, cell
):
    knot = load("a.csv", 'n,wkt\n7,"LINESTRING (0 0, 2 2, 2 0, 0 2)"')
    found = sweep.intersections(knot, self_only=self_only)
    assert json.loads(text(found, format="jsonl", keep=["n"]))["n"] == cell


def test_json_leaves_out_the_nulls_of_many_attributes(load):
    line = {"type": "LineString", "coordinates": [[0, 0], [1, 1]]}
    rows = [{f"tag{n}": n, "name": "a"} for n in range(100)]
    features = [{"type": "Feature", "properties": row, "geometry": line} for row in rows]
    pieces = sweep.split(load("a.json", json.dumps(features)))
    written = json.loads(text(pieces, format="geojson"))["features"]
    assert [each["properties"] for each in written] == [{"feature": "a", **row} for row in rows]


def test_many_attributes_follow_their_pieces_through_several_files(load):
    def feature(line, properties):
        geometry = {"type": "LineString", "coordinates": line}
        return {"type": "Feature", "properties": properties, "geometry": geometry}

    tags = {f"tag{n}": n for n in range(101)}
    load("a.json", json.dumps([feature([[0, 0], [2, 2]], tags)]))
    load("b.json", json.dumps([feature([[0, 2], [2, 0]], {"feature": "own", "tag7": None})]))
    pieces = sweep.split(sweep.read("a.json", "b.json"))
    rows = list(map(json.loads, text(pieces, format="jsonl").splitlines()))
    kept = [{key: row[key] for key in row.keys() - {"feature", "WKT"}} for row in rows]
    assert kept == [tags, tags, {"feature_feature": "own"}, {"feature_feature": "own"}]


def test_geojson_says_when_no_crs_is_known(load):
    plain = load("a.wkt", "LINESTRING (0 0, 1 1)")
    sweep.write(sweep.split(plain), "a.geojson")
    assert json.loads(Path("a.geojson").read_text())["crs"] is None
    sweep.write(sweep.split(sweep.read("a.geojson")), "a.parquet")
    assert geo_column("a.parquet")["crs"] is None
    degrees = sweep.read("a.wkt", assume_crs=4326)
    assert "crs" not in json.loads(text(sweep.split(degrees), format="geojson"))


def test_gdal_reads_csv(found):
    sweep.write(found, "out.csv")
    # On Windows, pyogrio would take a CSV to be in the locale's encoding.
    options = {"encoding": "utf-8", "X_POSSIBLE_NAMES": "x", "Y_POSSIBLE_NAMES": "y"}
    frame = pyogrio.read_dataframe("out.csv", **options)
    assert list(frame.geometry) == [SHAPES[0], shapely.Point(6, 0)]
    assert frame["features"].tolist() == NAMES


@pytest.mark.parametrize("name", ["out.csv", "out.geojson", "out.gpkg"])
def test_pieces_keep_their_attributes_for_gdal_and_for_us(load, name):
    roads = "fid,geom,WKT\nx,y,LINESTRING (0 0, 4 4)\nz,,LINESTRING (0 4, 4 0)"
    sweep.write(sweep.split(load("roads.csv", roads, columns="WKT")), name)
    frame = geopandas.read_file(name)
    assert frame.geometry[0] == shapely.LineString([(0, 0), (2, 2)])
    assert frame["feature"].tolist() == frame["fid"].tolist() == ["x", "x", "z", "z"]
    assert sweep.read(name).attribute("geom").tolist() == ["y", "y", None, None]


@pytest.mark.parametrize("name", ["out.jsonl", "out.geojson", "out.gpkg"])
def test_attributes_keep_their_types(load, name):
    rows = [{"n": 2, "f": 0.5, "b": True, "o": {"a": [1]}}, {"f": float("nan")}]
    line = {"type": "LineString", "coordinates": [[0, 0], [1, 1]]}
    features = [{"type": "Feature", "properties": row, "geometry": line} for row in rows]
    sweep.write(sweep.split(load("a.json", json.dumps(features))), name)
    if name == "out.jsonl":
        with open(name) as lines:
            first, second = (json.loads(line, parse_constant=pytest.fail) for line in lines)
        assert (first.items() >= rows[0].items(), second["f"]) == (True, None)
    else:
        values = [sweep.read(name).attribute(key).tolist() for key in "nfb"]
        assert repr(values) == "[[2, None], [0.5, None], [True, None]]"


@pytest.mark.parametrize("name", ["out.csv", "out.geojson", "out.gpkg"])
def test_gdal_reads_an_empty_result(load, name):
    sweep.write(sweep.intersections(load("a.wkt", "POINT (0 0)")), name)
    assert len(pyogrio.read_dataframe(name)) == 0


@pytest.mark.parametrize(
    ("label", "cell"),
    [
        *((text, "'" + text) for text in ("=1+1", "+a", "-1+2", "@a", "-", "-2|cmd")),
        *((text, text) for text in ("-1", "-1.5e-3", "-2/3", "a=b", "a;=b", "a\nb")),
    ],
)
def test_a_label_stays_text_in_a_spreadsheet(load, label, cell):
    table = f'name,=b,x1,y1,x2,y2\n"{label}",,0,0,1,1'
    output = text(sweep.split(load("a.csv", table)), format="csv")
    header, row = csv.reader(io.StringIO(output))
    assert (header[2], row[0]) == ("'=b", cell)
    assert ";" not in label or f'"{label}"' in output


def test_a_guarded_label_comes_back_as_it_was(scratch):
    labels = ["-A", "'-A", "''=B", "'C"]
    lines = shapely.linestrings([[(0, y), (1, y)] for y in range(4)])
    sweep.write(sweep.split(geopandas.GeoDataFrame({"note": labels}, geometry=lines)), "a.csv")
    assert sweep.read("a.csv").attribute("note").tolist() == labels


def test_a_result_of_many_chunks_is_written_whole():
    across = [[0, y / 7, 200, y / 7] for y in range(90)]
    found = sweep.intersections(across + [[x / 3, -1, x / 3, 50] for x in range(110)])
    expected = [(*hit.point, " ".join(map(str, hit.segments))) for hit in found]
    rows = csv.DictReader(io.StringIO(text(found)))
    assert [(float(row["x"]), float(row["y"]), row["segments"]) for row in rows] == expected
    assert json.loads(text(found, format="geojson"))["features"] == json.loads(
        json.dumps(found.__geo_interface__["features"])
    )


@settings(max_examples=40)
@given(st.lists(st.floats() | st.floats(-1e6, 1e6, width=32) | st.floats(1e-5, 1e16)))
def test_floats_are_printed_as_repr_prints_them(values):
    assert floats(np.array(values), "nan", point=True) == list(map(repr, values))


def taken_apart(cell):
    """As the manual says: backslashes before a bar or the end are halved, and an odd one quotes."""
    values, slashes = [""], 0
    for letter in cell + "|":
        if letter == "|":
            values[-1] += "\\" * (slashes // 2) + "|" * (slashes % 2)
            values += [""] * (1 - slashes % 2)
        elif letter != "\\":
            values[-1] += "\\" * slashes + letter
        slashes = slashes + 1 if letter == "\\" else 0
    return values[:-1]


@settings(max_examples=150)
@given(st.lists(st.lists(st.none() | st.text("a|\\\0é", max_size=3), min_size=1), max_size=3))
def test_the_values_of_a_cell_can_be_told_apart(rows):
    values = np.array([value for row in rows for value in row], object)
    column = Column.of_lists(Lists(values, np.cumsum([0, *map(len, rows)])))
    assert list(map(taken_apart, column.texts())) == [[each or "" for each in row] for row in rows]
    assert column.to_arrow().to_pylist() == column.texts()


def test_a_bar_in_a_label_is_escaped_and_a_plain_backslash_is_not(load):
    found = sweep.intersections(load("a.csv", "name,x1,y1,x2,y2\nA|B,0,0,4,4\nC\\D,0,4,4,0"))
    assert text(found).endswith(",A\\|B|C\\D\n")
    assert found.to_pandas()["features"].tolist() == ["A\\|B|C\\D"]
    assert json.loads(text(found, format="jsonl"))["features"] == ["A|B", "C\\D"]


def test_floats_of_every_size_and_next_to_powers():
    random = np.random.default_rng(0)
    powers = np.concatenate([10.0 ** np.arange(-6, 18), 2.0 ** np.arange(-20, 60)])
    spread = 10 ** random.uniform(-6, 17, 20_000)
    near = [np.nextafter(powers, 0), powers, np.nextafter(powers, np.inf)]
    values = np.concatenate([*near, spread, -spread.round(3), spread.astype(np.float32)])
    expected = [repr(value).removesuffix(".0") for value in values.tolist()]
    assert floats(values) == expected


def test_parquet_is_true_to_its_specification(found):
    sweep.write(found, "out.parquet", keep=["layer"])
    frame = geopandas.read_parquet("out.parquet")
    assert list(frame.geometry) == SHAPES
    assert frame.crs == "EPSG:3857"
    assert frame.drop(columns="geometry").equals(found.to_pandas(keep=["layer"]))
    assert pyarrow.parquet.read_table("out.parquet")["x2"].to_pylist() == [None, 7]
    assert geo_column("out.parquet")["geometry_types"] == ["LineString", "Point"]


def geo_column(name):
    geo = json.loads(pyarrow.parquet.read_schema(name).metadata[b"geo"])
    return geo["columns"][geo["primary_column"]]


def test_parquet_tells_an_unknown_crs_from_the_default_and_names_spherical_edges(load):
    sweep.write(sweep.intersections(load("a.wkt", "POINT (0 0)")), "a.parquet")
    assert geo_column("a.parquet") == {"encoding": "WKB", "crs": None, "geometry_types": []}
    sweep.write(sweep.intersections([(0, 0, 1, 1)], sphere=True), "b.parquet")
    assert geo_column("b.parquet") == {
        "encoding": "WKB",
        "edges": "spherical",
        "geometry_types": [],
    }


def test_pieces_in_parquet_keep_types_and_a_column_named_geometry(load):
    rows = [{"n": 2, "f": 0.5, "b": True, "geometry": "\ud800"}, {"f": 1}]
    lines = [{"type": "LineString", "coordinates": [[0, y], [1, y], [2, 9]]} for y in (0, 1)]
    features = [
        {"type": "Feature", "properties": row, "geometry": line}
        for row, line in zip(rows, lines, strict=True)
    ]
    sweep.write(sweep.split(load("a.json", json.dumps(features))), "out.parquet")
    table = pyarrow.parquet.read_table("out.parquet", columns=list(rows[0]))
    assert repr(list(table.to_pydict().values())) == repr(
        [[2, None], [0.5, 1.0], [True, None], ["\\ud800", None]]
    )
    assert list(geopandas.read_parquet("out.parquet").geometry) == list(
        map(shapely.geometry.shape, lines)
    )


@pytest.mark.parametrize("name", ["out.gpkg", "out.parquet"])
@pytest.mark.parametrize(("x", "crs"), [(24, "EPSG:4326"), (385_000, None)])
def test_the_crs_that_geojson_implies_is_written(load, name, x, crs):
    line = {"type": "LineString", "coordinates": [[x, 60], [x, 61]]}
    sweep.write(sweep.split(load("a.geojson", json.dumps(line))), name)
    assert sweep.read(name).crs == crs


@pytest.mark.parametrize("name", ["out.gpkg", "out.parquet"])
@pytest.mark.parametrize("values", [[2**63 + 5, 1], [2**53 + 1, 0.5]])
def test_a_number_that_its_column_would_round_is_written_as_text(load, name, values):
    line = {"type": "LineString", "coordinates": [[0, 0], [1, 1]]}
    features = [{"type": "Feature", "properties": {"n": n}, "geometry": line} for n in values]
    sweep.write(sweep.split(load("a.json", json.dumps(features))), name)
    assert sweep.read(name).attribute("n").tolist() == list(map(str, values))
