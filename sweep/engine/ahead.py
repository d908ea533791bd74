"""Import these from sweep.engine.run."""

from sweep.engine.run import breaks_in

__all__ = ["breaks_in"]
