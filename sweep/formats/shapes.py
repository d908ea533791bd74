"""What the readers of maps have in common."""

import numpy as np

from sweep.model.errors import warn
from sweep.model.segments import Segments, catalog_of


def warn_of_bare_features(segments: Segments, name: str) -> Segments:
    """Count the features with no segment. They keep their positions."""
    count = int(
        (np.bincount(segments.features, minlength=catalog_of(segments).feature_count) == 0).sum()
    )
    if count:
        what = "1 feature that has" if count == 1 else f"{count:,} features that have"
        warn(f"{name}: skipped {what} no geometry")
    return segments
