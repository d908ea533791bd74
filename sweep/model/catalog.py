"""What is known of an input's features besides their geometry."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sweep.model.arrays import Values
from sweep.model.errors import InputError
from sweep.model.numbers import Misreadings
from sweep.model.source import Source


@dataclass(frozen=True)
class Catalog:
    """The features of several sources, numbered one after another."""

    sources: tuple[Source, ...]
    misreadings: Misreadings = field(default_factory=dict)

    @property
    def feature_count(self) -> int:
        return sum(len(source.labels) for source in self.sources)

    @property
    def attribute_names(self) -> list[str]:
        return list(dict.fromkeys(name for source in self.sources for name in source.attributes))

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(message for source in self.sources for message in source.warnings)

    @cached_property
    def labels(self) -> Values:
        """Each feature's label, left as an integer where it is one."""
        if len(self.sources) == 1:
            return self.sources[0].labels
        return np.array(
            [
                f"{source.name}:{label}" if source.name else str(label)
                for source in self.sources
                for label in source.labels.tolist()
            ],
            object,
        )

    def attribute(self, name: str) -> Values:
        values = np.full(self.feature_count, None, object)
        start, known = 0, False
        for source in self.sources:
            stop = start + len(source.labels)
            alike = [key for key in source.attributes if key.casefold() == name.casefold()]
            if alike:
                column = source.attributes[name if name in alike else alike[0]]
                items = column.tolist() if isinstance(column, np.ndarray) else column
                values[start:stop] = np.fromiter(items, object, stop - start)
                known = True
            start = stop
        if not known:
            names = ", ".join(self.attribute_names) or "none"
            raise InputError(f'no feature has the attribute "{name}"; the input has: {names}')
        return values
