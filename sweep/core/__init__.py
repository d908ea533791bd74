"""The sweep: its events, its status and its loop. No I/O happens here."""

from sweep.core import loop
from sweep.core.driver import Sweep

__all__ = ["COMPILED", "Sweep"]

COMPILED = not loop.__file__.endswith(".py")
