"""The inputs to try in place of one that fails, to make it as small and plain as can be."""

import math
from collections.abc import Iterator
from itertools import product

from sweep.testing.oracle import Paths

# Above this many vertices, simplifying them one by one would take too long.
_FEW_VERTICES = 24


def simpler_than(paths: Paths) -> Iterator[Paths]:
    cost = _cost(paths)
    return (each for each in _variants(paths) if _cost(each) < cost)


def _cost(paths: Paths) -> tuple[float, ...]:
    """Fewer segments, shorter paths, fewer coincidences, fewer digits, whole and small numbers.

    So a segment stays vertical, horizontal or a point only if the failure seems to need that.
    """
    values = [value for path in paths for point in path for value in point]
    return (
        sum(max(len(path) - 1, 1) for path in paths),
        sum(len(path) ** 2 for path in paths),
        sum(path[0][axis] == path[-1][axis] for path in paths for axis in (0, 1)),
        -len({point for path in paths for point in path}),
        sum(len(repr(value)) for value in values),
        sum(value % 1 != 0 for value in values),
        sum(math.log1p(abs(value)) for value in values),
    )


def _variants(paths: Paths) -> Iterator[Paths]:
    """Without a run of its paths; with the paths cut in two; sheared; with simpler numbers."""
    length = len(paths) // 2
    while length:
        for start in range(0, len(paths), length):
            yield [*paths[:start], *paths[start + length :]]
        length //= 2
    for at, path in enumerate(paths):
        middle = len(path) // 2
        yield [*paths[:at], path[: middle + 1], path[middle:], *paths[at + 1 :]]

    # A shear tilts verticals, or horizontals, and changes nothing about what meets.
    yield [[(x + y, y) for x, y in path] for path in paths]
    yield [[(x, x + y) for x, y in path] for path in paths]

    def changed(xs: dict[float, float], ys: dict[float, float]) -> Paths:
        return [[(xs.get(x, x), ys.get(y, y)) for x, y in path] for path in paths]

    # Equal coordinates change together first, which keeps verticals and shared ends.
    xs, ys = (sorted({point[axis] for path in paths for point in path}) for axis in (0, 1))
    ranks = [{value: float(rank) for rank, value in enumerate(each)} for each in (xs, ys)]
    shifts = [{v: v - each[0] for v in each} for each in (xs, ys)]
    for in_x, in_y in ranks, shifts:
        yield from (changed(in_x, in_y), changed(in_x, {}), changed({}, in_y))
    if sum(map(len, paths)) <= _FEW_VERTICES:
        yield from (changed({x: new}, {}) for x in xs for new in _simpler(x))
        yield from (changed({}, {y: new}) for y in ys for new in _simpler(y))
        for at, path in enumerate(paths):
            for k, (x, y) in enumerate(path):
                for new in *product(_simpler(x), [y]), *product([x], _simpler(y)):
                    yield [*paths[:at], [*path[:k], new, *path[k + 1 :]], *paths[at + 1 :]]


def _simpler(value: float) -> list[float]:
    rounded = (float(f"{value:.{digits}e}") for digits in range(16))
    return [*dict.fromkeys([0.0, 1.0, 2.0, 3.0, abs(value), *rounded])]
