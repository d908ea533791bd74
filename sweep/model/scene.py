"""The input of a query, with the rules for which of its segments may meet."""

from dataclasses import dataclass

from sweep.model.arrays import Ints
from sweep.model.numbers import Reading
from sweep.model.segments import Segments


@dataclass(frozen=True)
class Scene:
    segments: Segments
    numbers: Reading
    second_layer: int | None = None  # its first segment
    groups: Ints | None = None  # for each segment
    rules: tuple[str, ...] = ()  # what limits the answer, in words: one phrase for each option
    warnings: tuple[str, ...] = ()  # about the question; those about the input are in its catalog
    sphere: bool = False  # x and y are longitude and latitude, and segments are arcs

    @property
    def decimal(self) -> bool:
        return self.numbers == "decimal"
