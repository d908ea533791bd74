"""Shapefile, GeoPackage, FlatGeobuf and whatever else GDAL reads, through pyogrio."""

import codecs
import re
import warnings
from pathlib import Path
from types import ModuleType

import numpy as np

from sweep.formats import wkb
from sweep.formats.shapes import CURVED_TYPES, warn_of_bare_features
from sweep.model.arrays import Values
from sweep.model.crs import system_name
from sweep.model.errors import InputError, error_at, require
from sweep.model.labels import choose_labels
from sweep.model.segments import Segments
from sweep.model.source import Source

# What GeoPackage puts in place of a coordinate system.
_UNDEFINED = re.compile(r'\w+\["Undefined (Cartesian |geographic )?SRS"', re.I)


def read_gis(file: Path | bytes, name: str, layer: str | None, encoding: str | None) -> Segments:
    pyogrio = require("pyogrio", "gis", f"{name}: reading this format")
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError:
        raise InputError(f'--encoding: "{encoding}" is not a known encoding') from None
    dataset = file if isinstance(file, bytes) else _dataset(file, name)
    errors = pyogrio.errors
    try:
        with warnings.catch_warnings():
            # They tell of dropped M values and the like, which bear on nothing here.
            warnings.simplefilter("ignore")
            layer = _choose_layer(pyogrio, dataset, name, layer)
            about, ids, geometries, fields = pyogrio.raw.read(
                dataset,
                layer=layer,
                encoding=encoding,
                force_2d=True,
                return_fids=True,
                datetime_as_string=True,
            )
            notes = _note_curves(pyogrio, dataset, layer)
    except UnicodeError:
        raise error_at(name, None, "its text cannot be decoded; try --encoding cp1252") from None
    except UnboundLocalError:
        # How pyogrio 0.13 fails on a coordinate system that is not UTF-8.
        raise error_at(name, None, "its coordinate system (.prj) is not UTF-8 text") from None
    except InputError:
        raise
    except (errors.DataSourceError, errors.DataLayerError, errors.CRSError, ValueError) as error:
        raise error_at(name, None, _explain(str(error), name)) from None

    attributes = {
        str(field): _values(values, str(kind))
        for field, values, kind in zip(about["fields"], fields, about["dtypes"], strict=True)
    }
    paths = wkb.parse(geometries, lambda at, cause: InputError(f"{name}, FID {ids[at]}: {cause}"))
    crs = None if _UNDEFINED.match(about["crs"] or "") else system_name(about["crs"])
    source = Source(choose_labels(attributes, ids), name, attributes, crs, notes=notes)
    return warn_of_bare_features(paths.segments(source), name)


def _dataset(path: Path, name: str) -> str | bytes:
    suffix = path.suffix.lower()
    try:
        if suffix in (".gml", ".xml"):
            # GDAL would leave a .gfs file beside it.
            return path.read_bytes()
        if suffix == ".shp":
            # GDAL would take the lost features for ones without geometry.
            with path.open("rb") as file:
                header = file.read(28)
            if (
                header.startswith(b"\0\0\x27\x0a")
                and 2 * int.from_bytes(header[24:]) > path.stat().st_size
            ):
                raise error_at(name, None, "the file is cut short; copy or download it again")
    except OSError as error:
        raise error_at(name, None, f"cannot be read: {error.strerror}") from None
    # An absolute path cannot pass for a URL or a connection string.
    absolute = str(path.absolute())
    # pyogrio cuts a path without a drive at these signs, and would open some other file.
    if absolute.startswith("/") and ("!" in absolute or ";" in path.name):
        cause = 'pyogrio cannot open a path with "!" or ";" in it; rename the file or its folder'
        raise error_at(name, None, cause)
    return absolute


def _choose_layer(pyogrio: ModuleType, dataset: str | bytes, name: str, layer: str | None) -> str:
    layers = [str(found) for found, geometry in pyogrio.list_layers(dataset) if geometry]
    listed = ", ".join(layers)
    if not layers:
        raise error_at(name, None, "it has no layer with geometry")
    if layer is None:
        if len(layers) > 1:
            raise InputError(f"{name} has {len(layers)} layers ({listed}); choose one with --layer")
        return layers[0]
    alike = [found for found in layers if found.casefold() == layer.casefold()]
    if not alike:
        raise InputError(f'{name} has no layer "{layer}"; choose from {listed}')
    return layer if layer in alike else alike[0]


def _note_curves(pyogrio: ModuleType, dataset: str | bytes, layer: str) -> tuple[str, ...]:
    """pyogrio flattens curves without a word, so the stored types take a query of their own."""
    if isinstance(dataset, str) and dataset.lower().endswith(".shp"):
        return ()  # It has no curved types.
    quoted = layer.replace("\\", "\\\\").replace('"', '\\"')
    *_, (types,) = pyogrio.raw.read(
        dataset,
        sql=f'SELECT DISTINCT OGR_GEOMETRY FROM "{quoted}"',
        sql_dialect="OGRSQL",
        read_geometry=False,
    )
    is_curved = any(kind in CURVED_TYPES.values() for kind in types)
    return ("curved geometry flattened by GDAL",) if is_curved else ()


def _values(values: Values, declared: str) -> Values:
    if declared.startswith("list"):
        return np.array([_listed(value) for value in values], object)
    if values.dtype.kind != "f":
        return values
    # pyogrio turns whole numbers and truth values into floats where one is missing.
    present = ~np.isnan(values)
    objects = np.full(len(values), None, object)
    objects[present] = values[present].astype(declared)
    return objects


def _listed(value: Values | None) -> str | None:
    return None if value is None else ", ".join(map(str, value.tolist()))


def _explain(message: str, name: str) -> str:
    if ".shx" in message:
        return "a shapefile needs its .shx and .dbf files beside it"
    if "not recognized as" in message and name.lower().endswith(".zip"):
        return "GDAL finds no map at the top of this archive; unpack it and name the file to read"
    if "not recognized as" in message:
        return "GDAL does not recognise this file; if it is another format, name it with --from"
    return f"GDAL cannot read it: {' '.join(message.split()):.200}"
