"""Find out whether an intersection routine is right. The strategies need Hypothesis."""

from sweep.testing.asserting import assert_agrees
from sweep.testing.strategies import pairs, paths, segments

__all__ = ["assert_agrees", "pairs", "paths", "segments"]
