"""The options for output, and the step that writes it."""

from collections.abc import Iterable, Sequence

import click

from sweep.cli.options import FILE, name_list, together
from sweep.cli.progress import waiting
from sweep.cli.steps import Options
from sweep.model.errors import LIMIT
from sweep.queries.report import Report
from sweep.writing.files import STREAMED, WRITERS, Output

# What each command calls its result. That of check is not known before its input is read.
_LAYERS = {"split": "pieces", "near": "near_misses", "hit": "contacts", "junctions": "junctions"}

options = together(
    click.option(
        "-o", "--output", type=FILE, metavar="FILE", help="Write here; the suffix picks the format."
    ),
    click.option(
        "--format",
        type=click.Choice(list(WRITERS), case_sensitive=False),
        help="The output's format.",
    ),
    name_list("--keep", metavar="NAMES", help="Attributes to carry along, with commas between."),
    click.option("--keep-all", is_flag=True, help="Carry every attribute along."),
    click.option(
        "--overwrite",
        is_flag=True,
        help="Replace a GeoPackage's layer or a Parquet folder that sweep did not write.",
    ),
    click.option(
        "--limit",
        type=click.IntRange(1),
        metavar="COUNT",
        default=LIMIT,
        help=f"Stop if the answer lists more segment numbers than this.  [default: {LIMIT:,}]",
    ),
)

exact = click.option("--exact", is_flag=True, help="Write coordinates as fractions.")


def output_of(given: Options) -> Output:
    target = "-" if given["output"] is None else given["output"]
    contents = given["keep"], given["keep_all"], given.get("exact", False)
    return Output(target, given["format"], *contents, given["overwrite"])


def check(given: Options, inputs: Sequence[str]) -> str | None:
    """Refuse an output that cannot be written, and return its format unless that is the default."""
    layers = _LAYERS | {"find": "pairs" if given.get("by_pair") else "intersections"}
    layer = layers.get(str(click.get_current_context().command.name), "")
    return output_of(given).check(inputs, [layer, "nodes"] if given.get("nodes") else [layer])


def streams(given: Options) -> bool:
    """Whether the output can be written batch by batch."""
    return (output_of(given).chosen_format() or "csv") in STREAMED


def write_batches(batches: Iterable[Report], given: Options) -> None:
    output_of(given).write(batches)


def write(result: Report, given: Options) -> None:
    # A bar would mix with results on the terminal.
    with waiting("writing", shown=given["output"] not in (None, "-")):
        write_batches([result], given)
