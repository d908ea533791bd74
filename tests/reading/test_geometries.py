"""Every reader gives the roles, parts, Z and M that Shapely sees."""

import json
import math
import pickle
from pathlib import Path

import geopandas
import numpy as np
import pyarrow
import pyogrio.raw
import pytest
import shapely

import sweep
from sweep.model.features import HOLE, LINE, RING, SHELL, M, Z
from sweep.model.segments import concatenate
from sweep.reading.objects import as_segments

pytestmark = pytest.mark.filterwarnings("ignore:.*no geometry", "ignore:Measured")

FLAT = [
    "LINESTRING (0 0, 0 0, 1 2, 1 2, 3 4)",
    "POLYGON ((0 0, 9 0, 0 9, 0 0), (1 1, 2 1, 1 2, 1 1))",
    "LINESTRING EMPTY",
    "MULTILINESTRING ((0 1, 2 3), (4 5, 6 7, 8 9))",
    "MULTIPOINT (1 2, 3 4)",
]
HEIGHTS = [
    "LINESTRING Z (0 0 1, 0 0 2, 1 2 3, 1 2 4, 3 4 5)",
    "MULTIPOLYGON Z (((0 0 1, 9 0 2, 0 9 3, 0 0 1), (1 1 4, 2 1 5, 1 2 6, 1 1 4)), "
    "((9 9 7, 8 9 8, 9 8 9, 9 9 7)))",
    "GEOMETRYCOLLECTION Z (POINT Z (1 2 3), POLYGON Z ((0 0 1, 9 0 2, 0 9 3, 0 0 1)))",
]
BOTH = ["LINESTRING ZM (0 0 1 10, 1 2 3 20)", "POINT ZM (1 2 3 4)"]
MEASURES = [
    "MULTILINESTRING M ((0 1 5, 2 3 6), (4 5 7, 6 7 8))",
    "GEOMETRYCOLLECTION M (POINT M (1 2 3), LINESTRING M (0 0 4, 1 1 5))",
]
EMPTY_PARTS = [
    "MULTIPOLYGON (EMPTY, ((0 0, 9 0, 0 9, 0 0)), EMPTY, ((1 1, 2 1, 1 2, 1 1)))",
    "GEOMETRYCOLLECTION (LINESTRING EMPTY, POINT (1 2), POLYGON EMPTY)",
]


def parts_of(shape):
    if hasattr(shape, "geoms"):
        return [part for member in shape.geoms for part in parts_of(member)]
    return [] if shape.is_empty else [shape]


def as_shapely_sees(shapes):
    """For each path: its feature, its part, its role, and x, y, z and m of its vertices."""
    parts = [(owner, part) for owner, shape in enumerate(shapes) for part in parts_of(shape)]
    found = []
    for number, (owner, part) in enumerate(parts):
        paths = [(LINE, part)]
        if part.geom_type == "Polygon":
            paths = [(SHELL, part.exterior), *((HOLE, ring) for ring in part.interiors)]
        for role, path in paths:
            points = shapely.get_coordinates(path, include_z=True, include_m=True)
            found.append((owner, number, role, repr(points.tolist())))
    return found


def as_read(segments):
    (read,) = pickle.loads(pickle.dumps(segments)).geometries
    missing = np.full(len(read.vertices), np.nan)
    points = np.column_stack([read.vertices, *(read.columns.get(key, missing) for key in (Z, M))])
    paths = [repr(path.tolist()) for path in np.split(points, np.cumsum(read.counts)[:-1])]
    return list(zip(read.owners, segments.path_parts, segments.path_roles, paths, strict=True))


def saved(name, text):
    Path(name).write_text(text)
    return sweep.read(name)


def through_gdal(name, shapes, kind="Unknown"):
    table = pyarrow.table({"geometry": shapely.to_wkb(shapes, flavor="iso").tolist()})
    pyogrio.raw.write_arrow(
        table, name, geometry_name="geometry", geometry_type=kind, crs="EPSG:3857"
    )
    return sweep.read(name)


def as_wkb(**options):
    return lambda shapes: pyarrow.table({"geom": shapely.to_wkb(shapes, **options).tolist()})


def as_geojson(shapes):
    features = [{"type": "Feature", "geometry": shape.__geo_interface__} for shape in shapes]
    return saved("a.geojson", json.dumps({"type": "FeatureCollection", "features": features}))


SOURCES = {
    "wkt": lambda shapes: saved("a.wkt", "\n".join(shapely.to_wkt(shapes))),
    "wkt cells": lambda shapes: saved("a.csv", "wkt\n" + "".join(f'"{s}"\n' for s in shapes)),
    "hexadecimal": lambda shapes: saved(
        "a.csv", "\n".join(["geom", *shapely.to_wkb(shapes, True)])
    ),
    "iso wkb": as_wkb(flavor="iso"),
    "big-endian wkb": as_wkb(byte_order=0),
    "geopackage": lambda shapes: through_gdal("a.gpkg", shapes),
    "shapely": list,
    "features": lambda shapes: [{"type": "Feature", "geometry": shape} for shape in shapes],
    "geopandas": geopandas.GeoSeries,
    "geojson": as_geojson,
}


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize(
    "texts",
    [FLAT, HEIGHTS, BOTH, MEASURES[:1], EMPTY_PARTS, (FLAT + MEASURES + HEIGHTS + BOTH) * 8],
    ids=["flat", "z", "zm", "m", "empty parts", "mixed"],
)
def test_roles_parts_and_columns(source, texts):
    if source == "geojson":  # It cannot have M without Z.
        texts = [text for text in texts if text not in MEASURES] or BOTH[:1]
    shapes = shapely.from_wkt(texts)
    segments = as_segments(SOURCES[source](shapes))
    assert as_read(segments) == as_shapely_sees(shapes)
    assert segments.has_vertex_column(Z) == shapely.has_z(shapes).any()
    assert segments.has_vertex_column(M) == shapely.has_m(shapes).any()
    assert segments.sources[0].has_z == shapely.has_z(shapes).any()


@pytest.mark.parametrize("text", [FLAT[0], HEIGHTS[0], BOTH[0], "LINESTRING M (0 0 1, 1 1 2)"])
def test_lines_from_every_source(text):
    shapes = shapely.from_wkt([text] * 2)
    axes = "xy" + "z" * shapes[0].has_z + "m" * shapes[0].has_m
    points = [list(shape.coords) for shape in shapes]
    separate = [[dict(zip(axes, point, strict=True)) for point in line] for line in points]
    interleaved = pyarrow.list_(pyarrow.list_(pyarrow.field(axes, "double"), len(axes)))
    sources = [sweep.Segments.from_lines(shapes), through_gdal("a.shp", shapes)]
    for array in (pyarrow.array(separate), pyarrow.array(points, interleaved)):
        about = {"ARROW:extension:name": "geoarrow.linestring"}
        schema = pyarrow.schema([pyarrow.field("lines", array.type, metadata=about)])
        sources.append(pyarrow.table([array], schema=schema))
    if axes != "xym":
        sources.append(sweep.Segments.from_lines(np.array(points)))
    for source in sources:
        assert as_read(as_segments(source)) == as_shapely_sees(shapes)


def test_arrays_with_heights_are_copied():
    rows = np.array([[[0, 0, 1], [4, 0, 2]], [[1, 1, 3], [1, 1, 4]]], float)
    segments = as_segments(rows)
    rows[:] = 0
    assert segments.values_at_ends(Z, np.arange(2)).tolist() == [[1, 2], [3, 4]]


def test_a_shapefile_may_have_no_data_for_m():
    shapes = shapely.from_wkt(["LINESTRING M (0 0 1, 1 1 -1e39)"])
    ((start, end),) = through_gdal("a.shp", shapes).values_at_ends(M, np.arange(1))
    assert start == 1 and math.isnan(end)


def test_an_open_ring_closes_at_the_height_of_its_start():
    rings = [[[0, 0, 1], [9, 0, 2], [0, 9, 3]], [[1, 1, 4], [2, 1, 5], [1, 2, 6]]]
    expected = as_shapely_sees([shapely.Polygon(rings[0], rings[1:])])
    text = "POLYGON Z ((0 0 1, 9 0 2, 0 9 3), (1 1 4, 2 1 5, 1 2 6))"
    mapping = {"type": "Polygon", "coordinates": rings}
    for source in (saved("a.wkt", text), saved("a.geojson", json.dumps(mapping)), mapping):
        assert as_read(as_segments(source)) == expected


def test_a_hole_with_no_shell_joins_no_other_polygon():
    square, other = [[0, 0], [9, 0], [0, 9]], [[1, 1], [2, 1], [1, 2]]
    mapping = {"type": "MultiPolygon", "coordinates": [[square], [[], other]]}
    text = "MULTIPOLYGON (((0 0, 9 0, 0 9)), (EMPTY, (1 1, 2 1, 1 2)))"
    for segments in (as_segments(mapping), saved("a.wkt", text)):
        assert segments.path_roles.tolist() == [SHELL, RING]
        assert segments.path_parts.tolist() == [0, 1]


def test_a_segment_arrives_at_the_first_repeated_vertex_and_leaves_from_the_last():
    flat, high = (as_segments(shapely.from_wkt(text)) for text in (FLAT[0], HEIGHTS[0]))
    still = sweep.Segments.from_lines([[(5, 5, 7), (5, 5, 8), (5, 5, 9)]])
    values = concatenate([high, flat, still]).values_at_ends(Z, np.array([4, 1, 2, 0]))
    assert repr(values.tolist()) == "[[7.0, 9.0], [4.0, 5.0], [nan, nan], [2.0, 3.0]]"


def test_an_unpickled_layer_is_read_only():
    layer = pickle.loads(pickle.dumps(sweep.prepare([(0, 0, 0, 9)])))
    assert not any(of.flags.writeable for of in (layer.coordinates, layer.paths, layer.features))
