"""Measured values, as the tables show them."""

import math


def figure(value: float, unit: str = "") -> str:
    """Three significant digits, or a dash for the NaN of something that was not measured."""
    if math.isnan(value):
        return "–"
    decimals = 2 - math.floor(math.log10(value)) if value > 0 else 0
    return f"{value:,.{max(decimals, 0)}f}{unit}"
