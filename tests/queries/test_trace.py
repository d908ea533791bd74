import io
import json
from fractions import Fraction
from itertools import pairwise

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import sweep
from sweep.cli.commands.queries import trace as command

ROWS = [(0, 0, 8, 4), (0, 6, 8, 2), (1, 2, 4, 2)]
small_rows = st.lists(st.tuples(*[st.integers(0, 5)] * 4), max_size=8)


def test_the_steps_of_the_worked_example():
    waiting = ((6, 3),)
    assert [tuple(vars(step).values()) for step in sweep.trace(ROWS)] == [
        ("vertex", 0, 0, (0,), (), (), ()),
        ("vertex", 0, 6, (0, 1), ((0, 1, 4),), waiting, ()),
        ("vertex", 1, 2, (0, 2, 1), ((0, 2, 4), (2, 1, 5)), (), ()),
        ("vertex", 4, 2, (0, 1), ((0, 1, 4),), waiting, ("touch",)),
        ("crossing", 6, 3, (1, 0), (), (), ("crossing",)),
        ("vertex", 8, 2, (0,), (), (), ()),
        ("vertex", 8, 4, (), (), (), ()),
    ]


def crossing(one, other):
    """The point strictly inside both, if they are not parallel."""
    (ax, ay, bx, by), (cx, cy, dx, dy) = one, other
    if cross := (bx - ax) * (dy - cy) - (by - ay) * (dx - cx):
        t = Fraction((cx - ax) * (dy - cy) - (cy - ay) * (dx - cx), cross)
        u = Fraction((cx - ax) * (by - ay) - (cy - ay) * (bx - ax), cross)
        if 0 < t < 1 and 0 < u < 1:
            return ax + t * (bx - ax), ay + t * (by - ay)
    return None


def bundles_after(rows, point):
    """The segments on the sweep line, by height and slope in a plane that is slightly sheared.

    The shear makes the order by x alone that of the events, and leaves no vertical.
    """

    def sheared(x, y):
        return x + Fraction(y) / 10**6, y

    x, bundles = sheared(*point)[0], {}
    for number, row in enumerate(rows):
        (x1, y1), (x2, y2) = sorted([sheared(*row[:2]), sheared(*row[2:])])
        if x1 <= x < x2:
            slope = (y2 - y1) / (x2 - x1)
            bundles.setdefault((y1 + slope * (x - x1), slope), []).append(number)
    return [bundles[key] for key in sorted(bundles)]


@given(small_rows)
def test_each_step_is_the_state_that_the_definitions_give(rows):
    events = {end for row in rows for end in (row[:2], row[2:])}
    ends = set(events)
    events |= {crossing(one, other) for one in rows for other in rows} - {None}
    steps, before = sweep.trace(rows), []
    for step, point in zip(steps, sorted(events), strict=True):
        assert (step.x, step.y) == tuple(map(float, point))
        assert step.event == ("vertex" if point in ends else "crossing")
        bundles = bundles_after(rows, point)
        assert list(step.status) == [segment for bundle in bundles for segment in bundle]

        neighbours = list(pairwise(bundles))
        ahead = {crossing(rows[a], rows[b]) for lo, hi in neighbours for a in lo for b in hi}
        ahead = sorted(each for each in ahead if each and each > point)
        assert list(step.queue) == [tuple(map(float, each)) for each in ahead]

        for lower, upper, case in step.tests:
            assert any(lower in lo and upper in hi for lo, hi in neighbours)
            assert max(rows[lower][1::2]) < min(rows[upper][1::2]) or case is not None
            assert case in (None, sweep.classify(rows[lower], rows[upper]).case)
        if all(len(bundle) == 1 for bundle in bundles + before):
            old = [{*lo, *hi} for lo, hi in pairwise(before)]
            new = [(*lo, *hi) for lo, hi in neighbours if {*lo, *hi} not in old]
            assert [test[:2] for test in step.tests] == new
        before = bundles
    found = [(kind, (step.x, step.y)) for step in steps for kind in step.found]
    assert found == [(hit.kind, hit.point) for hit in sweep.intersections(rows)]


def test_json_lines_have_the_members_of_a_step():
    sweep.write(sweep.trace([(0, 0, 4, 0), (1, 1, 2, 1)]), text := io.StringIO(), format="jsonl")
    assert json.loads(text.getvalue().splitlines()[1]) == {
        **{"event": "vertex", "x": 1, "y": 1, "status": [0, 1]},
        **{"tests": [[0, 1, None]], "queue": [], "found": []},
    }


def test_a_large_input_is_refused_with_the_limit():
    with pytest.raises(sweep.InputError, match="at most 500 segments, but the input has 501"):
        sweep.trace([(0, y, 1, y) for y in range(501)])
    grid = [row for at in range(1, 72) for row in ((0, at, 99, at), (at, 0, at, 99))]
    with pytest.raises(sweep.InputError, match="at most 5,000 steps"):
        sweep.trace(grid)


@pytest.mark.parametrize(
    ("name", "cause"), [("a.csv", "names no output format"), ("in.txt", "also an input")]
)
def test_an_output_that_cannot_be_is_refused(scratch, name, cause):
    (scratch / "in.txt").write_text("0 0 1 1\n")
    assert cause in str(CliRunner().invoke(command, ["in.txt", "-o", name]).exception)
    assert (scratch / "in.txt").read_text() == "0 0 1 1\n"
    assert not (scratch / "a.csv").exists()
