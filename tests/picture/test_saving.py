"""What the canvas saves must go back into use as the input did."""

import io
import json

import pytest

import sweep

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


def test_several_files_keep_their_names_and_their_empty_columns(open_canvas, roads, tmp_path):
    roads(({"name": "Old", "toll": None}, [[0, 0], [2, 2]]), name="old.geojson")
    roads(({"name": "New"}, [[0, 2], [2, 0]]), name="new.geojson")
    canvas = open_canvas(sweep.read(tmp_path / "old.geojson", tmp_path / "new.geojson"))
    assert [feature["properties"] for feature in json.loads(canvas.download()[1])["features"]] == [
        {"name": "Old", "toll": None, "file": "old.geojson"},
        {"name": "New", "file": "new.geojson"},
    ]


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
