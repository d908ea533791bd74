"""The options that several commands share, so that each has one spelling and one meaning."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from sweep.formats import READ_FORMATS, WRITE_FORMATS
from sweep.model.numbers import READINGS
from sweep.queries.run import LIMIT

Command = TypeVar("Command", bound=Callable[..., Any])


def _together(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _names(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> list[str]:
    return [name.strip() for names in given for name in names.split(",") if name.strip()]


def _name_list(*declarations: str, metavar: str, help: str) -> Callable[[Command], Command]:
    return click.option(*declarations, metavar=metavar, help=help, multiple=True, callback=_names)


files = click.argument("files", nargs=-1, required=True, metavar="FILE...")

numbers = click.option(
    "--numbers",
    type=click.Choice(READINGS, case_sensitive=False),
    default="decimal",
    show_default=True,
    help="Whether 0.1 is one tenth, or the float nearest to it.",
)

reading = _together(
    numbers,
    click.option(
        "--from",
        "input_format",
        type=click.Choice(READ_FORMATS, case_sensitive=False),
        help="The input's format, where its suffix and content do not tell.",
    ),
    click.option(
        "--layer",
        metavar="NAME",
        multiple=True,
        help="The layer of a GIS file or DXF. Give it once, or once for each file.",
    ),
    click.option("--columns", metavar="NAMES", help="A table's coordinate columns, x first."),
    click.option("--encoding", metavar="NAME", help="The input's encoding, if it is not UTF-8."),
    click.option("--tolerance", type=float, help="How far flattened curves may stray."),
)

writing = _together(
    click.option("-o", "--output", metavar="FILE", help="Write here; the suffix picks the format."),
    click.option(
        "--format",
        type=click.Choice(list(WRITE_FORMATS), case_sensitive=False),
        help="The output's format.",
    ),
    _name_list("--keep", metavar="NAMES", help="Attributes to carry along, with commas between."),
    click.option(
        "--limit",
        type=click.IntRange(1),
        metavar="COUNT",
        default=LIMIT,
        help=f"Stop if the answer lists more segment numbers than this.  [default: {LIMIT:,}]",
    ),
)

exact = click.option("--exact", is_flag=True, help="Write coordinates as fractions.")

workers = _together(
    click.option(
        "--workers", type=click.IntRange(1), metavar="COUNT", default=1, help="Processes to use."
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
)


def meeting(kinds_help: str) -> Callable[[Command], Command]:
    return _together(
        _name_list("--kind", "kinds", metavar="KINDS", help=kinds_help),
        click.option(
            "--against",
            metavar="FILE",
            multiple=True,
            help="A second layer: only pairs with one segment in each meet.",
        ),
        click.option("--same", metavar="ATTRIBUTE", help="Only features with equal values meet."),
        click.option(
            "--self", "self_only", is_flag=True, help="Only features that meet themselves."
        ),
        click.option("--through", is_flag=True, help="Only where paths pass through each other."),
    )
