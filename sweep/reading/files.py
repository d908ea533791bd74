"""Files to segments."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from sweep.crs import reprojecting
from sweep.crs.names import refuse_mixed_crs
from sweep.crs.reprojecting import checked_crs
from sweep.model.arrays import Floats, changes, record
from sweep.model.errors import InputError, error_at, warn
from sweep.model.features import Features, Skipped, Source
from sweep.model.segments import Segments, concatenate, segments_of
from sweep.reading import folders
from sweep.reading.inputs import HEAD, File, Input, is_blank, unread_content, unread_suffix
from sweep.reading.registry import READERS
from sweep.reading.where import Condition, check_present, conditions, described, select

_OF_SOME_FORMATS = "layer", "columns", "encoding", "tolerance", "time_format", "walls", "corridors"


@record
class ReadOptions:
    """The keywords of `read` in their order, and then three that only a command sets."""

    format: str | None = None
    layer: str | None = None
    columns: str | Sequence[str | int] | None = None
    encoding: str | None = None
    tolerance: float | None = None
    crs: str | None = None
    assume_crs: str | None = None
    where: tuple[Condition, ...] = ()
    partial: bool = False
    time_format: str | None = None
    walls: str | None = None
    corridors: bool = False
    is_second: bool = False  # the file is of the second layer
    # Attributes may be read on first use. Only for a command: a program may delete its file.
    lazy: bool = False
    has_baseline: bool = False  # `encoding` is that file's too, so no input need use it

    @staticmethod
    def checked(*values: Any, **named: Any) -> "ReadOptions":
        """From the values as a user gives them."""
        given: Any = ReadOptions(*values, **named)
        if (format := given.format and given.format.lower()) not in (None, *READERS):
            raise InputError(f'"{format}" is not an input format; choose from {", ".join(READERS)}')
        crs, assumed = (
            checked_crs(given.crs, "--crs"),
            checked_crs(given.assume_crs, "--assume-crs"),
        )
        changed = {"format": format, "crs": crs, "assume_crs": assumed}
        return ReadOptions(**vars(given) | changed | {"where": conditions(given.where)})

    def refuse_unused(self, names: Iterable[str], formats: Sequence[str]) -> None:
        """Each of the named options that is set must apply to one of the formats."""
        for option in names:
            if option == "encoding" and self.has_baseline:
                continue
            is_given = all(getattr(self, option) is not unset for unset in (None, False))
            users = [name for name, reader in READERS.items() if reader.uses(option)]
            if is_given and set(users).isdisjoint(formats):
                given = ", ".join(dict.fromkeys(formats))
                raise InputError(
                    f"--{option.replace('_', '-')} does not apply to {given} input; "
                    f"it is for {', '.join(users)}"
                )


# Formats that say their own encoding, told from their first bytes.
_SIGNATURES = {
    "gis": (
        rb"SQLite format 3\0|fgb.fgb|PK\x03\x04|\s*+(?=<).*?<(?:kml|gpx|\w+:FeatureColl)"
        rb'|(?i:!table)\s|\s*+\{(?:(?!"Feature).)*?"type"\s*+:\s*+"Topology"'
    ),
    "osm": (
        rb"\0\0\0.\x0a\x09OSMHeader|\s*+(?=<).*?<osm[\s>]"
        rb"|[nw]-?\d++(?: [vdctiuT]\S*+)*+ (?:x[-.\d]*+ y[-.\d]*+|Nn-?\d\S*+)\r?\n"  # OPL
    ),
    "npy": rb"\x93NUMPY",
    "png": rb"\x89PNG",
    "parquet": rb"PAR1\x15",
    "svg": rb"\s*+(?=<).*?<(?:\w+:)?svg\b",
    "dxf": rb"AutoCAD Binary DXF|\s*+(?:999\s*\n[^\n]*\n\s*+)*+0\s*\nSECTION\b",
}
# Lists of plain numbers, such as [[0, 0], [4, 4]], are rows of a table.
_JSON = re.compile(r'[\s\x1e]*+(?:\{\s*+["}]|\[[\s\[]*+[\]{])')
_PACKED_SHAPEFILE = re.compile(r"\.(shp|shx|dbf)\.(gz|bz2)$", re.I)
_BEFORE_WKT = re.compile(r'(?:\s*+#.*+)*+[\s"]*+')
_CELL_AFTER_WKT = re.compile(r'\)"?[,;\t|] *+[^()#\s][^()#]*+$')


def choose_format(source: Input, options: ReadOptions) -> str:
    if _PACKED_SHAPEFILE.search(source.name):
        raise error_at(source.name, None, "a shapefile is several files; unpack them, or zip them")
    if source.suffix in READERS["csv"].suffixes and not options.columns:
        from sweep.reading.formats.maze import HEAD_CHARACTERS, looks_like_grid

        start = source.data[:HEAD_CHARACTERS].decode("utf-8-sig", "replace")
        if looks_like_grid(start, options.walls):
            return "maze"
    for format, reader in READERS.items():
        if source.suffix in reader.suffixes:
            return format
    if cause := unread_suffix(source.suffix):
        raise error_at(source.name, None, cause)
    head = source.data[:HEAD].removeprefix(b"\xef\xbb\xbf")
    for format, signature in _SIGNATURES.items():
        if re.match(signature, head, re.S):
            return format
    if cause := unread_content(head):
        raise error_at(source.name, None, cause)
    return _text_format(source.text, source.suffix, options.walls)


def _text_format(text: str, suffix: str, walls: str | None) -> str:
    from sweep.reading.formats.maze import looks_like_maze
    from sweep.reading.formats.wkt import OPENING

    if _JSON.match(text) or (suffix == ".json" and "{" in text):
        return "geojson"
    if (before := _BEFORE_WKT.match(text)) and OPENING.match(text, before.end()):
        has_more_columns = _CELL_AFTER_WKT.search(text[before.end() : HEAD].partition("\n")[0])
        return "csv" if has_more_columns else "wkt"
    return "maze" if looks_like_maze(text, walls) else "csv"


@record
class Partition:
    """A file, or some rows of a Parquet file."""

    name: str  # as typed
    path: str  # absolute, so that a worker finds it from any working folder
    format: str
    options: ReadOptions
    folder: str = ""  # the folder that the user named, if the file was found in one
    passed_over: folders.PassedOver | None = None  # the first file of a folder carries this
    rows: range | None = None
    only_geojson: bool = False  # no input of the run has another format
    left_out: bool = False  # `where` needs an attribute that only other files of its layer have

    @property
    def starts_file(self) -> bool:
        return not (self.rows and self.rows.start)


def plan(files: Sequence[File], options: Sequence[ReadOptions]) -> list[tuple[Partition, Input]]:
    """One partition for each file, and for each map in a folder. Each of `files` has `options`."""
    if not files:
        raise InputError("name at least one file to read")
    if sum(Input(file).name == "<stdin>" for file in files) > 1:
        raise InputError("standard input (-) can be read only once")
    planned = []
    for file, own in zip(files, options, strict=True):
        sources, folder, passed_over = [Input(file, own.encoding)], "", None
        if folders.is_folder(file, own.format):
            folder = sources[0].name
            names, passed_over = folders.files_in(folder, own.format)
            sources = [Input(name, own.encoding) for name in names]
        formats = [own.format or choose_format(source, own) for source in sources]
        if any(other.layer != own.layer for other in options):
            own.refuse_unused(["layer"], formats)
        for source, format in zip(sources, formats, strict=True):
            path = os.path.abspath(source.name)
            planned.append((Partition(source.name, path, format, own, folder, passed_over), source))
            passed_over = None
    formats = [partition.format for partition, _ in planned]
    options[0].refuse_unused(_OF_SOME_FORMATS, formats)
    only_geojson = all(one.format == "geojson" or at.suffix == ".topojson" for one, at in planned)
    return [(replace(one, only_geojson=only_geojson), source) for one, source in planned]


def plan_for_workers(
    files: Sequence[File], options: Sequence[ReadOptions], vertices: int
) -> list[Partition]:
    """As `plan`, but Parquet is divided into partitions of about so many vertices."""
    divided = []
    for whole, source in plan(files, options):
        if not source.can_be_reopened:
            is_pipe = whole.name == "<stdin>" or os.path.exists(whole.name)
            cause = "workers cannot read a pipe; save it as a file" if is_pipe else "no such file"
            raise error_at(whole.name, None, cause)
        ranges: Sequence[range | None] = [None]
        if whole.format == "parquet" and source.path and not is_blank(source.path):
            from sweep.reading.formats.geoarrow import row_ranges

            ranges = row_ranges(source.path, whole.name, whole.options.columns, vertices)
        divided += [replace(whole, rows=rows) for rows in ranges]
    return divided


# From partitions to segments. A run in memory and a partitioned run take the same steps.
#
# 1. `parse` reads one partition and selects its features.
# 2. `validate` looks at a `Summary` of every partition. It checks the options against the whole
#    input, and decides what no partition can know alone, such as the UTM zone.
# 3. `finish` applies those decisions to one partition, and reprojects it.


# The canvas saves GeoJSON that was not edited from its text. Of a pipe, this much is kept for it.
_MOST_PIPED_TEXT = 20_000_000


def parse(partition: Partition, source: Input | None = None) -> Features:
    """The features that `where` keeps, still in their own coordinate system."""
    options = partition.options
    source = source or Input(partition.path, options.encoding)
    features = _call_reader(partition, source)
    known, vertices = features.source, features.geometries.vertices
    if partition.passed_over and partition.starts_file:
        known = partition.passed_over.added_to(known)
    if partition.folder:
        known = folders.with_folder_values(known, partition.folder)
    saw_only_some = partition.rows or (options.where and READERS[partition.format].uses("where"))
    if not (len(vertices) or known.blank or saw_only_some or known.unread):
        warn(f"{partition.name}: the input holds no geometry")
    if empty := len(features) - int(changes(features.geometries.owners).sum()):
        nouns = "feature with no geometry", "features with no geometry"
        known = replace(known, skipped=(*known.skipped, Skipped(empty, *nouns)))
    piped = partition.format == "geojson" and not source.can_be_reopened
    known = replace(
        known,
        implied_degrees=known.implied_degrees and reprojecting.may_be_degrees(vertices),
        real_path=source.real_path,
        format=partition.format,
        encoding=options.encoding,
        piped_text=source.text if piped and len(source.text) <= _MOST_PIPED_TEXT else "",
    )
    features = select(replace(features, source=known), options.where)
    # An answer is for the whole input, unless the user asks for one of what could be read.
    if (unread := features.source.unread) and not options.partial:
        raise InputError(f"{unread[0]}; or add --partial to answer for what can be read")
    assumed, reprojects = options.assume_crs, bool(options.crs)
    return reprojecting.with_assumed_crs(features, assumed, reprojects, partition.only_geojson)


def _call_reader(partition: Partition, source: Input) -> Features:
    reader = READERS[partition.format]
    content: str | bytes | Path
    if reader.takes == "text":
        content = source.text
    elif reader.takes == "path" and source.path and source.can_be_reopened:
        content = source.path
    else:
        content = source.data
    if is_blank(content):
        warn(f"{partition.name}: the input is empty")
        nothing = Source(np.arange(0), partition.name, blank=True)
        return Features.of_rows(np.empty((0, 4)), nothing, "decimal")
    given = {**vars(partition.options), "rows": partition.rows}
    features: Features = resolve_name(reader.function)(
        content, partition.name, *(given[option] for option in reader.options)
    )
    return features


@record
class Summary:
    """What `validate` needs of a parsed partition. It is small, so that a worker can send it."""

    partition: Partition
    source: Source  # with the names of its attributes, but with no features
    count: int  # of its features
    extent: Floats | None  # in degrees, if a UTM zone is to be chosen

    @staticmethod
    def of(partition: Partition, features: Features) -> "Summary":
        names = dict.fromkeys(features.source.attributes, ())
        source = replace(features.source, labels=np.arange(0), attributes=names)
        chooses_zone = partition.options.crs == reprojecting.UTM
        extent = reprojecting.extent(features) if chooses_zone else None
        return Summary(partition, source, len(features), extent)


def validate(summaries: Sequence[Summary]) -> list[Partition]:
    """Check the options against the whole input. Returns the partitions, ready for `finish`."""
    check_present([(one.partition.options.where, one.source.attributes) for one in summaries])
    partitions = [
        partition
        for _, of_one_layer in groupby(summaries, lambda one: one.partition.options.is_second)
        for partition in _selected_as_one_layer(list(of_one_layer))
    ]
    tables = [one.source for one in summaries if READERS[one.partition.format].uses("columns")]
    if tables and all(table.columns_misfit for table in tables):
        raise error_at(tables[0].name, None, tables[0].columns_misfit)
    options = partitions[0].options
    reprojecting.warn_if_not_assumed(options.assume_crs, [one.source for one in summaries])
    if options.crs != reprojecting.UTM:
        return partitions
    zone = reprojecting.utm_zone(
        one.extent
        for one, partition in zip(summaries, partitions, strict=True)
        if one.extent is not None and not partition.left_out
    )
    return [replace(one, options=replace(one.options, crs=zone)) for one in partitions]


def _selected_as_one_layer(summaries: Sequence[Summary]) -> list[Partition]:
    """The partitions of one layer, with a warning if `where` keeps none of its features.

    A condition passes over a layer that lacks its attribute. But if any file of the layer has the
    attribute, the features of the others have a missing value.
    """
    first = summaries[0].partition
    names = {name for one in summaries for name in one.source.attributes}
    applied = [condition for condition in first.options.where if condition.applies_to(names)]
    needed = [condition for condition in applied if condition.needs_value]
    partitions, kept = [], 0
    for one in summaries:
        left_out = not all(condition.applies_to(one.source.attributes) for condition in needed)
        partitions.append(replace(one.partition, left_out=left_out))
        kept += 0 if left_out else one.count
    if applied and not kept:
        others = " and the files beside it" if partitions[-1].name != first.name else ""
        warn(f"{first.name}{others}: no feature meets {described(applied)}")
    return partitions


def finish(partition: Partition, features: Features) -> Segments:
    if partition.left_out:
        none, given = features.only(np.zeros(len(features), np.bool_)), features.source.given
        given = np.zeros(len(features if given is None else given), np.bool_)
        features = replace(none, source=replace(none.source, given=given))
    crs = partition.options.crs
    return segments_of(reprojecting.reproject(features, crs) if crs else features)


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
    partial: bool = False,
    time_format: str | None = None,
    walls: str | None = None,
    corridors: bool = False,
) -> Segments:
    """Read paths, folders, open files or "-" (standard input), numbering segments in that order.

    The suffix or else the content picks the format, unless `format` names it. `layer` is for
    GIS files and DXF, `columns` for tables, and `tolerance` for the curves of SVG and DXF.

    `crs` reprojects every file, to a code such as "EPSG:3067" or to "utm"; `assume_crs` is the
    CRS of those that name none. `where` keeps the features that meet a condition, or each of
    several: "NAME", "NAME=A,B", "NAME!=A,B", or a comparison with a number or a time, such as
    "depth>=2" or "built<2020-01-01".

    A file of which a part cannot be read is refused, unless `partial`. `time_format` spells a
    track's times, as for `strptime`. In a maze, `walls` names the characters that are walls, and
    `corridors` reads the ways between them instead.
    """
    general = format, layer, columns, encoding, tolerance, crs, assume_crs, where, partial
    options = ReadOptions.checked(*general, time_format, walls, corridors)
    return read_layers(files, [options] * len(files))[0]


def read_layers(files: Sequence[File], options: Sequence[ReadOptions]) -> list[Segments]:
    """One input, or two if some files are of a second layer. Each of `files` has `options`."""
    parsed = parse_all(files, options)
    layers: dict[bool, list[Segments]] = {}
    while parsed:  # Popping frees each file once it is reprojected.
        layers.setdefault(parsed[0][0].options.is_second, []).append(finish(*parsed.pop(0)))
    return list(map(joined, layers.values()))


def parse_all(
    files: Sequence[File], options: Sequence[ReadOptions]
) -> list[tuple[Partition, Features]]:
    """Every file, selected and validated but not yet reprojected. Each of `files` has `options`."""
    planned = plan(files, options)
    partitions = [partition for partition, _ in planned]
    parsed = [parse(*planned.pop(0)) for _ in partitions]  # Popping frees each file's text.
    partitions = validate(list(map(Summary.of, partitions, parsed)))
    return list(zip(partitions, parsed, strict=True))


def joined(files: Sequence[Segments]) -> Segments:
    """Several files as one input, if they are in one coordinate system."""
    refuse_mixed_crs(source for file in files for source in file.sources)
    return concatenate(files)
