"""A whole number that the reading would change is refused, wherever it is typed."""

import pytest
from click.testing import CliRunner

import sweep
from sweep.cli.commands.pair import pair

FILES = {
    "a.wkt": "POINT (0 0)\nLINESTRING (0 0, {} 1)",
    "a.csv": "x1,y1,x2,y2\n0,0,{},1",
    "vertices.csv": "x,y\n{},1\n0,0",
    "cells.csv": 'wkt\n"LINESTRING (0 0, {} 1)"',
    "points.txt": "(0, 0) -> (1, 0)\n(0, 0) -> ({}, 1)",
    "walls.maze": "1\n0 0 {} 1",
    "a.geojsonl": '{{"type": "Point", "coordinates": [0, 0]}}\n'
    '{{"type": "Point", "coordinates": [{}, 1]}}',
}
NEITHER, BINARY, DECIMAL = 2**53 + 1, 2**60, 10**23
each_file = pytest.mark.parametrize("name", FILES)


@each_file
def test_one_that_no_reading_keeps(load, name):
    with pytest.raises(sweep.InputError, match=f"{name}, line 2: .* would change .* -{NEITHER}"):
        sweep.intersections(load(name, FILES[name].format(-NEITHER)))


@each_file
@pytest.mark.parametrize(
    ("number", "kept", "changed"), [(BINARY, "binary", "decimal"), (DECIMAL, "decimal", "binary")]
)
def test_one_that_one_reading_keeps(load, name, number, kept, changed):
    segments = load(name, FILES[name].format(number))
    sweep.intersections(segments, numbers=kept)
    assert segments.coordinates.max() == float(number)
    with pytest.raises(sweep.InputError, match=f"line 2: the {changed} .*--numbers {kept}"):
        sweep.intersections(segments, numbers=changed)


@each_file
@pytest.mark.parametrize("ending", [".0", "e0"])
def test_a_point_or_an_exponent_asks_for_rounding(load, name, ending):
    segments = load(name, FILES[name].format(f"{NEITHER}{ending}"))
    sweep.intersections(segments)
    assert segments.coordinates.max() == 2**53


@pytest.mark.parametrize(
    "text",
    [
        "POINT Z (0 1 {})",
        '{{"type": "Point", "coordinates": [0, 1, {}]}}',
        "id,x1,y1,x2,y2\n{},0,1,0,1",
    ],
)
def test_only_x_and_y_count(load, text):
    segments = load("a.txt", text.format(NEITHER))
    assert (len(sweep.intersections(segments)), segments.coordinates.max()) == (0, 1)


def test_thousands_separators_hide_nothing(refusal):
    assert "whole number" in refusal("a.csv", f'x1,y1,x2,y2\n0,0,"{NEITHER:,}",1')


@pytest.mark.parametrize("number", [NEITHER, BINARY, DECIMAL])
def test_pair_needs_no_float_and_so_takes_each_exactly(number):
    def case(length):
        wall = f"({number},-1) -> ({number},1)"
        return CliRunner().invoke(pair, [f"(0,0) -> ({length},0)", wall]).output[:6]

    assert (case(number), case(number - 1)) == ("case 4", "case 5")
