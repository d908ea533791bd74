import json
import tracemalloc

import pytest
import shapely

import sweep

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
    of_object = sweep.prepare(geometry).sources[0]
    for source in (source_of("a.geojson", json.dumps(geometry)), of_object):
        assert (source.has_polygons, source.has_z) == expected
    assert not of_object.implied_degrees


NEXT = {"links": [{"rel": "self"}, {"rel": "next", "href": "items?offset=1"}]}


@pytest.mark.parametrize(
    ("members", "second", "message"),
    [
        ({"numberMatched": 9}, feature(None), "sent 2 features, and says that it has more"),
        ({"properties": {"exceededTransferLimit": True}}, feature(None), "says that it has more"),
        (NEXT, feature(None), "says that it has more"),
        ({}, feature(None, place=LINES[1]), 'feature 2: the geometry in "place" is not read'),
        ({}, feature(None, temporalGeometry={"type": "MovingPoint"}), '"temporalGeometry" is not'),
    ],
)
def test_a_missing_part_is_refused_unless_a_part_will_do(load, refusal, members, second, message):
    text = collection(feature(LINES[0]), second, **members)
    assert message in refusal("a.geojson", text)
    assert load("a.geojson", text, partial=True).coordinates.tolist() == ROWS[:1]


@pytest.mark.parametrize("members", [{}, {"numberMatched": 2}])
def test_all_the_pages_of_a_reply_are_the_whole(load, members):
    first, second = feature(LINES[0]), feature(LINES[1])
    text = collection(first, **members, **NEXT) + collection(second, **members)
    assert load("a.geojson", text).coordinates.tolist() == ROWS


def esri(*geometries, **members):
    features = [{"attributes": {"OBJECTID": n}, "geometry": g} for n, g in enumerate(geometries, 7)]
    return json.dumps({"features": features, **members})


def test_esri_json(load, refusal):
    paths = [{"paths": [[[*point, 5] for point in line["coordinates"]]]} for line in LINES]
    system = {"wkid": 102100, "latestWkid": 3857}
    segments = load("a.json", esri(*paths, None, {"x": None, "y": None}, spatialReference=system))
    assert (segments.coordinates.tolist(), segments.crs) == (ROWS, "EPSG:3857")
    assert (segments.labels, segments.sources[0].has_z) == (("7", "8", "9", "10"), True)
    (measured,) = load("a.json", esri(*paths, hasM=True)).sources
    assert (measured.has_z, measured.implied_degrees) == (False, False)
    assert "has more" in refusal("a.json", esri(*paths, exceededTransferLimit=True))
    assert "not its curves" in refusal("a.json", esri({"curvePaths": []}))


def test_esris_rings_are_shells_or_holes_by_their_direction(load, refusal):
    def ring(box, **direction):
        return list(shapely.box(*box, **direction).exterior.coords)

    shell, other = ring((0, 0, 9, 9), ccw=False), ring((10, 0, 19, 9), ccw=False)
    hole, island = ring((1, 1, 3, 3)), "POLYGON ((1.5 1.5, 2 1.5, 2 2, 1.5 1.5))"
    load("a.json", esri({"rings": [shell, hole, other]}))
    load("b.wkt", island)
    assert not sweep.check_polygons(sweep.read("a.json", "b.wkt"))
    assert "does not follow" in refusal("a.json", esri({"rings": [shell, other, hole]}))


def test_many_names_of_properties_cost_no_memory_for_each_feature(load):
    def peak(names):
        rows = [feature(LINES[0], properties={f"p{n % names}": n}) for n in range(3000)]
        text = collection(*rows)
        tracemalloc.start()
        assert load("a.geojson", text).attribute("p1")[1] == 1
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(1000) < 2 * peak(2)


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
        ('{"type": "Point"}', "the coordinates are missing"),
        ('{"type": "Point", "coordinates": [NaN, 0]}', "nan is not a finite"),
        ('{"type": "Point", "coordinates": ["1", 0]}', "'1' is not a number"),
        ('{"type": "Point", "coordinates": [true, false]}', "true and false are no"),
        (
            json.dumps([LINES[0], {"type": "LineString", "coordinates": [[2, False], [3, 4]]}]),
            "feature 2: true and false",
        ),
        ('{"type": "Polygon", "coordinates": [[0, 0], [1, 1]]}', "not nested as"),
        (json.dumps(LINES[0]) + '\n{"type": "LineString", "coordinates": [[0]]}', "line 2: the"),
        ('{"walls": []}', 'columns ("walls")'),
        ('{"type": "Topology", "arcs": []}', "'Topology' is not a GeoJSON"),
        ('{"features": [1]}', "feature 1: expected a geometry or a feature"),
        ('{"type": "LineString", "coordinates": [[0, 4, 4, 0]]}', "not nested as"),
        (json.dumps([LINES[0], LINES[1] | {"crs": "EPSG:27700"}]), "but others are in EPSG:4326"),
        (
            "\n".join(json.dumps(feature(LINES[0] | {"crs": f"EPSG:{n}"})) for n in (27700, 3857)),
            "line 2: it is in EPSG:3857, but others are in EPSG:27700",
        ),
        ("[" * 100_000, "nested too deeply"),
        ('{"type":"GeometryCollection","geometries":[' * 101 + "]}" * 101, "more than 100 deep"),
        ('{"type": "Point", "coordinates": [0, ' + "1" * 5000 + "]}", "more than 2,000 digits"),
    ],
    ids=lambda text: text[:40],
)
def test_refusals(refusal, text, message):
    assert message in refusal("a.geojson", text)
