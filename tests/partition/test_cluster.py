"""Partitioned runs on real Dask workers, which die and are interrupted."""

import errno
import os
import select
import signal
import sys
from contextlib import suppress
from pathlib import Path
from unittest import mock

import distributed
import numpy as np
import psutil
import pytest

import sweep
from sweep import partition as run
from sweep.partition import Budget
from sweep.partition.cluster import local_cluster

STARTS = np.random.default_rng(1).integers(0, 12, (60, 1, 2))
PATHS = np.hstack([STARTS, STARTS + np.random.default_rng(2).integers(-3, 4, (60, 1, 2))]).tolist()
SMALL = Budget(vertices=90, usual=20, most=10_000)


@pytest.fixture(scope="module")
def client():
    # Dask leaves its workers' variables in the environment.
    with mock.patch.dict(os.environ), local_cluster(10**9, 1) as client:
        yield client


def dying(task, marker):
    """The task, but the first worker to finish it is killed before it can say so."""

    def run_and_die(*arguments, **options):
        result = task(*arguments, **options)
        with suppress(FileExistsError):
            marker.touch(exist_ok=False)
            psutil.Process().kill()
        return result

    return run_and_die


@pytest.mark.release
def test_a_worker_killed_in_each_phase_changes_nothing(
    client, save, partitioned, in_memory, monkeypatch, tmp_path
):
    phases = ["cut", "find_breaks", "survey", "sweep_strip"]
    for name in phases:
        monkeypatch.setattr(run, name, dying(getattr(run, name), tmp_path / name))
    partitioned(client, save("a.parquet", PATHS), budget=SMALL)
    assert Path("out.csv").read_bytes() == in_memory("a.parquet")
    assert sorted(os.listdir()) == sorted(["a.parquet", "out.csv", *phases])


def test_a_task_that_fails_is_an_error_and_leaves_nothing(client, save, partitioned, monkeypatch):
    def fail_last(frame, sides, *rest, task=run.sweep_strip, **options):
        if sides[1] == float("inf"):
            raise MemoryError
        return task(frame, sides, *rest, **options)

    monkeypatch.setattr(run, "sweep_strip", fail_last)
    with pytest.raises(sweep.WorkerError, match=r"lack of memory.*each worker more.*GeoParquet"):
        partitioned(client, save("a.parquet", PATHS), to="out.parquet", budget=SMALL)
    assert os.listdir() == ["a.parquet"]


def test_a_full_disk_is_called_one(client, save, partitioned):
    def fill():
        full = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        mock.patch("distributed.shuffle._disk.open", create=True, side_effect=full).start()

    client.run(fill)
    try:
        with pytest.raises(sweep.WorkerError, match=r"folder is full.*DASK_TEMPORARY_DIRECTORY"):
            partitioned(client, save("a.parquet", PATHS), budget=SMALL)
    finally:
        client.run(lambda: mock.patch.stopall())
    assert os.listdir() == ["a.parquet"]


def test_the_local_cluster_answers_only_who_has_its_key(client):
    with pytest.raises(OSError):
        distributed.Client(client.scheduler.address.replace("tls:", "tcp:"), timeout=0.3)
    assert client.submit(abs, -2).result() == 2


def test_a_scheduler_runs_the_same_and_names_a_bad_file(save, in_memory, command):
    save("maps/a.parquet", PATHS)
    place = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, processes=False, **place
    ) as own:
        line = "find", "maps", "--scheduler", own.scheduler_address
        assert command(*line).stdout == in_memory("maps").decode()
        assert command(*line, "--count").stdout == command("find", "maps", "--count").stdout != ""
        Path("maps/b.wkt").write_text("POINT (0 0)\nLINESTRING (0 0, 1)")
        assert "b.wkt, line 2" in command(*line).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a terminal")
@pytest.mark.release
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGHUP", -1)])
def test_a_bar_shows_and_a_signal_leaves_nothing(save, tmp_path, name, status):
    import pty
    import termios

    # The first strip is soon written, since its lines are spread out. The others take long.
    lines = np.random.default_rng(3).random((8_000, 2, 2))
    lines[:2_500, :, 0] -= 2 + np.arange(2_500)[:, None] // 2
    save("a.parquet", lines.tolist())
    (tmp_path / "temporary").mkdir()
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    line = "-m sweep find a.parquet --memory 1GB --workers 1 -o out.parquet"
    process = psutil.Popen(
        [sys.executable, *line.split()],
        stderr=terminal,
        env=os.environ | {"TMPDIR": str(tmp_path / "temporary")},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.Signals[name], signal.SIG_DFL),
    )
    os.close(terminal)
    shown = bytearray()
    try:
        while not (b"sweeping" in shown and list(tmp_path.glob(".sweep-*/*"))):
            assert process.poll() is None, shown
            if select.select([screen], [], [], 0.05)[0]:
                shown.extend(os.read(screen, 4096))
        folders = [*tmp_path.glob(".sweep-*"), *tmp_path.glob("temporary/*")]
        modes = {folder.stat().st_mode & 0o777 for folder in folders}
        family = [process, *process.children(recursive=True)]
        listening = {each.laddr.ip for member in family for each in member.net_connections()}
        os.killpg(process.pid, signal.Signals[name])
        with suppress(OSError):
            while select.select([screen], [], [], 120)[0] and (more := os.read(screen, 4096)):
                shown.extend(more)
        assert process.wait(120) == status
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        os.close(screen)
    assert b"Traceback" not in shown
    assert modes == {0o700}
    assert listening == {"127.0.0.1"}
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.parquet", "temporary"]
