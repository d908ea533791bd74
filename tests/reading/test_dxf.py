import contextlib
import io
import math
import pickle
import random
import re
import warnings
from collections import Counter
from functools import cache
from pathlib import Path

import ezdxf
import numpy as np
import pytest
import shapely
from ezdxf.xclip import XClip

import sweep
from sweep.model.errors import InputError
from sweep.model.features import Z

BRACKET = (Path(__file__).parents[2] / "data" / "bracket.dxf").read_bytes()
MIRRORED = {"extrusion": (0, 0, -1)}


@pytest.fixture
def model():
    return ezdxf.new(units=4).modelspace()


def saved(model):
    stream = io.StringIO()
    model.doc.write(stream)
    return model.doc.encode(stream.getvalue())


def from_bytes(data, tolerance=None, layer=None, **options):
    stream = io.BytesIO(data)
    stream.name = "d.dxf"
    return sweep.read(stream, tolerance=tolerance, layer=layer, **options)


def read(model, tolerance=None, layer=None, **options):
    return from_bytes(saved(model), tolerance, layer, **options)


def points(segments):
    return [*map(tuple, segments.coordinates[:, :2].tolist()), tuple(segments.coordinates[-1, 2:])]


def test_the_sample_meets_at_its_corners_but_for_one():
    segments = from_bytes(BRACKET, None, "OUTLINE")
    corners = [(0, 60), (20, 30), (20, 60), (30, 20), (80, 0), (80, 20)]
    assert [hit.point for hit in sweep.intersections(segments)] == corners
    assert segments.labels[-2:] == ("LINE 6", "ARC 7")
    assert segments.notes == ("1 curve flattened to within 0.01",)


def test_straight_entities_keep_their_decimals_and_handles(model):
    line = model.add_line((0.1, 0.2, 9), (0.3, 0.7))
    model.add_lwpolyline([(0, 0), (1, 0), (1, 1)], close=True, dxfattribs=MIRRORED)
    model.add_polyline3d([(5, 5, 1), (6, 6, 2)])
    model.add_point((7, 7))
    segments = read(model)
    assert segments.coordinates.tolist() == [
        [0.1, 0.2, 0.3, 0.7],
        *([0, 0, -1, 0], [-1, 0, -1, 1], [-1, 1, 0, 0]),
        [5, 5, 6, 6],
        [7, 7, 7, 7],
    ]
    assert segments.labels[0] == f"LINE {line.dxf.handle}"
    assert segments.notes == ()


CONTROLS = [(0, 0), (10, 30), (20, -10), (35, 5), (40, 20), (20, 25)]
CURVES = {
    "circle": lambda m: m.add_circle((1, 2), 20),
    "arc over zero": lambda m: m.add_arc((1, 2), 20, 300.5, 47),
    "negative angles": lambda m: m.add_arc((1, 2), 20, -30, -200),
    "mirrored arc": lambda m: m.add_arc((1, 2), 20, 10, 100, dxfattribs=MIRRORED),
    "tilted circle": lambda m: m.add_circle((1, 2, 3), 20, dxfattribs={"extrusion": (1, 2, 3)}),
    "ellipse": lambda m: m.add_ellipse((1, 2), (12, 9), 0.4),
    "mirrored ellipse": lambda m: m.add_ellipse((1, 2), (12, 9), 0.4, 5, 2, dxfattribs=MIRRORED),
    "bulges": lambda m: m.add_lwpolyline([(0, 0, 0.3), (20, 5, -2), (30, 9, 1)], "xyb", close=True),
    "old polyline": lambda m: m.add_polyline2d([(0, 0, -0.5), (20, 5, 0), (3, 9, 0)], "xyb"),
    "spline": lambda m: m.add_open_spline(CONTROLS),
    "unclamped": lambda m: m.add_open_spline(CONTROLS, 2, knots=range(9)),
    "rational": lambda m: m.add_rational_spline(CONTROLS, [1, 3, 0.5, 1, 2, 1]),
    "fitted": lambda m: m.add_spline(CONTROLS),
}


def trace(entity):
    """ezdxf's own points along a curve."""
    if "POLYLINE" in entity.dxftype():
        return [line for piece in entity.virtual_entities() for line in trace(piece)]
    if entity.dxftype() == "LINE":
        return [[entity.dxf.start.vec2, entity.dxf.end.vec2]]
    if entity.dxftype() == "SPLINE":
        curve = entity.construction_tool()
        low, high = curve.knots()[curve.degree], curve.knots()[curve.count]
        return [[point.vec2 for point in curve.points(np.linspace(low, high, 2000).tolist())]]
    return [[point.vec2 for point in entity.flattening(2e-5)]]


@pytest.mark.parametrize("tolerance", [0.2, 0.005])
@pytest.mark.parametrize("curve", CURVES)
def test_curves_stay_within_the_tolerance(model, curve, tolerance):
    true = shapely.MultiLineString([list(map(tuple, line)) for line in trace(CURVES[curve](model))])
    flat = shapely.LineString(points(read(model, tolerance)))
    assert shapely.hausdorff_distance(true, flat) < tolerance + 1e-4


@pytest.mark.parametrize("curve", ["spline", "rational", "fitted"])
def test_splines_end_where_the_file_says(model, curve):
    CURVES[curve](model)
    path = points(read(model))
    assert (path[0], path[-1]) == (CONTROLS[0], CONTROLS[-1])


@pytest.mark.parametrize(("gap", "meetings"), [(0, 2), (0.001, 1)])
def test_an_arc_ends_on_the_line_that_was_drawn_to_it(model, gap, meetings):
    start, end = (round(math.degrees(math.atan2(y, x)), 6) for x, y in ((4, 3), (-3, 4)))
    model.add_arc((0, 0), 5, start, end)
    model.add_line((4, 3), (-3 + gap, 4 - gap))
    found = sweep.intersections(read(model))
    assert Counter(hit.kind for hit in found) == {"endpoint": meetings}


def test_blocks_are_moved_turned_and_arrayed_exactly(model):
    inner = model.doc.blocks.new("inner", base_point=(0.1, 0))
    inner.add_line((0.1, 0), (0.2, 0))
    inner.add_line((0.1, 0), (0.1, 0.7), dxfattribs={"layer": "own"})
    model.doc.blocks.new("outer").add_blockref("INNER", (0, 0), dxfattribs={"xscale": 3})
    turned = {"rotation": 90, "layer": "cut", "yscale": 2}
    model.add_blockref("outer", (0.2, 0.1), dxfattribs=turned).grid((1, 2), (0, 10))
    segments = read(model)
    assert segments.coordinates.tolist() == [
        *([0.2, 0.1, 0.2, 0.4], [0.2, 0.1, -1.2, 0.1]),
        *([0.2, 10.1, 0.2, 10.4], [0.2, 10.1, -1.2, 10.1]),
    ]
    assert segments.attribute("layer").tolist() == ["cut", "own", "cut", "own"]
    assert len(set(segments.labels)) == 4


def test_what_is_skipped_is_counted_and_a_hidden_layer_can_be_chosen(model):
    model.doc.layers.add("guides").off()
    model.add_line((0, 0), (1, 1))
    model.add_line((0, 1), (1, 0), dxfattribs={"layer": "guides"})
    model.add_text("a")
    model.add_text("b")
    model.doc.paperspace().add_line((0, 0), (1, 1))
    assert read(model).coordinates.tolist() == [[0, 0, 1, 1]]
    assert read(model, layer="guides").coordinates.tolist() == [[0, 1, 1, 0]]
    assert read(model).notes == ("skipped 2 texts, 1 hidden object, 1 paper-space object",)
    with pytest.raises(InputError, match='layer "cut"; choose from: 0, guides'):
        read(model, layer="cut")


@pytest.mark.parametrize("version", ["R12", "R2000", "R2018"])
@pytest.mark.parametrize("form", ["asc", "bin"])
def test_every_version_and_form_reads_alike(tmp_path, version, form):
    document = ezdxf.new(version)
    document.modelspace().add_line((0.1, 0), (1, 1), dxfattribs={"layer": "Maße"})
    document.saveas(tmp_path / "d.dxf", fmt=form)
    segments = from_bytes((tmp_path / "d.dxf").read_bytes(), None, "Maße")
    assert segments.coordinates.tolist() == [[0.1, 0, 1, 1]]


@pytest.mark.parametrize("markers", [True, False])
@pytest.mark.parametrize("header", [True, False])
def test_newer_entities_need_no_header_and_no_subclass_markers(model, header, markers):
    model.add_lwpolyline(
        [(0, 0), (1, 0), (1, 1)], close=True, dxfattribs={"layer": "a", **MIRRORED}
    )
    model.add_open_spline(CONTROLS, 2, dxfattribs={"layer": "b"})
    data = saved(model)
    start = data.index(b"  0\nSECTION\n  2\nENTITIES")
    rest = (
        data[start:] if markers else re.sub(rb"100\nAcDb(Entity|Poly|Spl).*\n", b"", data[start:])
    )
    segments = from_bytes(data[: start * header] + rest)
    assert points(segments)[:3] == [(0, 0), (-1, 0), (-1, 1)]
    assert np.array_equal(segments.coordinates, read(model).coordinates)
    assert segments.coordinates[2].tolist() == [-1, 1, 0, 0]
    assert segments.attribute("layer").tolist() == ["a", "b"]


@pytest.mark.parametrize(
    "data",
    [BRACKET.replace(b"\n", b"\r\n"), BRACKET.replace(b"\n", b" \n "), b"\xef\xbb\xbf\n" + BRACKET],
    ids=["crlf", "padded", "bom"],
)
def test_other_ways_to_save_change_nothing(data):
    clean, other = (from_bytes(each).coordinates for each in (BRACKET, data))
    assert np.array_equal(clean, other)


@pytest.mark.parametrize(
    ("levels", "copies", "grid", "message"),
    [
        (30, 2, 1, "expands to more than 2,000,000"),
        (1, 1, 32_000, "expands to more than 2,000,000"),
        (400, 1, 1, "more than 100 deep"),
    ],
)
def test_blocks_are_limited(model, levels, copies, grid, message):
    model.doc.blocks.new("b0").add_line((0, 0), (1, 1))
    for level in range(levels):
        block = model.doc.blocks.new(f"b{level + 1}")
        for _ in range(copies):
            block.add_blockref(f"b{level}", (0, 0)).grid((grid, grid), (1, 1))
    model.add_blockref(f"b{levels}", (0, 0))
    with pytest.raises(InputError, match=message):
        read(model)


def test_a_block_that_holds_itself_is_refused(model):
    model.doc.blocks.new("a").add_blockref("a", (0, 0))
    model.add_blockref("a", (0, 0))
    with pytest.raises(InputError, match="holds itself"):
        read(model)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (BRACKET[:200], "not valid DXF"),
        (BRACKET.replace(b"0.02", b"0,02"), "not valid DXF .* line"),
        (BRACKET.replace(b"0.02", b"nan"), "LINE 6: nan is not a finite number"),
        (BRACKET.replace(b"40\n4\n", b"40\n1e14\n"), "at shape CIRCLE 8, .* raise --tolerance"),
    ],
    ids=["cut short", "comma", "nan", "huge circle"],
)
def test_faults_are_named(data, message):
    with pytest.raises(InputError, match=message):
        from_bytes(data)


@cache
def every_entity():
    model = ezdxf.new(units=4).modelspace()
    for add in CURVES.values():
        add(model)
    model.doc.blocks.new("b").add_line((0, 0), (1, 1))
    model.add_blockref("b", (1, 1), dxfattribs={"rotation": 9, "xscale": 2}).grid((2, 2), (3, 3))
    data = saved(model)
    return data[data.index(b"  0\nSECTION\n  2\nBLOCKS") : data.index(b"  0\nSECTION\n  2\nOBJ")]


def damage(chance):
    lines = [*every_entity().splitlines(), b"0", b"EOF"]
    odd = b"0 -1 1 2 16 90 1e308 1e-320 1e30 1e-30 nan inf 99999 x \xff".split()
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(lines) // 2) * 2
        if chance.random() < 0.3:
            del lines[at : at + chance.choice([2, 2, 6, 20])]
        else:
            lines[at + 1] = chance.choice(odd if chance.random() < 0.8 else lines)
    return b"\n".join(lines)


def test_damaged_files_give_a_result_or_an_input_error():
    chance, results = random.Random(0), 0
    for _ in range(50):
        with contextlib.suppress(InputError), warnings.catch_warnings(action="ignore"):
            results += np.isfinite(from_bytes(damage(chance), 1, None).coordinates).all()
    assert 5 < results < 50


def test_layer_names_beyond_an_old_file_s_code_page():
    model = ezdxf.new("R2000").modelspace()
    model.doc.layers.add("折").off()
    for y, layer in enumerate(["切 ä", "折"]):
        model.add_line((0, y), (1, y), dxfattribs={"layer": layer})
    assert read(model, layer="折").coordinates.tolist() == [[0, 1, 1, 1]]
    assert list(read(model).attribute("layer")) == ["切 ä"]


@pytest.mark.parametrize(
    ("state", "layer", "heights"),
    [("freeze", None, []), ("freeze", "own", []), ("freeze", "OLD", [0]), ("off", None, [1])],
)
def test_a_frozen_layer_hides_a_whole_insertion_and_one_that_is_off_does_not(
    model, state, layer, heights
):
    getattr(model.doc.layers.add("old"), state)()
    block = model.doc.blocks.new("b")
    block.add_line((0, 0), (1, 0))
    block.add_line((0, 1), (1, 1), dxfattribs={"layer": "own"})
    model.add_blockref("b", (0, 0), dxfattribs={"layer": "old"})
    with warnings.catch_warnings(action="ignore"):
        assert read(model, layer=layer).coordinates[:, 1].tolist() == heights


def test_colours_come_from_the_entity_its_layer_or_its_insertion(model):
    model.doc.layers.add("Red", color=1)
    model.doc.layers.add("true", true_color=0x00FF80)
    inner = model.doc.blocks.new("inner")
    for style in ({}, {"color": 0, "layer": "true"}, {"layer": "true"}, {"color": 4}):
        inner.add_point((0, 0), dxfattribs=style)
    model.doc.blocks.new("outer").add_blockref("inner", (0, 0))
    model.add_blockref("outer", (0, 0), dxfattribs={"layer": "RED", "color": 2})
    model.add_blockref("inner", (0, 0), dxfattribs={"color": 3})
    segments = read(model)
    colors = segments.attribute("color").tolist()
    assert colors == ["1", "1", "#00ff80", "4", "7", "3", "#00ff80", "4"]
    assert segments.attribute("layer")[0] == "Red"


@pytest.mark.parametrize("extrusion", [(1, 0, 0), (1, 2, 3), (0, 0, -1)])
def test_tilted_blocks_are_seen_from_above(model, extrusion):
    inner = model.doc.blocks.new("inner", base_point=(1, 2, 3))
    inner.add_line((0, 0, 1), (1, 2, 5))
    inner.add_polyline3d([(5, 5, 1), (6, 6, 2)])
    inner.add_arc((1, 2, 4), 3, 10, 100, dxfattribs={"extrusion": (0, 1, 1)})
    inner.add_open_spline([(0, 0, 0), (1, 0, 3), (2, 2, 1), (3, 0, 7)])
    tilt = {"extrusion": (2, 1, 1), "rotation": 20, "zscale": 2}
    nested = model.doc.blocks.new("outer").add_blockref("inner", (1, 1, 2), dxfattribs=tilt)
    outer = model.add_blockref("outer", (3, 1, 2), dxfattribs={"extrusion": extrusion, "xscale": 2})
    outer.grid((1, 2), (0, 10))
    line, _, arc, _ = inner
    ends = [
        (line.dxf.start, line.dxf.end),
        ((5, 5, 1), (6, 6, 2)),
        (arc.start_point, arc.end_point),
        ((0, 0, 0), (3, 0, 7)),
    ]
    expected = [
        [(nested.matrix44() @ copy.matrix44()).transform(end).vec2 for end in pair]
        for copy in outer.multi_insert()
        for pair in ends
    ]
    segments = read(model)
    own = [segments.coordinates[segments.features == feature] for feature in range(8)]
    found = [[rows[0, :2], rows[-1, 2:]] for rows in own]
    assert np.allclose(found, [[tuple(end) for end in pair] for pair in expected], atol=1e-9)


def test_a_clip_needs_partial(model):
    model.doc.blocks.new("b").add_line((0, 0), (10, 0))
    insertion = model.add_blockref("b", (0, 0))
    insertion.add_attrib("tag", "text")
    XClip(insertion).set_block_clipping_path([(-1, -1), (2, 1)])
    model.add_polyline2d([])
    with pytest.raises(InputError, match=r"a clip or mask.*--partial"):
        read(model)
    assert read(model, partial=True).notes[0] == "skipped 1 text, 1 empty shape"


@pytest.mark.parametrize(
    "draw",
    [
        lambda model: model.add_mline([(0, 4), (4, 0)]),
        lambda model: model.add_xline((0, 4), (1, -1)),
        lambda model: model.add_3dface([(0, 4), (4, 0), (4, 4)]),
        lambda model: model.add_polyface(),
        lambda model: model.add_blockref("absent", (0, 0)),
    ],
)
def test_an_entity_that_may_hold_lines_is_never_passed_over(model, draw):
    model.add_line((0, 0), (4, 4))
    draw(model).dxf.layer = "other"
    with pytest.raises(InputError, match="--partial"):
        read(model)
    assert len(read(model, partial=True)) == 1
    model.doc.layers.add("other").freeze()
    assert len(read(model)) == 1


def test_an_unknown_entity_matters_only_on_its_layer(model):
    model.add_line((0, 0), (4, 4))
    model.add_ray((0, 0), (1, 0), {"layer": "other"})
    data = saved(model).replace(b"\nRAY\n", b"\nAEC_WALL\n")
    with pytest.raises(InputError, match="AEC_WALL"):
        from_bytes(data)
    assert len(from_bytes(data, layer="0")) == 1


def test_a_line_crosses_a_spline_at_a_knot(model):
    model.add_open_spline([(0, 0), (1, 2), (3, 2), (4, 0)], degree=2)
    model.add_line((2, 0), (2, 3))
    assert [(hit.kind, hit.point) for hit in sweep.intersections(read(model))] == [
        ("crossing", (2, 2))
    ]


def test_the_tolerance_follows_the_unit(model):
    model.doc.units = 1
    model.add_circle((0, 0), 0.5)
    middles = read(model).coordinates.reshape(-1, 2, 2).mean(axis=1)
    assert 0.005 < 25.4 * (0.5 - np.hypot(*middles.T).min()) <= 0.01


def test_a_faulty_entity_matters_only_if_it_shows(model):
    model.doc.layers.add("old").freeze()
    model.add_line((0, 0), (1, 1))
    model.add_line((0, 0), (math.inf, 1), dxfattribs={"layer": "old"})
    assert len(read(model)) == 1
    with pytest.raises(InputError, match="inf is not a finite"):
        read(model, layer="old")


A_LINE = "0 LINE 10 0 20 0 11 1 21 1"
ENTITIES = "0 SECTION 2 ENTITIES {} 0 ENDSEC ".format


@pytest.mark.parametrize(
    ("tags", "message"),
    [
        (ENTITIES(A_LINE) + A_LINE, "LINE stands outside"),
        (ENTITIES(A_LINE).replace("ENTITIES", "ENTITY"), "LINE stands outside"),
        (ENTITIES(A_LINE) * 2, "two ENTITIES sections"),
        (ENTITIES(A_LINE) + "0 EOF " + ENTITIES(A_LINE), "another drawing follows"),
        (ENTITIES("0 LINE 10 5 20 5"), "LINE 1: it has no end"),
        (ENTITIES("0 CIRCLE 10 5 20 5"), "it has no radius"),
        (ENTITIES("0 POLYLINE 66 1 0 VERTEX 8 a 0 SEQEND"), "has no location"),
        (ENTITIES(A_LINE.replace("11 1", "11 9007199254740993")), "whole number 9007199254740993"),
    ],
)
def test_what_ezdxf_would_drop_or_make_up_is_refused(tags, message):
    data = "\n".join([*tags.split(), "0", "EOF"]).encode()
    with pytest.raises(InputError, match=message):
        sweep.intersections(from_bytes(data))


@pytest.mark.parametrize("form", ["asc", "bin"])
def test_a_file_that_is_cut_short_is_refused(tmp_path, form):
    ezdxf.read(io.StringIO(BRACKET.decode())).saveas(tmp_path / "d.dxf", fmt=form)
    data = (tmp_path / "d.dxf").read_bytes()
    for size in range(len(data) - 4, len(data) - 500, -23):
        with pytest.raises(InputError, match="not valid DXF"):
            from_bytes(data[:size])


def test_entities_with_one_handle_are_all_read_and_only_our_reading_is_quiet(caplog):
    tags = ENTITIES(" ".join([A_LINE.replace("LINE", "LINE 5 A0")] * 2)) + "0 EOF"
    text = tags.replace(" ", "\n")
    assert len(from_bytes(text.encode())) == 2
    assert not caplog.records
    ezdxf.read(io.StringIO(text))
    assert "non-unique" in caplog.text


def heights_of(segments):
    return pickle.loads(pickle.dumps(segments)).values_at_ends(Z, np.arange(len(segments)))


def test_each_vertex_has_its_height(model):
    model.add_line((0, 0), (1, 0))
    assert not read(model).has_vertex_column(Z)
    model.add_text("between")
    model.add_line((0, 0, 7), (1, 1, 8), {"invisible": 1})
    model.add_polyline3d([(0, 0, 1), (1, 0, 2), (1, 0, 3), (1, 1, 4)], close=True)
    model.add_lwpolyline([(0, 0), (1, 0)], dxfattribs={"elevation": 5, **MIRRORED})
    model.doc.blocks.new("pipe").add_line((0, 0, 0.1), (1, 0, 0.3))
    model.add_blockref("pipe", (0, 0, 0.1), {"zscale": 2, "layer": "pipes"})
    expected = [[0, 0], [1, 2], [3, 4], [4, 1], [-5, -5], [0.3, 0.7]]
    assert heights_of(read(model)).tolist() == expected
    assert heights_of(read(model, layer="pipes")).tolist() == expected[-1:]


def test_heights_in_tilted_blocks_are_those_that_ezdxf_gives(model):
    model.doc.blocks.new("inner", base_point=(1, 2, 3)).add_line((0, 1, 2), (3, 5, 4))
    tilted = {"extrusion": (1, 2, 2), "rotation": 30, "xscale": 2, "yscale": 2, "zscale": 2}
    model.doc.blocks.new("outer").add_blockref("inner", (4, 5, 6), tilted)
    array = model.add_blockref("outer", (1, 1, 1), {"extrusion": (0, 1, 0)}).grid((2, 1), (10, 0))
    lines = [
        line.dxf
        for copy in array.multi_insert()
        for inner in copy.virtual_entities()
        for line in inner.virtual_entities()
    ]
    assert np.allclose(heights_of(read(model)), [[line.start.z, line.end.z] for line in lines])


def test_a_curve_has_heights_between_its_ends_only_if_it_is_horizontal(model):
    model.add_circle((0, 0, 2.5), 1)
    model.add_open_spline([(0, 0, 2.5), (1, 1, 2.5), (2, 0, 2.5), (3, 3, 2.5)])
    model.add_arc((0, 0, 0), 1, 0, 90, dxfattribs={"extrusion": (0, -1, 1), "layer": "tilted"})
    assert set(heights_of(read(model, layer="0")).ravel()) == {2.5}
    first, *inner, last = heights_of(read(model, layer="tilted")).ravel()
    assert (first, last) == (0, pytest.approx(0.5**0.5))
    assert np.isnan(inner).all()
