import numpy as np
import pytest

import sweep
from sweep.picture import payload

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect

CROSSING_RED = [220, 47, 69, 255]
MARKUP = '</script><!--<img src=x onerror="document.title=1">{{payload}}'


@pytest.fixture
def town(roads):
    """A crossing at (2/3, 2/3), and a touch at (3, 3)."""
    return roads(
        ({"name": "Rise", "ref": 2**60 + 1}, [[0, 0], [4, 4]]),
        ({"name": "Fall", "lit": True}, [[0, 1], [2, 0]]),
        ({"name": "Spur"}, [[3, 3], [4, 2]]),
    )


@pytest.fixture
def middle(tab):
    """Of the map, in the window."""

    def find(right=0, down=0):
        box = tab.locator("#stage").bounding_box()
        return box["x"] + box["width"] / 2 + right, box["y"] + box["height"] / 2 + down

    return find


def test_the_command_writes_one_file_that_shows_exact_coordinates(tab, command, scratch, town):
    assert command("find", "roads.geojson", "-o", "roads.html").returncode == 0
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto((scratch / "roads.html").as_uri())
    tab.locator(".row").first.click()
    assert requests == [tab.url]
    expect(tab.locator("#tools")).to_be_hidden()
    assert "2/3" in tab.inner_text("#details")


def test_a_click_on_a_mark_shows_its_features_and_exact_place(tab, show, town, pixel, facts, ink):
    show(sweep.intersections(town))
    assert ink(*pixel(2 / 3, 2 / 3)) == CROSSING_RED
    tab.mouse.click(*pixel(2 / 3, 2 / 3))
    rounded = "0.6666666666666666"
    assert facts("#facts") == [
        {"x": rounded, "exact x": "2/3", "y": rounded, "exact y": "2/3", "segments": "0, 1"},
        {"name": "Rise", "ref": "1152921504606846977"},
        {"name": "Fall", "lit": "true"},
    ]
    expect(tab.locator(".row[aria-selected=true]")).to_contain_text("Rise · Fall")


def test_a_click_on_a_line_shows_its_feature(tab, show, town, pixel, facts):
    show(sweep.intersections(town))
    tab.mouse.click(*pixel(3.5, 2.5))
    assert facts("#facts") == [
        {"from": "(3, 3)", "to": "(4, 2)", "segment": "2"},
        {"name": "Spur"},
    ]
    tab.keyboard.press("Escape")
    expect(tab.locator("#details")).to_be_hidden()


def test_the_filter_hides_a_kind_in_the_list_and_on_the_map(tab, show, town, pixel, ink):
    show(sweep.intersections(town))
    expect(tab.locator("#kinds button")).to_have_text(["1 crossing", "1 touch"])
    tab.get_by_role("button", name="1 crossing").click()
    expect(tab.locator(".row .place")).to_have_text(["touch (3, 3)"])
    assert ink(*pixel(2 / 3, 2 / 3)) != CROSSING_RED


def test_a_row_flies_to_its_place_and_arrow_keys_step_on(tab, show, town, pixel, ink, middle):
    show(sweep.intersections(town))
    tab.emulate_media(reduced_motion="no-preference")
    tab.locator(".row").first.click()
    while pixel(2 / 3, 2 / 3) != pytest.approx(middle(), abs=1e-6):
        assert tab.evaluate("performance.now()") < 30_000
    assert ink(*middle()) == CROSSING_RED
    tab.keyboard.press("ArrowDown")
    expect(tab.locator("#subject")).to_contain_text("touch")


def test_a_drag_pans_and_the_wheel_zooms_about_the_pointer(tab, show, town, pixel, ink):
    show(sweep.intersections(town))
    x, y = map(round, pixel(2 / 3, 2 / 3))
    tab.mouse.move(900, 700)
    tab.mouse.down()
    tab.mouse.move(1000, 650, steps=3)
    tab.mouse.up()
    assert ink(x + 100, y - 50) == CROSSING_RED
    tab.mouse.move(x + 100, y - 50)
    tab.mouse.wheel(0, -300)
    expect(tab.locator("#scale")).to_have_text("0.2")
    assert ink(x + 100, y - 50) == CROSSING_RED


def test_lines_survive_a_zoom_of_ten_billion(tab, show, ink, middle):
    show(sweep.intersections([[-1, -1, 1, 1], [-1, 1, 1, -1]]))
    for _ in range(33):
        tab.keyboard.press("+")
    assert ink(*middle(100, 100))[3] > 200
    assert ink(*middle(100, 0))[3] == 0


@pytest.mark.parametrize(("scale", "shift"), [(1, 1e9), (1e-7, 1), (1e-310, 0), (4e307, 0)])
def test_any_scale_is_drawn_with_y_up(show, scale, shift, ink, middle):
    show(sweep.intersections(np.array([[-4, 2, 4, 2], [0, -4, 0, 4]]) * scale + shift))
    # 8 units fill 85% of the map's 766 pixels, so 2 units above the middle is 163 pixels.
    assert ink(*middle(0, -163)) == CROSSING_RED


def test_a_drawing_has_y_down(show, tmp_path, ink, middle):
    (tmp_path / "plus.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg"><path d="M0 6H8M4 0V8" stroke="red"/></svg>'
    )
    show(sweep.intersections(sweep.read(tmp_path / "plus.svg")))
    assert ink(*middle(0, 163)) == CROSSING_RED


def test_labels_and_attributes_stay_text(tab, show, roads, facts):
    lines = [[0, 0], [2, 2]], [[0, 2], [2, 0]]
    properties = {"name": MARKUP, MARKUP: "&amp;"}
    show(sweep.intersections(roads(*((properties, line) for line in lines))))
    tab.locator(".row").click()
    assert facts("#facts")[1] == properties
    expect(tab.locator(".row")).to_contain_text(MARKUP)
    assert (tab.locator("img").count(), tab.title()) == (0, "roads.geojson · sweep")


def test_the_other_queries_have_pages(tab, show, facts):
    walls, stub = [[0, 0, 8, 0], [0, 3, 8, 3]], [[4, 0.5, 4, 8]]
    for result, caption, expected in [
        (sweep.hit(walls, stub), "1 contact", {"y": "3", "t": "1/3", "distance": "2.5"}),
        (sweep.near(walls + stub, 1), "1 near miss", {"exact y": "1/2", "y2": "0", "gap": "0.5"}),
        (sweep.split(walls + stub), "5 pieces", {"x": "0", "x2": "8"}),
    ]:
        show(result)
        expect(tab.locator("#kinds button")).to_have_text([caption])
        tab.locator(".row").first.click()
        assert facts("#facts")[0].items() >= expected.items()


def test_an_empty_result_says_so(tab, show):
    show(sweep.intersections(np.empty((0, 4))))
    expect(tab.locator("#list")).to_have_text("No intersections")


def test_a_long_list_is_all_there_but_only_in_part_in_the_document(tab, show):
    show(sweep.intersections([r for i in range(60) for r in ([i, -1, i, 60], [-1, i, 60, i])]))
    tab.locator("#list").press("End")
    expect(tab.locator(".row .place").last).to_have_text("crossing (59, 59)")
    assert tab.locator(".row").count() < 40
    expect(tab.locator("#notes")).to_be_hidden()


@pytest.mark.parametrize(
    ("budget", "size", "note", "detail"),
    [
        ("payload.MOST_SEGMENTS", 2, "Only the first 2 of 3 segments are drawn", "Spur"),
        ("payload.MOST_FRACTION_TEXT", 8, "The exact coordinates of 1 results", "rounded"),
        ("html.MOST_FEATURE_TEXT", 80, "attributes of 1 of 3 features", "attributes are left out"),
    ],
)
def test_the_page_says_what_it_leaves_out(tab, show, town, monkeypatch, budget, size, note, detail):
    monkeypatch.setattr(f"sweep.picture.{budget}", size)
    show(sweep.intersections(town))
    expect(tab.locator("#notes")).to_contain_text(note)
    tab.locator(".row").last.click()
    expect(tab.locator("#details")).to_contain_text(detail)


def test_a_sample_keeps_the_rare_kinds_and_spreads_over_the_map(tab, show, monkeypatch):
    monkeypatch.setattr(payload, "MOST_ROWS", 11)
    rungs = [[i, -1, i, 1] for i in range(100)]
    show(sweep.intersections([[-1, 0, 101, 0], *rungs, [100, 0, 100, 1]]))
    expect(tab.locator("#notes")).to_contain_text("Only 11 of 101 results")
    expect(tab.locator("#kinds button")).to_have_text(["100 crossings", "1 touch"])
    *crossings, touch = tab.locator(".row .place").all_inner_texts()
    assert touch == "touch (100, 0)"
    assert {int(text.split("(")[1].split(",")[0]) // 20 for text in crossings} == {0, 1, 2, 3, 4}


def test_a_point_on_many_segments_says_how_many_it_does_not_list(tab, show):
    show(sweep.intersections([[-i, -1, i, 1] for i in range(70)]))
    tab.locator(".row").click()
    expect(tab.locator("#details")).to_contain_text("48, 49 and 20 more")
