"""Well-known binary, as GDAL hands it over and as PostGIS writes it into tables."""

import struct
from collections.abc import Iterable

import numpy as np

from sweep.formats.digits import Complaint
from sweep.formats.shapes import CURVED_TYPES, Paths, curve_refusal
from sweep.model.arrays import offsets_of
from sweep.model.errors import InputError
from sweep.model.features import NESTING_LIMIT, TOO_DEEP

POINT, LINESTRING = 1, 2
_POLYGONS = (3, 17)
_COLLECTIONS = (4, 5, 6, 7, 15, 16)
_HAS_Z, _HAS_M, _HAS_SRID = 1 << 31, 1 << 30, 1 << 29
_DAMAGED = "the geometry is not valid WKB"


def parse(geometries: Iterable[bytes | None], error: Complaint) -> Paths:
    """One feature for each geometry. `error` is given the position of one that is at fault."""
    parser = _Parser()
    for parser.owner, data in enumerate(geometries):
        try:
            if data and parser.read(data, 0, 0) != len(data):
                raise InputError(_DAMAGED)
        except InputError as fault:
            raise error(parser.owner, str(fault)) from None
        except (struct.error, IndexError):
            raise error(parser.owner, _DAMAGED) from None
    vertices = np.frombuffer(b"".join(parser.vertices), "<f8").reshape(-1, 2)
    counts, owners, rings = np.array(parser.paths, np.int64).reshape(-1, 3).T
    unsound = np.flatnonzero(~np.isfinite(vertices).all(axis=1))
    if len(unsound):
        path = np.searchsorted(offsets_of(counts), unsound[0], "right") - 1
        raise error(int(owners[path]), "a coordinate is not a finite float64")
    crs = f"EPSG:{parser.srid}" if parser.srid else None
    return Paths(vertices, counts, owners, rings == 1, crs)


class _Parser:
    def __init__(self) -> None:
        self.vertices: list[bytes] = []  # x and y, little-endian
        self.paths: list[tuple[int, int, bool]] = []  # vertex count, owner, whether a ring
        self.owner = 0
        self.srid = 0

    def read(self, data: bytes, at: int, depth: int) -> int:
        """Read the geometry that starts at an offset, and return the offset after it."""
        order = "><"[data[at]]
        (code,) = struct.unpack_from(order + "I", data, at + 1)
        at += 5
        if code & _HAS_SRID:
            (srid,) = struct.unpack_from(order + "I", data, at)
            if srid and self.srid not in (0, srid):
                raise InputError(f"SRID {srid} follows SRID {self.srid}; reproject to one first")
            self.srid, at = srid or self.srid, at + 4
        # ISO adds 1000 for Z, 2000 for M and 3000 for both; PostGIS and GDAL set flags.
        extra, kind = divmod(code & 0xFFFF, 1000)
        width = (2, 3, 3, 4)[extra] + bool(code & _HAS_Z) + bool(code & _HAS_M)
        if kind == POINT:
            x, y = struct.unpack_from(order + "2d", data, at)
            is_empty = x != x and y != y
            return at + 8 * width if is_empty else self._path(data, at, 1, order, width, False)
        (count,) = struct.unpack_from(order + "I", data, at)
        at += 4
        if kind == LINESTRING:
            return self._path(data, at, count, order, width, False)
        if kind in _POLYGONS:
            for _ in range(count):
                (length,) = struct.unpack_from(order + "I", data, at)
                at = self._path(data, at + 4, length, order, width, True)
        elif kind in _COLLECTIONS:
            if depth > NESTING_LIMIT:
                raise InputError(TOO_DEEP)
            for _ in range(count):
                at = self.read(data, at, depth + 1)
        else:
            raise InputError(
                curve_refusal(CURVED_TYPES[kind]) if kind in CURVED_TYPES else _DAMAGED
            )
        return at

    def _path(self, data: bytes, at: int, count: int, order: str, width: int, ring: bool) -> int:
        end = at + 8 * width * count
        if end > len(data):
            raise InputError(_DAMAGED)
        block = data[at:end]
        if order != "<" or width != 2:
            rows = np.frombuffer(block, order + "f8").reshape(count, width)
            block = rows[:, :2].astype("<f8").tobytes()
        self.vertices.append(block)
        self.paths.append((count, self.owner, ring))
        return end
