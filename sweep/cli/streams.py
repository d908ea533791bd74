"""The process and its terminal: standard output and error, signals, and progress.

A stream may be closed, full, or read by someone who has left.
"""

import io
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

import click

from sweep.model.errors import InputError
from sweep.model.messages import printable

_ENDING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
# Progress shows only on a terminal, and only after a second.
_QUIET_UNTIL = time.monotonic() + 1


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


# ---- Signals that ask the command to end


class _Ended(BaseException):
    pass


@contextmanager
def cleaning_up_first() -> Iterator[None]:
    """SIGTERM and SIGHUP unwind the stack, which removes unfinished files, and then take effect."""
    owner = os.getpid()

    def unwind(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        if os.getpid() != owner:  # a forked worker has nothing to clean up
            signal.raise_signal(number)
        raise _Ended(number)

    try:
        with _handling(_ENDING, unwind):
            yield
    except _Ended as ended:
        signal.raise_signal(ended.args[0])
        raise


def killed_at_once() -> AbstractContextManager[None]:
    """For a step that leaves nothing to clean up, and may stay in a library's C code for long."""
    return _handling([signal.SIGINT, *_ENDING], signal.SIG_DFL)


@contextmanager
def _handling(numbers: list[signal.Signals], handler: Any) -> Iterator[None]:
    """A signal that is ignored, as under nohup, stays so."""
    in_charge = threading.current_thread() is threading.main_thread()
    before = {
        number: signal.signal(number, handler)
        for number in numbers
        if in_charge and signal.getsignal(number) not in (signal.SIG_IGN, None)
    }
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)


# ---- Progress


def _bar(name: str, layout: str) -> Any:
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # no thread may be running when workers are forked
    tqdm.set_lock(threading.RLock())  # its own lock is for processes, and may start one
    delay = max(_QUIET_UNTIL - time.monotonic(), 0.1)
    return tqdm(desc=name, total=1.0, bar_format=layout, delay=delay, leave=False, miniters=0)


class Bar:
    """Called with the share that is done."""

    def __init__(self, bar: Any) -> None:
        self._bar = bar
        self._shown = False

    def __call__(self, done: float) -> None:
        self._shown |= bool(self._bar.update(done - self._bar.n))

    def make_way(self) -> None:
        """Clear the line until the bar next moves."""
        if self._shown:
            self._bar.clear()
            self._shown = False


@contextmanager
def sweeping(name: str = "sweeping") -> Iterator[Bar | None]:
    if not sys.stderr.isatty():
        yield None
        return
    with _bar(name, "{l_bar}{bar}| {elapsed}<{remaining}") as bar:
        yield Bar(bar)


@contextmanager
def waiting(name: str, shown: bool = True) -> Iterator[None]:
    """A clock, for a step that cannot say how far it is."""
    if not (shown and sys.stderr.isatty()):
        yield
        return
    done = threading.Event()

    def tick() -> None:
        with _bar(name, "{desc} {elapsed}") as bar:
            while not done.wait(0.2):
                bar.update(0)

    clock = threading.Thread(target=tick, daemon=True)
    clock.start()
    try:
        yield
    finally:
        done.set()
        clock.join()
