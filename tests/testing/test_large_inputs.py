"""The families of large inputs, and planted faults that only they find."""

import random
from functools import partial

import pytest
from checking import routines

import sweep
from sweep.testing import assert_agrees, families


@pytest.mark.parametrize("integers", [None, (5, 17), (-(10**9), 10**9)])
@pytest.mark.parametrize("family", families.LARGE)
def test_how_many_pairs_meet(family, integers):
    for nth in range(4):
        segments = families.large_example(family, random.Random(nth).randint, nth, integers)
        assert len(segments) >= 8
        assert len(sweep.intersections(segments).pairs()) == (family != "no_contact")
        values = [value for ends in segments for end in ends for value in end]
        assert not integers or integers[0] <= min(values) <= max(values) <= integers[1]


@pytest.mark.parametrize(
    ("routine", "fault", "fewest"),
    [
        (routines.shamos_hoey, "no test after a removal", 3),
        (routines.shamos_hoey, "yes above 6 segments", 7),
        pytest.param(routines.shamos_hoey, "first 10 segments only", 11, marks=pytest.mark.release),
        (routines.bentley_ottmann, "no test after an end", 3),
        (routines.grid, "negative cells truncated", 2),
    ],
)
def test_a_planted_fault_is_caught_and_shrunk(routine, fault, fewest):
    assert_agrees(routine, examples=10, families=list(families.LARGE))
    with pytest.raises(AssertionError) as caught:
        assert_agrees(partial(routine, fault=fault))
    assert str(caught.value).count("LINESTRING (") == fewest
