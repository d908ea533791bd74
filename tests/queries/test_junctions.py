from collections import defaultdict
from fractions import Fraction
from itertools import combinations, pairwise
from pathlib import Path

import geopandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sweep

lines = sweep.Segments.from_lines
points = st.tuples(st.integers(0, 4), st.integers(0, 4))
drawings = st.lists(st.lists(points, min_size=1, max_size=4), max_size=7)


def cross(o, a, b):
    return (a[0] - o[0]) * (b[1] - o[1]) - (a[1] - o[1]) * (b[0] - o[0])


def counted_by_hand(paths, groups):
    """Every vertex and every crossing of two lines, with the directions that leave it."""
    segments = [
        (a, b, group)
        for path, group in zip(paths, groups, strict=True)
        for a, b in pairwise([path[0], *path])
    ]
    places = {point for path in paths for point in path}
    for (a, b, _), (c, d, _) in combinations(segments, 2):
        if denominator := cross(c, d, a) - cross(c, d, b):
            t = Fraction(cross(c, d, a), denominator)
            places.add((a[0] + t * (b[0] - a[0]), a[1] + t * (b[1] - a[1])))
    found = []
    for place in places:
        with_vertex = {group for a, b, group in segments if place in (a, b)}
        arms = defaultdict(set)
        for a, b, group in segments:
            if cross(a, b, place) == 0 and min(a, b) <= place <= max(a, b):
                for x, y in {a, b} - {place}:
                    dx, dy = Fraction(x - place[0]), Fraction(y - place[1])
                    size = abs(dx) + abs(dy)
                    arms[None if group in with_vertex else group].add((dx / size, dy / size))
        found += [(place, len(own)) for own in arms.values() if len(own) != 2]
    return sorted(found)


@settings(max_examples=200)
@given(drawings, st.booleans(), st.sampled_from([1, 1, 2, 3]))
def test_agrees_with_an_independent_count_of_arms(paths, dead_ends, levels):
    groups = [position % levels for position in range(len(paths))]
    found = sweep.junctions(lines(paths), dead_ends=dead_ends, same=groups if levels > 1 else None)
    places = [each.exact_point for each in found]
    assert places == sorted(places)
    assert sorted((each.exact_point, each.arms) for each in found) == [
        each for each in counted_by_hand(paths, groups) if dead_ends or each[1] > 1
    ]


def test_vertices_and_copies_change_nothing():
    plain = sweep.junctions([(0, 0, 2, 2), (0, 2, 2, 0)], dead_ends=True)
    paths = [[(0, 0), (1, 1), (2, 2)], [(0, 2), (1, 1)], [(1, 1), (2, 0)], [(2, 0), (1, 1)]]
    drawn = sweep.junctions(lines(paths), dead_ends=True)
    assert plain.counts() == drawn.counts() == {1: 4, 4: 1}
    assert (drawn[2].point, drawn[2].segments, drawn[2].features) == (
        (1, 1),
        (0, 1, 2, 3, 4),
        (0, 1, 2, 3),
    )


def test_the_command_counts_and_lists(command):
    text = "LINESTRING (0 0, 4 0)\nLINESTRING (2 0, 2 3)\n"
    assert (
        command("junctions", "-", stdin=text).stdout
        == "x,y,arms,segments,features\n2,0,3,0 1,1|2\n"
    )
    done = command("junctions", "-", "--dead-ends", "--count", stdin=text)
    assert done.stdout == "arms,count\n1,3\n3,1\n"
    assert done.stderr == "2 segments: 1 junction (1 with 3 arms), 3 dead ends\n"


@pytest.mark.parametrize("suffix", ["gpkg", "geojson", "parquet"])
def test_a_map_format_holds_the_arms(command, suffix):
    assert command("junctions", "data/level.csv", "-o", f"a.{suffix}").returncode == 0
    read = geopandas.read_parquet if suffix == "parquet" else geopandas.read_file
    assert sorted(read(f"a.{suffix}").arms) == sorted(
        each.arms for each in sweep.junctions(sweep.read("data/level.csv"))
    )


def test_find_points_to_junctions_where_endpoints_hide_them(command):
    star = "0,0,1,0\n0,0,0,1\n0,0,-1,0\n"
    assert "sweep junctions" in command("find", "-", stdin=star).stderr
    assert "sweep junctions" not in command("find", "-", stdin="0,0,1,0\n0,0,0,1\n").stderr


def test_a_junction_on_the_date_line():
    paths = [[(170, 0), (180, 0)], [(-180, 0), (-170, 0)], [(180, 0), (180, 9)]]
    assert sweep.junctions(lines(paths), sphere=True, dead_ends=True).counts() == {1: 3, 3: 1}


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("town", "data/town.geojson --same layer=0"), ("maze", "data/maze.txt --corridors")],
)
def test_the_pictures_of_the_guide_are_current(command, name, arguments):
    kept = Path(__file__).parents[2] / f"docs/images/junctions-{name}.svg"
    command("junctions", *arguments.split(), "--dead-ends", "-o", "now.svg")
    assert Path("now.svg").read_text("utf-8") == kept.read_text("utf-8")
