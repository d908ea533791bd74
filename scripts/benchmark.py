"""Time the installed sweep beside its peers, and print Markdown.

Answers are confirmed to agree before they are reported; if they do not, the exit status is 1.
It needs the extra `benchmark`, and for CGAL a C++ compiler and Debian's libcgal-dev.
"""

import argparse
import os
import platform
import re
import sys
import tempfile
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path

import shapely
from benchmarking import (
    chart,
    file_to_file,
    growth,
    interfaces,
    memory,
    narrow,
    peers,
    polygons,
    race,
    sections,
)
from benchmarking.agreement import Disagreement
from benchmarking.runs import Settings
from benchmarking.workloads import WORKLOADS

import sweep.core

SECTIONS: dict[str, Callable[[Settings], str]] = {
    "interfaces": interfaces.interfaces,
    "scaling": sections.scaling,
    "workers": sections.workers,
    "degenerate": sections.degenerate,
    "cliffs": growth.cliffs,
    "start": sections.start,
    "queries": sections.queries,
    "narrow": narrow.narrow,
    "index": narrow.index,
    "polygons": polygons.polygons,
    "sphere": sections.sphere,
    "files": sections.reading_and_writing,
    "databases": file_to_file.databases,
    "databases-on-world": file_to_file.databases_on_world,
    "cores": file_to_file.cores,
    "geojson": file_to_file.geojson,
    "by-pair": file_to_file.by_pair,
    "streaming": memory.streaming,
    "ten-million": sections.ten_million,
    "partitioned": memory.ten_million,
    "fifty-million": memory.fifty_million,
}
LONG = ["ten-million", "partitioned", "fifty-million"]
NAMES = ["peers", *WORKLOADS, *SECTIONS]
USUAL = ["peers", *(name for name in SECTIONS if name not in LONG)]


def main(arguments: Sequence[str] | None = None) -> int:
    options = _options(arguments)
    settings = Settings(options.repeat, options.scale)
    print(_machine(settings), flush=True)
    try:
        if options.workloads:
            _race(options.workloads, settings, options.chart)
        for name, section in SECTIONS.items():
            if name in options.names:
                title = name.replace("-", " ").capitalize()
                print(f"\n## {title}\n\n{section(settings)}", flush=True)
    except Disagreement as error:
        print(f"error: the answers differ: {error}", file=sys.stderr)
        return 1
    return 0


def _options(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        default=USUAL,
        help=f"what to run, of: {', '.join(NAMES)}. `peers` is all seven workloads"
        f" (default: everything but {', '.join(LONG)})",
    )
    parser.add_argument("--repeat", type=int, default=3, help="keep the best of so many runs")
    parser.add_argument("--scale", type=float, default=1, help="multiply every size, as by 0.01")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg", help="draw the workloads' times")
    options = parser.parse_args(arguments)
    options.workloads = [name for name in WORKLOADS if {name, "peers"} & {*options.names}]
    if unknown := [name for name in options.names if name not in NAMES]:
        parser.error(f"{unknown[0]!r} is not one of {', '.join(NAMES)}")
    if not (options.repeat > 0 and options.scale > 0):
        parser.error("--repeat and --scale must be above zero")
    if options.chart and not (options.workloads and options.chart.parent.is_dir()):
        parser.error("--chart needs `peers` or a workload to draw, and a folder that exists")
    return options


def _machine(settings: Settings) -> str:
    details = Path("/proc/cpuinfo")
    model = details.exists() and re.search(r"model name\s*: (.*)", details.read_text())
    build = "compiled" if sweep.core.COMPILED else "interpreted, as no compiled build is installed"
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, {platform.system()}."
        f" Python {platform.python_version()}, sweep {version('segment-sweep')} ({build}),"
        f" NumPy {version('numpy')}, Shapely {shapely.__version__}"
        f" (GEOS {shapely.geos_version_string}), geoindex-rs {peers.GEOINDEX_VERSION},"
        f" fast-crossing {peers.FAST_CROSSING_VERSION}."
        f" Repeats: {settings.repeat}."
    )


def _race(names: Sequence[str], settings: Settings, chart_file: Path | None) -> None:
    heats = {}
    with tempfile.TemporaryDirectory() as folder:
        driver = peers.build_cgal(Path(folder))
        for name in names:
            print(f"timing {name}", file=sys.stderr)
            heats[name] = race.run(name, settings, driver)
        agreed = f" and the points with CGAL {peers.cgal_version(driver)}'s" if driver else ""
    print(f"\n## Peers\n\n{race.tables(heats)}\n\nThe pairs agree with Shapely's{agreed}.")
    if chart_file:
        chart.draw(heats, chart_file)


if __name__ == "__main__":
    sys.exit(main())
