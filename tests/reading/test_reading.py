import io
import sys

import pytest

import sweep
from sweep.reading.registry import READERS

LINE = "LINESTRING (0 0, 4 4)\n"
TABLE = "name,x1,y1,x2,y2\nCafé,0,0,4,4\n"


@pytest.mark.parametrize(
    "text",
    [
        LINE,
        "# roads\n\nSRID=4326;" + LINE.lower(),
        TABLE,
        "point,x1,y1,x2,y2\na,0,0,4,4",
        '\ufeff{"type": "LineString", "coordinates": [[0, 0], [4, 4]]}',
        '<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg">'
        '<line x2="4" y2="4" stroke="red"/></svg>',
        "0\nSECTION\n2\nENTITIES\n0\nLINE\n8\n0\n10\n0\n20\n0\n11\n4\n21\n4\n0\nENDSEC\n0\nEOF\n",
    ],
)
def test_content_picks_the_format_of_standard_input_and_streams(text, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    for file in ("-", io.StringIO(text), io.BytesIO(text.encode())):
        assert sweep.read(file).coordinates.tolist() == [[0, 0, 4, 4]]


def test_a_maze_is_known_by_its_content(load):
    assert len(load("a.txt", "+---+\n|   |\n+---+\n")) == 4


def test_format_overrides_the_suffix(load, refusal):
    assert len(load("a.geojson", LINE, format="wkt")) == len(load("A.WKT", LINE)) == 1
    assert "choose from wkt, csv" in refusal("a.wkt", LINE, format="doc")


def test_several_files_are_numbered_in_turn(load):
    load("a.wkt", LINE), load("b.csv", TABLE)
    segments = sweep.read("a.wkt", "b.csv", columns="x1,y1,x2,y2")
    assert (segments.labels, segments.features.tolist()) == (("a.wkt:1", "b.csv:Café"), [0, 1])


@pytest.mark.parametrize("option", [{"layer": "a"}, {"columns": "wkt"}, {"walls": "#"}])
def test_an_option_that_applies_to_no_file(refusal, option):
    assert f"--{next(iter(option))} does not apply to wkt" in refusal("a.wkt", LINE, **option)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_must_be_named(load, refusal, encoding):
    assert "--encoding" in refusal("a.txt", TABLE.encode(encoding))
    assert load("a.txt", TABLE.encode(encoding), encoding=encoding).labels == ("Café",)


def test_what_cannot_be_read(refusal, tmp_path):
    assert "not a known encoding" in refusal("a.wkt", LINE, encoding="morse")
    assert "save the sheet as CSV" in refusal("a.xlsx", b"PK")
    (tmp_path / "maps").mkdir()
    for files, message in (
        (["gone.wkt"], "gone.wkt: no such file"),
        (["gone.gpkg"], "gone.gpkg: no such file"),
        (["maps"], "maps: this is a folder"),
        (["-", "-"], "only once"),
        ([["a.wkt"]], "not a list"),
        ([], "at least one file"),
    ):
        with pytest.raises(sweep.InputError, match=message):
            sweep.read(*files)


@pytest.mark.parametrize(("name", "way"), [("a.dwg", "DXF"), ("a.pdf", "SVG"), ("a.JPG", "SVG")])
def test_a_drawing_in_another_format_is_not_blamed_on_its_encoding(refusal, name, way):
    assert refusal(name, b"\x89\0").endswith(way)


def test_an_empty_name():
    with pytest.raises(sweep.InputError, match="input's name is empty"):
        sweep.read("")


@pytest.mark.parametrize(
    "suffix", [one.suffixes[0] for one in READERS.values() if one.suffixes] + [".txt"]
)
@pytest.mark.parametrize("text", ["", "\ufeff \r\n\t"])
def test_white_space_is_no_input_in_any_format(load, suffix, text):
    with pytest.warns(sweep.InputWarning) as given:
        assert len(load(f"a{suffix}", text)) == 0
    assert [str(each.message) for each in given] == [f"a{suffix}: the input is empty"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "x1,y1,x2,y2\n"),
        ("a.wkt", "POINT EMPTY"),
        ("a.geojson", '{"type": "FeatureCollection", "features": []}'),
        ("a.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>'),
        ("a.kml", '<kml xmlns="http://www.opengis.net/kml/2.2"><Document/></kml>'),
        ("a.osm", '<osm version="0.6"/>'),
    ],
)
def test_a_file_with_no_geometry_gets_one_warning(load, name, text):
    with pytest.warns(sweep.InputWarning) as given:
        (known,) = load(name, text).sources
    assert len(given) == 1 and not known.blank


@pytest.mark.filterwarnings("error")
def test_a_folder_is_its_maps_in_order(load, tmp_path):
    (tmp_path / "maps").mkdir()
    load("maps/10.wkt", LINE), load("maps/9.csv", TABLE)
    (tmp_path / "maps/9.prj").touch()
    assert [label[5:] for label in sweep.read("maps").labels] == ["9.csv:Café", "10.wkt:1"]
    (tmp_path / "maps/lone.dbf").touch()
    with pytest.raises(sweep.InputError, match=r"maps.lone\.dbf: its suffix"):
        sweep.read("maps")


def test_no_map_in_a_folder_is_passed_over_in_silence(tmp_path):
    for name in ("m.wkt", "_new/b.wkt", "_temporary/c.wkt", "m.wkt.aux.xml", "m.prj", "m.new.xml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("LINESTRING (0 0, 1 1)")
    with pytest.raises(sweep.InputError, match=r"m.new.xml: its suffix.*--partial"):
        sweep.read(tmp_path)
    assert len(sweep.read(tmp_path, partial=True)) == 2
