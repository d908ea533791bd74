"""Running a sweep: batches, strips and workers. Nothing here knows which question is asked."""

from sweep.core import COMPILED

__all__ = ["COMPILED"]
