"""A long run on a terminal: progress shows, and Ctrl-C ends it and its workers."""

import contextlib
import os
import select
import signal
import subprocess
import sys

import numpy as np
import pytest

pty = pytest.importorskip("pty")
psutil = pytest.importorskip("psutil")
termios = pytest.importorskip("termios")

PATIENCE = 120  # only so that a hang fails


@contextlib.contextmanager
def long_run(workers):
    """Yields once the bar shows. The 200 million crossings are filtered out, but still passed."""
    np.savetxt("dense.csv", np.random.default_rng(1).random((40_000, 4)), delimiter=",")
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    line = [
        sys.executable,
        "-m",
        "sweep",
        "find",
        "dense.csv",
        "--kind",
        "overlap",
        "-o",
        "out.csv",
    ]
    process = subprocess.Popen(
        [*line, "--workers", str(workers)],
        stderr=terminal,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(terminal)
    try:
        shown = b""
        while b"sweeping" not in shown:
            assert select.select([screen], [], [], PATIENCE)[0]
            shown += os.read(screen, 4096)
        yield process, psutil.Process(process.pid).children(), screen
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        os.close(screen)


def the_rest(screen):
    """All that is shown until every process that holds the terminal has ended."""
    shown = b""
    with contextlib.suppress(OSError):
        while True:
            assert select.select([screen], [], [], PATIENCE)[0]
            shown += (more := os.read(screen, 4096))
            if not more:
                break
    return shown


@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c(scratch, workers):
    with long_run(workers) as (process, children, screen):
        assert bool(children) == (workers > 1)
        os.killpg(process.pid, signal.SIGINT)
        assert b"Traceback" not in the_rest(screen)
        assert process.wait(PATIENCE) == 130
    assert sorted(os.listdir()) == ["data", "dense.csv"]


def test_workers_do_not_outlive_a_killed_parent(scratch):
    with long_run(2) as (process, _, screen):
        process.kill()
        assert b"Traceback" not in the_rest(screen)


def test_a_killed_worker_is_an_error_and_not_a_short_answer(scratch):
    with long_run(2) as (process, children, screen):
        children[-1].kill()
        assert b"error: a worker failed" in the_rest(screen)
        assert process.wait(PATIENCE) == 2
    assert not os.path.exists("out.csv")
