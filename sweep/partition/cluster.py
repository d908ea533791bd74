"""All that is asked of Dask: a cluster on this machine, tasks, and the shuffle."""

import errno
import logging
import os
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from multiprocessing import resource_tracker
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import dask.dataframe
import dask.system
import distributed.system
import pandas
import pyarrow

from sweep.engine.run import Progress
from sweep.model.errors import InputError, WorkerError

_LOOPBACK = "127.0.0.1"


@contextmanager
def local_cluster(memory: int, workers: int | None) -> Iterator[Any]:
    """Workers with `memory` bytes each. By default, one for each core, as far as memory goes."""
    workers = workers or max(
        min(dask.system.CPU_COUNT, distributed.system.MEMORY_LIMIT // memory), 1
    )
    with ExitStack() as stack:
        place = dask.config.get("temporary-directory", None)
        scratch = stack.enter_context(TemporaryDirectory(prefix="sweep-", dir=place))
        stack.enter_context(dask.config.set(_settings(memory, scratch)))
        with _starting():
            cluster = distributed.LocalCluster(  # type: ignore[no-untyped-call]
                n_workers=workers,
                threads_per_worker=1,
                memory_limit=memory,
                host=_LOOPBACK,
                # Dask runs whatever it is sent. A key made for this run keeps other users out.
                security=True,
                dashboard_address=f"{_LOOPBACK}:0",
                scheduler_kwargs={"dashboard": False},
                silence_logs=logging.CRITICAL + 1,
            )
            stack.callback(cluster.close)
            client = stack.enter_context(distributed.Client(cluster))  # type: ignore[no-untyped-call]
        yield client


def _settings(memory: int, scratch: str) -> dict[str, object]:
    """A task needs most of a worker's memory, so whatever waits goes to disk early."""
    return {
        "temporary-directory": scratch,
        "distributed.worker.memory.target": 0.1,
        # A paused worker would wait for ever for memory that its own task holds.
        "distributed.worker.memory.pause": False,
        # On a busy machine a worker may be slow to restart. If none does, the run must still end.
        "distributed.deploy.lost-worker-timeout": "10 minutes",
        "distributed.scheduler.no-workers-timeout": "3 minutes",
        "distributed.p2p.comm.buffer": memory // 20,
        "distributed.p2p.storage.buffer": memory // 20,
        "distributed.worker.profile.enabled": False,
        "distributed.scheduler.http.routes": [],
        "distributed.worker.http.routes": [],
        # The caller gives the warnings, once. Arrow's own allocator is slow to give memory back.
        "distributed.nanny.pre-spawn-environ.PYTHONWARNINGS": "ignore",
        "distributed.nanny.pre-spawn-environ.ARROW_DEFAULT_MEMORY_POOL": "system",
    }


@contextmanager
def _starting() -> Iterator[None]:
    """A terminal sends Ctrl-C and its hang-up to every process of the command.

    Threads and processes started in the block get neither, so this thread can stop them in order.
    """
    if os.name == "posix":
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
        resource_tracker.ensure_running()  # Starting it unblocks SIGINT, which it ignores anyway.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    except RuntimeError as error:
        raise WorkerError(f"Dask cannot start its workers: {error.__cause__ or error}") from error
    finally:
        if os.name == "posix":
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


def memory_for_a_task(client: Any) -> int | None:
    """The least that a worker has for each of its threads, if any has a limit."""
    limits = client.run(lambda dask_worker: dask_worker.memory_manager.memory_limit)
    threads = client.nthreads()
    shares = [limit // threads.get(name, 1) for name, limit in limits.items() if limit]
    return min(shares, default=None)


class Cluster(NamedTuple):
    client: Any
    bar: Callable[[str], AbstractContextManager[Progress | None]]  # shows a step, given its name

    def threads(self) -> int:
        return sum(self.client.nthreads().values()) or 1

    def shuffled(self, cut: Callable[..., Any], *arguments: Sequence[Any], strips: int) -> Any:
        """For each strip, a future of the shares that `cut` gives it. They wait mostly on disk."""
        rows = dask.dataframe.from_map(  # type: ignore[no-untyped-call]
            lambda *row: _frame(cut(*row)), *arguments, meta=_frame({}), enforce_metadata=False
        )
        rows = rows.set_index("strip", divisions=list(range(strips + 1)), shuffle_method="p2p")
        return self.client.compute(rows.to_delayed())

    def each(self, step: str, task: Callable[..., Any], *arguments: Sequence[Any]) -> list[Any]:
        """Run a task for each row of the arguments, and stop at the first that fails."""
        futures = self.client.map(task, *arguments, pure=False)
        results: dict[Any, Any] = {}
        try:
            with self.bar(step) as progress:
                while len(results) < len(futures):
                    time.sleep(0.05)
                    done = (one for one in futures if one not in results and one.done())
                    results |= {future: future.result() for future in done}
                    if progress:
                        progress(len(results) / len(futures))
        except Exception as error:
            raise _explained(error) from None
        finally:
            for future in futures:  # Dask calls off a task once nobody holds its future.
                future.release()
        return [results[future] for future in futures]


def _frame(shares: dict[int, bytes]) -> Any:
    pickles = pandas.array(list(shares.values()), pandas.ArrowDtype(pyarrow.large_binary()))
    return pandas.DataFrame({"strip": pandas.Index(shares, "int64"), "share": pickles})


def _explained(cause: BaseException) -> Exception:
    # Dask's shuffle wraps a task's error in one that names only the phase.
    while cause.__cause__ and not isinstance(cause, InputError):
        cause = cause.__cause__
    if isinstance(cause, InputError):
        return cause
    if isinstance(cause, distributed.KilledWorker | MemoryError):
        return WorkerError(
            "a worker ended, most likely for lack of memory, so there is no answer; give each "
            "worker more, or save a large file as GeoParquet, which is not read whole"
        )
    if isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return WorkerError(
            f"the workers' temporary folder is full ({cause.strerror}), so there is no answer; "
            "free some space, or set DASK_TEMPORARY_DIRECTORY to a folder on a larger disk"
        )
    return WorkerError(f"a worker failed, so there is no answer: {cause!r:.300}")
