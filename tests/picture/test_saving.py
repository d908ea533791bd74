"""What the canvas saves must go back into use as the input did."""

import io
import json

import pytest

import sweep

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect

CROSS = "LINESTRING (0 2, 8 2)\nLINESTRING (4 0, 4 4, 4 8)"


def square(low, high):
    return [[low, low], [high, low], [high, high], [low, high], [low, low]]


@pytest.mark.filterwarnings("ignore::sweep.InputWarning")
def test_a_mended_map_is_saved_with_its_attributes_system_and_polygons(open_canvas):
    island = {"type": "MultiPolygon", "coordinates": [[square(2, 8), square(3, 7)], [square(4, 6)]]}
    typed = {"id": 2**60 + 1, "name": 'שדרה "1"\n', "lit": True, "wide": 2.0, "tags": {"a": [1]}}
    features = [
        (typed, {"type": "LineString", "coordinates": [[0, 0], [8, 0.1234567890123]]}),
        ({"name": "Unmapped", "wide": ""}, None),
        ({"name": "Lake", "__proto__": "7"}, island),
        ({"name": "Wells"}, {"type": "MultiPoint", "coordinates": [[0, 7], [0, 8]]}),
        ({"name": "Gone"}, {"type": "LineString", "coordinates": [[0, 3], [0, 5]]}),
    ]
    collection = {
        "type": "FeatureCollection",
        "crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::3067"}},
        "features": [{"type": "Feature", "properties": p, "geometry": g} for p, g in features],
    }
    canvas = open_canvas(json.dumps(collection), "geojson")
    canvas.click((0, 4))
    canvas.press("Delete")
    canvas.click((1, 0))
    canvas.drag((0, 0), (0, 1))
    name, text = canvas.download()
    del collection["features"][-1]
    collection["features"][0]["geometry"]["coordinates"][0] = [0, 1]
    assert name == "drawing.geojson"
    # As text, since Python takes 2.0 for 2, and True for 1.
    assert json.dumps(json.loads(text), sort_keys=True) == json.dumps(collection, sort_keys=True)
    assert canvas.saved()[1:] == [
        "MULTIPOLYGON (((2 2, 8 2, 8 8, 2 8, 2 2), (3 3, 7 3, 7 7, 3 7, 3 3)), "
        "((4 4, 6 4, 6 6, 4 6, 4 4)))",
        "MULTIPOINT (0 7, 0 8)",
    ]


@pytest.mark.release
def test_several_files_keep_their_names_and_their_empty_columns(open_canvas, roads, tmp_path):
    roads(({"name": "Old", "toll": None}, [[0, 0], [2, 2]]), name="old.geojson")
    roads(({"name": "New"}, [[0, 2], [2, 0]]), name="new.geojson")
    canvas = open_canvas(sweep.read(tmp_path / "old.geojson", tmp_path / "new.geojson"))
    assert [feature["properties"] for feature in json.loads(canvas.download()[1])["features"]] == [
        {"name": "Old", "toll": None, "file": "old.geojson"},
        {"name": "New", "file": "new.geojson"},
    ]


@pytest.mark.release
def test_bare_lines_are_saved_as_wkt(open_canvas):
    assert open_canvas(CROSS).download() == ("drawing.wkt", CROSS + "\n")


def test_a_drawing_reopens_the_way_up_that_it_was_in_every_format(open_canvas):
    original = """<svg xmlns="http://www.w3.org/2000/svg" width="20mm" height="20mm"
      viewBox="0 0 10 10" xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape">
      <g inkscape:groupmode="layer" inkscape:label="a&lt;b" stroke="red" stroke-width="0.05">
      <path id="roof" d="M0 4L4 1L8 4Z"/></g><path id="post" d="M4 2V9" stroke="blue"/></svg>"""
    before = sweep.read(io.StringIO(original), format="svg")
    canvas = open_canvas(original, "svg")
    name, text = canvas.download()
    after = sweep.read(io.StringIO(text), format="svg")
    assert (name, after.labels) == ("drawing.svg", ("roof", "post"))
    assert after.coordinates.tolist() == before.coordinates.tolist()
    for attribute in "layer", "stroke":
        assert after.attribute(attribute).tolist() == before.attribute(attribute).tolist()
    assert 'width="20mm"' in text and 'stroke-width="0.05"' in text
    for format in "WKT", "GeoJSON":
        text = canvas.download(f"{format}, y up")[1]
        after = sweep.read(io.StringIO(text), format=format.lower())
        assert after.coordinates.tolist() == (before.coordinates * [1, -1, 1, -1]).tolist()
    assert after.labels == ("roof", "post")


FEATURES = [
    '{"type": "Feature", "id": 9007199254740993, "properties": {"id": "a", "toll": null},'
    ' "geometry": {"type": "LineString", "coordinates": [[0,0,5],[2,0,6],[2,2,7],[0,0,5]]}}',
    '{"id":"b","type":"Feature","properties":null,"note":"], \\"{","bbox":[4,0,6,2],'
    '"geometry":{"type":"MultiPolygon","coordinates":[[[[4,0],[6,0],[6,2.0],[4,0]]]]}}',
    '{"type": "Feature", "properties": {"wide": 2.50}, "geometry": null}',
    '{"type": "Feature", "id": 4, "properties": {"wide": 1},'
    ' "geometry": {"type": "MultiLineString", "coordinates": [[[0, 4], [0, 4], [6, 4]]]}}',
]
COLLECTION = f'{{"type": "FeatureCollection", "name": "roads", "features": [{",".join(FEATURES)}]}}'


@pytest.fixture
def open_file(open_canvas, tmp_path):
    def open_on(text, **options):
        (tmp_path / "map.geojson").write_text(text)
        return open_canvas(sweep.read(tmp_path / "map.geojson", **options))

    return open_on


@pytest.mark.filterwarnings("ignore::sweep.InputWarning")
def test_geojson_comes_back_as_it_was_but_for_what_was_edited(tab, open_file):
    canvas = open_file(COLLECTION)
    expect(tab.locator("#losses")).to_be_hidden()
    text, expected = canvas.download()[1], json.loads(COLLECTION)
    assert json.loads(text) == expected
    assert '"wide":2.50' in text and "[6,2.0]" in text
    canvas.click((5, 0))
    canvas.drag((6, 0), (6, 1))
    expected["features"][1]["geometry"]["coordinates"][0][0][1] = [6, 1]
    del expected["features"][1]["bbox"]
    canvas.click((1, 0))
    canvas.drag((2, 2), (2, 3))
    expected["features"][0]["geometry"]["coordinates"][2] = [2, 3, 7]
    assert json.loads(canvas.download()[1]) == expected
    assert canvas.saved()[0] == "LINESTRING Z (0 0 5, 2 0 6, 2 3 7, 0 0 5)"
    expect(tab.locator("#losses")).to_contain_text("labels and attributes; features with no geom")


def test_an_edited_line_keeps_every_z_and_m_and_its_repeated_vertices(open_canvas):
    lines = [
        "LINESTRING ZM (0 0 1 10, 4 0 2 20, 4 0 9 30, 8 0 3 40)",
        "POLYGON Z ((0 2 5, 8 2 6, 8 6 7, 0 6 8, 0 2 5))",
        "LINESTRING M (0 8 1, 8 8 2)",
    ]
    canvas = open_canvas("\n".join(lines))
    assert canvas.saved() == lines
    canvas.click((2, 0))
    canvas.drag((4, 0), (4, 1))
    canvas.click((4, 6))
    canvas.press("Delete")
    assert canvas.saved()[:2] == [
        "LINESTRING ZM (0 0 1 10, 4 1 2 20, 4 1 9 30, 8 0 3 40)",
        "LINESTRING Z (0 6 8, 0 2 5, 8 2 6, 8 6 7)",
    ]
    first = json.loads(canvas.download("GeoJSON")[1])["features"][0]["geometry"]
    assert first["coordinates"] == [[0, 0, 1, 10], [4, 1, 2, 20], [4, 1, 9, 30], [8, 0, 3, 40]]


NAMED = COLLECTION.replace(
    '"roads"', '"Töölö", "crs": {"type": "name", "properties": {"name": "EPSG:3067"}}'
)


@pytest.mark.filterwarnings("ignore::sweep.InputWarning")
@pytest.mark.release
def test_geojson_from_a_pipe_or_in_another_encoding_comes_back_too(open_canvas, tmp_path):
    path = tmp_path / "map.txt"
    path.write_text(NAMED, "cp1252")
    for source in io.StringIO(NAMED), path:
        canvas = open_canvas(sweep.read(source, format="geojson", encoding="cp1252"))
        assert json.loads(canvas.download()[1]) == json.loads(NAMED)


@pytest.mark.filterwarnings("ignore::sweep.InputWarning")
@pytest.mark.release
def test_geojson_too_long_to_copy_is_said_to_lose_its_members(tab, open_file, monkeypatch):
    monkeypatch.setattr("sweep.canvas.saving.MOST_ORIGINAL_TEXT", 100)
    open_file(json.dumps(json.loads(NAMED)))
    expect(tab.locator("#losses")).to_contain_text("members besides geometry and properties")


@pytest.mark.filterwarnings("ignore::sweep.InputWarning")
@pytest.mark.release
def test_features_on_lines_of_their_own_and_chosen_by_where_keep_their_members(tab, open_file):
    canvas = open_file("\n".join(FEATURES), where="wide=1")
    expect(tab.locator("#losses")).to_contain_text("--where")
    assert json.loads(canvas.download()[1])["features"] == [json.loads(FEATURES[3])]


@pytest.mark.filterwarnings("ignore::sweep.InputWarning")
@pytest.mark.release
def test_a_reprojected_map_is_saved_where_it_is_shown(open_file):
    pytest.importorskip("pyproj")
    canvas = open_file(COLLECTION, crs="EPSG:3857")
    text = canvas.download()[1]
    saved = sweep.read(io.StringIO(text), format="geojson")
    assert saved.crs == "EPSG:3857"
    assert saved.coordinates.tolist() == canvas.server.segments.coordinates.tolist()
    assert [each.get("id") for each in json.loads(text)["features"]] == [2**53 + 1, "b", None, 4]


@pytest.mark.filterwarnings("ignore::sweep.InputWarning")
def test_what_a_save_leaves_out_is_said_before_it(tab, open_canvas):
    drawing = """<svg xmlns="http://www.w3.org/2000/svg"><text>a</text>
      <path d="M0 0Q4 4 8 0" stroke="red" stroke-dasharray="1 1"/></svg>"""
    for text, format, losses in [
        (drawing, "svg", ["dashes", "text", "curves"]),
        ("LINESTRING M (0 0 1, 0 0 2, 1 1 3)", "wkt", ["measures"]),
    ]:
        open_canvas(text, format)
        tab.select_option("#format", index=1)
        for loss in losses:
            expect(tab.locator("#losses")).to_contain_text(loss)
    open_canvas(CROSS)
    expect(tab.locator("#losses")).to_be_hidden()
