"""`split` against a brute force in fractions, and the promises that its output keeps."""

import io
import math
import sys
from collections import Counter
from fractions import Fraction
from itertools import combinations, groupby, pairwise
from unittest import mock

import pytest
from checking.strategies import FAMILIES, any_paths
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import sweep
from sweep.queries.split import rounding
from sweep.testing import oracle


@pytest.fixture(autouse=True, scope="module")
def any_grid_is_accepted():
    """Random paths mix scales, and the rounding must hold where `split` would refuse its grid."""
    with mock.patch("sweep.queries.split.noding._refuse_coarse_grid"):
        yield


HALF = Fraction(1, 2)
lines = sweep.Segments.from_lines
readings = st.sampled_from(["decimal", "binary"])


@st.composite
def cells_apart(draw):
    """A figure a few default cells wide, off their centres. A far point sets the cell's size."""
    parts = draw(st.sampled_from([1, 2, 4, 10]))
    place = st.integers(0, 5 * parts).map(lambda k: float(f"{k * 100 // parts}e-15"))
    path = st.lists(st.tuples(place, place), min_size=1, max_size=4)
    return [*draw(st.lists(path, min_size=1, max_size=4)), [(9.0, 9.0)]]


hard_paths = any_paths | cells_apart() | FAMILIES["nudged"]
small_paths = FAMILIES["grid"] | FAMILIES["tenths"] | FAMILIES["nudged"]


def centre(point, size):
    return tuple(math.floor(value / size + HALF) * size for value in point)


def at(segment, t):
    return tuple(a + t * (b - a) for a, b in zip(segment.tail, segment.head, strict=True))


def time_within(segment, point, reach):
    """When the segment is first within reach of the point in x and in y, or None."""
    first, last = Fraction(0), Fraction(1)
    for a, b, value in zip(segment.tail, segment.head, point, strict=True):
        if not min(a, b) - reach <= value <= max(a, b) + reach:
            return None
        if a != b:
            low, high = sorted((value + side - a) / (b - a) for side in (-reach, reach))
            first, last = max(first, low), min(last, high)
    return first if first <= last else None


def stops(segment, hot, vertices, size):
    """Between two places where it passes a hot cell's side, a segment stays in or out of it."""
    times = {Fraction(0), Fraction(1)}
    hot = {cell for cell in hot if time_within(segment, cell, size) is not None}
    for axis in (0, 1):
        start, step = segment.tail[axis], segment.head[axis] - segment.tail[axis]
        sides = {cell[axis] + side * size for cell in hot for side in (-HALF, HALF)}
        times |= {t for side in sides if step and 0 < (t := (side - start) / step) < 1}
    times |= {(a + b) / 2 for a, b in pairwise(sorted(times))}
    times |= {time_within(segment, vertex, 0) for vertex in vertices} - {None}
    for point in (at(segment, t) for t in sorted(times)):
        if (cell := centre(point, size)) in hot:
            yield cell
        elif point in vertices:
            yield point


def brute_force(paths, numbers, size, round_all, groups, border):
    """Each piece with its path and the junctions at its ends. The second layer starts at border."""
    segments = oracle.segments_of(paths, numbers)

    def may_meet(a, b):
        return border is None or (a.path < border) != (b.path < border)

    members = {g: [s for s in segments if groups[s.path] == g] for g in set(groups)}
    vertices = {g: {end for s in own for end in s[:2]} for g, own in members.items()}
    lying_on = {
        s: {v for v in vertices[groups[s.path]] if time_within(s, v, 0) is not None}
        for s in segments
    }
    hot = {}
    for g, own in members.items():
        shared = (oracle.classify(a, b).point for a, b in combinations(own, 2) if may_meet(a, b))
        hot[g] = {centre(point, size) for point in shared if point and point not in vertices[g]}
        held = Counter(centre(vertex, size) for vertex in vertices[g])
        hot[g] |= {cell for cell, count in held.items() if round_all or count > 2}
        hot[g] |= {
            centre(end, size)
            for a in own
            for end in a[:2]
            for b in own
            if may_meet(a, b) and centre(end, size) not in hot[g]
            if end not in lying_on[b] and time_within(b, end, size) is not None
        }
    anywhere = set().union(*hot.values())
    routes = {}
    for path, g in enumerate(groups):
        own = [s for s in segments if s.path == path]
        hot[g] |= anywhere & {centre(vertex, size) for vertex in vertices[g]}
        moved = {centre(v, size) if centre(v, size) in hot[g] else v for v in vertices[g]}
        route = []
        for s in own:
            met = {v for t in members[g] if may_meet(s, t) for v in lying_on[t]} | {*s[:2]}
            route += [(p, None if p in moved else g) for p in stops(s, hot[g], met, size)]
        route = [junction for junction, _ in groupby(route)]
        if len(route) > 1 or own[0].tail == own[0].head or (border is not None and path >= border):
            routes[path] = route
    visits = Counter(junction for route in routes.values() for junction in route)
    second = {j for path, route in routes.items() if path >= (border or 0) for j in route}
    pieces = []
    for path, route in routes.items():
        inner = range(1, len(route) - 1)
        if border is None:
            cuts = [i for i in inner if visits[route[i]] > 1 or route[i - 1] == route[i + 1]]
        elif path < border:
            cuts = [i for i in inner if route[i] in second]
        else:
            continue
        pieces += [(path, route[a : b + 1]) for a, b in pairwise([0, *cuts, len(route) - 1])]
    return pieces


def agrees(paths, numbers, grid=None, groups=None):
    # In binary, the very largest floats round up to a grid point that no float holds.
    assume(all(abs(v) < sys.float_info.max for path in paths for point in path for v in point))
    pieces = sweep.split(lines(paths), grid=grid, numbers=numbers, same=groups)
    size = oracle.exact(pieces.grid, numbers)
    expected = brute_force(paths, numbers, size, grid, groups or [0] * len(paths), None)
    assert exactly(pieces, numbers) == [(path, [p for p, _ in route]) for path, route in expected]
    numbering = {}
    assert [*zip(pieces.from_node, pieces.to_node, strict=True)] == [
        tuple(numbering.setdefault(end, len(numbering)) for end in (route[0], route[-1]))
        for _, route in expected
    ]
    assert [oracle.exact_point(p, numbers) for p in pieces.nodes] == [p for p, _ in numbering]
    return pieces


def exactly(pieces, numbers):
    return [
        (feature, [oracle.exact_point(point, numbers) for point in piece])
        for feature, piece in zip(pieces.features, pieces, strict=True)
    ]


def is_clean(pieces, numbers):
    kinds = {hit.kind for hit in oracle.intersections([p.tolist() for p in pieces], numbers)}
    return kinds <= {"endpoint", "overlap"}


def agrees_and_reads_back_clean(paths, numbers, grid=None):
    pieces = agrees(paths, numbers, grid)
    written = io.StringIO()
    sweep.write(pieces, written)
    if len(pieces):
        again = sweep.read(io.StringIO(written.getvalue()), format="wkt")
        assert again.coordinates.tolist() == lines(pieces).coordinates.tolist()
    assert is_clean(pieces, numbers)


@settings(max_examples=75)
@given(hard_paths, readings)
def test_without_a_grid(paths, numbers):
    agrees_and_reads_back_clean(paths, numbers)


@settings(max_examples=40)
@given(small_paths, readings, st.data())
def test_on_coarse_grids(paths, numbers, data):
    grids = [0.25, 1, 2, 3] + [0.1, 0.2] * (numbers == "decimal")
    agrees_and_reads_back_clean(paths, numbers, data.draw(st.sampled_from(grids)))


@settings(max_examples=40)
@given(hard_paths, readings)
def test_a_vertex_stays_unless_a_line_narrowly_misses_it_or_its_cell_mate(paths, numbers):
    assume(all(abs(v) < sys.float_info.max for path in paths for point in path for v in point))
    pieces = sweep.split(lines(paths), numbers=numbers)
    size, segments = oracle.exact(pieces.grid, numbers), oracle.segments_of(paths, numbers)
    vertices = {end for segment in segments for end in segment[:2]}
    missed = {
        centre(vertex, size)
        for vertex in vertices
        for s in segments
        if time_within(s, vertex, size) is not None and time_within(s, vertex, 0) is None
    }
    written = {(path, point) for path, piece in exactly(pieces, numbers) for point in piece}
    for s in segments:
        assert all((s.path, end) in written or centre(end, size) in missed for end in s[:2])


def labelled(paths):
    return st.lists(st.integers(0, 2), min_size=len(paths), max_size=len(paths))


@settings(max_examples=40)
@given(small_paths | cells_apart(), readings, st.sampled_from([None, None, 1]), st.data())
def test_each_group_is_clean_and_joins_others_at_shared_vertices(paths, numbers, grid, data):
    groups = data.draw(labelled(paths))
    pieces = agrees(paths, numbers, grid, groups)
    for group in set(groups):
        own = [
            p
            for p, feature in zip(pieces, pieces.features, strict=True)
            if groups[feature] == group
        ]
        assert is_clean(own, numbers)


@settings(max_examples=40)
@given(small_paths | cells_apart(), readings, st.sampled_from([None, None, 1]), st.data())
def test_against_a_second_layer(paths, numbers, grid, data):
    border = data.draw(st.integers(0, len(paths)))
    first, second = lines(paths[:border]), lines(paths[border:])
    pieces = sweep.split(first, against=second, grid=grid, numbers=numbers)
    size = oracle.exact(pieces.grid, numbers)
    expected = brute_force(paths, numbers, size, grid, [0] * len(paths), border)
    assert exactly(pieces, numbers) == [(path, [p for p, _ in route]) for path, route in expected]


@settings(max_examples=40)
@given(hard_paths, readings, st.data())
def test_where_the_sweep_takes_over_from_the_bands(paths, numbers, data):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rounding, "_STEPS_FOR_EACH", -math.inf)
        agrees(paths, numbers, groups=data.draw(st.none() | labelled(paths)))
