"""Every part of an answer is checked, or the answer is refused."""

import json
from collections import namedtuple
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import pytest
from checking import routines

import sweep
from sweep.testing import assert_agrees

check = partial(assert_agrees, families="grid", points=False, examples=12)
XY = namedtuple("XY", "x y")
Hit = namedtuple("Hit", "point t u")


@dataclass
class Meeting:
    point: tuple
    i: int
    j: int


def of_a_pair(write, no=None):
    """A routine that writes `sweep.classify`'s result in some form."""
    return lambda a, b: write(pair) if (pair := sweep.classify(a, b)).meets else no


def of_a_list(write, collect=list):
    def routine(segments):
        pairs = combinations(enumerate(segments), 2)
        found = ((i, j, sweep.classify(a, b)) for (i, a), (j, b) in pairs)
        return collect([write(i, j, pair) for i, j, pair in found if pair.meets])

    return routine


def counted(lines):
    return "\n".join([str(len(lines)), *lines])


def first(records):
    return next(iter(records), False)


def floats(pair):
    return [None if each is None else float(each) for each in (pair.t, pair.u)]


RIGHT = {
    "t and u": of_a_pair(lambda p: (p.point, p.t, p.u)),
    "an object, t and u": of_a_pair(lambda p: (XY(*p.point), p.t, p.u)),
    "t and u of lines": lambda a, b: Hit((p := sweep.classify(a, b)).point, p.t, p.u),
    "tagged": of_a_pair(
        lambda p: ("overlap", p.point, p.end) if p.end else ("point", p.point), ("none",)
    ),
    "placeholders": of_a_pair(lambda p: (True, *p.point), (False, 0, 0)),
    "1 or 0 leads": of_a_pair(lambda p: (1, *p.point), (0, 0, 0)),
    "sentence": of_a_pair(
        lambda p: "Enter 4 points: segment 1 meets segment 2 at P1 = ({}, {})".format(*p.point),
        "They don't intersect.",
    ),
    "labelled None": of_a_pair(lambda p: f"Intersection: {p.point}", "Intersection: None"),
    "labelled t and u": of_a_pair(
        lambda p: "x = {}, y = {}\nt = {}, u = {}".format(*p.point, *floats(p)), "-1"
    ),
    "fractions": of_a_pair(lambda p: "YES\n{} {}".format(*p.exact_point), "NO"),
    "two decimals": of_a_pair(lambda p: "{:.2f} {:.2f}".format(*p.point), ""),
    "six digits": of_a_pair(lambda p: "{:g} {:g}".format(*p.point), "N"),
    "pair, point": of_a_list(lambda i, j, p: (i, j, p.point)),
    "pair, point, t, u": of_a_list(lambda i, j, p: (j + 1, i + 1, p.point, p.u, p.t)),
    "point, pair": of_a_list(lambda i, j, p: (p.point, i, j)),
    "an object, pair": of_a_list(lambda i, j, p: (XY(*p.point), i, j)),
    "objects": of_a_list(lambda i, j, p: Meeting(p.point, i, j)),
    "keyed by pair": of_a_list(lambda i, j, p: ((i, j), p.point), dict),
    "after a count": of_a_list(lambda i, j, p: "{} {} {} {}".format(*p.point, i, j), counted),
    "under a heading": of_a_list(
        lambda i, j, p: f"{i} {j}", lambda r: "\n".join(["Crossings:", *r])
    ),
    "on one line": of_a_list(lambda i, j, p: p.point, repr),
    "JSON lines": of_a_list(
        lambda i, j, p: json.dumps({"x": p.point[0], "y": p.point[1]}), "\n".join
    ),
    "yes, and which": of_a_list(
        lambda i, j, p: f"YES\n{i + 1} {j + 1}", lambda r: first(r) or "NO"
    ),
}
WRONG = {
    "t": (of_a_pair(lambda p: (p.point, p.t and p.t + 1, p.u)), "wrong t or u"),
    "t for u": (of_a_pair(lambda p: Hit(p.point, p.u, p.t)), "wrong t or u"),
    "t on one line": (of_a_pair(lambda p: (p.point, p.t or 0, p.u or 0)), "wrong t or u"),
    "t of lines": (of_a_pair(lambda p: (p.point, p.t, p.u), (None, 0, 0)), "wrong t or u"),
    "tag": (of_a_pair(lambda p: ("overlap", p.point)), "wrong case or kind"),
    "case": (of_a_pair(lambda p: sweep.Case.INTERSECTING), "wrong case or kind"),
    "parallel": (of_a_pair(lambda p: "yes", "parallel"), "wrong case or kind"),
    "short overlap": (of_a_pair(lambda p: (p.point, p.point)), "misplaces"),
    "point": (of_a_list(lambda i, j, p: (i, j, (999.0, 999.0))), "misplaces"),
    "positions": (of_a_list(lambda i, j, p: (p.point, 0, 0)), "invents"),
    "kind": (of_a_list(lambda i, j, p: (p.point, "crossing")), "wrong case or kind"),
    "which": (of_a_list(lambda i, j, p: (True, 0, 1), first), "invents"),
}
UNREADABLE = {
    "code": (of_a_pair(lambda p: 2, 0), "--answers case"),
    "word": (of_a_pair(lambda p: (p.point, "proper")), '"proper" cannot be checked'),
    "field": (of_a_pair(lambda p: {"point": p.point, "angle": 9}), '"angle" cannot be checked'),
    "third number": (of_a_pair(lambda p: (*p.point, 0.5)), "no yes or no"),
    "t of which pair": (of_a_list(lambda i, j, p: (p.point, p.t, p.u)), "can be read"),
    "count": (of_a_list(lambda i, j, p: f"{i} {j}", lambda r: counted(r) + "\n0 1"), "can be read"),
    "properties": (
        of_a_pair(lambda p: {"geometry": {"coordinates": p.point}, "properties": {"t": 7}}),
        "properties cannot be checked",
    ),
}


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_answer_passes(name):
    check(RIGHT[name])


def test_a_heading_with_nothing_under_it_is_an_empty_list():
    assert_agrees(RIGHT["under a heading"], [(0, 0, 1, 0), (0, 1, 1, 1)])


@pytest.mark.parametrize("name", WRONG)
def test_one_wrong_part_is_a_fault(name):
    routine, fault = WRONG[name]
    with pytest.raises(AssertionError, match=fault):
        check(routine)


@pytest.mark.parametrize("name", UNREADABLE)
def test_a_part_that_cannot_be_checked_is_refused(name):
    routine, cause = UNREADABLE[name]
    with pytest.raises(sweep.InputError, match=cause):
        check(routine)


@pytest.mark.parametrize(
    "write",
    [
        lambda p: p.case.value,
        lambda p: p.case.name.lower().replace("_", "-"),
        lambda p: f"Case {p.case.value}: {p.case.name}",
        lambda p: (p.case.value, p.point, p.t, p.u),
    ],
)
def test_a_case_by_number_or_name(write):
    check(lambda a, b: write(sweep.classify(a, b)), answers="case", points=True)


def test_a_yes_or_a_list_is_no_case():
    with pytest.raises(sweep.InputError, match="none of the five cases"):
        check(routines.pair_meets, answers="case")
    with pytest.raises(sweep.InputError, match="for one pair"):
        check(routines.grid, answers="case")


@pytest.mark.parametrize("kind", ["crossing", "touch", "endpoint", "overlap"])
@pytest.mark.parametrize("collect", [list, len, bool])
def test_only_one_kind(kind, collect):
    def routine(segments, kinds=kind):
        pairs = combinations(enumerate(segments), 2)
        return collect(
            [(i, j) for (i, a), (j, b) in pairs if sweep.intersections([a, b], kinds=kinds)]
        )

    check(routine, only=kind, examples=5)
    with pytest.raises(AssertionError, match="reports a kind that it must not"):
        check(partial(routine, kinds=None), only=kind)


def test_points_of_other_kinds_are_allowed_by_kinds_but_not_by_only():
    check(routines.bentley_ottmann, kinds="crossing")
    with pytest.raises(AssertionError, match="reports a kind that it must not"):
        check(routines.bentley_ottmann, only="crossing")
