"""Timed runs of `sweep`, from coordinates in memory to a finished result."""

from collections.abc import Callable
from typing import Any, NamedTuple

import sweep
import sweep.core
from benchmarking.agreement import digest
from benchmarking.timing import best_of, megabytes
from benchmarking.workloads import Workload


class Settings(NamedTuple):
    repeat: int
    scale: float  # of every input's size

    def size(self, full: int) -> int:
        return max(round(full * self.scale), 4)


class Footprint(NamedTuple):
    seconds: float
    results: int
    peak: float  # megabytes, of the whole process
    extra: float  # the part of that which the run added


def on_segments(workload: Workload, query: Callable[..., Any], **options: Any) -> Callable[[], Any]:
    """The call to time. It builds the Segments, from the arrays that a user would hold."""
    if workload.loose:
        rows = workload.rows()
        return lambda: query(rows, **options)
    lines = workload.lines()
    return lambda: query(sweep.Segments.from_lines(lines), **options)


def find(workload: Workload, repeat: int, **options: Any) -> tuple[float, "sweep.Intersections"]:
    return best_of(repeat, on_segments(workload, sweep.intersections, **options))


def find_interpreted(workload: Workload) -> tuple[float, str]:
    assert not sweep.core.COMPILED
    seconds, found = find(workload, 1)
    return seconds, digest(found)


def footprint(workload: Workload) -> Footprint:
    """For a fresh process, whose peak is then this run's."""
    run = on_segments(workload, sweep.intersections)
    before = megabytes("VmRSS")
    seconds, found = best_of(1, run)
    peak = megabytes("VmHWM")
    return Footprint(seconds, len(found), peak, peak - before)
