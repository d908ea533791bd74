"""How fast a million lines come in from a frame, from Arrow and from GeoParquet.

Run it in the folder scripts: python -m benchmarking.maps
"""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import geopandas
import numpy as np
import pyarrow
import shapely

import sweep
from sweep.reading.objects import as_segments


def best_cpu_seconds(job: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def main(count: int = 1_000_000) -> None:
    draw = np.random.default_rng(0).random
    lines = shapely.linestrings(draw((count, 1, 2)) * 100 + draw((count, 3, 2)) / 100)
    frame = geopandas.GeoDataFrame({"id": np.arange(count)}, geometry=lines, crs=3857)
    mixed = frame.copy()
    mixed.loc[0, "geometry"] = shapely.Point(0, 0)
    jobs = {
        "GeoDataFrame of lines": partial(as_segments, frame),
        "GeoDataFrame of mixed types": partial(as_segments, mixed),
    }
    with tempfile.TemporaryDirectory() as folder:
        for encoding in ("WKB", "geoarrow"):
            table = pyarrow.table(frame.to_arrow(geometry_encoding=encoding))
            file = Path(folder, f"{encoding}.parquet")
            frame.to_parquet(file, geometry_encoding=encoding)
            jobs[f"Arrow table, {encoding}"] = partial(as_segments, table)
            jobs[f"GeoParquet, {encoding}"] = partial(sweep.read, file)
        print(f"| {count:,} lines of 3 vertices | CPU seconds |\n|---|--:|")
        for name, job in jobs.items():
            print(f"| {name} | {best_cpu_seconds(job):.2f} |")


if __name__ == "__main__":
    main()
