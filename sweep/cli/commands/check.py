"""`sweep check`."""

import sys
from contextlib import suppress
from typing import Any

import click

from sweep import gate
from sweep.cli import options, reading, steps, streams, writing
from sweep.cli.progress import sweeping
from sweep.model.segments import catalog_of
from sweep.model.words import counted, those_found
from sweep.queries.check import ask_for_faults, first_fault
from sweep.queries.scene import set_scene

FOUND_A_FAULT = 1

_OUTLINES_ONLY = "only outlines were checked, not whether polygons cover the same area"


@click.command()
@options.files
@options.meeting("Forbid these instead, of crossing, touch, endpoint, overlap and self.")
@click.option("--all", is_flag=True, help="List every fault, as find would.")
@click.option(
    "--baseline", type=options.FILE, metavar="FILE", help="Accept the faults in this CSV of --all."
)
@writing.exact
@writing.options
@reading.options
def check(**given: Any) -> None:
    """Stop at the first fault, name it, and exit 1.

    A fault is a crossing, a touch, an overlap, or a path that meets itself.
    """
    if not given["all"] and any(steps.pick(given, "output", "format", "keep", "exact").values()):
        raise click.UsageError("-o, --format, --keep and --exact go with --all")
    baseline = given["baseline"]
    if baseline is not None:
        writing.check(given, [baseline])
    source, against = reading.read(given, given["files"], given["against"])
    scene = set_scene(
        source, against=against, **steps.pick(given, "numbers", "same", "self_only", "sphere")
    )
    question = ask_for_faults(scene, given["kinds"] or None, given["self_only"], given["through"])
    review = None
    with sweeping() as progress:
        if given["all"] or baseline is not None:
            review = gate.review(question, baseline, given["limit"], progress)
            fault = next(iter(review.new), None)
        else:
            fault = first_fault(question, given["limit"], progress)

    outcome = "not clean" if fault else "clean"
    if review and baseline is not None:
        outcome = _against_the_baseline(review)
    elif review and fault:
        outcome += f", {those_found(review.new.counts().items())}"
    if not fault and any(each.has_polygons for each in catalog_of(scene.segments).sources):
        outcome += f" ({_OUTLINES_ONLY})"
    # The verdict stands though its reader has left.
    with suppress(BrokenPipeError):
        if review and given["all"]:
            writing.write(review.new, given)
    steps.sum_up(outcome, source, against)
    if fault:
        with suppress(BrokenPipeError):
            if not given["all"]:
                streams.answer(str(fault))
        sys.exit(FOUND_A_FAULT)


def _against_the_baseline(review: gate.Review) -> str:
    new = counted(len(review.new), "new fault")
    kinds = those_found(review.new.counts().items())
    verdict = f"not clean, {new} ({kinds})" if review.new else "no new fault"
    return f"{verdict}, {review.accepted:,} accepted, {review.gone:,} gone"
