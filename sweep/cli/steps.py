"""The steps that the commands share: read, find workers, write, and sum up."""

import signal
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Any, TypeAlias

import click

import sweep
from sweep.cli.progress import waiting
from sweep.formats import check_target, read_each
from sweep.model.errors import require
from sweep.model.report import Report
from sweep.model.segments import concatenate

Options: TypeAlias = dict[str, Any]


def read(given: Options, *sides: Sequence[str]) -> list[sweep.Segments | None]:
    """One input for each list of files, once it is clear that the output can be written."""
    files = [file for side in sides for file in side]
    if "output" in given:
        check_target(given["output"], given["format"], files, **_contents(given))
    layers = given["layer"] or [None]
    if len(layers) not in (1, len(files)):
        raise click.UsageError(f"give --layer once, or once for each of the {len(files)} files")
    settings = {name: given[name] for name in ("columns", "encoding", "tolerance")}
    batches = [files] if len(layers) == 1 else [[file] for file in files]
    with _killed_by_ctrl_c(), waiting("reading"):
        parts = [
            part
            for batch, layer in zip(batches, layers, strict=True)
            if batch
            for part in read_each(
                batch, format=given["input_format"], layer=layer or None, **settings
            )
        ]
    return [concatenate([parts.pop(0) for _ in side]) if side else None for side in sides]


@contextmanager
def _killed_by_ctrl_c() -> Iterator[None]:
    """A parser may not heed signals for seconds, and reading leaves nothing to clean up."""
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@contextmanager
def workers(given: Options) -> Iterator[int | Executor]:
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


def write(result: Report, given: Options) -> None:
    # A bar would mix with results on the terminal.
    with waiting("writing", shown=given["output"] not in (None, "-")):
        sweep.write(result, given["output"] or "-", format=given["format"], **_contents(given))


def _contents(given: Options) -> Options:
    return {"keep": given["keep"], "exact": given.get("exact", False)}


def sum_up(outcome: str, *inputs: sweep.Segments | None) -> None:
    present = [segments for segments in inputs if segments is not None]
    notes = dict.fromkeys(note for segments in present for note in segments.notes)
    size = counted(sum(map(len, present)), "segment")
    click.echo("; ".join([f"{size}: {outcome}", *notes]), err=True)


def counted(count: int, noun: str) -> str:
    ending = "" if count == 1 else "es" if noun.endswith(("ch", "ss")) else "s"
    return f"{count:,} {noun}{ending}"
