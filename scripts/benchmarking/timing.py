"""Clocks, and fresh processes to read them in."""

import gc
import math
import os
import pickle
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

SCRIPTS = Path(__file__).resolve().parents[1]
STATUS = Path("/proc/self/status")


def best_of(
    repeat: int, run: Callable[[], T], clock: Callable[[], float] = time.process_time
) -> tuple[float, T]:
    """The least seconds that a run took, and what the last one returned."""
    best, kept = math.inf, []
    for _ in range(repeat):
        # Freeing the last result is no part of making the next.
        kept.clear()
        gc.collect()
        start = clock()
        kept.append(run())
        best = min(best, clock() - start)
    return best, kept[0]


def by_turns(
    repeat: int, runs: Sequence[Callable[[], T]], clock: Callable[[], float] = time.process_time
) -> list[tuple[float, T]]:
    """As best_of for each, taking turns so that a slow spell of the machine falls on them all."""
    best = [best_of(1, run, clock) for run in runs]
    for _ in range(repeat - 1):
        best = [
            (min(seconds, best_of(1, run, clock)[0]), result)
            for run, (seconds, result) in zip(runs, best, strict=True)
        ]
    return best


def in_fresh_process(
    function: Callable[..., T], *arguments: Any, source: bool = False, cap: float | None = None
) -> T:
    """Call a function in a new interpreter, which may run the checkout's `source`, uncompiled.

    Raises subprocess.TimeoutExpired after `cap` seconds.
    """
    with tempfile.TemporaryDirectory() as folder:
        if source:
            compiled = shutil.ignore_patterns("*.so", "*.pyd")
            shutil.copytree(SCRIPTS.parent / "sweep", Path(folder, "sweep"), ignore=compiled)
        folders = [folder, SCRIPTS, os.environ.get("PYTHONPATH")]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, filter(None, folders)))}
        letter = Path(folder, "letter")
        letter.write_bytes(pickle.dumps((function, arguments), protocol=5))
        command = [sys.executable, "-P", "-c", f"from {__name__} import answer; answer()", letter]
        subprocess.run(command, env=environment, check=True, timeout=cap)
        result: T = pickle.loads(letter.read_bytes())
    return result


def answer() -> None:
    """The other end of in_fresh_process."""
    letter = Path(sys.argv[1])
    with letter.open("rb") as stream:
        function, arguments = pickle.load(stream)
    letter.write_bytes(pickle.dumps(function(*arguments)))


def megabytes(field: str) -> float:
    """This process's memory now (VmRSS) or at its peak (VmHWM); NaN but on Linux.

    getrusage would not do: its peak starts from that of the parent process.
    """
    found = STATUS.exists() and re.search(rf"{field}:\s*(\d+) kB", STATUS.read_text())
    return int(found[1]) * 1024 / 1e6 if found else math.nan
