"""The float tiers may decline to answer, but must never be wrong, and must not always decline."""

import math
import random
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sweep.geometry.cases import case_of
from sweep.geometry.exact import (
    crossing_in_floats,
    decimal_excess,
    rounded_crossing,
    x_before_crossing,
)
from sweep.geometry.predicates import between, box_error, cross_sign, quotient, ratio
from sweep.testing import oracle

floats = st.floats(allow_nan=False, allow_infinity=False)
both_readings = pytest.mark.parametrize("numbers", ["decimal", "binary"])


def assert_excess(value):
    error = Fraction(decimal_excess(value)) - (Fraction(repr(value)) - Fraction(value))
    assert abs(error) <= abs(Fraction(value)) / 2**104 + Fraction(1, 2**1074)


@both_readings
@given(floats)
def test_ratio(numbers, value):
    assert Fraction(*ratio(value, numbers == "decimal")) == oracle.exact(value, numbers)


def test_whole_numbers_past_2_to_the_53_go_by_the_reading():
    assert ratio(2.0**60, True) == (1152921504606847000, 1)


@settings(max_examples=150)
@given(floats)
def test_decimal_excess_of_any_float(value):
    assert_excess(value)


def test_decimal_excess_of_every_length_and_beside_every_power():
    draw = random.Random(1)
    for _ in range(4000):
        digits = draw.randint(1, 17)
        assert_excess(float(f"{draw.randrange(-(10**digits), 10**digits)}e{draw.randint(-24, 3)}"))
    for power in [10.0**e for e in range(-9, 18)] + [2.0**e for e in range(-30, 56)]:
        for steps in range(-9, 10):
            assert_excess(power + steps * math.ulp(power) / 2)


def test_decimal_excess_of_floats_halfway_between_two_decimals():
    for whole in (2**49 + 1, 2**46 + 3, 2**43 + 5, 2**40 + 7):
        for sixty_fourths in range(64):
            assert_excess(whole + sixty_fourths / 64)


def test_decimal_excess_of_short_binary_fractions_which_often_tie():
    draw = random.Random(6)
    for _ in range(5000):
        bits = draw.randint(12, 40)
        assert_excess((draw.getrandbits(bits) | 1) * 2.0 ** (draw.randint(-12, 20) - bits))


def test_quotient_rounds_once():
    draw = random.Random(2)
    for _ in range(1000):
        a, b = draw.getrandbits(60), draw.getrandbits(59) + 1
        assert quotient((a, b)) == float(Fraction(a, b))


def assert_sign(values, numbers):
    ax, ay, bx, by, cx, cy, dx, dy = (oracle.exact(value, numbers) for value in values)
    cross = (bx - ax) * (dy - cy) - (by - ay) * (dx - cx)
    assert cross_sign(*map(float, values), numbers == "decimal") == (cross > 0) - (cross < 0)
    a, b = in_their_box([map(float, values[:4]), map(float, values[4:])], numbers)
    flips = -1 if ((bx, by) < (ax, ay)) != ((dx, dy) < (cx, cy)) else 1
    assert flips * a.turn(b) == (cross > 0) - (cross < 0)


@both_readings
@pytest.mark.parametrize(
    "scales",
    [
        *((scale, scale) for scale in (1e-320, 1e-160, 1e-155, 1.0, 1e150, 1.4e154, 1e308)),
        (1e-321, 1e300),
        (1e300, 1e-321),
    ],
)
def test_the_sign_of_nearly_parallel_pairs(numbers, scales):
    draw = random.Random(3)
    for _ in range(200):
        ax, ay, bx, by, t, s = (draw.uniform(-0.5, 0.5) for _ in range(6))
        cx, cy = ax + t * (bx - ax), ay + t * (by - ay)
        values = (ax, ay, bx, by, cx, cy, cx + s * (bx - ax), cy + s * (by - ay))
        assert_sign([v * scale for v, scale in zip(values, scales * 4, strict=True)], numbers)


def test_the_sign_where_underflow_rounds_the_smaller_product_up_and_the_larger_down():
    rx, sy = 2.0**-537, 2.0**-538
    ry, sx = math.nextafter(rx, 1), math.nextafter(sy, 0)
    assert_sign([-rx * 2.0**-53, 0, rx, ry, 0, -sy * 2.0**-53, sx, sy], "binary")


@both_readings
def test_the_sign_beside_the_short_cut_for_small_whole_numbers(numbers):
    for power in range(20, 32):
        n = 2**power
        assert_sign([0, 0, n + 1, n, 0, 0, n, n - 1], numbers)
    assert_sign([0, 0, 3, 0.3, 0, 0, 1, 0.1], numbers)
    assert_sign([0, 0, 0.3, 3, 0, 0, 0.1, 1], numbers)


def in_their_box(rows, numbers):
    """Two segments, with the least `error` that a sweep could give them."""
    a, b = (between(*row, numbers == "decimal") for row in rows)
    a.error = b.error = box_error(
        min(a.x1, b.x1), min(a.bottom, b.bottom), max(a.x2, b.x2), max(a.top, b.top)
    )
    return a, b


def proved_share(pairs, numbers):
    proved = []
    for rows in pairs:
        ends = [[oracle.exact_point(row[i : i + 2], numbers) for i in (0, 2)] for row in rows]
        a, b = in_their_box(rows, numbers)
        pair = oracle.classify(*ends)
        assert case_of(a, b) == pair.case
        if pair.case == 4:
            assert rounded_crossing(a, b) == tuple(map(float, pair.point))
            assert max(x_before_crossing(a, b), x_before_crossing(b, a)) <= float(pair.point[0])
            for value, exact in zip(crossing_in_floats(a, b), pair.point, strict=True):
                assert math.isnan(value) or value == float(exact)
                proved.append(not math.isnan(value))
    return sum(proved) / len(proved)


def crossing_pairs(centre, length, angle, scale=1.0):
    draw = random.Random(4)
    for _ in range(150):
        x, y, heading = (
            centre * draw.uniform(-1, 1),
            centre * draw.uniform(-1, 1),
            draw.uniform(0, 7),
        )
        rows = []
        for turn in (heading, heading + angle * draw.uniform(0.1, 1)):
            arms = (-length * draw.uniform(0.1, 1), length * draw.uniform(0.1, 1))
            ends = [(x + arm * math.cos(turn), y + arm * math.sin(turn)) for arm in arms]
            rows.append([value * scale for end in ends for value in end])
        yield rows


@both_readings
@pytest.mark.parametrize(("centre", "length"), [(1, 1), (180, 1e-3), (5e6, 10)])
def test_floats_prove_ordinary_crossings(numbers, centre, length):
    assert proved_share(crossing_pairs(centre, length, 3), numbers) > 0.99


def test_the_bound_on_a_crossings_x_is_close():
    for rows in crossing_pairs(1, 1, 3):
        a, b = in_their_box(rows, "binary")
        assert rounded_crossing(a, b)[0] - x_before_crossing(a, b) < 1e-9


@both_readings
@pytest.mark.parametrize(
    ("centre", "length", "angle", "scale"),
    [
        *((1, 1, 10.0**-power, 1) for power in (7, 9, 12, 14)),
        *((10.0**-power, 1, 3, 1) for power in (14, 17)),
        *((1, 10.0**-power, 3, 1) for power in (12, 14)),
        *(
            (1, 1, 3, scale)
            for scale in (1e-320, 1e-160, 1e-150, 1e-104, 1e103, 1e150, 1e154, 8e307)
        ),
    ],
)
def test_floats_decline_hard_crossings_rather_than_guess(numbers, centre, length, angle, scale):
    assert proved_share(crossing_pairs(centre, length, angle, scale), numbers) < 1


@both_readings
def test_floats_are_never_wrong_where_one_pair_mixes_far_apart_sizes(numbers):
    draw = random.Random(5)
    sizes = [1, 1, 2.0**-60, 2.0**-120]
    pairs = [
        [[draw.randint(-3, 3) * draw.choice(sizes) for _ in range(4)] for _ in range(2)]
        for _ in range(1500)
    ]
    assert 0 < proved_share(pairs, numbers) < 1
