import csv
import pickle
import sys
from fractions import Fraction
from pathlib import Path

import geopandas
import pyarrow
import pyproj
import pytest
import shapely

import sweep
from sweep import check_polygons
from sweep.core import COMPILED

SQUARE = "(0 0, 8 0, 8 8, 0 8, 0 0)"


def ring(left, bottom, right, top):
    return f"({left} {bottom}, {right} {bottom}, {right} {top}, {left} {top}, {left} {bottom})"


def box(*bounds):
    return f"POLYGON ({ring(*bounds)})"


def rows(found):
    return [(fault.kind, fault.features, fault.area) for fault in found]


@pytest.fixture
def faults(load):
    return lambda *wkt, **options: check_polygons(
        load("a.wkt", "\n".join(wkt)), all=True, **options
    )


@pytest.fixture
def check(command):
    def run(*arguments):
        done = command("check", *arguments)
        return done.returncode, done.stdout, done.stderr

    return run


@pytest.mark.parametrize(
    ("wkt", "point"),
    [
        ("POLYGON ((1 2, 3 4, 3 4, 1 2))", (1, 2)),
        ("POLYGON ((1 2, 1 2, 1 2, 1 2))", (1, 2)),
        ("POLYGON ((0 0, 4 4, 4 0, 0 4, 0 0))", (2, 2)),
        ("POLYGON ((0 0, 8 0, 8 8, 4 0, 0 8, 0 0))", (4, 0)),
        (f"POLYGON ({SQUARE}, (8 2, 9 4, 8 6, 6 4, 8 2))", (8, 2)),
        (f"POLYGON ({SQUARE}, {ring(9, 1, 10, 2)})", (9, 1)),
        (f"POLYGON ({ring(1, 1, 2, 2)}, {SQUARE})", (0, 0)),
        (f"POLYGON ({SQUARE}, {ring(1, 1, 7, 7)}, {ring(2, 2, 3, 3)})", (2, 2)),
        (f"MULTIPOLYGON (({SQUARE}), ({ring(2, 2, 3, 3)}))", (2, 2)),
        (f"MULTIPOLYGON (({SQUARE}), ({ring(9, 0, 12, 3)}, {ring(2, 2, 3, 3)}))", (2, 2)),
        (f"MULTIPOLYGON (({SQUARE}), ({ring(8, 2, 9, 3)}))", (8, 2)),
        (f"POLYGON ({SQUARE}, (0 4, 4 3, 8 4, 4 5, 0 4))", (8, 4)),
        (f"POLYGON ({SQUARE}, (0 4, 2 3, 4 4, 0 4), (4 4, 6 3, 8 4, 4 4))", (8, 4)),
    ],
)
def test_an_invalid_feature_has_the_reason_of_geos_and_a_place(faults, wkt, point):
    (fault,) = faults(wkt)
    assert fault.reason == shapely.is_valid_reason(shapely.from_wkt(wkt)).partition("[")[0]
    assert (fault.kind, fault.point, fault.area) == ("invalid", point, None)


def test_areas_keep_their_digits_far_from_the_origin(faults):
    left = box("6500000.1", "7200000.1", "6500010.3", "7200020.1")
    right = box("6500010.299999", "7200000.1", "6500020", "7200020.1")
    assert rows(faults(left, right, kinds="area_overlap")) == [("area_overlap", (0, 1), 2e-05)]


@pytest.mark.parametrize("size", [1e-150, 1e150, 1e300])
def test_an_area_of_any_size(faults, size):
    (fault,) = faults(box(0, 0, size, size), box(0, 0, size, size))
    assert fault.area == pytest.approx(size * size, rel=1e-15, abs=0)


def test_an_overlap_starts_at_an_exact_crossing(faults):
    (fault,) = faults("POLYGON ((0 0, 3 0, 3 2, 0 0))", "POLYGON ((0 1, 4 1, 4 -3, 0 1))")[:1]
    assert fault.exact_point == (Fraction(3, 5), Fraction(2, 5))


def test_the_reading_decides_whether_a_vertex_is_on_an_edge(faults):
    pair = "POLYGON ((0 0, 0.3 0.9, 0 0.9, 0 0))", "POLYGON ((0 0, 1 0, 0.1 0.3, 0 0))"
    assert rows(faults(*pair)) == [("unmatched", (0, 1), None)]
    assert "unmatched" not in [fault.kind for fault in faults(*pair, numbers="binary")]


def test_a_gap_of_just_the_largest_area_counts(faults):
    holed = f"POLYGON ({SQUARE}, {ring(1.1, 1.1, 1.2, 1.2)})"
    assert rows(faults(holed, gaps=0.01)) == [("gap", (0,), 0.01)]
    assert not faults(holed, gaps=Fraction(1, 100) - Fraction(1, 10**30))
    assert not faults(holed)


def test_an_island_is_a_hole_of_its_gap_though_it_touches_the_first_point(faults):
    lake, island = f"POLYGON ({SQUARE}, {ring(1, 1, 7, 7)})", "POLYGON ((1 1, 3 2, 2 3, 1 1))"
    (gap,) = faults(lake, island, gaps=99)
    assert (gap.features, gap.area) == ((0, 1), 34.5)
    assert gap.outline == (
        ((1, 1), (7, 1), (7, 7), (1, 7), (1, 1)),
        ((1, 1), (2, 3), (3, 2), (1, 1)),
    )


@pytest.mark.parametrize(
    ("crs", "bounds"),
    [
        (4326, (24.9, 60.1, 24.9001, 60.1001)),
        (4326, (-170, -90, 10, 85)),
        (4267, (-100, 30, -90, 45)),
    ],
)
def test_areas_of_a_map_in_degrees_are_in_square_metres(crs, bounds):
    cell = shapely.box(*bounds)
    (fault,) = check_polygons(geopandas.GeoSeries([cell, cell], crs=crs), all=True)
    geod = pyproj.CRS(crs).get_geod()
    equal_area = pyproj.Proj(proj="cea", a=geod.a, b=geod.b)
    (x1, x2), (y1, y2) = equal_area(bounds[::2], bounds[1::2])
    assert fault.area == pytest.approx((x2 - x1) * (y2 - y1), rel=1e-8)


def test_a_slanting_edge_in_degrees_is_straight_on_the_map():
    triangle = shapely.Polygon([(0, 10), (40, 20), (10, 70)])
    fault = check_polygons(geopandas.GeoSeries([triangle, triangle], crs=4326))
    area, _ = pyproj.Geod(ellps="WGS84").geometry_area_perimeter(triangle.segmentize(0.02))
    assert fault.area == pytest.approx(area, rel=1e-7)


def test_groups_and_layers_limit_the_pairs(faults, load):
    boxes = box(0, 0, 4, 4), box(1, 1, 5, 5), box(2, 2, 6, 6)
    assert rows(faults(*boxes, same=["a", "b", "a"])) == [("area_overlap", (0, 2), 4)]
    assert not faults(*boxes, self_only=True)
    other = load("b.wkt", f"{box(3, 3, 9, 9)}\n{box(6, 2.5, 9, 3)}")
    assert rows(faults(*boxes, against=other)) == [
        ("area_overlap", (0, 3), 1),
        ("area_overlap", (1, 3), 4),
        ("area_overlap", (2, 3), 9),
        ("unmatched", (2, 4), None),
        ("unmatched", (2, 4), None),
    ]


def test_open_lines_and_points_are_counted_but_a_closed_line_may_be_an_area(check):
    Path("a.wkt").write_text(f"LINESTRING (0 0, 9 9)\n{box(1, 1, 9, 9)}\nPOINT (1 2)\n")
    assert check("a.wkt", "--polygons") == (0, "", "6 segments: clean; skipped 2 lines or points\n")
    Path("a.wkt").write_text(f"{box(1, 1, 9, 9)}\nLINESTRING {SQUARE}\n")
    status, _, message = check("a.wkt", "--polygons")
    assert status == 2 and '1 closed line among the polygons, first in "2"' in message
    status, _, summary = check("a.wkt", "--polygons", "--partial")
    assert status == 0 and "partial answer" in summary


def test_only_polygons_are_areas_unless_an_option_is_for_lines(check):
    neighbours = [shapely.box(0, 0, 4, 4), shapely.box(4, 0, 8, 4)]
    assert sweep.check(neighbours) is None
    assert sweep.check(neighbours, [shapely.box(1, 1, 2, 2)]).kind == "area_overlap"
    assert sweep.check(neighbours, [shapely.LineString([(1, 1), (1, 9)])]).kind == "crossing"
    for option in ({"outlines": True}, {"near": 0.1}, {"kinds": "overlap"}):
        assert sweep.check(neighbours, **option).kind == "overlap"
    assert sweep.check([*neighbours, shapely.Point(9, 9)]).kind == "overlap"
    for option in ({"polygons": True}, {"gaps": 1}):
        assert sweep.check([*neighbours, shapely.Point(9, 9)], **option) is None
    assert check("data/parcels.wkt")[2].endswith("clean; as areas\n")
    assert check("data/parcels.wkt", "--outlines")[0] == 1


def test_areas_keep_their_own_limit_by_default(check):
    Path("a.wkt").write_text(f"{box(0, 0, 1, 1)}\n" * 2100)
    assert "more than 4,000,000 features" in check("a.wkt", "--all")[2]


def test_a_ring_that_is_not_closed_is_invalid(faults):
    found = faults(box(9, 9, 10, 10), f"POLYGON ({SQUARE}, (1 1, 2 1, 2 2))")
    assert [(f.point, f.features, f.reason) for f in found] == [
        ((1, 1), (1,), "Ring is not closed")
    ]


def test_the_polygons_of_a_collection_are_separate_areas(faults):
    def collection(*members):
        return f"GEOMETRYCOLLECTION ({', '.join(members)})"

    assert not faults(collection(box(0, 0, 4, 4), box(4, 0, 8, 4)))
    found = faults(box(7, 2, 9, 9), collection(box(0, 0, 4, 4), box(3, 1, 8, 3)))
    assert rows(found) == [("area_overlap", (1,), 2), ("area_overlap", (0, 1), 1)]
    assert found.to_geopandas().area.tolist() == [2, 1]


def test_overlaps_below_the_smallest_area_pass(faults):
    layer = box(0, 0, 4, 4), box(-1, 1, 0.01, 2), box(3.9, 1, 5, 2)
    assert rows(faults(*layer, min_area=0.1)) == [("area_overlap", (0, 2), 0.1)]
    assert sweep.check(sweep.read("a.wkt"), min_area=0.05).features == (0, 2)
    assert not faults(*layer, min_area=0.2)


def test_frames_and_arrow_tables_are_checked():
    frame = geopandas.GeoDataFrame(geometry=[shapely.box(0, 0, 2, 2), shapely.box(1, 1, 3, 3)])
    for source in (frame, pyarrow.table(frame.to_arrow(geometry_encoding="geoarrow"))):
        assert rows(check_polygons(source, all=True)) == [("area_overlap", (0, 1), 1)]


def test_faults_can_come_back_from_another_process(faults):
    found = faults(box(0, 0, 2, 2), box(1, 1, 3, 3))
    copy = pickle.loads(pickle.dumps(found))
    assert rows(copy) == [("area_overlap", (0, 1), 1)] and copy.to_geopandas().area[0] == 1


def test_many_copies_are_refused_past_the_limit_but_the_first_fault_is_still_named():
    copies = [shapely.box(0, 0, 2, 3)] * 400
    with pytest.raises(sweep.InputError, match="more than 1,000 features"):
        check_polygons(copies, all=True, limit=1000)
    assert rows([check_polygons(copies, limit=1000)]) == [("area_overlap", (0, 1), 6)]
    assert len(check_polygons(copies[:5], all=True, limit=20)) == 10


def squares(count):
    return [shapely.box(0, 0, size, size) for size in range(1, count + 1)]


def test_nested_squares_are_answered_or_refused_early():
    layer, progress = squares(2500), []
    assert rows([check_polygons(layer, progress=progress.append)]) == [("area_overlap", (0, 1), 1)]
    with pytest.raises(sweep.InputError, match="more than 4,000,000 features"):
        check_polygons(layer, all=True, progress=progress.append)
    with pytest.raises(sweep.InputError, match="edges more than 1,000 times"):
        check_polygons(layer, gaps=1, limit=10_000, progress=progress.append)
    assert max(progress) < 0.5
    assert check_polygons(layer, kinds="invalid", limit=1) is None


def test_a_flaw_before_the_first_overlap_is_named_though_it_shows_later():
    hole_outside = shapely.Polygon(
        shapely.box(50, 0, 51, 1).exterior, [[(-3, 0), (-2, 0), (-2, 1)]]
    )
    assert check_polygons([*squares(9), hole_outside]).reason == "Hole lies outside shell"


def nested(count):
    squares = [shapely.box(-size, -size, size, size).exterior for size in range(1, 2 * count + 1)]
    return [shapely.MultiPolygon([(squares[i + 1], [squares[i]]) for i in range(0, 2 * count, 2)])]


def holes_under_many_covers(count):
    holes = [shapely.box(2 * i, 0, 2 * i + 1, 1).exterior for i in range(count)]
    covers = [shapely.box(-2 - i, -2 - i, 2 * count + i + 1, 3 + i) for i in range(count)]
    return [*covers, shapely.Polygon(shapely.box(-1, -1, 2 * count, 2).exterior, holes)]


@pytest.mark.skipif(COMPILED, reason="a compiled module's calls cannot be counted")
@pytest.mark.parametrize("make", [nested, holes_under_many_covers])
def test_deep_nesting_takes_no_quadratic_number_of_calls(make):
    def calls(count):
        layer, events = make(count), []
        sys.setprofile(lambda *_: events.append(None))
        try:
            check_polygons(layer, gaps=1e9)
        finally:
            sys.setprofile(None)
        return len(events)

    assert calls(160) < 13 * calls(20)


def test_the_command_names_the_first_fault_or_lists_all(check):
    assert check("data/parcels.wkt", "--polygons", "--gaps", "100")[:2] == (0, "")
    status, first, _ = check("data/estate.geojson", "--polygons")
    assert status == 1 and first.startswith("area_overlap at (38.0, 45.0), between features")
    status, listed, summary = check("data/estate.geojson", "--polygons", "--gaps", "50", "--all")
    assert listed.startswith("kind,x,y,x2,y2,features,reason,area\n")
    kinds = [row["kind"] for row in csv.DictReader(listed.splitlines())]
    assert status == 1 and kinds == ["area_overlap", "gap", "unmatched", "invalid"]
    assert "1 invalid feature, 1 area overlap, 1 unmatched point, 1 gap" in summary


def test_a_baseline_accepts_the_faults_that_it_lists(check):
    asked = "data/estate.geojson", "--polygons"
    check(*asked, "--all", "--exact", "-o", "known.csv")
    assert check(*asked, "--baseline", "known.csv")[0] == 0
    status, first, summary = check(*asked, "--baseline", "known.csv", "--gaps", "50")
    assert status == 1 and first.startswith("gap at") and "3 accepted" in summary


@pytest.mark.parametrize("suffix", ["geojson", "gpkg", "parquet"])
def test_a_gap_and_an_overlap_are_written_as_polygons(check, suffix):
    asked = "data/estate.geojson", "--polygons", "--gaps", "50", "--all", "--keep", "owner"
    check(*asked, "-o", f"out.{suffix}")
    read = geopandas.read_parquet if suffix == "parquet" else geopandas.read_file
    written = read(f"out.{suffix}")
    assert written.geom_type.tolist() == ["Polygon", "Polygon", "Point", "Point"]
    assert written.area[:2].tolist() == written["area"][:2].tolist() == [30, 15]


def test_crs_moves_the_faults_but_does_not_make_new_ones(load):
    """Reprojected, the corner of the second would no longer lie on the side of the first."""
    layer = box(24, 60, 25, 61), box(24.2, 59, 24.5, 60), box(24.9, 60.9, 26, 62)
    plots = load("a.wkt", "\n".join(f"SRID=4326;{each}" for each in layer), crs="EPSG:3067")
    written = sweep.check(plots, all=True).to_geopandas()
    assert written["kind"].tolist() == ["unmatched", "unmatched", "area_overlap"]
    overlap = geopandas.GeoSeries([shapely.box(24.9, 60.9, 25, 61)], crs=4326).to_crs(3067)[0]
    assert written.geometry[2].symmetric_difference(overlap).area < 1e-3
    assert written["area"][2] == pytest.approx(overlap.area)
    assert (written["x"][2], written["y"][2]) in overlap.exterior.coords


def test_only_an_output_with_geometry_traces_the_overlaps():
    found = check_polygons([shapely.Point(0, 0).buffer(1, 25)] * 30, all=True, limit=1000)
    assert len(found.to_pandas()) == 30 * 29 / 2
    with pytest.raises(sweep.InputError, match="more than 1,000 edges of overlaps"):
        found.to_geopandas()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--gaps 1 --outlines", "--outlines is for lines and --gaps for areas"),
        ("--min-area 1 --kind invalid", "--min-area is for the kind area_overlap"),
        ("--polygons --sphere", "--sphere is for lines and --polygons for areas"),
        ("--polygons --gaps -1", "gaps must not be negative"),
        ("--polygons --kind gap", "with --gaps"),
        ("--polygons --kind touch", "choose among invalid, area_overlap"),
        ("--polygons --self --kind unmatched", "could never fail"),
    ],
)
def test_flags_that_mean_nothing_are_refused(command, flags, cause):
    done = command("check", "data/parcels.wkt", *flags.split())
    assert done.returncode == 2 and cause in done.stderr


def test_unmatched_points_are_refused_while_the_sweep_lists_them():
    """Each corner of the small boxes lies on all 30 copies of the long one."""
    layer = [shapely.box(0, 0, 31, 1)] * 30 + [shapely.box(x, 1, x + 1, 2) for x in range(1, 30)]
    batches = []
    with pytest.raises(sweep.InputError, match="more than 100 features"):
        check_polygons(layer, kinds="unmatched", all=True, limit=100, progress=batches.append)
    assert max(batches) < 0.5
    first = check_polygons(layer, kinds="unmatched", limit=1)
    assert (first.point, first.features) == ((1, 1), tuple(range(31)))


def test_the_first_unmatched_point_may_be_in_a_later_group():
    layer = [shapely.box(x, y, x + 4 - y, y + 1) for x in (9, 0) for y in (0, 1)]
    assert check_polygons(layer, same=[0, 0, 1, 1]).point == (3, 1)
