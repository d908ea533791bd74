import io
import json
import os
import pickle
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import geopandas
import numpy as np
import pyarrow
import pyarrow.parquet
import pytest
import shapely

import sweep
from sweep.reading.files import (
    ReadOptions,
    Summary,
    finish,
    parse,
    parse_all,
    plan_for_workers,
    validate,
)
from sweep.reading.formats import geoarrow

LINE = shapely.LineString([(0.1, 0), (4, 4)]).wkb
UNREGISTERED = "+proj=tmerc +lon_0=34.5 +ellps=GRS80"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, columns=None, options=None, **about):
    geo = {"primary_column": "g", "columns": {"g": {"encoding": "WKB", **about}}}
    table = pyarrow.table({"g": [LINE], **(columns or {})}, metadata={"geo": json.dumps(geo)})
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    pyarrow.parquet.write_table(table, name, **(options or {}))
    return name


@pytest.mark.parametrize("encoding", ["WKB", "geoarrow"])
@pytest.mark.parametrize("crs", ["EPSG:3067", UNREGISTERED])
def test_what_geopandas_writes(encoding, crs):
    shapes = shapely.from_wkt(["POLYGON ((0 0, 0.1 0, 0 3, 0 0))", None, "POLYGON EMPTY"])
    columns = {"name": ["Öst", None, "c"], "link": [2**53 + 1, 2, 3]}
    frame = geopandas.GeoDataFrame(columns, geometry=shapes, crs=crs)
    frame.to_parquet("a.parquet", geometry_encoding=encoding)
    for file in ("a.parquet", io.BytesIO(Path("a.parquet").read_bytes())):
        segments = sweep.read(file)
        assert segments.coordinates.tolist() == [[0, 0, 0.1, 0], [0.1, 0, 0, 3], [0, 3, 0, 0]]
        assert (segments.labels, segments.numbers) == (("Öst", "#2", "c"), "decimal")
        assert segments.attribute("link").tolist() == columns["link"]
    assert len(sweep.intersections(segments, against=frame)) > 0
    assert segments.crs.startswith("PROJC" if crs == UNREGISTERED else crs)


@pytest.mark.parametrize(
    ("about", "crs", "spherical"),
    [
        ({}, "EPSG:4326", False),
        ({"crs": None, "edges": "planar"}, None, False),
        ({"edges": "spherical"}, "EPSG:4326", True),
        ({"crs": {"id": {"authority": "EPSG", "code": 3857}}}, "EPSG:3857", False),
    ],
)
def test_the_system_and_the_edges(about, crs, spherical):
    (known,) = sweep.read(save("a.parquet", **about)).sources
    assert (known.crs, known.spherical_edges) == (crs, spherical)


def test_columns_names_another_geometry():
    save("a.parquet", {"centre": [shapely.Point(2, 2).wkb]})
    assert sweep.read("a.parquet", columns="centre").coordinates.tolist() == [[2, 2, 2, 2]]
    with pytest.raises(sweep.InputError, match='no column "c"; the table has "g", "centre"'):
        sweep.read("a.parquet", columns="c")


@pytest.mark.skipif(int(pyarrow.__version__.split(".")[0]) < 21, reason="it has no such types")
def test_parquets_own_type_for_geography():
    class Wkb(pyarrow.ExtensionType):
        def __arrow_ext_serialize__(self):
            return b'{"edges": "spherical", "crs": "OGC:CRS84"}'

        @classmethod
        def __arrow_ext_deserialize__(cls, storage, _):
            return cls(storage, "geoarrow.wkb")

    column = Wkb(pyarrow.binary(), "geoarrow.wkb").wrap_array(pyarrow.array([LINE]))
    table = pyarrow.table({"route": column})
    pyarrow.parquet.write_table(table, "a.parquet", store_schema=False)
    assert "Geography" in str(pyarrow.parquet.ParquetFile("a.parquet").schema)
    (known,) = sweep.read("a.parquet").sources
    assert (known.crs, known.spherical_edges) == ("EPSG:4326", True)


def test_faults(refusal):
    whole = Path(save("a.parquet")).read_bytes()
    assert "a.parquet: cannot be read: " in refusal("a.parquet", whole[:-9])
    pyarrow.parquet.write_table(pyarrow.table({"x": [1]}), "plain.parquet")
    for name, message in (
        ("plain.parquet", "cannot tell which of the columns"),
        (save("b.parquet", {"g": [LINE, LINE[:-1]]}), "b.parquet, row 2: .* not valid WKB"),
        (save("c.parquet", encoding="twkb"), "is no twkb that is read"),
        (save("d.parquet", encoding="polygon"), "is no polygon that is read"),
        (save("e.parquet", crs=[1]), "e.parquet: its geometry's metadata is damaged"),
        (save("f.parquet", {"g": [1.5]}), "f.parquet"),
    ):
        with pytest.raises(sweep.InputError, match=message):
            sweep.read(name)


def test_dates_and_decimals_keep_their_types():
    moment = datetime(2020, 3, 4, 5, 6, 7, 8)
    values = {"day": moment.date(), "at": moment, "utc": moment.replace(tzinfo=UTC)}
    columns = {name: [value] for name, value in values.items()}
    columns["width"] = pyarrow.array([Decimal("1.50")], pyarrow.decimal128(5, 2))
    columns["fine"] = pyarrow.array([1], pyarrow.timestamp("ns"))
    segments = sweep.read(save("a.parquet", columns), where="width=1.5")
    assert {name: segments.attribute(name)[0] for name in values} == values
    assert segments.attribute("fine")[0].endswith("00:00:00.000000001")


def test_a_covering_is_no_attribute():
    frame = geopandas.GeoDataFrame({"n": [1]}, geometry=shapely.from_wkb([LINE]), crs=3067)
    frame.to_parquet("a.parquet", write_covering_bbox=True)
    assert sweep.read("a.parquet").attribute_names == ["n"]


def test_only_a_table_with_a_feature_in_each_row_is_divided():
    numbers = list(range(900))
    tracks = {"track": [1] * 900, "t": numbers}
    points = shapely.to_wkb(shapely.points(numbers, numbers))
    for columns, is_divided in (
        (dict.fromkeys(["x1", "y1", "x2", "y2"], numbers), True),
        ({**tracks, "geometry": [LINE] * 900}, True),
        ({**tracks, "x": numbers, "y": numbers}, False),
        ({**tracks, "geometry": points}, False),
    ):
        pyarrow.parquet.write_table(pyarrow.table(columns), "a.parquet")
        partitions = plan_for_workers(["a.parquet"], [ReadOptions()], 400)
        assert (len(partitions) > 1) == is_divided
        assert sum(len(parse(one)) for one in partitions) == (900 if is_divided else 1)


def test_a_folder_of_parts():
    for name in ("land=FI/part-10", "land=FI/part-2", "land=S%2FE/part-0", "_temporary/part-1"):
        save(f"roads/{name}.parquet", {"id": [name[-1]]})
    for name in ("_SUCCESS", "_metadata", ".part-2.parquet.crc"):
        Path("roads", name).touch()
    segments = sweep.read("roads")
    assert [label[-4:] for label in segments.labels] == ["et:2", "et:0", "et:0"]
    assert segments.attribute("land").tolist() == ["FI", "FI", "S/E"]
    assert len(sweep.read("roads", where="land=S/E")) == 1


@pytest.mark.parametrize("group", [3, 100])
@pytest.mark.parametrize("ids", [range(20), [0, 1, 2, 0, *range(4, 20)], [None, 1] * 10])
def test_partitions_add_up_to_the_file(group, ids, monkeypatch):
    monkeypatch.setattr(geoarrow, "LABEL_ROWS", 5)
    lines = [shapely.LineString([(20 + x / 2, 60), (20 + x / 2, 61)]).wkb for x in range(20)]
    columns = {"g": lines, "link_id": ids, "lanes": [1, 2, None, 2] * 5}
    save("a.parquet", columns, {"row_group_size": group})
    settings = {"where": "lanes!=1", "crs": "utm"}
    whole = sweep.read("a.parquet", **settings)
    partitions = plan_for_workers(["a.parquet"], [ReadOptions.checked(**settings)], 6)
    partitions = pickle.loads(pickle.dumps(partitions))
    os.chdir("..")
    parsed = list(map(parse, partitions))
    parts = list(map(finish, validate(list(map(Summary.of, partitions, parsed))), parsed))
    assert len(parts) > 5
    assert whole.labels[:2] == (("1", "2") if ids == range(20) else ("2", "3"))
    assert [label for part in parts for label in part.labels] == list(whole.labels)
    assert [
        row for part in parts for row in part.coordinates.tolist()
    ] == whole.coordinates.tolist()
    assert {part.crs for part in parts} == {"EPSG:32635"}


def test_a_binary_attribute_is_written_as_hexadecimal(tmp_path):
    line = geopandas.GeoSeries.from_wkt(["LINESTRING (0 0, 1 1)"])
    pieces = sweep.split(geopandas.GeoDataFrame({"blob": [b"\xff\x00"]}, geometry=line))
    sweep.write(pieces, tmp_path / "a.csv")
    assert ",ff00," in (tmp_path / "a.csv").read_text()


@pytest.mark.parametrize("encoding", ["WKB", "geoarrow"])
@pytest.mark.parametrize("first_long", [0, 1500])
def test_partitions_go_by_vertices_and_not_by_rows(encoding, first_long):
    counts = np.full(3000, 2)
    counts[first_long : first_long + 40] = 500
    points = np.random.default_rng(0).random((counts.sum(), 2))
    lines = shapely.linestrings(points, indices=np.repeat(np.arange(3000), counts))
    geopandas.GeoDataFrame(geometry=lines).to_parquet("a.parquet", geometry_encoding=encoding)
    ranges = geoarrow.row_ranges(Path("a.parquet"), "a.parquet", None, 2000)
    assert [row for rows in ranges for row in rows] == list(range(3000))
    assert max(counts[rows].sum() for rows in ranges) <= 2000
    assert len(ranges) < 25


def test_a_command_reads_an_attribute_only_when_it_is_asked_for():
    bad = pyarrow.array([b"\xff"]).view(pyarrow.string())
    save("a.parquet", {"link_id": [7], "a.b": [{"c": 1}], "lanes": [2], "bad": bad})
    ((_, features),) = parse_all(["a.parquet"], [ReadOptions(lazy=True)])
    attributes = pickle.loads(pickle.dumps(features.source.attributes))
    assert list(attributes) == ["link_id", "a.b", "lanes", "bad"]
    assert str(features.source.labels[0]) == "7"
    assert (attributes["lanes"].tolist(), attributes["a.b"].tolist()) == ([2], [{"c": 1}])
    with pytest.raises(sweep.InputError, match=r"a\.parquet: cannot be read"):
        attributes["bad"]
    save("a.parquet", {"lanes": [3]})
    with pytest.raises(sweep.InputError, match="has changed"):
        attributes["lanes"]


@pytest.mark.parametrize(
    ("sign", "kind"),
    [
        ("_delta_log/00000000000000000000.json", "Delta Lake"),
        ("metadata/snap-1-1-a.avro", "Iceberg"),
        (".hoodie/hoodie.properties", "Hudi"),
        ("snapshot/snapshot-1", "Paimon"),
        ("_spark_metadata/0", "Spark stream"),
        ("data/ducklake-0196.parquet", "DuckLake"),
        ("data/delta_0000002_0000002_0000/000000_0", "Hive"),
        ("data/_started_12", "did not finish"),
    ],
)
def test_a_table_whose_log_says_which_files_count_is_refused(sign, kind):
    file = save("lake/roads/data/a.parquet")
    Path("lake/roads", sign).parent.mkdir(exist_ok=True)
    Path("lake/roads", sign).touch()
    for folder in ("lake", "lake/roads", "lake/roads/data"):
        with pytest.raises(sweep.InputError, match=f"{kind}.*name the files"):
            sweep.read(folder)
    assert len(sweep.read(file)) == 1


def test_folders_that_only_look_like_such_a_table():
    for name in ("metadata/a", "snapshot/a", "delta_2020_2021/a", "base_map/a"):
        save(f"roads/{name}.parquet")
    Path("roads/_started_12").touch(), Path("roads/_committed_12").touch()
    assert len(sweep.read("roads")) == 4
