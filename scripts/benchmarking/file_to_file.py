"""The whole command: beside the spatial joins of SedonaDB and DuckDB, and beside itself."""

import math
import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import pyarrow.parquet

import sweep
from benchmarking import commands, workloads
from benchmarking.agreement import confirm_equal
from benchmarking.commands import Run
from benchmarking.figures import figure, markdown
from benchmarking.runs import Settings

_JOIN = """
    SELECT a.id AS a, b.id AS b, ST_Intersection(a.geometry, b.geometry) AS geometry
    FROM lines a JOIN lines b ON ST_Intersects(a.geometry, b.geometry) WHERE a.id < b.id
"""
_PEERS = {
    "SedonaDB": f"""
import sedonadb
database = sedonadb.connect()
database.read_parquet("in.parquet").to_view("lines")
database.sql({_JOIN!r}).to_parquet("SedonaDB.parquet")
""",
    "DuckDB": f"""
import duckdb, pathlib, duckdb_extension_spatial as spatial
duckdb.load_extension(str(next(pathlib.Path(spatial.__path__[0]).rglob("*.duckdb_extension"))))
duckdb.sql("CREATE VIEW lines AS FROM 'in.parquet'")
duckdb.sql({_JOIN!r}).write_parquet("DuckDB.parquet")
""",
}
_CAP_SECONDS = 30
_WKT = "LINESTRING (%r %r, %r %r)\n"
_FEATURE = (
    '{"type": "Feature", "properties": {"id": %d}, '
    '"geometry": {"type": "LineString", "coordinates": [[%r, %r], [%r, %r]]}}'
)


def databases(settings: Settings) -> str:
    return _race("`short`", workloads.short(settings.size(1_000_000)), settings.repeat)


def databases_on_world(settings: Settings) -> str:
    """A join intersects whole coastlines, which takes minutes. So the peers are stopped."""
    world = workloads.world(settings.size(workloads.world().size))
    return _race("`world`", world, settings.repeat)


def _race(name: str, workload: workloads.Workload, repeat: int) -> str:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        commands.save_geoparquet(workload, folder / "in.parquet")
        ours = partial(commands.find, folder, "in.parquet", "-o", "sweep.parquet")
        runners = {"sweep": ours, "sweep `--workers 1`": partial(ours, "--workers", "1")}
        peers = [peer for peer in _PEERS if find_spec(peer.lower())]
        for peer in peers:
            runners[peer] = partial(commands.python, folder, "-c", _PEERS[peer], cap=_CAP_SECONDS)
        best = _by_turns(runners, repeat)
        _confirm_pairs(folder, [peer for peer in peers if best[peer].wall < math.inf])
    heads = [name, "Wall seconds", "CPU seconds", "Peak MB", "Time over ours"]
    return f"From GeoParquet to GeoParquet:\n\n{markdown([heads, *_rows(best)])}"


def cores(settings: Settings) -> str:
    """Whether the processes that `sweep find` starts by itself pay, from where it starts them."""
    table = [["Segments", "`--workers 1`", "`--workers 2`", "With no option"]]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for size in map(settings.size, (200_000, 400_000)):
            commands.save_geoparquet(workloads.short(size), folder / "in.parquet")
            find = partial(commands.find, folder, "in.parquet", "-o", "out.parquet")
            runners = {count: partial(find, "--workers", count) for count in "12"} | {"": find}
            best = _by_turns(runners, settings.repeat)
            table.append([f"{size:,}", *(figure(run.wall) for run in best.values())])
    return f"`short`, from GeoParquet to GeoParquet, in wall seconds:\n\n{markdown(table)}"


def geojson(settings: Settings) -> str:
    rows = workloads.short(settings.size(1_000_000)).rows().tolist()
    features = ",\n".join(_FEATURE % (number, *row) for number, row in enumerate(rows))
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "in.wkt").write_text("".join(_WKT % tuple(row) for row in rows))
        collection = f'{{"type": "FeatureCollection", "features": [\n{features}\n]}}\n'
        (folder / "in.geojson").write_text(collection)
        runners = {
            name: partial(commands.find, folder, f"in.{name.lower()}", "-o", "out.parquet")
            for name in ("WKT", "GeoJSON")
        }
        best = _by_turns(runners, settings.repeat)
    confirm_equal("the numbers of results", *(run.results for run in best.values()))
    heads = ["From", "Wall seconds", "CPU seconds", "Peak MB", "Time over WKT's"]
    return f"`short`, {len(rows):,} segments, to GeoParquet:\n\n{markdown([heads, *_rows(best)])}"


def by_pair(settings: Settings) -> str:
    table = [["To", "Command", "Wall seconds", "CPU seconds", "Peak MB", "Time over `find`'s"]]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        world = workloads.world(settings.size(workloads.world().size))
        commands.save_geoparquet(world, folder / "in.parquet", degrees=True)
        for name, output in (("CSV", "out.csv"), ("GeoParquet", "out.parquet")):
            plain = partial(commands.find, folder, "in.parquet", "-o", output)
            runners = {"`find`": plain, "`find --by-pair`": partial(plain, "--by-pair")}
            table += [[name, *row] for row in _rows(_by_turns(runners, settings.repeat))]
    return f"`world`, in degrees, from GeoParquet:\n\n{markdown(table)}"


def _by_turns(runners: Mapping[str, Callable[[], Run]], repeat: int) -> dict[str, Run]:
    """A run that had to be stopped is not tried again."""
    best = {name: run() for name, run in runners.items()}
    for name, run in [*runners.items()] * (repeat - 1):
        if best[name].wall < math.inf:
            best[name] = min(best[name], run())
    return best


def _rows(runs: Mapping[str, Run]) -> list[list[str]]:
    first = next(iter(runs.values())).wall
    return [
        [name, figure(run.wall), figure(run.cpu), f"{run.peak:,.0f}", figure(run.wall / first, "×")]
        if run.wall < math.inf
        else [name, f"stopped after {_CAP_SECONDS}", "–", "–", "–"]
        for name, run in runs.items()
    ]


def _confirm_pairs(folder: Path, peers: list[str]) -> None:
    """A join gives one row for each two features that meet. The peers read floats as binary."""
    found = sweep.intersections(sweep.read(folder / "in.parquet"), numbers="binary")
    ours = {(a, b) for a, b in found.feature_pairs().tolist() if a < b}
    for peer in peers:
        table = pyarrow.parquet.read_table(folder / f"{peer}.parquet", columns=["a", "b"])
        theirs = set(zip(table["a"].to_pylist(), table["b"].to_pylist(), strict=True))
        confirm_equal(f"pairs that only one of sweep and {peer} finds", len(ours ^ theirs), 0)
