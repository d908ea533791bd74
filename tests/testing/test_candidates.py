"""`sweep crosscheck --candidate`, which runs the function in another process."""

import code
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from sweep.cli.main import main
from sweep.testing import routines, runner

ROUTINES = """\
import multiprocessing, os, signal, time
import sweep

def talkative(segments):
    print("looking")
    class Local:
        def __init__(self, hit):
            self.x, self.y = hit.point
    return map(Local, sweep.intersections(segments))

def dies(a, b):
    if a[0][0] == a[1][0]:
        os._exit(70)
    return sweep.classify(a, b)

def stuck(a, b):
    if hasattr(signal, "SIGALRM"):  # as native code, it does not heed the alarm
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
    time.sleep(600 * (a[0][0] == a[1][0]))
    return sweep.classify(a, b)

def in_a_pool(a, b):
    with multiprocessing.Pool(1) as pool:
        return pool.apply(bool, [sweep.classify(a, b).meets])

def never(a, b):
    return None
"""


@pytest.fixture
def crosscheck(scratch):
    Path("mine.py").write_text(ROUTINES)
    start = ["crosscheck", "--no-points", "--family", "grid", "--examples", "7", "--candidate"]
    return lambda *words: CliRunner().invoke(main, [*start, *words])


def test_it_may_print_and_return_what_cannot_be_pickled(crosscheck):
    done = crosscheck("mine:talkative", "--workers", "2")
    assert (done.exit_code, done.stderr) == (0, "right on 7 inputs; read and checked: points\n")


@pytest.mark.release
def test_it_may_start_processes(scratch, command):
    Path("mine.py").write_text(ROUTINES)
    Path("two.txt").write_text("0 0 1 1\n0 1 1 0\n")
    assert command("crosscheck", "two.txt", "--candidate", "mine:in_a_pool").returncode == 0


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["mine:dies"], ["crashes Python", "exit status 70", "it has a vertical"]),
        pytest.param(
            ["mine:stuck", "--time-limit", "0.5"],
            ["runs past the time limit"],
            marks=pytest.mark.release,
        ),
    ],
)
def test_the_check_survives_it(crosscheck, words, said, monkeypatch):
    monkeypatch.setattr(runner, "_BUDGET", 0)  # each try would start an interpreter
    done = crosscheck(*words)
    assert done.exit_code == 1 and all(each in done.stdout for each in said)
    assert not routines._running


@pytest.mark.parametrize(
    ("module", "text", "said"),
    [
        ("asks", "input()", "cannot use asks:never: EOFError"),
        ("code", ROUTINES, f"the module is {code.__file__}"),
        ("empty", "", "no attribute 'never'"),
    ],
    ids=["raises", "hidden", "lacks it"],
)
def test_a_module_that_cannot_be_used_is_told_why(crosscheck, module, text, said):
    Path(f"{module}.py").write_text(text)
    done = crosscheck(f"{module}:never")
    assert done.exit_code == 2 and said in done.stderr


def test_the_first_fault_reaches_a_pipe_before_the_run_ends(crosscheck):
    line = [sys.executable, "-m", "sweep", "crosscheck", "--candidate", "mine:never"]
    with subprocess.Popen([*line, "--examples", "100000000"], stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline().startswith(b"mine:never misses an intersection")
            assert process.poll() is None
        finally:
            process.terminate()
