"""GeoPackage, through pyogrio."""

import io
import struct
import warnings
from itertools import pairwise

import numpy as np

from sweep.formats.output.texts import cell_texts
from sweep.formats.wkb import LINESTRING, POINT
from sweep.model.arrays import Bools, Lists, Values
from sweep.model.errors import InputError, require
from sweep.model.table import Column, Joined, Table, as_text


def write_geopackage(table: Table) -> bytes:
    pyogrio = require("pyogrio", "gis", "writing gpkg")
    errors = pyogrio.errors
    fields, masks = zip(*map(_field, table.columns.values()), strict=True)
    points = table.shapes.counts == 1
    file = io.BytesIO()
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "'crs' was not provided")
            pyogrio.raw.write(
                file,
                _geometries(table.shapes),
                list(fields),
                list(table.columns),
                field_mask=list(masks),
                layer=table.name,
                driver="GPKG",
                geometry_type="Point"
                if points.all()
                else "Unknown"
                if points.any()
                else "LineString",
                crs=table.segments.crs,
                layer_options={"FID": _free("fid", table), "GEOMETRY_NAME": _free("geom", table)},
            )
    except (errors.DataSourceError, errors.DataLayerError, errors.CRSError, UnicodeError) as error:
        raise InputError(f"GDAL cannot write the GeoPackage: {error}") from None
    return file.getvalue()


def _geometries(shapes: Lists) -> Values:
    data = shapes.values.astype("<f8").tobytes()
    point = struct.pack("<BI", 1, POINT)
    geometries = [
        (point if stop - start == 1 else struct.pack("<BII", 1, LINESTRING, stop - start))
        + data[16 * start : 16 * stop]
        for start, stop in pairwise(shapes.offsets.tolist())
    ]
    return np.array(geometries, object)


def _field(column: Column) -> tuple[Values, Bools | None]:
    """The values in one type, and which are missing."""
    if isinstance(column, Joined):
        return np.array(cell_texts(column), object), None
    if column.dtype.kind in "iuf":
        return column, None
    values = column.tolist()
    types = set(map(type, values))
    if types <= {str}:
        return column, None
    missing = np.array([value is None for value in values], np.bool_)
    types.discard(type(None))
    if types and (types <= {int, float} or types == {bool}):
        numbers = np.array([False if value is None else value for value in values])
        if numbers.dtype.kind in "bif":
            return numbers, missing
    return np.array(list(map(as_text, values)), object), missing


def _free(name: str, table: Table) -> str:
    """A name for one of GeoPackage's own columns that no kept attribute has."""
    while name in map(str.casefold, table.columns):
        name += "_"
    return name
