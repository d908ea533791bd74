"""GeoPackage, through pyogrio. GDAL only ever writes to a draft in a temporary folder."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pyogrio

from sweep.model.errors import InputError, error_at
from sweep.model.table import Table

# GDAL's own entry for "no CRS". Given None instead, pyogrio warns.
_UNDEFINED = 'LOCAL_CS["Undefined SRS"]'
_SECONDS_FOR_A_LOCK = 5
_VERSION = "PRAGMA data_version"  # it changes when another connection writes
_LAYERS = "SELECT lower(table_name) FROM gpkg_contents"
_MEASURED = {"M": "Measured", "ZM": "Measured 3D"}  # pyogrio's names

# The description of our layers. The count shows when someone has added a field of their own.
_MARK = "Written by sweep, with {} fields"
# Release 1.0 left no description, so its layers are known by their names and first fields.
_UNMARKED = {
    "intersections": "kind x y x2 y2 segments features",
    "pairs": "kind x y x2 y2 a b a_segment b_segment",
    "polygon_faults": "kind x y x2 y2 features reason area",
    "near_misses": "x y x2 y2 gap feature nearest_feature",
    "contacts": "x y path wall case segment",
    "pieces": "feature",
    "nodes": "node x y degree",
}


def write_geopackage(table: Table) -> bytes:
    with _draft() as draft:
        _write_layers(table, draft)
        return draft.read_bytes()


def refuse_others_layers(path: str, layers: Iterable[str]) -> None:
    with _connected(path) as database:
        for layer in layers:
            if (name := _spelling(database, layer)) and not _is_ours(database, name):
                cause = f'its layer "{name}" is not as sweep wrote it'
                way_out = "write to another file, or add --overwrite to replace that layer"
                raise error_at(path, None, f"{cause}; {way_out}")


def update_geopackage(table: Table, path: str, overwrite: bool) -> None:
    """Replace the table's layers in an existing file.

    SQLite copies the file to a draft, GDAL writes there, and SQLite copies the draft back in one
    transaction. Renaming the draft over the file would lose edits that an open GIS still has in
    its journal.
    """
    with _connected(path) as original, _draft() as draft:
        version = original.execute(_VERSION).fetchone()
        if not overwrite:
            refuse_others_layers(path, [layer.name for layer in (table, *table.companions)])
        with _connected(draft) as copy:
            original.backup(copy, progress=_refuse_if_locked)
            if table.name == "pieces" and not table.companions and _is_ours(copy, "nodes"):
                _drop_nodes(copy)
            layers = set(copy.execute(_LAYERS))
        _write_layers(table, draft)
        with _connected(draft) as copy:
            # pyogrio starts afresh where GDAL cannot open the file.
            if not layers <= set(copy.execute(_LAYERS)):
                raise OSError("GDAL would not keep its other layers; write to another file")
            if original.execute(_VERSION).fetchone() != version:
                raise OSError("another program changed it meanwhile; run again")
            copy.backup(original, progress=_refuse_if_locked)


@contextmanager
def _connected(path: str | Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, timeout=_SECONDS_FOR_A_LOCK)) as database:
            yield database
    except sqlite3.Error as error:
        raise OSError(f"SQLite cannot update it as a GeoPackage ({error})") from None


def _spelling(database: sqlite3.Connection, name: str) -> str | None:
    """SQLite ignores letter case, so a table Nodes stands in the way of nodes."""
    query = "SELECT name FROM sqlite_master WHERE lower(name) = ?"
    return next((own for (own,) in database.execute(query, [name])), None)


def _is_ours(database: sqlite3.Connection, name: str) -> bool:
    query = "SELECT description FROM gpkg_contents WHERE table_name = ?"
    if not (listed := database.execute(query, [name]).fetchone()):
        return False
    query = "SELECT name FROM pragma_table_info(?) WHERE cid > 1"  # after the key and the geometry
    fields = [own for (own,) in database.execute(query, [name])]
    if listed[0]:
        return bool(listed[0] == _MARK.format(len(fields)))
    return name in _UNMARKED and f"{' '.join(fields)} ".startswith(f"{_UNMARKED[name]} ")


def _drop_nodes(database: sqlite3.Connection) -> None:
    """They were the ends of the pieces that are being replaced. pyogrio cannot delete a layer."""
    database.executescript("DROP TABLE nodes; DROP TABLE IF EXISTS rtree_nodes_geom")
    lists = "geometry_columns", "extensions", "ogr_contents", "metadata_reference", "contents"
    with database:
        for name in lists:
            if _spelling(database, f"gpkg_{name}"):
                database.execute(f"DELETE FROM gpkg_{name} WHERE table_name = 'nodes'")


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
    arrow, types = table.to_arrow(table.planar_shapes, own_types=[bytes])
    kind, _, dimensions = min(types, default="Point").partition(" ")
    kind = f"{_MEASURED[dimensions]} {kind}" if "M" in dimensions else f"{kind} {dimensions}"
    pyogrio.raw.write_arrow(
        arrow,
        str(path),
        layer=table.name,
        driver="GPKG",
        geometry_name=arrow.column_names[-1],
        geometry_type="Unknown" if len(types) > 1 else kind.strip(),
        crs=table.crs or _UNDEFINED,
        layer_options={
            "FID": table.free_name("fid"),
            "GEOMETRY_NAME": table.free_name("geom"),
            "DESCRIPTION": _MARK.format(len(table.columns)),
            "OVERWRITE": "YES",
        },
    )
