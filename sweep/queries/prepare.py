"""Index a layer once, to ask many questions of it."""

from copy import copy
from typing import Any

from sweep.crs.reprojecting import in_own_crs
from sweep.index.layers import Index, prepared_tree
from sweep.model.segments import Segments
from sweep.reading.objects import as_segments


def prepare(source: Any) -> Segments:
    """The same segments, with an index. Every answer stays as it is without one.

    `hit`, and `against` in `intersections` and `check`, then cost what the other layer and the
    answer do. The result never changes, and threads may share it.
    """
    segments = as_segments(source)
    if prepared_tree(segments):
        return segments
    indexed = copy(segments)
    indexed.index = Index(segments.coordinates)
    for own in in_own_crs([indexed]) or ():  # This is swept against a layer of the same origin.
        own.index, indexed.unprojected = Index(own.coordinates), own
    return indexed
