"""The area that each two polygons share.

The outline of A ∩ B is the edges of A inside B, and those of B inside A. So each edge of a polygon
adds its term to the polygon's overlap with every other that covers the edge. Doing that edge by
edge would cost the number of those others each time. Instead the term goes to their set as a whole,
and is handed down once through the nodes that the sets share.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from operator import attrgetter
from typing import TypeAlias

from sweep.core.polygons.edges import Border, Place
from sweep.core.polygons.number_sets import NO_NUMBER, NumberSet
from sweep.model.errors import refuse_past
from sweep.queries.check.planimeter import Planimeter

Pair: TypeAlias = tuple[int, int]


class Overlaps:
    def __init__(self, count: int, second_layer: int | None) -> None:
        """`second_layer` is its first polygon. With one, only pairs across the layers count."""
        self._count, self._second_layer = count, second_layer
        self._borders: list[Border] = []

    def __reduce__(self) -> tuple[object, ...]:
        """The sweep's edges cannot be pickled, so a copy is empty."""
        return Overlaps, (self._count, self._second_layer)

    def __bool__(self) -> bool:
        return bool(self._borders)

    def add(self, borders: list[Border]) -> None:
        self._borders += [each for each in borders if self._first_partner(each) != NO_NUMBER]

    def _partners(self, polygon: int) -> tuple[int, int]:
        """The lowest and the highest polygon that this one can be in a pair with."""
        if (second := self._second_layer) is None:
            return 0, self._count - 1
        return (second, self._count - 1) if polygon < second else (0, second - 1)

    def _first_partner(self, border: Border) -> int:
        low, high = self._partners(border.owner)
        partner = border.features.first_from(low)
        return partner if partner <= high else NO_NUMBER

    def first_pair(self, planimeter: Planimeter) -> Pair:
        """The pair that `measured` would give first in sweep order, without listing them all."""
        x = min(border.edge.start.x for border in self._borders)
        leftmost = [border for border in self._borders if border.edge.start.x == x]
        point = cache(planimeter.exact_point)
        firsts = ((point(b.edge.start), _pair(b.owner, self._first_partner(b))) for b in leftmost)
        return min(firsts)[1]

    def measured(
        self, planimeter: Planimeter, limit: int | None
    ) -> Iterator[tuple[Pair, Place, float]]:
        """Each pair, the first point of what the two share, and its area."""
        planimeter.prepare(self._borders)
        positions = defaultdict(list)
        for position, border in enumerate(self._borders):
            positions[border.owner].append(position)
        found: dict[Pair, tuple[int, int]] = {}
        for polygon in positions:
            for other, first, total in self._shares(polygon, positions[polygon], planimeter):
                pair = _pair(polygon, other)
                earlier, so_far = found.get(pair, (first, 0))
                found[pair] = min(first, earlier), total + so_far
            refuse_past(limit, 2 * len(found), "features")
        for pair, (first, total) in found.items():
            yield pair, self._borders[first].edge.start, planimeter.of_sum(total)

    def _shares(
        self, polygon: int, positions: list[int], planimeter: Planimeter
    ) -> Iterator[tuple[int, int, int]]:
        """For each partner: the first of these borders inside it, and the sum of all that are."""
        low, high = self._partners(polygon)
        totals: dict[NumberSet, int] = {}
        firsts: dict[NumberSet, int] = {}
        for position in positions:
            border = self._borders[position]
            unseen = [border.features]
            while unseen:
                if (node := unseen.pop()) not in totals and node.high >= low and node.low <= high:
                    totals[node], firsts[node] = 0, position
                    unseen += node.halves or ()
            totals[border.features] += planimeter.term(border)
        for node in sorted(totals, key=attrgetter("serial"), reverse=True):
            for half in node.halves or ():
                if half in totals:
                    totals[half] += totals[node]
            if node.size == 1:
                yield node.low, firsts[node], totals[node]

    def borders_by_pair(
        self, pairs: Collection[Pair], limit: int | None
    ) -> dict[Pair, list[Border]]:
        """The outlines of these pairs' overlaps."""
        polygons = {polygon for pair in pairs for polygon in pair}
        borders = [border for border in self._borders if border.owner in polygons]
        refuse_past(limit, sum(each.features.size - 1 for each in borders), "edges of overlaps")
        by_pair = defaultdict(list)
        for border in borders:
            for other in border.features.between(*self._partners(border.owner)):
                if (pair := _pair(border.owner, other)) in pairs:
                    by_pair[pair].append(border)
        return by_pair


def _pair(a: int, b: int) -> Pair:
    return (a, b) if a < b else (b, a)
