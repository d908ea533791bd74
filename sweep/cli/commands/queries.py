"""The commands that read their input, ask one question, and write its answer whole."""

from collections.abc import Callable
from functools import partial
from typing import Any

import click

import sweep
from sweep.cli import cluster, options, reading, steps, writing
from sweep.cli.progress import sweeping
from sweep.cli.steps import Options
from sweep.engine.strips import AvailableCores
from sweep.model.messages import counted
from sweep.writing.files import TRACE_FORMATS, WRITERS


def _ask(query: Callable[..., Any], given: Options, *names: str) -> Any:
    """The named options go to the query, with those that every query has."""
    with sweeping() as progress:
        return query(
            progress=progress, **steps.pick(given, "same", "numbers", "plane", "limit", *names)
        )


def _answer(result: Any, given: Options, hint: str = "") -> None:
    if not given.get("count"):
        writing.write(result, given)
    steps.sum_up(result._summary() + hint, result._scene.segments, decided=result._scene.decided)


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
    with cluster.start(given, AvailableCores.here()) as workers:
        found = _ask(
            partial(sweep.junctions, source, workers=workers), given, "dead_ends", "sphere"
        )
    if given["count"]:
        steps.print_counts("arms", found.counts())
    _answer(found, given)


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
    with cluster.start(given) as workers:
        contacts = _ask(partial(sweep.hit, walls, paths, workers=workers), given)
    _answer(contacts, given)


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
    _answer(_ask(partial(sweep.near, source, against=against), given, "within"), given)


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
    cut = partial(sweep.split, source, against=against)
    pieces = _ask(cut, given, "grid", "merge", "nodes", "snap", "keep_z")
    is_drawing = source is not None and any(each.sheet for each in source.sources)
    hint = "; this is a picture: for a drawing to cut, add --format svg-drawing or -o FILE.dxf"
    _answer(pieces, given, hint if is_drawing and format in ("svg", "html") else "")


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
