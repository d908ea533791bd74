import bz2
import gzip
import io

import geopandas
import pytest
import shapely

import sweep
from sweep.reading import inputs

LINE = b"LINESTRING (0 0, 4 4)\n"
SVG = b'<svg xmlns="http://www.w3.org/2000/svg"><line x2="4" y2="4" stroke="red"/></svg>'


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.wkt.gz", LINE),
        ("A.CSV.GZ", b"x1,y1,x2,y2\n0,0,4,4"),
        ("a.geojson.gz", b'{"type": "LineString", "coordinates": [[0, 0], [4, 4]]}'),
        ("a.svgz", SVG),
        ("a.gz", SVG),
        ("a.wkt", LINE),
    ],
)
def test_gzip_is_unpacked(load, name, data):
    packed = gzip.compress(data[:9]) + gzip.compress(data[9:])
    assert load(name, packed).coordinates.tolist() == [[0, 0, 4, 4]]
    assert sweep.read(io.BytesIO(packed)).coordinates.tolist() == [[0, 0, 4, 4]]


@pytest.mark.parametrize("name", ["a.gpkg", "a.fgb"])
def test_a_gzipped_gis_file(load, tmp_path, name):
    geopandas.GeoSeries([shapely.from_wkt(LINE)], crs=3857).to_file(tmp_path / name)
    segments = load(f"{name}.gz", gzip.compress((tmp_path / name).read_bytes()))
    assert (segments.coordinates.tolist(), segments.crs) == ([[0, 0, 4, 4]], "EPSG:3857")


@pytest.mark.parametrize(("name", "packer"), [("a.wkt.gz", gzip), ("a.wkt.bz2", bz2)])
def test_no_part_of_an_archive_passes_for_the_whole(load, refusal, name, packer):
    packed = packer.compress(LINE * 9)
    assert len(load(name, packed)) == 9
    for length in range(10, len(packed)):
        assert "cut short" in refusal(name, packed[:length])
    assert "damaged" in refusal(name, packed[:-8] + bytes(8))


def test_an_archive_that_grows_without_end(load, refusal, monkeypatch):
    packed = gzip.compress(LINE + b" " * 200_000)
    assert len(load("a.wkt.gz", packed)) == 1
    monkeypatch.setattr(inputs, "_ALWAYS_UNPACKED", 1000)
    assert "over 200 times its size" in refusal("a.wkt.gz", packed)


@pytest.mark.parametrize(
    ("name", "data", "called"),
    [
        ("a.graphml", b"<graphml/>", "GraphML"),
        ("a.xml", b"<?xml version='1.0'?>\n<graphml/>", "GraphML"),
        ("a.txt", b"digraph G {\n0 -> 1\n}", "DOT"),
        ("a.xml", b'<?xml version="1.0"?>\n<map width="9" tilewidth="32"/>', "Tiled"),
        ("a.json", b'{"layers": [], "tilewidth": 32}', "Tiled"),
        ("a.xml", b'<?xml version="1.0"?>\n<walls/>', "this kind of XML"),
        ("a", b"<!DOCTYPE html>\n<p>Not found", "web page"),
        ("a", b"GIF89a", "pixels"),
        ("a.csv", b"\xd0\xcf\x11\xe0\xa1", "spreadsheets"),
        ("a.maz", bytes([14, 10, 9, 3] * 64), "binary .maz"),
        ("a.bin", b"\1\2\0\0\xff", "binary format that is not read"),
        ("a.wkt.xz", b"\xfd7zXZ\0", "unpack it"),
        ("a.shp.gz", gzip.compress(b"\0", mtime=0), "several files"),
        ("a.prj", b'GEOGCS["WGS 84"]', "name the .shp"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_format_that_is_not_read_is_called_by_its_name(refusal, name, data, called):
    assert called in refusal(name, data)


def test_a_text_maze_may_be_called_maz(load):
    assert len(load("a.maz", "+---+\n|   |\n+---+\n")) == 4
