"""`sweep.write`: the formats, what can be checked before a run, and the steps of writing."""

import json
import os
from collections.abc import Iterable, Sequence, Sized
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from sweep.model.errors import InputError, error_at, require
from sweep.model.segments import Segments
from sweep.model.table import Table, listed_names, ordinates_of
from sweep.queries.report import Report, table_of
from sweep.reading.inputs import File, Input
from sweep.writing.targets import check_place, is_binary, is_stream, path_of, reporting, write_to

if TYPE_CHECKING:
    from sweep.queries.trace import Trace


class Writer(NamedTuple):
    """Its function takes a Table, and returns text or bytes, whole or in chunks."""

    function: str  # as "module:function", imported when it is used
    suffixes: tuple[str, ...]
    ordinates: int = 4  # 4 holds Z and M, 3 holds Z and refuses M, and 2 is a flat picture
    options: tuple[str, ...] = ("keep", "exact")


WRITERS = {
    "csv": Writer("sweep.writing.formats.text:write_csv", (".csv",)),
    "jsonl": Writer("sweep.writing.formats.text:write_json_lines", (".jsonl", ".ndjson")),
    "wkt": Writer("sweep.writing.formats.text:write_wkt", (".wkt",), options=()),
    "geojson": Writer("sweep.writing.formats.text:write_geojson", (".geojson", ".json"), 3),
    "gpkg": Writer("sweep.writing.formats.gpkg:write_geopackage", (".gpkg",)),
    "parquet": Writer("sweep.writing.formats.parquet:write_parquet", (".parquet", ".geoparquet")),
    "svg": Writer("sweep.picture.svg:paint", (".svg",), 2, options=()),
    "html": Writer("sweep.picture.html:page", (".html", ".htm"), 2),
    "dxf": Writer("sweep.writing.formats.drawing:write_dxf", (".dxf",), 3, options=()),
    "svg-drawing": Writer("sweep.writing.formats.drawing:write_svg", (), 2, options=()),
}
# The functions of these also take the tables of an answer's further batches.
STREAMED = "csv", "jsonl", "wkt", "geojson", "parquet"
_NEEDS = {"gpkg": ["pyogrio", "pyarrow"], "parquet": ["pyarrow"], "dxf": ["ezdxf"]}
# Past so many attributes of pieces, such as a map's tags, nulls would be nearly all of a JSON file.
_MOST_WITH_NULLS = 100
_EXACT_IN_A_PAGE = 10_000  # a page of at most so many rows gets fractions unasked
TRACE_FORMATS = {"text": (".txt",), "jsonl": (".jsonl", ".ndjson"), "html": (".html", ".htm")}


def write(
    result: "Report | Trace",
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
    if isinstance(result, Report):
        Output(target, format, listed_names(keep), keep_all, exact, overwrite).write([result])
    else:
        _write_trace(result, target, format, has_options=bool(keep or keep_all or exact))


class Output(NamedTuple):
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

    def check(self, inputs: Iterable[File], layers: Sequence[str] = ()) -> str | None:
        """Raise before a long run what `write` would raise after it. Returns `chosen_format`.

        `layers` are the names of the result's tables, as far as they are known.
        """
        check_place(self.target, [Input(file).real_path for file in inputs])
        if format := self.chosen_format():
            self._check_format(format, "pieces" in layers)
        if not self.overwrite and (path := self._geopackage_to_update()):
            with reporting(path):
                resolve_name("sweep.writing.formats.gpkg:refuse_others_layers")(path, layers)
        return format

    def write(self, batches: Iterable[Report]) -> None:
        """Write a result that comes in one batch or more. Only a format that streams takes more."""
        result = next(batches := iter(batches))
        format = self.chosen_format() or ("wkt" if result._name == "pieces" else "csv")
        self._check_format(format, result._name == "pieces")
        first, function = self.table_of(result, format), resolve_name(WRITERS[format].function)
        check_place(self.target, _paths_of(first.segments))
        if path := self._geopackage_to_update():
            update = resolve_name("sweep.writing.formats.gpkg:update_geopackage")
            with reporting(path):
                update(first, path, self.overwrite)
        elif format in STREAMED:
            write_to(self.target, function(first, (self.table_of(b, format) for b in batches)))
        else:
            content = function(first)
            write_to(self.target, [content] if isinstance(content, str | bytes) else content)

    def table_of(self, result: Report, format: str) -> Table:
        """As much of the result as the format holds."""
        writer = WRITERS[format]
        size = len(result) if format == "html" and isinstance(result, Sized) else 0
        exact, areas = self.exact or 0 < size <= _EXACT_IN_A_PAGE, format not in ("csv", "jsonl")
        # A picture is often passed on, so it gets no attribute that was not asked for.
        carry = "keep" in writer.options and writer.ordinates > 2
        most = _MOST_WITH_NULLS if "json" in format and result._name == "pieces" else None
        table = table_of(
            result, self.keep, exact, keep_all=self.keep_all, carry=carry, areas=areas, most=most
        )
        if writer.ordinates == 3 and (ordinates_of(table.shapes)[1] > 1).any():
            raise InputError(
                f"{format} has no place for M; use --format gpkg, parquet or wkt, or add --drop-z"
            )
        return table.with_ordinates(writer.ordinates)

    def _check_format(self, format: str, are_pieces: bool) -> None:
        if format in ("dxf", "svg-drawing") and not are_pieces:
            raise InputError(f"{format} holds only the pieces of split; for a picture, use svg")
        flags = {"keep": self.keep, "keep-all": self.keep_all, "exact": self.exact}
        if not WRITERS[format].options and (flag := next(filter(flags.get, flags), None)):
            raise InputError(f"{format} output has no place for --{flag}; use csv or geojson")
        for module in _NEEDS.get(format, ()):
            require(module, "cad" if format == "dxf" else "gis", f"writing {format}")
        if format in ("gpkg", "parquet") and not (path_of(self.target) or is_binary(self.target)):
            raise InputError(f"{format} is not text; name a file for it with -o")

    def _geopackage_to_update(self) -> str | None:
        """Its path, if the target is a database. Any other file is replaced whole."""
        path = path_of(self.target)
        if path and self.chosen_format() == "gpkg" and os.path.isfile(path) and not is_stream(path):
            with reporting(path), open(path, "rb") as file:
                return path if file.read(16) == b"SQLite format 3\0" else None
        return None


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


def _paths_of(segments: Segments) -> list[str]:
    return [source.real_path for source in segments.sources]


def _write_trace(trace: "Trace", target: File, format: str | None, has_options: bool) -> None:
    from sweep.queries.trace import Trace, traced_segments

    if not isinstance(trace, Trace):
        raise InputError(f"expected the result of a query, not a {type(trace).__name__}")
    if has_options:
        raise InputError("a trace has no place for keep or exact")
    check_place(target, _paths_of(traced_segments(trace)))
    format = _chosen(target, format, TRACE_FORMATS)
    if format == "html":
        from sweep.picture.html import trace_page

        write_to(target, [trace_page(traced_segments(trace), [vars(step) for step in trace])])
    elif format == "jsonl":
        write_to(target, [json.dumps(vars(step)) + "\n" for step in trace])
    else:
        write_to(target, [f"{trace}\n"] if trace else [])
