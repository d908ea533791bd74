import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from unittest import mock

import numpy as np
import pytest
from checking.strategies import any_paths
from hypothesis import given, settings
from hypothesis import strategies as st

import sweep
from sweep.engine.finding import job_for
from sweep.engine.strips import AvailableCores, Strips, workers_for
from sweep.queries.query import Query, build_scene

lines = sweep.Segments.from_lines
STARTS = np.random.default_rng(1).integers(0, 40, (1500, 2))
ROWS = np.hstack([STARTS, STARTS + np.random.default_rng(2).integers(-3, 4, (1500, 2))])


class Inline(Executor):
    def submit(self, function, *arguments):
        future = Future()
        future.set_result(function(*arguments))
        return future


@pytest.mark.filterwarnings("ignore::sweep.InputWarning")
@settings(max_examples=200)
@given(any_paths, st.sampled_from(["decimal", "binary"]), st.integers(1, 20), st.data())
def test_strips_change_nothing(paths, numbers, strips, data):
    paths = paths + paths[::3]
    cut = data.draw(st.none() | st.integers(0, len(paths)))
    arguments = {
        "source": lines(paths[:cut]),
        "against": None if cut is None else lines(paths[cut:]),
        "same": data.draw(st.sampled_from([None, [i % 3 for i in range(len(paths))]])),
        "kinds": data.draw(st.sampled_from([None, "crossing,overlap"])),
        "numbers": numbers,
    }
    with mock.patch("sweep.engine.workers._STRIPS_FOR_AN_EXECUTOR", strips):
        found = sweep.intersections(**arguments, workers=Inline())
    assert list(found) == list(sweep.intersections(**arguments))


@pytest.mark.parametrize("numbers", ["decimal", "binary"])
def test_crossings_on_the_borders_of_many_strips(numbers):
    with mock.patch("sweep.engine.workers._STRIPS_FOR_AN_EXECUTOR", 40):
        found = sweep.intersections(ROWS[:600] / 10, numbers=numbers, workers=Inline())
    assert list(found) == list(sweep.intersections(ROWS[:600] / 10, numbers=numbers))


def test_long_segments_are_not_copied_without_bound():
    job = job_for(build_scene([(-i, i, 1000 + i, i) for i in range(1000)], None, Query()))
    with mock.patch("sweep.engine.strips._SEGMENTS_IN_A_STRIP", 10):
        assert sum(len(strip.coordinates) for strip in Strips(job, 2)) <= 2010


def test_a_count_of_processes():
    assert list(sweep.intersections(ROWS, workers=2)) == list(sweep.intersections(ROWS))
    assert not multiprocessing.active_children()


def test_under_spawn():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert list(sweep.intersections(ROWS, workers=pool)) == list(sweep.intersections(ROWS))


def test_a_worker_that_dies_gives_an_error():
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, os._exit, (1,)) as pool, pytest.raises(sweep.WorkerError):
        sweep.intersections(ROWS, workers=pool)


def test_the_limit_holds_for_all_strips_together():
    listed = sum(len(hit.segments) for hit in sweep.intersections(ROWS))
    assert sweep.intersections(ROWS, workers=Inline(), limit=listed)
    with pytest.raises(sweep.InputError, match="the answer lists more"):
        sweep.intersections(ROWS, workers=Inline(), limit=listed - 1)


def test_an_error_in_the_callers_progress_function_stays_its_own():
    with pytest.raises(ZeroDivisionError):
        sweep.intersections(ROWS, workers=Inline(), progress=lambda done: done / 0)


@pytest.mark.release
def test_on_a_dask_cluster(command):
    pytest.importorskip("distributed")
    from distributed import Client, LocalCluster

    expected = list(sweep.intersections(ROWS))
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        assert list(sweep.intersections(ROWS, workers=client.get_executor())) == expected

        remote = command("find", "data/town.geojson", "--scheduler", cluster.scheduler_address)
        assert remote.returncode == 0
        assert remote.stdout == command("find", "data/town.geojson").stdout

        class KillsAWorker(Executor):
            victims = [min(client.run(os.getpid).values())]  # noqa: RUF012

            def submit(self, *task):
                future = client.get_executor().submit(*task)
                if self.victims:
                    os.kill(self.victims.pop(), 9)
                return future

        assert list(sweep.intersections(ROWS, workers=KillsAWorker())) == expected


def test_available_cores_are_used_only_where_they_gain():
    def chosen(rows):
        return workers_for(job_for(build_scene(rows, None, Query())), AvailableCores(2))

    random = np.random.default_rng(3)
    starts = random.uniform(0, 1000, (400_000, 2))
    short = np.hstack([starts, starts + random.uniform(-2, 2, starts.shape)])
    assert chosen(short) == 2
    assert chosen(short[:300_000]) == 1
    assert chosen(lines(starts[:5000, None] + np.arange(101)[:, None] / 1000)) == 1  # long paths
    assert chosen(np.hstack([starts, starts + np.array([500, 0])])) == 1  # in many strips each
    assert chosen(np.hstack([starts, starts + random.uniform(-1, 1, starts.shape) * (9, 900)])) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="there is no fork server")
def test_the_callers_fork_server_still_hears_ctrl_c():
    program = """
import multiprocessing, signal, sweep
multiprocessing.set_start_method("forkserver")
sweep.intersections([(0, 0, 1, 1), (0, 1, 1, 0)], workers=2)
with multiprocessing.Pool(1) as pool:
    print(pool.apply(signal.pthread_sigmask, (signal.SIG_BLOCK, [])))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


@pytest.mark.parametrize("default", ["spawn", multiprocessing.get_all_start_methods()[0]])
def test_the_start_method_is_left_for_the_caller_to_choose(default):
    program = f"""
import multiprocessing, sweep
multiprocessing.get_all_start_methods = lambda: [{default!r}]
print(len(sweep.intersections([(0, 0, 1, 1), (0, 1, 1, 0)], workers=2)))
multiprocessing.set_start_method("spawn")
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "1\n"
