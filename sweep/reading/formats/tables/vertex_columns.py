"""A table's Z and M, and the attributes that vary along its paths, as vertex columns."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from sweep.model.arrays import Floats, Ints, Values
from sweep.model.errors import InputError, error_at, warn
from sweep.model.features import Deferred, M, Z
from sweep.reading.formats.tables.body import Body
from sweep.reading.formats.tables.decimals import MISSING, to_numbers
from sweep.reading.formats.tables.layout import Layout
from sweep.reading.formats.tables.roles import HEIGHTS, beside_coordinates
from sweep.reading.text.numbers import quoted
from sweep.reading.text.varying import timestamps

_NO_VALUE = MISSING | {"nan", "NaN", "NAN", "NaT", "n/a", "-"}
_CODE = re.compile(r"0\d+")  # such as 007
_CLOCK = re.compile(r"[-\d/.T ]*\d:\d\d")


def vertex_columns(
    body: Body, layout: Layout, name: str, rows: Ints, varying: Mapping[str, int]
) -> Mapping[str, Values]:
    """Z, M, and the `varying` attributes, which are given by name and position.

    `rows` are the rows of the body that hold the vertices, in order. A row of a segment has two.
    """
    positions = {heading: (column,) for heading, column in varying.items()} | {
        key: found
        for key, words in ((Z, HEIGHTS), (M, ("m",)))
        if (found := beside_coordinates(layout.header, layout.roles, words))
        and all(any(body.texts.get(column, ())) for column in found)
    }
    if not positions:
        return {}
    # One string takes a fraction of the memory of its cells. No text that we read holds a NUL.
    packed = {at: "\0".join(body.texts[at]) for found in positions.values() for at in found}
    cells = _Cells(packed, positions, body.lines, rows, layout, name)
    return Deferred({key: key for key in positions}, cells.convert)


@dataclass(frozen=True)
class _Cells:
    packed: Mapping[int, str]
    positions: Mapping[str, Sequence[int]]
    lines: Ints
    rows: Ints
    layout: Layout
    name: str

    def convert(self, key: str) -> Values:
        convert = self._ordinates if key in (Z, M) else self._attribute
        return np.column_stack([convert(at)[self.rows] for at in self.positions[key]]).ravel()

    def _ordinates(self, column: int) -> Floats:
        try:
            return self._numbers(column)
        except InputError as error:
            warn(f"{error}, so that column is not interpolated")
            return np.full(len(self.lines), np.nan)

    def _attribute(self, column: int) -> Values:
        cells = self.packed[column].split("\0")
        if not any(map(_CODE.fullmatch, cells)):
            with suppress(InputError):
                return self._numbers(column)
        times = timestamps([None if cell in _NO_VALUE else cell for cell in cells])
        if times is not None:
            return times
        if example := next(filter(_CLOCK.match, cells), None):
            warn(
                f"{self.name}: column {self.layout.header[column]:.40} is not interpolated, so "
                f"each segment has the time of its start, such as {quoted(example)}; write every "
                "time like 2024-05-01T12:30:00, all with a time zone or all without"
            )
        return np.array([cell or None for cell in cells], object)

    def _numbers(self, column: int) -> Floats:
        cells = self.packed[column].split("\0")
        given = [at for at, cell in enumerate(cells) if cell not in _NO_VALUE]

        def error(at: int, fault: str) -> InputError:
            cause = f"{quoted(cells[given[at]])} in column {self.layout.header[column]:.40} {fault}"
            return error_at(self.name, int(self.lines[given[at]]), cause)

        numbers = np.full(len(cells), np.nan)
        numbers[given] = to_numbers([cells[at] for at in given], self.layout.separator, error)[1]
        return numbers
