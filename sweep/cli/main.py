"""The entry point, and how every failure becomes one line and an exit status."""

import sys
import threading
import warnings
from collections import Counter
from typing import Any, NoReturn

import click

import sweep
from sweep.cli import signals, streams
from sweep.cli.commands import check, crosscheck, find, hit, near, pair, split, view
from sweep.engine import COMPILED
from sweep.model.errors import warn

BAD_INPUT = 2
INTERRUPTED = 130

_STRICT = click.Option(
    ["--strict"], is_flag=True, expose_value=False, help="Exit 2 at the first warning."
)


class _Warned(BaseException):
    """Under --strict. No reader's handler of its library's errors may catch it."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def add_command(self, cmd: click.Command, name: str | None = None) -> None:
        cmd.params.append(_STRICT)
        super().add_command(cmd, name)

    def main(self, *arguments: Any, **settings: Any) -> Any:
        streams.protect()
        try:
            with signals.cleaning_up_first():
                return super().main(*arguments, **settings)
        except OSError as error:
            _fail(error.strerror or error)
        finally:
            streams.settle_output()

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        """Look ahead at the options: click keeps only the last of those that are repeated."""
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            look = click.Context(command, ctx, resilient_parsing=True, **command.context_settings)
            _, _, given = command.make_parser(look).parse_args(list(rest))
            ctx.meta["strict"] = _STRICT in given
            for option, times in Counter(given).items():
                if times > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                    warn(f"{option.opts[0]} takes one value, so only the last of {times} is used")
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        shown: set[str] = set()

        def show(message: object, *_: object, **__: object) -> None:
            if str(message) not in shown:
                shown.add(str(message))
                streams.tell(message, "warning")
            if ctx.meta.get("strict") and threading.current_thread() is threading.main_thread():
                raise _Warned

        try:
            with warnings.catch_warnings(action="always", category=sweep.InputWarning):
                warnings.showwarning = show
                result = super().invoke(ctx)
            if shown and ctx.meta.get("strict"):
                raise _Warned
            if sys.stdout:
                sys.stdout.flush()
            return result
        except _Warned:
            _fail("--strict allows no warning")
        except (sweep.InputError, sweep.WorkerError) as error:
            _fail(error)
        except click.NoSuchOption as error:
            if error.option_name != "--sphere":
                raise
            _fail("only find and check take --sphere; this command works in the plane")
        except MemoryError:
            _fail("out of memory; sweep fewer segments at a time, or lower --limit")
        except BrokenPipeError:
            pass  # whoever was reading has seen enough
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)


def _fail(message: object) -> NoReturn:
    streams.tell(message, "error")
    sys.exit(BAD_INPUT)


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
    crosscheck.crosscheck,
):
    main.add_command(command)
