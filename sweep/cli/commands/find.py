"""`sweep find`."""

from typing import Any

import click

import sweep
from sweep.cli import cluster, options, reading, steps, writing
from sweep.cli.progress import sweeping
from sweep.model.words import counted


@click.command()
@options.files
@options.meeting("Only these of crossing, touch, endpoint and overlap.")
@click.option("--count", is_flag=True, help="Print only how many there are of each kind.")
@writing.exact
@writing.options
@reading.options
@cluster.options
def find(**given: Any) -> None:
    """Report every intersection. A FILE of - is standard input."""
    if given["count"] and any(steps.pick(given, "output", "format", "keep", "exact").values()):
        raise click.UsageError("--count goes without -o, --format, --keep and --exact")
    source, against = reading.read(given, given["files"], given["against"])
    with cluster.start(given) as workers, sweeping() as progress:
        found = sweep.intersections(
            source,
            against,
            workers=workers,
            limit=given["limit"],
            progress=progress,
            **steps.meeting(given),
        )
    chosen = [name.lower() for name in given["kinds"]] or list(sweep.Kind)
    counts = {kind: count for kind, count in found.counts().items() if kind in chosen}
    if given["count"]:
        click.echo("\n".join(["kind,count", *(f"{kind},{n}" for kind, n in counts.items())]))
    else:
        writing.write(found, given)
    steps.sum_up(", ".join(counted(n, kind) for kind, n in counts.items()), source, against)
