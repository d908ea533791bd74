"""A folder as the map files in it."""

import os
import re
from collections import ChainMap
from dataclasses import replace
from pathlib import PurePath
from typing import Any
from urllib.parse import unquote

import numpy as np

from sweep.formats.readers import READERS
from sweep.model.errors import error_at, warn
from sweep.model.source import Source

_MAPS = {".json", *(suffix for reader in READERS.values() for suffix in reader.suffixes)}
# These are read with the file of the same name, or hold nothing of the map.
_SIDE_FILES = {
    *(".shx", ".dbf", ".prj", ".cpg", ".qix", ".sbn", ".sbx", ".qmd", ".qml", ".xml"),
    *(".xsd", ".gfs", ".mid", ".gpkg-wal", ".gpkg-shm", ".crc"),
}
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def is_folder(file: object, format: str | None) -> bool:
    """A geodatabase is a folder too, but GDAL reads it as one file, and any other if told to."""
    if not isinstance(file, str | os.PathLike) or file == "-" or format == "gis":
        return False
    return os.path.isdir(file) and PurePath(file).suffix.lower() != ".gdb"


def files_in(folder: str, format: str | None) -> list[str]:
    """The maps at any depth, by name, with part-2 before part-10. With a format, every file."""
    maps: list[str] = []
    others: list[str] = []

    def refuse(error: OSError) -> None:
        raise error_at(error.filename, None, f"cannot be read: {error.strerror}")

    for parent, folders, files in os.walk(folder, onerror=refuse):
        # Spark and Dask lead their own records with an underscore.
        folders[:] = [name for name in folders if not name.startswith((".", "_"))]
        walked = [name for name in folders if not _is_one_input(os.path.join(parent, name))]
        for name in [*files, *set(folders).difference(walked)]:
            suffix = PurePath(name.lower().removesuffix(".gz").removesuffix(".bz2")).suffix
            if name.startswith((".", "_")) and suffix not in _MAPS - {".json"}:
                continue
            if not name.startswith(".") and suffix not in _SIDE_FILES:
                (maps if format or suffix in _MAPS else others).append(os.path.join(parent, name))
        folders[:] = walked
    if not maps:
        raise error_at(folder, None, "this is a folder with no map in it; name the files to read")
    if others:
        more = f" and {len(others) - 1:,} more" if len(others) > 1 else ""
        warn(f"{folder}: skipped {min(others)}{more}, whose suffix is not that of a map")
    return sorted(maps, key=_natural)


def _is_one_input(folder: str) -> bool:
    """A link is not followed, and so must not be lost in silence."""
    return folder.lower().endswith(".gdb") or os.path.islink(folder)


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
