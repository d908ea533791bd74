"""Results to files and streams."""

import io
import os
import sys
from collections.abc import Iterable, Sequence
from pkgutil import resolve_name
from typing import Any

from sweep.formats.inputs import File, Input
from sweep.formats.reading import FileSource
from sweep.formats.replacing import check_place, is_stream, replacing, reporting
from sweep.formats.writers import WRITERS
from sweep.model.errors import InputError, error_at, require
from sweep.model.segments import catalog_of
from sweep.model.table import listed_names
from sweep.results.report import Report, table_of


def write(
    result: Report,
    target: File,
    *,
    format: str | None = None,
    keep: Sequence[str] = (),
    exact: bool = False,
) -> None:
    """Write a result to a path, an open stream or "-" (standard output).

    The path's suffix picks the format, unless `format` names it. A stream gets CSV, or WKT for
    the pieces of `split`. `keep` names attributes to carry along, and `exact` gives coordinates
    as fractions. A file is replaced only once all is written, and an input never is.
    """
    if not isinstance(result, Report):
        raise InputError(f"expected the result of a query, not a {type(result).__name__}")
    keep = listed_names(keep)
    table = table_of(result, keep, exact)
    path = _path(target)
    if path is not None:
        sources = catalog_of(table.segments).sources
        check_place(path, [known.real_path for known in sources if isinstance(known, FileSource)])
    format = _choose_format(path, format) or ("csv" if table.has_place else "wkt")
    _check_format(format, target, keep, exact)
    if WRITERS[format].always_exact and not exact:
        table = table_of(result, exact=True)
    content = resolve_name(WRITERS[format].function)(table)
    chunks = [content] if isinstance(content, str | bytes) else content
    if path is not None:
        with replacing(path) as file:
            _pour(chunks, file)
    else:
        stream = target
        if isinstance(target, str):
            if sys.stdout is None:
                raise InputError("standard output is closed; name a file with -o")
            # The output is UTF-8, whatever the locale.
            sys.stdout.flush()
            stream = getattr(sys.stdout, "buffer", sys.stdout)
        with reporting(str(getattr(stream, "name", "the output"))):
            _pour(chunks, stream)


def check_target(
    target: File | None,
    format: str | None,
    inputs: Iterable[File],
    *,
    keep: Sequence[str] = (),
    exact: bool = False,
) -> None:
    """Raise before a long run what `write` would raise after it. None is standard output."""
    path = _path(target)
    if path is not None:
        check_place(path, [Input(file).real_path for file in inputs])
    format = _choose_format(path, format)
    if format:
        _check_format(format, target, keep, exact)


def _path(target: File | None) -> str | None:
    if target is None or target == "-" or hasattr(target, "write"):
        return None
    if not isinstance(target, str | os.PathLike):
        raise InputError(f"expected a path or an open file, not a {type(target).__name__}")
    return os.fspath(target)


def _choose_format(path: str | None, format: str | None) -> str | None:
    if format is not None:
        if format.lower() not in WRITERS:
            choices = ", ".join(WRITERS)
            raise InputError(f'"{format}" is not an output format; choose from {choices}')
        return format.lower()
    if path is None:
        return None
    suffix = os.path.splitext(path)[1].lower()
    format = next((name for name, writer in WRITERS.items() if suffix in writer.suffixes), None)
    if format is None and not is_stream(path):
        known = ", ".join(writer.suffixes[0] for writer in WRITERS.values())
        raise error_at(path, None, f"the suffix names no output format; use {known}, or --format")
    return format


def _check_format(format: str, target: File | None, keep: Sequence[str], exact: bool) -> None:
    writer = WRITERS[format]
    for option, given in (("keep", keep), ("exact", exact)):
        if given and option not in writer.options:
            raise InputError(
                f"{format} output has no place for --{option}; use --format csv or geojson"
            )
    if writer.gdal:
        require("pyogrio", "gis", f"writing {format}")
        if _path(target) is None and not _is_binary(target):
            raise InputError(f"{format} is not text; name a file for it with -o")


def _is_binary(stream: object) -> bool:
    return isinstance(stream, io.RawIOBase | io.BufferedIOBase)


def _pour(chunks: Iterable[str | bytes], stream: Any) -> None:
    binary = _is_binary(stream)
    for chunk in chunks:
        if isinstance(chunk, str) and not chunk.isascii():
            # JSON escapes and file names can bring in lone surrogates, which no encoding holds.
            chunk = chunk.encode(errors="backslashreplace").decode()
        rest = chunk.encode() if binary and isinstance(chunk, str) else chunk
        while rest:
            # Standard output is a raw stream under `python -u`, and such may take only a part.
            taken = stream.write(rest)
            rest = rest[taken or 0 :] if isinstance(stream, io.RawIOBase) else rest[:0]
    stream.flush()
