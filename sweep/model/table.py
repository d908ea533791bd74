"""The result of any query as named columns with a shape for each row.

Arrow, pandas, the writers and the pictures all take this one table.
"""

import struct
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import time, timedelta
from decimal import Decimal
from typing import Any

import numpy as np

from sweep.model.arrays import Floats, Ints, Lists, Values, offsets_of, ranges
from sweep.model.cells import Cells, Column, arrow_bytes, packed
from sweep.model.features import HOLE, SHELL, Geometries
from sweep.model.scene import DECIMALS
from sweep.model.segments import Segments

# The ordinates that a shape has besides x and y, by the number that `dimensions_of` gives.
DIMENSIONS = ("", " Z", " M", " ZM")
_COLUMNS = ([0, 1], [0, 1, 2], [0, 1, 3], [0, 1, 2, 3])

# WKB numbers the types from 1 in this order, and ISO's flavour adds 1000 times the dimensions.
_TYPES = ["Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon"]
_LINE_HEADER = np.dtype([("little_endian", "u1"), ("type", "<u4"), ("count", "<u4")])
_IN_ARROW = bytes, Decimal, time, timedelta, list, dict


@dataclass(frozen=True)
class Caption:
    """What a picture must say, so that its answer is not taken for more than it is."""

    question: str = ""
    summary: str = ""
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Table:
    name: str  # such as intersections or pieces; it names the layer
    columns: dict[str, Column]  # in the order they are written
    # Each row's vertices: one is a point, and more are a line, unless this is a `Multipart`.
    # Their columns are x, y, and perhaps z, or z and m. Those are NaN where an input had none.
    shapes: Lists
    marks: Values  # what a picture draws each row as: its kind, or a word such as piece
    features: Lists  # the positions of each row's features in `segments`
    segments: Segments  # what was swept
    exact: bool = False  # the columns x, y, x2 and y2 hold fractions, as text
    caption: Caption = Caption()
    crs: str | None = None  # of the shapes; one that the input's format only implies counts too
    sphere: bool = False  # lines are great-circle arcs
    kept: Mapping[str, str] = field(default_factory=dict)  # by heading, the attribute it copies
    units: Mapping[str, str] = field(default_factory=dict)  # by heading, where not the usual one
    # Fuller shapes that take long to trace. `table_of` puts them in `shapes` where they are used.
    areas: Callable[[], "Multipart"] | None = None
    companions: tuple["Table", ...] = ()  # further layers, for a format that has layers

    def __len__(self) -> int:
        return len(self.shapes)

    def with_columns(self, columns: Mapping[str, Cells]) -> "Table":
        """Each replaces the column of its name, or else comes last."""
        given = {name: Column.of(cells) for name, cells in columns.items()}
        return replace(self, columns=self.columns | given)

    def with_ordinates(self, most: int) -> "Table":
        """With 2, it has neither Z nor M, and with 3 no M."""
        if self.shapes.values.shape[1] <= most:
            return self
        return replace(self, shapes=Lists(self.shapes.values[:, :most].copy(), self.shapes.offsets))

    @property
    def has_place(self) -> bool:
        """Whether the columns say where each row is. If not, only its shape does."""
        return "x" in self.columns and "x" not in self.kept

    @property
    def planar_shapes(self) -> Lists:
        """The shapes for a format that takes every line for straight."""
        return cut_at_date_line(self.shapes) if self.sphere else self.shapes

    def free_name(self, name: str) -> str:
        """A name for one of a format's own columns that no column here has."""
        while name in map(str.casefold, self.columns):
            name += "_"
        return name

    def to_arrow(
        self, shapes: Lists, own_types: Collection[type] = _IN_ARROW
    ) -> tuple[Any, set[str]]:
        """The columns, and last the shapes as WKB; and the types of those, such as "Point Z".

        An attribute whose values are all of one of `own_types` keeps it. In a table with lists,
        objects are text: it may be one batch of an answer, and all batches must have one schema.
        """
        import pyarrow

        has_lists = any(column.lists is not None for column in self.columns.values())
        arrays = [
            column.to_arrow()
            if has_lists or column.missing is not None or name not in self.kept
            else column.with_type().to_arrow(own_types)
            for name, column in self.columns.items()
        ]
        wkb, types = as_wkb(shapes)
        names = [name.encode(errors="backslashreplace") for name in self.columns]
        names.append(self.free_name("geometry").encode())
        return pyarrow.Table.from_arrays([*arrays, arrow_bytes(wkb, "binary")], names), types


def listed_names(keep: str | Iterable[str] | None) -> list[str]:
    """Attribute names given in a collection, or in one string with commas between them."""
    if isinstance(keep, str):
        return [name.strip() for name in keep.split(",") if name.strip()]
    return [] if keep is None else list(keep)


def claim_heading(name: str, used: set[str]) -> str:
    """A heading for a kept attribute, which is added to `used`. GIS formats ignore letter case."""
    while name.casefold() in used:
        name = f"feature_{name}"
    used.add(name.casefold())
    return name


def text_positions(segments: Segments, points: Floats) -> dict[str, Column]:
    """The row and column of each point in the file, where the input holds one text maze.

    A point outside the maze has neither.
    """
    grids = [source.grid for source in segments.sources if source.grid]
    if len(grids) != 1:
        return {}
    corner = len(grids[0].columns) - 1, len(grids[0].rows) - 1
    outside = np.asarray(((points < 0) | (points > corner)).any(axis=1))

    def nearest(values: Floats, places: Floats) -> Column:
        found = np.rint(np.interp(values, np.arange(len(places)), places)).astype(np.int64)
        return Column(found, outside)

    return {
        "row": nearest(points[:, 1], grids[0].rows),
        "column": nearest(points[:, 0], grids[0].columns),
    }


# ---- Shapes


@dataclass(frozen=True)
class Multipart(Lists):
    """As a `Lists`, it gives each row's vertices with its paths end to end.

    A row is one point, some lines, or some polygons. Rings are closed. Shells run anticlockwise and
    holes clockwise, as GeoJSON asks.
    """

    paths: Lists  # each path's vertices
    roles: Values  # each path's role, as in `Geometries`
    owners: Ints  # each path's row, ascending

    @staticmethod
    def of(geometries: Geometries, count: int) -> "Multipart":
        """`count` rows, each of which owns at least one path."""
        paths = Lists(geometries.vertices, offsets_of(geometries.counts))
        offsets = paths.offsets[np.searchsorted(geometries.owners, np.arange(count + 1))]
        return Multipart(paths.values, offsets, paths, geometries.roles, geometries.owners)

    def take(self, rows: Ints) -> "Multipart":
        starts, stops = np.searchsorted(self.owners, [rows, rows + 1])
        chosen = ranges(starts, stops - starts)
        paths, owners = self.paths.take(chosen), np.repeat(np.arange(len(rows)), stops - starts)
        taken = Geometries(paths.values, paths.counts, owners, self.roles[chosen])
        return Multipart.of(taken, len(rows))


def dimensions_of(shapes: Lists) -> Ints:
    """For each row, a position in DIMENSIONS. Z or M counts if every vertex has it."""
    dimensions = np.zeros(len(shapes), np.int64)
    for weight, ordinate in enumerate(shapes.values.T[2:], 1):
        dimensions += weight * (np.diff(offsets_of(np.isnan(ordinate))[shapes.offsets]) == 0)
    return dimensions


def plain_vertices(shapes: Lists) -> tuple[Floats, int] | None:
    """If these are points and lines of the same dimensions: their ordinates, and the dimensions."""
    dimensions = dimensions_of(shapes)
    first = int(dimensions[0]) if len(shapes) else 0
    if isinstance(shapes, Multipart) or (dimensions != first).any():
        return None
    has_all = len(_COLUMNS[first]) == shapes.values.shape[1]
    return shapes.values if has_all else shapes.values[:, _COLUMNS[first]], first


def geojson_geometries(shapes: Lists) -> list[dict[str, Any]]:
    """Each row's shape as a GeoJSON geometry, with the ordinates that `dimensions_of` says."""
    if not isinstance(shapes, Multipart):
        lines = Geometries.of_lines(shapes.values, shapes.counts, np.arange(len(shapes)))
        shapes = Multipart.of(lines, len(shapes))
    kinds, dimensions = [""] * len(shapes), dimensions_of(shapes).tolist()
    parts: list[list[Any]] = [[] for _ in kinds]
    paths = zip(shapes.paths.tolist(), shapes.roles.tolist(), shapes.owners.tolist(), strict=True)
    for path, role, row in paths:
        if len(columns := _COLUMNS[dimensions[row]]) < len(path[0]):
            path = [[vertex[column] for column in columns] for vertex in path]
        if role == HOLE:
            parts[row][-1].append(path)
        else:
            kinds[row] = "Polygon" if role == SHELL else "LineString" if path[1:] else "Point"
            parts[row].append([path] if role == SHELL else path if path[1:] else path[0])
    return [
        {"type": f"Multi{kind}", "coordinates": own}
        if len(own) > 1
        else {"type": kind, "coordinates": own[0]}
        for kind, own in zip(kinds, parts, strict=True)
    ]


def as_wkb(shapes: Lists) -> tuple[Lists, set[str]]:
    """The bytes of each shape, and the types that occur among them."""
    if not (plain := plain_vertices(shapes)):
        rows = list(zip(geojson_geometries(shapes), dimensions_of(shapes).tolist(), strict=True))
        wkb = packed([_wkb(each["type"], each["coordinates"], own) for each, own in rows])
        return wkb, {each["type"] + DIMENSIONS[own] for each, own in rows}
    # All rows at once. Each is a header, which for a point has no count, and then its vertices.
    (vertices, dimensions), counts = plain, shapes.counts
    is_line = counts > 1
    present = {"Point": not is_line.all(), "LineString": is_line.any()}
    headers = np.ones(len(shapes), _LINE_HEADER)
    headers["type"], headers["count"] = 1 + is_line + 1000 * dimensions, counts
    header_bytes = headers.view(np.uint8).reshape(-1, 9)
    vertex_bytes = np.ascontiguousarray(vertices, "<f8").view(np.uint8)
    sizes = np.column_stack([5 + 4 * is_line, vertex_bytes.shape[1] * counts])
    offsets = offsets_of(sizes[:, 0] + sizes[:, 1])
    if len(shapes) and (counts == counts[0]).all():
        data = np.hstack([header_bytes[:, : sizes[0, 0]], vertex_bytes.reshape(len(shapes), -1)])
    else:
        in_header = np.repeat(np.tile([True, False], len(shapes)), sizes.ravel())
        data = np.empty(offsets[-1], np.uint8)
        data[in_header] = header_bytes[np.arange(9) < sizes[:, :1]]
        data[~in_header] = vertex_bytes.ravel()
    types = {kind + DIMENSIONS[dimensions] for kind in present if present[kind]}
    return Lists(data.ravel(), offsets), types


def _wkb(kind: str, coordinates: list[Any], dimensions: int) -> bytes:
    """One geometry, from its GeoJSON type and coordinates."""

    def path(vertices: list[Any]) -> bytes:
        return struct.pack("<I", len(vertices)) + np.array(vertices, "<f8").tobytes()

    header = struct.pack("<BI", 1, 1 + _TYPES.index(kind) + 1000 * dimensions)
    if kind == "Point":
        return header + np.array(coordinates, "<f8").tobytes()
    if kind == "LineString":
        return header + path(coordinates)
    if kind == "Polygon":
        members = list(map(path, coordinates))
    else:
        members = [_wkb(kind.removeprefix("Multi"), part, dimensions) for part in coordinates]
    return header + struct.pack("<I", len(members)) + b"".join(members)


def cut_at_date_line(shapes: Lists) -> Lists:
    """Points and single arcs, for a format whose lines are straight in longitude and latitude.

    An arc across the date line or a pole becomes two lines, as RFC 7946 asks in section 3.1.9.
    """
    rows = np.flatnonzero(shapes.counts == 2)
    arcs = shapes.values[shapes.offsets[rows, None] + (0, 1)].reshape(-1, 4)
    pieces, owners = within_the_map(arcs)
    if np.array_equal(pieces, arcs):
        return shapes
    points = np.flatnonzero(shapes.counts == 1)
    owners = np.concatenate([points, rows[owners]])
    counts = np.repeat([1, 2], [len(points), len(pieces)])
    vertices = np.vstack([shapes.values[shapes.offsets[points]], pieces.reshape(-1, 2)])
    order = np.argsort(owners, kind="stable")
    vertices = vertices[ranges(offsets_of(counts)[order], counts[order])]
    return Multipart.of(Geometries.of_lines(vertices, counts[order], owners[order]), len(shapes))


def within_the_map(arcs: Floats) -> tuple[Floats, Ints]:
    """Cut rows x1, y1, x2, y2 where they pass the date line or a pole.

    Returns the pieces and the arc of each. Longitudes must be from -180 to 180.
    """
    x1, y1, x2, y2 = arcs.T
    # A pole has no longitude of its own: an arc reaches it along a meridian.
    x1 = np.where(np.abs(y1) == 90, x2, x1)
    x2 = np.where(np.abs(y2) == 90, x1, x2)
    # An end on the date line goes to the side of the other end.
    x1 = np.where(np.abs(x1) == 180, np.copysign(180, x2), x1)
    x2 = np.where(np.abs(x2) == 180, np.copysign(180, x1), x2)
    arcs, span = np.column_stack([x1, y1, x2, y2]), np.abs(x2 - x1)
    whole, cut = np.flatnonzero(span < 180), np.flatnonzero(span >= 180)
    (x1, y1, x2, y2), polar = arcs[cut].T, span[cut] == 180
    edge = np.copysign(180, x1)
    y = np.round(latitude_at(x1, y1, x2 + 2 * edge, y2, edge), DECIMALS) + 0.0
    y = np.where(polar, np.copysign(90, y1 + y2), y)
    leaving = np.column_stack([x1, y1, np.where(polar, x1, edge), y])
    returning = np.column_stack([np.where(polar, x2, -edge), y, x2, y2])
    return np.concatenate([arcs[whole], leaving, returning]), np.concatenate([whole, cut, cut])


def latitude_at(x1: Floats, y1: Floats, x2: Floats, y2: Floats, x: Floats) -> Floats:
    """Where the great circle through two points of different longitude has longitude x."""
    x1, y1, x2, y2, x = map(np.radians, (x1, y1, x2, y2, x))
    height = np.tan(y1) * np.sin(x2 - x) + np.tan(y2) * np.sin(x - x1)
    latitudes: Floats = np.degrees(np.arctan(height / np.sin(x2 - x1)))
    return latitudes
