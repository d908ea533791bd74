import io
import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import sweep
from sweep.model.table import Caption
from sweep.picture.svg import paint
from sweep.queries.report import table_of

ROOT = Path(__file__).parents[2]
# A crossing at (1, 1), a touch at (4, 0), an endpoint at (8, 0) and an overlap along the top.
ALL_KINDS = [
    *([0, 1, 2, 1], [1, 0, 1, 2]),
    *([3, 0, 8, 0], [4, 0, 4, 1], [8, 0, 8, 1]),
    *([0, 4, 5, 4], [3, 4, 8, 4]),
]


def parse(result):
    return ElementTree.fromstring(result._repr_svg_())


def texts(picture, role="key"):
    return [text.text for text in picture.findall(f".//*[@data-role='{role}']//{{*}}text")]


def paths(picture, mark):
    return picture.findall(f".//*[@data-mark='{mark}']/{{*}}path")


def places(picture, mark):
    data = "".join(path.get("d") for path in paths(picture, mark))
    return [(int(x) / 10, int(y) / 10) for x, y in re.findall(r"M(\d+) (\d+)", data)]


def test_the_legend_counts_each_kind():
    picture = parse(sweep.intersections(ALL_KINDS))
    assert texts(picture) == ["1 crossing", "1 touch", "1 endpoint", "1 overlap", "7 segments"]


def test_the_legend_claims_nothing_of_a_kind_that_was_filtered_out():
    assert texts(parse(sweep.intersections(ALL_KINDS, kinds="touch"))) == ["1 touch", "7 segments"]


def test_kinds_differ_in_shape_and_in_colour_and_overlaps_are_thick():
    picture = parse(sweep.intersections(ALL_KINDS))
    glyphs = [paths(picture, kind)[0] for kind in ("crossing", "touch", "endpoint")]
    assert len({re.sub(r"M\d+ \d+", "", glyph.get("d")) for glyph in glyphs}) == 3
    assert len({glyph.get("fill") for glyph in glyphs}) == 3
    lines, overlap = picture.find("{*}g/{*}path"), paths(picture, "overlap")[0]
    assert lines.get("d").count("M") == 7
    assert float(overlap.get("stroke-width")) > 3 * float(lines.get("stroke-width"))


@pytest.mark.parametrize(
    ("scale", "shift"),
    [(1, 0), (1, 1e9), (2.0**-23, 0), (2.0**-23, 1e9), (5e-324, 0), (2.0**1021, -(2.0**1023))],
)
def test_marks_fall_in_the_same_places_at_any_scale(scale, shift):
    rows = (np.array(ALL_KINDS) + shift / scale) * scale if shift else np.array(ALL_KINDS) * scale
    picture = parse(sweep.intersections(rows))
    # 8 by 4 units fill 840 by 420 pixels, inside a margin of 30, with y up.
    assert places(picture, "crossing") == [(135, 345)]
    assert places(picture, "touch") == [(450, 450)]
    assert places(picture, "endpoint") == [(870, 450)]
    assert paths(picture, "overlap")[0].get("d") == "M3450 300l2100 0"


def test_a_maze_and_a_drawing_stay_the_way_up_that_they_came(tmp_path):
    (tmp_path / "maze.txt").write_text("+---+---+\n|   |   |\n+   +   +\n|       |\n+---+---+\n")
    (tmp_path / "tee.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg"><path d="M0 0H8M4 0V8" stroke="red"/></svg>'
    )
    for name in ("maze.txt", "tee.svg"):
        picture = parse(sweep.intersections(sweep.read(tmp_path / name)))
        assert places(picture, "touch") == [(350, 30)]


@pytest.mark.parametrize("rows", [[], [[5, 5, 5, 5]], [[0, 0, 0, 9]], [[0, 0, 9, 0]]])
def test_input_with_no_area_is_drawn(rows):
    picture = parse(sweep.intersections(np.array(rows, float).reshape(-1, 4)))
    assert texts(picture)[0] == "no intersections"
    assert len(picture.findall("{*}g[1]/{*}path")) == len(rows)


def test_every_query_draws_its_own_marks():
    walls, stub = [[0, 0, 8, 0], [0, 4, 8, 4]], [[4, 0.5, 4, 4]]
    contact = parse(sweep.hit(walls, stub))
    assert (places(contact, "contact"), texts(contact)[0]) == ([(450, 30)], "1 contact")
    miss = parse(sweep.near(walls + stub, 1))
    assert (places(miss, "near miss")[0], texts(miss)[0]) == ((450, 397.5), "1 near miss")
    pieces = parse(sweep.split(walls + stub))
    assert (paths(pieces, "piece")[0].get("d").count("M"), texts(pieces)[0]) == (4, "4 pieces")


def test_a_crowd_is_thinned_and_the_legend_says_so():
    mesh = [row for i in range(80) for row in ([i, -1, i, 80], [-1, i, 80, i])]
    picture = parse(sweep.intersections([*mesh, [0, 2000, 1, 2000]]))
    assert 0 < len(places(picture, "crossing")) < 200
    assert texts(picture)[0] == "6,400 crossings"
    assert "drawn as one" in texts(picture)[-1]


def test_a_file_name_stays_text():
    stream = io.StringIO("LINESTRING (0 0, 1 1)")
    stream.name = "<b>&amp;\x01.wkt"
    assert "<b>&amp;?.wkt" in texts(parse(sweep.intersections(sweep.read(stream))))


def test_files_are_named_by_just_enough_to_tell_them_apart():
    def named(name):
        stream = io.StringIO("LINESTRING (0 0, 1 1)")
        stream.name = name
        return stream

    paths = "x/old/a.wkt", "x/new/a.wkt", "a.wkt", "x/b.wkt", "c.wkt", "c.wkt"
    names = texts(parse(sweep.intersections(sweep.read(*map(named, paths)))))[1:-1]
    assert names == ["old/a.wkt", "new/a.wkt", "a.wkt", "b.wkt", "c.wkt (1)", "c.wkt (2)"]


def test_an_empty_picture_says_what_was_skipped(tmp_path):
    (tmp_path / "sign.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg"><path d="M0 0H8"/><text>a</text></svg>'
    )
    picture = parse(sweep.intersections(sweep.read(tmp_path / "sign.svg")))
    assert texts(picture)[0] == "no intersections"
    assert "skipped 1 text" in texts(picture, "summary")[0]


def test_a_long_caption_is_all_there_and_stays_inside_the_picture(tab):
    question = "Intersections; " + "only <roads> of one LEVEL & width; " * 5 + "the end"
    caption = Caption(question, "道路の交差点 " * 20 + "end")
    picture = paint(replace(table_of(sweep.intersections([[0, 0, 0, 9]])), caption=caption))
    parsed = ElementTree.fromstring(picture)
    assert " ".join(texts(parsed, "question")) == question
    assert " ".join(texts(parsed, "summary")) == caption.summary
    tab.set_content(picture)
    frame = tab.locator("rect").bounding_box()
    assert tab.locator("svg").evaluate("svg => svg.getBBox().width") == frame["width"]
    assert tab.locator("svg").evaluate("svg => svg.getBBox().height") == frame["height"]


def test_the_picture_in_the_readme_is_current(command, scratch):
    assert command("find", "data/town.geojson", "-o", "town.svg").returncode == 0
    remedy = "run: sweep find data/town.geojson -o docs/images/town.svg"
    kept = ROOT / "docs/images/town.svg"
    assert (scratch / "town.svg").read_text("utf-8") == kept.read_text("utf-8"), remedy


def test_junctions_are_told_apart_by_their_shapes():
    # A T at (1, 0), a cross at (3, 0) and six arms at (6, 0).
    rows = [[0, 0, 8, 0], [1, 0, 1, 1], [3, -1, 3, 1], [5, -1, 7, 1], [5, 1, 7, -1]]
    picture = parse(sweep.junctions(rows, dead_ends=True))
    glyphs = {
        group.get("data-mark"): re.match(r"M\d+ \d+([^M]+)", group[0].get("d"))[1]
        for group in picture.findall(".//*[@data-mark]")
    }
    assert glyphs.keys() == {"dead end", *(f"junction of {n} arms" for n in (3, 4, "5+"))}
    assert len(set(glyphs.values())) == 4
