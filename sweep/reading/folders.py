"""A folder as the map files in it."""

import glob
import os
import re
from collections import ChainMap
from collections.abc import Iterator
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path, PurePath
from typing import Any, NamedTuple
from urllib.parse import unquote

from sweep.model.errors import error_at
from sweep.model.features import Skipped, Source
from sweep.reading.registry import READERS

# What shows that a folder is such a table. Its subfolders then belong to the table too.
_LOGS = {
    "_delta_log": "a Delta Lake table",
    "metadata/snap-*.avro": "an Iceberg table",
    ".hoodie*": "a Hudi table",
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

_MAPS = {".json", *(suffix for reader in READERS.values() for suffix in reader.suffixes)}
# These belong to the map of the same name.
_SIDE_FILE = re.compile(
    r"(?i)\.(shx|dbf|prj|cpg|qix|sb[nx]|qm[dl]|(aux\.)?xml|xsd|gfs|mid|gpkg-...)(\.gz|\.bz2)?$"
)
_HOLDS_NO_LINES = re.compile(
    r"(?:\.(?:md|html?|pdf|docx?|jpe?g|png|tiff?|qg[sz]|sld|lyrx?|log|lock|crc|ya?ml|py|db|ini)"
    r"|\b(?:readme|licen[cs]e|copyright|version)[^/\\]*)$",
    re.I,
)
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
        unread = source.unread + self.unread
        return replace(source, skipped=(*source.skipped, self.skipped), unread=unread)


def files_in(folder: str, format: str | None) -> tuple[list[str], PassedOver]:
    """The maps at any depth, by name, with part-2 before part-10. With a format, every file."""
    for parent in Path(os.path.realpath(folder)).parents:
        _refuse_table(folder, str(parent), _LOGS)
    names = sorted(_walk(folder, set()), key=_natural)
    maps = [name for name in filterfalse(_SIDE_FILE.search, names) if format or _is_map(name)]
    if not maps:
        raise error_at(folder, None, "this is a folder with no map in it; name the files to read")
    stems = {*maps, *(re.sub(r"\.\w+(\.gz|\.bz2)?$", "", name) for name in maps)}
    others = [name for name in names if _SIDE_FILE.sub("", name) not in stems]
    doubtful = [name for name in others if not _HOLDS_NO_LINES.search(name)]
    cause = "its suffix is not that of a map, but it may be one; name the files to read"
    skipped = Skipped(len(others) - len(doubtful), "file with no map", "files with no map")
    return maps, PassedOver(skipped, tuple(f"{name}: {cause}" for name in doubtful[:1]))


def _walk(folder: str, seen: set[str]) -> Iterator[str]:
    """Leaves out hidden files, and Spark's and Dask's own, whose names start as _SUCCESS does.

    Links are followed, but a folder that they reach twice is read once.
    """
    seen.add(os.path.realpath(folder))
    _refuse_table(folder, folder, _LOGS | _DATA)
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: (entry.is_symlink(), entry.name))
    except OSError as error:
        raise error_at(folder, None, f"cannot be read: {error.strerror}") from None
    _refuse_stray_files(folder, {entry.name for entry in entries})
    for entry in entries:
        if entry.name.startswith(".") or entry.name == "_temporary":  # Spark's unfinished maps
            continue
        if not is_folder(entry, None):
            if not entry.name.startswith("_") or _is_map(entry.name.removesuffix(".json")):
                yield entry.path
        elif os.path.realpath(entry) not in seen:
            yield from _walk(entry.path, seen)


def _refuse_table(name: str, folder: str, signs: dict[str, str]) -> None:
    """`name` is the folder, or lies within it."""
    for pattern, kind in signs.items():
        if next(glob.iglob(pattern, root_dir=folder), None):
            cause = f"it belongs to {kind}, where only a log says which files count"
            raise error_at(name, None, f"{cause}; {_WAY_OUT}")


def _refuse_stray_files(folder: str, names: set[str]) -> None:
    """Databricks marks the start and the end of each write, and lists the files it replaced."""
    for mark in names:
        if mark.startswith("_started_") and mark.replace("started", "committed") not in names:
            raise error_at(folder, None, f"the write of {mark} did not finish; {_WAY_OUT}")
        if mark.startswith("_committed_"):
            removed = re.findall(r'"removed"[^]]*', Path(folder, mark).read_text("latin-1"))
            for stale in names.intersection("".join(removed).split('"')):
                raise error_at(folder, None, f"{mark} says that {stale} was removed; {_WAY_OUT}")


def _is_map(name: str) -> bool:
    return PurePath(name.lower().removesuffix(".gz").removesuffix(".bz2")).suffix in _MAPS


def _natural(name: str) -> tuple[list[str | int], str]:
    return [int(run) if at % 2 else run for at, run in enumerate(re.split(r"(\d+)", name))], name


def with_folder_values(source: Source, folder: str) -> Source:
    """A data set that is partitioned by an attribute keeps it in the path, as in country=FI/."""
    columns = {}
    for step in PurePath(source.name).relative_to(folder).parts[:-1]:
        if re.match("[^=]+=", step):
            key, value = map(unquote, step.split("=", 1))
            columns[key] = [None if value == _NO_VALUE else value] * len(source.labels)
    layers: list[Any] = [source.attributes, columns]
    return replace(source, attributes=ChainMap(*layers)) if columns else source
