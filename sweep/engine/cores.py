"""Import these from sweep.engine.strips."""

from sweep.engine.strips import AvailableCores, check_workers

__all__ = ["AvailableCores", "check_workers"]
