"""Import these from sweep.engine.finding."""

from sweep.engine.finding import exact_place, in_sweep_order

__all__ = ["exact_place", "in_sweep_order"]
