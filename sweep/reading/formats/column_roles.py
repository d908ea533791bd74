"""Which columns of a table hold its geometry: by their names, their cells, or as --columns says."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from sweep.model.errors import InputError, error_at
from sweep.model.features import own_name
from sweep.reading.formats.text import HEX_WKB, WKT, is_decimal, quoted

Columns: TypeAlias = str | Sequence[str | int] | None  # as --columns gives them
# For each role, such as x1 or path, the column that --columns names.
Wanted: TypeAlias = Mapping[str, str]

_HOW = (
    "name them with --columns X1,Y1,X2,Y2 (a segment in each row), "
    "--columns PATH,X,Y (a vertex in each row) or --columns WKT"
)
HEIGHTS = ("z", "ele", "elev", "elevation", "alt", "altitude")

# The patterns below are for names as `_plain` gives them.
_AXES = (
    *(("x", "y"), ("east", "north")),
    *(("lon", "lat"), ("long", "lat"), ("lng", "lat")),  # longitude and latitude fit the second
)
_ENDS = (
    *(("1", "2"), ("0", "1"), ("2", "3"), ("s", "e"), ("a", "b"), ("o", "d")),
    *(("f", "t"), ("i", "j"), ("first", "last")),
    *(("", "1"), ("", "2"), ("", "end"), ("", "to"), ("i", "f"), ("src", "dst"), ("dep", "arr")),
    *(("start", "end"), ("start", "stop"), ("start", "finish"), ("begin", "end"), ("beg", "end")),
    *(("from", "to"), ("source", "target"), ("source", "dest"), ("pickup", "dropoff")),
    *(("origin", "destination"), ("origin", "dest"), ("orig", "dest")),
)
_GEOMETRY = r"(?!.*centroid)(wkt.*|.*wkt|(the|wkb)?geom(etry)?|wkb|shape)"
_KEY = r"(f?id|no|number|name)?"
_LINE = rf"(shape|path|(poly)?line(string)?|poly(gon)?|feature|way|wall|segment|group){_KEY}"
_TRACK = rf"(track|traj(ectory)?|trip|flight|voyage){_KEY}"
MOVER = r"mmsi|icao24|(vehicle|vessel|ship|device|animal)(id|no|number)?|individuallocalidentifier"
PART = r"(vertex)?(part|ring|partring)(id|no)?|piece|tracksegid"
ORDER = (
    r"(shapept|pt|point|vertex|node|stop)?(seq|sequence|order)(no|num|number)?|vertex(index)?|step"
)
TIME = (
    r"(base|event|fix|gps|local|position|unix|utc)?(t|ts|time|timestamp|datetime|epoch)"
    r"(utc|local|s|ms)?|recordedat"
)
INDEX = r"(unnamed)?\d*"  # as pandas writes one that has no name
# What says nothing of which path a vertex is on.
NO_PATH = r"[zm]|ele(vation)?|alt(itude)?|height|speed|heading|date|day"
NO_PATH += f"|{TIME}|{INDEX}|{ORDER}|{PART}"

_WKT, _HEX = re.compile(WKT), re.compile(HEX_WKB)
_JSON = re.compile(r'\{.*?"(coordinates|geometries|paths|rings)"\s*+:\s*+\[', re.S)


class Roles(NamedTuple):
    """Positions of columns. There is a geometry, or four coordinates, or two."""

    coordinates: tuple[int, ...] = ()
    geometry: int | None = None
    # The rest is for a table of vertices.
    paths: tuple[int, ...] = ()  # may say which path a vertex is on; the likeliest is first
    order: int | str | None = None  # a column or "none", if --columns gives one
    guessed: bool = False  # they come from the columns' names, and not from --columns

    @property
    def needed(self) -> tuple[int, ...]:
        return self.coordinates if self.geometry is None else (self.geometry,)

    def suits(self, cell: Any) -> bool:
        return is_decimal(str(cell)) if self.geometry is None else is_geometry(cell)

    def fit(self, cells: Sequence[Any], *, spare: bool = False) -> bool:
        """Whether a row has its geometry in these columns, or all but one `spare` cell of it."""
        return sum(c >= len(cells) or not self.suits(cells[c]) for c in self.needed) <= spare


def is_geometry(cell: Any) -> bool:
    """Whether it starts as one, with no other cell's text behind it. It may still be at fault."""
    if isinstance(cell, bytes):
        return _HEX.fullmatch(cell[:9].hex()) is not None
    if isinstance(cell, Mapping):
        return not {"coordinates", "geometries", "paths", "rings"}.isdisjoint(cell)
    if not isinstance(cell, str):
        return hasattr(type(cell), "__geo_interface__")
    if _WKT.match(cell):
        return ")" not in cell or not cell.rpartition(")")[2].strip(" ,;")
    return bool(_HEX.fullmatch(cell) or _JSON.match(cell))


def _plain(name: str) -> str:
    """A column's name without case, punctuation or unit: "Start X (m)" is startx."""
    return re.sub(r"\([^()]*\)|\[[^\[\]]*\]|[\W_]", "", name[:100].casefold())


def matching(pattern: str, header: Sequence[str]) -> tuple[int, ...]:
    return tuple(at for at, name in enumerate(header) if re.fullmatch(pattern, _plain(name)))


def by_header(header: Sequence[str], wanted: Wanted | None) -> Iterator[Roles]:
    """The ways to read a table with this header, the likeliest first."""
    if wanted:
        yield from _by_option(header, wanted)
        return
    yield from (Roles(geometry=column) for column in matching(_GEOMETRY, header))
    names = [_plain(name) for name in header]
    points = _points(names)
    segments = {
        (*points[axis, stem], *points[axis, stem.replace(start, end, 1)])
        for axis, stem in points
        for start, end in _ENDS
        if start in stem and (axis, stem.replace(start, end, 1)) in points
    }
    uses = Counter(names)
    if any(uses[names[column]] > 1 for point in points.values() for column in point):
        return
    if len(segments) == 1:
        yield Roles(segments.pop())
    elif len(points) == 1 and not _has_other_end(names, two := next(iter(points.values()))):
        movers = matching(MOVER, header)
        # Several vehicles run on one route.
        routes = () if movers else matching(rf"(route|road){_KEY}", header)
        lines, ids = matching(f"{_LINE}|{_TRACK}", header), matching("f?id", header)
        paths = (*lines, *routes, *ids, *movers, *matching("name|label", header))
        yield Roles(two, paths=paths, guessed=True)


def track_columns(header: Sequence[str]) -> tuple[int, ...]:
    """In a layer of points with a time, the columns that may name what moves.

    Points with a date and the name of a road are more likely accidents, so few names will do.
    """
    return matching(f"{_TRACK}|{MOVER}|id", header) if matching(TIME, header) else ()


def geometry_names(header: Sequence[str]) -> list[str]:
    return [header[column] for column in matching(_GEOMETRY, header)]


def geometry_columns(rows: Sequence[Sequence[Any]]) -> list[int]:
    return [at for at, cells in enumerate(zip(*rows, strict=False)) if any(map(is_geometry, cells))]


def refuse_rivals(
    name: str, header: Sequence[str], rows: Sequence[Sequence[Any]], roles: Roles
) -> None:
    """Of several columns of geometry, only a name such as "geometry" singles one out."""
    if roles.geometry is not None:
        found = [at for at in geometry_columns(rows) if at < len(header)]
        named = [at for at in matching(_GEOMETRY, header) if at in found]
        if len(rivals := named or found) > 1:
            raise error_at(name, None, several_geometries([header[at] for at in rivals]))


def several_geometries(names: Sequence[str]) -> str:
    cause = f"several columns hold geometry ({_listed(names)})"
    return f"{cause}; drop the others, or choose one in a file with --columns"


def why_no_roles(header: Sequence[str], wanted: Wanted | None) -> str:
    if not wanted:
        return f"cannot tell which of the columns ({_listed(header)}) hold the geometry; {_HOW}"
    missing = [name for name in wanted.values() if _position(header, name) is None]
    lack = f"there is no column {quoted(missing[0])}" if missing else "no row fits them"
    return f"--columns: {lack}; the table has {_listed(header)}"


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(quoted, names[:12])) + (", …" if len(names) > 12 else "")


def beside_coordinates(header: Sequence[str], roles: Roles, words: Sequence[str]) -> list[int]:
    """For each point of a row, the column named like its x with one of these words for the axis.

    So z gives z1 and z2 beside x1 and x2, and start_z beside start_lon. Empty if one is lacking.
    """
    names = [_plain(name) for name in header]
    found = []
    for x in (names[column] for column in roles.coordinates[::2]):
        axes = [axis for name, _ in _AXES for axis in re.finditer(name, x)]
        wanted = [x[: axis.start()] + word + x[axis.end() :] for word in words for axis in axes]
        wanted += words if len(roles.coordinates) == 2 else ()
        found += [names.index(name) for name in wanted if name in names][:1]
    return found if 2 * len(found) == len(roles.coordinates) else []


def are_degrees(header: Sequence[str], roles: Roles) -> bool:
    x, y = (_plain(header[column]) for column in roles.coordinates[:2])
    return ("lon" in x or "lng" in x) and "lat" in y


def split_option(columns: Columns) -> Wanted | None:
    if columns is None:
        return None
    items = columns.split(",") if isinstance(columns, str) else map(str, columns)
    names = [item.strip() for item in items]
    orders = [name for name in names if name.lower().startswith("order=")]
    names = [name for name in names if name not in orders]
    forms = {1: ["wkt"], 2: ["x", "y"], 3: ["path", "x", "y"], 4: ["x1", "y1", "x2", "y2"]}
    if len(names) not in forms or len(orders) > (len(names) in (2, 3)) or not all(names):
        raise InputError("--columns takes X1,Y1,X2,Y2 or WKT or [PATH,]X,Y[,order=COLUMN]")
    wanted = dict(zip(forms[len(names)], names, strict=True))
    return wanted | ({"order": orders[0].partition("=")[2]} if orders else {})


def is_position(name: str) -> bool:
    return re.fullmatch(r"[1-9][0-9]{0,5}", name) is not None


def _by_option(header: Sequence[str], wanted: Wanted) -> Iterator[Roles]:
    places = {role: _position(header, name) for role, name in wanted.items()}
    found = {role: at for role, at in places.items() if at is not None}
    order = found.get("order", "none" if wanted.get("order", "").lower() == "none" else None)
    if len(found) + (order == "none") == len(wanted):
        coordinates = tuple(column for role, column in found.items() if role[0] in "xy")
        paths = (found["path"],) if "path" in found else ()
        yield Roles(coordinates, found.get("wkt"), paths, order)


def _position(header: Sequence[str], name: str) -> int | None:
    if is_position(name) and int(name) <= len(header):
        return int(name) - 1
    return None if (own := own_name(name, header)) is None else header.index(own)


def _has_other_end(names: list[str], point: tuple[int, int]) -> bool:
    """Beside x1 and y1, a lone x2 is what is left of a segment, and not a note on a vertex."""
    ends = [(a, b) for pair in _ENDS if all(pair) for a, b in (pair, pair[::-1])]
    return any(a in names[c] and names[c].replace(a, b, 1) in names for c in point for a, b in ends)


def _points(names: list[str]) -> dict[tuple[str, str], tuple[int, int]]:
    """The x and y columns whose names differ only by axis, under that axis and the rest."""
    columns = {name: column for column, name in enumerate(names)}
    points = {}
    for name, column in columns.items():
        for x, y in _AXES:
            for found in re.finditer(x, name):
                before, after = name[: found.start()], name[found.end() :]
                if before + y + after in columns:
                    points[x, before + after] = (column, columns[before + y + after])
    return points
