"""A command's inputs as portions, each of which can be read on its own, on any machine."""

import codecs
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from sweep.formats import folders, reprojecting
from sweep.formats.choosing import choose_format
from sweep.formats.inputs import File, Input
from sweep.formats.options import ReadOptions
from sweep.formats.readers import READERS
from sweep.formats.where import only, select
from sweep.model.arrays import Floats
from sweep.model.errors import InputError, error_at, noting_warnings, warn
from sweep.model.segments import Segments, catalog_of, from_rows, with_sources
from sweep.model.source import Source


@dataclass(frozen=True)
class Portion:
    """A file, or some rows of a Parquet file."""

    name: str  # as typed
    path: str  # the same file from any working folder
    format: str
    options: ReadOptions
    folder: str = ""  # the folder that was named in its stead
    rows: range | None = None
    left_out: bool = False  # it lacks an attribute that `where` needs, and that its folder has


def plan(
    files: Sequence[File], options: ReadOptions, layers: Sequence[str | None] = ()
) -> list[list[tuple[Portion, Input]]]:
    """For each file, itself; for each folder, the maps in it. `layers` has one for each."""
    if not files:
        raise InputError("name at least one file to read")
    opened = [_opened(file, options) for file in files]
    if [source.name for _, sources in opened for source in sources].count("<stdin>") > 1:
        raise InputError("standard input (-) can be read only once")
    planned = []
    for at, (folder, sources) in enumerate(opened):
        own = replace(options, layer=layers[at]) if layers else options
        formats = [options.format or choose_format(source) for source in sources]
        if layers:
            own.refuse_unused(["layer"], formats)
        planned.append(
            [
                (Portion(source.name, os.path.abspath(source.name), format, own, folder), source)
                for source, format in zip(sources, formats, strict=True)
            ]
        )
    formats = [portion.format for named in planned for portion, _ in named]
    options.refuse_unused(["layer", "columns", "encoding", "tolerance"], formats)
    return planned


def _opened(file: File, options: ReadOptions) -> tuple[str, list[Input]]:
    source = Input(file, options.encoding)
    if not folders.is_folder(file, options.format):
        return "", [source]
    names = folders.files_in(source.name, options.format)
    return source.name, [Input(name, options.encoding) for name in names]


def cut(
    files: Sequence[File], options: ReadOptions, vertices: int, layers: Sequence[str | None] = ()
) -> list[list[Portion]]:
    """The portions of each file or folder. Parquet is cut into runs of about so many vertices."""
    return [
        [part for portion, source in named for part in _cut(portion, source, vertices)]
        for named in plan(files, options, layers)
    ]


def _cut(portion: Portion, source: Input, vertices: int) -> list[Portion]:
    if not _can_be_reopened(source):
        is_pipe = portion.name == "<stdin>" or os.path.exists(portion.name)
        cause = "workers cannot read a pipe; save it as a file" if is_pipe else "no such file"
        raise error_at(portion.name, None, cause)
    if portion.format != "parquet" or not source.path or _is_blank(source.path):
        return [portion]
    from sweep.formats.parquet import row_ranges

    ranges = row_ranges(source.path, portion.name, portion.options.columns, vertices)
    return [replace(portion, rows=rows) for rows in ranges]


def read_portion(portion: Portion) -> Segments:
    """With `--crs utm`, call `in_one_zone` first."""
    return projected(parse(portion), portion.options.crs)


def extent_of(portion: Portion) -> Floats:
    return reprojecting.extent(parse(portion))


def in_one_zone(portions: Iterable[Portion], extents: Iterable[Floats]) -> list[Portion]:
    zone = reprojecting.utm_zone(extents)
    return [replace(portion, options=replace(portion.options, crs=zone)) for portion in portions]


def as_whole_folders(portions: Sequence[Portion], sources: Sequence[Source]) -> list[Portion]:
    """To `where` a folder is one file, which has an attribute if any of its `sources` has."""
    pairs = list(zip(portions, sources, strict=True))
    needs = [condition for condition in portions[0].options.where if not condition.holds("")]
    had = {
        (p.folder, c) for p, s in pairs for c in needs if p.folder and c.applies_to(s.attributes)
    }
    return [
        replace(portion, left_out=True)
        if any((portion.folder, c) in had and not c.applies_to(source.attributes) for c in needs)
        else portion
        for portion, source in pairs
    ]


def unless_left_out(portion: Portion, segments: Segments) -> Segments:
    count = catalog_of(segments).feature_count
    return only(segments, np.zeros(count, np.bool_)) if portion.left_out else segments


def projected(segments: Segments, crs: str | None) -> Segments:
    return reprojecting.reproject(segments, crs) if crs else segments


def parse(portion: Portion, source: Input | None = None) -> Segments:
    """The features that `where` keeps, still in their own coordinate system."""
    options = portion.options
    with noting_warnings() as noted:
        segments = _call_reader(portion, source or Input(portion.path, options.encoding))
        (known,) = catalog_of(segments).sources
        if not len(segments) and not noted and not _is_narrowed(portion):
            warn(f"{portion.name}: the input holds no geometry")
        if known.implied_degrees and not reprojecting.may_be_degrees(segments.coordinates):
            known = replace(known, implied_degrees=False)
        if portion.folder:
            known = folders.with_folder_values(known, portion.folder)
        segments = unless_left_out(portion, select(with_sources(segments, [known]), options.where))
    (known,) = catalog_of(segments).sources
    segments = with_sources(segments, [replace(known, warnings=tuple(noted))])
    return reprojecting.with_system(segments, options.assume_crs, bool(options.crs))


def _is_narrowed(portion: Portion) -> bool:
    """Whether the reader saw only some of the file."""
    return bool(portion.rows or (portion.options.where and READERS[portion.format].uses("where")))


def _call_reader(portion: Portion, source: Input) -> Segments:
    reader = READERS[portion.format]
    content: str | bytes | Path
    if reader.takes == "text":
        content = source.text
    elif reader.takes == "path" and source.path and _can_be_reopened(source):
        content = source.path
    else:
        content = source.data
    if _is_blank(content):
        warn(f"{portion.name}: the input is empty")
        nothing = Source(np.arange(0), portion.name, blank=True)
        return from_rows(np.empty((0, 4)), nothing, "decimal")
    given = {**vars(portion.options), "rows": portion.rows}
    segments: Segments = resolve_name(reader.function)(
        content, portion.name, *(given[option] for option in reader.options)
    )
    return segments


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


def _can_be_reopened(source: Input) -> bool:
    """A pipe cannot, and a missing file is left for `Input` to report."""
    return os.path.isfile(source.name) or os.path.isdir(source.name)
