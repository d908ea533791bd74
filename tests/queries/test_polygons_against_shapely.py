"""On small whole numbers GEOS is reliable, and rings touch, overlap and nest in every way."""

from itertools import combinations, pairwise

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from sweep import check_polygons

TINY = 1e-9  # far below any area on these grids, and far above GEOS's rounding of crossings


def box(x, y, width, height):
    return [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]


def diamond(x, y, size):
    return [(x - size, y), (x, y - size), (x + size, y), (x, y + size)]


def frame(inset):
    return box(inset, inset, 8 - 2 * inset, 8 - 2 * inset)


whole, sizes = st.integers(0, 6), st.integers(1, 4)
points = st.tuples(whole, whole)
boxes = st.builds(box, whole, whole, sizes, sizes)
diamonds = st.builds(diamond, st.integers(1, 7), st.integers(1, 7), st.integers(1, 2))
frames = st.builds(frame, st.integers(0, 3))
scribbles = st.lists(points, min_size=3, max_size=6)
rings = st.builds(
    lambda ring, step: [*ring, ring[0]][::step],
    boxes | diamonds | frames | scribbles,
    st.sampled_from([1, -1]),
)
holed = st.builds(lambda holes: [[*frame(0), (0, 0)], *holes], st.lists(rings, max_size=3))
parts = st.lists(rings, min_size=1, max_size=2) | holed
features = st.lists(parts, min_size=1, max_size=2)
layers = st.lists(rings.map(lambda ring: [[ring]]) | features, min_size=1, max_size=5)


def shape_of(feature):
    return shapely.MultiPolygon([shapely.Polygon(part[0], part[1:]) for part in feature])


def faults_of(layer, kind, **options):
    found = check_polygons([shape_of(feature) for feature in layer], all=True, **options)
    return found, [(row, fault) for row, fault in enumerate(found) if fault.kind == kind]


def edges_of(feature):
    return [(a, b) for part in feature for ring in part for a, b in pairwise(ring) if a != b]


def covers(edges, x, y):
    """By the even–odd rule."""
    over = [(a, b) for a, b in edges if (a[0] > x) != (b[0] > x)]
    return sum(a[1] + (x - a[0]) * (b[1] - a[1]) / (b[0] - a[0]) > y for a, b in over) % 2 == 1


def faces_of(layer):
    """Each bounded face of the noded rings, with a point in it and the features that cover it."""
    edges = [edges_of(feature) for feature in layer]
    lines = [shapely.LineString(edge) for own in edges for edge in own]
    for face in shapely.polygonize([shapely.union_all(lines)]).geoms:
        if face.area > TINY:
            (inside,) = face.representative_point().coords
            yield face, inside, {f for f, own in enumerate(edges) if covers(own, *inside)}


def assert_validity(feature):
    verdict = shapely.is_valid_reason(shape_of(feature)).partition("[")[0]
    _, invalid = faults_of([feature], "invalid")
    assert len(invalid) == (verdict != "Valid Geometry")
    for _, fault in invalid:
        # GEOS names whichever self-intersection it meets first, and may stop at a double touch.
        if "Self-intersection" in fault.reason:
            assert "Self-intersection" in verdict or verdict == "Interior is disconnected"
        elif verdict != "Interior is disconnected" or fault.reason == verdict:
            assert fault.reason == verdict
        vertices = shapely.MultiPoint([point for part in feature for r in part for point in r])
        outline = shapely.GeometryCollection([vertices, shapely.MultiLineString(edges_of(feature))])
        assert outline.distance(shapely.Point(fault.point)) < TINY


def assert_overlaps(layer):
    faces, expected = list(faces_of(layer)), {}
    for face, _, covering in faces:
        for pair in combinations(sorted(covering), 2):
            expected.setdefault(pair, []).append(face)
    found, overlaps = faults_of(layer, "area_overlap")
    assert sorted(fault.features for _, fault in overlaps) == sorted(expected)
    drawn = [each["geometry"] for each in found.__geo_interface__["features"]]
    for row, fault in overlaps:
        shared = expected[fault.features]
        assert fault.area == pytest.approx(sum(face.area for face in shared))
        assert shapely.distance(shared, shapely.Point(fault.point)).min() < TINY
        polygon = shapely.geometry.shape(drawn[row])
        assert polygon.area == pytest.approx(fault.area)
        assert tuple(shapely.get_coordinates(polygon)[0]) == fault.point
        for _, inside, covering in faces:
            assert shapely.contains_xy(polygon, *inside) == covering.issuperset(fault.features)
    assert check_polygons([shape_of(feature) for feature in layer]) == next(iter(found), None)


def assert_gaps(layer):
    edges = [shapely.LineString(edge) for feature in layer for edge in edges_of(feature)]
    around = shapely.box(-9, -9, 19, 19)
    faces = faces_of([*layer, [[around.exterior.coords[:]]]]) if edges else []
    uncovered = shapely.union_all([face for face, _, covering in faces if len(covering) == 1])
    expected = [part for part in shapely.get_parts(uncovered) if part.bounds[0] > -9]
    _, gaps = faults_of(layer, "gap", gaps=np.inf)
    assert len(gaps) == len(expected)
    for _, fault in gaps:
        outline = shapely.Polygon(fault.outline[0], fault.outline[1:])
        (same,) = [gap for gap in expected if gap.contains(outline.representative_point())]
        assert outline.is_valid and outline.exterior.is_ccw and fault.outline[0][0] == fault.point
        assert fault.area == pytest.approx(same.area) == outline.area
        assert len(outline.interiors) == len(same.interiors)


def assert_unmatched(layer):
    expected = {}
    for (one, first), (other, second) in combinations(enumerate(layer), 2):
        for own, edges in ((first, edges_of(second)), (second, edges_of(first))):
            for vertex in {point for edge in edges_of(own) for point in edge}:
                if any(shapely.LineString(e).contains(shapely.Point(vertex)) for e in edges):
                    expected.setdefault(vertex, set()).update((one, other))
    _, unmatched = faults_of(layer, "unmatched")
    assert [(fault.point, set(fault.features)) for _, fault in unmatched] == sorted(
        expected.items()
    )


@settings(max_examples=200)
@given(features)
def test_validity_and_its_reason(feature):
    assert_validity(feature)


@settings(max_examples=50)
@given(layers)
def test_overlaps_gaps_and_unmatched_vertices(layer):
    assert_overlaps(layer)
    assert_gaps(layer)
    assert_unmatched(layer)


@settings(max_examples=30)
@given(st.lists(features, min_size=2, max_size=4))
def test_a_features_validity_does_not_depend_on_the_others(layer):
    def invalid(**options):
        return [fault for _, fault in faults_of(layer, "invalid", **options)[1]]

    def reasons(faults):
        return {fault.features: fault.reason for fault in faults}

    assert reasons(invalid()) == reasons(invalid(self_only=True))


cells = st.sets(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=9).map(
    lambda corners: shapely.union_all([shapely.box(x, y, x + 1, y + 1) for x, y in corners])
)
targets = st.just(
    shapely.MultiPolygon(
        [
            (box(i, i, 5 - 2 * i, 5 - 2 * i), [box(i + 0.5, i + 0.5, 4 - 2 * i, 4 - 2 * i)])
            for i in (0, 1)
        ]
    )
)


@settings(max_examples=60)
@given(cells | targets, cells | st.just(shapely.box(-1, -1, 6, 6)))
def test_an_overlap_is_a_valid_polygon_though_its_parts_and_holes_touch(one, other):
    found = check_polygons([one, other], kinds="area_overlap", all=True)
    drawn = found.to_geopandas().geometry
    assert drawn.is_valid.all()
    assert drawn.union_all().symmetric_difference(one.intersection(other)).area == 0
