"""Running somebody's own routine: a function here or in a process of its own, or a program."""

import inspect
import os
import pickle
import pkgutil
import queue
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
import time
import traceback
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any, NamedTuple

from sweep.model.errors import InputError
from sweep.testing.answers import SHOWN, Reply, reply_of
from sweep.testing.inputs import Segment
from sweep.testing.oracle import Paths, Point

HANGS, ENDS_PYTHON = "runs past the time limit", "crashes Python"
# These end the run, since each further one would cost the time limit or a new interpreter.
FATAL = (HANGS, ENDS_PYTHON)

# How a function takes its segments, by its number of parameters.
_ARGUMENTS: dict[int, Callable[[Sequence[Segment]], Sequence[Any]]] = {
    1: lambda segments: [list(segments)],
    2: lambda segments: segments,
    4: lambda segments: [end for segment in segments for end in segment],
    8: lambda segments: [value for segment in segments for end in segment for value in end],
}
_MOST_PRINTED = 2**27  # bytes
_MOST_FRAMES = 6

_START = "import sys; sys.path[:] = sys.argv[1:]; import sweep.testing.routines as r; r.serve()"
# A candidate's process stops Python code itself. It is killed this many seconds later, if need be.
_GRACE = 2


class Failure(NamedTuple):
    summary: str  # follows a name, as in "misses an intersection"; shrinking keeps it
    detail: str
    column: str = ""  # of the table of results, such as the kind that was missed
    wrong: bool = True  # False: it is shown or counted, but the routine is not called wrong for it
    part: Paths | None = None  # of the input, if it is known to show the failure by itself
    blamed: tuple[int, ...] = ()  # the positions in that part of the segments that it is about
    error: BaseException | None = None  # what was raised, if that was in this process


class _NoAnswer(BaseException):
    """The routine hung. It is no Exception, so that the routine cannot catch it."""


class Routine:
    name: str
    takes_a_pair: bool

    def run(self, inputs: Sequence[Sequence[Segment]]) -> list[Reply | Failure]:
        """Its answer to each input, or why there is none. A fatal failure ends the list."""
        replies: list[Reply | Failure] = []
        for reply in self._replies(inputs):
            replies.append(reply)
            if isinstance(reply, Failure) and reply.summary in FATAL:
                self.close()
                break
        return replies

    def close(self) -> None:
        """End any process that it keeps between calls."""

    def _replies(self, inputs: Sequence[Sequence[Segment]]) -> Iterator[Reply | Failure]:
        raise NotImplementedError


class Function(Routine):
    def __init__(self, function: Callable[..., Any], time_limit: float, name: str = "") -> None:
        self._function = function
        self._time_limit = time_limit
        self.name = name or str(getattr(function, "__name__", "routine"))
        try:
            parameters = inspect.signature(function).parameters.values()
        except (TypeError, ValueError) as error:
            way_out = "wrap it in a function of a list of segments, or of two"
            raise InputError(f"cannot use {self.name}: {error}; {way_out}") from None
        self._arity = sum(
            each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD
            for each in parameters
        )
        if self._arity not in _ARGUMENTS:
            raise InputError(
                f"cannot use {self.name}: it takes {self._arity} arguments, "
                "not 1 (a list) or 2, 4 or 8 (a pair)"
            )
        self.takes_a_pair = self._arity > 1

    def _replies(self, inputs: Sequence[Sequence[Segment]]) -> Iterator[Reply | Failure]:
        with _alarm() as set_alarm:
            for segments in inputs:
                reply: Reply | Failure
                try:
                    try:
                        set_alarm(self._time_limit)
                        answer = self._function(*_ARGUMENTS[self._arity](segments))
                        reply = reply_of(list(answer) if isinstance(answer, Iterator) else answer)
                    finally:
                        set_alarm(0)
                except _NoAnswer as error:
                    reply = Failure(HANGS, f"{_frames(error)}stopped after {self._time_limit:g} s")
                except (Exception, SystemExit) as error:
                    reply = raised(error)
                yield reply


def raised(error: BaseException) -> Failure:
    name = type(error).__name__
    return Failure(f"raises {name}", f"{_frames(error)}{name}: {error!s:.{SHOWN}}", error=error)


def _frames(error: BaseException) -> str:
    """The innermost frames of the routine. Python's header would read as a crash of ours."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [each for each in frames if each.filename != __file__][-_MOST_FRAMES:]
    here = os.path.join(os.getcwd(), "")
    return "".join(
        f"{each.filename.removeprefix(here)}, line {each.lineno}, in {each.name}\n"
        + (f"  {each.line}\n" if each.line else "")
        for each in theirs
    )


class Program(Routine):
    def __init__(
        self, command: str, takes_a_pair: bool, time_limit: float, test_count: bool = False
    ) -> None:
        try:  # on Windows a backslash is part of a path, and no escape
            self._words = shlex.split(command.replace("\\", "\\" * (1 + (os.name == "nt"))))
        except ValueError as error:
            raise InputError(f"cannot split {command!r} into words: {error}") from None
        if not self._words:
            raise InputError("the program's command is empty")
        self.name = command
        self.takes_a_pair = takes_a_pair
        self._test_count = test_count
        self._time_limit = time_limit

    def input_for(self, segments: Sequence[Segment]) -> str:
        rows = [" ".join(map(coordinates, segment)) + "\n" for segment in segments]
        counts = [1] * self._test_count + [len(rows)] * (not self.takes_a_pair)
        return "".join([*(f"{count}\n" for count in counts), *rows])

    def _replies(self, inputs: Sequence[Sequence[Segment]]) -> Iterator[Reply | Failure]:
        # Files, not pipes: it may read nothing, or leave a child that holds them open.
        scratch = tempfile.TemporaryFile
        for segments in inputs:
            with scratch() as given, scratch() as printed, scratch() as errors:
                given.write(self.input_for(segments).encode())
                given.seek(0)
                status = self._run(given, printed, errors)
                output, message = (_text_of(file) for file in (printed, errors))
            if isinstance(status, Failure):
                yield status
            elif status:
                yield Failure("crashes", f"{_how_it_ended(status)}\n{message.strip()[-SHOWN:]}")
            else:
                yield reply_of(output)

    def _run(self, given: IO[bytes], printed: IO[bytes], errors: IO[bytes]) -> int | Failure:
        try:
            process = subprocess.Popen(
                self._words, stdin=given, stdout=printed, stderr=errors, start_new_session=True
            )
        except (OSError, ValueError) as error:
            here = os.path.isfile(self._words[0]) and not os.path.dirname(self._words[0])
            hint = f"; write ./{self._words[0]}" if here else ""
            cause = getattr(error, "strerror", error)
            raise InputError(f"cannot run {self._words[0]}: {cause}{hint}") from None
        deadline = time.monotonic() + self._time_limit
        try:
            while time.monotonic() < deadline:
                with suppress(subprocess.TimeoutExpired):
                    return process.wait(0.01)
                if sum(os.fstat(f.fileno()).st_size for f in (printed, errors)) > _MOST_PRINTED:
                    return Failure(HANGS, f"stopped after {_MOST_PRINTED:,} bytes")
            return Failure(HANGS, f"stopped after {self._time_limit:g} s")
        finally:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL) if os.name != "nt" else process.kill()
            process.wait()


class Candidate(Routine):
    """A function that is named as MODULE:FUNCTION, and run where we survive its crash.

    Its process is a fresh interpreter that talks over its standard streams. So it behaves the same
    on every platform and under every start method of multiprocessing, which it may use itself.
    """

    def __init__(self, name: str, time_limit: float) -> None:
        self.name = name
        self._time_limit = time_limit
        self._token = uuid.uuid4()
        self.takes_a_pair = self._process().takes_a_pair

    def _replies(self, inputs: Sequence[Sequence[Segment]]) -> Iterator[Reply | Failure]:
        process = self._process()
        process.send(inputs)
        return (process.receive(min(self._time_limit + _GRACE, 1e6)) for _ in inputs)

    def close(self) -> None:
        if process := _running.pop((os.getpid(), self._token), None):
            process.end()

    def _process(self) -> "_Process":
        key = os.getpid(), self._token
        if key not in _running:
            _running[key] = _Process(self.name, self._time_limit)
        return _running[key]


class _Process:
    def __init__(self, name: str, time_limit: float) -> None:
        self._time_limit = time_limit
        self._popen: Any = subprocess.Popen(
            [sys.executable, "-c", _START, *sys.path, os.getcwd()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        # Only a thread can wait for a pipe with a time limit on every platform.
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self.send((name, time_limit))
        self.takes_a_pair: bool = (ready := self.receive(None)) is True
        if isinstance(ready, Failure):
            self.end()
            raise InputError(f"cannot use {name}: {ready.detail}")

    def _read(self) -> None:
        with self._popen.stdout as replies, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._replies.put(pickle.load(replies))
        self._replies.put(Failure(ENDS_PYTHON, _how_it_ended(self._popen.wait())))

    def send(self, message: object) -> None:
        with suppress(OSError):  # it has crashed, which the next reply will say
            self._popen.stdin.write(pickle.dumps(message))
            self._popen.stdin.flush()

    def receive(self, seconds: float | None) -> Any:
        try:
            return self._replies.get(timeout=seconds)
        except queue.Empty:
            return Failure(HANGS, f"stopped after {self._time_limit:g} s")

    def end(self) -> None:
        self._popen.kill()
        self._popen.wait()
        self._reader.join(_GRACE)
        with suppress(OSError):
            self._popen.stdin.close()


# A worker gets a copy of the Candidate with each batch, and keeps one process for all the copies.
# That process ends with the worker, whose exit closes its standard input.
_running: dict[tuple[int, uuid.UUID], _Process] = {}


def serve() -> None:
    """A candidate's process. The function reads an empty input, and prints to standard error."""
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    del sys.argv[1:]
    signal.signal(signal.SIGINT, signal.SIG_DFL)

    def reply(message: object) -> None:
        sys.stdout.flush()
        replies.write(pickle.dumps(message))
        replies.flush()

    with suppress(EOFError, OSError):  # the command has ended
        name, time_limit = pickle.load(requests)
        try:
            function = Function(pkgutil.resolve_name(name), time_limit, name)
        except InputError as error:
            return reply(Failure("", str(error).removeprefix(f"cannot use {name}: ")))
        except (Exception, SystemExit) as error:
            return reply(Failure("", _why_not_loaded(name, error)))
        reply(function.takes_a_pair)
        while True:
            for segments in pickle.load(requests):
                (answer,) = function.run([segments])
                reply(answer._replace(error=None) if isinstance(answer, Failure) else answer)


def _why_not_loaded(name: str, error: BaseException) -> str:
    module = name.partition(":")[0]
    ours, loaded = os.path.abspath(f"{module}.py"), sys.modules.get(module)
    if os.path.isfile(ours) and not loaded:
        return f"importing {module}.py raises {type(error).__name__}: {error}"
    if os.path.isfile(ours) and getattr(loaded, "__file__", None) != ours:
        return f"an installed module is called {module} too; rename {module}.py"
    return f"{error}; name it as MODULE:FUNCTION, from the folder that holds MODULE.py"


def coordinates(point: Point) -> str:
    return " ".join(repr(value).removesuffix(".0") for value in point)


def _how_it_ended(status: int) -> str:
    if status < 0:
        return signal.strsignal(-status) or f"signal {-status}"
    return f"exit status {status}"


def _text_of(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(_MOST_PRINTED).decode(errors="replace")


@contextmanager
def _alarm() -> Iterator[Callable[[float], object]]:
    """Gives a way to raise _NoAnswer after some seconds, where there are signals.

    A test runner's own alarm is put back afterwards.
    """
    if not hasattr(signal, "SIGALRM") or threading.current_thread() is not threading.main_thread():
        yield lambda _: None
        return

    def stop(*_: object) -> None:
        raise _NoAnswer

    timer = signal.setitimer(signal.ITIMER_REAL, 0)
    handler = signal.signal(signal.SIGALRM, stop)
    try:
        yield lambda seconds: signal.setitimer(signal.ITIMER_REAL, min(seconds, 1e6))
    finally:
        signal.signal(signal.SIGALRM, handler or signal.SIG_IGN)
        signal.setitimer(signal.ITIMER_REAL, *timer)
