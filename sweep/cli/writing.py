"""The options for output, and the step that writes it."""

from collections.abc import Sequence

import click

import sweep
from sweep.cli.options import FILE, name_list, together
from sweep.cli.progress import waiting
from sweep.cli.steps import Options
from sweep.model.errors import LIMIT
from sweep.queries.report import Report
from sweep.writing.files import check_target
from sweep.writing.registry import WRITERS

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
    click.option(
        "--limit",
        type=click.IntRange(1),
        metavar="COUNT",
        default=LIMIT,
        help=f"Stop if the answer lists more segment numbers than this.  [default: {LIMIT:,}]",
    ),
)

exact = click.option("--exact", is_flag=True, help="Write coordinates as fractions.")


def check(given: Options, inputs: Sequence[str]) -> str | None:
    """Refuse an output that cannot be written, and return its format unless that is the default."""
    # Only split, whose pieces have no one place, takes a grid.
    contents = {"has_place": "grid" not in given, **_contents(given)}
    return check_target(given["output"], given["format"], inputs, **contents)


def write(result: Report, given: Options) -> None:
    # A bar would mix with results on the terminal.
    with waiting("writing", shown=given["output"] not in (None, "-")):
        sweep.write(result, given["output"] or "-", format=given["format"], **_contents(given))


def _contents(given: Options) -> Options:
    return {"keep": given["keep"], "exact": given.get("exact", False)}
