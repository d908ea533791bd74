from fractions import Fraction
from types import SimpleNamespace

import geopandas
import numpy as np
import pandas
import pytest
import shapely

import sweep
from sweep.model.geo import from_geo, is_geo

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
    assert is_geo(wrap(SHAPES))
    segments = from_geo(wrap(SHAPES))
    assert segments.coordinates.tolist() == [[0, 0, 4, 4], [1, 1, 1, 1]]
    assert (segments.features.tolist(), segments.numbers) == ([0, 3], "binary")


@pytest.mark.parametrize("source", [[], [[0, 0, 1, 1]], np.zeros((2, 4)), "a.wkt", 3, None])
def test_what_is_not_geo(source):
    assert not is_geo(source)


def test_an_open_ring_is_closed():
    ring = {"type": "Polygon", "coordinates": [[(0, 0), (4, 0), (0, 3)]]}
    source = SimpleNamespace(__geo_interface__=ring)
    assert is_geo(source)
    assert from_geo(source).coordinates.tolist() == [[0, 0, 4, 0], [4, 0, 0, 3], [0, 3, 0, 0]]


def test_a_frame_brings_its_index_attributes_and_system(frame):
    segments = from_geo(frame)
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
