import io
import json
import os
import struct
import sys
import warnings
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import geopandas
import numpy as np
import pandas
import pyogrio
import pyproj
import pytest
import shapely
from click.testing import CliRunner

import sweep
from sweep.cli.main import main

WKT = [
    "LINESTRING (0.1 0.2, 0.12345678912345678 4, 5 5)",
    "MULTILINESTRING ((0 4, 4 0), (1e-7 1, 2 1.23456789012345))",
]
UNREGISTERED = "+proj=tmerc +lat_0=12 +lon_0=34.5 +k=1 +x_0=0 +y_0=0 +ellps=GRS80 +units=m"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, crs="EPSG:32633", wkt=WKT, **options):
    columns = {"name": ["Öst", "b"], "lanes": pandas.array([2, None], "Int64")}
    frame = geopandas.GeoDataFrame(columns, geometry=shapely.from_wkt(wkt), crs=crs)
    frame.to_file(name, **options)
    return name


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.shp", {}),
        ("a.shp.zip", {}),
        ("a.gpkg", {}),
        ("a.fgb", {"SPATIAL_INDEX": "NO"}),
        ("a.geojson", {"SIGNIFICANT_FIGURES": 17}),
    ],
)
def test_a_map_is_the_same_in_every_format(load, name, options):
    segments, expected = sweep.read(save(name, **options)), load("a.wkt", "\n".join(WKT))
    for column in ("coordinates", "paths", "features"):
        assert getattr(segments, column).tolist() == getattr(expected, column).tolist()
    assert (segments.labels, segments.crs, segments.numbers) == (
        ("Öst", "b"),
        "EPSG:32633",
        "decimal",
    )
    assert list(map(repr, segments.attribute("lanes"))) == ["2", "None"]


def test_polygons_points_heights_and_missing_geometry():
    wkt = ["GEOMETRYCOLLECTION Z (POLYGON Z ((0 0 1, 4 0 1, 0 3 1, 0 0 1)), POINT Z (7 8 9))", None]
    with pytest.warns(sweep.InputWarning, match="skipped 1 feature"):
        segments = sweep.read(save("a.gpkg", wkt=wkt))
    assert segments.coordinates.tolist() == [[0, 0, 4, 0], [4, 0, 0, 3], [0, 3, 0, 0], [7, 8, 7, 8]]
    sources = segments.sources + sweep.read(save("b.gpkg")).sources
    assert [(known.has_polygons, known.has_z) for known in sources] == [
        (True, True),
        (False, False),
    ]


@pytest.mark.parametrize("crs", ["EPSG:4326", "OGC:CRS84", "EPSG:27700", UNREGISTERED])
def test_one_crs_in_several_formats_is_one_crs(crs):
    suffixes = ["shp", "gpkg", "fgb"] + ["geojson"] * (crs != UNREGISTERED)
    segments = sweep.read(*(save(f"a.{suffix}", crs) for suffix in suffixes))
    found = sweep.intersections(segments, against=geopandas.read_file("a.gpkg"))
    sweep.write(found, "out.gpkg")
    assert sweep.read("out.gpkg").crs is not None
    assert len(sweep.read("out.gpkg", "a.shp")) == len(found) + 4


@pytest.mark.parametrize(
    "systems", [("EPSG:4326", "EPSG:3857"), (UNREGISTERED, UNREGISTERED.replace("34.5", "35"))]
)
def test_systems_that_differ_are_refused(systems):
    with pytest.raises(sweep.InputError, match="coordinate systems differ"):
        sweep.read(save("a.shp", systems[0]), save("b.gpkg", systems[1]))


@pytest.mark.filterwarnings("ignore:'crs' was not provided")
def test_a_layer_without_a_crs_goes_with_any():
    assert sweep.read(save("a.gpkg", None), save("b.shp")).crs == "EPSG:32633"


@pytest.mark.parametrize(
    ("name", "layer"),
    [("a.fgb", "a"), ("a.gml", "a"), *(("a.gpkg", layer) for layer in ("a.b ü", 'a"b', "a\\'b"))],
)
@pytest.mark.parametrize("depth", [0, 2])
def test_flattened_curves_are_noted(name, layer, depth):
    arc = struct.pack("<BII", 1, 7, 1) * depth + struct.pack("<BII6d", 1, 8, 3, 0, 0, 1, 1, 2, 0)
    geometries = np.array([arc, shapely.from_wkt(WKT[0]).wkb], object)
    pyogrio.raw.write(
        name, geometries, [], [], layer=layer, geometry_type="Unknown", crs="EPSG:3857"
    )
    segments = sweep.read(name)
    assert segments.notes == ("curved geometry flattened by GDAL",)
    x, y = segments.coordinates[segments.features == np.bincount(segments.features).argmax(), :2].T
    assert len(x) > 20 and np.hypot(x - 1, y) == pytest.approx(1)
    assert sweep.read(save("b.gpkg", wkt=[f"GEOMETRYCOLLECTION ({WKT[0]})"] * 2)).notes == ()


def test_layers():
    save("a.gpkg", layer="roads")
    save("a.gpkg", wkt=["POINT (0 0)", "POINT (1 1)"], layer="stops")
    assert len(sweep.read("a.gpkg", layer="Stops")) == 2
    with pytest.raises(
        sweep.InputError, match=r"2 layers \(roads, stops\); choose one with --layer"
    ):
        sweep.read("a.gpkg")
    with pytest.raises(sweep.InputError, match='no layer "rail"; choose from roads, stops'):
        sweep.read("a.gpkg", layer="rail")


@pytest.mark.filterwarnings("error")
def test_a_stream_is_known_by_its_content():
    assert len(sweep.read(io.BytesIO(Path(save("a.gpkg")).read_bytes()))) == 4


@pytest.mark.parametrize("name", ["a.gml", "a.kml"])
def test_reading_leaves_no_file_behind(name):
    save(name, "EPSG:4326")
    Path("a.xsd").unlink(missing_ok=True)
    assert len(sweep.read(name)) == 4
    assert os.listdir() == [name]


def test_damaged_files(refusal):
    assert refusal("a.gpkg", "not a database").startswith("a.gpkg: GDAL")
    Path(save("b.shp")).with_suffix(".shx").unlink()
    with pytest.raises(sweep.InputError, match=r"needs its \.shx"):
        sweep.read("b.shp")
    system = Path(save("d.shp", UNREGISTERED)).with_suffix(".prj")
    system.write_bytes(system.read_bytes().replace(b"unknown", b"r\xe9seau"))
    with pytest.raises(sweep.InputError, match=r"d\.shp: "):
        sweep.read("d.shp")
    whole = Path(save("c.shp")).read_bytes()
    assert "c.shp: " in refusal("c.shp", whole[:-20])


@pytest.mark.skipif(sys.platform == "win32", reason="a path with a drive is not cut")
@pytest.mark.parametrize("name", ["new!a.gpkg", "a.gpkg;2.gpkg"])
def test_no_other_file_is_read_in_place_of_the_one_named(refusal, name):
    assert "rename the file" in refusal(name, Path(save("a.gpkg")).read_bytes())


def test_an_archive_with_its_map_in_a_folder():
    save("a.shp")
    with zipfile.ZipFile("a.zip", "w") as archive:
        for part in ("a.shp", "a.shx", "a.dbf"):
            archive.write(part, f"maps/{part}")
    with pytest.raises(sweep.InputError, match="unpack it"):
        sweep.read("a.zip")


def test_a_missing_extra_is_named(refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyogrio", None)
    assert "needs the extra 'gis'" in refusal("a.gpkg", b"SQLite")


@pytest.mark.parametrize(
    ("name", "part", "options"),
    [
        ("a.shp", "a.shp", {}),
        ("a.shp", "a.dbf", {}),
        ("a.dbf", "a.shp", {}),
        ("a.gpkg", "a.gpkg", {}),
        ("a.fgb", "a.fgb", {}),
        ("a.fgb", "a.fgb", {"SPATIAL_INDEX": "NO"}),
        ("a.gml", "a.gml", {}),
        ("a.gml", "a.gml", {"XSISCHEMA": "OFF"}),
        ("a.kml", "a.kml", {"driver": "KML"}),
        ("a.mif", "a.mif", {}),
        ("a.gdb", "a.gdb/a00000009.gdbtable", {"driver": "OpenFileGDB"}),
        ("a.gdb", "a.gdb/a00000009.gdbtablx", {"driver": "OpenFileGDB"}),
    ],
)
def test_a_file_that_is_cut_short_is_refused(name, part, options):
    lines = [shapely.LineString([(x, 0), (x, 1)]) for x in range(40)]
    frame = geopandas.GeoDataFrame({"name": ["a"] * 40}, geometry=lines, crs=4326)
    frame.to_file(name.replace(".dbf", ".shp"), **options)
    assert len(sweep.read(name)) == 40
    whole = Path(part).read_bytes()
    # A cut at the end of a feature is the hardest to see. That follows its last y.
    between = whole.rfind(struct.pack("<d", 1), 0, len(whole) * 9 // 10) + 8
    for size in (len(whole) // 2, len(whole) * 9 // 10, between, len(whole) - 50):
        Path(part).write_bytes(whole[:size])
        with warnings.catch_warnings(action="ignore"), pytest.raises(sweep.InputError, match=name):
            sweep.read(name)


@pytest.mark.parametrize("name", ["a.gpkg", "a.fgb"])
def test_large_integers_beside_a_null(name):
    ids = [2**53 + 1, None, -(2**63) + 1]
    columns = {'the "link"': pandas.array(ids, "Int64")}
    frame = geopandas.GeoDataFrame(columns, geometry=[shapely.Point(0, 0)] * 3, crs=3857)
    frame.to_file(name, SPATIAL_INDEX="NO")
    assert sweep.read(name).attribute('the "link"').tolist() == ids


def test_gml_is_read_by_its_schema(load):
    save("b.gml")
    Path("b.xsd").write_text("<unusable/>")
    assert len(sweep.read("b.gml")) == 4
    assert sorted(os.listdir()) == ["b.gml", "b.xsd"]
    gml = (
        '<o:FeatureCollection xmlns:o="o" xmlns:gml="http://www.opengis.net/gml">'
        "<gml:featureMember><o:road><o:axis>"
        "<gml:LineString><gml:coordinates>0,0 4,4</gml:coordinates></gml:LineString>"
        "</o:axis><o:sign><gml:Point><gml:coordinates>9,9</gml:coordinates></gml:Point></o:sign>"
        "</o:road></gml:featureMember></o:FeatureCollection>"
    )
    assert load("a.gml", gml).coordinates.tolist() == [[9, 9, 9, 9]]
    Path("a.gfs").write_text(
        "<GMLFeatureClassList><GMLFeatureClass><Name>road</Name><ElementPath>road</ElementPath>"
        "<GeometryElementPath>axis</GeometryElementPath></GMLFeatureClass></GMLFeatureClassList>"
    )
    assert sweep.read("a.gml").coordinates.tolist() == [[0, 0, 4, 4]]


@pytest.mark.parametrize(
    ("scale", "x", "notes"),
    [(0.1, 0.3, ()), (0.036003600360036005, 0.108010801080108015, ("quantised",))],
)
def test_quantised_topojson_is_decoded_exactly(load, scale, x, notes):
    topology = {
        "type": "Topology",
        "transform": {"scale": [scale, 0.1], "translate": [0, 0.7]},
        "objects": {"a": {"type": "LineString", "arcs": [0]}},
        "arcs": [[[0, 0], [3, 1]]],
    }
    segments = load("a.json", json.dumps(topology))
    assert segments.coordinates.tolist() == [[0, 0.7, x, 0.8]]
    assert tuple(note.split()[0] for note in segments.notes) == notes


def test_what_gdal_says_is_passed_on(load):
    table = 'WKT,n\n"POINT (0 0)",x\n'
    Path("a.csvt").write_text("WKT,Integer")
    with pytest.warns(RuntimeWarning, match="Invalid value type"):
        load("a.csv", table, format="gis")
    result = CliRunner().invoke(main, ["find", "a.csv", "--from", "gis", "--strict"])
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("warning: GDAL says: Invalid value type")


def test_threads_read_side_by_side_and_leave_the_warning_filters_alone(monkeypatch):
    save("a.shp"), save("b.shp")
    Path("b.shp").write_bytes(Path("b.shp").read_bytes()[:-20])
    filters, seen, read = list(warnings.filters), [], pyogrio.raw.read

    def watched(*arguments, **options):
        seen.append(warnings.filters == filters)
        return read(*arguments, **options)

    def outcome(name):
        try:
            return len(sweep.read(name))
        except sweep.InputError:
            return None

    monkeypatch.setattr(pyogrio.raw, "read", watched)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(outcome, ["a.shp", "b.shp"] * 8)) == [4, None] * 8
    assert seen == [True] * 16


def test_measures_draw_no_warning_from_the_command():
    Path("a.csv").write_text('WKT,n\n"LINESTRING M (0 0 5, 4 4 6)",a\n')
    Path("a.vrt").write_text(
        '<OGRVRTDataSource><OGRVRTLayer name="a"><SrcDataSource>a.csv</SrcDataSource>'
        "<GeometryType>wkbLineStringM</GeometryType></OGRVRTLayer></OGRVRTDataSource>"
    )
    with pytest.warns(UserWarning, match="Measured"):
        assert len(sweep.read("a.vrt", format="gis")) == 1
    assert CliRunner().invoke(main, ["check", "a.vrt", "--from", "gis", "--strict"]).exit_code == 0


def test_a_private_code_does_not_replace_the_definition():
    wkt = pyproj.CRS(UNREGISTERED).to_wkt("WKT1_GDAL")[:-1] + ',AUTHORITY["EPSG","990001"]]'
    lines = shapely.to_wkb(shapely.from_wkt(WKT[:1]))
    with warnings.catch_warnings(action="ignore"):
        pyogrio.raw.write("a.gpkg", lines, [], [], geometry_type="LineString", crs=wkt)
        assert pyogrio.read_info("a.gpkg")["crs"] == "EPSG:990001"
    assert pyproj.CRS(sweep.read("a.gpkg").crs).equals(UNREGISTERED)
