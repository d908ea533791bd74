"""Shapely's, geoindex-rs's, fast-crossing's and CGAL's runs on a workload."""

import os
import subprocess
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from benchmarking.workloads import Floats, Ints, Workload

Point = tuple[float, float]

# These have no wheels for some Pythons, so the tests do without them.
HAS_GEOINDEX = find_spec("geoindex_rs") is not None
GEOINDEX_VERSION = version("geoindex-rs") if HAS_GEOINDEX else "skipped"
HAS_FAST_CROSSING = find_spec("fast_crossing") is not None
FAST_CROSSING_VERSION = version("fast-crossing") if HAS_FAST_CROSSING else "skipped"


def following(workload: Workload) -> Ints:
    """The segment joined to the head of each, or -1."""
    rows, stops = workload.rows(), np.cumsum(workload.counts - 1)
    first, last = stops - (workload.counts - 1), stops - 1
    successors = np.arange(1, len(rows) + 1)
    successors[last] = np.where((rows[first, :2] == rows[last, 2:]).all(axis=1), first, -1)
    return successors


def not_consecutive(i: Ints, j: Ints, successors: Ints) -> Any:
    return (successors[i] != j) & (successors[j] != i)


def shapely_pairs(rows: Floats, successors: Ints) -> tuple[Any, Ints, Ints]:
    """The lines, and the pairs i < j that meet. All consecutive pairs are taken for joints."""
    lines = shapely.linestrings(rows.reshape(-1, 2, 2))
    i, j = shapely.STRtree(lines).query(lines, predicate="intersects")
    i, j = i[i < j], j[i < j]
    kept = not_consecutive(i, j, successors)
    return lines, i[kept], j[kept]


def shapely_points(rows: Floats, successors: Ints) -> Any:
    lines, i, j = shapely_pairs(rows, successors)
    return shapely.intersection(lines[i], lines[j])


def geoindex(rows: Floats, successors: Ints) -> tuple[Ints, Floats]:
    """The pairs i < j whose boxes meet and whose t and u, in floats, lie in [0, 1]; and points."""
    from geoindex_rs import rtree

    x1, y1, x2, y2 = rows.T
    builder = rtree.RTreeBuilder(len(rows))
    builder.add(np.minimum(x1, x2), np.minimum(y1, y2), np.maximum(x1, x2), np.maximum(y1, y2))
    tree = builder.finish()
    i, j = map(np.asarray, rtree.tree_join(tree, tree).columns)
    once = np.flatnonzero(i < j)
    pairs, points = [], []
    for part in np.array_split(once, len(once) // 2_000_000 + 1):  # `hatch` would take gigabytes
        a, b = i[part], j[part]
        (x1, y1, x2, y2), (x3, y3, x4, y4) = rows.take(a, axis=0).T, rows.take(b, axis=0).T
        rx, ry, sx, sy, qx, qy = x2 - x1, y2 - y1, x4 - x3, y4 - y3, x3 - x1, y3 - y1
        with np.errstate(all="ignore"):
            cross = rx * sy - ry * sx
            t, u = (qx * sy - qy * sx) / cross, (qx * ry - qy * rx) / cross
        inside = (t >= 0) & (t <= 1) & (u >= 0) & (u <= 1)
        met = np.flatnonzero(inside & not_consecutive(a, b, successors))
        pairs.append(np.column_stack([a[met], b[met]]))
        points.append(np.column_stack([x1[met] + t[met] * rx[met], y1[met] + t[met] * ry[met]]))
    return np.concatenate(pairs), np.concatenate(points)


def fast_crossing(lines: list[Floats]) -> list[Any]:
    """One result for each pair that its floats find to meet."""
    from fast_crossing import FastCrossing

    index = FastCrossing()
    for line in lines:
        index.add_polyline(line)
    index.finish()
    return index.intersections()


def fast_crossing_pairs(results: list[Any], workload: Workload) -> Ints:
    """Its pairs, as rows of segment numbers i < j."""
    labels = np.array([result[2:] for result in results], np.int64).reshape(-1, 2, 2)
    starts = np.cumsum(workload.counts - 1) - (workload.counts - 1)
    return np.sort(starts[labels[..., 0]] + labels[..., 1], axis=1)


def build_cgal(folder: Path) -> Path | None:
    """The compiled driver, or None after a message that says why not."""
    source, driver = Path(__file__).with_name("cgal_driver.cpp"), folder / "cgal_driver"
    compiler = os.environ.get("CXX", "c++")
    command = [compiler, "-std=c++17", "-O2", "-DNDEBUG", source, "-o", driver, "-lmpfr", "-lgmp"]
    try:
        subprocess.run(command, check=True, capture_output=True, text=True)
    except FileNotFoundError:
        cause = f"there is no {compiler}"
    except subprocess.CalledProcessError as error:
        cause = next((line for line in error.stderr.splitlines() if "error" in line), "no build")
    else:
        return driver
    print(f"CGAL is skipped ({cause}); on Debian, install g++ and libcgal-dev", file=sys.stderr)
    return None


def cgal_version(driver: Path) -> str:
    return subprocess.check_output([driver], text=True).strip()


def run_cgal(driver: Path, rows: Floats, repeat: int) -> tuple[float, set[Point]]:
    """The best CPU seconds, and the points, correctly rounded."""
    path = driver.with_name("rows")
    rows.tofile(path)
    seconds, *words = subprocess.check_output([driver, path, str(repeat)], text=True).split()
    values = [int(top) / int(bottom or 1) for top, _, bottom in (w.partition("/") for w in words)]
    return float(seconds), set(zip(values[::2], values[1::2], strict=True))
