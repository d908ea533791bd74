import pickle
from fractions import Fraction
from types import SimpleNamespace

import geopandas
import numpy as np
import pandas
import pyarrow
import pyarrow.parquet
import pytest
import shapely

import sweep

SHAPES = [shapely.LineString([(0, 0), (4, 4)]), None, shapely.Polygon(), shapely.Point(1, 1, 9)]


@pytest.fixture
def frame():
    columns = {"lanes": pandas.array([2, None, 1, 3], "Int64"), "road": ["a", None, "c", "d"]}
    return geopandas.GeoDataFrame(columns, index=list("wxyz"), geometry=SHAPES, crs="OGC:CRS84")


@pytest.mark.parametrize(
    "wrap",
    [list, tuple, np.array, pandas.Series, geopandas.GeoSeries, geopandas.array.from_shapely],
)
def test_missing_and_empty_geometries_keep_their_positions(wrap):
    segments = sweep.prepare(wrap(SHAPES))
    assert segments.coordinates.tolist() == [[0, 0, 4, 4], [1, 1, 1, 1]]
    assert (segments.features.tolist(), segments.numbers) == ([0, 3], "binary")


def test_an_open_ring_is_closed():
    ring = {"type": "Polygon", "coordinates": [[(0, 0), (4, 0), (0, 3)]]}
    source = SimpleNamespace(__geo_interface__=ring)
    assert sweep.prepare(source).coordinates.tolist() == [
        [0, 0, 4, 0],
        [4, 0, 0, 3],
        [0, 3, 0, 0],
    ]


def test_a_frame_brings_its_index_attributes_and_crs(frame):
    segments = sweep.prepare(frame)
    assert (segments.labels, segments.crs) == (tuple("wxyz"), "EPSG:4326")
    assert segments.attribute("lanes").tolist() == [2, None, 1, 3]
    assert segments.attribute("road").tolist() == ["a", None, "c", "d"]


@pytest.mark.parametrize("value", [Fraction(1, 3), 2**53 + 1, float("nan")])
def test_a_number_that_would_be_misread_is_refused(value):
    with pytest.raises(sweep.InputError, match=str(value)):
        sweep.intersections({"type": "LineString", "coordinates": [(0.5, 0), (value, 1)]})


def test_results_become_columns_a_table_and_a_frame(frame):
    found = sweep.intersections(frame)
    assert found.columns()["x"].tolist() == [1.0]
    assert found.to_pandas(keep=["road"]).loc[0, ["features", "road"]].tolist() == ["w|z", "a|d"]
    back = geopandas.GeoDataFrame.from_features(found)
    assert list(back.geometry) == [shapely.Point(1, 1)]
    assert back.loc[0, ["kind", "segments", "x2"]].tolist() == ["touch", "0 1", None]


@pytest.mark.parametrize(
    ("texts", "has_polygons", "has_z"),
    [
        ([], False, False),
        (["LINESTRING (0 0, 1 1, 1 1, 0.1 2)", "LINESTRING EMPTY", "LINESTRING (5 5, 5 5)"], 0, 0),
        (["LINESTRING (0 0, 1 1)", "LINESTRING Z (2 2 9, 3 4 9)"], False, True),
        (["POLYGON ((0 0, 9 0, 0 9, 0 0), (1 1, 2 1, 1 2, 1 1))", None], True, False),
        (["MULTIPOLYGON (((0 0, 9 0, 0 9, 0 0)), ((1 1, 2 1, 1 2, 1 1)))"] * 2, True, False),
        ([None, "MULTILINESTRING Z ((0 1 9, 2 3 9), (4 5 9, 6 7 9))"], False, True),
        (["POINT (1 2)", None, "POINT EMPTY", "POINT (3 4)"], False, False),
        (["MULTIPOINT (1 2, 3 4)", None, "MULTIPOINT (5 6)"], False, False),
    ],
)
def test_frames_and_arrow_tables_read_as_their_geometries_do(texts, has_polygons, has_z):
    shapes = list(shapely.from_wkt(texts))
    frame = geopandas.GeoDataFrame({"n": range(len(texts))}, geometry=shapes, crs=3857)
    expected, sources = sweep.prepare(shapes), [frame, frame.to_arrow()]
    if texts:
        for interleaved in (True, False):
            table = frame.to_arrow(geometry_encoding="geoarrow", interleaved=interleaved)
            table = pyarrow.table(table)
            # Several chunks, one of which starts inside its buffers.
            sources.append(pyarrow.concat_tables([table[:1], table[1:]]))
    for source in sources:
        segments = sweep.prepare(source)
        for column in ("coordinates", "paths", "features"):
            assert getattr(segments, column).tolist() == getattr(expected, column).tolist()
        (known,) = segments.sources
        assert (known.has_polygons, known.has_z) == (has_polygons, has_z)
        assert (segments.crs, segments.numbers) == ("EPSG:3857", "binary")
        assert segments.attribute("n").tolist() == list(range(len(texts)))


def test_a_frame_is_not_taken_feature_by_feature(frame, monkeypatch):
    monkeypatch.setattr(shapely.LineString, "__geo_interface__", None)
    assert (len(sweep.prepare(frame)), len(sweep.prepare(frame[:1]))) == (2, 1)


def test_a_frame_may_change_or_be_gone_once_it_is_read(frame):
    segments = sweep.prepare(frame)
    frame.loc["w", "road"] = "changed"
    assert pickle.loads(pickle.dumps(segments)).attribute("road")[0] == "a"


def test_a_frame_names_the_feature_that_is_not_finite():
    lines = shapely.linestrings([[(0, 0), (1, 1)], [(0, 0), (np.inf, 1)]])
    with pytest.raises(sweep.InputError, match="feature 1: a coordinate is not a finite"):
        sweep.prepare(geopandas.GeoSeries(lines))


def test_an_arrow_table_of_numbers_is_rows():
    table = pyarrow.table({"x1": [0.0], "y1": [1.0], "x2": [2.0], "y2": [3.0]})
    for source in (table, table.to_reader()):
        assert sweep.prepare(source).coordinates.tolist() == [[0, 1, 2, 3]]


def test_an_arrow_table_with_two_geometries_must_say_which_is_active(tmp_path):
    lines = geopandas.GeoSeries.from_wkt(["LINESTRING (0 0, 2 2)"])
    frame = geopandas.GeoDataFrame({"centre": lines.centroid, "route": lines}, geometry="route")
    plain = pyarrow.table({"geom": lines.centroid.to_wkb(), "shape": lines.to_wkb()})
    for table in (frame.to_arrow(), frame.to_arrow(geometry_encoding="geoarrow"), plain):
        with pytest.raises(sweep.InputError, match="several columns hold geometry"):
            sweep.prepare(table)
    frame.to_parquet(tmp_path / "a.parquet")
    table = pyarrow.parquet.read_table(tmp_path / "a.parquet")
    assert sweep.prepare(table).coordinates.tolist() == [[0, 0, 2, 2]]
    assert sweep.prepare(table.select(["centre"])).coordinates.tolist() == [[1, 1, 1, 1]]


@pytest.mark.parametrize("kind", ["binary", "large_binary"])
def test_segments_and_ids_in_sliced_chunks(kind):
    rows = np.arange(24.0).reshape(6, 4)
    lines = shapely.to_wkb(shapely.linestrings(rows.reshape(6, 2, 2))).tolist()
    ids = pyarrow.array(range(10, 16), "int16")
    table = pyarrow.table({"id": ids, "geom": pyarrow.array(lines, kind)})
    segments = sweep.prepare(pyarrow.concat_tables([table[4:], table[:0], table[1:3]]))
    assert segments.coordinates.tolist() == rows[[4, 5, 1, 2]].tolist()
    assert segments.labels == ("14", "15", "11", "12")
