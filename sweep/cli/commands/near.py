"""`sweep near`."""

from typing import Any

import click

import sweep
from sweep.cli import options, reading, steps, writing
from sweep.cli.progress import sweeping
from sweep.queries.near import summary_of


@options.command(
    "sweep near roads.gpkg --within 2m", "sweep near plan.dxf --within 0.1 -o gaps.html"
)
@options.files
@click.option("--within", metavar="D", required=True, help="The largest gap, such as 0.5 or 2m.")
@options.against("A second layer: list the ends in FILE that almost meet one of its lines.")
@options.same
@options.plane
@writing.exact
@writing.options
@reading.options
def near(**given: Any) -> None:
    """List loose ends that almost meet a line."""
    source, against = reading.read(given, given["files"], given["against"])
    settings = steps.pick(given, "within", "same", "numbers", "plane", "limit")
    with sweeping() as progress:
        misses = sweep.near(source, against=against, progress=progress, **settings)
    writing.write(misses, given)
    steps.sum_up(summary_of(misses), source, against, decided=misses._scene.decided)
