"""`sweep` beside Shapely, fast-crossing and CGAL on the seven workloads."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

import sweep
from benchmarking import agreement, peers, runs
from benchmarking.figures import figure
from benchmarking.timing import best_of, in_fresh_process
from benchmarking.workloads import WORKLOADS, Workload
from sweep.testing.reports import markdown

T = TypeVar("T")

BINARY, DECIMAL, INTERPRETED = "sweep", "sweep, decimal", "sweep, interpreted"
PAIRS, POINTS, CGAL = "Shapely, pairs only", "Shapely, pairs and points", "CGAL"
FAST_CROSSING = "fast-crossing"
RUNNERS = BINARY, DECIMAL, INTERPRETED, PAIRS, POINTS, FAST_CROSSING, CGAL

# Runs of fewer seconds than this are mostly noise, so ours and CGAL's are repeated ten times over.
_BRIEF = 0.05


class Heat(NamedTuple):
    segments: int
    results: int
    seconds: dict[str, float]  # by runner; NaN for one that was skipped
    strays: tuple[int, int] | None  # the pairs that fast-crossing misses, and those that it adds


def run(name: str, settings: runs.Settings, driver: Path | None) -> Heat:
    workload = WORKLOADS[name]()
    if settings.scale != 1:
        workload = WORKLOADS[name](settings.size(workload.size))
    try:
        return _heat(workload, settings.repeat, driver)
    except agreement.Disagreement as error:
        raise agreement.Disagreement(f"{name}: {error}") from None


def _heat(workload: Workload, repeat: int, driver: Path | None) -> Heat:
    rows, lines, successors = workload.rows(), workload.lines(), peers.following(workload)
    seconds = dict.fromkeys(RUNNERS, math.inf)
    often = 10 if runs.find(workload, 1)[0] < _BRIEF else 1

    def timed(who: str, call: Callable[[], T], times: int = 1) -> T:
        best, result = best_of(times, call)
        seconds[who] = min(seconds[who], best)
        return result

    # They take turns, so that a slow spell of the machine falls on them all. Each peer's answer is
    # made small at once, so that the garbage collector does not visit it in another's time.
    for _ in range(repeat):
        found = timed(BINARY, runs.on_segments(workload, sweep.intersections), often)
        # The decimal reading is of other numbers, so no peer can confirm its answer.
        timed(DECIMAL, runs.on_segments(workload, sweep.intersections, numbers="decimal"), often)
        i, j = timed(PAIRS, lambda: peers.shapely_pairs(rows, successors))[1:]
        if peers.HAS_FAST_CROSSING:
            floats = peers.fast_crossing_pairs(
                timed(FAST_CROSSING, lambda: peers.fast_crossing(lines)), workload
            )
        if driver:
            best, points = peers.run_cgal(driver, rows, often)
            seconds[CGAL] = min(seconds[CGAL], best)
            agreement.confirm_points(found, points)
            del points
    agreement.confirm_pairs(found, i, j, successors)
    timed(POINTS, lambda: peers.shapely_points(rows, successors), repeat)
    seconds[INTERPRETED], digest = in_fresh_process(
        runs.find_interpreted, workload, repeat, checkout=True
    )
    agreement.confirm_equal("the two builds' digests", agreement.digest(found), digest)
    strays = agreement.strays(found, floats, successors) if peers.HAS_FAST_CROSSING else None
    measured = {who: math.nan if best == math.inf else best for who, best in seconds.items()}
    return Heat(workload.size, len(found), measured, strays)


def tables(heats: Mapping[str, Heat]) -> str:
    times = [["Workload", "Segments", "Results", *RUNNERS]]
    ratios = [["Workload", *RUNNERS[1:], "The fastest peer"]]
    strays = [["Workload", "Missed", "Added"]]
    for name, (segments, results, seconds, counts) in heats.items():
        times.append([name, f"{segments:,}", f"{results:,}", *map(figure, seconds.values())])
        ours, *others = seconds.values()
        others.append(np.nanmin([seconds[who] for who in (PAIRS, FAST_CROSSING, CGAL)]))
        ratios.append([name, *(figure(other / ours, "×") for other in others)])
        strays.append([name, *(map("{:,}".format, counts) if counts else "––")])
    return (
        f"CPU seconds on one core:\n\n{markdown(times)}\n\n"
        f"Each time divided by sweep's in the binary reading:\n\n{markdown(ratios)}\n\n"
        "fast-crossing works in floats, so it is not held to our answer. Its pairs against ours,"
        f" consecutive ones aside:\n\n{markdown(strays)}"
    )
