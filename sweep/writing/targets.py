"""Where output goes: a file that is replaced whole or not at all, or a stream."""

import errno
import io
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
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


def check_place(target: File, inputs: Iterable[str]) -> None:
    """Refuse a folder, a place that cannot be written, and any of the input files."""
    if (name := path_of(target)) is None:
        return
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
        from tempfile import TemporaryDirectory  # slow to import, and a stream needs none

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


def write_to(target: File, chunks: Iterable[str | bytes]) -> None:
    """A file is replaced once all is written. A device or a pipe is written in place."""
    name = path_of(target) or str(getattr(target, "name", "the output"))
    with reporting(name), closed_pipe_is_broken(), _opened(target) as stream:
        terminal = hasattr(stream, "isatty") and stream.isatty()
        for chunk in chunks:
            if isinstance(chunk, str):
                # Lone surrogates, from JSON escapes or file names, are in no encoding.
                chunk = (printable(chunk) if terminal else chunk).encode(errors="backslashreplace")
                chunk = chunk if is_binary(stream) else chunk.decode()
            while chunk:
                # Standard output is a raw stream under `python -u`, and such may take only a part.
                taken = stream.write(chunk)
                chunk = chunk[taken or 0 :] if isinstance(stream, io.RawIOBase) else b""
            stream.flush()


def _opened(target: File) -> AbstractContextManager[Any]:
    if (path := path_of(target)) and not is_stream(path):
        return _replacing(os.path.realpath(path))
    if sys.stdout:
        sys.stdout.flush()
    elif target == "-":
        raise InputError("standard output is closed; name a file with -o")
    if path is None:
        # Standard output takes bytes, since ours is UTF-8 whatever the locale.
        return nullcontext(getattr(sys.stdout, "buffer", sys.stdout) if target == "-" else target)
    return open(path if (number := _descriptor(path)) is None else os.dup(number), "wb")


@contextmanager
def _replacing(path: str) -> Iterator[BinaryIO]:
    """A stream whose bytes become the file once the block has succeeded."""
    name = os.path.join(os.path.dirname(path), draft_name())
    try:
        with open(name, "xb") as draft:
            with suppress(FileNotFoundError, PermissionError):
                old = os.stat(path)
                os.chmod(name, stat.S_IMODE(old.st_mode))
                if hasattr(os, "chown"):
                    os.chown(name, old.st_uid, old.st_gid)
            yield draft
            os.fsync(draft.fileno())
        os.replace(name, path)
    finally:
        with suppress(OSError):
            os.remove(name)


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


def is_binary(stream: object) -> bool:
    return isinstance(stream, io.RawIOBase | io.BufferedIOBase)
