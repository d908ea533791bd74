"""A segment, its predicates, rounding and the five cases. Nothing here knows of sweeping."""
