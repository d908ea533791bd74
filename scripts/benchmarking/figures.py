"""Measured values, as the tables show them."""

import math
from collections.abc import Sequence


def figure(value: float, unit: str = "") -> str:
    """Three significant digits, or a dash for the NaN of something that was not measured."""
    if math.isnan(value):
        return "–"
    decimals = 2 - math.floor(math.log10(value)) if value > 0 else 0
    return f"{value:,.{max(decimals, 0)}f}{unit}"


def markdown(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header. The first column is set left, and the others right."""
    rule = ["--", *["--:"] * (len(rows[0]) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], rule, *rows[1:]))
