"""`sweep junctions`."""

from typing import Any

import click

import sweep
from sweep.cli import cluster, options, reading, steps, streams, writing
from sweep.cli.progress import sweeping
from sweep.engine.cores import AvailableCores
from sweep.queries.junctions import summary_of


@options.command(
    "sweep junctions streets.osm.pbf --where highway --count",
    "sweep junctions maze.txt --corridors --dead-ends -o forks.svg",
)
@options.files
@click.option("--dead-ends", is_flag=True, help="Add the points with only one arm.")
@click.option("--count", is_flag=True, help="Print only how many have each number of arms.")
@options.same
@options.sphere
@options.plane
@writing.exact
@writing.options
@reading.options_of_one_layer
@cluster.options
def junctions(**given: Any) -> None:
    """List the points where three or more ways meet."""
    steps.refuse_output_with_count(given)
    (source,) = reading.read(given, given["files"])
    query = steps.pick(given, "dead_ends", "same", "numbers", "sphere", "plane", "limit")
    with cluster.start(given, AvailableCores.here()) as workers, sweeping() as progress:
        found = sweep.junctions(source, workers=workers, progress=progress, **query)
    if given["count"]:
        streams.answer("\n".join(["arms,count", *(f"{a},{n}" for a, n in found.counts().items())]))
    else:
        writing.write(found, given)
    steps.sum_up(summary_of(found), source, decided=found._scene.decided)
