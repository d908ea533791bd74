"""Whole commands, each in a process of its own, and the files that they read."""

import itertools
import json
import math
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
import pyarrow
import pyarrow.parquet
import shapely

from benchmarking.workloads import Workload

_ROW_GROUP = 1 << 20  # as GeoPandas writes them


class Run(NamedTuple):
    wall: float
    cpu: float
    peak: float  # megabytes, of the largest process
    messages: str

    @property
    def results(self) -> int:
        """The total in the summary of `sweep find`."""
        counts = self.messages.splitlines()[-1].partition(": ")[2].split(", ")
        return sum(int(count.split()[0].replace(",", "")) for count in counts)


def find(folder: Path, *arguments: str) -> Run:
    return python(folder, "-m", "sweep", "find", *arguments)


def python(folder: Path, *arguments: str, cap: float = math.inf) -> Run:
    """Each process's own record of its peak is read fifty times a second.

    A run that passes `cap` seconds is stopped, and its wall time is infinite.
    """
    line = [sys.executable, *arguments]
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
            if next(polls) % 10 == 0:
                with suppress(psutil.Error):
                    family = [command, *command.children(recursive=True)]
            time.sleep(0.02)
            if time.perf_counter() - start > cap:
                command.kill()
                command.wait()
                return Run(math.inf, sum(cpu.values()), peak, "")
        wall = time.perf_counter() - start
        messages.seek(0)
        said = messages.read()
    if command.returncode:
        raise SystemExit(f"{' '.join(line)} failed: {said}")
    return Run(wall, sum(cpu.values()), peak, said)


def _peak(process: psutil.Process) -> float:
    """In megabytes. Only Linux keeps the record; elsewhere this is the size now."""
    status = Path(f"/proc/{process.pid}/status")
    found = status.exists() and re.search(r"VmHWM:\s*(\d+) kB", status.read_text())
    return (int(found[1]) * 1024 if found else process.memory_info().rss) / 1e6


def save_geoparquet(workload: Workload, path: Path, degrees: bool = False) -> None:
    """One line for each path, with its number in the column `id`."""
    column = {"encoding": "WKB", "geometry_types": ["LineString"]}
    if not degrees:
        column["crs"] = None  # without this member, the file is in WGS 84
    geo = {"version": "1.1.0", "primary_column": "geometry", "columns": {"geometry": column}}
    fields = {"id": pyarrow.int64(), "geometry": pyarrow.binary()}
    schema = pyarrow.schema(fields, {"geo": json.dumps(geo)})
    offsets = np.append(0, np.cumsum(workload.counts))
    with pyarrow.parquet.ParquetWriter(path, schema) as writer:
        for start in range(0, len(workload.counts), _ROW_GROUP):
            own = offsets[start : start + _ROW_GROUP + 1]
            numbers = np.arange(len(own) - 1)
            vertices = workload.vertices[own[0] : own[-1]]
            lines = shapely.linestrings(vertices, indices=np.repeat(numbers, np.diff(own)))
            columns = [start + numbers, shapely.to_wkb(lines)]
            writer.write_table(pyarrow.table(columns, schema=schema))
