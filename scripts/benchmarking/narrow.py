"""Narrow questions beside Shapely doing the same job, and how `near` grows."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import shapely

import sweep
from benchmarking import workloads
from benchmarking.agreement import confirm_equal
from benchmarking.figures import figure, markdown
from benchmarking.runs import Settings
from benchmarking.timing import best_of, by_turns
from benchmarking.workloads import SIDE, Floats
from sweep.engine.finding import sweep_job, whole_job
from sweep.queries.query import Query, build_scene

CARS = 500
# Each runs 10° east and 6° north, from a place inland on five continents.
FIVE_LINES = np.array([(10, 50), (-90, 40), (100, 30), (20, 0), (-60, -10)], float)
FIVE_LINES = np.hstack([FIVE_LINES, FIVE_LINES + np.array([10, 6])])


class Duel(NamedTuple):
    """Both sides start from the same arrays of questions, and return the same answer."""

    question: str
    peer: str
    ours: Callable[[], Any]
    theirs: Callable[[], Any]
    calls: int = 1
    agree: Callable[[Any, Any], bool] = np.array_equal
    clock: Callable[[], float] = time.process_time


def narrow(settings: Settings) -> str:
    return duels([_first_hits, _five_lines, _many_pairs], settings)


def index(settings: Settings) -> str:
    return f"{_no_use(settings)}\n\n{_growth(settings)}"


def duels(makers: Iterable[Callable[[Settings], Iterable[Duel]]], settings: Settings) -> str:
    rows = [["Question", "Shapely", "sweep, ms", "Shapely, ms", "Shapely's time over ours"]]
    for duel in (duel for make in makers for duel in make(settings)):
        timed = by_turns(2 * settings.repeat, [duel.ours, duel.theirs], duel.clock)
        (ours, found), (theirs, due) = timed
        confirm_equal(f"{duel.question}: agreeing", duel.agree(found, due), True)
        times = (figure(1000 * seconds / duel.calls) for seconds in (ours, theirs))
        rows.append([duel.question, duel.peer, *times, figure(theirs / ours, "×")])
    return f"CPU time for one call:\n\n{markdown(rows)}"


def _lines(rows: Floats) -> Any:
    return shapely.linestrings(rows.reshape(-1, 2, 2))


def _first_hits(settings: Settings) -> list[Duel]:
    rows = workloads.short(settings.size(20_000)).rows()
    walls, shapes = sweep.prepare(rows), _lines(rows)
    tree = shapely.STRtree(shapes)

    def ours(paths: Floats) -> list[int]:
        return [contact.wall for contact in sweep.hit(walls, paths)]

    def theirs_for_one(path: Floats) -> list[int]:
        line = shapely.linestrings(path.reshape(2, 2))
        met = tree.query(line, predicate="intersects")
        if not len(met):
            return []
        points = shapely.get_coordinates(shapely.intersection(shapes[met], line))
        return [met[np.hypot(*(points - path[0, :2]).T).argmin()]]

    def theirs(paths: Floats) -> Any:
        lines = _lines(paths)
        path, met = tree.query(lines, predicate="intersects")
        points = shapely.get_coordinates(shapely.intersection(lines[path], shapes[met]))
        order = np.lexsort((np.hypot(*(points - paths[path, :2]).T), path))
        return met[order][np.unique(path[order], return_index=True)[1]]

    # A car moves 10 units, a little less than the length of a wall; four in five hit one.
    random = np.random.default_rng(4)
    cars = _rays(random.uniform(0, SIDE, (CARS, 2)), random.uniform(0, math.tau, CARS), 10)
    rays = _rays(np.full((360, 2), SIDE / 2), np.radians(np.arange(360)), 200)
    peer = "prebuilt STRtree, `intersection`, the nearest"
    return [
        Duel(
            f"first hit of one short path, {len(rows):,} prepared walls of `short`",
            peer,
            lambda: [wall for car in cars[:, None] for wall in ours(car)],
            lambda: [wall for car in cars[:, None] for wall in theirs_for_one(car)],
            CARS,
        ),
        Duel(
            "first hits of 360 rays of length 200",
            "the same",
            lambda: ours(rays),
            lambda: theirs(rays),
        ),
    ]


def _rays(starts: Floats, angles: Floats, length: float) -> Floats:
    return np.hstack([starts, starts + length * np.column_stack([np.cos(angles), np.sin(angles)])])


def _five_lines(settings: Settings) -> list[Duel]:
    world = workloads.world(settings.size(workloads.world().size))
    plain, shapes = sweep.Segments.from_lines(world.lines()), _lines(world.rows())
    prepared, tree = sweep.prepare(plain), shapely.STRtree(shapes)

    def ours(layer: sweep.Segments) -> Any:
        return sweep.intersections(FIVE_LINES, against=layer).pairs() - np.array([0, 5])

    def theirs(index: Any) -> Any:
        pairs = index.query(_lines(FIVE_LINES), predicate="intersects")
        return pairs.T[np.lexsort(pairs[::-1])]

    return [
        Duel(
            "five lines against `world`, asked once",
            "building the tree, and the query",
            lambda: ours(plain),
            lambda: theirs(shapely.STRtree(shapes)),
        ),
        Duel("the same, prepared", "prebuilt tree", lambda: ours(prepared), lambda: theirs(tree)),
    ]


def _many_pairs(settings: Settings) -> Iterator[Duel]:
    for name in ("dense", "short"):
        first, second = np.split(workloads.WORKLOADS[name](2 * settings.size(1_000_000)).rows(), 2)
        yield Duel(
            f"`classify_many`, {len(first):,} random pairs of `{name}`",
            "`intersects` on ready geometries",
            partial(_meet, first, second),
            partial(shapely.intersects, _lines(first), _lines(second)),
        )


def _meet(first: Floats, second: Floats) -> Any:
    cases = sweep.classify_many(first, second)
    return (cases == 1) | (cases == 4)


def _no_use(settings: Settings) -> str:
    rows = [["Workload", "With the index", "The whole sweep", "Ratio"]]
    for name in ("hatch", "short", "star", "world"):
        make = workloads.WORKLOADS[name]
        segments = make(settings.size(make().size)).rows()
        first, second = segments[::2], segments[1::2]
        (pruned, found), (whole, due) = by_turns(
            3 * settings.repeat,
            [
                lambda a=first, b=second: len(sweep.intersections(a, b)),
                lambda a=first, b=second: len(
                    sweep_job(whole_job(build_scene(a, b, Query())), 1, None, None)
                ),
            ],
        )
        confirm_equal(f"{name}: results with the index and without", found, due)
        rows.append([name, figure(pruned), figure(whole), figure(pruned / whole, "×")])
    return f"Even segments against odd ones, in CPU seconds:\n\n{markdown(rows)}"


def thin_strip(size: int) -> Floats:
    starts = np.random.default_rng(5).uniform(0, (100_000, 10), (size, 2))
    return np.hstack([starts, starts + np.array([0.01, 0])])


def ragged(size: int, slope: float) -> Floats:
    """Parallel lines, one unit apart in y, that start and stop anywhere in a long stretch."""
    x = np.random.default_rng(6).uniform(0, 100 * size, (size, 2))
    y = slope * x + np.arange(size)[:, None]
    return np.stack([x, y], axis=2).reshape(-1, 4)


def _growth(settings: Settings) -> str:
    full = 10 * settings.size(10_000)
    rows = [["Input", f"{full // 10:,} segments", f"{full:,} segments", "Growth"]]
    for name, make in (
        ("a long thin strip", thin_strip),
        ("ragged horizontal lines", lambda size: ragged(size, 0)),
        ("ragged diagonals", lambda size: ragged(size, 0.7)),
        ("`hatch`", lambda size: workloads.hatch(size).rows()),
    ):
        times = []
        for segments in (make(full // 10), make(full)):
            seconds, found = best_of(settings.repeat, lambda s=segments: sweep.near(s, 1e9))
            confirm_equal(f"{name}: near misses found and due", len(found), 2 * len(segments))
            times.append(seconds)
        rows.append([name, *map(figure, times), figure(times[1] / times[0], "×")])
    return (
        f"`near`, within a distance that takes in everything, in CPU seconds:\n\n{markdown(rows)}"
    )
