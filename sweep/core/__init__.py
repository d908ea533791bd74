"""The sweep: its events, its status and its loop. No I/O happens here."""

from sweep.core import loop
from sweep.core.driver import Sweep
from sweep.core.loop import Visitor

__all__ = ["COMPILED", "Sweep", "Visitor"]

COMPILED = not loop.__file__.endswith(".py")
