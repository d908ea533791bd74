"""`sweep check`."""

import sys
from typing import Any

import click

import sweep
from sweep.cli import options, reading, steps
from sweep.cli.progress import sweeping

FOUND_A_FAULT = 1


@click.command()
@options.files
@options.meeting("Forbid these instead, of crossing, touch, endpoint, overlap and self.")
@reading.options
def check(**given: Any) -> None:
    """Stop at the first fault, name it, and exit 1.

    A fault is a crossing, a touch, an overlap, or a path that meets itself.
    """
    source, against = reading.read(given, given["files"], given["against"])
    with sweeping() as progress:
        fault = sweep.check(source, against, progress=progress, **steps.meeting(given))
    steps.sum_up("not clean" if fault else "clean", source, against)
    if fault:
        click.echo(str(fault))
        sys.exit(FOUND_A_FAULT)
