import json
import math
import pickle

import geopandas
import numpy as np
import pyproj
import pytest
from click.testing import CliRunner

import sweep
from sweep.cli.main import main
from sweep.crs import names as crs
from sweep.model.features import Source, Z


def lines(*paths):
    return json.dumps({"type": "MultiLineString", "coordinates": paths})


def mercator(longitude, latitude):
    return 6378137 * math.radians(longitude), 6378137 * math.asinh(math.tan(math.radians(latitude)))


@pytest.mark.parametrize("target", ["EPSG:3857", "epsg:3857", "3857", 3857, pyproj.CRS(3857)])
def test_geojson_that_names_no_crs_is_wgs_84(load, target):
    segments = load("a.geojson", lines([[24, 60], [-70, -33]]), crs=target)
    assert segments.coordinates[0] == pytest.approx([*mercator(24, 60), *mercator(-70, -33)])
    assert (segments.crs, segments.notes) == ("EPSG:3857", ("in EPSG:3857",))


def test_equal_vertices_stay_equal(load):
    text = lines([[-1.1, 52], [-1.3, 52.7], [-1.7, 52.1], [-1.1, 52]], [[-1.3, 52.7], [-1, 53]])
    load("a.geojson", text), load("b.wkt", "SRID=4326;POINT (-1.3 52.7)")
    (hit,) = sweep.intersections(sweep.read("a.geojson", "b.wkt", crs="EPSG:27700"))
    assert (hit.kind, hit.segments) == ("endpoint", (0, 1, 3, 4))


def test_an_input_in_the_chosen_crs_is_left_as_it_is(load):
    segments = load("a.wkt", "SRID=7415;LINESTRING (0.1 0.2, 0.3 4)", crs=28992)
    assert (segments.coordinates.tolist(), segments.crs) == ([[0.1, 0.2, 0.3, 4]], "EPSG:28992")


def test_any_other_input_needs_a_crs_assumed(load, refusal):
    table = "x1,y1,x2,y2\n{},{},0,0".format(*mercator(24, 60))
    assert "a.csv: it names no coordinate system" in refusal("a.csv", table, crs=4326)
    assert "--assume-crs" in refusal("a.geojson", lines([[0, 0], [5e5, 6e6]]), crs=4326)
    segments = sweep.read("a.csv", crs=4326, assume_crs="EPSG:3857")
    assert segments.coordinates[0] == pytest.approx([24, 60, 0, 0])
    assert sweep.read("a.csv", assume_crs=3857).crs == "EPSG:3857"
    with pytest.warns(sweep.InputWarning, match="is not used: a.wkt is in EPSG:3067"):
        assert load("a.wkt", "SRID=3067;POINT (0 0)", assume_crs=3857).crs == "EPSG:3067"
    assert sweep.read("a.csv", assume_crs="+proj=utm +zone=35 +ellps=GRS80").crs.startswith("PROJ")


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ([[24.9, 60], [25, 60]], 32635),
        ([[-70.6, -33], [-70, -34]], 32719),
        ([[178, -17], [-179.9, -17]], 32760),
        ([[-1, 51], [0.5, 51]], 32630),
        ([[285, 40], [286, 40]], 32618),
    ],
)
@pytest.mark.filterwarnings("error")
def test_the_utm_zone(load, path, code):
    assert load("a.geojson", lines(path), crs="UTM").crs == f"EPSG:{code}"


def test_one_zone_is_chosen_for_both_layers(load):
    load("a.geojson", lines([[17, 60], [17.5, 60]]))
    load(
        "b.wkt", "SRID=3857;LINESTRING ({} {}, {} {})".format(*mercator(17, 60), *mercator(25, 61))
    )
    result = CliRunner().invoke(main, ["find", "a.geojson", "--against", "b.wkt", "--crs", "utm"])
    assert "in EPSG:32634" in result.stderr


def test_an_input_too_wide_for_a_zone(load):
    with pytest.warns(sweep.InputWarning, match="spans 40° of longitude"):
        load("a.geojson", lines([[-120, 35], [-80, 35]]), crs="utm")


def test_a_point_that_cannot_be_projected_names_its_feature(refusal):
    table = "name,x1,y1,x2,y2\nnear,0,0,1,1\nfar,1,1,{},0\n"
    message = refusal("a.csv", table.format(170), assume_crs=4326, crs="+proj=ortho")
    assert 'a.csv, feature "far": (170, 0) cannot be projected' in message
    message = refusal("a.csv", table.format(500000), assume_crs=4326, crs=3857)
    assert '"far": (500000, 0) cannot be projected from EPSG:4326' in message


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"crs": "EPSG:1"}, '--crs: "EPSG:1" is not a known'),
        ({"assume_crs": "utm"}, "--assume-crs: "),
        ({"crs": 5703}, "has no x and y"),
    ],
)
def test_what_is_no_crs(refusal, options, message):
    assert message in refusal("a.wkt", "SRID=4326;POINT (0 0)", **options)


def test_proj_stays_off_the_network(load, monkeypatch):
    allowed, seen = [True], []
    monkeypatch.setattr(pyproj.network, "is_network_enabled", lambda: allowed[-1])
    monkeypatch.setattr(pyproj.network, "set_network_enabled", allowed.append)
    for name in ("from_crs", "transform"):
        real = getattr(pyproj.Transformer, name)

        def watched(*arguments, real=real, **options):
            seen.append(allowed[-1])
            return real(*arguments, **options)

        monkeypatch.setattr(pyproj.Transformer, name, watched)
    load("a.wkt", "SRID=4326;POINT (0 0)", crs=3395)
    assert set(seen) == {False} and allowed[-1]


def test_crss_that_differ_only_in_height_go_together(load):
    for code in (7415, 28992, 3857):
        load(f"{code}.wkt", f"SRID={code};POINT (0 0)")
    assert len(sweep.read("7415.wkt", "28992.wkt")) == 2
    with pytest.raises(sweep.InputError, match=r"systems differ .* --crs"):
        sweep.read("7415.wkt", "28992.wkt", "3857.wkt")


def test_the_common_codes_are_known_as_proj_knows_them(monkeypatch):
    listed = pyproj.database.query_crs_info("EPSG", allow_deprecated=True)
    monkeypatch.setattr(crs, "look_up", lambda name: None)
    known = 0
    for each in listed:
        name = f"EPSG:{each.code}"
        if crs.kind_of(name) == "projected":
            known += 1
            assert each.type.name == "PROJECTED_CRS"
        if crs.in_degrees([Source(np.arange(0), crs=name)]):
            assert each.type.name == "GEOGRAPHIC_2D_CRS"
            assert pyproj.CRS(name).axis_info[0].unit_name.startswith("degree")
    assert known > 3000


def test_degrees():
    def source(**known):
        return Source(np.arange(0), **known)

    assert crs.in_degrees([source(), source(implied_degrees=True)])
    assert crs.in_degrees([source(lon_lat=True)]) and crs.in_degrees([source(crs="EPSG:4167")])
    assert crs.in_degrees([source(crs="EPSG:9057")]) and crs.kind_of("ESRI:54009") == "projected"
    assert not crs.in_degrees([source(crs="EPSG:3857"), source(implied_degrees=True)])
    assert not (crs.in_degrees([source()]) or crs.kind_of("a"))


@pytest.mark.parametrize(
    ("path", "target", "torn"),
    [
        ("179 -17, 181 -17", 3857, True),
        ("179.9999 -17, -179.9999 -17", 3857, True),
        ("-100 0, -20 50", "+proj=robin +lon_0=150", True),
        ("179 -17, 180 -17, 10 84, -160 -84", 3857, False),
        ("179 -17, -179 -17", 3832, False),
        ("-180 -90, 180 -90, 170 0", "+proj=robin", False),
        ("0 90, 10 80", 3413, False),
    ],
)
def test_a_segment_across_the_seam(load, refusal, path, target, torn):
    text = f"SRID=4326;POINT (170 1)\nSRID=4326;LINESTRING ({path})"
    if torn:
        assert 'feature "2": it crosses the seam' in refusal("a.wkt", text, crs=target)
    else:
        assert len(load("a.wkt", text, crs=target)) == 1 + path.count(",")


def test_mercator_has_no_pole(refusal):
    text = "SRID=4326;LINESTRING (0 -80, 0 -90)"
    assert "(0, -90) cannot be projected" in refusal("a.wkt", text, crs=3857)


def test_an_assumed_crs_overrides_what_geojson_implies(load):
    assert load("a.geojson", lines([[24, 60], [25, 60]]), assume_crs=3067).crs == "EPSG:3067"
    assert sweep.read("a.geojson", assume_crs=4230).crs == "EPSG:4230"
    plan = load("b.geojson", lines([[0, 0], [6, 8]]), assume_crs="None")
    assert sweep.split(plan, nodes=True).length.tolist() == [10]


def test_a_projected_crs_that_is_assumed_for_a_table_leaves_geojson_in_degrees(load):
    load("a.geojson", lines([[24, 59], [24, 61]]))
    load("b.csv", "x1,y1,x2,y2\n{},{},{},{}".format(*mercator(23, 60), *mercator(25, 60)))
    (found,) = sweep.intersections(sweep.read("a.geojson", "b.csv", assume_crs=3857, crs=4326))
    assert found.point == pytest.approx((24, 60))


def test_an_srid_of_esris(load):
    segments = load("a.wkt", "SRID=102003;POINT (0 0)")
    assert segments.crs == "ESRI:102003"
    assert sweep.read("a.wkt", crs=4269).coordinates[0, :2] == pytest.approx([-96, 37.5])


def test_heights_in_two_units_are_refused_or_converted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, code, z in ("feet", 6360, 100), ("metres", 5703, 30):
        line = geopandas.GeoSeries.from_wkt([f"LINESTRING Z (5e5 45e5 {z}, 5e5 46e5 {z})"])
        line.set_crs(f"EPSG:26918+{code}").to_file(f"{name}.geojson")
    for target in (None, 26918, 4326):
        with pytest.raises(sweep.InputError, match="units of height differ"):
            sweep.read("feet.geojson", "metres.geojson", crs=target)
    both = sweep.read("feet.geojson", "metres.geojson", crs="EPSG:26918+5703")
    assert both.values_at_ends(Z, np.arange(2))[:, 0] == pytest.approx([100 * 1200 / 3937, 30])


# The second line ends on the first, and the third crosses it by less than it bends in UTM.
BENT = lines([[24, 60], [24.4, 60]], [[24.1, 60], [24.1, 61]], [[24.2, 59.99995], [24.2, 60.00005]])


def test_a_new_crs_moves_only_the_answer(load):
    found = sweep.intersections(load("a.geojson", BENT, crs=32635))
    to_utm = pyproj.Transformer.from_crs(4326, 32635, always_xy=True).transform
    expected = [to_utm(24.1, 60), to_utm(24.2, 60)]
    assert [(one.kind, one.point) for one in found] == [
        *zip(["touch", "crossing"], expected, strict=True)
    ]
    assert [*zip(found.columns()["x"], found.columns()["y"], strict=True)] == expected
    assert found.pairs().tolist() == [[0, 1], [0, 2]]


def test_a_prepared_layer_is_swept_in_its_own_crs_too(load):
    roads = pickle.loads(pickle.dumps(sweep.prepare(load("a.geojson", BENT, crs=32635))))
    stub = load("b.geojson", lines([[24.3, 59.9], [24.3, 60]]), crs=32635)
    assert [one.kind for one in sweep.intersections(stub, roads)] == ["touch"]


def test_a_new_crs_joins_the_two_sides_of_the_date_line(load):
    text = lines([[179.9, -17], [-179.9, -17]], [[179.95, -18], [179.95, -16]], [[9, -18], [9, 0]])
    (found,) = sweep.intersections(load("a.geojson", text, crs=3832))
    assert found.segments == (0, 1)


def test_a_crs_with_no_datum_is_given_none(tmp_path):
    line = geopandas.GeoSeries.from_wkt(["LINESTRING (24 60, 25 61)"], crs=4326).to_frame(
        "geometry"
    )
    frame = line.to_crs("+proj=utm +zone=35 +ellps=intl")
    frame.to_parquet(tmp_path / "a.parquet")
    with pytest.raises(sweep.InputError, match="no datum shift"):
        sweep.read(tmp_path / "a.parquet", crs=4326)
    back = sweep.read(tmp_path / "a.parquet", crs="+proj=longlat +ellps=intl")
    assert back.coordinates[0] == pytest.approx([24, 60, 25, 61], abs=1e-9)
    with pytest.raises(sweep.InputError, match="systems differ"):
        sweep.intersections(frame, against=frame.set_crs(23035, allow_override=True))
    for code in (3067, 2393, 27700, 4269):
        prj = pyproj.CRS(pyproj.CRS(code).to_wkt("WKT1_ESRI"))
        assert crs.crs_name_of(prj) == f"EPSG:{code}"


BRITISH = "+proj=tmerc +lat_0=49 +lon_0=-2 +k=0.9996012717 +x_0=400000 +y_0=-100000 +ellps=airy"


@pytest.mark.parametrize(
    ("origin", "point", "target", "ballpark"),
    [
        (BRITISH, "530000 180000", 4326, True),
        (4326, "0 51", BRITISH, True),
        (BRITISH + " +towgs84=446,-125,542", "530000 180000", 4326, False),
        (27700, "530000 180000", "utm", False),
        (4230, "24 60", 4326, False),
        (4230, "-100 -60", 4326, True),  # far outside every area in which ED50 has a shift
        (3067, "385000 6672000", 3857, False),
        (BRITISH, "530000 180000", "+proj=longlat +ellps=airy", False),
    ],
)
def test_an_unknown_datum_shift_is_refused(load, refusal, origin, point, target, ballpark):
    file, options = ("a.wkt", f"POINT ({point})"), {"assume_crs": origin, "crs": target}
    if ballpark:
        assert "knows no datum shift" in refusal(*file, **options)
    else:
        assert len(load(*file, **options)) == 1


def test_grads_are_not_taken_for_degrees(load):
    north = load("a.wkt", "SRID=4807;LINESTRING (-95 95, 95 95)")
    sweep.intersections(north)
    paris = load("d.wkt", "SRID=4807;POINT (0 50)", crs=4275)
    assert paris.coordinates[0, 1] == pytest.approx(45)
    with pytest.raises(sweep.InputError, match="longitude jumps"):
        sweep.intersections(load("b.wkt", "SRID=4807;LINESTRING (-199 95, 199 95)"))
    for other in (north, load("c.wkt", "SRID=4978;POINT (0 0)")):
        with pytest.raises(sweep.InputError, match=r"degrees, but .\.wkt is in EPSG:4.*--crs"):
            sweep.intersections(other, sphere=True)
