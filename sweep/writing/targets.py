"""Where output goes: a file that is replaced whole or not at all, or a stream."""

import errno
import io
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from sweep.model.errors import InputError, error_at
from sweep.model.messages import printable
from sweep.reading.inputs import File

# The suffixes of files that make up one map, and what may follow any map's whole name.
_TOGETHER = (
    {".shp", ".shx", ".dbf", ".prj", ".cpg", ".qix", ".sbn", ".sbx"},
    {".tab", ".dat", ".map", ".id", ".ind"},
    {".mif", ".mid"},
    {".gml", ".xsd", ".gfs"},
)
_APPENDED = "-wal", "-shm", "-journal", ".xml", ".aux.xml"


def path_of(target: File | None) -> str | None:
    if target is None or target == "-" or hasattr(target, "write"):
        return None
    if not isinstance(target, str | os.PathLike):
        raise InputError(f"expected a path or an open file, not a {type(target).__name__}")
    return os.fspath(target)


def check_place(name: str, inputs: Iterable[str]) -> None:
    """Refuse a folder, a place that cannot be written, and any of the input files."""
    if not name:
        raise InputError("the output's name is empty")
    with reporting(name):
        if os.path.isdir(name) or not os.path.basename(name):
            raise error_at(name, None, "this is a folder; name a file in it")
        if is_stream(name):
            return
        path = os.path.realpath(name)
        for other in filter(os.path.exists, inputs):
            if os.path.exists(path) and os.path.samefile(path, other):
                raise error_at(name, None, "this is also an input; write to another file")
            if _belongs_to(Path(path), Path(other)):
                cause = f"this belongs to the input {Path(other).name}; write to another file"
                raise error_at(name, None, cause)
        if not os.path.isdir(os.path.dirname(path)):
            raise error_at(name, None, "its folder does not exist")
        with suppress(FileNotFoundError):
            # Opened without truncating, so this only asks whether it may be written.
            os.close(os.open(path, os.O_WRONLY))
        # Windows reports a name that it cannot hold as "not found", so only making one tells.
        with TemporaryDirectory(".part", ".sweep-", os.path.dirname(path)) as folder:
            Path(folder, os.path.basename(path)).touch()


def _belongs_to(file: Path, source: Path) -> bool:
    """A side file need not exist yet: a new .prj or -wal would change how the map is read."""
    suffix, own = file.suffix.lower(), source.suffix.lower()
    if source.is_dir():
        is_part = own == ".gdb" or any(suffix in group for group in _TOGETHER)
        return is_part and file.is_relative_to(source)
    names = {source.name + end for end in _APPENDED}
    for group in (group for group in _TOGETHER if own in group):
        names |= {source.stem + end for end in group}
    return file.parent == source.parent and file.name.lower() in map(str.lower, names)


@contextmanager
def opened(target: File) -> Iterator[Any]:
    """The stream to write to. A file is replaced once the block has succeeded."""
    if (path := path_of(target)) is not None:
        with replacing(path) as file:
            yield file
    else:
        stream = _standard_output() if isinstance(target, str) else target
        with reporting(str(getattr(stream, "name", "the output"))), closed_pipe_is_broken():
            yield stream


@contextmanager
def replacing(name: str) -> Iterator[BinaryIO]:
    """A stream whose bytes become the file once the block has succeeded.

    A symbolic link is followed, and a device or a pipe is written in place.
    """
    with reporting(name):
        if is_stream(name):
            descriptor = _descriptor(name)
            if sys.stdout:
                sys.stdout.flush()
            with open(name if descriptor is None else os.dup(descriptor), "wb") as stream:
                yield stream
            return
        path = os.path.realpath(name)
        with _draft_beside(path) as draft:
            with suppress(FileNotFoundError, PermissionError):
                old = os.stat(path)
                os.chmod(draft.name, stat.S_IMODE(old.st_mode))
                if hasattr(os, "chown"):
                    os.chown(draft.name, old.st_uid, old.st_gid)
            yield draft
            draft.flush()
            os.fsync(draft.fileno())
            draft.close()
            os.replace(draft.name, path)


@contextmanager
def reporting(name: str) -> Iterator[None]:
    """Turn a failure to write into one line. A closed pipe, as `head` leaves, is passed on."""
    try:
        yield
    except BrokenPipeError:
        raise
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        if os.name == "nt" and isinstance(error, PermissionError):
            cause = f"{cause}; if another program has it open, close it there"
        raise error_at(name, None, f"cannot be written: {cause}") from None


def draft_name() -> str:
    return f".sweep-{os.urandom(6).hex()}.part"


@contextmanager
def _draft_beside(path: str) -> Iterator[BinaryIO]:
    name = os.path.join(os.path.dirname(path), draft_name())
    try:
        with open(name, "xb") as draft:
            yield draft
    finally:
        with suppress(OSError):
            os.remove(name)


def _descriptor(name: str) -> int | None:
    """The descriptor that a name like /dev/stdout stands for, even if that leads to a file."""
    folder, base = os.path.split(name)
    if folder in ("/dev/fd", "/proc/self/fd") and base.isdecimal():
        return int(base)
    return {"/dev/stdout": 1, "/dev/stderr": 2}.get(name)


def is_stream(name: str) -> bool:
    """Whether this names a device, a pipe or an open stream."""
    special = os.path.exists(name) and not os.path.isfile(name) and not os.path.isdir(name)
    return special or _descriptor(name) is not None


@contextmanager
def closed_pipe_is_broken() -> Iterator[None]:
    """Windows calls a write to a closed pipe an invalid argument. Raise what other systems do."""
    try:
        yield
    except OSError as error:
        if os.name == "nt" and error.errno == errno.EINVAL:
            raise BrokenPipeError from None
        raise


def _standard_output() -> Any:
    """Its bytes, since the output is UTF-8 whatever the locale."""
    if sys.stdout is None:
        raise InputError("standard output is closed; name a file with -o")
    sys.stdout.flush()
    return getattr(sys.stdout, "buffer", sys.stdout)


def is_binary(stream: object) -> bool:
    return isinstance(stream, io.RawIOBase | io.BufferedIOBase)


def write_chunks(chunks: Iterable[str | bytes], stream: Any) -> None:
    binary, terminal = is_binary(stream), hasattr(stream, "isatty") and stream.isatty()
    for chunk in chunks:
        if isinstance(chunk, str) and terminal:
            chunk = printable(chunk)
        if isinstance(chunk, str) and not chunk.isascii():
            # JSON escapes and file names can bring in lone surrogates, which no encoding holds.
            chunk = chunk.encode(errors="backslashreplace").decode()
        rest = chunk.encode() if binary and isinstance(chunk, str) else chunk
        while rest:
            # Standard output is a raw stream under `python -u`, and such may take only a part.
            taken = stream.write(rest)
            rest = rest[taken or 0 :] if isinstance(stream, io.RawIOBase) else rest[:0]
        stream.flush()
