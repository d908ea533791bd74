"""Paths as flat arrays: what WKT, WKB and Arrow give, before they are cut into segments."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from sweep.model.arrays import Bools, Floats, Ints, offsets_of
from sweep.model.errors import InputError
from sweep.model.numbers import Misreadings, Reading
from sweep.model.segments import Segments, catalog_of, from_vertices, paths_of
from sweep.model.source import Source

# Makes the error for the feature at a position, from its cause.
Blame: TypeAlias = Callable[[int, str], InputError]

# By their codes in WKB.
CURVED_TYPES = {
    8: "CIRCULARSTRING",
    9: "COMPOUNDCURVE",
    10: "CURVEPOLYGON",
    11: "MULTICURVE",
    12: "MULTISURFACE",
}


def blame_feature(position: int, cause: str) -> InputError:
    return InputError(f"feature {position}: {cause}")


def curve_refusal(kind: str) -> str:
    return f"{kind} is a curved type; convert it to lines first (ogr2ogr -nlt CONVERT_TO_LINEAR)"


@dataclass(frozen=True)
class Shapes:
    """Path p has the next counts[p] vertices, and belongs to feature owners[p]."""

    vertices: Floats
    counts: Ints
    owners: Ints
    rings: Bools
    crs: str | None = None
    has_z: bool = False
    misreadings: Misreadings | None = None

    @staticmethod
    def of(segments: Segments) -> "Shapes":
        """The paths of segments. Rings are closed by now, and so count as lines."""
        offsets, rows = paths_of(segments).offsets, segments.coordinates
        vertices = np.insert(rows[:, :2], offsets[1:], rows[offsets[1:] - 1, 2:], axis=0)
        owners = segments.features[offsets[:-1]]
        rings, misreadings = np.zeros(len(owners), np.bool_), catalog_of(segments).misreadings
        return Shapes(vertices, np.diff(offsets) + 1, owners, rings, misreadings=misreadings)

    def owner_of(self, vertex: int) -> int:
        return int(self.owners[np.searchsorted(offsets_of(self.counts), vertex, "right") - 1])

    def checked(self, blame: Blame) -> "Shapes":
        """These shapes, if every coordinate is finite."""
        if not (finite := np.isfinite(self.vertices)).all():
            vertex = int(finite.all(axis=1).argmin())
            raise blame(self.owner_of(vertex), "a coordinate is not a finite float64")
        return self

    def segments(self, source: Source, numbers: Reading = "decimal") -> Segments:
        # Every ring gets its first vertex again. On a closed one that repeat is dropped.
        rings = np.flatnonzero(self.rings & (self.counts > 0))
        vertices, counts = self.vertices, self.counts.copy()
        if len(rings):
            offsets = offsets_of(self.counts)
            vertices = np.insert(vertices, offsets[rings + 1], vertices[offsets[rings]], axis=0)
            counts[rings] += 1
        source = replace(
            source,
            has_polygons=source.has_polygons or bool(len(rings)),
            has_z=source.has_z or self.has_z,
        )
        return from_vertices(vertices, counts, self.owners, source, numbers, self.misreadings)
