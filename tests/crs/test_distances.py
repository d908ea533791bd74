"""Distances with a unit, and lengths on the ground."""

import io
import math

import numpy as np
import pyproj
import pytest

import sweep
from sweep.crs.distances import ground_steps

GEOD = pyproj.Geod(ellps="WGS84")


def lines(srid, *rows, **options):
    prefix = f"SRID={srid};" if srid else ""
    text = "\n".join(prefix + "LINESTRING ({!r} {!r}, {!r} {!r})".format(*row) for row in rows)
    return sweep.read(io.StringIO(text), **options)


def gaps(segments, within, **options):
    return [miss.gap for miss in sweep.near(segments, within, **options)]


STREETS = (24.94, 60.17, 24.94, 60.18), (24.93, 60.175, 24.93998, 60.175)
GAP = GEOD.inv(24.93998, 60.175, 24.94, 60.175)[2]


@pytest.mark.parametrize(
    ("enough", "too_little"),
    [("1.12m", "1.1m"), ("0.00112 KM", "110cm"), ("3.7ft", "3.6ft"), ("44in", "1100mm")],
)
def test_a_gap_is_in_metres_whatever_the_unit(enough, too_little):
    assert gaps(lines(4326, *STREETS), enough) == pytest.approx([GAP])
    assert not gaps(lines(4326, *STREETS), too_little)


def test_a_bare_distance_is_in_the_units_of_the_answer():
    assert gaps(lines(4326, *STREETS), 0.00002) == pytest.approx([0.00002])
    assert gaps(lines(4326, *STREETS), "0.00002deg") == pytest.approx([0.00002])
    (miss,) = sweep.near(lines(4326, *STREETS, crs=3857), 2.3)
    assert miss.gap == pytest.approx(6378137 * math.radians(0.00002))
    assert miss.point[0] == pytest.approx(6378137 * math.radians(24.93998), abs=1e-6)
    assert not gaps(lines(4326, *STREETS, crs=3857), 2.2)


def test_mercators_metres_are_not_those_of_the_ground():
    y = 6378137 * math.asinh(math.tan(math.radians(60)))
    streets = lines(3857, (0, y - 99, 0, y + 99), (-99, y, -3, y))
    assert gaps(streets, "2m") == pytest.approx([1.5], rel=0.01)
    assert not gaps(streets, 2)


def test_a_national_grid_is_taken_at_its_word():
    assert gaps(lines(3067, (5e5, 67e5, 5e5, 68e5), (4e5, 675e4, 499998, 675e4)), "2m") == [2]
    in_feet = lines(2263, (1e6, 2e5, 1e6, 21e4), (99e4, 205e3, 999997, 205e3))
    assert gaps(in_feet, "1m") == pytest.approx([3 * 1200 / 3937])


def test_a_drawing_that_states_its_unit(load):
    page = '<svg xmlns="http://www.w3.org/2000/svg" width="9in" height="9in" viewBox="0 0 9 9">'
    drawing = load("a.svg", page + '<path d="M1 0V8M9 4H1.1" stroke="red"/></svg>')
    assert (gaps(drawing, "2.6mm"), gaps(drawing, "2.5mm")) == ([pytest.approx(0.1)], [])


@pytest.mark.parametrize(
    ("srid", "within", "said"),
    [
        (4326, 2, "as in 2m"),
        (4326, 0.1, "would be in degrees"),
        (None, "2m", "--assume-crs"),
        (3067, "1deg", "not in degrees"),
        (4326, "2 furlongs", "not a distance"),
        (4326, "-2m", "negative"),
    ],
)
def test_what_is_no_distance_here(srid, within, said):
    with pytest.raises(sweep.InputError, match=said):
        sweep.near(lines(srid, *STREETS), within)


@pytest.mark.parametrize(("srid", "latitude"), [(4326, 75), (4326, -40), (54008, 60)])
def test_the_nearest_line_is_the_nearest_on_the_ground(srid, latitude):
    """The sinusoidal projection shears the map as well."""
    random = np.random.default_rng(srid)
    project = pyproj.Transformer.from_crs(
        4326, srid if srid < 9999 else f"ESRI:{srid}", always_xy=True
    )
    points = random.uniform(0, (0.004, 0.001), (2, 30, 2)) + np.array([100, latitude])
    walls, stubs = (np.hstack([own, own + random.normal(0, 1e-4, (30, 2))]) for own in points)
    layers = [
        lines(
            srid, *np.column_stack(project.transform(*own.reshape(-1, 2).T)).reshape(-1, 4).tolist()
        )
        for own in (stubs, walls)
    ]
    along = np.linspace(walls[:, :2], walls[:, 2:], 150).reshape(-1, 2)
    ends = stubs.reshape(-1, 2)
    nearest = [GEOD.inv(*np.broadcast_to(end, along.shape).T, *along.T)[2].min() for end in ends]
    expected = sorted(gap for gap in nearest if gap <= 10)
    assert len(expected) > 10
    assert sorted(gaps(layers[0], "10m", against=layers[1])) == pytest.approx(expected, abs=0.08)


@pytest.mark.parametrize(("srid", "unit"), [(4326, 1), (4807, 0.9)])
def test_lengths_and_angles_are_those_of_the_ground(srid, unit):
    geod, rows = (
        pyproj.CRS(srid).get_geod(),
        np.array([(0, 60, 0.002, 60.001), (0.001, 60, 0.001, 61)]),
    )
    (row,) = (
        sweep.intersections_by_pair(lines(srid, *(rows / unit).tolist())).to_pandas().itertuples()
    )
    azimuth, _, length = geod.inv(0, 60, 0.001, 60.0005)
    assert (row.angle, row.a_along) == pytest.approx((azimuth, length), rel=1e-4)


def test_steps_of_every_size_are_as_long_as_geodesics():
    random = np.random.default_rng(0)
    starts = random.uniform((-180, -90), (180, 90), (5000, 2))
    ends = starts + random.normal(size=(5000, 2)) * 10 ** random.uniform(-6, 2, (5000, 1))
    ends[:, 1] = ends[:, 1].clip(-90, 90)
    expected = GEOD.inv(*starts.T, *ends.T)[2]
    np.testing.assert_allclose(ground_steps("EPSG:4326", starts, ends), expected, 1e-9, 2e-8)
