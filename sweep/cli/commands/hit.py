"""`sweep hit`."""

from typing import Any

import click

import sweep
from sweep.cli import cluster, reading, steps, writing
from sweep.cli.progress import sweeping
from sweep.model.words import counted


@click.command()
@click.argument("walls")
@click.argument("paths")
@writing.exact
@writing.options
@reading.options
@cluster.options
def hit(**given: Any) -> None:
    """Give each path's first contact with a wall."""
    walls, paths = reading.read(given, [given["walls"]], [given["paths"]])
    assert paths is not None
    with cluster.start(given) as workers, sweeping() as progress:
        contacts = sweep.hit(
            walls,
            paths,
            workers=workers,
            progress=progress,
            **steps.pick(given, "numbers", "limit"),
        )
    writing.write(contacts, given)
    total = counted(int(paths.paths.max(initial=-1)) + 1, "path")
    steps.sum_up(f"{len(contacts):,} of {total} hit a wall", walls, paths)
