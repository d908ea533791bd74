"""`sweep check`."""

import sys
from contextlib import suppress
from dataclasses import replace
from typing import Any

import click
from click.core import ParameterSource

from sweep.cli import options, reading, steps, streams, writing
from sweep.cli.progress import sweeping
from sweep.crs.names import in_degrees
from sweep.model.messages import counted
from sweep.queries.check import result, review
from sweep.queries.polygons import result as polygon_faults
from sweep.queries.polygons.result import POLYGON_LIMIT

FOUND_A_FAULT = 1

_OUTLINES_ONLY = "only outlines were checked; --polygons checks areas"


@click.command()
@options.files
@options.meeting("Forbid these, of crossing, touch, endpoint, overlap, self and unjoined.")
@click.option("--near", type=float, metavar="D", help="Also forbid a loose end within D of a line.")
@click.option(
    "--polygons",
    is_flag=True,
    help="Check areas instead. The kinds are invalid, area_overlap, unmatched and gap, and --limit "
    f"counts features, {POLYGON_LIMIT:,} by default.",
)
@click.option(
    "--gaps",
    type=float,
    metavar="AREA",
    help="With --polygons, a gap up to this area is a fault; m² for a map in degrees.",
)
@click.option("--all", is_flag=True, help="List every fault, as find would.")
@click.option(
    "--baseline", type=options.FILE, metavar="FILE", help="Accept the faults in this CSV of --all."
)
@click.option(
    "--baseline-within", type=float, metavar="D", help="An accepted fault may have moved this far."
)
@writing.exact
@writing.options
@reading.options
def check(**given: Any) -> None:
    """Stop at the first fault, name it, and exit 1.

    A fault is a crossing, a touch, an overlap, a path that meets itself, or OpenStreetMap ways
    that meet at different nodes.
    """
    _refuse_mismatched_flags(given)
    baseline, polygons = given["baseline"], given["polygons"]
    if baseline is not None:
        writing.check(given, [baseline])
    source, against = reading.read(given, given["files"], given["against"])
    with sweeping() as progress:
        chosen = steps.query_options(given, progress=progress)
        find: Any = review
        if polygons:
            from sweep.queries.polygons import review_polygons

            find = review_polygons
            if click.get_current_context().get_parameter_source("limit") is ParameterSource.DEFAULT:
                chosen = replace(chosen, limit=POLYGON_LIMIT)
        fault, new, accepted, gone = find(source, against, chosen, given["all"])
    outcome = "not clean" if fault else "clean"
    kinds = (polygon_faults if polygons else result).summary_of(new) if new else ""
    if baseline is not None:
        outcome = (
            f"{outcome}, {counted(len(new), 'new fault')} ({kinds})" if new else "no new fault"
        )
        outcome += f", {accepted:,} accepted, {gone:,} gone"
    elif new:
        outcome += f", {kinds}"
    sources = [each for layer in (source, against) if layer for each in layer.sources]
    if not polygons and any(each.has_polygons for each in sources):
        outcome += f" ({_OUTLINES_ONLY})"
    if (given["near"] or given["baseline_within"]) and in_degrees(sources):
        outcome += "; distances are in degrees (for metres, use --crs utm)"
    # The status gives the verdict even if the pipe was closed, as by `head`.
    with suppress(BrokenPipeError):
        if new is not None and given["all"]:
            writing.write(new, given)
    steps.sum_up(outcome, source, against)
    if fault:
        with suppress(BrokenPipeError):
            if not given["all"]:
                streams.answer(str(fault))
        sys.exit(FOUND_A_FAULT)


def _refuse_mismatched_flags(given: steps.Options) -> None:
    if not given["all"] and any(steps.pick(given, "output", "format", "keep", "exact").values()):
        raise click.UsageError("-o, --format, --keep and --exact go with --all")
    if given["gaps"] is not None and not given["polygons"]:
        raise click.UsageError("--gaps goes with --polygons")
    if given["polygons"] and (given["through"] or given["sphere"] or given["near"] is not None):
        raise click.UsageError("--near, --through and --sphere are for lines, not for --polygons")
