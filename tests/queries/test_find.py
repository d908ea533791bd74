import math
import pickle
from collections.abc import Set
from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas
import pytest
from checking import pair_rows, questions
from checking.strategies import FAMILIES, any_paths
from hypothesis import given, settings
from hypothesis import strategies as st

import sweep
from sweep.testing import oracle

readings = st.sampled_from(["decimal", "binary"])
lines = sweep.Segments.from_lines
CROSS = [(0, 0, 4, 4), (0, 4, 4, 0)]


def exactly(found):
    return [(hit.kind, hit.exact_point, hit.exact_end, hit.segments) for hit in found]


def halves(paths):
    return paths[: len(paths) // 2], paths[len(paths) // 2 :]


@pytest.mark.parametrize("numbers", ["decimal", "binary"])
@pytest.mark.parametrize("family", FAMILIES)
@given(data=st.data())
def test_agrees_with_the_brute_force(family, numbers, data):
    paths = data.draw(FAMILIES[family])
    found = sweep.intersections(lines(paths), numbers=numbers)
    expected = oracle.intersections(paths, numbers)
    assert exactly(found) == expected
    assert [hit.point for hit in found] == [tuple(map(float, hit.point)) for hit in expected]
    assert list(map(tuple, found.pairs())) == oracle.meeting_pairs(paths, numbers)


@settings(max_examples=150)
@given(any_paths, readings)
def test_two_layers(paths, numbers):
    first, second = halves(paths)
    found = sweep.intersections(lines(first), lines(second), numbers=numbers)
    assert exactly(found) == oracle.intersections(first, numbers, against=second)
    assert list(map(tuple, found.pairs())) == oracle.meeting_pairs(first, numbers, against=second)


@pytest.mark.filterwarnings("ignore::sweep.InputWarning")
@settings(max_examples=150)
@given(any_paths, readings, st.booleans())
def test_groups_are_swept_apart_and_merged_in_order(paths, numbers, layered):
    paths = paths + paths[::2]
    groups = [position % 3 for position in range(len(paths))]
    first, second = halves(paths) if layered else (paths, None)
    against = lines(second) if layered else None
    found = sweep.intersections(lines(first), against, same=groups, numbers=numbers)
    assert exactly(found) == oracle.intersections(first, numbers, against=second, groups=groups)


@given(any_paths, readings)
def test_features_that_meet_themselves(paths, numbers):
    found = sweep.intersections(lines(paths), numbers=numbers, self_only=True)
    assert exactly(found) == oracle.intersections(paths, numbers, groups=range(len(paths)))


crowded = FAMILIES["grid"] | FAMILIES["tenths"] | FAMILIES["concurrent"]


@settings(max_examples=100)
@given(crowded, readings)
def test_paths_that_pass_through_each_other(paths, numbers):
    segments = oracle.segments_of(paths, numbers)
    found = sweep.intersections(lines(paths), numbers=numbers, through=True)
    everything = oracle.intersections(paths, numbers)
    assert exactly(found) == [hit for hit in everything if questions.passes_through(segments, hit)]


@settings(max_examples=100)
@given(crowded, readings)
def test_layers_that_pass_through_each_other(paths, numbers):
    first, second = halves(paths)
    found = sweep.intersections(lines(first), lines(second), numbers=numbers, through=True)
    every = oracle.intersections(first, numbers, against=second)
    # A path may also pass through the other layer by running along it: see test_tracks.py.
    along = {at for hit in every if hit.end for at in (hit.point, hit.end)}
    assert exactly(found) == [
        hit
        for hit in every
        if hit.end is None
        if pair_rows.layers_pass_through(first, second, hit.point, numbers)
        or (hit.point in along and hit in exactly(found))
    ]


@pytest.mark.parametrize(
    ("river", "passes"),
    [
        ([(5, -1, 5, 1)], True),
        ([(5, -1, 5, 0), (6, 1, 5, 0)], True),
        ([(4, 1, 5, 0), (5, 0, 6, 1)], False),
        ([(5, -1, 5, 0), (5, 0, 6, 0)], False),
    ],
    ids=["whole", "split too", "turning back", "running along"],
)
def test_a_road_that_is_split_at_the_river(river, passes):
    found = sweep.intersections([(0, 0, 5, 0), (5, 0, 9, 0)], river, through=True)
    assert [hit.point for hit in found] == [(5, 0)] * passes


@pytest.mark.parametrize(
    ("other", "passes"),
    [
        ([(1, -1), (1, 0), (2, 1)], True),
        ([(0, 1), (1, 0), (2, 1)], False),
        ([(1, -1), (1, 0)], False),
        ([(1, -1), (1, 0), (2, 0), (2, 1)], False),
        ([(1, 1), (1, 0), (3, 0)], False),
    ],
)
@pytest.mark.parametrize("road", [[(0, 0), (3, 0)], [(0, 0), (1, 0), (3, 0)]])
def test_passing_through_at_a_vertex(road, other, passes):
    found = sweep.intersections(lines([road, other]), through=True)
    assert [hit.point for hit in found] == [(1, 0)] * passes


@given(any_paths, st.sets(st.sampled_from(sweep.Kind)))
def test_kinds_only_filters(paths, kinds):
    everything = sweep.intersections(lines(paths))
    found = sweep.intersections(lines(paths), kinds=kinds)
    assert list(found) == [hit for hit in everything if hit.kind in kinds]


@given(any_paths, readings, st.randoms(use_true_random=False))
def test_reordering_and_reversing_only_renumber(paths, numbers, random):
    order = random.sample(range(len(paths)), len(paths))
    shuffled = [paths[i][:: random.choice([1, -1])] for i in order]

    def described(some, names):
        return [
            (hit.kind, hit.exact_point, hit.exact_end, sorted(names[i] for i in hit.features))
            for hit in sweep.intersections(lines(some), numbers=numbers)
        ]

    assert described(shuffled, order) == described(paths, range(len(paths)))


@pytest.mark.parametrize("move", [lambda x, y: (-x, y), lambda x, y: (x, -y), lambda x, y: (y, x)])
@given(any_paths, readings)
def test_mirroring_and_swapping_axes_move_the_results_along(move, paths, numbers):
    def described(some, then):
        return {
            (
                hit.kind,
                frozenset(then(*p) for p in (hit.exact_point, hit.exact_end) if p),
                hit.segments,
            )
            for hit in sweep.intersections(lines(some), numbers=numbers)
        }

    moved = [[move(*point) for point in path] for path in paths]
    assert described(moved, lambda x, y: (x, y)) == described(paths, move)


def test_many_random_segments_cross_every_pause_and_chunk():
    random = np.random.default_rng(7)
    starts = random.integers(0, 300, (6000, 2))
    rows = np.hstack([starts, starts + random.integers(-4, 5, (6000, 2))]) / 10
    expected = oracle.intersections(rows.reshape(-1, 2, 2).tolist(), "decimal")
    assert exactly(sweep.intersections(rows, numbers="decimal")) == expected


@pytest.mark.parametrize(
    ("make", "counts"),
    [
        (lambda i: (0, 0, 3, 1), {"overlap": 1}),
        (lambda i: (-1, -i, 1, i), {"crossing": 1}),
        (lambda i: (0, 0, 1, i), {"endpoint": 1}),
        (lambda i: (i, 2 * i, i + 1, 2 * i + 2), {"endpoint": 19_999}),
        (lambda i: (0, i, i + 1, i), {}),
    ],
    ids=["copies", "star", "fan", "end to end", "draining"],
)
def test_degenerate_crowds_give_small_answers(make, counts):
    found = sweep.intersections([make(i) for i in range(20_000)])
    assert {kind: count for kind, count in found.counts().items() if count} == counts


def test_the_result_is_a_set():
    found = sweep.intersections([*CROSS, (4, 4, 5, 4)])
    crossings = sweep.intersections(CROSS)
    assert isinstance(found, Set)
    assert crossings < found
    assert found - crossings == {found[-1]}
    assert found[::-1] == [found[1], found[0]] and found[2:] == []
    assert found[0] in crossings and found[1] not in crossings and [] not in found
    assert pickle.loads(pickle.dumps(found)) == found
    with pytest.raises(IndexError):
        found[2]


def test_points_that_print_alike_are_not_equal():
    tip = math.nextafter(1, 2)
    one, other = (sweep.intersections([(1, 0, tip, top), (0, 1, 2, 1)])[0] for top in (3, 4))
    assert one.point == other.point
    assert one != other


@pytest.mark.parametrize("upwards", [1, -1])
def test_two_crossings_that_print_alike_stay_apart_and_in_order(upwards):
    rows = [(-1, 2.0**-60, 1, 2), (-1, 2, 1, 2.0**-60), (-0.5, -1, 0.5, 3), (-0.5, -2, 0.5, 4)]
    paths = (np.reshape(rows, (-1, 2, 2)) * [1, upwards]).tolist()
    found = sweep.intersections(lines(paths))
    assert exactly(found) == oracle.intersections(paths, "binary")
    assert [hit.exact_point[0] for hit in found].count(0) == 2


def test_a_segment_that_ends_along_one_line_touches_another_that_crosses_there():
    found = sweep.intersections(CROSS, against=[(2, 2, 3, 3)])
    assert [(hit.kind, hit.point) for hit in found] == [("touch", (2, 2)), ("overlap", (2, 2))]


def test_crossings_are_correctly_rounded_between_2_to_the_53_and_a_machine_word():
    a, b, c = 2**30 + 1, 2**29 + 12345, 2**31 - 7
    for shift in range(200):
        rows = [(0, 0, a + shift, 1), (0, 1, b, -c)]
        (hit,) = sweep.intersections([tuple(v * 2.0**250 for v in row) for row in rows])
        assert hit.point == tuple(map(float, hit.exact_point))


def test_feature_pairs_count_features_without_geometry():
    found = sweep.intersections(lines([[], [(0, 0), (2, 2), (2, 0), (0, 2)], [(2, 1), (3, 1)]]))
    assert found.feature_pairs().tolist() == [[1, 1], [1, 2]]
    assert [hit.features for hit in found] == [(1,), (1, 2)]


@settings(max_examples=150)
@given(any_paths, st.booleans(), st.none() | st.sets(st.sampled_from(sweep.Kind)))
def test_pairs_are_those_that_meet_in_the_results(paths, layered, kinds):
    paths = paths + paths[::2]
    first, second = halves(paths) if layered else (paths, None)
    found = sweep.intersections(lines(first), lines(second) if layered else None, kinds)
    listed = {pair for hit in found for pair in combinations(hit.segments, 2)}
    segments = oracle.segments_of(paths, "binary")

    def kind_of(one, other):
        _, point, end, *_ = oracle.classify(one, other)
        ends = (point in one[:2]) + (point in other[:2])
        return "overlap" if end else ("crossing", "touch", "endpoint")[ends]

    expected = [
        (i, j)
        for i, j in oracle.meeting_pairs(first, "binary", against=second)
        if (i, j) in listed and kind_of(segments[i], segments[j]) in (kinds or list(sweep.Kind))
    ]
    assert list(map(tuple, found.pairs())) == expected
    owners = lines(paths).features
    assert list(map(tuple, found.feature_pairs())) == sorted(
        {(owners[i], owners[j]) for i, j in expected}
    )


def test_a_feature_pinched_at_a_vertex_pairs_with_itself():
    ring = [(0, 0), (1, 1), (2, 0), (2, 2), (1, 1), (0, 2), (0, 0)]
    assert sweep.intersections(lines([ring])).feature_pairs().tolist() == [[0, 0]]


def test_few_pairs_among_crowds_of_segments():
    star = [(-1, -i, 1, i) for i in range(20_000)]
    assert len(sweep.intersections(star, [(0, -1, 0, 1)]).pairs()) == 20_000
    one = {"type": "MultiLineString", "coordinates": np.reshape(star, (-1, 2, 2))}
    assert sweep.intersections(one).feature_pairs().tolist() == [[0, 0]]
    rails = [(0, 0, 2000, 0)] * 1000 + [(x, -1, x, 1) for x in range(1, 1001)]
    assert len(sweep.intersections(rails).pairs()) == 1000 * 999 // 2 + 1000 * 1000


def test_pairs_of_nested_overlaps():
    found = sweep.intersections([(-i, 0, i, 0) for i in range(1, 301)])
    assert len(found.pairs()) == 300 * 299 // 2


def test_pairs_are_of_the_kinds_that_were_asked_for():
    found = sweep.intersections(lines([[(0, 0), (2, 0), (1, 0)], [(2, -1), (2, 1)]]), kinds="touch")
    assert found.pairs().tolist() == [[0, 2], [1, 2]]


def test_empty_input():
    found = sweep.intersections([], against=np.empty((0, 4)), same=[], workers=2)
    assert len(found) == 0
    assert found.pairs().shape == found.feature_pairs().shape == (0, 2)
    assert len(found.columns(exact=True)["x"]) == 0


def test_same_takes_equal_values_of_any_type_as_one():
    assert len(sweep.intersections(CROSS, same=[1.0, "1"])) == 1
    assert len(sweep.intersections(CROSS, same=[None, math.nan])) == 1
    assert len(sweep.intersections(CROSS, same=[-1, "-1.00"])) == 1
    assert len(sweep.intersections(CROSS, same=[pandas.NA, pandas.NaT])) == 1
    assert len(sweep.intersections(CROSS, same=[None, pandas.NA])) == 1
    assert len(sweep.intersections(CROSS, same=[None, 0])) == 0


def test_layers_that_share_no_value_get_a_warning():
    with pytest.warns(sweep.InputWarning, match="share no value"):
        assert not sweep.intersections(CROSS[:1], CROSS[1:], same=[0, None])


@pytest.mark.parametrize("keep", ["name, highway", pandas.Index(["name", "highway"])])
def test_attributes_to_keep_are_any_list_of_names(keep, scratch):
    found = sweep.intersections(sweep.read("data/town.geojson"), kinds="overlap")
    assert list(found.columns(keep=keep))[-2:] == ["name", "highway"]


def test_the_limit_stops_a_large_answer():
    star = [(-1, -i, 1, i) for i in range(100)]
    with pytest.raises(sweep.InputError, match="more than 99 segment numbers"):
        sweep.intersections(star, limit=99)
    with pytest.raises(sweep.InputError, match="more than 100 pairs"):
        sweep.intersections(star, limit=100).pairs()
    assert sweep.intersections(star, limit=None)[0].exact_point == (Fraction(0), Fraction(0))


def test_progress_rises_to_one():
    seen = []
    sweep.intersections([(i, 0, i, 1) for i in range(30_000)], progress=seen.append)
    assert len(seen) > 1 and seen == sorted(seen) and seen[-1] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kinds": "crosing"}, '"crosing" is not a kind'),
        ({"numbers": "float"}, "'decimal' or 'binary'"),
        ({"workers": 0}, "workers must be"),
        ({"same": "layer"}, 'no feature has the attribute "layer"'),
        ({"same": [1]}, "1 values for 2 features"),
        ({"same": {0: "a", 1: "a"}}, "not a dict"),
        ({"same": iter("ab")}, "a list of values"),
        ({"against": CROSS, "self_only": True}, "one layer"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(sweep.InputError, match=message):
        sweep.intersections(CROSS, **options)
