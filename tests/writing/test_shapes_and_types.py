"""Polygons, Z and typed columns, as other programs read them back from each format."""

import csv
import json
import warnings
from dataclasses import replace
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import ezdxf
import geopandas
import numpy as np
import pandas
import pyarrow
import pyarrow.parquet
import pyogrio
import pytest
import shapely

import sweep
from sweep.model.arrays import Lists, offsets_of
from sweep.model.cells import Column
from sweep.model.features import HOLE, LINE, SHELL, Geometries
from sweep.model.table import Multipart
from sweep.queries.report import Report, table_of
from sweep.writing.files import Output
from sweep.writing.formats import text


class Rows(Report):
    """A result with any shapes and columns."""

    def __init__(self, shapes, **columns):
        count = len(shapes)
        pieces = table_of(sweep.split([(0, y, 1, y) for y in range(count)]))
        bare = replace(pieces, shapes=shapes, columns={})
        self.table = bare.with_columns(columns or {"n": np.arange(count)})

    def _table(self, keep=(), exact=False):
        return self.table


def multipart(geometries):
    paths = []
    for row, geometry in enumerate(geometries):
        for part in shapely.get_parts(geometry):
            if part.geom_type == "Polygon":
                paths += [(row, SHELL, part.exterior), *((row, HOLE, r) for r in part.interiors)]
            else:
                paths.append((row, LINE, part))
    owners, roles, lines = map(np.array, zip(*paths, strict=True))
    parts = Geometries(
        shapely.get_coordinates(lines), shapely.get_num_coordinates(lines), owners, roles
    )
    return Multipart.of(parts, len(geometries))


def with_z(geometries, with_m=False):
    vertices = shapely.get_coordinates(geometries, include_z=True, include_m=with_m)
    return Lists(vertices, offsets_of(shapely.get_num_coordinates(geometries)))


def read_back(result, suffix):
    if suffix == "interface":
        return list(geopandas.GeoDataFrame.from_features(result).geometry)
    if suffix == "arrow":
        return list(geopandas.GeoDataFrame.from_arrow(result).geometry)
    if suffix == "geopandas":
        return list(result.to_geopandas().geometry)
    sweep.write(result, name := f"out.{suffix}")
    if suffix in ("wkt", "jsonl"):
        lines = Path(name).read_text().splitlines()
        return shapely.from_wkt([json.loads(s)["WKT"] if suffix == "jsonl" else s for s in lines])
    if suffix == "gpkg":  # GDAL's own reader, which unlike pyogrio's keeps M
        with warnings.catch_warnings(action="ignore"):
            return shapely.from_wkb(pyogrio.read_arrow(name)[1]["geom"])
    return list(
        (geopandas.read_parquet if suffix == "parquet" else geopandas.read_file)(name).geometry
    )


AREAS = [
    "POLYGON ((0 0, 9 0, 9 9, 0 0), (5 1, 6 2, 6 1, 5 1), (7 1, 8 2, 8 1, 7 1))",
    "POINT (0.1 2)",
    "MULTIPOLYGON (((0 0, 1 0, 1 1, 0 0)), ((2 0, 9 0, 9 9, 2 0), (7 1, 8 2, 8 1, 7 1)))",
    "LINESTRING (0 0, 1 1, 2 0)",
    "MULTILINESTRING ((0 0, 1 1), (2 2, 3 3))",
]
HEIGHTS = ["LINESTRING Z (0 0 1, 1 1 2.5, 2 0 3)", "POINT Z (1 2 3)", "LINESTRING (0 0, 1 1)"]


@pytest.mark.parametrize(
    "suffix",
    ["wkt", "csv", "jsonl", "geojson", "gpkg", "parquet", "interface", "arrow", "geopandas"],
)
@pytest.mark.parametrize(
    ("make", "wkts"),
    [
        (multipart, AREAS),
        (with_z, HEIGHTS),
        *((with_z, HEIGHTS[i:j]) for i, j in ((0, 2), (0, 1), (2, 3))),
    ],
)
def test_shapes_come_back(tmp_path, monkeypatch, suffix, make, wkts):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(text, "_CHUNK", 1)
    monkeypatch.setattr(text, "_LEAST_ROWS", 2)
    assert [shape.wkt for shape in read_back(Rows(make(shapely.from_wkt(wkts))), suffix)] == wkts


MEASURES = ["LINESTRING M (0 0 1, 1 1 2.5)", "LINESTRING ZM (0 0 1 2, 1 1 3 4)", *HEIGHTS]


@pytest.mark.parametrize("suffix", ["wkt", "jsonl", "gpkg", "parquet", "arrow", "geopandas"])
@pytest.mark.parametrize("wkts", [MEASURES, MEASURES[:1], MEASURES[1:2]])
def test_measures_come_back(scratch, suffix, wkts):
    result = Rows(with_z(shapely.from_wkt(wkts), with_m=True))
    assert [shape.wkt for shape in read_back(result, suffix)] == wkts


def test_a_format_with_no_place_for_measures_is_refused(scratch):
    with pytest.raises(sweep.InputError, match=r"no place for M.*--drop-z"):
        sweep.write(Rows(with_z(shapely.from_wkt(MEASURES), with_m=True)), "a.geojson")
    assert not Path("a.geojson").exists()


def test_z_is_declared_in_parquet_kept_in_dxf_and_dropped_from_pictures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = ["LINESTRING Z (0 0 1, 1 1 2)", "LINESTRING Z (1 1 7, 2 0 8)", "LINESTRING (5 5, 6 6)"]
    result = sweep.split(shapely.from_wkt(lines), keep_z=True)
    for name in ("a.parquet", "a.dxf", "a.svg", "a.html"):
        sweep.write(result, name)
    geo = json.loads(pyarrow.parquet.read_schema("a.parquet").metadata[b"geo"])
    assert geo["columns"]["geometry"]["geometry_types"] == ["LineString", "LineString Z"]
    model = ezdxf.readfile("a.dxf").modelspace()
    assert [[p.z for p in line.points()] for line in model.query("POLYLINE")] == [[1, 2], [7, 8]]
    assert len(model.query("LWPOLYLINE")) == 1


NOON = datetime(2024, 5, 1, 12, 0, 0, 250000)
VALUES = {
    "whole": [None, 2**53 + 1],
    "truth": [None, True],
    "real": [None, 0.5],
    "instant": [None, NOON.replace(tzinfo=UTC)],
    "clock": [None, NOON],
    "day": [None, date(2024, 5, 1)],
    "text": [None, "a"],
}
AS_JSON = [2**53 + 1, True, 0.5, "2024-05-01T12:00:00.250000Z", NOON.isoformat(), "2024-05-01", "a"]


def typed_rows(rows):
    points = Lists(np.zeros((len(rows), 2)), np.arange(len(rows) + 1))
    columns = {
        name: Column.typed(np.array(each, object))[np.array(rows)] for name, each in VALUES.items()
    }
    return Rows(points, **columns)


def test_a_first_batch_without_values_has_the_types_of_the_rest(tmp_path):
    for name in ("a.parquet", "a.jsonl", "a.csv"):
        batches = [typed_rows([0]), typed_rows([1])]
        Output(tmp_path / name).write(batches)
    table = pyarrow.parquet.read_table(tmp_path / "a.parquet", columns=list(VALUES))
    assert table.to_pydict() == VALUES
    assert (table["whole"].type, table["truth"].type) == ("int64", "bool")
    gap, full = map(json.loads, (tmp_path / "a.jsonl").read_text().splitlines())
    assert [gap[name] for name in VALUES] == [None] * 7
    assert repr([full[name] for name in VALUES]) == repr(AS_JSON)
    _, gap, full = csv.reader((tmp_path / "a.csv").read_text().splitlines())
    assert (gap[:7], full[:7]) == ([""] * 7, list(map(str, AS_JSON)))


def test_pieces_keep_the_types_of_a_parquet_file(scratch):
    more = {"blob": b"\0\xff", "price": Decimal("1.10"), "tags": ["a"], "size": {"w": 1.5}}
    values = VALUES | {name: [None, value] for name, value in more.items()}
    lines = shapely.linestrings([[(0, 0), (1, 0)], [(0, 1), (1, 1)]])
    frame = pyarrow.table(values).to_pandas(types_mapper=pandas.ArrowDtype)
    geopandas.GeoDataFrame(frame, geometry=lines).to_parquet("a.parquet")
    sweep.write(sweep.split(sweep.read("a.parquet")), "b.parquet")
    assert pyarrow.parquet.read_table("b.parquet", columns=list(values)) == pyarrow.table(values)


@pytest.mark.parametrize("values", [[{"a": 1}, {"b": 2}], [{}, {}], [[1], ["a"]]])
def test_objects_that_arrow_would_change_are_text(load, values):
    line = {"type": "LineString", "coordinates": [[0, 0], [1, 1]]}
    features = [{"type": "Feature", "properties": {"o": o}, "geometry": line} for o in values]
    pieces = sweep.split(load("a.json", json.dumps(features)))
    assert list(map(json.loads, pyarrow.table(pieces)["o"].to_pylist())) == values


def test_types_in_geopackage_pandas_and_the_geo_interface(tmp_path):
    result = typed_rows([0, 1])
    sweep.write(result, tmp_path / "a.gpkg")
    _, table = pyogrio.read_arrow(tmp_path / "a.gpkg", columns=[n for n in VALUES if n != "clock"])
    assert all(table[name].to_pylist() == VALUES[name] for name in VALUES if name != "clock")
    assert pyogrio.read_dataframe(tmp_path / "a.gpkg")["clock"][1] == NOON
    frame = result.to_pandas()
    assert list(map(str, frame.dtypes))[:4] == [
        "Int64",
        "boolean",
        "float64",
        "datetime64[us, UTC]",
    ]
    assert frame.isna().sum(axis=1).tolist() == [7, 0]
    assert frame["instant"][1] == pandas.Timestamp(NOON, tz="UTC")
    assert result.columns()["whole"].tolist() == VALUES["whole"]
    assert list(result.__geo_interface__["features"][1]["properties"].values()) == AS_JSON


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["2024-05-01T14:00:00+02:00", None], [datetime(2024, 5, 1, 12, tzinfo=UTC), None]),
        (["2024-05-01 12:00:00.250000000"], [NOON]),
        (["2024-05-01"], [date(2024, 5, 1)]),
        (["2024-05-01T12:00Z", "2024-05-01T12:00"], None),
        (["2024-05-01T12:00:00.123456789"], None),
        (["2024-13-01"], None),
        (["20240501"], None),
    ],
)
def test_text_is_taken_for_times_only_where_nothing_is_lost(given, expected):
    assert Column.typed(np.array(given, object), parse_times=True).tolist() == (expected or given)
