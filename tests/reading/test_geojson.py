import json

import pytest

import sweep
from sweep.model.segments import segments_of
from sweep.reading.objects import from_geo

ROWS = [[0, 0, 4, 4.5], [0, 4, 4, 0]]
LINES = [{"type": "LineString", "coordinates": [row[:2], row[2:]]} for row in ROWS]


def feature(geometry, **members):
    return {"type": "Feature", "properties": None, "geometry": geometry, **members}


def collection(*features, **members):
    return json.dumps({"type": "FeatureCollection", "features": features, **members}, indent=1)


def named(crs):
    return {"type": "name", "properties": {"name": crs}}


@pytest.mark.parametrize(
    "text",
    [
        collection(*map(feature, LINES)),
        collection(*map(feature, LINES), geometryType="LineString", numberMatched=2, bbox=[0] * 4),
        collection(*(feature(line, features=[], WKT="", coordinates=[]) for line in LINES)),
        collection(feature(LINES[0])) + collection(feature(LINES[1])),
        json.dumps(list(map(feature, LINES))),
        json.dumps(feature({"type": "GeometryCollection", "geometries": LINES})),
        "\n".join(json.dumps(feature(line)) for line in LINES),
        "".join(f"\x1e{json.dumps(line)}\n" for line in LINES),
        '{"type": "multilinestring", "coordinates": [[[0,0,1],[4,4.5]], [], [[0,4,null],[4,0]]]}',
    ],
)
@pytest.mark.parametrize("name", ["a.geojson", "a.json", "a.txt"])
def test_forms(load, name, text):
    segments = load(name, text)
    assert (segments.coordinates.tolist(), segments.numbers, segments.crs) == (
        ROWS,
        "decimal",
        None,
    )


def test_labels_attributes_and_null_geometry(load):
    text = collection(
        feature(LINES[0], id=7, properties={"name": "High Street", "lanes": 2}),
        feature(None),
        feature(LINES[1], properties={"name": "Mill Lane"}),
    )
    with pytest.warns(sweep.InputWarning, match="skipped 1 feature"):
        segments = load("a.geojson", text)
    assert segments.labels == ("7", "2", "Mill Lane")
    assert segments.features.tolist() == [0, 2]
    assert segments.attribute("lanes").tolist() == [2, None, None]


def test_features_on_lines_of_their_own_are_known_by_line(load):
    assert load("a.jsonl", "\n\n".join(map(json.dumps, LINES))).labels == ("1", "3")


@pytest.mark.parametrize(
    ("name", "crs"),
    [
        ("urn:ogc:def:crs:OGC:1.3:CRS84", "EPSG:4326"),
        ("urn:ogc:def:crs:EPSG::3857", "EPSG:3857"),
        ("http://www.opengis.net/def/crs/EPSG/0/27700", "EPSG:27700"),
        ("epsg:4326", "EPSG:4326"),
    ],
)
def test_coordinate_systems(load, name, crs):
    for text in (
        collection(feature(LINES[0]), crs=named(name)),
        collection(feature(LINES[0], crs=named(name))),
        collection(feature(LINES[0] | {"crs": named(name)})),
        json.dumps({"type": "GeometryCollection", "geometries": [LINES[0] | {"crs": name}]}),
    ):
        assert load("a.geojson", text).crs == crs


def test_only_a_file_that_names_no_crs_is_in_degrees(source_of):
    assert source_of("a.geojson", collection(feature(LINES[0]))).implied_degrees
    for crs in (named("EPSG:3857"), None):
        assert not source_of("a.geojson", collection(feature(LINES[0]), crs=crs)).implied_degrees


@pytest.mark.parametrize(
    ("geometry", "expected"),
    [
        (LINES[0], (False, False)),
        ({"type": "MultiPolygon", "coordinates": [[[[0, 0], [4, 0], [0, 3]]]]}, (True, False)),
        ({"type": "LineString", "coordinates": [[0, 0, 1], [4, 0, 1]]}, (False, True)),
        ({"type": "LineString", "coordinates": [[0, 0], [4, 0, 1]]}, (False, True)),
    ],
)
def test_polygons_and_heights_are_noted(source_of, geometry, expected):
    of_object = segments_of(from_geo(geometry)).sources[0]
    for source in (source_of("a.geojson", json.dumps(geometry)), of_object):
        assert (source.has_polygons, source.has_z) == expected
    assert not of_object.implied_degrees


@pytest.mark.parametrize(
    ("members", "second", "message"),
    [
        ({"numberMatched": 9}, LINES[1], "sent 2 features, and says that it has more"),
        ({"properties": {"exceededTransferLimit": True}}, LINES[1], "says that it has more"),
        ({}, LINES[1] | {"crs": named("EPSG:27700")}, "no CRS (1) are taken as EPSG:27700"),
        ({}, {"type": "LineString", "coordinates": [[0, 4, 4, 0]]}, "as a point (feature 2)"),
    ],
)
def test_what_is_in_doubt_is_named(warned, members, second, message):
    rows, warning = warned("a.geojson", collection(feature(LINES[0]), feature(second), **members))
    assert (rows[0], len(rows)) == (ROWS[0], 2)
    assert message in warning


def test_no_part_of_a_file_passes_for_the_whole(refusal):
    text = json.dumps(feature(LINES[0], id="a"))
    for length in range(1, len(text)):
        assert "line 2: not valid JSON" in refusal("a.jsonl", f"{text}\n{text[:length]}")
    assert refusal("a.geojson", text[:-1]).endswith("is the file cut short?")


def test_our_own_pieces_are_read_back(load):
    text = collection(*(feature(line, properties={"type": "Point"}) for line in LINES))
    pieces = sweep.split(load("a.geojson", text))
    sweep.write(pieces, "pieces.jsonl", keep=["type"])
    sweep.write(pieces, "pieces.wkt")
    segments = sweep.read("pieces.jsonl")
    assert segments.coordinates.tolist() == sweep.read("pieces.wkt").coordinates.tolist()
    assert (len(segments), segments.labels) == (4, ("1", "2", "3", "4"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"type":\n}', "line 3: not valid JSON at column 1"),
        (collection(feature(LINES[0]), feature({"type": "Arc"})), "feature 2: 'Arc' is not a Geo"),
        ('{"type": "Point"}', "a Point needs 'coordinates'"),
        ('{"type": "Point", "coordinates": [NaN, 0]}', "nan is not a finite"),
        ('{"type": "Point", "coordinates": ["1", 0]}', "'1' is not a number"),
        ('{"type": "Point", "coordinates": [true, false]}', "true is not a number"),
        (
            json.dumps([LINES[0], {"type": "LineString", "coordinates": [[2, False], [3, 4]]}]),
            "feature 2: false is not a number",
        ),
        ('{"type": "Polygon", "coordinates": [[0, 0], [1, 1]]}', "not nested as"),
        (json.dumps(LINES[0]) + '\n{"type": "LineString", "coordinates": [[0]]}', "line 2: a li"),
        ('{"walls": []}', 'which has a "type"'),
        ('{"type": "Topology"}', "--from gis"),
        ('{"geometryType": "esriGeometryPolyline", "features": []}', "--from gis"),
        (json.dumps(LINES[0])[:-1] + ', "coordinates": []}', 'member "coordinates" twice'),
        (
            "\n".join(json.dumps(feature(LINES[0] | {"crs": f"EPSG:{n}"})) for n in (27700, 3857)),
            "line 2: it is in EPSG:3857, but those before it are in EPSG:27700",
        ),
        ("[" * 100_000, "nested too deeply"),
        ('{"type":"GeometryCollection","geometries":[' * 101 + "]}" * 101, "more than 100 deep"),
        ('{"type": "Point", "coordinates": [0, ' + "1" * 5000 + "]}", "more than 2,000 digits"),
    ],
    ids=lambda text: text[:40],
)
def test_refusals(refusal, text, message):
    assert message in refusal("a.geojson", text)
