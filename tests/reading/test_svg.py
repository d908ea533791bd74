import contextlib
import io
import math
import random
import re
import warnings
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import shapely

import sweep
from sweep.model.errors import InputError

PANEL = (Path(__file__).parents[2] / "data" / "panel.svg").read_bytes()
NAMESPACES = (
    'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
    'xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"'
)
LINE = '<line x1="0.1" y1="0.7" x2="1" y2="2"/>'


def from_bytes(data, **options):
    stream = io.BytesIO(data)
    stream.name = "d.svg"
    return sweep.read(stream, **options)


def read(body, tolerance=None, root='viewBox="0 0 200 100" width="20cm"', prologue="", **options):
    text = f"{prologue}<svg {NAMESPACES} {root}>{body}</svg>"
    return from_bytes(text.encode(), tolerance=tolerance, **options)


def points(segments):
    return [*map(tuple, segments.coordinates[:, :2].tolist()), tuple(segments.coordinates[-1, 2:])]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (LINE, [(0.1, 0.7), (1, 2)]),
        ('<line x1="1in" y1="25.4mm" x2="50%" y2="50%"/>', [(96, 96), (100, 50)]),
        ('<polyline points="0,0 1-2\n3e0 .5"/>', [(0, 0), (1, -2), (3, 0.5)]),
        ('<polygon points="0 0 1 0 1 1"/>', [(0, 0), (1, 0), (1, 1), (0, 0)]),
        (
            '<rect x=".1" y=".1" width=".2" height=".7"/>',
            [(0.1, 0.1), (0.3, 0.1), (0.3, 0.8), (0.1, 0.8), (0.1, 0.1)],
        ),
        (
            '<path d="m.1.1.2 0v.7h-.2z l1,1"/>',
            [(0.1, 0.1), (0.3, 0.1), (0.3, 0.8), (0.1, 0.8), (0.1, 0.1), (1.1, 1.1)],
        ),
        ('<path d="M9 9 M0 0 C 1 3 2 6 3 9 A 0 1 0 0 0 4 4"/>', [(0, 0), (3, 9), (4, 4)]),
    ],
)
def test_straight_shapes_keep_their_decimals(body, expected):
    segments = read(body)
    assert points(segments) == expected
    assert segments.numbers == "decimal"
    assert segments.sources[0].y_down


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ('transform="translate(0.2, 0.1)"', [(0.3, 0.8), (1.2, 2.1)]),
        ('transform="rotate(90)"', [(-0.7, 0.1), (-2, 1)]),
        ('transform="rotate(-270 1 2)"', [(2.3, 1.1), (1, 2)]),
        ('transform="translate(1),scale(3 -1)"', [(1.3, -0.7), (4, -2)]),
        ('transform="matrix(1 2 3 4 5 6)"', [(7.2, 9), (12, 16)]),
        ('transform="skewX(45)"', [(0.8, 0.7), (3, 2)]),
        ('style="transform: rotate(.5turn); transform-origin: center"', [(199.9, 99.3), (199, 98)]),
    ],
)
def test_transforms_are_exact(attributes, expected):
    assert points(read(f"<g {attributes}>{LINE}</g>")) == expected


def test_use_copies_shapes_and_fits_symbols():
    segments = read(
        '<defs><path id="p" d="M0 0H1"/></defs>'
        '<symbol id="s" viewBox="0 0 1 1"><use id="in" href="#p"/></symbol>'
        '<use id="a" xlink:href="#p" x="1" transform="scale(2)"/>'
        '<use id="b" href="#s" y="5" width="30" height="10"/>'
        '<svg x="7" width="4" height="4" viewBox="1 0 2 1" preserveAspectRatio="none">'
        '<line id="c" x1="1" x2="3" y2="1"/></svg>'
    )
    assert segments.coordinates.tolist() == [[2, 0, 4, 0], [10, 5, 20, 5], [7, 0, 11, 4]]
    assert segments.labels == ("a/p", "b/in/p", "c")


def test_a_shape_without_an_id_is_labelled_by_its_place():
    assert read(f"\n{LINE}\n{LINE}{LINE}").labels == ("2", "3:1", f"3:{len(LINE) + 1}")


def test_layers_and_strokes_are_attributes():
    segments = read(
        f'<g id="cut" stroke="Red"><g id="group">{LINE}</g></g>'
        f'<g inkscape:groupmode="layer" inkscape:label="Score" stroke="blue">{LINE}</g>'
    )
    assert segments.attribute("layer").tolist() == ["cut", "Score"]
    assert segments.attribute("stroke").tolist() == ["red", "blue"]


def test_styles_decide_what_is_drawn_and_the_rest_is_counted():
    shape = '<path d="M0 0H1" id="{}" {}/>'.format
    wall = 'class="wall"'
    body = [
        shape("by-class", 'class="x wall" stroke="none"'),
        f'<g class="walls"><g>{shape("by-ancestor", "")}</g></g>',
        shape("important", 'style="stroke: none"'),
        shape("background", 'fill="white"'),
        shape("inline", 'class="wall" style="stroke:none"'),
        shape("clear", 'class="wall" stroke-opacity="0"'),
        f'<g style="display:none">{shape("gone", wall)}</g>',
        shape("invisible", 'class="wall" visibility="hidden"'),
        f"<clipPath>{shape('clip', wall)}</clipPath>",
        '<text>A</text><image href="a.png"/>',
        "<style>/* c */ .wall, .walls path {stroke: red} #important {stroke: red !important}"
        "path:hover {stroke: red}</style>",
    ]
    segments = read("".join(body))
    assert segments.labels == ("by-class", "by-ancestor", "important")
    assert segments.notes == ("skipped 3 unstroked shapes, 2 hidden objects, 1 text, 1 image",)


def ellipse(x, y, rx, ry, start, stop, tilt=0):
    angles = np.radians(np.linspace(start, stop, 3000))
    z = (rx * np.cos(angles) + 1j * ry * np.sin(angles)) * np.exp(1j * math.radians(tilt))
    return z + complex(x, y)


def bezier(*controls):
    t = np.linspace(0, 1, 1500)
    while len(controls) > 1:
        controls = [a + t * (b - a) for a, b in pairwise(controls)]
    return controls[0]


@pytest.mark.parametrize("tolerance", [0.1, 0.002])
@pytest.mark.parametrize(
    ("body", "curve"),
    [
        ('<circle cx="1" cy="2" r="30"/>', ellipse(1, 2, 30, 30, 0, 360)),
        ('<circle r="1" transform="scale(50 20)"/>', ellipse(0, 0, 50, 20, 0, 360)),
        ('<ellipse rx="9" ry="20" transform="rotate(25)"/>', ellipse(0, 0, 9, 20, 0, 360, 25)),
        ('<rect width="40" height="20" rx="99"/>', ellipse(20, 10, 20, 10, 0, 360)),
        ('<path d="M10 0 A10 10 0 0 1 0 10"/>', ellipse(0, 0, 10, 10, 0, 90)),
        ('<path d="M10 0 A10 10 0 1 0 0 10"/>', ellipse(0, 0, 10, 10, 0, -270)),
        ('<path d="M10 0 a10 10 0 00-10 10"/>', ellipse(10, 10, 10, 10, 270, 180)),
        ('<path d="M10 0 a10 10 0 11-10 10"/>', ellipse(10, 10, 10, 10, -90, 180)),
        ('<path d="M0 20 A20 5 90 0 1 -5 0"/>', ellipse(0, 0, 5, 20, 90, 180)),
        ('<path d="M0 0 A2 1 0 0 1 30 0"/>', ellipse(15, 0, 15, 7.5, 180, 360)),
        (
            '<path d="M0 0 C0 30 40 -9 20 0 s9 9 10 20"/>',
            np.append(bezier(0, 30j, 40 - 9j, 20), bezier(20, 9j, 29 + 9j, 30 + 20j)),
        ),
        (
            '<path d="M0 0 Q10 20 20 0 T40 0"/>',
            np.append(bezier(0, 10 + 20j, 20), bezier(20, 30 - 20j, 40)),
        ),
    ],
)
def test_curves_stay_within_the_tolerance(body, curve, tolerance):
    segments = read(body, tolerance)
    true = shapely.LineString(np.column_stack([curve.real, curve.imag]))
    assert shapely.hausdorff_distance(true, shapely.LineString(points(segments))) < tolerance + 5e-5
    assert segments.notes[0].endswith(f"flattened to within {tolerance}")


@pytest.mark.parametrize(
    ("forth", "back"),
    [
        ("M.1 .2 C3 9 7 -4 10.7 .3", "M10.7 .3 C7 -4 3 9 .1 .2"),
        ("M.1 .2 A9 7 33 1 0 10.7 .3", "M10.7 .3 A9 7 33 1 1 .1 .2"),
        ("M.1 .2 a1 1 0 0 0 10.6 .1", "M10.7 .3 a1 1 0 0 1 -10.6 -.1"),
    ],
)
def test_a_curve_has_its_typed_ends_and_the_same_vertices_either_way(forth, back):
    one, other = (points(read(f'<path d="{data}"/>')) for data in (forth, back))
    assert (one[0], one[-1]) == ((0.1, 0.2), (10.7, 0.3))
    assert one == other[::-1]


def test_a_circle_touches_its_square_and_shares_vertices_with_its_arcs():
    circle = '<circle r="5"/>'
    found = sweep.intersections(read(circle + '<rect x="-5" y="-5" width="10" height="10"/>'))
    assert [hit.point for hit in found] == [(-5, 0), (0, -5), (0, 5), (5, 0)]
    arc = points(read('<path d="M3 4 A5 5 0 1 1 4 3"/>'))
    assert set(arc) - set(points(read(circle))) == {(3, 4), (4, 3)}


@pytest.mark.parametrize(
    "save",
    [
        lambda text: ("\n\n<?xml version='1.0'?>\n" + text.replace("\n", "\r\n")).encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: re.sub(' xmlns=".*?"', "", text).encode(),
        lambda text: re.sub("<(/?)", r"<\1s:", text).replace("xmlns", "xmlns:s").encode(),
        lambda text: ('<!DOCTYPE svg [<!ENTITY c "red">]>' + text.replace("red", "&c;")).encode(),
    ],
)
def test_other_ways_to_save_change_nothing(save):
    clean, other = (from_bytes(data) for data in (PANEL, save(PANEL.decode())))
    assert np.array_equal(clean.coordinates, other.coordinates)


def doubling(levels):
    uses = (f'<g id="g{i + 1}">' + f'<use href="#g{i}"/>' * 2 + "</g>" for i in range(levels))
    return f'<defs><path id="g0" d="M0 0H1"/>{"".join(uses)}</defs><use href="#g{levels}"/>'


FAULTS = {
    'line 2: "1" cannot be read; L takes 2 numbers': '\n<path d="M0 0 L1"/>',
    "Z takes 0": '<path d="M0 0 H1 Z 1"/>',
    "must begin with M": '<path d="L1 1"/>',
    '"1,5" is not a length': '<line x1="1,5"/>',
    'the unit of "2em"': '<line x1="2em"/>',
    "has no y": '<polygon points="0 0 1"/>',
    "spin with 1 numbers": f'<g transform="spin(1)">{LINE}</g>',
    "line 3: not valid XML": "\n<g>\n</a>",
    "beyond the range": '<line x1="1e400"/>',
    "line 1: a coordinate": '<line x1="1e99999999999999999999"/>',
    "holds itself": '<g id="a"><use href="#a"/></g>',
    "one holds itself": '<symbol id="a"><use href="#a"/></symbol><use href="#a"/>',
    "more than 100 deep": "<g>" * 5000 + "</g>" * 5000,
    "nested more than 100": doubling(3000),
    "expands to more than 2,000,000": doubling(40),
    "raise --tolerance": '<circle r="1e15"/>',
    "more than 2,000,000 vertices": '<path d="M0 0Q1e300 1 1 1e300"/>',
}


@pytest.mark.parametrize("message", FAULTS)
def test_faults_and_limits_are_named(message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(FAULTS[message])


@pytest.mark.parametrize(
    ("entities", "message"),
    [
        pytest.param(
            "".join(f'<!ENTITY {a} "{f"&{b};" * 10}">' for a, b in pairwise("bcdefghijk"))
            + '<!ENTITY k "x">',
            "amplification|add too much",
            id="nested",
        ),
        ('<!ENTITY b SYSTEM "notes.txt">', "external entity"),
        pytest.param(f'<!ENTITY b "{"x" * 200_000}">', "add too much", id="repeated"),
    ],
)
def test_entities_are_limited(entities, message):
    with pytest.raises(InputError, match=message):
        read(f"<desc>{'&b;' * 60}</desc>", prologue=f"<!DOCTYPE svg [{entities}]>")


def test_selectors_are_limited(monkeypatch):
    monkeypatch.setattr("sweep.reading.formats.svg.document.MAX_SELECTOR_TESTS", 10_000)
    with pytest.raises(InputError, match="selector tests"):
        read(f"<style>a {'g ' * 20}{{stroke: red}}</style>" + "<g>" * 60 + "</g>" * 60)


@pytest.mark.parametrize("tolerance", [0, -1, math.nan, math.inf])
def test_the_tolerance_must_be_positive(tolerance):
    with pytest.raises(InputError, match="positive"):
        read(LINE, tolerance)


def damage(chance):
    extra = (
        '<style>g > .a, [x] {stroke: red; transform: rotate(3deg)}</style><symbol id="s" '
        'viewBox="0 0 2 2"><path d="m1 1c1 2 3 4 5 0s1 1 2 2q1 1 2 0t1 1a2 3 10 1 0 1 1z"/>'
        '</symbol><use href="#s" width="9" height="5%" transform="skewX(9) scale(2 3)"/>'
        '<rect width="4" height="3" rx="1"/><polygon class="a" points="1 2 3 4 5 9"/></g>'
    )
    tokens = re.findall(r"[\d.]+|\w+|\W", PANEL.decode().replace("</g>", extra))
    numbers = [i for i, token in enumerate(tokens) if token[0].isdigit()]
    for _ in range(chance.randint(1, 3)):
        if chance.random() < 0.7:
            odd = [
                "0",
                "-1",
                "90",
                "1e308",
                "1e-320",
                "1e-999",
                "1e999",
                "1e30",
                "1e-30",
                "",
                "nan",
            ]
            tokens[chance.choice(numbers)] = chance.choice(odd)
        else:
            tokens[chance.randrange(len(tokens))] = chance.choice([*tokens, "", "\0", "&#10;", "é"])
    return "".join(tokens).encode()


def test_damaged_files_give_a_result_or_an_input_error():
    chance, results = random.Random(0), 0
    for _ in range(120):
        with contextlib.suppress(InputError), warnings.catch_warnings(action="ignore"):
            results += np.isfinite(
                from_bytes(damage(chance), tolerance=1, partial=True).coordinates
            ).all()
    assert 12 < results < 120


def test_layers_inside_illustrator_s_wrapper():
    body = (
        '<switch><foreignObject requiredExtensions="x"/>'
        f'<g i:extraneous="self"><g id="cut">{LINE}</g></g></switch>'
    )
    segments = read(body, root='xmlns:i="http://ns.adobe.com/AdobeIllustrator/10.0/"')
    assert list(segments.attribute("layer")) == ["cut"]


@pytest.mark.parametrize("size", ["10em", "100vw", ""])
def test_the_outer_size_matters_only_to_percentages(size):
    root = f'width="{size}" height="{size}"'
    assert read(LINE, root=root).coordinates.tolist() == [[0.1, 0.7, 1, 2]]
    with pytest.raises(InputError, match="give <svg> a viewBox"):
        read('<line x2="50%"/>', root=root)


def test_display_has_no_letter_case():
    assert len(read(f'<g style="display:NONE">{LINE}</g>{LINE}')) == 1


RED = '<path d="M0 0H1" stroke="red"/>'


@pytest.mark.parametrize(
    ("body", "counted"),
    [
        *(
            (f'<path d="M0 1H1" {stroke}/>', "1 unstroked shape")
            for stroke in (
                'stroke="rgba(0,0,0,0)"',
                'stroke="#F000"',
                'style="stroke: hsl(0 0% 0% / 0%)"',
                'stroke="currentColor" color="transparent"',
                'stroke="red" style="stroke: initial"',
                'style="stroke: none !important; stroke: red"',
            )
        ),
        ('<g display="none"><line x1="2em"/><path d="L"/></g>', "2 hidden objects"),
        (f'<g visibility="collapse" transform="spin(1)">{RED}</g>', "1 hidden object"),
        (f'<svg width="0">{RED}</svg>', "1 hidden object"),
        ('<rect width="5"/><circle r="-1"/><path d="M1 1"/>', "3 empty shapes"),
        ('<Line x2="1"/><o:line xmlns:o="other" x2="1"/><inkscape:grid/>', "1 unknown element"),
        ("<style>path {marker: url(#arrow)}</style>", "1 marker"),
        ('<g><animateTransform to="9"/></g><script/>', "2 animations"),
    ],
)
def test_what_is_not_read_is_counted(body, counted):
    segments = read(RED + body)
    assert segments.coordinates.tolist() == [[0, 0, 1, 0]]
    assert segments.notes == (f"skipped {counted}",)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('<use href="other.svg#a"/>', "line 1: this <use> names no shape"),
        ('<path d="M0 0 L5"/>', "L takes 2 numbers"),
        ("<style>@import 'a.css';</style>", "a style sheet in another file"),
        ('<?xml-stylesheet href="a.css"?>', "a style sheet in another file"),
        ("<style>@media (min-width: 9px) {* {stroke: none}}</style>", "min-width"),
        ("<style>path:nth-child(2) {stroke: none}</style>", "nth-child"),
    ],
)
def test_what_may_hold_or_hide_a_line_needs_partial(body, cause):
    with pytest.raises(InputError, match=f"{cause}.*--partial"):
        read(RED + body)
    assert read(RED + body, partial=True).coordinates.tolist() == [[0, 0, 1, 0]]


@pytest.mark.parametrize(
    ("style", "segments"),
    [
        ("@import url(https://fonts.example/css); path:hover {stroke: none}", 2),
        ("@media print {* {stroke: none}} @media (min-width: 9px) {text {font-size: 3px}}", 2),
        ("@media screen {#b {stroke: none}}", 1),
        (":root #b, #b:hover {stroke: none}", 1),
    ],
)
def test_styles_apply_as_on_a_screen_at_rest(style, segments):
    assert (
        len(read(f'<style>{style}</style>{RED}<path id="b" d="M0 1H1" stroke="red"/>')) == segments
    )


@pytest.mark.parametrize(
    ("root", "tolerance"),
    [
        ('width="2in" viewBox="0 0 2 2"', 0.01 / 25.4),
        ('width="9cm" viewBox="0 0 9 9"', 0.001),
        ('width="9"', 0.01),
    ],
)
def test_the_tolerance_is_a_hundredth_of_a_millimetre_if_the_unit_is_stated(root, tolerance):
    middles = read('<circle r="1"/>', root=root).coordinates.reshape(-1, 2, 2).mean(axis=1)
    assert tolerance / 2 < 1 - np.hypot(*middles.T).min() <= tolerance


@pytest.mark.parametrize(
    ("curve", "kind"),
    [
        ('<path d="M0 0 A5 5 0 0 1 10 0"/>', "crossing"),
        ('<path d="M0 0 Q5 -10 10 0"/>', "crossing"),
        ('<path d="M0 0 A5 5 0 0 1 5 -5 A5 5 0 0 1 10 0"/>', "touch"),
    ],
)
def test_only_a_vertex_of_the_file_makes_a_touch(curve, kind):
    hits = sweep.intersections(read(curve + '<path d="M5 -9 V-1"/>', tolerance=1))
    assert [(hit.kind, hit.point) for hit in hits] == [(kind, (5, -5))]


def test_a_fault_counts_where_a_shape_is_visible_again():
    with pytest.raises(InputError, match="spin"):
        read('<g visibility="hidden" transform="spin(1)"><line visibility="visible"/></g>')


def test_a_switch_shows_its_first_child_that_applies():
    languages = ['systemLanguage="zz"', 'systemLanguage="de, en-GB"', ""]
    lines = "".join(f'<line x2="{x}" {language}/>' for x, language in enumerate(languages))
    segments = read(f"<switch>{lines}</switch>")
    assert segments.coordinates.tolist() == [[0, 0, 1, 0]]


@pytest.mark.parametrize(
    ("body", "clipped"),
    [
        ('<g clip-path="url(#box)"><path d="M0 0H10"/><path d="M5 5H11"/></g>', 1),
        ('<path clip-path="url(#box)" transform="rotate(30) scale(9)" d="M0 0H10V10"/>', 0),
        ('<path style="clip-path: url(\'#traced\')" d="M1 1H9"/>', 0),
        ('<path clip-path="url(#round)" d="M0 0H10"/>', 1),
        ('<path style="clip-path: circle(1px)" d="M0 0H10"/>', 1),
        ('<path mask="url(#m)" d="M0 0H10"/>', 1),
        ('<svg x="50" width="5" height="5"><path d="M0 0H5"/><path d="M0 1H6"/></svg>', 1),
        ('<svg width="5" height="5" overflow="visible"><path d="M0 1H6"/></svg>', 0),
    ],
)
def test_a_shape_that_a_clip_may_cut_needs_partial(body, clipped):
    clips = (
        '<clipPath id="box"><rect width="10" height="10"/></clipPath><mask id="m"/>'
        '<clipPath id="traced"><path d="M0 0V10H10V0Z"/></clipPath>'
        '<clipPath id="round"><circle r="5"/></clipPath>'
    )
    segments = read(clips + body, partial=True)
    assert len(segments.labels) == body.count("<path")
    assert sum("a clip" in cause for cause in segments.sources[0].unread) == clipped


def test_percentages_follow_each_size_that_a_symbol_is_used_at():
    symbol = '<symbol id="s"><g><line x2="100%"/></g></symbol>'
    uses = '<use href="#s" width="20" height="9"/><use href="#s" width="80" height="9"/>'
    assert read(symbol + uses).coordinates[:, 2].tolist() == [20, 80]


def test_css_sets_geometry():
    body = (
        "<style>path {d: path('M1 2 H3')} line {x: 5px}</style><path d='M0 0H1'/>"
        '<rect width="9" style="x: 1px; y: 50%; width: 2px; height: 3px"/>'
    )
    assert read(body).coordinates[:3].tolist() == [[1, 2, 3, 2], [1, 50, 3, 50], [3, 50, 3, 53]]
    with pytest.raises(InputError, match="property rotate"):
        read('<line style="rotate: 9deg"/>')


def test_a_colour_has_one_spelling():
    strokes = ["Red", "#F00", "rgb(255, 0, 0)", "currentColor", "#00f", "blue"]
    body = "".join(f'<line color="#ff0000" stroke="{stroke}"/>' for stroke in strokes)
    assert read(body).attribute("stroke").tolist() == ["red"] * 4 + ["#00f"] * 2


def test_a_whole_number_that_the_reading_would_change_is_refused():
    with pytest.raises(InputError, match=r"line 2: .* whole number 9007199254740993"):
        sweep.intersections(read('\n<path d="M0 0H9007199254740993"/>'))
    assert not sweep.intersections(read('<path d="M0 0H9007199254740992 V.12345678901234567891"/>'))


def test_a_file_that_is_cut_short_is_refused():
    for size in range(1, len(PANEL.rstrip()), 7):
        with pytest.raises(InputError, match="not valid XML"):
            from_bytes(PANEL[:size])


def test_groups_may_be_nested_nearly_to_the_limit():
    assert len(read("<g>" * 95 + LINE + "</g>" * 95, root='viewBox="to do"')) == 1
