"""The options that several commands share, so that each has one spelling and one meaning."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from sweep.model.numbers import READINGS
from sweep.queries.groups import Repeated

Command = TypeVar("Command", bound=Callable[..., Any])


def together(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _names(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> list[str]:
    return [name.strip() for names in given for name in names.split(",") if name.strip()]


def name_list(*declarations: str, metavar: str, help: str) -> Callable[[Command], Command]:
    return click.option(*declarations, metavar=metavar, help=help, multiple=True, callback=_names)


# Shells complete this type with file names. Whoever opens the file says what is wrong with it.
FILE = click.Path(readable=False)

files = click.argument("files", nargs=-1, required=True, type=FILE, metavar="FILE...")

numbers = click.option(
    "--numbers",
    type=click.Choice(READINGS, case_sensitive=False),
    default="decimal",
    show_default=True,
    help="Whether 0.1 is one tenth, or the float nearest to it.",
)

same = click.option(
    "--same",
    metavar="NAME[=VALUE],...",
    multiple=True,
    callback=lambda _context, _option, given: Repeated(given) if given else None,
    help="Only features that agree in these attributes meet. VALUE stands for a missing one.",
)


def against(help: str) -> Callable[[Command], Command]:
    return click.option("--against", type=FILE, metavar="FILE", multiple=True, help=help)


def meeting(kinds_help: str) -> Callable[[Command], Command]:
    return together(
        name_list("--kind", "kinds", metavar="KINDS", help=kinds_help),
        against("A second layer: only pairs with one segment in each meet."),
        same,
        click.option(
            "--self", "self_only", is_flag=True, help="Only features that meet themselves."
        ),
        click.option("--through", is_flag=True, help="Only where paths pass through each other."),
        click.option("--sphere", is_flag=True, help="Take segments for great-circle arcs."),
    )
