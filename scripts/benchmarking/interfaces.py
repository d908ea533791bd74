"""The ways in and out of the sweep, each beside what a user of Shapely or GeoPandas would write."""

import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import shapely

import sweep
from benchmarking import workloads
from benchmarking.narrow import Duel, duels
from benchmarking.runs import Settings
from benchmarking.workloads import SIDE, Floats

_CALLS = 200  # of a job that is too brief to time alone
_SCRIPT = (
    "import shapely; print(shapely.intersection(*shapely.from_wkt(open('in.wkt').readlines())))"
)


def interfaces(settings: Settings) -> str:
    return duels([_one_pair, _points, _two_layers, _near, _two_lines], settings)


def _as_many(ours: Any, theirs: Any) -> bool:
    """Shapely's points are not correctly rounded, so they are only counted."""
    return len(ours) == len(theirs)


def _one_pair(_: Settings) -> Iterator[Duel]:
    ends = workloads.dense(2 * _CALLS).rows().reshape(-1, 2, 2, 2)
    pairs, lines = ends.tolist(), shapely.linestrings(ends).tolist()
    yield Duel(
        "`classify(a, b).point` on floats",
        "`intersection` of ready lines",
        lambda: [sweep.classify(a, b).point for a, b in pairs],
        lambda: [shapely.intersection(a, b) for a, b in lines],
        _CALLS,
        lambda ours, theirs: [point is None for point in ours] == [*shapely.is_empty(theirs)],
    )


def _shapely_points(rows: Floats) -> tuple[Any, Any, Any]:
    lines = shapely.linestrings(rows.reshape(-1, 2, 2))
    pairs = shapely.STRtree(lines).query(lines, predicate="intersects")
    i, j = pairs[:, pairs[0] < pairs[1]]
    return i, j, shapely.intersection(lines[i], lines[j])


def _points(settings: Settings) -> Iterator[Duel]:
    import geopandas

    def ours(rows: Floats, calls: int) -> Any:
        return [hit.point for _ in range(calls) for hit in sweep.intersections(rows)]

    def theirs(rows: Floats, calls: int) -> Any:
        found = (shapely.get_coordinates(_shapely_points(rows)[2]) for _ in range(calls))
        return [point for points in found for point in points.tolist()]

    def their_frame() -> Any:
        i, j, points = _shapely_points(many)
        return geopandas.GeoDataFrame({"a": i, "b": j}, geometry=points)

    few, many = workloads.dense(10).rows(), workloads.short(settings.size(50_000)).rows()
    for question, peer, rows, calls in (
        ("the points of ten segments", "STRtree and `intersection`", few, _CALLS),
        (f"a loop over the points of {len(many):,}", "the same", many, 1),
    ):
        runs = partial(ours, rows, calls), partial(theirs, rows, calls)
        yield Duel(question, peer, *runs, calls, _as_many)
    yield Duel(
        "those by `to_geopandas()`",
        "the same",
        lambda: sweep.intersections(many).to_geopandas(),
        their_frame,
        agree=_as_many,
    )


def _two_layers(settings: Settings) -> Iterator[Duel]:
    """Each line has 20 vertices, and meets about four lines of the other layer."""
    import geopandas

    count, random = settings.size(9_000), np.random.default_rng(7)
    headings = random.uniform(0, math.tau, (2, count, 1))
    headings = headings + random.normal(0, 0.4, (2, count, 20)).cumsum(axis=2)
    steps = 0.14 * SIDE / math.sqrt(count) * np.stack([np.cos(headings), np.sin(headings)], axis=3)
    layers = shapely.linestrings(random.uniform(0, SIDE, (2, count, 1, 2)) + steps.cumsum(axis=2))

    def frames() -> list[Any]:
        """New ones each time, since a frame keeps its index."""
        return [geopandas.GeoDataFrame(geometry=lines) for lines in layers]

    yield Duel(
        f"`feature_pairs()` of two layers of {count:,} winding lines",
        "`sjoin`",
        lambda: sweep.intersections(*frames()).feature_pairs(),
        lambda: geopandas.sjoin(*frames()),
        agree=_as_many,
    )


def _near(settings: Settings) -> Iterator[Duel]:
    rows = workloads.short(settings.size(20_000)).rows()
    within = 0.1 * SIDE / math.sqrt(len(rows))

    def theirs() -> Any:
        tree = shapely.STRtree(shapely.linestrings(rows.reshape(-1, 2, 2)))
        ends, lines = tree.query(shapely.points(rows.reshape(-1, 2)), "dwithin", within)
        return np.unique(ends[ends // 2 != lines])

    question, ours = f"`near` on {len(rows):,} loose segments", partial(sweep.near, rows, within)
    yield Duel(question, "STRtree's `dwithin`", ours, theirs, agree=_as_many)
    yield Duel(
        "that, and its `columns()`", "the same", lambda: ours().columns()["x"], theirs, 1, _as_many
    )


def _two_lines(_: Settings) -> Iterator[Duel]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.wkt").write_text("LINESTRING (0 0, 4 4)\nLINESTRING (0 4, 4 0)\n")
        run = partial(subprocess.check_output, cwd=folder, stderr=subprocess.DEVNULL, text=True)
        yield Duel(
            "`sweep find` on two lines, the whole process, by the wall clock",
            "a one-line script",
            partial(run, [sys.executable, "-m", "sweep", "find", "in.wkt"]),
            partial(run, [sys.executable, "-c", _SCRIPT]),
            agree=lambda ours, theirs: "crossing,2,2," in ours and theirs == "POINT (2 2)\n",
            clock=time.perf_counter,
        )
