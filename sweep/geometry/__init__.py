"""A segment, its predicates, rounding and the five cases. Nothing here knows of sweeping."""

from sweep.geometry.predicates import flaw_in_arithmetic

if _flaw := flaw_in_arithmetic():
    raise ImportError(
        f"this build of sweep {_flaw}, so its answers would not be exact; reinstall it on a"
        " 64-bit Python, without CFLAGS that change floating point"
    )
