"""A trace as text, as JSON Lines, or as a page to step through."""

import json
import os
from collections.abc import Callable, Iterable

from sweep.model.errors import InputError, error_at
from sweep.queries.trace import Trace, traced_segments
from sweep.reading.inputs import File
from sweep.writing.replacing import check_place, is_stream
from sweep.writing.streams import opened, path_of, write_chunks


def _text(trace: Trace) -> Iterable[str]:
    return [f"{trace}\n"] if trace else []


def _json_lines(trace: Trace) -> Iterable[str]:
    return (json.dumps(vars(step)) + "\n" for step in trace)


def _page(trace: Trace) -> Iterable[str]:
    from sweep.picture.trace import trace_page

    return [trace_page(traced_segments(trace), [vars(step) for step in trace])]


FORMATS: dict[str, Callable[[Trace], Iterable[str]]] = {
    "text": _text,
    "jsonl": _json_lines,
    "html": _page,
}
_SUFFIXES = {".txt": "text", ".jsonl": "jsonl", ".ndjson": "jsonl", ".html": "html", ".htm": "html"}


def write_trace(trace: Trace, target: File, format: str | None) -> None:
    path = path_of(target)
    if path is not None:
        sources = traced_segments(trace).sources
        check_place(path, [source.real_path for source in sources if source.real_path])
    if format is None and path is not None:
        format = _SUFFIXES.get(os.path.splitext(path)[1].lower())
        if format is None and not is_stream(path):
            cause = "the suffix names no format of a trace; use .txt, .jsonl, .html, or --format"
            raise error_at(path, None, cause)
    if (spell := FORMATS.get((format or "text").lower())) is None:
        raise InputError(f'"{format}" is no format of a trace; choose from {", ".join(FORMATS)}')
    with opened(target) as stream:
        write_chunks(spell(trace), stream)
