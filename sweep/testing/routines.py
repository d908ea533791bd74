"""Running somebody's own routine: a function here or in a process of its own, or a program."""

import inspect
import multiprocessing
import os
import pkgutil
import shlex
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile
from typing import Any, NamedTuple

from sweep.model.errors import InputError
from sweep.testing.answers import SHOWN, Reply, reply_of
from sweep.testing.inputs import Segment
from sweep.testing.oracle import Paths, Point

# These end the run, since each further one would cost the time limit or a new interpreter.
HANGS, ENDS_PYTHON = FATAL = "runs past the time limit", "crashes Python"

# How a function takes its segments, by its number of parameters.
_ARGUMENTS: dict[int, Callable[[Sequence[Segment]], Sequence[Any]]] = {
    1: lambda segments: [list(segments)],
    2: lambda segments: segments,
    4: lambda segments: [end for segment in segments for end in segment],
    8: lambda segments: [value for segment in segments for end in segment for value in end],
}
_STOPPED = "stopped after {:g} s; to allow more: --time-limit, or time_limit="
_MOST_PRINTED = 2**27  # bytes
_MOST_FRAMES = 6
# A candidate's process stops Python code itself. It is killed this many seconds later, if need be.
_GRACE = 2


class Failure(NamedTuple):
    summary: str  # follows a name, as in "misses an intersection"; shrinking keeps it
    detail: str
    paths: Paths = ()  # an input that shows it
    blamed: tuple[int, ...] = ()  # the positions there of the segments that it is about
    kind: str = ""  # of what those share, or "apart"
    by_rounding: bool = False
    wrong: bool = True  # False: it is shown or counted, but the routine is not called wrong for it
    error: BaseException | None = None  # what was raised, if that was in this process


class _NoAnswer(BaseException):
    """The routine hung. It is no Exception, so that the routine cannot catch it."""


class Function:
    def __init__(self, function: Callable[..., Any], time_limit: float) -> None:
        self._function, self._time_limit = function, time_limit
        self.name = str(getattr(function, "__name__", "routine"))
        try:
            parameters = inspect.signature(function).parameters.values()
        except (TypeError, ValueError) as error:
            raise InputError(f"{error}; give a function of a list of segments, or of two") from None
        self._arity = sum(
            each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD
            for each in parameters
        )
        if self._arity not in _ARGUMENTS:
            raise InputError(
                f"it takes {self._arity} arguments, not 1 (a list) or 2, 4, 8 (a pair)"
            )
        self.takes_a_pair = self._arity > 1

    def run(self, inputs: Sequence[Sequence[Segment]]) -> Iterator[Reply | Failure]:
        """Its answer to each input, or why there is none. A fatal failure is the last."""
        with _alarm() as set_alarm:
            for segments in inputs:
                try:
                    try:
                        set_alarm(_waits(self._time_limit))
                        answer = self._function(*_ARGUMENTS[self._arity](segments))
                        answer = list(answer) if isinstance(answer, Iterator) else answer
                        reply: Reply | Failure = reply_of(answer, self.takes_a_pair)
                    finally:
                        set_alarm(iter([0]))
                except _NoAnswer as error:
                    yield Failure(HANGS, _frames(error) + _STOPPED.format(self._time_limit))
                    return
                except (Exception, SystemExit) as error:
                    reply = raised(error)
                yield reply


def raised(error: BaseException) -> Failure:
    name = type(error).__name__
    return Failure(f"raises {name}", f"{_frames(error)}{name}: {error!s:.{SHOWN}}", error=error)


def _frames(error: BaseException) -> str:
    """The innermost frames of the routine. Python's header would read as a crash of ours."""
    theirs = [each for each in traceback.extract_tb(error.__traceback__) if each[0] != __file__]
    return "".join(traceback.format_list(theirs[-_MOST_FRAMES:]))


class Program:
    def __init__(self, command: str, time_limit: float, pair: bool, test_count: bool) -> None:
        try:  # on Windows a backslash is part of a path, and no escape
            self._words = shlex.split(command.replace("\\", "\\" * (1 + (os.name == "nt"))))
        except ValueError as error:
            raise InputError(f"cannot split {command!r} into words: {error}") from None
        if not self._words:
            raise InputError("the program's command is empty")
        self.name, self.takes_a_pair = command, pair
        self._time_limit, self._test_count = time_limit, test_count

    def lines_for(self, segments: Sequence[Segment]) -> list[str]:
        counts = [1] * self._test_count + [len(segments)] * (not self.takes_a_pair)
        return [*map(str, counts), *(" ".join(map(coordinates, each)) for each in segments)]

    def run(self, inputs: Sequence[Sequence[Segment]]) -> Iterator[Reply | Failure]:
        # Files, not pipes: it may read nothing, or leave a child that holds them open.
        for segments in inputs:
            with TemporaryFile() as given, TemporaryFile() as printed, TemporaryFile() as errors:
                given.writelines(f"{line}\n".encode() for line in self.lines_for(segments))
                given.seek(0)
                status = self._status(stdin=given, stdout=printed, stderr=errors)
                if isinstance(status, Failure):
                    yield status
                    return
                (file := errors if status else printed).seek(0)
                text = file.read(_MOST_PRINTED).decode(errors="replace")
            if status:
                yield Failure("crashes", f"{_how_it_ended(status)}\n{text.strip()[-SHOWN:]}")
            else:
                yield reply_of(text, self.takes_a_pair)

    def _status(self, **files: Any) -> int | Failure:
        try:
            process = subprocess.Popen(self._words, **files, start_new_session=True)
        except OSError as error:
            hint = "; one in this folder is written as ./NAME" * (os.sep not in self._words[0])
            raise InputError(f"cannot run {self._words[0]}: {error.strerror}{hint}") from None
        try:
            for seconds in _waits(self._time_limit):
                deadline = time.monotonic() + seconds
                while time.monotonic() < deadline:
                    with suppress(subprocess.TimeoutExpired):
                        return process.wait(0.01)
                    if sum(os.fstat(f.fileno()).st_size for f in files.values()) > _MOST_PRINTED:
                        return Failure(HANGS, f"stopped after {_MOST_PRINTED:,} bytes")
            return Failure(HANGS, _STOPPED.format(self._time_limit))
        finally:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL) if os.name != "nt" else process.kill()
            process.wait()


class Candidate:
    """A function that is named as MODULE:FUNCTION, and run where we survive its crash."""

    def __init__(self, name: str, time_limit: float) -> None:
        self.name, self._time_limit = name, time_limit
        self.takes_a_pair = self._start()

    def run(self, inputs: Sequence[Sequence[Segment]]) -> Iterator[Reply | Failure]:
        if self.name not in _running:
            self._start()
        _running[self.name][1].send(inputs)
        for _ in inputs:
            yield (reply := self._receive(self._time_limit + _GRACE))
            if isinstance(reply, Failure) and reply.summary in FATAL:
                return self.close()

    def close(self) -> None:
        if self.name in _running:
            process, pipe = _running.pop(self.name)
            process.kill()
            process.join()
            pipe.close()

    def _start(self) -> bool:
        """Returns whether the function takes a pair."""
        ours, theirs = multiprocessing.Pipe()
        process = multiprocessing.get_context("spawn").Process(
            target=_serve, args=(theirs, self.name, self._time_limit), daemon=True
        )
        with theirs:
            process.start()
        _running[self.name] = process, ours
        if isinstance(ready := self._receive(float("inf")), Failure):
            self.close()
            raise InputError(f"cannot use {self.name}: {ready.detail}")
        return bool(ready)

    def _receive(self, seconds: float) -> Any:
        process, pipe = _running[self.name]
        try:
            if any(map(pipe.poll, _waits(seconds))):
                return pipe.recv()
        except (EOFError, OSError):
            process.join()
            return Failure(ENDS_PYTHON, _how_it_ended(process.exitcode))
        return Failure(HANGS, _STOPPED.format(self._time_limit))


Routine = Function | Program | Candidate
# Each candidate's process and pipe. A worker gets many copies of a Candidate, which share these.
_running: dict[str, tuple[Any, Any]] = {}


def _serve(pipe: Any, name: str, time_limit: float) -> None:
    """A candidate's process. The function prints to standard error, and may use multiprocessing."""
    os.dup2(2, 1)
    del sys.argv[1:]
    sys.path.append(os.getcwd())
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    multiprocessing.current_process().daemon = False
    multiprocessing.set_start_method(None, force=True)
    try:
        function = Function(pkgutil.resolve_name(name), time_limit)
    except (Exception, SystemExit) as error:
        way_out = "name it as MODULE:FUNCTION, from the folder that holds MODULE.py"
        if file := getattr(sys.modules.get(name.partition(":")[0]), "__file__", None):
            way_out = f"the module is {file}"  # which may be an installed one of that name
        pipe.send(Failure("", f"{type(error).__name__}: {error}; {way_out}"))
        return
    pipe.send(function.takes_a_pair)
    with suppress(EOFError, OSError):  # the command has ended
        while True:
            for reply in function.run(pipe.recv()):
                sys.stdout.flush()
                pipe.send(reply._replace(error=None) if isinstance(reply, Failure) else reply)


def coordinates(point: Point) -> str:
    return " ".join(repr(value).removesuffix(".0") for value in point)


def _how_it_ended(status: int) -> str:
    return signal.strsignal(-status) or "a signal" if status < 0 else f"exit status {status}"


def _waits(limit: float) -> Iterator[float]:
    """Seconds to wait for an answer: the limit, and then the time that a busy machine took away.

    That is told from how long it now takes us to get a little work done.
    """
    yield (limit := min(limit, 1e5))
    start, work, enough = time.perf_counter(), time.thread_time(), 0.05
    while time.thread_time() < work + enough:
        pass
    yield limit * max((time.perf_counter() - start) / enough - 1, 0.01)


@contextmanager
def _alarm() -> Iterator[Callable[[Iterator[float]], None]]:
    """Gives a way to raise _NoAnswer after some waits, where there are signals. 0 turns it off.

    A test runner's own alarm is put back afterwards.
    """
    if not hasattr(signal, "SIGALRM") or threading.current_thread() is not threading.main_thread():
        yield lambda _: None
        return
    pending: Iterator[float] = iter([])

    def set_alarm(waits: Iterator[float]) -> None:
        nonlocal pending
        if (seconds := next(pending := waits, None)) is None:
            raise _NoAnswer
        signal.setitimer(signal.ITIMER_REAL, seconds)

    timer = signal.setitimer(signal.ITIMER_REAL, 0)
    handler = signal.signal(signal.SIGALRM, lambda *_: set_alarm(pending))
    try:
        yield set_alarm
    finally:
        signal.signal(signal.SIGALRM, handler or signal.SIG_IGN)
        signal.setitimer(signal.ITIMER_REAL, *timer)
