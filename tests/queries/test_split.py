import io
import json
import math
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest

import sweep
from sweep.index.nearest import Bands
from sweep.queries.split import rounding

lines = sweep.Segments.from_lines


@pytest.mark.parametrize(
    ("largest", "numbers", "grid"),
    [
        (9.9, "decimal", 1e-13),
        (10, "decimal", 1e-12),
        (1e23, "decimal", 1e10),
        (0.001, "decimal", 1e-16),
        (180, "binary", 2.0**-37),
        (1e15, "binary", 64),
        (5e-324, "binary", 5e-324),
    ],
)
def test_the_default_grid(largest, numbers, grid):
    assert sweep.split([(0, 0, -float(largest), 0)], numbers=numbers).grid == grid


@pytest.mark.parametrize(
    ("grid", "numbers"),
    [(0.1, "binary"), (1e-15, "decimal"), (2.0**-50, "binary"), (Fraction(1, 3), "decimal")],
)
def test_a_grid_that_the_reading_cannot_hold(grid, numbers):
    with pytest.raises(sweep.InputError, match=f"the {numbers} reading cannot hold"):
        sweep.split([(0, 0, 100, 100)], grid=grid, numbers=numbers)


def test_a_grid_of_zero():
    with pytest.raises(sweep.InputError, match="greater than zero"):
        sweep.split([(0, 0, 1, 1)], grid=0)


def test_cells_are_half_open():
    (piece,) = sweep.split([(-0.5, 0.5, 1.5, math.nextafter(2.5, 0))], grid=1)
    assert piece.tolist() == [[0, 1], [2, 2]]


def test_a_decimal_on_a_cells_border_rounds_up_wherever_its_float_lies():
    points = [(float(f"{10 * k + 5}e-2"), 0) * 2 for k in range(200)]
    pieces = sweep.split(points, grid=0.1, numbers="decimal")
    assert [piece[0, 0] for piece in pieces] == [(k + 1) / 10 for k in range(200)]


def test_doubled_pieces_stay_unless_merged():
    rows = [(0, 0, 6, 8), (9, 12, 3, 4), (3, 4, 6, 8)]
    kept, merged = sweep.split(rows), sweep.split(rows, merge=True)
    assert kept.features.tolist() == [0, 0, 1, 1, 2]
    assert merged.features.tolist() == [0, 0, 1]
    assert merged[2].tolist() == [[9, 12], [6, 8]]
    assert kept.doubled_length == merged.doubled_length == 10


def test_merging_keeps_one_of_equal_points():
    pieces = sweep.split([(1, 1, 1, 1), (1, 1, 1, 1), (1, 1, 2, 2)], merge=True)
    assert [piece.tolist() for piece in pieces[:]] == [[[1, 1]], [[1, 1], [2, 2]]]
    assert not pieces[0].flags.writeable


def test_a_line_within_one_cell_is_counted_and_a_point_is_kept():
    pieces = sweep.split([(0, 0, 0.1, 0.1), (5, 5, 5, 5)], grid=1)
    assert ([piece.tolist() for piece in pieces], pieces.collapsed) == ([[[5, 5]]], 1)


def test_pieces_keep_labels_and_attributes():
    source = sweep.read(io.StringIO("name,x1,y1,x2,y2,lanes\nA,0,0,2,2,1\nB,0,2,2,0,4\n"))
    columns = sweep.split(source).columns()
    assert columns["feature"].tolist() == ["A", "A", "B", "B"]
    assert list(map(str, columns["lanes"])) == ["1", "1", "4", "4"]


def listed(pieces):
    return [piece.tolist() for piece in pieces]


def table(text):
    return sweep.read(io.StringIO(text), format="csv")


@pytest.mark.parametrize("numbers", ["decimal", "binary"])
def test_only_the_crossing_is_rounded(numbers):
    a, b, c, d = [20.21, 17.53], [1 / 3, 0.1 + 0.2], [1 / 7, math.pi], [math.e, 1e-20]
    pieces = listed(sweep.split([a + b, c + d], numbers=numbers))
    x = pieces[0][1]
    assert pieces == [[a, x], [x, b], [c, x], [x, d]]


def test_a_vertex_exactly_on_a_line_stays():
    y, x = 1 / 3, 1 / 7
    assert listed(sweep.split([(0, y, 1, y), (x, y, x, 1)])) == [
        [[0, y], [x, y]],
        [[x, y], [1, y]],
        [[x, y], [x, 1]],
    ]


def test_an_end_that_falls_short_by_a_last_bit_is_joined():
    pieces = sweep.split([(0, 1, 2, 1), (1, 0, 1, math.nextafter(1, 0))])
    assert listed(pieces) == [[[0, 1], [1, 1]], [[1, 1], [2, 1]], [[1, 0], [1, 1]]]


def test_a_lone_line_shorter_than_a_cell_stays():
    rows = [(1e-20, 0, 2e-20, 0), (5, 5, 6, 6)]
    assert listed(sweep.split(rows))[0] == [[1e-20, 0], [2e-20, 0]]


BRIDGE = """name,layer,wkt
main,0,"LINESTRING (0 0, 10 0)"
lane,0,"LINESTRING (0 3, 5 3, 10 3)"
bridge,1,"LINESTRING (5 -3, 5 3)"
"""


def test_a_bridge_passes_over_one_road_and_lands_on_another():
    pieces = sweep.split(table(BRIDGE), same="layer")
    assert pieces.features.tolist() == [0, 1, 1, 2]
    assert pieces.from_node.tolist() == [0, 2, 3, 5]
    assert pieces.to_node.tolist() == [1, 3, 4, 3]
    assert pieces.length.tolist() == [10, 5, 5, 6]
    assert pieces.nodes[3].tolist() == [5, 3]
    assert "from_node" not in pieces.columns()


def test_a_crossing_above_a_crossing_is_another_node():
    rows = [(-1, 0, 1, 0), (0, -1, 0, 1), (-1, -1, 1, 1), (-1, 1, 1, -1)]
    pieces = sweep.split(rows, same=[0, 0, 1, 1])
    assert pieces.nodes.tolist().count([0, 0]) == 2


def test_a_shared_vertex_moves_in_every_group_or_in_none():
    end = math.nextafter(1, 0)
    pieces = sweep.split([(0, 1, 2, 1), (1, 0, 1, end), (1, end, 5, 5)], same=[0, 0, 1])
    assert pieces[-1][0].tolist() == [1, 1]
    assert pieces.from_node[-1] == pieces.to_node[0]


def test_against_leaves_out_the_second_layer_and_the_first_ones_own_crossings():
    roads = table("x1,y1,x2,y2,lanes\n0,0,10,0,2\n8,-1,8,1,1\n")
    pieces = sweep.split(roads, against=table("x1,y1,x2,y2,state\n4,-1,4,1,A\n"))
    assert listed(pieces) == [[[0, 0], [4, 0]], [[4, 0], [10, 0]], [[8, -1], [8, 1]]]
    assert list(pieces.columns()) == ["feature", "lanes"]


def test_against_merges_whole_pieces_that_coincide():
    bend = [(0, 0), (3, 4), (6, 0)]
    pieces = sweep.split(lines([bend, bend[::-1]]), against=[(9, 0, 9, 1)], merge=True)
    assert (len(pieces), pieces.doubled_length) == (1, 10)


def geojson(coordinates, crs=None):
    line = {"type": "LineString", "coordinates": coordinates}
    document = {"type": "FeatureCollection", "features": [{"type": "Feature", "geometry": line}]}
    if crs:
        document["crs"] = {"type": "name", "properties": {"name": crs}}
    return sweep.read(io.StringIO(json.dumps(document)), format="geojson")


@pytest.mark.parametrize(
    ("coordinates", "crs", "length"),
    [
        ([[0, 0], [1, 0], [2, 0]], None, 6378137 * math.radians(2)),  # along the equator
        ([[0, 0], [0, 90]], "EPSG:4326", 10_001_965.729),  # a quarter of the meridian
        ([[0, 0], [100, 0]], "EPSG:4807", 6378249.2 * math.pi / 2),  # grads, on another ellipsoid
        ([[0, 0], [3, 4]], "EPSG:32635", 5),
        ([[0, 0], [300, 400]], None, 500),  # these cannot be degrees
    ],
)
def test_lengths(coordinates, crs, length):
    pytest.importorskip("pyproj")
    assert sweep.split(geojson(coordinates, crs)).length.tolist() == [pytest.approx(length, 1e-9)]


def test_a_latitude_past_a_pole_has_no_length():
    pytest.importorskip("pyproj")
    with pytest.raises(sweep.InputError, match="past a pole"):
        sweep.split(geojson([[40, -100], [41, -100]], "EPSG:4326"), nodes=True).columns()


def test_nothing_makes_an_empty_network():
    pieces = sweep.split([], nodes=True, merge=True, same=[])
    assert (pieces.nodes.shape, pieces.columns()["length"].shape) == ((0, 2), (0,))


def test_a_length_of_the_inputs_own_is_kept_beside_ours():
    columns = sweep.split(table("x1,y1,x2,y2,length\n0,0,3,4,99\n"), nodes=True).columns()
    assert (columns["length"][0], str(columns["feature_length"][0])) == (5, "99")


def test_a_geopackage_gets_a_layer_of_nodes(tmp_path):
    pyogrio = pytest.importorskip("pyogrio")
    sweep.write(sweep.split(table(BRIDGE), same="layer", nodes=True), tmp_path / "a.gpkg")
    nodes = pyogrio.read_dataframe(tmp_path / "a.gpkg", layer="nodes")
    assert nodes["degree"].tolist() == [1, 1, 1, 3, 1, 1]
    assert (nodes["node"][3], nodes.geometry[3].wkt) == (3, "POINT (5 3)")


def test_z_and_m_are_kept_unless_dropped(command):
    text = "LINESTRING ZM (0 0 10 100, 8 0 14 180)\nLINESTRING M (2 -1 0, 2 3 4)\n"
    pieces = command("split", "-", stdin=text).stdout.splitlines()
    assert pieces[::2] == ["LINESTRING ZM (0 0 10 100, 2 0 11 120)", "LINESTRING M (2 -1 0, 2 0 1)"]
    assert command("split", "-", "--drop-z", stdin=text).stdout.startswith("LINESTRING (0 0, 2 0)")


@pytest.mark.parametrize(
    ("other", "nodes"),
    [
        ("0 4 9, 4 0 9", None),
        ("0 4 9, 2 2 9, 4 0 9", None),
        ("0 4 1, 4 0 1", 5),
        ("4 4 3, 9 9 3", 3),  # two pipes end in one manhole
    ],
)
def test_lines_at_two_heights_make_no_node(command, other, nodes):
    text = f"LINESTRING Z (0 0 1, 4 4 1)\nLINESTRING Z ({other})\n"
    done = command("split", "-", "--nodes", stdin=text)
    assert (f"{nodes} nodes" if nodes else "--same, or join them with --drop-z") in done.stderr
    assert command("split", "-", "--nodes", "--drop-z", stdin=text).returncode == 0


def test_a_piece_of_a_track_has_the_time_of_its_start():
    tracks = table("id,time,x,y\nA,0,0,0\nA,5,0,0\nA,9,4,0\nA,20,4,2\nB,0,1,-1\nB,8,1,3\n")
    for snap in (None, 0.25):
        assert sweep.split(tracks, snap=snap).columns()["time"].tolist() == [0, 6, 0, 2]


@pytest.mark.parametrize("name", ["stroke", "color", "Layer"])
def test_merging_keeps_a_cut_under_a_score_line(name):
    source = table(f"id,x1,y1,x2,y2,{name}\nA,0,0,5,0,score\nB,0,0,9,0,cut\nC,7,0,9,0,cut\n")
    assert sweep.split(source, merge=True).features.tolist() == [0, 1, 1, 1]


def ragged_diagonals(size):
    step = np.arange(size)
    starts, stops = step * 7919 % size * size, (step * 104729 % size + 2 * size) * size
    return np.column_stack([starts, starts + step, stops, stops + step])


def test_the_bands_give_up_on_ragged_diagonals_in_linear_time(monkeypatch):
    made = []
    monkeypatch.setattr(rounding, "Bands", lambda *given: made.append(Bands(*given)) or made[-1])
    monkeypatch.setattr(rounding, "_STEPS_FOR_EACH", 20)
    monkeypatch.setattr(rounding, "_STEPS_AT_A_TIME", 1000)
    rows = ragged_diagonals(1000)
    rows = np.vstack([rows, [*(rows[-1, :2] + 5 + [0, 1e-9]), 0, 3e6]])
    assert len(sweep.split(rows)) == 1002  # the last diagonal is cut where that line all but ends
    assert made[0].steps < 100 * len(rows)


def test_a_far_point_that_puts_all_else_in_one_cell_costs_no_pairs():
    rows = np.vstack([ragged_diagonals(500), [1e30] * 4])
    with pytest.raises(sweep.InputError, match=r'"0" would be lost.* "500" reaches \(1e\+30,'):
        sweep.split(rows, limit=100)


def test_an_outlier_that_only_bends_lines_is_named_too():
    rows = [(0, 0, 1, 1), (0, 1, 2, 0), (5, 5, 1e12, 5)]
    with pytest.raises(sweep.InputError, match=r'bent .* a grid of 0.1, since feature "2"'):
        sweep.split(rows, numbers="decimal")
    assert len(sweep.split(rows, grid=0.1, numbers="decimal")) == 5  # chosen, so accepted
    assert len(sweep.split(rows[1:])) == 2  # nothing is rounded


def nested(size, run=1, rise=0):
    return [(i * run, i * rise, (2 * size - i) * run, (2 * size - i) * rise) for i in range(size)]


@pytest.mark.parametrize("direction", [(1, 0), (0, -1)])
def test_nested_overlaps_along_an_axis_are_refused_before_the_sweep(direction):
    shares = []
    with pytest.raises(sweep.InputError, match="more than 50,000,000"):
        sweep.split(nested(20_000, *direction), progress=shares.append)
    assert not shares


def test_slanting_ones_are_refused_as_soon_as_the_sweep_passes_the_limit():
    shares = []
    with pytest.raises(sweep.InputError, match="more than 10,000"):
        sweep.split(nested(5000, 2, 1), limit=10_000, progress=shares.append)
    assert max(shares, default=0) < 0.1


def test_nested_lines_that_may_not_meet_are_not_refused():
    assert len(sweep.split(nested(300), same=range(300), limit=10)) == 300


def test_split_takes_the_memory_that_the_manual_gives():
    quoted = 200
    tracemalloc.start()
    try:
        sweep.split(nested(400), limit=400**2)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert 0.7 * quoted < peak / 400**2 < 1.1 * quoted


def test_the_command_writes_nodes_as_csv_and_refuses_formats_without_columns(command):
    lines = command("split", "-", "--same", "layer", "--nodes", stdin=BRIDGE).stdout.splitlines()
    assert lines[0].startswith("feature,from_node,to_node,length,")
    refused = command("split", "data/town.geojson", "--nodes", "-o", "a.wkt")
    assert (refused.returncode, "no place for --nodes" in refused.stderr) == (2, True)
