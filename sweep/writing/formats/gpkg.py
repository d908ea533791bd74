"""GeoPackage, through pyogrio. GDAL only ever writes to a draft in a temporary folder."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyogrio

from sweep.model.arrays import Bools, Values
from sweep.model.errors import InputError, warn
from sweep.model.table import Column, Table
from sweep.model.values import Typed
from sweep.writing.binary import as_wkb, crs_of, free_name
from sweep.writing.cells import cell_texts

# GDAL's own entry for "no CRS". Given None instead, pyogrio warns.
_UNDEFINED = 'LOCAL_CS["Undefined SRS"]'
_SQLITE = b"SQLite format 3\0"
_SECONDS_FOR_A_LOCK = 5
_UTC = 100  # GDAL's flag for that time zone


def write_geopackage(table: Table) -> bytes:
    with _draft() as draft:
        _write_layers(table, draft)
        return draft.read_bytes()


def update_geopackage(table: Table, path: str) -> bool:
    """Replace the table's layers in an existing file, or return False if it is no database.

    SQLite copies the file to a draft, GDAL writes there, and SQLite copies the draft back in one
    transaction. Renaming the draft over the file would lose edits that an open GIS still has in
    its journal.
    """
    with open(path, "rb") as file:
        if file.read(len(_SQLITE)) != _SQLITE:
            return False
    try:
        connection = sqlite3.connect(path, timeout=_SECONDS_FOR_A_LOCK)
        with closing(connection) as original, _draft() as draft:
            version, layers = _version(original), _layers(original)
            if table.name == "pieces" and "nodes" in layers and not table.companions:
                warn(f"{path} keeps its layer nodes, which may not fit the new pieces; see --nodes")
            with closing(sqlite3.connect(draft)) as copy:
                original.backup(copy, progress=_refuse_if_locked)
            _write_layers(table, draft)
            with closing(sqlite3.connect(draft)) as copy:
                # pyogrio starts afresh where GDAL cannot open the file.
                if not layers <= _layers(copy):
                    raise OSError("GDAL would not keep its other layers; write to another file")
                if _version(original) != version:
                    raise OSError("another program changed it meanwhile; run again")
                copy.backup(original, progress=_refuse_if_locked)
    except sqlite3.Error as error:
        raise OSError(f"SQLite cannot update it as a GeoPackage ({error})") from None
    return True


def _version(database: sqlite3.Connection) -> object:
    return database.execute("PRAGMA data_version").fetchone()


def _layers(database: sqlite3.Connection) -> set[str]:
    return {name for (name,) in database.execute("SELECT lower(table_name) FROM gpkg_contents")}


def _refuse_if_locked(status: int, _remaining: int, _total: int) -> None:
    if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        raise OSError("another program has it locked; close it there")


@contextmanager
def _draft() -> Iterator[Path]:
    # Windows cannot remove a file that GDAL has left open after a failure, and that error would
    # hide the failure itself.
    with TemporaryDirectory(prefix="sweep-", ignore_cleanup_errors=True) as folder:
        yield Path(folder, "draft.gpkg")


def _write_layers(table: Table, path: Path) -> None:
    errors = pyogrio.errors
    try:
        for layer in (table, *table.companions):
            _write_layer(layer, path)
    except (errors.DataSourceError, errors.DataLayerError, errors.CRSError, UnicodeError) as error:
        raise InputError(f"GDAL cannot write the GeoPackage: {error}") from None


def _write_layer(table: Table, path: Path) -> None:
    columns = {
        name: Typed.of(column) if isinstance(column, np.ndarray) else column
        for name, column in table.columns.items()
    }
    fields, masks = zip(*map(_field, columns.values()), strict=True)
    in_utc = [name for name, column in columns.items() if isinstance(column, Typed) and column.utc]
    names, (wkb, types) = list(columns), as_wkb(table.planar_shapes)
    data = wkb.values.tobytes()
    pyogrio.raw.write(
        str(path),
        np.array([data[start:stop] for start, stop in pairwise(wkb.offsets.tolist())], object),
        list(fields),
        names,
        field_mask=list(masks),
        layer=table.name,
        driver="GPKG",
        geometry_type="Unknown" if len(types) > 1 else min(types, default="Point"),
        crs=crs_of(table) or _UNDEFINED,
        gdal_tz_offsets={name: np.full(len(table), _UTC) for name in in_utc},
        layer_options={
            "FID": free_name("fid", names),
            "GEOMETRY_NAME": free_name("geom", names),
            "OVERWRITE": "YES",
        },
    )


def _field(column: Column) -> tuple[Values, Bools | None]:
    """The values in a type that GDAL takes, and which of them are missing."""
    if not isinstance(column, Typed):
        return np.array(cell_texts(column), object), None
    is_text = column.values.dtype == object
    return np.array(cell_texts(column), object) if is_text else column.values, column.missing
