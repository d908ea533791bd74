"""Tables for the manual."""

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
