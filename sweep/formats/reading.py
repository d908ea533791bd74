"""Files to segments."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sweep.formats import reprojecting
from sweep.formats.inputs import File, Input
from sweep.formats.options import ReadOptions
from sweep.formats.portions import (
    Portion,
    as_whole_folders,
    parse,
    plan,
    projected,
    unless_left_out,
)
from sweep.formats.where import refuse_absent, warn_if_none_kept
from sweep.model.errors import noting_warnings
from sweep.model.segments import Segments, catalog_of, concatenate, with_sources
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
    crs: object = None,
    assume_crs: object = None,
    where: str | Iterable[str] | None = None,
) -> Segments:
    """Read paths, folders, open files or "-" (standard input), numbering segments in that order.

    The suffix or else the content picks the format, unless `format` names it. `layer` is for
    GIS files and DXF, `columns` for tables, and `tolerance` for the curves of SVG and DXF.

    `crs` reprojects every file, to a code such as "EPSG:3067" or to "utm"; `assume_crs` is the
    system of those that name none. `where` keeps the features that meet a condition, or each of
    several: "NAME", "NAME=A,B" or "NAME!=A,B".
    """
    options = ReadOptions.checked(
        format,
        crs,
        assume_crs,
        where,
        layer=layer,
        columns=columns,
        encoding=encoding,
        tolerance=tolerance,
    )
    return concatenate([part for parts in read_each(files, options) for part in parts])


def read_each(
    files: Sequence[File], options: ReadOptions, layers: Sequence[str | None] = ()
) -> list[list[Segments]]:
    """As `read`, without joining: for each file or folder, the segments of its files."""
    with noting_warnings() as noted:
        planned = plan(files, options, layers)
        named = list(map(_read_named, planned))
        sources = [_source(part) for parts in named for part in parts]
        refuse_absent(options.where, (name for source in sources for name in source.attributes))
        for parts in named:
            warn_if_none_kept(options.where, list(map(_source, parts)))
        reprojecting.warn_if_not_assumed(options.assume_crs, sources)
        crs = options.crs
        if crs == reprojecting.UTM:
            crs = reprojecting.utm_zone(reprojecting.extent(p) for parts in named for p in parts)
    # The first file carries the warnings that are about no one file.
    carried = {message for source in sources for message in source.warnings}
    if general := [message for message in noted if message not in carried]:
        first = replace(sources[0], warnings=(*sources[0].warnings, *general))
        named[0][0] = with_sources(named[0][0], [first])
    return [[projected(parts.pop(0), crs) for _ in range(len(parts))] for parts in named]


def _read_named(inputs: list[tuple[Portion, Input]]) -> list[Segments]:
    portions = [portion for portion, _ in inputs]
    # Popping lets go of each file's text once it is read.
    parts = [_read_one(*inputs.pop(0)) for _ in portions]
    return list(map(unless_left_out, as_whole_folders(portions, list(map(_source, parts))), parts))


def _read_one(portion: Portion, source: Input) -> Segments:
    segments = parse(portion, source)
    return with_sources(
        segments, [FileSource(**vars(_source(segments)), real_path=source.real_path)]
    )


def _source(segments: Segments) -> Source:
    return catalog_of(segments).sources[0]
