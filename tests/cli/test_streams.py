"""The exit status and the output survive what happens to the standard streams."""

import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from sweep.model import errors

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's devices")

FAULTY = "LINESTRING EMPTY\nLINESTRING (0 0, 2 2)\nLINESTRING (0 2, 2 0)\n"


@pytest.fixture
def run(scratch):
    """Runs a line in bash, where descriptor 9 is a pipe whose reader has left."""
    Path("faulty.wkt").write_text(FAULTY)
    Path("clean.wkt").write_text("LINESTRING (0 0, 2 2)\n")
    reader, writer = os.pipe()
    os.close(reader)

    def run(line):
        line = f"exec 9>&{writer}; {shlex.quote(sys.executable)} -m sweep {line}"
        return subprocess.run(["bash", "-c", line], capture_output=True, pass_fds=[writer])

    yield run
    os.close(writer)


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("check faulty.wkt >&9 2>&9", 1),
        ("check faulty.wkt --all >&9 2>/dev/full", 1),
        ("check clean.wkt >&- 2>&-", 0),
        ("check nowhere.wkt 2>&9", 2),
        ("check --no-such-flag 2>/dev/full", 2),
        ("check faulty.wkt >&-", 2),
        ("--version >/dev/full", 2),
    ],
)
def test_the_status(run, line, status):
    done = run(line)
    assert (done.returncode, b"Traceback" in done.stderr) == (status, False)


def test_the_output_is_written_with_nobody_to_warn(run):
    assert run("find faulty.wkt -o out.csv 2>&9").returncode == 0
    assert Path("out.csv").read_text().splitlines()[1:] == ["crossing,1,1,,,0 1,2|3"]


def test_strict_stops_at_a_warning_and_writes_nothing(run, monkeypatch):
    monkeypatch.setenv("PYTHONWARNINGS", "ignore")
    Path("far.wkt").write_text("LINESTRING (8 8, 9 9)")
    done = run("find faulty.wkt --against far.wkt --strict -o out.csv")
    assert (done.returncode, done.stderr[:8], Path("out.csv").exists()) == (2, b"warning:", False)
    assert run("check clean.wkt --strict").returncode == 0


def test_a_repeated_option_is_not_dropped_in_silence(run):
    done = run("near clean.wkt --within 1 --within 2")
    assert done.returncode == 2 and done.stderr.startswith(b"error: --within takes one value")
    Path("a.csv").write_text("layer,bridge,x1,y1,x2,y2\n0,no,0,0,2,2\n1,no,0,2,2,0\n")
    done = run("check a.csv --same layer --same bridge")
    assert (done.returncode, done.stderr) == (0, b"2 segments: clean\n")


def test_a_label_does_not_steer_the_terminal(run):
    Path("a.csv").write_text("name,x1,y1,x2,y2\n\x1b]0;x\x07a,0,0,2,2\nb,0,2,2,0\n")
    assert rb'"\x1b]0;x\x07a"' in run("check a.csv").stdout


def test_sigterm_leaves_no_part_file(scratch):
    """The run is held up where it would put its finished draft in place."""
    code = (
        "import os, time; from sweep.cli.main import main;"
        "os.replace = lambda *_: (open('ready', 'w'), time.sleep(120));"
        "main(['find', 'data/level.csv', '-o', 'out.csv'])"
    )
    with subprocess.Popen([sys.executable, "-c", code]) as process:
        while not Path("ready").exists():
            assert process.poll() is None
            time.sleep(0.05)
        assert len(os.listdir()) == 3
        process.terminate()
        assert process.wait() == -signal.SIGTERM
    assert sorted(os.listdir()) == ["data", "ready"]


@pytest.mark.parametrize(
    "words", ["find ", "find a --against ", "check a --baseline ", "hit a ", "split a -o ", "view "]
)
def test_shells_complete_file_names(words, monkeypatch, capsys):
    from click.shell_completion import shell_complete

    from sweep.cli.main import main

    monkeypatch.setenv("COMP_WORDS", f"sweep {words}ro")
    monkeypatch.setenv("COMP_CWORD", str(len(words.split()) + 1))
    shell_complete(main, {}, "sweep", "_SWEEP_COMPLETE", "bash_complete")
    assert capsys.readouterr().out == "file,ro\n"


def test_the_hint_for_a_missing_extra_fits_the_installation(tmp_path, monkeypatch):
    with pytest.raises(errors.InputError, match=r'python\S* -m pip install .*"ezdxf>='):
        errors.require("not_installed", "cad", "this")
    (tmp_path / "segment-sweep").mkdir()
    (tmp_path / "segment-sweep" / "pipx_metadata.json").touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "segment-sweep"))
    with pytest.raises(errors.InputError, match=r'run: pipx inject segment-sweep "cssselect2>='):
        errors.require("not_installed", "cad", "this")
