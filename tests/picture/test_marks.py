"""The pictures of pairs, polygon faults, and the kinds that only a check has."""

import io
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

import sweep
from sweep.picture import html, payload, svg
from sweep.queries.report import table_of

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect

# The first has a hole that the second fills all but a frame of. The third overlaps the first in
# the square from (8, 8) to (10, 10), and the last is a bow tie.
PARCELS = """POLYGON ((0 0, 10 0, 10 10, 0 10, 0 0), (1 1, 7 1, 7 7, 1 7, 1 1))
POLYGON ((3 3, 5 3, 5 5, 3 5, 3 3))
POLYGON ((8 8, 12 8, 12 12, 8 12, 8 8))
POLYGON ((12 0, 18 6, 18 0, 12 6, 12 0))"""


@pytest.fixture
def faults():
    return sweep.check_polygons(sweep.read(io.StringIO(PARCELS), format="wkt"), gaps=50, all=True)


def key(picture):
    texts = ElementTree.fromstring(picture).findall(".//*[@data-role='key']//{*}text")
    return [text.text for text in texts]


def test_the_page_fills_faulty_areas_at_any_zoom(tab, show, faults, pixel, ink, facts):
    show(faults)
    expect(tab.locator("#kinds button")).to_have_text(
        ["1 invalid feature", "1 area overlap", "1 gap"]
    )
    filled = {(2, 4): True, (4, 4): False, (9, 9): True, (11, 11): False, (13, 3): True}
    assert {point: ink(*pixel(*point))[3] > 0 for point in filled} == filled
    tab.mouse.click(*pixel(2, 4))
    assert (tab.text_content("#subject"), facts("#facts")[0]["area"]) == ("gap", "32.0")
    tab.evaluate("camera.jump({ x: 7, y: 4, unit: 1e-12 })")
    assert ink(*pixel(7 - 1e-10, 4))[3] > ink(*pixel(7 + 1e-10, 4))[3] == 0
    tab.get_by_role("button", name="1 gap").click()
    assert ink(*pixel(7 - 1e-10, 4))[3] == 0
    tab.locator(".row", has_text="invalid").click()
    assert facts("#facts")[0] == {"x": "15", "y": "3", "reason": "Self-intersection"}


def test_the_picture_fills_faulty_areas(tab, faults):
    picture = faults._repr_svg_()
    assert key(picture)[:3] == ["1 invalid feature", "1 area overlap", "1 gap"]
    tab.set_content(picture)
    fills = """([x, y]) => [...document.querySelectorAll("[data-fill] path")]
        .filter((path) => path.isPointInFill(new DOMPoint(x, y)))
        .map((path) => path.parentNode.dataset.fill)"""
    for (x, y), expected in {
        (2, 4): ["gap"],
        (4, 4): [],
        (9, 9): ["area overlap"],
        (13, 3): ["invalid feature"],
    }.items():
        # In tenths of a pixel: 18 units fill 840 pixels, inside a margin of 30.
        assert tab.evaluate(fills, [300 + x * 8400 / 18, 300 + (12 - y) * 8400 / 18]) == expected


def test_a_card_shows_the_columns_of_its_row(tab, show, facts):
    rows = [[0, 0, 8, 0], [3, -1, 3, 4]]
    for result, expected in [
        (
            sweep.intersections_by_pair(rows),
            {"a_along": "3.0", "angle": "90.0", "direction": "left"},
        ),
        (sweep.split(rows, nodes=True), {"from_node": "0", "to_node": "1", "length": "3.0"}),
    ]:
        show(result)
        tab.keyboard.press("ArrowDown")
        assert facts("#facts")[0].items() >= expected.items()


def test_columns_past_their_budget_are_left_out_and_counted(monkeypatch):
    monkeypatch.setattr(payload, "MOST_CELL_TEXT", 30)
    described = payload.describe_result(
        table_of(sweep.split([[0, 0, 8, 0], [3, -1, 3, 4]], nodes=True))
    )
    assert sum(map(bool, dict(described["columns"])["length"])) == 2
    assert described["omissions"] == ["The columns of 2 results are left out."]


def test_a_near_miss_in_a_check_is_dashed_and_counted(tab, show, facts):
    faults = sweep.check([[0, 0, 8, 0], [4, 1, 4, 8], [0, 5, 8, 5]], near=2, all=True)
    picture = faults._repr_svg_()
    assert key(picture)[:2] == ["1 crossing", "1 near miss"]
    assert (
        ElementTree.fromstring(picture).find(".//*[@data-mark='near miss']/*[@stroke-dasharray]")
        is not None
    )
    show(faults)
    tab.get_by_role("button", name="1 crossing").click()
    tab.locator(".row").click()
    assert facts("#facts")[0].items() >= {"x": "4", "y": "1", "x2": "4", "y2": "0"}.items()


def test_an_unjoined_point_has_a_mark(tab):
    table = table_of(sweep.intersections([[0, 0, 8, 0], [3, -1, 3, 4]]))
    table = replace(table, marks=np.array(["unjoined"], object))
    assert key(svg.paint(table))[0] == "1 unjoined point"
    tab.set_content(html.page(table))
    expect(tab.locator("#kinds button")).to_have_text(["1 unjoined point"])
