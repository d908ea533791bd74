"""Files to segments."""

import codecs
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from sweep.formats.choosing import choose_format
from sweep.formats.inputs import File, Input
from sweep.formats.readers import READERS
from sweep.model.errors import InputError, noting_warnings, warn
from sweep.model.segments import Segments, catalog_of, concatenate, from_rows, with_sources
from sweep.model.source import Source


@dataclass(frozen=True)
class FileSource(Source):
    """Remembers its file, whatever the working folder becomes, so that no output replaces it."""

    real_path: str = ""


def read(
    *files: File,
    format: str | None = None,
    layer: str | None = None,
    columns: str | Sequence[str | int] | None = None,
    encoding: str | None = None,
    tolerance: float | None = None,
) -> Segments:
    """Read paths, open files or "-" (standard input), numbering their segments in that order.

    The suffix or else the content picks the format, unless `format` names it. `layer` is for
    GIS files and DXF, `columns` for tables, and `tolerance` for the curves of SVG and DXF.
    """
    return concatenate(
        read_each(
            files,
            format=format,
            layer=layer,
            columns=columns,
            encoding=encoding,
            tolerance=tolerance,
        )
    )


def read_each(
    files: Sequence[File],
    *,
    format: str | None = None,
    layer: str | None = None,
    columns: str | Sequence[str | int] | None = None,
    encoding: str | None = None,
    tolerance: float | None = None,
) -> list[Segments]:
    """As `read`, without joining the files. An option need apply to only one of them."""
    if not files:
        raise InputError("name at least one file to read")
    if format is not None and format.lower() not in READERS:
        raise InputError(f'"{format}" is not an input format; choose from {", ".join(READERS)}')
    inputs = [Input(file, encoding) for file in files]
    if [source.name for source in inputs].count("<stdin>") > 1:
        raise InputError("standard input (-) can be read only once")
    formats = [format.lower() if format else choose_format(source) for source in inputs]
    options = {"layer": layer, "columns": columns, "encoding": encoding, "tolerance": tolerance}
    for option, value in options.items():
        if value is not None and not any(READERS[name].uses(option) for name in formats):
            users = ", ".join(name for name, reader in READERS.items() if reader.uses(option))
            given = ", ".join(dict.fromkeys(formats))
            raise InputError(f"--{option} does not apply to {given} input; it is for {users}")
    # Popping lets go of each file's text once it is read.
    return [_read_one(inputs.pop(0), name, options) for name in formats]


def _read_one(source: Input, format: str, options: Mapping[str, object]) -> Segments:
    reader = READERS[format]
    content: str | bytes | Path
    if reader.takes == "text":
        content = source.text
    elif reader.takes == "path" and source.path and _can_be_reopened(source):
        content = source.path
    else:
        content = source.data
    with noting_warnings() as noted:
        if _is_blank(content):
            warn(f"{source.name}: the input is empty")
            nothing = Source(np.arange(0), source.name, blank=True)
            segments = from_rows(np.empty((0, 4)), nothing, "decimal")
        else:
            segments = resolve_name(reader.function)(
                content, source.name, *(options[option] for option in reader.options)
            )
            if not len(segments) and not noted:
                warn(f"{source.name}: the input holds no geometry")
    (known,) = catalog_of(segments).sources
    known = replace(
        known,
        warnings=tuple(noted),
        implied_degrees=known.implied_degrees and _may_be_degrees(segments),
    )
    return with_sources(segments, [FileSource(**vars(known), real_path=source.real_path)])


def _is_blank(content: str | bytes | Path) -> bool:
    if isinstance(content, Path):
        try:
            with content.open("rb") as file:
                return all(map(_is_blank, iter(lambda: file.read(65536), b"")))
        except OSError:
            return False  # A folder, or a fault that the reader will name.
    if isinstance(content, bytes):
        content = content.removeprefix(codecs.BOM_UTF8)
    return not content or content.isspace()


def _may_be_degrees(segments: Segments) -> bool:
    """Longitudes may run to 360, and rounding may carry a vertex just past a pole."""
    x, y = segments.coordinates[:, 0::2], segments.coordinates[:, 1::2]
    return not len(x) or (max(x.max(), -x.min()) < 361 and max(y.max(), -y.min()) < 91)


def _can_be_reopened(source: Input) -> bool:
    """A pipe cannot, and a missing file is left for `Input` to report."""
    return os.path.isfile(source.name) or os.path.isdir(source.name)
