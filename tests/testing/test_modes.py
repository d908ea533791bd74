"""General position, rounding, crashes, and the faults that are planted for them."""

from fractions import Fraction
from functools import partial
from itertools import combinations

import pytest
from checking import routines
from hypothesis import given, settings
from hypothesis import strategies as st

import sweep
from sweep import testing
from sweep.testing import assert_agrees

# On paper (0.3, 0.7) is on the first. Its floats are just below, but the products round alike.
NEAR_MISS = [(0, 0, 0.9, 2.1), (0.3, 0.7, 1, 0)]


def failure(routine, *source, **options):
    with pytest.raises(AssertionError) as caught:
        assert_agrees(routine, *source, **options)
    return str(caught.value)


def assert_general(segments):
    xs = [x for ends in segments for x, _ in ends]
    assert len(set(xs)) == len(xs)
    for hit in sweep.intersections(segments):
        assert (hit.kind, len(hit.segments)) == ("crossing", 2)


@pytest.mark.parametrize(
    "limits", [{}, {"integers": (0, 3)}, {"integers": (0, 99)}, {"bounds": (10, 11)}], ids=str
)
def test_inputs_stay_in_general_position_while_they_shrink(limits):
    seen = []

    def routine(segments):
        seen.append(segments)
        return [hit.point for hit in sweep.intersections(segments)][:2]

    try:
        assert_agrees(routine, general_position=True, examples=25, **limits)
    except AssertionError as error:
        assert str(error).count("LINESTRING") in (3, 4)
    else:
        assert limits == {"integers": (0, 3)}  # which has room for two segments
    assert len(seen) > 20
    for segments in seen:
        assert_general(segments)


@pytest.mark.parametrize("limits", [{}, {"integers": (0, 50)}, {"families": "tenths"}], ids=str)
@settings(max_examples=15)
@given(data=st.data())
def test_strategies_in_general_position(limits, data):
    assert_general(data.draw(testing.segments(general_position=True, **limits)))
    assert_general(data.draw(testing.pairs(general_position=True, **limits)))
    paths = data.draw(testing.paths(general_position=True, **limits))
    assert {hit.kind for hit in sweep.intersections(sweep.Segments.from_lines(paths))} <= {
        "crossing"
    }


def test_what_general_position_excludes_is_refused():
    with pytest.raises(sweep.InputError, match="not in general position"):
        assert_agrees(routines.pair_meets, [(0, 0, 2, 2), (1, 1, 3, 0)], general_position=True)
    with pytest.raises(sweep.InputError, match="would test nothing"):
        assert_agrees(routines.pair_meets, kinds="touch", general_position=True)
    with pytest.raises(sweep.InputError, match="case 1"):
        testing.pairs(1, general_position=True)


def test_a_textbook_sweep_needs_general_position():
    failure(routines.textbook_sweep)


@pytest.mark.parametrize("routine", [*routines.OPTIONS, routines.records], ids=lambda f: f.__name__)
def test_a_sound_routine_passes_in_its_mode_and_its_faults_are_caught(routine):
    options = routines.OPTIONS.get(routine, {})
    assert_agrees(routine, examples=30, **options)
    for fault in routines.FAULTS[routine]:
        text = failure(partial(routine, fault=fault), **options | {"allow_rounding": True})
        assert "by rounding" not in text


def all_pairs(segments, test=routines.in_floats):
    return [(i, j) for (i, a), (j, b) in combinations(enumerate(segments), 2) if test(a, b)]


@pytest.mark.parametrize("routine", [routines.in_floats, all_pairs])
def test_rounding_is_named_with_its_size_and_may_be_allowed(routine):
    text = failure(routine, NEAR_MISS)
    assert "invents an intersection by rounding" in text
    assert "e-17 from the other's line" in text
    assert_agrees(routine, NEAR_MISS, allow_rounding=True)


def test_a_near_miss_in_exact_arithmetic_is_no_rounding():
    source = [(0, 0, 1, 0), (0.5, 2**-40, 0.75, 2**-20)]
    assert "by rounding" not in failure(lambda a, b: True, source, allow_rounding=True)


def test_a_near_miss_elsewhere_in_the_input_excuses_nothing():
    def routine(segments):
        return [(i, j) for i, j in all_pairs(segments) if segments[j][0][1] > -5]

    text = failure(routine, [*NEAR_MISS, (0.15, -7, 0.2, 7)], allow_rounding=True)
    assert text.startswith("routine misses an intersection:")


def slope(segment):
    return (segment[1][1] - segment[0][1]) / (segment[1][0] - segment[0][0])


def test_a_crash_shows_the_routines_frames_and_is_chained():
    def routine(a, b):
        return slope(a) is not None and routines.pair_meets(a, b)

    with pytest.raises(AssertionError) as caught:
        assert_agrees(routine, allow_rounding=True)
    text = str(caught.value)
    assert f'test_modes.py", line {slope.__code__.co_firstlineno + 1}, in slope\n' in text
    assert "Traceback" not in text and "routines.py" not in text
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_the_brute_force_takes_any_numbers():
    huge, third = 10**400, Fraction(1, 3)
    (hit,) = testing.brute_force([(0, 0, huge, huge), ((0, 2 * third), (2 * third, 0.0))])
    assert (hit.kind, hit.exact_point, hit.point) == ("crossing", (third, third), (1 / 3, 1 / 3))
    assert testing.brute_force(NEAR_MISS) == []
    assert [hit.kind for hit in testing.brute_force(NEAR_MISS, "decimal")] == ["touch"]


def test_the_brute_force_takes_a_file_in_its_reading(load):
    lines = load("a.wkt", "LINESTRING (0 0, 0.3 0.9, 0 1)\nLINESTRING (0.1 0.3, 1 0)")
    assert [(hit.kind, hit.segments) for hit in testing.brute_force(lines)] == [("touch", (0, 2))]


@pytest.mark.parametrize("bad", [[(0, 0, 1)], [(0, 0, 1, float("nan"))], [("0", 0, 1, 1)], 5, "ab"])
def test_the_brute_force_refuses(bad):
    with pytest.raises(sweep.InputError):
        testing.brute_force(bad)


def test_the_command_says_what_it_read_and_counts_rounding_apart(command, scratch):
    (scratch / "two.txt").write_text("\n".join(" ".join(map(str, row)) for row in NEAR_MISS))
    check = partial(command, "crosscheck", "two.txt", "--program", "echo YES", "--pair")
    assert "wrong on 1 of 1 input, 1 of them by rounding alone;" in check().stderr
    done = check("--allow-rounding")
    assert (done.returncode, done.stdout) == (0, "")
    assert done.stderr.endswith("off by rounding on 1; read and checked: yes or no\n")


@pytest.mark.release
def test_a_fault_that_needs_many_contacts_is_not_put_down_to_rounding():
    routine = partial(routines.bentley_ottmann, fault="room for 64 results")
    assert "by rounding" not in failure(routine, families="grid,tenths", allow_rounding=True)
