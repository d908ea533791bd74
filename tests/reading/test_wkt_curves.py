"""Curved types, as WKT and as WKB."""

import math
import struct

import numpy as np
import pytest

import sweep

NAMES = {2: "LINESTRING", 7: "GEOMETRYCOLLECTION", 8: "CIRCULARSTRING", 9: "COMPOUNDCURVE"}
NAMES |= {10: "CURVEPOLYGON", 11: "MULTICURVE", 12: "MULTISURFACE"}
ARC, CHORD = (8, [(0, 0), (5, 5), (10, 0)]), (2, [(10, 0), (0, 0)])
HOLE = (8, [(4, 2), (6, 2), (4, 2)])


def text(kind, items):
    inner = (" ".join(map(str, item)) if kind in (2, 8) else text(*item) for item in items)
    return f"{NAMES[kind]} ({', '.join(inner)})"


def binary(kind, items):
    inner = (struct.pack("<2d", *item) if kind in (2, 8) else binary(*item) for item in items)
    return struct.pack("<BII", 1, kind, len(items)) + b"".join(inner)


@pytest.fixture(params=["wkt", "wkb"])
def read(request, load):
    if request.param == "wkt":
        return lambda shape, **options: load("a.wkt", text(*shape), **options)
    return lambda shape, **options: load("a.csv", f"geom\n{binary(*shape).hex()}", **options)


@pytest.mark.parametrize("tolerance", [None, 1e-5])
def test_an_arc_stays_within_the_tolerance(read, tolerance):
    segments = read(ARC, tolerance=tolerance)
    ends = segments.coordinates.reshape(-1, 2, 2)
    assert (ends[0, 0].tolist(), ends[-1, 1].tolist()) == ([0, 0], [10, 0])
    for points in (ends[:, 0], ends.mean(axis=1)):
        assert abs(np.hypot(points[:, 0] - 5, points[:, 1]) - 5).max() <= (tolerance or 0.01)
    assert segments.notes == (f"1 curve flattened to within {tolerance or 0.01:g}",)


@pytest.mark.parametrize(
    ("shape", "paths", "is_area"),
    [
        ((9, [ARC, CHORD]), 1, False),
        ((11, [ARC, CHORD]), 2, False),
        ((11, [(9, [ARC, CHORD]), (9, [HOLE])]), 2, False),
        ((10, [(9, [ARC, CHORD]), HOLE]), 2, True),
        ((7, [(12, [(10, [(9, [ARC, CHORD]), (9, [HOLE])])])]), 2, True),
    ],
)
def test_pieces_make_one_path_and_rings_a_polygon(read, shape, paths, is_area):
    segments = read(shape)
    assert (len(set(segments.paths)), segments.sources[0].has_polygons) == (paths, is_area)
    assert len(sweep.intersections(segments)) == 2 * (shape == (11, [ARC, CHORD]))
    if is_area:
        assert not sweep.check_polygons(segments)


@pytest.mark.parametrize(
    ("shape", "message"),
    [((8, ARC[1][:2]), "has three points"), ((9, [ARC, ARC]), "does not start where")],
)
def test_refusals(read, shape, message):
    with pytest.raises(sweep.InputError, match=rf"line \d: .*{message}"):
        read(shape)


def test_members_need_not_name_their_type(load):
    segments = load(
        "a.wkt", "MultiCurve ((0 0, 1 1), CompoundCurve (EMPTY, (1 0, 2 0), (2 0, 2 2)))"
    )
    assert (segments.paths.tolist(), segments.notes) == ([0, 1, 1], ())


def test_a_small_arc_in_degrees_keeps_its_shape(load):
    segments = load("a.wkt", "SRID=4326;CIRCULARSTRING (24 60, 24.001 60.001, 24.002 60)")
    (hit,) = sweep.intersections(segments, [(24.0005, 60, 24.0005, 61)])
    assert hit.point[1] == pytest.approx(60 + math.sqrt(0.75) / 1000, abs=2e-6)


def test_height_changes_evenly_along_an_arc(load):
    segments = load("a.wkt", "CIRCULARSTRING Z (-1 0 0, 0 1 90, 1 0 180)")
    found = sweep.intersections_by_pair(segments, [(0, 0, 2, 2)]).columns()
    assert found["a_z"][0] == pytest.approx(135, abs=0.1)


def test_a_negative_srid_is_none(load):
    line = struct.pack("<BIiI4d", 1, 2 | 1 << 29, -1, 2, 0, 0, 1, 1)
    assert load("a.csv", f"geom\n{line.hex()}").crs is None


def test_the_polygons_of_a_collection_are_separate_areas(load):
    squares = [[[0, 0], [4, 0], [4, 4], [0, 0]], [[0, 0], [4, 4], [0, 4], [0, 0]]]
    rings = [(10, [(2, square)]) for square in squares]
    shapes = [{"type": "Polygon", "coordinates": [square]} for square in squares]
    for source in (
        [text(7, rings)],
        [binary(7, rings)],
        {"type": "GeometryCollection", "geometries": shapes},
    ):
        assert not sweep.check_polygons(source)
    assert sweep.check_polygons([text(12, rings)])
