"""Tracks and gates: who passes, and with which values."""

import csv
import io
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sweep

lines = sweep.Segments.from_lines


def passes(gate, *tracks):
    found = sweep.intersections_by_pair(lines(gate), lines(tracks), through=True).columns()
    return list(zip(found["b"].tolist(), found["direction"].tolist(), strict=True))


@settings(max_examples=150)
@given(
    st.lists(st.tuples(st.integers(-1, 1), st.integers(-3, 3)), min_size=2, max_size=8),
    st.sets(st.integers(-3, 3)),
)
def test_a_track_passes_a_long_gate_each_time_that_it_changes_sides(track, posts):
    gate = [(0, y) for y in [-9, *sorted(posts), 9]]
    sides = [x for x, _ in track if x]
    expected = ["right" if b > 0 else "left" for a, b in pairwise(sides) if a != b]
    # Paths that end on the gate count as one, as in a network, so this one starts and ends off it.
    track = [(sides[0], 5), *track, (sides[-1], 6)] if sides else [(1, 0), (1, 1)]
    assert sorted(direction for _, direction in passes([gate], track)) == sorted(expected)
    found = sweep.intersections(lines([gate]), lines([track]), through=True)
    assert len(found) or not expected


def test_a_track_may_follow_a_gate_round_its_corner():
    gate = [[(0, 0), (0, 4), (4, 4)]]
    assert passes(gate, [(-1, 1), (0, 2), (0, 4), (2, 4), (2, 3)]) == [(0, "right")]
    assert passes(gate, [(-1, 1), (0, 2), (0, 4), (2, 4), (2, 5)]) == []
    assert passes(gate, [(-1, 1), (0, 2), (0, -1), (1, -1)]) == []


def test_one_passes_where_another_turns_back():
    gate = [[(0, -5), (0, 5)]]
    assert passes(gate, [(-1, 1), (0, 0), (-1, -1)], [(-1, 0), (1, 0)]) == [(1, "right")]
    assert passes(gate, [(-1, 1), (0, 0)], [(-1, 0), (1, 0)]) == [(1, "right")]


@pytest.fixture
def row_at_gate(command, scratch):
    def run(track, *arguments):
        (scratch / "gate.wkt").write_text("LINESTRING (6 -1, 6 1)")
        (scratch / "a.csv").write_text(track)
        done = command(*arguments)
        assert done.returncode == 0 and "warning" not in done.stderr, done.stderr
        return next(csv.DictReader(io.StringIO(done.stdout)))

    return run


@pytest.mark.parametrize(
    "line",
    [
        "find a.csv --against gate.wkt",
        "junctions a.csv gate.wkt",
        "hit gate.wkt a.csv",
    ],
)
def test_every_command_gives_the_time_at_the_point(row_at_gate, line):
    row = row_at_gate("id,x,y,time\n1,0,0,100\n1,8,0,120\n", *line.split(), "--keep", "time")
    assert row["time"].strip("|") == "115"


def test_a_loose_end_has_its_own_time(row_at_gate):
    line = "near a.csv --against gate.wkt --within 1 --keep t"
    assert (
        row_at_gate("id,x,y,t\n1,0,0,100\n1,5.5,0,120\n2,9,9,0\n2,9,8,1\n", *line.split())["t"]
        == "120|"
    )


@pytest.mark.parametrize(
    ("name", "first", "last", "halfway"),
    [("COG", 356, 8, 2), ("heading", 10, 340, 355), ("course", 90, 180, 135), ("rpm", 356, 8, 182)],
)
def test_a_course_turns_the_short_way(row_at_gate, name, first, last, halfway):
    track = f"id,t,x,y,{name}\n1,0,0,0,{first}\n1,60,12,0,{last}\n"
    row = row_at_gate(track, *f"find gate.wkt --against a.csv --by-pair --keep {name}".split())
    assert float(row[f"b_{name}"]) == halfway


def test_a_track_that_starts_by_waiting_has_arrived_at_its_first_fix(row_at_gate):
    track = "id,x,y,t\ns,6,0,8\ns,6,0,12\ns,9,0,13\n"
    line = "find a.csv --against gate.wkt --by-pair --keep t"
    assert float(row_at_gate(track, *line.split())["a_t"]) == 8


@pytest.mark.parametrize("option", ["--same layer", "--where layer=1"])
def test_a_value_that_changes_along_a_path_cannot_choose_it(command, option):
    track = "id,layer,x,y\nA,0,0,0\nA,1,2,0\nA,1,6,0\nB,1,4,-1\nB,1,4,1\n"
    done = command("find", "-", *option.split(), stdin=track)
    assert done.returncode == 2 and "changes along a path" in done.stderr


def test_a_condition_that_each_track_meets_or_fails_throughout(command):
    track = "id,t,x,y\nA,0,0,0\nA,1,2,2\nB,5,0,2\nB,6,2,0\n"
    assert command("find", "-", "--where", "t<3", stdin=track).stderr.startswith("1 segment:")


def passings(gate, track, **options):
    layers = (sweep.Segments.from_lines([line]) for line in (gate, track))
    rows = sweep.intersections_by_pair(*layers, through=True, **options).columns()
    return list(zip(rows["x"], rows["y"], rows["direction"], strict=True))


def test_a_track_is_followed_backwards_over_the_start_of_a_closed_gate():
    fence = [(0, 0), (4, 0), (4, 4), (0, 4), (0, 0)]
    assert passings(fence, [(-1, -1), (2, 0), (0, 0), (0, 3), (1, 1)]) == [(2, 0, "left")]


@pytest.mark.parametrize(
    ("gate", "track", "expected"),
    [
        ([(5, 0), (5, 3), (5, 9)], [(1, 1), (5, 2), (5, 4), (9, 5)], [(5, 2, "right")]),
        ([(5, 0), (5, 3), (5, 9)], [(1, 1), (5, 2), (5, 4), (1, 5)], []),
        ([(170, 0), (-170, 0)], [(175, -5), (175, 0), (-175, 0), (-175, 5)], [(175, 0, "left")]),
    ],
)
def test_a_track_runs_along_a_gate_on_the_sphere(gate, track, expected):
    assert passings(gate, track, sphere=True) == expected


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(("last", "count"), [((1, 5), 1), ((-1, 5), 0)])
def test_a_track_is_followed_from_one_piece_of_a_gate_into_the_next(step, last, count):
    gate = sweep.Segments.from_lines([[(0, 0), (0, 3)], [(0, 3), (0, 9)][::step]])
    track = sweep.Segments.from_lines([[(-1, 1), (0, 2), (0, 4), last]])
    assert len(sweep.intersections(gate, track, through=True)) == count
    rows = sweep.intersections_by_pair(gate, track, through=True).columns()
    assert rows["direction"].tolist() == ["right"] * count


def test_a_kml_track_out_of_order_is_refused(load, refusal):
    def track(*hours):
        times = "".join(f"<when>2024-05-01T0{hour}:00:00Z</when>" for hour in hours)
        fixes = "".join(f"<coord>{x} 0.{x} 0</coord>" for x in range(3))
        return (
            f"<kml><Document><Placemark><Track>{times}{fixes}</Track></Placemark></Document></kml>"
        )

    assert len(load("a.kml", track(0, 1, 2))) == 2
    assert "not in order of time" in refusal("b.kml", track(0, 2, 1))


def test_flights_are_traced_or_drawn_only_in_the_plane(command):
    flights = "lon1,lat1,lon2,lat2\n10,10,30,20\n10,20,30,10\n"
    for name in ("trace", "view"):
        assert "add --plane" in command(name, "-", stdin=flights).stderr
    assert "5 steps" in command("trace", "-", "--plane", stdin=flights).stderr
