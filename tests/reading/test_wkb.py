import random

import numpy as np
import pytest
import shapely

from sweep.model.features import LINE, Z, feature_error
from sweep.reading.formats import wkb

TEXTS = [
    "LINESTRING (0 0, 1 2, 3 4)",
    "LINESTRING Z (5 6 7, 8 9 10)",
    "LINESTRING EMPTY",
    "POLYGON ((0 0, 9 0, 0 9, 0 0), (1 1, 2 1, 1 2, 1 1))",
    "POLYGON EMPTY",
    "MULTILINESTRING ((0 1, 2 3), (4 5, 6 7, 8 9))",
    "MULTIPOLYGON Z (((0 0 1, 9 0 1, 0 9 1, 0 0 1)), ((1 1 2, 2 1 2, 1 2 2, 1 1 2)))",
    "MULTIPOINT (1 2, 3 4)",
    "POINT EMPTY",
    "GEOMETRYCOLLECTION (POINT (1 2), MULTILINESTRING ((0 1, 2 3)))",
    None,
]


def paths_in(shape):
    if shape is None or shape.is_empty:
        return []
    if hasattr(shape, "geoms"):
        return [path for part in shape.geoms for path in paths_in(part)]
    is_area = shape.geom_type == "Polygon"
    lines = [shape.exterior, *shape.interiors] if is_area else [shape]
    return [(is_area, shapely.get_coordinates(line).tolist()) for line in lines]


@pytest.mark.parametrize("count", [5, 70, 2000])
def test_any_mix_of_geometries_reads_as_in_shapely(count):
    draw = random.Random(count)
    shapes = shapely.from_wkt(draw.choices(TEXTS, k=count))
    encoded = [
        shapely.to_wkb(
            shape, byte_order=draw.random() < 0.8, flavor=draw.choice(["iso", "extended"])
        )
        for shape in shapes
    ]
    read = wkb.parse(encoded, feature_error)
    lines = np.split(read.vertices, np.cumsum(read.counts)[:-1])
    assert [
        (owner, ring, line.tolist())
        for owner, ring, line in zip(read.owners, read.roles != LINE, lines, strict=True)
        if len(line)
    ] == [(owner, *path) for owner, shape in enumerate(shapes) for path in paths_in(shape)]
    assert (Z in read.columns) == shapely.has_z(shapes).any()


def test_plain_geometries_are_not_walked_one_by_one(monkeypatch):
    monkeypatch.setattr(wkb._Walker, "read", None)
    encoded = shapely.to_wkb(shapely.from_wkt(TEXTS[:7] * 64))
    assert len(wkb.parse(encoded, feature_error).vertices) == 26 * 64


@pytest.mark.parametrize("text", TEXTS[:7])
@pytest.mark.parametrize("position", [0, 69])
def test_a_geometry_of_the_wrong_length_is_named(text, position):
    whole = shapely.from_wkt(text).wkb
    for damaged in [whole + b"\0", *(whole[:size] for size in range(1, len(whole), 4))]:
        encoded = [whole] * 70
        encoded[position] = damaged
        with pytest.raises(ValueError, match=f"feature {position}: the geometry is not valid WKB"):
            wkb.parse(encoded, feature_error)
