"""The memory that `sweep find` takes, streaming and partitioned. Each run is the whole command."""

import hashlib
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.parquet

from benchmarking.agreement import Disagreement
from benchmarking.commands import Run, find, save_geoparquet
from benchmarking.figures import figure, markdown
from benchmarking.runs import Settings
from benchmarking.workloads import SIDE, dense, short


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
            run = find(folder, "in.csv", *arguments)
            table.append([title, f"{run.results:,}", figure(run.wall), f"{run.peak:,.0f}"])
    return markdown(table)


def ten_million(settings: Settings) -> str:
    """In memory on one core, and partitioned, which must give the same rows."""
    ways = {
        "in memory, one core": ["-o", "whole.parquet"],
        "`--memory 1GB`": ["--memory", "1GB", "-o", "parts.parquet"],
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        save_geoparquet(short(settings.size(10_000_000)), folder / "in.parquet")
        rounds = [
            [find(folder, "in.parquet", *way) for way in ways.values()]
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
        f"Partitioned, it takes {figure(parted.wall / whole.wall, '×')} the wall time."
    )


def fifty_million(settings: Settings) -> str:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        save_geoparquet(short(settings.size(50_000_000)), folder / "in.parquet")
        run = find(folder, "in.parquet", "--memory", "1GB", "-o", "parts.parquet")
        parts = map(pyarrow.parquet.read_metadata, (folder / "parts.parquet").iterdir())
        if sum(part.num_rows for part in parts) != run.results:
            raise Disagreement("the parts do not hold as many rows as the summary counts")
    return _table({"`--memory 1GB`": run})


def _table(runs: dict[str, Run]) -> str:
    rows = [
        [title, f"{run.results:,}", figure(run.wall), figure(run.cpu), f"{run.peak:,.0f}"]
        for title, run in runs.items()
    ]
    heads = ["`short`", "Results", "Wall seconds", "CPU seconds", "Largest process, MB"]
    return markdown([heads, *rows])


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
