"""`sweep.write`: the formats, what can be checked before a run, and the steps of writing."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from sweep.model.errors import InputError, error_at, require
from sweep.model.segments import Segments
from sweep.model.table import DIMENSIONS, Table, dimensions_of, listed_names
from sweep.queries.report import Report, table_of
from sweep.queries.split.pieces import Pieces
from sweep.queries.trace import Trace, traced_segments
from sweep.reading.inputs import File, Input
from sweep.writing.targets import (
    check_place,
    is_binary,
    is_stream,
    opened,
    path_of,
    reporting,
    write_chunks,
)


@dataclass(frozen=True)
class Writer:
    """Its function takes a Table, and returns text or bytes, whole or in chunks."""

    function: str  # as "module:function", imported when it is used
    suffixes: tuple[str, ...]
    options: tuple[str, ...] = ("keep", "exact")
    streams: bool = False  # it also takes the tables of an answer's further batches
    between: str = ""  # in a streamed text, what separates two rows besides a line end
    foot: str = ""  # in a streamed text, what follows the last row
    binary: bool = False
    areas: bool = True  # it holds the polygons of areas
    ordinates: int = 4  # 4 holds Z and M, 3 holds Z and refuses M, and 2 is a flat picture
    exact_up_to: int = 0  # a result of at most so many rows gets fractions unasked
    pieces_only: bool = False
    needs: tuple[str, ...] = ()  # the modules that it imports from `extra`
    extra: str = "gis"
    update: str | None = None  # a function that writes a table into an existing file

    def write(self, first: Table, rest: Iterable[Table], stream: Any) -> None:
        function = resolve_name(self.function)
        content = function(first, rest) if self.streams else function(first)
        write_chunks([content] if isinstance(content, str | bytes) else content, stream)


WRITERS = {
    "csv": Writer("sweep.writing.formats.text:write_csv", (".csv",), streams=True, areas=False),
    "jsonl": Writer(
        "sweep.writing.formats.text:write_json_lines",
        (".jsonl", ".ndjson"),
        streams=True,
        areas=False,
    ),
    "wkt": Writer("sweep.writing.formats.text:write_wkt", (".wkt",), options=(), streams=True),
    "geojson": Writer(
        "sweep.writing.formats.text:write_geojson",
        (".geojson", ".json"),
        streams=True,
        between=",",
        foot="\n]}\n",
        ordinates=3,
    ),
    "gpkg": Writer(
        "sweep.writing.formats.gpkg:write_geopackage",
        (".gpkg",),
        binary=True,
        needs=("pyogrio", "pyarrow"),
        update="sweep.writing.formats.gpkg:update_geopackage",
    ),
    "parquet": Writer(
        "sweep.writing.formats.parquet:write_parquet",
        (".parquet", ".geoparquet"),
        streams=True,
        binary=True,
        needs=("pyarrow",),
    ),
    "svg": Writer("sweep.picture.svg:paint", (".svg",), options=(), ordinates=2),
    "html": Writer("sweep.picture.html:page", (".html", ".htm"), ordinates=2, exact_up_to=10_000),
    "dxf": Writer(
        "sweep.writing.formats.drawing:write_dxf",
        (".dxf",),
        options=(),
        ordinates=3,
        pieces_only=True,
        needs=("ezdxf",),
        extra="cad",
    ),
    "svg-drawing": Writer(
        "sweep.writing.formats.drawing:write_svg", (), options=(), ordinates=2, pieces_only=True
    ),
}
TRACE_FORMATS = {"text": (".txt",), "jsonl": (".jsonl", ".ndjson"), "html": (".html", ".htm")}


def write(
    result: Report | Trace,
    target: File,
    *,
    format: str | None = None,
    keep: Sequence[str] = (),
    keep_all: bool = False,
    exact: bool = False,
    overwrite: bool = False,
) -> None:
    """Write a result to a path, an open stream or "-" (standard output).

    The path's suffix picks the format, unless `format` names it. A stream gets CSV, or WKT for
    the pieces of `split`. `keep` names attributes to carry along, `keep_all` carries every one,
    and `exact` gives coordinates as fractions. A trace is written as text, jsonl or html.

    A file is replaced only once all is written, and an input never is. In a GeoPackage, a layer
    that sweep did not write is replaced only with `overwrite`.
    """
    if isinstance(result, Trace):
        if keep or keep_all or exact:
            raise InputError("a trace has no place for keep or exact")
        return _write_trace(result, target, format)
    if not isinstance(result, Report):
        raise InputError(f"expected the result of a query, not a {type(result).__name__}")
    Output(target, format, listed_names(keep), keep_all, exact, overwrite).write([result])


@dataclass(frozen=True)
class Output:
    """The arguments of `write`, but for the result."""

    target: File
    format: str | None = None
    keep: Sequence[str] = ()
    keep_all: bool = False
    exact: bool = False
    overwrite: bool = False

    def chosen_format(self) -> str | None:
        """The format that is named, or else that of the suffix. None means the result's default."""
        suffixes = {name: writer.suffixes for name, writer in WRITERS.items()}
        return _chosen(self.target, self.format, suffixes)

    def check(self, inputs: Iterable[File], are_pieces: bool = False) -> str | None:
        """Raise before a long run what `write` would raise after it. Returns `chosen_format`."""
        if (path := path_of(self.target)) is not None:
            check_place(path, [Input(file).real_path for file in inputs])
        if format := self.chosen_format():
            self._check_format(format, are_pieces)
        return format

    def write(self, batches: Iterable[Report]) -> None:
        """Write a result that comes in one batch or more. Only a format that streams takes more."""
        batches, path = iter(batches), path_of(self.target)
        result = next(batches)
        are_pieces = isinstance(result, Pieces)
        format = self.chosen_format() or ("wkt" if are_pieces else "csv")
        self._check_format(format, are_pieces)
        writer, first = WRITERS[format], self.table_of(result, format)
        if path is not None:
            check_place(path, _paths_of(first.segments))
            if writer.update and os.path.isfile(path) and not is_stream(path):
                with reporting(path):
                    if resolve_name(writer.update)(first, path, self.overwrite):
                        return
        with opened(self.target) as stream:
            writer.write(first, (self.table_of(batch, format) for batch in batches), stream)

    def table_of(self, result: Report, format: str) -> Table:
        """As much of the result as the format holds."""
        writer = WRITERS[format]
        exact = self.exact or (isinstance(result, Sized) and 0 < len(result) <= writer.exact_up_to)
        # A picture is often passed on, so it gets no attribute that was not asked for.
        carry = "keep" in writer.options and writer.ordinates > 2
        table = table_of(
            result, self.keep, exact, keep_all=self.keep_all, carry=carry, areas=writer.areas
        )
        if writer.ordinates == 3 and (dimensions_of(table.shapes) >= DIMENSIONS.index(" M")).any():
            raise InputError(
                f"{format} has no place for M; use --format gpkg, parquet or wkt, or add --drop-z"
            )
        return table.with_ordinates(writer.ordinates)

    def _check_format(self, format: str, are_pieces: bool) -> None:
        writer = WRITERS[format]
        if writer.pieces_only and not are_pieces:
            raise InputError(
                f"{format} holds only the pieces of split; use --format svg for a picture, or csv"
            )
        flags = {"keep": self.keep, "keep-all": self.keep_all, "exact": self.exact}
        if not writer.options and (flag := next(filter(flags.get, flags), None)):
            raise InputError(
                f"{format} output has no place for --{flag}; use --format csv or geojson"
            )
        for module in writer.needs:
            require(module, writer.extra, f"writing {format}")
        if writer.binary and path_of(self.target) is None and not is_binary(self.target):
            raise InputError(f"{format} is not text; name a file for it with -o")


def _chosen(target: File, format: str | None, formats: dict[str, tuple[str, ...]]) -> str | None:
    """`formats` has the suffixes of each."""
    if format is not None:
        if format.lower() not in formats:
            choices = ", ".join(formats)
            raise InputError(f'"{format}" is not an output format; choose from {choices}')
        return format.lower()
    if (path := path_of(target)) is None:
        return None
    suffix = os.path.splitext(path)[1].lower()
    format = next((name for name in formats if suffix in formats[name]), None)
    if format is None and not is_stream(path):
        check_place(path, [])
        known = ", ".join(suffixes[0] for suffixes in formats.values() if suffixes)
        raise error_at(path, None, f"the suffix names no output format; use {known}, or --format")
    return format


def _paths_of(segments: Segments) -> Iterator[str]:
    return (source.real_path for source in segments.sources if source.real_path)


def _write_trace(trace: Trace, target: File, format: str | None) -> None:
    if (path := path_of(target)) is not None:
        check_place(path, _paths_of(traced_segments(trace)))
    format = _chosen(target, format, TRACE_FORMATS)
    if format == "html":
        from sweep.picture.html import trace_page

        texts = [trace_page(traced_segments(trace), [vars(step) for step in trace])]
    elif format == "jsonl":
        texts = [json.dumps(vars(step)) + "\n" for step in trace]
    else:
        texts = [f"{trace}\n"] if trace else []
    with opened(target) as stream:
        write_chunks(texts, stream)
