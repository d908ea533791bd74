import json
import math
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import geopandas
import numpy as np
import pandas
import pytest
import shapely
from checking import pair_rows
from checking.strategies import FAMILIES, any_paths
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import sweep
from sweep import intersections_by_pair, iter_intersections_by_pair
from sweep.cli.main import main
from sweep.testing import oracle

lines = sweep.Segments.from_lines
readings = st.sampled_from(["decimal", "binary"])
# So few places that paths share vertices, run together, turn back and close all the time.
cramped = st.lists(
    st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1, max_size=5), max_size=5
)
SHIPS = """mmsi,x,y,time,knots,state
7,0,0,2024-05-01T10:00:00Z,2,leaving
7,8,0,2024-05-01T12:00:00Z,10,turning
7,0,4,2024-05-01T14:00:00Z,6,moored
"""


def exactly(*batches):
    found = []
    for batch in batches:
        names = ["x", "y", "x2", "y2", "a_segment", "b_segment", "kind", "direction"]
        for x, y, x2, y2, *rest in zip(*map(batch.columns(exact=True).get, names), strict=True):
            end = (Fraction(x2), Fraction(y2)) if x2 else ()
            found.append(pair_rows.Row((Fraction(x), Fraction(y)), end, *rest))
    return found


def column(found, name, **options):
    return found.columns(**options)[name].tolist()


@pytest.fixture
def run(scratch):
    def invoke(line, **files):
        for name, text in files.items():
            Path(name.replace("_", ".")).write_text(text)
        return CliRunner().invoke(main, line.split())

    return invoke


@pytest.mark.filterwarnings("ignore:the two layers share no value")
@settings(max_examples=70)
@given(cramped | any_paths, readings, st.booleans(), st.booleans())
def test_agrees_with_the_brute_force(paths, numbers, layered, grouped):
    half = len(paths) // 2 if layered else None
    groups = [position % 2 for position in range(len(paths))] if grouped else None
    layers = (lines(paths[:half]), lines(paths[half:])) if layered else (lines(paths), None)
    found = intersections_by_pair(*layers, same=groups, numbers=numbers)
    rows, expected = exactly(found), pair_rows.rows(paths, numbers, half, groups)
    # A path may also pass through the other layer by running along it: see test_tracks.py.
    along = {at for row in expected if row.end and layered for at in (row.point, row.end)}
    assert [row[:-1] for row in rows] == [row[:-1] for row in expected]
    for row, due in zip(rows, expected, strict=True):
        assert row[-1] == due.direction or (due.direction is None and due.point in along)


@settings(max_examples=50)
@given(cramped, st.sets(st.sampled_from([*sweep.Kind, "self"])), st.booleans())
def test_kinds_and_through_go_by_the_pair(paths, kinds, through):
    segments = oracle.segments_of(paths, "binary")
    assert exactly(intersections_by_pair(lines(paths), kinds=kinds, through=through)) == [
        row
        for row in pair_rows.rows(paths, "binary")
        if row.kind in kinds or ("self" in kinds and segments[row.a].path == segments[row.b].path)
        if row.direction or not through
    ]


@settings(max_examples=40)
@given(cramped | FAMILIES["tenths"])
def test_distances_along_and_angles(paths):
    found = intersections_by_pair(lines(paths), numbers="decimal")
    segments, rows = oracle.segments_of(paths, "decimal"), pair_rows.rows(paths, "decimal")
    for name, expected in {
        "a_along": [pair_rows.along(segments, row.a, row.point) for row in rows],
        "b_along": [pair_rows.along(segments, row.b, row.point) for row in rows],
        "angle": [pair_rows.angle(segments[row.a], segments[row.b]) for row in rows],
    }.items():
        assert column(found, name) == pytest.approx(expected, abs=1e-9, nan_ok=True)


def test_along_agrees_with_shapely_on_a_map(scratch):
    streets, river = (geopandas.read_file(f"data/{name}.geojson") for name in ("town", "river"))
    streets, river = (frame.set_crs(3067, allow_override=True) for frame in (streets, river))
    for layers in [(streets, river), (streets, None)]:
        found = intersections_by_pair(*layers)
        table, positions = found.to_pandas(), found.positions()
        assert len(table) > 3
        points = shapely.points(table.x, table.y)
        frames = streets, streets if layers[1] is None else river
        for side, frame, rows in zip("ab", frames, positions.T, strict=True):
            shapes = frame.geometry.to_numpy()[rows]
            # Shapely gives only the first time that a line goes by a point.
            once = shapely.is_simple(shapes) & (shapely.get_dimensions(shapes) == 1)
            expected = shapely.line_locate_point(shapes[once], points[once])
            assert once.any()
            assert table[f"{side}_along"][once].tolist() == pytest.approx(expected, abs=1e-6)


def test_along_runs_through_the_parts_of_a_feature_and_no_further(load):
    text = "LINESTRING (0 -9, 1e300 -9, 1e300 -8)\nMULTILINESTRING ((0 5, 3 9), (0 0, 1 0, 4 0))\n"
    found = intersections_by_pair(load("a.wkt", text + "LINESTRING (2 -1, 2 1)"))
    assert (column(found, "a_along"), column(found, "b_along")) == ([7], [1])


@pytest.mark.parametrize("size", [5e-324, 1e308])
def test_the_angle_of_the_smallest_and_largest_segments(size):
    found = intersections_by_pair([(-size, 0, size, 0), (-size, -size, size, size)])
    assert (column(found, "angle"), column(found, "direction")) == ([45], ["left"])


def test_direction_is_exact_where_floats_cannot_tell_slopes_apart():
    paths = [
        [(-(2.0**52) - k, -(2.0**52) - k + 1), (2.0**52 + k, 2.0**52 + k - 1)] for k in (2, 0, 1)
    ]
    found = intersections_by_pair(lines(paths))
    assert column(found, "direction") == ["right", "right", "left"]


def test_batches_and_workers_give_the_same_rows(monkeypatch):
    paths = np.random.default_rng(0).integers(0, 5, (14, 3, 2)).tolist()
    groups = [0, 1] * 7
    monkeypatch.setattr("sweep.engine.stream.ROWS", 1)
    monkeypatch.setattr("sweep.queries.by_pair.ROWS", 2)
    batches = list(iter_intersections_by_pair(lines(paths), same=groups))
    assert {len(batch) for batch in batches} == {1, 2}
    assert exactly(*batches) == pair_rows.rows(paths, "binary", groups=groups)
    monkeypatch.undo()
    with ThreadPoolExecutor(1) as pool:
        found = intersections_by_pair(lines(paths), workers=pool)
    assert exactly(found) == pair_rows.rows(paths, "binary")


def test_the_limit_counts_rows():
    star = [(0, 0, 1, y) for y in range(100)]
    assert len(intersections_by_pair(star, limit=4950)) == 4950
    assert len(intersections_by_pair(star, kinds="crossing,touch", limit=1)) == 0
    with pytest.raises(sweep.InputError, match="more than 4,949 pairs"):
        intersections_by_pair(star, limit=4949)


def test_the_sphere():
    across = [(170, 0), (180, 0), (-170, 0)]
    others = [[(175, -9), (175, 9)], [(-175, 9), (-180, 0), (175, -9)], [(178, 0), (-178, 0)]]
    table = intersections_by_pair(lines([across]), lines(others), sphere=True).to_pandas()
    rows = table[["kind", "x", "x2", "a_segment", "b_segment", "direction"]].astype(object)
    assert rows.fillna("").to_numpy().tolist() == [
        ["overlap", -178, 180, 1, 5, ""],
        ["crossing", 175, "", 0, 2, "left"],
        ["overlap", 178, 180, 0, 5, ""],
        ["endpoint", 180, "", 0, 3, "right"],
    ]
    degree = 6378137 * math.pi / 180
    assert table.a_along.tolist() == pytest.approx(
        [12 * degree, 5 * degree, 8 * degree, 10 * degree]
    )
    # Napier's rule, in the right triangle with legs of 5 and 9 degrees.
    slant = math.degrees(math.atan(math.tan(math.radians(9)) / math.sin(math.radians(5))))
    assert table.angle.tolist() == pytest.approx([0, 90, 0, slant])


def test_an_overlap_on_the_sphere_is_whole_across_the_date_line_and_a_pole():
    found = intersections_by_pair(
        [(170, 0, -170, 0), (160, 0, -160, 0), (175, 0, 179, 0)], sphere=True
    )
    assert [(row.point[0], row.end[0], row.a, row.b) for row in exactly(found)] == [
        (-170, 170, 0, 1),
        (175, 179, 0, 2),
        (175, 179, 1, 2),
    ]
    over = [(10.5, 80, -169.5, 70), (-169.5, 60, 10.5, 85), (100.5, 80, -79.5, 80)]
    rows = exactly(intersections_by_pair(over, sphere=True))
    assert [(row.kind, row.a, row.b, row.direction) for row in rows] == [
        ("overlap", 0, 1, None),
        ("crossing", 0, 2, "left"),
        ("crossing", 1, 2, "right"),
    ]


def test_height_on_the_sphere_goes_by_the_arc(load):
    text = "LINESTRING Z (170 0 0, -170 0 20)\nLINESTRING Z (-175 -30 0, -175 60 9)"
    found = intersections_by_pair(load("a.wkt", text), sphere=True)
    assert column(found, "a_z") + column(found, "b_z") == pytest.approx([15, 3])


def test_z_and_m_are_empty_where_an_input_has_none(load):
    pipe = load("a.wkt", "LINESTRING ZM (0 0 10 100, 8 0 14 180)")
    table = intersections_by_pair(pipe, [(2, -1, 2, 1)]).to_pandas()
    assert list(table)[-4:] == ["a_z", "b_z", "a_m", "b_m"]
    assert table.iloc[0, -4:].tolist() == pytest.approx([11, np.nan, 120, np.nan], nan_ok=True)


@pytest.mark.parametrize("origin", ["0", "24.9", "500000.1", "-6000000.7"])
def test_an_interpolated_value_has_no_float_noise(load, origin):
    start, end, *gates = (Decimal(origin) + Decimal(n) / 100 for n in (0, 12, 3, 4, 9))
    pipe = load("a.wkt", f"LINESTRING ZM ({start} 0 10.1 -1, {end} 0 11.3 3)")
    walls = load("b.wkt", "\n".join(f"LINESTRING ({x} -1, {x} 1)" for x in gates))
    found = intersections_by_pair(pipe, walls)
    assert column(found, "a_z") == [10.4, 10.5, 11]
    assert column(found, "a_m") == [0, pytest.approx(1 / 3, abs=1e-7), 2]


def test_a_track_has_its_values_at_the_gate(load):
    ships = load("ships.csv", SHIPS, columns="mmsi,x,y")
    table = intersections_by_pair([(6, -5, 6, 5)], ships).to_pandas(keep="time,KNOTS,state")
    assert table.b_time.tolist() == [datetime(2024, 5, 1, h, 30, tzinfo=UTC) for h in (11, 12)]
    assert (table.b_KNOTS.tolist(), table.b_state.tolist()) == ([8, 9], ["leaving", "turning"])
    assert table.a_time.isna().all() and table.a_time.dtype == table.b_time.dtype


def test_a_track_that_waits_on_the_gate_has_the_time_that_it_arrived(load):
    walk = load("a.csv", "id,x,y,frame\n1,0,0,0\n1,1,0,5\n1,1,0,10\n1,3,0,30\n")
    found = intersections_by_pair(walk, [(1, -1, 1, 1), (2, -1, 2, 1)])
    assert column(found, "a_frame", keep="frame") == [5, 20]


def test_a_value_that_varies_in_only_one_file_has_one_type(run):
    tracks = {"a_csv": "id,x,y,v\n1,0,0,2\n1,4,0,6\n", "b_csv": "id,x,y,v\n1,0,1,8\n1,4,1,8\n"}
    line = "find a.csv b.csv --against g.wkt --by-pair --keep v --format jsonl"
    done = run(line, g_wkt="LINESTRING (1 -1, 1 2)", **tracks)
    rows = list(map(json.loads, done.stdout.splitlines()))
    assert [(row["a"], row["b"], row["a_v"]) for row in rows] == [
        ("a.csv:1", 1, 3),
        ("b.csv:1", 1, 8),
    ]


def test_a_kept_name_never_hides_a_column(load):
    roads = load("a.csv", "x1,y1,x2,y2,along\n0,0,2,0,Oak\n1,-1,1,1,Elm\n")
    columns = intersections_by_pair(roads).columns(keep="along")
    assert (columns["a_along"][0], columns["a_feature_along"][0]) == (1, "Oak")
    with pytest.raises(sweep.InputError, match='"lanes"'):
        intersections_by_pair(roads).columns(keep="lanes")


@pytest.mark.parametrize("suffix", ["parquet", "gpkg"])
def test_columns_keep_their_types_when_the_first_batch_has_no_value(run, monkeypatch, suffix):
    monkeypatch.setattr("sweep.queries.by_pair.ROWS", 1)
    gates = geopandas.GeoDataFrame(
        {"lanes": pandas.array([None, 2], "Int64"), "open": [True, False]},
        geometry=shapely.linestrings([[(-1, -1), (-1, 1)], [(2, -1), (2, 1)]]),
        crs=3067,
    )
    gates.to_parquet("gates.parquet")
    track = "id,x,y,time\n1,-2,0,\n1,0,0,2024-05-01T12:00:00+02:00\n1,4,0,2024-05-01T12:00:00Z\n"
    line = f"find gates.parquet --against t.csv --by-pair --keep lanes,open,time -o out.{suffix}"
    assert run(line, t_csv=track).exit_code == 0
    table = (geopandas.read_file if suffix == "gpkg" else geopandas.read_parquet)(f"out.{suffix}")
    assert table.b_time.isna()[0] and table.b_time[1] == datetime(2024, 5, 1, 11, tzinfo=UTC)
    assert (table.a_lanes[1], table.a_open.dtype, table.direction[0]) == (2, bool, "right")


@pytest.mark.parametrize("format", ["csv", "jsonl", "geojson", "wkt", "svg", "html"])
@pytest.mark.parametrize("text", ["0,0,2,2\n0,2,2,0\n1,1,3,3\n", "0,0,1,1\n"])
def test_every_format_of_text(run, format, text):
    done = run(f"find a.csv --by-pair --format {format}", a_csv=text)
    assert done.exit_code == 0
    assert ("1 crossing, 1 touch, 0 endpoints, 1 overlap" in done.stderr) == (len(text) > 8)


def test_memory_is_refused_by_name(run):
    pytest.importorskip("dask")
    done = run("find a.csv --by-pair --memory 2GB", a_csv="0,0,1,1\n")
    assert done.exit_code == 2 and "--by-pair needs the whole input" in done.stderr


def test_find_and_hit_interpolate_too(load):
    ships, gate = load("ships.csv", SHIPS, columns="mmsi,x,y"), [(6, -5, 6, 5)]
    assert sweep.intersections(gate, ships).columns(keep="knots")["knots"][0] == "|8"
    columns = sweep.hit(gate, ships).columns(keep="knots,time,state")
    kept = [columns[name][0] for name in ("knots", "time", "state")]
    assert kept == ["8|", "2024-05-01T11:30:00Z|", "leaving|"]


def test_rows_lead_back_to_the_input_as_it_was_given(load):
    load("a.csv", "open,x1,y1,x2,y2\nno,0,9,9,9\nyes,0,1,9,1\n")
    load("b.csv", "x1,y1,x2,y2\n0,3,9,3\n")
    load("c.csv", "open,x1,y1,x2,y2\nno,0,9,9,9\nyes,0,2,9,2\n")
    roads = sweep.read("a.csv", "b.csv", "c.csv", where="open=yes")
    found = intersections_by_pair(roads, [(20, 0, 20, 1), (5, 0, 5, 5)]).columns()
    assert (found["a_row"].tolist(), found["b_row"].tolist()) == ([1, 4], [1, 1])


def test_a_line_through_a_vertex_of_a_flattened_curve_crosses_it(load):
    shapes = '<circle cx="30" cy="20" r="8"/><path d="M10 20H50"/><path d="M10 28H50"/>'
    drawing = load("a.svg", f'<svg fill="none" stroke="red">{shapes}</svg>')
    for query in (sweep.intersections, intersections_by_pair):
        assert query(drawing).columns()["kind"].tolist() == ["crossing", "touch", "crossing"]
        assert query(drawing, kinds="crossing").columns()["x"].tolist() == [22, 38]
        assert query(drawing, kinds="touch").columns()["y"].tolist() == [28]
    assert len(sweep.intersections(drawing, kinds="crossing").pairs()) == 4
