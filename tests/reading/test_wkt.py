import numpy as np
import pytest
import shapely

CROSS = [[0, 0, 4, 4], [0, 4, 4, 0]]
TRIANGLE = [[0, 0, 4, 0], [4, 0, 0, 3], [0, 3, 0, 0]]
POINTS = [[1, 2, 1, 2], [3, 4, 3, 4]]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("LINESTRING (0 0, 4 4)\nLINESTRING (0 4, 4 0)\n", CROSS),
        ("linestring(0 0,4 4) LineString ( 0 4 , 4 0 )", CROSS),
        (
            "\ufeff# two (2) lines\r\nLINESTRING\r\n(0 0,\r\n4\t4);\r\nLINESTRING(0 4, 4 0) # b",
            CROSS,
        ),
        ('"LINESTRING (0 0, 4 4)",\n"LINESTRING (0 4, 4 0)"', CROSS),
        ("LINESTRING Z (0 0 9, 4 4 NaN)\nLINESTRINGM (0 4 1, 4 0 2)", CROSS),
        ("LINESTRING ZM (0 0 1 2, 4 4 1 2)\nLINESTRING (0 4 7, 4 0 7)", CROSS),
        ("MULTILINESTRING ((-0 +0., .4e1 40E-1), EMPTY, (0 4, 0 4, 4 0))", CROSS),
        ("GEOMETRYCOLLECTION (POINT EMPTY, GEOMETRYCOLLECTION (LINESTRING (0 0, 4 4)))", CROSS[:1]),
        ("POLYGON ((0 0, 4 0, 0 3, 0 0))", TRIANGLE),
        ("MULTIPOLYGON (((0 0, 4 0, 0 3)), ((0 0, 4 0, 0 3)))", TRIANGLE * 2),
        ("TIN (((0 0, 4 0, 0 3, 0 0))) LINEARRING (0 0, 4 0, 0 3)", TRIANGLE * 2),
        ("MULTIPOINT (1 2, 3 4)", POINTS),
        ("MULTIPOINT ((1 2), (3 4))", POINTS),
        ("POINT (1 2) LINESTRING (3 4, 3 4)", POINTS),
        ("", []),
        ("# nothing\n\n", []),
    ],
)
def test_spellings(load, text, rows):
    assert load("a.wkt", text).coordinates.tolist() == rows


def test_a_feature_is_known_by_its_first_line_and_an_empty_one_keeps_its_place(load):
    text = "\nLINESTRING (0 0,\n 1 1)\nPOINT EMPTY\n\nMULTIPOINT\n(1 2, 3 4)\nPOLYGON EMPTY"
    segments = load("a.wkt", text)
    assert segments.labels == ("2", "4", "6", "8")
    assert segments.features.tolist() == [0, 2, 2]
    assert segments.paths.tolist() == [0, 1, 2]


def test_srid(load):
    assert load("a.wkt", "SRID=3857;POINT (1 2)\nsrid=3857; POINT (3 4)").crs == "EPSG:3857"
    assert load("a.wkt", "SRID=0;POINT (1 2)").crs is None


def test_a_file_of_many_chunks_reads_as_shapely_reads_it(load, refusal):
    random = np.random.default_rng(0)
    shapes = [shapely.MultiLineString(list(random.normal(size=(3, 4, 2)))) for _ in range(1500)]
    text = "\n".join(shapely.to_wkt(shapes, rounding_precision=-1)).replace("), ", "),\n")
    vertices = shapely.get_coordinates(shapely.from_wkt(text.replace(",\n", ",").split("\n")))
    segments = load("a.wkt", text)
    assert np.array_equal(
        segments.coordinates[:, :2], vertices.reshape(-1, 4, 2)[:, :3].reshape(-1, 2)
    )
    assert segments.labels == tuple(map(str, range(1, 4500, 3)))
    assert "line 4501:" in refusal("a.wkt", text + "\nPOINT (1 x)")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("LineString ((0 0, 6 6, 6 0))", "a LINESTRING in one pair of brackets"),
        ("MULTIPOINT (1 2,\n#VALUE! 0,\n3 4)", "line 2: #VALUE! is not a number"),
        ("LINESTRING (0 0, 1 true)", '"1 true" is not a vertex'),
        ("LINESTRING (0 0 1, 1)", '"1" is not a vertex'),
        ("LINESTRING (0 0,\n1 1,\n2 x)", 'line 3: "2 x" is not a vertex'),
        ("LINESTRING (0 0, 1 1_0)", '"1 1_0" is not a vertex'),
        ("LINESTRING (0 0, 1 NaN)", '"1 NaN" is not a vertex'),
        ("LINESTRING (inf 0, 1 1)", 'not "(inf 0'),
        ("LINESTRING (0 0, 1 1e999)", '"1 1e999" is not a vertex'),
        ("LINESTRING (0 0 4 4)", "commas between its vertices"),
        ("LINESTRING (0 0 1 1, 2 2)", "equally many"),
        ("LINESTRING (0,0, 4,4)", '"0" is not a vertex'),
        ("LINESTRING (0 0, 4 4,)", '"" is not a vertex'),
        (
            "LINESTRING (0 0, 4 4\nLINESTRING (0 4, 4 0)",
            'line 1: "4 4 LINESTRING',
        ),
        ("POINT (0 0)\nLINESTRING (0 0, 4 4", "line 2: expected the numbers"),
        ("POLYGON ((0 0, 4 4, 0 4)\n\n", 'line 1: expected "," or ")", not the end'),
        ("POLYGON (0 0, 4 4, 0 4)", 'expected "((" after POLYGON'),
        ("POINT (0 0, 1 1)", "a POINT has one vertex"),
        ("POINT (0 0)\nSRID=4326;", "line 2: expected a WKT type, not the end"),
        ("POINT (0 0))", 'not ")"'),
        ("LINE (0 0, 1 1)", 'expected a WKT type such as LINESTRING, not "LINE"'),
        ("SRID=4326;POINT (0 0)\nSRID=3857;POINT (0 0)", "line 2: SRID=3857 follows SRID=4326"),
        ("GEOMETRYCOLLECTION (" * 101, "nested more than 100 deep"),
        ("\nPOINT (0 0." + "1" * 2001 + ")", "line 2: a number has more than 2,000 digits"),
    ],
    ids=lambda text: text[:40],
)
def test_refusals(refusal, text, message):
    assert message in refusal("a.wkt", text)


def test_what_is_just_within_the_limits(load):
    text = "GEOMETRYCOLLECTION (" * 100 + "POINT (0 0." + "5".ljust(2000, "0") + ")" * 101
    assert load("a.wkt", text).coordinates.tolist() == [[0, 0.5, 0, 0.5]]


def test_no_part_of_a_geometry_passes_for_the_whole(refusal):
    text = "SRID=4326;GEOMETRYCOLLECTION (POINT EMPTY, MULTIPOLYGON Z (((0 0 1, 4 0 1, 0 3 1))))"
    for length in range(1, len(text)):
        assert "line 2" in refusal("a.wkt", "POINT (0 0)\n" + text[:length])


@pytest.mark.filterwarnings("error")
def test_a_geometry_that_is_commented_out_is_passed_over(load):
    segments = load("a.wkt", "# from 0 0 to 4 4\nPOINT (1 2)\n#7 POINT (0 0)\nLINESTRING (3 4)")
    assert segments.coordinates.tolist() == POINTS


@pytest.mark.parametrize(
    ("text", "has_z"),
    [
        ("POINT (1 2)", False),
        ("POINT M (1 2 3) POINTM (1 2 3)", False),
        ("POINT (1 2) POINT (1 2 3)", True),
        ("POINT ZM (1 2 3 4)", True),
    ],
)
def test_heights_are_told_from_measures(source_of, text, has_z):
    assert source_of("a.wkt", text).has_z == has_z


def test_typeset_spaces_and_minus_signs(load):
    segments = load("a.wkt", "LINESTRING\u00a0(\u22121\u00a00,\u00a04 \u22124)")
    assert segments.coordinates.tolist() == [[-1, 0, 4, -4]]
