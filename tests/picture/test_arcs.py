"""Great-circle arcs in both pictures, against interpolation between unit vectors."""

from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest

import sweep
from sweep.model.arrays import Lists
from sweep.picture import html, shapes, svg
from sweep.queries.report import table_of

ARCS = {
    "bulging north": ([-120, 35, 10, 50], 1),
    "an S across the equator": ([-70, -60, 70, 60], 1),
    "east over the date line": ([140, 35, -120, 37], 2),
    "west over the date line": ([-170, -10, 150, -35], 2),
    "from the date line": ([180, 10, -150, 40], 1),
    "along the date line": ([-180, -20, 180, 30], 1),
    "longitudes past 180": ([200, 10, 300, 40], 1),
    "over a pole": ([-30, 60, 150, 70], 2),
    "beside a pole": ([-90, -60, 89.99, -70], 1),
    "to a pole": ([40, 10, -100, 90], 1),
}


def along(arc, count):
    lon, lat = np.radians(np.reshape(arc, (2, 2))).T
    a, b = np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    share = (np.arange(count)[:, None] + 0.5) / count
    x, y, z = (a * (1 - share) + b * share).T
    return np.degrees(np.column_stack([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]))


def farthest(points, curves):
    """From any of the points to the nearest curve. The map's two sides are one meridian."""
    steps = np.array([step for curve in curves for step in pairwise(curve)], float)
    tails, ways = steps[:, 0], steps[:, 1] - steps[:, 0]
    distances = []
    for turn in -360, 0, 360:
        offsets = (points + np.array([turn, 0]))[:, None] - tails
        shares = np.clip((offsets * ways).sum(2) / (ways * ways).sum(1), 0, 1)
        distances.append(np.linalg.norm(offsets - shares[..., None] * ways, axis=2).min(1))
    return np.min(distances, axis=0).max()


def assert_follows(name, curves):
    arc, parts = ARCS[name]
    assert (name, len(curves)) == (name, parts)
    assert farthest(along(arc, 200), curves) < 0.02, name
    assert all(np.abs(curve)[:, 0].max() <= 180 for curve in curves), name
    # Nothing more is drawn: on the globe, the curves are as long as the arc.
    assert sum(map(length, curves)) == pytest.approx(length(np.reshape(arc, (2, 2)))), name


def length(curve):
    lon, lat = np.radians(curve).T
    haversines = np.sin(np.diff(lat) / 2) ** 2
    haversines += np.cos(lat[:-1]) * np.cos(lat[1:]) * np.sin(np.diff(lon) / 2) ** 2
    return 2 * np.arcsin(np.sqrt(haversines)).sum()


def on_the_sphere(rows):
    return table_of(sweep.intersections(rows, sphere=True))


@pytest.mark.parametrize("name", ARCS)
def test_the_picture_follows_an_arc(name):
    line = Lists(np.array(ARCS[name][0], float).reshape(2, 2), np.array([0, 2]))
    assert_follows(name, shapes.curves(line, 0.02).tolist())


def test_the_page_follows_every_arc(tab):
    tab.set_content(html.page(on_the_sphere([[0, 0, 1, 1]])))
    for name, (arc, _) in ARCS.items():
        curves = tab.evaluate("arc => curvesOf(arc, 0.02)", arc)
        assert_follows(name, [np.reshape(curve, (-1, 2)) for curve in curves])


def test_the_picture_breaks_lines_and_overlaps_at_the_date_line():
    picture = ElementTree.fromstring(svg.paint(on_the_sphere([[140, 35, -120, 37]] * 2)))
    for path in picture.find("{*}g/{*}path"), picture.find(".//*[@data-mark='overlap']/{*}path"):
        assert path.get("d").count("M") == 2


@pytest.mark.parametrize("rows", [[], [[5, 5, 5, 5]], [[180, 0, -180, 0]], [[0, 90, 10, 90]]])
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_arcs_of_no_length_are_drawn(rows):
    picture = ElementTree.fromstring(svg.paint(on_the_sphere(np.reshape(rows, (-1, 4)))))
    assert len(picture.findall("{*}g[1]/{*}path")) == len(rows)


def test_the_page_draws_and_picks_the_curve_at_any_zoom(tab, pixel, ink):
    arc = [-70, 35, 70, 50]
    tab.set_content(html.page(on_the_sphere([arc])))
    assert ink(*pixel(0, 42.5))[3] == 0
    point = along(arc, 7)[3].tolist()
    assert ink(*pixel(*point))[3] > 100
    tab.evaluate("([x, y]) => camera.jump({ x, y, unit: 1e-8 })", point)
    x, y = pixel(*point)
    assert ink(x, y)[3] > 100
    tab.mouse.click(x, y)
    assert tab.inner_text("#subject").lower() == "segment"


def test_a_row_on_the_sphere_flies_to_its_rounded_place(tab, show, pixel, ink, facts):
    show(sweep.intersections([[-70, 35, 70, 50], [0, 0, 10, 80]], sphere=True))
    tab.locator(".row").click()
    figures = facts("#facts")[0]
    assert figures.keys() == {"x", "y", "segments"}
    assert "Coordinates are rounded" in tab.inner_text("#facts")
    assert ink(*pixel(float(figures["x"]), float(figures["y"]))) == [220, 47, 69, 255]
    assert float(tab.inner_text("#scale")) > 0
