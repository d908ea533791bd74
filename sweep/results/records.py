"""The base of results that are a plain list of records."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar, overload

from sweep.model.scene import Scene
from sweep.results.report import Report

Record = TypeVar("Record")


class Records(Sequence[Record], Report):
    def __init__(self, _records: list[Record], _scene: Scene | Callable[[], Scene]) -> None:
        self._records = _records
        self._setting = _scene

    @cached_property
    def _scene(self) -> Scene:
        return self._setting if isinstance(self._setting, Scene) else self._setting()

    def __len__(self) -> int:
        return len(self._records)

    def __iter__(self) -> Iterator[Record]:
        return iter(self._records)

    @overload
    def __getitem__(self, index: int) -> Record: ...
    @overload
    def __getitem__(self, index: slice) -> list[Record]: ...
    def __getitem__(self, index: int | slice) -> Record | list[Record]:
        return self._records[index]

    def __eq__(self, other: object) -> bool:
        return self._records == other._records if isinstance(other, Records) else NotImplemented

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,}>"
