"""What WKT and WKB have in common: their types, and the paths that they give."""

from dataclasses import dataclass

import numpy as np

from sweep.model.arrays import Bools, Floats, Ints, offsets_of
from sweep.model.errors import warn
from sweep.model.segments import Segments, catalog_of, from_vertices
from sweep.model.source import Source

# By their codes in WKB.
CURVED_TYPES = {
    8: "CIRCULARSTRING",
    9: "COMPOUNDCURVE",
    10: "CURVEPOLYGON",
    11: "MULTICURVE",
    12: "MULTISURFACE",
}


def curve_refusal(kind: str) -> str:
    return f"{kind} is a curved type; convert it to lines first (ogr2ogr -nlt CONVERT_TO_LINEAR)"


@dataclass(frozen=True)
class Paths:
    """Path p has the next counts[p] vertices, and belongs to feature owners[p]."""

    vertices: Floats
    counts: Ints
    owners: Ints
    rings: Bools
    crs: str | None = None

    def segments(self, source: Source) -> Segments:
        # Every ring gets its first vertex again. On a closed one that repeat is dropped.
        rings = np.flatnonzero(self.rings & (self.counts > 0))
        offsets = offsets_of(self.counts)
        vertices, counts = self.vertices, self.counts.copy()
        if len(rings):
            vertices = np.insert(vertices, offsets[rings + 1], vertices[offsets[rings]], axis=0)
            counts[rings] += 1
        return from_vertices(vertices, counts, self.owners, source, "decimal")


def warn_of_bare_features(segments: Segments, name: str) -> Segments:
    """Count the features with no segment. They keep their positions."""
    count = int(
        (np.bincount(segments.features, minlength=catalog_of(segments).feature_count) == 0).sum()
    )
    if count:
        what = "1 feature that has" if count == 1 else f"{count:,} features that have"
        warn(f"{name}: skipped {what} no geometry")
    return segments
