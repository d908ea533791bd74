"""`sweep` beside Shapely, geoindex-rs, fast-crossing and CGAL on the seven workloads."""

import math
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import sweep
from benchmarking import agreement, peers, runs
from benchmarking.figures import figure, markdown
from benchmarking.timing import best_of, in_fresh_process
from benchmarking.workloads import WORKLOADS, Workload

BINARY, DECIMAL, INTERPRETED = "sweep", "sweep, decimal", "sweep, interpreted"
PAIRS, POINTS, CGAL = "Shapely, pairs only", "Shapely, pairs and points", "CGAL"
GEOINDEX, FAST_CROSSING = "geoindex-rs", "fast-crossing"
RUNNERS = BINARY, DECIMAL, INTERPRETED, GEOINDEX, PAIRS, POINTS, FAST_CROSSING, CGAL

# A runner has its turn again and again, until it has used this many seconds for each repeat.
_SECONDS, _MOST_TURNS = 0.7, 10


class Heat(NamedTuple):
    segments: int
    results: int
    seconds: dict[str, float]  # by runner; NaN for one that was skipped
    strays: dict[str, tuple[int, int]]  # the pairs that a peer in floats misses, and that it adds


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
    seconds, spent = dict.fromkeys(RUNNERS, math.inf), dict.fromkeys(RUNNERS, 0.0)
    calls: dict[str, Callable[[], Any]] = {
        BINARY: runs.on_segments(workload, sweep.intersections),
        DECIMAL: runs.on_segments(workload, sweep.intersections, numbers="decimal"),
        PAIRS: lambda: peers.shapely_pairs(rows, successors),
        POINTS: lambda: peers.shapely_points(rows, successors),
    }
    if peers.HAS_GEOINDEX:
        calls[GEOINDEX] = lambda: peers.geoindex(rows, successors)
    if peers.HAS_FAST_CROSSING:
        calls[FAST_CROSSING] = lambda: peers.fast_crossing(lines)
    found, strays = calls[BINARY](), {}

    def check(who: str, answer: Any) -> None:
        """The decimal reading is of other numbers, so no peer can confirm its answer."""
        if who == PAIRS:
            agreement.confirm_pairs(found, answer[1], answer[2], successors)
        elif who == CGAL:
            agreement.confirm_points(found, answer)
        elif who in (GEOINDEX, FAST_CROSSING):
            pairs = answer[0] if who == GEOINDEX else peers.fast_crossing_pairs(answer, workload)
            strays[who] = agreement.strays(found, pairs, successors)

    # They take turns, so that a slow spell of the machine falls on them all.
    for turn in range(_MOST_TURNS * repeat):
        for who in [*calls, *[CGAL] * bool(driver)]:
            if spent[who] < _SECONDS * repeat:
                start = time.perf_counter()
                if driver and who == CGAL:
                    took, answer = peers.run_cgal(driver, rows, 1)
                else:
                    took, answer = best_of(1, calls[who])
                seconds[who] = min(seconds[who], took)
                spent[who] += time.perf_counter() - start
                if turn == 0:
                    check(who, answer)
                del answer  # or the garbage collector would visit it in another's time
    seconds[INTERPRETED], digest = in_fresh_process(runs.find_interpreted, workload, source=True)
    agreement.confirm_equal("the two builds' digests", agreement.digest(found), digest)
    measured = {who: math.nan if best == math.inf else best for who, best in seconds.items()}
    return Heat(workload.size, len(found), measured, strays)


def tables(heats: Mapping[str, Heat]) -> str:
    times = [["Workload", "Segments", "Results", *RUNNERS]]
    strays = [["Workload", "Peer", "Missed", "Added"]]
    for name, (segments, results, seconds, counts) in heats.items():
        ours, *others = seconds.values()
        ratios = [figure(other / ours, "×") for other in others]
        times.append([name, f"{segments:,}", f"{results:,}", figure(ours), *ratios])
        strays += [[name, who, *map("{:,}".format, two)] for who, two in counts.items() if any(two)]
    return (
        f"Our CPU seconds on one core, and the others' time over ours:\n\n{markdown(times)}\n\n"
        "Two peers work in floats, so they are not held to our answer. Where their pairs differ"
        f" from ours, consecutive ones aside:\n\n{markdown(strays)}"
    )
