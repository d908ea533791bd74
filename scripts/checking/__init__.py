"""An independent brute force, hard inputs, and the comparisons built on them."""

import sys

from sweep.testing import families, oracle  # noqa: F401

sys.modules["checking.oracle"] = oracle
