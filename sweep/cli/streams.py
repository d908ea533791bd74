"""Standard output and error, which may be closed, full, or read by someone who has left."""

import io
import os
import sys
from contextlib import suppress
from typing import Any

import click

from sweep.model.errors import InputError
from sweep.model.messages import printable


class _Messages(io.FileIO):
    """A message that nobody can receive changes neither the output nor the exit status."""

    def write(self, data: Any) -> int:
        with suppress(OSError):
            return super().write(data) or len(data)
        return len(data)


def protect() -> None:
    # A file that we open must not get the number of a stream that was closed.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(spare)
    if sys.stderr is sys.__stderr__ and not os.isatty(2):
        encoding = sys.stderr.encoding if sys.stderr else None
        raw = _Messages(2, "w", closefd=False)
        sys.stderr = io.TextIOWrapper(raw, encoding, "backslashreplace", write_through=True)


def tell(message: object, level: str = "") -> None:
    """One line on standard error."""
    line = printable(" ".join(str(message).splitlines()))
    with suppress(OSError):
        click.echo(f"{level}: {line}" if level else line, err=True)


def answer(text: str) -> None:
    """A short result on standard output."""
    if sys.stdout is None:
        raise InputError("standard output is closed")
    from sweep.writing.targets import closed_pipe_is_broken  # not at the top: it loads NumPy

    try:
        with closed_pipe_is_broken():
            click.echo(printable(text).encode(errors="backslashreplace"))
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"<stdout>: cannot be written: {error.strerror}") from None


def settle_output() -> None:
    """Python flushes standard output at exit, and a failure there would change the status."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
