import io

import pytest
from playwright.sync_api import expect

import sweep

ROWS = [(0, 0, 8, 4), (0, 6, 8, 2), (1, 2, 4, 2)]


def test_keys_step_forward_and_back(tab, show):
    show(sweep.trace(ROWS))
    for key in ["ArrowRight"] * 5 + ["ArrowLeft"]:
        tab.keyboard.press(key)
    expect(tab.locator("#event")).to_have_text("Step 4 of 7: vertex at (4, 2)")
    expect(tab.locator("#status li")).to_have_text(["0", "1"])
    expect(tab.locator("#tests li")).to_have_text(["0 and 1: case 4, intersecting"])
    expect(tab.locator("#queue li")).to_have_text(["(6, 3)"])
    expect(tab.locator("#found li")).to_have_text(["touch at (4, 2)"])
    end_of_2 = tab.locator("#picture .segment").nth(2).get_attribute("x2")
    expect(tab.locator("#picture .sweep-line")).to_have_attribute("x1", end_of_2)
    tab.keyboard.press("End")
    expect(tab.locator("#found li")).to_have_text(["crossing at (6, 3)", "touch at (4, 2)"])


@pytest.mark.release
def test_points_and_verticals_show(tab, show):
    show(sweep.trace([(0, 0, 4, 4), (2, 3, 2, 6), (3, 1, 3, 1)]))
    for _ in range(2):
        tab.keyboard.press("ArrowRight")
    expect(tab.locator("#tests li")).to_have_text(["0 and 1: case 5, non-intersecting"])
    on_top = """line => {
        const { x, y, width, height } = line.getBoundingClientRect();
        return document.elementFromPoint(x + width / 2, y + height * 0.1) === line;
    }"""
    assert tab.locator("#picture .segment").nth(1).evaluate(on_top)
    expect(tab.locator("#picture .segment").nth(2)).to_have_css("stroke-width", "7px")


@pytest.mark.parametrize("window", ["with a false clock"])
@pytest.mark.release
def test_it_plays_to_the_end_and_stops(tab, show):
    tab.clock.install()
    show(sweep.trace(ROWS))
    tab.keyboard.press("Space")
    tab.clock.run_for(10_000)
    expect(tab.locator("#event")).to_contain_text("Step 7 of 7")
    expect(tab.locator("#play")).to_have_text("Play")


@pytest.mark.parametrize("window", ["phone", "phone on its side"])
@pytest.mark.release
def test_a_phone_shows_the_picture_the_buttons_and_the_state(tab, show):
    show(sweep.trace(ROWS))
    tab.locator("#next").tap()
    for part in ("#picture", "#step", "#event", "#status li"):
        expect(tab.locator(part)).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("rows", [[(1, 1, 1, 1)], [(0, 0, 0, 5)], [(-1e308, 0, 1e308, 1e-300)]])
@pytest.mark.release
def test_a_drawing_of_any_size_is_in_the_picture(tab, show, rows):
    show(sweep.trace(rows))
    tab.keyboard.press("ArrowRight")
    expect(tab.locator("#picture .event")).to_be_in_viewport(ratio=1)


def test_a_name_stays_text(tab, show):
    file = io.StringIO('name,x1,y1,x2,y2\n"</script><img src=x>",0,0,1,1\n')
    file.name = "<b>.csv"
    show(sweep.trace(sweep.read(file)))
    tab.keyboard.press("ArrowRight")
    expect(tab.locator("h1")).to_have_text("The sweep of <b>.csv")
    expect(tab.locator("#status li")).to_have_attribute("title", "</script><img src=x>")


def test_the_key_has_the_colours_of_the_picture(tab, show):
    show(sweep.trace(ROWS))
    for _ in range(4):
        tab.keyboard.press("ArrowRight")
    strokes = "shapes => shapes.map(shape => getComputedStyle(shape).stroke)"
    drawn = tab.locator("#picture .segment").evaluate_all(strokes)
    key = [
        tab.locator("#key li", has_text=meaning).locator("path").evaluate_all(strokes)[0]
        for meaning in ("just tested", "just tested", "not in the status")
    ]
    assert drawn == key and key[0] != key[2]


def test_a_drawing_is_the_way_up_that_it_was_drawn(tab, show):
    drawing = '<svg xmlns="http://www.w3.org/2000/svg"><path d="M0 1H8M0 6H8" stroke="red"/></svg>'
    show(sweep.trace(sweep.read(io.StringIO(drawing), format="svg")))
    top, bottom = (float(line.get_attribute("y1")) for line in tab.locator("line.segment").all())
    assert top < bottom
    expect(tab.locator("#status-order")).to_contain_text("from the top down")
