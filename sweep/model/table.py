"""The result of any query as named columns with a shape for each row.

Arrow, pandas, the writers and the pictures all take this one table.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import time, timedelta
from decimal import Decimal
from operator import add
from typing import Any

import numpy as np

from sweep.model.arrays import Floats, Ints, Lists, Values, changes, offsets_of, ranges, record
from sweep.model.cells import Cells, Column, arrow_bytes, floats, grouped
from sweep.model.features import HOLE, LINE, SHELL, Geometries
from sweep.model.scene import DECIMALS
from sweep.model.segments import Segments

# WKB numbers the types from 1 in this order. ISO's flavour adds 1000 for Z and 2000 for M.
_TYPES = "Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon"
_NAMES = [kind + tag for tag in ("", " Z", " M", " ZM") for kind in _TYPES]
_BRACKETS = 1, 1, 2, 2, 2, 3  # that each type opens with in WKT
_IN_ARROW = bytes, Decimal, time, timedelta, list, dict


@dataclass(frozen=True)
class Caption:
    """What a picture must say, so that its answer is not taken for more than it is."""

    question: str = ""
    summary: str = ""


@record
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
    tags: Sequence[str] = ()  # further attributes of `features`, too many to be made columns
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

        An attribute of pieces keeps its type if that is one of `own_types`. Other objects are text,
        since the table may be one batch of an answer, and all batches must have one schema.
        """
        import pyarrow

        own_types = own_types if self.name == "pieces" else ()
        arrays = [column.to_arrow(own_types) for column in self.columns.values()]
        wkb, types = as_wkb(shapes)
        names = [*self.columns, self.free_name("geometry")]
        spelt = [name.encode(errors="backslashreplace") for name in names]
        return pyarrow.Table.from_arrays([*arrays, wkb], spelt), types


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
    positions = {}
    for name, axis, places in (("row", 1, grids[0].rows), ("column", 0, grids[0].columns)):
        nearest = np.rint(np.interp(points[:, axis], np.arange(len(places)), places))
        positions[name] = Column(nearest.astype(np.int64), outside)
    return positions


# ---- Shapes


@record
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


def as_multipart(shapes: Lists) -> Multipart:
    """The shapes in the form that tells lines from polygons."""
    if isinstance(shapes, Multipart):
        return shapes
    rows = np.arange(len(shapes))
    return Multipart(shapes.values, shapes.offsets, shapes, np.full(len(rows), LINE, "u1"), rows)


def ordinates_of(shapes: Lists) -> tuple[Floats, Ints]:
    """The vertices, and by row 1 for Z plus 2 for M. Each is on all of its vertices, or on none."""
    vertices, tags = shapes.values.copy(), np.zeros(len(shapes), np.int64)
    for weight, ordinate in enumerate(vertices.T[2:], 1):
        is_whole = np.diff(offsets_of(np.isnan(ordinate))[shapes.offsets]) == 0
        ordinate[np.repeat(~is_whole, shapes.counts)] = np.nan
        tags += weight * is_whole
    return vertices, tags


def _types_of(shapes: Multipart) -> tuple[Ints, Ints]:
    """Each row's position in _TYPES, and how many parts it has."""
    single = np.where(shapes.roles == SHELL, 2, shapes.paths.counts > 1)
    if len(single) == len(shapes):
        return single, np.ones_like(single)
    parts = np.bincount(shapes.owners[shapes.roles != HOLE])
    return single[changes(shapes.owners)] + 3 * (parts > 1), parts


def spell_shapes(
    shapes: Lists, *, geojson: bool = False, printed: list[list[str]] | None = None
) -> list[list[str]]:
    """Each shape in WKT or GeoJSON, in three lists: what opens it, its vertices, and its close.

    `printed` has the texts of x and of y, if the caller has those already.
    """
    shapes = as_multipart(shapes)
    (types, _), (vertices, tags) = _types_of(shapes), ordinates_of(shapes)
    if geojson:
        # Each vertex is in brackets of its own, and a point has only those.
        depths = [1, *(depth + 1 for depth in _BRACKETS[1:])]
        names = [f'{{"type": "{kind}", "coordinates": ' for kind in _TYPES * 4]
        between, left, right, end = ", ", "[", "]", "}"
    else:
        depths, names = list(_BRACKETS), [f"{name.upper()} " for name in _NAMES]
        between, left, right, end = " ", "(", ")", ""
    after_vertex, *after_path = (f"{right * n}, {left * n}" for n in range(geojson, geojson + 3))

    axes = printed or [floats(axis, point=geojson) for axis in vertices.T]
    ordinates: Any = zip(*axes, strict=True)
    if np.isnan(vertices).any():
        ordinates = (filter(None, own) for own in ordinates)
    texts = grouped(list(map(between.join, ordinates)), shapes.paths.offsets, after_vertex)
    if len(texts) > len(shapes):
        commas = _chosen(["", *after_path], ~changes(shapes.owners) * (1 + (shapes.roles == SHELL)))
        texts = grouped(list(map(add, commas, texts)), offsets_of(np.bincount(shapes.owners)), "")
    openings = [name + left * depth for name, depth in zip(names, depths * 4, strict=True)]
    closings = [right * depth + end for depth in depths]
    return [_chosen(openings, types + len(_TYPES) * tags), texts, _chosen(closings, types)]


def _chosen(texts: list[str], positions: Ints) -> list[str]:
    if len(positions) and not np.ptp(positions):
        return [texts[positions[0]]] * len(positions)
    return list(np.array(texts, object)[positions].tolist())


def as_wkb(shapes: Lists) -> tuple[Any, set[str]]:
    """An Arrow array of the shapes, and the types that occur among them."""
    shapes = as_multipart(shapes)
    (types, parts), (vertices, tags) = _types_of(shapes), ordinates_of(shapes)
    owners, roles, counts = shapes.owners, shapes.roles, shapes.paths.counts
    # Before a path's vertices may come: the byte order, type and count of a multipart row that it
    # opens; the byte order and type of a part that it opens; a polygon's count of rings; and its
    # own count of vertices, unless it is a point.
    first, is_part, is_shell = changes(owners), roles != HOLE, roles == SHELL
    opens_multi = first & (parts > 1)[owners]
    header = 9 * opens_multi + 5 * is_part + 4 * is_shell + 4 * (counts > 1)
    numbers = counts * np.array([2, 3, 3, 4])[tags[owners]]
    offsets = offsets_of(header + 8 * numbers)
    start, part, body = offsets[:-1], offsets[:-1] + 9 * opens_multi, offsets[:-1] + header
    data = np.ones(offsets[-1] + 8, np.uint8)  # 1 is the byte order, little-endian
    # These views have a number at every byte.
    integers, doubles = (np.ndarray(len(data) - 8, kind, data, 0, 1) for kind in ("<u4", "<f8"))
    codes = 1 + 1000 * tags
    integers[start[opens_multi] + 1] = (codes + types)[parts > 1]
    integers[start[opens_multi] + 5] = parts[parts > 1]
    integers[part[is_part] + 1] = (codes + types - 3 * (parts > 1))[owners[is_part]]
    integers[part[is_shell] + 5] = np.bincount(is_part.cumsum() - 1)[is_shell[is_part]]
    integers[body[counts > 1] - 4] = counts[counts > 1]
    values = vertices.ravel() if vertices.size == numbers.sum() else vertices[~np.isnan(vertices)]
    shifts = np.repeat(body - 8 * offsets_of(numbers)[:-1], numbers)
    doubles[shifts + np.arange(0, 8 * len(values), 8)] = values
    present = np.flatnonzero(np.bincount(types + len(_TYPES) * tags)).tolist()
    wkb = arrow_bytes(Lists(data, np.append(start[first], offsets[-1])), "binary")
    return wkb, {_NAMES[each] for each in present}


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
