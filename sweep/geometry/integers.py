"""Import `ratio` from sweep.geometry.predicates."""

from sweep.geometry.predicates import ratio

__all__ = ["ratio"]
