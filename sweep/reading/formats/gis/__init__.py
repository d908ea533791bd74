"""Shapefile, GeoPackage, FlatGeobuf and whatever else GDAL reads, through pyogrio."""

import codecs
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from sweep.crs.names import crs_name
from sweep.model.arrays import Values
from sweep.model.errors import InputError, error_at
from sweep.model.features import Features, M, Source, ordinate_columns
from sweep.model.numbers import WHOLE_LIMIT
from sweep.reading.formats import wkb
from sweep.reading.formats.gis import damage, gpx, stored, topojson
from sweep.reading.formats.gis.dataset import Dataset, quoted
from sweep.reading.inputs import HEAD
from sweep.reading.labels import labelled

# What GeoPackage puts in place of a coordinate system.
_UNDEFINED = re.compile(r'\w+\["Undefined (Cartesian |geographic )?SRS"', re.I)
_FIRST_PRIVATE_CODE = 32768  # From here up, EPSG leaves the codes to its users.
_KML_OR_GML = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?=<).*?<(?:kml|\w+:FeatureCollection)\b", re.S)
# Its header gives a shape type that has only x and y, and the format has no curves.
_PLAIN_SHAPEFILE = re.compile(rb"\0\0\x27\x0a.{28}[\0-\x08]", re.S)
_COORDINATES = re.compile(rb"coord|:pos|<pos|href")


def read_gis(file: Path | bytes, name: str, layer: str | None, encoding: str | None) -> Features:
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError:
        raise InputError(f'--encoding: "{encoding}" is not a known encoding') from None
    try:
        return _read(file, name, layer, encoding)
    except OSError as error:
        raise error_at(name, None, f"cannot be read: {error.strerror}") from None


def _read(file: Path | bytes, name: str, layer: str | None, encoding: str | None) -> Features:
    with damage.opened(file) as stream:
        head = stream.read(HEAD)
    damage.refuse_unfinished_xml(file, head, name)
    damage.refuse_unfinished_dbf(file, name)
    if len(head) < HEAD and _KML_OR_GML.match(head) and not _COORDINATES.search(head):
        # This KML or GML is empty. GDAL would find no layer, which we would report as an error.
        return Features.of_rows(np.empty((0, 4)), Source(np.arange(0), name))
    dataset = Dataset(file, name, layer)
    about, ids, geometries, fields = dataset.read(
        encoding=encoding, return_fids=True, datetime_as_string=True
    )
    # Other formats' counts include deleted features, or may be stale.
    is_counted = head.startswith(b"fgb")
    if len(ids) < (dataset.promised_features() if is_counted else damage.rows_beside_mif(file)):
        raise error_at(name, None, damage.CUT_SHORT)
    attributes = {
        str(field): _values(dataset, str(field), values, str(kind))
        for field, values, kind in zip(about["fields"], fields, about["dtypes"], strict=True)
    }
    is_plain = dataset.is_gpx or _PLAIN_SHAPEFILE.match(head)
    notes = () if is_plain else stored.restore(dataset, geometries)
    parsed = wkb.parse(geometries, lambda at, cause: InputError(f"{name}, FID {ids[at]}: {cause}"))
    parsed, rounding = topojson.decode_again(parsed, file, head)
    if M in parsed.columns:  # A shapefile writes "no data" as any number below -1e38.
        measures = np.where(parsed.columns[M] < -1e38, np.nan, parsed.columns[M])
        parsed = replace(parsed, columns=ordinate_columns({**parsed.columns, M: measures}))
    crs = None if _UNDEFINED.match(about["crs"] or "") else crs_name(about["crs"])
    if (code := re.fullmatch(r"EPSG:(\d+)", crs or "")) and int(code[1]) >= _FIRST_PRIVATE_CODE:
        crs = dataset.defined_crs() or crs
    source = labelled(Source(ids, name, attributes, crs, notes=rounding + notes))
    features = Features.of(parsed, source)
    return gpx.with_point_fields(features, dataset, ids) if dataset.is_gpx else features


def _values(dataset: Dataset, field: str, values: Values, declared: str) -> Values:
    if declared.startswith("list"):
        return np.array([_listed(value) for value in values], object)
    if values.dtype.kind != "f":
        return values
    # pyogrio turns whole numbers and truth values into floats where one is missing.
    present = ~np.isnan(values)
    if declared == "int64" and (np.abs(values) >= WHOLE_LIMIT).any():
        texts = dataset.select(f"CAST({quoted(field)} AS character(24))")
        return np.array([int(text) if text else None for text in texts], object)
    if declared == "float32":  # By way of text, a 32-bit 0.1 stays 0.1.
        values, declared = values.astype(declared).astype(str), "float64"
    objects = np.full(len(values), None, object)
    objects[present] = values[present].astype(declared)
    return objects


def _listed(value: Values | None) -> str | None:
    return None if value is None else ", ".join(map(str, value.tolist()))
