"""`sweep near`."""

from typing import Any

import click

import sweep
from sweep.cli import options, reading, steps, writing
from sweep.cli.progress import sweeping
from sweep.model.words import counted


@click.command()
@options.files
@click.option("--within", type=float, required=True, help="The largest gap, in the file's units.")
@writing.exact
@writing.options
@reading.options
def near(**given: Any) -> None:
    """List loose ends that almost meet a line."""
    (source,) = reading.read(given, given["files"])
    with sweeping() as progress:
        misses = sweep.near(
            source, progress=progress, **steps.pick(given, "within", "numbers", "limit")
        )
    writing.write(misses, given)
    steps.sum_up(f"{counted(len(misses), 'near miss')} within {given['within']}", source)
