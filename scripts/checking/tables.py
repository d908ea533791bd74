"""Tables that read well in a terminal and paste into the docs."""

import math

from sweep.testing.tables import markdown  # noqa: F401


def figure(value: float, unit: str = "") -> str:
    """Three significant digits, or a dash for the NaN of something that was not measured."""
    if math.isnan(value):
        return "–"
    decimals = 2 - math.floor(math.log10(value)) if value > 0 else 0
    return f"{value:,.{max(decimals, 0)}f}{unit}"
