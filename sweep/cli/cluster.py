"""The options for more cores and machines."""

import warnings
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

import click

import sweep
from sweep.cli.options import together
from sweep.cli.steps import Options
from sweep.model.errors import require

options = together(
    click.option(
        "--workers", type=click.IntRange(1), metavar="COUNT", default=1, help="Processes to use."
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
)


@contextmanager
def start(given: Options) -> Iterator[int | Executor]:
    address = given["scheduler"]
    if address is None:
        yield given["workers"]
        return
    if given["workers"] != 1:
        raise click.UsageError("the cluster decides how many workers run; leave out --workers")
    distributed = require("distributed", "dask", "--scheduler")
    try:
        client = distributed.Client(address, timeout=5)
    except (OSError, ValueError) as error:
        raise sweep.WorkerError(f"no Dask scheduler answers at {address}: {error}") from error
    with client:
        if not client.nthreads():
            warnings.warn(f"{address} has no workers yet; waiting for one", stacklevel=1)
        yield client.get_executor()
