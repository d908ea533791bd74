"""Suspicious questions get a word, and ordinary ones get none."""

import io
import json
import math

import pyarrow
import pytest
import shapely

import sweep

pytestmark = pytest.mark.filterwarnings("error")


def read(text):
    return sweep.read(io.StringIO(text))


def geojson(*points):
    return read(f'{{"type": "LineString", "coordinates": {[list(point) for point in points]}}}')


@pytest.mark.parametrize("query", [sweep.intersections, sweep.check, sweep.hit])
def test_layers_that_lie_apart(query):
    wall = read("LINESTRING (0 0, 2 2)")
    with pytest.warns(sweep.InputWarning, match=r"\(x 3 to 4, y 0 to 1\) lie wholly apart"):
        assert not query(wall, read("LINESTRING (3 0, 4 1)"))
    assert not query(wall, read("LINESTRING (2 0, 4 1)"))
    assert not query(wall, [(3, 0, 4, 1)])


def test_degrees_beside_metres():
    roads = geojson((24.93, 60.16), (24.95, 60.18))
    pipe = "SRID=3067;LINESTRING (384000 6672000, 387000 6672000)"
    for layers in [(roads, read(pipe)), (read(pipe), roads)]:
        with pytest.raises(sweep.InputError, match=r"in degrees.*EPSG:3067.*--crs"):
            sweep.check(*layers)
    in_metres = geojson((385000, 6671000), (385000, 6673000))
    assert len(sweep.intersections(in_metres, read(pipe))) == 1
    assert len(sweep.intersections(roads, read("SRID=3857;LINESTRING (0 60.17, 99 60.17)"))) == 1


def test_degrees_beside_metres_in_one_layer():
    texts = '{"type": "Point", "coordinates": [24, 60]}', "SRID=3067;POINT (384000 6672000)"
    with pytest.raises(sweep.InputError, match="in degrees"):
        sweep.check(sweep.read(*map(io.StringIO, texts)))


@pytest.mark.parametrize(
    ("unnamed", "named", "said"),
    [
        ("24 60, 24.1 60.1", "SRID=3067;POINT (332750 6655200)", "seems to be"),
        ("332750 6655200, 332750 6665450", "SRID=4326;POINT (24 60)", "is not"),
    ],
)
def test_a_file_with_no_crs_beside_another_kind_of_map(unnamed, named, said):
    with pytest.raises(sweep.InputError, match=f"{said} in degrees.*--assume-crs"):
        sweep.intersections(read(f"LINESTRING ({unnamed})"), read(named))


def test_drawings_in_two_units(load):
    page = '<svg xmlns="http://www.w3.org/2000/svg" width="9{0}" height="9{0}" viewBox="0 0 9 9">'
    inch, mm = (
        load("a.svg", page.format(unit) + '<path d="M0 0L4 4" stroke="red"/></svg>')
        for unit in ("in", "mm")
    )
    with pytest.raises(sweep.InputError, match=r"25\.4 mm to a unit"):
        sweep.intersections(inch, mm)
    assert len(sweep.intersections(mm, mm)) == 1


@pytest.mark.parametrize("jump", [[(179, 0), (-179, 0)], [(180, 0), (-180, 0)]])
def test_a_map_that_may_go_either_way(jump):
    both = read(json.dumps({"type": "MultiLineString", "coordinates": [jump, [(9, -1), (9, 1)]]}))
    with pytest.raises(sweep.InputError, match=r"--sphere.*--plane"):
        sweep.intersections(both)
    assert not sweep.intersections(both, sphere=True)
    assert [one.point for one in sweep.intersections(both, plane=True)] == [(9, 0)]


# At 45° east, the great circle between two places on the 60th parallel is at 67.8° north.
FLIGHTS = "start_lon,start_lat,end_lon,end_lat\n0,60,90,60\n45,65,45,70\n"
ARC_TOP = math.degrees(math.atan(math.tan(math.radians(60)) / math.cos(math.radians(45))))


def test_a_table_with_a_long_step_lies_on_the_sphere(command):
    (found,) = sweep.intersections(read(FLIGHTS))
    assert found.point == pytest.approx((45, ARC_TOP))
    assert "on the sphere" in command("find", "-", stdin=FLIGHTS).stderr
    assert not sweep.intersections(read(FLIGHTS), plane=True)
    assert not sweep.intersections(sweep.read(io.StringIO(FLIGHTS), assume_crs="none"))
    with pytest.raises(sweep.InputError, match=r"has no sphere; add --plane"):
        sweep.near(read(FLIGHTS), "1km")
    assert not sweep.near(read(FLIGHTS), "1km", plane=True)


def test_flights_beside_a_layer_in_another_crs(tmp_path):
    (tmp_path / "a.csv").write_text(FLIGHTS.rpartition("45,65")[0])
    x = 6378137 * math.radians(45)
    (tmp_path / "b.wkt").write_text(f"SRID=3857;LINESTRING ({x} 9600000, {x} 11000000)")

    def both(crs):
        return sweep.read(tmp_path / "a.csv", tmp_path / "b.wkt", assume_crs=4326, crs=crs)

    with pytest.raises(sweep.InputError, match=r"great circle.*--crs EPSG:4326, or --plane"):
        sweep.intersections(both(3857))
    assert not sweep.intersections(both(3857), plane=True)
    (found,) = sweep.intersections(both(4326))
    assert found.point == pytest.approx((45, ARC_TOP))


def test_a_table_with_short_steps_stays_exact():
    table = "start_lon,start_lat,end_lon,end_lat\n2.4,60,4.4,60\n3,60,3,61\n"
    assert [one.kind for one in sweep.intersections(read(table))] == ["touch"]


def test_no_jump_along_a_pole_or_in_a_level():
    sweep.check(geojson((180, -84), (180, -90), (-180, -90), (-180, -84)))
    sweep.check(geojson((-180, -85), (180, -85), (180, 85), (-180, 85), (-180, -85)))
    sweep.check(geojson((0, 0), (180, 0)))
    sweep.check(read("LINESTRING (-100 0, 100 0)"))
    sweep.check(read("SRID=3857;LINESTRING (179 0, -179 0)"))
    sweep.check([(179, 0, -179, 0)])


def test_edges_that_a_file_declares():
    def table(edges):
        about = {"ARROW:extension:name": "geoarrow.wkb"}
        about["ARROW:extension:metadata"] = json.dumps({"edges": edges})
        schema = pyarrow.schema([pyarrow.field("geometry", pyarrow.binary(), metadata=about)])
        return pyarrow.table(
            [[shapely.MultiLineString([[(0, 60), (90, 60)], [(45, 65), (45, 70)]]).wkb]],
            schema=schema,
        )

    assert len(sweep.intersections(table("spherical"))) == 1
    assert len(sweep.intersections(table("karney"), sphere=True)) == 1
    with pytest.raises(sweep.InputError, match=r"follow the ellipsoid.*--sphere"):
        sweep.intersections(table("karney"))
