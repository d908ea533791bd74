"""`sweep.write`, and the checks of a target that can be made before a run."""

import os
from collections.abc import Iterable, Sequence
from pkgutil import resolve_name

from sweep.model.errors import InputError, error_at, require
from sweep.model.table import listed_names
from sweep.queries.report import Report, table_of
from sweep.queries.trace import Trace
from sweep.reading.inputs import File, Input
from sweep.writing.kept import alike
from sweep.writing.registry import WRITERS, Writer
from sweep.writing.replacing import check_place, is_stream, reporting
from sweep.writing.streams import is_binary, opened, path_of, write_tables
from sweep.writing.texts import with_first
from sweep.writing.trace import write_trace


def write(
    result: Report | Trace,
    target: File,
    *,
    format: str | None = None,
    keep: Sequence[str] = (),
    exact: bool = False,
) -> None:
    """Write a result to a path, an open stream or "-" (standard output).

    The path's suffix picks the format, unless `format` names it. A stream gets CSV, or WKT for
    the pieces of `split`. `keep` names attributes to carry along, and `exact` gives coordinates
    as fractions. A file is replaced only once all is written, and an input never is. A trace is
    written as text, jsonl or html.
    """
    if isinstance(result, Trace):
        if keep or exact:
            raise InputError("a trace has no place for keep or exact")
        return write_trace(result, target, format)
    if not isinstance(result, Report):
        raise InputError(f"expected the result of a query, not a {type(result).__name__}")
    write_batches([result], target, format=format, keep=listed_names(keep), exact=exact)


def write_batches(
    batches: Iterable[Report],
    target: File,
    *,
    format: str | None,
    keep: Sequence[str],
    exact: bool,
    several: bool = False,
) -> None:
    """As `write`, for a result in one batch or more. Only a format that streams takes more.

    `several` says that a row may have several features, so that kept attributes may be lists.
    """
    path = path_of(target)
    format = choose_format(target, format)
    in_fractions = exact or (format is not None and WRITERS[format].always_exact)
    table, tables = with_first(table_of(batch, keep, in_fractions) for batch in batches)
    if path is not None:
        sources = table.segments.sources
        check_place(path, [known.real_path for known in sources if known.real_path])
    format = format or ("csv" if table.has_place else "wkt")
    writer = _check_format(format, target, keep, exact, table.has_place)
    if several and keep and writer.typed:
        tables = alike(tables)
    if path and writer.update and os.path.isfile(path) and not is_stream(path):
        with reporting(path):
            if resolve_name(writer.update)(table, path):
                return
    with opened(target) as stream:
        write_tables(writer, tables, stream)


def check_target(
    target: File | None,
    format: str | None,
    inputs: Iterable[File],
    *,
    keep: Sequence[str] = (),
    exact: bool = False,
    has_place: bool | None = None,
) -> str | None:
    """Raise before a long run what `write` would raise after it, and return `choose_format`.

    A target of None is standard output.
    """
    path = path_of(target)
    if path is not None:
        check_place(path, [Input(file).real_path for file in inputs])
    format = choose_format(target, format)
    if format:
        _check_format(format, target, keep, exact, has_place)
    return format


def choose_format(target: File | None, format: str | None) -> str | None:
    """The format that is named, or else that of the suffix. None means the result's default."""
    path = path_of(target)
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
        check_place(path, [])
        known = ", ".join(suffix for writer in WRITERS.values() for suffix in writer.suffixes[:1])
        raise error_at(path, None, f"the suffix names no output format; use {known}, or --format")
    return format


def _check_format(
    format: str, target: File | None, keep: Sequence[str], exact: bool, has_place: bool | None
) -> Writer:
    writer = WRITERS[format]
    if writer.pieces_only and has_place:
        raise InputError(
            f"{format} holds only the pieces of split; use --format svg for a picture, or csv"
        )
    for option, given in (("keep", keep), ("exact", exact)):
        if given and option not in writer.options:
            raise InputError(
                f"{format} output has no place for --{option}; use --format csv or geojson"
            )
    for module in writer.needs:
        require(module, writer.extra, f"writing {format}")
    if writer.binary and path_of(target) is None and not is_binary(target):
        raise InputError(f"{format} is not text; name a file for it with -o")
    return writer
