"""One geometry on each line."""

from collections.abc import Iterable, Iterator
from typing import Any

from sweep.model.arrays import Lists
from sweep.model.table import Table, geojson_geometries, rows_with_z
from sweep.writing.cells import floats, grouped
from sweep.writing.texts import by_shape, chunks, is_plain, lines


def write_wkt(tables: Iterable[Table]) -> Iterator[str]:
    for chunk in chunks(tables):
        yield lines([*wkt_parts(chunk.shapes), "\n"], len(chunk))


def wkt_parts(shapes: Lists) -> list[str | list[str]]:
    """Each shape's WKT, in the form that `lines` takes."""
    if not is_plain(shapes):
        return [list(map(_text, geojson_geometries(shapes), rows_with_z(shapes).tolist()))]
    vertices = list(map(" ".join, zip(*map(floats, shapes.values.T), strict=True)))
    z = " Z" * (shapes.values.shape[1] - 2)
    opening = by_shape(shapes, f"POINT{z} (", f"LINESTRING{z} (")
    return [opening, grouped(vertices, shapes.offsets, ", "), ")"]


def _text(geometry: dict[str, Any], z: bool) -> str:
    kind, coordinates = geometry["type"].upper(), geometry["coordinates"]
    return f"{kind}{' Z' * z} {_nested([coordinates] if kind == 'POINT' else coordinates)}"


def _nested(coordinates: list[Any]) -> str:
    if isinstance(coordinates[0], list):
        return f"({', '.join(map(_nested, coordinates))})"
    return " ".join(repr(number).removesuffix(".0") for number in coordinates)
