"""The memory that `sweep find` takes, streaming and in parts. Each run is the whole command."""

import hashlib
import itertools
import json
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
import pyarrow
import pyarrow.parquet
import shapely

from benchmarking.agreement import Disagreement
from benchmarking.figures import figure
from benchmarking.runs import Settings
from benchmarking.workloads import SIDE, Floats, dense, short
from sweep.testing.tables import markdown

_ROW_GROUP = 1 << 20  # as GeoPandas writes them


class Run(NamedTuple):
    wall: float
    cpu: float
    peak: float  # megabytes, of the largest process
    results: str


def streaming(settings: Settings) -> str:
    rows = dense(settings.size(6_000)).rows()
    overlap = np.vstack([[(-1, -1, SIDE + 1, -1)] * 2, rows])
    table = [["`dense`", "Results", "Wall seconds", "Peak MB"]]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for title, segments, arguments in (
            ("`--count`", rows, ["--count"]),
            ("to CSV", rows, ["-o", "found.csv"]),
            ("to CSV, behind an overlap as wide as the map", overlap, ["-o", "found.csv"]),
            ("to Parquet", rows, ["-o", "found.parquet"]),
        ):
            np.savetxt(folder / "in.csv", segments, "%.17g", ",")
            run = _find(folder, "in.csv", *arguments)
            table.append([title, run.results, figure(run.wall), f"{run.peak:,.0f}"])
    return markdown(table)


def ten_million(settings: Settings) -> str:
    """In memory on one core, and in parts, which must give the same rows."""
    ways = {
        "in memory, one core": ["-o", "whole.parquet"],
        "`--memory 1GB`": ["--memory", "1GB", "-o", "parts.parquet"],
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _save(short(settings.size(10_000_000)).rows(), folder / "in.parquet")
        rounds = [
            [_find(folder, "in.parquet", *way) for way in ways.values()]
            for _ in range(settings.repeat)
        ]
        parts = sorted((folder / "parts.parquet").iterdir())
        if _digests([folder / "whole.parquet"]) != _digests(parts):
            raise Disagreement("the parts do not hold the rows of the run in memory")
    whole, parted = (
        min(runs)._replace(peak=max(run.peak for run in runs)) for runs in zip(*rounds, strict=True)
    )
    return (
        f"{_table(dict(zip(ways, (whole, parted), strict=True)))}\n\n"
        f"In parts it takes {figure(parted.wall / whole.wall, '×')} the wall time."
    )


def fifty_million(settings: Settings) -> str:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _save(short(settings.size(50_000_000)).rows(), folder / "in.parquet")
        run = _find(folder, "in.parquet", "--memory", "1GB", "-o", "parts.parquet")
        parts = map(pyarrow.parquet.read_metadata, (folder / "parts.parquet").iterdir())
        if f"{sum(part.num_rows for part in parts):,}" != run.results:
            raise Disagreement("the parts do not hold as many rows as the summary counts")
    return _table({"`--memory 1GB`": run})


def _table(runs: dict[str, Run]) -> str:
    rows = [
        [title, run.results, figure(run.wall), figure(run.cpu), f"{run.peak:,.0f}"]
        for title, run in runs.items()
    ]
    heads = ["`short`", "Results", "Wall seconds", "CPU seconds", "Largest process, MB"]
    return markdown([heads, *rows])


def _find(folder: Path, *arguments: str) -> Run:
    """Each process's own record of its peak is read twenty times a second."""
    line = [sys.executable, "-m", "sweep", "find", *arguments]
    start, peak, cpu = time.perf_counter(), 0.0, {}
    with tempfile.TemporaryFile("w+") as messages:
        command = psutil.Popen(line, cwd=folder, stdout=subprocess.DEVNULL, stderr=messages)
        family, polls = [command], itertools.count()
        while command.poll() is None:
            for process in family:
                with suppress(psutil.Error, OSError):
                    peak = max(peak, _peak(process))
                    cpu[process.pid] = sum(process.cpu_times()[:2])
            # Looking for new processes is slow, and would take time from those being measured.
            if next(polls) % 20 == 0:
                with suppress(psutil.Error):
                    family = [command, *command.children(recursive=True)]
            time.sleep(0.05)
        wall = time.perf_counter() - start
        messages.seek(0)
        said = messages.read()
    if command.returncode:
        raise SystemExit(f"{' '.join(line)} failed: {said}")
    counts = said.splitlines()[-1].partition(": ")[2].split(", ")
    results = sum(int(count.split()[0].replace(",", "")) for count in counts)
    return Run(wall, sum(cpu.values()), peak, f"{results:,}")


def _peak(process: psutil.Process) -> float:
    """In megabytes. Only Linux keeps the record; elsewhere this is the size now."""
    status = Path(f"/proc/{process.pid}/status")
    found = status.exists() and re.search(r"VmHWM:\s*(\d+) kB", status.read_text())
    return (int(found[1]) * 1024 if found else process.memory_info().rss) / 1e6


def _save(rows: Floats, path: Path) -> None:
    column = {"encoding": "WKB", "geometry_types": ["LineString"], "crs": None}
    geo = {"version": "1.1.0", "primary_column": "geometry", "columns": {"geometry": column}}
    schema = pyarrow.schema({"geometry": pyarrow.binary()}, {"geo": json.dumps(geo)})
    with pyarrow.parquet.ParquetWriter(path, schema) as writer:
        for start in range(0, len(rows), _ROW_GROUP):
            lines = shapely.linestrings(rows[start : start + _ROW_GROUP].reshape(-1, 2, 2))
            writer.write_table(pyarrow.table([shapely.to_wkb(lines)], schema=schema))


def _digests(files: list[Path]) -> dict[str, bytes]:
    """Of each column, however it is cut into files and batches."""
    digests = defaultdict(hashlib.sha256)
    for file in files:
        for batch in pyarrow.parquet.ParquetFile(file).iter_batches():
            for name, column in zip(batch.column_names, batch.columns, strict=True):
                values = column.to_numpy(zero_copy_only=False)
                if values.dtype == object:
                    values = np.fromiter(map(hash, values), np.int64, len(values))
                digests[name].update(values.tobytes())
    return {name: digest.digest() for name, digest in digests.items()}
