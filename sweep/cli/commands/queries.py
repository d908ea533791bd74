"""The commands that read their input, ask one question, and write its answer whole."""

import sys
from collections.abc import Callable
from contextlib import nullcontext, suppress
from typing import Any, cast

import click
from click.core import ParameterSource

import sweep
from sweep.cli import cluster, options, steps, streams
from sweep.cli.commands.find import meeting
from sweep.cli.steps import Options
from sweep.engine.strips import AvailableCores
from sweep.model.messages import counted
from sweep.writing.files import TRACE_FORMATS, WRITERS

FOUND_A_FAULT = 1


def _ask(function: Callable[..., Any], given: Options, cores: int = 1, **others: Any) -> Any:
    """Read the files, and call a public function with them and with the options.

    It runs on `cores` unless --workers is given.
    """
    first, second = steps.read(given, given["files"], given.get("against", ()))
    start = cluster.start(given, cores) if "workers" in given else nullcontext(1)
    with start as workers, streams.sweeping() as bar:
        # The two layers of `hit` are its walls and its paths.
        others |= {"source": first, "against": second, "walls": first, "paths": second}
        return function(**steps.keywords(function, given, workers=workers, progress=bar, **others))


def _answer(result: Any, given: Options, hint: str = "") -> None:
    if given.get("count"):
        steps.print_counts("arms", result.counts())
    else:
        steps.write(result, given)
    steps.sum_up(result._summary() + hint, result._scene.segments, result._scene.decided)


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
@steps.exact
@steps.writing
@steps.reading_one_layer
@cluster.options
def junctions(**given: Any) -> None:
    """List the points where three or more ways meet."""
    if given["count"]:
        steps.refuse_output(given, "do not go with --count")
    _answer(_ask(sweep.junctions, given, AvailableCores.here()), given)


@options.command(
    "sweep check roads.osm.pbf --where highway --near 2m",
    "sweep check parcels.gpkg --gaps 5 --all -o faults.html",
)
@options.files
@click.option("--all", is_flag=True, help="List every fault, and not only the first.")
@options.kinds(
    "Forbid these. Of lines: crossing, touch, endpoint, overlap, self, unjoined, dangle. "
    "Of areas: invalid, area_overlap, unmatched."
)
@meeting
@click.option("--near", metavar="D", help="Also forbid a loose end within D of a line, as in 2m.")
@click.option("--outlines", is_flag=True, help="Check polygons as lines.")
@click.option("--polygons", is_flag=True, help="Check areas, though the input has lines too.")
@click.option(
    "--gaps",
    type=float,
    metavar="AREA",
    help="Also forbid a gap up to this area; m² for a map in degrees.",
)
@click.option("--min-area", type=float, metavar="AREA", help="Allow overlaps smaller than this.")
@click.option(
    "--baseline", type=options.FILE, metavar="FILE", help="Accept the faults in this CSV of --all."
)
@click.option("--baseline-within", metavar="D", help="An accepted fault may have moved this far.")
@steps.exact
@steps.writing
@steps.reading
def check(**given: Any) -> None:
    """Stop at the first fault, name it, and exit 1.

    Lines must not cross, touch, overlap or meet themselves. A layer of only polygons is checked as
    areas: each must be valid, overlap no other, and have a vertex wherever its neighbour has one.
    """
    if not given["all"]:
        steps.refuse_output(given, "go with --all")
    if has_baseline := given["baseline"] is not None:
        steps.check_output(given, [given["baseline"]])
    if click.get_current_context().get_parameter_source("limit") is ParameterSource.DEFAULT:
        del given["limit"]  # Areas have a default of their own.
    faults = _ask(sweep.check, given, all=given["all"] or has_baseline or "first")
    if has_baseline:
        new = f"not clean, {counted(len(faults), 'new fault')} ({faults._summary()})"
        outcome = new if faults else "no new fault"
        outcome += f", {faults.accepted:,} accepted, {faults.gone:,} gone"
    elif faults:
        outcome = f"not clean, {faults._summary()}" if given["all"] else "not clean"
    else:
        outcome = "clean"
    # The status gives the verdict even if the pipe was closed, as by `head`.
    with suppress(BrokenPipeError):
        if given["all"]:
            steps.write(faults, given)
    steps.sum_up(outcome, faults._scene.segments, faults._scene.decided)
    if faults:
        with suppress(BrokenPipeError):
            if not given["all"]:
                streams.answer(str(faults[0]))
        sys.exit(FOUND_A_FAULT)


@options.command("sweep hit maze.txt route.wkt", "sweep hit coast.gpkg tracks.csv --keep time")
@click.argument("wall_file", type=options.FILE, metavar="WALLS")
@click.argument("paths", type=options.FILE)
@options.same
@options.plane
@steps.exact
@steps.writing
@steps.reading
@cluster.options
def hit(**given: Any) -> None:
    """Give each path's first contact with a wall."""
    layers = {"files": [given["wall_file"]], "against": [given["paths"]]}
    _answer(_ask(sweep.hit, given | layers), given)


@options.command(
    "sweep near roads.gpkg --within 2m", "sweep near plan.dxf --within 0.1 -o gaps.html"
)
@options.files
@click.option("--within", metavar="D", required=True, help="The largest gap, such as 0.5 or 2m.")
@options.against("A second layer: list the ends in FILE that almost meet one of its lines.")
@options.same
@options.plane
@steps.exact
@steps.writing
@steps.reading
def near(**given: Any) -> None:
    """List loose ends that almost meet a line."""
    _answer(_ask(sweep.near, given), given)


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
@steps.writing
@steps.reading
def split(**given: Any) -> None:
    """Cut lines where they meet, leaving no crossing or touch."""
    format = steps.check_output(given, [*given["files"], *given["against"]])
    if given["nodes"]:
        given["format"] = format = format or "csv"
        if "keep" not in WRITERS[format].options:
            raise sweep.InputError(
                f"{format} output has no place for --nodes; use --format csv, geojson or gpkg"
            )
    pieces = _ask(sweep.split, given)
    is_drawing = any(each.sheet for each in pieces._scene.segments.layers[0].sources)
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
@options.plane
@steps.reading_one_layer
def trace(**given: Any) -> None:
    """Show the sweep of a small input, one event at a time."""
    (source,) = steps.read(given, given["files"])
    traced = sweep.trace(source, **steps.keywords(sweep.trace, given))
    sweep.write(traced, "-" if given["target"] is None else given["target"], format=given["format"])
    steps.sum_up(counted(len(traced), "step"), cast(sweep.Segments, source))
