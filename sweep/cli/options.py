"""The options that several commands share, so that each has one spelling and one meaning."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from sweep.model.numbers import READINGS

Command = TypeVar("Command", bound=Callable[..., Any])


# Help lists a command's own options first, and then these under their headings.
_SECTIONS = {
    "Which pairs meet": "--same --self --through --where --where-a --where-b",
    "Reading": "--from --layer --columns --time-format --walls --corridors --tolerance --encoding "
    "--numbers --partial --strict",
    "Coordinate systems": "--sphere --plane --crs --assume-crs",
    "Writing": "--format --keep --keep-all --exact --overwrite",
    "Large inputs": "--limit --workers --memory --scheduler",
}


class _Sectioned(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = (each for each in self.get_params(ctx) if isinstance(each, click.Option))
        records = {each.opts[-1]: each.get_help_record(ctx) for each in options}
        sections = {
            title: [records.pop(flag, None) for flag in flags.split()]
            for title, flags in _SECTIONS.items()
        }
        for title, listed in {"Options": [*records.values()], **sections}.items():
            if rows := [row for row in listed if row]:
                with formatter.section(title):
                    formatter.write_dl(rows)


def command(*examples: str) -> Callable[[Callable[..., Any]], click.Command]:
    """A command whose help has its options in sections, and ends with these command lines."""
    return click.command(cls=_Sectioned, epilog="\n  ".join(["\b\nExamples:", *examples]))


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
    help="Only features that agree in these attributes meet. VALUE stands for a missing one. "
    "none lets all meet.",
)
sphere = click.option("--sphere", is_flag=True, help="Take segments for great-circle arcs.")
plane = click.option("--plane", is_flag=True, help="Take longitude and latitude for plain x and y.")


def against(help: str) -> Callable[[Command], Command]:
    return click.option("--against", type=FILE, metavar="FILE", multiple=True, help=help)


def kinds(help: str) -> Callable[[Command], Command]:
    return name_list("--kind", "kinds", metavar="KINDS", help=help)
