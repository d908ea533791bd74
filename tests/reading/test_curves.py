"""Arcs on one circle or ellipse coincide, however each is drawn."""

import io
import math
import random

import ezdxf
import numpy as np
import pytest

import sweep
from sweep.reading.formats.curves.flatten import flatten_circular_arcs

CIRCLE = '<circle cx="50" cy="50" r="20"/>'
ELLIPSE = '<ellipse rx="20" ry="9" transform="rotate(25)"/>'


def read(body, tolerance=None):
    return sweep.read(io.StringIO(f"<svg>{body}</svg>"), tolerance=tolerance)


def edges(segments, feature):
    rows = segments.coordinates[segments.features == feature].tolist()
    return {frozenset([(x1, y1), (x2, y2)]) for x1, y1, x2, y2 in rows}


def on_circle(degrees, digits=17):
    angle = math.radians(degrees)
    return f"{50 + 20 * math.cos(angle):.{digits}g} {50 + 20 * math.sin(angle):.{digits}g}"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (CIRCLE, '<circle cx="50" cy="50" r="20" transform="rotate(10 50 50)"/>'),
        (CIRCLE, '<circle r="2" transform="translate(50 50) rotate(33) scale(-10 10)"/>'),
        (CIRCLE, '<circle r="20" transform="matrix(.984808 .173648 -.173648 .984808 50 50)"/>'),
        (CIRCLE, '<ellipse rx="10" ry="20" transform="translate(50 50) rotate(7) scale(2 1)"/>'),
        (CIRCLE, f'<g transform="rotate(-17)"><g transform="rotate(17)">{CIRCLE}</g></g>'),
        (CIRCLE, '<path d="M62 66 A20 20 0 0 0 38 34 A20 20 0 0 0 62 66"/>'),
        (
            CIRCLE,
            '<rect x="30" y="30" width="40" height="40" rx="20" transform="rotate(5 50 50)"/>',
        ),
        (ELLIPSE, '<ellipse rx="9" ry="20" transform="rotate(115)"/>'),
        (ELLIPSE, '<ellipse rx="20" ry="9" transform="scale(-1 1) rotate(-25)"/>'),
    ],
)
def test_one_curve_drawn_in_two_ways_has_the_same_edges(first, second):
    for body in (first + second, second + first):
        segments = read(body)
        assert len(edges(segments, 0)) > 60
        assert edges(segments, 0) == edges(segments, 1)


@pytest.mark.parametrize("digits", [17, 8])
def test_arcs_lie_along_their_circle_from_end_to_end(digits):
    chance = random.Random(digits)
    spans = [(chance.uniform(0, 360), chance.choice([-1, 1]) * s) for s in (40, 100, 250, 300) * 3]
    arcs = "".join(
        f'<path d="M{on_circle(start, digits)} A20 20 0 {abs(turn) > 180:d} {turn > 0:d} '
        f'{on_circle(start + turn, digits)}"/>'
        for start, turn in spans
    )
    segments = read(arcs + CIRCLE)
    for feature, (_, turn) in enumerate(spans):
        own = edges(segments, feature)
        assert own <= edges(segments, len(spans))
        length = sum(math.dist(*edge) for edge in own)
        assert length == pytest.approx(20 * math.radians(abs(turn)), rel=1e-3)
    assert not sweep.intersections(segments, kinds=["crossing", "touch"])


def test_dxf_arcs_bulges_and_turned_blocks_share_a_circle():
    model = ezdxf.new(units=4).modelspace()
    model.add_circle((0, 0), 5)
    model.add_arc((0, 0), 5, 350.5, 47.1)
    model.add_arc((0, 0), 5, 10, 200, dxfattribs={"extrusion": (0, 0, -1)})
    model.add_lwpolyline([(3, 4, -1), (-3, -4, 0)], "xyb")
    model.doc.blocks.new("b").add_arc((0, 0), 2.5, 0, 123)
    model.add_blockref("b", (0, 0), dxfattribs={"rotation": 31, "xscale": -2, "yscale": 2})
    text = io.StringIO()
    model.doc.write(text)
    segments = sweep.read(io.StringIO(text.getvalue()))
    for feature, turn in enumerate([360, 56.6, 190, 180, 123]):
        own = edges(segments, feature)
        assert own <= edges(segments, 0)
        assert sum(math.dist(*edge) for edge in own) == pytest.approx(math.radians(turn) * 5, 1e-3)


@pytest.mark.parametrize(("radius", "other"), [(20, 20.002), (0.005, 0.00501)])
def test_circles_that_differ_stay_apart(radius, other):
    segments = read(f'<circle r="{radius}"/><circle r="{other}"/>')
    assert not sweep.intersections(segments, kinds=["overlap"])


def test_a_circle_that_follows_another_keeps_the_tolerance():
    for radius in np.linspace(20, 22, 12).tolist():
        segments = read(f'<circle r="{radius}"/><circle r="{radius + 0.0009}"/>')
        assert edges(segments, 0) == edges(segments, 1)
        middles = segments.coordinates.reshape(-1, 2, 2).mean(axis=1)
        assert radius + 0.0009 - np.hypot(*middles.T).min() <= 0.01


def test_a_line_drawn_to_a_circle_s_side_meets_it_when_both_are_turned():
    body = f'<g transform="rotate(10)">{CIRCLE}<path d="M70 50 H90"/></g>'
    assert [hit.kind for hit in sweep.intersections(read(body))] == ["endpoint"]


def test_an_arc_seen_edge_on_keeps_its_reach():
    segments = read('<path d="M0 -5 A5 5 0 0 1 0 5" transform="scale(1 0)"/>')
    assert segments.coordinates[:, ::2].max() == 5
    assert segments.coordinates[:, ::2].min() == 0


def test_nearly_straight_arcs_stay_between_their_ends():
    segments = read('<path d="M0 0 A1e17 1e17 0 0 1 1 0 A1e17 1e17 0 0 1 2 0"/>')
    assert segments.coordinates.tolist() == [[0, 0, 1, 0], [1, 0, 2, 0]]


def test_the_ends_that_arcs_give_each_other_are_limited():
    arcs = (f"M{on_circle(n / 10)} A20 20 0 1 1 {on_circle(n / 10 + 300)}" for n in range(2000))
    with pytest.raises(sweep.InputError, match="more than 2,000,000 vertices"):
        read(f'<path d="{" ".join(arcs)}"/>')


@pytest.mark.parametrize(
    ("arc", "turns"),
    [
        ([(-5, 0), (0, 5), (5, 0)], -0.5),
        ([(5, 0), (3, 4), (0, 5)], 0.25),
        ([(5, 0), (3, -4), (0, 5)], -0.75),
        ([(5, 0), (-5, 0), (5, 0)], 1),
    ],
)
def test_an_arc_through_three_points_keeps_to_its_circle(arc, turns):
    (inner,) = flatten_circular_arcs(np.array([arc], float) + 100, 0.01)
    points = np.array([arc[0], *(inner - 100), arc[2]]) @ (1, 1j)
    assert abs(points) == pytest.approx(5)
    assert abs(points[1:] + points[:-1]).min() / 2 >= 4.99
    assert np.angle(points[1:] / points[:-1]).sum() == pytest.approx(turns * math.tau)
    assert complex(*arc[1]) in points


def test_three_points_in_a_line_are_no_arc():
    arcs = np.array([[(0, 0), (0.1, 0.3), (0.3, 0.9)]])
    assert flatten_circular_arcs(arcs, 0.01)[0].tolist() == [[0.1, 0.3]]
