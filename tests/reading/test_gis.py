import http.server
import io
import json
import os
import pickle
import shutil
import sqlite3
import struct
import sys
import threading
import warnings
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime
from pathlib import Path

import geopandas
import numpy as np
import pandas
import pyogrio
import pyproj
import pytest
import shapely

import sweep
from sweep.model.features import M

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
    segments = sweep.read(save("a.gpkg", wkt=wkt))
    assert segments.notes == ("skipped 1 feature with no geometry",)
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
    segments = sweep.read(name, tolerance=0.001)
    assert "flattened" in segments.notes[0]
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
    assert "not what its suffix says" in refusal("a.gpkg", "not a database")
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


def zipped(*members):
    with zipfile.ZipFile("a.zip", "w") as archive:
        for member in members:
            for part in Path().glob(f"{Path(member).stem}.*"):
                archive.write(part, Path(member).with_suffix(part.suffix))
    return "a.zip"


def test_the_maps_of_an_archive_are_its_layers_at_any_depth():
    save("west.shp"), save("east.gpkg", wkt=["POINT (0 0)", "POINT (1 1)"])
    assert len(sweep.read(zipped("maps/west.shp"))) == 4
    with pytest.raises(sweep.InputError, match=r"2 layers \(more/east, west\)"):
        sweep.read(zipped("west.shp", "more/east.gpkg"))
    assert len(sweep.read("a.zip", layer="east")) == 2
    Path("plan.dxf").touch()
    with pytest.raises(sweep.InputError, match=r"also holds plan\.dxf"):
        sweep.read(zipped("west.shp", "plan.dxf"))


@pytest.mark.filterwarnings("ignore:Field lanes")
def test_a_kmz_and_a_zipped_geodatabase():
    assert len(sweep.read(save("b.kmz", "EPSG:4326", driver="LIBKML"))) == 4
    save("b.gdb", wkt=WKT[1:] * 2, driver="OpenFileGDB")
    assert sweep.read(shutil.make_archive("c", "zip", ".", "b.gdb")).labels == ("Öst", "b")


def test_a_dbf_with_a_row_too_few():
    geopandas.read_file(save("a.shp"))[:1].to_file("b.shp")
    shutil.copy("b.dbf", "a.dbf")
    with pytest.raises(sweep.InputError, match=r"2 shapes, but its \.dbf has 1"):
        sweep.read("a.shp")
    assert sweep.read("a.shp", partial=True).labels == ("Öst",)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_shapefile_that_declares_no_encoding_is_utf_8(encoding):
    Path(save("a.shp", encoding=encoding)).with_suffix(".cpg").unlink()
    assert sweep.read("a.shp", encoding=encoding).labels == ("Öst", "b")
    if encoding == "utf-8":
        assert sweep.read("a.shp").labels == ("Öst", "b")
    else:
        with pytest.raises(sweep.InputError, match=r"not UTF-8.*--encoding"):
            sweep.read("a.shp")


def test_columns_that_are_meant_for_a_table_beside_it(load):
    Path("b.csv").write_text("name,p,q\nb,0,0\nb,4,4\n")
    assert len(sweep.read(save("a.gpkg"), "b.csv", columns="name,p,q")) == 5


def test_columns_that_fit_no_input_are_refused(refusal):
    with pytest.raises(sweep.InputError, match=r'a\.gpkg: --columns: there is no column "p"'):
        sweep.read(save("a.gpkg"), save("b.shp"), columns="name,p,q")
    assert "--columns" in refusal("a.gpx", gpx(track(fix(0) + fix(1))), columns="p,q")
    assert "--columns" in refusal("a.gml", gml(), columns="axes")


def test_a_files_own_key_is_kept_only_by_name():
    line = shapely.LineString([(0, 0), (4, 4)])
    columns = {"fid": [41], "name": ["Oak"], "laid": pandas.to_datetime(["2020-03-04 05:06"])}
    geopandas.GeoDataFrame(columns, geometry=[line], crs=3067).to_file("a.gpkg")
    roads = sweep.read("a.gpkg")
    pairs = sweep.intersections_by_pair(roads, against=[(0, 4, 4, 0)])
    assert pairs.columns(keep=["fid"])["a_fid"].tolist() == [41]
    assert roads.labels == ("Oak",) and "fid" not in sweep.split(roads).columns()
    assert pickle.loads(pickle.dumps(roads)).attribute("laid")[0] == datetime(2020, 3, 4, 5, 6)


def test_a_missing_extra_is_named(refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyogrio", None)
    assert "needs the extra 'gis'" in refusal("a.gpkg", b"SQLite format 3\0")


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


def gml(root="", more=""):
    return (
        f'<o:FeatureCollection xmlns:o="o" xmlns:gml="http://www.opengis.net/gml" {root}>'
        "<gml:featureMember><o:road><o:axis>"
        "<gml:LineString><gml:coordinates>0,0 4,4</gml:coordinates></gml:LineString>"
        f"</o:axis>{more}</o:road></gml:featureMember></o:FeatureCollection>"
    )


def test_gml_with_several_geometries_to_a_feature(refusal):
    sign = "<o:sign><gml:Point><gml:coordinates>9,9</gml:coordinates></gml:Point></o:sign>"
    assert "(axis, sign); choose one with --columns" in refusal("a.gml", gml(more=sign))
    assert sweep.read("a.gml", columns="axis").coordinates.tolist() == [[0, 0, 4, 4]]
    assert sweep.read("a.gml", columns="sign").coordinates.tolist() == [[9, 9, 9, 9]]
    Path("a.gfs").write_text(
        "<GMLFeatureClassList><GMLFeatureClass><Name>road</Name><ElementPath>road</ElementPath>"
        "<GeometryElementPath>axis</GeometryElementPath></GMLFeatureClass></GMLFeatureClassList>"
    )
    assert sweep.read("a.gml").coordinates.tolist() == [[0, 0, 4, 4]]


def test_one_page_of_a_servers_reply(load, refusal):
    for root in ('numberMatched="9"', 'numberMatched="unknown" next="page2"'):
        assert "one page" in refusal("a.gml", gml(f'{root} numberReturned="1"'))
    assert len(load("a.gml", gml('numberMatched="1" numberReturned="1"'))) == 1


def kml(geometry):
    head = '<kml xmlns="http://www.opengis.net/kml/2.3"><Document>'
    return f"{head}\n<Placemark>{geometry}</Placemark></Document></kml>"


@pytest.mark.parametrize("gx", ["", "gx:"])
def test_a_kml_track(load, gx):
    fixes = f"<{gx}coord/><{gx}coord>1 2 9</{gx}coord><{gx}coord>3 4 9</{gx}coord>"
    track = kml(f"<{gx}Track>{'<when>2024-06-01T09:00:00Z</when>' * 3}{fixes}</{gx}Track>")
    assert load("a.kml", track).coordinates.tolist() == [[1, 2, 3, 4]]


def test_what_gdal_would_pass_over_in_kml(refusal):
    line = "<LineString><coordinates>1,2 3,{} 5,6</coordinates></LineString>"
    assert "line 2: these coordinates are not all" in refusal("a.kml", kml(line.format("x")))
    linked = kml(line.format(4)).replace("</Document>", "<NetworkLink></NetworkLink></Document>")
    assert "NetworkLink" in refusal("a.kml", linked)


VRT = (
    '<OGRVRTDataSource><OGRVRTLayer name="b"><SrcDataSource>b.gpkg</SrcDataSource>'
    "</OGRVRTLayer></OGRVRTDataSource>"
)


def test_a_file_reads_another_only_if_it_is_named_as_one_that_does(load, refusal):
    save("b.gpkg")
    for name in ("a.shp", "a.gml", "a.kml", "a.topojson"):
        assert "only points at other files" in refusal(name, VRT)
    with pytest.raises(sweep.InputError, match="only points at other files"):
        sweep.read(shutil.make_archive("c", "zip", ".", "a.shp"))
    assert len(load("a.vrt", VRT, format="gis")) == 4


def test_a_file_asks_no_server(load, refusal):
    asked = []

    class Noting(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with http.server.HTTPServer(("127.0.0.1", 0), Noting) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/a?SERVICE=WFS&amp;REQUEST=DescribeFeatureType"
        schema = (
            f'xmlns:xsi="urn:xsi" xsi:schemaLocation="o {url}&amp;VERSION=1.1.0&amp;TYPENAME=a"'
        )
        Path("b.xsd").write_text(f'<schema><include schemaLocation="{url}"/></schema>')
        assert len(load("a.gml", gml(schema))) == len(load("b.gml", gml())) == 1
        crs = {"type": "link", "properties": {"href": url}}
        assert "is a link" in refusal("a.topojson", json.dumps({"type": "Topology", "crs": crs}))
        server.shutdown()
    assert not asked


@pytest.mark.parametrize(("scale", "x"), [(0.1, 0.3), (0.036003600360036005, 0.108010801080108015)])
def test_quantised_topojson_is_decoded_exactly(load, scale, x):
    topology = {
        "type": "Topology",
        "transform": {"scale": [scale, 0.1], "translate": [0, 0.7]},
        "objects": {"a": {"type": "LineString", "arcs": [0]}},
        "arcs": [[[0, 0], [3, 1]]],
    }
    segments = load("a.json", json.dumps(topology))
    assert segments.coordinates.tolist() == [[0, 0.7, x, 0.8]]


def test_what_gdal_complains_of_counts_as_unread(refusal):
    Path("a.csvt").write_text("WKT,Integer")
    assert "Invalid value type" in refusal("a.csv", 'WKT,n\n"POINT (0 0)",x\n', format="gis")
    assert "partial" in sweep.read("a.csv", format="gis", partial=True).notes[0]


def test_threads_read_side_by_side_and_leave_the_warning_filters_as_they_were():
    save("a.shp"), save("b.shp")
    Path("b.shp").write_bytes(Path("b.shp").read_bytes()[:-20])
    filters = list(warnings.filters)

    def outcome(name):
        try:
            return len(sweep.read(name))
        except sweep.InputError:
            return None

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(outcome, ["a.shp", "b.shp"] * 8)) == [4, None] * 8
    assert warnings.filters == filters


@pytest.mark.filterwarnings("error")
def test_measures_are_read_without_a_warning(load):
    segments = load("a.csv", 'WKT,n\n"LINESTRING M (0 0 5, 4 4 6)",a\n', format="gis")
    assert segments.values_at_ends(M, np.arange(1)).tolist() == [[5, 6]]


@pytest.mark.parametrize("name", ["a.shp", "a.gpkg", "a.parquet"])
def test_a_definition_outweighs_a_stale_code(name):
    edited = pyproj.CRS(32631).to_wkt("WKT1_GDAL").replace('meridian",3', 'meridian",4')
    frame = geopandas.GeoDataFrame(geometry=[shapely.Point(500000, 0)], crs=32631)
    frame.to_file("a.shp"), frame.to_file("a.gpkg")
    frame.set_crs(edited, allow_override=True).to_parquet("a.parquet")
    Path("a.prj").write_text(edited)
    with closing(sqlite3.connect("a.gpkg")) as file, file:
        file.execute(
            "UPDATE gpkg_spatial_ref_sys SET definition = ? WHERE srs_id = 32631", [edited]
        )
    assert sweep.read(name, crs=4326).coordinates[0, 0] == pytest.approx(4)


def test_a_private_code_does_not_replace_the_definition():
    wkt = pyproj.CRS(UNREGISTERED).to_wkt("WKT1_GDAL")[:-1] + ',AUTHORITY["EPSG","990001"]]'
    lines = shapely.to_wkb(shapely.from_wkt(WKT[:1]))
    with warnings.catch_warnings(action="ignore"):
        pyogrio.raw.write("a.gpkg", lines, [], [], geometry_type="LineString", crs=wkt)
        assert pyogrio.read_info("a.gpkg")["crs"] == "EPSG:990001"
    assert pyproj.CRS(sweep.read("a.gpkg").crs).equals(UNREGISTERED)


def gpx(*items):
    return f'<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1">\n{"".join(items)}</gpx>'


def fix(lon, tag="trkpt", **fields):
    members = "".join(f"<{name}>{value}</{name}>" for name, value in fields.items())
    return f'<{tag} lat="60" lon="{lon}">{members}</{tag}>'


def track(*parts):
    return f"<trk><name>ride</name><trkseg>{'</trkseg><trkseg>'.join(parts)}</trkseg></trk>"


def test_a_gpx_track_in_order_of_time(load):
    late = fix(25, ele=30, time="2024-05-01T12:59:60+02:00", sat=7)
    early = fix(24, ele=10, time="2024-05-01T10:00:00", sat=7)
    ride = load("a.gpx", gpx(track("", late + early, fix(27, sat=7) + fix(26, sat=7))))
    assert (ride.labels, ride.coordinates[:, ::2].tolist()) == (("ride",), [[24, 25], [27, 26]])
    gate = sweep.intersections_by_pair(ride, against=[(24.5, 59, 24.5, 61)])
    (row,) = gate.to_pandas(keep=["time", "sat"]).itertuples()
    assert (row.a_z, row.a_sat, row.a_time.isoformat()) == (20, 7, "2024-05-01T10:30:00+00:00")


@pytest.mark.parametrize(
    ("point", "said"),
    [
        ('<trkpt lat="1"/>', "a point has no lon"),
        (fix("24,5"), '"24,5" is no valid lon'),
        (fix("nan"), '"nan" is no valid lon'),
        (fix(1, ele="high"), '"high" is no valid ele'),
        (fix(1, time="noon"), '"noon" is no valid time'),
    ],
)
def test_a_bad_gpx_point_is_named(refusal, point, said):
    assert f"a.gpx, line 2: {said}" in refusal("a.gpx", gpx(track(fix(0) + point)))


def test_damaged_xml_is_placed(refusal):
    assert "invalid token): line 2" in refusal("a.gpx", gpx(track("<trkpt")))


def test_the_layers_of_a_gpx_file(refusal):
    route = f"<rte><name>plan</name>{fix(1, 'rtept', name='A')}{fix(2, 'rtept', name='B')}</rte>"
    assert "2 layers (waypoints, routes)" in refusal("a.gpx", gpx(fix(5, "wpt", name="hut"), route))
    assert sweep.read("a.gpx", layer="waypoints").labels == ("hut",)
    plan = sweep.read("a.gpx", layer="routes")
    assert (plan.labels, plan.attribute("point_name").tolist()) == (("plan",), ["A"])
