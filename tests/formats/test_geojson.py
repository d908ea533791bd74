import json

import pytest

import sweep

ROWS = [[0, 0, 4, 4.5], [0, 4, 4, 0]]
LINES = [{"type": "LineString", "coordinates": [row[:2], row[2:]]} for row in ROWS]


def feature(geometry, **members):
    return {"type": "Feature", "properties": None, "geometry": geometry, **members}


def collection(*features, **members):
    return json.dumps({"type": "FeatureCollection", "features": features, **members}, indent=1)


def named(crs):
    return collection(crs={"type": "name", "properties": {"name": crs}})


@pytest.mark.parametrize(
    "text",
    [
        collection(*map(feature, LINES)),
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
    assert load("a.geojson", named(name)).crs == crs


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
        ("[" * 100_000, "nested too deeply"),
        ('{"type":"GeometryCollection","geometries":[' * 101 + "]}" * 101, "more than 100 deep"),
        ('{"type": "Point", "coordinates": [0, ' + "1" * 5000 + "]}", "more than 2,000 digits"),
    ],
    ids=lambda text: text[:40],
)
def test_refusals(refusal, text, message):
    assert message in refusal("a.geojson", text)
