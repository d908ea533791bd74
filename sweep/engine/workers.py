"""Run a job's strips on a pool of processes, or on any Executor."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, wait
from concurrent.futures.process import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import islice
from multiprocessing.connection import Connection

from sweep.core.job import Batch, Job
from sweep.engine.run import Progress, run
from sweep.engine.strips import Strips
from sweep.model.errors import InputError, WorkerError, refuse_past

# An Executor does not say how many workers it has.
_STRIPS_FOR_AN_EXECUTOR = 8

# In a worker of our own pool: readable once the run is called off.
_called_off: Connection | None = None


def run_in_strips(
    job: Job, workers: int | Executor, limit: int | None, progress: Progress | None
) -> Iterator[Batch]:
    """What each strip finds, from left to right."""
    if isinstance(workers, Executor):
        strips = Strips(job, _STRIPS_FOR_AN_EXECUTOR)
        yield from _gather(workers, strips, len(strips), limit, progress)
        return
    with _pool(workers) as pool:
        # Several strips each, so that an unlucky one does not leave the others idle.
        yield from _gather(pool, Strips(job, 4 * workers), 2 * workers, limit, progress)


def _gather(
    executor: Executor, strips: Strips, ahead: int, limit: int | None, progress: Progress | None
) -> Iterator[Batch]:
    """At most `ahead` strips are running or waiting to be taken, which bounds the memory used."""
    futures: deque[Future[Batch]] = deque()
    running: set[Future[Batch]] = set()
    jobs, listed, finished = iter(strips), 0, 0
    try:
        for _ in range(len(strips)):
            with _as_worker_errors():
                for job in islice(jobs, ahead - len(futures)):
                    futures.append(executor.submit(_run_strip, job, limit))
                    running.add(futures[-1])
            while futures[0] in running:
                with _as_worker_errors():
                    done, running = wait(running, timeout=0.2, return_when=FIRST_COMPLETED)
                    listed += sum(len(future.result().columns.members.values) for future in done)
                refuse_past(limit, listed)
                finished += len(done)
                if progress:
                    progress(finished / len(strips))
            yield futures.popleft().result()
    finally:
        for future in futures:
            future.cancel()


@contextmanager
def _as_worker_errors() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise WorkerError(f"a worker failed, so there is no answer: {error!r:.300}") from error


def _run_strip(job: Job, limit: int | None) -> Batch:
    def stop_if_called_off(_: float) -> None:
        if _called_off and _called_off.poll():
            raise CancelledError

    stop_if_called_off(0.0)
    return run(job, limit, stop_if_called_off)


class _QuietPool(ProcessPoolExecutor):
    """Its workers start with Ctrl-C blocked, since that is the parent's to handle."""

    def submit(self, fn: Callable[..., Batch], /, *args: object) -> Future[Batch]:  # type: ignore[override]
        with ExitStack() as afterwards:
            if multiprocessing.get_start_method(allow_none=True) is None:
                # Spawning a process fixes the default method, which is the caller's to choose.
                afterwards.callback(multiprocessing.set_start_method, None, force=True)
            if hasattr(signal, "pthread_sigmask"):
                before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
                afterwards.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
            return super().submit(fn, *args)


@contextmanager
def _pool(workers: int) -> Iterator[Executor]:
    called_off, call_off = multiprocessing.Pipe(duplex=False)
    default = multiprocessing.get_all_start_methods()[0]
    method = multiprocessing.get_start_method(allow_none=True) or default
    # A fork server would keep Ctrl-C blocked for good, also in the caller's own processes.
    context = multiprocessing.get_context("spawn" if method == "forkserver" else method)
    with called_off, call_off, _QuietPool(workers, context, _start_worker, (called_off,)) as pool:
        try:
            yield pool
        finally:
            call_off.send_bytes(b"stop")


def _start_worker(called_off: Connection) -> None:
    global _called_off
    _called_off = called_off
    gc.freeze()  # or the collector would visit, and so copy, all that a forked worker inherits
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
