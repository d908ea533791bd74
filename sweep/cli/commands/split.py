"""`sweep split`."""

from typing import Any

import click

import sweep
from sweep.cli import options, reading, steps, writing
from sweep.cli.progress import sweeping
from sweep.model.words import counted


@click.command()
@options.files
@click.option("--grid", type=float, help="The size of the cells that points are rounded to.")
@click.option("--merge", is_flag=True, help="Of pieces that coincide, keep only the first.")
@writing.options
@reading.options
def split(**given: Any) -> None:
    """Cut lines where they meet, leaving no crossing or touch."""
    (source,) = reading.read(given, given["files"])
    with sweeping() as progress:
        settings = steps.pick(given, "grid", "merge", "numbers", "limit")
        pieces = sweep.split(source, progress=progress, **settings)
    writing.write(pieces, given)
    outcome = f"{counted(len(pieces), 'piece')} on a grid of {pieces.grid}"
    outcome += f", doubled length {pieces.doubled_length:.12g}"
    if pieces.doubled_length and given["merge"]:
        outcome += " (merged away)"
    if pieces.collapsed:
        outcome += f", {counted(pieces.collapsed, 'line')} within one cell left out"
    steps.sum_up(outcome, source)
