"""Lines of text as rows of cells."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain

from sweep.formats.wkt.grammar import OPENING

SPACES = " "
SEPARATORS = ("\t", ";", ",", "|", SPACES)

_HEX_WKB = re.compile(r"(?:\\x|0x)?0[01](?:[0-9a-f]{2}){8,}+", re.I)
_END = "\0"


class UnclosedQuote(Exception):
    def __init__(self, index: int) -> None:
        self.index = index


def split_rows(lines: Sequence[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that holds something, with the index of its first line. Cells are trimmed."""
    if separator == SPACES:
        lines = [line.replace("\t", " ").strip() for line in lines]
    ended = chain((line + "\n" for line in lines), [_END])
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True)
    index = 0
    for row in reader:
        if reader.line_num > len(lines):
            if row != [_END]:
                raise UnclosedQuote(index)
        elif any(cells := [cell.strip() for cell in row]):
            yield index, _rejoin_wkt(cells, separator) if "(" in lines[index] else cells
        index = reader.line_num


@contextmanager
def long_cells() -> Iterator[None]:
    """The csv module's limit on a cell is one for the whole process, so it is put back."""
    limit = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(limit)


def is_wkb(cell: str) -> bool:
    return _HEX_WKB.fullmatch(cell) is not None


def is_wkt(cell: str) -> bool:
    return OPENING.match(cell) is not None


def _rejoin_wkt(cells: list[str], separator: str) -> list[str]:
    """WKT that was typed without quotes has been cut at its own commas or spaces."""
    for first, cell in enumerate(cells):
        opening = " ".join(cells[first : first + 3]) if separator == SPACES else cell
        if is_wkt(opening):
            depth, opened = 0, False
            for last in range(first, len(cells)):
                depth += cells[last].count("(") - cells[last].count(")")
                opened = opened or "(" in cells[last] or cells[last].upper().endswith("EMPTY")
                if opened and depth <= 0:
                    break
            return [*cells[:first], separator.join(cells[first : last + 1]), *cells[last + 1 :]]
    return cells
