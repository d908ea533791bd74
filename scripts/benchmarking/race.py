"""`sweep` beside Shapely and CGAL on the seven workloads."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from checking.tables import figure, markdown

import sweep
from benchmarking import agreement, peers, runs
from benchmarking.timing import best_of, by_turns, in_fresh_process
from benchmarking.workloads import WORKLOADS, Workload

BINARY, DECIMAL, INTERPRETED = "sweep", "sweep, decimal", "sweep, interpreted"
PAIRS, POINTS, CGAL = "Shapely, pairs only", "Shapely, pairs and points", "CGAL"

# Runs of fewer seconds than this are mostly noise, so ours and CGAL's are repeated ten times over.
_BRIEF = 0.05


class Heat(NamedTuple):
    segments: int
    results: int
    seconds: dict[str, float]  # by runner; NaN for one that was skipped


def run(name: str, settings: runs.Settings, driver: Path | None) -> Heat:
    workload = WORKLOADS[name]()
    if settings.scale != 1:
        workload = WORKLOADS[name](settings.size(workload.size))
    try:
        return _heat(workload, settings.repeat, driver)
    except agreement.Disagreement as error:
        raise agreement.Disagreement(f"{name}: {error}") from None


def _heat(workload: Workload, repeat: int, driver: Path | None) -> Heat:
    rows, successors = workload.rows(), peers.following(workload)
    seconds = dict.fromkeys((BINARY, DECIMAL, INTERPRETED, PAIRS, POINTS, CGAL), math.nan)

    often = repeat * (10 if runs.find(workload, 1)[0] < _BRIEF else 1)
    readings = [
        runs.on_segments(workload, sweep.intersections, numbers=n) for n in ("binary", "decimal")
    ]
    # The decimal reading is of other numbers, so no peer can confirm its answer.
    (seconds[BINARY], found), (seconds[DECIMAL], _) = by_turns(often, readings)
    seconds[INTERPRETED], digest = in_fresh_process(
        runs.find_interpreted, workload, repeat, checkout=True
    )
    agreement.confirm_equal("the two builds' digests", agreement.digest(found), digest)

    seconds[POINTS] = best_of(repeat, lambda: peers.shapely_points(rows, successors))[0]
    seconds[PAIRS], (_, i, j) = best_of(repeat, lambda: peers.shapely_pairs(rows, successors))
    agreement.confirm_pairs(found, i, j, successors)
    if driver:
        seconds[CGAL], points = peers.run_cgal(driver, rows, often)
        agreement.confirm_points(found, points)
    return Heat(workload.size, len(found), seconds)


def tables(heats: Mapping[str, Heat]) -> str:
    times = [["Workload", "Segments", "Results", BINARY, DECIMAL, INTERPRETED, PAIRS, POINTS, CGAL]]
    ratios = [["Workload", *times[0][4:]]]
    for name, (segments, results, seconds) in heats.items():
        times.append([name, f"{segments:,}", f"{results:,}", *map(figure, seconds.values())])
        ours, *others = seconds.values()
        ratios.append([name, *(figure(other / ours, "×") for other in others)])
    return (
        f"CPU seconds on one core:\n\n{markdown(times)}\n\n"
        f"Each time divided by sweep's in the binary reading:\n\n{markdown(ratios)}"
    )
