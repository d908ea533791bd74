"""`sweep view`."""

from typing import Any

import click

import sweep
from sweep.cli import options, steps


@options.command("sweep view", "sweep view roads.geojson --no-browser --port 8000")
@click.argument("files", nargs=-1, type=options.FILE, metavar="[FILE...]")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@options.plane
@steps.reading_one_layer
def view(**given: Any) -> None:
    """Open a canvas to explore and draw on."""
    (source,) = steps.read(given, given["files"])
    sweep.view(source, **steps.keywords(sweep.view, given, open_browser=not given["no_browser"]))
