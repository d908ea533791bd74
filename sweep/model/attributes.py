"""Attributes that become Python values only when they are asked for."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from sweep.model.arrays import Values


class Deferred(Mapping[str, Values]):
    """Each column is `convert` of what is stored under its name. Most are never needed."""

    def __init__(self, stored: Mapping[str, Any], convert: Callable[[Any], Values]) -> None:
        self._stored = stored
        self._convert = convert

    def __getitem__(self, name: str) -> Values:
        return self._convert(self._stored[name])

    def __contains__(self, name: object) -> bool:
        return name in self._stored

    def __iter__(self) -> Iterator[str]:
        return iter(self._stored)

    def __len__(self) -> int:
        return len(self._stored)
