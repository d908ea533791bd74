import io
import math
from decimal import Decimal
from fractions import Fraction

import geopandas
import numpy as np
import pandas
import pytest
import shapely

import sweep

lines = sweep.Segments.from_lines
CROSS = [(0, 0, 4, 4), (0, 4, 4, 0)]
TEXTS = ["LINESTRING (0 0, 4 4)", "LINESTRING (0 4, 4 0)"]


@pytest.mark.parametrize(
    "source",
    [
        CROSS,
        [((0, 0), (4, 4)), ((0, 4), (4, 0))],
        np.array(CROSS, np.uint8),
        np.array(CROSS, np.float32).reshape(2, 2, 2),
        np.array(CROSS, np.longdouble),
        np.asfortranarray(CROSS, float),
        [(Fraction(0), Decimal(0), 4.0, np.int64(4)), CROSS[1]],
        iter(CROSS),
        set(CROSS),
        dict(enumerate(CROSS)).values(),
        [((0, 0, 7), (4, 4, 8)), ((0, 4, 9), (4, 0, 9))],
        pandas.Series(CROSS),
        TEXTS,
        [None, *TEXTS],
        iter(TEXTS),
        np.array(TEXTS),
        pandas.Series([*TEXTS, None]),
        list(shapely.to_wkb(shapely.from_wkt(TEXTS))),
        pandas.DataFrame(CROSS, columns=["x1", "y1", "x2", "y2"])[["x1", "x2", "y1", "y2"]],
        pandas.DataFrame(CROSS, columns=list("abcd")),
        pandas.DataFrame({"route": shapely.from_wkt(TEXTS)}),
        geopandas.GeoSeries.from_wkt(TEXTS).get_coordinates(),
        pandas.DataFrame(CROSS),
        pandas.DataFrame(CROSS, columns=["from_x", "from_y", "to_x", "to_y"]),
        shapely.MultiLineString([[(0, 0), (4, 4)], [(0, 4), (4, 0)]]).geoms,
        lines(shapely.linestrings(np.reshape(CROSS, (2, 2, 2)))),
    ],
    ids=lambda source: type(source).__name__,
)
def test_anything_of_the_right_shape(source):
    assert [hit.point for hit in sweep.intersections(source)] == [(2, 2)]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([(0, 0, 1, math.nan)], "nan is not a finite"),
        (np.array([(0, 0, 1, -np.inf)]), "-inf is not a finite"),
        ([(0, 0, 1, Decimal("sNaN"))], "Decimal"),
        ([(0, 0, 1, 10**400)], "int fits no float64"),
        ([(0.5, 0, 1, 2**53 + 1)], "would change the int 9007199254740993; round it"),
        (np.array([(0, 0, 1, 2**53 + 1)]), "would change the int 9007199254740993"),
        ([(0, 0, 1, Fraction(1, 3))], "would change the Fraction 1/3"),
        ([(0, 0, 1, Decimal("0.1"))], "change the Decimal 0.1; pass numbers='decimal'"),
        ([(0, 0, 1, "1")], "'1' is not a number"),
        ([(0, 0, 1, None)], "None is not a number"),
        ([(0, 0, 1)], r"the shape \(1, 3\)"),
        ([[(0, 0), (1, 1)], [(0, 0), (1, 1), (2, 0)]], "use Segments.from_lines"),
        ([(0, 0, 1, 1), (0, 0, math.inf, 1)], r"\(at \[1, 2\]\)"),
        (pandas.DataFrame(CROSS, columns=["x_p", "x_q", "y_p", "y_q"]), "cannot tell which"),
        (pandas.DataFrame([(0, 0, 1, math.nan)], columns=["y1", "x1", "y2", "x2"]), "x2 is empty"),
        (pandas.DataFrame({"x": [0, 2**53 + 1], "y": [0, 1]}), "would change the whole number"),
        (pandas.DataFrame({"x": [0, Decimal("0.1")], "y": [0, 1]}), "change the Decimal 0.1"),
        (["POINT (0 0)", "LINESTRING (0 0, 1"], "feature 1: expected the numbers"),
        (["POINT (0 0)", 7], "feature 1: "),
        ({"type": "FeatureCollection", "features": None}, "not a GeoJSON geometry type"),
        ("map.wkt", "open it with sweep.read"),
    ],
)
def test_refusals_name_the_value(source, message):
    with pytest.raises(sweep.InputError, match=message):
        sweep.intersections(source)


def test_a_number_is_refused_only_by_the_reading_that_would_change_it():
    tenths = lines([[(0, 0), (Decimal("0.3"), Fraction(9, 10))], [(0.1, 0.3)]])
    assert len(sweep.intersections(tenths, numbers="decimal")) == 1
    assert len(sweep.intersections([(0, 0, 2**60, 0), (1, -1, 1, 1)])) == 1
    with pytest.raises(sweep.InputError, match="pass numbers='binary'"):
        sweep.intersections([(0, 0, 2**60, 0)], numbers="decimal")


def test_a_files_reading_wins_over_an_arrays():
    file, array = sweep.read(io.StringIO("LINESTRING (0 0, 0.3 0.9)")), [(0.1, 0.3, 0.1, 0.3)]
    assert len(sweep.intersections(file, array)) == len(sweep.intersections(array, file)) == 1
    assert len(sweep.intersections(file.coordinates, array)) == 0


def test_paths_are_cut_into_segments():
    segments = lines([[(0, 0, 9), (0, 0, 8), (-0.0, 1, 7), (2, 2, 6)], [], [(5, 5), (5, 5)]])
    assert str(segments.coordinates.tolist()) == str(
        [[0.0, 0.0, 0.0, 1.0], [0.0, 1.0, 2.0, 2.0], [5.0, 5.0, 5.0, 5.0]]
    )
    assert (segments.paths.tolist(), segments.features.tolist()) == ([0, 0, 1], [0, 0, 2])


def test_a_bad_polyline_is_named():
    with pytest.raises(sweep.InputError, match="polyline 1: nan"):
        lines([np.zeros((2, 2)), np.full((2, 2), np.nan)])
    with pytest.raises(sweep.InputError, match="polyline 0: a line is a sequence of points"):
        lines([(0, 0), (1, 1)])


def test_the_callers_array_is_neither_frozen_nor_watched():
    rows = np.array(CROSS, float)
    found = sweep.intersections(rows)
    rows[:] = 0
    assert found[0].exact_point == (2, 2)
