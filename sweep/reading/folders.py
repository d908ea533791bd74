"""A folder as the map files in it."""

import glob
import json
import os
import re
from collections import ChainMap
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np

from sweep.model.errors import error_at
from sweep.model.features import Skipped, Source
from sweep.reading.registry import READERS

# What shows that a folder is such a table. Its subfolders then belong to the table too.
_LOGS = {
    "_delta_log": "a Delta Lake table",
    "metadata/snap-*.avro": "an Iceberg table",
    ".hoodie": "a Hudi table",
    ".hoodie_partition_metadata": "a Hudi table",
    "snapshot/snapshot-*[0-9]": "a Paimon table",
    "_spark_metadata": "the output of a Spark stream",
}
# These keep their log in a database, so only the names of their data show them.
_DATA = {
    "ducklake-*.parquet": "a DuckLake table",
    "base_0[0-9][0-9][0-9][0-9][0-9][0-9]*/": "a transactional Hive table",
    "delta_0[0-9][0-9][0-9][0-9][0-9][0-9]_[0-9]*/": "a transactional Hive table",
}
_WAY_OUT = "export its current rows as GeoParquet, or name the files that count"


def _refuse_table(name: str, folder: str, signs: dict[str, str]) -> None:
    """`name` is the folder, or lies within it."""
    for pattern, kind in signs.items():
        if next(glob.iglob(pattern, root_dir=folder), None):
            cause = f"it belongs to {kind}, where only a log says which files count"
            raise error_at(name, None, f"{cause}; {_WAY_OUT}")


def _refuse_stray_files(folder: str) -> None:
    """Databricks marks the start and the end of each write, and lists the files it replaced."""
    for mark in Path(folder).glob("_started_*"):
        if not mark.with_name(mark.name.replace("_started", "_committed")).exists():
            raise error_at(
                folder, None, f"{mark.name} shows a write that did not finish; {_WAY_OUT}"
            )
    for mark in Path(folder).glob("_committed_*"):
        try:
            stale = [
                one
                for one in json.loads(mark.read_bytes())["removed"]
                if mark.with_name(one).exists()
            ]
        except (ValueError, LookupError, TypeError):
            continue  # It is not Databricks' own.
        if stale:
            raise error_at(
                folder, None, f"{mark.name} says that {stale[0]} was removed; {_WAY_OUT}"
            )


_MAPS = {".json", *(suffix for reader in READERS.values() for suffix in reader.suffixes)}
# These belong to the map of the same name.
_SIDE_FILES = {
    *(".shx", ".dbf", ".prj", ".cpg", ".qix", ".sbn", ".sbx", ".qmd", ".qml", ".xml"),
    *(".xsd", ".gfs", ".mid", ".gpkg-wal", ".gpkg-shm"),
}
_HOLDS_NO_LINES = re.compile(
    r"(?:\.(?:md|html?|pdf|docx?|jpe?g|png|tiff?|qg[sz]|sld|lyrx?|log|lock|crc|ya?ml|py|db|ini)"
    r"|\b(?:readme|licen[cs]e|copyright|version)[^/\\]*)$",
    re.I,
)
# Spark keeps unfinished files here, under the suffixes of maps.
_UNFINISHED = "_temporary"
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def is_folder(file: object, format: str | None) -> bool:
    """Whether to read the files in it. GDAL reads a geodatabase, or with --from gis any, whole."""
    if not isinstance(file, str | os.PathLike) or file == "-" or format == "gis":
        return False
    return os.path.isdir(file) and PurePath(file).suffix.lower() != ".gdb"


class PassedOver(NamedTuple):
    """The files of a folder that are no maps, as `Source` gives what was left out."""

    skipped: Skipped
    unread: tuple[str, ...]

    def added_to(self, source: Source) -> Source:
        return replace(
            source, skipped=(*source.skipped, self.skipped), unread=source.unread + self.unread
        )


def files_in(folder: str, format: str | None) -> tuple[list[str], PassedOver]:
    """The maps at any depth, by name, with part-2 before part-10. With a format, every file."""
    for parent in Path(os.path.realpath(folder)).parents:
        _refuse_table(folder, str(parent), _LOGS)
    names = list(_walk(folder, set()))
    maps = [name for name in names if _suffix(name) not in _SIDE_FILES]
    maps = [name for name in maps if format or _suffix(name) in _MAPS]
    stems = {*maps, *map(_stem, maps)}
    others = [
        name
        for name in set(names).difference(maps)
        if not (_suffix(name) in _SIDE_FILES and _stem(name).removesuffix(".aux") in stems)
    ]
    if not maps:
        raise error_at(folder, None, "this is a folder with no map in it; name the files to read")
    doubtful = sorted(name for name in others if not _HOLDS_NO_LINES.search(name))
    unread = tuple(
        f"{name}: its suffix is not that of a map, but it may be one; name the files to read"
        for name in doubtful[:1]
    )
    skipped = Skipped(len(others) - len(doubtful), "file with no map", "files with no map")
    return sorted(maps, key=_natural), PassedOver(skipped, unread)


def _walk(folder: str, seen: set[str]) -> Iterator[str]:
    """Leaves out hidden files, and Spark's and Dask's own, whose names start as _SUCCESS does.

    Links are followed, but a folder that they reach twice is read once.
    """
    if (real := os.path.realpath(folder)) in seen:
        return
    seen.add(real)
    _refuse_table(folder, folder, _LOGS | _DATA)
    _refuse_stray_files(folder)
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: (entry.is_symlink(), entry.name))
    except OSError as error:
        raise error_at(folder, None, f"cannot be read: {error.strerror}") from None
    for entry in entries:
        is_record = entry.name.startswith("_") and _suffix(entry.name) not in _MAPS - {".json"}
        if entry.name.startswith(".") or entry.name == _UNFINISHED:
            continue
        if entry.is_dir() and _suffix(entry.name) != ".gdb":
            yield from _walk(entry.path, seen)
        elif not is_record:
            yield entry.path


def _suffix(name: str) -> str:
    return PurePath(name.lower().removesuffix(".gz").removesuffix(".bz2")).suffix


def _stem(name: str) -> str:
    return os.path.splitext(name.removesuffix(".gz").removesuffix(".bz2"))[0]


def _natural(name: str) -> tuple[list[str | int], str]:
    pieces = re.split(r"(\d+)", name)
    return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)], name


def with_folder_values(source: Source, folder: str) -> Source:
    """A data set that is partitioned by an attribute keeps it in the path, as in country=FI/."""
    steps = (step.partition("=") for step in PurePath(source.name).relative_to(folder).parts[:-1])
    columns = {
        unquote(key): np.broadcast_to(
            np.array(None if value == _NO_VALUE else unquote(value), object), len(source.labels)
        )
        for key, sign, value in steps
        if key and sign
    }
    layers: list[Any] = [source.attributes, columns]
    return replace(source, attributes=ChainMap(*layers)) if columns else source
