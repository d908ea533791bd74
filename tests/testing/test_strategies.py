import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

import sweep
from sweep import testing

RANGES = [{}, {"integers": (3, 9)}, {"bounds": (-1, 1)}, {"bounds": (10.5, 11)}]


@pytest.mark.parametrize("limits", RANGES, ids=str)
@settings(max_examples=20)
@given(data=st.data())
def test_pairs_are_in_their_case(limits, data):
    case, numbers = data.draw(st.sampled_from(sweep.Case)), data.draw(st.sampled_from(READINGS))
    a, b = data.draw(testing.pairs(case, numbers=numbers, points=False, **limits))
    assert sweep.classify(a, b, numbers).case == case
    assert a[0] != a[1] and b[0] != b[1]
    assert_within([a, b], limits)


READINGS = ["binary", "decimal"]


def assert_within(paths, limits):
    for low, high in limits.values():
        values = [value for path in paths for point in path for value in point]
        assert all(low <= value <= high for value in values)
        assert all(isinstance(value, int if "integers" in limits else float) for value in values)


@pytest.mark.parametrize("limits", RANGES[1:], ids=str)
@settings(max_examples=15)
@given(data=st.data())
def test_segments_and_paths_keep_to_their_range(limits, data):
    segments = data.draw(testing.segments(points=False, **limits))
    assert all(a != b for a, b in segments)
    assert_within(segments, limits)
    assert_within(data.draw(testing.paths(**limits)), limits)


@pytest.mark.parametrize("kind", ["crossing", pytest.param("overlap", marks=pytest.mark.release)])
def test_segments_shrink_to_a_small_figure(kind):
    small = find(testing.segments(), lambda each: bool(sweep.intersections(each, kinds=kind)))
    assert len(small) == 2
    assert {value for segment in small for end in segment for value in end} <= {*range(-4, 5)}


@pytest.mark.release
def test_hard_numbers_are_among_them():
    def readings_differ(pair):
        return len({sweep.classify(*pair, numbers).case for numbers in READINGS}) == 2

    assert readings_differ(find(testing.pairs(1, numbers="decimal"), readings_differ))
