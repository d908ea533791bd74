"""The options for more cores, more machines and less memory."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

import sweep
from sweep.cli import steps
from sweep.cli.options import together
from sweep.cli.steps import Options
from sweep.cli.streams import sweeping
from sweep.model.errors import require, warn
from sweep.queries.query import Query
from sweep.reading.files import plan_for_workers
from sweep.reading.folders import is_folder
from sweep.reading.registry import READERS

if TYPE_CHECKING:
    from sweep.partition import Outcome

_LEAST_MEMORY = 300_000_000
# What a task may use on a cluster whose workers have no limit.
_USUAL_MEMORY = 2 * 10**9


def _size(_context: click.Context, _option: click.Parameter, text: str | None) -> int | None:
    if text is None:
        return None
    parse_bytes = require("dask.utils", "dask", "--memory").parse_bytes
    try:
        size: int = parse_bytes(text)
    except (ValueError, OverflowError):
        raise click.BadParameter(f'"{text}" is not a size, such as 2GB or 750MB') from None
    if size < _LEAST_MEMORY:
        raise click.BadParameter(f"a worker needs at least {_LEAST_MEMORY // 10**6}MB")
    return size


options = together(
    click.option(
        "--workers",
        type=click.IntRange(1),
        metavar="COUNT",
        help="Processes to use. By default, find uses the cores that a large input gains by.",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
)

memory = click.option(
    "--memory",
    metavar="SIZE",
    callback=_size,
    help="Keep each process within this, such as 2GB. Without --workers, use every core.",
)


def wants_partitions(given: Options) -> bool:
    """With --memory, or on a cluster whose workers can read the input and write the output."""
    whole = "--sphere" if given["sphere"] else "--by-pair" if given["by_pair"] else None
    if given["memory"] and whole:
        raise click.UsageError(f"{whole} needs the whole input in memory; leave out --memory")
    if not given["scheduler"] or given["memory"] or whole or not steps.writes_in_batches(given):
        return bool(given["memory"])
    format = given["input_format"]
    return all(
        is_folder(name, format)
        or (os.path.isfile(name) and format == "parquet")
        or (not format and name.lower().endswith(READERS["parquet"].suffixes))
        for name in (*given["files"], *given["against"])
    )


def find_in_partitions(given: Options, query: Query) -> "Outcome":
    """Read, sweep and write, on the cluster that is named or else on one of this machine."""
    for module in ("distributed", "dask.dataframe", *["cryptography"] * (not given["scheduler"])):
        require(module, "dask", "--memory" if given["memory"] else "--scheduler")
    from sweep.partition import Budget, find_partitioned
    from sweep.partition.cluster import Cluster, local_cluster, memory_for_a_task
    from sweep.partition.parts import Parts

    if click.get_current_context().get_parameter_source("limit") is ParameterSource.DEFAULT:
        query = replace(query, limit=None)
    with ExitStack() as stack:
        client = given["scheduler"] and stack.enter_context(connect(given))
        memory = given["memory"] or memory_for_a_task(client) or _USUAL_MEMORY
        budget = Budget.of(memory)
        options = steps.read_options(given, [given["files"], given["against"]])
        planned = plan_for_workers([*given["files"], *given["against"]], options, budget.vertices)
        inputs = list({partition.path for partition in planned})
        parts = None if given["count"] else Parts(steps.output_of(given), inputs)
        client = client or stack.enter_context(local_cluster(memory, given["workers"]))
        return find_partitioned(Cluster(client, sweeping), planned, query, parts, budget)


@contextmanager
def start(given: Options, by_default: int = 1) -> Iterator[int | Executor]:
    """The workers for a run in memory."""
    if given["scheduler"] is None:
        yield given["workers"] or by_default
    else:
        with connect(given) as client:
            yield client.get_executor()


@contextmanager
def connect(given: Options) -> Iterator[Any]:
    address = given["scheduler"]
    if given["workers"] not in (None, 1):
        raise click.UsageError("the cluster decides how many workers run; leave out --workers")
    distributed = require("distributed", "dask", "--scheduler")
    try:
        client = distributed.Client(address, timeout=5)
    except (OSError, ValueError) as error:
        raise sweep.WorkerError(f"no Dask scheduler answers at {address}: {error}") from error
    with client:
        if not client.nthreads():
            warn(f"{address} has no workers yet; waiting for one")
            client.wait_for_workers(1)
        yield client
