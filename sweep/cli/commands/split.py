"""`sweep split`."""

from typing import Any

import click

import sweep
from sweep.cli import options, reading, steps, writing
from sweep.cli.progress import sweeping
from sweep.queries.split.pieces import summary_of
from sweep.writing.files import WRITERS

_SETTINGS = "same", "grid", "merge", "nodes", "snap", "keep_z", "numbers", "plane", "limit"
_HINT = "this is a picture; for a drawing to cut, add --format svg-drawing or write -o FILE.dxf"


@options.command(
    "sweep split roads.osm.pbf --where highway --nodes -o network.gpkg",
    "sweep split part.svg --merge -o cut.dxf",
)
@options.files
@options.against("Cut the lines only where they meet these, which are not written.")
@options.same
@options.plane
@click.option("--grid", metavar="SIZE", help="Round every point to cells of this size.")
@click.option("--merge", is_flag=True, help="Of pieces that coincide, keep only the first.")
@click.option("--nodes", is_flag=True, help="Add from_node, to_node and length, for routing.")
@click.option(
    "--snap",
    metavar="D",
    help="Cut off tails up to D long, and close gaps up to D, such as 0.5 or 2m.",
)
@click.option("--keep-z/--drop-z", default=True, help="Z and M are kept by default.")
@writing.options
@reading.options
def split(**given: Any) -> None:
    """Cut lines where they meet, leaving no crossing or touch."""
    format = writing.check(given, [*given["files"], *given["against"]])
    if given["nodes"]:
        given["format"] = format = format or "csv"
        if "keep" not in WRITERS[format].options:
            raise sweep.InputError(
                f"{format} output has no place for --nodes; use --format csv, geojson or gpkg"
            )
    source, against = reading.read(given, given["files"], given["against"])
    with sweeping() as progress:
        settings = steps.pick(given, *_SETTINGS)
        pieces = sweep.split(source, against=against, progress=progress, **settings)
    writing.write(pieces, given)
    outcome = summary_of(pieces)
    if format in ("svg", "html") and source and any(s.sheet for s in source.sources):
        outcome += f"; {_HINT}"
    steps.sum_up(outcome, source, against, decided=pieces._scene.decided)
