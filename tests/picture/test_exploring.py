"""Finding things on the page, and seeing them, in windows of every size."""

import math
from dataclasses import replace

import pytest

import sweep
from sweep.model.table import Caption
from sweep.picture import html, payload
from sweep.queries.report import table_of

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect

WINDOWS = ["wide", "narrow", "phone", "phone on its side"]


@pytest.fixture
def rivers(roads):
    """Two rivers across three borders, at x = 1, 2 and 3, and a canal that meets nothing."""
    return roads(
        ({"name": "Danube", "de": "Donau", "rank": 2}, [[0, 1], [4, 1]]),
        ({"name": "Mureș", "rank": 12}, [[0, 2], [2.5, 2]]),
        ({"name": "Austria"}, [[1, 0], [1, 3]]),
        ({"name": "New Hungary"}, [[2, 0], [2, 3]]),
        ({"name": "Serbia"}, [[3, 0], [3, 1]]),
        ({"name": "Canal"}, [[3.5, 2], [4, 3]]),
    )


def listed(tab):
    return [text.split(" ", 1)[1] for text in tab.locator(".row .place").all_inner_texts()]


def chosen(facts):
    figures = facts("#facts")[0]
    return float(figures["x"]), float(figures["y"])


def in_sight(tab, place):
    """The id of what is uppermost at a place in the window."""
    return tab.evaluate("([x, y]) => document.elementFromPoint(x, y)?.id", list(place))


def test_a_search_takes_labels_attributes_and_several_terms(tab, show, rivers):
    show(sweep.intersections(rivers))
    danube, mures = ["(1, 1)", "(2, 1)", "(3, 1)"], ["(1, 2)", "(2, 2)"]
    for text, expected in {
        "danube": danube,
        " DONAU ": danube,
        "mures": mures,
        "new  hung": ["(2, 1)", "(2, 2)"],
        "Danube, austria,": ["(1, 1)"],
        "2": sorted(danube + mures),
        "Rank = 2": danube,
        "label=Serbia": ["(3, 1)"],
        "danube donau": [],
        ".*": [],
        "": sorted(danube + mures),
    }.items():
        tab.fill("#search", text)
        assert (text, listed(tab)) == (text, expected)


def test_a_search_narrows_the_marks_and_the_counts(tab, show, rivers, pixel, ink):
    show(sweep.intersections(rivers))
    red = ink(*pixel(1, 1))
    tab.keyboard.press("/")
    tab.keyboard.type("mures")
    expect(tab.locator("#kinds button")).to_have_text(["2 of 4 crossings", "0 of 1 touch"])
    assert ink(*pixel(1, 2)) == red != ink(*pixel(1, 1))
    tab.keyboard.press("Escape")
    assert len(listed(tab)) == 5


def test_a_search_shows_a_feature_that_is_in_no_result(tab, show, rivers, pixel):
    show(sweep.intersections(rivers))
    centre = pixel(2, 1.5)
    tab.fill("#search", "canal")
    expect(tab.locator("#match-count")).to_have_text("0 results · 1 feature found")
    tab.keyboard.press("Enter")
    assert pixel(3.75, 2.5) == centre


def test_a_result_of_many_features_is_found_by_each_or_the_page_says_not(tab, show, monkeypatch):
    star = sweep.intersections([[-i, -1, i, 1] for i in range(70)])
    show(star)
    tab.fill("#search", "label=69")
    assert listed(tab) == ["(0, 0)"]
    monkeypatch.setattr(payload, "MOST_FEATURES", 60)
    show(star)
    expect(tab.locator("#notes")).to_contain_text("found only by its first 50 features")


def test_a_clicked_line_lights_its_feature_and_lists_its_results(tab, show, roads, pixel, ink):
    rungs = [({"name": "Rung"}, [[x, -1], [x, 2]]) for x in (1, 3)]
    bent = {"name": "Bent"}, [[0, 0], [2, 0], [2, 1], [4, 1]]
    show(sweep.intersections(roads(bent, *rungs, ({"name": "Other"}, [[0, 1], [1.5, 1]]))))
    tab.mouse.click(*pixel(0.5, 0))
    expect(tab.locator("#chosen-name")).to_have_text("2 results of Bent")
    assert listed(tab) == ["(1, 0)", "(3, 1)"]
    assert ink(*pixel(3.5, 1), "#overlay")[3] > ink(*pixel(0.5, 1), "#overlay")[3] == 0
    tab.keyboard.press("ArrowDown")
    assert len(listed(tab)) == 2
    tab.locator(".block", has=tab.locator("h3", has_text="Rung")).get_by_role("button").click()
    assert listed(tab) == ["(1, 0)", "(1, 1)"]
    tab.get_by_role("button", name="List all").click()
    assert len(listed(tab)) == 3


def test_the_question_its_summary_and_its_warnings_are_shown(tab, rivers):
    caption = Caption("Intersections; <b>same rank</b>", "5 in all", ("3 shapes were skipped",))
    tab.set_content(html.page(replace(table_of(sweep.intersections(rivers)), caption=caption)))
    texts = tab.locator("#question, #summary, #notes li").all_inner_texts()
    assert texts == [caption.question, "6 segments · 5 in all", *caption.warnings]


def test_a_page_names_the_option_that_limits_it(tab, show, rivers):
    show(sweep.intersections(rivers, same="rank"))
    expect(tab.locator("#question")).to_contain_text("rank")


@pytest.mark.parametrize("window", WINDOWS)
def test_a_card_leaves_the_map_and_its_buttons_alone(tab, show, rivers, pixel, facts):
    show(sweep.intersections(rivers))
    corners = [pixel(x, y) for x in (0, 4) for y in (0, 3)]
    tab.mouse.click(*pixel(3, 1))
    assert chosen(facts) == (3, 1)
    assert [pixel(x, y) for x in (0, 4) for y in (0, 3)] == corners
    assert {in_sight(tab, corner) for corner in corners} == {"overlay"}
    card, stage = (tab.locator(part).bounding_box() for part in ("#details", "main"))
    assert any(
        a[start] + a[size] <= b[start] + 0.5
        for a, b in ((card, stage), (stage, card))
        for start, size in (("x", "width"), ("y", "height"))
    )
    expect(tab.locator("#details")).to_be_in_viewport(ratio=0.99)
    expect(tab.locator("#fit")).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize("window", ["narrow", "phone"])
def test_two_selected_segments_and_their_case_are_in_sight_together(tab, open_canvas, pixel):
    canvas = open_canvas("LINESTRING (0 0, 8 8)\nLINESTRING (0 8, 8 0)")
    canvas.click((2, 2), (6, 2))
    for part in "#cases [aria-current=true]", "#pair dl", "#save", "#format":
        expect(tab.locator(part)).to_be_in_viewport(ratio=0.99)
    assert {in_sight(tab, pixel(x, y)) for x in (0, 8) for y in (0, 8)} == {"overlay"}


@pytest.mark.parametrize("window", ["phone", "phone on its side"])
def test_on_a_phone_the_list_has_room_and_each_card_opens_at_its_top(tab, show, roads, facts):
    rail = {f"tag {i}": i for i in range(30)}, [[0, 0], [30, 0]]
    show(sweep.intersections(roads(rail, *(({}, [[x, -9], [x, 9]]) for x in range(1, 30)))))
    expect(tab.locator("#row-2")).to_be_in_viewport(ratio=0.99)
    tab.locator("#sidebar").evaluate("bar => bar.scrollTop = byId('list').offsetTop")
    expect(tab.locator("#row-5")).to_be_in_viewport(ratio=0.99)
    expect(tab.locator("#search")).to_be_in_viewport(ratio=0.99)
    tab.locator("#row-3").tap()
    tab.get_by_text("tag 29").scroll_into_view_if_needed()
    tab.get_by_role("button", name="Next result").tap()
    assert chosen(facts) == (5, 0)
    expect(tab.locator("#details h4")).to_be_in_viewport()
    tab.get_by_role("button", name="Close").tap()
    expect(tab.locator("#row-4")).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize("window", ["phone"])
def test_a_tap_may_slip_and_a_swipe_pans(tab, show, rivers, pixel, finger, facts):
    show(sweep.intersections(rivers))
    x, y = pixel(2, 2)
    finger((x, y), (x + 5, y), (x + 7, y + 4))
    assert (chosen(facts), pixel(2, 2)) == ((2, 2), (x, y))
    finger((x, y), (x + 20, y), (x + 40, y))
    assert pixel(2, 2) == pytest.approx((x + 40, y), abs=1)


def test_a_click_may_slip(tab, show, rivers, pixel, facts):
    show(sweep.intersections(rivers))
    x, y = pixel(2, 2)
    tab.mouse.move(x, y)
    tab.mouse.down()
    tab.mouse.move(x + 4, y + 4)
    tab.mouse.up()
    assert chosen(facts) == (2, 2)


def test_right_to_left_labels_keep_their_order_and_their_digits(tab, show, roads):
    names = "הרצל", "12", "شارع 7"
    lines = [[0, 0], [2, 2]], [[0, 2], [2, 0]], [[1, 0], [1, 2]]
    show(sweep.intersections(roads(*zip(({"name": name} for name in names), lines, strict=True))))
    lefts = tab.locator(".row").evaluate(
        """(row, words) => words.map(word => {
            const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
            while (!walker.nextNode().data.includes(word));
            const [range, at] = [new Range(), walker.currentNode.data.indexOf(word)];
            range.setStart(walker.currentNode, at);
            range.setEnd(walker.currentNode, at + word.length);
            return range.getBoundingClientRect().left;
        })""",
        ["הרצל", "12", "7", "شارع"],
    )
    assert lefts == sorted(lefts)


@pytest.mark.parametrize("by", ["its mark", "its row"])
def test_a_click_on_a_near_miss_frames_its_gap(tab, show, pixel, by):
    show(sweep.near([[0, 0, 1000, 0], [500, 1e-6, 500, 400]], 1))
    tab.mouse.click(*pixel(500, 0)) if by == "its mark" else tab.locator(".row").click()
    ends = pixel(500, 0), pixel(500, 1e-6)
    assert math.dist(*ends) > 200
    assert {in_sight(tab, end) for end in ends} == {"overlay"}


def test_stepping_keeps_its_place_after_escape_a_drag_and_a_filter(tab, show, rivers, pixel, facts):
    show(sweep.intersections(rivers))

    def step(key="ArrowDown"):
        tab.keyboard.press(key)
        return chosen(facts)

    tab.locator(".row").first.click()
    tab.keyboard.press("Escape")
    assert step() == (1, 2)
    tab.mouse.move(*pixel(1.2, 1.8))
    tab.mouse.down()
    tab.mouse.move(*pixel(1.5, 1.5))
    tab.mouse.up()
    assert step() == (2, 1)
    tab.get_by_role("button", name="4 crossings").click()
    assert step() == (3, 1)
    tab.get_by_role("button", name="4 crossings").click()
    assert step("ArrowUp") == (2, 2)
    tab.fill("#search", "danube")
    assert step() == (1, 1)
    before = pixel(1, 1)
    tab.locator("#list").press("Shift+ArrowUp")
    assert pixel(1, 1) == pytest.approx((before[0], before[1] + 80))


def test_results_at_one_point_are_reached_by_clicks_and_from_the_card(tab, show, roads, pixel):
    lines = {"a": [0, 0, 2, 2], "b": [0, 2, 2, 0], "c": [1, 0, 1, 2], "d": [0, 1, 2, 1]}
    features = [({"name": n, "level": n < "c"}, [xy[:2], xy[2:]]) for n, xy in lines.items()]
    show(sweep.intersections(roads(*features), same="level"))
    seen = []
    for _ in range(3):
        tab.mouse.click(*pixel(1, 1))
        seen.append(tab.inner_text("#details h4"))
    assert seen == ["a · b", "c · d", "a · b"]
    tab.locator("#details").get_by_role("button", name="c · d").click()
    expect(tab.locator("#details h4")).to_have_text("c · d")


def test_two_files_of_one_name_are_told_apart(tab, show, roads):
    old = roads(({}, [[0, 0], [2, 2]]), name="old/roads.geojson")
    new = roads(({}, [[0, 2], [2, 0]]), name="new/roads.geojson")
    show(sweep.intersections(old, against=new))
    expect(tab.locator("#question")).to_contain_text(" old/roads.geojson and new/roads.geojson")
    tab.locator(".row").click()
    for names in "#files li", "#details h3 small":
        expect(tab.locator(names)).to_have_text(["old/roads.geojson", "new/roads.geojson"])


def test_down_goes_to_the_first_result_at_once_and_after_hiding_a_kind(tab, show, rivers, facts):
    show(sweep.intersections(rivers))
    tab.keyboard.press("ArrowDown")
    assert chosen(facts) == (1, 1)
    tab.reload()
    tab.get_by_role("button", name="4 crossings").click()
    tab.keyboard.press("ArrowDown")
    assert chosen(facts) == (3, 1)


def test_a_faded_line_lists_and_marks_its_results(tab, show, rivers, pixel, ink):
    show(sweep.intersections(rivers))
    amber = ink(*pixel(3, 1))
    tab.fill("#search", "mures")
    tab.mouse.click(*pixel(3, 0.5))
    assert (listed(tab), ink(*pixel(3, 1))) == (["(3, 1)"], amber)
    expect(tab.locator("#match-count")).to_contain_text("2 results")
    tab.get_by_role("button", name="1 touch").click()
    expect(tab.locator("#rows")).to_have_text("Their kinds are hidden")
    tab.get_by_role("button", name="List all").click()
    assert listed(tab) == ["(1, 2)", "(2, 2)"]


def test_a_value_may_have_commas(tab, show, roads):
    names = "Washington, D.C.", "Washington", "D.C., Washington"
    rungs = [({"name": name}, [[x, -1], [x, 1]]) for x, name in enumerate(names)]
    show(sweep.intersections(roads(({"name": "Rail"}, [[-1, 0], [3, 0]]), *rungs)))
    for text, expected in {
        "name=Washington, D.C.": ["(0, 0)"],
        "rail, label=washington, d.c., name=Rail": ["(0, 0)"],
        "name=Washington, rail": ["(1, 0)"],
        '"d.c., wash"': ["(2, 0)"],
        'name="Washington, D.C."': ["(0, 0)"],
    }.items():
        tab.fill("#search", text)
        assert (text, listed(tab)) == (text, expected)


def test_a_near_miss_looks_open_even_when_it_is_chosen(tab, show, pixel, ink):
    show(sweep.near([[0, 0, 8, 0], [4, 1, 4, 8]], 2))
    tab.locator(".row").click()
    x, y = pixel(4, 0.5)
    along = {ink(x, y + step)[3] > 0 for step in range(8)}
    assert (along, ink(x, y, "#overlay")[3]) == ({True, False}, 0)


def test_a_file_name_that_fits_a_line_is_not_broken(tab, show, roads):
    name = "helsinki-main_roads.geojson"
    first = roads(({"name": "Mannerheimintie"}, [[0, 0], [2, 2]]), name=name)
    show(sweep.intersections(first, against=roads(({}, [[0, 2], [2, 0]]))))
    tab.locator(".row").click()
    for part in "#question .name", "#details h3 small":
        assert tab.locator(part, has_text=name).bounding_box()["height"] < 25
