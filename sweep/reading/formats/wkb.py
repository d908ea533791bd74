"""Well-known binary, as GDAL, GeoPandas and Parquet hand it over and as PostGIS writes it.

Reading means finding where each path's vertices lie. `_walk_together` does that in NumPy for all
the common geometries at once. `_Walker` takes the rest one by one, and names their faults.
"""

import math
import struct
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from sweep.model.arrays import Bools, Floats, Ints, Values, offsets_of
from sweep.model.errors import InputError, error_at
from sweep.model.features import (
    COLLECTED_SHELL,
    HOLE,
    LINE,
    ON_CURVE,
    SHELL,
    ErrorFor,
    Geometries,
    M,
    Source,
    Z,
    ordinate_columns,
)
from sweep.model.messages import counted

NESTING_LIMIT = 100
TOO_DEEP = f"collections are nested more than {NESTING_LIMIT} deep"

# Flags on the role of a piece of a curve: it is a string of arcs; it continues the piece before.
ARCS, CONTINUED = 64, 128
# A vertex column that is true in the middle of each arc's three points, until they are flattened.
ARC_MIDDLE = "@arc"

_POINT, _LINESTRING, _POLYGON, _COLLECTION = 1, 2, 3, 7
_CIRCULARSTRING, _COMPOUNDCURVE, _CURVEPOLYGON, _TRIANGLE = 8, 9, 10, 17
_COLLECTIONS = (4, 5, 6, _COLLECTION, 11, 12, 15, 16)
_HAS_Z, _HAS_M, _HAS_SRID = 1 << 31, 1 << 30, 1 << 29
# A little-endian line of two plain vertices, of which the largest inputs are made.
_SEGMENT = np.dtype([("order", "u1"), ("type_and_count", "<u8"), ("ends", "V32")])
_DAMAGED = "the geometry is not valid WKB"

# What the walkers note of each path: one row of an array for each of these.
_START, _COUNT, _STRIDE, _OWNER, _ROLE, _BIG_ENDIAN, _Z = range(7)


def parse(geometries: Iterable[bytes | None], error_for: ErrorFor) -> Geometries:
    """One feature for each geometry."""
    items = [item or b"" for item in geometries]
    sizes = np.fromiter(map(len, items), np.int64, len(items))
    return parse_joined(b"".join(items), offsets_of(sizes), error_for)


def parse_joined(data: bytes | memoryview, offsets: Ints, error_for: ErrorFor) -> Geometries:
    """Geometries that lie end to end. One of size zero is missing."""
    if len(offsets) > 1 and (np.diff(offsets) == _SEGMENT.itemsize).all():
        rows = np.frombuffer(data, _SEGMENT, len(offsets) - 1, offsets[0])
        if ((rows["order"] == 1) & (rows["type_and_count"] == _LINESTRING + (2 << 32))).all():
            ends = rows["ends"].copy().view("<f8").reshape(-1, 4)
            return Geometries.of_segments(ends).checked(error_for)
    paths, left = _walk_together(data, offsets)
    walker = _Walker()
    for walker.owner in np.flatnonzero(left).tolist():
        start, stop = offsets[walker.owner : walker.owner + 2].tolist()
        try:
            if walker.read(memoryview(data)[:stop], start) != stop:
                raise InputError(_DAMAGED)
        except InputError as fault:
            raise error_for(walker.owner, str(fault)) from None
        except (struct.error, IndexError):
            raise error_for(walker.owner, _DAMAGED) from None
    if left.any():
        walked = np.array(walker.paths, np.int64).reshape(-1, 7).T
        paths = np.concatenate([paths[:, ~left[paths[_OWNER]]], walked], axis=1)
    if (np.diff(paths[_START]) < 0).any():
        paths = paths[:, np.argsort(paths[_START], kind="stable")]
    vertices, columns = _coordinates(data, paths)
    roles, crs = paths[_ROLE].astype(np.uint8), f"EPSG:{walker.srid}" if walker.srid else None
    parsed = Geometries(vertices, paths[_COUNT], paths[_OWNER], roles, columns, crs)
    return with_curves_joined(parsed.checked(error_for), error_for)


def with_curves_joined(pieces: Geometries, error_for: ErrorFor) -> Geometries:
    """Make one path of the pieces of each compound curve, and mark the middles of the arcs."""
    if not (pieces.roles >= ARCS).any():
        return pieces
    counts, offsets = pieces.counts, offsets_of(pieces.counts)
    is_arcs, is_continued = pieces.roles & ARCS > 0, pieces.roles & CONTINUED > 0
    if (wrong := is_arcs & (counts > 0) & ((counts % 2 == 0) | (counts == 1))).any():
        cause = "a CIRCULARSTRING has three points, and two more for each further arc"
        raise error_for(int(pieces.owners[wrong.argmax()]), cause)
    joints = offsets[:-1][is_continued & (counts > 0)]
    if (apart := (pieces.vertices[joints] != pieces.vertices[joints - 1]).any(axis=1)).any():
        cause = "a piece of a COMPOUNDCURVE does not start where the one before it ends"
        raise error_for(pieces.owner_of(joints[apart.argmax()]), cause)
    is_second = (np.arange(offsets[-1]) - np.repeat(offsets[:-1], counts)) % 2 == 1
    middles = is_second & np.repeat(is_arcs, counts)
    firsts = np.flatnonzero(~is_continued)
    return replace(
        pieces,
        counts=np.add.reduceat(counts, firsts),
        owners=pieces.owners[firsts],
        roles=pieces.roles[firsts] % ARCS,
        columns={**pieces.columns, ARC_MIDDLE: middles} if middles.any() else pieces.columns,
    )


def with_arcs_flattened(
    curved: Geometries, source: Source, tolerance: float | None
) -> tuple[Geometries, Source]:
    """With chords for each arc. Z and M change evenly between its three points."""
    if ARC_MIDDLE not in curved.columns:
        return curved, source
    from sweep.reading.formats.curves.flatten import DEFAULT_TOLERANCE, flatten_circular_arcs
    from sweep.reading.formats.curves.shapes import DrawingError

    is_middle = curved.columns[ARC_MIDDLE]
    arcs = curved.vertices[np.flatnonzero(is_middle)[:, None] + (-1, 0, 1)]
    if tolerance is None:
        # The unit may be a degree, so small arcs are kept to a thousandth of the largest.
        size = float(np.clip(np.ptp(arcs / 2, axis=1).max() * 2, 1e-300, 1e300))
        tolerance = min(DEFAULT_TOLERANCE, float(f"1e{math.floor(math.log10(size)) - 3}"))
    try:
        fills = flatten_circular_arcs(arcs, tolerance)
    except DrawingError as error:
        raise error_at(source.name, None, str(error)) from None
    repeats = np.ones(len(is_middle), np.int64)
    repeats[is_middle] = list(map(len, fills))
    rows = np.repeat(np.arange(len(repeats)), repeats)
    vertices = curved.vertices[rows]
    vertices[is_middle[rows]] = np.concatenate(fills)
    columns = {ON_CURVE: is_middle[rows].astype(np.float64)}
    for name in curved.columns.keys() & {Z, M}:
        along = np.append(0, np.hypot(*np.diff(vertices, axis=0).T).cumsum())
        values, is_new = curved.columns[name][rows], (vertices != curved.vertices[rows]).any(axis=1)
        values[is_new] = np.interp(along[is_new], along[~is_new], values[~is_new])
        columns[name] = values
    counts = np.diff(offsets_of(repeats)[offsets_of(curved.counts)])
    note = f"{counted(len(arcs), 'curve')} flattened to within {tolerance:g}"
    source = replace(source, tolerance=tolerance, notes=(*source.notes, note))
    return replace(curved, vertices=vertices, counts=counts, columns=columns), source


def _at_every_byte(data: bytes | memoryview, dtype: str) -> Values:
    """Item i is the value that starts at byte i."""
    return np.ndarray((max(len(data) - np.dtype(dtype).itemsize + 1, 0),), dtype, data, 0, (1,))


def _coordinates(data: bytes | memoryview, paths: Ints) -> tuple[Floats, dict[str, Values]]:
    """The x and y of every vertex, and the columns Z and M."""
    counts, strides = paths[_COUNT], paths[_STRIDE]
    offsets = offsets_of(counts)
    places = np.arange(offsets[-1])
    places *= np.repeat(strides, counts)
    places += np.repeat(paths[_START] - offsets[:-1] * strides, counts)
    vertices: Floats = _at_every_byte(data, "<c16")[places].view("<f8").reshape(-1, 2)
    ordinates = {}
    # Z follows x and y, and M is the last number of a vertex.
    has_z, has_m = paths[_Z] == 1, strides > 16 + 8 * paths[_Z]
    for name, has, shift in ((Z, has_z, 16), (M, has_m, strides - 8)):
        if has.any():
            values = _at_every_byte(data, "<f8")[places + np.repeat(has * shift, counts)]
            ordinates[name] = values, np.repeat(has, counts)
    if paths[_BIG_ENDIAN].any():
        swapped = np.repeat(paths[_BIG_ENDIAN] == 1, counts)
        for values in (vertices, *(values for values, _ in ordinates.values())):
            values[swapped] = values[swapped].byteswap()
    given = {name: np.where(has, values, np.nan) for name, (values, has) in ordinates.items()}
    return vertices, ordinate_columns(given)


def _walk_together(data: bytes | memoryview, offsets: Ints) -> tuple[Ints, Bools]:
    """The paths of little-endian lines, polygons and their multi types, and which are left.

    Each step reads on in every geometry that is not yet at its end: a multi type's header, a line,
    a polygon's header with its shell, or a hole.
    """
    left = offsets[1:] > offsets[:-1]
    owners = np.flatnonzero(left)
    at, stop = offsets[owners], offsets[owners + 1]
    parts, holes = np.ones_like(at), np.zeros_like(at)  # how many are still to come
    z, found = np.zeros(len(at), np.bool_), []
    octets, words = _at_every_byte(data, "u1"), _at_every_byte(data, "<u4")

    def words_at(places: Ints) -> Ints:
        """A read past the end is clamped. It gives nonsense, so that geometry is not `valid`."""
        return words[np.minimum(places, len(words) - 1)].astype(np.int64)

    while len(owners) >= 64:  # For fewer, a step of NumPy costs more than walking in Python.
        hole, code, members = holes > 0, words_at(at + 1), words_at(at + 5)
        z = np.where(hole, z, code > 1000)
        kind = ~hole * (code - z * np.where(code >= _HAS_Z, _HAS_Z, 1000))
        shell = (kind == _POLYGON) & (members > 0)
        path = hole | shell | (kind == _LINESTRING)
        multi = ((kind == 5) | (kind == 6)) & (at == offsets[owners])
        valid = (hole | (octets[at] == 1)) & (path | multi | (kind == _POLYGON))
        body, stride = at + np.where(hole, 4, 9 + 4 * shell), 16 + 8 * z
        count, role = words_at(body - 4), HOLE * hole + SHELL * shell
        at = body + path * count * stride
        parts += multi * members - ~hole
        holes += shell * (members - 1) - hole
        done = (parts == 0) & (holes == 0)
        valid &= np.where(done, at == stop, at < stop)
        if (kept := path & valid).any():
            rows = np.stack([body, count, stride, owners, role, np.zeros_like(z), z])
            found.append(rows if kept.all() else rows.compress(kept, axis=1))
        left[owners[valid & done]] = False
        going = np.flatnonzero(valid & ~done)
        owners, at, stop, parts, holes = (each[going] for each in (owners, at, stop, parts, holes))
        z = z[going]
    return found[0] if len(found) == 1 else np.hstack([np.empty((7, 0), np.int64), *found]), left


class _Walker:
    def __init__(self) -> None:
        self.paths: list[tuple[int, ...]] = []
        self.owner = 0
        self.srid = 0

    def read(
        self, data: memoryview, at: int, depth: int = 0, role: int = LINE, shell: int = SHELL
    ) -> int:
        """Read the geometry that starts at an offset, and return the offset after it.

        `role` is that of a line or curve, and `shell` that of a polygon's first ring.
        """
        order = "><"[data[at]]
        (code,) = struct.unpack_from(order + "I", data, at + 1)
        at += 5
        if code & _HAS_SRID:
            (srid,) = struct.unpack_from(order + "i", data, at)
            if cause := srid_conflict(self.srid, srid):
                raise InputError(cause)
            self.srid, at = max(self.srid, srid), at + 4
        # ISO adds 1000 for Z, 2000 for M and 3000 for both; PostGIS and GDAL set flags.
        extra, kind = divmod(code & 0xFFFF, 1000)
        stride = 8 * ((2, 3, 3, 4)[extra] + bool(code & _HAS_Z) + bool(code & _HAS_M))
        traits = (order == ">", extra in (1, 3) or code >= _HAS_Z)
        if kind == _POINT:
            x, y = struct.unpack_from(order + "2d", data, at)
            if x == x or y == y:  # An empty point is all NaN.
                self.paths.append((at, 1, stride, self.owner, LINE, *traits))
            return at + stride
        (count,) = struct.unpack_from(order + "I", data, at)
        at += 4
        if kind in (_LINESTRING, _CIRCULARSTRING):
            role |= ARCS * (kind == _CIRCULARSTRING)
            self.paths.append((at, count, stride, self.owner, role, *traits))
            return int(at + count * stride)
        if kind in (_POLYGON, _TRIANGLE):
            for ring in range(count):
                role = HOLE if ring else shell
                (length,) = struct.unpack_from(order + "I", data, at)
                self.paths.append((at + 4, length, stride, self.owner, role, *traits))
                at += 4 + length * stride
            return at
        if kind not in (_COMPOUNDCURVE, _CURVEPOLYGON, *_COLLECTIONS):
            raise InputError(_DAMAGED)
        if depth > NESTING_LIMIT:
            raise InputError(TOO_DEEP)
        shell = COLLECTED_SHELL if kind == _COLLECTION else shell
        for member in range(count):
            before = len(self.paths)
            role = (HOLE if member else shell) if kind == _CURVEPOLYGON else role
            at = self.read(data, at, depth + 1, role, shell)
            if kind == _COMPOUNDCURVE and any(path[_COUNT] for path in self.paths[before:]):
                role |= CONTINUED
        return at


def srid_conflict(known: int, stated: int) -> str | None:
    """A file has one SRID. 0 and -1 stand for none."""
    is_other = stated > 0 and known not in (0, stated)
    return f"SRID={stated} follows SRID={known}; reproject to one CRS first" if is_other else None
