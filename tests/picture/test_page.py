"""The HTML page, opened from a file: address."""

import io
import math
import re
from xml.etree import ElementTree

import numpy as np
import pytest

import sweep
from sweep.picture import html, payload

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
    show(sweep.intersections(town), keep="name,ref,lit")
    assert ink(*pixel(2 / 3, 2 / 3)) == CROSSING_RED
    tab.mouse.click(*pixel(2 / 3, 2 / 3))
    rounded = "0.6666666666666666"
    assert facts("#facts") == [
        {"x": rounded, "exact x": "2/3", "y": rounded, "exact y": "2/3", "segments": "0, 1"},
        {"name": "Rise", "ref": "1152921504606846977"},
        {"name": "Fall", "lit": "true"},
    ]
    expect(tab.locator(".row[aria-selected=true]")).to_contain_text("Rise · Fall")


@pytest.mark.release
def test_a_click_on_a_line_shows_its_feature(tab, show, town, pixel, facts):
    show(sweep.intersections(town), keep="name")
    tab.mouse.click(*pixel(3.5, 2.5))
    assert facts("#facts") == [
        {"from": "(3, 3)", "to": "(4, 2)", "segment": "2"},
        {"name": "Spur"},
    ]
    tab.keyboard.press("Escape")
    expect(tab.locator("#details")).to_be_hidden()


@pytest.mark.release
def test_the_filter_hides_a_kind_in_the_list_and_on_the_map(tab, show, town, pixel, ink):
    show(sweep.intersections(town))
    expect(tab.locator("#kinds button")).to_have_text(["1 crossing", "1 touch"])
    tab.get_by_role("button", name="1 crossing").click()
    expect(tab.locator(".row .place")).to_have_text(["touch (3, 3)"])
    assert ink(*pixel(2 / 3, 2 / 3)) != CROSSING_RED


@pytest.mark.release
def test_a_row_goes_to_its_place_and_arrow_keys_step_on(tab, show, town, pixel, ink, middle):
    show(sweep.intersections(town))
    tab.locator(".row").first.click()
    assert pixel(2 / 3, 2 / 3) == pytest.approx(middle(), abs=1e-6)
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
    expect(tab.locator("#scale")).to_have_text("0.2°")
    assert ink(x + 100, y - 50) == CROSSING_RED


@pytest.mark.release
def test_lines_survive_a_zoom_of_ten_billion(tab, show, ink, middle):
    show(sweep.intersections([[-1, -1, 1, 1], [-1, 1, 1, -1]]))
    tab.evaluate("camera.zoom(1e10)")
    assert ink(*middle(100, 100))[3] > 200
    assert ink(*middle(100, 0))[3] == 0


@pytest.mark.parametrize(("scale", "shift"), [(1, 1e9), (1e-310, 0), (4e307, 0)])
@pytest.mark.release
def test_any_scale_is_drawn_with_y_up(show, scale, shift, ink, middle):
    show(sweep.intersections(np.array([[-4, 2, 4, 2], [0, -4, 0, 4]]) * scale + shift))
    # 8 units fill 85% of the map's 766 pixels, so 2 units above the middle is 163 pixels.
    assert ink(*middle(0, -163)) == CROSSING_RED


@pytest.mark.release
def test_a_drawing_has_y_down(show, tmp_path, ink, middle):
    (tmp_path / "plus.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg"><path d="M0 6H8M4 0V8" stroke="red"/></svg>'
    )
    show(sweep.intersections(sweep.read(tmp_path / "plus.svg")))
    assert ink(*middle(0, 163)) == CROSSING_RED


def test_labels_and_attributes_stay_text(tab, show, roads, facts):
    lines = [[0, 0], [2, 2]], [[0, 2], [2, 0]]
    properties = {"name": MARKUP, MARKUP: "&amp;"}
    show(sweep.intersections(roads(*((properties, line) for line in lines))), keep=list(properties))
    tab.locator(".row").click()
    assert facts("#facts")[1] == properties
    expect(tab.locator(".row")).to_contain_text(MARKUP)
    assert (tab.locator("img").count(), tab.title()) == (0, "roads.geojson · sweep")


def test_the_other_queries_have_pages(tab, show, facts):
    walls, stub = [[0, 0, 8, 0], [0, 3, 8, 3]], [[4, 0.5, 4, 8]]
    for result, caption, expected in [
        (sweep.hit(walls, stub), "1 contact", {"y": "3", "t": "1/3", "distance": "2.5 units"}),
        (
            sweep.near(walls + stub, 1),
            "1 near miss",
            {"exact y": "1/2", "y2": "0", "gap": "0.5 units"},
        ),
        (sweep.split(walls + stub), "5 pieces", {"x": "0", "x2": "8"}),
    ]:
        show(result)
        expect(tab.locator("#kinds button")).to_have_text([caption])
        tab.locator(".row").first.click()
        assert facts("#facts")[0].items() >= expected.items()


@pytest.mark.release
def test_a_long_list_is_all_there_but_only_in_part_in_the_document(tab, show):
    show(sweep.intersections([r for i in range(60) for r in ([i, -1, i, 60], [-1, i, 60, i])]))
    tab.locator("#list").press("End")
    expect(tab.locator(".row .place").last).to_have_text("crossing (59, 59)")
    assert tab.locator(".row").count() < 40
    expect(tab.locator("#notes")).to_be_hidden()


def test_a_sample_keeps_the_rare_kinds_and_spreads_over_the_map(tab, show, monkeypatch):
    monkeypatch.setattr(payload, "MOST_ROWS", 11)
    rungs = [[i, -1, i, 1] for i in range(100)]
    show(sweep.intersections([[-1, 0, 101, 0], *rungs, [100, 0, 100, 1]]))
    expect(tab.locator("#notes")).to_contain_text("a sample: 11 of 101 results")
    expect(tab.locator("#kinds button")).to_have_text(["100 crossings", "1 touch"])
    *crossings, touch = tab.locator(".row .place").all_inner_texts()
    assert touch == "touch (100, 0)"
    assert {int(text.split("(")[1].split(",")[0]) // 20 for text in crossings} == {0, 1, 2, 3, 4}


@pytest.mark.release
def test_a_point_on_many_segments_says_how_many_it_does_not_list(tab, show):
    show(sweep.intersections([[-i, -1, i, 1] for i in range(70)]))
    tab.fill("#search", "label=69")
    tab.locator(".row").click()
    expect(tab.locator("#details")).to_contain_text("48, 49 and 20 more")


def test_a_page_names_its_question_and_says_when_nothing_answers_it(tab, show, town):
    show(sweep.intersections(town, same="name"))
    expect(tab.locator("#question")).to_contain_text("name")
    expect(tab.locator("#list")).to_have_text("No intersections")


def test_a_page_holds_the_labels_and_the_kept_attributes_and_no_others(command, scratch):
    rows = "name,owner,lanes,x1,y1,x2,y2\nMain,Jones,four,0,0,4,4\nHigh,Smith,two,0,4,4,0\n"
    (scratch / "a.csv").write_text(rows)

    def held(*arguments):
        assert command(*arguments, "a.csv", "-o", "a.html").returncode == 0
        data = (scratch / "a.html").read_text("utf-8").split('type="application/json">')[1]
        return [
            word
            for word in ("Main", "lanes", "four", "owner", "Jones")
            if word in data.split("</")[0]
        ]

    for query in ["find"], ["find", "--by-pair"], ["split"]:
        assert held(*query) == ["Main"]
        assert held(*query, "--keep", "LANES") == ["Main", "lanes", "four"]
        assert held(*query, "--keep-all") == ["Main", "lanes", "four", "owner", "Jones"]


@pytest.mark.parametrize(
    ("arguments", "row", "times"),
    [
        ("find --by-pair data/boats.csv data/gate.wkt", 1, []),
        ("find --by-pair data/boats.csv data/gate.wkt --keep time", 1, ["09:39"]),
        ("find data/boats.csv data/gate.wkt --keep time", 1, ["09:39"]),
        ("hit data/gate.wkt data/boats.csv --keep time", 0, ["08:14"]),
    ],
)
def test_a_varying_value_shows_at_its_point_or_not_at_all(
    tab, command, scratch, arguments, row, times
):
    assert command(*arguments.split(), "-o", "b.html").returncode == 0
    tab.goto((scratch / "b.html").as_uri())
    tab.locator(".row", has_text="Tern").nth(row).click()
    assert re.findall(r"01[T ](\d\d:\d\d)", tab.inner_text("#details")) == times
    tab.fill("#search", "08:00")
    assert listed(tab) == []


@pytest.mark.release
def test_a_search_of_a_large_grid_finds_every_crossing_of_a_line(tab, show):
    show(sweep.intersections([r for i in range(600) for r in ([i, -1, i, 600], [-1, i, 600, i])]))
    tab.fill("#search", "label=700")
    expect(tab.locator("#match-count")).to_have_text("600 results · 1 feature found")
    tab.fill("#search", "label=700, label=701")
    tab.locator(".row").click()
    expect(tab.locator("#details")).to_contain_text("Coordinates are rounded")


@pytest.mark.parametrize(("budget", "size"), [("MOST_ROWS", 4), ("MOST_RESULT_BYTES", 120)])
def test_every_count_of_a_sample_says_so(tab, show, monkeypatch, pixel, budget, size):
    monkeypatch.setattr(payload, budget, size)
    show(sweep.intersections([[-1, 0, 10, 0], *([i, -1, i, 1] for i in range(10))]))
    places = listed(tab)
    count, missing = len(places), next(i for i in range(10) if f"({i}, 0)" not in places)
    tab.fill("#search", "label=0")
    expect(tab.locator("#match-count")).to_contain_text(f"{count} results in the sample")
    expect(tab.locator("#kinds")).to_have_text(f"{count} in the sample of 10 crossings")
    tab.fill("#search", f"label={missing + 1}")
    expect(tab.locator("#list")).to_have_text("No intersections in the sample match")
    tab.mouse.click(*pixel(-0.5, 0))
    expect(tab.locator("#chosen-name")).to_contain_text(f"{count} results in the sample")


def test_the_page_says_what_it_leaves_out_of_the_input(tab, show, town, monkeypatch):
    monkeypatch.setattr(payload, "MOST_SEGMENTS", 2)
    show(sweep.intersections(town))
    expect(tab.locator("#notes li")).to_have_text("Only the first 2 of 3 segments are drawn.")
    tab.fill("#search", "spur")
    expect(tab.locator("#match-count")).to_have_text("1 result · 1 feature found")


def test_a_page_that_no_browser_could_open_is_refused(town, tmp_path, monkeypatch):
    monkeypatch.setattr(html, "MOST_CHARACTERS", 100)
    with pytest.raises(sweep.InputError, match="a page holds 100 characters"):
        sweep.write(sweep.intersections(town), tmp_path / "town.html")
    assert not (tmp_path / "town.html").exists()


def test_a_search_sees_the_columns_of_a_card_and_letters_with_strokes(tab, show, roads):
    lines = {
        "Rail": [[0, 0], [8, 0]],
        "Łódź": [[1, -1], [1, 1]],
        "Ærø Straße": [[3, 1], [3, -1]],
        "Đakovo": [[5, 0], [5, 1]],
    }
    show(sweep.intersections_by_pair(roads(*(({"name": n}, line) for n, line in lines.items()))))
    for text, expected in {
        "lodz": ["(1, 0)"],
        "aero strasse": ["(3, 0)"],
        "dakovo": ["(5, 0)"],
        "direction=left": ["(1, 0)"],
        "right, rail": ["(3, 0)"],
        "b_segment=2": ["(3, 0)"],
        "kind=touch": ["(5, 0)"],
        "x=3": ["(3, 0)"],
    }.items():
        tab.fill("#search", text)
        assert (text, listed(tab)) == (text, expected)


@pytest.mark.parametrize(
    ("crs", "unit"), [("EPSG:3067", "m"), ("EPSG:2263", "US ft"), ("EPSG:4326", "m")]
)
def test_areas_and_lengths_have_their_unit(tab, show, facts, crs, unit):
    pytest.importorskip("pyproj")
    parcels = sweep.read(io.StringIO(PARCELS), format="wkt", assume_crs=crs)
    for result, kind, column, ending in [
        (sweep.check_polygons(parcels, all=True), "area overlap", "area", f" {unit}²"),
        (sweep.intersections_by_pair(parcels), "crossing", "a_along", f" {unit}"),
    ]:
        show(result)
        tab.locator(".row", has_text=kind).first.click()
        assert float(facts("#facts")[0][column].removesuffix(ending)) > 0


def test_a_gap_that_was_asked_for_in_metres_is_given_in_metres(tab, show, roads, facts):
    pytest.importorskip("pyproj")
    show(sweep.near(roads(({}, [[0, 0], [1, 0]]), ({}, [[0.5, 0.00001], [0.5, 1]])), "2m"))
    tab.locator(".row").click()
    assert float(facts("#facts")[0]["gap"].removesuffix(" m")) == pytest.approx(1.106, abs=0.001)


def test_each_part_of_an_overlap_can_be_seen(tab, show, pixel, ink, facts):
    # The arms of a wide U reach into a long bar, by 1 and by 2.
    shapes = """POLYGON ((0 0, 9000 0, 9000 50, 0 50, 0 0))
    POLYGON ((1 1, 1 -20, 8992 -20, 8992 2, 8990 2, 8990 -10, 2 -10, 2 1, 1 1))"""
    show(sweep.check_polygons(sweep.read(io.StringIO(shapes), format="wkt"), all=True))

    def in_view():
        squares = [[(1.1, 0.1), (1.9, 0.9)], [(8990.1, 0.1), (8991.9, 1.9)]]
        corners = [[pixel(*corner) for corner in square] for square in squares]
        return [math.dist(*own) > 100 and all(ink(*at)[3] > 0 for at in own) for own in corners]

    tab.locator(".row", has_text="area overlap").click()
    assert in_view() == [False, True]
    assert chosen(facts) == (1, 0)
    tab.get_by_role("button", name="Part 1").click()
    assert in_view() == [True, False]


# ---- Finding things, in windows of every size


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
    show(sweep.intersections(rivers), keep="de,rank")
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


@pytest.mark.release
def test_a_search_shows_a_feature_that_is_in_no_result(tab, show, rivers, pixel):
    show(sweep.intersections(rivers))
    centre = pixel(2, 1.5)
    tab.fill("#search", "canal")
    expect(tab.locator("#match-count")).to_have_text("0 results · 1 feature found")
    tab.keyboard.press("Enter")
    assert pixel(3.75, 2.5) == centre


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


@pytest.mark.parametrize("window", ["narrow", "phone", "phone on its side"])
@pytest.mark.release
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
@pytest.mark.release
def test_two_selected_segments_and_their_case_are_in_sight_together(tab, open_canvas, pixel):
    canvas = open_canvas("LINESTRING (0 0, 8 8)\nLINESTRING (0 8, 8 0)")
    canvas.click((2, 2), (6, 2))
    for part in "#cases [aria-current=true]", "#pair dl", "#save", "#format":
        expect(tab.locator(part)).to_be_in_viewport(ratio=0.99)
    assert {in_sight(tab, pixel(x, y)) for x in (0, 8) for y in (0, 8)} == {"overlay"}


@pytest.mark.parametrize("window", ["phone", "phone on its side"])
@pytest.mark.release
def test_on_a_phone_the_list_has_room_and_each_card_opens_at_its_top(tab, show, roads, facts):
    rail = {f"tag {i}": i for i in range(30)}, [[0, 0], [30, 0]]
    show(
        sweep.intersections(roads(rail, *(({}, [[x, -9], [x, 9]]) for x in range(1, 30)))),
        keep=list(rail[0]),
    )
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
@pytest.mark.release
def test_a_tap_may_slip_and_a_swipe_pans(tab, show, rivers, pixel, finger, facts):
    show(sweep.intersections(rivers))
    x, y = pixel(2, 2)
    finger((x, y), (x + 5, y), (x + 7, y + 4))
    assert (chosen(facts), pixel(2, 2)) == ((2, 2), (x, y))
    finger((x, y), (x + 20, y), (x + 40, y))
    assert pixel(2, 2) == pytest.approx((x + 40, y), abs=1)


@pytest.mark.release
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
@pytest.mark.release
def test_a_click_on_a_near_miss_frames_its_gap(tab, show, pixel, by):
    show(sweep.near([[0, 0, 1000, 0], [500, 1e-6, 500, 400]], 1))
    tab.mouse.click(*pixel(500, 0)) if by == "its mark" else tab.locator(".row").click()
    ends = pixel(500, 0), pixel(500, 1e-6)
    assert math.dist(*ends) > 200
    assert {in_sight(tab, end) for end in ends} == {"overlay"}


@pytest.mark.release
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


@pytest.mark.release
def test_results_at_one_point_are_reached_by_clicks(tab, show, roads, pixel):
    lines = {"a": [0, 0, 2, 2], "b": [0, 2, 2, 0], "c": [1, 0, 1, 2], "d": [0, 1, 2, 1]}
    features = [({"name": n, "level": n < "c"}, [xy[:2], xy[2:]]) for n, xy in lines.items()]
    show(sweep.intersections(roads(*features), same="level"))
    seen = []
    for _ in range(7):
        tab.mouse.click(*pixel(1, 1))
        seen.append(tab.locator("#details :is(h3, h4)").first.inner_text())
    assert (seen[:2], sorted(seen[2:6]), seen[6]) == (["a · b", "c · d"], [*"abcd"], "a · b")


@pytest.mark.release
def test_two_files_of_one_name_are_told_apart(tab, show, roads):
    old = roads(({}, [[0, 0], [2, 2]]), name="old/roads.geojson")
    new = roads(({}, [[0, 2], [2, 0]]), name="new/roads.geojson")
    show(sweep.intersections(old, against=new))
    expect(tab.locator("#question")).to_contain_text(" old/roads.geojson and new/roads.geojson")
    tab.locator(".row").click()
    for names in "#files li", "#details small":
        expect(tab.locator(names)).to_have_text(["old/roads.geojson", "new/roads.geojson"])


@pytest.mark.release
def test_a_faded_line_lists_and_marks_its_results(tab, show, rivers, pixel, ink):
    show(sweep.intersections(rivers))
    amber = ink(*pixel(3, 1))
    tab.fill("#search", "mures")
    tab.mouse.click(*pixel(3, 0.5))
    assert (listed(tab), ink(*pixel(3, 1))) == (["(3, 1)"], amber)
    expect(tab.locator("#match-count")).to_contain_text("2 results")
    tab.get_by_role("button", name="1 touch").click()
    expect(tab.locator("#list")).to_have_text("No intersections match, but kinds are hidden")
    tab.get_by_role("button", name="List all").click()
    assert listed(tab) == ["(1, 2)", "(2, 2)"]


@pytest.mark.release
def test_a_value_may_have_commas(tab, show, roads):
    names = "Washington, D.C.", "Washington", "D.C., Washington"
    rungs = [({"name": name}, [[x, -1], [x, 1]]) for x, name in enumerate(names)]
    show(sweep.intersections(roads(({"name": "Rail"}, [[-1, 0], [3, 0]]), *rungs)), keep="name")
    for text, expected in {
        "name=Washington, D.C.": ["(0, 0)"],
        "rail, label=washington, d.c., name=Rail": ["(0, 0)"],
        "name=Washington, rail": ["(1, 0)"],
        '"d.c., wash"': ["(2, 0)"],
        'name="Washington, D.C."': ["(0, 0)"],
    }.items():
        tab.fill("#search", text)
        assert (text, listed(tab)) == (text, expected)


@pytest.mark.release
def test_a_near_miss_looks_open_even_when_it_is_chosen(tab, show, pixel, ink):
    show(sweep.near([[0, 0, 8, 0], [4, 1, 4, 8]], 2))
    tab.locator(".row").click()
    x, y = pixel(4, 0.5)
    along = {ink(x, y + step)[3] > 0 for step in range(8)}
    assert (along, ink(x, y, "#overlay")[3]) == ({True, False}, 0)


# ---- The marks of other queries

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
    filled = {(2, 4): True, (4, 4): False, (9, 9): True, (11, 11): False}
    assert {point: ink(*pixel(*point))[3] > 0 for point in filled} == filled
    tab.mouse.click(*pixel(2, 4))
    assert (tab.text_content("#subject"), facts("#facts")[0]["area"]) == ("gap", "32 units²")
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
    }.items():
        # In tenths of a pixel: 18 units fill 840 pixels, inside a margin of 30.
        assert tab.evaluate(fills, [300 + x * 8400 / 18, 300 + (12 - y) * 8400 / 18]) == expected


@pytest.mark.release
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
