"""Progress on standard error: only on a terminal, and only after a second."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_QUIET_UNTIL = time.monotonic() + 1


def _bar(name: str, layout: str) -> Any:
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # no thread may be running when workers are forked
    delay = max(_QUIET_UNTIL - time.monotonic(), 0.1)
    return tqdm(desc=name, total=1.0, bar_format=layout, delay=delay, leave=False, miniters=0)


@contextmanager
def sweeping() -> Iterator[Callable[[float], object] | None]:
    """A bar, as the function that moves it."""
    if not sys.stderr.isatty():
        yield None
        return
    with _bar("sweeping", "{l_bar}{bar}| {elapsed}<{remaining}") as bar:
        yield lambda done: bar.update(done - bar.n)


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
