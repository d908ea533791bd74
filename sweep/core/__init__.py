"""The sweep, its predicates and its queues. No I/O happens here."""

from sweep.core import loop

COMPILED = not loop.__file__.endswith(".py")
