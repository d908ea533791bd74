"""The commands that read files. Each calls the function of the same purpose in `sweep`."""

import sys
from typing import Any

import click

import sweep
from sweep.cli import options, steps
from sweep.cli.progress import sweeping
from sweep.cli.steps import counted

FOUND_A_FAULT = 1


def _pick(given: steps.Options, *names: str) -> steps.Options:
    return {name: given[name] for name in names}


def _meeting(given: steps.Options) -> steps.Options:
    rules = _pick(given, "same", "numbers", "self_only", "through")
    return {"kinds": given["kinds"] or None, **rules}


@click.command()
@options.files
@options.meeting("Only these of crossing, touch, endpoint and overlap.")
@click.option("--count", is_flag=True, help="Print only how many there are of each kind.")
@options.exact
@options.writing
@options.reading
@options.workers
def find(**given: Any) -> None:
    """Report every intersection. A FILE of - is standard input."""
    if given["count"] and any(_pick(given, "output", "format", "keep", "exact").values()):
        raise click.UsageError("--count goes without -o, --format, --keep and --exact")
    source, against = steps.read(given, given["files"], given["against"])
    with steps.workers(given) as workers, sweeping() as progress:
        found = sweep.intersections(
            source,
            against,
            workers=workers,
            limit=given["limit"],
            progress=progress,
            **_meeting(given),
        )
    chosen = [name.lower() for name in given["kinds"]] or list(sweep.Kind)
    counts = {kind: count for kind, count in found.counts().items() if kind in chosen}
    if given["count"]:
        click.echo("\n".join(["kind,count", *(f"{kind},{n}" for kind, n in counts.items())]))
    else:
        steps.write(found, given)
    steps.sum_up(", ".join(counted(n, kind) for kind, n in counts.items()), source, against)


@click.command()
@options.files
@options.meeting("Forbid these instead, of crossing, touch, endpoint, overlap and self.")
@options.reading
def check(**given: Any) -> None:
    """Stop at the first fault, name it, and exit 1.

    A fault is a crossing, a touch, an overlap, or a path that meets itself.
    """
    source, against = steps.read(given, given["files"], given["against"])
    with sweeping() as progress:
        fault = sweep.check(source, against, progress=progress, **_meeting(given))
    steps.sum_up("not clean" if fault else "clean", source, against)
    if fault:
        click.echo(str(fault))
        sys.exit(FOUND_A_FAULT)


@click.command()
@click.argument("walls")
@click.argument("paths")
@options.exact
@options.writing
@options.reading
@options.workers
def hit(**given: Any) -> None:
    """Give each path's first contact with a wall."""
    walls, paths = steps.read(given, [given["walls"]], [given["paths"]])
    assert paths is not None
    with steps.workers(given) as workers, sweeping() as progress:
        contacts = sweep.hit(
            walls, paths, workers=workers, progress=progress, **_pick(given, "numbers", "limit")
        )
    steps.write(contacts, given)
    total = counted(int(paths.paths.max(initial=-1)) + 1, "path")
    steps.sum_up(f"{len(contacts):,} of {total} hit a wall", walls, paths)


@click.command()
@options.files
@click.option("--grid", type=float, help="The size of the cells that points are rounded to.")
@click.option("--merge", is_flag=True, help="Of pieces that coincide, keep only the first.")
@options.writing
@options.reading
def split(**given: Any) -> None:
    """Cut lines where they meet, leaving no crossing or touch."""
    (source,) = steps.read(given, given["files"])
    with sweeping() as progress:
        settings = _pick(given, "grid", "merge", "numbers", "limit")
        pieces = sweep.split(source, progress=progress, **settings)
    steps.write(pieces, given)
    outcome = f"{counted(len(pieces), 'piece')} on a grid of {pieces.grid}"
    outcome += f", doubled length {pieces.doubled_length:.12g}"
    if pieces.doubled_length and given["merge"]:
        outcome += " (merged away)"
    if pieces.collapsed:
        outcome += f", {counted(pieces.collapsed, 'line')} within one cell left out"
    steps.sum_up(outcome, source)


@click.command()
@options.files
@click.option("--within", type=float, required=True, help="The largest gap, in the file's units.")
@options.exact
@options.writing
@options.reading
def near(**given: Any) -> None:
    """List loose ends that almost meet a line."""
    (source,) = steps.read(given, given["files"])
    with sweeping() as progress:
        misses = sweep.near(source, progress=progress, **_pick(given, "within", "numbers", "limit"))
    steps.write(misses, given)
    steps.sum_up(f"{counted(len(misses), 'near miss')} within {given['within']}", source)


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE...]")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@options.reading
def view(**given: Any) -> None:
    """Open a canvas to explore and draw on."""
    (source,) = steps.read(given, given["files"])
    sweep.view(source, open_browser=not given["no_browser"], **_pick(given, "numbers", "port"))
