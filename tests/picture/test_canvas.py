"""Drawing, dragging and keeping on the canvas."""

import base64
import io
import json
import math
import struct

import pytest

import sweep

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect


def test_intersections_follow_drawing_dragging_deleting_and_undoing(tab, open_canvas):
    canvas = open_canvas()
    expect(tab.locator("#welcome")).to_be_visible()
    canvas.click((-4.2, 0.1), (3.9, -0.2), (0, -3), (0, 3))
    canvas.lists("crossing (0, 0)")
    expect(tab.locator("#welcome")).to_be_hidden()
    canvas.drag((0, 3), (2, 0), drop=False)
    canvas.lists("touch (2, 0)")
    tab.mouse.up()
    tab.keyboard.press("Delete")
    canvas.lists()
    assert canvas.saved() == ["LINESTRING (-4 0, 4 0)"]
    canvas.press("Undo")
    canvas.lists("touch (2, 0)")
    tab.keyboard.press("Control+z")
    canvas.lists("crossing (0, 0)")
    canvas.press("Redo")
    assert canvas.saved() == ["LINESTRING (-4 0, 4 0)", "LINESTRING (0 -3, 2 0)"]


def test_a_mark_lies_on_top_of_the_two_selected_segments(open_canvas, pixel, ink):
    canvas = open_canvas()
    canvas.click((-4, 0), (4, 0), (0, -3), (0, 3))
    canvas.lists("crossing (0, 0)")
    assert ink(*pixel(0, 0)) == [220, 47, 69, 255]
    assert ink(*pixel(0, 0), "#overlay")[3] < 128


def test_each_of_the_five_cases_can_be_made_by_hand(tab, open_canvas, facts):
    canvas = open_canvas()
    canvas.click((-6, 0), (-2, 0), (-5, 1), (-5, -2))
    start, end = (-5, 1), (-5, -2)
    for new_start, new_end, case, expected in [
        (start, end, "Intersecting", {"t": "1/4 = 0.25", "u": "1/3 ≈ 0.3333", "shared": "(-5, 0)"}),
        ((0, 4), (0, 2), "Non-intersecting", {"t": "3/2 = 1.5", "u": "2", "shared": "nothing"}),
        ((0, 4), (2, 4), "Parallel", {"shared": "nothing"}),
        ((0, 0), (2, 0), "Collinear disjoint", {"shared": "nothing"}),
        ((-4, 0), (2, 0), "Collinear overlapping", {"shared": "(-4, 0) to (-2, 0)"}),
    ]:
        for old, new in ((start, new_start), (end, new_end)):
            if old != new:
                canvas.drag(old, new)
        start, end = new_start, new_end
        expect(tab.locator("#cases [aria-current=true] b")).to_have_text(case)
        expect(tab.locator("#pair dd")).to_have_text(list(expected.values()))
        assert facts("#pair") == [expected]


@pytest.mark.release
def test_the_grid_gives_exact_decimals_and_can_be_switched_off(open_canvas):
    canvas = open_canvas("LINESTRING (0 0, 0.3 0.9)")
    canvas.press("Draw")
    canvas.click((0.1, 0.3), (-0.15, 0.35))
    canvas.lists("touch (0.1, 0.3)")
    canvas.press("Snap")
    canvas.click((-0.21, 0.61), (-0.31, 0.71))
    _, snapped, free = canvas.saved()
    assert snapped == "LINESTRING (0.1 0.3, -0.15 0.35)"
    drawn = sweep.read(io.StringIO(free), format="wkt").coordinates[0]
    assert drawn == pytest.approx([-0.21, 0.61, -0.31, 0.71], abs=0.002)


@pytest.mark.release
def test_joints_stay_joints(open_canvas):
    canvas = open_canvas("POLYGON ((0 0, 6 0, 6 6, 0 6, 0 0))\nLINESTRING (1 3, 2 3, 3 3, 4 3)")
    canvas.click((3, 6), (3.5, 3))
    canvas.drag((0, 0), (-0.5, 1))
    canvas.drag((2, 3), (2, 4))
    canvas.lists()
    assert canvas.saved() == [
        "POLYGON ((-0.5 1, 6 0, 6 6, 0 6, -0.5 1))",
        "LINESTRING (1 3, 2 4, 3 3, 4 3)",
    ]
    for middle in ((6, 2), (2.5, 3.5)):
        canvas.click(middle)
        canvas.press("Delete")
    canvas.lists()
    assert canvas.saved() == [
        "LINESTRING (6 6, 0 6, -0.5 1, 6 0)",
        "MULTILINESTRING ((1 3, 2 4), (3 3, 4 3))",
    ]


@pytest.mark.release
def test_an_edited_map_keeps_its_labels_and_attributes(tab, open_canvas, facts):
    canvas = open_canvas("name,lanes,x1,y1,x2,y2\nGone,1,0,6,6,6\nMain,4,0,0,6,0\n", "csv")
    canvas.click((3, 6))
    canvas.press("Delete")
    canvas.click((3, 0))
    canvas.drag((6, 0), (6, 3))
    canvas.press("Draw")
    canvas.click((2, 0), (2, 4))
    canvas.lists("crossing (2, 1)")
    tab.locator(".row").click()
    expect(tab.locator("#details h3")).to_contain_text(["Main", "drawn 1"])
    assert facts("#facts")[1] == {"name": "Main", "lanes": "4"}


@pytest.mark.release
def test_both_of_two_equal_segments_can_be_selected(tab, open_canvas):
    canvas = open_canvas("LINESTRING (0 0, 4 4)\nLINESTRING (0 0, 4 4)")
    canvas.lists("overlap (0, 0)")
    canvas.click((2, 2), (2, 2))
    expect(tab.locator("#cases [aria-current=true] b")).to_have_text("Collinear overlapping")


def test_the_page_has_no_answer_without_the_engine(tab, open_canvas):
    canvas = open_canvas()
    canvas.lists()
    tab.route("**/*", lambda route: route.abort())
    canvas.click((-4, 0), (4, 0), (0, -3), (0, 3))
    expect(tab.locator("#status")).to_contain_text("sweep view has stopped")
    canvas.lists()
    expect(tab.locator("#pair")).to_be_hidden()
    assert len(canvas.saved()) == 2


@pytest.mark.release
def test_too_large_an_answer_is_explained(tab, open_canvas, monkeypatch):
    monkeypatch.setattr("sweep.canvas.MOST_LISTED", 3)
    open_canvas("MULTILINESTRING ((0 1, 3 1), (1 0, 1 2), (2 0, 2 2))")
    expect(tab.locator("#status")).to_contain_text("more than 3 segments")


CROSS = "LINESTRING (0 2, 8 2)\nLINESTRING (4 0, 4 4, 4 8)"


@pytest.mark.release
def test_a_point_has_its_row_and_column_only_inside_a_maze(tab, open_canvas, facts):
    canvas = open_canvas("+---+---+\n|   |   |\n+---+---+\n", "maze")
    tab.locator(".row", has_text="touch (1, 0)").click()
    assert facts("#facts")[0].items() >= {"row": "3", "column": "5"}.items()
    for key in "f-":
        tab.keyboard.press(key)
    canvas.press("Draw")
    canvas.click((-1, 0), (-1, 1), (-1.2, 0.4), (-0.6, 0.4))
    tab.locator(".row", has_text="crossing").click()
    assert facts("#facts")[0].keys() & {"x", "row", "column"} == {"x"}


@pytest.mark.release
def test_a_drag_pans_unless_it_starts_on_a_selected_feature(open_canvas, pixel):
    canvas = open_canvas(CROSS)
    for selected in [], [(1, 2)]:
        canvas.click(*selected)
        target = pixel(4.5, 4)
        canvas.drag((4, 4), (4.5, 4))
        assert pixel(4, 4) == pytest.approx(target, abs=1)
    assert canvas.saved() == CROSS.splitlines()
    canvas.click((4, 1))
    canvas.drag((4, 8), (3, 7))
    assert canvas.saved()[1] == "LINESTRING (4 0, 4 4, 3 7)"


@pytest.mark.release
def test_the_readout_follows_a_drag_and_escape_cancels_it(tab, open_canvas):
    canvas = open_canvas(CROSS)
    canvas.click((1, 2))
    canvas.drag((8, 2), (2, 3), drop=False)
    expect(tab.locator("#position")).to_have_text("(2, 3)")
    canvas.lists()
    tab.keyboard.press("Escape")
    tab.mouse.move(*canvas.pixel(1, 5))
    tab.mouse.up()
    canvas.lists("crossing (4, 2)")
    expect(tab.locator("#undo")).to_be_disabled()
    assert canvas.saved() == CROSS.splitlines()


@pytest.mark.release
def test_undo_after_a_first_click_takes_back_only_that_click(open_canvas):
    canvas = open_canvas()
    canvas.click((0, 0), (2, 2), (5, 5))
    canvas.press("Undo")
    canvas.click((0, 3), (2, 3))
    assert canvas.saved() == ["LINESTRING (0 0, 2 2)", "LINESTRING (0 3, 2 3)"]


@pytest.mark.release
def test_a_point_on_a_line_can_be_selected_and_moved(tab, open_canvas):
    canvas = open_canvas("LINESTRING (0 0, 8 0)\nPOINT (4 0)")
    canvas.lists("touch (4, 0)")
    canvas.click((1, 0), (4, 0))
    expect(tab.locator("#cases [aria-current=true] b")).to_have_text("Collinear overlapping")
    canvas.drag((4, 0), (4, 2))
    expect(tab.locator("#cases [aria-current=true] b")).to_have_text("Parallel")
    assert canvas.saved()[1] == "POINT (4 2)"


@pytest.mark.release
def test_a_second_click_on_a_mark_selects_a_line_under_it(tab, open_canvas):
    canvas = open_canvas(CROSS)
    canvas.lists("crossing (4, 2)")
    for subject in "crossing", "segment":
        canvas.click((4, 2))
        expect(tab.locator("#subject")).to_have_text(subject)


@pytest.mark.release
def test_an_answer_that_is_out_of_date_is_marked_until_the_next_comes(tab, open_canvas):
    canvas = open_canvas(CROSS)
    canvas.click((1, 2), (4, 1))
    expect(tab.locator("#cases [aria-current=true] b")).to_have_text("Intersecting")
    stalled = []
    tab.route("**/*", lambda route: stalled.append(route))
    canvas.drag((8, 2), (2, 2))
    expect(tab.locator("#status")).to_contain_text("Waiting for sweep view")
    for old in "#kinds", "#list", "#pair", "#map":
        expect(tab.locator(old)).to_have_css("opacity", "0.35")
    tab.unroute("**/*")
    canvas.lists()
    expect(tab.locator("#cases [aria-current=true] b")).to_have_text("Non-intersecting")
    expect(tab.locator("#status")).to_be_hidden()
    expect(tab.locator("#pair")).to_have_css("opacity", "1")


def test_kept_work_never_lands_on_another_input(tab, open_canvas, start_server):
    canvas = open_canvas()
    canvas.click((0, 0), (2, 2))
    canvas.server.page = start_server(sweep.Segments.from_lines([[(5, 5), (6, 7)]])).page
    tab.reload()
    assert canvas.saved() == ["LINESTRING (5 5, 6 7)"]


@pytest.mark.release
def test_a_browser_that_will_not_keep_the_work_is_reported(tab, open_canvas):
    canvas = open_canvas()
    tab.evaluate("void (Storage.prototype.setItem = () => { throw new Error('full'); })")
    canvas.click((0, 0), (2, 2))
    expect(tab.locator("#status")).to_contain_text("cannot keep the drawing")


@pytest.mark.parametrize("window", ["phone"])
@pytest.mark.release
def test_a_finger_draws_and_drags(open_canvas, finger, pixel):
    canvas = open_canvas()
    for point in (-3, 0), (3, 0), (0, -2), (0, 2):
        x, y = pixel(*point)
        finger((x, y), (x + 4, y + 3))
    finger(pixel(0, 2), pixel(1, 2), pixel(2, 2))
    finger(pixel(2, 2), pixel(1, 1), pixel(-2, 2), end="touchCancel")
    assert canvas.saved() == ["LINESTRING (-3 0, 3 0)", "LINESTRING (0 -2, 2 2)"]


# ---- Handles, snapping, walls and attributes


@pytest.mark.parametrize(
    ("line", "numbers", "kind"),
    [
        ("0 0.1, 9.7 3.3", "decimal", "touch"),
        ("0 0.125, 9.75 3.25", "binary", "touch"),
        ("0 0.1, 9.7 3.3", "binary", "endpoint"),
        ("0.1234567890123457 0.1, 9.7 3.3000000000000003", "decimal", "endpoint"),
    ],
)
@pytest.mark.release
def test_an_end_snaps_exactly_onto_a_slanted_line(tab, open_canvas, line, numbers, kind):
    canvas = open_canvas(f"LINESTRING ({line})\nLINESTRING (4 6, 4 2)", numbers=numbers)
    canvas.click((4, 4))
    canvas.drag((4, 2), (4.1, 1.47))
    canvas.press("Draw")
    canvas.click((7.1, 2.45), (7, 5))
    saved = sweep.read(io.StringIO("\n".join(canvas.saved())), format="wkt")
    found = sweep.intersections(saved, numbers=numbers)
    assert [hit.kind for hit in found] == [kind, kind]
    assert [hit.point[0] for hit in found] == pytest.approx([4.1, 7.1], abs=0.05)
    # The line is changed only where no float lies on it, and then the page says so.
    assert len(saved) == (3 if kind == "touch" else 5)
    canvas.click((2.1, 0.79), (2, 5))
    assert ("gained a vertex" in tab.text_content("#status")) == (kind == "endpoint")


def test_handles_are_only_where_they_can_be_told_apart(tab, open_canvas, pixel, ink):
    island = [(math.cos(i / 8), math.sin(i / 8)) for i in range(50)]
    canvas = open_canvas(sweep.Segments.from_lines([island, [(-20, -9), (20, -9)]]))
    canvas.click(island[0])
    x, y = island[20]
    target = pixel(x + 3, y)
    canvas.drag((x, y), (x + 3, y))
    assert pixel(x, y) == pytest.approx(target, abs=1)
    expect(tab.locator("#undo")).to_be_disabled()
    tab.evaluate("([x, y]) => camera.jump({ x, y, unit: 0.004 })", [x, y])
    assert ink(*pixel(x, y), "#overlay")[3] == 255
    canvas.drag((x, y), (x + 0.3, y))
    expect(tab.locator("#undo")).to_be_enabled()


def meetings(lines):
    found = sweep.intersections(sweep.read(io.StringIO("\n".join(lines)), format="wkt"))
    return [hit.kind for hit in found]


def test_a_line_gains_only_the_vertices_that_its_junctions_need(open_canvas):
    # The last line touches the first exactly, at its middle, with no vertex there.
    lines = ["LINESTRING (0.12345678901234 0.1, 10.1 3.30000000000002)"]
    lines.append("LINESTRING (5.11172839450617 1.70000000000001, 5 6)")
    assert meetings(lines) == ["touch"]
    canvas = open_canvas("\n".join(lines))
    canvas.press("Draw")
    canvas.click((2.1, 0.73), (2, 5), (7.6, 2.5), (8, 5))
    saved = canvas.saved()
    assert (meetings(saved), saved[0].count(",")) == (["endpoint"] * 3, 4)
    start = tuple(map(float, saved[3].partition("(")[2].partition(",")[0].split()))
    canvas.drag(start, (8.8, 2.88))
    moved = canvas.saved()
    assert (meetings(moved), moved[0].count(",")) == (["endpoint"] * 3, 4)
    assert moved[3] != saved[3]
    canvas.press("Delete")
    saved = canvas.saved()
    assert (meetings(saved), saved[0].count(",")) == (["endpoint"] * 2, 3)
    canvas.press("Select")
    canvas.click((2, 4))
    canvas.press("Delete")
    assert canvas.saved() == lines


def test_neighbours_along_a_line_gain_its_junction_too_with_their_own_height(open_canvas):
    ends = "0.12345678901234 0.1", "10.1 3.30000000000002"
    line = "LINESTRING Z ({} 0, {} 100)"
    canvas = open_canvas(line.format(*ends) + "\n" + line.format(*ends[::-1]))
    canvas.press("Draw")
    canvas.click((2.6, 0.9), (2, 3))
    saved = canvas.saved()
    assert "crossing" not in meetings(saved) and meetings(saved).count("overlap") == 2
    heights = [float(line.split(",")[1].split()[2]) for line in saved[:2]]
    assert heights == pytest.approx([25, 75], abs=0.5)


def test_a_triangle_keeps_its_three_corners(tab, open_canvas):
    triangle, square = "POLYGON ((0 0, 4 0, 0 4, 0 0))", "POLYGON ((6 0, 9 0, 9 4, 6 4, 6 0))"
    canvas = open_canvas(f"{triangle}\n{square}")
    canvas.click((2, 0), (8, 0))
    for start, end in ((4, 0), (0, 4)), ((0, 0), (4, 0)), ((6, 0), (9, 4)):
        canvas.drag(start, end)
        expect(tab.locator("#status")).to_contain_text("another corner of its ring")
    assert canvas.saved() == [triangle, square]


def test_delete_takes_one_cell_of_a_maze_wall_and_shift_the_whole(tab, open_canvas):
    canvas = open_canvas(
        "+---+---+---+\n|           |\n+   +   +   +\n|           |\n+---+---+---+\n", "maze"
    )
    for place, key in ((1.4, 2), "Delete"), ((0, 1.5), "Delete"), ((2.5, 0), "Shift+Delete"):
        canvas.click(place)
        tab.keyboard.press(key)
    assert sorted(canvas.saved()) == [
        "LINESTRING (0 1, 0 0)",
        "LINESTRING (3 2, 3 0)",
        "MULTILINESTRING ((0 2, 1 2), (2 2, 3 2))",
    ]


def test_a_line_s_ends_can_be_joined_and_pulled_apart_but_no_segment_vanishes(tab, open_canvas):
    canvas = open_canvas("LINESTRING (0 0, 2 0)\nLINESTRING (4 0, 8 0, 8 4, 4 4)")
    canvas.click((1, 0))
    canvas.drag((2, 0), (0, 0))
    expect(tab.locator("#status")).to_contain_text("cannot go on its neighbour")
    expect(tab.locator("#undo")).to_be_disabled()
    canvas.click((6, 0))
    canvas.drag((4, 4), (4, 0))
    assert canvas.saved()[1] == "LINESTRING (4 0, 8 0, 8 4, 4 0)"
    canvas.drag((4, 0), (5, 3))
    assert canvas.saved() == ["LINESTRING (0 0, 2 0)", "LINESTRING (5 3, 8 0, 8 4, 4 0)"]


def test_a_point_with_a_height_can_be_moved_and_deleted(open_canvas):
    canvas = open_canvas("LINESTRING (0 0, 8 0)\nPOINT Z (4 2 7)")
    canvas.click((4, 2))
    canvas.drag((4, 2), (5, 3))
    assert canvas.saved()[1] == "POINT Z (5 3 7)"
    canvas.press("Delete")
    assert canvas.saved() == ["LINESTRING (0 0, 8 0)"]


def test_a_drawn_line_takes_a_name_and_attributes(tab, open_canvas, roads):
    canvas = open_canvas(roads(({"name": "Main", "layer": 1}, [[0, 0], [8, 0]])))
    canvas.press("Draw")
    canvas.click((4, -2), (4, 2))
    # These letters, and Backspace, are also the keys of tools.
    tab.keyboard.type("Dovx")
    tab.keyboard.press("Backspace")
    tab.keyboard.type("er st")
    tab.keyboard.press("Tab")
    tab.keyboard.type("Layer = 1\n\nsurface=sand\nbridge")
    expect(tab.locator(".row")).to_contain_text("Main · Dover st")
    canvas.press("Undo")
    expect(tab.get_by_label("Other attributes")).to_have_value("")
    canvas.press("Redo")
    tab.reload()
    tab.fill("#search", "surface=sand")
    expect(tab.locator("#match-count")).to_have_text("1 result · 1 feature found")
    text = canvas.download()[1]
    drawn = json.loads(text)["features"][1]["properties"]
    assert drawn == {"name": "Dover st", "layer": 1, "surface": "sand", "bridge": ""}
    saved = sweep.read(io.StringIO(text), format="geojson")
    assert len(sweep.intersections(saved, same="layer")) == 1


def test_escape_ends_a_name_and_the_keys_are_shortcuts_again(tab, open_canvas):
    canvas = open_canvas()
    canvas.click((0, 0), (2, 2))
    tab.keyboard.type("v1")
    for key in "Escape", "v":
        tab.keyboard.press(key)
    expect(tab.locator("#select")).to_have_attribute("aria-pressed", "true")
    assert json.loads(canvas.download()[1])["features"][0]["properties"] == {"name": "v1"}


@pytest.mark.release
def test_a_name_moves_the_format_to_one_that_holds_it(tab, open_canvas):
    canvas = open_canvas()
    canvas.click((0, 0), (2, 2))
    tab.get_by_label("name", exact=True).fill("Ramp")
    assert canvas.download()[0] == "drawing.geojson"
    tab.select_option("#format", label="WKT")
    expect(tab.locator("#losses")).to_contain_text('"name" of drawn lines')


# ---- No work is lost to a reload, a closed tab, a second tab or a stopped server


def stop(server):
    server.shutdown()
    server.server_close()


def test_a_reload_keeps_the_work_and_knows_whether_it_was_saved(tab, open_canvas, dialogs):
    canvas = open_canvas(CROSS + "\nLINESTRING (0 7, 1 7)\nLINESTRING Z (0 8 1, 1 8 2)")
    canvas.click((0.5, 8))
    canvas.drag((1, 8), (2, 8))
    canvas.click((0.5, 7))
    canvas.press("Delete")
    canvas.press("Draw")
    canvas.click((6, 1), (6, 3))
    tab.reload()
    expect(tab.locator("#status")).to_contain_text("unsaved edits")
    assert canvas.saved()[2:] == ["LINESTRING Z (0 8 1, 2 8 2)", "LINESTRING (6 1, 6 3)"]
    tab.reload()
    expect(tab.locator("#status")).to_contain_text("the edits that you saved")
    canvas.lists("crossing (4, 2)", "crossing (6, 2)")
    canvas.press("Reset")
    tab.reload()
    canvas.lists("crossing (4, 2)")
    assert dialogs == ["beforeunload"]


def test_the_address_that_the_browser_is_given_leads_to_the_canvas(tab, start_server):
    server = start_server(sweep.Segments.from_lines([[(0, 0), (2, 2)], [(0, 2), (2, 0)]]))
    tab.goto(server.ticket_url())
    expect(tab.locator(".row .place")).to_have_text("crossing (1, 1)")
    assert tab.url == server.url


def test_a_drawing_is_back_in_a_new_tab_and_a_new_run_and_says_so(tab, open_canvas, start_server):
    line = "LINESTRING (0 0, 7 7.25)"
    canvas = open_canvas(line)
    canvas.press("Draw")
    canvas.click((2, 5), (5, 2))
    tab.goto("about:blank")
    stop(canvas.server)
    later = tab.context.new_page()
    later.goto(start_server(sweep.read(io.StringIO(line), format="wkt")).url)
    expect(later.locator("#summary")).to_contain_text("2 segments")
    expect(later.locator("#status")).to_contain_text("unsaved edits")
    later.get_by_role("button", name="Reset").click()
    expect(later.locator("#summary")).to_contain_text("1 segment ")
    expect(later.locator("#status")).to_be_hidden()
    later.get_by_role("button", name="Undo").click()
    expect(later.locator("#summary")).to_contain_text("2 segments")


@pytest.mark.release
def test_what_another_tab_throws_away_is_announced_and_can_be_undone(tab, open_canvas):
    canvas = open_canvas("LINESTRING (0 0, 8 0)\nLINESTRING (0 8, 8 8)")
    other = tab.context.new_page()
    other.goto(canvas.server.url)
    canvas.press("Draw")
    canvas.click((2, 5), (5, 2))
    expect(other.locator("#summary")).to_contain_text("3 segments")
    other.get_by_role("button", name="Undo").click()
    expect(tab.locator("#summary")).to_contain_text("2 segments")
    # After an edit there, Redo cannot bring the first tab's line back.
    other.get_by_role("button", name="Draw").click()
    for point in (1, 2), (1, 6):
        other.mouse.click(*canvas.pixel(*point))
    expect(tab.locator("#summary")).to_contain_text("3 segments")
    expect(tab.locator("#status")).to_contain_text("Another tab")
    assert canvas.saved()[2:] == ["LINESTRING (1 2, 1 6)"]
    canvas.press("Undo")
    canvas.press("Undo")
    assert canvas.saved()[2:] == ["LINESTRING (2 5, 5 2)"]
    expect(other.locator("#summary")).to_contain_text("3 segments")


def test_edits_that_the_last_release_kept_with_their_history_open(tab, open_canvas):
    key = "sweep 0053930d53eb229bcce24cdef49fdce3707793f892d632f5e5dc04e370533007"
    polygon = "POLYGON ((0 0, 8 0, 8 8, 0 8, 0 0), (2 2, 4 2, 4 4, 2 2))"
    xy = base64.b64encode(struct.pack("<4d", 6, 5, 7, 6)).decode()
    steps = [{"runs": [[0, stop]], "given": []} for stop in (2, 3)]
    draft = {"paths": {"2": {"feature": 1, "origin": -1, "xy": xy}}, "steps": steps, "at": 1}
    canvas = open_canvas(polygon)
    tab.evaluate("([key, text]) => localStorage.setItem(key, text)", [key, json.dumps(draft)])
    tab.reload()
    assert canvas.saved() == [polygon, "LINESTRING (6 5, 7 6)"]
