"""`sweep trace`."""

from typing import Any

import click

import sweep
from sweep.cli import options, reading, steps
from sweep.model.messages import counted
from sweep.writing.files import TRACE_FORMATS


@options.command("sweep trace lines.wkt", "sweep trace lines.wkt -o steps.html")
@options.files
@click.option(
    "-o", "--output", "target", type=options.FILE, metavar="FILE", help="FILE.html is a page."
)
@click.option(
    "--format",
    type=click.Choice(list(TRACE_FORMATS), case_sensitive=False),
    help="The output's format.",
)
@reading.options_of_one_layer
def trace(**given: Any) -> None:
    """Show the sweep of a small input, one event at a time."""
    (source,) = reading.read(given, given["files"])
    traced = sweep.trace(source, numbers=given["numbers"])
    sweep.write(traced, "-" if given["target"] is None else given["target"], format=given["format"])
    steps.sum_up(counted(len(traced), "step"), source)
