"""The points where two paths pass through each other, rather than meet and part on one side."""

from collections import defaultdict
from fractions import Fraction
from typing import TypeAlias

import numpy as np
from sortedcontainers import SortedList

from sweep.model.arcs import bearings
from sweep.model.arrays import Bools
from sweep.model.columns import Columns
from sweep.model.kinds import CROSSING, OVERLAP
from sweep.model.layers import coordinates_at, following_at
from sweep.model.numbers import exact
from sweep.model.scene import Scene

# Directions from a point in turning order: the half plane, whether vertical, and the slope.
Direction: TypeAlias = tuple[bool, bool, Fraction]


def passes_through(scene: Scene, columns: Columns) -> Bools:
    passing: Bools = columns.kinds == CROSSING
    # Two passages take three segments at least, unless they make a plain crossing.
    possible = ~passing & (columns.kinds != OVERLAP) & (columns.members.counts > 2)
    for row in np.flatnonzero(possible).tolist():
        passing[row] = _interleave(
            _passages(scene, columns.points[row].tolist(), columns.members[row].tolist())
        )
    return passing


def _passages(
    scene: Scene, point: list[float], members: list[int]
) -> list[tuple[Direction, Direction, bool | None]]:
    """For each time that a path goes by the point: its two arms in order, and its layer."""
    if scene.arcs:
        following = scene.arcs.following[members]
        rows, next_rows = scene.arcs.places[members], scene.arcs.places[following]
    else:
        following = following_at(scene.segments, members)
        rows, next_rows = coordinates_at(scene.segments, np.array([members, following.clip(0)]))
    passages = []
    for item, number in enumerate(members):
        before, after = rows[item].reshape(2, 2).tolist()
        if after == point and following[item] >= 0:
            after = next_rows[item, 2:].tolist()
        if point not in (before, after):
            low, high = sorted(_direction(scene, point, end) for end in (before, after))
            layer = None if scene.second_layer is None else number >= scene.second_layer
            passages.append((low, high, layer))
    return passages


def _direction(scene: Scene, start: list[float], end: list[float]) -> Direction:
    if scene.sphere:
        run, rise = map(Fraction, bearings(np.array([start]), np.array([end]))[0].tolist())
    else:
        run, rise = (
            exact(b, scene.numbers) - exact(a, scene.numbers)
            for a, b in zip(start, end, strict=True)
        )
    return (run or rise) < 0, run == 0, rise / run if run else Fraction(0)


def _interleave(passages: list[tuple[Direction, Direction, bool | None]]) -> bool:
    """Whether one passage has an arm strictly on each side of another that it may meet."""
    highs: dict[bool | None, SortedList[Direction]] = defaultdict(SortedList)
    # Among equal low arms the widest goes first, so those never count as interleaved.
    passages.sort(key=lambda passage: passage[1], reverse=True)
    passages.sort(key=lambda passage: passage[0])
    for low, high, layer in passages:
        earlier = highs[None if layer is None else not layer]
        if earlier.bisect_right(low) < earlier.bisect_left(high):
            return True
        highs[layer].add(high)
    return False
