"""The one way in for tables. Each container gives columns, and `find_features` reads them.

A table is a `Source` whose labels are the places of its rows, and whose attributes are all its
columns. A column is an array of numbers, or holds any objects, with None for a missing value.
"""

import re
from bisect import bisect
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, time
from functools import cached_property, partial
from itertools import chain, count
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from sweep.crs.names import crs_name, in_degrees
from sweep.model.arrays import Bools, Floats, Ints, Values, changes
from sweep.model.cells import is_none
from sweep.model.errors import InputError, error_at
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
from sweep.reading.formats import column_roles, geojson, wkb, wkt
from sweep.reading.formats.column_roles import TIME, Roles
from sweep.reading.formats.text import MISSING, fault_of, is_value, quoted, read_times, to_numbers
from sweep.reading.labels import labelled

Column: TypeAlias = Sequence[Any] | Values

SAMPLE = 200  # So many rows show what the columns hold.
_NO_VALUE = MISSING | {"nan", "NaN", "NAN", "NaT", "n/a", "-"}
_HEX = re.compile(r"(?:\\x|0x)?((?:[0-9a-f]{2})*+)", re.I)
_CODE = re.compile(r"0\d+")  # such as 007
_CLOCK = re.compile(r"\d\d?:\d\d")
_DAY_AND_CLOCK = re.compile(r"\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4}[ ,T]++\d\d?:\d\d")
_GIVE_DAYS = "give each time its date, or --time-format %H:%M:%S if all are of one day"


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
        names_no_column = "x" in wanted and not own_name(wanted["x"], table.attributes)
        if names_no_column and _are_points(geometries):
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
    if named and (wanted or named[0].coordinates):
        return named[0]
    if not wanted:
        rows = [*zip(*(cells[:SAMPLE] for cells in table.attributes.values()), strict=True)]
        found = [roles for roles in named if any(map(roles.fit, rows))]
        found += (Roles(geometry=at) for at in column_roles.geometry_columns(rows))
        for roles in found or named:
            column_roles.refuse_rivals(table.name, header, rows, roles)
            return roles
    raise error_at(table.name, None, column_roles.why_no_roles(header, wanted))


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

    @cached_property
    def header(self) -> list[str]:
        return [*self.table.attributes]

    def __getitem__(self, column: int) -> Column:
        return self.table.attributes[self.header[column]]

    def heading(self, column: int) -> str:
        """For a message."""
        return quoted(self.header[column]).strip('"')

    def without(self, columns: Sequence[int]) -> Source:
        names = [self.header[column] for column in columns]
        return replace(self.table, attributes=without_columns(self.table.attributes, names))

    def error(self, row: int, column: int, fault: str) -> InputError:
        cell, place = self[column][row], f"column {self.heading(column)}"
        if cell is None or cell != cell:
            return self.error_for(row, f"{place} is empty")
        return self.error_for(row, f"{quoted(cell)} in {place} {fault}")

    def numbers(
        self, columns: Sequence[int], missing: frozenset[str | None] = MISSING
    ) -> tuple[Floats, Misreadings]:
        """These columns side by side, with NaN for a missing value."""
        misreadings: Misreadings = {}
        own = [self[column] for column in columns]
        if all(map(_are_exact_as_floats, own)):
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
                for at, cell in enumerate(typed):
                    if cause := fault_of(str(cell)):
                        raise error(at, cause) from None
                raise error_at(self.table.name, None, str(fault)) from None
        return numbers.reshape(-1, len(columns)), misreadings

    def lacks_days(self, column: int) -> bool:
        """Whether it has times of day, with neither a column of dates nor a format for them."""
        has_help = self.options.time_format or column_roles.matching("date", self.header)
        return not has_help and _CLOCK.match(str(_first(self[column]))) is not None

    def times(self, column: int) -> list[Values]:
        """Each way to read a column as times. There is at least one."""
        cells = [None if cell in _NO_VALUE else cell for cell in map(str, _listed(self[column]))]
        if self.lacks_days(column):
            cells = [cell and f"1900-01-01 {cell}" for cell in cells]
        elif _CLOCK.match(_first(cells) or ""):
            for days in column_roles.matching("date", self.header)[:1]:
                cells = [at and f"{day} {at}" for day, at in zip(self[days], cells, strict=True)]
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

    def sort_keys(self, column: int, is_time: bool) -> list[Values]:
        """Each way to read a column as numbers or as times."""
        cells = _objects(self[column])
        if not isinstance(first := _first(cells), str | time):
            return [cells]
        if not is_value(str(first)) or (is_time and self.options.time_format):
            return self.times(column)
        if all(map(str.isdecimal, texts := list(map(str, cells)))) and max(map(len, texts)) < 20:
            return [cells.astype(np.uint64)]  # Nanoseconds outgrow a float.
        return [self.numbers([column], _NO_VALUE)[0][:, 0]]

    def ambiguous(self, column: int, readings: list[Values]) -> InputError:
        row = int((readings[0] != readings[1]).argmax())
        days = " or ".join(f"{times[row]:%d %B %Y}".lstrip("0") for times in readings[:2])
        way_out = "say which with the likes of --time-format '%d/%m/%Y %H:%M:%S'"
        return self.error(row, column, f"may be {days}; {way_out}")

    def at_vertices(self, rows: Ints, column: int | list[int] | Values) -> Values:
        """A vertex column: a column that varies, one for each point of a row, or ready values."""
        if isinstance(column, np.ndarray):
            return column.take(rows)
        if isinstance(column, list):
            return self.numbers(column, _NO_VALUE)[0][rows].ravel()
        cells, is_time = self[column], column in column_roles.matching(TIME, self.header)
        first = _first(cells)
        is_text = isinstance(first, str)
        is_code = is_text and any(map(_CODE.fullmatch, map(str, cells)))
        if not (
            is_code or isinstance(first, date | bool) or (is_time and self.options.time_format)
        ):
            with suppress(InputError, TypeError):
                return self.numbers([column], _NO_VALUE)[0].take(rows)
        if is_time and self.lacks_days(column):
            raise self.error(int(rows[0]), column, f"has no date; {_GIVE_DAYS}")
        is_time = is_time and bool(self.options.time_format or _CLOCK.match(str(first)))
        if not isinstance(first, date) and (is_time or (is_text and not _CLOCK.match(first))):
            try:
                readings = self.times(column)
            except InputError:
                if is_time or _DAY_AND_CLOCK.match(first):
                    raise
            else:
                if len(readings) > 1:
                    raise self.ambiguous(column, readings)
                return readings[0].take(rows)
        return _objects(cells).take(rows)


def _are_exact_as_floats(cells: Column) -> bool:
    if not isinstance(cells, np.ndarray) or cells.dtype.kind not in "iuf" or cells.itemsize > 8:
        return False
    return cells.dtype.kind == "f" or bool((abs(cells.astype(np.float64)) < WHOLE_LIMIT).all())


def _listed(cells: Column) -> Sequence[Any]:
    return cells.tolist() if isinstance(cells, np.ndarray) else cells


def _objects(cells: Column) -> Values:
    return cells if isinstance(cells, np.ndarray) else np.fromiter(cells, object, len(cells))


def _first(cells: Column) -> Any:
    given = (cell for cell in cells if not (isinstance(cell, str | None) and cell in _NO_VALUE))
    return next(given, None)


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
        path = _path_column(cells, roles)
        return _Vertices(cells, roles, points).features(path, ordinates, misreadings)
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
            try:
                return _joined_points(cells, replace(roles, paths=(path,)), geometries)
            except InputError as error:
                raise InputError(f"{error} (--columns geometry keeps the points apart)") from None
    return None


def _are_points(geometries: Geometries) -> bool:
    counts = geometries.counts
    is_single = len(counts) > 0 and counts.max() == 1 and (geometries.roles == LINE).all()
    return bool(is_single and changes(geometries.owners).all())


def _joined_points(cells: _Cells, roles: Roles, points: Geometries) -> Features:
    table, given = cells.table, points.owners[points.counts > 0]
    vertices, vertex_of = np.full((len(table.labels), 2), np.nan), np.zeros(len(table.labels), int)
    vertices[given], vertex_of[given] = points.vertices, np.arange(len(given))
    path = next(iter(roles.paths), None)
    note = "points joined" + ("" if path is None else f" by {cells.heading(path)}")
    table = replace(table, lon_lat=in_degrees([table]), notes=(*table.notes, note))
    gathered = _Vertices(replace(cells, table=table), roles, vertices)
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
    keys = [key for key in roles.other_keys if key not in roles.parts and _repeats(cells[key])]
    # GeoPandas repeats an index for each vertex. That of tables put end to end only starts again.
    keys += [key for key in roles.indexes if not changes(_objects(cells[key])).all()]
    if len(keys) == 1:
        return keys[0]
    x, y = map(cells.heading, roles.coordinates)
    if others := keys or column_roles.could_name_paths(cells.header, roles):
        example = f"--columns {cells.heading(others[0])},{x},{y}"
        way_out = f"use --columns {x},{y} for one path, or the likes of {example}"
        cause = f"each row is one point, and it is unclear which belong together; {way_out}"
        raise error_at(cells.table.name, None, cause)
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
        converted = replace(cells.table, attributes=dict(cells.table.attributes))
        self._cells = replace(cells, table=converted)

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
            cause = f"column {cells.heading(path)} is empty; each vertex must name its path"
            raise cells.error_for(ids.index(None), cause)
        owners = parts = _numbered(list(map(str, ids)))
        for column in roles.parts:
            parts = _numbered([*zip(parts.tolist(), map(str, cells[column]), strict=True)])
        rows = np.lexsort((parts, owners))
        rows, notes = self._in_order(rows[self._has_position()[rows]], parts, path)
        starts = np.flatnonzero(changes(parts[rows]))
        counts = np.diff(starts, append=len(rows))
        if lone := int((counts == 1).sum()):  # This is how a mistyped id shows.
            notes = (*notes, f"{counted(lone, 'path')} of just one vertex")

        table = self._stored.without(roles.needed)
        firsts = np.unique(owners, return_index=True)[1]
        naming = {} if path is None else {"id": [ids[row] for row in firsts.tolist()]}
        lost = Skipped(len(owners) - len(rows), "fix with no position", "fixes with no position")
        source = replace(
            labelled(replace(table, labels=table.labels[firsts], attributes=naming)),
            attributes=rows_of(table.attributes, firsts),
            notes=(*table.notes, *notes),
            skipped=(*table.skipped, lost) if lost.amount else table.skipped,
        )
        varying = {
            name: column
            for column, name in enumerate(cells.header)
            if column not in (*roles.needed, path) and self._varies(column, rows, owners)
        }
        columns = Deferred({**varying, **ordinates}, partial(self._stored.at_vertices, rows))
        paths = self._points[rows], counts, owners[rows[starts]]
        lines = Geometries.of_lines(*paths, misreadings, columns)
        return Features.of(lines, source, cells.options.numbers)

    def _varies(self, column: int, rows: Ints, owners: Ints) -> bool:
        """The first rows mostly settle it."""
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
                orders[cells.heading(column)] = order
        for name, order in orders.items():
            if roles.times and all((order == other).all() for other in orders.values()):
                return order, (f"sorted by {name}",)
            way_out = f"sort with --columns [PATH,]X,Y,order={name}, or give order=none"
            row = int(rows[(order != rows).argmax()])
            raise cells.error_for(row, f"column {name} goes back in time; {way_out}")
        return rows, ()

    def _sorted(self, column: int, rows: Ints, parts: Ints) -> Ints | None:
        """`rows` itself if they are in order, and None if the column says nothing of that."""
        cells, is_time = self._cells, column in self._roles.times
        if not self._varies(column, rows, parts):
            return None
        readings = cells.sort_keys(column, is_time)
        try:
            order, *others = (self._sorted_by(keys, column, rows, parts) for keys in readings)
        except TypeError:
            raise cells.error(int(rows[0]), column, "cannot be compared with the rest") from None
        if any((other != order).any() for other in others):
            raise cells.ambiguous(column, readings)
        if order is not rows and is_time:
            # A time of day, as text or as a number such as 235959, starts again at midnight.
            days = (_objects(cells[at]) for at in column_roles.matching("date|day", cells.header))
            mixes_days = any(changes(own[order]).sum() > changes(own[rows]).sum() for own in days)
            if cells.lacks_days(column) or (mixes_days and readings[0].dtype != object):
                row = int(rows[(order != rows).argmax()])
                raise cells.error(row, column, f"is out of order, or midnight passes; {_GIVE_DAYS}")
        return order

    def _sorted_by(self, keys: Values, column: int, rows: Ints, parts: Ints) -> Ints:
        is_missing = (is_none(keys) if keys.dtype == object else keys != keys)[rows]
        before, after = rows[~is_missing][:-1], rows[~is_missing][1:]
        if not ((parts[before] == parts[after]) & (keys[after] < keys[before])).any():
            return rows
        if is_missing.any():
            raise self._cells.error(int(rows[is_missing].min()), column, "gives no order")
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
            fault = "repeats within one path, so the order is unclear; give each path its own id"
            raise self._cells.error(int(after[tied].min()), column, fault)
        return order
