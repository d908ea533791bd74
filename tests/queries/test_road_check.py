"""The manual's road check, and the kinds `unjoined` and `near`."""

import io
from fractions import Fraction
from pathlib import Path

import pytest

import sweep

RULE = "layer=0,level=0"
# Nodes 5, 6 and 7 are in one place, in the middle of the others.
NODES = {1: (0, 0), 2: (2, 2), 3: (0, 2), 4: (2, 0), 5: (1, 1), 6: (1, 1), 7: (1, 1)}


@pytest.fixture
def ways(load):
    """Each is typed as its nodes and its tags, as in "1 2 layer=1"."""

    def way(number, text):
        nodes = (f'<nd ref="{word}"/>' for word in text.split() if word.isdigit())
        tags = (word.split("=") for word in text.split() if "=" in word)
        tags = (f'<tag k="{key}" v="{value}"/>' for key, value in tags)
        return f'<way id="{number}">{"".join([*nodes, *tags])}</way>'

    def read(*texts):
        nodes = [f'<node id="{n}" lon="{x}" lat="{y}"/>' for n, (x, y) in NODES.items()]
        body = "".join([*nodes, *(way(number, text) for number, text in enumerate(texts, 11))])
        return load("roads.osm", f'<osm version="0.6">{body}</osm>')

    return read


def test_the_manual_gives_this_rule():
    guide = Path(__file__).parents[2] / "docs" / "guides" / "roads.md"
    assert f"--same {RULE}`" in guide.read_text("utf-8")


@pytest.mark.parametrize(
    ("one", "other", "kind"),
    [
        ("1 5 2", "3 6 4", "unjoined"),
        ("1 2 tunnel=building_passage", "3 4", "crossing"),
        ("1 2 bridge=yes layer=1", "3 4 bridge=viaduct layer=+1", "crossing"),
        ("1 2 level=1", "3 4 level=2", None),
        ("1 2 bridge=yes layer=1", "3 4", None),
        ("1 5 2 layer=1", "3 6 4", None),
        ("1 5 2", "3 5 4", None),
        ("1 5", "6 2", "unjoined"),
        ("1 5 6 7 2", "3 6", None),  # the first way joins all three nodes
        ("1 5 6", "6 2", None),
        ("1 5 7 2", "6 4", "unjoined"),
    ],
)
def test_roads_meet_by_layer_and_level(ways, one, other, kind):
    faults = sweep.check(ways(one, other), same=RULE, all=True)
    assert [(f.kind, f.point, f.labels) for f in faults] == [(kind, (1, 1), ("11", "12"))] * bool(
        kind
    )


def test_unjoined_is_a_kind_of_check_alone(ways):
    roads = ways("1 5 2", "3 6 4")
    fault = sweep.check(roads)
    assert str(fault) == 'unjoined at (1.0, 1.0), between features "11" and "12"'
    assert fault.segments == (0, 1, 2, 3)
    assert sweep.check(roads, kinds="unjoined", through=True) == fault
    assert sweep.check(roads, sphere=True) == fault
    assert sweep.check(roads, all=True).counts()["unjoined"] == 1
    assert sweep.check(roads, kinds="crossing,self") is None
    assert sweep.check(roads, kinds="endpoint").kind is sweep.Kind.ENDPOINT
    assert list(sweep.intersections(roads).counts()) == list(sweep.Kind)


def test_with_two_layers_only_ways_of_both_are_unjoined(ways):
    assert sweep.check(ways("1 5", "6 2"), ways("1 3")) is None
    assert sweep.check(ways("1 5 2"), ways("3 5 4")) is None
    assert sweep.check(ways("1 5 2"), ways("3 6 4")).segments == (0, 1, 2, 3)


# The second stops short of the first, and the third crosses it.
GAP = [(0, 0, 9, 3), (4, 1.5, 4, 5), (7, 0, 7, 9)]


def test_a_near_miss_is_a_fault_in_sweep_order():
    near, crossing = faults = sweep.check(GAP, near=0.5, all=True)
    assert (near.kind, near.point, near.segments) == ("near", (4, 1.5), (0, 1))
    assert near.exact_end == (Fraction(81, 20), Fraction(27, 20))
    assert [sweep.check(GAP, near=distance) for distance in (0.5, 0.1)] == [near, crossing]
    assert list(sweep.check(GAP, kinds="near", near=0.5, all=True)) == faults[:1]
    columns = faults.columns(exact=True)
    assert (columns["kind"].tolist(), columns["x2"][0]) == (["near", "crossing"], "81/20")


def test_with_self_only_a_features_own_gaps_count():
    outline, other = [(0, 0), (5, 0), (0, 5), (0, 0.5)], [(9, 0), (5.5, 0)]
    paths = sweep.Segments.from_lines([outline, other, [(9.5, 0), (20, 0)]])
    faults = sweep.check(paths, self_only=True, near=1, all=True)
    assert [fault.point for fault in faults] == [(0, 0), (0, 0.5)]


def test_a_near_miss_is_accepted_by_its_loose_end():
    stored = io.StringIO("kind,x,y,x2,y2\nnear,4,1.5,0,0\n")
    assert sweep.check(GAP, near=0.5, baseline=stored).kind == "crossing"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kinds": "near"}, "needs a distance"),
        ({"near": 1, "sphere": True}, "in the plane"),
        ({"near": -1}, "negative"),
        ({"kinds": "unjoined"}, "could never fail"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(sweep.InputError, match=message):
        sweep.check(GAP, **options)


def test_the_command_names_the_new_kinds(ways, command):
    ways("1 5", "6 2", "3 1")
    done = command("check", "roads.osm", "--all")
    assert done.returncode == 1 and "not clean, 1 unjoined point; by level" in done.stderr


def test_levels_are_kept_apart_by_default(ways):
    roads = ways("1 2 bridge=yes", "3 4")
    assert sweep.check(roads) is None
    assert sweep.check(roads, same="none").kind == "crossing"


def test_a_dead_end_is_a_fault_only_when_asked_for():
    loop, spur = [(0, 0), (10, 0), (10, 3), (0, 0)], [(5, 0), (5, -2)]
    paths = sweep.Segments.from_lines([loop, spur])
    faults = sweep.check(paths, kinds="dangle,touch", all=True)
    assert [(fault.kind, fault.point) for fault in faults] == [
        ("dangle", (5, -2)),
        ("touch", (5, 0)),
    ]
    assert str(faults[0]) == 'dangle at (5.0, -2.0), in feature "1"'
    assert sweep.check(paths).kind == "touch"
    stored = io.StringIO()
    sweep.write(faults, stored)
    assert not sweep.check(paths, kinds="dangle", baseline=io.StringIO(stored.getvalue()))
