"""`split` with `snap`, with `keep_z`, and on a reprojected input."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sweep
from sweep.crs.distances import Distance, plane_steps
from sweep.queries.split import snapping
from sweep.testing import oracle

lines = sweep.Segments.from_lines
ROAD = "0 0, 9 0"


def parsed(*texts):
    return [[[*map(float, point.split())] for point in text.split(",")] for text in texts]


def listed(pieces):
    return [piece.tolist() for piece in pieces]


def snapped(*texts, **options):
    return sweep.split(lines(parsed(*texts)), snap=0.5, numbers="decimal", **options)


@pytest.mark.parametrize(
    ("given", "wanted", "trimmed", "extended"),
    [
        ([ROAD, "2 5, 2 0.5"], ["0 0, 2 0", "2 0, 9 0", "2 5, 2 0.5, 2 0"], 0, 1),
        ([ROAD, "2 0.5, 2 5"], ["0 0, 2 0", "2 0, 9 0", "2 0, 2 0.5, 2 5"], 0, 1),
        ([ROAD, "2 5, 2 0.51"], [ROAD, "2 5, 2 0.51"], 0, 0),
        ([ROAD, "2 -0.5, 2 5"], ["0 0, 2 0", "2 0, 9 0", "2 0, 2 5"], 1, 0),
        # The tail is measured along the line. This one is too long, so it is extended.
        (
            [ROAD, "2 5, 2 -0.3, 3 -0.3"],
            ["0 0, 2 0", "2 0, 3 0", "3 0, 9 0", "2 5, 2 0", "2 0, 2 -0.3, 3 -0.3, 3 0"],
            0,
            1,
        ),
        ([ROAD, "9.2 0, 20 0"], ["0 0, 9 0, 9.2 0", "9.2 0, 20 0"], 0, 1),
        ([ROAD, "8.8 5, 8.8 -0.2"], ["0 0, 8.8 0", "8.8 5, 8.8 0"], 2, 0),
        ([ROAD, "8.8 5, 8.8 0.3"], ["0 0, 8.8 0", "8.8 5, 8.8 0.3, 8.8 0"], 1, 1),
        (["0 0, 5 0, 0 5, 0 0.3"], ["0 0.3, 0 0, 5 0, 0 5, 0 0.3"], 0, 1),
        ([ROAD, "9 0, 9.2 0, 9.2 0.1"], [ROAD, "9 0, 9.2 0, 9.2 0.1"], 0, 0),  # a short last way
        ([ROAD, "4 0.1"], [ROAD, "4 0.1"], 0, 0),
        ([ROAD, "4 0, 4 0.2"], ["0 0, 4 0, 9 0"], 1, 0),
    ],
)
def test_snap(given, wanted, trimmed, extended):
    pieces = snapped(*given)
    assert (listed(pieces), pieces.trimmed, pieces.extended) == (parsed(*wanted), trimmed, extended)


def test_the_summary_counts_lines_that_were_only_a_tail():
    summary = sweep.Pieces._summary(snapped(ROAD, "4 0, 4 0.2", "6 5, 6 0.1"))
    assert summary.endswith("; 1 tail cut off (1 whole line), 1 end extended")


def test_snap_joins_a_bridge_to_its_road_and_not_to_the_one_below():
    pieces = snapped(ROAD, "9.3 0, 20 0", "15 0.2, 15 9", same=[0, 1, 0])
    assert (pieces.from_node.tolist(), pieces.to_node.tolist()) == ([0, 1, 3], [1, 2, 4])


def test_snap_makes_no_junction_of_a_crossing_above_a_vertex():
    pieces = snapped(ROAD, "4 -4, 4 4", "0 -4, 4 0, 8 4", same=[0, 0, 1])
    assert pieces.features.tolist() == [0, 0, 1, 1, 2]


def test_with_a_second_layer_ends_snap_only_to_that():
    rivers = "2 5, 2 0.3", "4 5, 4 -0.3", "4.2 4, 9 4", "7 3, 7 -0.3", "6 -0.3, 8 -0.3"
    pieces = snapped(*rivers, against=lines(parsed(ROAD)))
    assert listed(pieces)[:3] == parsed("2 5, 2 0.3, 2 0", "4 5, 4 0", "4.2 4, 9 4")
    assert listed(pieces)[3:5] == parsed("7 3, 7 0", "7 0, 7 -0.3")  # it ends on another river


@settings(max_examples=40)
@given(st.lists(st.lists(st.tuples(*[st.integers(0, 12)] * 2), min_size=2, max_size=3), max_size=5))
def test_snapped_pieces_are_clean(paths):
    pieces = listed(sweep.split(lines(paths), snap=1.5, numbers="decimal"))
    assert {hit.kind for hit in oracle.intersections(pieces, "decimal")} <= {"endpoint", "overlap"}


@pytest.mark.parametrize("grid", [None, 0.01])
def test_ends_join_a_slanted_line_at_points_that_floats_cannot_hold(grid):
    stubs = [(x, 0.3 * x + 0.2, x, 40) for x in np.arange(1, 30) + 1 / 7]
    pieces = sweep.split([(0, 0, 31, 9.3), *stubs], snap=0.5, grid=grid, numbers="decimal")
    assert (len(pieces), len(pieces.nodes), pieces.extended) == (59, 60, 29)


def test_a_tails_length_is_compared_exactly():
    def is_no_longer(points, length, numbers):
        return snapping.is_no_longer(points, Distance("", 0, plane_steps, length), numbers)

    diagonals = np.array([(0, 0), (1, 1), (2, 0.0)])
    below = Fraction(math.isqrt(8 * 10**80), 10**40)
    assert not is_no_longer(diagonals, below, "binary")
    assert is_no_longer(diagonals, below + Fraction(1, 10**40), "binary")
    assert is_no_longer(np.array([(0, 0), (0.3, 0.4), (0.4, 0.4)]), Fraction(3, 5), "decimal")


def test_each_line_keeps_its_own_z(load):
    text = "LINESTRING Z (0 0 10, 8 0 14)\nLINESTRING Z (2 -1 5, 2 3 9)\nLINESTRING (6 0, 6 5)\n"
    pieces = sweep.split(
        load("a.wkt", text + "LINESTRING Z (4 5 1, 4 0.2 2)"), keep_z=True, snap=0.5
    )
    wanted = "0 0 10, 2 0 11", "2 0 11, 4 0 12", "4 0 12, 6 0 13", "6 0 13, 8 0 14"
    assert listed(pieces)[:6] == parsed(*wanted, "2 -1 5, 2 0 6", "2 0 6, 2 3 9")
    assert np.isnan(pieces[6][:, 2]).all()
    assert listed(pieces)[7:] == parsed("4 5 1, 4 0.2 2, 4 0 2")
    assert pieces.length[0] == 2


def test_no_end_loses_two_tails():
    rows = [(1, 3, 90, 3), (2, 2, 2, 4), (3, 3, 3, 9)]
    alone, beside = sweep.split(rows, snap=1), sweep.split([*rows, (50, 4, 50, 9)], snap=1)
    assert alone[0].tolist() == beside[0].tolist() == [[2, 3], [3, 3]]


def test_reprojecting_keeps_the_network(scratch):
    plain, moved = (
        sweep.split(sweep.read("data/town.geojson", crs=crs), same="layer")
        for crs in (None, "EPSG:4326")
    )
    assert moved.nodes.max() < 90
    assert moved.from_node.tolist() == plain.from_node.tolist()
    assert moved.to_node.tolist() == plain.to_node.tolist()


def test_each_files_junctions_survive_with_their_z_and_the_grid_is_in_the_new_units(scratch):
    files = {
        "a.wkt": "SRID=4326;LINESTRING Z (24 60 0, 24.2 60 8)",
        "b.wkt": "SRID=3857;MULTILINESTRING ((2776000 8437000, 2777000 8437000), "
        "(2776600 8437000, 2776600 8436700))",
        "c.wkt": "SRID=4326;MULTILINESTRING ((24.1 60, 24.1 59.9), (24.15 60, 24.15 60.1))",
    }
    for name, text in files.items():
        (scratch / name).write_text(text)
    pieces = sweep.split(sweep.read(*files, crs="utm"), grid=1, keep_z=True)
    assert (pieces.features.tolist(), len(pieces.nodes)) == ([0, 0, 0, 1, 1, 1, 2, 2], 10)
    assert (pieces.nodes % 1 == 0).all()
    assert pieces[0][:, 2] == pytest.approx([0, 4])


def test_a_line_over_the_date_line_is_not_cut_on_the_long_way_round(load):
    text = "SRID=4326;MULTILINESTRING ((179.9 -17, -179.9 -17), (179 -17.1, 179 -16.9))"
    assert len(sweep.split(load("fiji.wkt", text, crs="utm"))) == 2
