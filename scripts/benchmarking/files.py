"""Times reading beside Shapely and NumPy, and writing beside finding.

Run by itself: python scripts/benchmarking/files.py [SEGMENTS]
"""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

import sweep

if not __package__:
    sys.path[0] = str(Path(__file__).resolve().parents[1])

from benchmarking.timing import best_of
from benchmarking.workloads import Floats, short


class Timing(NamedTuple):
    job: str
    seconds: float
    peer: str
    peer_seconds: float
    target: float  # the largest ratio that is good enough

    @property
    def ratio(self) -> float:
        return self.seconds / self.peer_seconds


def measure(size: int = 1_000_000, repeat: int = 1) -> list[Timing]:
    """CPU seconds on `short`, whose coordinates have 17 digits."""
    rows = short(size).rows()
    with tempfile.TemporaryDirectory() as folder:
        return [*_reading(rows, Path(folder), repeat), *_writing(rows, Path(folder), repeat)]


def report(timings: list[Timing]) -> str:
    """A Markdown table."""
    lines = ["| Job | Seconds | Beside | Seconds | Ratio | Target |", "|---|--:|---|--:|--:|--:|"]
    lines += [
        f"| {each.job} | {each.seconds:.2f} | {each.peer} | {each.peer_seconds:.2f} "
        f"| {each.ratio:.2f} | at most {each.target:g} |"
        for each in timings
    ]
    return "\n".join(lines)


def _reading(rows: Floats, folder: Path, repeat: int) -> Iterator[Timing]:
    wkt, csv = folder / "in.wkt", folder / "in.csv"
    wkt.write_text("LINESTRING (%r %r, %r %r)\n" * len(rows) % tuple(rows.ravel().tolist()))
    csv.write_text("x1,y1,x2,y2\n" + "%r,%r,%r,%r\n" * len(rows) % tuple(rows.ravel().tolist()))
    for path, peer, load in (
        (wkt, "`shapely.from_wkt`", lambda: shapely.from_wkt(wkt.read_text().splitlines())),
        (csv, "`numpy.loadtxt`", lambda: np.loadtxt(csv, delimiter=",", skiprows=1)),
    ):
        peer_seconds = best_of(repeat, load)[0]
        seconds, segments = best_of(repeat, partial(sweep.read, path))
        if not np.array_equal(segments.coordinates, rows):
            raise SystemExit(f"{path.name} was misread")
        yield Timing(f"read {path.suffix}", seconds, peer, peer_seconds, 2)


def _writing(rows: Floats, folder: Path, repeat: int) -> Iterator[Timing]:
    finding, found = best_of(repeat, lambda: sweep.intersections(rows))
    for suffix in (".csv", ".jsonl", ".wkt", ".geojson", ".gpkg"):
        path = folder / f"out{suffix}"
        seconds = best_of(repeat, partial(sweep.write, found, path))[0]
        path.unlink()
        yield Timing(f"write {suffix}", seconds, f"finding those {len(found):,}", finding, 1)


if __name__ == "__main__":
    print(report(measure(*map(int, sys.argv[1:2]))))
