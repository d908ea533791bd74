"""Import these from sweep.engine.finding."""

from sweep.engine.finding import find_first
from sweep.engine.run import BATCH

__all__ = ["BATCH", "find_first"]
