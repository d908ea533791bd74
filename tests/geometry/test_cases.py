from fractions import Fraction
from itertools import combinations_with_replacement, product

from sweep.geometry.cases import FALLS, INTERSECTING, NO_CROSSING, RISES, five_cases
from sweep.geometry.predicates import Segment


def test_which_way_each_pair_of_a_small_grid_crosses():
    points = sorted(product(range(4), range(3)))
    seen = set()
    for (p1, p2), (p3, p4) in product(combinations_with_replacement(points, 2), repeat=2):
        (rx, ry), (sx, sy), (qx, qy) = (
            (b[0] - a[0], b[1] - a[1]) for a, b in ((p1, p2), (p3, p4), (p1, p3))
        )
        cross, expected = rx * sy - ry * sx, NO_CROSSING
        a, b = (Segment(*map(float, ends), False) for ends in (p1 + p2, p3 + p4))
        case, crossing = five_cases(a, b)
        if cross:
            t, u = Fraction(qx * sy - qy * sx, cross), Fraction(qx * ry - qy * rx, cross)
            assert (case == INTERSECTING) == (0 <= t <= 1 and 0 <= u <= 1)
            if 0 < t < 1 and 0 < u < 1:
                expected = RISES if cross < 0 else FALLS
        assert crossing == expected
        assert five_cases(b, a) == (case, -crossing)
        seen.add((case, crossing))
    assert len(seen) == 7
