import io
import os
import stat
import sys
from pathlib import Path

import pytest

import sweep
from sweep.writing.files import Output
from sweep.writing.formats import text

CROSS = "LINESTRING (0 0, 4 4)\nLINESTRING (0 4, 4 0)\n"
CSV = "kind,x,y,x2,y2,segments,features\ncrossing,2,2,,,0 1,1|2\n"

posix = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's devices and modes")


@pytest.fixture
def found(load):
    return sweep.intersections(load("in.wkt", CROSS))


def test_the_suffix_picks_the_format_unless_one_is_named(found):
    sweep.write(found, "a.WKT")
    sweep.write(found, Path("b.wkt"), format="csv")
    sweep.write(found, "c.svg")
    assert Path("a.WKT").read_text() == "POINT (2 2)\n"
    assert Path("b.wkt").read_text() == CSV
    assert "<svg" in Path("c.svg").read_text()


def test_a_stream_gets_csv_but_for_pieces(found, capsys):
    sweep.write(found, "-")
    assert capsys.readouterr().out == CSV
    sweep.write(sweep.split(sweep.read("in.wkt")), stream := io.BytesIO())
    assert stream.getvalue().startswith(b"LINESTRING (0 0, 2 2)\n")


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("out.doc", {}, "the suffix names no output format"),
        ("out.csv", {"format": "doc"}, "not an output format"),
        (".", {}, "this is a folder"),
        ("new/", {}, "this is a folder"),
        ("gone/out.csv", {}, "its folder does not exist"),
        ("x" * 300 + ".csv", {}, "cannot be written"),
        ("./in.wkt", {}, "also an input"),
        ("link.wkt", {}, "also an input"),
        ("out.wkt", {"exact": True}, "no place for --exact"),
        ("-", {"format": "gpkg"}, "not text"),
    ],
)
def test_refusals_come_before_and_after_the_run(found, target, options, message):
    os.link("in.wkt", "link.wkt")
    with pytest.raises(sweep.InputError, match=message):
        Output(target, **options).check(["in.wkt"])
    with pytest.raises(sweep.InputError, match=message):
        sweep.write(found, target, **options)
    assert sorted(os.listdir()) == ["in.wkt", "link.wkt"]
    assert Path("in.wkt").read_text() == CROSS


def test_an_input_is_known_from_another_folder(found, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path.parent)
    with pytest.raises(sweep.InputError, match="also an input"):
        sweep.write(found, tmp_path / "in.wkt")


@pytest.mark.parametrize(
    ("source", "side"),
    [
        *(("a.shp", side) for side in ("a.dbf", "A.PRJ", "a.qix", "a.shp.xml")),
        ("a.gpkg", "a.gpkg-wal"),
        ("a.mif", "a.mid"),
        ("a.gdb", "a.gdb/a00000001.gdbtable"),
    ],
)
def test_a_side_file_belongs_to_its_input(tmp_path, source, side):
    (Path.mkdir if source == "a.gdb" else Path.touch)(tmp_path / source)
    with pytest.raises(sweep.InputError, match=f"belongs to the input {source}"):
        Output(tmp_path / side, "csv").check([tmp_path / source])
    for other in ("a.csv", "a.dat", "b.dbf", "ab.prj"):
        assert Output(tmp_path / other, "csv").check([tmp_path / source]) == "csv"


def test_a_missing_extra_is_named_before_the_run(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyogrio", None)
    with pytest.raises(sweep.InputError, match="extra 'gis'"):
        Output(tmp_path / "a.gpkg").check([])


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(OSError(28, "No space left"), sweep.InputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failure_halfway_loses_nothing(found, monkeypatch, failure, raised):
    def half(*_tables):
        yield "kind"
        raise failure

    monkeypatch.setattr(text, "write_csv", half)
    Path("out.csv").write_text("before")
    with pytest.raises(raised):
        sweep.write(found, "out.csv")
    assert Path("out.csv").read_text() == "before"
    assert sorted(os.listdir()) == ["in.wkt", "out.csv"]


@posix
def test_a_link_and_a_mode_outlast_the_old_content(found):
    Path("real.csv").write_text("before")
    os.chmod("real.csv", 0o640)
    os.symlink("real.csv", "out.csv")
    sweep.write(found, "out.csv")
    assert Path("out.csv").is_symlink()
    assert Path("real.csv").read_text() == CSV
    assert stat.S_IMODE(os.stat("real.csv").st_mode) == 0o640


@posix
def test_a_pipe_is_written_in_place(found):
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    sweep.write(found, "pipe")
    assert os.read(reader, 1000).decode() == CSV
    os.close(reader)


@posix
def test_dev_stdout_adds_to_the_open_stream(found, capfd):
    os.write(1, b"before\n")
    sweep.write(found, "/dev/stdout")
    assert capfd.readouterr().out == "before\n" + CSV


def test_a_raw_stream_that_takes_a_little_at_a_time(found):
    class Narrow(io.RawIOBase):
        taken = b""

        def write(self, data):
            self.taken += data[:5]
            return len(data[:5])

    sweep.write(found, stream := Narrow())
    assert stream.taken.decode() == CSV


@posix
def test_a_full_disk(found):
    with (
        open("/dev/full", "wb", buffering=0) as full,
        pytest.raises(sweep.InputError, match="/dev/full: cannot be written: No space left"),
    ):
        sweep.write(found, full)


def test_a_closed_output_and_an_empty_name(found, monkeypatch):
    with pytest.raises(sweep.InputError, match="output's name is empty"):
        sweep.write(found, "")
    monkeypatch.setattr(sys, "stdout", None)
    with pytest.raises(sweep.InputError, match="standard output is closed"):
        sweep.write(found, "-")


def test_control_codes_are_spelt_out_on_a_terminal_only(load):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    found = sweep.intersections(load("a.csv", "name,x1,y1,x2,y2\n\x1b[2J,0,0,2,2\nb,0,2,2,0"))
    for stream, label in ((Terminal(), "\\x1b[2J"), (io.StringIO(), "\x1b[2J")):
        sweep.write(found, stream)
        assert stream.getvalue().endswith(f",{label}|b\n")
