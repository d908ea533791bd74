"""The one model that every reader and every Python source gives. The layout is GeoArrow's.

A *feature* has a label, attributes and a geometry. A geometry has *parts*, and a part is a line, a
point or a polygon. A part has *paths*: one for a line or a point, and a shell followed by its holes
for a polygon. A path has *vertices*, repeated ones included, and those may have columns such as Z.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from sweep.model.arrays import Bools, Floats, Ints, Values, changes, offsets_of, record
from sweep.model.errors import InputError
from sweep.model.numbers import Misreadings, Reading
from sweep.model.values import value_key


class Deferred(Mapping[str, Values]):
    """Each column is `convert` of what is stored under its name. Most are never needed."""

    def __init__(self, stored: Mapping[str, Any], convert: Callable[[Any], Values]) -> None:
        self._stored = stored
        self._convert = convert

    def __getitem__(self, name: str) -> Values:
        return self._convert(self._stored[name])

    def __contains__(self, name: object) -> bool:
        return name in self._stored

    def __iter__(self) -> Iterator[str]:
        return iter(self._stored)

    def __len__(self) -> int:
        return len(self._stored)


def without_columns(columns: Mapping[str, Any], names: Collection[str]) -> Deferred:
    """The other columns. What a `Deferred` stores for the named ones is let go."""
    kept = [name for name in columns if name not in names]
    if isinstance(columns, Deferred):
        return Deferred({name: columns._stored[name] for name in kept}, columns._convert)
    return Deferred({name: name for name in kept}, columns.__getitem__)


def rows_of(columns: Mapping[str, Sequence[Any] | Values], rows: Ints) -> Mapping[str, Values]:
    """Some rows of each column, taken only when that column is asked for."""
    if not columns:
        return {}
    return Deferred({name: name for name in columns}, partial(_taken, columns, rows))


def _taken(columns: Mapping[str, Sequence[Any] | Values], rows: Ints, name: str) -> Values:
    column = columns[name]
    if not isinstance(column, np.ndarray):
        column = np.fromiter(column, object, len(column))
    return column[rows]


@record
class TextGrid:
    """Where a maze stands in its file: the text column of x = 0, 1, … and row of y = 0, 1, …"""

    columns: Floats
    rows: Floats


class Pen(NamedTuple):
    """How a line is drawn. A cutter or a plotter may treat the lines of each pen differently."""

    layer: str = ""
    color: str = ""  # one of DXF's numbers, or a colour of CSS
    width: float | None = None  # in millimetres
    dashes: tuple[float, ...] = ()  # the lengths of a dash, a gap, and so on, in drawing units


class Fill(NamedTuple):
    """An area of plain colour in a drawing."""

    feature: int | None  # its outline, if that was read as a line
    layer: str
    color: str
    rule: str  # as in SVG: nonzero or evenodd
    rings: Callable[[], Sequence[Floats]]  # few runs need them, so they are made on request


@dataclass(frozen=True)
class Sheet:
    """What a drawing must remember to be drawn again, besides its features' attributes."""

    pens: Sequence[Pen] = ()  # of each feature
    fills: Sequence[Fill] = ()
    unwritten: tuple["Skipped", ...] = ()  # what shows, but cannot be drawn again, such as texts
    partial: bool = False  # the user accepts a drawing without those
    unit: float | None = None  # the millimetres in one unit, if the file states that
    # x and y lie at x·scale + offset millimetres, with y up. No scale: the unit is not known.
    scale: tuple[Decimal, Decimal] | None = None
    offset: tuple[Decimal, Decimal] = (Decimal(0), Decimal(0))
    page: Mapping[str, str] = field(default_factory=dict)  # an SVG's width, height and viewBox
    unit_code: int = 0  # a DXF's $INSUNITS
    layer_colors: Mapping[str, str] = field(default_factory=dict)  # a DXF's
    unplotted: frozenset[str] = frozenset()  # the layers of a DXF that show but do not plot

    @property
    def widths(self) -> list[float | None]:
        return [pen.width for pen in self.pens]

    def only(self, rows: list[int]) -> "Sheet":
        """The same sheet with only the features at these positions, and nothing else on it."""
        if not self.pens:
            return self
        new: dict[int | None, int] = {old: row for row, old in enumerate(rows)}
        fills = [one._replace(feature=new[one.feature]) for one in self.fills if one.feature in new]
        return replace(self, pens=[self.pens[row] for row in rows], fills=fills, unwritten=())


class Skipped(NamedTuple):
    """Things in a file that hold no line by their nature, such as texts."""

    amount: int
    noun: str
    plural: str | None = None


@record
class Source:
    """One file or Python object. Labels and attributes have one item for each feature."""

    labels: Values  # integers (a line or row), or str objects (an id or name)
    name: str = ""  # the path as typed; empty for a Python object
    attributes: Mapping[str, Sequence[Any] | Values] = field(default_factory=dict)  # None: missing
    crs: str | None = None  # an authority code such as EPSG:4326, or WKT
    reprojected_from: str | None = None  # the CRS of the vertex column UNPROJECTED
    answer_crs: str | None = None  # it is swept in `crs`, and the answer is moved to this one
    unlisted: frozenset[str] = frozenset()  # attributes that are carried only by name, such as fid
    y_down: bool = False  # y grows down the page, as in SVG
    grid: TextGrid | None = None
    is_maze: bool = False  # each segment is a run of cell walls, between whole numbers
    sheet: Sheet | None = None  # only a drawing has one
    implied_degrees: bool = False  # it names no CRS, and its format then means WGS 84
    lon_lat: bool = False  # it is a table or a track of longitudes and latitudes
    spherical_edges: bool = False  # it says that its segments are great-circle arcs
    ellipsoidal_edges: bool = False  # besides, it says that they are geodesics of the ellipsoid
    columns_misfit: str = ""  # why --columns does not fit it, so that its own geometry was read
    blank: bool = False  # it holds nothing but white space
    has_polygons: bool = False  # some of its paths are the outlines of areas
    has_z: bool = False  # it has heights, even if its reader cannot give them as a Z column
    tolerance: float | None = None  # to which its curves were flattened, if it has any
    notes: tuple[str, ...] = ()  # for the summary, such as how curves were flattened
    # What its reader left out. `reading/files.py` decides what follows from that.
    skipped: tuple[Skipped, ...] = ()
    unread: tuple[str, ...] = ()  # each gives the place, what is lost or missing, and the way out
    given: Bools | None = None  # if `where` chose among its features: which of them were kept
    integer_ids: bool = False  # its labels are ids, held as integers, but text in every output
    real_path: str = ""  # absolute, and kept so that no output overwrites an input
    format: str = ""  # the name of its reader; empty for a Python object
    encoding: str | None = None  # as it was given
    piped_text: str = ""  # of GeoJSON that cannot be read again

    def only(self, rows: Ints) -> "Source":
        """The same input with only the features at these positions."""
        sheet = self.sheet and self.sheet.only(rows.tolist())
        attributes = rows_of(self.attributes, rows)
        return replace(self, labels=self.labels[rows], attributes=attributes, sheet=sheet)

    def pens(self) -> Sequence[Pen]:
        """Each feature's. A table or a map may have a layer and a colour among its attributes."""
        if self.sheet:
            return self.sheet.pens

        def texts(*names: str) -> list[str]:
            found = (column for name in names if (column := self.attribute(name)) is not None)
            return list(map(value_key, next(found, [""] * len(self.labels))))

        return list(map(Pen, texts("layer"), texts("stroke", "color")))

    @property
    def selected(self) -> bool:
        return self.given is not None

    def attribute(self, name: str) -> Values | None:
        """The column as Python objects, if there is one. It may be the source's own array."""
        if (own := own_name(name, self.attributes)) is None:
            return None
        column = self.attributes[own]
        if type(column) is np.ndarray and column.dtype == object:
            return column
        items = column.tolist() if isinstance(column, np.ndarray) else column
        return np.fromiter(items, object, len(self.labels))


def own_name(name: str, names: Collection[str]) -> str | None:
    """The name as a file spells it, which may be in another letter case."""
    if name in names:
        return name
    return next((own for own in names if own.casefold() == name.casefold()), None)


# The role of a path. A point is a LINE of one vertex, and a RING is a closed line with no area.
LINE, RING, SHELL, HOLE = range(4)
# A reader gives this to the shell of a polygon in a geometry collection. `Features.of` makes it a
# SHELL, and records the rest in `Geometries.collected`.
COLLECTED_SHELL = 4

# Vertex columns with a fixed meaning. Z and M are floats, and NaN in a feature that has none.
# Any other column is an attribute that varies along a path: floats, datetimes or other objects.
Z, M, NODE_ID = "@z", "@m", "@node"
ON_CURVE = "@curve"  # 1.0 at a vertex that only the flattening of a curve made, and else 0.0
UNPROJECTED = "@unprojected"  # (v, 2): x and y as the file had them, if they were reprojected

# Makes an error that names its place, from an index (of a feature, row or line) and a cause.
ErrorFor: TypeAlias = Callable[[int, str], InputError]


def feature_error(position: int, cause: str) -> InputError:
    return InputError(f"feature {position}: {cause}")


def ordinate_columns(ordinates: Mapping[str, Floats]) -> dict[str, Values]:
    """Z and M as vertex columns: copies, with NaN for what is not finite, unless nothing is."""
    return {
        name: np.where(finite, values, np.nan)
        for name, values in ordinates.items()
        if (finite := np.isfinite(values)).any()
    }


def z_and_m(points: Floats, measured: Bools | bool = False) -> dict[str, Values]:
    """The vertex columns of rows x, y[, z[, m]]. In a `measured` row, the third number is M."""
    if points.shape[1] == 2:
        return {}
    third, fourth = points[:, 2], points[:, 3] if points.shape[1] > 3 else np.nan
    return ordinate_columns(
        {Z: np.where(measured, np.nan, third), M: np.where(measured, third, fourth)}
    )


def stacked(lines: Sequence[Floats]) -> Floats:
    """Arrays of points, end to end. NaN fills the Z and M that only some of them have."""
    width = max((line.shape[1] for line in lines), default=2)
    points = np.full((sum(map(len, lines)), width), np.nan)
    start = 0
    for line in lines:
        points[start : start + len(line), : line.shape[1]] = line
        start += len(line)
    return points


@record
class Geometries:
    """Path p has the next counts[p] vertices and the role roles[p], and is in feature owners[p].

    The owners ascend. A feature with no geometry owns no path.
    """

    vertices: Floats  # (v, 2)
    counts: Ints
    owners: Ints
    roles: Values
    columns: Mapping[str, Values] = field(default_factory=dict)  # one value for each vertex
    crs: str | None = None  # where the geometry itself names one, as EWKT does
    misreadings: Misreadings = field(default_factory=dict)
    # For each path, or None if it holds for no path:
    unclosed: Bools | None = None  # it is a ring that the input did not close
    collected: Bools | None = None  # it is the shell of a polygon in a geometry collection

    @staticmethod
    def of_lines(
        vertices: Floats,
        counts: Ints,
        owners: Ints,
        misreadings: Misreadings | None = None,
        columns: Mapping[str, Values] | None = None,
    ) -> "Geometries":
        roles = np.full(len(counts), LINE, np.uint8)
        return Geometries(vertices, counts, owners, roles, columns or {}, None, misreadings or {})

    @staticmethod
    def of_segments(rows: Floats) -> "Geometries":
        """One line, which is one feature, for each row x1, y1, x2, y2."""
        counts: Ints = np.ndarray(len(rows), np.int64, np.int64(2), strides=(0,))  # one 2 for all
        return Geometries.of_lines(rows.reshape(-1, 2), counts, np.arange(len(rows)))

    @property
    def parts(self) -> Ints:
        """The number of each path's part."""
        return offsets_of((self.roles != HOLE) | changes(self.owners))[1:] - 1

    def column(self, name: str) -> Values:
        """columns[name], which is converted on first use and then kept."""
        if name not in self._converted:
            self._converted[name] = self.columns[name]
        return self._converted[name]

    @cached_property
    def _converted(self) -> dict[str, Values]:
        return {}

    def owner_of(self, vertex: int) -> int:
        return int(self.owners[np.searchsorted(offsets_of(self.counts), vertex, "right") - 1])

    def checked(self, error_for: ErrorFor) -> "Geometries":
        """These geometries, if every x and y is finite."""
        if not (finite := np.isfinite(self.vertices)).all():
            vertex = int(finite.all(axis=1).argmin())
            raise error_for(self.owner_of(vertex), "a coordinate is not a finite float64")
        return self

    def only(self, paths: Bools) -> "Geometries":
        rows = np.flatnonzero(np.repeat(paths, self.counts))
        by_path = {
            name: getattr(self, name) for name in ("owners", "roles", "unclosed", "collected")
        }
        kept = {name: own[paths] for name, own in by_path.items() if own is not None}
        return replace(self._with_vertices(rows, self.counts[paths]), **kept)

    def without_empty_paths(self) -> "Geometries":
        """A hole whose shell is empty becomes a RING, so that no other polygon gains it."""
        if self.counts.all():
            return self
        parts = self.parts
        has_no_shell = self.counts[changes(parts)][parts] == 0
        roles = np.where(has_no_shell, np.uint8(RING), self.roles)
        return replace(self, roles=roles).only(self.counts > 0)

    def with_closed_rings(self) -> "Geometries":
        """Repeat the first vertex at the end of each ring that does not end with it."""
        if not len(rings := np.flatnonzero(self.roles != LINE)):
            return self
        offsets = offsets_of(self.counts)
        first, last = self.vertices[offsets[rings]], self.vertices[offsets[rings + 1] - 1]
        if not len(rings := rings[(first != last).any(axis=1)]):
            return self
        counts = self.counts.copy()
        counts[rings] += 1
        rows = np.insert(np.arange(offsets[-1]), offsets[rings + 1], offsets[rings])
        return replace(self._with_vertices(rows, counts), unclosed=counts > self.counts)

    def _with_vertices(self, rows: Ints, counts: Ints) -> "Geometries":
        vertices, columns = self.vertices.take(rows, axis=0), rows_of(self.columns, rows)
        return replace(self, vertices=vertices, counts=counts, columns=columns)

    def cut(self) -> tuple[Ints, Ints]:
        """Cut the paths into segments. Returns each one's path, and its two rows in `vertices`.

        A run of repeated vertices makes no segment. The segment that arrives ends at the first of
        the run, and the one that leaves starts at the last. A path with only one distinct vertex
        is a segment of length zero, from its first row to its last.
        """
        offsets = offsets_of(self.counts)
        starts_segment = np.roll(changes(*self.vertices.T), -1)
        starts_segment[offsets[1:] - 1] = False
        sizes = np.diff(offsets_of(starts_segment)[offsets])
        points = np.flatnonzero(sizes == 0)
        starts_segment[offsets[points]], sizes[points] = True, 1
        rows = np.flatnonzero(starts_segment)[:, None] + (0, 1)
        rows[offsets_of(sizes)[points], 1] = offsets[points + 1] - 1
        return np.repeat(np.arange(len(sizes)), sizes), rows

    @cached_property
    def first_repeats(self) -> Ints:
        """For each vertex, the row at which its path arrived at that point."""
        new = changes(*self.vertices.T)
        new[offsets_of(self.counts)[:-1]] = True
        return np.maximum.accumulate(np.where(new, np.arange(len(new)), 0))

    @cached_property
    def segment_rows(self) -> Ints:
        """The rows that `cut` gives. They are kept only once a query has asked for them."""
        return self.cut()[1]


@record
class Features:
    """One file or Python object. Every ring is closed, no path is empty, and no zero is -0.0."""

    geometries: Geometries
    source: Source
    numbers: Reading  # the reading that a run uses unless it is told otherwise

    @staticmethod
    def of(geometries: Geometries, source: Source, numbers: Reading = "decimal") -> "Features":
        """Bring geometries as they were parsed into this form. Their x and y must be finite."""
        geometries = geometries.without_empty_paths().with_closed_rings()
        if (collected := geometries.roles == COLLECTED_SHELL).any():
            roles = np.where(collected, np.uint8(SHELL), geometries.roles)
            geometries = replace(geometries, roles=roles, collected=collected)
        has_z = source.has_z or Z in geometries.columns
        source = replace(source, has_polygons=bool((geometries.roles >= SHELL).any()), has_z=has_z)
        return Features(replace(geometries, vertices=_own(geometries.vertices)), source, numbers)

    @staticmethod
    def of_rows(
        rows: Floats,
        source: Source,
        numbers: Reading = "decimal",
        misreadings: Misreadings | None = None,
        columns: Mapping[str, Values] | None = None,
    ) -> "Features":
        """One feature for each finite row x1, y1, x2, y2."""
        lines = Geometries.of_segments(_own(rows))
        if misreadings or columns:
            lines = replace(lines, columns=columns or {}, misreadings=misreadings or {})
            source = replace(source, has_z=source.has_z or Z in lines.columns)
        return Features(lines, source, numbers)

    def __len__(self) -> int:
        return len(self.source.labels)

    def only(self, kept: Bools) -> "Features":
        """Some of the features, numbered anew."""
        if kept.all():
            return self
        geometries = self.geometries.only(kept[self.geometries.owners])
        geometries = replace(geometries, owners=(np.cumsum(kept) - 1)[geometries.owners])
        return Features(geometries, self.source.only(np.flatnonzero(kept)), self.numbers)


def _own(coordinates: Floats) -> Floats:
    """A contiguous copy that the caller cannot change. Adding zero turns -0.0 into 0.0."""
    copy: Floats = np.add(coordinates, 0.0, order="C")
    return copy
