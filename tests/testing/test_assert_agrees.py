"""Routines in Python: the right ones pass in any shape, and the wrong ones are told why."""

import re
import subprocess
import sys
import time
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
import shapely

import sweep
from sweep.testing import assert_agrees, oracle


def side(p, q, r):
    (px, py), (qx, qy), (rx, ry) = (map(Fraction, point) for point in (p, q, r))
    area = (qx - px) * (ry - py) - (qy - py) * (rx - px)
    return (area > 0) - (area < 0)


def meet(a, b):
    boxes = all(
        min(u[0][k], u[1][k]) <= max(v[0][k], v[1][k]) for u, v in ((a, b), (b, a)) for k in (0, 1)
    )
    return boxes and all(side(*u, v[0]) * side(*u, v[1]) <= 0 for u, v in ((a, b), (b, a)))


def cross(a, b):
    return all(side(*u, v[0]) * side(*u, v[1]) < 0 for u, v in ((a, b), (b, a)))


def pairs(segments, test=meet):
    return [(i, j) for (i, a), (j, b) in combinations(enumerate(segments), 2) if test(a, b)]


def as_geojson(points):
    features = [
        {"type": "Feature", "properties": {}, "geometry": {"coordinates": list(point)}}
        for point in points
    ]
    return {"type": "FeatureCollection", "features": features}


def failure(routine, **options):
    with pytest.raises(AssertionError) as caught:
        assert_agrees(routine, **{"examples": 60} | options)
    return str(caught.value)


@pytest.mark.parametrize(
    "routine",
    [
        meet,
        pairs,
        lambda segments: np.array(pairs(segments)).reshape(-1, 2)[:, ::-1],
        lambda segments: ((i + 1, j + 1) for i, j in pairs(segments)),
        lambda segments: dict.fromkeys(pairs(segments)),
        lambda segments: [(i, j, "meet") for i, j in pairs(segments)],
        lambda a, b: ((pair := sweep.classify(a, b)).point, pair.t, pair.u),
        lambda a, b: (pair := sweep.classify(a, b)).point and (*pair.point, pair.t, pair.u),
        lambda segments: as_geojson(hit.point for hit in sweep.intersections(segments)),
        lambda segments: len(pairs(segments)),
        lambda segments: bool(pairs(segments)),
        lambda a, b: "YES" if meet(a, b) else "NO",
        lambda a, b: (meet(a, b), sweep.classify(a, b).point),
        lambda a, b: sweep.classify(a, b).point or (np.nan, np.nan),
        lambda a, b: sweep.classify(a, b).case,
        sweep.classify,
        sweep.intersections,
        lambda segments: [(hit.point, hit.segments) for hit in sweep.intersections(segments)],
    ],
)
@pytest.mark.parametrize("integers", [None, (-(2**62), 2**62)])
def test_a_right_routine_passes_in_any_shape(routine, integers):
    assert_agrees(routine, integers=integers, examples=6)


def shared(a, b):
    pair = oracle.classify(*([tuple(map(Fraction, point)) for point in each] for each in (a, b)))
    return [point for point in (pair.point, pair.end) if point]


def all_points(segments):
    return [hit.point for hit in oracle.intersections(segments, "binary")]


ON_A_GRID = {"families": "grid", "examples": 15, "points": False}


@pytest.mark.parametrize(
    "routine",
    [
        shared,
        lambda p, q, r, s, unused=0: next(iter(shared((p, q), (r, s))), None),
        lambda a, b, c, d, e, f, g, h: shared([(a, b), (c, d)], [(e, f), (g, h)]),
        lambda a, b: (ends := shared(a, b)) and [(ends[0][k] + ends[-1][k]) / 2 for k in (0, 1)],
        all_points,
    ],
)
def test_right_points_pass(routine):
    assert_agrees(routine, **ON_A_GRID)


@pytest.mark.parametrize(
    ("routine", "fault"),
    [
        (lambda a, b: a[0][0] != a[1][0] and shared(a, b), "misses"),
        (lambda a, b: True, "invents"),
        (lambda a, b: [(x // 1, y // 1) for x, y in shared(a, b)], "misplaces"),
        (lambda segments: all_points(segments)[1:], "misses"),
        (lambda segments: [*all_points(segments), (-1, -1)], "invents"),
    ],
)
def test_wrong_points_are_caught_on_two_segments(routine, fault):
    text = failure(routine, **ON_A_GRID)
    assert text.startswith(f"<lambda> {fault} an intersection")
    assert text.count("LINESTRING (") == 2


def test_a_routine_answers_only_for_the_kinds_and_digits_asked():
    def rough_crossings(a, b):
        return cross(a, b) and [round(value, 4) for value in shared(a, b)[0]]

    assert_agrees(rough_crossings, kinds="crossing", tolerance=1e-3, **ON_A_GRID)
    assert "misplaces" in failure(rough_crossings, kinds="crossing", **ON_A_GRID)
    assert "misses" in failure(rough_crossings, tolerance=1e-3, **ON_A_GRID)


def test_shapelys_geometries_are_answers():
    def intersection(a, b):
        return shapely.intersection(*(shapely.LineString(each) for each in (a, b)))

    assert_agrees(intersection, families="grid", points=False, examples=15)


@pytest.mark.parametrize(
    "routine",
    [
        cross,
        lambda segments: pairs(segments, cross),
        lambda segments: len(pairs(segments, cross)),
        lambda segments: bool(pairs(segments, cross)),
    ],
)
def test_a_wrong_routine_is_told_why_and_the_line_to_paste_fails_too(routine):
    text = failure(routine, kinds="crossing,touch", points=False)
    assert text.count("LINESTRING (") == 2
    assert "misses an intersection" in text and "case 4 (INTERSECTING), touch" in text
    with pytest.raises(AssertionError, match="touch"):
        eval(text.partition("as a test: ")[2], {"sweep": sweep, "routine": routine, "cross": cross})
    assert_agrees(routine, kinds="crossing", examples=10)


def test_zero_length_segments_are_tried_and_blamed_apart():
    def routine(a, b):
        return 1 / (a[0] != a[1]) and meet(a, b)

    text = failure(routine)
    assert "raises ZeroDivisionError" in text and "it has a zero-length segment" in text
    assert_agrees(routine, points=False, examples=20)


def test_a_shape_that_could_be_two_needs_answers():
    def one_or_zero(segments):
        return int(bool(pairs(segments)))

    with pytest.raises(sweep.InputError, match="--answers count or any"):
        assert_agrees(one_or_zero)
    assert_agrees(one_or_zero, answers="any", examples=10)
    assert "misses" in failure(one_or_zero, answers="count")


def test_a_first_pair_or_none_needs_answers():
    def routine(segments):
        return next(iter(pairs(segments)), None)

    with pytest.raises(sweep.InputError, match="pairs, points or any"):
        assert_agrees(routine)
    assert_agrees(routine, answers="any", families="grid,no_contact", examples=6)


def test_the_segments_themselves_are_refused_and_not_called_wrong():
    with pytest.raises(sweep.InputError, match="no answer that can be read"):
        assert_agrees(lambda s: [(s[i], s[j]) for i, j in pairs(s)])


def test_shrinking_simplifies_numbers():
    text = failure(
        lambda a, b: False, source=[(107.25, 3.5, 107.25, 99.125), (5.5, 7.75, 300.5, 8.5)]
    )
    assert set(re.findall(r"[\d.]+", "".join(text.splitlines()[1:3]))) <= {"0", "1", "2", "3"}


def test_a_contact_that_another_segment_hides_is_named():
    source = [(0, 0, 4, 3), (9, 9, 8, 7), (1, 5, 3, -1)]
    text = failure(lambda segments: meet(*segments[:2]), source=source, kinds="crossing")
    assert "expected: segments (0, 2) share (" in text
    assert text.count("LINESTRING") == 3


@pytest.mark.parametrize(
    ("routine", "came_back"),
    [
        (lambda segments: sys.exit(3), "raises SystemExit"),
        (lambda segments: None, "returns None"),
        (lambda a, b: "banana", "returns banana"),
    ],
)
def test_no_answer_to_the_plain_input_is_not_called_wrong(routine, came_back):
    with pytest.raises(sweep.InputError, match=rf"It is sent \[\(\(20.0, 21.0\).*{came_back}"):
        assert_agrees(routine)


@pytest.mark.parametrize("routine", [lambda segments: [], lambda a, b: None])
def test_a_no_to_the_plain_input_is_wrong(routine):
    text = failure(routine)
    assert "misses an intersection" in text and "wrong on a plain input too" in text


def test_a_later_answer_that_cannot_be_read_is_neither_right_nor_wrong():
    def routine(a, b):
        return "banana" if sweep.classify(a, b).end else meet(a, b)

    with pytest.raises(sweep.InputError, match=r"(?s)could not be read.*it returns: banana"):
        assert_agrees(routine, families="grid", examples=5)


@pytest.mark.parametrize(
    ("routine", "words"),
    [
        (lambda segments: pairs(segments) * 2, "lists a pair twice"),
        (lambda segments: [*pairs(segments), (1, 1)], r"with itself, such as \(1, 1\)"),
    ],
)
def test_repeats_are_warned_of(routine, words):
    with pytest.warns(sweep.InputWarning, match=words):
        assert_agrees(routine, examples=3)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda point: (point, None, None),
        lambda point: (True, point),
        lambda point: as_geojson([point]),
    ],
)
def test_a_wrong_point_is_noticed_inside_a_record(wrap):
    def routine(a, b):
        pair = sweep.classify(a, b)
        return pair.point and wrap((pair.point[0] + (pair.t == 0), pair.point[1]))

    assert "misplaces" in failure(routine, families="grid", points=False)


@pytest.mark.parametrize(
    ("breaks", "said", "vertical"),
    [
        (lambda a, b: a[0][0] == a[1][0], "it has a vertical", True),
        (lambda a, b: sweep.classify(a, b).case == 3, "case 3 (PARALLEL), apart", False),
        (lambda a, b: sweep.classify(a, b).end, "case 1 (COLLINEAR_OVERLAPPING), overlap", False),
    ],
)
def test_a_crash_keeps_a_vertical_only_if_it_needs_one(breaks, said, vertical):
    text = failure(lambda a, b: 1 / (not breaks(a, b)) and meet(a, b), points=False)
    assert said in text and ("it has a vertical" in text) == vertical


def test_floats_stay_within_their_bounds():
    seen = set()

    def routine(segments):
        seen.update(value for ends in segments for end in ends for value in end)
        return bool(pairs(segments))

    assert_agrees(routine, bounds=(-1, 0.5), examples=15)
    assert -1 <= min(seen) < 0 < max(seen) <= 0.5
    assert "bounds=(10.0, 11.0))" in failure(cross, bounds=(10, 11))


def test_consecutive_seeds_give_the_inputs_of_each():
    def inputs(**options):
        seen = set()
        assert_agrees(lambda a, b: seen.add((a, b)) or meet(a, b), examples=1, **options)
        return seen

    assert inputs(seed=3, seeds=2) == inputs(seed=3) | inputs(seed=4) != inputs(seed=3)


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_a_hang_is_a_fault():
    def routine(a, b):
        while a[0][0] == a[1][0]:
            time.sleep(1)
        return meet(a, b)

    assert "runs past the time limit" in failure(routine, time_limit=0.1, families="grid")


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_time_that_a_busy_machine_takes_away_does_not_count(monkeypatch):
    def routine(a, b):
        time.sleep(0.2)
        return meet(a, b)

    # The clock runs fifty times as fast as the work gets done.
    monkeypatch.setattr(time, "perf_counter", lambda: 50 * time.thread_time())
    assert_agrees(routine, [(0, 0, 1, 1), (0, 1, 1, 0)], time_limit=0.1)


def test_integers_stay_in_their_range_and_reach_its_ends():
    seen = set()

    def routine(a, b):
        seen.update(value for end in (*a, *b) for value in end)
        return meet(a, b)

    assert_agrees(routine, integers=(5, 10**9), examples=20)
    assert ({type(value) for value in seen}, min(seen), max(seen)) == ({int}, 5, 10**9)
    assert "LINESTRING (0 " not in failure(cross, integers=(5, 99))


def test_the_same_call_gives_the_same_failure():
    assert failure(cross) == failure(cross) != failure(cross, families="extreme", kinds="overlap")


@pytest.mark.parametrize(
    "options",
    [
        {"answers": "all"},
        {"families": "gird"},
        {"integers": (0, 2**63 - 1)},
        {"examples": 0},
        {"bounds": (1, 0)},
    ],
)
def test_bad_arguments(options):
    with pytest.raises(sweep.InputError):
        assert_agrees(meet, **options)


def test_hypothesis_is_loaded_only_for_a_strategy(scratch):
    code = "import sys, sweep; sweep.testing.assert_agrees; print('hypothesis' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_a_source_that_tests_nothing_is_refused():
    with pytest.raises(sweep.InputError, match="would test nothing"):
        assert_agrees(meet, [(0, 0, 0, 0), (0, 0, 1, 1)], points=False)


@pytest.mark.parametrize("high", [1, 3])
def test_a_narrow_range(high):
    assert_agrees(pairs, integers=(0, high), answers="pairs", examples=20)
