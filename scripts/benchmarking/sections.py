"""The measurements besides the race. Each returns Markdown."""

import subprocess
import sys
import sysconfig
import time
from functools import partial
from pathlib import Path

import numpy as np
import shapely

import sweep
from benchmarking import files, runs, workloads
from benchmarking.agreement import confirm_equal, digest
from benchmarking.figures import figure, markdown
from benchmarking.runs import Settings
from benchmarking.timing import best_of, by_turns, in_fresh_process

NODE_CAP_SECONDS = 120


def scaling(settings: Settings) -> str:
    rows, times = _footprints(settings, [100_000, 300_000, 1_000_000], settings.repeat)
    rows[0].append("Time against the first")
    for row, seconds in zip(rows[1:], times, strict=True):
        row.append(figure(seconds / times[0], "×"))
    return f"`short`, each run in a fresh process:\n\n{markdown(rows)}"


def ten_million(settings: Settings) -> str:
    rows, _ = _footprints(settings, [10_000_000], 1)
    return f"`short`, once, in a fresh process:\n\n{markdown(rows)}"


def _footprints(
    settings: Settings, sizes: list[int], repeat: int
) -> tuple[list[list[str]], list[float]]:
    rows, times = [["Segments", "Results", "CPU seconds", "Peak MB", "Added by the run, MB"]], []
    for size in map(settings.size, sizes):
        workload = workloads.short(size)
        best = min(in_fresh_process(runs.footprint, workload) for _ in range(repeat))
        figures = map(figure, (best.seconds, best.peak, best.extra))
        rows.append([f"{size:,}", f"{best.results:,}", *figures])
        times.append(best.seconds)
    return rows, times


def workers(settings: Settings) -> str:
    workload = workloads.short(settings.size(1_000_000))
    calls = [runs.on_segments(workload, sweep.intersections, workers=count) for count in (1, 2)]
    (one, alone), (two, together) = by_turns(settings.repeat, calls, time.perf_counter)
    confirm_equal("the digests of one worker and two", digest(alone), digest(together))
    rows = [
        ["Segments", "One worker", "Two workers", "Speed-up"],
        [f"{workload.size:,}", figure(one), figure(two), figure(one / two, "×")],
    ]
    return f"`short`, in seconds by the wall clock, start-up included:\n\n{markdown(rows)}"


def degenerate(settings: Settings) -> str:
    full = 10 * settings.size(10_000)
    rows = [["Input", f"{full // 10:,} segments", f"{full:,} segments", "Growth"]]
    for name, make, results in (
        ("copies of one segment", workloads.copies, lambda size: 1),
        ("through one point", workloads.star, lambda size: 1),
        ("end to end on one line", workloads.end_to_end, lambda size: size - 1),
        ("a status that drains from one end", workloads.draining, lambda size: 0),
    ):
        times = []
        for size in (full // 10, full):
            seconds, found = runs.find(make(size), settings.repeat)
            confirm_equal(f"{name}: results found and due", len(found), results(size))
            times.append(seconds)
        rows.append([name, *map(figure, times), figure(times[1] / times[0], "×")])
    return f"CPU seconds. Quadratic time would grow 100×.\n\n{markdown(rows)}"


def sphere(settings: Settings) -> str:
    short = workloads.short(settings.size(1_000_000))
    degrees = short._replace(vertices=(short.vertices / workloads.SIDE - 0.5) * [280, 120])
    calls = [runs.on_segments(degrees, sweep.intersections, sphere=on) for on in (False, True)]
    timings = by_turns(settings.repeat, calls)
    rows = [["Surface", "Results", "CPU seconds", "Against the plane"]]
    for name, (seconds, found) in zip(("plane", "sphere"), timings, strict=True):
        rows.append(
            [name, f"{len(found):,}", figure(seconds), figure(seconds / timings[0][0], "×")]
        )
    return f"`short` over 280° by 120°, {short.size:,} segments:\n\n{markdown(rows)}"


def start(settings: Settings) -> str:
    def seconds(*command: str | Path) -> float:
        run = partial(subprocess.run, command, check=True, capture_output=True)
        return best_of(5 * settings.repeat, run, time.perf_counter)[0]

    ours = seconds(Path(sysconfig.get_path("scripts"), "sweep"), "pair", *"00440440")
    floor = seconds(sys.executable, "-c", "import numpy")
    rows = [
        ["Command", "Seconds by the wall clock", "Ratio"],
        ['`python -c "import numpy"`', figure(floor), figure(1, "×")],
        ["`sweep pair 0 0 4 4 0 4 4 0`", figure(ours), figure(ours / floor, "×")],
    ]
    return markdown(rows)


def reading_and_writing(settings: Settings) -> str:
    size = settings.size(1_000_000)
    report = files.report(files.measure(size, settings.repeat))
    return f"`short`, {size:,} segments, in CPU seconds:\n\n{report}"


def queries(settings: Settings) -> str:
    world = workloads.world(settings.size(workloads.world().size))
    calls = {
        "`sweep.intersections`": runs.on_segments(world, sweep.intersections),
        "`sweep.split`": runs.on_segments(world, sweep.split),
        "`sweep.near`, within 0.001": runs.on_segments(world, sweep.near, within=0.001),
    }
    rows, times = [["Call", "Results", "CPU seconds", "Against `intersections`"]], []
    timings = by_turns(settings.repeat, list(calls.values()))
    for name, (seconds, result) in zip(calls, timings, strict=True):
        times.append(seconds)
        rows.append([name, f"{len(result):,}", figure(seconds), figure(seconds / times[0], "×")])
    try:
        seconds, outcome = in_fresh_process(shapely_node, world, cap=NODE_CAP_SECONDS)
        rows.append(["`shapely.node`", outcome, figure(seconds), figure(seconds / times[0], "×")])
    except subprocess.TimeoutExpired:
        rows.append(["`shapely.node`", f"stopped after {NODE_CAP_SECONDS} s", "–", "–"])
    return f"`world`, {world.size:,} segments:\n\n{markdown(rows)}"


def shapely_node(workload: workloads.Workload) -> tuple[float, str]:
    """CPU seconds, and a count of pieces that is not ours, since it merges doubled ones."""

    def node() -> str:
        paths = np.repeat(np.arange(len(workload.counts)), workload.counts)
        lines = shapely.multilinestrings(shapely.linestrings(workload.vertices, indices=paths))
        try:
            return f"{shapely.get_num_geometries(shapely.node(lines)):,}"
        except shapely.errors.GEOSException as error:
            return f"fails: {error!s:.70}"

    return best_of(1, node)
