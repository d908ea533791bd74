import json
import math
import sys

import numpy as np
import pyproj
import pytest
from click.testing import CliRunner

import sweep
from sweep.cli.main import main
from sweep.model import crs
from sweep.model.source import Source


def lines(*paths):
    return json.dumps({"type": "MultiLineString", "coordinates": paths})


def mercator(longitude, latitude):
    return 6378137 * math.radians(longitude), 6378137 * math.asinh(math.tan(math.radians(latitude)))


@pytest.mark.parametrize("target", ["EPSG:3857", "epsg:3857", "3857", 3857, pyproj.CRS(3857)])
@pytest.mark.filterwarnings("ignore:--assume-crs")
def test_geojson_that_names_no_system_is_wgs_84(load, target):
    segments = load("a.geojson", lines([[24, 60], [-70, -33]]), crs=target, assume_crs=3067)
    assert segments.coordinates[0] == pytest.approx([*mercator(24, 60), *mercator(-70, -33)])
    assert (segments.crs, segments.notes) == ("EPSG:3857", ("in EPSG:3857",))


def test_equal_vertices_stay_equal(load):
    text = lines([[-1.1, 52], [-1.3, 52.7], [-1.7, 52.1], [-1.1, 52]], [[-1.3, 52.7], [-1, 53]])
    load("a.geojson", text), load("b.wkt", "SRID=4326;POINT (-1.3 52.7)")
    (hit,) = sweep.intersections(sweep.read("a.geojson", "b.wkt", crs="EPSG:27700"))
    assert (hit.kind, hit.segments) == ("endpoint", (0, 1, 3, 4))


def test_an_input_in_the_chosen_system_is_left_as_it_is(load):
    segments = load("a.wkt", "SRID=7415;LINESTRING (0.1 0.2, 0.3 4)", crs=28992)
    assert (segments.coordinates.tolist(), segments.crs) == ([[0.1, 0.2, 0.3, 4]], "EPSG:28992")


def test_any_other_input_needs_a_system_assumed(load, refusal):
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
    assert '"far": (500000, 0) is no longitude and latitude' in message


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"crs": "EPSG:1"}, '--crs: "EPSG:1" is not a known'),
        ({"assume_crs": "utm"}, "--assume-crs: "),
        ({"crs": 5703}, "has no x and y"),
    ],
)
def test_what_is_no_system(refusal, options, message):
    assert message in refusal("a.wkt", "SRID=4326;POINT (0 0)", **options)


def test_proj_stays_off_the_network(load, monkeypatch):
    switched, make = [], pyproj.Transformer.from_crs
    monkeypatch.setattr(pyproj.network, "is_network_enabled", lambda: True)
    monkeypatch.setattr(pyproj.network, "set_network_enabled", switched.append)
    monkeypatch.setattr(
        pyproj.Transformer, "from_crs", lambda *a, **k: switched.append("made") or make(*a, **k)
    )
    load("a.wkt", "SRID=4326;POINT (0 0)", crs=3857)
    assert switched == [False, "made", True]


def test_systems_that_differ_only_in_height_go_together(load):
    for code in (7415, 28992, 3857):
        load(f"{code}.wkt", f"SRID={code};POINT (0 0)")
    assert len(sweep.read("7415.wkt", "28992.wkt")) == 2
    with pytest.raises(sweep.InputError, match=r"systems differ .* --crs"):
        sweep.read("7415.wkt", "28992.wkt", "3857.wkt")


def test_the_common_codes_are_known_as_proj_knows_them(monkeypatch):
    listed = pyproj.database.query_crs_info("EPSG", allow_deprecated=True)
    monkeypatch.setitem(sys.modules, "pyproj", None)
    monkeypatch.setattr(crs, "_looked_up", crs._looked_up.__wrapped__)
    known = 0
    for system in listed:
        name = f"EPSG:{system.code}"
        if crs.is_projected(name):
            known += 1
            assert system.type.name == "PROJECTED_CRS"
        if crs.in_degrees([Source(np.arange(0), crs=name)]):
            assert system.type.name == "GEOGRAPHIC_2D_CRS"
    assert known > 3000


def test_degrees():
    def source(**known):
        return Source(np.arange(0), **known)

    assert crs.in_degrees([source(), source(implied_degrees=True)])
    assert crs.in_degrees([source(lon_lat=True)]) and crs.in_degrees([source(crs="EPSG:4167")])
    assert crs.in_degrees([source(crs="EPSG:9057")]) and crs.is_projected("ESRI:54009")
    assert not crs.in_degrees([source(crs="EPSG:3857"), source(implied_degrees=True)])
    assert not (crs.in_degrees([source()]) or crs.is_projected(None) or crs.is_projected("a"))
