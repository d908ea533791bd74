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
from typing import Any

import dask.dataframe
import dask.system
import distributed.system

from sweep.engine.run import Progress
from sweep.model.errors import InputError, WorkerError

_LOOPBACK = "127.0.0.1"
_NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class OutOfMemoryError(WorkerError):
    pass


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
        with _starting(), _terminal_signals_blocked():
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
    try:
        yield
    except RuntimeError as error:
        raise WorkerError(f"Dask cannot start its workers: {error.__cause__ or error}") from error


@contextmanager
def _terminal_signals_blocked() -> Iterator[None]:
    """A terminal sends Ctrl-C and its hang-up to every process of the command.

    Threads and processes started in the block get neither, so this thread can stop them in order.
    """
    if os.name != "posix":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
    resource_tracker.ensure_running()  # Starting it unblocks SIGINT, which it ignores anyway.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def memory_for_a_task(client: Any) -> int | None:
    """The least that a worker has for each of its threads, if any has a limit."""
    limits = client.run(lambda dask_worker: dask_worker.memory_manager.memory_limit)
    threads = client.nthreads()
    shares = [limit // threads.get(name, 1) for name, limit in limits.items() if limit]
    return min(shares, default=None)


@contextmanager
def shuffled(
    client: Any, cut: Callable[..., Any], *arguments: Sequence[Any], like: Any, strips: int
) -> Iterator[list[Any]]:
    """For each strip, a future of the rows that `cut` gives it. Dask keeps them, mostly on disk."""
    rows = dask.dataframe.from_map(  # type: ignore[no-untyped-call]
        cut, *arguments, meta=like, enforce_metadata=False
    )
    rows = rows.set_index("strip", divisions=list(range(strips + 1)), shuffle_method="p2p")
    futures = client.compute(rows.to_delayed())
    try:
        yield futures
    finally:
        futures.clear()


def each(
    client: Any,
    task: Callable[..., Any],
    *arguments: Sequence[Any],
    bar: AbstractContextManager[Progress | None],
) -> list[Any]:
    """Run a task for each row of the arguments, and stop at the first that fails."""
    futures = dict(enumerate(client.map(task, *arguments, pure=False)))
    results: list[Any] = [None] * len(futures)
    try:
        with bar as progress:
            while futures:
                time.sleep(0.05)
                for place in [place for place, future in futures.items() if future.done()]:
                    results[place] = _result(futures.pop(place))
                if progress:
                    progress(1 - len(futures) / len(results))
        return results
    finally:
        # Dask calls off a task once nobody holds its future.
        for future in futures.values():
            future.release()


def _result(future: Any) -> Any:
    try:
        return future.result()
    except Exception as error:
        # Dask's shuffle wraps a task's error in one that names only the phase.
        cause: BaseException = error
        while cause.__cause__ and not isinstance(cause, InputError):
            cause = cause.__cause__
        raise _explained(cause) from None


def _explained(cause: BaseException) -> Exception:
    if isinstance(cause, InputError):
        return cause
    if isinstance(cause, distributed.KilledWorker | MemoryError):
        return OutOfMemoryError(
            "one task ended each worker that tried it, most likely for lack of memory, so there "
            "is no answer; give each worker more"
        )
    if isinstance(cause, OSError) and cause.errno in _NO_SPACE:
        return WorkerError(
            f"the workers' temporary folder is full ({cause.strerror}), so there is no answer; "
            "free some space, or set DASK_TEMPORARY_DIRECTORY to a folder on a larger disk"
        )
    return WorkerError(f"a worker failed, so there is no answer: {cause!r:.300}")
