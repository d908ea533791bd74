"""`sweep check`."""

import sys
from contextlib import suppress
from typing import Any

import click
from click.core import ParameterSource

import sweep
from sweep.cli import options, reading, steps, streams, writing
from sweep.cli.progress import sweeping
from sweep.model.messages import counted

FOUND_A_FAULT = 1

_KEYWORDS = (
    *("same", "numbers", "self_only", "through", "sphere", "plane", "near", "outlines"),
    *("polygons", "gaps", "min_area", "partial", "baseline", "baseline_within", "encoding"),
)


@options.command(
    "sweep check roads.osm.pbf --where highway --near 2m",
    "sweep check parcels.gpkg --gaps 5 --all -o faults.html",
)
@options.files
@click.option("--all", is_flag=True, help="List every fault, and not only the first.")
@options.meeting(
    "Forbid these. Of lines: crossing, touch, endpoint, overlap, self, unjoined, dangle. "
    "Of areas: invalid, area_overlap, unmatched."
)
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
@writing.exact
@writing.options
@reading.options
def check(**given: Any) -> None:
    """Stop at the first fault, name it, and exit 1.

    Lines must not cross, touch, overlap or meet themselves. A layer of only polygons is checked as
    areas: each must be valid, overlap no other, and have a vertex wherever its neighbour has one.
    """
    if not given["all"] and any(map(given.get, ("output", "format", "keep", "keep_all", "exact"))):
        raise click.UsageError("-o, --format, --keep, --keep-all and --exact go with --all")
    has_baseline = given["baseline"] is not None
    if has_baseline:
        writing.check(given, [given["baseline"]])
    source, against = reading.read(given, given["files"], given["against"])
    arguments = steps.pick(given, *_KEYWORDS)
    # Areas have a default of their own.
    if click.get_current_context().get_parameter_source("limit") is not ParameterSource.DEFAULT:
        arguments["limit"] = given["limit"]
    with sweeping() as progress:
        arguments |= {"all": given["all"] or has_baseline or "first", "progress": progress}
        faults = sweep.check(source, against, given["kinds"] or None, **arguments)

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
            writing.write(faults, given)
    steps.sum_up(outcome, source, against, decided=faults._scene.decided)
    if faults:
        with suppress(BrokenPipeError):
            if not given["all"]:
                streams.answer(str(faults[0]))
        sys.exit(FOUND_A_FAULT)
