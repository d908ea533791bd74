"""Tables that read well in a terminal and paste into the docs."""

import math
from collections.abc import Sequence


def markdown(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header. The first column is set left, and the others right."""
    first, *widths = (max(2, *map(len, column)) for column in zip(*rows, strict=True))
    rule = ["-" * first, *(":".rjust(width, "-") for width in widths)]
    lines = (
        " | ".join([name.ljust(first), *map(str.rjust, cells, widths)])
        for name, *cells in (rows[0], rule, *rows[1:])
    )
    return "\n".join(f"| {line} |" for line in lines)


def figure(value: float, unit: str = "") -> str:
    """Three significant digits, or a dash for the NaN of something that was not measured."""
    if math.isnan(value):
        return "–"
    decimals = 2 - math.floor(math.log10(value)) if value > 0 else 0
    return f"{value:,.{max(decimals, 0)}f}{unit}"
