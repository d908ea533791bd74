"""The options for input, and the step that reads it."""

import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import click

import sweep
from sweep.cli import writing
from sweep.cli.options import numbers, together
from sweep.cli.progress import waiting
from sweep.cli.steps import Options
from sweep.formats.readers import READERS
from sweep.formats.reading import read_each
from sweep.model.segments import concatenate

options = together(
    numbers,
    click.option(
        "--from",
        "input_format",
        type=click.Choice(list(READERS), case_sensitive=False),
        help="The input's format, where its suffix and content do not tell.",
    ),
    click.option(
        "--layer",
        metavar="NAME",
        multiple=True,
        help="The layer of a GIS file or DXF. Give it once, or once for each file.",
    ),
    click.option("--columns", metavar="NAMES", help="A table's coordinate columns, x first."),
    click.option("--encoding", metavar="NAME", help="The input's encoding, if it is not UTF-8."),
    click.option("--tolerance", type=float, help="How far flattened curves may stray."),
)


def read(given: Options, *sides: Sequence[str]) -> list[sweep.Segments | None]:
    """One input for each list of files, once it is clear that the output can be written."""
    files = [file for side in sides for file in side]
    if "output" in given:
        writing.check(given, files)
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
