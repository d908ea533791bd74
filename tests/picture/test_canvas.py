import io

import pytest

import sweep
from sweep.canvas import answers

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect


class Canvas:
    """The served page, worked with the mouse."""

    def __init__(self, tab, pixel, server):
        self.tab, self.pixel, self.server = tab, pixel, server
        tab.goto(server.url)

    def click(self, *points):
        for point in points:
            self.tab.mouse.click(*self.pixel(*point))

    def drag(self, start, end, drop=True):
        self.tab.mouse.move(*self.pixel(*start))
        self.tab.mouse.down()
        self.tab.mouse.move(*self.pixel(*end), steps=3)
        if drop:
            self.tab.mouse.up()

    def press(self, name):
        self.tab.get_by_role("button", name=name).click()

    def lists(self, *places):
        expect(self.tab.locator("#list")).to_have_attribute("aria-busy", "false")
        expect(self.tab.locator(".row .place")).to_have_text(list(places))

    def saved(self):
        with self.tab.expect_download() as download:
            self.press("Save WKT")
        return download.value.path().read_text().splitlines()


@pytest.fixture
def open_canvas(tab, pixel, start_server):
    def open_on(text=None, format="wkt"):
        empty = sweep.Segments.from_lines([])
        segments = sweep.read(io.StringIO(text), format=format) if text else empty
        return Canvas(tab, pixel, start_server(segments, "decimal"))

    return open_on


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


def test_a_new_end_snaps_to_a_vertex_off_the_grid(open_canvas):
    canvas = open_canvas("LINESTRING (0.123456789 0.3, 10 10)")
    canvas.press("Draw")
    canvas.click((0.15, 0.33), (0, 5))
    canvas.lists("endpoint (0.1234568, 0.3)")


def test_joints_stay_joints(open_canvas):
    canvas = open_canvas("POLYGON ((0 0, 6 0, 6 6, 0 6, 0 0))\nLINESTRING (1 3, 2 3, 3 3, 4 3)")
    canvas.drag((0, 0), (-1, 1))
    canvas.drag((2, 3), (2, 4))
    canvas.lists()
    assert canvas.saved() == [
        "LINESTRING (-1 1, 6 0, 6 6, 0 6, -1 1)",
        "LINESTRING (1 3, 2 4, 3 3, 4 3)",
    ]
    for middle in ((6, 2), (2.5, 3.5)):
        canvas.click(middle)
        canvas.press("Delete")
    canvas.lists()
    assert canvas.saved() == [
        "LINESTRING (6 6, 0 6, -1 1, 6 0)",
        "MULTILINESTRING ((1 3, 2 4), (3 3, 4 3))",
    ]


def test_a_vertex_dropped_on_its_neighbour_takes_a_segment_away(tab, open_canvas, facts):
    canvas = open_canvas("LINESTRING (0 0, 2 0, 4 0)\nLINESTRING (3 -2, 3 2)")
    canvas.click((3, 1))
    canvas.drag((2, 0), (0, 0))
    canvas.lists("crossing (3, 0)")
    expect(tab.locator("#summary")).to_contain_text("2 segments")
    tab.locator(".row").click()
    assert facts("#details")[0]["segments"] == "0, 1"


def test_an_edited_map_keeps_its_labels_and_attributes(tab, open_canvas, facts):
    canvas = open_canvas("name,lanes,x1,y1,x2,y2\nGone,1,0,6,6,6\nMain,4,0,0,6,0\n", "csv")
    canvas.click((3, 6))
    canvas.press("Delete")
    canvas.drag((6, 0), (6, 3))
    canvas.press("Draw")
    canvas.click((2, 0), (2, 4))
    canvas.lists("crossing (2, 1)")
    tab.locator(".row").click()
    expect(tab.locator("#details h3")).to_contain_text(["Main", "drawn 1"])
    assert facts("#details")[1] == {"name": "Main", "lanes": "4"}


def test_both_of_two_equal_segments_can_be_selected(tab, open_canvas):
    canvas = open_canvas("LINESTRING (0 0, 4 4)\nLINESTRING (0 0, 4 4)")
    canvas.lists("overlap (0, 0)")
    canvas.click((2, 2), (2, 2))
    expect(tab.locator("#cases [aria-current=true] b")).to_have_text("Collinear overlapping")


def test_a_maze_keeps_its_rows_and_columns(tab, open_canvas, facts):
    open_canvas("+---+---+\n|   |   |\n+---+---+\n", "maze")
    tab.locator(".row", has_text="touch (1, 0)").click()
    assert facts("#details")[0].items() >= {"row": "3", "column": "5"}.items()


def test_the_page_has_no_answer_without_the_engine(tab, open_canvas):
    canvas = open_canvas()
    canvas.lists()
    tab.route("**/*", lambda route: route.abort())
    canvas.click((-4, 0), (4, 0), (0, -3), (0, 3))
    expect(tab.locator("#notes")).to_contain_text("sweep view has stopped")
    canvas.lists()
    expect(tab.locator("#pair")).to_be_hidden()
    assert len(canvas.saved()) == 2


def test_too_large_an_answer_is_explained(tab, open_canvas, monkeypatch):
    monkeypatch.setattr(answers, "MOST_LISTED", 3)
    open_canvas("MULTILINESTRING ((0 1, 3 1), (1 0, 1 2), (2 0, 2 2))")
    expect(tab.locator("#notes")).to_contain_text("more than 3 segments")
