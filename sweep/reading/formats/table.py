"""The one way in for tables. Each container gives columns, and `find_features` reads them.

A table is a `Source` whose labels are the places of its rows, and whose attributes are all its
columns. A column is an array of numbers, or holds any objects, with None for a missing value.
"""

import re
from bisect import bisect
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from itertools import chain, count
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from sweep.crs.names import crs_name, in_degrees
from sweep.model.arrays import Bools, Floats, Ints, Values, changes
from sweep.model.errors import InputError
from sweep.model.features import (
    LINE,
    Deferred,
    ErrorFor,
    Features,
    Geometries,
    M,
    Skipped,
    Source,
    Z,
    own_name,
    rows_of,
    without_columns,
)
from sweep.model.messages import counted
from sweep.model.numbers import WHOLE_LIMIT, Misreadings, Reading, misreadings_of, to_floats
from sweep.model.values import is_none
from sweep.reading.formats import column_roles, geojson, wkb, wkt
from sweep.reading.formats.column_roles import Roles
from sweep.reading.formats.text import MISSING, is_value, quoted, read_times, to_numbers
from sweep.reading.labels import labelled

Column: TypeAlias = Sequence[Any] | Values

SAMPLE = 200  # So many rows show what the columns hold.
_NO_VALUE = MISSING | {"nan", "NaN", "NAN", "NaT", "n/a", "-"}
_HEX = re.compile(r"(?:\\x|0x)?((?:[0-9a-f]{2})*+)", re.I)
_CODE = re.compile(r"0\d+")  # such as 007
_CLOCK = re.compile(r"\d\d?:\d\d")
_DAY_AND_CLOCK = re.compile(r"\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4}[ ,T]++\d\d?:\d\d")


class TableOptions(NamedTuple):
    columns: str | Sequence[str | int] | None = None
    time_format: str | None = None
    tolerance: float | None = None
    numbers: Reading = "decimal"
    decimal_comma: bool = False  # 1,250 is one and a quarter


def errors_in(name: str, noun: str, places: Sequence[int] | Ints) -> ErrorFor:
    """Errors such as "roads.gpkg, FID 7: …". Unlike a lambda, this can be pickled."""
    return partial(_error_in, name, noun, places)


def _error_in(
    name: str, noun: str, places: Sequence[int] | Ints, row: int, cause: str
) -> InputError:
    return InputError(f"{name}, {noun} {places[row]}: {cause}".removeprefix(", "))


def find_features(
    table: Source,
    error_for: ErrorFor,
    options: TableOptions,
    geometries: Geometries | None = None,
    roles: Roles | None = None,
    head: Source | None = None,
) -> Features:
    """The features in a table's columns, or those of its own `geometries`, as a GIS layer has.

    A container may have found the `roles` already. A partition comes with the table's `head`.
    """
    if geometries is not None and options.columns not in (None, "geometry"):
        # --columns may take the x and y of a layer's points, or columns in place of its geometry.
        wanted = column_roles.split_option(options.columns) or {}
        if (
            _are_points(geometries)
            and "x" in wanted
            and not own_name(wanted["x"], table.attributes)
        ):
            header = [*table.attributes, wanted["x"], wanted["y"]]
            roles = replace(find_roles(table, options, header), coordinates=())
            return _joined_points(_Cells(table, error_for, options), roles, geometries)
        table, geometries, head = replace(table, crs=None, implied_degrees=False), None, None
    if geometries is None:
        roles = roles or find_roles(head or table, options)
        cells = _Cells(table, error_for, options)
        if roles.geometry is None:
            return _from_coordinates(cells, roles, head)
        geometries = parse_cells(cells[roles.geometry], error_for, options.numbers)
        table = replace(cells.without(roles.needed), crs=table.crs or crs_name(geometries.crs))
    if options.columns is None and (tracks := tracks_among(table, geometries, error_for, options)):
        return tracks
    table, geometries = wkb.with_arcs_flattened(table, geometries, options.tolerance)
    return Features.of(geometries, labelled(table, head), options.numbers)


def may_join_rows(table: Source, options: TableOptions, geometries: Geometries | None) -> bool:
    """Whether a table that starts with these rows may have a feature that spans several."""
    if wanted := column_roles.split_option(options.columns):
        return "x" in wanted
    if geometries is None:
        if (roles := find_roles(table, options)).geometry is None:
            return len(roles.coordinates) == 2
        cells = _Cells(table, errors_in(table.name, "row", table.labels), options)
        geometries = parse_cells(cells[roles.geometry], cells.error_for, options.numbers)
    is_timed = column_roles.of_tracks([*table.attributes]) is not None
    return is_timed and bool((geometries.counts <= 1).all())


def find_roles(table: Source, options: TableOptions, header: list[str] | None = None) -> Roles:
    """By --columns, else by the columns' names, else by what the first rows hold."""
    header, wanted = header or [*table.attributes], column_roles.split_option(options.columns)
    named = list(column_roles.by_header(header, wanted))
    try:
        if wanted and named:
            return named[0]
        if not wanted:
            rows = [*zip(*(cells[:SAMPLE] for cells in table.attributes.values()), strict=True)]
            found = [roles for roles in named if any(map(roles.fit, rows))]
            found += (Roles(geometry=at) for at in column_roles.geometry_columns(rows))
            for roles in found or named:
                column_roles.refuse_rivals(header, rows, roles)
                return roles
        raise InputError(column_roles.why_no_roles(header, wanted))
    except InputError as error:
        raise InputError(f"{table.name}: {error}".removeprefix(": ")) from None


def parse_cells(cells: Column, error_for: ErrorFor, numbers: Reading) -> Geometries:
    """One feature for each cell. All hold WKT, or WKB, or GeoJSON, or nothing."""
    cells = _listed(cells)
    first = next((cell for cell in cells if _is_given(cell)), "")
    if not isinstance(first, str | bytes) or first[:1] == "{":
        parser = geojson.FeatureParser(error_for, from_text=numbers == "decimal")
        for cell in cells:
            parser.add_cell(cell if _is_given(cell) else None)
        return parser.geometries()
    if odd := (types := set(map(type, cells))) - {type(first), type(None)}:
        row = next(row for row, cell in enumerate(cells) if type(cell) in odd)
        raise error_for(row, f"{quoted(cells[row])} is not a geometry like those in the other rows")
    if isinstance(first, bytes):
        return wkb.parse(cells, error_for)
    texts = cells
    if types != {str} or min(map(len, cells)) <= len("NULL"):
        texts = ["" if cell in MISSING else cell for cell in cells]
    if not _HEX.fullmatch(first):
        return wkt.parse_cells(texts, error_for)

    def unhexed(row: int, cell: str) -> bytes:
        if found := _HEX.fullmatch(cell):
            return bytes.fromhex(found[1])
        raise error_for(row, f"{quoted(cell)} is not hexadecimal WKB, as the other rows are")

    return wkb.parse(map(unhexed, count(), texts), error_for)


def _is_given(cell: Any) -> bool:
    return cell not in MISSING if isinstance(cell, str) else cell is not None


@dataclass(frozen=True)
class _Cells:
    """A table's columns by position, and what their cells mean."""

    table: Source
    error_for: ErrorFor
    options: TableOptions

    @property
    def header(self) -> list[str]:
        return [*self.table.attributes]

    def __getitem__(self, column: int) -> Column:
        return self.table.attributes[self.header[column]]

    def without(self, columns: Sequence[int]) -> Source:
        names = [self.header[column] for column in columns]
        return replace(self.table, attributes=without_columns(self.table.attributes, names))

    def error(self, row: int, column: int, fault: str) -> InputError:
        cell, place = self[column][row], f"column {self.header[column]:.40}"
        is_empty = cell is None or cell != cell
        return self.error_for(
            row, f"{place} is empty" if is_empty else f"{quoted(cell)} in {place} {fault}"
        )

    def numbers(
        self, columns: Sequence[int], missing: frozenset[str | None] = MISSING
    ) -> tuple[Floats, Misreadings]:
        """These columns side by side, with NaN for a missing value."""
        misreadings: Misreadings = {}
        own = [self[column] for column in columns]
        if all(isinstance(cells, np.ndarray) and cells.dtype.kind == "f" for cells in own):
            return np.column_stack(own).astype(np.float64, copy=False), misreadings
        cells = list(chain.from_iterable(zip(*map(_listed, own), strict=True)))
        # JSON's true would pass for 1, and a list cannot be looked up in a set.
        if is_text := not set(map(type, cells)).isdisjoint({str, bool, list, dict}):
            cells = [cell if cell is None else str(cell) for cell in cells]
        given = [at for at, cell in enumerate(cells) if cell not in missing]
        typed = cells if len(given) == len(cells) else [cells[at] for at in given]

        def error(at: int, fault: str) -> InputError:
            row, column = divmod(given[at], len(columns))
            return self.error(row, columns[column], fault)

        numbers = np.full(len(cells), np.nan)
        if is_text:
            words, numbers[given] = to_numbers(typed, self.options.decimal_comma, error)
            large = np.flatnonzero(np.abs(numbers[given]) >= WHOLE_LIMIT).tolist()
            misreadings = misreadings_of(
                ((given[at] // len(columns), words[at]) for at in large), self.error_for
            )
        else:
            try:
                numbers[given] = to_floats(typed, misreadings, "a cell holds one number")
            except InputError as fault:
                raise InputError(f"{self.table.name}: {fault}".removeprefix(": ")) from None
        return numbers.reshape(-1, len(columns)), misreadings

    def times(self, column: int) -> list[Values]:
        """Each way to read a column of text as times. There is at least one."""
        cells = [None if cell in _NO_VALUE else cell for cell in map(str, _listed(self[column]))]
        days = column_roles.matching("date", self.header)
        if days and _CLOCK.match(next(filter(None, cells), "")):
            cells = [
                cell and f"{day} {cell}" for day, cell in zip(self[days[0]], cells, strict=True)
            ]
        time_format = self.options.time_format
        if readings := read_times(cells, time_format):
            return readings

        def fails(row: int) -> bool:
            return any(cells[: row + 1]) and not read_times(cells[: row + 1], time_format)

        row = bisect(range(len(cells) - 1), False, key=fails)
        if read_times([cells[row]], time_format):
            fault = "is not written like the times above it; give all a time zone, or none"
        elif time_format:
            fault = f"does not fit --time-format {time_format}"
        else:
            fault = "is not a timestamp like 2024-05-01T12:30Z; spell its form with --time-format"
        raise self.error(row, column, fault)

    def ambiguous(self, column: int, readings: list[Values]) -> InputError:
        row = int((readings[0] != readings[1]).argmax())
        days = " or ".join(f"{times[row]:%d %B %Y}".lstrip("0") for times in readings[:2])
        way_out = "say which with the likes of --time-format '%d/%m/%Y %H:%M:%S'"
        return self.error(row, column, f"may be {days}; {way_out}")

    def at_vertices(self, rows: Ints, column: int | list[int] | Values) -> Values:
        """A vertex column: a column that varies, one for each point of a row, or ready values."""
        if isinstance(column, np.ndarray):
            return column[rows]
        if isinstance(column, list):
            return self.numbers(column, _NO_VALUE)[0][rows].ravel()
        cells = self[column]
        first = _first(cells)
        if not isinstance(first, date | bool) and not (
            isinstance(first, str) and any(_CODE.fullmatch(str(cell)) for cell in cells)
        ):
            with suppress(InputError, TypeError):
                return self.numbers([column], _NO_VALUE)[0][rows, 0]
        if isinstance(first, str):
            try:
                readings = self.times(column)
            except InputError:
                is_time = _CLOCK.match(first) and column_roles.matching(
                    column_roles.TIME, [self.header[column]]
                )
                if is_time or _DAY_AND_CLOCK.match(first):
                    raise
            else:
                if len(readings) > 1:
                    raise self.ambiguous(column, readings)
                return readings[0].take(rows)
        return _objects(cells)[rows]


def _listed(cells: Column) -> Sequence[Any]:
    return cells.tolist() if isinstance(cells, np.ndarray) else cells


def _objects(cells: Column) -> Values:
    return cells if isinstance(cells, np.ndarray) else np.fromiter(cells, object, len(cells))


def _first(cells: Column) -> Any:
    return next(
        (c for c in cells if c is not None and not (isinstance(c, str) and c in _NO_VALUE)), None
    )


def _from_coordinates(cells: _Cells, roles: Roles, head: Source | None) -> Features:
    points, misreadings = cells.numbers(roles.coordinates)
    given = np.arange(len(points))
    if not np.isfinite(points).all():
        # A segment with no coordinates at all is a feature with no geometry.
        is_absent = np.isnan(points).all(axis=1, keepdims=True) & (len(roles.coordinates) == 4)
        for row, at in np.argwhere(~np.isfinite(points) & ~is_absent)[:1].tolist():
            raise cells.error(row, roles.coordinates[at], "is not a finite float64")
        given = np.flatnonzero(~is_absent)
    ordinates = {
        key: found
        for key, words in ((Z, column_roles.HEIGHTS), (M, ("m",)))
        if (found := column_roles.beside_coordinates(cells.header, roles, words))
        and all(_first(cells[column]) is not None for column in found)
    }
    table = replace(cells.table, lon_lat=column_roles.are_degrees(cells.header, roles))
    cells = replace(cells, table=table)
    if len(roles.coordinates) == 2:
        return _Vertices(cells, roles, points).features(
            _path_column(cells, roles), ordinates, misreadings
        )
    table, numbers = labelled(cells.without(roles.needed), head), cells.options.numbers
    columns = Deferred(ordinates, partial(cells.at_vertices, given)) if ordinates else {}
    if len(given) == len(points):
        return Features.of_rows(points, table, numbers, misreadings, columns)
    paths = points[given].reshape(-1, 2), np.full(len(given), 2), given
    return Features.of(Geometries.of_lines(*paths, misreadings, columns), table, numbers)


# ---- A vertex in each row


def tracks_among(
    table: Source, geometries: Geometries, error_for: ErrorFor, options: TableOptions
) -> Features | None:
    """A layer's points as tracks, if it has a time and a column of tracks whose values repeat."""
    if _are_points(geometries) and (roles := column_roles.of_tracks([*table.attributes])):
        cells = _Cells(table, error_for, options)
        for path in (column for column in roles.paths if _repeats(cells[column])):
            return _joined_points(cells, replace(roles, paths=(path,), guessed=False), geometries)
    return None


def _are_points(geometries: Geometries) -> bool:
    counts = geometries.counts
    is_single = len(counts) > 0 and counts.max() == 1 and (geometries.roles == LINE).all()
    return bool(is_single and changes(geometries.owners).all())


def _joined_points(cells: _Cells, roles: Roles, points: Geometries) -> Features:
    table, given = cells.table, points.owners[points.counts > 0]
    vertices, vertex_of = np.full((len(table.labels), 2), np.nan), np.zeros(len(table.labels), int)
    vertices[given], vertex_of[given] = points.vertices, np.arange(len(given))
    note = (
        f"points joined by {cells.header[roles.paths[0]]:.40}" if roles.paths else "points joined"
    )
    table = replace(table, lon_lat=in_degrees([table]), notes=(*table.notes, note))
    gathered = _Vertices(replace(cells, table=table), roles, vertices)
    path = next(iter(roles.paths), None)
    return gathered.features(path, rows_of(points.columns, vertex_of), points.misreadings)


def _repeats(cells: Column) -> bool:
    seen: set[str] = set()
    for key in map(str, (cell for cell in cells if cell is not None)):
        if key in seen:
            return True
        seen.add(key)
    return False


def _path_column(cells: _Cells, roles: Roles) -> int | None:
    """A column that differs in every row numbers the vertices, so it is one whose values repeat."""
    lines = cells.table.labels
    if not roles.guessed or len(lines) < 2:
        return next(iter(roles.paths), None)
    for column in roles.paths:
        if _repeats(cells[column]):
            return column
    keys = [
        column
        for column in roles.other_keys
        if column not in (*roles.parts, roles.order) and _repeats(cells[column])
    ]
    if len(keys) == 1:
        return keys[0]
    x, y = (cells.header[column] for column in roles.coordinates)
    if others := [cells.header[key] for key in keys] or column_roles.could_name_paths(
        cells.header, roles
    ):
        way_out = (
            f"use --columns {x},{y} for one path, or the likes of --columns {others[0]:.40},{x},{y}"
        )
        cause = f"each row is one point, and it is unclear which belong together; {way_out}"
        raise InputError(f"{cells.table.name}: {cause}".removeprefix(": "))
    # In gnuplot and in a spreadsheet's chart, an empty row starts a new path.
    if not roles.parts and (is_gap := np.diff(lines) > np.diff(lines).min()).any():
        way_out = f"add a column named path, or use --columns {x},{y} for one path"
        cause = f"a gap above this row may start a new path; {way_out}"
        raise cells.error_for(int(is_gap.argmax()) + 1, cause)
    return None


def _numbered(keys: Sequence[Any]) -> Ints:
    """A number for each key, in order of first appearance."""
    numbers = dict(zip(dict.fromkeys(keys), count()))
    return np.fromiter(map(numbers.__getitem__, keys), np.int64, len(keys))


def varies(values: Values, owners: Ints) -> bool:
    """Whether two vertices of one feature have different values. `owners` has their features."""
    changed = changes(values)
    if values.dtype.kind == "f":
        changed[1:] &= ~(np.isnan(values[1:]) & np.isnan(values[:-1]))
    return bool((changed & ~changes(owners)).any())


class _Vertices:
    """Gathers rows into paths. `points` has NaN for a row with no position."""

    def __init__(self, cells: _Cells, roles: Roles, points: Floats) -> None:
        self._stored, self._roles, self._points = cells, roles, points
        # Each column is needed here, some of them often, so all are converted once.
        self._cells = replace(
            cells, table=replace(cells.table, attributes=dict(cells.table.attributes))
        )

    def features(
        self,
        path: int | None,
        ordinates: Mapping[str, list[int] | Values],
        misreadings: Misreadings,
    ) -> Features:
        """A feature has the attributes of its first row. Those that vary are vertex columns too."""
        cells, roles = self._cells, self._roles
        ids = [""] * len(self._points) if path is None else _listed(cells[path])
        if path is not None and None in ids:
            cause = f"column {cells.header[path]:.40} is empty; each vertex must name its path"
            raise cells.error_for(ids.index(None), cause)
        owners = parts = _numbered(list(map(str, ids)))
        for column in roles.parts:
            parts = _numbered([*zip(parts.tolist(), map(str, cells[column]), strict=True)])
        rows = np.lexsort((parts, owners))
        rows = rows[self._has_position()[rows]]
        rows, notes = self._in_order(rows, parts, path)

        table, first_rows = (
            self._stored.without(roles.needed),
            np.unique(owners, return_index=True)[1],
        )
        naming = {} if path is None else {"id": [ids[row] for row in first_rows.tolist()]}
        lost = Skipped(len(owners) - len(rows), "fix with no position", "fixes with no position")
        source = replace(
            labelled(replace(table, labels=table.labels[first_rows], attributes=naming)),
            attributes=rows_of(table.attributes, first_rows),
            skipped=(*table.skipped, lost) if lost.amount else table.skipped,
        )
        varying = {
            name: column
            for column, name in enumerate(cells.header)
            if column not in (*roles.needed, path) and self._varies(column, rows, owners)
        }
        columns = Deferred({**varying, **ordinates}, partial(self._stored.at_vertices, rows))
        starts = np.flatnonzero(changes(parts[rows]))
        counts = np.diff(starts, append=len(rows))
        if lone := int((counts == 1).sum()):  # A mistyped id shows so.
            notes = (*notes, f"{counted(lone, 'path')} of just one vertex")
        source = replace(source, notes=(*table.notes, *notes))
        paths = self._points[rows], counts, owners[rows[starts]]
        return Features.of(
            Geometries.of_lines(*paths, misreadings, columns), source, cells.options.numbers
        )

    def _varies(self, column: int, rows: Ints, owners: Ints) -> bool:
        values = _objects(self._cells[column])
        return any(varies(values[some], owners[some]) for some in (rows[:SAMPLE], rows))

    def _has_position(self) -> Bools:
        """A ship that does not know where it is sends the latitude 91 and the longitude 181."""
        x, y = self._points.T
        signs = self._cells.table.lon_lat, bool(column_roles.matching("mmsi", self._cells.header))
        # One of the two is enough only in what is surely AIS: longitudes may run from 0 to 360.
        is_unknown = (np.logical_or if all(signs) else np.logical_and)(x == 181, y == 91)
        has_position: Bools = ~(np.isnan(x) | (is_unknown & any(signs)))
        return has_position

    def _in_order(self, rows: Ints, parts: Ints, path: int | None) -> tuple[Ints, tuple[str, ...]]:
        """Sort the rows of each path by the column for that, or else by time. Gives a note too."""
        cells, roles = self._cells, self._roles
        if roles.keeps_order:
            return rows, ()
        for column in [roles.order] if roles.order not in (None, path) else []:
            if (order := self._sorted(column, rows, parts)) is not None:
                return order, ()
        # A table may have several times, such as those of the fix and of its receipt.
        times = roles.times or [
            column
            for column in range(len(cells.header))
            if column not in roles.needed and _DAY_AND_CLOCK.match(str(_first(cells[column])))
        ]
        orders = {}
        for column in times:
            try:
                order = self._sorted(column, rows, parts)
            except InputError as error:
                raise InputError(f"{error}; or add order=none to --columns") from None
            if order is rows:
                return rows, ()
            if order is not None:
                orders[cells.header[column]] = order
        for name, order in orders.items():
            if roles.times and all((order == other).all() for other in orders.values()):
                return order, (f"sorted by {name:.40}",)
            way_out = f"sort with --columns [PATH,]X,Y,order={name:.40}, or give order=none"
            raise cells.error_for(
                int(rows[(order != rows).argmax()]),
                f"column {name:.40} goes back in time; {way_out}",
            )
        return rows, ()

    def _sorted(self, column: int, rows: Ints, parts: Ints) -> Ints | None:
        """`rows` itself if they are in order, and None if the column says nothing of that."""
        cells = self._cells
        values = _objects(cells[column])
        if not self._varies(column, rows, parts):
            return None
        readings = [values]
        if isinstance(first := _first(values), str):
            if all(
                isinstance(cell, str) and cell.isdecimal() and len(cell) < 20 for cell in values
            ):
                readings = [values.astype(np.uint64)]  # Nanoseconds outgrow a float.
            elif is_value(first) and not cells.options.time_format:
                readings = [cells.numbers([column], _NO_VALUE)[0][:, 0]]
            else:
                readings = cells.times(column)
        try:
            orders = [self._sorted_by(keys, column, rows, parts) for keys in readings]
        except TypeError:
            raise cells.error(
                int(rows[0]), column, "cannot be compared with all below it"
            ) from None
        if any((order != orders[0]).any() for order in orders[1:]):
            raise cells.ambiguous(column, readings)
        return orders[0]

    def _sorted_by(self, keys: Values, column: int, rows: Ints, parts: Ints) -> Ints:
        is_missing = (is_none(keys) if keys.dtype == object else keys != keys)[rows]
        before, after = rows[~is_missing][:-1], rows[~is_missing][1:]
        if not ((parts[before] == parts[after]) & (keys[after] < keys[before])).any():
            return rows
        if is_missing.any():
            raise self._cells.error(
                int(rows[is_missing].min()), column, "gives this row no place among the others"
            )
        ranks = np.empty(len(rows), np.int64)
        ranks[sorted(range(len(rows)), key=keys[rows].tolist().__getitem__)] = np.arange(len(rows))
        order = rows[np.lexsort((ranks, changes(parts[rows]).cumsum()))]
        # An order that starts again, as in 1, 2, 3, 1, 2, probably runs over two paths. Ties in
        # rows that were in order are harmless, and so are a few fixes with the same time.
        before, after = order[:-1], order[1:]
        moved = np.isin(parts[after], parts[order[order != rows]]) & (parts[before] == parts[after])
        moved &= (self._points[before] != self._points[after]).any(axis=1)
        tied = moved & (keys[before] == keys[after])
        if tied.sum() > (moved.sum() // 4 if column in self._roles.times else 0):
            fault = "repeats within one path, so the order of its vertices is unclear"
            raise self._cells.error(
                int(after[tied].min()), column, f"{fault}; give each path an id of its own"
            )
        return order
