import math
from fractions import Fraction

import numpy as np
import pytest
from checking import questions
from checking.strategies import any_paths
from hypothesis import given, settings
from hypothesis import strategies as st

import sweep
from sweep.index import nearest
from sweep.queries.report import table_of
from sweep.testing import oracle

lines = sweep.Segments.from_lines


def described(misses):
    return [(m.exact_point, m.segment, m.nearest_segment, m.exact_nearest) for m in misses]


@settings(max_examples=100)
@given(any_paths, st.sampled_from(["decimal", "binary"]), st.data())
def test_agrees_with_the_brute_force(paths, numbers, data):
    values = sorted({value for path in paths for point in path for value in point})
    steps = [abs(a / 2 - b / 2) for a in values[:6] for b in values[-6:]]
    within = data.draw(st.sampled_from([*steps, 0.0, 1e-15, 0.1, 1.0, 1e308]))
    expected = questions.near_misses(paths, numbers, oracle.exact(within, numbers))
    assert described(sweep.near(lines(paths), within, numbers=numbers)) == expected


@pytest.mark.parametrize("within", [0.5, 2, 1000])
def test_a_crowded_scene(within):
    random = np.random.default_rng(3)
    paths = (random.integers(0, 60, (60, 1, 2)) + random.integers(-9, 10, (60, 3, 2))).tolist()
    expected = questions.near_misses(paths, "binary", Fraction(within))
    assert described(sweep.near(lines(paths), within)) == expected != []


def test_the_comparison_is_exact():
    rows = [(0, 0, 0, 1), (0.1, 0.5, 1, 0.5)]
    assert [miss.gap for miss in sweep.near(rows, 0.1, numbers="decimal")] == [0.1]
    assert not sweep.near(rows, math.nextafter(0.1, 0), numbers="decimal")
    assert not sweep.near(rows, Fraction(1, 10), numbers="binary")


def test_an_outline_that_almost_closes():
    outline = [(0, 0), (0.001, 0), (5, 0), (5, 5), (0, 5), (0, 0.002)]
    misses = sweep.near(lines([outline]), 0.01)
    assert [(m.point, m.nearest) for m in misses] == [((0, 0), (0, 0.002)), ((0, 0.002), (0, 0))]


def test_a_gap_beyond_the_floats_is_refused_or_measured():
    assert not sweep.near([(-1.7e308, 0, -1.7e308, 1), (1.7e308, 0, 1.7e308, 1)], 1.7e308)
    for within in (-1, math.nan, math.inf, "one"):
        with pytest.raises(sweep.InputError, match="within"):
            sweep.near([], within)


def test_a_large_distance_does_not_pair_everything():
    x, y = np.divmod(np.arange(900), 30)
    assert len(sweep.near(np.column_stack([x, y, x + 0.5, y + 0.25]), 1e9, limit=9000)) == 1800


def test_close_long_lines_do_not_pair_everything():
    i = np.arange(1000.0)
    rows = np.column_stack([i * 10_000, i, i * 10_000 + 2e7, i])
    gaps = [miss.gap for miss in sweep.near(rows, 5000, limit=20_000)]
    assert gaps == [1] * 1998


def test_its_own_path_does_not_hide_the_line_beyond_it():
    hook = [(0, 0), (-1, 0), (-1, 0.001), (1, 0.001)]
    misses = sweep.near(lines([hook, [(-50, 3), (50, 3)]]), 4)
    assert [miss.nearest for miss in misses] == [(0, 3), (1, 3)]


def test_the_nearest_line_may_cut_the_vertical_beyond_another():
    rows = [(0, 0, 0, 0), (-50, -1, 50, -1), (-1, -50, -1, 50), (-50, 46.3, 50, -43.7)]
    for within in np.linspace(1, 9, 33):
        assert [miss.nearest_segment for miss in sweep.near(rows, within)] == [3]


def test_a_numpy_integer_is_a_distance():
    rows = [(0, 0, 0, 1), (0.1, 0.5, 9, 0.5)]
    assert sweep.near(rows, np.int64(1)) == sweep.near(rows, 1) != sweep.near(rows, 0)


@pytest.mark.parametrize("numbers", ["decimal", "binary"])
@pytest.mark.parametrize("form", ["{}e-1", "1.00000000000{:03}", "{}e-323", "{}e-170", "{}e306"])
def test_a_deep_tree_at_any_scale(form, numbers):
    random = np.random.default_rng(4)
    whole = random.integers(3, 20, (12, 1, 2)) + random.integers(-3, 4, (12, 3, 2))
    paths = np.vectorize(lambda value: float(form.format(value)))(whole).tolist()
    within = oracle.exact(float(form.format(3)), numbers) - oracle.exact(
        float(form.format(0)), numbers
    )
    expected = questions.near_misses(paths, numbers, within)
    assert described(sweep.near(lines(paths), within, numbers=numbers)) == expected != []


def strip(size):
    starts = np.random.default_rng(5).uniform(0, (100_000, 10), (size, 2))
    return np.hstack([starts, starts + np.array([0.01, 0])])


def ragged(size):
    x = np.random.default_rng(6).uniform(0, 100 * size, (size, 2))
    return np.stack([x, 0.7 * x + np.arange(size)[:, None]], axis=2)


@pytest.mark.skipif(sweep.core.COMPILED, reason="a compiled module's calls cannot be counted")
@pytest.mark.parametrize("make", [strip, ragged])
def test_an_end_looks_at_few_segments_however_many_there_are(make, monkeypatch):
    calls, distance = [], nearest._distance
    monkeypatch.setattr(nearest, "_distance", lambda *row: calls.append(row) or distance(*row))
    assert len(sweep.near(make(1000), 1e9, limit=6000)) == 2000
    assert 2000 < len(calls) < 20 * 2000


def spokes(size):
    angles = np.linspace(0, 2 * np.pi, size, endpoint=False)
    towards = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.hstack([towards * np.random.default_rng(7).uniform(1, 50, (size, 1)), 1e5 * towards])


@pytest.mark.skipif(sweep.core.COMPILED, reason="a compiled module's calls cannot be counted")
def test_an_end_at_the_hub_looks_at_few_spokes(monkeypatch):
    calls, distance = [], nearest._distance
    monkeypatch.setattr(nearest, "_distance", lambda *row: calls.append(row) or distance(*row))
    assert len(sweep.near(spokes(500), 2)) == 500
    assert len(calls) < 25 * 1000


@pytest.mark.skipif(sweep.core.COMPILED, reason="a compiled module's constants cannot be changed")
@pytest.mark.parametrize("form", ["{}e-1", "1.00000000000{:03}", "{}e-323", "{}e306"])
def test_slabs_rule_out_no_nearest_segment(form, monkeypatch):
    monkeypatch.setattr(nearest, "_USUAL_LEAVES", -1000)
    test_a_deep_tree_at_any_scale(form, "decimal")


def test_a_crowd_of_ties_is_stopped_by_the_limit():
    rows = [(0, 0, 1000, 0)] * 100 + [(x, 1, x, 9) for x in range(0, 1000, 10)]
    with pytest.raises(sweep.InputError, match="more than 500"):
        sweep.near(rows, 2, limit=500)


def test_against_lists_the_loose_ends_of_the_first_layer_near_the_second():
    coast = [(0, 0, 50, 0), (60, 0, 70, 0)]
    rivers = [
        (10, 9, 10, 1),  # falls short, beside another river
        (10.5, 9, 10.5, 0),  # arrives
        (20, 9, 20, 0),
        (25, 9, 20, 1),  # joins that one
        (65, 9, 65, 2),
    ]
    for layer in (coast, sweep.prepare(coast)):
        misses = sweep.near(rivers, 2, against=layer)
        assert [(m.point, m.gap, m.nearest_segment, m.nearest_feature) for m in misses] == [
            ((10, 1), 1, 5, 5),
            ((65, 2), 2, 6, 6),
        ]
    assert misses.columns()["nearest_feature"].tolist() == ["0", "1"]
    assert not sweep.near(rivers, 2, against=[]) and not sweep.near([], 2, against=coast)


def test_same_looks_past_other_values_but_heeds_a_shared_vertex():
    rows, levels = zip(
        ((0, 0, 50, 0), 0),
        ((-9, 1, 59, 1), 1),
        ((10, 40, 10, 2), 0),  # the bridge is nearer than the road
        ((20, 40, 20, 1), 0),  # ends under the bridge
        ((30, 40, 30, 2), 1),  # lands on the next
        ((30, 2, 90, 90), 0),
        strict=True,
    )
    misses = sweep.near(rows, 3, same=levels)
    assert [(m.point, m.nearest) for m in misses] == [((10, 2), (10, 0)), ((20, 1), (20, 0))]
    assert table_of(misses).caption.summary == "2 near misses within 3"
    order = [2, 3, 4, 5, 0, 1]
    layers = sweep.near(rows[2:], 3, against=rows[:2], same=[levels[i] for i in order])
    assert [(m.point, m.nearest_segment) for m in layers] == [((10, 2), 4), ((20, 1), 4)]


def test_a_loose_end_is_near_a_loose_end_of_another_value():
    rows, levels = zip(
        ((0, 0, 50, 0), 0),
        ((51, 0, 90, 0), 1),  # a bridge that stops short of that road
        ((70, 1, 70, 9), 0),  # only near the bridge's side
        ((91, 0, 99, 0), 0),  # near its other end, but not loose
        ((91, -9, 91, 9), 0),
        strict=True,
    )
    misses = sweep.near(rows, 2, same=levels)
    assert [(m.point, m.nearest, m.nearest_segment) for m in misses] == [
        ((50, 0), (51, 0), 1),
        ((51, 0), (50, 0), 0),
    ]
    misses = sweep.near(rows[:1], 2, against=rows[1:], same=levels)
    assert [(m.point, m.nearest_segment, m.nearest_feature) for m in misses] == [((50, 0), 1, 1)]


def test_the_command_takes_against_and_names_degrees(command, scratch):
    (scratch / "a.wkt").write_text("SRID=4326;LINESTRING (1 9, 1 1)")
    (scratch / "b.wkt").write_text("LINESTRING (0 0, 5 0)")
    done = command("near", "a.wkt", "--against", "b.wkt", "--within", "2deg")
    assert done.stdout.splitlines()[1:] == ["1,1,1,0,1,a.wkt:1,b.wkt:1,0,1"]
    assert "1 near miss within 2 deg" in done.stderr
