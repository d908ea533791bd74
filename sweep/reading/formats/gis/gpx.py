"""GPX, whose heights and times GDAL gives only in separate layers of points."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from sweep.model.arrays import Ints, Values, offsets_of
from sweep.model.errors import error_at
from sweep.model.features import Deferred, Features, Z, ordinate_columns
from sweep.reading.formats.gis.damage import CUT_SHORT
from sweep.reading.formats.gis.dataset import Dataset
from sweep.reading.text.varying import timestamps, varies


def with_point_fields(features: Features, dataset: Dataset, ids: Ints) -> Features:
    """Add what the points say: `ele` as Z, and their other fields as attributes.

    `ids` are the FIDs of the features, by which the points refer to their track or route.
    """
    geometries, source = features.geometries, features.source
    owners = np.repeat(geometries.owners, geometries.counts)
    if dataset.layer in ("tracks", "routes"):
        fields = _point_fields(dataset, ids, owners)
    else:
        fields = {"ele": np.array(source.attributes["ele"], np.float64)[owners]}
    columns = ordinate_columns({Z: fields["ele"]} if "ele" in fields else {})
    attributes = dict(source.attributes)
    if dataset.layer in ("tracks", "routes"):
        # A point's name, description or link must not hide that of its track.
        fields = {f"point_{k}" if k in attributes else k: values for k, values in fields.items()}
        columns |= {key: values for key, values in fields.items() if varies(values, owners)}
        firsts = offsets_of(np.bincount(owners, minlength=len(ids)))
        for key, values in fields.items():
            attributes[key] = _first_values(values, firsts)
    return Features.of(
        replace(geometries, columns=Deferred(columns, _typed)),
        replace(source, attributes=attributes),
    )


def _point_fields(dataset: Dataset, ids: Ints, owners: Ints) -> Mapping[str, Values]:
    """Each field that some point fills, with one value for each vertex."""
    kind = dataset.layer.removesuffix("s")
    about, _, _, values = dataset.read(
        layer=f"{kind}_points", read_geometry=False, datetime_as_string=True
    )
    fields = dict(zip(map(str, about["fields"]), values, strict=True))
    if not np.array_equal(fields[f"{kind}_fid"], ids[owners]):
        raise error_at(dataset.name, None, CUT_SHORT)
    return {
        key: column if column.dtype == object else column.astype(np.float64)
        for key, column in fields.items()
        if not key.startswith(f"{kind}_") and _is_filled(column)
    }


def _is_filled(column: Values) -> bool:
    return bool(column.any() if column.dtype == object else not np.isnan(column).all())


def _first_values(values: Values, offsets: Ints) -> Values:
    """The value at each feature's first vertex, or None."""
    firsts = np.full(len(offsets) - 1, None, object)
    has_vertices = offsets[1:] > offsets[:-1]
    firsts[has_vertices] = values[offsets[:-1][has_vertices]]
    firsts[firsts != firsts] = None
    return firsts


def _typed(values: Values) -> Values:
    times = timestamps(values.tolist()) if values.dtype == object else None
    return values if times is None else times
