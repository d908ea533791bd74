"""The pieces of `split`, written to be cut."""

import decimal
import io
import pickle
import random
import warnings
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from xml.etree import ElementTree

import ezdxf
import numpy as np
import pytest

import sweep

INKSCAPE = "http://www.inkscape.org/namespaces/inkscape"
PAGE = 'width="200mm" height="100mm" viewBox="0 0 200 100"'
LINE = '<path d="M10 10.1 H60" stroke="red"/>'


def svg(body, root=PAGE):
    names = f'xmlns="http://www.w3.org/2000/svg" xmlns:i="{INKSCAPE}"'
    return f'<svg {names} {root} fill="none">{body}</svg>'


def dxf(document):
    text = io.StringIO()
    document.write(text)
    return text.getvalue()


def written(segments, format, **options):
    text = io.StringIO()
    sweep.write(sweep.split(segments, **options), text, format=format)
    return text.getvalue()


def as_svg(segments, **options):
    return ElementTree.fromstring(written(segments, "svg-drawing", **options))


def as_dxf(segments, **options):
    document = ezdxf.read(io.StringIO(written(segments, "dxf", **options)))
    audit = document.audit()
    assert (audit.errors, audit.fixes) == ([], [])
    return document


def paths(root, key="d"):
    return [path.get(key) for path in root.iterfind(".//{*}path")]


def polylines(document):
    return [[(x, y) for x, y in line.get_points("xy")] for line in document.modelspace()]


def test_an_svg_keeps_its_page_layers_and_pens(load):
    body = (
        '<g id="cut" stroke="red" stroke-width=".01" transform="scale(2)">'
        '<rect x="5" y="5" width="25" height="20"/><rect x="30" y="5" width="25" height="20"/></g>'
        '<g i:groupmode="layer" i:label="2 score"><path d="M20 70 H30" stroke="rgb(0,0,255)"/></g>'
    )
    root = as_svg(load("a.svg", svg(body)), merge=True)
    assert root.attrib == {"width": "200mm", "height": "100mm", "viewBox": "0 0 200 100"}
    assert [group.get(f"{{{INKSCAPE}}}label") for group in root] == ["cut", "2 score"]
    assert paths(root) == [
        "M10,10 L60,10 60,50 10,50 Z",
        "M60,10 L110,10 110,50 60,50",
        "M20,70 L30,70",
    ]
    assert paths(root, "stroke") == ["red", "red", "#0000ff"]
    assert paths(root, "stroke-width") == ["0.02", "0.02", "1"]
    assert set(paths(root, "fill")) == {"none"}


def test_a_doubled_and_crossed_circle_is_one_closed_path(load):
    body = '<circle r="9"/><path d="M-20 1 H20"/><circle r="9" transform="rotate(10)"/>'
    circle, line = as_dxf(load("a.svg", svg(body)), merge=True).modelspace()
    assert (circle.closed, line.closed, len(line)) == (True, False, 4)


def test_separate_lines_join_in_either_direction_but_only_with_their_own_pen(load):
    lines = ["M1 0 H2", "M0 0 H1", "M2 1 V0", "M0 0 V1"]
    body = "".join(f'<path d="{line}" stroke="red"/>' for line in lines)
    root = as_svg(load("a.svg", svg(body + '<path d="M0 1 H2" stroke="blue"/>')))
    assert paths(root) == ["M0,1 L0,0 1,0 2,0 2,1", "M0,1 L2,1"]


@pytest.mark.parametrize("merge", [False, True])
def test_joining_loses_no_edge_and_no_path_meets_itself(load, merge):
    def edges(lines):
        return Counter(frozenset(pair) for line in lines for pair in pairwise(map(tuple, line)))

    chance = random.Random(1)
    for _ in range(12):
        walks = [[chance.randrange(5) for _ in range(2 * chance.randint(2, 5))] for _ in range(4)]
        body = "".join(f'<polyline points="{str(walk)[1:-1]}"/>' for walk in walks)
        segments = load("a.svg", svg(body))
        back = load("b.svg", written(segments, "svg-drawing", merge=merge))
        pieces = [piece.tolist() for piece in sweep.split(segments, merge=merge)]
        rows = [row for row in back.coordinates.reshape(-1, 2, 2).tolist() if row[0] != row[1]]
        assert edges(rows) == edges(pieces)
        for path in range(back.paths.max() + 1):
            own = back.coordinates[back.paths == path]
            assert len({*map(tuple, own[:, :2])}) == len({*map(tuple, own[:, 2:])}) == len(own)
        assert not merge or not sweep.check(back)


def test_a_dxf_keeps_its_units_layers_and_pens(load):
    document = ezdxf.new(units=1)
    document.layers.add("Cut", color=1)
    document.layers.add("Gravur ä切", true_color=0x123456)
    model = document.modelspace()
    model.add_line((0, 0), (1, 0), dxfattribs={"layer": "CUT", "color": 5, "lineweight": 35})
    model.add_line((0, 1), (1, 1), dxfattribs={"layer": "Cut"})
    model.add_point((0.1, 2), dxfattribs={"layer": "Gravur ä切"})
    result = as_dxf(load("a.dxf", dxf(document)))
    first, second, point = result.modelspace()
    assert result.units == 1
    assert (first.dxf.layer, first.dxf.color, first.dxf.lineweight) == ("Cut", 5, 35)
    assert (second.dxf.color, result.layers.get("Cut").color) == (256, 1)
    assert point.dxf.location == (0.1, 2)
    assert result.layers.get(point.dxf.layer).rgb == (0x12, 0x34, 0x56)


@pytest.mark.parametrize(
    ("root", "expected"),
    [
        (PAGE, [(10, 89.9), (60, 89.9)]),
        ('width="4in" viewBox="10 0 400 200"', [(0, 48.2346), (12.7, 48.2346)]),
        ('width="20cm" height="20cm" viewBox="0 0 100 50"', [(20, 129.8), (120, 129.8)]),
        ('width="96" height="96"', [(2.6458333, 22.7277083), (15.875, 22.7277083)]),
        ('width="100%" viewBox="0 0 96 96"', [(2.6458333, 22.7277083), (15.875, 22.7277083)]),
    ],
)
def test_an_svg_becomes_millimetres_from_the_bottom_of_its_page(load, root, expected):
    document = as_dxf(load("a.svg", svg(LINE, root)))
    assert document.units == 4
    assert np.round(polylines(document)[0], 7).tolist() == np.array(expected).tolist()


def test_an_svg_s_colours_become_numbers_and_true_colours(load):
    strokes = ["red", "black", "#fe0001", "url(#gradient)"]
    body = "".join(f'<path d="M0 {y} H1" stroke="{stroke}"/>' for y, stroke in enumerate(strokes))
    document = as_dxf(load("a.svg", svg(body)))
    assert document.layers.get("0").color == 1
    assert [(line.dxf.color, line.rgb) for line in document.modelspace()] == [
        *((256, None), (7, None), (1, (254, 0, 1)), (7, None))
    ]


def test_a_dxf_becomes_an_svg_of_its_size_the_right_way_up(load):
    document = ezdxf.new(units=5)
    document.modelspace().add_lwpolyline([(1, 1), (4, 1), (4, 3)], dxfattribs={"color": 3})
    root = as_svg(load("a.dxf", dxf(document)))
    assert root.attrib == {"width": "30.2mm", "height": "20.2mm", "viewBox": "0.99 -3.01 3.02 2.02"}
    assert (paths(root), paths(root, "stroke")) == (["M1,-1 L4,-1 4,-3"], ["#00ff00"])


def test_no_unit_is_made_up_for_a_dxf_without_a_header(load):
    tags = "0 SECTION 2 ENTITIES 0 LINE 10 0 20 0 11 30 21 20 0 ENDSEC 0 EOF"
    segments = load("a.dxf", tags.replace(" ", "\n"))
    assert as_dxf(segments).units == 0
    with pytest.warns(sweep.InputWarning, match="a.dxf names no unit"):
        assert as_svg(segments).get("width") == "30.2mm"


def test_other_inputs_may_name_layers_and_colours(load):
    segments = load("a.csv", "x1,y1,x2,y2,Layer,color\n0,0,1,0,a,Blue\n0,1,1,1,b,no such\n")
    document = as_dxf(segments)
    assert polylines(document) == [[(0, 0), (1, 0)], [(0, 1), (1, 1)]]
    assert [document.layers.get(name).color for name in "ab"] == [5, 7]


def test_a_map_is_fitted_to_a_page(load):
    segments = load("a.wkt", "SRID=3067;LINESTRING (0 0, 4000 2000)")
    with pytest.warns(sweep.InputWarning, match="is a map"):
        assert as_svg(segments).get("width") == "200.2mm"


@pytest.mark.filterwarnings("ignore:a.wkt is a map")
def test_a_map_far_from_the_origin_is_drawn_near_it(load):
    line = "SRID=3067;LINESTRING (385123.25 6672000.1, 385400 6672150.7)"
    root = as_svg(load("a.wkt", line))
    assert paths(root) == ["M23.25,-0.1 L300,-150.7"]
    assert "(385100, 6672000) in the input" in root.findtext("{*}desc")
    root = as_svg(load("a.wkt", "SRID=3067;LINESTRING (-150 -6672000.1, 0.001 -6672150.7)"))
    assert paths(root) == ["M-150,-99.9 L0.001,50.7"]


def test_the_first_of_several_drawings_sets_the_page(load):
    load("a.svg", svg(LINE))
    load("b.svg", svg('<path d="M0 0 V5"/>', 'width="1mm" height="1mm" viewBox="0 0 1 1"'))
    load("c.wkt", "LINESTRING (1 1, 2 2)")
    root = as_svg(sweep.read("c.wkt", "a.svg", "b.svg"))
    assert (root.get("width"), len(paths(root))) == ("200mm", 3)
    load("b.svg", svg('<path d="M0 0 V5"/>', ""))
    with pytest.raises(sweep.InputError, match=r"b\.svg: its unit"):
        as_svg(sweep.read("a.svg", "b.svg"))


def test_layer_names_stay_text_and_stay_apart(load):
    names = [
        '"/><script>a()</script>',
        "a\n0\nEOF",
        "Cut",
        "CUT",
        "a/b",
        "a_b",
        "\\U+0041",
        "0",
        "",
    ]
    rows = "".join(
        f'0,{y},1,{y},"{name.replace(chr(34), chr(34) * 2)}"\n' for y, name in enumerate(names)
    )
    with warnings.catch_warnings(action="ignore"):
        segments = load("a.csv", "x1,y1,x2,y2,layer\n" + rows)
        back = load("b.svg", written(segments, "svg-drawing"))
    assert back.attribute("layer").tolist() == [*names[:-1], None]
    with pytest.warns(sweep.InputWarning, match="renamed 5 layers"):
        layers = [line.dxf.layer for line in as_dxf(segments).modelspace()]
    assert layers[1:] == ["a_0_EOF", "Cut", "CUT_2", "a_b_2", "a_b", "_U+0041", "0", "0_2"]


def test_an_svg_s_dashes_are_kept_at_their_size(load):
    body = "".join(
        f'<path d="M0 {y} H9" stroke="red" transform="scale(2)" stroke-dasharray="{dashes}"/>'
        for y, dashes in enumerate(["2,1", "3", "0", "none"])
    )
    segments = load("a.svg", svg(body, 'width="20cm" viewBox="0 0 20 20"'))
    assert paths(as_svg(segments), "stroke-dasharray") == ["4 2", "6 6", None, None]
    document = as_dxf(segments)
    first, _, solid, _ = (line.dxf.linetype for line in document.modelspace())
    assert (document.linetypes.get(first).simplified_line_pattern(), solid) == ((40, 20), "BYLAYER")


def test_a_dxf_s_dashes_are_kept_at_their_size(load):
    document = ezdxf.new(units=4)
    document.header["$LTSCALE"] = 2.0
    document.linetypes.add("FOLD", [5, 3, -1, 0, -1])
    document.layers.add("fold", linetype="FOLD")
    for y, style in enumerate([{}, {"ltscale": 0.5}, {"linetype": "Continuous"}]):
        document.modelspace().add_line((0, y), (9, y), {"layer": "fold", **style})
    for text in dxf(document), written(load("a.dxf", dxf(document)), "dxf"):
        root = as_svg(load("b.dxf", text))
        assert paths(root, "stroke-dasharray") == ["6 2 0 2", "3 1 0 1", None]


ENGRAVED = (
    '<g id="cut"><rect width="9" height="9" stroke="red" fill="white"/></g>'
    '<g id="mark" fill="blue" fill-rule="evenodd"><path d="M1 1H5V5Z M3 2H4V3Z"/></g>'
)


def test_fills_are_kept_in_an_svg(load):
    root = as_svg(pickle.loads(pickle.dumps(load("a.svg", svg(ENGRAVED)))), merge=True)
    assert paths(root, "fill") == ["#ffffff", "none", "#0000ff"]
    assert paths(root[1]) == ["M1,1 L5,1 5,5 Z M3,2 L4,2 4,3 Z"]
    assert paths(root[1], "fill-rule") == ["evenodd"]


def test_what_a_condition_leaves_out_is_not_written(load):
    segments = load("a.svg", svg(ENGRAVED + LINE + "<text>A</text>"), where="layer=cut")
    assert paths(as_svg(segments), "fill") == ["#ffffff", "none"]


@pytest.mark.parametrize(
    ("body", "format", "lost"),
    [
        (ENGRAVED, "dxf", "1 fill; --format svg-drawing keeps"),
        ("<text>lid</text><image/>", "svg-drawing", "1 text, 1 image"),
        ('<circle r="1" fill="url(#shade)"/>', "svg-drawing", "1 clipped or patterned fill"),
        ('<circle r="1" fill="red" mask="url(#m)"/>', "svg-drawing", "1 clipped or patterned fill"),
        ('<path d="M0 0H1" stroke="red" marker-end="url(#a)"/>', "dxf", "1 marker"),
        ('<path d="M0 0H1" stroke="red" stroke-dasharray="1em"/>', "dxf", "1 dash pattern"),
    ],
)
def test_what_shows_is_written_or_the_run_is_refused(load, body, format, lost):
    with pytest.raises(sweep.InputError, match=f"would lack its {lost}.*--partial"):
        written(load("a.svg", svg(LINE + body)), format)
    assert len(load("b", written(sweep.read("a.svg", partial=True), format))) > 0


def test_the_fill_of_a_straight_path_does_not_show(load):
    body = '<path d="M0 0 L.1 .3 L.3 .9" stroke="red" fill="black"/>'
    assert len(as_dxf(load("a.svg", svg(body))).modelspace()) == 1


def test_threads_and_their_decimal_settings_change_nothing(load):
    def convert(precision):
        with decimal.localcontext(prec=precision):
            middle = written(sweep.read("a.svg"), "dxf")
            return written(sweep.read(io.StringIO(middle), format="dxf"), "svg-drawing")

    load("a.svg", svg('<circle r="7.77" transform="translate(.123 4) rotate(11)"/>'))
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(convert, [2, 3, 5, 50])) == {convert(28)}


def test_a_page_of_no_usable_size_is_refused(load):
    with pytest.raises(sweep.InputError, match="no usable size"):
        as_dxf(load("a.svg", svg(LINE, 'width="1mm" viewBox="0 0 1e308 1e308"')))


def test_nothing_to_draw_gives_an_empty_drawing(load):
    with warnings.catch_warnings(action="ignore"):
        segments = load("a.svg", svg(""))
        assert (paths(as_svg(segments)), polylines(as_dxf(segments))) == ([], [])


@pytest.mark.parametrize("format", ["dxf", "svg-drawing"])
def test_other_results_are_refused(format):
    with pytest.raises(sweep.InputError, match="only the pieces of split"):
        sweep.write(sweep.intersections([(0, 0, 1, 1)]), io.StringIO(), format=format)


def test_a_layer_that_does_not_plot_stays_so(tmp_path):
    document = ezdxf.new()
    for y, name in enumerate(("guide", "cut")):
        document.layers.add(name, plot=bool(y))
        document.modelspace().add_line((0, y), (1, y), {"layer": name})
    document.saveas(tmp_path / "a.dxf")
    sweep.write(sweep.split(sweep.read(tmp_path / "a.dxf")), tmp_path / "b.dxf")
    layers = ezdxf.readfile(tmp_path / "b.dxf").layers
    assert [layers.get(name).dxf.plot for name in ("guide", "cut")] == [0, 1]
