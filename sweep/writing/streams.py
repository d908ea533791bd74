"""Sending a writer's text or bytes to a file or a stream."""

import errno
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Any

from sweep.model.errors import InputError
from sweep.model.messages import printable
from sweep.model.table import Table
from sweep.reading.inputs import File
from sweep.writing.registry import Writer
from sweep.writing.replacing import replacing, reporting


def path_of(target: File | None) -> str | None:
    if target is None or target == "-" or hasattr(target, "write"):
        return None
    if not isinstance(target, str | os.PathLike):
        raise InputError(f"expected a path or an open file, not a {type(target).__name__}")
    return os.fspath(target)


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


def write_tables(writer: Writer, tables: Iterable[Table], stream: Any) -> None:
    function = resolve_name(writer.function)
    if not writer.holds_z:
        tables = map(Table.without_z, tables)
    content = function(tables) if writer.streams else function(*tables)
    write_chunks([content] if isinstance(content, str | bytes) else content, stream)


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
