"""Results of any query as named columns with a geometry: what writers and pictures take."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from sweep.model.arrays import Floats, Ints, Lists, Values, offsets_of, ranges
from sweep.model.features import HOLE, SHELL, Geometries
from sweep.model.scene import DECIMALS
from sweep.model.segments import Segments
from sweep.model.values import Typed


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


def rows_with_z(shapes: Lists) -> Values:
    """Whether each row has a third column, with a number at every vertex."""
    if shapes.values.shape[1] < 3:
        return np.zeros(len(shapes), np.bool_)
    whole: Values = np.diff(offsets_of(np.isnan(shapes.values[:, 2]))[shapes.offsets]) == 0
    return whole


def geojson_geometries(shapes: Lists) -> list[dict[str, Any]]:
    """Each row's shape as a GeoJSON geometry."""
    if not isinstance(shapes, Multipart):
        lines = Geometries.of_lines(shapes.values, shapes.counts, np.arange(len(shapes)))
        shapes = Multipart.of(lines, len(shapes))
    kinds, has_z = [""] * len(shapes), rows_with_z(shapes).tolist()
    parts: list[list[Any]] = [[] for _ in kinds]
    paths = zip(shapes.paths.tolist(), shapes.roles.tolist(), shapes.owners.tolist(), strict=True)
    for path, role, row in paths:
        if len(path[0]) > 2 and not has_z[row]:
            path = [vertex[:2] for vertex in path]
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


@dataclass(frozen=True)
class Joined:
    """A column with several values in each cell, such as the segments through a point."""

    lists: Lists
    separator: str
    as_text: bool = False  # the values are integers, which a format with types must give as text

    def __len__(self) -> int:
        return len(self.lists)

    def texts(self) -> list[str]:
        return [self.separator.join(map(as_text, cell)) for cell in self.lists.tolist()]


def as_text(value: object) -> str:
    """An attribute's value as it stands in a cell."""
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, bytes):
        return value.hex()
    return "" if value is None else str(value)


# An array holds integers, floats (NaN where missing) or objects (None where missing).
Column: TypeAlias = Values | Joined | Typed


def cells(column: Column) -> list[Any]:
    """A column as Python values, with None for each that is missing. Typed times are text."""
    if isinstance(column, Joined):
        return column.texts()
    if isinstance(column, Typed):
        return column.with_times_as_text().tolist()
    if column.dtype.kind == "f":
        column = np.where(np.isnan(column), np.array(None), column)
    values: list[Any] = column.tolist()
    return values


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
    # They have two columns, or three with Z, which is NaN where an input had none.
    shapes: Lists
    marks: Values  # what a picture draws each row as: its kind, or a word such as piece
    features: Lists  # the positions of each row's features in `segments`
    segments: Segments  # what was swept
    exact: bool = False  # the columns x, y, x2 and y2 hold fractions, as text
    caption: Caption = Caption()
    has_place: bool = True  # the columns say where each row is; if not, only its shape does
    sphere: bool = False  # lines are great-circle arcs
    kept: tuple[str, ...] = ()  # the columns that only copy attributes of each row's features
    # For pictures, and made only when asked: by row, closed rings to fill by the even-odd rule.
    fills: Callable[[], Mapping[int, Sequence[Floats]]] | None = None
    companions: tuple["Table", ...] = ()  # further layers, for a format that has layers

    def __len__(self) -> int:
        return len(self.shapes)

    @property
    def planar_shapes(self) -> Lists:
        """The shapes for a format that takes every line for straight."""
        return cut_at_date_line(self.shapes) if self.sphere else self.shapes

    def without_z(self) -> "Table":
        if self.shapes.values.shape[1] == 2:
            return self
        return replace(self, shapes=Lists(self.shapes.values[:, :2].copy(), self.shapes.offsets))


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


def kept_columns(
    segments: Segments, features: Lists, keep: Sequence[str], taken: Sequence[str]
) -> dict[str, Column]:
    """The named attributes of each row's features, under names that no other column has."""
    single = bool((features.counts == 1).all())
    columns: dict[str, Column] = {}
    # Rows with no place of their own are written with a column WKT.
    used = {*taken} if "x" in taken else {*taken, "wkt"}
    for name in dict.fromkeys(keep):
        values = segments.attribute_values(name)[features.values]
        heading = claim_heading(name, used)
        columns[heading] = values if single else Joined(Lists(values, features.offsets), "|")
    return columns


def text_positions(segments: Segments, points: Floats) -> dict[str, Column]:
    """The row and column of each point in the file, where the input holds one text maze.

    A point outside the maze has neither.
    """
    grids = [source.grid for source in segments.sources if source.grid]
    if len(grids) != 1:
        return {}
    corner = len(grids[0].columns) - 1, len(grids[0].rows) - 1
    inside = ((points >= 0) & (points <= corner)).all(axis=1)

    def nearest(values: Floats, places: Floats) -> Values:
        found = np.rint(np.interp(values, np.arange(len(places)), places)).astype(np.int64)
        return found if inside.all() else np.where(inside, found, np.array(None))

    return {
        "row": nearest(points[:, 1], grids[0].rows),
        "column": nearest(points[:, 0], grids[0].columns),
    }
