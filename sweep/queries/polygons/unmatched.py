"""Points where a vertex of one feature lies inside an edge of another."""

from sweep.core.polygons.edges import Place
from sweep.model.errors import refuse_past


class UnmatchedPoints:
    """Collects them during the sweep, so that too long a list is refused before it is made."""

    def __init__(self, second_layer: int | None, every: bool, limit: int | None) -> None:
        """`second_layer` is its first feature. Unless `every`, only the first point is kept."""
        self.found: list[tuple[Place, tuple[int, ...]]] = []
        self._second_layer, self._every, self._limit = second_layer, every, limit
        self._listed = 0

    def add(self, place: Place, with_vertex: set[int], with_edge: set[int]) -> None:
        if features := self._features(with_vertex, with_edge):
            self.found.append((place, tuple(sorted(features))))
            self._listed += len(features)
            refuse_past(self._limit, self._listed, "features")
            if not self._every:
                self.found = [min(self.found, key=lambda each: (each[0].x, each[0].y, each[1]))]

    def _features(self, with_vertex: set[int], with_edge: set[int]) -> set[int]:
        """The features here that have a vertex in another's edge, or the other way round."""
        if (second := self._second_layer) is None:
            features = with_vertex | with_edge
            return features if len(features) > 1 else set()
        features = set()
        for vertex_in_first in (True, False):
            ones = {each for each in with_vertex if (each < second) == vertex_in_first}
            others = {each for each in with_edge if (each < second) != vertex_in_first}
            if ones and others:
                features |= ones | others
        return features
