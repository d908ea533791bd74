"""The sweep: its events, its status and its loop. No I/O happens here."""

from sweep.core import loop

COMPILED = not loop.__file__.endswith(".py")
