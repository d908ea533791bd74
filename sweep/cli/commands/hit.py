"""`sweep hit`."""

from typing import Any

import click

import sweep
from sweep.cli import cluster, options, reading, steps, writing
from sweep.cli.progress import sweeping
from sweep.queries.hit import summary_of


@options.command("sweep hit maze.txt route.wkt", "sweep hit coast.gpkg tracks.csv --keep time")
@click.argument("wall_file", type=options.FILE, metavar="WALLS")
@click.argument("paths", type=options.FILE)
@options.same
@options.plane
@writing.exact
@writing.options
@reading.options
@cluster.options
def hit(**given: Any) -> None:
    """Give each path's first contact with a wall."""
    walls, paths = reading.read(given, [given["wall_file"]], [given["paths"]])
    with cluster.start(given) as workers, sweeping() as progress:
        contacts = sweep.hit(
            walls,
            paths,
            workers=workers,
            progress=progress,
            **steps.pick(given, "same", "numbers", "plane", "limit"),
        )
    writing.write(contacts, given)
    steps.sum_up(summary_of(contacts), walls, paths, decided=contacts._scene.decided)
