"""The entry point, and how every failure becomes one line and an exit status."""

import atexit
import gc
import os
import sys
import threading
import warnings
from collections import Counter, UserDict
from pkgutil import resolve_name
from typing import Any, NoReturn, cast

import click

import sweep
from sweep.cli import streams

BAD_INPUT = 2
INTERRUPTED = 130

# Each command's module and purpose. Listing them here spares `sweep --help` the import of NumPy.
_COMMANDS = {
    "find": ("find", "Report every intersection."),
    "junctions": ("queries", "List the points where three or more ways meet."),
    "pair": ("pair", "Say which of the five cases two segments are in."),
    "check": ("queries", "Stop at the first fault, name it, and exit 1."),
    "hit": ("queries", "Give each path's first contact with a wall."),
    "split": ("queries", "Cut lines where they meet."),
    "near": ("queries", "List loose ends that almost meet a line."),
    "view": ("view", "Open a canvas to explore and draw on."),
    "trace": ("queries", "Show the sweep of a small input, one event at a time."),
    "crosscheck": ("crosscheck", "Test an intersection routine on hard inputs."),
}
_STRICT = click.Option(
    ["--strict"], is_flag=True, expose_value=False, help="Exit 2 at the first warning."
)


class _Warned(BaseException):
    """Under --strict. No reader's handler of its library's errors may catch it."""


class _LoadedOnUse(UserDict[str, Any]):
    """A command loads only its own part of the package."""

    def __getitem__(self, name: str) -> click.Command:
        if self.data[name] is None:
            self.data[name] = resolve_name(f"sweep.cli.commands.{_COMMANDS[name][0]}:{name}")
            self.data[name].params.append(_STRICT)
        command: click.Command = self.data[name]
        return command


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, purpose) for name, (_, purpose) in _COMMANDS.items()])

    def main(self, *arguments: Any, **settings: Any) -> Any:
        streams.protect()
        if "numpy" not in sys.modules:
            # Starting BLAS's threads and collecting garbage take a third of a small run.
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
            gc.set_threshold(100_000)
            atexit.register(gc.freeze)
        try:
            with streams.cleaning_up_first():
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
                    _fail(f"{option.opts[0]} takes one value, but was given {times} times")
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
            _fail("only find, junctions and check take --sphere; this command works in the plane")
        except MemoryError:
            _fail("out of memory; sweep fewer segments at a time, or lower --limit")
        except BrokenPipeError:
            pass  # whoever was reading has seen enough
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)


def _fail(message: object) -> NoReturn:
    streams.tell(message, "error")
    sys.exit(BAD_INPUT)


class _Version:
    """It is looked up only if it is printed."""

    def __str__(self) -> str:
        from importlib.metadata import version

        from sweep.engine import COMPILED

        return f"{version('segment-sweep')} ({'compiled' if COMPILED else 'interpreted'})"


@click.group(
    cls=_Commands,
    commands=_LoadedOnUse(dict.fromkeys(_COMMANDS)),
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(cast(str, _Version()), message="sweep %(version)s")
def main() -> None:
    """Find every intersection in a set of line segments, exactly."""
