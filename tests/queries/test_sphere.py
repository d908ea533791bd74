"""`sphere=True`, against a test of all pairs of unit vectors that projects nothing."""

import io
from itertools import combinations

import mpmath
import numpy as np
import pytest

import sweep
from sweep.engine import sphere as faces

lines = sweep.Segments.from_lines
MILLIMETRE = 1e-3 / 6_371_000
BORDERS = [faces._FIRST_BORDER + 120 * side + margin for side in range(3) for margin in (-1, 0, 1)]


def unit(places):
    lon, lat = np.radians(np.asarray(places, float)).T
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=-1)


def all_pairs(rows):
    """The pairs that surely cross with their points, that share just an end, and that are moot."""
    tails, heads = unit(rows[:, :2]), unit(rows[:, 2:])
    normals = np.cross(tails, heads - tails)
    normals /= np.linalg.norm(normals, axis=1)[:, None]
    crossing, sharing, moot = {}, set(), set()
    for i, j in combinations(range(len(rows)), 2):
        a, b, c, d = tails[i], heads[i], tails[j], heads[j]
        sides = np.array([normals[i] @ c, normals[i] @ d, normals[j] @ a, normals[j] @ b])
        shared = sum(np.abs(p - q).max() < 1e-15 for p in (a, b) for q in (c, d))
        if (np.abs(sides) < MILLIMETRE).sum() > 2 * (shared == 1):
            moot.add((i, j))
        elif shared:
            sharing.add((i, j))
        elif abs(np.sign(sides) @ (1, -1, -1, 1)) == 4:
            point = c * abs(sides[1]) + d * abs(sides[0])
            crossing[i, j] = point / np.linalg.norm(point)
    return crossing, sharing, moot


def around(random, centres, spread, count):
    places = np.array(centres, float)[random.integers(len(centres), size=count)]
    places = np.tile(places, 2) + random.normal(0, spread, (count, 4))
    places[:, ::2] = (places[:, ::2] + 180) % 360 - 180
    return places


def near_a_pole(random, reach, count):
    lat = (90 - random.uniform(0, reach, (count, 2))) * random.choice([-1, 1], (count, 1))
    return np.stack([random.uniform(-180, 180, (count, 2)), lat], axis=2).reshape(-1, 4)


def anywhere(random, count):
    lat = np.degrees(np.arcsin(random.uniform(-1, 1, (count, 2))))
    return np.stack([random.uniform(-180, 180, (count, 2)), lat], axis=2).reshape(-1, 4)


def fans(random, count):
    pole = random.choice([-90, 90])
    hubs = np.array([(180, 10), (-180, 10), (33, pole), (-70, pole), (0, 0), (BORDERS[1], 5)])
    return np.hstack([hubs[random.integers(6, size=count)], anywhere(random, count)[:, :2]])


def nearly_antipodal(random, count):
    rows = anywhere(random, count)
    rows[:, 2:] = (rows[:, :2] * (1, -1) + (180, 0)) + random.normal(0, 0.3, (count, 2))
    return rows.clip((-360, -90, -360, -90), (360, 90, 360, 90))


def over_the_poles(random, count):
    lon = random.integers(-1799, 0, count) / 10
    lat = random.uniform(80, 90, (2, count)) * random.choice([-1, 1], count)
    return np.vstack(
        [np.column_stack([lon, lat[0], lon + 180, lat[1]]), near_a_pole(random, 1, 30)]
    )


FAMILIES = {
    "anywhere": lambda random: anywhere(random, 70),
    "date line": lambda random: around(random, [(180, 0), (180, 70)], 2, 70),
    "borders": lambda random: around(random, [(lon, 30) for lon in BORDERS], 1, 70),
    "on a border": lambda random: around(random, [(BORDERS[1], -50)], 1e-5, 70),
    "poles": lambda random: near_a_pole(random, 5, 70),
    "borders of the poles": lambda random: near_a_pole(random, 0.03, 70),
    "corners": lambda random: around(random, [(BORDERS[4], faces._POLAR)], 1e-3, 70),
    "over the poles": lambda random: over_the_poles(random, 12),
    "fans": lambda random: fans(random, 70),
    "nearly antipodal": lambda random: nearly_antipodal(random, 40),
}


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("seed", range(2))
def test_agrees_with_all_pairs(family, seed):
    rows = FAMILIES[family](np.random.default_rng(seed))
    crossing, sharing, moot = all_pairs(rows)
    assert len(crossing) > 20 and len(moot) < len(crossing)
    found = sweep.intersections(rows, sphere=True)
    seen = {}
    for hit in found:
        for pair in set(combinations(hit.segments, 2)) - moot:
            assert pair not in seen
            seen[pair] = hit
    assert seen.keys() == crossing.keys() | sharing
    assert all(seen[pair].kind == "endpoint" for pair in sharing)
    for pair, point in crossing.items():
        assert seen[pair].kind == "crossing"
        assert np.linalg.norm(unit(seen[pair].point) - point) < MILLIMETRE
    assert [hit.point for hit in found] == sorted(hit.point for hit in found)


def true_crossing(first, second):
    def vector(lon, lat):
        lon, lat = (mpmath.radians(mpmath.mpf(value)) for value in (lon, lat))
        cos = mpmath.cos(lat)
        return np.array([cos * mpmath.cos(lon), cos * mpmath.sin(lon), mpmath.sin(lat)])

    with mpmath.workdps(50):
        point = np.cross(*(np.cross(vector(*arc[:2]), vector(*arc[2:])) for arc in (first, second)))
        return (point / mpmath.sqrt(point @ point)).astype(float)


@pytest.mark.parametrize(
    "rows",
    [
        [(10.1, 20.2, 60.3, 40.4), (10.1, 20.2000001, 60.3, 40.3999998)],
        [(-100, 35, 120, 50), (-100, 35.0000003, 120, 49.9999999)],
        [(10.1, 20.2, -169.9000001, -20.2000002), (90, -80, 100, 80)],
    ],
)
def test_shallow_and_nearly_antipodal_crossings_are_within_a_millimetre(rows):
    (hit,) = sweep.intersections(rows, sphere=True)
    assert np.linalg.norm(np.cross(unit(hit.point), true_crossing(*rows))) < MILLIMETRE


def results(*paths, **options):
    found = sweep.intersections(lines(paths), sphere=True, **options)
    return [(hit.kind, hit.point, hit.end, hit.segments) for hit in found]


def test_one_point_written_in_two_ways():
    assert results([(170, 5), (180, 9)], [(-180, 9), (-170, 5)]) == [
        ("endpoint", (180, 9), None, (0, 1))
    ]
    assert results([(0, 80), (0, 90)], [(77, 90), (50, 80)]) == [
        ("endpoint", (0, 90), None, (0, 1))
    ]
    assert results([(350.1, 0), (0, 5)], [(-9.9, 0), (-20, 5)])[0][:2] == ("endpoint", (-9.9, 0))


def test_a_path_through_both_spellings_has_joints_and_keeps_its_numbers():
    ring = [(180, 0), (170, 9), (180, 20), (-180, 20), (-170, 9), (-180, 0)]
    assert results(ring) == []
    assert results(ring, [(-175, 9), (-160, 9.5)], kinds="crossing")[0][3] == (3, 5)
    assert sweep.check(lines([ring]), sphere=True) is None


def test_equal_edges_overlap_once_across_any_faces():
    for row in np.vstack([anywhere(np.random.default_rng(3), 25), (5, 89, -175.001, 88)]).tolist():
        a, b = tuple(row[:2]), tuple(row[2:])
        assert results([a, b], [b, a]) == [("overlap", min(a, b), max(a, b), (0, 1))]


def test_meridians_and_the_equator_are_exact():
    assert results([(-60, 0), (100, 0)], [(-50, 0), (90, 0)], [(0, 0), (85, 0)]) == [
        ("overlap", (-50, 0), (0, 0), (0, 1)),
        ("overlap", (0, 0), (85, 0), (0, 1, 2)),
        ("overlap", (85, 0), (90, 0), (0, 1)),
    ]
    assert results([(10.1, -20), (10.1, 90)], [(10.1, 30), (-169.9, 70)]) == [
        ("overlap", (0, 90), (10.1, 30), (0, 1))
    ]
    assert results([(7.3, 0), (7.3, 60)], [(7.3, 44.4), (9, 44)]) == [
        ("touch", (7.3, 44.4), None, (0, 1))
    ]
    over = [[(lon, 80), (lon - 180, 70)] for lon in (10, 60, 170)]
    assert results(*over) == [("crossing", (0, 90), None, (0, 1, 2))]
    assert results([(179, 0), (-179, 0)], [(179.5, -1), (179.5, 1)])[0][1] == (179.5, 0)


def test_the_other_options_hold():
    rows = anywhere(np.random.default_rng(5), 40)
    whole = sweep.intersections(rows, sphere=True)
    assert list(sweep.intersections(rows, sphere=True, workers=2)) == list(whole)
    assert sweep.check(rows, sphere=True) == whole[0]
    layered = sweep.intersections(rows[:20], rows[20:], sphere=True)
    assert list(layered) == [hit for hit in whole if hit.segments[0] < 20 <= hit.segments[1]]
    grouped = sweep.intersections(rows, same=np.arange(40) % 2, sphere=True)
    assert list(grouped) == [hit for hit in whole if sum(hit.segments) % 2 == 0]
    turned = sweep.intersections(rows[::-1, [2, 3, 0, 1]], sphere=True)
    assert [hit.point for hit in turned] == [hit.point for hit in whole]


def test_passing_through_and_doubling_back_go_by_the_arcs():
    across = [(170, 0), (180, 0), (-170, 0)]
    assert len(results(across, [(175, 9), (-180, 0), (-175, -9)], through=True)) == 1
    assert results(across, [(175, 9), (-180, 0), (-175, 9)], through=True) == []
    back_along_a_parallel, back_along_a_meridian = [(0, 50), (9, 50), (4, 50)], [(9, 0), (9, 50)]
    found = sweep.intersections(lines([back_along_a_parallel, back_along_a_meridian]), sphere=True)
    assert found.pairs().tolist() == [[0, 2], [1, 2]]
    found = sweep.intersections(lines([[(9, 0), (9, 50), (9, 20)]]), sphere=True)
    assert found.pairs().tolist() == [[0, 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("LINESTRING (10.1 20, -169.9 -20)", 'feature "1": a segment\'s ends are antipodes'),
        ("LINESTRING (0 90, 5 -90)", "antipodes"),
        ("POINT (0 0)\nLINESTRING (45 120, 0 0)", 'feature "2": 120.0 is no latitude'),
        ("SRID=3857;LINESTRING (0 0, 1 1)", "EPSG:3857"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(sweep.InputError, match=message):
        sweep.intersections(sweep.read(io.StringIO(text)), sphere=True)


def test_nothing_and_points():
    assert results() == []
    assert results([(180, 3), (-180, 3)], [(180, 0), (180, 9)]) == [
        ("touch", (180, 3), None, (0, 1))
    ]


def test_doubling_back_at_a_pole():
    found = sweep.intersections(lines([[(10, 0), (10, 90), (10, 30)]]), sphere=True)
    assert found.pairs().tolist() == [[0, 1]]


def test_equal_edges_overlap_all_along_beside_an_arc_that_nearly_does():
    rows = [(70, 19, 107, 19), *anywhere(np.random.default_rng(8), 60).tolist()]
    for row in rows:
        a, b = tuple(row[:2]), tuple(row[2:])
        x, y, z = unit(a) + unit(b)
        middle = np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))])
        middle = (88.5, 19.955494815187524) if row is rows[0] else tuple(middle)
        found = results([a, b], [a, middle], [a, b])
        reached = {end for _, *ends, ids in found if ends[1] and {0, 2} <= {*ids} for end in ends}
        assert {a, b} <= reached
        assert any({0, 1} <= {*ids} for *_, ids in found)
