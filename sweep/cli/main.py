"""The entry point, and how every failure becomes one line and an exit status."""

import os
import sys
import warnings
from typing import Any, NoReturn

import click

import sweep
from sweep.cli.commands import check, find, hit, near, pair, split, view
from sweep.engine import COMPILED

BAD_INPUT = 2
INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: _say("warning", message)
                result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except (sweep.InputError, sweep.WorkerError) as error:
            _fail(error)
        except MemoryError:
            _fail("out of memory; sweep fewer segments at a time, or lower --limit")
        except BrokenPipeError:
            # Whoever was reading has seen enough.
            _drop_output()
        except OSError as error:
            _fail(error.strerror or error)
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)


def _say(level: str, message: object) -> None:
    click.echo(f"{level}: {' '.join(str(message).splitlines())}", err=True)


def _fail(message: object) -> NoReturn:
    _say("error", message)
    try:
        sys.stdout.flush()
    except OSError:
        _drop_output()
    sys.exit(BAD_INPUT)


def _drop_output() -> None:
    """Python flushes standard output at exit, and would fail there once more."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(
    package_name="segment-sweep",
    message=f"sweep %(version)s ({'compiled' if COMPILED else 'interpreted'})",
)
def main() -> None:
    """Find every intersection in a set of line segments, exactly."""


for command in (
    find.find,
    pair.pair,
    check.check,
    hit.hit,
    split.split,
    near.near,
    view.view,
):
    main.add_command(command)
