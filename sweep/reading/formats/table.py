"""The one way in for tables. Each container gives columns, and `find_features` reads them.

A table is a `Source` whose labels are the places of its rows, and whose attributes are all its
columns. A column is an array of numbers, or holds any objects, with None for a missing value.
"""

import json
import re
from bisect import bisect
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from sweep.crs.names import crs_name, in_degrees
from sweep.model.arrays import Bools, Floats, Ints, Values, changes
from sweep.model.cells import is_none
from sweep.model.errors import InputError, error_at
from sweep.model.features import (
    Deferred,
    ErrorFor,
    Features,
    Geometries,
    M,
    Skipped,
    Source,
    Z,
    rows_of,
    without_columns,
)
from sweep.model.messages import counted
from sweep.model.numbers import WHOLE_LIMIT, Misreadings, Reading, misreadings_of, to_floats
from sweep.reading.formats import column_roles, geojson, wkb, wkt
from sweep.reading.formats.column_roles import TIME, Columns, Roles
from sweep.reading.formats.text import MISSING, quoted, read_times, to_numbers
from sweep.reading.labels import ID, as_column, labelled

SAMPLE = 200  # So many rows show what the columns hold.
_NO_VALUE = MISSING | {"nan", "NaN", "NAN", "NaT", "n/a", "-"}
_HEX = re.compile(r"(?:\\x|0x)?[0-9a-f]*+", re.I)
_CODE = re.compile(r"0\d+")  # such as 007, which is no number
_CLOCK = re.compile(r"\d\d?:\d\d")
_DAY = re.compile(r"\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4}|\d{8}T")
_DAY_AND_CLOCK = re.compile(rf"({_DAY.pattern})[ ,T]++{_CLOCK.pattern}")


class TableOptions(NamedTuple):
    columns: Columns = None
    time_format: str | None = None
    tolerance: float | None = None
    numbers: Reading = "decimal"
    decimal_comma: bool = False  # 1,250 is one and a quarter


def errors_in(name: str, noun: str, places: Sequence[int] | Ints) -> ErrorFor:
    """Errors such as "roads.gpkg, FID 7: …". Unlike a lambda, this can be pickled."""
    return partial(_error_in, f"{name}, {noun}", places)


def _error_in(opening: str, places: Sequence[int] | Ints, row: int, cause: str) -> InputError:
    return InputError(f"{opening} {places[row]}: {cause}")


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
        header, wanted = [*table.attributes], column_roles.split_option(options.columns)
        if any(column_roles.by_header(header, wanted)):
            table, geometries, head = replace(table, crs=None, implied_degrees=False), None, None
        else:  # It may be meant for another input.
            table = replace(table, columns_misfit=column_roles.why_no_roles(header, wanted))
            options = options._replace(columns=None)
    if geometries is None:
        roles = roles or _find_roles(head or table, options)
        cells = _Cells(table, error_for, options)
        if roles.geometry is None:
            return _from_coordinates(cells, roles, head)
        geometries = parse_cells(cells[roles.geometry], error_for)
        table = replace(cells.without(roles.needed), crs=table.crs or crs_name(geometries.crs))
    if options.columns is None and (tracks := tracks_among(table, geometries, error_for, options)):
        return tracks
    geometries, table = wkb.with_arcs_flattened(geometries, table, options.tolerance)
    return Features.of(geometries, labelled(table, head), options.numbers)


def _find_roles(table: Source, options: TableOptions) -> Roles:
    """By --columns, else by the columns' names, else by what the first rows hold."""
    header, wanted = [*table.attributes], column_roles.split_option(options.columns)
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


def parse_cells(column: Values, error_for: ErrorFor) -> Geometries:
    """One feature for each cell. All hold WKT, or WKB, or GeoJSON, or nothing."""
    cells = column.tolist()
    if (kinds := set(map(type, cells))) <= {bytes, type(None)}:
        return wkb.parse(cells, error_for)
    is_text = kinds == {str}
    if not is_text or min(map(len, cells)) <= len("NULL"):
        cells = ["" if isinstance(cell, str | None) and cell in MISSING else cell for cell in cells]
    first = next((cell for cell in cells if cell != ""), "")
    if isinstance(first, str) and first[:1] != "{" and not _HEX.fullmatch(first):
        return wkt.parse_cells(cells if is_text else [*map(str, cells)], error_for)
    is_wkb = isinstance(first, bytes) or (isinstance(first, str) and first[:1] != "{")

    def decoded(row: int) -> Any:
        cell = cells[row]
        with suppress(ValueError, TypeError, RecursionError):
            if isinstance(cell, str) and cell:
                return bytes.fromhex(cell.rpartition("x")[2]) if is_wkb else json.loads(cell)
            if cell == "" or isinstance(cell, bytes) == is_wkb:
                return None if cell == "" else cell
        raise error_for(row, f"{quoted(cell)} is not valid {'WKB' if is_wkb else 'GeoJSON'}")

    if is_wkb:
        return wkb.parse(map(decoded, range(len(cells))), error_for)
    parser = geojson.FeatureParser(error_for)
    for start in range(0, len(cells), SAMPLE):
        parser.add(list(map(decoded, range(len(cells))[start : start + SAMPLE])))
    return parser.geometries()


class _Cells:
    """A table's columns by position, and what their cells mean."""

    def __init__(self, table: Source, error_for: ErrorFor, options: TableOptions) -> None:
        self.table, self.error_for, self.options = table, error_for, options
        self.header = [*table.attributes]

    def __getitem__(self, column: int) -> Values:
        return as_column(self.table.attributes[self.header[column]])

    def named(self, pattern: str) -> tuple[int, ...]:
        return column_roles.matching(pattern, self.header)

    def first(self, column: int) -> Any:
        """The first value that is not missing."""
        return next((cell for cell in self[column] if str(cell) not in _NO_VALUE), None)

    def time_columns(self) -> list[int]:
        """By their names, but for any that holds words such as "morning"."""
        named = (*self.named(TIME), *self.named("date"))
        return [column for column in named if any(map(str.isdigit, str(self.first(column))))]

    def without(self, columns: Sequence[int]) -> Source:
        names = [self.header[column] for column in columns]
        return replace(self.table, attributes=without_columns(self.table.attributes, names))

    def error(self, row: int, column: int, fault: str) -> InputError:
        cell, place = self[column][row], f"column {quoted(self.header[column])[1:-1]}"
        if cell is None or cell != cell:
            return self.error_for(row, f"{place} is empty")
        return self.error_for(row, f"{quoted(cell)} in {place} {fault}")

    def numbers(self, columns: Sequence[int], misreadings: Misreadings | None = None) -> Floats:
        """These columns side by side, with NaN for no value. Coordinates note their misreadings."""
        own = [self[column] for column in columns]
        if all(cells.dtype.kind in "iuf" for cells in own):
            numbers = np.column_stack(own).astype(np.float64, copy=False)
            if not ((numbers >= WHOLE_LIMIT) | (numbers <= -WHOLE_LIMIT)).any():
                return numbers
        cells = np.column_stack([cells.astype(object) for cells in own]).ravel().tolist()
        missing = _NO_VALUE if misreadings is None else MISSING
        given = [at for at, text in enumerate(map(str, cells)) if text not in missing]
        typed, numbers = [cells[at] for at in given], np.full(len(cells), np.nan)

        def error(at: int, fault: str) -> InputError:
            return self.error(given[at] // len(columns), columns[given[at] % len(columns)], fault)

        words, numbers[given] = to_numbers([*map(str, typed)], self.options.decimal_comma, error)
        if misreadings is not None:
            large = np.flatnonzero(abs(numbers[given]) >= WHOLE_LIMIT).tolist()
            by_row = ((given[at] // len(columns), words[at]) for at in large)
            misreadings |= misreadings_of(by_row, self.error_for)
            to_floats([cell for cell in typed if isinstance(cell, Decimal)], misreadings, "")
        return numbers.reshape(-1, len(columns))

    def times(self, column: int, for_order: bool = False) -> list[Values]:
        """Each way to read a column as times. Those of day take theirs from a column of dates."""
        texts, time_format = [*map(str, self[column].tolist())], self.options.time_format
        given = [row for row, text in enumerate(texts) if text not in _NO_VALUE]
        texts = [texts[row] for row in given]
        if _CLOCK.match(texts[0]) and (dates := self.named("date")):
            texts = [
                f"{day} {text}" for day, text in zip(self[dates[0]][given], texts, strict=True)
            ]
        elif _CLOCK.match(texts[0]) and for_order and not time_format:
            texts = [f"1900-01-01 {text}" for text in texts]
        if not (found := read_times(texts, time_format)):
            at = bisect(
                range(len(texts)), False, key=lambda n: not read_times(texts[: n + 1], time_format)
            )
            fault = "is not a date and time like the others, all with a time zone or all without"
            raise self.error(given[at], column, f"{fault}; spell their form with --time-format")
        readings = np.full((len(found), len(self.table.labels)), None)
        readings[:, given] = [np.fromiter(times, object, len(times)) for times in found]
        return list(readings)

    def ambiguous(self, column: int, readings: list[Values]) -> InputError:
        row = int((readings[0] != readings[1]).argmax())
        days = " or ".join(f"{times[row]:%d %B %Y}".lstrip("0") for times in readings[:2])
        way_out = "say which with the likes of --time-format '%d/%m/%Y %H:%M:%S'"
        return self.error(row, column, f"may be {days}; {way_out}")

    def typed(self, column: int, for_order: bool = False) -> list[Values]:
        """Each way to read a column: as numbers, else as times, else as it is."""
        cells, first = self[column], self.first(column)
        if cells.dtype != object or isinstance(first, date | timedelta | bool):
            return [cells]
        with suppress(ValueError, TypeError, OverflowError):
            if for_order and isinstance(first, str | int) and len(str(first)) > 15:
                return [cells.astype(np.int64)]  # Nanoseconds outgrow a float.
        is_time = for_order or column in self.time_columns()[:1]
        is_code = not is_time and any(map(_CODE.fullmatch, map(str, cells)))
        if not (is_code or (self.options.time_format and column in self.time_columns()[:1])):
            with suppress(InputError):
                return [self.numbers([column]).ravel()]
        if _DAY.match(str(first)) or is_time:
            try:
                return self.times(column, for_order)
            except InputError:
                if is_time or _CLOCK.search(str(first)):
                    raise
        return [cells]

    def at_vertices(self, rows: Ints, column: int | list[int] | Values) -> Values:
        """A vertex column: a column that varies, one for each point of a row, or ready values."""
        if isinstance(column, list):
            return self.numbers(column)[rows].ravel()
        values, *others = readings = self.typed(column) if isinstance(column, int) else [column]
        if others and isinstance(column, int):
            raise self.ambiguous(column, readings)
        return values.take(rows).astype(np.float64 if values.dtype.kind in "iuf" else object)


def _from_coordinates(cells: _Cells, roles: Roles, head: Source | None) -> Features:
    misreadings: Misreadings = {}
    points = cells.numbers(roles.coordinates, misreadings)
    given = np.arange(len(points))
    if np.isnan(points).any():
        # A segment with no coordinates at all is a feature with no geometry.
        is_absent = np.isnan(points).all(axis=1, keepdims=True) & (len(roles.coordinates) == 4)
        for row, at in np.argwhere(np.isnan(points) & ~is_absent)[:1].tolist():
            raise cells.error(row, roles.coordinates[at], "is not a number")
        given = np.flatnonzero(~is_absent)
    ordinates = {
        key: found
        for key, words in ((Z, column_roles.HEIGHTS), (M, ("m",)))
        if (found := column_roles.beside_coordinates(cells.header, roles, words))
        and all(cells.first(column) is not None for column in found)
    }
    cells.table = replace(cells.table, lon_lat=column_roles.are_degrees(cells.header, roles))
    if len(roles.coordinates) == 2:
        return _from_vertices(cells, roles, points, ordinates, misreadings)
    table, numbers = labelled(cells.without(roles.needed), head), cells.options.numbers
    columns = Deferred(ordinates, partial(cells.at_vertices, given)) if ordinates else {}
    if len(given) == len(points):
        return Features.of_rows(points, table, numbers, misreadings, columns)
    paths = points[given].reshape(-1, 2), np.full(len(given), 2), given
    return Features.of(Geometries.of_lines(*paths, misreadings, columns), table, numbers)


# ---- A vertex in each row


def tracks_among(
    table: Source, points: Geometries, error_for: ErrorFor, options: TableOptions
) -> Features | None:
    """A layer's points as tracks, if it has a time and a column of tracks whose values repeat."""
    if points.counts.max(initial=0) != 1 or not changes(points.owners).all():
        return None
    cells = _Cells(table, error_for, options)
    for path in (at for at in column_roles.track_columns(cells.header) if _repeats(cells[at])):
        given, count = points.owners[points.counts > 0], len(table.labels)
        vertices, vertex_of = np.full((count, 2), np.nan), np.zeros(count, np.int64)
        vertices[given], vertex_of[given] = points.vertices, np.arange(len(given))
        notes = (*table.notes, f"points joined by {quoted(cells.header[path])}")
        cells.table = replace(table, lon_lat=in_degrees([table]), notes=notes)
        ordinates = rows_of(points.columns, vertex_of)
        return _from_vertices(cells, Roles(paths=(path,)), vertices, ordinates, points.misreadings)
    return None


def _from_vertices(
    stored: _Cells,
    roles: Roles,
    points: Floats,
    ordinates: Mapping[str, Any],
    misreadings: Misreadings,
) -> Features:
    """A feature has the attributes of its first row. Those that vary are vertex columns too."""
    # Each column is needed here, some of them often, so all are converted once.
    converted = replace(stored.table, attributes=dict(stored.table.attributes))
    cells = _Cells(converted, stored.error_for, stored.options)
    path = _path_column(cells, roles)
    ids = [""] * len(points) if path is None else cells[path].tolist()
    if path is not None and None in ids:
        raise cells.error(ids.index(None), path, "names no path")
    owners = parts = _numbered(list(map(str, ids)))
    if cells.options.columns is None:
        # Each vehicle may number its trips from 1.
        owners = _divided(owners, cells, {*cells.named(column_roles.MOVER)} - {path})
        parts = _divided(owners, cells, cells.named(column_roles.PART))
    rows = np.lexsort((parts, owners))
    rows, notes = _in_order(cells, roles, rows[_has_position(cells, points)[rows]], parts, points)
    starts = np.flatnonzero(changes(parts[rows]))
    counts = np.diff(starts, append=len(rows))
    if lone := int((counts == 1).sum()):  # This is how a mistyped id shows.
        notes.append(f"{counted(lone, 'path')} of just one vertex")

    table, firsts = stored.without(roles.needed), np.unique(owners, return_index=True)[1]
    naming = {} if path is None else {"id": cells[path][firsts]}
    lost = Skipped(len(owners) - len(rows), "fix with no position", "fixes with no position")
    source = replace(
        labelled(replace(table, labels=table.labels[firsts], attributes=naming)),
        attributes=rows_of(table.attributes, firsts),
        notes=(*table.notes, *notes),
        skipped=(*table.skipped, lost),
    )
    varying = {
        name: column
        for column, name in enumerate(cells.header)
        if column not in (*roles.needed, path) and varies(cells[column][rows], owners[rows])
    }
    columns = Deferred({**varying, **ordinates}, partial(stored.at_vertices, rows))
    lines = Geometries.of_lines(points[rows], counts, owners[rows[starts]], misreadings, columns)
    return Features.of(lines, source, cells.options.numbers)


def _repeats(cells: Values) -> bool:
    given = [str(cell) for cell in cells.tolist() if cell is not None]
    return len(set(given)) < len(given)


def _numbered(keys: Sequence[Any]) -> Ints:
    """A number for each key, in order of first appearance."""
    numbers = dict(zip(dict.fromkeys(keys), count()))
    return np.fromiter(map(numbers.__getitem__, keys), np.int64, len(keys))


def _divided(groups: Ints, cells: _Cells, columns: Iterable[Any]) -> Ints:
    """Smaller groups of rows, whose values in these columns are equal too."""
    keys = [map(str, cells[column]) for column in columns]
    return _numbered([*zip(groups.tolist(), *keys, strict=True)]) if keys else groups


def varies(values: Values, owners: Ints) -> bool:
    """Whether two vertices of one feature have different values. `owners` has their features."""
    if len(values) > SAMPLE and varies(values[:SAMPLE], owners[:SAMPLE]):
        return True
    changed = changes(values)
    if values.dtype.kind == "f":
        changed[1:] &= ~(np.isnan(values[1:]) & np.isnan(values[:-1]))
    return bool((changed & ~changes(owners)).any())


def _path_column(cells: _Cells, roles: Roles) -> int | None:
    """A column that differs in every row numbers the vertices, so it is one whose values repeat."""
    if not roles.guessed or len(cells.table.labels) < 2:
        return next(iter(roles.paths), None)
    x, y = (quoted(cells.header[column])[1:-1] for column in roles.coordinates)
    way_out = f"use --columns {x},{y} for one path, or --columns PATH,{x},{y}"
    unclear = f"each row is one point, and it is unclear which belong together; {way_out}"
    if repeating := [column for column in roles.paths if _repeats(cells[column])]:
        path, everything = repeating[0], np.zeros(len(cells.table.labels), np.int64)
        for other in repeating[1:]:
            own, rival = (_divided(everything, cells, [column]) for column in (path, other))
            both = _divided(own, cells, [other]).max()
            # Of a,a,b,b and 1,2,1,2, either may name the paths, and the other number the vertices.
            if both == len(own) - 1 and changes(own).all():
                raise error_at(cells.table.name, None, unclear)
            # A "group" or a "shape" may be a class, in which each path has its id.
            is_finer = own.max() < both == rival.max() and np.bincount(rival).min() > 1
            path = other if is_finer and other in cells.named("f?id") else path
        return path
    known = (*roles.coordinates, *cells.named(column_roles.NO_PATH))
    others = [column for column in range(len(cells.header)) if column not in known]
    keys = [at for at in others if ID.fullmatch(cells.header[at]) and _repeats(cells[at])]
    # GeoPandas repeats an index for each vertex. That of tables put end to end only starts again.
    keys += (at for at in cells.named(column_roles.INDEX) if not changes(cells[at]).all())
    if len(keys) == 1:
        return keys[0]
    # In gnuplot and in a spreadsheet's chart, an empty row starts a new path.
    steps = np.diff(cells.table.labels)
    if keys or others or (steps.max() > steps.min() and not cells.named(column_roles.PART)):
        raise error_at(cells.table.name, None, unclear)
    return None


def _has_position(cells: _Cells, points: Floats) -> Bools:
    """A ship that does not know where it is sends the latitude 91 and the longitude 181."""
    (x, y), signs = points.T, (cells.table.lon_lat, bool(cells.named("mmsi")))
    # One of the two is enough only in what is surely AIS: longitudes may run from 0 to 360.
    is_unknown = (np.logical_or if all(signs) else np.logical_and)(x == 181, y == 91) & any(signs)
    return np.asarray(~(is_unknown | np.isnan(x)))


def _in_order(
    cells: _Cells, roles: Roles, rows: Ints, parts: Ints, points: Floats
) -> tuple[Ints, list[str]]:
    """Sort each path's rows by the column for that, or else by time. Gives a note too."""
    numbering = [roles.order] if isinstance(roles.order, int) else cells.named(column_roles.ORDER)
    times = cells.time_columns()
    # A time under another name may be that of a fix, or of an edit, so it sorts nothing.
    unnamed = [at for at in range(len(cells.header)) if _DAY_AND_CLOCK.match(str(cells.first(at)))]
    for column in () if roles.order == "none" else (*numbering, *times, *unnamed):
        if not varies(cells[column][rows], parts[rows]):
            continue
        readings = cells.typed(column, for_order=True)
        order, *others = (_sorted(cells, column, keys, rows, parts) for keys in readings)
        if any((other != order).any() for other in others):
            raise cells.ambiguous(column, readings)
        if order is rows:
            break
        way_out = "choose with --columns [PATH,]X,Y,order=COLUMN, or order=none"
        is_sure = column in numbering or (
            column in times and not _may_start_again(cells, roles, column, readings[0], rows, parts)
        )
        if not is_sure:
            raise cells.error(rows[(order != rows).argmax()], column, f"is out of order; {way_out}")
        # An order that starts again, as in 1, 2, 3, 1, 2, probably runs over two paths. Ties in
        # rows that were in order are harmless, and so are a few fixes with the same time.
        steps = ~changes(parts[order]) & changes(*points[order].T)
        steps &= np.isin(parts[order], parts[order[order != rows]])
        tied = order[steps & ~changes(readings[0][order])]
        if len(tied) > (steps.sum() // 4 if column in times else 0):
            raise cells.error(tied.min(), column, f"repeats within one path; {way_out}")
        return order, [] if column in numbering else [f"sorted by {cells.header[column]}"]
    return rows, []


def _sorted(cells: _Cells, column: int, keys: Values, rows: Ints, parts: Ints) -> Ints:
    """`rows` itself if they are in order."""
    is_missing = (is_none(keys) if keys.dtype == object else keys != keys)[rows]
    before, after = rows[~is_missing][:-1], rows[~is_missing][1:]
    try:
        if not ((parts[before] == parts[after]) & (keys[after] < keys[before])).any():
            return rows
        by_key = np.array(sorted(range(len(rows)), key=keys[rows].tolist().__getitem__))
    except TypeError:
        by_key = None
    if by_key is None or is_missing.any():
        raise cells.error(rows[is_missing.argmax()], column, "cannot be compared with the others")
    order: Ints = rows[by_key[np.argsort(changes(parts[rows]).cumsum()[by_key], kind="stable")]]
    return order


def _may_start_again(
    cells: _Cells, roles: Roles, column: int, keys: Values, rows: Ints, parts: Ints
) -> bool:
    """A time of day does each day. A small number may, with each day, year or lap."""
    if keys.dtype == object:
        has_days = cells.options.time_format or cells.named("date")
        return not has_days and _CLOCK.match(str(cells.first(column))) is not None
    if keys.max() > 1e8:  # It counts from an epoch.
        return False
    before, after = (ends[~changes(parts[rows])[1:]] for ends in (rows[:-1], rows[1:]))
    for day in (2400, 86_400, 240_000):  # as in 2359, 86399 and 235959
        if keys.max() <= day and (keys[before] - keys[after] > day * 0.9).any():
            return True
    # The day has a column of that name, or one that changes where the time goes back, and seldom
    # elsewhere.
    goes_back, days = keys[after] < keys[before], cells.named("date|day")
    for other in {*range(len(cells.header))} - {*roles.needed}:
        moves = cells[other][before] != cells[other][after]
        is_seldom = moves[~goes_back].sum() < min(goes_back.sum() + 1, (~goes_back).sum() / 2)
        if (is_seldom and moves[goes_back].all()) or (other in days and moves.any()):
            return True
    return False
