"""What the page needs in order to save its drawing, and what each format would leave out."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sweep.canvas.originals import Original, original_of
from sweep.crs.names import geojson_members
from sweep.model.arrays import Values, changes, offsets_of
from sweep.model.features import LINE, NODE_ID, RING, Geometries, M, Source, Z
from sweep.model.segments import Segments
from sweep.picture.payload import pack
from sweep.picture.records import is_empty
from sweep.reading.labels import naming_columns

MOST_ORIGINAL_TEXT = 100_000_000  # characters of GeoJSON, shared equally among the files

_POINT = 4  # a role besides the model's four, as in geometries.js
_VERTEX_COLUMNS = {M: "measures", NODE_ID: "node ids"}


def describe_saving(segments: Segments, lacks_attributes: bool) -> dict[str, Any]:
    """`lacks_attributes` says that the page has no room for those of some features."""
    sources, geometries = segments.sources, segments.geometries
    most_text = MOST_ORIGINAL_TEXT // len(sources)
    originals = [original_of(*each, most_text) for each in zip(sources, geometries, strict=True)]
    losses: dict[str, list[str]] = {}
    for format in "geojson", "wkt", "svg":
        inputs = zip(sources, geometries, originals, strict=True)
        losses[format] = [loss for each in inputs for loss in _losses(format, *each)]
    if len(sources) > 1 and any(originals):
        losses["geojson"].append("each collection's own members, such as its name")
    if lacks_attributes:
        losses["geojson"].append("the attributes that this page lacks")
    return {
        "crs": geojson_members(segments.crs).get("crs"),
        "described": any(_is_described(source) or source.crs for source in sources),
        "roles": pack(np.concatenate(list(map(_roles, geometries))), "u1"),
        "parts": pack(segments.path_parts, "<u4"),
        "files": list(map(_describe_file, sources, originals)),
        "losses": {format: list(dict.fromkeys(own)) for format, own in losses.items()},
    }


def _roles(geometries: Geometries) -> Values:
    """The model's roles, with a closed line as a ring and a line of one vertex as a point."""
    offsets, is_line = offsets_of(geometries.counts), geometries.roles == LINE
    first, last = geometries.vertices[offsets[:-1]], geometries.vertices[offsets[1:] - 1]
    closed = (first == last).all(axis=1) & (geometries.counts > 2)
    cases = [is_line & (geometries.counts == 1), is_line & closed]
    return np.select(cases, [_POINT, RING], geometries.roles.astype(np.int64))


def _has_ids(source: Source) -> bool:
    """Whether its labels are neither places in the file nor attributes, like the ids of an SVG."""
    return bool(source.labels.dtype == object and not naming_columns(source.attributes))


def _is_described(source: Source) -> bool:
    return _has_ids(source) or bool(source.attributes)


def _describe_file(source: Source, original: Original | None) -> dict[str, Any]:
    sheet = source.sheet if source.y_down else None
    millimetres = abs(float(sheet.scale[0])) if sheet and sheet.scale else 0
    widths = sheet.widths if sheet and millimetres else ()
    return {
        "original": original and original._asdict(),
        "hasIds": _has_ids(source),
        # No feature's record mentions these, and they must not vanish from a table.
        "emptyColumns": [
            str(name) for name, column in source.attributes.items() if is_empty(column)
        ],
        "isMaze": source.is_maze,
        "page": dict(sheet.page) if sheet else {},
        "widths": [width and float(f"{width / millimetres:.6g}") for width in widths],
    }


def _losses(
    format: str, source: Source, geometries: Geometries, original: Original | None
) -> Iterator[str]:
    """What one input has and a saved file would not."""
    copied = format == "geojson" and original and original.same_coordinates
    for loss in _vertex_losses(source, geometries):
        yield f"{loss} in features that you edit" if copied else loss
    if any(note.startswith("where ") for note in source.notes):
        yield "the features that --where left out"
    if any("flattened" in note for note in source.notes):
        yield "curves, which become straight segments"
    if source.sheet:
        yield "text, fills, dashes and whatever else is not shown here"
    if source.sheet and not (format == "svg" and source.y_down):
        yield "line widths and the page"
    if format == "geojson":
        # GDAL may have read it, with --from gis.
        if not original and (source.format == "geojson" or source.name.lower().endswith("json")):
            yield "GeoJSON members besides geometry and properties"
        return
    if _is_described(source) and not (format == "svg" and source.y_down):
        yield "labels and attributes"
    if source.crs:
        yield "the coordinate system"
    if len(np.unique(geometries.owners)) < len(source.labels):
        yield "features with no geometry"


def _vertex_losses(source: Source, geometries: Geometries) -> Iterator[str]:
    if source.has_z:
        yield "heights"
    for name in geometries.columns:
        if name != Z:
            yield _VERTEX_COLUMNS.get(name, "values that vary along a line")
    paths = np.repeat(np.arange(len(geometries.counts)), geometries.counts)
    repeated = ~changes(paths, *geometries.vertices.T)
    # The two vertices of a line of no length are both saved.
    if (geometries.counts[paths[repeated]] > 2).any():
        yield "repeated vertices"
